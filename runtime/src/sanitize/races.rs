//! Finding races on one thread, by remembering which iteration last read and wrote each element.
//!
//! Iterations are numbered in the order in which they begin. An earlier one runs at the same time as the current one if
//! it began in a loop that is still open, before the current iteration of that loop did.

use std::cell::RefCell;
use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

use super::Access;
use crate::abi::Sharing;
use crate::finding::{Finding, Kind};
use crate::memory::{self, Span};
use crate::process::settings;
use crate::site::{Mention, Site, Text};

thread_local! {
    static CONSTRUCT: RefCell<Construct> = RefCell::default();
}

/// Works on what is known of the compute construct that this thread is running.
pub(crate) fn with<T>(work: impl FnOnce(&mut Construct) -> T) -> Option<T> {
    CONSTRUCT.try_with(|construct| construct.try_borrow_mut().ok().map(|mut it| work(&mut it))).ok().flatten()
}

/// An index into [`Construct::iterations`], plus one. Zero stands for the code outside all parallel loops.
type Stamp = u32;

#[derive(Clone, Copy)]
pub(crate) struct Loop {
    pub(crate) site: Site,
    /// The names of its variables, between commas.
    pub(crate) indices: Text,
    /// Such as `gang vector`.
    pub(crate) levels: Text,
}

struct Iteration {
    /// An index into [`Construct::loops`].
    of: u32,
    number: u32,
    outer: Stamp,
    indices: [i64; 3],
}

struct OpenLoop {
    id: u32,
    has_gangs: bool,
    /// The stamps of its first and of its current iteration.
    first: Stamp,
    current: Stamp,
    count: u32,
}

/// Memory that is treated as a loop has asked, until that ends.
struct Exception {
    span: Span,
    sharing: Sharing,
    /// The position of that loop among the open ones.
    depth: usize,
}

#[derive(Clone, Copy)]
struct Use {
    stamp: Stamp,
    is_atomic: bool,
    site: Site,
}

#[derive(Default)]
struct History {
    write: Option<Use>,
    read: Option<Use>,
    /// A digest of the value after the latest of the two.
    value: u64,
}

/// Addresses are far from hostile, and the standard hash would take most of the time.
#[derive(Default)]
struct Mixer(u64);

