//! Lowering OpenACC to calls of the runtime, and to OpenMP or plain loops.

pub(crate) mod arrays;
mod block;
pub(crate) mod data;
pub(crate) mod declare;
pub(crate) mod host;
mod invariant;
mod outline;
mod privatize;
mod runtime;
pub(crate) mod sanitize;
