//! Structured control flow.

use std::iter::once;

use accolade_ir_core::schema::{Array, BOOL, Custom, DenseArray, Flag, INDEX, Many, One, Optional, Traits};
use accolade_ir_core::{Argument, Attr, Op, OpState, Reader, RegionStyle, Result, Symbols, Type, ValueId, Writer, ops};

use super::verify_arguments;
use crate::common::{RESULTS, YIELDS, types_of, write_results};

ops! {
    /// Runs one of two regions. The second may be empty if there are no results.
    If = "fir.if" {
        operands { condition: One = BOOL }
        results { values: Many }
        attrs { region_weights: Optional<DenseArray<32>> }
        regions { then_region: One, else_region: One }
        .traits(Traits::RECURSIVE_EFFECTS)
        .implicit_terminator("fir.result")
        .format(" $condition{ weights($region_weights)}%results $then_region{ else $else_region}%attrs")
        .customs(&[RESULTS])
        .verify(verify_if)
    }
    /// A counted loop, with both bounds included. The body takes the index and the carried values. With `final_value`,
    /// the first result and the first value that the body yields are the next index.
    DoLoop = "fir.do_loop" {
        operands { lower_bound: One = INDEX, upper_bound: One = INDEX, step: One = INDEX, reduced: Many, initial: Many }
        results { values: Many }
        attrs {
            unordered: Flag, final_value "finalValue": Flag, reductions "reduceAttrs": Optional<Array>,
            annotation "loopAnnotation": Optional<Attr>,
        }
        regions { body: One }
        .traits(Traits::RECURSIVE_EFFECTS.union(Traits::LOOP))
        .implicit_terminator("fir.result")
        .format(" %loop")
        .customs(&[Custom::new("loop", read_do_loop, write_do_loop)])
        .verify(verify_do_loop)
    }
    /// A counted loop that also ends when its first carried value is false. Otherwise like [`DoLoop`].
    IterateWhile = "fir.iterate_while" {
        operands {
            lower_bound: One = INDEX, upper_bound: One = INDEX, step: One = INDEX, proceed: One = BOOL, initial: Many,
        }
        results { values: Many }
        attrs { final_value "finalValue": Flag }
        regions { body: One }
        .traits(Traits::RECURSIVE_EFFECTS.union(Traits::LOOP))
        .implicit_terminator("fir.result")
        .format(" %loop")
        .customs(&[Custom::new("loop", read_iterate_while, write_iterate_while)])
        .verify(|op, _| verify_carried(op, &op.operands()[3..], IterateWhile(op).final_value()))
    }
    /// Ends the body of a `fir.if` or a loop with the values that it yields.
    ResultOp = "fir.result" {
        operands { values: Many }
        .traits(YIELDS)
        .parents(&["fir.if", "fir.do_loop", "fir.iterate_while"])
        .format("{ $values : %type(values)}%attrs")
        .verify(|op, _| {
            let results = op.parent().map(Op::results);
            let agrees = results.is_some_and(|results| types_of(op, op.operands()).eq(types_of(op, results)));
            op.ensure(agrees, "must yield the types of its parent's results")
        })
    }
}

fn verify_if(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    verify_arguments(op, If(op).then_region(), [].into_iter(), "no arguments")?;
    if op.results().is_empty() && op.unit().entry_block(If(op).else_region()).is_none() {
        return Ok(());
    }
    op.ensure(op.unit().entry_block(If(op).else_region()).is_some(), "needs an `else` region to yield results")?;
    verify_arguments(op, If(op).else_region(), [].into_iter(), "no arguments")
}

fn verify_do_loop(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    let do_loop = DoLoop(op);
    let operations = do_loop.reductions().map_or(0, |all| all.len());
    op.ensure(operations == do_loop.reduced().len(), "needs one operation for each variable that it reduces")?;
    verify_carried(op, do_loop.initial(), do_loop.final_value())
}

fn verify_carried(op: Op<'_>, carried: &[ValueId], yields_index: bool) -> Result<()> {
    let carried = carried.iter().map(|&value| op.ty(value));
    verify_arguments(op, op.regions()[0], once(Type::INDEX).chain(carried.clone()), "an index and the carried values")?;
    let results = types_of(op, op.results()).skip(usize::from(yields_index));
    op.ensure(
        results.eq(carried) && (!yields_index || !op.results().is_empty()),
        "needs a result for each carried value",
    )
}

/// Reads `%i = %lower to %upper step %step`.
fn read_range<'a>(r: &mut Reader<'a>, state: &mut OpState) -> Result<Argument> {
    let index = r.argument_name(Type::INDEX)?;
    for (before, group) in [("=", "lower_bound"), ("to", "upper_bound"), ("step", "step")] {
        r.expect(before)?;
        let value = r.operand()?;
        r.require_type(value, Type::INDEX)?;
        state.add_operands(group, [value]);
    }
    Ok(index)
}

fn write_range(w: &mut Writer<'_>, index: ValueId, operands: &[ValueId]) {
    w.value(index).text(" = ").value(operands[0]).text(" to ").value(operands[1]).text(" step ").value(operands[2]);
}

