//! Lowering OpenACC to calls of the runtime, and to OpenMP or plain loops.

pub(crate) mod data;
pub(crate) mod declare;
pub(crate) mod host;
mod mode;
mod runtime;
pub(crate) mod sanitize;

use crate::analysis::schedule::DEVICE_TYPE;
use mode::{MODE_OPTION, Mode};
