//! Other views of a buffer, and questions about its shape.

use accolade_ir_core::builtin::AffineMap;
use accolade_ir_core::schema::{Array, DenseArray, INDEX, Many, One, Required, SIGNLESS_OR_INDEX};
use accolade_ir_core::{AttrData, Op, OpState, Reader, Result, Symbols, Traits, Type, ValueId, ops};

use super::{Buffer, MEMREF, RANKED, source_and_result, verify_alignment};
use crate::common::mixed::{Mixed, mixed_piece};
use crate::common::shapes::{may_agree, shapes_agree};
use crate::common::{ELEMENTWISE, VIEW, add_result, name_each, types_of, verify_types};

const OFFSETS: Mixed = Mixed::of_i64("offsets", "static_offsets");
const SIZES: Mixed = Mixed::of_i64("sizes", "static_sizes");
const STRIDES: Mixed = Mixed::of_i64("strides", "static_strides");
const OUTPUT_SHAPE: Mixed = Mixed::of_i64("output_shape", "static_output_shape");

ops! {
    /// The same buffer under another type.
    Cast = [
        /// One that says more or less about its shape and layout.
        CAST = "memref.cast".verify(verify_cast).name_results(name_after_op),
        /// One in another memory space.
        MEMORY_SPACE_CAST = "memref.memory_space_cast"
            .verify(verify_space_cast)
            .name_results(|op, name| name_each(op, name, &["memspacecast"])),
    ] {
        operands { source: One = MEMREF }
        results { memref: One = MEMREF }
        .traits(Traits::PURE)
        .format(" $source%attrs : %type(source) to %type(memref)")
        .interfaces(&[&VIEW])
    }

    /// A view that is given by offsets, sizes and strides. Each list's attribute has a marker for each of its operands.
    Slice = [
        /// They count in the source's elements, dimension by dimension.
        SUBVIEW = "memref.subview"
            .format(" $source%offsets %sizes %strides%attrs : %type(source) to %type(memref)")
            .verify(verify_subview),
        /// They count from the start of the underlying memory.
        REINTERPRET_CAST = "memref.reinterpret_cast"
            .format(
                " $source to offset: %offsets, sizes: %sizes, strides: %strides%attrs \
                 : %type(source) to %type(memref)",
            )
            .verify(verify_reinterpret_cast),
    ] {
        operands { source: One = MEMREF, offsets: Many = INDEX, sizes: Many = INDEX, strides: Many = INDEX }
        results { memref: One = RANKED }
        attrs {
            static_offsets: Required<DenseArray<64>>,
            static_sizes: Required<DenseArray<64>>,
            static_strides: Required<DenseArray<64>>,
        }
        .traits(Traits::PURE)
        .customs(&[mixed_piece!("offsets", OFFSETS), mixed_piece!("sizes", SIZES), mixed_piece!("strides", STRIDES)])
        .interfaces(&[&VIEW])
        .name_results(name_after_op)
    }

    /// Merges groups of neighbouring dimensions.
    CollapseShape = "memref.collapse_shape" {
        operands { source: One = RANKED }
        results { memref: One = RANKED }
        attrs { reassociation: Required<Array<Array<i64>>> }
        .traits(Traits::PURE)
        .format(" $source $reassociation%attrs : %type(source) into %type(memref)")
        .interfaces(&[&VIEW])
        .verify(verify_collapse)
        .name_results(name_after_op)
    }

    /// Splits each dimension into a group.
    ExpandShape = "memref.expand_shape" {
        operands { source: One = RANKED, output_shape: Many = INDEX }
        results { memref: One = RANKED }
        attrs { reassociation: Required<Array<Array<i64>>>, static_output_shape: Required<DenseArray<64>> }
        .traits(Traits::PURE)
        .format(" $source $reassociation output_shape %shape%attrs : %type(source) into %type(memref)")
        .customs(&[mixed_piece!("shape", OUTPUT_SHAPE)])
        .interfaces(&[&VIEW])
        .verify(verify_expand)
        .name_results(name_after_op)
    }

    /// A contiguous buffer in the shape that another buffer lists.
    Reshape = "memref.reshape" {
        operands { source: One = MEMREF, shape: One = RANKED }
        results { memref: One = MEMREF }
        .traits(Traits::PURE)
        .format(" $source($shape)%attrs : %signature")
        .interfaces(&[&VIEW])
        .verify(verify_reshape)
        .name_results(name_after_op)
    }

    /// The dimensions in another order.
    Transpose = "memref.transpose" {
        operands { source: One = RANKED }
        results { memref: One = RANKED }
        attrs { permutation: Required<AffineMap> }
        .traits(Traits::PURE)
        .format(" $source $permutation%attrs : %type(source) to %type(memref)")
        .interfaces(&[&VIEW])
        .verify(verify_transpose)
        .name_results(name_after_op)
    }

    /// A part of a buffer of bytes as a buffer of any type.
    View = "memref.view" {
        operands { source: One = RANKED, byte_shift: One = INDEX, sizes: Many = INDEX }
        results { memref: One = RANKED }
        .traits(Traits::PURE)
        .format(" $source[$byte_shift][$sizes]%attrs : %type(source) to %type(memref)")
        .interfaces(&[&VIEW])
        .verify(verify_view)
        .name_results(name_after_op)
    }

    /// The same buffer, with a promise about its address.
    AssumeAlignment = "memref.assume_alignment" {
        operands { source: One = RANKED }
        results { memref: One }
        attrs { alignment: Required<i32> }
        .traits(ELEMENTWISE)
        .format(" $source, $alignment%attrs : %type(source)")
        .interfaces(&[&VIEW])
        .verify(|op, _| verify_alignment(op))
        .name_results(|op, name| name_each(op, name, &["assume_align"]))
    }

    /// The same buffers, with a promise that they do not overlap.
    DistinctObjects = "memref.distinct_objects" {
        operands { sources: Many = RANKED }
        results { memrefs: Many }
        .traits(Traits::PURE)
        .format(" $sources%attrs : %type(sources)")
        .infer(infer_distinct)
        .verify(|op, _| verify_types(op, op.results(), types_of(op, op.operands()), "result", "its operand list"))
    }

    /// The extent of one dimension.
    Dim = "memref.dim" {
        operands { source: One = MEMREF, index: One = INDEX }
        results { extent: One = INDEX }
        .traits(Traits::PURE)
        .format("%attrs $source, $index : %type(source)")
        .infer(|_, state| add_result(state, Type::INDEX))
        .verify(|op, _| op.ensure(Buffer::at(op, Dim(op).source()).shape != Some(&[]), "needs a rank above zero"))
        .name_results(name_after_op)
    }

    /// The number of dimensions.
    Rank = "memref.rank" {
        operands { source: One = MEMREF }
        results { rank: One = INDEX }
        .traits(Traits::PURE)
        .format(" $source%attrs : %type(source)")
        .infer(|_, state| add_result(state, Type::INDEX))
    }

    /// The address of the underlying memory.
    ExtractPointer = "memref.extract_aligned_pointer_as_index" {
        operands { source: One = MEMREF }
        results { address: One = INDEX }
        .traits(Traits::PURE)
        .format(" $source : %type(source) -> %type(address)%attrs")
        .name_results(|op, name| name_each(op, name, &["intptr"]))
    }

    /// The underlying memory, and the offset, sizes and strides of a view of it.
    ExtractMetadata = "memref.extract_strided_metadata" {
        operands { source: One = RANKED }
        results { base: One = RANKED, offset: One = INDEX, sizes: Many = INDEX, strides: Many = INDEX }
        .traits(Traits::PURE)
        .format(" $source : %type(source) -> %type(results)%attrs")
        .interfaces(&[&VIEW])
        .verify(verify_metadata)
        .name_results(name_metadata)
    }
}

