//! A stream for each queue, and what is known to be over on each.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Mutex;

use super::driver::{Driver, Result, code, unless};
use crate::process::lock;
use crate::queue::Queue;
use crate::site::Site;

/// The launch sites that are remembered for each stream.
const SUSPECTS: usize = 8;

/// A point in a queue's work. The submissions to all of a device's streams are numbered together.
pub(super) type Point = (Queue, u64);

#[derive(Default)]
struct Stream {
    handle: usize,
    /// The program has the handle, so there may always be work that we have not counted.
    is_shared: bool,
    submitted: u64,
    completed: u64,
    /// The events that have been recorded and not seen to happen, each with the submission that it follows.
    marks: VecDeque<(u64, usize)>,
    /// The last launch from each site, of those that are not known to be over.
    launches: VecDeque<(u64, Site)>,
}

#[derive(Default)]
struct State {
    streams: BTreeMap<Queue, Stream>,
    spare_events: Vec<usize>,
    submissions: u64,
}

/// No call that waits for the device is made under the lock.
pub(super) struct Streams {
    driver: &'static Driver,
    state: Mutex<State>,
}

impl State {
    fn stream(&mut self, queue: Queue) -> &mut Stream {
        self.streams.get_mut(&queue).expect("a stream is made before its first use, and stays")
    }

    fn count(&mut self, queue: Queue) -> u64 {
        self.submissions += 1;
        self.stream(queue).submitted = self.submissions;
        self.submissions
    }

    fn complete(&mut self, (queue, submission): Point) {
        let Some(stream) = self.streams.get_mut(&queue) else { return };
        stream.completed = stream.completed.max(submission);
        stream.launches.retain(|&(launch, _)| launch > submission);
        while let Some((_, event)) = stream.marks.pop_front_if(|(mark, _)| *mark <= submission) {
            self.spare_events.push(event);
        }
    }

    fn busy(&self, queue: Option<Queue>) -> Vec<Queue> {
        let streams = queue.map_or(self.streams.range(..), |queue| self.streams.range(queue..=queue));
        streams.filter(|(_, it)| it.is_shared || it.submitted > it.completed).map(|(&queue, _)| queue).collect()
    }
}

impl Streams {
    pub(super) fn new(driver: &'static Driver) -> Streams {
        Streams { driver, state: Mutex::default() }
    }

    /// Puts work on a queue's stream, which `call` is given. A kernel has a site.
    pub(super) fn submit(
        &self,
        queue: Queue,
        site: Option<Site>,
        call: impl FnOnce(usize) -> Result<()>,
    ) -> Result<()> {
        let stream = self.handle(&mut lock(&self.state), queue)?;
        call(stream)?;
        let mut state = lock(&self.state);
        let submission = state.count(queue);
        if let Some(site) = site {
            let launches = &mut state.stream(queue).launches;
            launches.retain(|&(_, earlier)| earlier != site);
            launches.push_front((submission, site));
            launches.truncate(SUSPECTS);
        }
        Ok(())
    }

    /// Waits for one queue, or else for the whole device with any work of libraries.
    pub(super) fn finish(&self, queue: Option<Queue>) -> Result<()> {
        let state = lock(&self.state);
        let (busy, now) = (state.busy(queue), state.submissions);
        let handle = busy.first().map(|queue| state.streams[queue].handle);
        drop(state);
        match (queue, handle) {
            (None, _) => self.driver.finish_context()?,
            (_, Some(handle)) => self.driver.finish_stream(handle)?,
            (_, None) => return Ok(()),
        }
        let mut state = lock(&self.state);
        busy.into_iter().for_each(|queue| state.complete((queue, now)));
        Ok(())
    }

    pub(super) fn is_idle(&self, queue: Option<Queue>) -> Result<bool> {
        let mut state = lock(&self.state);
        let (now, mut is_idle) = (state.submissions, true);
        for queue in state.busy(queue) {
            match unless(code::NOT_READY, self.driver.query_stream(state.stream(queue).handle))? {
                Some(()) => state.complete((queue, now)),
                None => is_idle = false,
            }
        }
        Ok(is_idle)
    }

