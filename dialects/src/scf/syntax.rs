//! The headers of loops, which name the arguments of their bodies.

use accolade_ir_core::{Argument, Op, OpState, Reader, RegionStyle, Result, Type, ValueId, Writer};

use super::{FORALL_BOUNDS, For, Forall, InParallel, IndexSwitch, Parallel, While};
use crate::common::{ensure_block, read_results, set_group_type, types_of, write_results};

/// Reads `(%argument = %value, ...)` and adds the values to `group`. The arguments have no types yet.
fn read_assignments<'a>(r: &mut Reader<'a>, state: &mut OpState, group: &str) -> Result<Vec<Argument>> {
    r.list("(", ")", |r| {
        let argument = r.argument_name(Type::NONE)?;
        r.expect("=")?;
        state.add_operands(group, [r.operand()?]);
        Ok(argument)
    })
}

/// Reads `keyword(%argument = %value, ...) -> (types)` if it is next. The types are also those of the results.
fn read_carried<'a>(r: &mut Reader<'a>, state: &mut OpState, keyword: &str, group: &str) -> Result<Vec<Argument>> {
    if !r.eat(keyword) {
        return Ok(Vec::new());
    }
    let mut arguments = read_assignments(r, state, group)?;
    read_results(r, state)?;
    if state.get_results().len() != arguments.len() {
        return Err(r.error("expected a result type for each value that the loop carries"));
    }
    for ((argument, value), ty) in arguments.iter_mut().zip(state.get_operands(group)).zip(state.get_results()) {
        r.require_type(value, ty)?;
        argument.ty = ty;
    }
    Ok(arguments)
}

fn write_assignments(w: &mut Writer<'_>, keyword: &str, arguments: &[ValueId], values: &[ValueId]) {
    if !values.is_empty() {
        w.text(" ").text(keyword).text("(");
        w.list(arguments.iter().zip(values), |w, (&argument, &value)| w.value(argument).text(" = ").value(value));
        w.text(")");
    }
}

/// The body of a loop without results needs no terminator.
fn write_loop_body(w: &mut Writer<'_>, op: Op<'_>) {
    w.text(" ").region(op.regions()[0], RegionStyle { entry_arguments: false, terminator: !op.results().is_empty() });
}

fn read_counters<'a>(r: &mut Reader<'a>) -> Result<Vec<Argument>> {
    r.list("(", ")", |r| r.argument_name(Type::INDEX))
}

pub(super) fn read_for(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    const BOUNDS: [(&str, &str); 3] = [("=", "lower"), ("to", "upper"), ("step", "step")];
    let mut counter = r.argument_name(Type::INDEX)?;
    for (token, group) in BOUNDS {
        r.expect(token)?;
        state.add_operands(group, [r.operand()?]);
    }
    let mut arguments = read_carried(r, state, "iter_args", "inits")?;
    if r.eat(":") {
        counter.ty = r.ty()?;
    }
    BOUNDS.iter().try_for_each(|(_, group)| set_group_type(r, state, group, counter.ty))?;
    arguments.insert(0, counter);
    state.add_region("body", r.region(&arguments)?);
    Ok(())
}

pub(super) fn write_for(w: &mut Writer<'_>, op: Op<'_>) {
    let for_loop = For(op);
    let Some((&counter, carried)) = op.unit().region_arguments(for_loop.body()).split_first() else { return };
    w.value(counter).text(" = ").value(for_loop.lower()).text(" to ").value(for_loop.upper());
    write_assignments(w.text(" step ").value(for_loop.step()), "iter_args", carried, for_loop.inits());
    write_results(w, op);
    if op.ty(counter) != Type::INDEX {
        w.text("  : ").ty(op.ty(counter));
    }
    write_loop_body(w, op);
}

pub(super) fn read_while(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    let mut arguments = if r.at("(") { read_assignments(r, state, "inits")? } else { Vec::new() };
    r.expect(":")?;
    r.signature(state)?;
    arguments.iter_mut().zip(state.get_operands("inits")).for_each(|(argument, init)| argument.ty = r.type_of(init));
    state.add_region("before", r.region(&arguments)?);
    Ok(())
}

