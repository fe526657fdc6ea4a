//! For each value, a list of its uses that is threaded through the use pool.
//!
//! The lists are an eighth of a unit's memory, and many runs never ask who uses a value. So they are made when that is
//! first asked, and only from then on kept up to date.

use slotmap::SecondaryMap;

use super::keys::Link;
use super::{OpId, Unit, ValueId};

const NO_USE: u32 = u32::MAX;

#[derive(Clone)]
pub(super) struct UseLists {
    /// The position of each value's first use.
    firsts: SecondaryMap<ValueId, u32>,
    /// By position in the use pool.
    links: Vec<UseLink>,
}

/// An operand's op, and its neighbours among the uses of its value.
#[derive(Clone, Copy)]
struct UseLink {
    user: Link<OpId>,
    previous: u32,
    next: u32,
}

fn listed(position: u32) -> Option<usize> {
    (position != NO_USE).then_some(position as usize)
}

impl UseLists {
    pub(super) fn of(unit: &Unit) -> Self {
        let firsts = SecondaryMap::with_capacity(unit.value_rows());
        let mut lists = Self { firsts, links: Vec::with_capacity(unit.uses.values.capacity()) };
        // An op that was erased has no operands.
        for (row, holdings) in unit.ops.holdings.iter().enumerate() {
            holdings
                .operands
                .range()
                .for_each(|position| lists.link(position, unit.uses.values[position], Link::at(row)));
        }
        lists
    }

    #[inline]
    pub(super) fn first(&self, value: ValueId) -> Option<usize> {
        listed(*self.firsts.get(value)?)
    }

    #[inline]
    pub(super) fn next(&self, position: usize) -> Option<usize> {
        listed(self.links[position].next)
    }

    #[inline]
    pub(super) fn user(&self, position: usize) -> Link<OpId> {
        self.links[position].user
    }

    /// Makes `position` the first use of `value`.
    pub(super) fn link(&mut self, position: usize, value: ValueId, user: Link<OpId>) {
        let next = self.firsts.insert(value, position as u32).unwrap_or(NO_USE);
        if let Some(link) = self.links.get_mut(next as usize) {
            link.previous = position as u32;
        }
        let link = UseLink { user, previous: NO_USE, next };
        self.links.resize(self.links.len().max(position + 1), link);
        self.links[position] = link;
    }

    pub(super) fn unlink(&mut self, position: usize, value: ValueId) {
        let UseLink { previous, next, .. } = self.links[position];
        match self.links.get_mut(previous as usize) {
            Some(link) => link.next = next,
            None => self.firsts[value] = next,
        }
        if let Some(link) = self.links.get_mut(next as usize) {
            link.previous = previous;
        }
    }
}
