//! Global variables, and what flang's type descriptors say about bindings and final procedures.

use accolade_dialects::acc::{self, DataClause};
use accolade_dialects::arith;
use accolade_dialects::fir::{self, mangle};
use accolade_ir_core::Op;
use accolade_ir_core::schema::{AddressOf, Global as GlobalInterface};

use crate::analysis::summary::{Declared, Finalizer, Global, Initial, Summary};

/// Codes of the `which` field of a special binding in flang's runtime. Those above the last add the rank to it.
const ELEMENTAL_FINAL: i64 = 7;
const ASSUMED_RANK_FINAL: i64 = 8;
const SCALAR_FINAL: i64 = 9;

pub(super) fn summarize(op: Op<'_>, summary: &mut Summary) {
    let Some(symbol) = op.symbol_name() else { return };
    if op.is::<fir::TypeInfo>() {
        let entries = op.walk().filter_map(Op::cast::<fir::DtEntry>);
        summary.bindings.extend(entries.map(|entry| (entry.method().to_owned(), entry.procedure().to_owned())));
    } else if let Some(global) = op.interface::<GlobalInterface>() {
        if let Some(record) = mangle::record_of_special_bindings(symbol) {
            summary.finalizers.extend(finalizers(op, &record));
        } else if (!symbol.contains('.') || mangle::is_default_initializer(symbol))
            && (!op.regions().iter().all(|&it| op.unit().entry_block(it).is_none()) || (global.is_definition)(op))
        {
            summary.globals.push(variable(op, symbol));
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

fn variable(op: Op<'_>, symbol: &str) -> Global {
    let is_shared = !mangle::is_in_procedure(symbol);
    Global { symbol: symbol.to_owned(), initial: initial(op), declared: declared(op), is_shared }
}

fn initial(global: Op<'_>) -> Initial {
    let (unit, cx) = (global.unit(), global.cx());
    let constant = |value| arith::constant_int(unit, fir::unconverted(unit, value));
    let mut values = Vec::new();
    let mut whole = global.walk().find_map(Op::cast).map(fir::HasValue::value);
    values.extend(whole.and_then(constant).map(|value| (None, value)));
    while let Some(insert) = whole.and_then(|value| unit.defining::<fir::InsertValue>(value)) {
        let name = insert.path().next().and_then(|name| cx.as_str(name));
        let record = fir::as_record(cx, insert.ty(insert.aggregate()));
        let index = record.zip(name).and_then(|(record, name)| record.component(name));
        values.extend(index.zip(constant(insert.part())).map(|((index, _), value)| (Some(index as u32), value)));
        whole = Some(insert.aggregate());
    }
    Initial { values, is_linked: global.walk().any(|op| op.interface::<AddressOf>().is_some()) }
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
            found.push(Finalizer { record: record.to_owned(), rank, procedure: (address.symbol)(op).to_owned() });
        } else if op.is::<arith::Constant>() && which.is_none() {
            which = arith::constant_int(op.unit(), op.result());
        }
    }
    found
}
