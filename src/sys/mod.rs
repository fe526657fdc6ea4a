//! What the commands need of the system: files, threads and flang.

pub(crate) mod output;
pub(crate) mod temporary;
pub(crate) mod threads;
pub(crate) mod toolchain;
