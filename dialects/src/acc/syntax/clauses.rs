//! The clauses whose values may differ by device type, such as `num_gangs({%a : i32} [#acc.device_type<host>])`.

use accolade_ir_core::schema::Custom;
use accolade_ir_core::{Attr, Op, OpState, Reader, Result, Type, ValueId, Writer};
use smallvec::SmallVec;

use super::{
    default_to_empty, read_device_type_suffix, read_optional_values, set_array, write_device_type_suffix,
    write_optional_values,
};
use crate::acc::layout::{self, Layout, Run};

macro_rules! clause {
    ($($layout:ident spells $attrs:expr;)*) => {$(
        pub(in crate::acc) const $layout: Custom = Custom::new(
            layout::$layout.clause,
            |r, state| read(r, state, &layout::$layout, read_run),
            |w, op| write(w, op, &layout::$layout, |w, run| write_values(w, run.values)),
        )
        .present_if(|op| layout::$layout.is_present(op))
        .spells(&$attrs);
    )*};
}

clause! {
    ASYNC spells ["asyncOperandsDeviceType", "asyncOnly"];
    NUM_GANGS spells ["numGangsDeviceType", "numGangsSegments"];
    NUM_WORKERS spells ["numWorkersDeviceType"];
    VECTOR_LENGTH spells ["vectorLengthDeviceType"];
    WORKER spells ["workerNumOperandsDeviceType", "worker"];
    VECTOR spells ["vectorOperandsDeviceType", "vector"];
    TILE spells ["tileOperandsDeviceType", "tileOperandsSegments"];
}

pub(in crate::acc) const WAIT: Custom = Custom::new("wait", read_wait, write_wait)
    .present_if(|op| layout::WAIT.is_present(op))
    .spells(&["waitOperandsDeviceType", "waitOperandsSegments", "hasWaitDevnum", "waitOnly"]);

/// `async` or `async(%queue : i32)`, on the directives that take no device type.
pub(in crate::acc) const PLAIN_ASYNC: Custom = Custom::new(
    "async",
    |r, state| read_plain(r, state, "async_operands", "async"),
    |w, op| write_plain(w, op, "async_operands"),
)
.present_if(|op| has_plain(op, "async_operands", "async"))
.spells(&["async"]);

/// `wait` or `wait(%a, %b : i32, i32)`, on the directives that take no device type.
pub(in crate::acc) const PLAIN_WAIT: Custom = Custom::new(
    "wait",
    |r, state| read_plain(r, state, "wait_operands", "wait"),
    |w, op| write_plain(w, op, "wait_operands"),
)
.present_if(|op| has_plain(op, "wait_operands", "wait"))
.spells(&["wait"]);

pub(super) type Values = SmallVec<[ValueId; 4]>;

fn read_run(r: &mut Reader<'_>, layout: &Layout) -> Result<Values> {
    if layout.segments.is_some() {
        r.separated(Reader::typed_operand).map(Values::from)
    } else {
        r.typed_operand().map(|value| [value].into_iter().collect())
    }
}

fn write_values(w: &mut Writer<'_>, values: &[ValueId]) {
    w.list(values, |w, &value| w.typed_values(&[value]));
}

/// Reads a clause after its keyword. `read_run` reads the values for one device type, without their braces.
pub(super) fn read<'a>(
    r: &mut Reader<'a>,
    state: &mut OpState,
    layout: &Layout,
    mut read_run: impl FnMut(&mut Reader<'a>, &Layout) -> Result<Values>,
) -> Result<()> {
    let mut read_runs = |r: &mut Reader<'a>, state: &mut OpState| {
        let (open, close) = if layout.segments.is_some() { ("{", "}") } else { ("", "") };
        let mut lengths = SmallVec::<[i64; 4]>::new();
        let device_types = r.separated(|r| {
            let values = r.enclosed(open, close, |r| read_run(r, layout))?;
            lengths.push(values.len() as i64);
            state.add_operands(layout.operands, values);
            read_device_type_suffix(r)
        })?;
        set_array(r, state, layout.device_types, device_types);
        if let Some(segments) = layout.segments {
            state.set_attr(segments, r.cx().dense_array_attr(Type::I32, lengths));
        }
        Ok(())
    };
    match layout.bare {
        Some(bare) => read_optional_values(r, state, bare, read_runs),
        None => read_runs(r, state),
    }
}

/// The inverse of [`read`].
pub(super) fn write<'a>(
    w: &mut Writer<'a>,
    op: Op<'a>,
    layout: &Layout,
    mut write_run: impl FnMut(&mut Writer<'a>, &Run<'a>),
) {
    let (open, close) = if layout.segments.is_some() { ("{", "}") } else { ("", "") };
    let mut write_runs = |w: &mut Writer<'a>| {
        w.list(layout.runs(op), |w, run| {
            write_run(w.text(open), &run);
            write_device_type_suffix(w.text(close), run.device_type)
        });
    };
    if layout.bare.is_none() {
        return write_runs(w);
    }
    let has_values = !op.operand_group(layout.operands).is_empty();
    write_optional_values(w, layout.bare_device_types(op), has_values.then_some(write_runs));
}

fn read_wait(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    let mut has_devnum = Vec::new();
    read(r, state, &layout::WAIT, |r, layout| {
        let is_marked = r.eat("devnum");
        has_devnum.push(Attr::from(is_marked));
        r.expect(if is_marked { ":" } else { "" })?;
        read_run(r, layout)
    })?;
    if !has_devnum.is_empty() {
        set_array(r, state, "hasWaitDevnum", has_devnum);
        default_to_empty(r, state, "waitOnly");
    }
    Ok(())
}

fn write_wait<'a>(w: &mut Writer<'a>, op: Op<'a>) {
    let mut has_devnum = layout::items::<bool>(op, "hasWaitDevnum");
    write(w, op, &layout::WAIT, |w, run| {
        write_values(w.text(if has_devnum.next() == Some(true) { "devnum: " } else { "" }), run.values);
    });
}

fn has_plain(op: Op<'_>, group: &str, flag: &str) -> bool {
    !op.operand_group(group).is_empty() || op.attr(flag).is_some()
}

fn read_plain(r: &mut Reader<'_>, state: &mut OpState, group: &str, flag: &str) -> Result<()> {
    if !r.eat("(") {
        state.set_attr(flag, Attr::UNIT);
        return Ok(());
    }
    state.add_operands(group, super::read_some_operands(r)?);
    r.expect(")")
}

fn write_plain(w: &mut Writer<'_>, op: Op<'_>, group: &str) {
    if let values @ [_, ..] = op.operand_group(group) {
        w.text("(").typed_values(values).text(")");
    }
}
