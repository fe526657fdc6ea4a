//! How values flow through the scalar variables that loops write: into an iteration, and out of the loop.

use std::iter::once;

use accolade_dialects::{acc, fir};
use accolade_ir_core::{BlockId, Dominance, IdSet, Op, OpId, RegionId, SparseMap, Unit, ValueId};
use foldhash::HashMap;
use slotmap::SecondaryMap;

use super::alias::{Reference, flows};
use crate::analysis::accesses::Access;

/// What a piece of code does with the variables.
#[derive(Default)]
pub(super) struct Flow {
    /// Those whose earlier value it may read.
    pub(super) exposed: IdSet<ValueId>,
    /// Those that it assigns on every path.
    pub(super) assigned: IdSet<ValueId>,
}

/// The flow of every op and region of a function.
#[derive(Default)]
pub(crate) struct Scalars {
    ops: SecondaryMap<OpId, Flow>,
    regions: SecondaryMap<RegionId, Flow>,
    /// How many of the ops directly in the regions of an op may read a variable's earlier value. All its regions count
    /// together, since a loop around the op may run any of them next.
    readers: HashMap<(OpId, ValueId), usize>,
}

impl Scalars {
    pub(crate) fn of(function: Op<'_>) -> Self {
        let unit = function.unit();
        let (tracked, dominance) = (written_in_loops(function), unit.analysis::<Dominance>());
        let mut scalars = Self::default();
        for op in function.walk().collect::<Vec<_>>().into_iter().rev() {
            let mut flow = scalars.nested_flow(op, &dominance);
            for (access, address) in flows(op) {
                let reference = Reference::of(unit, address);
                if tracked.contains(reference.root) {
                    let assigns = access == Access::Assign && reference.is_whole();
                    if assigns { &mut flow.assigned } else { &mut flow.exposed }.insert(reference.root);
                }
            }
            if !(flow.exposed.is_empty() && flow.assigned.is_empty()) {
                scalars.ops.insert(op.id(), flow);
            }
        }
        scalars
    }

    /// The flow of one iteration.
    pub(super) fn iteration(&self, acc_loop: acc::Loop<'_>) -> &Flow {
        &self.regions[acc_loop.body()]
    }

    /// Whether the value that `op` leaves in a variable may be read.
    pub(super) fn is_live_after(&self, op: Op<'_>, variable: &Reference<'_>) -> bool {
        let sees_it = |&op: &Op<'_>| !variable.is_implied_copy || acc::Compute::of(op).is_none();
        !(variable.is_local || variable.is_implied_copy)
            || once(op).chain(op.ancestors()).take_while(sees_it).any(|op| self.is_read_beside(op, variable))
    }

    /// Whether another op with the same parent may read the variable's earlier value.
    fn is_read_beside(&self, op: Op<'_>, variable: &Reference<'_>) -> bool {
        let readers = op.parent().and_then(|parent| self.readers.get(&(parent.id(), variable.root)));
        let is_reader = self.ops.get(op.id()).is_some_and(|flow| flow.exposed.contains(variable.root));
        readers.is_some_and(|&readers| readers > usize::from(is_reader))
    }

    fn nested_flow(&mut self, op: Op<'_>, dominance: &Dominance) -> Flow {
        let mut flow = Flow::default();
        for &region in op.regions() {
            let inner = self.region_flow(op, region, dominance);
            flow.exposed.extend(inner.exposed.iter());
            self.regions.insert(region, inner);
        }
        if let Some(choice) = op.cast::<fir::If>() {
            let [then, otherwise] = [choice.then_region(), choice.else_region()].map(|it| &self.regions[it].assigned);
            flow.assigned.extend(then.iter().filter(|&root| otherwise.contains(root)));
        }
        flow
    }

    fn region_flow(&mut self, parent: Op<'_>, region: RegionId, dominance: &Dominance) -> Flow {
        let unit = parent.unit();
        let order = unit.reverse_postorder(region);
        let mut on_entry = entries_of_tangled_loops(unit, &order, dominance);
        let (mut exposed, mut on_exit) = (IdSet::default(), None);
        for block in order {
            let mut assigned = on_entry.remove(block).unwrap_or_default();
            for flow in unit.ops(block).filter_map(|op| self.ops.get(op.id())) {
                flow.exposed.iter().for_each(|root| *self.readers.entry((parent.id(), root)).or_default() += 1);
                exposed.extend(flow.exposed.iter().filter(|&root| !assigned.contains(root)));
                assigned.extend(flow.assigned.iter());
            }
            let meet = |other: &mut IdSet<ValueId>| other.retain(|root| assigned.contains(root));
            for &next in unit.successors(block) {
                meet(on_entry.entry(next).expect("it is live").or_insert_with(|| assigned.clone()));
            }
            if unit.successors(block).is_empty() {
                meet(on_exit.get_or_insert_with(|| assigned.clone()));
            }
        }
        Flow { exposed, assigned: on_exit.unwrap_or_default() }
    }
}

/// An empty set for each block that a branch goes back to without it dominating the branch. For all other blocks, the
/// branches that come earlier in `order` decide what is assigned.
fn entries_of_tangled_loops(
    unit: &Unit,
    order: &[BlockId],
    dominance: &Dominance,
) -> SparseMap<BlockId, IdSet<ValueId>> {
    let (mut seen, mut entries) = (IdSet::default(), SparseMap::default());
    for &block in order.iter().filter(|&&block| !unit.successors(block).is_empty()) {
        seen.insert(block);
        let tangled = unit
            .successors(block)
            .iter()
            .filter(|&&next| seen.contains(next) && !dominance.block_dominates(next, block));
        entries.extend(tangled.map(|&next| (next, IdSet::default())));
    }
    entries
}

fn written_in_loops(function: Op<'_>) -> IdSet<ValueId> {
    let (unit, mut roots, mut walk) = (function.unit(), IdSet::default(), function.walk());
    while let Some(op) = walk.next() {
        if op.is::<acc::Loop>() {
            walk.skip_regions();
            let written = op.walk().flat_map(flows).filter(|&(access, _)| access.may_write());
            let references = written.map(|(_, address)| Reference::of(unit, address));
            roots
                .extend(references.filter(|reference| reference.is_plain_scalar(unit)).map(|reference| reference.root));
        }
    }
    roots
}
