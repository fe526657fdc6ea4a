//! `acc-implicit-declare`: makes the globals that device code names reachable from the device.
//!
//! In a compute construct, the address of a variable is taken before the construct instead, where `acc-implicit-data`
//! maps it like any other. Every other global that device code needs is marked `declare copyin` (OpenACC 3.3, section
//! 2.13).

use accolade_dialects::acc::{
    Compute, DataClause, DataEntry, DeclareAttr, GlobalAction, OffloadOps, Recipe, RoutineInfo, SpecializedRoutine,
};
use accolade_ir_core::{IdSet, Module, Op, OpId, Point, Traits, Unit};
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::{addressed_symbol, is_constant, is_on_device, outermost_constructs};
use crate::acc::pairing::all_mapped;
use crate::util::edit::{TopOp, top_symbols};
use crate::{Failed, PassContext, PassInfo};

pub(crate) const PASS: PassInfo =
    PassInfo::new("acc-implicit-declare", "Declare the globals that device code uses, or let it map them", |_| {
        Ok(Box::new(run))
    });

fn run(module: &mut Module, _: &mut PassContext) -> Result<(), Failed> {
    let constructed = all_mapped(module, GlobalAction::CTOR).into_iter().map(|(global, _)| global).collect();
    let dialects = module.cx().registry().implementations();
    let symbols = Symbols { by_name: top_symbols(module), constructed, dialects };
    let (hoists, needs): (Vec<_>, Vec<_>) = module.units().par_iter().map(|unit| survey(unit, &symbols)).unzip();
    let globals = undeclared_globals(needs.concat(), &symbols);

    let mark = module.cx().dialect_attr(DeclareAttr { clause: DataClause::Copyin, implicit: false });
    for (unit, hoists) in module.units_mut().iter_mut().zip(hoists) {
        hoists.into_iter().for_each(|(address, construct)| unit.move_op(address, Point::Before(construct)));
    }
    for (position, global) in globals {
        module.units_mut()[position].set_attr(global, DeclareAttr::NAME, mark);
    }
    Ok(())
}

/// The module's symbols, and the dialects whose ops can need one without naming it.
struct Symbols<'a> {
    by_name: HashMap<&'a str, TopOp<'a>>,
    /// The globals that a constructor maps. clang gives them no other mark.
    constructed: HashSet<&'a str>,
    dialects: &'a [&'static dyn OffloadOps],
}

impl<'a> Symbols<'a> {
    fn get(&self, name: &str) -> Option<TopOp<'a>> {
        self.by_name.get(name).copied()
    }

    fn is_on_device(&self, definition: Op<'_>) -> bool {
        is_on_device(definition) || definition.symbol_name().is_some_and(|name| self.constructed.contains(name))
    }

    /// A constant stays in device code, which can then have its value built in.
    fn is_mappable(&self, name: &str) -> bool {
        self.get(name)
            .is_some_and(|TopOp { op, .. }| !op.has(Traits::FUNCTION) && !self.is_on_device(op) && !is_constant(op))
    }
}

/// An op that takes an address, and the construct to move it out of.
type Hoist = (OpId, OpId);

/// The addresses to take out of the constructs of `unit`, and the globals and recipes that its device code needs.
fn survey<'a>(unit: &'a Unit, symbols: &Symbols<'a>) -> (Vec<Hoist>, Vec<TopOp<'a>>) {
    let (mut hoists, mut needs) = (Vec::new(), Vec::new());
    let has_constructs = Compute::may_be_in(unit);
    for root in unit.top_ops().filter(|op| !op.has(Traits::SYMBOL_TABLE)) {
        let mut hoisted = IdSet::default();
        for construct in has_constructs.then(|| outermost_constructs(root)).into_iter().flatten() {
            for op in construct.walk() {
                if addressed_symbol(op).is_some_and(|name| symbols.is_mappable(name)) {
                    hoists.push((op.id(), construct.id()));
                    hoisted.insert(op.id());
                } else {
                    add_needs(op, symbols, &mut needs);
                }
            }
        }
        if RoutineInfo::of(root).is_some() || SpecializedRoutine::of(root).is_some() {
            root.walk().filter(|op| !hoisted.contains(op.id())).for_each(|op| add_needs(op, symbols, &mut needs));
        } else if DeclareAttr::of(root).is_some() {
            add_needs_of_definition(root, symbols, &mut needs);
        }
    }
    needs.extend(unit.scan::<DataEntry>().filter_map(|entry| symbols.get(entry.recipe()?)));
    (hoists, needs)
}

fn add_needs<'a>(op: Op<'a>, symbols: &Symbols<'a>, needs: &mut Vec<TopOp<'a>>) {
    needs.extend(addressed_symbol(op).and_then(|name| symbols.get(name)));
    for dialect in symbols.dialects {
        dialect.implied_globals(op, &mut |name| needs.extend(symbols.get(name)));
    }
}

/// The initial value of a constant is built at compile time, so it needs only the globals that it points to.
fn add_needs_of_definition<'a>(definition: Op<'a>, symbols: &Symbols<'a>, needs: &mut Vec<TopOp<'a>>) {
    if is_constant(definition) {
        needs.extend(definition.walk().filter_map(|op| symbols.get(addressed_symbol(op)?)));
    } else {
        definition.walk().for_each(|op| add_needs(op, symbols, needs));
    }
}

/// The globals among `needs`, and among what those need in turn, that are not declared yet.
fn undeclared_globals<'a>(mut needs: Vec<TopOp<'a>>, symbols: &Symbols<'a>) -> Vec<(usize, OpId)> {
    let (mut seen, mut globals) = (HashSet::default(), Vec::new());
    while let Some(TopOp { position, op }) = needs.pop() {
        if !op.has(Traits::FUNCTION) && !symbols.is_on_device(op) && seen.insert((position, op.id())) {
            add_needs_of_definition(op, symbols, &mut needs);
            if Recipe::of(op).is_none() {
                globals.push((position, op.id()));
            }
        }
    }
    globals
}
