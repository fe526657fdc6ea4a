//! The faults that the analysis meets, and their wording.

use accolade_ir_core::{Diagnostic, Severity};
use foldhash::HashSet;

use super::Kind;
use super::logic::{Guard, Premise, Risk, Supposition, Term};
use super::memory::{Flaw, ObjectId};
use super::program::{Program, Site};

/// A finding points at this many of the other variables that have its cause.
const MOST_OTHERS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Problem {
    Leak,
    NeverUnmapped,
    ExitWithoutEnter,
    /// `exit data` of something that only a construct holds.
    ExitInConstruct,
    NotPresent,
    NotAttached,
    OutsideSection,
    PartiallyPresent,
    StaleHost,
    /// The host reads a scalar that a construct assigned its own copy of.
    LostScalar,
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
    Race(Race),
}

/// Where there is one, each has the operator of the `reduction` that mends it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Race {
    /// A scalar takes a value from one iteration to the next.
    Carried(Option<&'static str>),
    Update(Option<&'static str>),
    WorkArray,
    GlobalTemporary,
    Overwrite,
    Dependence,
    NoBarrier,
}

impl Race {
    fn message(self, name: &str) -> String {
        match self {
            Self::Carried(None) => format!("each iteration of a parallel loop needs the `{name}` of the one before"),
            Self::Carried(_) | Self::Update(Some(_)) => {
                format!("the iterations of a parallel loop all update `{name}`")
            }
            Self::Update(None) => format!("several iterations of a parallel loop update the same element of `{name}`"),
            Self::WorkArray => format!("the iterations of a parallel loop all use the same `{name}` as a temporary"),
            Self::GlobalTemporary => {
                format!("this routine uses `{name}` as a temporary, and all its calls in a parallel loop share that")
            }
            Self::Overwrite => {
                format!("the iterations of a parallel loop store different values in the same place in `{name}`")
            }
            Self::Dependence => {
                format!("one iteration of a parallel loop uses an element of `{name}` that another writes")
            }
            Self::NoBarrier => {
                format!("this uses `{name}` while other gangs may still be in an earlier loop that uses it too")
            }
        }
    }

    fn help(self, name: &str) -> String {
        match self {
            Self::Carried(Some(operator)) | Self::Update(Some(operator)) => {
                format!("add `reduction({operator}:{name})` to the loop")
            }
            Self::Carried(None) => {
                format!("give the loop a `reduction` for `{name}`, compute it from the index, or make the loop `seq`")
            }
            Self::Update(None) => "put `!$acc atomic update` before this statement".into(),
            Self::WorkArray => format!("add `private({name})` to the loop"),
            Self::GlobalTemporary => {
                format!("make `{name}` a local variable of the routine, without `save` or an initial value")
            }
            Self::Overwrite => {
                format!("add `private({name})` or a `reduction` to the loop, or let only one iteration store")
            }
            Self::Dependence => "write the results to another array, or make the loop `seq`".into(),
            Self::NoBarrier => "end the construct after that loop and start another, or use `kernels`".into(),
        }
    }
}

impl Problem {
    pub(super) fn of_read(flaw: Flaw, on_device: bool) -> Self {
        match (flaw, on_device) {
            (Flaw::NeverFilled, true) => Self::UninitializedDevice,
            (Flaw::NeverFilled, false) => Self::FetchedUninitialized,
            (Flaw::WrittenOnHost, true) => Self::StaleDevice,
            (Flaw::WrittenOnHost, false) => Self::Overwritten,
            (Flaw::WrittenOnDevice | Flaw::ZeroedOnDevice, true) => Self::SentStale,
            (Flaw::WrittenOnDevice | Flaw::ZeroedOnDevice, false) => Self::StaleHost,
            (Flaw::WrittenPrivately, _) => Self::LostScalar,
        }
    }

    pub(super) fn kind(self) -> Kind {
        match self {
            Self::Leak => Kind::Leak,
            Self::NeverUnmapped => Kind::NeverUnmapped,
            Self::ExitWithoutEnter | Self::ExitInConstruct => Kind::ExitWithoutEnter,
            Self::NotPresent | Self::NotAttached | Self::OutsideSection => Kind::NotPresent,
            Self::PartiallyPresent => Kind::PartiallyPresent,
            Self::StaleHost | Self::SentStale | Self::LostScalar => Kind::StaleHost,
            Self::StaleDevice | Self::Overwritten => Kind::StaleDevice,
            Self::UninitializedDevice | Self::FetchedUninitialized => Kind::UninitializedDevice,
            Self::Deallocated | Self::Reallocated | Self::OutOfScope => Kind::FreedWhileMapped,
            Self::MissingWait(_) => Kind::MissingWait,
            Self::Race(_) => Kind::Race,
        }
    }

    fn message(self, name: &str) -> String {
        match self {
            Self::Leak => format!("`{name}` is mapped here and, on some path, never unmapped"),
            Self::NeverUnmapped => format!("`{name}` is mapped here, and stays so until the program ends"),
            Self::LostScalar => format!("`{name}` is read here, but a compute construct assigned only its own copy"),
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
            Self::Race(race) => race.message(name),
        }
    }

    /// What happened at [`Fault::cause`].
    fn cause(self) -> &'static str {
        match self {
            Self::LostScalar => "no clause names it, so this assigns a first-private copy",
            Self::Leak | Self::NeverUnmapped => "this path leaves without an `exit data`",
            Self::ExitWithoutEnter | Self::NotPresent => "it was last unmapped here",
            Self::StaleHost | Self::SentStale => "the device wrote it here",
            Self::StaleDevice | Self::Overwritten => "the host wrote it here",
            Self::UninitializedDevice | Self::FetchedUninitialized => "the device copy is created here, with no value",
            Self::MissingWait(_) => "the work is queued here",
            Self::Race(_) => "the other access is here",
            _ => "it comes from here",
        }
    }

    fn help(self, name: &str) -> String {
        match self {
            Self::LostScalar => format!("add `copy({name})` to the construct, or a `reduction` to its loop"),
            Self::Leak | Self::NeverUnmapped => {
                format!("add `!$acc exit data delete({name})`, or `copyout`, on every path from here")
            }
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
            Self::Race(race) => race.help(name),
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Fault {
    pub problem: Problem,
    pub at: Site,
    pub object: ObjectId,
    /// The paths that have it, of those on which the event happens.
    pub risk: Risk,
    pub within: Guard,
    /// The variable as the source at `at` names it.
    pub name: String,
    pub cause: Option<Site>,
    pub transfer: Option<Site>,
    pub mapped_at: Option<Site>,
    pub parallel_at: Option<Site>,
    /// A queue and the number of waits for it so far, or a trip count: what faults with one cause have in common.
    pub series: Option<(Term, u32)>,
    /// Whether every path to `at` has it.
    pub is_certain: bool,
    pub premises: Vec<Premise>,
    /// The calls that lead to `at`, outermost first.
    pub calls: Vec<Site>,
}

impl Fault {
    pub(super) fn new(problem: Problem, at: Site, object: ObjectId, risk: Risk) -> Self {
        let (name, cause, transfer, mapped_at, series, premises, calls) = Default::default();
        let (within, parallel_at, is_certain) = (Guard::ALWAYS, None, false);
        Self {
            problem,
            at,
            object,
            risk,
            within,
            name,
            cause,
            transfer,
            mapped_at,
            parallel_at,
            series,
            is_certain,
            premises,
            calls,
        }
    }
}

/// The faults that have one cause.
pub(super) struct Finding {
    first: Fault,
    /// The first of each other variable.
    others: Vec<Fault>,
    names: HashSet<String>,
    objects: HashSet<ObjectId>,
}

impl Finding {
    pub(super) fn new(first: Fault) -> Self {
        let (names, objects) = (HashSet::from_iter([first.name.clone()]), HashSet::from_iter([first.object]));
        Self { first, others: Vec::new(), names, objects }
    }

    pub(super) fn add(&mut self, fault: Fault) {
        if self.names.insert(fault.name.clone()) & self.objects.insert(fault.object) {
            self.others.push(fault);
        }
    }

    pub(super) fn to_diagnostic(&self, program: &Program) -> Diagnostic {
        let Fault { problem, at, ref name, cause, transfer, mapped_at, is_certain, ref premises, ref calls, .. } =
            self.first;
        let names: Vec<_> = self.others.iter().take(MOST_OTHERS).map(|other| format!("`{}`", other.name)).collect();
        let message = match self.others.len() {
            0 => problem.message(name),
            1..=MOST_OTHERS => format!("{}; likewise {}", problem.message(name), names.join(", ")),
            count => {
                format!("{}; likewise {} and {} more", problem.message(name), names.join(", "), count - MOST_OTHERS)
            }
        };
        let mut diagnostic = Diagnostic::error(program.place(at), message)
            .with_severity(if is_certain { Severity::Error } else { Severity::Warning })
            .with_code(problem.kind().name())
            .with_help(problem.help(name));
        let mapped_at = mapped_at.filter(|&site| Some(site) != cause);
        let related = [
            (cause, problem.cause()),
            (transfer, "it is copied here"),
            (mapped_at, "it is mapped here"),
            (self.first.parallel_at, "the iterations of this loop may run at the same time"),
        ];
        let conditions = premises.iter().map(|premise| (Some(premise.site), wording(premise.supposition)));
        for (site, note) in related.into_iter().chain(conditions) {
            diagnostic = site.into_iter().fold(diagnostic, |it, site| it.with_note(program.place(site), note));
        }
        let mut callee = at.procedure;
        for call in calls.iter().rev() {
            let note = format!("`{}` is called from here", program.procedure(callee).name);
            diagnostic = diagnostic.with_note(program.place(*call), note);
            callee = call.procedure;
        }
        for other in
            self.others.iter().take(MOST_OTHERS).filter(|other| program.statement(other.at) != program.statement(at))
        {
            diagnostic = diagnostic.with_note(program.place(other.at), other.problem.message(&other.name));
        }
        diagnostic
    }
}

fn wording(supposition: Supposition) -> &'static str {
    match supposition {
        Supposition::Holds => "if this condition is true",
        Supposition::Fails => "if this condition is false",
        Supposition::Matters => "depending on this condition",
        Supposition::Repeats => "if this loop runs more than once",
        Supposition::OnHost => "if this procedure, which is not among the inputs, works on the host",
        Supposition::MapsNothing => "unless this procedure, which is not among the inputs, maps it",
    }
}
