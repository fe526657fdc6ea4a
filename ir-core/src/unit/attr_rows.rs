//! The attributes of ops.

use super::keys::put;
use super::tables::{AttrKey, AttrRowId};
use super::{OpId, Unit};
use crate::Attr;

impl Unit {
    #[inline]
    fn attr_list(&self, op: OpId) -> impl Iterator<Item = (AttrRowId, usize)> {
        let mut next = self.ops.first_attrs[self.ops.keys.row(op)];
        std::iter::from_fn(move || {
            let id = next?;
            let row = self.attrs.keys.row(id);
            next = self.attrs.next[row];
            Some((id, row))
        })
    }

    /// An op's rows, in no particular order.
    #[inline]
    pub(crate) fn attr_rows(&self, op: OpId) -> impl Iterator<Item = (AttrKey, Attr)> {
        self.attr_list(op).map(|(_, row)| (self.attrs.names[row], self.attrs.values[row]))
    }

    /// Makes a row in front of the list that starts at `next`.
    #[inline]
    pub(super) fn new_attr_row(&mut self, key: AttrKey, value: Attr, next: Option<AttrRowId>) -> AttrRowId {
        let (id, row) = self.attrs.keys.insert();
        put(&mut self.attrs.names, row, key);
        put(&mut self.attrs.values, row, value);
        put(&mut self.attrs.next, row, next);
        id
    }

    /// Sets an attribute of `op`, declared or not, by its MLIR name.
    pub fn set_attr(&mut self, op: OpId, name: &str, value: Attr) {
        self.remove_attr(op, name);
        let slot = self.op(op).kind().attr_slot(name);
        let key = slot.map_or_else(|| AttrKey::named(self.cx.string_attr(name)), AttrKey::declared);
        let row = self.ops.keys.row(op);
        self.ops.first_attrs[row] = Some(self.new_attr_row(key, value, self.ops.first_attrs[row]));
        self.revision += 1;
    }

    /// Removes an attribute of `op`, and returns it.
    pub fn remove_attr(&mut self, op: OpId, name: &str) -> Option<Attr> {
        let kind = self.op(op).kind();
        let mut previous = None;
        let (id, row) = self.attr_list(op).find(|&(_, row)| {
            let found = self.attrs.names[row].text(&self.cx, kind) == Some(name);
            previous = if found { previous } else { Some(row) };
            found
        })?;
        let next = self.attrs.next[row];
        match previous {
            Some(previous) => self.attrs.next[previous] = next,
            None => self.ops.first_attrs[self.ops.keys.row(op)] = next,
        }
        self.attrs.keys.remove(id);
        self.revision += 1;
        Some(self.attrs.values[row])
    }

    pub(super) fn free_attr_rows(&mut self, op: OpId) {
        let mut next = self.ops.first_attrs[self.ops.keys.row(op)].take();
        while let Some(id) = next {
            next = self.attrs.next[self.attrs.keys.row(id)];
            self.attrs.keys.remove(id);
        }
    }
}