pub(super) fn write_while(w: &mut Writer<'_>, op: Op<'_>) {
    let before = While(op).before();
    write_assignments(w, "", op.unit().region_arguments(before), op.operands());
    w.text(" : ").signature(op).text(" ").region(before, RegionStyle::BODY);
}

pub(super) fn write_bare_results(w: &mut Writer<'_>, op: Op<'_>) {
    if !op.results().is_empty() {
        w.text(" -> ").result_types(types_of(op, op.results()));
    }
}

/// Reads the cases, and the word `default` after them.
pub(super) fn read_cases(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    let mut cases = Vec::new();
    while r.eat("case") {
        cases.push(r.integer()?);
        state.add_region("case_regions", r.region(&[])?);
    }
    state.set_attr("cases", r.cx().dense_array_attr(Type::I64, cases));
    r.expect("default")
}

pub(super) fn write_cases(w: &mut Writer<'_>, op: Op<'_>) {
    let switch = IndexSwitch(op);
    for (&case, &region) in switch.cases().iter().zip(switch.case_regions()) {
        w.newline(0).text("case ").int(case).text(" ").region(region, RegionStyle::BODY);
    }
    w.newline(0).text("default");
}

pub(super) fn read_parallel(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    let counters = read_counters(r)?;
    for (token, group) in [("=", "lower"), ("to", "upper"), ("step", "steps")] {
        r.expect(token)?;
        state.add_operands(group, r.enclosed("(", ")", Reader::operands)?);
    }
    if r.eat("init") {
        state.add_operands("inits", r.enclosed("(", ")", Reader::operands)?);
    }
    read_results(r, state)?;
    state.add_region("body", r.region(&counters)?);
    Ok(())
}

pub(super) fn write_parallel(w: &mut Writer<'_>, op: Op<'_>) {
    let nest = Parallel(op);
    w.text("(").values(op.unit().region_arguments(nest.body())).text(") = (").values(nest.lower());
    w.text(") to (").values(nest.upper()).text(") step (").values(nest.steps()).text(")");
    if !nest.inits().is_empty() {
        w.text(" init (").values(nest.inits()).text(")");
    }
    write_bare_results(w, op);
    w.text(" ").region(nest.body(), RegionStyle::BODY);
}

pub(super) fn read_forall(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    let ([lower, upper, steps], mut arguments) = (FORALL_BOUNDS, read_counters(r)?);
    if r.eat("in") {
        let rank = upper.read(r, state, "(", ")")?;
        lower.fill(r, state, 0, rank);
        steps.fill(r, state, 1, rank);
    } else {
        for (token, list) in ["=", "to", "step"].into_iter().zip(FORALL_BOUNDS) {
            r.expect(token)?;
            list.read(r, state, "(", ")")?;
        }
    }
    arguments.extend(read_carried(r, state, "shared_outs", "outputs")?);
    let body = r.region(&arguments)?;
    let unit = r.unit_mut();
    if let Some(end) = unit.entry_block(body).and_then(|block| unit.terminator(block)?.cast::<InParallel>()) {
        let region = end.body();
        ensure_block(r, region);
    }
    state.add_region("body", body);
    Ok(())
}

pub(super) fn write_forall(w: &mut Writer<'_>, op: Op<'_>) {
    let (nest, [lower, upper, steps]) = (Forall(op), FORALL_BOUNDS);
    let Some((counters, shared)) = op.unit().region_arguments(nest.body()).split_at_checked(upper.items(op).len())
    else {
        return;
    };
    w.text("(").values(counters);
    if lower.items(op).all(|item| item == Some(0)) && steps.items(op).all(|item| item == Some(1)) {
        upper.write(w, op, ") in (", ")");
    } else {
        lower.write(w, op, ") = (", ")");
        upper.write(w, op, " to (", ")");
        steps.write(w, op, " step (", ")");
    }
    write_assignments(w, "shared_outs", shared, nest.outputs());
    write_results(w, op);
    write_loop_body(w, op);
}
