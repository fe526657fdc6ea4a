//! Lowering OpenACC to calls of the runtime, and to threads, kernels or plain loops.

pub(crate) mod arrays;
mod block;
pub(crate) mod data;
pub(crate) mod declare;
pub mod gpu;
pub(crate) mod host;
mod invariant;
mod marks;
mod outline;
mod privatize;
mod runtime;
pub(crate) mod sanitize;
