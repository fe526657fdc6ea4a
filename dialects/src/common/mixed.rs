//! Lists that mix constants and values, such as `[%n, 4]`.
//!
//! An op keeps such a list as a dense array in which a marker stands for each value, and an operand group of the
//! values.

use accolade_ir_core::schema::{AttrKind, DenseArray};
use accolade_ir_core::{Op, OpState, Reader, Result, Type, Writer};

/// Where an op keeps one list.
#[derive(Clone, Copy)]
pub(crate) struct Mixed {
    group: &'static str,
    attr: &'static str,
    /// The type of the array's elements, whose least value is the marker.
    element: Type,
}

impl Mixed {
    pub(crate) const fn of_i64(group: &'static str, attr: &'static str) -> Self {
        Self { group, attr, element: Type::I64 }
    }

    pub(crate) const fn of_i32(group: &'static str, attr: &'static str) -> Self {
        Self { group, attr, element: Type::I32 }
    }

    pub(crate) const fn attr(self) -> &'static str {
        self.attr
    }

    fn marker(self) -> i64 {
        if self.element == Type::I32 { i32::MIN.into() } else { i64::MIN }
    }

    /// The items of the list; `None` for each value.
    pub(crate) fn items(self, op: Op<'_>) -> impl ExactSizeIterator<Item = Option<i64>> {
        let array = op.attr(self.attr);
        let items =
            array.and_then(|array| DenseArray::<64>::get(op.cx(), array).or(DenseArray::<32>::get(op.cx(), array)));
        items.unwrap_or_default().iter().map(move |&item| (item != self.marker()).then_some(item))
    }

    /// Reads the list between two brackets, and returns its length.
    pub(crate) fn read(self, r: &mut Reader<'_>, state: &mut OpState, open: &str, close: &str) -> Result<usize> {
        let items = r.list(open, close, |r| match r.peek() {
            b'%' => r.operand().map(|value| state.add_operands(self.group, [value])).map(|()| self.marker()),
            _ if self.element == Type::I32 => r.integer::<i32>().map(i64::from),
            _ => r.integer(),
        })?;
        state.set_attr(self.attr, r.cx().dense_array_attr(self.element, items.iter().copied()));
        Ok(items.len())
    }

    /// Makes the list `length` times one constant.
    pub(crate) fn fill(self, r: &Reader<'_>, state: &mut OpState, constant: i64, length: usize) {
        state.set_attr(self.attr, r.cx().dense_array_attr(self.element, std::iter::repeat_n(constant, length)));
    }

    pub(crate) fn write(self, w: &mut Writer<'_>, op: Op<'_>, open: &str, close: &str) {
        let mut values = op.operand_group(self.group).iter();
        w.text(open).list(self.items(op), |w, item| match item {
            Some(constant) => w.int(constant),
            None => values.next().into_iter().fold(w, |w, &value| w.value(value)),
        });
        w.text(close);
    }

    /// Checks that the list has `length` items, and an operand for each marker.
    pub(crate) fn verify(self, op: Op<'_>, length: usize) -> Result<()> {
        let (attr, markers) = (self.attr, self.items(op).filter(Option::is_none).count());
        op.ensure(self.items(op).len() == length, format_args!("needs {length} items in `{attr}`"))?;
        op.ensure(op.operand_group(self.group).len() == markers, format_args!("needs {markers} operands for `{attr}`"))
    }
}

/// The piece of syntax `$name` for a [`Mixed`] constant, in square brackets.
macro_rules! mixed_piece {
    ($name:literal, $list:expr) => {
        accolade_ir_core::schema::Custom::new(
            $name,
            |r, state| $list.read(r, state, "[", "]").map(drop),
            |w, op| $list.write(w, op, "[", "]"),
        )
        .spells(const { &[$list.attr()] })
    };
}
pub(crate) use mixed_piece;