    pub(super) fn join(&self, waiter: Queue, awaited: Option<Queue>) -> Result<()> {
        let mut state = lock(&self.state);
        let stream = self.handle(&mut state, waiter)?;
        for queue in state.busy(awaited).into_iter().filter(|&queue| queue != waiter) {
            let (_, event) = self.mark(&mut state, queue)?;
            self.driver.wait_for_event(stream, event, 0)?;
            state.count(waiter);
        }
        Ok(())
    }

    /// The points after which the work that is now on one queue, or on all, is over.
    pub(super) fn fence(&self, queue: Option<Queue>) -> Result<Vec<Point>> {
        let mut state = lock(&self.state);
        state.busy(queue).into_iter().map(|queue| Ok((queue, self.mark(&mut state, queue)?.0))).collect()
    }

    /// The points of fences up to which the device has come, by queue.
    pub(super) fn progress(&self) -> Result<BTreeMap<Queue, u64>> {
        let mut state = lock(&self.state);
        state.busy(None).into_iter().try_for_each(|queue| self.poll(&mut state, queue))?;
        Ok(state.streams.iter().map(|(&queue, stream)| (queue, stream.completed)).collect())
    }

    /// Waits for a point of a fence.
    pub(super) fn reach(&self, (queue, submission): Point) -> Result<()> {
        let mark = lock(&self.state).stream(queue).marks.iter().copied().find(|&(mark, _)| mark == submission);
        if let Some((_, event)) = mark {
            self.driver.finish_event(event)?;
            lock(&self.state).complete((queue, submission));
        }
        Ok(())
    }

    /// Gives the program a queue's stream.
    pub(super) fn share(&self, queue: Queue) -> Result<usize> {
        let mut state = lock(&self.state);
        let handle = self.handle(&mut state, queue)?;
        state.stream(queue).is_shared = true;
        Ok(handle)
    }

    /// Gives a queue a stream of the program's. The old one stays, since the program may have that too.
    pub(super) fn replace(&self, queue: Queue, handle: usize) -> Result<()> {
        self.finish(Some(queue))?;
        let mut state = lock(&self.state);
        let stream = state.streams.entry(queue).or_default();
        (stream.handle, stream.is_shared) = (handle, true);
        Ok(())
    }

    /// The sites of the kernels that are not known to be over, the newest first.
    pub(super) fn suspects(&self) -> Vec<Site> {
        let mut launches: Vec<_> = lock(&self.state).streams.values().flat_map(|it| &it.launches).copied().collect();
        launches.sort_unstable_by_key(|&(submission, _)| std::cmp::Reverse(submission));
        let mut sites = Vec::new();
        for (_, site) in launches {
            sites.extend((!sites.contains(&site)).then_some(site));
        }
        sites
    }

    /// Our streams are blocking ones: what a library puts on the default stream is ordered with all of them.
    fn handle(&self, state: &mut State, queue: Queue) -> Result<usize> {
        if let Some(stream) = state.streams.get(&queue) {
            return Ok(stream.handle);
        }
        let handle = self.driver.create_stream(0)?;
        state.streams.insert(queue, Stream { handle, ..Stream::default() });
        Ok(handle)
    }

    /// An event after all that is on a queue now, and the submission that it stands for.
    fn mark(&self, state: &mut State, queue: Queue) -> Result<(u64, usize)> {
        const DISABLE_TIMING: u32 = 2;
        /// With this many marks waiting, it is worth asking whether their events can be used again.
        const MANY: usize = 64;
        let stream = state.stream(queue);
        if let Some(&mark) = stream.marks.back().filter(|(mark, _)| *mark == stream.submitted && !stream.is_shared) {
            return Ok(mark);
        }
        if stream.marks.len() >= MANY {
            self.poll(state, queue)?;
        }
        let event = state.spare_events.pop().map_or_else(|| self.driver.create_event(DISABLE_TIMING), Ok)?;
        self.driver.record_event(event, state.stream(queue).handle)?;
        let mark = (state.count(queue), event);
        state.stream(queue).marks.push_back(mark);
        Ok(mark)
    }

    fn poll(&self, state: &mut State, queue: Queue) -> Result<()> {
        while let Some(&(submission, event)) = state.stream(queue).marks.front()
            && unless(code::NOT_READY, self.driver.query_event(event))?.is_some()
        {
            state.complete((queue, submission));
        }
        Ok(())
    }
}
