//! Calls, returns and branches.

use accolade_ir_core::schema::{
    self, Array, AttrKind, BOOL, Custom, DenseArray, Dictionary, Flag, INTEGER, IntEnum, Many, Maybe, One, Optional,
    Required, Str, SymbolRef,
};
use accolade_ir_core::{Attr, Op, OpState, Reader, Result, Symbols, Traits, Type, ValueId, Writer, ops};

use super::attrs::{AssemblySyntax, C_CONVENTION, Convention, FastMath, NO_FAST_MATH, NO_TAIL_CALL, TailCall};
use super::symbols::{Func, Global};
use super::types::POINTER;
use crate::common::branches::{self, IntElements, read_switch_cases, switch_cases};
use crate::common::function_like::{self, Signature};
use crate::common::{YIELDS, array_items, types_of, verify_types};

const BRANCHES: Traits = Traits::PURE.union(Traits::TERMINATOR);
pub(super) const NO_BUNDLES: &str = "array<i32>";

/// ` ["tag"(%value : type), ...]`: values that go with a call but are not its arguments.
pub(super) const BUNDLES: Custom =
    Custom::new("bundles", read_bundles, write_bundles).spells(&["op_bundle_sizes", "op_bundle_tags"]);
const CALL_TYPE: Custom = Custom::new("call_type", read_call_type, write_call_type).spells(&["arg_attrs", "res_attrs"]);

ops! {
    /// Calls the function `callee`, or else the one that the first operand points to.
    Call = "llvm.call" {
        operands { callee_operands: Many, bundle_operands: Many }
        results { value: Maybe }
        attrs {
            callee: Optional<SymbolRef>, var_callee_type: Optional<Type>,
            fastmath "fastmathFlags": Required<FastMath> = NO_FAST_MATH,
            convention "CConv": Required<Convention> = C_CONVENTION,
            tail_call "TailCallKind": Required<TailCall> = NO_TAIL_CALL,
            op_bundle_sizes: Required<DenseArray<32>> = NO_BUNDLES, op_bundle_tags: Optional<Array>,
            arg_attrs: Optional<Array<Dictionary>>, res_attrs: Optional<Array<Dictionary>>,
            memory_effects: Optional<Attr>, convergent: Flag, no_unwind: Flag, will_return: Flag, no_inline: Flag,
            always_inline: Flag, inline_hint: Flag, access_groups: Optional<Array>, alias_scopes: Optional<Array>,
            noalias_scopes: Optional<Array>, tbaa: Optional<Array>,
        }
        .format("{ $CConv}{ $TailCallKind} %callee{ vararg($var_callee_type)}%bundles%attrs : %call_type")
        .customs(&[Custom::new("callee", read_callee, write_callee).spells(&["callee"]), BUNDLES, CALL_TYPE])
        .interfaces(&[&schema::Call { callee: |op| Call(op).callee(), arguments: |op| split_callee(op).1 }])
        .verify(verify_call)
    }

    /// Calls any intrinsic by its name.
    CallIntrinsic = "llvm.call_intrinsic" {
        operands { callee_operands: Many, bundle_operands: Many }
        results { value: Maybe }
        attrs {
            intrin: Required<Str>, fastmath "fastmathFlags": Required<FastMath> = NO_FAST_MATH,
            op_bundle_sizes: Required<DenseArray<32>> = NO_BUNDLES, op_bundle_tags: Optional<Array>,
            arg_attrs: Optional<Array<Dictionary>>, res_attrs: Optional<Array<Dictionary>>,
        }
        .format(" $intrin($callee_operands)%bundles%attrs : %call_type")
        .customs(&[BUNDLES, CALL_TYPE])
        .verify(|op, _| verify_bundles(op))
    }

    /// Runs assembly text.
    InlineAssembly = "llvm.inline_asm" {
        operands { arguments: Many }
        results { value: Maybe }
        attrs {
            asm_string: Required<Str>, constraints: Required<Str>, has_side_effects: Flag, is_align_stack: Flag,
            tail_call_kind: Required<TailCall> = NO_TAIL_CALL, asm_dialect: Optional<IntEnum<AssemblySyntax, 64>>,
            operand_attrs: Optional<Array>,
        }
        .format(
            "{ has_side_effects$has_side_effects}{ is_align_stack$is_align_stack}{ tail_call_kind = <$tail_call_kind>}\
             { asm_dialect = $asm_dialect}{ operand_attrs = $operand_attrs}%attrs $asm_string, $constraints $arguments \
             : %signature",
        )
    }

    /// Leaves a function, or gives a global its value.
    Return = "llvm.return" {
        operands { value: Maybe }
        .traits(YIELDS)
        .format("%attrs{ $value : %type(value)}")
        .verify(verify_return)
    }

    /// Ends a block whose end is never reached.
    Unreachable = "llvm.unreachable" {
        .traits(Traits::TERMINATOR)
        .format("%attrs")
    }

    /// Goes to a block.
    Br = "llvm.br" {
        operands { arguments: Many }
        attrs { loop_annotation: Optional<Attr> }
        successors { dest: One }
        .traits(BRANCHES)
        .format(branches::BR_FORMAT)
        .interfaces(&[&branches::BR])
    }

    /// Goes to one of two blocks.
    CondBr = "llvm.cond_br" {
        operands { condition: One = BOOL, true_arguments: Many, false_arguments: Many }
        attrs { branch_weights: Optional<DenseArray<32>>, loop_annotation: Optional<Attr> }
        successors { true_dest: One, false_dest: One }
        .traits(BRANCHES)
        .format(branches::COND_BR_FORMAT)
        .interfaces(&[&branches::COND_BR])
        .verify(branches::verify_weights)
    }

    /// Goes to the block whose case equals an integer.
    Switch = "llvm.switch" {
        operands { flag: One = INTEGER, default_arguments: Many, case_arguments: Many }
        attrs {
            case_values: Optional<IntElements>,
            case_operand_segments: Required<DenseArray<32>>,
            branch_weights: Optional<DenseArray<32>>,
        }
        successors { default_dest: One, case_dests: Many }
        .traits(BRANCHES)
        .format(" $flag : %type(flag), $default_dest{($default_arguments : %type(default_arguments))} [%cases]%attrs")
        .customs(&[Custom::new("cases", read_switch_cases, write_cases)
            .spells(&["case_values", "case_operand_segments"])])
        .interfaces(&[&branches::SWITCH])
        .verify(branches::verify_switch)
    }
}

