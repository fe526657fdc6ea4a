//! `acc-specialize-for-host`: turns `acc` ops into plain sequential code.
//!
//! By default only the orphaned ones: the loops, atomics and their clauses that are in no compute construct, as in the
//! host's version of a routine. With `enable-host-fallback`, all of them.

use accolade_dialects::acc::{Compute, GlobalAction, Loop, SpecializedRoutine};
use accolade_ir_core::{Builder, Context, Module, Op, OpId, Point, Result, Unit};

use super::privates::Privatizer;
use super::{atomics, directs_device, is_function, is_local_clause, loops, strip};
use crate::util::edit::is_acc;
use crate::util::private_clauses::is_holder;
use crate::{Failed, Options, Pass, PassContext, PassInfo, PipelineError, Placement, Task};

pub(crate) const PASS: PassInfo =
    PassInfo::new("acc-specialize-for-host", "Turn orphaned loops and atomics into sequential code", create)
        .with_options(&[("enable-host-fallback", "do so for every construct and directive (default: false)")]);

fn create(options: &Options<'_>) -> Result<Box<dyn Pass>, PipelineError> {
    Ok(Box::new(SpecializeForHost { takes_all: options.flag("enable-host-fallback", false)? }))
}

struct SpecializeForHost {
    takes_all: bool,
}

impl Pass for SpecializeForHost {
    fn run(&self, module: &mut Module, context: &mut PassContext) -> Result<(), Failed> {
        if self.takes_all {
            let erase = |task: &mut Task<'_>| {
                task.find_all::<GlobalAction>().into_iter().for_each(|action| task.unit.erase(action));
                Ok(())
            };
            context.edit_units(module, |unit| unit.may_hold::<GlobalAction>(), erase)?;
        }
        let edit = |task: &mut Task<'_>| {
            let functions = task.roots().filter(|&function| SpecializedRoutine::of(function).is_none());
            let ops = functions.flat_map(Op::walk).filter(|&op| is_acc(op) && (self.takes_all || is_orphan(op)));
            let (ops, mut host_code) = (task.list(ops.map(Op::id)), HostCode::new(task));
            host_code.convert(task.unit, &ops).map(|()| host_code.finish(task))
        };
        context.edit_units(module, is_function, edit).map(drop)
    }
}

fn is_orphan(op: Op<'_>) -> bool {
    let serves_construct = || op.unit().users(op.result()).any(|user| Compute::of(user).is_some());
    let is_for_device = directs_device(op) || op.is_unknown() || is_local_clause(op) && serves_construct();
    !is_for_device && Compute::enclosing(op).is_none()
}

/// Makes host code of the `acc` ops of one unit.
pub(super) struct HostCode<'a> {
    cx: &'a Context,
    pub(super) privatizer: Privatizer<'a>,
}

impl<'a> HostCode<'a> {
    pub(super) fn new(task: &Task<'a>) -> Self {
        Self { cx: task.cx, privatizer: Privatizer::new(task.unit, task.symbols) }
    }

    /// Declares the functions that the new code calls.
    pub(super) fn finish(self, task: &mut Task<'_>) {
        for declaration in self.privatizer.declarations {
            let name = declaration.top_ops().find_map(Op::symbol_name).expect("it declares a symbol").to_owned();
            task.add_symbol(&name, Placement::End, declaration);
        }
    }

    /// Converts `ops`, which are in the order of the text.
    pub(super) fn convert(&mut self, unit: &mut Unit, ops: &[OpId]) -> Result<()> {
        for &op in ops {
            if is_holder(unit.op(op)) {
                self.privatizer.make_copies(&mut Builder::new(self.cx, unit, Point::Before(op)), op)?;
            }
        }
        // Backwards, so that a clause has lost its construct and its exit op by the time that it is met.
        for &id in ops.iter().rev() {
            if !unit.contains(id) {
                continue;
            }
            let b = &mut Builder::new(self.cx, unit, Point::Before(id));
            let op = b.op(id);
            op.ensure(!op.is_unknown(), "is not known, so nothing tells what it does on the host")?;
            if op.is::<Loop>() {
                loops::convert(b, id)?;
            } else if directs_device(op) || is_local_clause(op) {
                strip(b, id)?;
            } else {
                atomics::convert(b, id)?;
            }
        }
        Ok(())
    }
}
