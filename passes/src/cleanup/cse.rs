//! `cse`: replaces an op by an equal one that dominates it, and erases ops that are dead.
//!
//! Ops that read memory are merged only within a block, and only when nothing in between may write. Ops with regions
//! are never merged.

use std::hash::BuildHasher;

use accolade_dialects::control_flow::ControlFlow;
use accolade_ir_core::{BlockId, Op, OpId, RegionId, Result, Traits, Unit, ValueId};
use foldhash::HashMap;
use foldhash::quality::FixedState;

use super::effects::{Impact, is_dead, own_impact};
use crate::{List, PassInfo, Task, UnitPass};

pub(crate) const PASS: PassInfo = PassInfo::new("cse", "Merge ops that compute the same value", |_| {
    Ok(Box::new(UnitPass { selects: |unit| unit.op_count() > 1, edit }))
});

fn edit(task: &mut Task<'_>) -> Result<()> {
    // A `goto` to a label can pass by an op that seems to dominate it.
    let has_labels = |root: &Op<'_>| root.walk().any(|op| ControlFlow::of(op) == Some(ControlFlow::Label));
    let roots = task.list(task.roots().filter(|root| !has_labels(root)).map(Op::id));
    let (keys, doomed) = (task.list([]), task.list([]));
    let mut merger = Merger { unit: task.unit, known: HashMap::default(), keys, epoch: 0, epochs: 0, doomed };
    roots.into_iter().for_each(|root| _ = merger.visit_op(root));
    merger.doomed.iter().for_each(|&op| merger.unit.erase(op));
    Ok(())
}

struct Merger<'a> {
    unit: &'a mut Unit,
    /// The ops that dominate the current one, by their hash.
    known: HashMap<u64, OpId>,
    /// The keys of `known`, oldest first.
    keys: List<'a, u64>,
    /// Names the current run of ops, in one block, that writes nothing. It is part of the hash of an op that reads.
    epoch: u64,
    epochs: u64,
    doomed: List<'a, OpId>,
}

impl Merger<'_> {
    fn start_epoch(&mut self) {
        self.epochs += 1;
        self.epoch = self.epochs;
    }

    /// Returns whether the op may write.
    fn visit_op(&mut self, id: OpId) -> bool {
        let op = self.unit.op(id);
        let impact = own_impact(op);
        if is_dead(op) {
            self.doomed.push(id);
            return false;
        }
        let mut may_write = impact == Impact::Changes;
        if !op.regions().is_empty() {
            may_write |= self.visit_regions(id);
        } else if impact <= Impact::Reads && !op.results().is_empty() && !op.has(Traits::TERMINATOR) {
            self.merge(id, if impact == Impact::Reads { self.epoch } else { u64::MAX });
        }
        if may_write {
            self.start_epoch();
        }
        may_write
    }

    fn visit_regions(&mut self, id: OpId) -> bool {
        let (op, epoch) = (self.unit.op(id), self.epoch);
        let regions = op.regions().to_vec();
        let hidden = (op.has(Traits::ISOLATED) || op.is_unknown()).then(|| std::mem::take(&mut self.known));
        let may_write = regions.into_iter().fold(false, |may_write, region| may_write | self.visit_region(region));
        if let Some(known) = hidden {
            self.known = known;
        }
        self.epoch = epoch;
        may_write
    }

    fn visit_region(&mut self, region: RegionId) -> bool {
        let (mut marks, mut may_write) = (Vec::new(), false);
        for (block, depth) in self.unit.dominator_tree(region) {
            self.forget_below(&mut marks, depth);
            marks.push(self.keys.len());
            may_write |= self.visit_block(block);
        }
        self.forget_below(&mut marks, 0);
        may_write
    }

    /// Forgets the ops of the blocks at `depth` and deeper; `marks` says where the keys of each depth start.
    fn forget_below(&mut self, marks: &mut Vec<usize>, depth: usize) {
        if let Some(mark) = marks.drain(depth..).next() {
            self.keys.drain(mark..).for_each(|key| _ = self.known.remove(&key));
        }
    }

    fn visit_block(&mut self, block: BlockId) -> bool {
        self.start_epoch();
        let ops = List::from_iter_in(self.unit.ops(block).map(Op::id), self.keys.bump());
        ops.into_iter().fold(false, |may_write, op| may_write | self.visit_op(op))
    }

    fn merge(&mut self, id: OpId, epoch: u64) {
        let op = self.unit.op(id);
        // Equal ops in different epochs never share a key, since the epoch is added last.
        let key = hash(op).wrapping_add(epoch);
        match self.known.get(&key).map(|&earlier| self.unit.op(earlier)) {
            Some(earlier) if are_equal(earlier, op) => {
                let pairs: Vec<_> = op.results().iter().copied().zip(earlier.results().iter().copied()).collect();
                pairs.into_iter().for_each(|(old, new)| self.unit.replace_all_uses(old, new));
                self.doomed.push(id);
            }
            Some(_) => {}
            None => {
                self.known.insert(key, id);
                self.keys.push(key);
            }
        }
    }
}

/// The two operands of an op that may swap them.
fn commuting_pair(op: Op<'_>) -> Option<[ValueId; 2]> {
    op.operands().try_into().ok().filter(|_| op.has(Traits::COMMUTATIVE))
}

fn operand_groups(op: Op<'_>) -> impl Iterator<Item = &[ValueId]> {
    (0..op.kind().operands().len()).map(move |group| op.operand_group_at(group))
}

fn hash(op: Op<'_>) -> u64 {
    let state = FixedState::default();
    let operands = match commuting_pair(op) {
        Some([left, right]) => state.hash_one(left).wrapping_add(state.hash_one(right)),
        None => operand_groups(op).fold(0, |hash, group| state.hash_one((hash, group))),
    };
    let attrs = op.attrs().map(|attr| state.hash_one(attr)).fold(0, u64::wrapping_add);
    let results = op.results().iter().fold(0, |hash, &result| state.hash_one((hash, op.ty(result))));
    state.hash_one((op.kind(), operands, attrs, results))
}

fn are_equal(first: Op<'_>, second: Op<'_>) -> bool {
    let is_swapped = || commuting_pair(first).is_some_and(|[left, right]| second.operands() == [right, left]);
    first.kind() == second.kind()
        && (operand_groups(first).eq(operand_groups(second)) || is_swapped())
        && first.results().iter().map(|&result| first.ty(result)).eq(second.results().iter().map(|&v| second.ty(v)))
        && first.attrs().count() == second.attrs().count()
        && first.attrs().all(|(name, value)| second.attr(name) == Some(value))
}
