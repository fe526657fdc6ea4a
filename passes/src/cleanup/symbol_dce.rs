//! `symbol-dce`: erases the private symbols that nothing public leads to.

use accolade_dialects::func::Func;
use accolade_ir_core::{Attr, AttrData, Context, Module, Op, Traits};
use foldhash::HashSet;
use rayon::prelude::*;

use crate::util::edit::{TopOp, has_uses, top_ops, top_symbols};
use crate::{Failed, PassContext, PassInfo};

pub(crate) const PASS: PassInfo =
    PassInfo::new("symbol-dce", "Erase private functions and globals that nothing refers to", |_| Ok(Box::new(run)));

fn run(module: &mut Module, _: &mut PassContext) -> Result<(), Failed> {
    // A `nested` symbol can be named from outside a module only if the module has a name.
    let hidden: &[_] = if module.op().symbol_name().is_some() { &["private"] } else { &["private", "nested"] };
    let is_hidden = |op: Op<'_>| {
        let visibility = op.attr(Func::FIELDS.sym_visibility).and_then(|visibility| op.cx().as_str(visibility));
        op.has(Traits::SYMBOL) && visibility.is_some_and(|visibility| hidden.contains(&visibility))
    };
    erase_unreferenced(module, is_hidden);
    Ok(())
}

/// Erases the top-level symbols that `may_go` and that no other op leads to.
pub(crate) fn erase_unreferenced(module: &mut Module, may_go: impl Fn(Op<'_>) -> bool) {
    let doomed = unreferenced(module, may_go, |_, _| {}).into_iter().map(|top| (top.position, top.op.id()));
    for (position, op) in doomed.collect::<Vec<_>>() {
        module.units_mut()[position].erase(op);
    }
    module.units_mut().retain(|unit| unit.op_count() > 0);
}

/// The top-level symbols that `may_go` and that the other ops do not lead to, in no particular order. An op leads to
/// the symbols that it refers to, and to those that `implied` visits for it.
pub(crate) fn unreferenced(
    module: &Module,
    may_go: impl Fn(Op<'_>) -> bool,
    implied: impl Fn(Op<'_>, &mut dyn FnMut(&str)) + Sync,
) -> Vec<TopOp<'_>> {
    let mut unreached = top_symbols(module);
    unreached.retain(|_, top| may_go(top.op) && !has_uses(top.op));
    let is_root = |op: &Op<'_>| op.symbol_name().is_none_or(|name| !unreached.contains_key(name));
    let mut frontier: Vec<_> = top_ops(module).map(|top| top.op).filter(is_root).chain([module.op()]).collect();
    while !frontier.is_empty() && !unreached.is_empty() {
        let named = |&op: &Op<'_>| {
            let mut found = Vec::new();
            let mut note = |name: &str| found.extend(unreached.get_key_value(name).map(|(&name, _)| name));
            for_each_reference(op, &mut note);
            implied(op, &mut note);
            found
        };
        let names: Vec<_> = frontier.par_iter().flat_map_iter(named).collect();
        frontier = names.into_iter().filter_map(|name| Some(unreached.remove(name)?.op)).collect();
    }
    unreached.into_values().collect()
}

/// Visits the first name of each symbol reference in the attributes of `op` and of what it holds.
pub(crate) fn for_each_reference(op: Op<'_>, mut visit: impl FnMut(&str)) {
    let cx = op.cx();
    let mut seen = HashSet::default();
    let mut pending: Vec<Attr> = Vec::new();
    for inner in op.walk() {
        pending.extend(inner.attrs().map(|(_, value)| value).chain(inner.properties()));
        while let Some(attr) = pending.pop() {
            match cx.attr_data(attr) {
                AttrData::SymbolRef { root, .. } => visit(root),
                AttrData::Array(items) if seen.insert(attr) => pending.extend(items),
                AttrData::Dictionary(entries) if seen.insert(attr) => {
                    pending.extend(entries.iter().map(|entry| entry.1))
                }
                AttrData::Distinct { value, .. } => pending.push(*value),
                AttrData::Dialect(_) | AttrData::Opaque { .. } if seen.insert(attr) => {
                    pending.extend(spelled_references(cx, attr));
                }
                _ => {}
            }
        }
    }
}

/// Whatever looks like a symbol reference in the text of `attr`, which serves for any dialect, known or not.
fn spelled_references(cx: &Context, attr: Attr) -> Vec<Attr> {
    let reference = |rest: &str| {
        let is_bare = |c: char| c.is_ascii_alphanumeric() || "_$.-".contains(c);
        if rest.starts_with('"') {
            let mut ends = rest.match_indices('"').skip(1);
            ends.find_map(|(end, _)| cx.parse_attr(&format!("@{}", &rest[..=end])).ok())
        } else {
            rest.split(|c| !is_bare(c)).next().map(|name| cx.symbol_attr(name))
        }
    };
    let text = cx.spell_attr(attr);
    text.match_indices('@').filter_map(|(at, _)| reference(&text[at + 1..])).collect()
}
