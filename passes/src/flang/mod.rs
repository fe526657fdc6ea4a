//! What is about flang 22 alone: building constructs in its IR, repairs for the faults of its own lowering of OpenACC,
//! and passes on its derived types and globals.

pub(crate) mod analyses;
pub mod constructs;
pub(crate) mod descriptors;
pub(crate) mod do_variables;
pub(crate) mod private_copies;
pub(crate) mod recipe_bufferization;
pub(crate) mod repair;
pub(crate) mod scf_bodies;
pub(crate) mod shifts;
pub(crate) mod target_copies;
pub(crate) mod target_memory;
