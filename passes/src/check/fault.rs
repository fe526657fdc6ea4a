//! The faults that the analysis meets, and their wording.

use accolade_ir_core::Diagnostic;

use super::Kind;
use super::program::{Program, Site};
use super::storage::{Defect, Flaw, ObjectId, Queued};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Problem {
    Leak,
    ExitWithoutEnter,
    /// `exit data` of something that only a construct holds.
    ExitInConstruct,
    NotPresent,
    NotAttached,
    OutsideSection,
    PartiallyPresent,
    StaleHost,
    StaleDevice,
    /// The host reads what a transfer brought from a stale device copy.
    Overwritten,
    /// The device reads what a transfer brought from a stale host copy.
    SentStale,
    UninitializedDevice,
    /// The host reads what a transfer brought from device memory that nothing filled.
    FetchedUninitialized,
    Deallocated,
    Reallocated,
    OutOfScope,
    /// With the number of the queue, if it is a known one.
    MissingWait(Option<i64>),
}

impl Problem {
    pub(super) fn kind(self) -> Kind {
        match self {
            Self::Leak => Kind::Leak,
            Self::ExitWithoutEnter | Self::ExitInConstruct => Kind::ExitWithoutEnter,
            Self::NotPresent | Self::NotAttached | Self::OutsideSection => Kind::NotPresent,
            Self::PartiallyPresent => Kind::PartiallyPresent,
            Self::StaleHost | Self::SentStale => Kind::StaleHost,
            Self::StaleDevice | Self::Overwritten => Kind::StaleDevice,
            Self::UninitializedDevice | Self::FetchedUninitialized => Kind::UninitializedDevice,
            Self::Deallocated | Self::Reallocated | Self::OutOfScope => Kind::FreedWhileMapped,
            Self::MissingWait(_) => Kind::MissingWait,
        }
    }

    fn message(self, name: &str) -> String {
        match self {
            Self::Leak => format!("`{name}` is mapped here and, on some path, never unmapped"),
            Self::ExitWithoutEnter => format!("`{name}` is unmapped here, but it is not on the device"),
            Self::ExitInConstruct => format!("`{name}` is unmapped here, but no `enter data` mapped it"),
            Self::NotPresent => format!("`{name}` is not on the device"),
            Self::NotAttached => format!("`{name}` is not attached to the device copy of its parent"),
            Self::OutsideSection => format!("the device uses elements of `{name}` that are not mapped"),
            Self::PartiallyPresent => format!("only a part of `{name}` is on the device"),
            Self::StaleHost => format!("the host reads `{name}`, but its newest value was left on the device"),
            Self::StaleDevice => format!("the device reads `{name}`, but its newest value is on the host"),
            Self::Overwritten => format!("the host reads `{name}` after an older device copy overwrote it"),
            Self::SentStale => format!("the device reads `{name}`, which was copied from an outdated host copy"),
            Self::UninitializedDevice => format!("the device reads `{name}` before anything fills its device copy"),
            Self::FetchedUninitialized => {
                format!("the host reads `{name}`, copied from device memory that nothing filled")
            }
            Self::Deallocated => format!("`{name}` is deallocated while it is still on the device"),
            Self::Reallocated => format!("this assignment reallocates `{name}` while it is still on the device"),
            Self::OutOfScope => format!("`{name}` goes out of scope while it is still on the device"),
            Self::MissingWait(_) => format!("`{name}` is used while asynchronous work on it may still be running"),
        }
    }

