//! What the sanitizer remembers about the two copies of one mapping.
//!
//! Staleness is judged by value. The `superseded` bytes are those that the latest write made out of date: a transfer
//! sets them to what it copied, and a write on one side sets them to what the other side holds. A copy is stale if it
//! still holds those bytes while the other copy differs. So a write that nobody announced, by a library or an
//! intrinsic, is still seen, and a read that would give the same value from either copy is never reported.

use super::losses::Losses;
use crate::data::{Mapping, Side};
use crate::device::{MARGIN, POISON};
use crate::memory::{self, Span};
use crate::site::{Mention, Site};

/// Pending work is remembered for this many bytes at a time.
const GRANULE: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Access {
    Read,
    Write,
}

/// Numbers a piece of queued work, from 1. Zero stands for work that the host waited for.
pub(super) type WorkId = u32;

pub(super) enum DeviceCopy {
    Live(usize),
    /// The mapping is over, but the host may yet miss a result or touch data in flight.
    Deleted {
        bytes: Vec<u8>,
        site: Site,
    },
}

pub(super) struct Shadow {
    pub(super) host: Span,
    pub(super) device: DeviceCopy,
    /// The unused bytes on either side of the device copy. Memory that `acc_map_data` was given has none.
    pub(super) margin: usize,
    pub(super) origin: Mention,
    /// The `enter data` clauses that are still open, each with how often it ran.
    pub(super) entries: Vec<(Mention, u64)>,
    pub(super) has_seen_exit: bool,
    superseded: Vec<u8>,
    losses: Losses,
    /// Whether the device copy began with values that the program may never have wanted.
    was_defined: bool,
    /// For each side and access, the latest queued work on each granule. Empty until there is some.
    pending: [[Vec<WorkId>; 2]; 2],
}

impl Shadow {
    /// With `defined` set, the device copy starts with values of its own, which are then the newer ones.
    pub(super) fn new(mapping: &Mapping, defined: bool) -> Shadow {
        let older = if defined { mapping.host.start } else { mapping.device.address() };
        Shadow {
            host: mapping.host.clone(),
            device: DeviceCopy::Live(mapping.device.address()),
            margin: if mapping.borrowed { 0 } else { MARGIN },
            origin: mapping.origin,
            entries: Vec::new(),
            has_seen_exit: false,
            superseded: memory::bytes(older, mapping.host.len()).to_vec(),
            losses: Losses::default(),
            was_defined: defined,
            pending: Default::default(),
        }
    }

    /// One side's bytes for a span of host addresses.
    pub(super) fn bytes(&self, side: Side, span: &Span) -> &[u8] {
        match (side, &self.device) {
            (Side::Host, _) => memory::bytes(span.start, span.len()),
            (Side::Device, DeviceCopy::Live(start)) => memory::bytes(start + self.offsets(span).start, span.len()),
            (Side::Device, DeviceCopy::Deleted { bytes, .. }) => &bytes[self.offsets(span)],
        }
    }

    pub(super) fn wrote(&mut self, side: Side, span: &Span) {
        let mut superseded = std::mem::take(&mut self.superseded);
        superseded[self.offsets(span)].copy_from_slice(self.bytes(other(side), span));
        self.superseded = superseded;
    }

    /// The program itself gives `span` new values on `side`.
    pub(super) fn assigned(&mut self, side: Side, span: &Span) {
        self.wrote(side, span);
        self.losses.clear(self.offsets(span));
    }

    /// The bytes of `span` that `loser` has newer than the other side are about to go.
    pub(super) fn lose(&mut self, loser: Side, span: &Span) {
        // Programs clear new device memory, and then fill it from the host.
        if loser == Side::Device && (self.was_defined || self.bytes(loser, span).iter().all(|&byte| byte == 0)) {
            return;
        }
        let mut losses = std::mem::take(&mut self.losses);
        let (gone, kept) = (self.bytes(loser, span), self.bytes(other(loser), span));
        let old = &self.superseded[self.offsets(span)];
        // Elements are not known here, and a write that nobody announced leaves some bytes of one as they were.
        if (0..span.len()).all(|index| gone[index] == old[index] || kept[index] == old[index]) {
            losses.note(self.offsets(span).start, kept, |index| (gone[index] != old[index]).then_some(loser));
        }
        self.losses = losses;
    }

