//! Checks that every duty is closed exactly once on every path that returns.
//!
//! Where two such paths meet, the same duties must be open on both, since whatever follows is wrong for one of them
//! otherwise. So one depth-first walk is enough. It keeps the set of open duties up to date as it goes down and up, and
//! compares a fingerprint of the set wherever it meets a node again. Only a duty that is found at fault gets a search
//! of its own, for the path to show.

use accolade_dialects::acc::DataEntry;
use accolade_ir_core::{Diagnostic, Op, OpId};

use super::describe;
use super::duties::{Awaited, Duties, DutyEvent, Transition};
use crate::analysis::cfg::{Cfg, NodeId};

/// Each error costs one more walk.
const MOST_ERRORS: usize = 20;

pub(super) fn check(cfg: &Cfg, duties: &Duties<'_>) -> Vec<Diagnostic> {
    let at_fault = faults(cfg, duties, vec![false; duties.all.len()]);
    at_fault.take(MOST_ERRORS).filter_map(|duty| explain(cfg, duties, duty)).collect()
}

/// The duties that are at fault, other than those that are `ignored`.
pub(super) fn faults(cfg: &Cfg, duties: &Duties<'_>, mut ignored: Vec<bool>) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || Walk::new(cfg, duties, &ignored).run().err().inspect(|&duty| ignored[duty] = true))
}

/// A step of the walk fails with the duty that is at fault.
type Progress = Result<(), usize>;

struct Walk<'a> {
    cfg: &'a Cfg,
    duties: &'a Duties<'a>,
    ignored: &'a [bool],
    open: Vec<bool>,
    fingerprint: u128,
    /// For each node that was reached: the node that it was first reached from, and the fingerprint then.
    reached: Vec<Option<(NodeId, u128)>>,
}

impl<'a> Walk<'a> {
    fn new(cfg: &'a Cfg, duties: &'a Duties<'a>, ignored: &'a [bool]) -> Self {
        let mut reached = vec![None; cfg.node_count()];
        reached[Cfg::RETURN] = Some((Cfg::ENTRY, 0));
        Self { cfg, duties, ignored, open: vec![false; ignored.len()], fingerprint: 0, reached }
    }

    fn run(mut self) -> Progress {
        let cfg = self.cfg;
        let mut stack = vec![(Cfg::ENTRY, cfg.successors(Cfg::ENTRY))];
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
                    stack.push((next, cfg.successors(next)));
                }
            }
        }
        Ok(())
    }

    fn events(&self, node: NodeId) -> impl Iterator<Item = DutyEvent> + use<'a> {
        let ignored = self.ignored;
        self.duties.events(node).iter().copied().filter(|event| !ignored[event.duty])
    }

    fn changes(&self, node: NodeId) -> impl Iterator<Item = usize> + use<'a> {
        self.events(node).filter(|event| event.action != Transition::Use).map(|event| event.duty)
    }

    fn apply(&mut self, event: DutyEvent) -> Progress {
        if self.open[event.duty] == (event.action == Transition::Open) {
            return Err(event.duty);
        }
        if event.action != Transition::Use {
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

enum Imbalance {
    /// The function returns, at this op, with the duty open.
    Returns(Option<OpId>),
    /// The duty is opened again while it is open.
    Repeats,
    /// This event needs the duty to be open, and an op has closed it.
    TooLate(DutyEvent, Option<OpId>),
}

/// Searches the paths for one that is wrong for `duty`.
fn explain(cfg: &Cfg, duties: &Duties<'_>, duty: usize) -> Option<Diagnostic> {
    let mut seen = vec![[false; 2]; cfg.node_count()];
    let mut pending = vec![(Cfg::ENTRY, false, None)];
    while let Some((node, mut is_open, mut closer)) = pending.pop() {
        if std::mem::replace(&mut seen[node][usize::from(is_open)], true) {
            continue;
        }
        for &event in duties.events(node).iter().filter(|event| event.duty == duty) {
            match (event.action, is_open) {
                (Transition::Open, true) => return Some(report(duties, duty, &Imbalance::Repeats)),
                (Transition::Open, false) => is_open = true,
                (Transition::Use, true) => {}
                (Transition::Close, true) => (is_open, closer) = (false, Some(event.op)),
                (_, false) => return Some(report(duties, duty, &Imbalance::TooLate(event, closer))),
            }
        }
        for (_, next) in cfg.successors(node) {
            if next == Cfg::RETURN && is_open {
                return Some(report(duties, duty, &Imbalance::Returns(cfg.terminator(node))));
            }
            pending.push((next, is_open, closer));
        }
    }
    None
}

fn report(duties: &Duties<'_>, duty: usize, fault: &Imbalance) -> Diagnostic {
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
        Imbalance::Returns(at) => {
            let error = opener.error(format_args!("of {subject} has no {end} on a path that returns"));
            note(error, at.map(op), "that path ends here")
        }
        Imbalance::Repeats => opener.error(format_args!("of {subject} can run again before its {end}")),
        Imbalance::TooLate(event, closer) => {
            let what = if event.action == Transition::Close { "a second time" } else { "after its exit" };
            let verb = if event.action == Transition::Close { "ends" } else { "uses" };
            let error = op(event.op).error(format_args!("{verb} {subject} {what}"));
            note(note(error, Some(opener), "it starts here"), closer.map(op), "and has ended here")
        }
    }
}
