//! Gives each declared global of this file the constructor, hooks and destructor that it lacks.

use accolade_dialects::acc::declare::{GlobalSpec, Hook, global_variable};
use accolade_dialects::acc::{DataEntry, DeclareAttr, GlobalAction};
use accolade_ir_core::schema::Global;
use accolade_ir_core::{Builder, IdSet, Mapping, Module, Op, OpKind, Result, Symbols, Unit, ValueId};
use foldhash::HashMap;
use rayon::prelude::*;

use crate::acc::pairing::all_mapped;
use crate::{Failed, PassContext};

/// The entry op that a constructor or destructor has for each global.
type Existing<'a> = HashMap<(&'a str, OpKind), DataEntry<'a>>;

pub(super) fn complete(module: &mut Module, context: &mut PassContext) -> Result<(), Failed> {
    if !module.ops().any(|op| DeclareAttr::of(op).is_some()) {
        return Ok(());
    }
    let (symbols, existing) = (module.symbols(), existing(module));
    let missing = |unit: &Unit| unit.top_ops().map(|op| missing_units(op, &symbols, &existing)).collect();
    let additions: Vec<Vec<Result<Vec<Unit>>>> = module.units().par_iter().map(missing).collect();
    if additions.iter().flatten().all(|addition| addition.as_ref().is_ok_and(Vec::is_empty)) {
        return Ok(());
    }
    for (unit, additions) in std::mem::take(module.units_mut()).into_iter().zip(additions) {
        module.units_mut().push(unit);
        for addition in additions {
            addition.map_or_else(|error| context.report(error), |units| module.units_mut().extend(units));
        }
    }
    context.check()
}

fn existing(module: &Module) -> Existing<'_> {
    let of_kind = |kind| all_mapped(module, kind).into_iter().map(move |(global, entry)| ((global, kind), entry));
    [GlobalAction::CTOR, GlobalAction::DTOR].into_iter().flat_map(of_kind).collect()
}

fn missing_units(global: Op<'_>, symbols: &Symbols<'_>, existing: &Existing<'_>) -> Result<Vec<Unit>> {
    let (Some(mark), Some(symbol)) = (DeclareAttr::of(global), global.symbol_name()) else { return Ok(Vec::new()) };
    let may_be_global = global.is_unknown() || global.interface::<Global>().is_some();
    if !global_variable(global).map_or(may_be_global, |model| model.is_mapped_here(global)) {
        return Ok(Vec::new());
    }
    let [ctor, dtor] = [GlobalAction::CTOR, GlobalAction::DTOR].map(|kind| existing.get(&(symbol, kind)).copied());
    let mut spec = GlobalSpec::new(mark.clause);
    spec.implicit = mark.implicit;
    // The mark cannot say which section or modifiers the directive has, but one half of the pair can tell the other.
    let other_half = ctor.or(dtor);
    let section = |b: &mut Builder<'_>| other_half.map_or_else(Vec::new, |entry| copy_bounds(b, entry));
    if let Some(entry) = other_half {
        (spec.clause, spec.modifiers) = (entry.clause(), entry.modifiers());
        spec.name = entry.var_name().map(str::to_owned);
        spec.section = Some(&section);
    }

    let mut units = Vec::new();
    if ctor.is_none() {
        units.push(spec.constructor(global)?);
    }
    for hook in Hook::for_clause(spec.clause).iter().filter(|hook| symbols.get(&hook.symbol(symbol)).is_none()) {
        units.extend(hook.for_global(&spec, global)?);
    }
    if dtor.is_none() {
        units.extend(spec.destructor(global)?);
    }
    let taken = units.iter().flat_map(Unit::top_ops).find_map(|op| symbols.get(op.symbol_name()?));
    match taken {
        Some(other) => Err(other
            .error(format_args!("has a name that the `declare` of `@{symbol}` needs"))
            .with_note(global.place(), "the global is here")),
        None => Ok(units),
    }
}

/// Copies the ops that compute the bounds of `entry`, which is in a constructor or destructor.
fn copy_bounds(b: &mut Builder<'_>, entry: DataEntry<'_>) -> Vec<ValueId> {
    let unit = entry.unit();
    let (mut seen, mut mapping) = (IdSet::default(), Mapping::default());
    let sources = |values: &[ValueId]| {
        values.iter().rev().filter_map(|&value| unit.defining_op(value)).map(|op| (op, false)).collect::<Vec<_>>()
    };
    let mut pending = sources(entry.bounds());
    while let Some((op, is_ready)) = pending.pop() {
        if is_ready {
            b.import(op, &mut mapping);
        } else if seen.insert(op.id()) {
            pending.push((op, true));
            pending.extend(
                op.walk().flat_map(|inner| sources(inner.operands())).filter(|(source, _)| !source.is_inside(op.id())),
            );
        }
    }
    entry.bounds().iter().map(|&bounds| mapping.value(bounds)).collect()
}
