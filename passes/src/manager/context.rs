//! What a pass is given: a way to work on all units at once, a place for diagnostics, and what earlier passes
//! installed.

use std::any::Any;
use std::sync::{Arc, Mutex, PoisonError};

use accolade_ir_core::{
    Context, Diagnostic, Mapping, Module, Op, OpId, Point, Result, Severity, Symbols, Unit, builtin,
};
use bumpalo::Bump;
use rayon::prelude::*;
use smallvec::SmallVec;

use super::Failed;
use super::task::{Request, Task, merge};

/// The state of one run of a pipeline.
#[derive(Default)]
pub struct PassContext {
    pub(super) diagnostics: Vec<Diagnostic>,
    installed: Vec<Arc<dyn Any + Send + Sync>>,
    /// The name of the top-level ops that the pipeline's text confines the current pass to.
    pub(super) anchor: Option<Arc<str>>,
}

/// Whether a pass confined to `anchor` works on the top-level `op`.
pub(super) fn is_root(op: Op<'_>, anchor: Option<&str>) -> bool {
    anchor.map_or_else(|| !op.is::<builtin::Module>(), |name| op.name() == name)
}

impl PassContext {
    /// Reports something. After an error, the pipeline stops when the pass returns.
    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic);
    }

    /// Fails if an error has been reported.
    ///
    /// # Errors
    /// In that case.
    pub fn check(&self) -> Result<(), Failed> {
        if self.diagnostics.iter().any(|diagnostic| diagnostic.severity() == Severity::Error) {
            Err(Failed(None))
        } else {
            Ok(())
        }
    }

    /// Keeps `value` for the rest of the pipeline, in place of any other of its type. No edit invalidates it.
    pub fn install<T: Any + Send + Sync>(&mut self, value: T) {
        self.installed.retain(|other| !other.is::<T>());
        self.installed.push(Arc::new(value));
    }

    /// What an earlier pass installed.
    pub fn installed<T: Any + Send + Sync>(&self) -> Option<Arc<T>> {
        self.installed.iter().find_map(|value| value.clone().downcast().ok())
    }

    /// Calls `edit` on all cores for each unit that `selects`, then adds the symbols that the tasks asked for and
    /// drops the units that they emptied. Returns what the calls returned, in the order of the text.
    ///
    /// Tasks see the units that are not selected whole, so select narrowly: [`Unit::may_hold`] is the quick way.
    ///
    /// # Errors
    /// If any call fails or reports an error. All calls run even so, and diagnostics keep the order of the text.
    pub fn edit_units<T: Send>(
        &mut self,
        module: &mut Module,
        selects: impl Fn(&Unit) -> bool + Sync,
        edit: impl Fn(&mut Task<'_>) -> Result<T> + Sync,
    ) -> Result<Vec<T>, Failed> {
        let anchor = self.anchor.as_deref();
        let selected = select(module, anchor, &selects);
        if !selected.contains(&true) {
            return Ok(Vec::new());
        }
        let mut units = std::mem::take(module.units_mut());
        let outcomes = run_tasks(module, &mut units, &selected, anchor, edit);
        let (mut results, mut requests) = (Vec::new(), Vec::new());
        for outcome in outcomes {
            self.diagnostics.extend(outcome.diagnostics);
            requests.extend(outcome.requests);
            match outcome.result {
                Ok(result) => results.push(result),
                Err(error) => self.diagnostics.push(error),
            }
        }
        merge(&mut units, requests);
        *module.units_mut() = units;
        self.check().map(|()| results)
    }

    /// A quicker [`PassContext::edit_units`] for work that visits most ops, and neither looks up nor adds symbols.
    /// `edit` gets the unit, its [roots](Task::roots) and an arena. Returns a result for every unit, selected or not.
    pub(crate) fn edit_roots<T: Default + Send>(
        &mut self,
        module: &mut Module,
        selects: impl Fn(&Unit) -> bool + Sync,
        edit: impl Fn(&Context, &mut Unit, &[OpId], &Bump) -> Result<T> + Sync,
    ) -> Result<Vec<T>, Failed> {
        let (cx, anchor) = (module.cx().clone(), self.anchor.as_deref());
        let outcomes = edit_each(module.units_mut().iter_mut().enumerate().collect(), |_, unit, scratch| {
            let roots: SmallVec<[_; 2]> = unit.top_ops().filter(|&op| is_root(op, anchor)).map(Op::id).collect();
            if roots.is_empty() || !selects(unit) {
                return Ok(T::default());
            }
            edit(&cx, unit, &roots, scratch)
        });
        let results = outcomes.into_iter().filter_map(|outcome| outcome.map_err(|error| self.report(error)).ok());
        let results = results.collect();
        self.check().map(|()| results)
    }
}

