//! The `toy` dialect: cells on the heap, and four ops on them.

use accolade_ir_core::schema::{Constraint, Dialect, One, Optional, Str};
use accolade_ir_core::{DialectType, Reader, Result, Type, Writer, ops};

/// `!toy.cell<T>`: the address of one `T`.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Cell(pub Type);

impl DialectType for Cell {
    fn write(&self, _: Type, w: &mut Writer<'_>) {
        w.text("!toy.cell<").ty(self.0).text(">");
    }
}

fn read_cell(r: &mut Reader<'_>) -> Result<Type> {
    let content = r.enclosed("<", ">", Reader::ty)?;
    Ok(r.cx().dialect_type(Cell(content)))
}

const CELL: Constraint = Constraint::new("a cell", |cx, ty| cx.type_as::<Cell>(ty).is_some());

ops! {
    /// makes a cell, which may have a name in the source.
    New = "toy.new" {
        results { cell: One = CELL }
        attrs { label: Optional<Str> }
        .format("{ $label}%attrs : %type(cell)")
    }

    /// frees a cell.
    Free = "toy.free" {
        operands { cell: One = CELL }
        .format(" $cell%attrs : %type(cell)")
    }

    /// reads a cell.
    Get = "toy.get" {
        operands { cell: One = CELL }
        results { value: One }
        .format(" $cell%attrs : %type(cell) -> %type(value)")
    }

    /// writes a cell.
    Set = "toy.set" {
        operands { cell: One = CELL, value: One }
        .format(" $cell, $value%attrs : %type(cell), %type(value)")
    }
}

pub(crate) fn dialect() -> Dialect {
    Dialect::new("toy").complete().ops(OPS).types(&[("cell", read_cell)])
}
