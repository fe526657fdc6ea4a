//! Faults of the running program, in the kinds and the short format of `accolade check`.

use std::fmt;
use std::io::Write;

use crate::memory::Span;
use crate::site::{Site, Text};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub(crate) enum Kind {
    Leak,
    NeverUnmapped,
    ExitWithoutEnter,
    NotPresent,
    PartiallyPresent,
    StaleHost,
    StaleDevice,
    UninitializedDevice,
    FreedWhileMapped,
    MissingWait,
    Race,
    OutOfMemory,
    InvalidArgument,
    /// A device or its driver has refused something.
    Device,
    KernelFault,
    /// A kernel has ended the program with this status. The message is all that it prints.
    Stop(i32),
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
            Kind::NeverUnmapped => "never-unmapped",
            Kind::Race => "race",
            Kind::OutOfMemory => "out-of-memory",
            Kind::InvalidArgument => "invalid-argument",
            Kind::Device => "device",
            Kind::KernelFault => "kernel-fault",
            Kind::Stop(_) => "stop",
        }
    }

    /// Whether the present table helps to understand it.
    pub(crate) fn concerns_data(self) -> bool {
        !matches!(self, Kind::Device | Kind::KernelFault | Kind::Stop(_))
    }
}

#[derive(Debug)]
pub(crate) struct Finding {
    pub(crate) kind: Kind,
    pub(crate) site: Site,
    pub(crate) message: String,
    notes: Vec<(Site, String)>,
    /// The name and the storage of the variable at fault.
    pub(crate) subject: Option<(Text, Span)>,
}

impl Finding {
    pub(crate) fn new(kind: Kind, site: Site, message: impl Into<String>) -> Finding {
        Finding { kind, site, message: message.into(), notes: Vec::new(), subject: None }
    }

    pub(crate) fn about(self, name: Text, storage: Span) -> Finding {
        Finding { subject: Some((name, storage)), ..self }
    }

    /// Adds another place that the reader needs to see.
    pub(crate) fn note(mut self, site: Site, message: impl Into<String>) -> Finding {
        self.notes.push((site, message.into()));
        self
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: error[{}]: {}", self.site, self.kind.name(), self.message)?;
        self.notes.iter().try_for_each(|(site, note)| write!(f, "\n{site}: note: {note}"))
    }
}

/// Writes a line to standard error in one piece, so that threads and MPI ranks do not interleave.
pub(crate) fn log(line: impl fmt::Display) {
    // A closed standard error must not end the program.
    let _ = std::io::stderr().write_all(format!("{line}\n").as_bytes());
}
