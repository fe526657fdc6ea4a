//! What the `.mod` files of other sources say about `declare`. flang reads that, but leaves it out of its MLIR.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use accolade_dialects::acc::{DataClause, DeclareAttr};
use accolade_dialects::fir;
use accolade_ir_core::{Module, Op};

use crate::outline::Outline;
use crate::toolchain::Job;

const DECLARE: &str = "!$acc declare ";

/// Where flang looks for modules and included files.
pub(super) fn search_folders(job: &Job) -> Vec<PathBuf> {
    let given =
        ["-module-dir", "-J", "-I", "-fintrinsic-modules-path"].into_iter().flat_map(|option| job.values(option));
    let implied = [Path::new("."), job.input().parent().unwrap_or(Path::new("."))];
    given.map(Path::new).chain(implied).map(Path::to_owned).collect()
}

fn files_of(module: &str, folders: &[PathBuf]) -> impl Iterator<Item = Vec<u8>> {
    folders.iter().filter_map(move |folder| fs::read(folder.join(format!("{module}.mod"))).ok())
}

/// Whether one of the modules, or of those that they use, has a variable in `declare`.
pub(super) fn reaches_declare(mut modules: Vec<String>, folders: &[PathBuf]) -> bool {
    let mut seen = HashSet::new();
    while let Some(module) = modules.pop() {
        if !seen.insert(module.clone()) {
            continue;
        }
        for text in files_of(&module, folders) {
            if memchr::memmem::find(&text, DECLARE.as_bytes()).is_some() {
                return true;
            }
            modules.extend(Outline::of(&text).used);
        }
    }
    false
}

/// Marks the scalars that other sources have in `declare`, so that compute constructs do not make them first-private.
pub(super) fn mark_declared_scalars(code: &mut Module, folders: &[PathBuf]) {
    let (cx, mut modules) = (code.cx().clone(), HashMap::new());
    for unit in code.units_mut() {
        let scalars = unit.top_ops().filter_map(Op::cast::<fir::Global>);
        let scalars = scalars.filter(|global| !global.is_initialized() && fir::is_trivial(&cx, global.value_type()));
        let mut clause_of = |global: fir::Global<'_>| {
            let (module, name) = global.sym_name().strip_prefix("_QM")?.split_once('E')?;
            let declared = modules.entry(module.to_owned()).or_insert_with(|| {
                declared_variables(&String::from_utf8_lossy(&files_of(module, folders).next().unwrap_or_default()))
            });
            declared.get(name).copied()
        };
        let marks: Vec<_> = scalars.filter_map(|global| Some((global.id(), clause_of(global)?))).collect();
        for (global, clause) in marks {
            unit.set_attr(global, DeclareAttr::NAME, cx.dialect_attr(DeclareAttr { clause, implicit: false }));
        }
    }
}

/// The module's own variables in the text of a `.mod` file, which has a directive for each.
fn declared_variables(text: &str) -> HashMap<String, DataClause> {
    let (mut declared, mut depth) = (HashMap::new(), 0);
    for line in text.lines() {
        let mut words = line.split([' ', ',', ':']);
        match (words.next(), words.next()) {
            (Some("interface" | "type"), _) | (Some("abstract"), Some("interface")) => depth += 1,
            (Some("end"), Some("interface" | "type")) => depth -= 1,
            (Some("contains"), None) if depth == 0 => break,
            _ if depth == 0 => declared.extend(directive(line)),
            _ => {}
        }
    }
    declared
}

fn directive(line: &str) -> Option<(String, DataClause)> {
    let (keyword, list) = line.strip_prefix(DECLARE)?.strip_suffix(')')?.split_once('(')?;
    let clause = match keyword {
        "create" => DataClause::Create,
        "copyin" => DataClause::Copyin,
        "device_resident" => DataClause::DeviceResident,
        "link" => DataClause::Link,
        _ => return None,
    };
    Some((list.rsplit(':').next()?.trim().to_owned(), clause))
}

#[cfg(test)]
mod tests {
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
        assert_eq!(declared_variables(text), HashMap::from([("n".to_owned(), DataClause::Copyin)]));
    }
}
