//! The OpenACC interfaces of memrefs. Their last dimension varies fastest, so it has the first bounds.

use accolade_ir_core::{AttrData, Builder, Context, OpState, Registry, Type, TypeData, Unit, ValueId};

use super::views::ExtractMetadata;
use super::{Alloc, Buffer, Cast, Dealloc, Dim, Load, Store};
use crate::acc::interfaces::span::{self, Calculator, Dimension, Quantity};
use crate::acc::recipe::LARGEST_ON_STACK;
use crate::acc::recipe::arithmetic::{self, Sign};
use crate::acc::{
    Allocation, Generated, MappableType, PointerLikeType, Purpose, RecipeScope, ReductionOperator, SectionRange, Span,
    TypeCategory, Unsupported,
};
use crate::dlti::DataLayout;
use crate::{arith, scf};

/// Each dimension becomes a level of nested loops.
const GREATEST_RANK: usize = 64;

pub(super) fn register(registry: &mut Registry) {
    registry.add_implementation::<dyn PointerLikeType>(&MemRefs).add_implementation::<dyn MappableType>(&MemRefs);
}

struct MemRefs;

impl PointerLikeType for MemRefs {
    fn covers(&self, cx: &Context, ty: Type) -> bool {
        matches!(cx.type_data(ty), TypeData::MemRef { .. })
    }

    fn element_type(&self, cx: &Context, ty: Type) -> Option<Type> {
        cx.shaped_element(ty)
    }

    fn pointee_category(&self, unit: &Unit, pointer: ValueId) -> TypeCategory {
        let (cx, buffer) = (unit.cx(), Buffer::of(unit.cx(), unit.ty(pointer)));
        match (buffer.shape, buffer.element.map(|element| cx.type_data(element))) {
            (None, _) => TypeCategory::OtherAggregate,
            (Some([_, ..]), _) => TypeCategory::Array,
            (
                _,
                Some(
                    TypeData::Int { .. }
                    | TypeData::Index
                    | TypeData::Float(_)
                    | TypeData::Complex(_)
                    | TypeData::Vector { .. },
                ),
            ) => TypeCategory::Scalar,
            _ => TypeCategory::Unknown,
        }
    }

    fn allocate(&self, b: &mut Builder<'_>, original: ValueId, _: Type) -> Generated<Allocation> {
        let (cx, ty) = (b.cx(), b.ty(original));
        let (shape, element) = shape_and_element(cx, ty)?;
        if !admits_new_memory(shape, strides(cx, ty)?) {
            return Err(Unsupported::new("new memory would not have its layout"));
        }
        let open = (0..shape.len()).filter(|&dimension| shape[dimension].is_none());
        let sizes: Vec<_> = open.map(|dimension| extent(b, original, dimension)).collect();
        let size = MappableType::span(self, b, original, &[], &DataLayout::default()).map(|span| span.size);
        let needs_free = !sizes.is_empty() || size.is_some_and(|size| size.unsigned_abs() > LARGEST_ON_STACK);
        let memory_space = Buffer::of(cx, ty).memory_space;
        let plain = cx.intern_type(TypeData::MemRef { shape: Some(shape.into()), element, layout: None, memory_space });
        let kind = if needs_free { Alloc::ALLOC } else { Alloc::ALLOCA };
        let mut value = b.value(OpState::new(kind).operands(Alloc::FIELDS.dynamic_sizes, sizes).result(plain));
        if plain != ty {
            value = b.value(OpState::new(Cast::CAST).operand(Cast::FIELDS.source, value).result(ty));
        }
        Ok(Allocation { value, needs_free })
    }

    fn free(&self, b: &mut Builder<'_>, pointer: ValueId, _: Type) -> Generated {
        b.insert(OpState::new(Dealloc::KIND).operand(Dealloc::FIELDS.memref, pointer));
        Ok(())
    }

    fn copy(&self, b: &mut Builder<'_>, from: ValueId, to: ValueId, _: Type) -> Generated {
        let f = super::Copy::FIELDS;
        b.insert(OpState::new(super::Copy::KIND).operand(f.source, from).operand(f.target, to));
        Ok(())
    }

    fn load(&self, b: &mut Builder<'_>, pointer: ValueId, _: Type) -> Generated<ValueId> {
        scalar(b, pointer).map(|_| load(b, pointer, &[]))
    }

    fn store(&self, b: &mut Builder<'_>, value: ValueId, pointer: ValueId) -> Generated {
        if scalar(b, pointer)? != b.ty(value) {
            return Err(Unsupported::new("the value to store has another type"));
        }
        store(b, value, pointer, &[]);
        Ok(())
    }
}

impl MappableType for MemRefs {
    fn covers(&self, cx: &Context, ty: Type) -> bool {
        PointerLikeType::covers(self, cx, ty)
    }

    fn category(&self, unit: &Unit, var: ValueId) -> TypeCategory {
        self.pointee_category(unit, var)
    }