fn name_after_op(op: Op<'_>, name: &mut dyn FnMut(ValueId, &str)) {
    name(op.result(), op.name().trim_start_matches("memref."));
}

fn name_metadata(op: Op<'_>, name: &mut dyn FnMut(ValueId, &str)) {
    name_each(op, name, &["base_buffer", "offset", "sizes"]);
    if let Some(&first) = ExtractMetadata(op).strides().first() {
        name(first, "strides");
    }
}

fn infer_distinct(r: &Reader<'_>, state: &mut OpState) -> Result<()> {
    let types: Vec<_> = state.get_operands("sources").map(|source| r.type_of(source)).collect();
    state.add_results(types);
    Ok(())
}

/// The offset and then the strides, unless the layout is an affine map.
fn offset_and_strides(op: Op<'_>, buffer: Buffer<'_>) -> Option<Vec<Option<i64>>> {
    match buffer.layout.map(|layout| op.cx().attr_data(layout)) {
        Some(AttrData::Strided { strides, offset }) => Some([&[*offset], &**strides].concat()),
        Some(_) => None,
        None => {
            let (mut items, mut stride) = (vec![Some(0); buffer.shape?.len() + 1], Some(1i64));
            for (item, &extent) in items[1..].iter_mut().zip(buffer.extents()).rev() {
                (*item, stride) = (stride, stride.zip(extent).and_then(|(stride, extent)| stride.checked_mul(extent)));
            }
            Some(items)
        }
    }
}

fn verify_cast(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    let (source, result) = source_and_result(op)?;
    let is_ranked = source.shape.is_some() || result.shape.is_some();
    let agree = shapes_agree(op.cx(), op.ty(Cast(op).source()), op.ty(op.result()));
    op.ensure(is_ranked && agree, "needs shapes that can be equal, at least one of known rank")?;
    let Some((from, to)) = offset_and_strides(op, source).zip(offset_and_strides(op, result)) else { return Ok(()) };
    // The stride of a dimension that has one element, or none, is never used.
    let is_used = |index: usize| {
        index == 0 || [source, result].iter().all(|one| !matches!(one.extents()[index - 1], Some(0 | 1)))
    };
    op.ensure(
        (0..from.len()).all(|index| may_agree(from[index], to[index]) || !is_used(index)),
        "needs layouts that can be equal",
    )
}

