//! How much of a program the analysis followed, and where it lost track.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use accolade_ir_core::Place;

use super::program::{Program, Site};
use crate::analysis::summary::Event;

/// Why the analysis knows less after some place than a run would.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reason {
    Missing(String),
    Assumed(String),
    /// The variable that is passed.
    Lent(String),
    UnknownCallee,
    Finalization(String),
    Recursion(String),
    OutOfWork(String),
    OnePass,
    UnknownCaller(String),
    UnknownMemory(String),
    UnknownPresence(String),
    Undecided(String),
    DeviceSwitch,
    Unreached,
}

impl Reason {
    fn name(&self) -> &'static str {
        match self {
            Self::Missing(_) | Self::Assumed(_) | Self::Lent(_) => "missing-procedure",
            Self::UnknownCallee | Self::Finalization(_) => "unknown-callee",
            Self::Recursion(_) => "recursion",
            Self::OutOfWork(_) | Self::OnePass => "out-of-work",
            Self::UnknownCaller(_) => "unknown-caller",
            Self::UnknownMemory(_) | Self::UnknownPresence(_) | Self::DeviceSwitch => "unknown-data",
            Self::Undecided(_) => "unknown-condition",
            Self::Unreached => "unreached",
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing(name) => {
                write!(f, "`{name}` is not among the inputs, so its arguments and all module variables become unknown")
            }
            Self::Assumed(name) => {
                write!(f, "`{name}` is not among the inputs, and is taken to use only its arguments")
            }
            Self::Lent(name) => write!(f, "nothing says what this call does with `{name}`, which is on the device"),
            Self::UnknownCallee => write!(
                f,
                "it is not known which procedure this calls, so its arguments and all module variables become unknown"
            ),
            Self::Finalization(name) => write!(f, "the final procedures of `{name}` are not followed"),
            Self::Recursion(name) => write!(f, "this recursive or deeply nested call of `{name}` is not followed"),
            Self::OutOfWork(name) => {
                write!(f, "`{name}` has used its share of the work, so this call is not always followed")
            }
            Self::OnePass => write!(f, "this loop is nested so deeply that one iteration stands for all"),
            Self::UnknownCaller(name) => write!(
                f,
                "no main program leads to `{name}`, so its arguments and the module variables may be mapped already"
            ),
            Self::UnknownMemory(name) => write!(f, "it is not known which memory `{name}` is"),
            Self::UnknownPresence(name) => write!(f, "it is not known whether `{name}` is on the device"),
            Self::Undecided(name) => {
                write!(f, "whether this use of `{name}` is right depends on conditions that cannot be related")
            }
            Self::DeviceSwitch => {
                write!(f, "another device may become the current one, so all mappings become unknown")
            }
            Self::Unreached => write!(f, "no path reaches this directive"),
        }
    }
}

/// A place where the analysis lost track of something, so that it may miss faults there or later.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Gap {
    /// Where.
    pub place: Place,
    /// A word for the reason, such as `missing-procedure`.
    pub reason: &'static str,
    /// The reason in full.
    pub message: String,
}

/// How many of something the analysis followed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Share {
    /// Those that it followed at least once.
    pub followed: usize,
    /// All.
    pub total: usize,
}

/// What the analysis covered.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Coverage {
    /// The procedures that have a directive, or call one that does.
    pub procedures: Share,
    /// The data directives and waits. One is followed if the memory of all its clauses is known.
    pub directives: Share,
    /// The compute constructs, which are followed in the same sense.
    pub kernels: Share,
    /// In the order of their places.
    pub gaps: Vec<Gap>,
}

/// What runs of the machine on one program have covered.
#[derive(Default)]
pub(super) struct Trace {
    pub procedures: BTreeSet<u32>,
    /// The directives and compute constructs that were reached, and whether they were ever followed.
    pub statements: BTreeMap<Site, bool>,
    pub gaps: BTreeSet<(Site, Reason)>,
}

impl Trace {
    pub(super) fn extend(&mut self, other: Self) {
        self.procedures.extend(other.procedures);
        self.gaps.extend(other.gaps);
        for (site, is_followed) in other.statements {
            *self.statements.entry(site).or_default() |= is_followed;
        }
    }
}

impl Coverage {
    /// Programs that share a file count its parts once, as followed if one of them follows it.
    pub(super) fn of<'p>(traces: impl Iterator<Item = (&'p Program<'p>, &'p Trace)>) -> Self {
        let (mut procedures, mut statements, mut gaps) = (BTreeMap::new(), BTreeMap::new(), BTreeSet::new());
        let gap = |place, reason: &Reason| Gap { place, reason: reason.name(), message: reason.to_string() };
        for (program, trace) in traces {
            gaps.extend(trace.gaps.iter().map(|(site, reason)| gap(program.place(*site), reason)));
            for (index, procedure) in (0..).zip(&program.procedures).filter(|(index, _)| program.uses_device(*index)) {
                *procedures.entry(procedure.place(procedure.start)).or_default() |= trace.procedures.contains(&index);
            }
            program.for_each_event(|procedure, event| {
                let (spot, is_kernel) = match event {
                    Event::Directive(directive) => (directive.spot, false),
                    Event::Kernel(kernel) => (Some(kernel.spot), true),
                    _ => return,
                };
                if let Some(site) = spot.map(|spot| Site { procedure, spot }) {
                    let known: &mut Option<bool> = statements.entry((is_kernel, program.place(site))).or_default();
                    *known = trace.statements.get(&site).copied().max(*known);
                }
            });
        }
        gaps.extend(
            statements.iter().filter(|it| it.1.is_none()).map(|((_, place), _)| gap(place.clone(), &Reason::Unreached)),
        );
        let share = |all: Vec<bool>| Share { followed: all.iter().filter(|&&it| it).count(), total: all.len() };
        let [directives, kernels] = [false, true].map(|is_kernel| {
            share(statements.iter().filter(|it| it.0.0 == is_kernel).map(|it| *it.1 == Some(true)).collect())
        });
        Self {
            procedures: share(procedures.into_values().collect()),
            directives,
            kernels,
            gaps: gaps.into_iter().collect(),
        }
    }
}

/// `followed 3 of 3 procedures, 5 of 6 data directives and 1 of 1 kernels`.
impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [procedures, directives, kernels] =
            [self.procedures, self.directives, self.kernels].map(|it| format!("{} of {}", it.followed, it.total));
        write!(f, "followed {procedures} procedures, {directives} data directives and {kernels} kernels")
    }
}
