//! The compute region that a thread is running on the host's cores.

use std::cell::Cell;

use crate::abi::device_kind;
use crate::memory::{self, Span};
use crate::queue::Queue;

/// A token has the kind of device in this many low bits, and a ticket above them.
const KIND_BITS: u32 = 4;
const TICKET_MASK: u64 = (1 << (31 - KIND_BITS - 1)) - 1;
/// Marks a token's ticket as being one.
const DEFERRED: u32 = TICKET_MASK as u32 + 1;

thread_local! {
    static REGION: Cell<Option<Region>> = const { Cell::new(None) };
}

#[derive(Clone, Copy)]
pub(crate) struct Region {
    /// The kind of device, as the program asked for it.
    pub(crate) kind: i32,
    queue: Queue,
    /// Zero, or for a region that waited in a queue, [`DEFERRED`] and the low bits of its ticket.
    pub(crate) ticket: u32,
}

pub(crate) fn current() -> Option<Region> {
    REGION.get()
}

/// The queue of the region that this thread is running on the discrete device, if it is running one.
pub(crate) fn kernel() -> Option<Queue> {
    REGION.get().filter(|region| region.kind != device_kind::HOST).map(|region| region.queue)
}

/// Puts this thread in a region or in none, and returns where it was.
pub(crate) fn enter(region: Option<Region>) -> Option<Region> {
    REGION.replace(region)
}

/// The number by which lowered code hands a region on to the threads of a team. It is zero for none.
pub(crate) fn token(region: Option<Region>) -> i32 {
    region.map_or(device_kind::NONE, |region| region.kind | (region.ticket << KIND_BITS) as i32)
}

pub(crate) fn of_token(token: i32) -> Option<Region> {
    let (kind, ticket) = (token & ((1 << KIND_BITS) - 1), token as u32 >> KIND_BITS);
    (token != device_kind::NONE).then(|| Region { kind, queue: kernel().unwrap_or(Queue::Sync), ticket })
}

impl Region {
    pub(crate) fn new(kind: i32, queue: Queue) -> Region {
        Region { kind, queue, ticket: 0 }
    }

    pub(crate) fn with_ticket(self, ticket: u64) -> Region {
        Region { ticket: DEFERRED | (ticket & TICKET_MASK) as u32, ..self }
    }

    /// The whole ticket of a deferred region, given one that was drawn not long after it.
    pub(crate) fn ticket_before(self, later: u64) -> Option<u64> {
        (self.ticket != 0).then(|| later - (later.wrapping_sub(self.ticket.into()) & TICKET_MASK))
    }

    pub(crate) fn run(self, body: impl FnOnce()) {
        let outer = enter(Some(self));
        body();
        enter(outer);
    }
}

/// An outlined region, which takes the address of its arguments.
pub(crate) type Outlined = extern "C" fn(usize);

/// An outlined region with its own copy of its arguments.
pub(crate) struct Body {
    function: Outlined,
    arguments: Vec<u128>,
}

const _: () = assert!(align_of::<u128>() == 16);

impl Body {
    pub(crate) fn new(function: Outlined, arguments: Span) -> Body {
        let mut copy = vec![0; arguments.len().div_ceil(size_of::<u128>())];
        memory::copy(copy.as_mut_ptr().expose_provenance(), arguments.start, arguments.len());
        Body { function, arguments: copy }
    }

    pub(crate) fn run(mut self) {
        (self.function)(self.arguments.as_mut_ptr().expose_provenance());
    }

    /// Runs a region now. Arguments that are aligned already need no copy.
    pub(crate) fn run_at_once(function: Outlined, arguments: Span) {
        if arguments.start.is_multiple_of(align_of::<u128>()) {
            function(arguments.start);
        } else {
            Body::new(function, arguments).run();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_keeps_the_kind_and_the_ticket() {
        for ticket in [1, TICKET_MASK + 1, 5 << 40] {
            let region = of_token(token(Some(Region::new(device_kind::DISCRETE, Queue::Sync).with_ticket(ticket))));
            let region = region.unwrap();
            assert_eq!((region.kind, region.ticket_before(ticket + 1000)), (device_kind::DISCRETE, Some(ticket)));
        }
        assert!(of_token(token(None)).is_none());
    }
}
