//! The pieces of `acc.loop`.

use accolade_ir_core::schema::{AttrKind, Custom, read_case};
use accolade_ir_core::{Op, OpState, Reader, RegionStyle, Result, Writer};

use super::clauses::{self, Values};
use super::{default_to_empty, read_some_operands, set_array};
use crate::acc::{Combined, GangArg, layout};

/// The compute construct in `combined(parallel)`.
pub(in crate::acc) const COMBINED: Custom = Custom::new("combined", read_combined, write_combined)
    .present_if(|op| op.attr("combined").is_some())
    .spells(&["combined"]);

/// What follows `gang`, as in `({num=%n : i32, static=%s : i32})`.
pub(in crate::acc) const GANG: Custom = Custom::new("gang", read_gang, write_gang)
    .present_if(|op| layout::GANG.is_present(op))
    .spells(&["gangOperandsArgType", "gangOperandsDeviceType", "gangOperandsSegments", "gang"]);

/// `control(%i : i32) = (%a : i32) to (%b : i32) step (%c : i32)` if there are induction variables, then the body.
pub(in crate::acc) const CONTROL: Custom = Custom::new("control", read_control, write_control);

const CONSTRUCTS: [(&str, Combined); 3] =
    [("parallel", Combined::ParallelLoop), ("kernels", Combined::KernelsLoop), ("serial", Combined::SerialLoop)];
const GANG_ARGS: [(&str, GangArg); 3] = [("num", GangArg::Num), ("dim", GangArg::Dim), ("static", GangArg::Static)];
/// What comes before each group of the loop control. LLVM writes two spaces before `step`.
const LIMITS: [(&str, &str); 3] = [(" = ", "lower_bounds"), (" to ", "upper_bounds"), ("  step ", "steps")];

fn keyword_of<T: PartialEq>(table: [(&'static str, T); 3], value: Option<T>) -> &'static str {
    table.into_iter().find(|(_, case)| Some(case) == value.as_ref()).map_or("", |(keyword, _)| keyword)
}

fn read_combined(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    let construct = read_case(r, &CONSTRUCTS)?;
    state.set_attr("combined", r.cx().dialect_attr(construct));
    Ok(())
}

fn write_combined(w: &mut Writer<'_>, op: Op<'_>) {
    w.text(keyword_of(CONSTRUCTS, op.attr("combined").and_then(|attr| Combined::get(op.cx(), attr))));
}

fn read_gang(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    let mut args = Vec::new();
    clauses::read(r, state, &layout::GANG, |r, _| {
        let values = r.separated(|r| {
            args.push(r.cx().dialect_attr(read_case(r, &GANG_ARGS)?));
            r.expect("=")?;
            r.typed_operand()
        });
        values.map(Values::from)
    })?;
    if !args.is_empty() {
        set_array(r, state, "gangOperandsArgType", args);
        default_to_empty(r, state, "gang");
    }
    Ok(())
}

fn write_gang<'a>(w: &mut Writer<'a>, op: Op<'a>) {
    let mut args = layout::items::<GangArg>(op, "gangOperandsArgType");
    clauses::write(w, op, &layout::GANG, |w, run| {
        w.list(run.values, |w, &value| w.text(keyword_of(GANG_ARGS, args.next())).text("=").typed_values(&[value]));
    });
}

fn read_control(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    let mut induction_vars = Vec::new();
    if r.eat("control") {
        induction_vars = r.enclosed("(", ")", |r| r.separated(Reader::argument))?;
        for (lead, group) in LIMITS {
            r.expect(lead.trim())?;
            let (start, values) = (r.position(), r.enclosed("(", ")", read_some_operands)?);
            if values.len() != induction_vars.len() {
                return Err(r.error_at(start, "expected one value for each induction variable"));
            }
            state.add_operands(group, values);
        }
    }
    state.add_region("body", r.region(&induction_vars)?);
    Ok(())
}

fn write_control(w: &mut Writer<'_>, op: Op<'_>) {
    let body = op.regions()[0];
    if let induction_vars @ [_, ..] = op.unit().region_arguments(body) {
        w.text("control(").list(induction_vars, |w, &var| w.typed_values(&[var])).text(")");
        for (lead, group) in LIMITS {
            w.text(lead).text("(").typed_values(op.operand_group(group)).text(")");
        }
        w.text(" ");
    }
    w.region(body, RegionStyle::BODY);
}
