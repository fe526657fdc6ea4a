//! Builds the `acc` ops of a Fortran source from the [`Marker`]s that stand in the places of its directives.
//!
//! flang's own lowering of OpenACC drops loop bodies and masks, binds names to the wrong variables, and refuses valid
//! code. Its lowering of plain Fortran does not, so a front end takes the directives out, and lists them in a
//! [`Table`]. This pass then moves the code between the markers into regions. It never makes a statement's code again.
//!
//! A function goes through three steps:
//!
//! 1. From the inside out, each construct and loop becomes an op with no clauses.
//! 2. From the outside in, `collapse` and `tile` join the loops of a nest.
//! 3. From the inside out, each op gets its clauses, and its body the variables that they yield.

mod atomics;
mod bind;
mod clauses;
mod collapse;
mod cray;
mod declare;
mod default_none;
mod externals;
mod host_variables;
mod loops;
mod markers;
mod regions;
mod subarrays;
mod table;

use std::fmt::Display;

use accolade_dialects::acc::{self, Compute};
use accolade_dialects::hlfir;
use accolade_ir_core::{Attr, Builder, Context, Diagnostic, Loc, Module, OpId, OpState, Point, Result, Unit, ValueId};
use foldhash::HashMap;

pub(crate) use self::bind::{in_form, is_same, sink_temporaries};
use self::declare::GlobalClause;
use self::host_variables::Internals;
use self::markers::{Markers, Resolved};
use self::regions::{Body, End};
pub use self::table::{Atomic, Binding, Clause, Directive, ExternalRoutine, Kind, Marker, Operand, Table, Variable};
use super::repair::recipes::give_recipes;
use crate::{Failed, Pass, PassContext, Target, Task};

/// The [code](Diagnostic::code) of the warnings about what other compilers take, though OpenACC does not allow it.
pub const EXTENSION: &str = "openacc-extensions";

/// The pass. Its input is flang's HLFIR for the source with markers, with locations.
pub struct BuildConstructs {
    /// What the markers mean.
    pub table: Table,
    /// Its device's `collapse` and `tile` clauses shape the loops.
    pub target: Target,
}

impl Pass for BuildConstructs {
    fn run(&self, module: &mut Module, context: &mut PassContext) -> Result<(), Failed> {
        externals::apply(module, &self.table.externals)?;
        let internals = Internals::pass_variables(module, &self.table);
        let has_markers = |unit: &Unit| unit.scan::<hlfir::Declare>().any(|declare| markers::of(declare).is_some());
        let globals = context.edit_units(module, has_markers, |task| self.build(task, &internals))?;
        declare::map_globals(module, globals.into_iter().flatten())?;
        declare::mark_allocations(module, context)?;
        if !self.target.shares_memory() {
            internals.check_for_separate_memory(module, self.target.is_gpu())?;
        }
        default_none::check(module, context)?;
        context.edit_units(module, Compute::may_be_in, |task| {
            for op in task.find(|op| Compute::of(op).is_some()) {
                bind::describe_strings(&mut Builder::new(task.cx, task.unit, Point::Before(op)), op);
            }
            Ok(())
        })?;
        Ok(give_recipes(module)?)
    }
}

impl BuildConstructs {
    fn build(&self, task: &mut Task<'_>, internals: &Internals) -> Result<Vec<GlobalClause>> {
        let Markers { mut sites, operands } = markers::take(task.cx, task.unit, &self.table)?;
        let mut function = Function { cx: task.cx, unit: task.unit, pass: self, operands, globals: Vec::new() };
        for position in (0..sites.len()).rev() {
            let (site, later) = sites[position..].split_first_mut().expect("it is in the list");
            function.make_op(site, later.first())?;
        }
        for op in sites.iter().filter(|site| matches!(site.directive.kind, Kind::Compute(_))).filter_map(|site| site.op)
        {
            cray::settle_pointees(&mut Builder::new(function.cx, function.unit, Point::Before(op)), op);
        }
        collapse::join_nests(&mut function, &mut sites)?;
        sites.iter().rev().try_for_each(|site| function.complete(site))?;
        markers::sweep(&mut function, &sites);
        bind::sink_temporaries(function.unit);
        let globals = function.globals;
        for op in task.find_all::<acc::Loop>() {
            super::private_copies::share_unassigned(task.unit, op);
            super::do_variables::keep_final_value(task.cx, task.unit, op, &self.target);
        }
        for op in task.find(|op| Compute::of(op).is_some()) {
            internals.share_scalars(&mut Builder::new(task.cx, task.unit, Point::Before(op)), op);
        }
        crate::acc::declare::close_scopes(task.cx, task.unit)?;
        Ok(globals)
    }
}

