//! Lowering OpenACC to calls of the runtime, and to OpenMP or plain loops.

pub(crate) mod data;
pub(crate) mod declare;
mod mode;
mod runtime;
pub(crate) mod sanitize;

use mode::{DEVICE_TYPE, MODE_OPTION, Mode};
