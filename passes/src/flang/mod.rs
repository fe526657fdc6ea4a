//! What is about flang 22 alone: repairs for the faults of its lowering of OpenACC, and passes on its derived types and
//! globals.

pub(crate) mod analyses;
pub mod constructs;
pub(crate) mod descriptors;
pub(crate) mod recipe_bufferization;
pub(crate) mod repair;
pub(crate) mod scf_bodies;
pub(crate) mod shifts;
pub(crate) mod target_copies;
pub(crate) mod target_memory;

use accolade_dialects::fir::{self, FirType};
use accolade_ir_core::{Context, Type};

/// Whether values of the type are variables, or lead to data.
pub(crate) fn is_variable(cx: &Context, ty: Type) -> bool {
    fir::pointee(cx, ty).is_some() || fir::is_box(cx, ty) || is_boxchar(cx, ty)
}

/// Whether the type is a string's address with its length.
pub(crate) fn is_boxchar(cx: &Context, ty: Type) -> bool {
    matches!(FirType::of(cx, ty), Some(FirType::BoxChar { .. }))
}
