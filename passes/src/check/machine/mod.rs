//! Runs summaries on symbolic memory, from one root procedure down through its calls.
//!
//! The machine carries one state. A branch copies it, and where the copies meet again, what differs between them gets the
//! branch's condition as a guard. So directives under one unchanged condition pair up, however many conditions there are.

mod access;
mod allocation;
mod calls;
mod counts;
mod directives;
mod evaluate;
mod flow;
mod forget;
mod judge;
mod leaks;
mod loops;
mod observe;
mod queues;
mod races;
mod sweep;
mod unseen;
mod variables;
mod windows;

use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};

pub(crate) use self::observe::{Observations, Repeat, Usage};
use self::sweep::Sweep;
use self::windows::Windows;
use super::coverage::{Reason, Trace};
use super::fault::Finding;
use super::logic::{Guard, Logic, Term, Trail};
use super::memory::{Cell, ObjectId, Objects, State};
use super::program::{Program, Site};
use super::verdicts::Verdicts;
use crate::analysis::summary::{Label, Procedure, Spot};

/// A running procedure.
struct Frame<'s> {
    index: u32,
    procedure: &'s Procedure,
    variables: Vec<Windows>,
    /// The objects that die with the frame.
    locals: Vec<ObjectId>,
    /// The objects that its `enter data` directives have mapped.
    entered: Vec<ObjectId>,
    /// What the clauses of its constructs did when they last began.
    opened: HashMap<Spot, Vec<counts::Opened>>,
    call: Option<Site>,
    /// Tells chains of calls apart.
    context: u32,
    /// The events that it has run itself.
    steps: usize,
    /// The states that have jumped ahead.
    waiting: BTreeMap<Label, Vec<State>>,
    /// The paths and iterations of a sweep that have jumped ahead.
    skipped: BTreeMap<Label, Guard>,
}

/// A running loop whose iterations are followed one by one.
struct ActiveLoop {
    site: Site,
    serial: u32,
    depth: usize,
    /// The first trail that was made inside it.
    start: Trail,
    /// The trip count, unless every iteration is followed.
    sampled_trips: Option<Term>,
    passes: usize,
}

/// A running compute construct, or the transfers of a directive.
#[derive(Clone, Copy)]
struct Launch {
    site: Site,
    queue: Option<Term>,
}

/// What one root's analysis found.
#[derive(Default)]
pub(super) struct Outcome {
    pub findings: Vec<Finding>,
    pub observations: Observations,
    pub trace: Trace,
}

struct Machine<'s> {
    program: &'s Program<'s>,
    logic: Logic,
    objects: Objects<'s>,
    frames: Vec<Frame<'s>>,
    contexts: HashMap<(u32, Site), u32>,
    loops: Vec<ActiveLoop>,
    /// How many times the loops that begin from now on may, together, run their bodies.
    breadth: usize,
    eventful_loops: HashMap<Site, bool>,
    launch: Option<Launch>,
    sweep: Option<Sweep>,
    /// Whether a subscript stands for the element of one iteration, and not for those of all.
    is_exact: bool,
    watch: Option<races::Watch>,
    /// How often each kernel has been watched for races, and in which context last.
    watches: HashMap<Site, (u32, u32)>,
    /// How many branches around the current event are taken by only some paths.
    forks: usize,
    /// The scalars that iterations gave computed values, and the descriptors that they exchanged.
    computed: Vec<Cell>,
    exchanged: Vec<ObjectId>,
    /// How often the host has waited for each queue, and for all.
    waits: HashMap<Option<Term>, u32>,
    /// The events that all finished calls may yet run.
    fuel: usize,
    /// The events that the finished calls of each procedure have run.
    spent_in: HashMap<u32, usize>,
    /// Whether code that we do not have has run, which may have changed any global that we meet from now on.
    has_run_unknown: bool,
    /// The globals that calls which were not followed may have changed, and those that each such callee names.
    touched_unseen: HashSet<&'s str>,
    globals_under: HashMap<u32, Rc<[&'s str]>>,
    /// The latest call that was assumed to leave module variables alone.
    assumed: Option<Site>,
    verdicts: Verdicts,
    leaks: leaks::Evidence,
    trace: Trace,
    observer: Option<observe::Observer>,
}

/// Analyses the program from `root`. Unless that is a main program, nothing is assumed about its caller.
pub(super) fn run<'s>(program: &'s Program<'s>, root: u32, fuel: usize, observes: bool) -> Outcome {
    let mut machine = Machine {
        program,
        logic: Logic::new(),
        objects: Objects::default(),
        frames: Vec::new(),
        contexts: HashMap::default(),
        loops: Vec::new(),
        breadth: loops::BREADTH,
        eventful_loops: HashMap::default(),
        launch: None,
        sweep: None,
        is_exact: false,
        watch: None,
        watches: HashMap::default(),
        forks: 0,
        computed: Vec::new(),
        exchanged: Vec::new(),
        waits: HashMap::default(),
        fuel,
        spent_in: HashMap::default(),
        has_run_unknown: !program.procedure(root).is_main,
        touched_unseen: HashSet::default(),
        globals_under: HashMap::default(),
        assumed: None,
        verdicts: Verdicts::default(),
        leaks: leaks::Evidence::default(),
        trace: Trace::default(),
        observer: observes.then(Default::default),
    };
    machine.run_root(root);
    Outcome {
        findings: machine.verdicts.into_findings(program),
        observations: machine.observer.map(observe::Observer::finish).unwrap_or_default(),
        trace: machine.trace,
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

    fn is_whole_program(&self) -> bool {
        self.frames[0].procedure.is_main
    }

    fn lose_track(&mut self, site: Site, reason: Reason) {
        self.trace.gaps.insert((site, reason));
    }
}
