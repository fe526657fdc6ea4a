//! Making pieces of output on all cores and writing them in order.

use std::collections::BTreeMap;
use std::io;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;

/// How many finished pieces may wait for each thread before it stops to let the output catch up.
const WAITING_PER_THREAD: usize = 3;

struct Queue<'a, W> {
    /// `None` while some thread is writing to it.
    out: Option<&'a mut W>,
    next: usize,
    waiting: BTreeMap<usize, Vec<u8>>,
    spare: Vec<Vec<u8>>,
    error: Option<io::Error>,
}

struct Output<'a, W> {
    queue: Mutex<Queue<'a, W>>,
    progress: Condvar,
    most_waiting: usize,
}

/// Writes pieces `0..count`. Each thread gets its own `make` from `start`, which appends a piece to a buffer and must
/// not use rayon: a thread waits here only for threads that are busy in `make`.
pub(super) fn write_in_order<W: io::Write + Send, F: FnMut(usize, &mut Vec<u8>) -> io::Result<()>>(
    count: usize,
    out: &mut W,
    start: impl Fn() -> F + Sync,
) -> io::Result<()> {
    let threads = rayon::current_num_threads().min(count);
    let queue = Queue { out: Some(out), next: 0, waiting: BTreeMap::new(), spare: Vec::new(), error: None };
    let output =
        Output { queue: Mutex::new(queue), progress: Condvar::new(), most_waiting: threads * WAITING_PER_THREAD };
    let claimed = AtomicUsize::new(0);
    (0..threads).into_par_iter().with_max_len(1).for_each(|_| {
        let (mut make, mut buffer, _guard) = (start(), Vec::new(), StopOnPanic(&output));
        while let Some(index) = Some(claimed.fetch_add(1, Ordering::Relaxed)).filter(|&index| index < count) {
            if let Err(error) = make(index, &mut buffer) {
                return output.stop(error);
            }
            let Some(spare) = output.submit(index, buffer) else { return };
            buffer = spare;
        }
    });
    output.lock().error.take().map_or(Ok(()), Err)
}

impl<'a, W> Output<'a, W> {
    fn lock(&self) -> MutexGuard<'_, Queue<'a, W>> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn stop(&self, error: io::Error) {
        self.lock().error.get_or_insert(error);
        self.progress.notify_all();
    }
}

impl<W: io::Write> Output<'_, W> {
    /// Hands in a piece, writes what is due, and returns an empty buffer; `None` once anything has failed.
    fn submit(&self, index: usize, piece: Vec<u8>) -> Option<Vec<u8>> {
        let mut queue = self.lock();
        queue.waiting.insert(index, piece);
        while queue.error.is_none() && queue.out.is_some() {
            let next = queue.next;
            let Some(mut piece) = queue.waiting.remove(&next) else { break };
            let out = queue.out.take()?;
            drop(queue);
            let written = out.write_all(&piece);
            piece.clear();
            queue = self.lock();
            queue.out = Some(out);
            queue.next += 1;
            match written {
                Ok(()) => queue.spare.push(piece),
                Err(error) => _ = queue.error.get_or_insert(error),
            }
            self.progress.notify_all();
        }
        let is_behind = |queue: &mut Queue<'_, W>| queue.error.is_none() && queue.waiting.len() > self.most_waiting;
        let mut queue = self.progress.wait_while(queue, is_behind).unwrap_or_else(PoisonError::into_inner);
        queue.error.is_none().then(|| queue.spare.pop().unwrap_or_default())
    }
}

/// Lets the other threads go on when one panics, so that the panic is reported instead of hanging them.
struct StopOnPanic<'o, 'a, W>(&'o Output<'a, W>);

impl<W> Drop for StopOnPanic<'_, '_, W> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.stop(io::Error::other("a writer panicked"));
        }
    }
}
