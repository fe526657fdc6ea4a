//! Repairs for the faults of flang 22's lowering of OpenACC.

pub(crate) mod loops;
pub(crate) mod private_uses;
pub(crate) mod recipes;
