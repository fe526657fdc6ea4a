//! Reporting what calls of code that was not built with the sanitizer do to their arguments.

use accolade_dialects::fir::{self, build};
use accolade_dialects::{arith, func};
use accolade_ir_core::{Builder, Op, OpId, Point, Symbols, Type, ValueId};
use accolade_runtime::abi::function;

use super::origin;
use crate::analysis::intents::{self, Intent};
use crate::lower::data::{callee, describe};
use crate::lower::runtime::Runtime;

/// An argument whose data a callee reads or writes.
pub(super) struct Loan {
    variable: ValueId,
    name: String,
    intent: Intent,
    /// The address of the number of elements, if not all are used.
    count: Option<ValueId>,
}

/// Those of `op`, if it calls a procedure of another file.
pub(super) fn loans(op: Op<'_>, symbols: &Symbols<'_>) -> Vec<Loan> {
    let (Some(symbol), cx, arguments) = (callee(op), op.cx(), op.operands()) else { return Vec::new() };
    let declaration = symbols.get(symbol);
    // Another file's procedure reports its own accesses, unless it is not Fortran.
    let is_foreign = !fir::mangle::is_mangled(symbol) || fir::mangle::external_procedure(symbol).is_some();
    let intents = match intents::of_library(op, symbol, arguments) {
        _ if declaration.and_then(Op::cast).is_some_and(func::Func::is_defined) => return Vec::new(),
        Some(buffers) => buffers,
        None if is_foreign => intents::of_call(op, symbol, declaration, arguments),
        None => return Vec::new(),
    };
    let loan = |(position, &intent): (usize, &Option<Intent>)| {
        let variable = fir::unconverted(op.unit(), *arguments.get(position)?);
        let is_data = fir::is_variable(cx, op.ty(variable)) && !fir::is_box_address(cx, op.ty(variable));
        let is_record = fir::as_record(cx, fir::scalar_type(cx, op.ty(variable))).is_some();
        let count = match intents::is_mpi(symbol) {
            true => Some(count_after(op, position, &intents)?),
            false => None,
        };
        let name = origin(op.unit(), variable).filter(|_| is_data && !is_record)?.name;
        Some(Loan { variable, name, intent: intent?, count })
    };
    intents.iter().enumerate().filter_map(loan).collect()
}

/// In MPI, a count comes after a buffer or after both. Some routines have an array of them there.
fn count_after(call: Op<'_>, buffer: usize, intents: &[Option<Intent>]) -> Option<ValueId> {
    let position = (buffer + 1..call.operands().len()).find(|&it| intents.get(it).is_none_or(Option::is_none))?;
    let count = fir::unconverted(call.unit(), call.operands()[position]);
    fir::pointee(call.cx(), call.ty(count)).is_some_and(|ty| fir::is_integer(call.cx(), ty)).then_some(count)
}

pub(super) fn report(b: &mut Builder<'_>, runtime: &mut Runtime, call: OpId, loans: &[Loan]) {
    for loan in loans {
        let Some(descriptor) = describe(b, loan.variable) else { continue };
        let (site, name) = (runtime.site(b), runtime.text(b, &loan.name));
        let count = loan.count.map(|count| build::load(b, count)).unwrap_or_else(|| arith::int(b, -1, Type::I64));
        let [reads, writes] =
            [loan.intent.reads(), loan.intent.writes()].map(|it| arith::int(b, i64::from(it), Type::I32));
        runtime.call(b, function::LEND, &[site, name, descriptor, count, reads, writes]);
    }
    runtime.call(&mut b.at(Point::After(call)), function::END_LOANS, &[]);
}