    /// What happened at [`Fault::cause`].
    fn cause(self) -> &'static str {
        match self {
            Self::Leak => "this path leaves without an `exit data`",
            Self::ExitWithoutEnter | Self::NotPresent => "it was last unmapped here",
            Self::StaleHost | Self::SentStale => "the device wrote it here",
            Self::StaleDevice | Self::Overwritten => "the host wrote it here",
            Self::UninitializedDevice | Self::FetchedUninitialized => "the device copy is created here, with no value",
            Self::MissingWait(_) => "the work is queued here",
            _ => "it comes from here",
        }
    }

    fn help(self, name: &str) -> String {
        match self {
            Self::Leak => format!("add `!$acc exit data delete({name})`, or `copyout`, on every path from here"),
            Self::ExitWithoutEnter | Self::ExitInConstruct => {
                format!("pair it with an `!$acc enter data copyin({name})`, or remove it")
            }
            Self::NotPresent => format!("add `!$acc enter data copyin({name})`, or `create`, before this"),
            Self::NotAttached => format!("add `!$acc enter data attach({name})` after the parent is mapped or updated"),
            Self::OutsideSection => format!("widen the mapped section, or map all of it with `copy({name})`"),
            Self::PartiallyPresent => "map the larger section first, or name only the part that is mapped".into(),
            Self::StaleHost | Self::SentStale => {
                format!("add `!$acc update self({name})` after the device writes it, or unmap it with `copyout`")
            }
            Self::StaleDevice | Self::Overwritten => {
                format!("add `!$acc update device({name})` after the host writes it")
            }
            Self::UninitializedDevice | Self::FetchedUninitialized => {
                format!("add `!$acc update device({name})` once the host has its value, or map it with `copyin`")
            }
            Self::Deallocated | Self::Reallocated | Self::OutOfScope => {
                format!("add `!$acc exit data delete({name})` before this")
            }
            Self::MissingWait(Some(queue)) => format!("add `!$acc wait({queue})` before this"),
            Self::MissingWait(None) => "add `!$acc wait` before this".into(),
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Fault {
    pub problem: Problem,
    pub at: Site,
    pub object: ObjectId,
    /// The variable as the source at `at` names it.
    pub name: String,
    pub cause: Option<Site>,
    pub transfer: Option<Site>,
    pub mapped_at: Option<Site>,
    /// The calls that lead to `at`, outermost first.
    pub calls: Vec<Site>,
}

impl Fault {
    pub(super) fn new(problem: Problem, at: Site, object: ObjectId, name: impl Into<String>) -> Self {
        Self { problem, at, object, name: name.into(), cause: None, transfer: None, mapped_at: None, calls: Vec::new() }
    }

    pub(super) fn flawed_read(defect: &Defect, on_device: bool, at: Site, object: ObjectId, name: String) -> Self {
        let problem = match (defect.flaw, on_device) {
            (Flaw::NeverFilled, true) => Problem::UninitializedDevice,
            (Flaw::NeverFilled, false) => Problem::FetchedUninitialized,
            (Flaw::WrittenOnHost, true) => Problem::StaleDevice,
            (Flaw::WrittenOnHost, false) => Problem::Overwritten,
            (Flaw::WrittenOnDevice, true) => Problem::SentStale,
            (Flaw::WrittenOnDevice, false) => Problem::StaleHost,
        };
        Self { cause: defect.cause, transfer: defect.carried_by, ..Self::new(problem, at, object, name) }
    }

    pub(super) fn missing_wait(queued: &Queued, at: Site, object: ObjectId, name: impl Into<String>) -> Self {
        let queue = queued.queues[0].as_constant().filter(|&queue| queue >= 0);
        Self { cause: Some(queued.site), ..Self::new(Problem::MissingWait(queue), at, object, name) }
    }

    #[must_use]
    pub(super) fn caused_by(self, cause: Option<Site>) -> Self {
        Self { cause, ..self }
    }

    #[must_use]
    pub(super) fn mapped_at(self, mapped_at: Option<Site>) -> Self {
        Self { mapped_at, ..self }
    }

    pub(super) fn to_diagnostic(&self, program: &Program) -> Diagnostic {
        let (problem, name) = (self.problem, &self.name);
        let mut diagnostic = Diagnostic::error(program.place(self.at), problem.message(name))
            .with_code(problem.kind().name())
            .with_help(problem.help(name));
        let mapped_at = self.mapped_at.filter(|&site| Some(site) != self.cause);
        let related =
            [(self.cause, problem.cause()), (self.transfer, "it is copied here"), (mapped_at, "it is mapped here")];
        for (site, note) in related {
            if let Some(site) = site {
                diagnostic = diagnostic.with_note(program.place(site), note);
            }
        }
        let mut callee = self.at.procedure;
        for call in self.calls.iter().rev() {
            let note = format!("`{}` is called from here", program.procedure(callee).name);
            diagnostic = diagnostic.with_note(program.place(*call), note);
            callee = call.procedure;
        }
        diagnostic
    }
}
