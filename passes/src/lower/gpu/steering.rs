//! Loops and branches around kernels, which the host follows since gangs cannot wait for each other.
//!
//! The host waits for each value that it needs of the device: a counted loop's bounds once, and a condition each time.

use accolade_dialects::acc::{self, Compute, DataEntry};
use accolade_dialects::{arith, fir, hlfir, scf};
use accolade_ir_core::{BlockId, Builder, Op, OpId, Point, RegionId, Unit, ValueId};

use crate::lower::host::loops::{Range, plain_nest, replace};
use crate::util::is_any;
use crate::util::private_clauses::{drop_private_clause, is_private_clause, private_clauses};

/// One gang is taken to get through this many iterations in the time of a launch. It is an estimate.
const ITERATIONS_IN_A_LAUNCH: i64 = 512;

/// Whether a loop may have so many iterations that it pays to launch it again and again.
pub(super) fn is_wide(acc_loop: acc::Loop<'_>) -> bool {
    let trips = |depth: usize| {
        let control = acc::Loop::CONTROL.map(|group| acc_loop.operand_group(group)[depth]);
        let [first, last, step] = control.map(|value| arith::constant_int(acc_loop.unit(), value));
        last?.checked_sub(first?)?.checked_div(step?)?.checked_add(1)
    };
    let total = (0..acc_loop.steps().len()).try_fold(1, |total: i64, depth| total.checked_mul(trips(depth)?));
    total.is_none_or(|total| total > ITERATIONS_IN_A_LAUNCH) || acc_loop.walk().skip(1).any(Op::is::<acc::Loop>)
}

/// Whether the host can follow the regions of `op`, which is `construct` or lies in it. `has_work` says which blocks
/// lead to wide loops.
pub(super) fn can_follow(op: Op<'_>, construct: OpId, has_work: &dyn Fn(BlockId) -> bool) -> bool {
    let unit = op.unit();
    let has_one_place = |clause: DataEntry<'_>| {
        let (cx, ty) = (op.cx(), op.ty(clause.var()));
        let is_plain = !fir::is_box_address(cx, ty) && fir::as_record(cx, fir::scalar_type(cx, ty)).is_none();
        let is_outside = clause.operands().iter().all(|&operand| !unit.is_defined_inside(operand, construct));
        let is_usable = match clause.kind() {
            kind if kind == DataEntry::REDUCTION => clause.bounds().is_empty(),
            kind => kind == DataEntry::PRIVATE && is_plain && is_outside,
        };
        is_usable && ty == op.ty(clause.acc_var())
    };
    let is_known = op.id() == construct
        || is_any!(op, fir::If | scf::ExecuteRegion)
        || op.is::<acc::Loop>() && op.results().is_empty() && private_clauses(op).all(has_one_place);
    is_known && op.regions().iter().all(|&region| can_follow_branches(unit, region, has_work))
}

fn can_follow_branches(unit: &Unit, region: RegionId, has_work: &dyn Fn(BlockId) -> bool) -> bool {
    let blocks: Vec<_> = unit.blocks(region).collect();
    blocks.iter().enumerate().all(|(position, &block)| {
        let values = unit.terminator(block).map_or(&[][..], Op::operands);
        // A loop of scalar code is far quicker in a kernel.
        let is_worth_it = |target: &BlockId| {
            let start = blocks[..=position].iter().position(|it| it == target);
            start.is_none_or(|start| blocks[start..=position].iter().any(|&it| has_work(it)))
        };
        values.iter().all(|&value| fir::is_trivial(unit.cx(), unit.ty(value)))
            && unit.successors(block).iter().all(is_worth_it)
    })
}

/// Leaves a loop that the host follows with no clauses. Its one gang needs one copy of each variable, which becomes the
/// construct's, and reduces in place.
pub(super) fn open_loop(b: &mut Builder<'_>, construct: OpId, acc_loop: OpId) {
    for clause in private_clauses(b.op(acc_loop)).map(|clause| clause.id()).collect::<Vec<_>>() {
        if b.op(clause).kind() == DataEntry::REDUCTION {
            drop_private_clause(b, acc_loop, clause);
            continue;
        }
        let copy = b.op(clause).result();
        b.edit_operand_group(acc_loop, acc::Loop::FIELDS.private_operands, |all| all.retain(|&it| it != copy));
        forward_index(b, acc_loop, copy);
        b.move_op(clause, Point::Before(construct));
        b.edit_operand_group(construct, Compute::FIELDS.private_operands, |all| all.push(copy));
    }
}

/// Gives the index itself to those who load it from its variable, so that no kernel is needed to store it.
fn forward_index(b: &mut Builder<'_>, acc_loop: OpId, copy: ValueId) -> Option<()> {
    let declares = b.users(copy).filter_map(Op::cast::<hlfir::Declare>);
    let names: Vec<_> = declares.flat_map(|declare| declare.results().iter().copied()).chain([copy]).collect();
    let users = names.iter().flat_map(|&name| b.users(name));
    let users = users.filter(|user| !user.results().first().is_some_and(|it| names.contains(it)));
    let (loads, others): (Vec<_>, Vec<_>) = users.partition(|user| user.is::<fir::Load>());
    let &[store] = &others[..] else { return None };
    let index = store.cast::<fir::Store>()?.value();
    let mut earlier = std::iter::successors(store.previous(), |op| op.previous());
    let is_first = store.block() == b.entry_block(b.op(acc_loop).body())
        && earlier.all(|op| is_any!(op, hlfir::Declare | fir::Store) || is_private_clause(op));
    (is_first && b.region_arguments(b.op(acc_loop).body()).contains(&index)).then_some(())?;
    let (store, loads) = (store.id(), loads.into_iter().map(Op::id).collect::<Vec<_>>());
    loads.into_iter().for_each(|load| b.replace_op(load, &[index]));
    b.erase(store);
    Some(())
}

/// Makes such a loop a plain one, which the lowering for the host's threads leaves alone.
pub(super) fn lower_loop(b: &mut Builder<'_>, acc_loop: OpId) {
    let b = &mut b.at(Point::Before(acc_loop));
    let ranges = Range::all(b, acc_loop);
    let body = plain_nest(b, &ranges);
    replace(b, acc_loop, body);
}
