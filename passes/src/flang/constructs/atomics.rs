//! Making the ops of an `atomic` construct from the code of its assignments (OpenACC 3.3, section 2.12).
//!
//! What depends on the old value of the location goes into the update. All else stays where flang put it, and a value
//! that is read reaches it through a temporary, so each conversion is the assignment's own.

use accolade_dialects::fir::{self, build};
use accolade_dialects::{acc, hlfir};
use accolade_ir_core::{Builder, IdSet, Op, OpId, OpState, Point, Result, Unit, ValueId};

use super::bind::is_same;
use super::markers::erase_with_sources;
use super::{Atomic, Site};

/// The code of one assignment statement.
struct Assignment {
    /// The ops before `assign`.
    ops: Vec<OpId>,
    assign: OpId,
    rhs: ValueId,
    /// The address of the variable.
    address: ValueId,
}

/// What an assignment does to its variable, which is accessed atomically.
enum Change {
    Nothing,
    Write(ValueId),
    /// With the loads of its old value, and the ops that depend on those.
    Update(Vec<OpId>, Vec<OpId>),
}

pub(super) fn make(b: &mut Builder<'_>, site: &Site<'_>, atomic: Atomic) -> Result<()> {
    let refuse = |why: &str, form: &str| site.error(why).with_help(format_args!("write {form}"));
    let not_scalar = || refuse("`atomic` needs assignments to scalar numbers or logicals", "one for each element");
    let first = Assignment::after(b, site.begin).ok_or_else(not_scalar)?;
    let not_an_update =
        || refuse("this is not an atomic update", "`x = x op expr` or `x = f(x, expr)`, for an intrinsic `f`");
    match atomic {
        Atomic::Read => {
            let load = first.source(b).ok_or_else(|| refuse("this is not an atomic read", "`v = x`"))?;
            let (x, temporary) = through_temporary(b, load);
            let read = read(b, x, temporary);
            b.at(Point::Before(load)).insert(read);
        }
        Atomic::Write | Atomic::Update => {
            let change = if atomic == Atomic::Write {
                Change::Write(first.rhs)
            } else {
                first.change(b).ok_or_else(not_an_update)?
            };
            first.apply(&mut b.at(Point::Before(first.assign)), change);
            erase_with_sources(b, first.assign, None);
        }
        Atomic::Capture => {
            let second = Assignment::after(b, first.assign).ok_or_else(not_scalar)?;
            let reads = |reader: &Assignment, writer: &Assignment| {
                reader
                    .source(b)
                    .filter(|&load| is_same(b, b.view::<fir::Load>(load).address(), writer.address, |_| true))
            };
            let form = "`v = x` and an update or write of `x` that does not use `v`, or an update and then `v = x`";
            let (reads_first, load) =
                (reads(&first, &second).filter(|_| second.loads(b, first.address).is_empty()).map(|load| (true, load)))
                    .or_else(|| reads(&second, &first).map(|load| (false, load)))
                    .ok_or_else(|| refuse("this is not an atomic capture", form))?;
            let (reader, writer) = if reads_first { (&first, &second) } else { (&second, &first) };
            let change = writer.change(b).ok_or_else(not_an_update)?;
            if reads_first {
                let tail = reader.dependents(b, &[load]);
                let moved = [load].into_iter().chain(tail).chain([reader.assign]);
                moved.for_each(|op| b.move_op(op, Point::Before(writer.assign)));
            }
            capture(b, writer, change, load, reads_first);
            erase_with_sources(b, writer.assign, None);
        }
    }
    Ok(())
}

/// Inserts both steps before `load`, which then reads what was captured.
fn capture(b: &mut Builder<'_>, writer: &Assignment, change: Change, load: OpId, reads_first: bool) {
    let (_, temporary) = through_temporary(b, load);
    let (b, x) = (&mut b.at(Point::Before(load)), writer.address);
    let read = read(b, x, temporary);
    match change {
        Change::Nothing => _ = b.insert(read),
        Change::Write(value) if !reads_first => {
            let value = writer.converted(b, value);
            writer.apply(b, Change::Write(value));
            build::store(b, value, temporary);
        }
        change => {
            let change =
                if let Change::Write(value) = change { Change::Write(writer.converted(b, value)) } else { change };
            let (body, ()) = b.region(&[], |b, _| {
                let read = b.insert(read);
                writer.apply(&mut b.at(if reads_first { Point::After(read) } else { Point::Before(read) }), change);
                b.insert(OpState::new(acc::Terminator::KIND));
            });
            b.insert(OpState::new(acc::AtomicCapture::KIND).body(body));
        }
    }
}

/// Makes `load` read a new temporary, and returns its old address and its new one.
fn through_temporary(b: &mut Builder<'_>, load: OpId) -> (ValueId, ValueId) {
    let (x, ty) = (b.view::<fir::Load>(load).address(), b.ty(b.op(load).result()));
    let temporary = build::alloca(&mut b.at(Point::Before(load)), ty, &[], &[]);
    b.set_operand_group(load, fir::Load::FIELDS.address, &[temporary]);
    (x, temporary)
}

fn read(unit: &Unit, x: ValueId, v: ValueId) -> OpState {
    let f = acc::AtomicRead::FIELDS;
    let element = unit.cx().type_attr(fir::unwrap_ref(unit.cx(), unit.ty(v)));
    OpState::new(acc::AtomicRead::KIND).operand(f.x, x).operand(f.v, v).attr(f.element_type, element)
}

