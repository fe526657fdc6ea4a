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

/// The attribute that a text in our own code spells.
fn own_attr(cx: &accolade_ir_core::Context, text: &str) -> accolade_ir_core::Attr {
    cx.parse_attr(text).expect("the text is one of ours")
}
