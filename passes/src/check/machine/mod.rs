//! Runs summaries on symbolic memory, from one root procedure down through its calls.
//!
//! The machine carries a few states at once. States that agree about mappings are joined, and the others keep the
//! conditions that led to them, so directives under one unchanged condition pair up.

mod access;
mod allocation;
mod calls;
mod directives;
mod evaluate;
mod flow;
mod forget;
mod leaks;
mod loops;
mod observe;
mod queues;
mod sweep;
mod variables;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use accolade_ir_core::Diagnostic;
use foldhash::HashMap;

pub(crate) use self::observe::{Observations, Repeat, Usage};
use self::sweep::Sweep;
use super::fault::Fault;
use super::program::{Program, Site};
use super::state::{Objects, State};
use super::storage::{Cell, ObjectId, Window};
use super::term::{Term, Terms};
use super::verdicts::{Verdicts, Visit};
use crate::analysis::summary::{Label, Procedure, Spot};

/// What a variable of a running procedure stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
#[expect(
    clippy::large_enum_variant,
    reason = "the large variant is the usual one, so a box would only add allocations"
)]
enum Binding {
    Memory(Window),
    /// An absent argument.
    Nothing,
    Unknown,
}

/// A running procedure.
struct Frame<'s> {
    index: u32,
    procedure: &'s Procedure,
    variables: Vec<Binding>,
    /// The objects that die with the frame.
    locals: Vec<ObjectId>,
    /// The objects that its `enter data` directives have mapped.
    entered: BTreeSet<ObjectId>,
    call: Option<Site>,
    context: u32,
    initial_fuel: usize,
    /// The states that have jumped ahead.
    waiting: BTreeMap<Label, Vec<State>>,
    /// The labels that a sweep may have jumped to.
    skipped: BTreeSet<Label>,
    /// The labels inside the innermost running loop.
    loop_labels: Range<Label>,
}

/// A running loop whose iterations are followed one by one.
struct ActiveLoop {
    site: Site,
    serial: u32,
    depth: usize,
    /// The trip count, unless every iteration is followed.
    sampled_trips: Option<Term>,
    passes: usize,
}

/// Why only some paths may reach the current event.
#[derive(Clone, Copy, Default)]
struct Doubt {
    /// An unknown condition guards it.
    is_conditional: bool,
    /// One within a loop does, or other paths visit it separately.
    is_guarded: bool,
}

/// A running compute construct.
#[derive(Clone, Copy)]
struct Launch {
    site: Site,
    queue: Option<Term>,
}

/// What one root's analysis found.
#[derive(Default)]
pub(crate) struct Outcome {
    pub findings: Vec<Diagnostic>,
    pub observations: Observations,
    pub visited: Vec<u32>,
}

struct Machine<'s> {
    program: &'s Program<'s>,
    terms: Terms,
    objects: Objects<'s>,
    frames: Vec<Frame<'s>>,
    contexts: HashMap<(u32, Site), u32>,
    loops: Vec<ActiveLoop>,
    launch: Option<Launch>,
    sweep: Option<Sweep>,
    doubt: Doubt,
    visit: u32,
    /// The scalars that iterations gave computed values, and the descriptors that they exchanged.
    computed: Vec<Cell>,
    exchanged: Vec<ObjectId>,
    /// The work that may still be done. The root is given up when it runs out.
    fuel: usize,
    /// With less fuel than this, paths are no longer kept apart.
    low_fuel: usize,
    /// Whether code of the program has run unseen, so that the globals met from now on may have changed.
    has_skipped_calls: bool,
    verdicts: Verdicts,
    leaks: leaks::Evidence,
    observer: Option<observe::Observer>,
    /// The fuel that the finished calls of each procedure have used.
    spent_in: HashMap<u32, usize>,
}

/// Analyses the program from `root`. Unless that is a main program, nothing is assumed about its caller.
pub(super) fn run<'s>(program: &'s Program<'s>, root: u32, fuel: usize, observes: bool) -> Outcome {
    let mut machine = Machine {
        program,
        terms: Terms::new(),
        objects: Objects::default(),
        frames: Vec::new(),
        contexts: HashMap::default(),
        loops: Vec::new(),
        launch: None,
        sweep: None,
        doubt: Doubt::default(),
        visit: 0,
        computed: Vec::new(),
        exchanged: Vec::new(),
        fuel,
        low_fuel: fuel / 4 * 3,
        has_skipped_calls: false,
        verdicts: Verdicts::default(),
        leaks: leaks::Evidence::default(),
        observer: observes.then(Default::default),
        spent_in: HashMap::default(),
    };
    machine.run_root(root);
    Outcome {
        findings: machine.verdicts.into_faults().iter().map(|fault| fault.to_diagnostic(program)).collect(),
        observations: machine.observer.map(observe::Observer::finish).unwrap_or_default(),
        visited: machine.spent_in.into_keys().collect(),
    }
}

impl<'s> Machine<'s> {
    fn frame(&self) -> &Frame<'s> {
        self.frames.last().expect("events only run inside a procedure")
    }

    fn frame_mut(&mut self) -> &mut Frame<'s> {
        self.frames.last_mut().expect("events only run inside a procedure")
    }

    fn procedure(&self) -> &'s Procedure {
        self.frame().procedure
    }

    fn site(&self, spot: Spot) -> Site {
        Site { procedure: self.frame().index, spot }
    }

    fn spend(&mut self, work: usize) {
        self.fuel = self.fuel.saturating_sub(work);
    }

    /// The doubt about the current event, which some paths go round if `is_forked` or if they have jumped ahead.
    fn doubt_here(&self, is_forked: bool) -> Doubt {
        let frame = self.frame();
        let is_bypassed = is_forked || frame.waiting.range(frame.loop_labels.clone()).next().is_some();
        Doubt {
            is_conditional: self.doubt.is_conditional || is_bypassed,
            is_guarded: self.doubt.is_guarded || is_bypassed && !self.loops.is_empty(),
        }
    }

    /// The doubt about code that each of `count` groups of states runs by itself.
    fn doubt_in_groups(&self, count: usize) -> Doubt {
        let doubt = self.doubt_here(false);
        Doubt { is_guarded: doubt.is_guarded || count > 1, ..doubt }
    }

    fn doubting<T>(&mut self, doubt: Doubt, body: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.doubt, doubt);
        let result = body(self);
        self.doubt = outer;
        result
    }

    fn current_visit(&self) -> Visit {
        let Doubt { is_conditional, is_guarded } = self.doubt_here(false);
        Visit {
            context: self.frame().context,
            number: self.visit,
            is_guarded: is_guarded || self.is_sweep_guarded(),
            is_conditional,
        }
    }

    fn with_calls(&self, fault: Fault) -> Fault {
        Fault { calls: self.frames.iter().filter_map(|frame| frame.call).collect(), ..fault }
    }

    /// Records whether the current path has a fault at `site`.
    fn judge(&mut self, site: Site, fault: Option<Fault>) {
        let fault = fault.map(|fault| self.with_calls(fault));
        self.verdicts.record(self.current_visit(), site, fault);
    }
}
