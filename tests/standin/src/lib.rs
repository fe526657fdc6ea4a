//! A stand-in for `libcuda.so.1` that interprets PTX. The crate's `README.md` says how to use it and what it checks.
//!
//! `driver` has the API with its contexts and streams, `ptx` turns text into instructions, and `machine` runs them.

mod driver;
mod error;
mod host;
mod machine;
mod memory;
mod ptx;
mod registers;
mod settings;
