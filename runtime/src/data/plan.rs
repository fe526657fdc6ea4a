//! What a change of the environment asks of the device. It is done after the environment's lock is released, since it
//! can take long and can run queued regions, which look up globals.

use std::sync::{Arc, OnceLock};

use super::{Environment, Side, Variable};
use crate::device::{self, Device, DevicePtr};
use crate::memory::{self, Span};
use crate::observe::Stopwatch;
use crate::queue::Queue;
use crate::section::Brick;
use crate::site::Mention;

pub(super) enum Step {
    Initialise {
        block: DevicePtr,
        zero: bool,
    },
    /// `named` is the queue as the program knows it.
    Transfer {
        variable: Mention,
        to: Side,
        named: Queue,
        parts: Vec<(Brick, DevicePtr)>,
    },
    /// Sets the device copy of a pointer.
    Aim {
        copy: DevicePtr,
        value: Vec<u8>,
    },
    /// Does so unless a region has, for a pointer that is attached already.
    Reattach {
        copy: DevicePtr,
        value: Vec<u8>,
    },
    Free(DevicePtr),
}

/// A step, with the host memory that it concerns and its queue.
pub(super) type Planned = (Span, Queue, Step);

/// The host memory that a plan concerns. Until the plan is done, the table says more of it than is true.
pub(crate) struct Flight {
    spans: Vec<Span>,
    landed: OnceLock<()>,
}

impl Flight {
    pub(crate) fn wait(&self) {
        self.landed.wait();
    }
}

pub(crate) struct Plan {
    steps: Vec<Planned>,
    flight: Arc<Flight>,
}

impl Plan {
    /// Returns the host addresses of the pointers whose attachment has begun anew.
    pub(crate) fn perform(self, device: &dyn Device) -> device::Result<Vec<usize>> {
        let (mut restarted, mut is_synchronous) = (Vec::new(), false);
        for (host, queue, step) in self.steps {
            is_synchronous |= queue == Queue::Sync && !matches!(step, Step::Free(_));
            restarted.extend(step.perform(device, &host, queue)?.then_some(host.start));
        }
        if is_synchronous {
            device.finish(Some(Queue::Sync))?;
        }
        _ = self.flight.landed.set(());
        Ok(restarted)
    }
}

impl Step {
    /// Returns whether an attachment has begun anew.
    fn perform(self, device: &dyn Device, host: &Span, queue: Queue) -> device::Result<bool> {
        match self {
            Step::Initialise { block, zero } => device.initialise(block, host.len(), zero, queue)?,
            Step::Transfer { variable, to, named, parts } => {
                let len = parts.iter().map(|(brick, _)| brick.len()).sum();
                let stopwatch = Stopwatch::transfer(variable, to, len, named);
                parts.into_iter().try_for_each(|(brick, copy)| match to {
                    Side::Device => device.upload(copy, brick, queue),
                    Side::Host => device.download(brick, copy, queue),
                })?;
                if stopwatch.is_running() {
                    device.finish(Some(queue))?;
                }
                stopwatch.transferred(variable.site, to, len);
            }
            Step::Aim { copy, value } => aim(device, copy, &value, queue)?,
            Step::Reattach { copy, value } if device.read(copy, value.len(), queue)? == value => {}
            Step::Reattach { copy, value } => return aim(device, copy, &value, queue).map(|()| true),
            Step::Free(block) => _ = device.free(block, None)?,
        }
        Ok(false)
    }
}

/// A directive that ends without `wait` must not pull a pointer from under queued work, any more than free its memory.
fn aim(device: &dyn Device, copy: DevicePtr, value: &[u8], queue: Queue) -> device::Result<()> {
    if queue == Queue::Sync {
        device.finish(None)?;
    }
    device.write(copy, value, queue)
}

impl Environment {
    /// Adds a step to the plan. The sanitizer compares both copies as it goes, so with it the step is done at once.
    pub(super) fn issue(&mut self, host: Span, queue: Queue, step: Step) {
        if self.sanitizer.is_none() {
            self.steps.push((host, queue, step));
        } else if step.perform(self.device, &host, Queue::Sync).expect("the discrete device does not fail") {
            self.restart_attachment(host.start);
        }
    }

    /// The steps that have been issued, which the caller must perform.
    #[inline(always)]
    pub(crate) fn take_plan(&mut self) -> Option<Plan> {
        (!self.steps.is_empty()).then(|| self.take_off())
    }

    #[inline(never)]
    fn take_off(&mut self) -> Plan {
        let steps = std::mem::take(&mut self.steps);
        let spans = steps.iter().map(|(host, ..)| host.clone()).collect();
        let flight = Arc::new(Flight { spans, landed: OnceLock::new() });
        self.flights.retain(|flight| flight.landed.get().is_none());
        self.flights.push(flight.clone());
        Plan { steps, flight }
    }

    /// Another thread's unfinished plan for a variable or its pointer.
    #[inline]
    pub(crate) fn in_flight(&mut self, variable: &Variable) -> Option<Arc<Flight>> {
        if self.flights.is_empty() {
            return None;
        }
        self.flights.retain(|flight| flight.landed.get().is_none());
        let own = [variable.section.span(), variable.pointer.clone().unwrap_or_default()];
        let meets = |span: &Span| own.iter().any(|own| !memory::overlap(own, span).is_empty());
        self.flights.iter().find(|flight| flight.spans.iter().any(meets)).cloned()
    }
}
