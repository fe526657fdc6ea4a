//! What the `.mod` files of other sources say about `declare`. flang reads that, but leaves it out of its MLIR.

use std::collections::HashMap;
use std::path::PathBuf;

use accolade_dialects::acc::{DataClause, DeclareAttr};
use accolade_dialects::fir;
use accolade_ir_core::{Module, Op};

use super::modules::{reachable, search_folders};
use crate::outline::Outline;
use crate::toolchain::Job;

const DECLARE: &str = "!$acc declare ";
const BLANK_COMMON: &str = "__BLNK__";

/// Whether one of the modules, or of those that they use, has a variable in `declare`.
pub(super) fn reaches_declare(modules: Vec<String>, folders: &[PathBuf]) -> bool {
    reachable(modules, folders).any(|(_, text)| text.contains(DECLARE))
}

/// Marks the scalars and common blocks that other sources have in `declare`, so that compute constructs do not make
/// them first-private.
pub(super) fn mark_declared_scalars(code: &mut Module, job: &Job) {
    let names: Vec<_> = code.ops().filter_map(unmarked).map(|global| global.sym_name()).collect();
    let (folders, module_of) =
        (search_folders(job), |name: &str| Some(name.strip_prefix("_QM")?.split_once('E')?.0.into()));
    let mut modules: Vec<String> = names.iter().filter_map(|name| module_of(name)).collect();
    if modules.len() < names.len() {
        // A binding label, or the name of a common block, does not tell its module.
        modules.extend(Outline::of_file(job.input(), &folders).used);
    }
    let has_underscores = !job.has("-fno-underscoring");
    let symbols = |(module, text): (String, String)| declared_symbols(&module, &text, has_underscores);
    let (cx, declared): (_, HashMap<_, _>) =
        (code.cx().clone(), reachable(modules, &folders).flat_map(symbols).collect());
    for unit in code.units_mut() {
        let globals = unit.top_ops().filter_map(unmarked);
        let marks: Vec<_> =
            globals.filter_map(|global| Some((global.id(), *declared.get(global.sym_name())?))).collect();
        for (global, clause) in marks {
            unit.set_attr(global, DeclareAttr::NAME, cx.dialect_attr(DeclareAttr { clause, implicit: false }));
        }
    }
}

/// `op`, if it is another file's scalar or a common block, and may lack its mark.
fn unmarked(op: Op<'_>) -> Option<fir::Global<'_>> {
    let global = op.cast::<fir::Global>().filter(|_| DeclareAttr::of(op).is_none())?;
    let is_scalar = !global.is_initialized() && fir::is_trivial(op.cx(), global.value_type());
    (is_scalar || !global.sym_name().starts_with("_Q")).then_some(global)
}

/// The globals that hold the declared variables of a module. Its file has a directive for each variable, and after
/// those the common blocks.
fn declared_symbols(module: &str, text: &str, has_underscores: bool) -> Vec<(String, DataClause)> {
    let (mut clauses, mut labels, mut blocks) = (HashMap::new(), HashMap::new(), HashMap::new());
    for line in own_lines(text) {
        clauses.extend(directive(line));
        labels.extend(binding(line));
        if let Some((block, members)) = line.strip_prefix("common/").and_then(|rest| rest.split_once('/')) {
            blocks.extend(members.split(',').map(|member| (member, block)));
        }
    }
    let symbol = |name: &str| match blocks.get(name) {
        Some(&"") => BLANK_COMMON.to_owned(),
        Some(block) => match labels.get(&*format!("/{block}/")) {
            Some(&label) => label.to_owned(),
            None => format!("{block}{}", if has_underscores { "_" } else { "" }),
        },
        None => labels.get(name).map_or_else(|| format!("_QM{module}E{name}"), |&label| label.to_owned()),
    };
    clauses.into_iter().map(|(name, clause)| (symbol(name), clause)).collect()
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
    use super::*;

    #[test]
    fn dummy_arguments_are_not_the_variables_of_a_module() {
        let text = "module m\ntype::t\ncontains\nprocedure::s\nend type\n\
                    interface\npure subroutine e(x)\n!$acc declare copyin(x)\nend\nend interface\n\
                    integer(4)::n\n!$acc declare copyin(readonly: n)\n\
                    contains\nsubroutine s(y)\n!$acc declare create(y)\nend\nend\n";
        assert_eq!(declared_symbols("m", text, true), [("_QMmEn".to_owned(), DataClause::Copyin)]);
    }
}