/// Calls `edit` on all cores with each unit, its position and an empty arena. The results keep the order of the
/// positions.
fn edit_each<T: Send>(units: Vec<(usize, &mut Unit)>, edit: impl Fn(usize, &mut Unit, &Bump) -> T + Sync) -> Vec<T> {
    let results: Vec<_> = units.iter().map(|_| Mutex::new(None)).collect();
    share_out(units, &|number, position, unit, scratch| {
        *results[number].lock().unwrap_or_else(PoisonError::into_inner) = Some(edit(position, unit, scratch));
    });
    results.into_iter().filter_map(|result| result.into_inner().ok()?).collect()
}

/// Is given the number of a unit among those to edit, its position in the module, the unit and an arena.
type Edit<'a> = dyn Fn(usize, usize, &mut Unit, &Bump) + Sync + 'a;

/// This and the other parallel loops here are not generic, so that rayon is not compiled again for each pass.
fn share_out(units: Vec<(usize, &mut Unit)>, edit: &Edit<'_>) {
    // Units differ widely in size, and a bridge hands them out one at a time.
    units.into_iter().enumerate().par_bridge().for_each_init(Bump::new, |scratch, (number, (position, unit))| {
        scratch.reset();
        edit(number, position, unit, scratch);
    });
}

fn select(module: &Module, anchor: Option<&str>, selects: &(dyn Fn(&Unit) -> bool + Sync)) -> Vec<bool> {
    let is_selected = |unit: &Unit| selects(unit) && unit.top_ops().any(|op| is_root(op, anchor));
    module.units().par_iter().with_min_len(256).map(is_selected).collect()
}

/// The ops of `units` that define symbols, with empty regions.
fn copy_headers(cx: &Context, units: &[(usize, &mut Unit)]) -> Vec<Unit> {
    let copy = |units: &[(usize, &mut Unit)]| {
        let (mut headers, ops) = (Unit::new(cx), units.iter().flat_map(|(_, unit)| unit.top_ops()));
        for op in ops.filter(|op| op.operands().is_empty() && op.symbol_name().is_some()) {
            headers.import_header(op, Point::End(headers.top_block()), &mut Mapping::default());
        }
        headers
    };
    units.par_chunks(64).map(copy).collect()
}

struct Outcome<T> {
    result: Result<T>,
    diagnostics: Vec<Diagnostic>,
    requests: Vec<Request>,
}

fn run_tasks<T: Send>(
    shell: &Module,
    units: &mut [Unit],
    selected: &[bool],
    anchor: Option<&str>,
    edit: impl Fn(&mut Task<'_>) -> Result<T> + Sync,
) -> Vec<Outcome<T>> {
    let (mut edited, mut read) = (Vec::new(), Vec::new());
    for (index, unit) in units.iter_mut().enumerate() {
        if selected[index] { edited.push((index, unit)) } else { read.push(&*unit) }
    }
    let headers = copy_headers(shell.cx(), &edited);
    read.extend(&headers);
    let symbols = &Symbols::of_units(&read);
    let run = |index, unit: &mut Unit, scratch: &Bump| {
        let mut task = Task::new(shell, unit, index, symbols, scratch, anchor);
        let result = edit(&mut task);
        Outcome { result, diagnostics: task.diagnostics, requests: task.requests }
    };
    edit_each(edited, run)
}
