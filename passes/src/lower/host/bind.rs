//! Makes the calls of device code go to the names that `bind` clauses give (OpenACC 3.3, section 2.15.1).

use accolade_dialects::acc::{Bind, Compute, RoutineInfo};
use accolade_dialects::fir::{self, build};
use accolade_dialects::{arith, func};
use accolade_ir_core::{Builder, Mapping, Op, OpId, Point, Result, Symbols, Type, Unit, ValueId};
use accolade_runtime::abi::{device_kind, function};

use super::team::build_is_offloaded;
use crate::analysis::schedule::{callee, routines};
use crate::lower::runtime::Runtime;
use crate::target::TargetPass;
use crate::util::edit::declare_function;
use crate::{PassInfo, Target, Task};

pub(crate) const PASS: PassInfo =
    PassInfo::new("acc-bind-calls", "Make calls in device code use the names in `bind` clauses", |_| {
        Ok(Box::new(TargetPass { selects: has_device_code, edit }))
    });

fn has_device_code(unit: &Unit) -> bool {
    Compute::may_be_in(unit) || unit.top_ops().any(|op| RoutineInfo::of(op).is_some())
}

fn edit(task: &mut Task<'_>, target: &Target) -> Result<()> {
    let calls = task.walk().filter(|op| op.is::<fir::Call>());
    let bound = calls.filter_map(|call| {
        let (name, ty) = binding(call, task.symbols, target)?;
        let construct = Compute::enclosing(call).map(|construct| construct.id());
        // The function that stands in for a routine may call the original.
        let is_in_routine = call.ancestors().any(|op| RoutineInfo::of(op).is_some() && op.symbol_name() != Some(name));
        (construct.is_some() || is_in_routine).then_some((name, ty, call.id(), construct))
    });
    for (name, ty, call, construct) in task.list(bound) {
        let other = task.symbols.get(name).and_then(Op::cast::<func::Func>);
        let agrees = other.is_none_or(|other| other.function_type() == ty);
        task.unit
            .op(call)
            .ensure(agrees, format_args!("calls a routine that is bound to `{name}`, which has another signature"))?;
        declare_function(task, name, ty, call)?;
        Runtime::edit(task, |task, runtime| {
            let b = &mut Builder::new(task.cx, task.unit, Point::Before(call));
            let is_offloaded = match construct {
                Some(construct) => build_is_offloaded(b, construct),
                None => Some(build_is_in_region(b, runtime)),
            };
            redirect(b, call, is_offloaded, name);
            Ok(())
        })?;
    }
    Ok(())
}

/// A routine has one body for the host and the device, so it asks where it is.
fn build_is_in_region(b: &mut Builder<'_>, runtime: &mut Runtime) -> ValueId {
    let (kind, none) = (runtime.value(b, function::ON_DEVICE, &[]), arith::int(b, device_kind::NONE, Type::I32));
    arith::cmpi(b, arith::IntPredicate::Ne, kind, none)
}

/// The name that the callee is bound to, and its signature.
pub(in crate::lower) fn binding<'a>(call: Op<'_>, symbols: &Symbols<'a>, target: &Target) -> Option<(&'a str, Type)> {
    let function = callee(call, symbols)?.cast::<func::Func>()?;
    let (Bind::Symbol(name) | Bind::Literal(name)) =
        routines(*function, symbols).into_iter().find_map(|routine| routine.bind(target.device_type))?;
    Some((name, function.function_type()))
}

fn redirect(b: &mut Builder<'_>, call: OpId, is_offloaded: Option<ValueId>, name: &str) {
    let callee = b.cx().symbol_attr(name);
    let Some(is_offloaded) = is_offloaded else { return b.set_attr(call, fir::Call::FIELDS.callee, callee) };
    let copy = |b: &mut Builder<'_>, is_bound| {
        let copy = b.copy(call, &mut Mapping::default());
        if is_bound {
            b.set_attr(copy, fir::Call::FIELDS.callee, callee);
        }
        b.op(copy).results().to_vec()
    };
    let types: Vec<_> = b.op(call).results().iter().map(|&result| b.ty(result)).collect();
    let results = build::if_else(b, is_offloaded, &types, |b| copy(b, true), |b| copy(b, false));
    b.replace_op(call, &results);
}
