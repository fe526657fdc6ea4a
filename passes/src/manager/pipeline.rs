//! A list of passes, and running it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use accolade_ir_core::{Diagnostic, Module, Nest, Op, Point, Unit, builtin};

use super::parse::{self, Entry};
use super::{Catalog, Failed, Pass, PassContext, PassInfo, PipelineError};

/// Is given the name of each pass that ends without an error, the module, and the time that it took.
type Observer<'a> = dyn FnMut(&str, &Module, Duration) + 'a;

/// Which part of a module a pass works on.
#[derive(Clone, Default)]
struct Reach {
    /// How many `builtin.module`s down it starts.
    depth: usize,
    /// The name of the top-level ops there. Without one it works on all, and on every module further down.
    anchor: Option<Arc<str>>,
}

struct ScheduledPass {
    name: String,
    pass: Box<dyn Pass>,
    reach: Reach,
}

/// Passes to run in order. One pipeline can run on many modules at once.
#[derive(Default)]
pub struct Pipeline {
    steps: Vec<ScheduledPass>,
    verifies_each: bool,
}

impl Pipeline {
    /// A pipeline with no passes.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads a pipeline in `mlir-opt`'s syntax. The outer `builtin.module(...)` may be left out.
    ///
    /// # Errors
    /// If the text is malformed, or names a pass or an option that `catalog` lacks.
    pub fn parse(catalog: &Catalog, text: &str) -> Result<Self, PipelineError> {
        let (mut pipeline, entries) = (Self::new(), parse::entries(text)?);
        let entries = match &entries[..] {
            [Entry::Anchor { name: "builtin.module" | "any", entries }] => entries,
            _ => &entries,
        };
        pipeline.push_entries(catalog, entries, &Reach::default()).map(|()| pipeline)
    }

    /// Adds a pass, under a name that observers are given.
    pub fn push(&mut self, name: &str, pass: impl Pass + 'static) -> &mut Self {
        self.steps.push(ScheduledPass { name: name.to_owned(), pass: Box::new(pass), reach: Reach::default() });
        self
    }

    /// Adds the passes of `other`.
    pub fn append(&mut self, other: Self) -> &mut Self {
        self.steps.extend(other.steps);
        self
    }

    /// Adds passes of this crate, with their default options.
    pub(crate) fn add(&mut self, passes: &[PassInfo]) -> &mut Self {
        self.steps.extend(passes.iter().map(|info| {
            let pass = info.create("").expect("every option of a standard pass has a default");
            ScheduledPass { name: info.name.to_owned(), pass, reach: Reach::default() }
        }));
        self
    }

    /// Adds the pass or pipeline `name`, with options such as `"size=4 verbose"`.
    ///
    /// # Errors
    /// If `catalog` lacks the name or an option.
    pub fn push_named(&mut self, catalog: &Catalog, name: &str, options: &str) -> Result<(), PipelineError> {
        self.push_entries(catalog, &[Entry::Pass { name, options }], &Reach::default())
    }

