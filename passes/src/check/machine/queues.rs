//! The queues of OpenACC 3.3, section 2.16.

use std::rc::Rc;

use accolade_runtime::abi;
use smallvec::smallvec;

use super::{Launch, Machine};
use crate::analysis::summary::{ExprId, Queue};
use crate::check::fault::{Fault, Problem};
use crate::check::logic::{Guard, Term};
use crate::check::memory::{ObjectId, Queued, Region, State, Work};

/// `acc_async_noval`, `acc_async_sync` and `acc_async_default`.
const DEFAULT_QUEUE: Term = Term::constant(abi::ASYNC_NOVAL);
const NO_QUEUE: Term = Term::constant(abi::ASYNC_SYNC);
const INITIAL_QUEUE: Term = Term::constant(abi::ASYNC_DEFAULT);

impl Machine<'_> {
    pub(super) fn queue(&mut self, state: &State, queue: Queue) -> Option<Term> {
        let number = match queue {
            Queue::Synchronous => return None,
            Queue::Default => DEFAULT_QUEUE,
            Queue::Numbered(number) => self.evaluate(state, number),
        };
        match number {
            NO_QUEUE => None,
            DEFAULT_QUEUE | INITIAL_QUEUE => {
                Some(state.default_queue.unwrap_or(DEFAULT_QUEUE)).filter(|&it| it != NO_QUEUE)
            }
            number => Some(number),
        }
    }

    pub(super) fn set_default_queue(&mut self, state: &mut State, number: ExprId) {
        match self.evaluate(state, number) {
            DEFAULT_QUEUE => {}
            INITIAL_QUEUE => state.default_queue = None,
            number => state.default_queue = Some(number),
        }
    }

    /// Records `work` if the operation that does it is asynchronous.
    pub(super) fn enqueue(
        &mut self,
        state: &mut State,
        (object, region): (ObjectId, &Region),
        mut when: Guard,
        work: Work,
        by: Launch,
    ) {
        let Some(queue) = by.queue else { return };
        if self.logic.terms.depth(queue) > 0 {
            let is_synchronous = self.logic.equal(queue, NO_QUEUE);
            when = self.logic.without(when, is_synchronous);
        }
        let (region, queues, born) = (region.clone(), smallvec![queue], self.logic.terms.serial());
        let queued = Queued { work, region, when, queues, site: by.site, born };
        state.get_mut(&self.objects, object).queued.add(&mut self.logic, queued);
        if !state.busy.contains(&object) {
            Rc::make_mut(&mut state.busy).insert(object);
        }
    }

    /// The fault of an operation that needs all queued `works` on some memory to be over.
    pub(super) fn missing_wait(
        &mut self,
        state: &State,
        (object, region): (ObjectId, &Region),
        works: &[Work],
        by: Launch,
    ) -> Option<Fault> {
        let storage = state.get(&self.objects, object);
        let (risk, queued) = storage.queued.find(&mut self.logic, works, region, by.queue)?;
        let queue = queued.queues[0];
        let problem = Problem::MissingWait(queue.as_constant().filter(|&queue| queue >= 0));
        let waits = [None, Some(queue)].iter().filter_map(|awaited| self.waits.get(awaited)).sum();
        Some(Fault {
            cause: Some(queued.site),
            series: Some((queue, waits)),
            ..Fault::new(problem, by.site, object, risk)
        })
    }

    /// Makes the queue `waiter`, or else the host, wait for the queue `awaited`, or else for all.
    pub(super) fn wait(&mut self, state: &mut State, awaited: Option<Term>, waiter: Option<Term>) {
        *self.waits.entry(awaited).or_default() += 1;
        self.frame_mut().steps += state.busy.len();
        let mut busy = Rc::unwrap_or_clone(std::mem::take(&mut state.busy));
        busy.retain(|&object| {
            if !state.get(&self.objects, object).queued.is_empty() {
                state.get_mut(&self.objects, object).queued.wait(&mut self.logic, awaited, waiter);
            }
            !state.get(&self.objects, object).queued.is_empty()
        });
        state.busy = Rc::new(busy);
    }
}
