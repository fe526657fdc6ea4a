//! Handing values from one run of a construct to a later one, or to the host.
//!
//! A value is computed again where it is needed if that gives the same, and else goes through the device's memory.

use accolade_dialects::acc::DataEntry;
use accolade_dialects::arith;
use accolade_dialects::fir::{self, build};
use accolade_ir_core::{Builder, IdSet, Mapping, Op, OpId, Point, Symbols, Type, Unit, ValueId};
use accolade_runtime::abi::function;

use super::segments::{Guard, Run, branches, bytes, bytes_of_memory, is_free, is_idle};
use crate::analysis::accesses::accesses;
use crate::analysis::dependence::{Reference, has_unknown_effects};
use crate::lower::block::at_offset;
use crate::lower::runtime::{Runtime, address_type};

/// Puts `ops`, which follow each other, under a guard. Returns the `if`.
fn enclose(b: &mut Builder<'_>, ops: &[OpId], guard: Guard) -> OpId {
    build::if_else(&mut b.at(Point::Before(ops[0])), guard.0, &[], |_| Vec::new(), |_| Vec::new());
    let choice = b.op(ops[0]).previous().expect("it was just inserted");
    let (block, _) = branches(choice).find(|it| it.1 == guard).expect("it has both");
    let (choice, end) = (choice.id(), b.terminator(block).expect("a block has one").id());
    ops.iter().for_each(|&op| b.move_op(op, Point::Before(end)));
    choice
}

/// Makes runs of ops independent of each other's values.
pub(super) struct Separator<'a> {
    pub(super) runs: Vec<Run>,
    pub(super) symbols: &'a Symbols<'a>,
    pub(super) runtime: &'a mut Runtime,
    /// The directive, and where the host's code goes.
    pub(super) handle: ValueId,
    pub(super) host: Point,
}

