//! Cutting the body of a construct into runs of ops that become kernels of their own.
//!
//! A value that a later run needs is computed again there if that gives the same, and else handed over in the device's
//! memory. A run inside an `if` is launched whatever the condition is, and tests that itself, so the host never waits.

use accolade_dialects::acc::{self, Compute, DataEntry};
use accolade_dialects::dlti::DataLayout;
use accolade_dialects::fir::{self, build};
use accolade_dialects::{arith, hlfir, llvm};
use accolade_ir_core::schema::Effect;
use accolade_ir_core::{
    BlockId, Builder, IdSet, Mapping, Op, OpId, Point, SparseMap, Symbols, Traits, Type, Unit, ValueId,
};
use accolade_runtime::abi::function;

use crate::analysis::accesses::accesses;
use crate::analysis::dependence::{Reference, has_unknown_effects};
use crate::lower::block::at_offset;
use crate::lower::runtime::Runtime;
use crate::util::is_any;
use crate::util::private_clauses::is_private_clause;

/// A condition, and the value that it must have.
type Guard = (ValueId, bool);

/// Ops that follow each other in one block, with the branches that lead there from the construct, outermost first.
#[derive(Clone)]
pub(super) struct Run {
    pub(super) ops: Vec<OpId>,
    pub(super) guards: Vec<Guard>,
}

/// The runs of a construct, of which each loop that `is_spread` is one. Returns nothing if there is no such loop, or if
/// something that cannot be handed over would have to be.
pub(super) fn cut(construct: Compute<'_>, is_spread: &dyn Fn(Op<'_>) -> bool) -> Option<Vec<Run>> {
    let unit = construct.unit();
    let block = unit.only_block(construct.body())?;
    [true, false].into_iter().find_map(|opens_branches| {
        let mut runs = Vec::new();
        add_runs(unit, block, &[], (is_spread, opens_branches), &mut runs);
        (runs.iter().any(|run| is_spread(unit.op(run.ops[0]))) && can_separate(unit, &runs)).then_some(runs)
    })
}

/// The blocks of an `if` without results, each with its guard.
fn branches(op: Op<'_>) -> impl Iterator<Item = (BlockId, Guard)> {
    let choice = op.cast::<fir::If>().filter(|it| it.results().is_empty());
    let sides = choice.into_iter().flat_map(|it| [(it.then_region(), true), (it.else_region(), false)]);
    sides.filter_map(move |(region, holds)| Some((op.unit().only_block(region)?, (choice?.condition(), holds))))
}

fn add_runs(unit: &Unit, block: BlockId, guards: &[Guard], how: (&dyn Fn(Op<'_>) -> bool, bool), runs: &mut Vec<Run>) {
    fn leads_to(op: Op<'_>, is_spread: &dyn Fn(Op<'_>) -> bool) -> bool {
        branches(op).flat_map(|(block, _)| op.unit().ops(block)).any(|op| is_spread(op) || leads_to(op, is_spread))
    }
    let ((is_spread, opens_branches), mut goes_on) = (how, false);
    for op in unit.ops(block).filter(|op| !op.has(Traits::TERMINATOR)) {
        if opens_branches && leads_to(op, is_spread) {
            branches(op).for_each(|(block, guard)| add_runs(unit, block, &[guards, &[guard]].concat(), how, runs));
            goes_on = false;
            continue;
        }
        match runs.last_mut().filter(|_| goes_on && !is_spread(op)) {
            Some(run) => run.ops.push(op.id()),
            None => runs.push(Run { ops: vec![op.id()], guards: guards.to_vec() }),
        }
        goes_on = !is_spread(op);
    }
}

fn can_separate(unit: &Unit, runs: &[Run]) -> bool {
    let homes: SparseMap<_, _> =
        runs.iter().enumerate().flat_map(|(number, run)| run.ops.iter().map(move |&op| (op, number))).collect();
    let stays = |op: Op<'_>| {
        let mut users = op.results().iter().flat_map(|&result| unit.users(result));
        users.all(|user| {
            [user].into_iter().chain(user.ancestors()).find_map(|it| homes.get(it.id())) == homes.get(op.id())
        })
    };
    let is_on_stack = |op: Op<'_>| {
        is_any!(op, hlfir::Associate | hlfir::CopyIn) || op.is::<fir::Alloca>() && bytes_of_memory(op).is_none()
    };
    let can_go = |op: Op<'_>| {
        !is_on_stack(op) && (is_free(op) || op.results().iter().all(|&it| bytes(unit, unit.ty(it)).is_some()))
    };
    runs.iter().flat_map(|run| &run.ops).map(|&op| unit.op(op)).all(|op| can_go(op) || stays(op))
}

/// Puts the ops of all `runs` in the construct's own block, so that only their guards tell when they happen. Those that
/// were inserted since the cut go with the op after them.
pub(super) fn flatten(b: &mut Builder<'_>, construct: OpId, mut runs: Vec<Run>) -> Vec<Run> {
    let planned: IdSet<_> = runs.iter().flat_map(|run| run.ops.iter().copied()).collect();
    let holders = runs.iter().flat_map(|run| b.op(run.ops[0]).ancestors().take_while(|op| op.id() != construct));
    let opened: IdSet<_> = holders.map(Op::id).collect();
    let block = b.entry_block(b.op(construct).body()).expect("it has been cut");
    let end = b.terminator(block).expect("a block has one").id();
    let outermost: Vec<_> = b.ops(block).map(Op::id).filter(|&op| opened.contains(op)).collect();
    for run in &mut runs {
        let backwards = std::iter::successors(run.ops.last().map(|&op| b.op(op)), |op| op.previous()).map(Op::id);
        let is_own = |&op: &OpId| run.ops.contains(&op) || !planned.contains(op) && !opened.contains(op);
        let mut ops: Vec<_> = backwards.take_while(is_own).collect();
        ops.reverse();
        run.ops = ops;
    }
    runs.iter().flat_map(|run| &run.ops).for_each(|&op| b.move_op(op, Point::Before(end)));
    outermost.into_iter().for_each(|op| b.erase(op));
    runs
}

