//! Makes the calls in compute constructs go to the names that `bind` clauses give (OpenACC 3.3, section 2.15.1).

use accolade_dialects::acc::{Bind, Compute};
use accolade_dialects::fir::{self, build};
use accolade_dialects::func;
use accolade_ir_core::{Builder, Mapping, Op, OpId, Point, Result, Symbols, Type};

use super::threads::build_is_offloaded;
use crate::analysis::schedule::{callee, routines};
use crate::target::TargetPass;
use crate::util::edit::declare_function;
use crate::{PassInfo, Target, Task};

pub(crate) const PASS: PassInfo =
    PassInfo::new("acc-bind-calls", "Make calls in compute constructs use the names in `bind` clauses", |_| {
        Ok(Box::new(TargetPass { selects: Compute::may_be_in, edit }))
    });

fn edit(task: &mut Task<'_>, target: &Target) -> Result<()> {
    let calls = task.walk().filter(|op| op.is::<fir::Call>());
    let bound = calls
        .filter_map(|call| Some((binding(call, task.symbols, target)?, call.id(), Compute::enclosing(call)?.id())));
    for ((name, ty), call, construct) in bound.collect::<Vec<_>>() {
        let other = task.symbols.get(name).and_then(Op::cast::<func::Func>);
        let agrees = other.is_none_or(|other| other.function_type() == ty);
        task.unit
            .op(call)
            .ensure(agrees, format_args!("calls a routine that is bound to `{name}`, which has another signature"))?;
        declare_function(task, name, ty, call)?;
        redirect(&mut Builder::new(task.cx, task.unit, Point::Before(call)), call, construct, name);
    }
    Ok(())
}

/// The name that the callee is bound to, and its signature.
fn binding<'a>(call: Op<'_>, symbols: &Symbols<'a>, target: &Target) -> Option<(&'a str, Type)> {
    let function = callee(call, symbols)?.cast::<func::Func>()?;
    let (Bind::Symbol(name) | Bind::Literal(name)) =
        routines(*function, symbols).into_iter().find_map(|routine| routine.bind(target.device_type))?;
    Some((name, function.function_type()))
}

fn redirect(b: &mut Builder<'_>, call: OpId, construct: OpId, name: &str) {
    let callee = b.cx().symbol_attr(name);
    let Some(is_offloaded) = build_is_offloaded(b, construct) else { return b.set_attr(call, "callee", callee) };
    let copy = |b: &mut Builder<'_>, is_bound| {
        let copy = b.copy(call, &mut Mapping::default());
        if is_bound {
            b.set_attr(copy, "callee", callee);
        }
        b.op(copy).results().to_vec()
    };
    let types: Vec<_> = b.op(call).results().iter().map(|&result| b.ty(result)).collect();
    let results = build::if_else(b, is_offloaded, &types, |b| copy(b, true), |b| copy(b, false));
    b.replace_op(call, &results);
}
