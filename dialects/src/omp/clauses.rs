//! The clauses that several constructs share.

use accolade_ir_core::schema::{Array, Custom, Keywords, SymbolRef};
use accolade_ir_core::{Attr, Op, OpState, Reader, Result, ValueId, Writer};

use super::attrs::{Dependence, Schedule, ScheduleModifier};
use super::bodies;
use crate::common::array_items;

/// The symbols that go with the variables of a clause.
pub(super) type Recipes = Array<SymbolRef>;

/// The format of some optional clauses, which are read in any order.
macro_rules! clauses {
    ($first:tt $($rest:tt)*) => { concat!("%clauses{", clause!($first), $("|", clause!($rest),)* "}") };
}

/// The format of one clause: a name from the list below, `(keyword group)` for typed values, or its own text.
macro_rules! clause {
    (allocate) => { " allocate(%allocate)" };
    (depend) => { " depend(%depend)" };
    (device) => { clause!((device device)) };
    (final) => { " final($final_expr)" };
    (hint) => { " hint($hint)" };
    (if) => { " if($if_expr)" };
    (linear) => { " linear(%linear)" };
    (map_entries) => { clause!((map_entries map_vars)) };
    (memory_order) => { " memory_order($memory_order)" };
    (order) => { " order(%with_order{$order_mod:}$order)" };
    (priority) => { clause!((priority priority)) };
    (thread_limit) => { clause!((thread_limit thread_limit)) };
    ($flag:ident) => { concat!(" ", stringify!($flag), "$", stringify!($flag)) };
    (($keyword:ident $group:ident)) => {
        concat!(" ", stringify!($keyword), "($", stringify!($group), " : %type(", stringify!($group), "))")
    };
    ($text:literal) => { $text };
}

/// A piece that is written if the operand `$group` is not empty.
macro_rules! piece_for {
    ($group:literal, $name:literal, $read:expr, $write:expr) => {
        Custom::new($name, $read, $write).present_if(|op| !op.operand_group($group).is_empty())
    };
}

/// Every piece that the formats of this dialect share. Those named `with_...` only decide whether a clause is written.
pub(super) const PIECES: &[Custom] = &[
    piece_for!("aligned_vars", "aligned", read_aligned, write_aligned).spells(&["alignments"]),
    piece_for!("allocate_vars", "allocate", read_allocate, write_allocate),
    piece_for!("copyprivate_vars", "copyprivate", read_copyprivate, write_copyprivate).spells(&["copyprivate_syms"]),
    piece_for!("depend_vars", "depend", read_depend, write_depend).spells(&["depend_kinds"]),
    piece_for!("linear_vars", "linear", read_linear, write_linear),
    piece_for!("grainsize", "with_grainsize", |_, _| Ok(()), |_, _| {}),
    piece_for!("num_tasks", "with_num_tasks", |_, _| Ok(()), |_, _| {}),
    piece_for!("num_teams_upper", "with_num_teams", |_, _| Ok(()), |_, _| {}),
    Custom::new("with_order", |_, _| Ok(()), |_, _| {}).present_if(|op| op.attr("order").is_some()),
    Custom::new("schedule", read_schedule, write_schedule)
        .present_if(|op| op.attr("schedule_kind").is_some())
        .spells(&["schedule_kind", "schedule_mod", "schedule_simd"]),
    bodies::PRIVATE_BODY,
    bodies::REDUCING_BODY,
    bodies::TASK_BODY,
    bodies::TASKLOOP_BODY,
    bodies::TASKGROUP_BODY,
    bodies::TARGET_BODY,
    bodies::TARGET_DATA_BODY,
];

/// Operand groups, each with the group or array attribute that has an item for each of its values.
const PAIRED_GROUPS: [(&str, &str); 2] = [("allocate_vars", "allocator_vars"), ("linear_vars", "linear_step_vars")];
const PAIRED_ATTRS: [(&str, &str); 3] =
    [("aligned_vars", "alignments"), ("copyprivate_vars", "copyprivate_syms"), ("depend_vars", "depend_kinds")];

/// The operands of a group; none if the op does not declare it.
pub(super) fn group<'a>(op: Op<'a>, name: &str) -> &'a [ValueId] {
    if op.kind().operands().iter().any(|field| field.name() == name) { op.operand_group(name) } else { &[] }
}

/// Checks that each variable of a clause has what goes with it.
pub(super) fn verify_pairs(op: Op<'_>) -> Result<()> {
    let groups = PAIRED_GROUPS.map(|(variables, other)| (variables, other, group(op, other).len()));
    let attrs = PAIRED_ATTRS.map(|(variables, other)| (variables, other, array_items(op, other).len()));
    groups.into_iter().chain(attrs).try_for_each(|(variables, other, count)| {
        op.ensure(group(op, variables).len() == count, format_args!("needs one of `{other}` for each of `{variables}`"))
    })
}

