//! What the `.mod` files of other sources say about `declare`. flang reads that, but leaves it out of its MLIR.

use std::collections::HashMap;
use std::path::PathBuf;

use accolade_dialects::acc::{DataClause, DeclareAttr};
use accolade_dialects::fir::{self, mangle};
use accolade_ir_core::{Module, Op};

use super::modules::{reachable, search_folders};
use crate::frontend::outline::Outline;
use crate::sys::toolchain::Job;

const DECLARE: &str = "!$acc declare ";

/// Whether one of the modules, or of those that they use, has a variable in `declare`.
pub(super) fn reaches_declare(modules: Vec<String>, folders: &[PathBuf]) -> bool {
    reachable(modules, folders).any(|(_, text)| text.contains(DECLARE))
}

/// Marks the globals that other sources have in `declare`, so that compute constructs do not make the scalars in them
/// first-private.
pub(super) fn mark_declared_globals(code: &mut Module, job: &Job) {
    let folders = search_folders(job);
    let (mut modules, mut has_labels) = (Vec::new(), false);
    for name in code.ops().filter_map(foreign_name) {
        match name {
            Name::Variable { module, .. } => modules.push(module),
            Name::Label(_) => has_labels = true,
        }
    }
    if has_labels {
        modules.extend(Outline::of_file(job.input(), &folders).used);
    }
    let has_underscores = !job.has("-fno-underscoring");
    let names = |(module, text): (String, String)| declared_names(&module, &text, has_underscores);
    let (cx, declared): (_, HashMap<_, _>) =
        (code.cx().clone(), reachable(modules, &folders).flat_map(names).collect());
    for unit in code.units_mut() {
        let marks: Vec<_> =
            unit.top_ops().filter_map(|op| Some((op.id(), *declared.get(&foreign_name(op)?)?))).collect();
        for (global, clause) in marks {
            unit.set_attr(global, DeclareAttr::NAME, cx.dialect_attr(DeclareAttr { clause, implicit: false }));
        }
    }
}

/// What the symbol of a global tells.
#[derive(PartialEq, Eq, Hash, Debug)]
enum Name {
    /// `module` is the stem of a `.mod` file.
    Variable { module: String, name: String },
    /// That of a common block or of a variable that is bound to C, which does not tell its module.
    Label(String),
}

/// The name of `op`, if it is a global that may belong to another file and lack its mark.
fn foreign_name(op: Op<'_>) -> Option<Name> {
    let global = op.cast::<fir::Global>().filter(|_| DeclareAttr::of(op).is_none())?;
    let symbol = global.sym_name();
    if !mangle::is_mangled(symbol) {
        return Some(Name::Label(symbol.to_owned()));
    }
    let name = mangle::variable_name(symbol).filter(|_| !global.is_initialized())?;
    let root = mangle::module(symbol)?;
    let module = mangle::submodule(symbol).map_or_else(|| root.to_owned(), |submodule| format!("{root}-{submodule}"));
    Some(Name::Variable { module, name: name.to_owned() })
}

/// The globals that may hold the declared variables of a module, whose file has a directive for each of those.
fn declared_names(module: &str, text: &str, has_underscores: bool) -> Vec<(Name, DataClause)> {
    let (mut clauses, mut labels, mut blocks) = (HashMap::new(), HashMap::new(), HashMap::new());
    for line in own_lines(text) {
        clauses.extend(directive(line));
        labels.extend(binding(line));
        if let Some((block, members)) = line.strip_prefix("common/").and_then(|rest| rest.split_once('/')) {
            blocks.extend(members.split(',').map(|member| (member, block)));
        }
        // These lines follow the directives. The shared global has the name of one of the members.
        let members = line.strip_prefix("equivalence(").into_iter().flat_map(|list| list.split([',', '(', ')']));
        if let Some(&clause) = members.clone().find_map(|member| clauses.get(member)) {
            clauses.extend(members.map(|member| (member, clause)));
        }
    }
    let label = |entity: &str| labels.get(entity).map(|&label| Name::Label(label.to_owned()));
    let global = |name: &str| match blocks.get(name) {
        Some(block) => label(&format!("/{block}/"))
            .unwrap_or_else(|| Name::Label(format!("{block}{}", if has_underscores { "_" } else { "" }))),
        None => label(name).unwrap_or_else(|| Name::Variable { module: module.to_owned(), name: name.to_owned() }),
    };
    clauses.into_iter().map(|(name, clause)| (global(name), clause)).collect()
}

/// The lines of a module that are in none of its types, interfaces and procedures.
fn own_lines(text: &str) -> Vec<&str> {
    let (mut lines, mut depth) = (Vec::new(), 0);
    for line in text.lines() {
        let mut words = line.split([' ', ',', ':']);
        match (words.next(), words.next()) {
            (Some("interface" | "type"), _) | (Some("abstract"), Some("interface")) => depth += 1,
            (Some("end"), Some("interface" | "type")) => depth -= 1,
            (Some("contains"), None) if depth == 0 => break,
            _ if depth == 0 => lines.push(line),
            _ => {}
        }
    }
    lines
}

fn directive(line: &str) -> Option<(&str, DataClause)> {
    let (keyword, list) = line.strip_prefix(DECLARE)?.strip_suffix(')')?.split_once('(')?;
    let clause = match keyword {
        "create" => DataClause::Create,
        "copyin" => DataClause::Copyin,
        "device_resident" => DataClause::DeviceResident,
        "link" => DataClause::Link,
        _ => return None,
    };
    Some((list.rsplit(':').next()?.trim(), clause))
}

/// The variable or `/block/` that a line binds to C, and its label. An empty label is none.
fn binding(line: &str) -> Option<(&str, &str)> {
    let (attributes, name) = line.split_once("::")?;
    let label = match attributes.split_once("bind(c")?.1.strip_prefix(",name=\"") {
        Some(quoted) => quoted.split('"').next()?,
        None => name.trim_matches('/'),
    };
    (!label.is_empty()).then_some((name, label))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn declare_is_found_through_other_modules() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("outer.mod"), "module outer\nuse inner,only:a\nuse outer\nend").unwrap();
        let reaches = || reaches_declare(vec!["outer".to_owned()], &[folder.path().to_owned()]);
        assert!(!reaches());
        fs::write(folder.path().join("inner.mod"), "real,allocatable::a(:)\n!$acc declare create(a)").unwrap();
        assert!(reaches());
    }

    #[test]
    fn dummy_arguments_are_not_the_variables_of_a_module() {
        let text = "module m\ntype::t\ncontains\nprocedure::s\nend type\n\
                    interface\npure subroutine e(x)\n!$acc declare copyin(x)\nend\nend interface\n\
                    integer(4)::n\n!$acc declare copyin(readonly: n)\n\
                    contains\nsubroutine s(y)\n!$acc declare create(y)\nend\nend\n";
        let name = Name::Variable { module: "m".to_owned(), name: "n".to_owned() };
        assert_eq!(declared_names("m", text, true), [(name, DataClause::Copyin)]);
    }
}
