//! Bringing a unit's tables into the cache.

use super::Unit;
use super::prefix::Rows;
use crate::prefetch::load;

/// The columns of a larger unit would not stay in the cache until they are used.
const MOST_OPS: usize = 4096;

impl Unit {
    /// Brings the tables into the cache, for a pass that is about to visit most ops. A large module does not stay there
    /// from one pass to the next, and a walk would wait for one line at a time, where these loads overlap.
    pub fn prefetch(&self) {
        self.prefetch_copied();
        self.prefetch_contents();
        self.prefetch_places();
    }

    /// What it takes to step over the [copied ops](Unit::copied_ops), which is all that most walks do with them.
    pub(crate) fn prefetch_copied(&self) {
        let Rows { ops, results, .. } = self.copied_rows();
        if self.op_count() <= MOST_OPS {
            load(&self.ops.kinds[..ops], Clone::clone);
            load(&self.ops.holdings[..ops], |holdings| holdings.next);
            load(&self.pools.results[..results], Clone::clone);
        }
    }

    /// What the other ops hold.
    pub(crate) fn prefetch_contents(&self) {
        let Rows { ops, results, uses, attrs } = self.copied_rows();
        if self.op_count() <= MOST_OPS {
            load(&self.blocks.ends, Clone::clone);
            load(&self.blocks.places, |place| place.next);
            load(&self.blocks.arguments, |arguments| arguments.len());
            load(&self.regions.ends, Clone::clone);
            load(&self.pools.nested, |nested| nested.regions.len());
            load(&self.ops.kinds[ops..], Clone::clone);
            load(&self.ops.holdings[ops.saturating_sub(1)..], |holdings| holdings.next);
            load(&self.values.types, Clone::clone);
            load(&self.attrs.entries[attrs..], |entry| entry.0);
            load(&self.attrs.next[attrs..], Clone::clone);
            load(&self.uses.values[uses..], Clone::clone);
            load(&self.uses.groups[uses..], Clone::clone);
            load(&self.pools.results[results..], Clone::clone);
        }
    }

    /// Where the other ops and their values stand.
    pub(crate) fn prefetch_places(&self) {
        if self.op_count() <= MOST_OPS {
            load(&self.ops.places[self.copied_rows().ops..], |place| place.block);
            load(&self.values.defs, Clone::clone);
        }
    }
}