/// A directive in one function. A procedure with `entry` statements is several.
struct Site<'a> {
    directive: &'a Directive,
    loc: Loc,
    /// Ops that do nothing, where its markers were.
    begin: OpId,
    body: Option<OpId>,
    end: Option<OpId>,
    /// The construct or loop, once it is made.
    op: Option<OpId>,
    /// The variables of a loop.
    indices: Vec<ValueId>,
    /// Whether a jump leaves it.
    has_jumps: bool,
}

/// The function whose directives are being built.
struct Function<'a> {
    cx: &'a Context,
    unit: &'a mut Unit,
    pass: &'a BuildConstructs,
    operands: HashMap<usize, Resolved>,
    globals: Vec<GlobalClause>,
}

impl Function<'_> {
    fn at(&mut self, point: Point, loc: Loc) -> Builder<'_> {
        let mut b = Builder::new(self.cx, self.unit, point);
        b.use_loc(loc);
        b
    }

    /// `next` is the directive after it in the text.
    fn make_op(&mut self, site: &mut Site<'_>, next: Option<&Site<'_>>) -> Result<()> {
        let kind = match site.directive.kind {
            Kind::Loop(depth) => return loops::make(self, site, depth),
            Kind::Atomic(atomic) => {
                return atomics::make(&mut self.at(Point::Before(site.begin), site.loc), site, atomic);
            }
            Kind::Compute(kind) => kind,
            Kind::Data => acc::Data::KIND,
            Kind::HostData => acc::HostData::KIND,
            _ => return Ok(()),
        };
        let inner = next.filter(|_| site.directive.is_combined);
        let end = inner.map_or(site.end, |inner| self.unit.op(inner.op?).next().map(|next| next.id()));
        let is_skipped = site.end.is_some_and(|end| regions::raise_end(self, site, end));
        let body = Body::find(self.unit, site, End::Before(end))?;
        if matches!(site.directive.kind, Kind::Compute(_))
            && (is_skipped || body.has_jumps() || inner.is_some_and(|it| it.has_jumps))
        {
            let error = site.error("a jump leaves this compute construct, which a device cannot follow");
            return Err(error.with_help("set a flag in a `reduction` clause, and jump after the construct"));
        }
        let yields = kind == Compute::PARALLEL || kind == Compute::SERIAL;
        let state = OpState::new(kind).attr(Compute::FIELDS.combined, inner.map(|_| Attr::UNIT));
        let op = body.enclose(self, site, state, if yields { acc::Yield::KIND } else { acc::Terminator::KIND });
        site.op = Some(op);
        regions::check_nesting(self.unit.op(op), site)
    }

    fn complete(&mut self, site: &Site<'_>) -> Result<()> {
        match site.directive.kind {
            Kind::Atomic(_) => Ok(()),
            Kind::Declare | Kind::ModuleDeclare => declare::build(self, site),
            Kind::Compute(_) | Kind::Data | Kind::HostData | Kind::Loop(_) => {
                site.op.map_or(Ok(()), |op| clauses::add(self, site, op))
            }
            _ => clauses::executable_directive(self, site),
        }
    }
}

impl Site<'_> {
    fn error(&self, message: impl Display) -> Diagnostic {
        Diagnostic::error(self.directive.place.clone(), message)
    }
}