impl Separator<'_> {
    /// Returns the ops of each run, which then tests its own guards. The ops that are `left_to_host` get its values.
    pub(super) fn separate(mut self, b: &mut Builder<'_>, left_to_host: &[OpId]) -> Vec<Vec<OpId>> {
        for &op in left_to_host {
            let b = &mut b.at(Point::Before(op));
            for index in 0..b.op(op).operands().len() {
                let value = self.retrieve(b, b.op(op).operands()[index]);
                b.set_operand(op, index, value);
            }
            if b.op(op).is::<fir::Unreachable>() {
                // The kernel before it stops the program, which a wait finds out.
                let (nowhere, nothing) = (build::zero_bits(b, address_type(b.cx())), arith::int(b, 0, Type::I64));
                self.runtime.call(b, function::RETRIEVE, &[self.handle, nowhere, nowhere, nothing]);
            }
        }
        for run in (0..self.runs.len()).rev() {
            self.drop_unused(b, run);
            if self.runs[run].ops.is_empty() {
                continue;
            }
            let (Run { ops: own, guards }, mut fetched) = (self.runs[run].clone(), (Mapping::default(), Vec::new()));
            let b = &mut b.at(Point::Before(own[0]));
            let mut tests = Vec::new();
            let is_needed = !own.iter().all(|&op| is_idle(b.op(op)));
            for (condition, holds) in guards.into_iter().filter(|_| is_needed) {
                tests.push((self.fetch(b, condition, run, &mut fetched), holds, fetched.1.len()));
            }
            for user in own.iter().flat_map(|&op| b.op(op).walk()).map(Op::id).collect::<Vec<_>>() {
                for index in 0..b.op(user).operands().len() {
                    let value = self.fetch(b, b.op(user).operands()[index], run, &mut fetched);
                    b.set_operand(user, index, value);
                }
            }
            let ops = &mut self.runs[run].ops;
            ops.splice(..0, fetched.1);
            for (condition, holds, start) in tests.into_iter().rev() {
                let inside = ops.split_off(start);
                ops.push(enclose(b, &inside, (condition, holds)));
            }
        }
        self.runs.into_iter().map(|run| run.ops).collect()
    }

    /// A run must not fetch what only the later ones needed.
    fn drop_unused(&mut self, b: &mut Builder<'_>, run: usize) {
        let conditions: IdSet<_> = self.runs[..run].iter().flat_map(|run| &run.guards).map(|guard| guard.0).collect();
        let ops = &mut self.runs[run].ops;
        for position in (0..ops.len()).rev() {
            let op = b.op(ops[position]);
            if is_idle(op) && !op.results().iter().any(|&it| b.is_used(it) || conditions.contains(it)) {
                b.erase(ops.remove(position));
            }
        }
    }

    /// The run that computes a value, among the first `runs`, and the op that does.
    fn home(&self, unit: &Unit, value: ValueId, runs: usize) -> Option<(usize, OpId)> {
        let op = unit.defining_op(value)?.id();
        Some((self.runs[..runs].iter().position(|run| run.ops.contains(&op))?, op))
    }

    /// What stands for `value` on the host.
    fn retrieve(&mut self, b: &mut Builder<'_>, value: ValueId) -> ValueId {
        let Some((home, op)) = self.home(b, value, self.runs.len()) else { return value };
        let is_of_host =
            |&it: &ValueId| fir::is_trivial(b.cx(), b.ty(it)) && self.home(b, it, self.runs.len()).is_none();
        if is_free(b.op(op)) && b.op(op).operands().iter().all(is_of_host) {
            let mut mapping = Mapping::default();
            b.copy(op, &mut mapping);
            return mapping.value(value);
        }
        let (slot, own) = (self.slot(b, value, home, op), build::alloca(b, b.ty(value), &[], &[]));
        let size = arith::int(b, bytes(b, b.ty(value)).expect("the cut has checked it"), Type::I64);
        self.runtime.call(b, function::RETRIEVE, &[self.handle, own, slot, size]);
        build::load(b, own)
    }

    /// The device's memory in which a run leaves a value that its `op` computes.
    fn slot(&mut self, b: &mut Builder<'_>, value: ValueId, home: usize, op: OpId) -> ValueId {
        let slot = self.scratch(b, bytes(b, b.ty(value)).expect("the cut has checked it"), b.ty(value));
        let position = self.runs[home].ops.iter().position(|&it| it == op).expect("it is there") + 1;
        self.runs[home].ops.insert(position, build::store(&mut b.at(Point::After(op)), value, slot));
        slot
    }

    /// What stands for `value` in a run. Adds the ops that it inserts at its start to those `fetched`.
    fn fetch(
        &mut self,
        b: &mut Builder<'_>,
        value: ValueId,
        run: usize,
        fetched: &mut (Mapping, Vec<OpId>),
    ) -> ValueId {
        let Some((home, op)) = self.home(b, value, run) else { return value };
        if let Some(known) = fetched.0.get(value) {
            return known;
        }
        if b.op(op).is::<fir::Alloca>() {
            let (size, ty) = (bytes_of_memory(b.op(op)).expect("the cut has checked it"), b.ty(value));
            let memory = self.scratch(b, size, fir::unwrap_ref(b.cx(), ty));
            let memory = build::convert(&mut b.at(self.host), memory, ty);
            b.replace_all_uses(value, memory);
            return memory;
        }
        if is_free(b.op(op)) || self.stays_true(b, op, home, run) {
            for index in 0..b.op(op).operands().len() {
                let new = self.fetch(b, b.op(op).operands()[index], run, fetched);
                fetched.0.insert(b.op(op).operands()[index], new);
            }
            let copy = b.copy(op, &mut fetched.0);
            fetched.1.push(copy);
            return fetched.0.value(value);
        }
        let slot = self.slot(b, value, home, op);
        let loaded = build::load(b, slot);
        fetched.0.insert(value, loaded);
        fetched.1.extend(b.defining_op(loaded).map(Op::id));
        loaded
    }

    fn scratch(&mut self, b: &mut Builder<'_>, size: u64, ty: Type) -> ValueId {
        let b = &mut b.at(self.host);
        let (size, start) = (arith::int(b, size, Type::I64), arith::index(b, 0));
        let memory = self.runtime.value(b, function::SCRATCH, &[self.handle, size]);
        at_offset(b, memory, start, ty)
    }

    /// Whether `op` is a load of what nothing writes from there to the end of a later run, whose gangs start at any
    /// time.
    fn stays_true(&self, unit: &Unit, op: OpId, home: usize, run: usize) -> bool {
        let Some(load) = unit.op(op).cast::<fir::Load>() else { return false };
        let (cx, read) = (unit.cx(), Reference::of(unit, load.address()));
        let is_descriptor = fir::is_box_address(cx, unit.ty(load.address()));
        // From another block, the host may go through any run on its way.
        let is_straight = load.block() == unit.op(self.runs[run].ops[0]).block();
        let passed = if is_straight { &self.runs[home..=run] } else { &self.runs[..] };
        let later = passed.iter().flat_map(|run| &run.ops).skip_while(|&&other| is_straight && other != op);
        let changes = |other: Op<'_>| {
            let overwrites = |address: ValueId| {
                let is_number = fir::is_trivial(cx, fir::scalar_type(cx, unit.ty(address)))
                    && !fir::is_box_address(cx, unit.ty(address));
                !(is_descriptor && is_number) && Reference::of(unit, address).may_overlap(&read)
            };
            let is_copy = other.cast::<DataEntry>().is_some_and(|it| it.kind() != DataEntry::REDUCTION);
            !is_copy
                && (!read.is_local && has_unknown_effects(other, self.symbols) && other.regions().is_empty()
                    || accesses(other).into_iter().any(|(access, address)| access.may_write() && overwrites(address)))
        };
        !later.flat_map(|&other| unit.op(other).walk()).any(changes)
    }
}