    fn repeats_data_clauses(&self) -> bool {
        true
    }

    fn build_bounds(&self, b: &mut Builder<'_>, var: ValueId) -> Generated<Vec<ValueId>> {
        let (shape, _) = shape_and_element(b.cx(), b.ty(var))?;
        if strides(b.cx(), b.ty(var))?.is_some() {
            return Err(Unsupported::new("it may not be contiguous"));
        }
        let dimensions: Vec<_> = (0..shape.len()).rev().map(|dimension| (None, extent(b, var, dimension))).collect();
        Ok(span::contiguous_bounds(b, &dimensions, 0))
    }

    fn span(&self, unit: &Unit, var: ValueId, bounds: &[ValueId], layout: &DataLayout) -> Option<Span<i64>> {
        span::fold(unit, |calculator| measure(calculator, var, bounds, layout))
    }

    fn build_span(
        &self,
        b: &mut Builder<'_>,
        var: ValueId,
        bounds: &[ValueId],
        layout: &DataLayout,
    ) -> Generated<Span<ValueId>> {
        span::emit(b, |calculator| measure(calculator, var, bounds, layout))
    }

    fn private_init(
        &self,
        b: &mut Builder<'_>,
        original: ValueId,
        _: &[SectionRange],
        scope: &mut RecipeScope<'_>,
    ) -> Generated<Allocation> {
        let (_, element) = shape_and_element(b.cx(), b.ty(original))?;
        let private = self.allocate(b, original, element)?;
        if let Purpose::Reduction(operator) = scope.purpose {
            let identity = arithmetic::identity(b, operator, element, Sign::Signed)?;
            for_each_element(b, private.value, &[], &mut |b, indices| {
                store(b, identity, private.value, indices);
                Ok(())
            })?;
        }
        Ok(private)
    }

    fn private_copy(
        &self,
        b: &mut Builder<'_>,
        original: ValueId,
        private: ValueId,
        section: &[SectionRange],
        _: &mut RecipeScope<'_>,
    ) -> Generated {
        if section.is_empty() {
            return self.copy(b, original, private, Type::NONE);
        }
        for_each_element(b, original, section, &mut |b, indices| {
            let value = load(b, original, indices);
            store(b, value, private, indices);
            Ok(())
        })
    }

    fn combine(
        &self,
        b: &mut Builder<'_>,
        operator: ReductionOperator,
        total: ValueId,
        partial: ValueId,
        section: &[SectionRange],
        _: &mut RecipeScope<'_>,
    ) -> Generated {
        for_each_element(b, total, section, &mut |b, indices| {
            let (left, right) = (load(b, total, indices), load(b, partial, indices));
            let combined = arithmetic::combine(b, operator, left, right, Sign::Signed)?;
            store(b, combined, total, indices);
            Ok(())
        })
    }

    fn private_destroy(&self, b: &mut Builder<'_>, private: ValueId, _: &mut RecipeScope<'_>) -> Generated {
        self.free(b, private, Type::NONE)
    }
}

fn shape_and_element(cx: &Context, ty: Type) -> Generated<(&[Option<i64>], Type)> {
    let buffer = Buffer::of(cx, ty);
    let shape = buffer.shape.filter(|shape| shape.len() <= GREATEST_RANK);
    shape.zip(buffer.element).ok_or_else(|| Unsupported::new("its rank is not known, or is too great"))
}

fn scalar(unit: &Unit, memref: ValueId) -> Generated<Type> {
    match shape_and_element(unit.cx(), unit.ty(memref))? {
        ([], element) => Ok(element),
        _ => Err(Unsupported::new("it holds more than one value")),
    }
}

/// A layout other than the identity, in elements.
#[derive(Clone, Copy)]
struct Strides<'a> {
    strides: &'a [Option<i64>],
    offset: Option<i64>,
}

fn strides(cx: &Context, ty: Type) -> Generated<Option<Strides<'_>>> {
    let buffer = Buffer::of(cx, ty);
    match buffer.layout.map(|layout| cx.attr_data(layout)) {
        None => Ok(None),
        Some(&AttrData::Strided { ref strides, offset }) if strides.len() == buffer.rank() => {
            Ok(Some(Strides { strides, offset }))
        }
        Some(_) => Err(Unsupported::new("its layout is not strided")),
    }
}

/// Whether contiguous memory of this shape has the layout.
fn admits_new_memory(shape: &[Option<i64>], layout: Option<Strides<'_>>) -> bool {
    let Some(Strides { strides, offset }) = layout else { return true };
    let mut contiguous = Some(1_i64);
    let fits = |(stride, extent): (&Option<i64>, &Option<i64>)| {
        let fits = stride.is_none() || *stride == contiguous;
        contiguous = contiguous.zip(*extent).and_then(|(stride, extent)| stride.checked_mul(extent));
        fits
    };
    offset.is_none_or(|offset| offset == 0) && strides.iter().zip(shape).rev().all(fits)
}

