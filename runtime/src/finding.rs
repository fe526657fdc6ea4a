//! Faults of the running program, in the kinds and the short format of `accolade check`.

use std::fmt;
use std::io::Write;

use crate::memory::Span;
use crate::site::{Site, Text};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub(crate) enum Kind {
    Leak,
    ExitWithoutEnter,
    NotPresent,
    PartiallyPresent,
    StaleHost,
    StaleDevice,
    UninitializedDevice,
    FreedWhileMapped,
    MissingWait,
    OutOfMemory,
    InvalidArgument,
}

impl Kind {
    fn name(self) -> &'static str {
        match self {
            Kind::Leak => "leak",
            Kind::ExitWithoutEnter => "exit-without-enter",
            Kind::NotPresent => "not-present",
            Kind::PartiallyPresent => "partially-present",
            Kind::StaleHost => "stale-host",
            Kind::StaleDevice => "stale-device",
            Kind::UninitializedDevice => "uninitialized-device",
            Kind::FreedWhileMapped => "freed-while-mapped",
            Kind::MissingWait => "missing-wait",
            Kind::OutOfMemory => "out-of-memory",
            Kind::InvalidArgument => "invalid-argument",
        }
    }
}

#[derive(Debug)]
pub(crate) struct Finding {
    pub(crate) kind: Kind,
    pub(crate) site: Site,
    message: String,
    note: Option<(Site, String)>,
    /// The name and the storage of the variable at fault.
    pub(crate) subject: Option<(Text, Span)>,
}

impl Finding {
    pub(crate) fn new(kind: Kind, site: Site, message: impl Into<String>) -> Finding {
        Finding { kind, site, message: message.into(), note: None, subject: None }
    }

    pub(crate) fn about(self, name: Text, storage: Span) -> Finding {
        Finding { subject: Some((name, storage)), ..self }
    }

    /// Adds the other place that the reader needs to see.
    pub(crate) fn note(self, site: Site, message: impl Into<String>) -> Finding {
        Finding { note: Some((site, message.into())), ..self }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: error[{}]: {}", self.site, self.kind.name(), self.message)?;
        self.note.iter().try_for_each(|(site, note)| write!(f, "\n{site}: note: {note}"))
    }
}

/// Writes a line to standard error in one piece, so that threads and MPI ranks do not interleave.
pub(crate) fn log(line: impl fmt::Display) {
    // A closed standard error must not end the program.
    let _ = std::io::stderr().write_all(format!("{line}\n").as_bytes());
}
