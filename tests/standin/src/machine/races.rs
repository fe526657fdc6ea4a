//! Finds two threads that touch one byte, one of them to write it, with no barrier in between.

use std::ops::Range;

use foldhash::HashMap;

use crate::error::{Code, Outcome, fault};
use crate::registers::LANES;

/// A thread, and how many barriers its block and its warp had passed when it touched a byte.
#[derive(Clone, Copy)]
pub(super) struct Visit {
    pub(super) block: u64,
    pub(super) thread: usize,
    pub(super) barriers: u32,
    pub(super) meetings: u32,
}

impl Visit {
    fn is_unordered_with(&self, other: &Visit) -> bool {
        let has_met = self.thread / LANES == other.thread / LANES && self.meetings != other.meetings;
        self.block != other.block || self.thread != other.thread && self.barriers == other.barriers && !has_met
    }
}

/// The last write, and up to two reads by different threads. A later write is unordered with one of them if with any.
#[derive(Default)]
struct History {
    write: Option<Visit>,
    reads: [Option<Visit>; 2],
}

#[derive(Default)]
pub(super) struct Races {
    global: HashMap<u64, History>,
    shared: HashMap<u64, History>,
}

impl Races {
    pub(super) fn start_block(&mut self) {
        self.shared.clear();
    }

    pub(super) fn check(&mut self, visit: Visit, is_global: bool, bytes: Range<u64>, is_write: bool) -> Outcome {
        let (histories, space) = if is_global { (&mut self.global, "global") } else { (&mut self.shared, "shared") };
        for byte in bytes {
            let History { write, reads } = histories.entry(byte).or_default();
            let unordered = |earlier: &Option<Visit>| earlier.filter(|it| it.is_unordered_with(&visit));
            let reader = reads.iter().find_map(unordered);
            if let Some(Visit { block, thread, .. }) = unordered(write).or(reader.filter(|_| is_write)) {
                let reason =
                    format!("thread {} races in {space} memory with thread {thread} of block {block}", visit.thread);
                return fault(Code::LaunchFailed, reason);
            }
            if is_write {
                *write = Some(visit);
            } else {
                *reads = [reader, Some(visit)];
            }
        }
        Ok(())
    }
}
