//! Reading one op and changing it, in any order.

use std::marker::PhantomData;

use crate::schema::View;
use crate::{AsName, Attr, Builder, Context, OpId, Point, Result, Unit, ValueId};

/// An op of the kind or family `V`, with the right to change its unit.
///
/// A view borrows its unit, so none can be kept across an edit. An editor keeps only the op's id, and
/// [makes a view](Editor::view) whenever it is asked.
pub struct Editor<'a, V> {
    /// Stands before the op.
    builder: Builder<'a>,
    id: OpId,
    view: PhantomData<V>,
}

impl<'a, V: View<'static>> Editor<'a, V> {
    /// The editor of the op `id`, which must be a `V`.
    pub fn new(cx: &'a Context, unit: &'a mut Unit, id: OpId) -> Self {
        Self { builder: Builder::new(cx, unit, Point::Before(id)), id, view: PhantomData }
    }

    /// The op as it is now.
    pub fn view(&self) -> V::Of<'_> {
        self.builder.view(self.id)
    }

    /// The id of the op.
    pub fn id(&self) -> OpId {
        self.id
    }

    /// The context, which does not borrow the editor.
    pub fn cx(&self) -> &'a Context {
        self.builder.cx()
    }

    /// The unit that holds the op.
    pub fn unit(&self) -> &Unit {
        &self.builder
    }

    /// A builder just before the op, with its location. It can also make any other edit of the unit.
    pub fn before(&mut self) -> Builder<'_> {
        self.builder.at(Point::Before(self.id))
    }

    /// A builder just after the op, with its location.
    pub fn after(&mut self) -> Builder<'_> {
        self.builder.at(Point::After(self.id))
    }

    /// Sets an attribute of the op.
    pub fn set_attr(&mut self, name: impl AsName<Attr>, value: Attr) {
        self.builder.set_attr(self.id, name, value);
    }

    /// Removes an attribute of the op, and returns the value that it had.
    pub fn remove_attr(&mut self, name: impl AsName<Attr>) -> Option<Attr> {
        self.builder.remove_attr(self.id, name)
    }

    /// Replaces the operands of one group.
    pub fn set_operands(&mut self, group: impl AsName<ValueId>, values: &[ValueId]) {
        self.builder.set_operand_group(self.id, group, values);
    }

    /// Erases the op, and has the users of its results use `values`.
    pub fn replace(mut self, values: &[ValueId]) {
        self.builder.replace_op(self.id, values);
    }

    /// Erases the op, whose results must have no uses.
    pub fn erase(mut self) {
        self.builder.erase(self.id);
    }
}

impl Unit {
    /// Calls `edit` for each op of the kind or family `V`, in the order of the text. An op that an earlier call erased
    /// is left out, and so is one that a call added.
    ///
    /// # Errors
    /// The first of `edit`.
    pub fn edit_each<V: View<'static>>(&mut self, edit: impl FnMut(Editor<'_, V>) -> Result<()>) -> Result<()> {
        let ops = self.find_all::<V::Of<'_>>();
        self.edit_listed(&ops, edit)
    }

    /// Like [`Unit::edit_each`], for `ops`, each of which must be a `V`.
    ///
    /// # Errors
    /// The first of `edit`.
    pub fn edit_listed<V: View<'static>>(
        &mut self,
        ops: &[OpId],
        mut edit: impl FnMut(Editor<'_, V>) -> Result<()>,
    ) -> Result<()> {
        let cx = self.cx().clone();
        ops.iter().try_for_each(|&op| if self.contains(op) { edit(Editor::new(&cx, self, op)) } else { Ok(()) })
    }
}
