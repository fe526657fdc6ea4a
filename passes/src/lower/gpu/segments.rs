//! Cutting the body of a construct into runs of ops that become kernels of their own.
//!
//! A run inside an `if` is launched whatever the condition is, and tests that itself, so the host need not wait. Other
//! branches and loops around runs are left to [`steering`].

use accolade_dialects::acc::{self, Compute};
use accolade_dialects::dlti::DataLayout;
use accolade_dialects::{fir, hlfir, llvm};
use accolade_ir_core::schema::Effect;
use accolade_ir_core::{BlockId, Builder, IdSet, Op, OpId, Point, SparseMap, Traits, Type, Unit, ValueId};

use super::steering;
use crate::util::is_any;
use crate::util::private_clauses::is_private_clause;

/// A condition, and the value that it must have.
pub(super) type Guard = (ValueId, bool);

/// Ops that follow each other in one block, with the `if`s that it tests itself, outermost first.
#[derive(Clone)]
pub(super) struct Run {
    pub(super) ops: Vec<OpId>,
    pub(super) guards: Vec<Guard>,
}

/// The runs of a construct, of which each loop that `is_spread` is one. Returns nothing if there is no such loop, or if
/// something that cannot be handed over would have to be.
pub(super) fn cut(construct: Compute<'_>, is_spread: &dyn Fn(Op<'_>) -> bool) -> Option<Vec<Run>> {
    let unit = construct.unit();
    [Role::Steered, Role::Guard, Role::Whole].into_iter().find_map(|deepest| {
        let cutter = Cutter { construct: construct.id(), is_spread, deepest };
        (unit.only_block(construct.body()).is_some() || cutter.role(*construct).0 == Role::Steered).then_some(())?;
        let mut runs = Vec::new();
        unit.blocks(construct.body()).for_each(|block| cutter.add_runs(unit, block, &[], &mut runs));
        (runs.iter().any(|run| is_spread(unit.op(run.ops[0]))) && can_separate(unit, &runs)).then_some(runs)
    })
}

/// The blocks of an `if` without results, each with its guard.
pub(super) fn branches(op: Op<'_>) -> impl Iterator<Item = (BlockId, Guard)> {
    let choice = op.cast::<fir::If>().filter(|it| it.results().is_empty());
    let sides = choice.into_iter().flat_map(|it| [(it.then_region(), true), (it.else_region(), false)]);
    sides.filter_map(move |(region, holds)| Some((op.unit().only_block(region)?, (choice?.condition(), holds))))
}

/// What becomes of an op.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    /// It is in a run.
    Whole,
    /// It is an `if` that each run inside tests.
    Guard,
    /// The host follows its regions.
    Steered,
}

/// The loops that an op leads to, or is.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Work {
    None,
    Spread,
    Wide,
}

struct Cutter<'a> {
    construct: OpId,
    is_spread: &'a dyn Fn(Op<'_>) -> bool,
    deepest: Role,
}

impl Cutter<'_> {
    fn role(&self, op: Op<'_>) -> (Role, Work) {
        let unit = op.unit();
        if (self.is_spread)(op) {
            return (Role::Whole, if op.cast().is_some_and(steering::is_wide) { Work::Wide } else { Work::Spread });
        }
        let (mut inner, mut work, mut wide) = (Role::Whole, Work::None, IdSet::default());
        for block in op.regions().iter().flat_map(|&region| unit.blocks(region)) {
            for (role, own) in unit.ops(block).map(|op| self.role(op)) {
                (inner, work) = (inner.max(role), work.max(own));
                wide.extend((own == Work::Wide).then_some(block));
            }
        }
        let role = match work {
            Work::None => Role::Whole,
            _ if inner != Role::Steered && branches(op).next().is_some() => Role::Guard,
            Work::Wide if steering::can_follow(op, self.construct, &|block| wide.contains(block)) => Role::Steered,
            _ => Role::Whole,
        };
        if role == Role::Whole || role > self.deepest { (Role::Whole, Work::None) } else { (role, work) }
    }

    fn add_runs(&self, unit: &Unit, block: BlockId, guards: &[Guard], runs: &mut Vec<Run>) {
        let mut goes_on = false;
        for op in unit.ops(block).filter(|op| !op.has(Traits::TERMINATOR)) {
            let (role, work) = self.role(op);
            match (role, runs.last_mut()) {
                (Role::Guard, _) => {
                    branches(op)
                        .for_each(|(block, guard)| self.add_runs(unit, block, &[guards, &[guard]].concat(), runs));
                }
                (Role::Steered, _) => {
                    let blocks = op.regions().iter().flat_map(|&region| unit.blocks(region));
                    blocks.for_each(|block| self.add_runs(unit, block, &[], runs));
                }
                (_, Some(run)) if goes_on && work == Work::None => run.ops.push(op.id()),
                _ => runs.push(Run { ops: vec![op.id()], guards: guards.to_vec() }),
            }
            goes_on = work == Work::None;
        }
    }
}

