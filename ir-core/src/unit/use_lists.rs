//! For each value, a list of its uses that is threaded through the use pool.
//!
//! The lists are an eighth of a unit's memory, and many runs never ask who uses a value. So they are made when that is
//! first asked, and only from then on kept up to date.

use super::keys::{Link, put};
use super::{OpId, Unit, ValueId, row_of};

const NO_USE: u32 = u32::MAX;

#[derive(Clone)]
pub(super) struct UseLists {
    /// By the row of a value, the position of its first use.
    firsts: Vec<u32>,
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
        let unlinked = UseLink { user: Link::at(0), previous: NO_USE, next: NO_USE };
        let mut lists = Self { firsts: vec![NO_USE; unit.value_rows()], links: vec![unlinked; unit.uses.values.len()] };
        // An op that was erased has no operands.
        for (row, holdings) in unit.ops.holdings.iter().enumerate() {
            holdings
                .operands
                .range()
                .for_each(|position| lists.link(position, unit.uses.values[position], Link::at(row)));
        }
        lists
    }

    pub(super) fn add_value(&mut self, row: usize) {
        put(&mut self.firsts, row, NO_USE);
    }

    /// Takes in the values up to `value_rows`, and the end of the use pool, which `user` has just added.
    #[inline(never)]
    pub(super) fn catch_up(&mut self, value_rows: usize, pool: &[ValueId], user: Link<OpId>) {
        (self.firsts.len()..value_rows).for_each(|row| self.add_value(row));
        (self.links.len()..pool.len()).for_each(|position| self.link(position, pool[position], user));
    }

    #[inline]
    pub(super) fn first(&self, value: ValueId) -> Option<usize> {
        listed(self.firsts[row_of(value)])
    }

    #[inline]
    pub(super) fn next(&self, position: usize) -> Option<usize> {
        listed(self.links[position].next)
    }

    #[inline]
    pub(super) fn user(&self, position: usize) -> Link<OpId> {
        self.links[position].user
    }

    /// Makes `position`, which may be one past the last, the first use of `value`.
    pub(super) fn link(&mut self, position: usize, value: ValueId, user: Link<OpId>) {
        let next = std::mem::replace(&mut self.firsts[row_of(value)], position as u32);
        if let Some(link) = self.links.get_mut(next as usize) {
            link.previous = position as u32;
        }
        put(&mut self.links, position, UseLink { user, previous: NO_USE, next });
    }

    pub(super) fn unlink(&mut self, position: usize, value: ValueId) {
        let UseLink { previous, next, .. } = self.links[position];
        match self.links.get_mut(previous as usize) {
            Some(link) => link.next = next,
            None => self.firsts[row_of(value)] = next,
        }
        if let Some(link) = self.links.get_mut(next as usize) {
            link.previous = previous;
        }
    }
}
