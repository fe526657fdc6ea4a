//! Lowering OpenACC to calls of the runtime, and to OpenMP or plain loops.

pub(crate) mod compute;
pub(crate) mod data;
pub(crate) mod declare;
mod mode;
pub(crate) mod pipelines;
mod runtime;
pub(crate) mod sanitize;

use crate::analysis::schedule::DEVICE_TYPE;
use mode::{MODE_OPTION, Mode};
