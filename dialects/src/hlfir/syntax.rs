//! The hand-written pieces of the ops' syntax.

use accolade_ir_core::schema::Custom;
use accolade_ir_core::{Argument, Attr, Loc, Op, OpState, Point, Reader, RegionId, RegionStyle, Result};
use accolade_ir_core::{Traits, Type, Writer};
use smallvec::SmallVec;

use super::{Designate, RegionAssign};
use crate::fir;

/// `(%i, %first:%last:%step)`, or nothing.
pub(super) const SUBSCRIPTS: Custom =
    Custom::new("subscripts", read_subscripts, write_subscripts).spells(&["is_triplet"]);

fn read_subscripts(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    let mut triplets = SmallVec::<[i64; 8]>::new();
    if r.peek() == b'(' {
        r.each("(", ")", |r| {
            state.add_operands("indices", [r.operand()?]);
            let is_triplet = r.eat(":");
            if is_triplet {
                let last = r.operand()?;
                r.expect(":")?;
                state.add_operands("indices", [last, r.operand()?]);
            }
            triplets.push(is_triplet.into());
            Ok(())
        })?;
    }
    state.set_attr("is_triplet", r.cx().dense_array_attr(Type::I1, triplets));
    Ok(())
}

fn write_subscripts<'a>(w: &mut Writer<'a>, op: Op<'a>) {
    let Some(op) = op.cast::<Designate>().filter(|op| !op.indices().is_empty()) else { return };
    let mut indices = op.indices().iter();
    w.text("(").list(op.is_triplet(), |w, &is_triplet| {
        for (position, &index) in indices.by_ref().take(if is_triplet == 0 { 1 } else { 3 }).enumerate() {
            w.text(if position == 0 { "" } else { ":" }).value(index);
        }
        w
    });
    w.text(")");
}

/// `real`, `imag`, or nothing.
pub(super) const COMPLEX_PART: Custom = Custom::new(
    "complex_part",
    |r, state| {
        if r.eat("imag") {
            state.set_attr("complex_part", Attr::TRUE);
        } else if r.eat("real") {
            state.set_attr("complex_part", Attr::FALSE);
        }
        Ok(())
    },
    |w, op| {
        if let Some(imaginary) = op.cast::<Designate>().and_then(Designate::imaginary) {
            w.text(if imaginary { "imag" } else { "real" });
        }
    },
)
.spells(&["complex_part"]);

/// `cleanup { ... }`, or nothing.
pub(super) const CLEANUP: Custom = Custom::new(
    "cleanup",
    |r, state| if r.eat("cleanup") { read_statements(r, state, "cleanup", &[]) } else { Ok(()) },
    |w, op| {
        if op.unit().entry_block(last_region(op)).is_some() {
            write_statements(w.text("cleanup "), op);
        }
    },
);

/// `{ ... }`.
pub(super) const ASSIGNMENTS: Custom =
    Custom::new("assignments", |r, state| read_statements(r, state, "body", &[]), write_statements);

/// ` (%i: type) { ... }`.
pub(super) const BODY_WITH_INDEX: Custom = Custom::new(
    "body_with_index",
    |r, state| {
        let index = r.enclosed("(", ")", Reader::argument)?;
        read_statements(r, state, "body", &[index])
    },
    |w, op| {
        for &index in op.unit().region_arguments(last_region(op)) {
            w.text(" (").value(index).text(": ").ty(op.ty(index)).text(") ");
        }
        write_statements(w, op);
    },
);

/// ` user_defined_assign (%rhs: type) to (%lhs: type) { ... }`, or nothing.
pub(super) const DEFINED: Custom = Custom::new("defined", read_defined, write_defined);

fn read_defined(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    if !r.eat("user_defined_assign") {
        return Ok(());
    }
    let rhs = r.enclosed("(", ")", Reader::argument)?;
    r.expect("to")?;
    let lhs = r.enclosed("(", ")", Reader::argument)?;
    read_statements(r, state, "defined", &[rhs, lhs])
}

fn write_defined<'a>(w: &mut Writer<'a>, op: Op<'a>) {
    let Some(assign) = op.cast::<RegionAssign>() else { return };
    if let &[rhs, lhs] = op.unit().region_arguments(assign.defined()) {
        w.text(" user_defined_assign  (").value(rhs).text(": ").ty(op.ty(rhs));
        write_statements(w.text(") to (").value(lhs).text(": ").ty(op.ty(lhs)).text(") "), op);
    }
}

fn last_region(op: Op<'_>) -> RegionId {
    op.regions()[op.regions().len() - 1]
}

/// Reads a region whose `fir.end` may be left out.
fn read_statements<'a>(r: &mut Reader<'a>, state: &mut OpState, group: &str, arguments: &[Argument]) -> Result<()> {
    let region = r.region(arguments)?;
    let unit = r.unit_mut();
    let block = unit.blocks(region).last().unwrap_or_else(|| unit.append_block(region, &[], Loc::UNKNOWN));
    let last = unit.ops(block).next_back();
    if !last.is_some_and(|last| last.has(Traits::TERMINATOR)) {
        let end = OpState::new(fir::End::KIND).loc(last.map_or(Loc::UNKNOWN, Op::loc));
        unit.insert(Point::End(block), end);
    }
    state.add_region(group, region);
    Ok(())
}

/// Writes the last region of `op`, without its `fir.end`.
fn write_statements<'a>(w: &mut Writer<'a>, op: Op<'a>) {
    let region = last_region(op);
    let last = op.unit().entry_block(region).and_then(|block| op.unit().terminator(block));
    w.region(region, RegionStyle { entry_arguments: false, terminator: !last.is_some_and(Op::is::<fir::End>) });
}