impl Hasher for Mixer {
    fn write(&mut self, bytes: &[u8]) {
        for chunk in bytes.chunks(8) {
            let word = chunk.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
            self.0 = (self.0 ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(32);
        }
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

#[derive(Default)]
pub(crate) struct Construct {
    has_free_gangs: bool,
    pub(crate) is_atomic: bool,
    /// Every loop that has begun, and whether gangs share it.
    loops: Vec<(Loop, bool)>,
    iterations: Vec<Iteration>,
    open: Vec<OpenLoop>,
    exceptions: Vec<Exception>,
    /// By the address of each element.
    histories: HashMap<usize, History, BuildHasherDefault<Mixer>>,
}

impl Construct {
    pub(crate) fn begin(&mut self, has_free_gangs: bool) {
        *self = Self { has_free_gangs, ..Self::default() };
    }

    pub(crate) fn begin_loop(&mut self, parallel: Loop) {
        // Where the whole device takes each loop in turn, nothing before it matters.
        if self.open.is_empty() && !self.has_free_gangs {
            self.begin(false);
        }
        let (first, has_gangs) = (self.iterations.len() as Stamp + 1, parallel.levels.as_str().starts_with("gang"));
        self.open.push(OpenLoop { id: self.loops.len() as u32, has_gangs, first, current: first, count: 0 });
        self.loops.push((parallel, has_gangs));
    }

    pub(crate) fn except(&mut self, span: Span, sharing: Sharing) {
        self.exceptions.extend(self.open.len().checked_sub(1).map(|depth| Exception { span, sharing, depth }));
    }

    pub(crate) fn begin_iteration(&mut self, indices: [i64; 3]) {
        let Some((open, outer)) = self.open.split_last_mut() else { return };
        let outer = outer.last().map_or(0, |outer| outer.current);
        self.iterations.push(Iteration { of: open.id, number: open.count, outer, indices });
        (open.current, open.count) = (self.iterations.len() as Stamp, open.count + 1);
    }

    pub(crate) fn end_loop(&mut self) {
        self.open.pop();
        self.exceptions.retain(|exception| exception.depth < self.open.len());
    }

    /// Checks the access of each element in `run`.
    pub(super) fn access(
        &mut self,
        variable: Mention,
        run: Span,
        element_len: usize,
        access: Access,
        is_on_device: bool,
    ) -> Option<Finding> {
        let (mut shared_from, mut reduced_from, mut is_scalar) = (is_on_device.then_some(0), self.open.len(), false);
        for Exception { sharing, depth, .. } in self.exceptions.iter().filter(|it| it.span.contains(&run.start)) {
            match sharing {
                Sharing::Reduced => reduced_from = reduced_from.min(*depth),
                _ => shared_from = shared_from.or(Some(*depth)),
            }
            is_scalar |= *sharing == Sharing::Scalar;
        }
        let depths = shared_from.filter(|_| !self.loops.is_empty())?.min(reduced_from)..reduced_from;
        let spans_loops = is_on_device && self.has_free_gangs && !is_scalar && reduced_from == self.open.len();
        let stamp = self.open[..reduced_from].last().map_or(0, |open| open.current);
        let (now, mut found) = (Use { stamp, is_atomic: self.is_atomic, site: variable.site }, None);
        let mut histories = std::mem::take(&mut self.histories);
        let is_concurrent = |earlier: &Use| {
            self.open[depths.clone()].iter().any(|open| (open.first..open.current).contains(&earlier.stamp))
                || spans_loops && self.is_of_other_gang(earlier.stamp)
        };
        let conflicts = |earlier: &Use| is_concurrent(earlier) && !(earlier.is_atomic && now.is_atomic);
        for address in run.step_by(element_len.max(1)) {
            let (history, mut value) = (histories.entry(address).or_default(), Mixer::default());
            value.write(memory::bytes(address, element_len));
            let is_new = std::mem::replace(&mut history.value, value.0) != value.0 || settings().reports_same_value;
            let written = history.write.filter(conflicts).map(|earlier| (earlier, Access::Write));
            if access == Access::Read {
                found = found.or(written);
                // The oldest reader that is still running conflicts with every write that a later one does.
                history.read =
                    history.read.filter(|old| is_concurrent(old) && (now.is_atomic || !old.is_atomic)).or(Some(now));
            } else {
                // Each iteration gets its own copy of a scalar that it assigns first.
                let read = history.read.filter(conflicts).map(|earlier| (earlier, Access::Read));
                found = found.or(written.or(read).filter(|_| is_new && !is_scalar));
                history.write = Some(now);
            }
        }
        self.histories = histories;
        found.map(|earlier| self.finding(variable, (now, access), earlier))
    }

    /// The iterations that `stamp` is in, the innermost first.
    fn nest(&self, stamp: Stamp) -> impl Iterator<Item = &Iteration> {
        let iteration = |stamp: Stamp| self.iterations.get((stamp as usize).checked_sub(1)?);
        std::iter::successors(iteration(stamp), move |inner| iteration(inner.outer))
    }

    /// Whether `stamp` is in a gang loop that has ended for this gang, but perhaps not for the one that ran it. The same
    /// iteration of two gang loops goes to the same gang, which programs count on.
    fn is_of_other_gang(&self, stamp: Stamp) -> bool {
        let Some(theirs) = self.nest(stamp).filter(|it| self.loops[it.of as usize].1).last() else { return false };
        let ours = self.open.iter().find(|open| open.has_gangs);
        ours.is_none_or(|ours| ours.id != theirs.of && ours.count != theirs.number + 1)
    }

    fn finding(&self, Mention { site, name }: Mention, now: (Use, Access), earlier: (Use, Access)) -> Finding {
        let [ours, theirs] = [now, earlier].map(|(used, access)| {
            let verb = if access == Access::Read { "reads" } else { "writes" };
            format!("{} {verb}", self.describe(used.stamp))
        });
        let finding =
            Finding::new(Kind::Race, site, format!("{ours} `{name}`, which another may be using at the same time"));
        let outer: Vec<_> = self.nest(now.0.stamp).collect();
        let apart = self.nest(earlier.0.stamp).filter(|it| !outer.iter().any(|own| std::ptr::eq(*own, *it))).last();
        let finding = finding.note(earlier.0.site, format!("{theirs} it here"));
        let Some(apart) = apart else { return finding };
        let note = match outer.iter().any(|own| own.of == apart.of) {
            true => "these are iterations of this loop; it needs `private`, `reduction`, `atomic` or `seq`",
            false => "no gang waits for the others after this loop; end the construct there",
        };
        finding.note(self.loops[apart.of as usize].0.site, note)
    }

    /// `iteration j=2 (gang), i=5 (vector)`.
    fn describe(&self, stamp: Stamp) -> String {
        let describe = |iteration: &Iteration| {
            let Loop { indices, levels, .. } = self.loops[iteration.of as usize].0;
            let values =
                indices.as_str().split(',').zip(iteration.indices).map(|(name, value)| format!("{name}={value}"));
            format!("{} ({levels})", values.collect::<Vec<_>>().join(" "))
        };
        let mut nest: Vec<_> = self.nest(stamp).map(describe).collect();
        nest.reverse();
        if nest.is_empty() { "every gang".to_owned() } else { format!("iteration {}", nest.join(", ")) }
    }
}