/// The pointer through which a call is made, if it is indirect, and its arguments.
fn split_callee(op: Op<'_>) -> (Option<ValueId>, &[ValueId]) {
    let mut operands = op.operand_group("callee_operands");
    let is_indirect = op.cast::<Call>().is_some_and(|call| call.callee().is_none());
    (is_indirect.then(|| operands.split_off_first().copied()).flatten(), operands)
}

fn read_callee(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    if r.peek() == b'%' {
        state.add_operands("callee_operands", [r.operand()?]);
    } else {
        state.set_attr("callee", r.cx().symbol_attr(&r.symbol()?));
    }
    state.add_operands("callee_operands", r.enclosed("(", ")", Reader::operands)?);
    Ok(())
}

fn write_callee(w: &mut Writer<'_>, op: Op<'_>) {
    let (pointer, arguments) = split_callee(op);
    Call(op).callee().map(|name| w.symbol(name));
    w.values(pointer.as_slice()).text("(").values(arguments).text(")");
}

/// The type of the pointer of an indirect call, and then the signature.
fn read_call_type(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    let operands: Vec<_> = state.get_operands("callee_operands").collect();
    let is_indirect = state.kind() == Call::KIND && state.get_attr("callee").is_none();
    let (pointer, arguments) = operands.split_at(operands.len().min(is_indirect.into()));
    r.operand_types(pointer)?;
    r.expect(if is_indirect { "," } else { "" })?;
    let (start, signature) = (r.position(), Signature::read(r, state, false)?);
    if signature.inputs.len() != arguments.len() {
        return Err(r.error_at(start, format_args!("expected the types of {} arguments", arguments.len())));
    }
    state.add_results(signature.results);
    arguments.iter().zip(signature.inputs).try_for_each(|(&argument, ty)| r.require_type(argument, ty))
}

