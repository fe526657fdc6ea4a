//! Ops that make descriptors and shapes, and that ask about them.

use accolade_ir_core::schema::{
    Array, BOOL, Constraint, Custom, Effect, Flag, INDEX, IntEnum, Many, Maybe, One, Optional, Required, Traits,
};
use accolade_ir_core::{Attr, Op, OpState, Reader, Result, Writer, ops};

use super::{OPERANDS_AND_SIGNATURE, VIEW_OF_FIRST_OPERAND};
use crate::fir::constraints::*;
use crate::fir::{self, BoxField, FirType, LowerBounds, PackHeuristics};

const BOX_OR_ITS_ADDRESS: Constraint =
    Constraint::new("a descriptor or its address", |cx, ty| fir::is_box(cx, fir::unwrap_ref(cx, ty)));
const ARRAY_BOX: Constraint =
    Constraint::new("the descriptor of an array", |cx, ty| fir::is_box(cx, ty) && fir::rank(cx, ty) != Some(0));

ops! {
    /// Describes the memory at an address.
    Embox = "fir.embox" {
        operands {
            address: One = ADDRESS, shape: Maybe = SHAPE, slice: Maybe = SLICE, type_params: Many = ANY_INTEGER,
            source_box: Maybe = BOX,
        }
        results { descriptor: One = BOX }
        attrs { access_map "accessMap": Optional<Attr>, allocator_idx: Optional<i32> }
        .traits(Traits::PURE)
        .interfaces(VIEW_OF_FIRST_OPERAND)
        .format(" $address{($shape)}{ [$slice]}{ typeparams $type_params}{ source_box $source_box}{ map $accessMap}\
                 %attrs : %signature")
        .verify_parts(verify_embox)
    }
    /// Describes a section of a descriptor's data, or the same data with other bounds or another type.
    Rebox = "fir.rebox" {
        operands { source: One = BOX, shape: Maybe = SHAPE_OR_SHIFT, slice: Maybe = SLICE }
        results { descriptor: One = BOX }
        .traits(Traits::PURE)
        .interfaces(VIEW_OF_FIRST_OPERAND)
        .format(" $source{($shape)}{ [$slice]}%attrs : %signature")
    }
    /// Copies a descriptor whose rank is known only at run time.
    ReboxAssumedRank = "fir.rebox_assumed_rank" {
        operands { source: One = BOX_OR_ITS_ADDRESS }
        results { descriptor: One = BOX }
        attrs { lower_bounds "lbs_modifier": Required<IntEnum<LowerBounds, 32>> }
        .effects(&[(Effect::Read, "source")])
        .interfaces(VIEW_OF_FIRST_OPERAND)
        .format(" $source lbs $lbs_modifier%attrs : %signature")
    }
    /// Pairs the address of a string with its length.
    EmboxChar = "fir.emboxchar" {
        operands { address: One = ADDRESS, length: One = ANY_INTEGER }
        results { pair: One = BOX_CHAR }
        .traits(Traits::PURE)
        .interfaces(VIEW_OF_FIRST_OPERAND)
        .format(OPERANDS_AND_SIGNATURE)
    }
    /// Splits a string into its address and length.
    UnboxChar = "fir.unboxchar" {
        operands { pair: One = BOX_CHAR }
        results { address: One = REF, length: One = ANY_INTEGER }
        .traits(Traits::PURE)
        .interfaces(VIEW_OF_FIRST_OPERAND)
        .format(OPERANDS_AND_SIGNATURE)
    }
    /// The length of a string.
    BoxCharLen = "fir.boxchar_len" {
        operands { pair: One = BOX_CHAR }
        results { length: One = ANY_INTEGER }
        .traits(Traits::PURE)
        .format(OPERANDS_AND_SIGNATURE)
    }
    /// Pairs a procedure with the variables of its host, if it has one.
    EmboxProc = "fir.emboxproc" {
        operands { function: One = FUNCTION, host: Maybe = REF }
        results { pair: One = BOX_PROC }
        .traits(Traits::PURE)
        .format(" $function{, $host}%attrs : %signature")
    }
    /// Splits a procedure into its code and the variables of its host.
    UnboxProc = "fir.unboxproc" {
        operands { pair: One = BOX_PROC }
        results { function: One = FUNCTION, host: One = REF }
        .traits(Traits::PURE)
        .format(OPERANDS_AND_SIGNATURE)
    }
    /// The variables of a procedure's host.
    BoxProcHost = "fir.boxproc_host" {
        operands { pair: One = BOX_PROC }
        results { host: One = REF }
        .traits(Traits::PURE)
        .format(OPERANDS_AND_SIGNATURE)
    }
    /// The address in a box of any sort.
    BoxAddr = "fir.box_addr" {
        operands { descriptor: One = ANY_BOX }
        results { address: One = ADDRESS_OR_FUNCTION }
        .traits(Traits::PURE)
        .interfaces(VIEW_OF_FIRST_OPERAND)
        .format(OPERANDS_AND_SIGNATURE)
    }
    /// One dimension of a descriptor, counted from zero. The stride is in bytes.
    BoxDims = "fir.box_dims" {
        operands { descriptor: One = BOX, dimension: One = ANY_INTEGER }
        results { lower_bound: One = INDEX, extent: One = INDEX, stride: One = INDEX }
        .traits(Traits::PURE)
        .format(OPERANDS_AND_SIGNATURE)
    }
    /// A number that a descriptor holds or implies.
    BoxNumber = [
        /// The size of an element, in bytes.
        ELEMENT_SIZE = "fir.box_elesize",
        /// The code of the element type.
        TYPE_CODE = "fir.box_typecode",
        /// The product of the extents.
        TOTAL_ELEMENTS = "fir.box_total_elements",
    ] {
        operands { descriptor: One = ANY_BOX }
        results { number: One = ANY_INTEGER }
        .traits(Traits::PURE)
        .format(OPERANDS_AND_SIGNATURE)
    }
    /// A question about a descriptor.
    BoxTest = [
        /// Whether it is an allocatable's.
        IS_ALLOCATABLE = "fir.box_isalloc",
        /// Whether its rank is above zero.
        IS_ARRAY = "fir.box_isarray",
        /// Whether it is a pointer's.
        IS_POINTER = "fir.box_isptr",
        /// Whether its last extent is unknown.
        IS_ASSUMED_SIZE = "fir.is_assumed_size",
    ] {
        operands { descriptor: One = BOX }
        results { answer: One = ANY_LOGICAL }
        .traits(Traits::PURE)
        .format(OPERANDS_AND_SIGNATURE)
    }
    /// The rank in a descriptor.
    BoxRank = "fir.box_rank" {
        operands { descriptor: One = BOX_OR_ITS_ADDRESS }
        results { rank: One = ANY_INTEGER }
        .effects(&[(Effect::Read, "descriptor")])
        .format(OPERANDS_AND_SIGNATURE)
    }
    /// The dynamic type in a descriptor.
    BoxTypeDesc = "fir.box_tdesc" {
        operands { descriptor: One = BOX }
        results { type_desc: One = TYPE_DESC }
        .traits(Traits::PURE)
        .format(OPERANDS_AND_SIGNATURE)
    }
    /// The address of a field of a descriptor in memory.
    BoxOffset = "fir.box_offset" {
        operands { descriptor_address: One = ADDRESS }
        results { address: One = REF_OR_LLVM_PTR }
        attrs { field: Required<IntEnum<BoxField, 32>> }
        .traits(Traits::PURE)
        .format(" $descriptor_address $field%attrs : %signature")
    }
    /// Whether the elements have no gaps between them, in all dimensions or in the first.
    IsContiguousBox = "fir.is_contiguous_box" {
        operands { descriptor: One = ANY_BOX }
        results { answer: One = BOOL }
        attrs { innermost: Flag }
        .traits(Traits::PURE)
        .format(" $descriptor{ innermost$innermost| whole}%attrs : %signature")
    }
    /// The extent that stands for the `*` of an assumed-size array.
    AssumedSizeExtent = "fir.assumed_size_extent" {
        results { extent: One = INDEX }
        .traits(Traits::PURE)
        .format("%attrs : %type(extent)")
    }
    /// Whether an extent stands for the `*` of an assumed-size array.
    IsAssumedSizeExtent = "fir.is_assumed_size_extent" {
        operands { extent: One = ANY_INTEGER }
        results { answer: One = ANY_LOGICAL }
        .traits(Traits::PURE)
        .format(OPERANDS_AND_SIGNATURE)
    }
    /// The actual argument for an optional dummy that is left out.
    Absent = "fir.absent" {
        results { argument: One = MAY_BE_ABSENT }
        .traits(Traits::PURE)
        .format(" %type(argument)%attrs")
    }
    /// Whether an optional dummy was given.
    IsPresent = "fir.is_present" {
        operands { argument: One = MAY_BE_ABSENT }
        results { answer: One = ANY_LOGICAL }
        .traits(Traits::PURE)
        .format(OPERANDS_AND_SIGNATURE)
    }
    /// The extents of an array whose lower bounds are one.
    Shape = "fir.shape" {
        operands { extents: Many = ANY_INTEGER }
        results { shape: One }
        .traits(Traits::PURE)
        .format(OPERANDS_AND_SIGNATURE)
        .verify_parts(|op| verify_rank(op, op.operands().len(), 1, |rank| FirType::Shape { rank }))
    }
    /// A lower bound and an extent for each dimension of an array.
    ShapeShift = "fir.shape_shift" {
        operands { pairs: Many = ANY_INTEGER }
        results { shape: One }
        .traits(Traits::PURE)
        .format(OPERANDS_AND_SIGNATURE)
        .verify_parts(|op| verify_rank(op, op.operands().len(), 2, |rank| FirType::ShapeShift { rank }))
    }
    /// The lower bounds of an array.
    Shift = "fir.shift" {
        operands { lower_bounds: Many = ANY_INTEGER }
        results { shift: One }
        .traits(Traits::PURE)
        .format(OPERANDS_AND_SIGNATURE)
        .verify_parts(|op| verify_rank(op, op.operands().len(), 1, |rank| FirType::Shift { rank }))
    }
    /// A section: `lower:upper:step` for each dimension, then a path into each element, then an offset and length in
    /// it.
    Slice = "fir.slice" {
        operands { triples: Many = ANY_INTEGER, path: Many = COORDINATE, substring: Many = ANY_INTEGER }
        results { slice: One }
        .traits(Traits::PURE)
        .format(" $triples{ path $path}{ substr $substring}%attrs : %signature")
        .verify_parts(|op| verify_rank(op, op.operand_group("triples").len(), 3, |rank| FirType::Slice { rank }))
    }
    /// Yields a contiguous copy of an array that has gaps, and otherwise the array.
    PackArray = "fir.pack_array" {
        operands { array: One = ARRAY_BOX, type_params: Many = ANY_INTEGER }
        results { packed: One = ARRAY_BOX }
        attrs {
            stack: Flag, innermost: Flag, no_copy: Flag,
            max_size: Optional<u64>, max_element_size: Optional<u64>, min_stride: Optional<u64>,
            heuristics: Required<PackHeuristics> = "#fir.pack_array_heuristics<none>", is_safe: Optional<Array>,
        }
        .effects(&[(Effect::Allocate, ""), (Effect::Read, "")])
        .interfaces(VIEW_OF_FIRST_OPERAND)
        .format(" $array{ stack$stack| heap}{ innermost$innermost| whole}{ no_copy$no_copy}{ constraints %limits}\
                 { heuristics $heuristics}{ typeparams $type_params}{ is_safe $is_safe}%attrs : %signature")
        .customs(&[Custom::new("limits", read_limits, write_limits).spells(LIMITS).present_if(has_limits)])
        .verify_parts(|op| op.ensure(op.ty(op.operands()[0]) == op.ty(op.result()), "must yield the type of its array"))
    }
    /// Copies back and frees what `fir.pack_array` made.
    UnpackArray = "fir.unpack_array" {
        operands { packed: One = ARRAY_BOX, array: One = ARRAY_BOX }
        attrs { stack: Flag, no_copy: Flag, is_safe: Optional<Array> }
        .traits(Traits::SAME_OPERAND_TYPES)
        .effects(&[(Effect::Free, ""), (Effect::Read, ""), (Effect::Write, "")])
        .format(" $packed to $array{ stack$stack| heap}{ no_copy$no_copy}{ is_safe $is_safe}%attrs : %type(array)")
    }
}

