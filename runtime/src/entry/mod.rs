//! The C entry points. Every address that they are given must be of live storage of the stated size.
//!
//! They call each other only as Rust functions, and share one object file. So when several parts of a process each
//! link a copy, the dynamic linker picks the same copy for all of them, and there is one present table for each device.

mod data_routines;
mod device_routines;
pub(crate) mod free;
mod launch;
mod lowered;
mod queue_routines;
mod sanitizer;
pub(crate) mod signature;
mod team;

pub(crate) use launch::*;
pub(crate) use lowered::*;
pub(crate) use sanitizer::*;
pub(crate) use team::*;
