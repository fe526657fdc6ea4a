//! A context's streams. Their work is done as late as NVIDIA's documents allow: when the host waits for it or polls.

use std::collections::VecDeque;

use super::{Driver, Result};
use crate::error::Code;
use crate::machine::{self, Launch};
use crate::{host, memory};

/// A longer queue makes the host wait.
const MOST_WORK: usize = 1024;
/// The index of the legacy default stream.
pub(super) const DEFAULT: usize = 0;

/// The work on a stream up to a count of its submissions.
pub(super) type Point = (usize, u64);

/// One side of a copy: a part of an array of planes of rows.
#[derive(Clone, Copy)]
pub(super) struct Volume {
    pub(super) is_on_device: bool,
    pub(super) start: u64,
    pub(super) pitch: u64,
    pub(super) height: u64,
}

pub(super) enum Work {
    /// Bytes in a row, rows and planes.
    Copy {
        to: Volume,
        from: Volume,
        extents: [u64; 3],
    },
    Fill {
        to: u64,
        byte: u8,
        len: usize,
    },
    Kernel {
        module: usize,
        launch: Launch,
    },
    Wait(Point),
}

#[derive(Default)]
pub(super) struct Stream {
    /// Whether it is ordered with the default stream.
    pub(super) is_blocking: bool,
    waiting: VecDeque<Work>,
    done: u64,
}

impl Stream {
    pub(super) fn new(is_blocking: bool) -> Stream {
        Stream { is_blocking, ..Stream::default() }
    }

    pub(super) fn end(&self) -> u64 {
        self.done + self.waiting.len() as u64
    }
}

impl Driver {
    /// The point that later work on a stream comes after, which takes in the streams that it is implicitly ordered with.
    pub(super) fn end_of(&mut self, device: usize, stream: usize) -> Point {
        let streams = &mut self.contexts[device].streams;
        for other in 0..streams.len() {
            let is_ordered = (stream == DEFAULT) != (other == DEFAULT) && streams[stream.max(other)].is_blocking;
            // Waits alone are not worth waiting for, and two streams would keep adding them to each other.
            if is_ordered
                && let Some(last) = streams[other].waiting.iter().rposition(|work| !matches!(work, Work::Wait(_)))
            {
                let point = (other, streams[other].done + last as u64 + 1);
                streams[stream].waiting.push_back(Work::Wait(point));
            }
        }
        (stream, streams[stream].end())
    }

    pub(super) fn submit(&mut self, device: usize, stream: usize, work: Work) {
        let (_, end) = self.end_of(device, stream);
        self.contexts[device].streams[stream].waiting.push_back(work);
        self.advance(device, (stream, end.saturating_sub(MOST_WORK as u64)));
    }

    /// Waits for a point, and gives the fault of any kernel so far.
    pub(super) fn reach(&mut self, device: usize, point: Point) -> Result {
        self.advance(device, point);
        let context = &mut self.contexts[device];
        host::print(&std::mem::take(&mut context.resources.output));
        context.fault.map_or(Ok(()), Err)
    }

    pub(super) fn finish(&mut self, device: usize) -> Result {
        let streams = self.random.order(self.contexts[device].streams.len() as u64).map(|stream| stream as usize);
        streams
            .into_iter()
            .try_for_each(|stream| self.reach(device, (stream, self.contexts[device].streams[stream].end())))
    }

    /// Says whether a point had been reached. If not, the device does one more piece of work, so that polling ends.
    pub(super) fn poll(&mut self, device: usize, (stream, count): Point) -> Result {
        let done = self.contexts[device].streams[stream].done;
        if done >= count {
            return self.reach(device, (stream, count));
        }
        self.advance(device, (stream, done + 1));
        Err(Code::NotReady)
    }

    fn advance(&mut self, device: usize, (stream, count): Point) {
        while self.contexts[device].streams[stream].done < count {
            let stream = &mut self.contexts[device].streams[stream];
            let work = stream.waiting.pop_front().expect("a point is never beyond the end of its stream");
            stream.done += 1;
            if self.contexts[device].fault.is_none() {
                self.perform(device, work);
            }
        }
    }

    fn perform(&mut self, device: usize, work: Work) {
        let outcome = match work {
            Work::Wait(point) => return self.advance(device, point),
            Work::Fill { to, byte, len } => self.memory.bytes(to, len).map(|bytes| bytes.fill(byte)),
            Work::Copy { to, from, extents: [width, rows, planes] } => (0..planes * rows).try_for_each(|index| {
                let start = |it: Volume| it.start + (index / rows * it.height + index % rows) * it.pitch;
                copy(&mut self.memory, (to.is_on_device, start(to)), (from.is_on_device, start(from)), width as usize)
            }),
            Work::Kernel { module, launch } => {
                let context = &mut self.contexts[device];
                let (module, resources) = (&context.modules[module], &mut context.resources);
                machine::run(module, launch, &mut self.memory, resources, &mut self.random, &self.settings)
            }
        };
        if let Err(fault) = outcome {
            if !fault.reason.is_empty() {
                eprintln!("stand-in: {}", fault.reason);
            }
            self.contexts[device].fault = Some(fault.code);
        }
    }
}

/// Each side says whether it is on a device.
fn copy(memory: &mut memory::Memory, to: (bool, u64), from: (bool, u64), len: usize) -> crate::error::Outcome {
    match (to, from) {
        ((true, to), (true, from)) => {
            let bytes = memory.bytes(from, len)?.to_vec();
            memory.bytes(to, len)?.copy_from_slice(&bytes);
        }
        ((true, to), (false, from)) => memory.bytes(to, len)?.copy_from_slice(host::view(from, len)),
        ((false, to), (true, from)) => host::bytes(to, len).copy_from_slice(memory.bytes(from, len)?),
        ((false, to), (false, from)) => {
            let bytes = host::view(from, len).to_vec();
            host::bytes(to, len).copy_from_slice(&bytes);
        }
    }
    Ok(())
}
