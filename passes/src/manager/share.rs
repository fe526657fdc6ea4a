//! Sharing units out among the threads that edit them.
//!
//! Growing a column takes the lock of the heap that it lies in, and a thread that finds the lock taken sleeps for longer
//! than a unit's work lasts. So each thread first edits the units that it has read, and only then helps the others.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};

use accolade_ir_core::Unit;
use bumpalo::Bump;
use rayon::prelude::*;

/// Calls `edit` on all cores with each unit, its position and an empty arena. The results keep the order of the positions.
pub(super) fn edit_each<'a, T: Send>(
    units: impl IntoIterator<Item = (usize, &'a mut Unit)>,
    edit: impl Fn(usize, &mut Unit, &Bump) -> T + Sync,
) -> Vec<T> {
    let threads = rayon::current_num_threads();
    let (mut queues, mut count): (Vec<_>, _) = ((0..threads).map(|_| VecDeque::new()).collect(), 0);
    for (position, unit) in units {
        queues[unit.home_thread() % threads].push_back((position, unit));
        count += 1;
    }
    let queues: Vec<_> = queues.into_iter().map(Mutex::new).collect();
    let work = |_| {
        let (home, mut scratch, mut results) = (rayon::current_thread_index().unwrap_or(0), Bump::new(), Vec::new());
        for step in 0..threads {
            let take = || {
                let mut queue = queues[(home + step) % threads].lock().unwrap_or_else(PoisonError::into_inner);
                if step == 0 { queue.pop_front() } else { queue.pop_back() }
            };
            results.extend(std::iter::from_fn(take).map(|(position, unit)| {
                scratch.reset();
                (position, edit(position, unit, &scratch))
            }));
        }
        results
    };
    let mut results: Vec<_> = (0..threads.min(count)).into_par_iter().with_max_len(1).flat_map_iter(work).collect();
    results.sort_by_key(|&(position, _)| position);
    results.into_iter().map(|(_, result)| result).collect()
}

#[cfg(test)]
mod tests {
    use accolade_ir_core::{Context, Registry};

    use super::*;

    #[test]
    fn each_unit_is_edited_once_wherever_it_was_made() {
        let pool = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let cx = Context::new(&Registry::new());
        let mut units: Vec<_> = pool(5).broadcast(|_| vec![Unit::new(&cx); 40]).concat();
        for threads in [1, 3, 8] {
            let edit = || edit_each(units.iter_mut().enumerate(), |position, _, _| position);
            assert_eq!(pool(threads).install(edit), (0..200).collect::<Vec<_>>());
        }
    }
}
