//! MLIR as text: the reader, the writer, and what they recall of the text that they have seen.
//!
//! Neither the module that is read, nor an error, nor the bytes that are written depend on the number of threads or on
//! anything in [`recall`].

mod padded;
pub(crate) mod read;
pub(crate) mod recall;
mod value_name;
pub(crate) mod write;
