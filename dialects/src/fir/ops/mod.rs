//! The ops of FIR, by subject.

mod arrays;
mod boxes;
mod calls;
mod concurrent;
mod control;
mod coordinates;
mod globals;
mod memory;
mod switches;
mod values;

use std::any::Any;

use accolade_ir_core::schema::OpDef;
use accolade_ir_core::{Op, RegionId, Result, Type};

use crate::common::{VIEW, types_of};

pub use arrays::*;
pub use boxes::*;
pub use calls::*;
pub use concurrent::*;
pub use control::*;
pub use coordinates::*;
pub use globals::*;
pub use memory::*;
pub use switches::*;
pub use values::*;

pub(super) const ALL: &[&[&[OpDef]]] = &[
    arrays::OPS,
    boxes::OPS,
    calls::OPS,
    concurrent::OPS,
    control::OPS,
    coordinates::OPS,
    globals::OPS,
    memory::OPS,
    switches::OPS,
    values::OPS,
];

const OPERANDS_AND_SIGNATURE: &str = " %operands%attrs : %signature";

const VIEW_OF_FIRST_OPERAND: &[&(dyn Any + Sync)] = &[&VIEW];

fn has_volatile_operand(op: Op<'_>) -> bool {
    op.operands().iter().any(|&operand| super::is_volatile(op.cx(), op.ty(operand)))
}

/// Checks that `region` is not empty and takes arguments of the `expected` types, which `what` describes.
fn verify_arguments(op: Op<'_>, region: RegionId, expected: impl Iterator<Item = Type>, what: &str) -> Result<()> {
    op.ensure(op.unit().entry_block(region).is_some(), "needs a block in its region")?;
    op.ensure(
        types_of(op, op.unit().region_arguments(region)).eq(expected),
        format_args!("needs a region that takes {what}"),
    )
}
