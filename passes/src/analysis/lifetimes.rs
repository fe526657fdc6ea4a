//! Which ops run between an `acc.declare_enter` and its `acc.declare_exit`.

use std::sync::Arc;

use accolade_dialects::acc::{DeclareEnter, DeclareExit};
use accolade_ir_core::{BlockId, Dominance, Op, OpId, RegionId, SparseMap, Unit};

/// The time for which the variables of one `declare` directive are on the device. It stays right while ops other than
/// branches and the directive's own are added and moved.
pub(crate) struct DeclareLifetime {
    pub(crate) enter: OpId,
    dominance: Arc<Dominance>,
    exits: SparseMap<BlockId, OpId>,
    /// For the blocks of each region that has an exit: the one exit that all paths from the block's start meet, if any.
    fates: SparseMap<BlockId, Option<OpId>>,
}

impl DeclareLifetime {
    /// Those of a unit, in the order of the text.
    pub(crate) fn all_in(unit: &Unit) -> Vec<Self> {
        let enters = unit.find_all::<DeclareEnter>();
        enters.into_iter().map(|enter| Self::of(unit, enter)).filter(|lifetime| !lifetime.exits.is_empty()).collect()
    }

    fn of(unit: &Unit, enter: OpId) -> Self {
        let exits = unit.users(unit.op(enter).result()).filter(|user| user.is::<DeclareExit>());
        let exits: SparseMap<_, _> = exits.filter_map(|exit| Some((exit.block()?, exit.id()))).collect();
        let mut lifetime = Self { enter, dominance: unit.analysis(), exits, fates: SparseMap::default() };
        for block in lifetime.exits.keys().collect::<Vec<_>>() {
            if let Some(region) = unit.block_region(block).filter(|_| !lifetime.fates.contains_key(block)) {
                lifetime.trace_back(unit, region);
            }
        }
        lifetime
    }

    /// Spreads the fates backwards from the exits and from the blocks that leave the region. Each changes at most
    /// twice.
    fn trace_back(&mut self, unit: &Unit, region: RegionId) {
        let (mut predecessors, mut pending) = (SparseMap::<BlockId, Vec<BlockId>>::default(), Vec::new());
        for block in unit.blocks(region) {
            match (self.exits.get(block), unit.successors(block)) {
                (Some(&exit), _) => pending.push((block, Some(exit))),
                (None, []) => pending.push((block, None)),
                (None, successors) => successors
                    .iter()
                    .for_each(|&next| predecessors.entry(next).expect("it is live").or_default().push(block)),
            }
        }
        while let Some((block, fate)) = pending.pop() {
            let fate = match self.fates.get(block) {
                None => fate,
                Some(&known) if known.is_some() && known != fate => None,
                Some(_) => continue,
            };
            self.fates.insert(block, fate);
            pending.extend(predecessors.get(block).into_iter().flatten().map(|&earlier| (earlier, fate)));
        }
    }

    pub(crate) fn has_one_exit(&self) -> bool {
        self.exits.len() == 1
    }

    /// Whether the directive has begun whenever `op` runs, and one exit is sure to follow.
    pub(crate) fn covers(&self, op: Op<'_>) -> bool {
        let unit = op.unit();
        let is_before_exit = |op: Op<'_>| {
            op.block().is_some_and(|block| match self.exits.get(block) {
                Some(&exit) => unit.is_before(op.id(), exit),
                None => self.fates.get(block).is_some_and(Option::is_some),
            })
        };
        self.dominance.op_dominates(unit, self.enter, op.id())
            && [op].into_iter().chain(op.ancestors()).any(is_before_exit)
    }
}
