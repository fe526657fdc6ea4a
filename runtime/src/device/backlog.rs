//! Queues whose work runs only when a thread waits for it, and on that thread.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Condvar, Mutex, PoisonError};

use super::{DevicePtr, host};
use crate::memory::{self, Span};
use crate::process::lock;
use crate::region::{self, Body, Region};
use crate::section::Brick;

/// With more work than this waiting, or more memory kept for it, all of it is done. A driver's queue is as long.
const MOST_WORK: usize = 1024;
const MOST_BYTES: usize = 64 << 20;

pub(super) enum Work {
    Region(Region, Body),
    /// The host's bytes as they were, side by side.
    Upload(DevicePtr, Brick, Vec<u8>),
    Download(Brick, DevicePtr),
    Copy {
        to: DevicePtr,
        from: DevicePtr,
        len: usize,
    },
    /// Waits for the work with lower tickets on another queue.
    Join(i64),
    /// Keeps freed memory for the work before it.
    Keep(Arc<Vec<u8>>),
}

impl Work {
    fn bytes(&self) -> usize {
        match self {
            Work::Upload(_, _, bytes) => bytes.len(),
            Work::Keep(storage) => storage.capacity(),
            _ => 0,
        }
    }
}

#[derive(Default)]
struct Line {
    /// In the order of their tickets, which all queues draw from one counter.
    waiting: VecDeque<(u64, Work)>,
    /// The ticket of the work that some thread is doing.
    running: Option<u64>,
}

impl Line {
    fn oldest(&self) -> Option<u64> {
        self.running.or(self.waiting.front().map(|(ticket, _)| *ticket))
    }
}

struct State {
    /// Only queues with unfinished work have a line.
    lines: BTreeMap<i64, Line>,
    /// The host memory of each unfinished download, by ticket.
    downloads: BTreeMap<u64, Span>,
    next_ticket: u64,
    bytes: usize,
    /// The threads that wait for work which another is doing.
    sleepers: usize,
}

pub(super) struct Backlog {
    state: Mutex<State>,
    progress: Condvar,
    /// The number of unfinished pieces of work, so that a program without any takes no lock.
    unfinished: AtomicUsize,
    is_ending: AtomicBool,
}

impl Backlog {
    pub(super) const fn new() -> Backlog {
        Backlog {
            state: Mutex::new(State {
                lines: BTreeMap::new(),
                downloads: BTreeMap::new(),
                next_ticket: 1,
                bytes: 0,
                sleepers: 0,
            }),
            progress: Condvar::new(),
            unfinished: AtomicUsize::new(0),
            is_ending: AtomicBool::new(false),
        }
    }

    pub(super) fn push(&self, queue: i64, work: Work) {
        let mut state = lock(&self.state);
        let ticket = state.next_ticket;
        state.next_ticket += 1;
        state.bytes += work.bytes();
        if let Work::Download(brick, _) = &work {
            state.downloads.insert(ticket, brick.span());
        }
        state.lines.entry(queue).or_default().waiting.push_back((ticket, work));
        let is_full = self.unfinished.fetch_add(1, Relaxed) >= MOST_WORK || state.bytes > MOST_BYTES;
        drop(state);
        if is_full {
            self.finish(None);
        }
    }

    /// The queues that have unfinished work, out of one or of all.
    pub(super) fn busy(&self, queue: Option<i64>) -> Vec<i64> {
        if self.is_empty() {
            return Vec::new();
        }
        lock(&self.state).lines.keys().copied().filter(|&busy| queue.is_none_or(|queue| queue == busy)).collect()
    }

    /// Whether a download has yet to write to some of this host memory.
    pub(super) fn will_write(&self, span: &Span) -> bool {
        lock(&self.state).downloads.values().any(|written| !memory::overlap(written, span).is_empty())
    }

    pub(super) fn tickets(&self) -> Option<Range<u64>> {
        let state = (!self.is_empty()).then(|| lock(&self.state))?;
        Some(state.lines.values().filter_map(Line::oldest).min()?..state.next_ticket)
    }

    /// Does the work that is now on one queue, or on all. A queued region that asks for this would wait for itself.
    pub(super) fn finish(&self, queue: Option<i64>) {
        let is_queued = || region::current().is_some_and(|region| region.ticket != 0);
        let Some(Range { end, .. }) = self.tickets().filter(|_| !is_queued()) else { return };
        match queue {
            Some(queue) => self.run(queue, end),
            // In the order in which the program gave it, as a device that keeps up would.
            None => {
                while let Some((queue, until)) = self.next_turn(end) {
                    self.run(queue, until);
                }
            }
        }
    }

    /// Does what is left when the program ends, unless it ends in the middle of some work. The variables that downloads
    /// would write may be gone, and nothing would read them.
    pub(super) fn finish_at_exit(&self) {
        self.is_ending.store(true, Relaxed);
        if lock(&self.state).lines.values().all(|line| line.running.is_none()) {
            self.finish(None);
        }
    }

    fn is_empty(&self) -> bool {
        self.unfinished.load(Acquire) == 0
    }

    /// The queue with the oldest work before `end`, and the ticket at which another queue's turn comes.
    fn next_turn(&self, end: u64) -> Option<(i64, u64)> {
        let state = lock(&self.state);
        let heads = state.lines.iter().filter_map(|(&queue, line)| Some((line.oldest()?, queue)));
        let (oldest, queue) = heads.clone().min().filter(|&(oldest, _)| oldest < end)?;
        Some((queue, heads.map(|(ticket, _)| ticket).filter(|&ticket| ticket > oldest).fold(end, u64::min)))
    }

    /// Work waits only for lower tickets, so threads cannot wait for each other in a circle.
    fn run(&self, queue: i64, end: u64) {
        let mut state = lock(&self.state);
        while let Some(line) = state.lines.get_mut(&queue).filter(|line| line.oldest().is_some_and(|it| it < end)) {
            let Some((ticket, work)) = line.waiting.pop_front_if(|_| line.running.is_none()) else {
                state.sleepers += 1;
                state = self.progress.wait(state).unwrap_or_else(PoisonError::into_inner);
                state.sleepers -= 1;
                continue;
            };
            line.running = Some(ticket);
            drop(state);
            let bytes = work.bytes();
            self.perform(ticket, work);

            state = lock(&self.state);
            state.bytes -= bytes;
            state.downloads.remove(&ticket);
            match state.lines.get_mut(&queue) {
                Some(line) if !line.waiting.is_empty() => line.running = None,
                _ => drop(state.lines.remove(&queue)),
            }
            self.unfinished.fetch_sub(1, Release);
            if state.sleepers > 0 {
                self.progress.notify_all();
            }
        }
    }

    fn perform(&self, ticket: u64, work: Work) {
        match work {
            Work::Region(region, body) => region.with_ticket(ticket).run(|| body.run()),
            Work::Upload(to, brick, bytes) => {
                let mut from = memory::span_of(&bytes).start;
                brick.for_each_run(|run| {
                    memory::copy(to.shifted(brick.first, run.start).address(), from, run.len());
                    from += run.len();
                });
            }
            Work::Download(..) if self.is_ending.load(Relaxed) => {}
            Work::Download(to, from) => host::download(to, from),
            Work::Copy { to, from, len } => memory::copy(to.address(), from.address(), len),
            Work::Join(queue) => self.run(queue, ticket),
            Work::Keep(_) => {}
        }
    }
}
