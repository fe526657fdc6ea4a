//! Making a function of the code in a region.
//!
//! Each variable that the code uses becomes a dummy argument, declared as the original is. flang then knows as much of
//! its shape, and of what it cannot overlap, wherever its memory comes from: an address from the runtime could be
//! anything.

mod aliasing;
mod captures;

use accolade_dialects::fir::{self, VariableFlags, build, mangle};
use accolade_dialects::{acc, func, hlfir, omp};
use accolade_ir_core::{Attr, Builder, Mapping, Name, Op, OpId, OpState, Point, RegionId, Result, Type, Unit, ValueId};

use self::aliasing::Aliasing;
use self::captures::{Captures, Parameter, Step};
use super::runtime::internal_function;
use crate::flang::constructs::in_form;
use crate::flang::private_copies::leave_storage;
use crate::{Placement, Task};

/// Marks a function that was a part of a compute construct.
pub(super) const OUTLINED: Name<Attr> = Name::new("accolade.outlined");
/// Marks the parameters that may be absent, as flang does.
pub(super) const OPTIONAL: &str = "fir.optional";

/// A new function with no result, and what to call it with.
pub(super) struct Outlined {
    pub(super) name: String,
    pub(super) arguments: Vec<ValueId>,
    /// The positions of the addresses of descriptors that it may do more with than read.
    pub(super) changed: Vec<usize>,
}

impl Outlined {
    pub(super) fn call(&self, b: &mut Builder<'_>) -> OpId {
        build::call(b, &self.name, &self.arguments, &[])
    }
}

/// How to make a function.
#[derive(Clone, Copy)]
pub(super) struct Outline {
    /// A word for its name.
    pub(super) role: &'static str,
    pub(super) mark: Option<Name<Attr>>,
    /// Whether its threads wait for each other in calls, and then read what others wrote.
    pub(super) synchronises: bool,
}

impl Outline {
    pub(super) fn for_host(role: &'static str) -> Self {
        Self { role, mark: None, synchronises: false }
    }

    /// Moves the body of `holder` into a function, and leaves one block that only ends. The
    /// code that computes the arguments goes to `point`.
    pub(super) fn run(self, task: &mut Task<'_>, holder: OpId, point: Point) -> Result<Outlined> {
        let Self { role, mark, synchronises } = self;
        let (view, name) = (task.unit.op(holder), unused_name(task, holder, role));
        let captures = Captures::of(view)?;
        let aliasing = Aliasing::of(view, &captures.parameters, synchronises);
        let changed = (0..)
            .zip(&captures.parameters)
            .filter(|(_, it)| it.may_be_changed_in(view))
            .map(|(position, _)| position)
            .collect();
        let (body, loc, is_team) = (view.body(), view.loc(), view.is::<omp::Parallel>());
        let end = task.unit.blocks(body).filter_map(|block| task.unit.terminator(block)).find(|&op| is_exit(op));
        let end = end.map_or(if is_team { omp::Terminator::KIND } else { acc::Terminator::KIND }, Op::kind);

        let b = &mut Builder::new(task.cx, task.unit, point);
        let arguments: Vec<_> = captures.parameters.iter().map(|it| in_form(b, it.value, it.ty)).collect();
        task.require_symbol(&name, Placement::After, loc, |b, source| {
            let types: Vec<_> = captures.parameters.iter().map(|parameter| parameter.ty).collect();
            let (region, mut mapping) =
                b.region(&types, |b, parameters| prologue(b, source, &captures, &aliasing, parameters));
            import_body(b, source, body, region, &mut mapping);
            let attributes = aliasing.iter().map(|aliasing| aliasing.attributes(b.cx()));
            let state = internal_function(b.cx(), &name, &types).attr(OUTLINED, Attr::UNIT);
            let state = mark.into_iter().fold(state, |state, mark| state.attr(mark, Attr::UNIT));
            let state = state.attr(func::Func::FIELDS.arg_attrs, b.cx().array_attr(attributes));
            // A team's function is called in two places, and one copy of it is enough.
            b.insert(state.flag(func::Func::FIELDS.no_inline, is_team).body(region));
            Ok(())
        })?;
        let blocks: Vec<_> = task.unit.blocks(body).collect();
        task.unit.erase_blocks(&blocks);
        let block = task.unit.append_block(body, &[], loc);
        task.unit.insert(Point::End(block), OpState::new(end).loc(loc));
        Ok(Outlined { name, arguments, changed })
    }
}