fn extent(b: &mut Builder<'_>, memref: ValueId, dimension: usize) -> ValueId {
    let f = Dim::FIELDS;
    if let Some(extent) = Buffer::of(b.cx(), b.ty(memref)).extents()[dimension] {
        return arith::index(b, extent);
    }
    let index = arith::index(b, dimension as i64);
    b.value(OpState::new(Dim::KIND).operand(f.source, memref).operand(f.index, index).result(Type::INDEX))
}

/// The stride of a dimension in elements, read at run time.
fn stride(b: &mut Builder<'_>, memref: ValueId, element: Type, dimension: usize) -> ValueId {
    let buffer = Buffer::of(b.cx(), b.ty(memref));
    let base = TypeData::MemRef { shape: Some([].into()), element, layout: None, memory_space: buffer.memory_space };
    let state = OpState::new(ExtractMetadata::KIND)
        .operand(ExtractMetadata::FIELDS.source, memref)
        .result(b.cx().intern_type(base));
    let op = b.insert(state.results(std::iter::repeat_n(Type::INDEX, 1 + 2 * buffer.rank())));
    b.view::<ExtractMetadata>(op).strides()[dimension]
}

fn measure(
    calculator: &mut Calculator<'_, '_>,
    var: ValueId,
    bounds: &[ValueId],
    layout: &DataLayout,
) -> Generated<Span<Quantity>> {
    let (cx, ty) = (&calculator.unit().cx().clone(), calculator.unit().ty(var));
    let ((shape, element), strided) = (shape_and_element(cx, ty)?, strides(cx, ty)?);
    let size = span::known_size(layout.size(cx, element))?;
    let dimensions = (0..shape.len()).rev().map(|dimension| {
        let extent = match shape[dimension] {
            Some(extent) => Quantity::Known(extent),
            None => Quantity::Computed(extent(calculator.builder()?, var, dimension)),
        };
        let elements = match strided.map(|layout| layout.strides[dimension]) {
            None => return Ok(Dimension { extent: Some(extent), stride: None }),
            Some(Some(stride)) => Quantity::Known(stride),
            Some(None) => Quantity::Computed(stride(calculator.builder()?, var, element, dimension)),
        };
        Ok(Dimension { extent: Some(extent), stride: Some(calculator.multiply(elements, size)?) })
    });
    let dimensions = dimensions.collect::<Generated<Vec<_>>>()?;
    calculator.span(size, &dimensions, bounds)
}

fn load(b: &mut Builder<'_>, memref: ValueId, indices: &[ValueId]) -> ValueId {
    let f = Load::FIELDS;
    let state = OpState::new(Load::KIND).operand(f.memref, memref).operands(f.indices, indices.iter().copied());
    b.value(state.results(b.cx().shaped_element(b.ty(memref))))
}

fn store(b: &mut Builder<'_>, value: ValueId, memref: ValueId, indices: &[ValueId]) {
    let state = OpState::new(Store::KIND).operand(Store::FIELDS.value, value).operand(Store::FIELDS.memref, memref);
    b.insert(state.operands(Store::FIELDS.indices, indices.iter().copied()));
}

type Each<'e> = &'e mut dyn FnMut(&mut Builder<'_>, &[ValueId]) -> Generated;

/// Builds `each` for the indices of every element of `section`, or of the whole.
fn for_each_element(b: &mut Builder<'_>, memref: ValueId, section: &[SectionRange], each: Each<'_>) -> Generated {
    let rank = shape_and_element(b.cx(), b.ty(memref))?.0.len();
    span::check_rank(rank, section.len())?;
    if rank == 0 {
        return each(b, &[]);
    }
    let (zero, one) = (arith::index(b, 0), arith::index(b, 1));
    let loops = (0..rank).map(|dimension| match section.get(rank - 1 - dimension) {
        Some(range) => [range.lower, arith::add(b, range.upper, one), one],
        None => [zero, extent(b, memref, dimension), one],
    });
    let loops: Vec<_> = loops.collect();
    nest(b, &loops, &[], each)
}

/// Nests a loop for each start, end and step in `loops`, inside those whose counters are `outer`.
fn nest(b: &mut Builder<'_>, loops: &[[ValueId; 3]], outer: &[ValueId], each: Each<'_>) -> Generated {
    let f = scf::For::FIELDS;
    let Some((&[lower, upper, step], inner)) = loops.split_first() else { return each(b, outer) };
    let (body, outcome) = b.region(&[Type::INDEX], |b, counter| {
        nest(b, inner, &[outer, counter].concat(), each).map(|()| b.insert(OpState::new(scf::Yield::KIND)))
    });
    outcome?;
    let state = OpState::new(scf::For::KIND).operand(f.lower, lower).operand(f.upper, upper).operand(f.step, step);
    b.insert(state.body(body));
    Ok(())
}
