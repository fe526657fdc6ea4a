//! Checks that every duty is closed exactly once on every path that returns.
//!
//! Where two such paths meet, the same duties must be open on both, since whatever follows is wrong for one of them
//! otherwise. So one depth-first walk is enough. It keeps the set of open duties up to date as it goes down and up, and
//! compares a fingerprint of the set wherever it meets a node again. Only a duty that is found at fault gets a search
//! of its own, for the path to show.

use accolade_dialects::acc::DataEntry;
use accolade_ir_core::{Diagnostic, Op, OpId};

use super::describe;
use super::duties::{Action, Awaited, Duties, Event};
use crate::analysis::cfg::{NodeId, Paths};

/// Each error costs one more walk.
const MOST_ERRORS: usize = 20;

pub(super) fn check(paths: &Paths, duties: &Duties<'_>) -> Vec<Diagnostic> {
    let at_fault = faults(paths, duties, vec![false; duties.all.len()]);
    at_fault.take(MOST_ERRORS).filter_map(|duty| explain(paths, duties, duty)).collect()
}

/// The duties that are at fault, other than those that are `ignored`.
pub(super) fn faults(paths: &Paths, duties: &Duties<'_>, mut ignored: Vec<bool>) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || Walk::new(paths, duties, &ignored).run().err().inspect(|&duty| ignored[duty] = true))
}

/// A step of the walk fails with the duty that is at fault.
type Step = Result<(), usize>;

struct Walk<'a> {
    paths: &'a Paths,
    duties: &'a Duties<'a>,
    ignored: &'a [bool],
    open: Vec<bool>,
    fingerprint: u128,
    /// For each node that was reached: the node that it was first reached from, and the fingerprint then.
    reached: Vec<Option<(NodeId, u128)>>,
}

impl<'a> Walk<'a> {
    fn new(paths: &'a Paths, duties: &'a Duties<'a>, ignored: &'a [bool]) -> Self {
        let mut reached = vec![None; paths.node_count()];
        reached[Paths::RETURN] = Some((Paths::ENTRY, 0));
        Self { paths, duties, ignored, open: vec![false; ignored.len()], fingerprint: 0, reached }
    }

    fn run(mut self) -> Step {
        let paths = self.paths;
        let mut stack = vec![(Paths::ENTRY, paths.successors(Paths::ENTRY))];
        while let Some((node, successors)) = stack.last_mut() {
            let node = *node;
            let Some((_, next)) = successors.next() else {
                self.changes(node).for_each(|duty| self.toggle(duty));
                stack.pop();
                continue;
            };
            match self.reached[next] {
                Some((_, fingerprint)) if fingerprint == self.fingerprint => {}
                Some((first_from, _)) => return Err(self.differing_duty(first_from)),
                None => {
                    self.reached[next] = Some((node, self.fingerprint));
                    self.events(next).try_for_each(|event| self.apply(event))?;
                    stack.push((next, paths.successors(next)));
                }
            }
        }
        Ok(())
    }

    fn events(&self, node: NodeId) -> impl Iterator<Item = Event> + use<'a> {
        let ignored = self.ignored;
        self.duties.events(node).iter().copied().filter(|event| !ignored[event.duty])
    }

    fn changes(&self, node: NodeId) -> impl Iterator<Item = usize> + use<'a> {
        self.events(node).filter(|event| event.action != Action::Use).map(|event| event.duty)
    }

    fn apply(&mut self, event: Event) -> Step {
        if self.open[event.duty] == (event.action == Action::Open) {
            return Err(event.duty);
        }
        if event.action != Action::Use {
            self.toggle(event.duty);
        }
        Ok(())
    }

    fn toggle(&mut self, duty: usize) {
        self.open[duty] ^= true;
        self.fingerprint ^= u128::from(mix(2 * duty as u64 + 1)) << 64 | u128::from(mix(2 * duty as u64 + 2));
    }

    /// A duty that is open either now or at the end of `other`, but not both.
    fn differing_duty(mut self, other: NodeId) -> usize {
        let mut node = other;
        while let Some((from, _)) = self.reached[node] {
            self.changes(node).for_each(|duty| self.toggle(duty));
            node = from;
        }
        self.open.iter().position(|&differs| differs).expect("sets with different fingerprints differ")
    }
}

/// Spreads the bits of a number (the SplitMix64 generator's output function).
fn mix(number: u64) -> u64 {
    let mixed = number.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mixed = (mixed ^ mixed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    mixed ^ mixed >> 31
}

enum Fault {
    /// The function returns, at this op, with the duty open.
    Returns(Option<OpId>),
    /// The duty is opened again while it is open.
    Repeats,
    /// This event needs the duty to be open, and an op has closed it.
    TooLate(Event, Option<OpId>),
}

/// Searches the paths for one that is wrong for `duty`.
fn explain(paths: &Paths, duties: &Duties<'_>, duty: usize) -> Option<Diagnostic> {
    let mut seen = vec![[false; 2]; paths.node_count()];
    let mut pending = vec![(Paths::ENTRY, false, None)];
    while let Some((node, mut is_open, mut closer)) = pending.pop() {
        if std::mem::replace(&mut seen[node][usize::from(is_open)], true) {
            continue;
        }
        for &event in duties.events(node).iter().filter(|event| event.duty == duty) {
            match (event.action, is_open) {
                (Action::Open, true) => return Some(report(duties, duty, &Fault::Repeats)),
                (Action::Open, false) => is_open = true,
                (Action::Use, true) => {}
                (Action::Close, true) => (is_open, closer) = (false, Some(event.op)),
                (_, false) => return Some(report(duties, duty, &Fault::TooLate(event, closer))),
            }
        }
        for (_, next) in paths.successors(node) {
            if next == Paths::RETURN && is_open {
                return Some(report(duties, duty, &Fault::Returns(paths.terminator(node))));
            }
            pending.push((next, is_open, closer));
        }
    }
    None
}

fn report(duties: &Duties<'_>, duty: usize, fault: &Fault) -> Diagnostic {
    let (opener, awaited) = duties.all[duty];
    let op = |id| duties.unit.op(id);
    let entry = opener.cast::<DataEntry>();
    let subject = entry.map_or_else(|| "a `declare`".into(), describe);
    let end = match (awaited, entry.and_then(DataEntry::exit_op)) {
        (Awaited::ExitOp, Some(kind)) => format!("`{}`", kind.name()),
        (Awaited::ExitOp, None) => "exit op".into(),
        (Awaited::Directive, _) => "`acc.exit_data`, `acc.update` or `acc.declare_exit`".into(),
        (Awaited::DeclareExit, _) => "`acc.declare_exit`".into(),
    };
    let note = |error: Diagnostic, at: Option<Op<'_>>, text| {
        at.into_iter().fold(error, |error, at| error.with_note(at.place(), text))
    };
    match *fault {
        Fault::Returns(at) => {
            let error = opener.error(format_args!("of {subject} has no {end} on a path that returns"));
            note(error, at.map(op), "that path ends here")
        }
        Fault::Repeats => opener.error(format_args!("of {subject} can run again before its {end}")),
        Fault::TooLate(event, closer) => {
            let what = if event.action == Action::Close { "a second time" } else { "after its exit" };
            let verb = if event.action == Action::Close { "ends" } else { "uses" };
            let error = op(event.op).error(format_args!("{verb} {subject} {what}"));
            note(note(error, Some(opener), "it starts here"), closer.map(op), "and has ended here")
        }
    }
}
