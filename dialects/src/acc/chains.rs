//! Following a value back through the ops that define it, for any dialect.

use std::marker::PhantomData;
use std::sync::{Mutex, PoisonError};

use accolade_ir_core::{Analysis, SparseMap, Unit, ValueId};

/// Where the chains of the function `F` end, for the values that have been asked about.
struct Ends<F>(Mutex<SparseMap<ValueId, ValueId>>, PhantomData<fn() -> F>);

impl<F: 'static> Analysis for Ends<F> {
    fn compute(_: &Unit) -> Self {
        Self(Mutex::default(), PhantomData)
    }
}

/// The last of `start`, its `source`, the source of that, and so on. In unreachable code that may be a circle, which
/// ends where it closes.
///
/// Each link is followed once until the unit is next edited, so `source` must capture nothing.
pub fn chain_end<F: Fn(&Unit, ValueId) -> Option<ValueId> + 'static>(
    unit: &Unit,
    start: ValueId,
    source: F,
) -> ValueId {
    const { assert!(size_of::<F>() == 0, "the answers are kept by the type of `source`") };
    let Some(mut last) = source(unit, start) else { return start };
    let analysis = unit.analysis::<Ends<F>>();
    let (mut ends, mut path) = (analysis.0.lock().unwrap_or_else(PoisonError::into_inner), Vec::new());
    // Each value counts as an end until the true one is known, which is what stops a circle.
    while !ends.contains_key(last) {
        ends.insert(last, last);
        path.push(last);
        last = source(unit, last).unwrap_or(last);
    }
    let end = ends[last];
    ends.extend(path.into_iter().map(|value| (value, end)));
    end
}