fn bytes(unit: &Unit, ty: Type) -> Option<u64> {
    fir::size_of(unit.cx(), &DataLayout::default(), ty)
}

pub(super) fn bytes_of_memory(allocation: Op<'_>) -> Option<u64> {
    let stored = fir::unwrap_ref(allocation.cx(), allocation.ty(allocation.result()));
    bytes(allocation.unit(), stored).filter(|_| allocation.operands().is_empty())
}

/// Whether `op` gives the same whenever it has the same operands, and does nothing else.
pub(super) fn is_free(op: Op<'_>) -> bool {
    let is_expression = |&value: &ValueId| op.cx().type_as::<hlfir::ExprType>(op.ty(value)).is_some();
    let is_plain = op.has(Traits::PURE) && op.regions().is_empty() && !op.has(Traits::TERMINATOR);
    is_plain && !op.operands().iter().chain(op.results()).any(is_expression)
        || is_any!(op, hlfir::Declare | acc::Bounds | fir::Embox | fir::Rebox | fir::DummyScope)
        || is_private_clause(op)
        // Each thread of each kernel has a stack of its own to mark.
        || op.is::<llvm::StackSave>()
}

/// Whether nothing would miss `op` if its results were not used.
pub(super) fn is_idle(op: Op<'_>) -> bool {
    let only_reads = |op: Op<'_>| op.effects().is_some_and(|mut all| all.all(|(effect, _)| effect == Effect::Read));
    op.walk().all(|op| is_free(op) || op.is::<fir::Alloca>() || only_reads(op))
}

/// Puts `ops`, which follow each other, under a guard. Returns the `if`.
fn enclose(b: &mut Builder<'_>, ops: &[OpId], guard: Guard) -> OpId {
    build::if_else(&mut b.at(Point::Before(ops[0])), guard.0, &[], |_| Vec::new(), |_| Vec::new());
    let choice = b.op(ops[0]).previous().expect("it was just inserted");
    let (block, _) = branches(choice).find(|it| it.1 == guard).expect("it has both");
    let (choice, end) = (choice.id(), b.terminator(block).expect("a block has one").id());
    ops.iter().for_each(|&op| b.move_op(op, Point::Before(end)));
    choice
}

/// Makes runs of ops in one block independent of each other's values.
pub(super) struct Separator<'a> {
    pub(super) runs: Vec<Run>,
    pub(super) symbols: &'a Symbols<'a>,
    pub(super) runtime: &'a mut Runtime,
    /// The directive, and where the host's code goes.
    pub(super) handle: ValueId,
    pub(super) host: Point,
}

impl Separator<'_> {
    /// Returns the ops of each run, which then tests its own guards.
    pub(super) fn separate(mut self, b: &mut Builder<'_>) -> Vec<Vec<OpId>> {
        for run in (0..self.runs.len()).rev() {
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
            self.drop_unused_before(b, run);
        }
        self.runs.into_iter().map(|run| run.ops).collect()
    }

    /// What only this run needed must not make an earlier one fetch it too.
    fn drop_unused_before(&mut self, b: &mut Builder<'_>, run: usize) {
        let (start, earlier) = (self.runs[run].ops[0], &mut self.runs[..run]);
        let conditions: IdSet<_> = earlier.iter().flat_map(|run| &run.guards).map(|guard| guard.0).collect();
        for Run { ops, .. } in earlier.iter_mut().rev() {
            for position in (0..ops.len()).rev() {
                let op = b.op(ops[position]);
                if is_idle(op) && !op.results().iter().any(|&it| b.is_used(it) || conditions.contains(it)) {
                    b.erase(ops.remove(position));
                }
            }
        }
        if let Some(previous) = earlier.last_mut().filter(|previous| previous.ops.is_empty()) {
            // An empty run has no place to fetch to, and nothing to fetch.
            let place = arith::index(&mut b.at(Point::Before(start)), 0);
            previous.ops.extend(b.defining_op(place).map(Op::id));
        }
    }

    /// What stands for `value` in a run. Adds the ops that it inserts at its start to those `fetched`.
    fn fetch(
        &mut self,
        b: &mut Builder<'_>,
        value: ValueId,
        run: usize,
        fetched: &mut (Mapping, Vec<OpId>),
    ) -> ValueId {
        let Some(op) = b.defining_op(value).map(Op::id) else { return value };
        let Some(home) = self.runs[..run].iter().position(|run| run.ops.contains(&op)) else { return value };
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
        let slot = self.scratch(b, bytes(b, b.ty(value)).expect("the cut has checked it"), b.ty(value));
        let position = self.runs[home].ops.iter().position(|&it| it == op).expect("it is there") + 1;
        self.runs[home].ops.insert(position, build::store(&mut b.at(Point::After(op)), value, slot));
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
        let later = self.runs[home..=run].iter().flat_map(|run| &run.ops).skip_while(|&&other| other != op);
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
