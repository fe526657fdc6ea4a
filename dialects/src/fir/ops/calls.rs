//! Calls.

use accolade_ir_core::schema::{self, Array, Custom, Dictionary, Many, One, Optional, Required, Str, SymbolRef};
use accolade_ir_core::{Op, OpState, Reader, Result, Writer, ops};
use smallvec::SmallVec;

use crate::arith::{FastMath, NO_FAST_MATH};
use crate::common::function_like::{self, Signature};
use crate::common::{calls, types_of};
use crate::fir::constraints::CLASS;
use crate::fir::{InlineFlags, ProcedureFlags};

ops! {
    /// Calls a function by name or, with no `callee`, the function that is its first input.
    Call = "fir.call" {
        operands { inputs: Many }
        results { outputs: Many }
        attrs {
            callee: Optional<SymbolRef>, arg_attrs: Optional<Array<Dictionary>>, res_attrs: Optional<Array<Dictionary>>,
            procedure_attrs: Optional<ProcedureFlags>, inline_attr: Optional<InlineFlags>,
            access_groups "accessGroups": Optional<Array>, fastmath: Required<FastMath> = NO_FAST_MATH,
        }
        .interfaces(&[&calls::CALL])
        .format(" {$callee($inputs)|%indirect}{ proc_attrs$procedure_attrs}{ fastmath$fastmath}%attrs : %call_type")
        .customs(&[
            calls::INDIRECT,
            Custom::new("call_type", read_call_type, write_call_type).spells(&["arg_attrs", "res_attrs"]),
        ])
        .verify_parts(verify_call)
    }
    /// Calls the type-bound procedure that the dynamic type of an object has for a binding.
    Dispatch = "fir.dispatch" {
        operands { object: One = CLASS, arguments: Many }
        results { outputs: Many }
        attrs {
            method: Required<Str>, pass_arg_pos: Optional<i32>, arg_attrs: Optional<Array<Dictionary>>,
            res_attrs: Optional<Array<Dictionary>>, procedure_attrs: Optional<ProcedureFlags>,
        }
        .interfaces(&[&schema::Call { callee: |_| None, arguments: |op| Dispatch(op).arguments() }])
        .format(" $method($object : %type(object)){ ($arguments : %type(arguments))}{ -> %type(outputs)}\
                 { proc_attrs $procedure_attrs}%attrs")
        .verify_parts(verify_dispatch)
    }
}

fn verify_call(op: Op<'_>) -> Result<()> {
    calls::verify_has_callee(op)?;
    if Call(op).callee().is_some() {
        return Ok(());
    }
    let signature = op.cx().as_function_type(op.ty(op.operands()[0]));
    let (inputs, results) = signature.ok_or_else(|| op.error("must call a value of a function type"))?;
    function_like::verify_call(op, calls::arguments(op), inputs, results)
}

fn verify_dispatch(op: Op<'_>) -> Result<()> {
    let (position, count) = (Dispatch(op).pass_arg_pos(), Dispatch(op).arguments().len());
    let exists = position.is_none_or(|position| count == 0 || (position as usize) < count);
    op.ensure(exists, "has no argument at `pass_arg_pos`")
}

fn read_call_type(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    let (cx, start) = (r.cx(), r.position());
    let (inputs, results) = if r.peek() == b'!' {
        let aliased = cx.as_function_type(r.ty()?).ok_or_else(|| r.error_at(start, "expected a function type"))?;
        (aliased.0.to_vec(), aliased.1.to_vec())
    } else {
        Signature::read(r, state, false).map(|signature| (signature.inputs, signature.results))?
    };
    let function = state.get_attr("callee").is_none().then(|| cx.function_type(&inputs, &results));
    let count = state.get_operands("inputs").count() - usize::from(function.is_some());
    if count != inputs.len() {
        return Err(r.error_at(start, format_args!("expected the types of {count} arguments")));
    }
    state.add_results(results);
    state
        .get_operands("inputs")
        .zip(function.into_iter().chain(inputs))
        .try_for_each(|(value, ty)| r.require_type(value, ty))
}

fn write_call_type<'a>(w: &mut Writer<'a>, op: Op<'a>) {
    function_like::write_inputs(w, op, types_of(op, calls::arguments(op)), false);
    match op.results() {
        [] => _ = w.text(" -> ()"),
        results => function_like::write_results(w, op, &types_of(op, results).collect::<SmallVec<[_; 2]>>()),
    }
}