fn verify_space_cast(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    let parts = |value| Some(Buffer::at(op, value)).map(|buffer| (buffer.shape, buffer.element, buffer.layout));
    op.ensure(parts(Cast(op).source()) == parts(op.result()), "may change nothing but the memory space")
}

fn verify_subview(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    let (source, result) = source_and_result(op)?;
    op.ensure(source.shape.is_some(), "needs a source of known rank")?;
    [OFFSETS, SIZES, STRIDES].iter().try_for_each(|list| list.verify(op, source.rank()))?;
    let mut kept = result.extents().iter().peekable();
    let fits = SIZES.items(op).all(|size| kept.next_if_eq(&&size).is_some() || size == Some(1));
    op.ensure(fits && kept.next().is_none(), "must have its sizes as extents, less any that are one")
}

fn verify_reinterpret_cast(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    let (_, result) = source_and_result(op)?;
    OFFSETS.verify(op, 1)?;
    [SIZES, STRIDES].iter().try_for_each(|list| list.verify(op, result.rank()))?;
    let layout = offset_and_strides(op, result).unwrap_or_default();
    let given = SIZES.items(op).chain(OFFSETS.items(op)).chain(STRIDES.items(op));
    let agree = given.zip(result.extents().iter().chain(&layout)).all(|(given, &typed)| may_agree(given, typed));
    op.ensure(agree, "must have the offset, sizes and strides of its result type")
}

/// Checks that the `groups` list the dimensions of `fine` in order, and that each is as long as one of `coarse`.
fn verify_groups(
    op: Op<'_>,
    groups: impl ExactSizeIterator<Item = impl ExactSizeIterator<Item = i64>>,
    coarse: Buffer<'_>,
    fine: Buffer<'_>,
) -> Result<()> {
    op.ensure(groups.len() == coarse.rank(), format_args!("needs {} groups of dimensions", coarse.rank()))?;
    let mut dimensions = (0..).zip(fine.extents());
    for (group, &extent) in groups.zip(coarse.extents()) {
        let mut product = Some(1i64);
        for listed in group {
            let next = dimensions.next().filter(|&(next, _)| next == listed);
            let (_, &factor) = next.ok_or_else(|| op.error("must list the dimensions in order"))?;
            product = product.zip(factor).and_then(|(product, factor)| product.checked_mul(factor));
        }
        op.ensure(may_agree(product, extent), "must keep the number of elements in each group")?;
    }
    op.ensure(dimensions.all(|(_, &extent)| coarse.rank() == 0 && extent == Some(1)), "must list every dimension")
}

fn verify_collapse(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    let (source, result) = source_and_result(op)?;
    verify_groups(op, CollapseShape(op).reassociation(), result, source)
}

fn verify_expand(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    let (source, result) = source_and_result(op)?;
    OUTPUT_SHAPE.verify(op, result.rank())?;
    verify_groups(op, ExpandShape(op).reassociation(), source, result)
}

fn verify_reshape(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    let (source, result, list) =
        (Buffer::at(op, Reshape(op).source()), Buffer::at(op, op.result()), Buffer::at(op, Reshape(op).shape()));
    op.ensure(source.element == result.element, "must keep the element type")?;
    op.ensure(source.layout.is_none() && result.layout.is_none(), "needs memrefs with no layout")?;
    let is_list = list.rank() == 1 && list.element.is_some_and(|element| SIGNLESS_OR_INDEX.accepts(op.cx(), element));
    let fits = result.shape.is_none_or(|shape| list.extents() == [Some(shape.len() as i64)]);
    op.ensure(is_list && fits, "needs a list of integers, one for each dimension of its result")
}

fn verify_transpose(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    let (source, result) = source_and_result(op)?;
    let order = Transpose(op).permutation().permutation().filter(|order| order.len() == source.rank());
    let order = order.ok_or_else(|| op.error("needs a permutation of its source's dimensions"))?;
    op.ensure(order.iter().map(|&index| &source.extents()[index]).eq(result.extents()), "must permute the extents")
}

fn verify_view(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    let (source, result) = (Buffer::at(op, View(op).source()), Buffer::at(op, op.result()));
    op.ensure(source.rank() == 1 && source.element == Some(Type::I8), "needs a source of one dimension of `i8`")?;
    op.ensure(source.layout.is_none() && result.layout.is_none(), "needs memrefs with no layout")?;
    op.ensure(source.memory_space == result.memory_space, "must keep the memory space")?;
    result.verify_sizes(op, View(op).sizes().len())
}

fn verify_metadata(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    let (source, base) = source_and_result(op)?;
    let fits = base.rank() == 0 && ExtractMetadata(op).sizes().len() == source.rank();
    op.ensure(fits, "must yield a memref of rank zero, an offset, and a size and a stride for each dimension")
}
