//! Global variables, and what flang's type descriptors say about bindings and final procedures.

use accolade_dialects::acc::{self, DataClause};
use accolade_dialects::arith;
use accolade_dialects::fir::{self, mangle};
use accolade_ir_core::schema::{AddressOf, Global as GlobalInterface};
use accolade_ir_core::{IdSet, Op, Symbols};

use super::exprs::procedure_key;
use super::strings::literal;
use super::types::{component_number, key_of};
use crate::analysis::summary::{Declared, DerivedType, Finalizer, Global, Initial, Key, Summary};

/// Codes of the `which` field of a special binding in flang's runtime. Those above the last add the rank to it.
const ELEMENTAL_FINAL: i64 = 7;
const ASSUMED_RANK_FINAL: i64 = 8;
const SCALAR_FINAL: i64 = 9;

pub(super) fn summarize(op: Op<'_>, symbols: &Symbols<'_>, summary: &mut Summary) {
    let Some(symbol) = op.symbol_name() else { return };
    if let Some(info) = op.cast::<fir::TypeInfo>() {
        let entries = op.walk().filter_map(Op::cast::<fir::DtEntry>).filter(|entry| !entry.deferred());
        summary.types.push(DerivedType {
            key: Key::of(symbol),
            parent: info.parent_type().and_then(|parent| key_of(op.cx(), parent)),
            is_abstract: info.is_abstract(),
            bindings: entries.map(|entry| (entry.method().to_owned(), entry.procedure().to_owned())).collect(),
        });
    } else if let Some(global) = op.interface::<GlobalInterface>() {
        if let Some(record) = mangle::record_of_special_bindings(symbol) {
            summary.finalizers.extend(finalizers(op, &record));
        } else if (!symbol.contains('.') || mangle::is_default_initializer(symbol))
            && (!op.regions().iter().all(|&it| op.unit().entry_block(it).is_none()) || (global.is_definition)(op))
        {
            summary.globals.push(variable(op, symbols, symbol));
        }
    }
}

pub(super) fn declared(op: Op<'_>) -> Option<Declared> {
    acc::DeclareAttr::of(op).map(|declare| match declare.clause {
        _ if op.attr(Declared::PARTLY).is_some() => Declared::Partly,
        DataClause::Create => Declared::Create,
        DataClause::DeviceResident => Declared::DeviceResident,
        DataClause::Link => Declared::Link,
        _ => Declared::Copyin,
    })
}

fn variable(op: Op<'_>, symbols: &Symbols<'_>, symbol: &str) -> Global {
    Global {
        symbol: symbol.to_owned(),
        initial: initial(op, symbols),
        declared: declared(op),
        is_shared: !mangle::is_in_procedure(symbol),
        is_constant: op.cast().is_some_and(fir::Global::is_constant),
    }
}

fn initial(global: Op<'_>, symbols: &Symbols<'_>) -> Initial {
    let (unit, cx) = (global.unit(), global.cx());
    let (mut values, mut seen) = (Vec::new(), IdSet::default());
    let mut pending =
        Vec::from_iter(global.walk().find_map(Op::cast).map(|it: fir::HasValue<'_>| (Vec::new(), it.value())));
    while let Some((components, value)) = pending.pop() {
        let value = fir::unconverted(unit, value);
        let Some(op) = unit.defining_op(value) else { continue };
        if let Some(insert) = op.cast::<fir::InsertValue>().filter(|_| seen.insert(value)) {
            let name = insert.path().next().and_then(|name| cx.as_str(name));
            if let Some(number) = name.and_then(|name| component_number(cx, symbols, op.ty(value), name)) {
                pending.push((components.iter().copied().chain(number).collect(), insert.part()));
                pending.push((components, insert.aggregate()));
            }
        } else {
            let procedure = || procedure_key(unit.defining_op(op.cast::<fir::EmboxProc>()?.function())?);
            let constant = arith::constant_int(unit, value).or_else(|| literal(op)).or_else(procedure);
            values.extend(constant.map(|constant| (components, constant)));
        }
    }
    let is_linked = global.walk().any(|op| op.interface::<AddressOf>().is_some() && procedure_key(op).is_none());
    Initial { values, is_linked }
}

/// Reads a table of special bindings, in which each entry sets its `which` first and its procedure last.
fn finalizers(table: Op<'_>, record: &str) -> Vec<Finalizer> {
    let (mut found, mut which) = (Vec::new(), None);
    for op in table.walk() {
        if let Some(address) = op.interface::<AddressOf>() {
            let rank = match which.take() {
                Some(ELEMENTAL_FINAL | ASSUMED_RANK_FINAL) => None,
                Some(code @ SCALAR_FINAL..) => Some((code - SCALAR_FINAL) as usize),
                _ => continue,
            };
            found.push(Finalizer { record: Key::of(record), rank, procedure: (address.symbol)(op).to_owned() });
        } else if op.is::<arith::Constant>() && which.is_none() {
            which = arith::constant_int(op.unit(), op.result());
        }
    }
    found
}
