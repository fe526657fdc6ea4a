//! The files that a compiler driver installs for the programs it builds.

mod fortran;

pub use fortran::{include_file, module_source};

/// The runtime as a static library, to be linked as `libaccolade_rt.a`.
pub static LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/libaccolade_rt.a"));

/// The C header `openacc.h`.
pub const C_HEADER: &str = include_str!("../../include/openacc.h");
