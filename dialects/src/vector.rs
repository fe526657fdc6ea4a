//! The ops of the `vector` dialect that flang's PowerPC intrinsics become. The others pass through in generic form.

use accolade_ir_core::schema::{AttrKind, Constraint, Custom, DenseArray, Dialect, INDEX, Many, One, Required};
use accolade_ir_core::{OpState, Reader, Registry, Result, Traits, TypeData, ops};

use crate::common::mixed::Mixed;
use crate::common::{add_result, group_type};

pub(crate) fn register(registry: &mut Registry) {
    registry.add_dialect(Dialect::new("vector").ops(OPS));
}

const VECTOR: Constraint = Constraint::new("a vector", |cx, ty| matches!(cx.type_data(ty), TypeData::Vector { .. }));
const POSITION: Mixed = Mixed::of_i64("dynamic_position", "static_position");
const POSITION_PIECE: Custom = Custom::new(
    "position",
    |r, state| POSITION.read(r, state, "[", "]").map(drop),
    |w, op| POSITION.write(w, op, "[", "]"),
)
.spells(&["static_position"]);

ops! {
    /// Makes a vector of another shape from one value.
    Convert = [
        /// Keeps the bits.
        BITCAST = "vector.bitcast",
        /// Repeats the value.
        BROADCAST = "vector.broadcast",
    ] {
        operands { source: One }
        results { vector: One = VECTOR }
        .traits(Traits::PURE)
        .format(" $source%attrs : %type(source) to %type(vector)")
    }
    /// An element or a row of a vector.
    Extract = "vector.extract" {
        operands { source: One = VECTOR, dynamic_position: Many = INDEX }
        results { part: One }
        attrs { static_position: Required<DenseArray<64>> }
        .traits(Traits::PURE)
        .format(" $source%position%attrs : %type(part) from %type(source)")
        .customs(&[POSITION_PIECE])
        .verify_parts(|op| POSITION.verify(op, POSITION.items(op).len()))
    }
    /// A vector with one element or row replaced.
    Insert = "vector.insert" {
        operands { part: One, destination: One = VECTOR, dynamic_position: Many = INDEX }
        results { vector: One = VECTOR }
        attrs { static_position: Required<DenseArray<64>> }
        .traits(Traits::PURE)
        .format(" $part, $destination %position%attrs : %type(part) into %type(destination)")
        .customs(&[POSITION_PIECE])
        .infer(|r, state| add_result(state, group_type(r, state, "destination")?))
        .verify_parts(|op| POSITION.verify(op, POSITION.items(op).len()))
    }
    /// Picks elements of two vectors by their positions.
    Shuffle = "vector.shuffle" {
        operands { first: One = VECTOR, second: One = VECTOR }
        results { vector: One = VECTOR }
        attrs { mask: Required<DenseArray<64>> }
        .traits(Traits::PURE)
        .format(" $first, $second $mask%attrs : %type(first), %type(second)")
        .infer(infer_shuffle)
    }
}

fn infer_shuffle(r: &Reader<'_>, state: &mut OpState) -> Result<()> {
    let (cx, mask) = (r.cx(), state.get_attr("mask"));
    let length = mask.and_then(|mask| DenseArray::<64>::get(cx, mask)).map_or(0, <[_]>::len);
    let (TypeData::Vector { shape, element }, 1..) = (cx.type_data(group_type(r, state, "first")?), length) else {
        return Err(r.error("`vector.shuffle` needs vectors and a mask"));
    };
    let shape = [(length as i64, false)].into_iter().chain(shape.iter().skip(1).copied()).collect();
    add_result(state, cx.intern_type(TypeData::Vector { shape, element: *element }))
}
