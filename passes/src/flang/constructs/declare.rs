//! Building `declare` directives (OpenACC 3.3, section 2.13).
//!
//! The variables of a module and of common blocks are on the device for the whole run. Any other is there for its
//! scope.

use accolade_dialects::acc::declare::{self, GlobalSpec, Hook};
use accolade_dialects::acc::{BoundsSpec, DataClause, DeclareAction, DeclareAttr, Section};
use accolade_dialects::dlti::DataLayout;
use accolade_dialects::fir::library::Routine;
use accolade_dialects::fir::mangle;
use accolade_dialects::{acc, arith, fir, hlfir};
use accolade_ir_core::{Attr, Builder, Module, Op, OpId, Point, Result, Symbols, Unit, ValueId};
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::bind::global_at;
use super::subarrays::Named;
use super::{Clause, Function, Kind, Marker, Site, markers, regions};
use crate::analysis::summary::Declared;
use crate::util::edit::top_symbols;
use crate::{Failed, PassContext, Task};

/// A clause on a global, or on a part of one.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct GlobalClause {
    symbol: String,
    clause: DataClause,
    name: Option<String>,
    /// The first and last position in each dimension; none for the whole.
    section: Vec<(i64, i64)>,
}

pub(super) fn build(function: &mut Function<'_>, site: &Site<'_>) -> Result<()> {
    let (point, mut locals) = (Point::Before(site.begin), Vec::new());
    for (_, clause) in &site.directive.clauses {
        let Clause::Data(clause, modifiers, variable) = clause else { continue };
        let Some(mut named) = function.named(*clause, variable, point)? else { continue };
        named.spec.modifiers = *modifiers;
        let is_in_module = site.directive.kind == Kind::ModuleDeclare;
        let declaration = function.unit.defining::<hlfir::Declare>(named.host);
        let lasts = clause.exit_op() != Some(acc::DataExit::COPYOUT)
            && !matches!(clause, DataClause::Present | DataClause::Deviceptr);
        if is_in_module || lasts && is_in_common(function.unit, named.host) {
            let error =
                || function.refuse(variable.base, "is not a whole variable of the module, or a constant subarray");
            let global = global_clause(function.unit, &named).ok_or_else(error)?;
            function.globals.push(global);
            continue;
        }
        if let Some(declaration) = declaration.map(|declaration| declaration.id()) {
            let mark = function.cx.dialect_attr(DeclareAttr { clause: *clause, implicit: false });
            function.unit.set_attr(declaration, DeclareAttr::NAME, mark);
        }
        locals.push(named.spec);
    }
    if !locals.is_empty() {
        let token = declare::enter(&mut function.at(point, site.loc), &locals)?;
        site.end.into_iter().for_each(|end| _ = regions::raise_end(function, site, end));
        if let Some((end, place)) = site.end.zip(site.directive.end.as_ref()) {
            let loc = markers::located(function.unit.op(end), place);
            declare::exit(&mut function.at(Point::Before(end), loc), token);
        }
    }
    Ok(())
}

/// Whether the variable is a common block or a member of one, whose symbol is its own name.
fn is_in_common(unit: &Unit, variable: ValueId) -> bool {
    global_at(unit, variable).is_some_and(|symbol| !mangle::is_mangled(symbol))
}

/// A variable that shares its global with others is the bytes that it takes of that.
fn global_clause(unit: &Unit, Named { host, spec, .. }: &Named) -> Option<GlobalClause> {
    let (cx, declaration) = (unit.cx(), unit.defining::<hlfir::Declare>(*host));
    let section = match (declaration.filter(|it| it.storage().is_some()), Section::of(unit, &spec.bounds)) {
        (Some(member), _) => {
            let size_of = |ty| fir::size_of(cx, &DataLayout::default(), ty).and_then(|size| i64::try_from(size).ok());
            let (first, size) =
                (i64::try_from(member.storage_offset()).ok()?, size_of(fir::unwrap_ref(cx, unit.ty(member.memref())))?);
            // Initial values make the global an array of numbers, or a tuple, which counts as bytes.
            let shared = fir::unwrap_ref(cx, unit.ty(fir::Place::of(unit, *host).root));
            let element = if fir::is_array(cx, shared) { size_of(fir::unwrap_array(cx, shared))? } else { 1 };
            vec![(first / element, (first + size - 1) / element)]
        }
        _ if unit.defining_op(*host)?.is::<hlfir::Designate>() => return None,
        (_, Section::Constant(section)) => section,
        (_, Section::Whole) => Vec::new(),
        _ => return None,
    };
    Some(GlobalClause {
        symbol: global_at(unit, *host)?.to_owned(),
        clause: spec.clause,
        name: spec.name.clone(),
        section,
    })
}

