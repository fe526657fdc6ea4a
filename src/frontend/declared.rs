//! What the `.mod` files of other sources say about `declare`. The front end records each variable of a module's
//! directives there, in a private constant such as `accolade_declared_0="create x"`.

use std::collections::HashMap;

use accolade_dialects::acc::{DataClause, DeclareAttr};
use accolade_dialects::fir::{self, mangle};
use accolade_ir_core::{Module, Op};

use super::marking::DECLARED;
use super::modules::parts;

/// Whether the text of a `.mod` file records a `declare`.
pub(crate) fn is_recorded_in(text: &str) -> bool {
    text.contains(DECLARED)
}

/// Marks the globals that the `.mod` files with the texts `used` have in `declare`.
pub(super) fn mark_globals(code: &mut Module, used: &[String], has_underscores: bool) {
    let mut declared = HashMap::new();
    for text in used.iter().filter(|text| is_recorded_in(text)) {
        declared.extend(parts(text).flat_map(|(module, text)| declared_names(&module, text, has_underscores)));
    }
    let cx = code.cx().clone();
    for unit in code.units_mut().iter_mut().filter(|_| !declared.is_empty()) {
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

/// The globals that may hold the declared variables of a module, whose file records each of those.
fn declared_names(module: &str, text: &str, has_underscores: bool) -> Vec<(Name, DataClause)> {
    let (mut clauses, mut labels, mut blocks) = (HashMap::new(), HashMap::new(), HashMap::new());
    for line in own_lines(text) {
        clauses.extend(record(line));
        labels.extend(binding(line));
        if let Some((block, members)) = line.strip_prefix("common/").and_then(|rest| rest.split_once('/')) {
            blocks.extend(members.split(',').map(|member| (member, block)));
        }
        // These lines follow the constants. The shared global has the name of one of the members.
        let members = line.strip_prefix("equivalence(").into_iter().flat_map(|list| list.split([',', '(', ')']));
        if let Some(&clause) = members.clone().find_map(|member| clauses.get(member)) {
            clauses.extend(members.map(|member| (member, clause)));
        }
    }
    let label = |entity: &str| labels.get(entity).map(|&label| Name::Label(label.to_owned()));
    let global =
        |name: &str| match name.strip_prefix('/').and_then(|it| it.strip_suffix('/')).or(blocks.get(name).copied()) {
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
            (Some("contains" | "end"), None) if depth == 0 => break,
            _ if depth == 0 => lines.push(line),
            _ => {}
        }
    }
    lines
}

fn record(line: &str) -> Option<(&str, DataClause)> {
    let (keyword, name) = line.split_once(DECLARED)?.1.split('"').nth(1)?.split_once(' ')?;
    let clauses = [DataClause::Create, DataClause::Copyin, DataClause::DeviceResident, DataClause::Link];
    Some((name, clauses.into_iter().find(|clause| clause.source_name() == keyword)?))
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
    fn a_common_block_goes_by_its_label() {
        let text = "module m\ninteger(4)::n\ninteger(4)::c\n\
                    character(*,1),parameter,private::accolade_declared_0=\"copyin n\"\n\
                    character(*,1),parameter,private::accolade_declared_1=\"create c\"\ncommon/b/c\n\
                    contains\nsubroutine s(y)\ncommon/other/n\nend\nend\n";
        let names: HashMap<_, _> = declared_names("m", text, true).into_iter().collect();
        let variable = Name::Variable { module: "m".to_owned(), name: "n".to_owned() };
        assert_eq!(names, [(variable, DataClause::Copyin), (Name::Label("b_".to_owned()), DataClause::Create)].into());
    }
}