impl Assignment {
    /// The first assignment after `start`, if it is to a scalar number or logical.
    fn after(b: &mut Builder<'_>, start: OpId) -> Option<Self> {
        let later = std::iter::successors(b.op(start).next(), |op| op.next());
        let is_own = |op: &Op<'_>| op.cast::<hlfir::Assign>().is_some_and(|assign| !assign.temporary_lhs());
        let ops: Vec<_> = later.take_while(|op| !is_own(op)).map(Op::id).collect();
        let assign = b.op(ops.last().copied().unwrap_or(start)).next()?.cast::<hlfir::Assign>()?;
        let (cx, rhs, mut address, assign) = (b.cx(), assign.rhs(), assign.lhs(), assign.id());
        if !fir::is_trivial(cx, fir::data_type(cx, b.ty(address))) || !fir::is_trivial(cx, b.ty(rhs)) {
            return None;
        }
        if fir::is_box_address(cx, b.ty(address)) {
            let b = &mut b.at(Point::Before(assign));
            let descriptor = build::load(b, address);
            address = build::box_addr(b, descriptor);
        }
        Some(Self { ops, assign, rhs, address })
    }

    /// The load whose value is assigned, converted at most.
    fn source(&self, unit: &Unit) -> Option<OpId> {
        let mut op = unit.defining_op(self.rhs)?;
        while !op.is::<fir::Load>() {
            let is_undefined = |value| unit.defining::<fir::Undefined>(value).is_some();
            let inserted =
                |it: fir::InsertValue<'_>| if is_undefined(it.aggregate()) { it.part() } else { it.aggregate() };
            let converted = op.cast().map(fir::Convert::value).or(op.cast().map(hlfir::NoReassoc::input));
            op = unit
                .defining_op(converted.or(op.cast().map(fir::ExtractValue::aggregate)).or(op.cast().map(inserted))?)?;
        }
        Some(op.id())
    }

    fn loads(&self, unit: &Unit, address: ValueId) -> Vec<OpId> {
        let loads = self.ops.iter().filter(|&&op| unit.contains(op)).filter_map(|&op| unit.op(op).cast::<fir::Load>());
        loads.filter(|load| is_same(unit, load.address(), address, |_| true)).map(|load| load.id()).collect()
    }

    /// The ops that use the results of `sources`, at first or second hand.
    fn dependents(&self, unit: &Unit, sources: &[OpId]) -> Vec<OpId> {
        let mut values: IdSet<_> = sources.iter().map(|&source| unit.op(source).result()).collect();
        let mut depends = |op: Op<'_>| {
            let depends = op.walk().flat_map(Op::operands).any(|&operand| values.contains(operand));
            values.extend(op.results().iter().copied().filter(|_| depends));
            depends
        };
        self.ops.iter().copied().filter(|&op| depends(unit.op(op))).collect()
    }

    /// There is none if the variable is lent to a function, or its own address depends on it.
    fn change(&self, unit: &Unit) -> Option<Change> {
        let calls = self.ops.iter().map(|&op| unit.op(op)).filter(|op| op.is::<fir::Call>());
        let is_lent = calls.flat_map(Op::operands).any(|&argument| is_same(unit, argument, self.address, |_| true));
        let loads = self.loads(unit, self.address);
        let dependents = self.dependents(unit, &loads);
        let only_passes = |op: &OpId| unit.op(*op).is::<hlfir::NoReassoc>();
        let computes_address = dependents.iter().any(|&op| unit.op(op).results().contains(&self.address));
        (!is_lent && !computes_address).then(|| match loads[..] {
            [] => Change::Write(self.rhs),
            _ if dependents.iter().all(only_passes) => Change::Nothing,
            _ => Change::Update(loads, dependents),
        })
    }

    fn converted(&self, b: &mut Builder<'_>, value: ValueId) -> ValueId {
        build::convert(b, value, fir::unwrap_ref(b.cx(), b.ty(self.address)))
    }

    /// Inserts the atomic op. The assignment is left with a value that means nothing, to be erased.
    fn apply(&self, b: &mut Builder<'_>, change: Change) {
        let f = acc::AtomicWrite::FIELDS;
        match change {
            Change::Nothing => {}
            Change::Write(value) => {
                let value = self.converted(b, value);
                b.insert(OpState::new(acc::AtomicWrite::KIND).operand(f.x, self.address).operand(f.value, value));
            }
            Change::Update(loads, dependents) => {
                let (body, old) = b.region(&[fir::unwrap_ref(b.cx(), b.ty(self.address))], |b, arguments| {
                    let block = b.block();
                    dependents.into_iter().for_each(|op| b.move_op(op, Point::End(block)));
                    let new = self.converted(b, self.rhs);
                    b.insert(OpState::new(acc::Yield::KIND).operand(acc::Yield::FIELDS.values, new));
                    arguments[0]
                });
                b.insert(
                    OpState::new(acc::AtomicUpdate::KIND).operand(acc::AtomicUpdate::FIELDS.x, self.address).body(body),
                );
                b.set_operand_group(self.assign, hlfir::Assign::FIELDS.rhs, &[self.address]);
                for load in loads {
                    let loaded = b.op(load).result();
                    b.replace_all_uses(loaded, old);
                    erase_with_sources(b, load, None);
                }
            }
        }
    }
}
