//! A quick look at Fortran text: whether it uses OpenACC, and which modules it defines and needs.
//!
//! Nothing is preprocessed, so every conditional branch counts. One set of rules serves fixed and free form.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

/// What starts a line that is code only under OpenMP or OpenACC, and else a comment.
const CONDITIONAL_SENTINELS: [&str; 4] = ["!$ ", "c$ ", "*$ ", "!@acc "];

/// Modules go by the stems of their `.mod` files: `grid`, and `grid-body` for its submodule.
#[derive(Default, PartialEq, Eq, Debug)]
pub(crate) struct Outline {
    /// The text has a directive, or names the runtime library. This errs only towards yes.
    pub(crate) uses_openacc: bool,
    pub(crate) defined: Vec<String>,
    pub(crate) used: Vec<String>,
    /// The source, or a file that it includes, could not be read.
    pub(crate) is_partial: bool,
}

impl Outline {
    /// Of a source and all that it includes, from beside it or from `folders`.
    pub(crate) fn of_file(source: &Path, folders: &[PathBuf]) -> Outline {
        let (mut outline, mut seen, mut pending) = (Outline::default(), HashSet::new(), vec![source.to_owned()]);
        while let Some(path) = pending.pop() {
            if !seen.insert(fs::canonicalize(&path).unwrap_or_else(|_| path.clone())) {
                continue;
            }
            let Ok(bytes) = fs::read(&path) else {
                outline.is_partial = true;
                continue;
            };
            let text = String::from_utf8_lossy(&bytes);
            for name in text.lines().filter_map(included_file) {
                // Every file of that name is read, so the order in which flang searches does not matter.
                let places = folders.iter().map(PathBuf::as_path).chain(path.parent());
                let found: Vec<_> = places.map(|folder| folder.join(name)).filter(|file| file.is_file()).collect();
                outline.is_partial |= found.is_empty();
                pending.extend(found);
            }
            outline.add(&text);
        }
        outline
    }

    /// Of `text` alone, without what it includes.
    pub(crate) fn of(text: &[u8]) -> Outline {
        let mut outline = Outline::default();
        outline.add(&String::from_utf8_lossy(text));
        outline
    }

    fn add(&mut self, text: &str) {
        let text = text.to_ascii_lowercase();
        let words = words(&text);
        let is_of_the_library = |name: &str| matches!(name, "openacc" | "openacc_lib") || name.starts_with("acc_");
        self.uses_openacc |=
            text.contains("$acc") || text.contains("@acc") || words.iter().any(|word| is_of_the_library(word.text));
        for (index, keyword) in words.iter().enumerate().filter(|(_, word)| word.may_start_statement) {
            let rest = &words[index + 1..];
            let ends_after = |count: usize| rest.get(count).is_none_or(|next| next.may_start_statement);
            match (keyword.text, rest) {
                ("use", [nature, module, ..]) if nature.text == "non_intrinsic" => self.used.push(module.text.into()),
                ("use", [module, ..]) => self.used.push(module.text.into()),
                // `module procedure f` and `module function g` go on.
                ("module", [name, ..]) if ends_after(1) => self.defined.push(name.text.into()),
                ("submodule", [root, name, ..]) if ends_after(2) => {
                    self.defined.push(format!("{}-{}", root.text, name.text));
                    self.used.push(root.text.into());
                }
                ("submodule", [root, parent, name, ..]) => {
                    self.defined.push(format!("{}-{}", root.text, name.text));
                    self.used.extend([root.text.into(), format!("{}-{}", root.text, parent.text)]);
                }
                _ => {}
            }
        }
    }
}

/// A name or a keyword.
struct Word<'t> {
    text: &'t str,
    may_start_statement: bool,
}

/// The words of lower-case `text`, without labels, numbers and what follows a `!`.
fn words(text: &str) -> Vec<Word<'_>> {
    let (mut words, mut is_continued) = (Vec::new(), false);
    for line in text.lines().map(str::trim_start) {
        let line = CONDITIONAL_SENTINELS.iter().find_map(|sentinel| line.strip_prefix(sentinel)).unwrap_or(line);
        let code = line.split('!').next().unwrap_or_default().trim_end();
        // A statement can also be the body of a macro, or its argument.
        let is_macro = code.strip_prefix('#').is_some_and(|directive| directive.trim_start().starts_with("define"));
        for (part_index, part) in code.split([';', '(']).enumerate() {
            let names = part.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
            let names = names.map(|name| name.trim_start_matches(|c: char| c.is_ascii_digit()));
            for (index, text) in names.filter(|name| !name.is_empty()).enumerate() {
                let may_start_statement = is_macro || index == 0 && (part_index > 0 || !is_continued);
                words.push(Word { text, may_start_statement });
            }
        }
        if !code.is_empty() {
            is_continued = code.ends_with('&');
        }
    }
    words
}

/// The name in an include line. That of a macro is returned as it is, and is then not found.
fn included_file(line: &str) -> Option<&str> {
    let line = line.trim_start_matches(['\u{feff}', ' ', '\t']);
    let directive = line.strip_prefix('#');
    let (keyword, rest) = directive.or(line.strip_prefix("!$")).unwrap_or(line).trim_start().split_at_checked(7)?;
    let rest = keyword.eq_ignore_ascii_case("include").then(|| rest.trim())?;
    let quoted = rest.strip_prefix(['\'', '"', '<']).and_then(|name| name.split(['\'', '"', '>']).next());
    quoted.or(directive.map(|_| rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn directives_and_the_library_count_in_either_form() {
        for text in ["  !$ACC kernels", "C$acc loop", "use &\n  OpenACC", "include 'openacc_lib.h'", "!@acc n = 1"] {
            assert!(Outline::of(text.as_bytes()).uses_openacc, "{text}");
        }
    }

    #[test]
    fn comments_and_the_version_macro_do_not_count() {
        let outline = Outline::of(b"! The OpenACC port, caf\xe9\n#ifdef _OPENACC\n! use grid\nC We use grid\n#endif");
        assert_eq!(outline, Outline::default());
    }

    #[test]
    fn a_use_is_found_however_it_is_written() {
        for text in [
            "program p; USE, non_intrinsic :: Grid, only: n",
            "use &\n  ! of cells\n  & grid",
            "10    USE\n     1GRID",
            "  !$ use grid",
            "#define CELLS use grid",
            "IF_GPU(use grid)",
        ] {
            assert_eq!(Outline::of(text.as_bytes()).used, ["grid"], "{text}");
        }
    }

    #[test]
    fn modules_and_submodules_go_by_their_files() {
        let text = "module grid\nmodule procedure g\nend module\nsubmodule (grid) a\nend\nsubmodule (grid:a) &\n b";
        let outline = Outline::of(text.as_bytes());
        assert_eq!(outline.defined, ["grid", "grid-a", "grid-b"]);
        assert_eq!(outline.used, ["grid", "grid", "grid-a"]);
    }

    #[test]
    fn included_files_are_followed() {
        let folder = tempfile::tempdir().unwrap();
        let write = |name, text| fs::write(folder.path().join(name), text).unwrap();
        let outline = || Outline::of_file(&folder.path().join("a.F"), &[]);
        write("a.F", "# include <B.h>\ninclude_all = 1");
        write("B.h", "  INCLUDE 'c.h' ! last");
        assert!(outline().is_partial);
        write("c.h", "include 'B.h'");
        assert_eq!(outline(), Outline::default());
        write("c.h", "!$acc wait");
        assert!(outline().uses_openacc);
    }
}
