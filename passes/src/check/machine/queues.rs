//! The queues of OpenACC 3.3, section 2.16.

use accolade_runtime::abi;

use super::Machine;
use crate::analysis::summary::{ExprId, Queue};
use crate::check::state::State;
use crate::check::term::Term;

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
        match state.facts.simplify(&mut self.terms, number) {
            NO_QUEUE => None,
            DEFAULT_QUEUE | INITIAL_QUEUE => {
                Some(state.default_queue.unwrap_or(DEFAULT_QUEUE)).filter(|&it| it != NO_QUEUE)
            }
            number => Some(number),
        }
    }

    pub(super) fn set_default_queue(&mut self, state: &mut State, number: ExprId) {
        let number = self.evaluate(state, number);
        match state.facts.simplify(&mut self.terms, number) {
            DEFAULT_QUEUE => {}
            INITIAL_QUEUE => state.default_queue = None,
            number => state.default_queue = Some(number),
        }
    }

    /// Makes the queue `waiter`, or else the host, wait for the queue `awaited`, or else for all.
    pub(super) fn wait(&mut self, state: &mut State, awaited: Option<Term>, waiter: Option<Term>) {
        self.spend(state.busy.len());
        for object in std::mem::take(&mut state.busy) {
            if state.get(&self.objects, object).queued.is_empty() {
                continue;
            }
            let queued = &mut state.get_mut(&self.objects, object).queued;
            queued.retain_mut(|queued| {
                let is_awaited = awaited.is_none_or(|it| !queued.queues.iter().all(|&own| self.terms.differ(it, own)));
                queued.queues.extend(waiter.filter(|waiter| is_awaited && !queued.queues.contains(waiter)));
                !is_awaited || waiter.is_some()
            });
            if !queued.is_empty() {
                state.busy.push(object);
            }
        }
    }
}
