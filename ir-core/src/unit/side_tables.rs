//! Side tables for a few of a unit's ids.

use slotmap::{Key, SparseSecondaryMap};

/// A side table whose cost grows with its entries and not with the unit, for one that is made per region or construct.
/// A table that is made once for a unit is a plain `SecondaryMap`.
pub type SparseMap<K, V> = SparseSecondaryMap<K, V, foldhash::fast::RandomState>;

/// A set of ids of one unit, at the cost of a [`SparseMap`].
#[derive(Clone, Debug, Default)]
pub struct IdSet<K: Key>(SparseMap<K, ()>);

impl<K: Key> IdSet<K> {
    /// Adds `id`, and says whether it is new.
    pub fn insert(&mut self, id: K) -> bool {
        self.0.insert(id, ()).is_none()
    }

    /// Takes `id` out, and says whether it was there.
    pub fn remove(&mut self, id: K) -> bool {
        self.0.remove(id).is_some()
    }

    /// Whether `id` is there.
    pub fn contains(&self, id: K) -> bool {
        self.0.contains_key(id)
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Keeps only the ids that `keeps`.
    pub fn retain(&mut self, mut keeps: impl FnMut(K) -> bool) {
        self.0.retain(|id, ()| keeps(id));
    }

    /// The ids, in no particular order.
    pub fn iter(&self) -> impl Iterator<Item = K> {
        self.0.keys()
    }
}

impl<K: Key> Extend<K> for IdSet<K> {
    fn extend<I: IntoIterator<Item = K>>(&mut self, ids: I) {
        self.0.extend(ids.into_iter().map(|id| (id, ())));
    }
}

impl<K: Key> FromIterator<K> for IdSet<K> {
    fn from_iter<I: IntoIterator<Item = K>>(ids: I) -> Self {
        Self(ids.into_iter().map(|id| (id, ())).collect())
    }
}
