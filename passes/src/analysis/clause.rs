//! What the data clauses of a directive mean, and the order in which they act (OpenACC 3.3, section 2.7).

use accolade_dialects::acc::{self, DataClause, DataEntry, DataExit, DefaultClause, Modifiers};
use accolade_dialects::fir::Place;
use accolade_ir_core::{IdSet, Op};

/// A data clause of a directive.
#[derive(Clone, Copy)]
pub(crate) struct Clause<'a> {
    pub(crate) entry: DataEntry<'a>,
    pub(crate) action: Action,
    /// Whether the end of the directive, or of its construct, copies the data to the host.
    pub(crate) copies_out: bool,
    /// How many components lead from a whole variable to what it names, under whichever name.
    pub(crate) depth: usize,
}

/// What a clause does when its directive is met.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    Enter {
        fill: Fill,
        is_structured: bool,
    },
    /// `exit data`.
    Exit {
        copies_out: bool,
        finalize: bool,
    },
    Update {
        to_host: bool,
        if_present: bool,
    },
    Attach {
        is_structured: bool,
    },
    Detach,
    UseDevice {
        if_present: bool,
    },
    /// What a structured [`Action::Enter`] or [`Action::Attach`] does at the end of its construct.
    Close {
        copies_out: bool,
    },
    /// Moves and holds nothing: `deviceptr`, `link`, and a look-up for another op.
    Nothing,
}

/// What an entry does about data that is absent. Of two clauses on one variable, the earlier here decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fill {
    Copy,
    Zero,
    Nothing,
    /// `present`.
    Fail,
    /// `no_create`, and a variable that a visible clause covers. That clause mapped nothing if its `if` was false.
    Skip,
}

/// The clauses of a directive, each once, in the order of their [ranks](Clause::rank).
pub(crate) fn clauses(directive: Op<'_>) -> Vec<Clause<'_>> {
    let mut seen = IdSet::default();
    let operands = acc::data_operands(directive).iter().filter(|&&operand| seen.insert(operand));
    let entries = operands.filter_map(|&operand| DataEntry::defining(directive.unit(), operand));
    let mut clauses: Vec<_> = entries.map(|entry| Clause::of(entry, directive)).collect();
    clauses.sort_by_key(Clause::rank);
    clauses
}

impl<'a> Clause<'a> {
    fn of(entry: DataEntry<'a>, directive: Op<'_>) -> Self {
        let has_exit = |kind| entry.exits().any(|exit| exit.kind() == kind);
        let (copies_out, is_structured) = (has_exit(DataExit::COPYOUT), !directive.is::<acc::EnterData>());
        let finalize = directive.cast().is_some_and(acc::ExitData::finalize);
        let if_present = directive.cast().is_some_and(acc::Update::if_present)
            || directive.cast().is_some_and(acc::HostData::if_present);
        let is_zeroed = has_modifier(entry, Modifiers::ZERO)
            || matches!(entry.clause(), DataClause::CreateZero | DataClause::CopyoutZero);
        let enter = |fill| Action::Enter { fill, is_structured };
        let action = match entry.kind() {
            kind if kind == DataEntry::DEVICEPTR || entry.clause() == DataClause::Link => Action::Nothing,
            kind if kind == DataEntry::COPYIN => enter(Fill::Copy),
            kind if kind == DataEntry::CREATE || kind == DataEntry::DEVICE_RESIDENT => {
                enter(if is_zeroed { Fill::Zero } else { Fill::Nothing })
            }
            kind if kind == DataEntry::PRESENT => {
                enter(if entry.implicit() && !has_default_present(directive) { Fill::Skip } else { Fill::Fail })
            }
            kind if kind == DataEntry::NOCREATE => enter(Fill::Skip),
            kind if kind == DataEntry::ATTACH => Action::Attach { is_structured },
            kind if kind == DataEntry::USE_DEVICE => Action::UseDevice { if_present },
            kind if kind == DataEntry::UPDATE_DEVICE => Action::Update { to_host: false, if_present },
            _ if has_exit(DataExit::UPDATE_HOST) => Action::Update { to_host: true, if_present },
            _ if has_exit(DataExit::DETACH) => Action::Detach,
            _ if entry.exits().next().is_some() => Action::Exit { copies_out, finalize },
            _ => Action::Nothing,
        };
        Self { entry, action, copies_out, depth: Place::of(entry.unit(), entry.var()).components().count() }
    }

    /// A component can attach only to a parent that is present, and to data that is, so it comes after both and leaves
    /// before them. A clause that is content with what is present comes after those that may put it there.
    pub(crate) fn rank(&self) -> impl Ord + use<> {
        let is_last = matches!(self.action, Action::Attach { .. } | Action::UseDevice { .. }) || self.is_covered();
        let depth = self.depth as isize;
        let is_leaving = matches!(self.action, Action::Exit { .. } | Action::Detach);
        (is_last, if is_leaving { -depth } else { depth }, self.accepts_part())
    }

    /// Whether the compiler added it for a variable that another clause names, which decides what moves.
    pub(crate) fn is_covered(&self) -> bool {
        self.entry.kind() == DataEntry::PRESENT && matches!(self.action, Action::Enter { fill: Fill::Skip, .. })
    }

    /// Whether it is content with a variable of which only a part is present.
    pub(crate) fn accepts_part(&self) -> bool {
        self.entry.implicit()
            || matches!(self.action, Action::Enter { fill: Fill::Skip, .. } | Action::UseDevice { .. })
    }

    /// The clause's name for messages.
    pub(crate) fn keyword(&self) -> &'static str {
        match (self.action, self.entry.clause()) {
            (Action::Update { to_host: true, .. }, _) => "update self",
            (Action::Update { .. }, _) => "update device",
            (Action::Exit { copies_out: true, .. }, _) => "copyout",
            (Action::Exit { .. }, _) => "delete",
            (_, DataClause::Reduction) => "copy",
            (_, clause) => clause.source_name(),
        }
    }
}

/// Whether the entry op of a clause, or one of its exit ops, has a modifier.
pub(crate) fn has_modifier(entry: DataEntry<'_>, modifier: Modifiers) -> bool {
    entry.exits().map(DataExit::modifiers).chain([entry.modifiers()]).any(|modifiers| modifiers.contains(modifier))
}

fn has_default_present(construct: Op<'_>) -> bool {
    acc::visible_default(construct) == Some(DefaultClause::Present)
}
