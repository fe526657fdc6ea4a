//! `acc-implicit-routine`: gives an implicit `routine` directive to each function that device code calls or takes the
//! address of, and in turn to those that they do (OpenACC 3.3, section 2.15.1).

use std::collections::VecDeque;

use accolade_dialects::acc::{Compute, DeviceType, Routine};
use accolade_ir_core::schema::Call;
use accolade_ir_core::{Module, Op, Result, Traits};
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::{addressed_symbol, is_on_device, outermost_constructs};
use crate::util::edit::{TopOp, top_ops, top_symbols};
use crate::util::routines::{NewRoutine, add_routines};
use crate::{Failed, Options, Pass, PassContext, PassInfo, PipelineError};

pub(crate) const PASS: PassInfo =
    PassInfo::new("acc-implicit-routine", "Make each function that device code calls an acc routine", create)
        .with_options(&[(
            "device-type",
            "whose `bind` clauses count: none (default), host, multicore, nvidia or radeon",
        )]);

fn create(options: &Options<'_>) -> Result<Box<dyn Pass>, PipelineError> {
    use DeviceType::{Host, Multicore, Nvidia, Radeon};
    let name = options.value::<String>("device-type")?.unwrap_or_else(|| "none".into());
    match [DeviceType::None, Host, Multicore, Nvidia, Radeon].into_iter().find(|known| known.keyword() == name) {
        Some(device_type) => Ok(Box::new(ImplicitRoutine { device_type })),
        None => Err(PipelineError::new(format_args!("there is no device type `{name}`"))),
    }
}

struct ImplicitRoutine {
    device_type: DeviceType,
}

impl Pass for ImplicitRoutine {
    fn run(&self, module: &mut Module, _: &mut PassContext) -> Result<(), Failed> {
        let additions = self.plan(module)?;
        if !additions.is_empty() {
            add_routines(module, additions);
        }
        Ok(())
    }
}

impl ImplicitRoutine {
    fn plan(&self, module: &Module) -> Result<Vec<NewRoutine>> {
        let with_constructs = module.units().par_iter().filter(|unit| Compute::may_be_in(unit));
        let constructs =
            with_constructs.flat_map_iter(|unit| unit.top_ops().filter(|op| !op.has(Traits::SYMBOL_TABLE)));
        let constructs = constructs.flat_map_iter(outermost_constructs);
        let called: Vec<_> = constructs.flat_map_iter(|construct| named_symbols(*construct)).collect();
        let routines: Vec<_> =
            top_ops(module).filter_map(|top| Some((top.position, top.op.cast::<Routine>()?))).collect();
        if called.is_empty() && routines.is_empty() {
            return Ok(Vec::new());
        }

        let covered = routines.iter().map(|(_, routine)| routine.func_name()).collect();
        let mut planner =
            Planner { symbols: top_symbols(module), covered, number: routines.len(), additions: Vec::new() };
        let implicit = called.into_iter().filter_map(|name| planner.cover(name));
        let mut roots: Vec<_> = implicit.map(|function| (function.position, function.op)).collect();
        // With `bind`, the device runs another function in its place.
        for (position, routine) in routines.into_iter().filter(|(_, routine)| routine.bind(self.device_type).is_none())
        {
            roots.push((position, planner.function_of(routine)?));
        }
        roots.sort_by_key(|&(position, _)| position);
        roots.into_iter().for_each(|(_, function)| planner.cover_callees(function));
        Ok(planner.additions)
    }
}

/// The symbols that the ops in `root` call or take the address of.
fn named_symbols(root: Op<'_>) -> impl Iterator<Item = &str> {
    root.walk().filter_map(|op| op.interface::<Call>().map_or_else(|| addressed_symbol(op), |call| (call.callee)(op)))
}

struct Planner<'a> {
    symbols: HashMap<&'a str, TopOp<'a>>,
    /// The functions that have a routine, or will.
    covered: HashSet<&'a str>,
    /// The number in the name of the next routine.
    number: usize,
    additions: Vec<NewRoutine>,
}

impl<'a> Planner<'a> {
    fn function(&self, name: &str) -> Option<TopOp<'a>> {
        self.symbols.get(name).copied().filter(|top| top.op.has(Traits::FUNCTION) || top.op.is_unknown())
    }

    fn function_of(&self, routine: Routine<'a>) -> Result<Op<'a>> {
        let name = routine.func_name();
        let missing = || routine.error(format_args!("names the function `@{name}`, which this module does not have"));
        self.function(name).map(|top| top.op).ok_or_else(missing)
    }

    /// Plans a routine for the function `name` if it needs one, and then returns the function.
    fn cover(&mut self, name: &'a str) -> Option<TopOp<'a>> {
        let function = self.function(name).filter(|top| !top.op.is_unknown() && !is_on_device(top.op))?;
        self.covered.insert(name).then(|| {
            let name = self.unused_name();
            self.additions.push(NewRoutine {
                name,
                position: function.position,
                function: function.op.id(),
                written: None,
            });
            function
        })
    }

    fn cover_callees(&mut self, function: Op<'a>) {
        let mut pending = VecDeque::from([function]);
        while let Some(function) = pending.pop_front() {
            pending.extend(named_symbols(function).filter_map(|name| Some(self.cover(name)?.op)));
        }
    }

    fn unused_name(&mut self) -> String {
        loop {
            let name = format!("acc_routine_{}", self.number);
            self.number += 1;
            if !self.symbols.contains_key(name.as_str()) {
                return name;
            }
        }
    }
}
