//! Runs many jobs side by side in bounded memory, and reports on them in order.
//!
//! Jobs are admitted from outside the pool. A worker that waits for the units of its own file steals whatever else is
//! queued, so with every file queued at once there would be no bound on how many are in memory.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc;

use accolade_ir_core::{Diagnostic, Place};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rayon::ThreadPool;

use super::inputs::Job;
use crate::report;

/// How much input may be in flight for each thread. A file larger than the whole budget runs alone, on all threads.
const BUDGET_BYTES_PER_THREAD: u64 = 16 << 20;
/// The least that a job counts for, which bounds the number of jobs, and so of open files, in flight.
const MIN_JOB_BYTES: u64 = BUDGET_BYTES_PER_THREAD / 3;

/// Does one job, writes what it has to say to a log, and says whether it succeeded.
pub(super) trait Work: Fn(&Job, &mut Vec<u8>) -> bool + Sync {}
impl<F: Fn(&Job, &mut Vec<u8>) -> bool + Sync> Work for F {}

/// Does `work` for every job, and returns how many failed.
pub(super) fn run(pool: &ThreadPool, jobs: &[Job], work: impl Work) -> usize {
    let budget = BUDGET_BYTES_PER_THREAD * pool.current_num_threads() as u64;
    let cost = |index: usize| jobs[index].bytes.map_or(budget, |bytes| bytes.clamp(MIN_JOB_BYTES, budget));
    // The largest go first: the small ones then even out the threads, and fit in the memory that those leave. Jobs of no
    // known size keep their order, which Fortran sources need.
    let mut order: Vec<_> = (0..jobs.len()).collect();
    order.sort_by_key(|&index| Reverse(jobs[index].bytes.unwrap_or(u64::MAX)));
    let mut progress = Progress::new(jobs.len());
    let (sender, finished) = mpsc::channel();
    pool.in_place_scope_fifo(|scope| {
        let (mut waiting, mut in_flight) = (order.into_iter().peekable(), 0);
        for _ in jobs {
            while let Some(next) = waiting.next_if(|&next| in_flight + cost(next) <= budget) {
                let (sender, work) = (&sender, &work);
                scope.spawn_fifo(move |_| _ = sender.send((next, run_isolated(&jobs[next], work))));
                in_flight += cost(next);
            }
            let (index, outcome) = finished.recv().expect("the sender outlives the scope");
            in_flight -= cost(index);
            progress.record(index, outcome);
        }
    });
    progress.failures
}

struct Outcome {
    succeeded: bool,
    log: Vec<u8>,
}

/// Even a bug that one file runs into leaves the others to finish.
fn run_isolated(job: &Job, work: &impl Work) -> Outcome {
    let mut log = Vec::new();
    let succeeded = panic::catch_unwind(AssertUnwindSafe(|| work(job, &mut log))).unwrap_or_else(|_| {
        let place = Place::new(job.input_name(), 0, 0);
        report::write(&[Diagnostic::error(place, "this file ran into a bug in Accolade")], &mut log);
        false
    });
    Outcome { succeeded, log }
}

/// Prints the logs of finished jobs in input order, above a bar that only a terminal shows.
struct Progress {
    bar: ProgressBar,
    early_logs: BTreeMap<usize, Vec<u8>>,
    next_to_print: usize,
    failures: usize,
}

impl Progress {
    fn new(jobs: usize) -> Self {
        let bar = ProgressBar::new(jobs as u64).with_finish(ProgressFinish::AndClear);
        if !bar.is_hidden() {
            let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} files, {eta} left");
            bar.set_style(style.expect("the template is fixed"));
        }
        Self { bar, early_logs: BTreeMap::new(), next_to_print: 0, failures: 0 }
    }

    fn record(&mut self, index: usize, outcome: Outcome) {
        self.failures += usize::from(!outcome.succeeded);
        self.early_logs.insert(index, outcome.log);
        while let Some(log) = self.early_logs.remove(&self.next_to_print) {
            if !log.is_empty() {
                _ = self.bar.suspend(|| io::stderr().write_all(&log));
            }
            self.next_to_print += 1;
        }
        self.bar.inc(1);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

    use super::*;

    #[test]
    fn input_in_flight_stays_within_the_budget() {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(4).build().unwrap();
        let sizes = [1, 20, 20, 1, 1, 30, 12, 12, 12, 1].map(|megabytes| megabytes << 20);
        let jobs = sizes.map(|bytes| Job { input: None, output: None, bytes: Some(bytes) });
        let (in_flight, most) = (AtomicU64::new(0), AtomicU64::new(0));
        let failures = run(&pool, &jobs, |job: &Job, _: &mut Vec<u8>| {
            let bytes = job.bytes.unwrap();
            most.fetch_max(in_flight.fetch_add(bytes, SeqCst) + bytes, SeqCst);
            while rayon::yield_now() == Some(rayon::Yield::Executed) {}
            in_flight.fetch_sub(bytes, SeqCst);
            bytes != 12 << 20
        });
        assert_eq!(failures, 3);
        assert!(most.into_inner() <= 4 * BUDGET_BYTES_PER_THREAD);
    }
}
