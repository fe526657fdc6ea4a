//! The attributes of ops.

use super::keys::{Link, put};
use super::tables::{AttrKey, AttrRowId};
use super::{OpId, Unit};
use crate::Attr;

impl Unit {
    #[inline]
    fn attr_list(&self, op: OpId) -> impl Iterator<Item = Link<AttrRowId>> {
        std::iter::successors(self.ops.first_attrs[self.ops.keys.row(op)], |link| self.attrs.next[link.row()])
    }

    /// An op's rows, in no particular order.
    #[inline]
    pub(crate) fn attr_rows(&self, op: OpId) -> impl Iterator<Item = (AttrKey, Attr)> {
        self.attr_list(op).map(|link| (self.attrs.names[link.row()], self.attrs.values[link.row()]))
    }

    /// Makes a row in front of the list that starts at `next`.
    #[inline(always)]
    pub(super) fn new_attr_row(&mut self, key: AttrKey, value: Attr, next: Option<Link<AttrRowId>>) -> Link<AttrRowId> {
        let (id, row) = self.attrs.keys.insert();
        put(&mut self.attrs.names, row, key);
        put(&mut self.attrs.values, row, value);
        put(&mut self.attrs.next, row, next);
        Link::to(id)
    }

    /// Sets an attribute of `op`, declared or not, by its MLIR name.
    pub fn set_attr(&mut self, op: OpId, name: &str, value: Attr) {
        self.remove_attr(op, name);
        let slot = self.op(op).kind().attr_slot(name);
        let key = slot.map_or_else(|| AttrKey::named(self.cx.string_attr(name)), AttrKey::declared);
        let row = self.ops.keys.row(op);
        self.ops.first_attrs[row] = Some(self.new_attr_row(key, value, self.ops.first_attrs[row]));
        self.note_edit(op);
    }

    /// Removes an attribute of `op`, and returns it.
    pub fn remove_attr(&mut self, op: OpId, name: &str) -> Option<Attr> {
        let kind = self.op(op).kind();
        let mut previous = None;
        let link = self.attr_list(op).find(|link| {
            let row = link.row();
            let found = self.attrs.names[row].text(&self.cx, kind) == Some(name);
            previous = if found { previous } else { Some(row) };
            found
        })?;
        let next = self.attrs.next[link.row()];
        match previous {
            Some(previous) => self.attrs.next[previous] = next,
            None => self.ops.first_attrs[self.ops.keys.row(op)] = next,
        }
        self.attrs.keys.remove(self.attrs.keys.key(link));
        self.note_edit(op);
        Some(self.attrs.values[link.row()])
    }

    pub(super) fn free_attr_rows(&mut self, op: OpId) {
        let mut next = self.ops.first_attrs[self.ops.keys.row(op)].take();
        while let Some(link) = next {
            next = self.attrs.next[link.row()];
            self.attrs.keys.remove(self.attrs.keys.key(link));
        }
    }
}
