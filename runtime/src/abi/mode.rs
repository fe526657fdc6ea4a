//! The modes that an object can be built in, and the stamp that records its mode.

use std::fmt;
use std::str::FromStr;

use super::VERSION;

/// The section of an object that holds its [`Mode::stamp`], ended by a NUL.
pub const STAMP_SECTION: &str = ".accolade";

const STAMP_PREFIX: &str = "accolade-object:";

/// Where compute regions run, and on which memory.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub enum Mode {
    /// All cores, sharing the host's memory.
    Multicore,
    /// All cores, with separate copies of the data as on a GPU.
    #[default]
    Discrete,
    /// One thread, sharing the host's memory.
    Serial,
    /// `Discrete`, with the sanitizer's checks.
    Sanitize,
    /// A GPU. The objects also have the code of `Discrete`, for the other devices.
    Gpu,
}

impl Mode {
    /// Every mode.
    pub const ALL: [Mode; 5] = [Mode::Multicore, Mode::Discrete, Mode::Serial, Mode::Sanitize, Mode::Gpu];

    /// The name that options and stamps use.
    pub const fn name(self) -> &'static str {
        match self {
            Mode::Multicore => "multicore",
            Mode::Discrete => "discrete",
            Mode::Serial => "serial",
            Mode::Sanitize => "sanitize",
            Mode::Gpu => "gpu",
        }
    }

    /// Whether compute regions work on the host's memory, so that data clauses have nothing to do.
    pub const fn shares_memory(self) -> bool {
        matches!(self, Mode::Multicore | Mode::Serial)
    }

    /// The text by which an object of this mode presents itself: `accolade-object:VERSION:MODE`.
    pub fn stamp(self) -> String {
        format!("{STAMP_PREFIX}{VERSION}:{self}")
    }

    /// The mode of an object with this stamp.
    pub fn of_stamp(stamp: &str) -> Result<Mode, StampError> {
        let (version, name) = stamp.strip_prefix(STAMP_PREFIX).and_then(|rest| rest.split_once(':')).unzip();
        let mode = name.and_then(|name| name.parse().ok()).filter(|_| version == Some(&VERSION.to_string()));
        mode.ok_or_else(|| StampError(stamp.to_owned()))
    }
}

impl FromStr for Mode {
    type Err = String;

    fn from_str(text: &str) -> Result<Mode, String> {
        let known = Mode::ALL.into_iter().find(|mode| mode.name() == text);
        known.ok_or_else(|| format!("expected one of {}", Mode::ALL.map(Mode::name).join(", ")))
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// The stamp of an object that another release built. It shows as the rest of a sentence about that object.
#[derive(Debug, PartialEq, Eq)]
pub struct StampError(String);

impl fmt::Display for StampError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "was built for another runtime: its stamp is `{}`, and this is version {VERSION}", self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_stamps_of_this_version_are_read() {
        for mode in Mode::ALL {
            assert_eq!(Mode::of_stamp(&mode.stamp()), Ok(mode));
        }
        assert!(Mode::of_stamp("accolade-object:0:serial").is_err() && Mode::of_stamp("").is_err());
    }
}
