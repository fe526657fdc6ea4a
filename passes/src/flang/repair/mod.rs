//! Repairs for the faults of flang's own lowering of OpenACC.

pub(crate) mod implicit_clauses;
pub(crate) mod loops;
pub(crate) mod private_uses;
pub(crate) mod recipes;