/// Reads `%argument = %value`.
fn read_binding<'a>(r: &mut Reader<'a>, ty: Type) -> Result<(Argument, ValueId)> {
    let argument = r.argument_name(ty)?;
    r.expect("=")?;
    Ok((argument, r.operand()?))
}

/// Reads the optional `iter_args(...)` and `-> types`, and adds an argument for each carried value. The types may start
/// with `prefix` more, which means that the loop yields its index. Returns the types, and whether they do.
fn read_carried<'a>(
    r: &mut Reader<'a>,
    state: &mut OpState,
    arguments: &mut Vec<Argument>,
    prefix: usize,
) -> Result<(Vec<Type>, bool)> {
    let bindings = if r.eat("iter_args") { r.list("(", ")", |r| read_binding(r, Type::NONE))? } else { Vec::new() };
    let start = r.position();
    let types = if r.eat("->") { r.result_types()? } else { Vec::new() };
    let yields_index = types.len() == bindings.len() + prefix;
    if !yields_index && types.len() != bindings.len() {
        return Err(r.error_at(start, format_args!("expected the types of {} carried values", bindings.len())));
    }
    let carried_types = &types[types.len() - bindings.len()..];
    for ((mut argument, value), &ty) in bindings.into_iter().zip(carried_types) {
        r.require_type(value, ty)?;
        state.add_operands("initial", [value]);
        argument.ty = ty;
        arguments.push(argument);
    }
    if yields_index {
        state.set_attr("finalValue", Attr::UNIT);
    }
    Ok((types, yields_index))
}

fn write_iter_args(w: &mut Writer<'_>, arguments: &[ValueId], initial: &[ValueId]) {
    if !initial.is_empty() {
        let bindings = arguments.iter().zip(initial);
        w.text(" iter_args(")
            .list(bindings, |w, (&argument, &value)| w.value(argument).text(" = ").value(value))
            .text(")");
    }
}

fn read_body<'a>(r: &mut Reader<'a>, state: &mut OpState, arguments: &[Argument]) -> Result<()> {
    r.keyword_attr_dict(state)?;
    r.region(arguments).map(|body| state.add_region("body", body))
}

fn read_do_loop(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    let mut arguments = vec![read_range(r, state)?];
    if r.eat("unordered") {
        state.set_attr("unordered", Attr::UNIT);
    }
    if r.eat("reduce") {
        let operations = r.list("(", ")", |r| {
            let operation = r.attr()?;
            r.expect("->")?;
            state.add_operands("reduced", [r.typed_operand()?]);
            Ok(operation)
        })?;
        state.set_attr("reduceAttrs", r.cx().array_attr(operations));
    }
    let (types, _) = read_carried(r, state, &mut arguments, 1)?;
    state.add_results(types);
    read_body(r, state, &arguments)
}

fn write_do_loop<'a>(w: &mut Writer<'a>, op: Op<'a>) {
    let do_loop = DoLoop(op);
    let arguments = op.unit().region_arguments(do_loop.body());
    write_range(w, arguments[0], op.operands());
    if do_loop.unordered() {
        w.text(" unordered");
    }
    if let Some(operations) = do_loop.reductions().filter(|all| all.len() > 0) {
        let reductions = operations.zip(do_loop.reduced());
        w.text(" reduce(")
            .list(reductions, |w, (operation, &variable)| w.attr(operation).text(" -> ").typed_values(&[variable]));
        w.text(")");
    }
    write_iter_args(w, &arguments[1..], do_loop.initial());
    if !do_loop.initial().is_empty() {
        write_results(w, op);
    } else if do_loop.final_value() {
        w.text(" -> ").value_types(op.results());
    }
    let terminator = !op.results().is_empty() || !do_loop.reduced().is_empty();
    w.attr_dict(op, " attributes ", &["unordered", "finalValue", "reduceAttrs"]);
    w.text(" ").region(do_loop.body(), RegionStyle { terminator, ..RegionStyle::BODY });
}

fn read_iterate_while(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    let index = r.enclosed("(", ")", |r| read_range(r, state))?;
    r.expect("and")?;
    let (proceeding, proceed) = r.enclosed("(", ")", |r| read_binding(r, Type::I1))?;
    r.require_type(proceed, Type::I1)?;
    state.add_operands("proceed", [proceed]);
    let mut arguments = vec![index, proceeding];
    let (types, yields_index) = read_carried(r, state, &mut arguments, 2)?;
    state.add_results((!yields_index).then_some(Type::I1).into_iter().chain(types));
    read_body(r, state, &arguments)
}

fn write_iterate_while<'a>(w: &mut Writer<'a>, op: Op<'a>) {
    let iterate = IterateWhile(op);
    let arguments = op.unit().region_arguments(iterate.body());
    write_range(w.text("("), arguments[0], op.operands());
    w.text(") and (").value(arguments[1]).text(" = ").value(iterate.proceed()).text(")");
    write_iter_args(w, &arguments[2..], iterate.initial());
    let spelled = &op.results()[usize::from(!iterate.final_value())..];
    if !spelled.is_empty() {
        w.text(" -> (").value_types(spelled).text(")");
    }
    w.attr_dict(op, " attributes ", &["finalValue"]).text(" ").region(iterate.body(), RegionStyle::BODY);
}