/// Reads items that each give an operand of `group` and an item of the array `name`.
fn read_pairs(
    r: &mut Reader<'_>,
    state: &mut OpState,
    (group, name): (&str, &str),
    item: fn(&mut Reader<'_>) -> Result<(ValueId, Attr)>,
) -> Result<()> {
    let pairs = r.separated(item)?;
    state.add_operands(group, pairs.iter().map(|&(value, _)| value));
    state.set_attr(name, r.cx().array_attr(pairs.iter().map(|&(_, attr)| attr)));
    Ok(())
}

fn pairs<'a>(op: Op<'a>, variables: &str, name: &str) -> impl Iterator<Item = (ValueId, Attr)> + use<'a> {
    group(op, variables).iter().copied().zip(array_items(op, name).iter().copied())
}

/// `%variable : type -> alignment`.
fn read_aligned(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    read_pairs(r, state, ("aligned_vars", "alignments"), |r| {
        Ok((r.typed_operand()?, r.expect("->").and_then(|()| r.attr())?))
    })
}

fn write_aligned(w: &mut Writer<'_>, op: Op<'_>) {
    w.list(pairs(op, "aligned_vars", "alignments"), |w, (value, bytes)| {
        w.typed_values(&[value]).text(" -> ").attr(bytes)
    });
}

/// `%variable -> @function : type`.
fn read_copyprivate(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    read_pairs(r, state, ("copyprivate_vars", "copyprivate_syms"), |r| {
        let (value, function) = (r.operand()?, r.enclosed("->", ":", Reader::attr)?);
        r.operand_type(value).map(|_| (value, function))
    })
}

fn write_copyprivate(w: &mut Writer<'_>, op: Op<'_>) {
    w.list(pairs(op, "copyprivate_vars", "copyprivate_syms"), |w, (value, function)| {
        w.value(value).text(" -> ").attr(function).text(" : ").ty(op.ty(value))
    });
}

/// `kind -> %variable : type`.
fn read_depend(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    read_pairs(r, state, ("depend_vars", "depend_kinds"), |r| {
        let kind = r.cx().dialect_attr(Dependence::read_keywords(r)?);
        r.expect("->")?;
        Ok((r.typed_operand()?, kind))
    })
}

fn write_depend(w: &mut Writer<'_>, op: Op<'_>) {
    w.list(pairs(op, "depend_vars", "depend_kinds"), |w, (value, kind)| {
        let keyword = op.cx().attr_as::<Dependence>(kind).map_or("", |kind| kind.keyword());
        w.text(keyword).text(" -> ").typed_values(&[value])
    });
}

/// `%allocator : type -> %variable : type`.
fn read_allocate(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    let item = |r: &mut Reader<'_>| {
        state.add_operands("allocator_vars", [r.typed_operand()?]);
        r.expect("->")?;
        r.typed_operand().map(|variable| state.add_operands("allocate_vars", [variable]))
    };
    r.separated(item).map(drop)
}

fn write_allocate(w: &mut Writer<'_>, op: Op<'_>) {
    w.list(group(op, "allocator_vars").iter().zip(group(op, "allocate_vars")), |w, (&allocator, &variable)| {
        w.typed_values(&[allocator]).text(" -> ").typed_values(&[variable])
    });
}

/// `%variable = %step : type`.
fn read_linear(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    let item = |r: &mut Reader<'_>| {
        let variable = r.operand()?;
        state.add_operands("linear_vars", [variable]);
        state.add_operands("linear_step_vars", [r.enclosed("=", ":", Reader::operand)?]);
        r.operand_type(variable)
    };
    r.separated(item).map(drop)
}

fn write_linear(w: &mut Writer<'_>, op: Op<'_>) {
    w.list(group(op, "linear_vars").iter().zip(group(op, "linear_step_vars")), |w, (&variable, &step)| {
        w.value(variable).text(" = ").value(step).text(" : ").ty(op.ty(variable))
    });
}

/// `kind = %chunk : type, modifier, simd`, of which all but the kind may be left out.
fn read_schedule(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    state.set_attr("schedule_kind", r.cx().dialect_attr(Schedule::read_keywords(r)?));
    if r.eat("=") {
        state.add_operands("schedule_chunk", [r.typed_operand()?]);
    }
    if r.eat(",") {
        let modifier = if r.at("simd") { None } else { Some(ScheduleModifier::read_keywords(r)?) };
        state.set_attr("schedule_mod", r.cx().dialect_attr(modifier.unwrap_or(ScheduleModifier::None)));
        if modifier.is_none() || r.eat(",") {
            r.expect("simd")?;
            state.set_attr("schedule_simd", Attr::UNIT);
        }
    }
    Ok(())
}

fn write_schedule(w: &mut Writer<'_>, op: Op<'_>) {
    let Some(wsloop) = op.cast::<super::Wsloop>() else { return };
    w.text(wsloop.schedule_kind().map_or("", Schedule::keyword));
    if let Some(chunk) = wsloop.schedule_chunk() {
        w.text(" = ").typed_values(&[chunk]);
    }
    if let Some(modifier) = wsloop.schedule_mod() {
        w.text(", ").text(modifier.keyword());
    }
    w.text(if wsloop.schedule_simd() { ", simd" } else { "" });
}
