//! Async queues (OpenACC section 2.16): their names, and the order that they promise, to which the sanitizer holds
//! programs. Their work is each device's own affair.

use std::cell::Cell;
use std::collections::BTreeMap;

use crate::abi::{ASYNC_DEFAULT, ASYNC_NOVAL, ASYNC_SYNC};

const INITIAL_DEFAULT: i64 = 0;

thread_local! {
    static DEFAULT: Cell<i64> = const { Cell::new(INITIAL_DEFAULT) };
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub(crate) enum Queue {
    /// No queue: the host waits for the work.
    Sync,
    Async(i64),
}

impl Queue {
    /// The queue that an `async` argument selects.
    pub(crate) fn select(argument: impl Into<i64>) -> Queue {
        match argument.into() {
            ASYNC_NOVAL | ASYNC_DEFAULT if default() == ASYNC_SYNC => Queue::Sync,
            ASYNC_NOVAL | ASYNC_DEFAULT => Queue::Async(default()),
            ASYNC_SYNC => Queue::Sync,
            number => Queue::Async(number),
        }
    }

    pub(crate) fn number(self) -> Option<i64> {
        if let Queue::Async(number) = self { Some(number) } else { None }
    }
}

pub(crate) fn default() -> i64 {
    DEFAULT.get()
}

pub(crate) fn set_default(argument: i64) {
    match argument {
        ASYNC_NOVAL => {}
        ASYNC_DEFAULT => DEFAULT.set(INITIAL_DEFAULT),
        number => DEFAULT.set(number),
    }
}

/// A piece of queued work: its queue, and its position there.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ticket {
    pub(crate) queue: i64,
    position: u64,
}

/// Which work is certain to be over before other work starts, as a vector clock for each queue and for the host.
#[derive(Default)]
pub(crate) struct Order {
    clocks: BTreeMap<Queue, BTreeMap<i64, u64>>,
}

impl Order {
    pub(crate) fn enqueue(&mut self, queue: i64) -> Ticket {
        let position = self.clocks.entry(Queue::Async(queue)).or_default().entry(queue).or_default();
        *position += 1;
        Ticket { queue, position: *position }
    }

    /// Makes `waiter` wait for the work now on `awaited`, or on every queue.
    pub(crate) fn wait(&mut self, waiter: Queue, awaited: Option<Queue>) {
        let mut merged = self.clocks.remove(&waiter).unwrap_or_default();
        let clocks = awaited.map_or(self.clocks.range(..), |queue| self.clocks.range(queue..=queue));
        for (&queue, &position) in clocks.flat_map(|(_, clock)| clock) {
            let known = merged.entry(queue).or_default();
            *known = position.max(*known);
        }
        self.clocks.insert(waiter, merged);
    }

    /// Whether work put on `queue` now is certain to start after `ticket` is over.
    pub(crate) fn follows(&self, queue: Queue, ticket: Ticket) -> bool {
        let has_seen = |queue| self.clocks.get(&queue).and_then(|clock| clock.get(&ticket.queue));
        has_seen(Queue::Sync).max(has_seen(queue)) >= Some(&ticket.position)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn waits_order_work_transitively() {
        let mut order = Order::default();
        let first = order.enqueue(1);
        assert!(order.follows(Queue::Async(1), first) && !order.follows(Queue::Async(2), first));
        order.wait(Queue::Async(2), Some(Queue::Async(1)));
        let later = order.enqueue(1);
        assert!(order.follows(Queue::Async(2), first) && !order.follows(Queue::Sync, first));
        order.wait(Queue::Sync, Some(Queue::Async(2)));
        assert!(order.follows(Queue::Async(3), first) && !order.follows(Queue::Sync, later));
        order.wait(Queue::Sync, None);
        assert!(order.follows(Queue::Sync, later));
    }

    #[test]
    fn a_bare_async_uses_the_default_queue() {
        set_default(7);
        assert_eq!(Queue::select(ASYNC_NOVAL), Queue::Async(7));
        set_default(ASYNC_DEFAULT);
        assert_eq!(Queue::select(ASYNC_NOVAL), Queue::Async(INITIAL_DEFAULT));
    }
}