fn write_call_type(w: &mut Writer<'_>, op: Op<'_>) {
    let (pointer, arguments) = split_callee(op);
    pointer.map(|pointer| w.ty(op.ty(pointer)).text(", "));
    function_like::write_inputs(w, op, types_of(op, arguments), false);
    match types_of(op, op.results()).next() {
        Some(result) => function_like::write_results(w, op, &[result]),
        None => _ = w.text(" -> ()"),
    }
}

fn read_bundles(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    if !r.at("[") {
        return Ok(());
    }
    let bundles = r.list("[", "]", |r| Ok((Str::read(r)?, r.enclosed("(", ")", Reader::typed_operands)?)))?;
    let sizes = bundles.iter().map(|(_, values)| values.len() as i64);
    state.set_attr("op_bundle_sizes", r.cx().dense_array_attr(Type::I32, sizes));
    if !bundles.is_empty() {
        state.set_attr("op_bundle_tags", r.cx().array_attr(bundles.iter().map(|&(tag, _)| tag)));
    }
    state.add_operands("bundle_operands", bundles.into_iter().flat_map(|(_, values)| values));
    Ok(())
}

fn bundle_tags(op: Op<'_>) -> &[Attr] {
    array_items(op, "op_bundle_tags")
}

fn write_bundles(w: &mut Writer<'_>, op: Op<'_>) {
    if !bundle_tags(op).is_empty() {
        let bundles = bundle_tags(op).iter().zip(branches::segments(op, "bundle_operands", "op_bundle_sizes"));
        w.text(" [").list(bundles, |w, (&tag, values)| match values {
            [] => w.attr(tag).text("()"),
            _ => w.attr(tag).text("(").typed_values(values).text(")"),
        });
        w.text("]");
    }
}

pub(super) fn verify_bundles(op: Op<'_>) -> Result<()> {
    branches::verify_segments(op, "bundle_operands", "op_bundle_sizes", bundle_tags(op).len())
}

fn verify_call<'a>(op: Op<'a>, symbols: &Symbols<'a>) -> Result<()> {
    verify_bundles(op)?;
    let (pointer, arguments) = split_callee(op);
    let Some(name) = Call(op).callee() else {
        return op.ensure(
            pointer.is_some_and(|pointer| POINTER.accepts(op.cx(), op.ty(pointer))),
            "needs a callee or a pointer to one",
        );
    };
    let callee = symbols.get(name).filter(|callee| callee.is::<Func>() || callee.is_unknown());
    let callee = callee.ok_or_else(|| op.error(format_args!("names `{name}`, which is no `llvm.func`")))?;
    let Some(signature) = callee.cast::<Func>().and_then(Func::signature) else { return Ok(()) };
    let named = if signature.is_variadic { signature.inputs.len().min(arguments.len()) } else { arguments.len() };
    function_like::verify_call(op, &arguments[..named], &signature.inputs, signature.result.as_slice())
}

fn verify_return(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    let Some(parent) = op.parent() else { return Ok(()) };
    let expected = match (parent.cast::<Func>().and_then(Func::signature), parent.cast::<Global>()) {
        (Some(signature), _) => signature.result,
        (_, Some(global)) => Some(global.global_type()),
        _ => return Ok(()),
    };
    verify_types(op, op.operands(), expected.into_iter(), "value", "the op that holds it")
}

fn write_cases(w: &mut Writer<'_>, op: Op<'_>) {
    for (index, (value, block, arguments)) in switch_cases(op).enumerate() {
        w.text(if index == 0 { "" } else { "," }).newline(2).int(value).text(": ").successor(block, arguments);
    }
    w.newline(0);
}
