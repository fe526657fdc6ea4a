//! Bringing a unit's tables into the cache.

use super::Unit;
use crate::prefetch::load;

/// The columns of a larger unit would not stay in the cache until they are used.
const MOST_OPS: usize = 4096;

impl Unit {
    /// Brings the tables into the cache, for a pass that is about to visit most ops. A large module does not stay there
    /// from one pass to the next, and a walk would wait for one line at a time, where these loads overlap.
    pub fn prefetch(&self) {
        self.prefetch_contents();
        if self.op_count() <= MOST_OPS {
            load(&self.ops.places, |place| place.block);
            load(&self.values.defs, Clone::clone);
        }
    }

    /// Like [`Unit::prefetch`], for a walk that does not ask where things stand.
    pub(crate) fn prefetch_contents(&self) {
        if self.op_count() <= MOST_OPS {
            load(&self.blocks.ends, Clone::clone);
            load(&self.blocks.places, |place| place.next);
            load(&self.blocks.arguments, |arguments| arguments.len());
            load(&self.regions.ends, Clone::clone);
            load(&self.pools.nested, |nested| nested.regions.len());
            load(&self.ops.kinds, Clone::clone);
            load(&self.ops.holdings, |holdings| holdings.next);
            load(&self.values.types, Clone::clone);
            load(&self.attrs.entries, |entry| entry.0);
            load(&self.attrs.next, Clone::clone);
            load(&self.uses.values, Clone::clone);
            load(&self.uses.groups, Clone::clone);
            load(&self.pools.results, Clone::clone);
        }
    }
}
