//! Decides which of the faults that the machine met are reported, and groups those that have one cause.

use foldhash::{HashMap, HashSet};

use super::Kind;
use super::fault::{Fault, Finding, Problem};
use super::logic::{Supposition, Term};
use super::memory::ObjectId;
use super::program::{Program, Site};

/// An event, in one chain of calls.
pub(super) type Visit = (u32, Site);

#[derive(Default)]
pub(super) struct Verdicts {
    /// In the order in which they were met, each with the visit that it does not stand if that was ever sound.
    faults: Vec<(Fault, Option<Visit>)>,
    seen: HashMap<(Site, Problem, ObjectId), usize>,
    sound: HashSet<Visit>,
}

impl Verdicts {
    /// Notes an iteration of a loop in which the event has no fault.
    pub(super) fn acquit(&mut self, visit: Visit) {
        self.sound.insert(visit);
    }

    /// With `unless_sound`, the event is under a condition that may pick the iterations in which it has no fault.
    pub(super) fn record(&mut self, fault: Fault, unless_sound: Option<Visit>) {
        let weakness = |(fault, unless_sound): &(Fault, Option<Visit>)| (unless_sound.is_some(), !fault.is_certain);
        let index = *self.seen.entry((fault.at, fault.problem, fault.object)).or_insert(self.faults.len());
        match ((fault, unless_sound), self.faults.get_mut(index)) {
            (new, None) => self.faults.push(new),
            (new, Some(old)) if weakness(&new) < weakness(old) => *old = new,
            _ => {}
        }
    }

    pub(super) fn into_findings(self, program: &Program) -> Vec<Finding> {
        let stands = |unless_sound: &Option<Visit>| unless_sound.is_none_or(|visit| !self.sound.contains(&visit));
        let mut faults: Vec<_> = self.faults.into_iter().filter(|it| stands(&it.1)).map(|it| it.0).collect();
        // Once data was missing from the device, it means little which copy is newer.
        let mut missing = HashSet::default();
        faults.retain(|fault| match fault.problem.kind() {
            Kind::NotPresent | Kind::PartiallyPresent if fault.is_certain => {
                missing.insert(fault.object);
                true
            }
            Kind::StaleHost | Kind::StaleDevice | Kind::UninitializedDevice => !missing.contains(&fault.object),
            _ => true,
        });
        faults.sort_by_key(|fault| !fault.is_certain);
        let (mut findings, mut groups) = (Vec::<Finding>::new(), HashMap::default());
        for fault in faults {
            let causes: Vec<_> = causes(program, &fault).map(|cause| (fault.problem.kind(), cause)).collect();
            let index = causes.iter().find_map(|cause| groups.get(cause).copied()).unwrap_or(findings.len());
            causes.into_iter().for_each(|cause| _ = groups.entry(cause).or_insert(index));
            match findings.get_mut(index) {
                Some(finding) => finding.add(fault),
                None => findings.push(Finding::new(fault)),
            }
        }
        findings
    }
}

/// Faults of one kind that share one of these are one finding.
#[derive(PartialEq, Eq, Hash)]
enum Cause {
    /// The directive that has them, or the line.
    Place(Site),
    Line(u32, u32),
    /// The statement or directive that left the data as it is.
    Origin(Site),
    Object(ObjectId, Option<Site>),
    /// What has been queued since the same wait.
    Queue(Term, u32),
    /// A trip count that is greater than one.
    Repetition(Term),
}

fn causes(program: &Program, fault: &Fault) -> impl Iterator<Item = Cause> + use<> {
    let (kind, statement) = (fault.problem.kind(), program.statement(fault.at));
    let line = Some(Cause::Line(fault.at.procedure, program.line(fault.at)));
    let causes = match kind {
        Kind::Leak | Kind::NeverUnmapped => [Some(Cause::Place(statement)), None, None],
        Kind::Race => {
            [line, Some(Cause::Object(fault.object, fault.parallel_at.map(|site| program.statement(site)))), None]
        }
        Kind::MissingWait => [
            line,
            fault.cause.map(|site| Cause::Origin(program.statement(site))),
            fault.series.map(|it| Cause::Queue(it.0, it.1)),
        ],
        Kind::NotPresent | Kind::PartiallyPresent | Kind::ExitWithoutEnter => {
            let repeats = fault.premises.iter().any(|premise| premise.supposition == Supposition::Repeats);
            let repetition = fault.series.filter(|_| repeats).map(|it| Cause::Repetition(it.0));
            [
                Some(Cause::Place(statement)),
                Some(Cause::Object(fault.object, fault.cause.or(fault.mapped_at))),
                repetition,
            ]
        }
        _ => {
            let origin = fault.cause.or(fault.mapped_at);
            [line, origin.map(|site| Cause::Origin(program.statement(site))), Some(Cause::Object(fault.object, origin))]
        }
    };
    causes.into_iter().flatten()
}
