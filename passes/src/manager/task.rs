//! One pass's work on one unit, and the top-level ops that it asks for.

use accolade_ir_core::schema::View;
use accolade_ir_core::{Builder, Context, Diagnostic, Editor, Loc, Module, Op, OpId, Result, Symbols, Unit};
use bumpalo::Bump;
use foldhash::HashSet;

use super::context::is_root;

/// A temporary list in a [`Task`]'s arena.
pub type List<'a, T> = bumpalo::collections::Vec<'a, T>;

/// Where a new top-level op goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Placement {
    /// At the start of the module, in front of those that were asked for earlier in the text, as LLVM places recipes.
    Start,
    /// Just before the unit that asked first.
    Before,
    /// Just after the unit that asked first.
    After,
    /// At the end of the module.
    End,
}

pub(super) struct Request {
    name: String,
    placement: Placement,
    /// The position of the unit that asked.
    origin: usize,
    unit: Unit,
}

/// One unit to edit, and the rest of the module to read. The fields borrow independently of each other.
pub struct Task<'a> {
    /// The context of the module.
    pub cx: &'a Context,
    /// The unit to edit.
    pub unit: &'a mut Unit,
    /// The module op, for its attributes.
    pub module: Op<'a>,
    /// The module's symbols as they were before any task ran. Those of units being edited have empty regions.
    pub symbols: &'a Symbols<'a>,
    /// An arena that is emptied before the next unit.
    pub scratch: &'a Bump,
    index: usize,
    anchor: Option<&'a str>,
    requested: HashSet<String>,
    pub(super) diagnostics: Vec<Diagnostic>,
    pub(super) requests: Vec<Request>,
}

impl<'a> Task<'a> {
    pub(super) fn new(
        shell: &'a Module,
        unit: &'a mut Unit,
        index: usize,
        symbols: &'a Symbols<'a>,
        scratch: &'a Bump,
        anchor: Option<&'a str>,
    ) -> Self {
        let (cx, module, requested) = (shell.cx(), shell.op(), HashSet::default());
        let (diagnostics, requests) = (Vec::new(), Vec::new());
        Self { cx, unit, module, symbols, scratch, index, anchor, requested, diagnostics, requests }
    }

    /// The top-level ops to work on: one, unless several share SSA values.
    pub fn roots(&self) -> impl Iterator<Item = Op<'_>> {
        self.unit.top_ops().filter(|&op| is_root(op, self.anchor))
    }

    /// The roots and all that they hold, in the order of the text.
    pub fn walk(&self) -> impl Iterator<Item = Op<'_>> {
        self.roots().flat_map(Op::walk)
    }

    /// Collects `items` in the task's arena. The list borrows neither the task nor the unit, so a loop over it may
    /// edit.
    pub fn list<T>(&self, items: impl IntoIterator<Item = T>) -> List<'a, T> {
        List::from_iter_in(items, self.scratch)
    }

    /// The ids of the ops that [`Task::walk`] meets and that are `wanted`, in the task's arena.
    pub fn find(&self, mut wanted: impl FnMut(Op<'_>) -> bool) -> List<'a, OpId> {
        self.list(self.walk().filter(|&op| wanted(op)).map(Op::id))
    }

    /// Like [`Task::find`], for the ops of the kind or family `V`.
    pub fn find_all<'t, V: View<'t>>(&'t self) -> List<'a, OpId> {
        if !self.unit.may_hold::<V>() {
            return self.list([]);
        }
        self.list(self.walk().filter(|op| op.is::<V>()).map(Op::id))
    }

    /// Calls `edit` with an [`Editor`] for each op of [`Task::find_all`] that no earlier call has erased.
    ///
    /// # Errors
    /// The first of `edit`.
    pub fn edit_each<V: View<'static>>(&mut self, edit: impl FnMut(Editor<'_, V>) -> Result<()>) -> Result<()> {
        let ops = self.find_all::<V::Of<'_>>();
        self.unit.edit_listed(&ops, edit)
    }

    /// Reports something. An error fails the pass once all tasks are done.
    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic);
    }

    /// Makes sure that the module will define `name`. Unless it does already, `build` makes the top-level op in a unit
    /// of its own, and can read this task's unit. When several tasks ask for one name, the first in the text counts.
    ///
    /// # Errors
    /// Those of `build`.
    pub fn require_symbol(
        &mut self,
        name: &str,
        placement: Placement,
        loc: Loc,
        build: impl FnOnce(&mut Builder<'_>, &Unit) -> Result<()>,
    ) -> Result<()> {
        if !self.has_symbol(name) {
            let mut unit = Unit::new(self.cx);
            build(&mut Builder::top_level(self.cx, &mut unit, loc), self.unit)?;
            self.add_symbol(name, placement, unit);
        }
        Ok(())
    }

    /// Whether the module defined `name`, or this task has asked for it.
    pub fn has_symbol(&self, name: &str) -> bool {
        self.symbols.get(name).is_some() || self.requested.contains(name)
    }

    /// Like [`Task::require_symbol`], for a unit that is already built.
    pub fn add_symbol(&mut self, name: &str, placement: Placement, unit: Unit) {
        if !self.has_symbol(name) {
            self.requested.insert(name.to_owned());
            self.requests.push(Request { name: name.to_owned(), placement, origin: self.index, unit });
        }
    }
}

/// Adds the first request for each name, and drops the units that tasks have emptied.
pub(super) fn merge(units: &mut Vec<Unit>, mut requests: Vec<Request>) {
    let mut names = HashSet::default();
    requests.retain_mut(|request| names.insert(std::mem::take(&mut request.name)));
    if !requests.is_empty() {
        let count = units.len() as isize;
        // Unit `i` has the rank `3 * i + 1`.
        let rank = |(number, request): (isize, Request)| match request.placement {
            Placement::Start => (-1 - number, request.unit),
            Placement::Before => (3 * request.origin as isize, request.unit),
            Placement::After => (3 * request.origin as isize + 2, request.unit),
            Placement::End => (3 * count, request.unit),
        };
        let mut added: Vec<_> = (0..).zip(requests).map(rank).collect();
        added.sort_by_key(|&(rank, _)| rank);
        let mut merged = Vec::with_capacity(units.len() + added.len());
        let mut added = added.into_iter().peekable();
        for (index, unit) in (0..).zip(units.drain(..)) {
            merged.extend(std::iter::from_fn(|| added.next_if(|&(rank, _)| rank <= 3 * index)).map(|(_, unit)| unit));
            merged.push(unit);
        }
        merged.extend(added.map(|(_, unit)| unit));
        *units = merged;
    }
    units.retain(|unit| unit.op_count() > 0);
}
