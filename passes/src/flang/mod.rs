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
