//! Sizes and alignments of aggregates.

use accolade_ir_core::{Context, Type};

use crate::dlti::DataLayout;

/// The size of a type, which is a multiple of its alignment.
#[derive(Clone, Copy)]
pub(crate) struct Footprint {
    pub(crate) size: u64,
    pub(crate) align: u64,
}

impl Footprint {
    /// That of a builtin number or vector.
    pub(crate) fn of_builtin(cx: &Context, layout: &DataLayout, ty: Type) -> Option<Self> {
        Some(Self { size: layout.size(cx, ty)?, align: layout.align(cx, ty)? })
    }

    pub(crate) fn of_pointer(layout: &DataLayout) -> Self {
        Self { size: layout.pointer_size(), align: layout.pointer_align() }
    }

    /// That of a C struct, or `None` if a member has none.
    pub(crate) fn of_struct(members: impl IntoIterator<Item = Option<Self>>, is_packed: bool) -> Option<Self> {
        let (mut end, mut align) = (0_u64, 1);
        for member in members {
            let member_align = if is_packed { 1 } else { member?.align };
            end = end.checked_next_multiple_of(member_align)?.checked_add(member?.size)?;
            align = align.max(member_align);
        }
        Some(Self { size: end.checked_next_multiple_of(align)?, align })
    }

    /// That of an array of `count` elements.
    pub(crate) fn times(self, count: impl TryInto<u64>) -> Option<Self> {
        Some(Self { size: self.size.checked_mul(count.try_into().ok()?)?, ..self })
    }
}