    fn push_entries(&mut self, catalog: &Catalog, entries: &[Entry<'_>], reach: &Reach) -> Result<(), PipelineError> {
        for entry in entries {
            match *entry {
                Entry::Anchor { name, ref entries } => self.push_entries(catalog, entries, &reach.inside(name)?)?,
                Entry::Pass { name, options } => {
                    match catalog.pipelines().iter().find(|pipeline| pipeline.name == name) {
                        Some(named) if options.is_empty() => {
                            let steps = (named.build)().steps.into_iter();
                            self.steps.extend(steps.map(|step| ScheduledPass { reach: reach.clone(), ..step }));
                        }
                        Some(_) => {
                            return Err(PipelineError::new(format_args!("the pipeline `{name}` has no options")));
                        }
                        None => {
                            let info = catalog.passes().iter().find(|pass| pass.name == name);
                            let info =
                                info.ok_or_else(|| PipelineError::new(format_args!("there is no pass `{name}`")))?;
                            self.steps.push(ScheduledPass {
                                name: name.to_owned(),
                                pass: info.create(options)?,
                                reach: reach.clone(),
                            });
                        }
                    }
                }
            }
        }
        Ok(())
    }

    /// Verifies the whole module after every pass, instead of what has changed after the last.
    pub fn verify_each(&mut self, on: bool) -> &mut Self {
        self.verifies_each = on;
        self
    }

    /// Runs the passes on a verified module, on the threads of the current rayon pool. Returns their warnings and
    /// remarks.
    ///
    /// # Errors
    /// All diagnostics up to the end of the pass that failed. The module may then be half changed.
    pub fn run(&self, module: &mut Module) -> Result<Vec<Diagnostic>, Vec<Diagnostic>> {
        self.run_observed(module, |_, _, _| {})
    }

    /// Like [`Pipeline::run`], calling `observer` after each pass with its name, the module and the time that it took.
    ///
    /// # Errors
    /// Those of [`Pipeline::run`].
    pub fn run_observed(
        &self,
        module: &mut Module,
        mut observer: impl FnMut(&str, &Module, Duration),
    ) -> Result<Vec<Diagnostic>, Vec<Diagnostic>> {
        let mut context = PassContext::default();
        match self.run_steps(module, &mut context, &mut observer) {
            Ok(()) => Ok(context.diagnostics),
            Err(Failed(last)) => Err(context.diagnostics.into_iter().chain(last).collect()),
        }
    }

    fn run_steps(
        &self,
        module: &mut Module,
        context: &mut PassContext,
        observer: &mut Observer<'_>,
    ) -> Result<(), Failed> {
        let has_nested = module.ops().any(|op| op.is::<builtin::Module>());
        for (index, step) in self.steps.iter().enumerate() {
            let start = Instant::now();
            context.anchor = step.reach.anchor.clone();
            step.run(module, context, has_nested)?;
            observer(&step.name, module, start.elapsed());
            if self.verifies_each || index + 1 == self.steps.len() {
                let faults = if self.verifies_each { module.verify() } else { module.verify_edits() };
                let help = || {
                    format!(
                        "the input was valid, but is not after `{}`; `--verify-each` finds the pass at fault",
                        step.name
                    )
                };
                context.diagnostics.extend(faults.into_iter().map(|fault| fault.with_help(help())));
                context.check()?;
            }
        }
        Ok(())
    }
}

impl Reach {
    fn inside(&self, name: &str) -> Result<Self, PipelineError> {
        match (name, &self.anchor) {
            ("any", _) => Ok(self.clone()),
            (_, Some(outer)) => {
                Err(PipelineError::new(format_args!("passes run on top-level ops, not on `{name}` inside `{outer}`")))
            }
            ("builtin.module", None) => Ok(Self { depth: self.depth + 1, anchor: None }),
            _ if name.contains('.') => Ok(Self { depth: self.depth, anchor: Some(name.into()) }),
            _ => Err(PipelineError::new(format_args!("`{name}(...)` needs the name of an op; options go in braces"))),
        }
    }
}

impl ScheduledPass {
    fn run(&self, module: &mut Module, context: &mut PassContext, has_nested: bool) -> Result<(), Failed> {
        if has_nested && (self.reach.depth > 0 || self.reach.anchor.is_none()) {
            module.units_mut().iter_mut().try_for_each(|unit| self.run_on_nested(unit, context))?;
        }
        self.run_at(0, module, context)
    }

    /// Runs the pass on a module that is `depth` down, if it reaches that.
    fn run_at(&self, depth: usize, module: &mut Module, context: &mut PassContext) -> Result<(), Failed> {
        if depth == self.reach.depth || depth > self.reach.depth && self.reach.anchor.is_none() {
            self.pass.run(module, context)?;
        }
        context.check()
    }

    /// Gives each nested module units of its own for the length of the pass.
    fn run_on_nested(&self, unit: &mut Unit, context: &mut PassContext) -> Result<(), Failed> {
        let modules: Vec<_> = unit.top_ops().filter(|op| op.is::<builtin::Module>()).map(Op::id).collect();
        for op in modules {
            let mut nest = Nest::of(unit.view(op));
            nest.modules_mut().try_for_each(|(depth, module)| self.run_at(depth + 1, module, context))?;
            nest.insert_at(unit, Point::Before(op));
            unit.erase(op);
        }
        Ok(())
    }
}
