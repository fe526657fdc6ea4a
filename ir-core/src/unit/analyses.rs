//! Results that are computed from a unit and kept until it changes.

use std::any::Any;
use std::sync::{Arc, Mutex, PoisonError};

use super::Unit;

/// A fact about one unit; see [`Unit::analysis`].
pub trait Analysis: Any + Send + Sync {
    /// Computes it.
    fn compute(unit: &Unit) -> Self;
}

/// Each result with the revision that it was computed from.
#[derive(Default)]
pub(super) struct Cache(Mutex<Vec<(u64, Arc<dyn Any + Send + Sync>)>>);

impl Clone for Cache {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Unit {
    /// The analysis `A` of this unit, computed once for all passes until the unit is next edited.
    pub fn analysis<A: Analysis>(&self) -> Arc<A> {
        let lock = || self.cache.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut cached = lock();
        cached.retain(|&(revision, _)| revision == self.revision);
        if let Some(result) = cached.iter().find_map(|(_, result)| result.clone().downcast().ok()) {
            return result;
        }
        // One analysis may ask for another.
        drop(cached);
        let result = Arc::new(A::compute(self));
        lock().push((self.revision, result.clone()));
        result
    }
}
