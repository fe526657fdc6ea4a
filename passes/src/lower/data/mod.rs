//! `acc-data-to-runtime`: data clauses, queues and the executable directives become calls of the runtime
//! (OpenACC sections 2.6 to 2.8, 2.14 and 2.16).
//!
//! It expects implicit clauses to be explicit. A compute construct is left with its privatisation, sizes, `if` and
//! `self`, and its body works on the device's variables. With shared memory, data clauses and waits just disappear.

mod api;
mod clause;
pub(crate) mod components;
mod configure;
mod constants;
mod defer;
mod directive;
pub(crate) mod footprint;
mod guards;
pub(super) mod launch;
mod results;
pub(crate) mod threads;
mod variable;

use accolade_dialects::acc::{Compute, RoutineInfo};
use accolade_dialects::{fir, hlfir};
use accolade_ir_core::{Builder, Module, Op, OpId, Point, Result, Unit, ValueId};
pub(super) use clause::mirrored;
pub(super) use directive::erase_directives;
pub(super) use variable::{Extent, describe, relocate};

use super::marks::DEVICE;
use super::outline::OUTLINED;
use super::runtime::Runtime;
use crate::target::MODE_OPTION;
use crate::{Failed, Mode, Pass, PassContext, PassInfo, Target, Task};

pub(crate) const PASS: PassInfo = PassInfo::new(
    "acc-data-to-runtime",
    "Turn data clauses, queues and executable directives into calls of the runtime",
    |options| Ok(Box::new(DataToRuntime { mode: options.value(MODE_OPTION.0)? })),
)
.with_options(&[MODE_OPTION]);

struct DataToRuntime {
    mode: Option<Mode>,
}

impl Pass for DataToRuntime {
    fn run(&self, module: &mut Module, context: &mut PassContext) -> Result<(), Failed> {
        let target = &Target::of(context, self.mode);
        let selects = |unit: &Unit| {
            !unit.top_ops().any(|op| op.attr(DEVICE).is_some())
                && (unit.walk().any(|op| is_lowered(op, target)) || constant_arguments(unit, target).next().is_some())
        };
        let edit = |task: &mut Task<'_>| Runtime::edit(task, |task, runtime| lower_unit(task, runtime, target));
        context.edit_units(module, selects, edit).map(drop)
    }
}

fn is_lowered(op: Op<'_>, target: &Target) -> bool {
    directive::is_directive(op)
        || !target.shares_memory() && (api::is_call(op) || op.cast().is_some_and(results::is_assigned))
}

fn is_device_code(op: Op<'_>) -> bool {
    op.ancestors().any(|op| Compute::of(op).is_some() || RoutineInfo::of(op).is_some() || op.attr(OUTLINED).is_some())
}

fn constant_arguments<'a>(unit: &'a Unit, target: &Target) -> impl Iterator<Item = (OpId, ValueId)> + use<'a> {
    let copies = (!target.shares_memory()).then(|| unit.scan::<hlfir::Associate>());
    copies.into_iter().flatten().filter_map(constants::argument)
}

/// Inner directives go first, while the ops that give their variables' shapes are still in place.
fn lower_unit(task: &mut Task<'_>, runtime: &mut Runtime, target: &Target) -> Result<()> {
    for (call, copy) in task.list(constant_arguments(task.unit, target)) {
        constants::announce(&mut Builder::new(task.cx, task.unit, Point::Before(call)), runtime, call, copy);
    }
    for op in task.find(|op| is_lowered(op, target)).into_iter().rev() {
        let b = &mut Builder::new(task.cx, task.unit, Point::Before(op));
        if b.op(op).is::<fir::Call>() {
            runtime.announce(b);
        } else if b.op(op).is::<hlfir::Assign>() {
            results::assign(b, runtime, op);
        } else {
            directive::lower(b, runtime, op, task.symbols, target)?;
        }
    }
    Ok(())
}

/// The function that a direct `fir.call` calls.
pub(super) fn callee(op: Op<'_>) -> Option<&str> {
    op.cast::<fir::Call>()?.callee()
}
