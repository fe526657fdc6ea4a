//! The bounds and size of a variable, from its type, its declaration or its descriptor.

use accolade_ir_core::{Builder, Type, Unit, ValueId};

use super::provenance;
use super::views;
use crate::acc::interfaces::span::{self, Calculator, Dimension, Quantity};
use crate::acc::{BoundsSpec, Generated, Span, Unsupported};
use crate::arith;
use crate::dlti::DataLayout;
use crate::fir::{self, Declaration, build};

/// Where the extents of an array are to be found.
enum Extents {
    /// For each dimension of a contiguous array: its lower bound, unless that is one, and its extent.
    Declared(Vec<(Option<ValueId>, ValueId)>),
    /// In this descriptor.
    Described(ValueId),
    /// In the type, as far as it has them.
    Typed,
}

impl Extents {
    fn of(unit: &Unit, var: ValueId) -> Self {
        let cx = unit.cx();
        let declaration = Declaration::defining(unit, var).filter(|named| !fir::is_box(cx, unit.ty(named.memory())));
        let shape = declaration.and_then(|named| unit.defining_op(named.shape()?));
        if let Some(shape) = shape.and_then(|op| op.cast::<fir::Shape>()) {
            return Self::Declared(shape.extents().iter().map(|&extent| (None, extent)).collect());
        }
        if let Some(shape) = shape.and_then(|op| op.cast::<fir::ShapeShift>()) {
            return Self::Declared(shape.pairs().chunks_exact(2).map(|pair| (Some(pair[0]), pair[1])).collect());
        }
        let is_open = fir::has_dynamic_size(cx, fir::data_type(cx, unit.ty(var)));
        let source = unit.defining_op(var).and_then(|op| op.cast::<fir::BoxAddr>()).filter(|_| is_open);
        let descriptor = source.map_or(var, |address| address.descriptor());
        if fir::is_box(cx, unit.ty(descriptor)) { Self::Described(descriptor) } else { Self::Typed }
    }
}

pub(super) fn build_bounds(b: &mut Builder<'_>, var: ValueId) -> Generated<Vec<ValueId>> {
    let (cx, ty) = (b.cx(), b.ty(var));
    let in_type = if fir::is_box_address(cx, ty) { &[] } else { views::extents(cx, ty)? };
    if in_type.is_empty() {
        return Ok(Vec::new());
    }
    Ok(match Extents::of(b, var) {
        Extents::Declared(dimensions) => contiguous_bounds(b, &dimensions),
        Extents::Described(descriptor) => {
            (0..in_type.len()).map(|dimension| described_bounds(b, descriptor, dimension)).collect()
        }
        Extents::Typed => {
            let extents: Vec<i64> =
                in_type.iter().copied().collect::<Option<_>>().ok_or_else(views::unknown_extents)?;
            let dimensions: Vec<_> = extents.into_iter().map(|extent| (None, arith::index(b, extent))).collect();
            contiguous_bounds(b, &dimensions)
        }
    })
}

/// An assumed size keeps its extent of -1, which tells a runtime to look the array up by its address.
fn contiguous_bounds(b: &mut Builder<'_>, dimensions: &[(Option<ValueId>, ValueId)]) -> Vec<ValueId> {
    let as_index = |&(start, extent): &(_, ValueId)| (start, build::convert(b, extent, Type::INDEX));
    let dimensions: Vec<_> = dimensions.iter().map(as_index).collect();
    span::contiguous_bounds(b, &dimensions, 1)
}

/// An absent argument has no descriptor to read, and gets an extent of zero.
fn described_bounds(b: &mut Builder<'_>, descriptor: ValueId, dimension: usize) -> ValueId {
    let (zero, one) = (arith::index(b, 0), arith::index(b, 1));
    let read = |b: &mut Builder<'_>| {
        let dimension = build::box_dims(b, descriptor, dimension);
        vec![dimension.lower_bound, dimension.extent, dimension.stride]
    };
    let parts = if provenance::may_be_absent(b, descriptor) {
        let is_present = build::is_present(b, descriptor);
        build::if_else(b, is_present, &[Type::INDEX; 3], read, |_| vec![one, zero, zero])
    } else {
        read(b)
    };
    let upper = arith::sub(b, parts[1], one);
    let [lower, upper, start, extent, stride] = [zero, upper, parts[0], parts[1], parts[2]].map(Some);
    BoundsSpec { lower, upper, extent, stride, stride_in_bytes: true, start }.build(b)
}