    /// The side whose newer value was lost for an element of `span` on `side`.
    pub(super) fn first_lost(&self, side: Side, span: &Span, element_len: usize) -> Option<Side> {
        self.losses.find(self.offsets(span).start, self.bytes(side, span), element_len)
    }

    /// Takes over from an earlier mapping what still holds for the host's memory: its losses, and its queued transfers.
    pub(super) fn succeed(&mut self, mut earlier: Shadow) {
        let common = memory::overlap(&self.host, &earlier.host);
        earlier.lose(Side::Device, &common);
        let (to, from) = (self.offsets(&common), earlier.offsets(&common));
        self.losses.inherit(to.start, &earlier.losses, from.clone());
        let [new, old] = [&mut self.pending, &mut earlier.pending].map(|it| &mut it[Side::Host as usize]);
        for (new, old) in new.iter_mut().zip(old).filter(|(_, old)| !old.is_empty()) {
            new.resize(self.host.len().div_ceil(GRANULE), 0);
            let count = common.len() / GRANULE;
            new[to.start / GRANULE..][..count].copy_from_slice(&old[from.start / GRANULE..][..count]);
        }
    }

    /// The address of the first element in `span` whose copy on `side` is stale.
    pub(super) fn first_stale(&self, side: Side, span: &Span, element_len: usize) -> Option<usize> {
        let own = self.bytes(side, span).chunks(element_len);
        let others = self.bytes(other(side), span).chunks(element_len);
        let superseded = self.superseded[self.offsets(span)].chunks(element_len);
        let index = own.zip(others).zip(superseded).position(|((own, other), old)| own == old && own != other)?;
        Some(span.start + index * element_len)
    }

    /// Whether anything about a deleted mapping could still be reported.
    pub(super) fn matters_after_deletion(&self) -> bool {
        let in_flight = self.pending[Side::Host as usize].iter().any(|lane| !lane.is_empty());
        let device = self.bytes(Side::Device, &self.host);
        in_flight
            || !self.losses.is_empty()
            || device != self.superseded
            || device.windows(POISON.len()).any(|word| word == POISON)
    }

    /// Records an access by `work`, and returns earlier work that conflicts with it and that `is_over` denies.
    pub(super) fn race(
        &mut self,
        (side, access): (Side, Access),
        span: &Span,
        work: WorkId,
        is_over: impl Fn(WorkId) -> bool,
    ) -> Option<WorkId> {
        let offsets = self.offsets(span);
        let granules = offsets.start / GRANULE..offsets.end.div_ceil(GRANULE);
        let lanes = &mut self.pending[side as usize];
        let conflicting = if access == Access::Write { &lanes[..] } else { &lanes[Access::Write as usize..] };
        let earlier = conflicting.iter().filter_map(|lane| lane.get(granules.clone()));
        let unfinished = earlier
            .flat_map(|lane| lane.chunk_by(|a, b| a == b))
            .map(|run| run[0])
            .find(|&earlier| earlier != 0 && earlier != work && !is_over(earlier));
        if work != 0 {
            let lane = &mut lanes[access as usize];
            lane.resize(self.host.len().div_ceil(GRANULE), 0);
            lane[granules].fill(work);
        }
        unfinished
    }

    fn offsets(&self, span: &Span) -> Span {
        span.start - self.host.start..span.end - self.host.start
    }
}

pub(super) fn other(side: Side) -> Side {
    if side == Side::Host { Side::Device } else { Side::Host }
}

/// Whether the bytes at an address are those of new device memory.
pub(super) fn is_poison(address: usize, bytes: &[u8]) -> bool {
    bytes.iter().enumerate().all(|(index, &byte)| byte == POISON[(address + index) % POISON.len()])
}