fn can_separate(unit: &Unit, runs: &[Run]) -> bool {
    let homes: SparseMap<_, _> =
        runs.iter().enumerate().flat_map(|(number, run)| run.ops.iter().map(move |&op| (op, number))).collect();
    // The runs that use an op's results. The host is none.
    let users = |op: OpId| {
        let users = unit.op(op).results().iter().flat_map(|&result| unit.users(result));
        users.map(|user| [user].into_iter().chain(user.ancestors()).find_map(|it| homes.get(it.id())))
    };
    let is_on_stack = |op: Op<'_>| {
        is_any!(op, hlfir::Associate | hlfir::CopyIn) || op.is::<fir::Alloca>() && bytes_of_memory(op).is_none()
    };
    let can_go = |op: Op<'_>| {
        !is_on_stack(op) && (is_free(op) || op.results().iter().all(|&it| bytes(unit, unit.ty(it)).is_some()))
    };
    runs.iter().flat_map(|run| &run.ops).all(|&op| {
        let (home, can_go) = (homes.get(op), can_go(unit.op(op)));
        users(op).all(|user| user == home || can_go && (user.is_none() || user > home))
    })
}

/// Takes the ops of all `runs` out of their `if`s, so that only their guards tell when they happen. Those that were
/// inserted since the cut go with the op after them.
pub(super) fn flatten(b: &mut Builder<'_>, mut runs: Vec<Run>) -> Vec<Run> {
    let holders = runs.iter().flat_map(|run| b.op(run.ops[0]).ancestors()).map(Op::id);
    let planned: IdSet<_> = runs.iter().flat_map(|run| run.ops.iter().copied()).chain(holders).collect();
    let mut moves = Vec::new();
    for run in &mut runs {
        let backwards = std::iter::successors(b.op(run.ops[0]).previous(), |op| op.previous()).map(Op::id);
        let (first, last) = (backwards.take_while(|&op| !planned.contains(op)).last(), run.ops[run.ops.len() - 1]);
        let forwards = std::iter::successors(Some(first.unwrap_or(run.ops[0])), |&op| b.op(op).next().map(Op::id));
        run.ops = forwards.take_while(|&op| op != last).chain([last]).collect();
        moves.push(b.op(last).ancestors().take(run.guards.len()).last().map(Op::id));
    }
    for (run, outermost) in runs.iter().zip(&moves).filter_map(|(run, outermost)| Some((run, (*outermost)?))) {
        run.ops.iter().for_each(|&op| b.move_op(op, Point::Before(outermost)));
    }
    moves.dedup();
    moves.into_iter().flatten().for_each(|op| b.erase(op));
    runs
}

/// What is in no run of a flattened construct, and so is left to the host, outermost first.
pub(super) fn left_to_host(construct: Op<'_>, runs: &[Run]) -> Vec<OpId> {
    let in_runs: IdSet<_> = runs.iter().flat_map(|run| run.ops.iter().copied()).collect();
    let (mut ops, mut walk) = (Vec::new(), construct.unit().walk_region(construct.body()));
    while let Some(op) = walk.next() {
        if in_runs.contains(op.id()) { walk.skip_regions() } else { ops.push(op.id()) }
    }
    ops
}

pub(super) fn bytes(unit: &Unit, ty: Type) -> Option<u64> {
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
