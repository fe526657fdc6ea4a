//! Reading the marks that one lowering leaves for another, and those for a GPU, which the lowering of data must also know.

use accolade_ir_core::{Attr, Name, Op};

/// What the symbol of each kernel starts with.
pub const KERNEL_PREFIX: &str = "accolade_kernel_";

/// Marks a twin.
pub(super) const TWIN: Name<Attr> = Name::new("accolade.twin");
/// Marks a top-level op that belongs to the device. On the copy of a routine, it gives the symbol that it is to have.
pub(super) const DEVICE: Name<Attr> = Name::new("accolade.device");
/// Marks a kernel, and gives its number of lanes.
pub(super) const LANES: Name<Attr> = Name::new("accolade.lanes");

pub(super) fn is_marked(op: Op<'_>, mark: Name<Attr>) -> bool {
    op.attr(mark).is_some()
}

pub(super) fn number(op: Op<'_>, mark: Name<Attr>) -> Option<i64> {
    op.cx().as_int(op.attr(mark)?)
}