/// Gives the globals their constructors and destructors, and erases what the front end added to modules.
pub(super) fn map_globals(module: &mut Module, clauses: impl Iterator<Item = GlobalClause>) -> Result<()> {
    let (symbols, mut seen, mut counts) = (top_symbols(module), HashSet::default(), HashMap::<_, usize>::default());
    let (mut actions, mut marks) = (Vec::new(), Vec::new());
    for GlobalClause { symbol, clause, name, section } in
        clauses.filter(|it| seen.insert((it.symbol.clone(), it.section.clone())))
    {
        let (global, mut spec) = (symbols[symbol.as_str()], GlobalSpec::new(clause));
        let bounds = |b: &mut Builder<'_>| section.iter().map(|&ends| constant_bounds(b, ends)).collect();
        spec.name = name;
        spec.section = Some(&bounds);
        let count = counts.entry(symbol).or_default();
        for mut action in [Some(spec.constructor(global.op)?), spec.destructor(global.op)?].into_iter().flatten() {
            let op = action.top_ops().next().expect("it holds the action");
            let name = module.cx().string_attr(&format!("part{count}.{}", op.symbol_name().unwrap_or_default()));
            if *count > 0 {
                action.set_attr(op.id(), acc::GlobalAction::FIELDS.sym_name, name);
            }
            actions.push(action);
        }
        *count += 1;
        marks.push((global.position, global.op.id(), clause, !section.is_empty()));
    }
    for (position, op, clause, is_part) in marks {
        let unit = &mut module.units_mut()[position];
        GlobalSpec::new(clause).mark(unit, op);
        if is_part {
            unit.set_attr(op, Declared::PARTLY, Attr::UNIT);
        }
    }
    let added = format!("{}declare", Marker::PREFIX);
    let is_added = |op: Op<'_>| op.symbol_name().is_some_and(|name| mangle::source_name(name).starts_with(&added));
    module.units_mut().retain(|unit| !unit.top_ops().any(is_added));
    // flang declares a module's constants in each of its procedures.
    let is_mention = |address: &fir::AddressOf<'_>| mangle::source_name(address.symbol()).starts_with(&added);
    for unit in module.units_mut() {
        let mentions = unit.scan().filter(is_mention).flat_map(|address| unit.users(address.result()));
        for declare in mentions.map(Op::id).collect::<Vec<_>>() {
            super::markers::erase_with_sources(unit, declare, None);
        }
    }
    module.units_mut().extend(actions);
    Ok(())
}

fn constant_bounds(b: &mut Builder<'_>, (first, last): (i64, i64)) -> ValueId {
    let [lower, upper] = [first, last].map(|end| Some(arith::index(b, end)));
    BoundsSpec { lower, upper, ..Default::default() }.build(b)
}

/// The variables of a module's `declare` directives that are no globals, by the names that internal procedures also
/// use.
pub(super) fn declared_locals(module: &Module) -> HashSet<String> {
    let declarations = module.units().par_iter().flat_map_iter(Unit::scan::<hlfir::Declare>);
    declarations.filter(|it| DeclareAttr::of(**it).is_some()).map(|it| it.uniq_name().to_owned()).collect()
}

pub(super) fn is_declared(variable: hlfir::Declare<'_>, locals: &HashSet<String>, symbols: &Symbols<'_>) -> bool {
    let global = global_at(variable.unit(), variable.variable());
    locals.contains(variable.uniq_name()) || global.and_then(|it| symbols.get(it)).and_then(DeclareAttr::of).is_some()
}

/// Marks the ops that allocate and free declared variables, whose device copies follow them (section 2.13.2).
pub(super) fn mark_allocations(module: &mut Module, context: &mut PassContext) -> Result<(), Failed> {
    let locals = declared_locals(module);
    if locals.is_empty() && !module.ops().any(|op| DeclareAttr::of(op).is_some()) {
        return Ok(());
    }
    let mark = |task: &mut Task<'_>| {
        let (cx, unit) = (task.cx, &*task.unit);
        let is_descriptor = |it: &hlfir::Declare<'_>| fir::is_box_address(cx, unit.ty(it.variable()));
        let mut marks = task.list([]);
        for variable in unit.scan().filter(is_descriptor).filter(|&it| is_declared(it, &locals, task.symbols)) {
            let hook = |hook: Hook| Some(cx.symbol_attr(&hook.symbol(variable.uniq_name())));
            marks.extend(variable.results().iter().flat_map(|&it| allocations(unit, it)).map(|(op, allocates)| {
                match allocates {
                    true => (op, DeclareAction { post_alloc: hook(Hook::PostAlloc), ..Default::default() }),
                    false => (op, DeclareAction { pre_dealloc: hook(Hook::PreDealloc), ..Default::default() }),
                }
            }));
        }
        marks.into_iter().for_each(|(op, action)| task.unit.set_attr(op, DeclareAction::NAME, cx.dialect_attr(action)));
        Ok(())
    };
    context.edit_units(module, |unit| unit.may_hold::<hlfir::Declare>(), mark).map(drop)
}

/// The ops of `allocate` and `deallocate` statements on a descriptor, each with whether it allocates.
fn allocations(unit: &Unit, descriptor: ValueId) -> Vec<(OpId, bool)> {
    let fresh_memory =
        |value| unit.defining(value).map(fir::Embox::address).and_then(|it| unit.defining::<fir::AllocMem>(it));
    let mut found = Vec::new();
    for user in unit.users(descriptor) {
        let onward = user.results().iter().flat_map(|&result| unit.users(result));
        if user.cast::<fir::Store>().is_some_and(|store| fresh_memory(store.value()).is_some()) {
            found.push((user.id(), true));
        } else if user.is::<fir::Load>() {
            let is_freed = |address: &Op<'_>| {
                address.is::<fir::BoxAddr>() && unit.users(address.result()).any(Op::is::<fir::FreeMem>)
            };
            found.extend(onward.filter(is_freed).map(|address| (address.id(), false)));
        } else if user.is::<fir::Convert>() {
            let calls = onward.filter(|call| call.operands().first() == Some(&user.result()));
            found.extend(calls.filter_map(|call| Some((call.id(), allocates(Routine::called_by(call)?)?))));
        }
    }
    found
}

/// Whether a function of flang's library allocates or frees, if it does either.
fn allocates(routine: Routine<'_>) -> Option<bool> {
    let action = routine.name().strip_prefix("Allocatable").or_else(|| routine.name().strip_prefix("Pointer"))?;
    (action.starts_with("Allocate") || action.starts_with("Deallocate")).then(|| action.starts_with('A'))
}
