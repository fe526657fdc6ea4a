//! Where compute regions run, and on which memory.

use std::fmt;
use std::str::FromStr;

use crate::{Options, PipelineError};

pub(super) const MODE_OPTION: (&str, &str) = ("mode", "multicore (the default), discrete, serial or sanitize");

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub(super) enum Mode {
    #[default]
    Multicore,
    Discrete,
    Serial,
    /// `Discrete`, with the sanitizer's checks.
    Sanitize,
}

const NAMES: [(Mode, &str); 4] = [
    (Mode::Multicore, "multicore"),
    (Mode::Discrete, "discrete"),
    (Mode::Serial, "serial"),
    (Mode::Sanitize, "sanitize"),
];

impl Mode {
    /// The mode that a pass's [`MODE_OPTION`] names.
    pub(super) fn of(options: &Options<'_>) -> Result<Mode, PipelineError> {
        Ok(options.value(MODE_OPTION.0)?.unwrap_or_default())
    }

    pub(super) fn shares_memory(self) -> bool {
        matches!(self, Mode::Multicore | Mode::Serial)
    }
}

impl FromStr for Mode {
    type Err = String;

    fn from_str(text: &str) -> Result<Mode, String> {
        let known = NAMES.iter().find(|(_, name)| *name == text);
        known.map(|(mode, _)| *mode).ok_or_else(|| format!("expected {}", MODE_OPTION.1))
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(NAMES[*self as usize].1)
    }
}
