//! The rules on what may name what in the sources.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// Each Rust file below `folder`, with its code: no comments and no tests.
fn sources(folder: impl AsRef<Path>) -> Vec<(PathBuf, String)> {
    let mut found = Vec::new();
    for path in fs::read_dir(root().join(folder)).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            found.extend(sources(&path));
        } else if path.extension().is_some_and(|extension| extension == "rs") && !path.ends_with("tests.rs") {
            let text = fs::read_to_string(&path).unwrap();
            let lines = text.lines().take_while(|line| *line != "#[cfg(test)]");
            let code: Vec<_> = lines.filter(|line| !line.trim_start().starts_with("//")).collect();
            found.push((path.strip_prefix(root()).unwrap().to_owned(), code.join("\n")));
        }
    }
    found
}

fn files_where(folders: &[&str], test: impl Fn(&str) -> bool) -> Vec<PathBuf> {
    folders.iter().flat_map(sources).filter(|(_, code)| test(code)).map(|(path, _)| path).collect()
}

#[test]
fn passes_for_any_language_name_no_fortran_dialect() {
    let names_fortran =
        |code: &str| code.split(|c: char| !c.is_alphanumeric()).any(|word| ["fir", "hlfir"].contains(&word));
    let folders = ["passes/src/acc", "passes/src/cleanup", "passes/src/manager", "dialects/src/acc"];
    assert_eq!(files_where(&folders, names_fortran), [] as [PathBuf; 0]);
}

#[test]
fn one_file_knows_how_flang_mangles_names() {
    let files = files_where(&["dialects/src", "passes/src", "src"], |code| code.contains("\"_Q"));
    assert_eq!(files, [Path::new("dialects/src/fir/mangle.rs")]);
}

/// Whether `code` gives a string literal to a method that takes the name of a group or an attribute.
fn spells_a_name(code: &str) -> bool {
    let first =
        "attr flag operand operands region successor operand_group add_operands add_region add_successor set_attr";
    let second = "set_attr remove_attr set_operand_group edit_operand_group";
    let code: String = code.replace("options.flag", "").split_whitespace().collect();
    let calls = |method| code.split(&format!(".{method}(")).skip(1).collect::<Vec<_>>();
    let is_literal = |argument: &str| argument.starts_with('"');
    first.split(' ').flat_map(calls).any(is_literal)
        || second.split(' ').flat_map(calls).any(|arguments| arguments.split(',').nth(1).is_some_and(is_literal))
}

#[test]
fn passes_name_groups_and_attributes_by_constants() {
    assert!(spells_a_name("state\n.operand(\n\"lhs\", one)") && spells_a_name("b.remove_attr(op.id(), \"name\")"));
    assert_eq!(files_where(&["passes/src", "src"], spells_a_name), [] as [PathBuf; 0]);
}

/// The paths in `code` that start with `crate` or `super`, with the groups of `use` spelled out.
fn own_paths(code: &str) -> Vec<Vec<&str>> {
    let (mut paths, mut path, mut groups) = (Vec::new(), Vec::new(), Vec::new());
    let mut after_colon = false;
    for piece in code.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_') {
        let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric() && c != '_');
        path.extend(Some(word).filter(|word| !word.is_empty()));
        match &piece[word.len()..] {
            ":" => {}
            "{" if after_colon && word.is_empty() => groups.push(path.clone()),
            end => {
                if end == "}" {
                    groups.pop();
                }
                paths.push(std::mem::replace(&mut path, groups.last().cloned().unwrap_or_default()));
            }
        }
        after_colon = piece.ends_with(':');
    }
    paths.retain(|path| matches!(path.first(), Some(&("crate" | "super"))));
    paths
}

#[test]
fn no_folders_of_passes_import_each_other() {
    let (top, mut imports) = (Path::new("passes/src"), BTreeSet::new());
    for (file, code) in sources(top) {
        let module = if file.ends_with("mod.rs") { file.parent().unwrap().to_owned() } else { file.with_extension("") };
        for path in own_paths(&code) {
            let used = path.iter().fold(module.clone(), |at, &name| match name {
                "crate" => top.to_owned(),
                "super" => at.parent().unwrap().to_owned(),
                name => at.join(name),
            });
            // The two sibling folders in which the user and the used part ways.
            let shared = module.iter().zip(&used).take_while(|(ours, theirs)| ours == theirs).count();
            let [from, to] = [&module, &used].map(|path| path.iter().take(shared + 1).collect::<PathBuf>());
            if from.parent() == to.parent() && from != to && root().join(&from).is_dir() && root().join(&to).is_dir() {
                imports.insert((from, to));
            }
        }
    }
    assert!(imports.contains(&(top.join("lower"), top.join("analysis"))));
    // What remains once the folders that import nothing more are peeled off lies on a cycle, or leads to one.
    while let Some(edge) = imports.iter().find(|(_, to)| imports.iter().all(|(from, _)| from != to)).cloned() {
        imports.remove(&edge);
    }
    assert_eq!(imports, BTreeSet::new());
}
