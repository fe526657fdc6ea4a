//! The attributes of ops.

use super::keys::{Link, put};
use super::tables::{AttrKey, AttrRowId};
use super::{Op, OpId, Unit};
use crate::Attr;

impl Unit {
    #[inline]
    fn attr_list(&self, op: Link<OpId>) -> impl Iterator<Item = Link<AttrRowId>> {
        std::iter::successors(self.ops.holdings[op.row()].first_attr, |link| self.attrs.next[link.row()])
    }

    /// Makes a row in front of the list that starts at `next`.
    #[inline(always)]
    pub(super) fn new_attr_row(&mut self, entry: (AttrKey, Attr), next: Option<Link<AttrRowId>>) -> Link<AttrRowId> {
        let link = self.attrs.keys.insert();
        put(&mut self.attrs.entries, link.row(), entry);
        put(&mut self.attrs.next, link.row(), next);
        link
    }

    /// Sets an attribute of `op`, declared or not, by its MLIR name.
    pub fn set_attr(&mut self, op: OpId, name: &str, value: Attr) {
        let (slot, op) = (self.op(op).kind().attr_slot(name), self.ops.keys.link(op));
        let key = slot.map_or_else(|| AttrKey::named(self.cx.string_attr(name)), AttrKey::declared);
        let known = self.attr_list(op).find(|link| self.attrs.entries[link.row()].0 == key);
        match known {
            Some(link) => self.attrs.entries[link.row()].1 = value,
            None => {
                let first = self.new_attr_row((key, value), self.ops.holdings[op.row()].first_attr);
                self.ops.holdings[op.row()].first_attr = Some(first);
            }
        }
        self.note_new_form(op);
    }

    /// Removes an attribute of `op`, and returns it.
    pub fn remove_attr(&mut self, op: OpId, name: &str) -> Option<Attr> {
        let (kind, op) = (self.op(op).kind(), self.ops.keys.link(op));
        let mut previous = None;
        let link = self.attr_list(op).find(|link| {
            let row = link.row();
            let found = self.attrs.entries[row].0.text(&self.cx, kind) == Some(name);
            previous = if found { previous } else { Some(row) };
            found
        })?;
        let next = self.attrs.next[link.row()];
        match previous {
            Some(previous) => self.attrs.next[previous] = next,
            None => self.ops.holdings[op.row()].first_attr = next,
        }
        self.attrs.keys.remove(self.attrs.keys.key(link));
        self.note_new_form(op);
        Some(self.attrs.entries[link.row()].1)
    }

    pub(super) fn free_attr_rows(&mut self, op: OpId) {
        let mut next = self.ops.holdings[self.ops.keys.row(op)].first_attr.take();
        while let Some(link) = next {
            next = self.attrs.next[link.row()];
            self.attrs.keys.remove(self.attrs.keys.key(link));
        }
    }
}

impl<'a> Op<'a> {
    /// The op's rows, in no particular order.
    #[inline]
    pub(crate) fn attr_rows(self) -> impl Iterator<Item = (AttrKey, Attr)> + use<'a> {
        let unit = self.unit();
        unit.attr_list(self.link()).map(|link| unit.attrs.entries[link.row()])
    }
}
