//! The declarations of the ops, by subject.

pub(super) mod intrinsics;
pub(super) mod ordered;
pub(super) mod values;
pub(super) mod variables;
