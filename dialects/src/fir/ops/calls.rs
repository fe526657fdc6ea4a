//! Calls.

use accolade_ir_core::schema::{self, Array, Custom, Dictionary, Many, One, Optional, Required, Str, SymbolRef};
use accolade_ir_core::{Attr, Op, OpState, Reader, Result, Symbols, Type, ValueId, Writer, ops};
use smallvec::SmallVec;

use super::types_of;
use crate::fir::arith::FastMath;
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
            access_groups "accessGroups": Optional<Array>, fastmath: Required<FastMath> = "#arith.fastmath<none>",
        }
        .interfaces(&[&schema::Call { callee: |op| Call(op).callee(), arguments: |op| Call(op).arguments() }])
        .format(" {$callee($inputs)|%indirect}{ proc_attrs$procedure_attrs}{ fastmath$fastmath}%attrs : %call_type")
        .customs(&[
            Custom::new("indirect", read_indirect, write_indirect),
            Custom::new("call_type", read_call_type, write_call_type).spells(&["arg_attrs", "res_attrs"]),
        ])
        .verify(verify_call)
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
        .verify(|op, _| {
            let (position, count) = (Dispatch(op).pass_arg_pos(), Dispatch(op).arguments().len());
            op.ensure(position.is_none_or(|position| count == 0 || (position as usize) < count), "has no argument at `pass_arg_pos`")
        })
    }
}

impl<'a> Call<'a> {
    /// The inputs, less the function of an indirect call.
    pub fn arguments(self) -> &'a [ValueId] {
        self.inputs().get(usize::from(self.callee().is_none())..).unwrap_or_default()
    }
}

fn verify_call(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    op.ensure(Call(op).callee().is_some() || !op.operands().is_empty(), "needs a `callee` or a function to call")
}

fn read_indirect(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    state.add_operands("inputs", [r.operand()?]);
    state.add_operands("inputs", r.enclosed("(", ")", Reader::operands)?);
    Ok(())
}

fn write_indirect<'a>(w: &mut Writer<'a>, op: Op<'a>) {
    w.value(op.operands()[0]).text("(").values(Call(op).arguments()).text(")");
}

/// The dictionary, if any, that follows each type of a list.
#[derive(Default)]
struct TypeAttrs(SmallVec<[Option<Attr>; 8]>);

impl TypeAttrs {
    fn read_one(&mut self, r: &mut Reader<'_>) -> Result<()> {
        self.0.push(if r.peek() == b'{' { Some(r.dictionary()?) } else { None });
        Ok(())
    }

    fn set(self, r: &Reader<'_>, state: &mut OpState, name: &str) {
        let cx = r.cx();
        if self.0.iter().flatten().any(|&attrs| has_entries(cx, attrs)) {
            state.set_attr(
                name,
                cx.array_attr(self.0.into_iter().map(|attrs| attrs.unwrap_or_else(|| cx.dictionary_attr([])))),
            );
        }
    }
}

fn has_entries(cx: &accolade_ir_core::Context, dictionary: Attr) -> bool {
    cx.as_dictionary(dictionary).is_some_and(|entries| entries.len() > 0)
}

fn read_call_type(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    let inputs: SmallVec<[ValueId; 8]> = state.get_operands("inputs").collect();
    let (function, arguments) = inputs.split_at(usize::from(state.get_attr("callee").is_none()));
    if r.peek() == b'!' {
        read_aliased_type(r, state, arguments)?;
    } else {
        read_argument_types(r, state, arguments)?;
        r.expect("->")?;
        read_result_types(r, state)?;
    }
    function.iter().try_for_each(|&function| {
        let inputs: Vec<_> = arguments.iter().map(|&argument| r.type_of(argument)).collect();
        r.require_type(function, r.cx().function_type(&inputs, &state.get_results().collect::<Vec<_>>()))
    })
}

fn read_aliased_type(r: &mut Reader<'_>, state: &mut OpState, arguments: &[ValueId]) -> Result<()> {
    let (start, ty) = (r.position(), r.ty()?);
    let Some((inputs, results)) = r.cx().as_function_type(ty).filter(|(inputs, _)| inputs.len() == arguments.len())
    else {
        return Err(r.error_at(start, format_args!("expected the type of a function of {} arguments", arguments.len())));
    };
    state.add_results(results.iter().copied());
    arguments.iter().zip(inputs).try_for_each(|(&argument, &ty)| r.require_type(argument, ty))
}

fn read_argument_types(r: &mut Reader<'_>, state: &mut OpState, arguments: &[ValueId]) -> Result<()> {
    let mut attrs = TypeAttrs::default();
    r.expect("(")?;
    for (position, &argument) in arguments.iter().enumerate() {
        if position > 0 {
            r.expect(",")?;
        }
        r.operand_type(argument)?;
        attrs.read_one(r)?;
    }
    attrs.set(r, state, "arg_attrs");
    r.expect(")")
}

fn read_result_types(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    if r.peek() != b'(' {
        return r.ty().map(|ty| state.add_results([ty]));
    }
    let mut attrs = TypeAttrs::default();
    r.each("(", ")", |r| {
        state.add_results([r.ty()?]);
        attrs.read_one(r)
    })?;
    attrs.set(r, state, "res_attrs");
    Ok(())
}

fn write_call_type<'a>(w: &mut Writer<'a>, op: Op<'a>) {
    let cx = op.cx();
    let dictionaries = |name| op.attr(name).and_then(|all| cx.as_array(all)).unwrap_or_default();
    write_types(w, types_of(op, Call(op).arguments()), dictionaries("arg_attrs"));
    let result_attrs = dictionaries("res_attrs");
    if result_attrs.iter().any(|&attrs| has_entries(cx, attrs)) {
        write_types(w.text(" -> "), types_of(op, op.results()), result_attrs);
    } else {
        w.text(" -> ").result_types(types_of(op, op.results()));
    }
}

fn write_types(w: &mut Writer<'_>, types: impl Iterator<Item = Type>, dictionaries: &[Attr]) {
    w.text("(").list(types.enumerate(), |w, (position, ty)| match dictionaries.get(position) {
        Some(&attrs) if has_entries(w.cx(), attrs) => w.ty(ty).text(" ").attr(attrs),
        _ => w.ty(ty),
    });
    w.text(")");
}
