//! What is about flang 22 alone: repairs for the faults of its lowering of OpenACC, and passes on its derived types and globals.

pub(crate) mod default_init;
pub(crate) mod loops;
pub(crate) mod private_uses;
pub(crate) mod recipe_bufferization;
pub(crate) mod recipes;
pub(crate) mod scf_bodies;
pub(crate) mod type_descriptors;
pub(crate) mod unused_globals;