fn verify_embox(op: Op<'_>) -> Result<()> {
    let is_array = fir::is_array(op.cx(), fir::unwrap_ref(op.cx(), op.ty(op.operands()[0])));
    let has_bounds = !op.operand_group("shape").is_empty() || !op.operand_group("slice").is_empty();
    op.ensure(is_array || !has_bounds, "takes a shape or a slice only for an array")
}

/// Checks that `count` operands, `per_dimension` at a time, make the rank of the result.
fn verify_rank(op: Op<'_>, count: usize, per_dimension: usize, of_rank: fn(u32) -> FirType) -> Result<()> {
    let fits = count > 0 && count.is_multiple_of(per_dimension);
    op.ensure(fits, format_args!("needs {per_dimension} operand(s) for each dimension, but has {count}"))?;
    let rank = (count / per_dimension) as u32;
    let agrees = FirType::of(op.cx(), op.ty(op.result())) == Some(&of_rank(rank));
    op.ensure(agrees, format_args!("must yield its own type, of rank {rank}"))
}

const LIMITS: &[&str] = &["max_size", "max_element_size", "min_stride"];

fn has_limits(op: Op<'_>) -> bool {
    LIMITS.iter().any(|name| op.attr(name).is_some())
}

fn read_limits(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    r.list("{", "}", |r| {
        let Some(name) = LIMITS.iter().find(|name| r.eat(name)) else {
            return Err(r.error(format_args!("expected one of: {}", LIMITS.join(", "))));
        };
        r.expect("=")?;
        state.set_attr(name, r.attr()?);
        Ok(())
    })
    .map(drop)
}

fn write_limits<'a>(w: &mut Writer<'a>, op: Op<'a>) {
    let limits = LIMITS.iter().filter_map(|name| Some((name, op.attr(name)?)));
    w.text(" {").list(limits, |w, (name, limit)| w.text(name).text(" = ").attr(limit)).text("}");
}