pub(super) fn build_span(
    b: &mut Builder<'_>,
    var: ValueId,
    bounds: &[ValueId],
    layout: &DataLayout,
) -> Generated<Span<ValueId>> {
    let is_present = provenance::may_be_absent(b, var).then(|| build::is_present(b, var));
    span_if(b, is_present, |b| span::emit(b, |calculator| span(calculator, var, bounds, layout)))
}

pub(super) fn build_described_span(
    b: &mut Builder<'_>,
    address: ValueId,
    bounds: &[ValueId],
    layout: &DataLayout,
) -> Generated<Span<ValueId>> {
    let is_present = provenance::may_be_absent(b, address).then(|| build::is_present(b, address));
    span_if(b, is_present, |b| {
        let descriptor = build::load(b, address);
        let has_data = views::build_has_data(b, descriptor);
        span_if(b, has_data, |b| span::emit(b, |calculator| span(calculator, descriptor, bounds, layout)))
    })
}

/// The span that `emit` computes, or an empty one if there is a `condition` and it is false.
fn span_if(
    b: &mut Builder<'_>,
    condition: Option<ValueId>,
    emit: impl FnOnce(&mut Builder<'_>) -> Generated<Span<ValueId>>,
) -> Generated<Span<ValueId>> {
    let Some(condition) = condition else { return emit(b) };
    let zero = arith::index(b, 0);
    let parts = views::choose(b, condition, [zero; 2], |b| emit(b).map(|span| [span.offset, span.size]))?;
    Ok(Span { offset: parts[0], size: parts[1] })
}

pub(super) fn span(
    calculator: &mut Calculator<'_, '_>,
    var: ValueId,
    bounds: &[ValueId],
    layout: &DataLayout,
) -> Generated<Span<Quantity>> {
    let (cx, ty) = (&calculator.unit().cx().clone(), calculator.unit().ty(var));
    if fir::is_box_address(cx, ty) {
        return calculator.span(span::known_size(fir::size_of(cx, layout, fir::unwrap_ref(cx, ty)))?, &[], bounds);
    }
    let (in_type, extents) = (views::extents(cx, ty)?, Extents::of(calculator.unit(), var));
    let element = match (fir::size_of(cx, layout, fir::scalar_type(cx, ty)), &extents) {
        (size @ Some(_), _) if !fir::is_polymorphic(cx, ty) => span::known_size(size)?,
        (_, &Extents::Described(descriptor)) => {
            Quantity::Computed(build::box_elesize(calculator.builder()?, descriptor))
        }
        _ => declared_string_size(calculator, var)?,
    };
    let dimensions = (0..in_type.len()).map(|position| match (&extents, in_type[position]) {
        (&Extents::Described(descriptor), _) => {
            let dimension = build::box_dims(calculator.builder()?, descriptor, position);
            let [extent, stride] = [dimension.extent, dimension.stride].map(|value| Some(Quantity::Computed(value)));
            Ok(Dimension { extent, stride })
        }
        (Extents::Declared(declared), None) => {
            let extent = declared.get(position).map(|&(_, extent)| extent);
            let extent = extent.filter(|&extent| !is_assumed_size(calculator.unit(), extent));
            Ok(Dimension { extent: extent.map(|extent| calculator.quantity(extent)).transpose()?, stride: None })
        }
        (_, extent) => Ok(Dimension { extent: extent.map(Quantity::Known), stride: None }),
    });
    let dimensions = dimensions.collect::<Generated<Vec<_>>>()?;
    calculator.span(element, &dimensions, bounds)
}

fn is_assumed_size(unit: &Unit, extent: ValueId) -> bool {
    unit.defining_op(extent).is_some_and(|op| op.is::<fir::AssumedSizeExtent>())
        || arith::constant_int(unit, extent) == Some(-1)
}

fn declared_string_size(calculator: &mut Calculator<'_, '_>, var: ValueId) -> Generated<Quantity> {
    let unit = calculator.unit();
    let string = fir::as_char(unit.cx(), fir::scalar_type(unit.cx(), unit.ty(var)));
    let length = Declaration::defining(unit, var).and_then(|named| named.type_params().first().copied());
    let ((kind, _), length) =
        string.zip(length).ok_or_else(|| Unsupported::new("the size of its elements is not known"))?;
    let length = calculator.quantity(length)?;
    calculator.multiply(length, Quantity::Known(kind.into()))
}
