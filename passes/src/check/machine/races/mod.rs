//! Races between the iterations of parallel loops.
//!
//! While a kernel is swept, each access is noted with its subscripts as terms of the loops' indices, through all the
//! routines that it calls. `rules` looks at them when a parallel loop ends, and when the construct does.

mod rules;
mod subscripts;

use foldhash::HashMap;
use smallvec::SmallVec;

use super::Machine;
use crate::analysis::summary::{Concurrency, Kernel, Loop, Path, PathId, Written};
use crate::check::logic::{Guard, Term};
use crate::check::memory::{Cell, ObjectId, Region, State};
use crate::check::program::Site;

/// A kernel is watched for this many chains of calls, which may differ in its sizes and in what its arrays are.
const MOST_WATCHES: u32 = 3;

/// A running loop whose iterations may run at the same time.
#[derive(Clone, Copy)]
struct Level {
    site: Site,
    concurrency: Concurrency,
    /// Its index, which has the serial number of the loop; and the least value and the number of values of that.
    index: Term,
    serial: u32,
    low: Term,
    trips: Term,
    first_touch: usize,
    frame: usize,
}

struct Touch {
    object: ObjectId,
    region: Region,
    /// What is stored, if this is a write. That may be unknown.
    stored: Option<Option<Term>>,
    when: Guard,
    /// Whether only some iterations make it.
    is_guarded: bool,
    is_atomic: bool,
    /// Whether it stands for the end of a `reduction`.
    is_reduction: bool,
    /// Whether the memory is a number, a logical or a string of which a compiler may give each iteration its own copy.
    is_loose_scalar: bool,
    /// How many parallel loops enclose the one that has the memory for itself, if it is not shared.
    owner: Option<Owner>,
    /// How many elements the subscripts can choose from.
    capacity: Option<u64>,
    /// The loops around it that gangs share.
    gangs: SmallVec<[Level; 1]>,
    site: Site,
    path: PathId,
    calls: Vec<Site>,
}

#[derive(Clone, Copy)]
struct Owner {
    depth: usize,
    /// Whether it is private only because no clause names it.
    is_implicit: bool,
}

/// What is noted of the running kernel.
#[derive(Default)]
pub(super) struct Watch {
    serial: u32,
    frames: usize,
    has_free_gangs: bool,
    levels: Vec<Level>,
    /// The parallel loops that have ended, with the end of their touches.
    ended: Vec<(Level, usize, usize)>,
    owners: HashMap<ObjectId, Owner>,
    /// The variables of the open `reduction` clauses.
    reduced: Vec<Cell>,
    /// What has pointers or dummy arguments for names, through which an iteration reaches elements that are not known.
    aliased: Vec<ObjectId>,
    is_atomic: bool,
    touches: Vec<Touch>,
}