/// A name that tells a profile or a backtrace where the code is from.
pub(super) fn unused_name(task: &Task<'_>, holder: OpId, role: &str) -> String {
    let view = task.unit.op(holder);
    let function = view.ancestors().last().and_then(Op::symbol_name).unwrap_or_default();
    let function: String = function.chars().filter(|&it| it.is_ascii_alphanumeric() || it == '_').collect();
    let name = |number| {
        mangle::generated(format_args!("{role}{number}_{}_{}", function.trim_start_matches('_'), view.place().line))
    };
    (1..).map(name).find(|name| !task.has_symbol(name)).expect("there are finitely many symbols")
}

fn is_exit(op: Op<'_>) -> bool {
    op.is::<acc::Yield>() || op.is::<acc::Terminator>() || op.is::<omp::Terminator>()
}

/// Makes, from the function's `parameters`, what stands in it for each captured value.
fn prologue(
    b: &mut Builder<'_>,
    source: &Unit,
    captures: &Captures,
    aliasing: &[Aliasing],
    parameters: &[ValueId],
) -> Mapping {
    let (cx, mut mapping) = (b.cx(), Mapping::default());
    let scope = b.value(OpState::new(fir::DummyScope::KIND).result(fir::FirType::DummyScope.intern(cx)));
    for step in &captures.steps {
        let position = match *step {
            Step::Copy(op) => {
                b.import(source.op(op), &mut mapping);
                continue;
            }
            Step::Pass(position) => position,
        };
        let (Parameter { value, declaration, .. }, parameter) = (&captures.parameters[position], parameters[position]);
        let Some(original) = declaration.map(|op| source.op(op)) else {
            mapping.insert(*value, parameter);
            continue;
        };
        let declare = declare_like(b, original, parameter, &mapping);
        let flags = b.view::<hlfir::Declare>(declare).flags().unwrap_or_default();
        let flags = flags.without(VariableFlags::HOST_ASSOC | VariableFlags::INTERNAL_ASSOC);
        let flags = if aliasing[position].may_overlap { flags | VariableFlags::TARGET } else { flags };
        b.set_attr(declare, hlfir::Declare::FIELDS.flags, cx.dialect_attr(flags));
        b.set_operand_group(declare, hlfir::Declare::FIELDS.dummy_scope, &[scope]);
        let made = b.op(declare).results().to_vec();
        mapping.insert(*value, made[0]);
        if original.results().first() == Some(value) {
            original.results().iter().zip(made).for_each(|(&old, new)| mapping.insert(old, new));
        }
    }
    mapping
}

/// Declares `memory` like a variable, or like a component that is allocatable or a pointer.
fn declare_like(b: &mut Builder<'_>, original: Op<'_>, memory: ValueId, mapping: &Mapping) -> OpId {
    let (f, variable) = (hlfir::Declare::FIELDS, original.cast::<hlfir::Declare>());
    let place = fir::Place::of(original.unit(), original.results()[0]);
    let name = match variable.map(hlfir::Declare::uniq_name) {
        // Under a global's own name, a debugger would show the host's copy.
        Some(name) if place.global().is_none() && !name.is_empty() => name.to_owned(),
        name => mangle::generated(name.unwrap_or("component")),
    };
    let (shape, lengths) = variable.map_or((None, &[][..]), |it| (it.shape(), it.type_params()));
    let lengths: Vec<_> = lengths.iter().map(|&length| mapping.value(length)).collect();
    let (named, _) = hlfir::build::declare(b, memory, &name, shape.map(|shape| mapping.value(shape)), &lengths);
    let declare = b.defining_op(named).expect("it was just made").id();
    original.attr(f.flags).into_iter().for_each(|flags| b.set_attr(declare, f.flags, flags));
    if variable.is_some() {
        let types: Vec<Type> = original.results().iter().map(|&result| original.ty(result)).collect();
        b.op(declare).results().to_vec().into_iter().zip(types).for_each(|(result, ty)| b.set_type(result, ty));
    }
    leave_storage(b, declare);
    declare
}

/// Appends a copy of the code in `from` to the one block of `to`.
fn import_body(b: &mut Builder<'_>, source: &Unit, from: RegionId, to: RegionId, mapping: &mut Mapping) {
    let entry = b.entry_block(to).expect("it has the prologue");
    b.import_region(source, from, to, mapping);
    let first = b.next_block(entry).expect("a body has a block");
    b.move_ops(first, Point::End(entry));
    b.erase_blocks(&[first]);
    let exits = b.blocks(to).filter_map(|block| b.terminator(block)).filter(|&op| is_exit(op));
    for exit in exits.map(Op::id).collect::<Vec<_>>() {
        b.at(Point::Before(exit)).insert(OpState::new(func::Return::KIND));
        b.erase(exit);
    }
}
