//! The attributes of ops.

use super::keys::Link;
use super::tables::{AttrKey, AttrRowId, Held};
use super::{Op, OpId, Unit};
use crate::{AsName, Attr};

impl Unit {
    #[inline]
    fn attr_list(&self, op: Link<OpId>) -> impl Iterator<Item = Link<AttrRowId>> {
        std::iter::successors(self.ops.holdings[op.row()].first_attr, |link| self.attrs.next[link.row()])
    }

    #[inline]
    fn attr_row(&self, op: Link<OpId>, key: AttrKey) -> Option<usize> {
        // With columns of one length, a step takes one bounds check.
        let entries = &self.attrs.entries[..];
        let next = &self.attrs.next[..entries.len()];
        let mut link = self.ops.holdings[op.row()].first_attr?;
        while entries[link.row()].0 != key {
            link = next[link.row()]?;
        }
        Some(link.row())
    }

    /// The text of a label in the pool.
    #[inline]
    pub(super) fn held_label(&self, held: Held) -> Option<&[u8]> {
        let (&len, text) = self.pools.labels[held.label_position()?..].split_first()?;
        text.get(..len.into())
    }

    #[inline]
    fn held_value(&self, held: Held) -> Attr {
        held.as_interned().unwrap_or_else(|| self.intern_label(held))
    }

    #[inline(never)]
    fn intern_label(&self, held: Held) -> Attr {
        self.cx.bytes_attr(self.held_label(held).unwrap_or_default())
    }

    /// Makes a row in front of the list that starts at `next`.
    #[inline]
    pub(super) fn new_attr_row(
        &mut self,
        (key, value): (AttrKey, Attr),
        next: Option<Link<AttrRowId>>,
    ) -> Link<AttrRowId> {
        let link = self.attrs.keys.insert();
        self.attrs.entries.push((key, Held::interned(value)));
        self.attrs.next.push(next);
        link
    }

    /// Sets an attribute of `op`, declared or not, by its MLIR name.
    pub fn set_attr(&mut self, op: OpId, name: impl AsName<Attr>, value: Attr) {
        let name = name.text();
        let (slot, op) = (self.op(op).kind().attr_slot(name), self.ops.keys.link(op));
        let key = slot.map_or_else(|| AttrKey::named(self.cx.string_attr(name)), AttrKey::declared);
        match self.attr_row(op, key) {
            Some(row) => self.attrs.entries[row].1 = Held::interned(value),
            None => {
                let first = self.new_attr_row((key, value), self.ops.holdings[op.row()].first_attr);
                self.ops.holdings[op.row()].first_attr = Some(first);
            }
        }
        self.note_new_form(op);
    }

    /// Removes an attribute of `op`, and returns it.
    pub fn remove_attr(&mut self, op: OpId, name: impl AsName<Attr>) -> Option<Attr> {
        let (kind, op) = (self.op(op).kind(), self.ops.keys.link(op));
        let mut previous = None;
        let link = self.attr_list(op).find(|link| {
            let row = link.row();
            let found = self.attrs.entries[row].0.text(&self.cx, kind) == Some(name.text());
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
        Some(self.held_value(self.attrs.entries[link.row()].1))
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
    pub(crate) fn held_rows(self) -> impl Iterator<Item = (AttrKey, Held)> + use<'a> {
        let unit = self.unit();
        unit.attr_list(self.link()).map(|link| unit.attrs.entries[link.row()])
    }

    /// Like [`Op::held_rows`], with every value interned.
    #[inline]
    pub(crate) fn attr_rows(self) -> impl Iterator<Item = (AttrKey, Attr)> + use<'a> {
        self.held_rows().map(move |(key, held)| (key, self.unit().held_value(held)))
    }

    #[inline]
    fn held(self, key: AttrKey) -> Option<Held> {
        self.unit().attr_row(self.link(), key).map(|row| self.unit().attrs.entries[row].1)
    }

    #[inline]
    pub(super) fn attr_by_key(self, key: AttrKey) -> Option<Attr> {
        self.held(key).map(|held| self.unit().held_value(held))
    }

    /// The text of the label in `slot`, if it is in the pool and so needs no escapes.
    #[inline]
    pub(crate) fn plain_label_at(self, slot: usize) -> Option<&'a [u8]> {
        self.unit().held_label(self.held(AttrKey::declared(slot))?)
    }

    /// An attribute, declared or not, by its MLIR name.
    pub fn attr(self, name: impl AsName<Attr>) -> Option<Attr> {
        let name = name.text();
        self.kind().attr_slot(name).map_or_else(|| self.undeclared_attr(name), |slot| self.attr_at(slot))
    }

    fn undeclared_attr(self, name: &str) -> Option<Attr> {
        let is_named = |key: AttrKey| key.slot().is_none() && key.text(self.cx(), self.kind()) == Some(name);
        self.held_rows().find(|&(key, _)| is_named(key))?.1.as_interned()
    }

    /// All attributes, declared or not, in no particular order.
    #[inline]
    pub fn attrs(self) -> impl Iterator<Item = (&'a str, Attr)> {
        let kind = self.kind();
        self.attr_rows().filter_map(move |(key, value)| Some((key.text(self.cx(), kind)?, value)))
    }

    /// The `<{...}>` of an unknown op.
    pub fn properties(self) -> Option<Attr> {
        self.attr_by_key(AttrKey::PROPERTIES)
    }

    #[doc(hidden)]
    pub fn attr_at(self, slot: usize) -> Option<Attr> {
        self.attr_by_key(AttrKey::declared(slot))
    }
}