impl Machine<'_> {
    pub(super) fn begin_watch(&mut self, state: &State, kernel: &Kernel, site: Site) {
        let context = self.frame().context;
        let (count, last) = self.watches.entry(site).or_insert((0, u32::MAX));
        if *count >= MOST_WATCHES || *last == context {
            return;
        }
        (*count, *last) = (*count + 1, context);
        let (serial, frames, has_free_gangs) = (self.logic.terms.serial(), self.frames.len(), kernel.has_free_gangs);
        self.watch = Some(Watch { serial, frames, has_free_gangs, ..Watch::default() });
        kernel.privates.iter().for_each(|&(path, is_implicit)| self.own(state, path, is_implicit));
        self.reduce(state, &kernel.reductions);
    }

    pub(super) fn end_watch(&mut self) {
        if let Some(watch) = self.watch.take() {
            self.find_races(&watch);
        }
    }

    fn own(&mut self, state: &State, path: PathId, is_implicit: bool) {
        if let Some(window) = self.only_window(state, path).filter(|it| self.objects[it.object].is_private) {
            self.own_object(window.object, is_implicit);
        }
    }

    /// Gives an object to the iteration that is running.
    pub(super) fn own_object(&mut self, object: ObjectId, is_implicit: bool) {
        if let Some(watch) = &mut self.watch {
            watch.owners.insert(object, Owner { depth: watch.levels.len(), is_implicit });
        }
    }

    fn reduce(&mut self, state: &State, variables: &[PathId]) {
        let cells: Vec<_> = variables.iter().filter_map(|&path| Some(self.only_window(state, path)?.cell())).collect();
        self.watch.iter_mut().for_each(|watch| watch.reduced.extend(cells.iter().cloned()));
    }

    pub(super) fn note_alias(&mut self, object: ObjectId) {
        self.watch.iter_mut().for_each(|watch| watch.aliased.push(object));
    }

    /// A dummy argument stands for the elements of all iterations at once, if its actual argument changes with them.
    pub(super) fn note_argument(&mut self, state: &State, path: PathId) {
        if self.watch.is_none() {
            return;
        }
        let own = self.exactly(|this| this.only_window(state, path));
        for window in self.windows(state, path).into_iter().flatten() {
            if own.as_ref().is_none_or(|own| own.region != window.region) {
                self.note_alias(window.object);
            }
        }
    }

    pub(super) fn set_atomic(&mut self, is_atomic: bool) {
        self.watch.iter_mut().for_each(|watch| watch.is_atomic = is_atomic);
    }

    /// Runs `body` as the iterations of `repeated`. `counting` is its index, serial number, first index and trip count.
    pub(super) fn watch_loop(
        &mut self,
        state: &mut State,
        repeated: &Loop,
        counting: Option<(Term, u32, Term, Term)>,
        body: impl FnOnce(&mut Self, &mut State),
    ) {
        let Some(watch) = &self.watch else { return body(self, state) };
        let (site, frame, first_touch) = (self.site(repeated.spot), self.frames.len(), watch.touches.len());
        let (depth, reduced) = (watch.levels.len(), watch.reduced.len());
        let level =
            repeated.concurrency.zip(counting).filter(|(_, it)| it.3.as_constant().is_none_or(|trips| trips > 1));
        let level = level.map(|(concurrency, (index, serial, low, trips))| Level {
            site,
            concurrency,
            index,
            serial,
            low,
            trips,
            first_touch,
            frame,
        });
        self.watch.iter_mut().for_each(|watch| watch.levels.extend(level));
        // To all that is outside a parallel loop, its reduction reads and writes the variable.
        for &path in repeated.reductions.iter().filter(|_| repeated.concurrency.is_some()) {
            [None, Some(Written::Data)].into_iter().for_each(|written| self.note(state, path, site, written, true));
        }
        self.reduce(state, &repeated.reductions);
        repeated.privates.iter().for_each(|&path| self.own(state, path, false));
        body(self, state);
        if let Some(watch) = &mut self.watch {
            watch.reduced.truncate(reduced);
            watch.levels.truncate(depth);
            watch.ended.extend(level.map(|level| (level, depth, watch.touches.len())));
        }
    }

    pub(super) fn note_access(&mut self, state: &State, path: PathId, site: Site, written: Option<Written>) {
        self.note(state, path, site, written, false);
    }

    fn note(&mut self, state: &State, path: PathId, site: Site, written: Option<Written>, is_reduction: bool) {
        if self.watch.is_none() {
            return;
        }
        let Some(window) = self.exactly(|this| this.only_window(state, path)) else { return };
        let Some(watch) = &self.watch else { return };
        let (object, owner) = (&self.objects[window.object], watch.owners.get(&window.object).copied());
        let is_reduced = |(reduced, region): &Cell| {
            *reduced == window.object && !region.is_disjoint(&self.logic.terms, &window.region)
        };
        // Most accesses are of what one iteration has for itself, and nothing inside that iteration is parallel.
        let is_own = owner.map_or(object.is_private, |owner| owner.depth >= watch.levels.len() && !owner.is_implicit);
        if object.name.is_empty()
            || is_own
            || watch.aliased.contains(&window.object)
            || watch.reduced.iter().any(is_reduced)
        {
            return;
        }
        let holds = state.get(&self.objects, window.object);
        let is_named =
            holds.mappings.iter().any(|it| it.permanent.is_possible() || it.holds.iter().any(|hold| !hold.is_implicit));
        let is_global = self.frames.len() > watch.frames && self.procedure().is_global(path);
        let is_loose_scalar = window.region.0.is_empty() && !is_global && (owner.is_some() || !is_named);
        let gangs = watch.levels.iter().filter(|level| level.concurrency.levels.has_gangs()).copied().collect();
        let (is_atomic, is_guarded, paths) = (watch.is_atomic, self.is_sweep_guarded(), self.swept_paths());
        let stored = written.map(|written| match written {
            Written::Scalar(value) => Some(self.evaluate(state, value)),
            Written::Uniform(constant) => Some(Term::constant(constant)),
            _ => None,
        });
        let capacity = match self.procedure().path(path) {
            Path::Elements { base, .. } if written.is_some() => {
                self.only_window(state, *base).and_then(|whole| whole.region.element_count(&mut self.logic.terms))
            }
            _ => None,
        };
        let (object, region, when, calls) =
            (window.object, window.region, self.logic.and(window.when, paths), self.calls());
        let touch = Touch {
            object,
            region,
            stored,
            when,
            is_guarded,
            is_atomic,
            is_reduction,
            is_loose_scalar,
            owner,
            capacity,
            gangs,
            site,
            path,
            calls,
        };
        self.watch.as_mut().expect("it was there at the start").touches.push(touch);
    }
}
