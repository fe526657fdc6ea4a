//! The dimensions that the subscripts of a clause apply to, and the bytes that they cover.

use accolade_ir_core::{Builder, Context, Type, Unit, ValueId};

use super::object;
use crate::acc::interfaces::span::{self, Calculator, Dimension, Quantity};
use crate::acc::{Generated, Span, Unsupported};
use crate::arith;
use crate::cir::layout::footprint;
use crate::cir::{Alloca, Cast, CastKind, CirType, pointee};
use crate::dlti::DataLayout;

/// The number of objects at an address whose type names only the first.
#[derive(Clone, Copy)]
pub(super) enum Run {
    /// It is an array of variable length, and this is its `!cir.int` length.
    Counted(ValueId),
    /// It is an array that has decayed.
    Fixed(u64),
}

impl Run {
    pub(super) fn of(unit: &Unit, var: ValueId) -> Option<Self> {
        if let Some(alloca) = unit.defining::<Alloca>(var) {
            return alloca.count().map(Self::Counted);
        }
        let decay = unit.defining::<Cast>(var).filter(|cast| cast.conversion() == CastKind::ArrayToPointer)?;
        match *CirType::of(unit.cx(), pointee(unit.cx(), unit.ty(decay.value()))?)? {
            CirType::Array { len, .. } => Some(Self::Fixed(len)),
            _ => None,
        }
    }

    fn quantity(self, calculator: &mut Calculator<'_, '_>) -> Generated<Quantity> {
        match self {
            Self::Fixed(len) => known_extent(len),
            Self::Counted(count) => match span::constant(calculator.unit(), count) {
                Some(known) => Ok(Quantity::Known(known)),
                None => Ok(Quantity::Computed(arith::unrealized_cast(calculator.builder()?, count, Type::INDEX))),
            },
        }
    }
}

/// What the first subscript of a variable applies to.
#[derive(Clone, Copy)]
pub(super) enum Outermost {
    /// The variable is an array.
    Array(u64),
    /// The variable is a pointer, and the elements are where that points.
    Target,
    /// The variable's address is that of its first element. In a recipe nothing tells their number.
    Run(Option<Run>),
}

/// A variable under one subscript or more. C lets a section leave out those of the inner dimensions.
pub(super) struct Subscripted {
    pub(super) outermost: Outermost,
    /// What the first subscript selects.
    pub(super) row: Type,
    /// The extents of the dimensions after the first.
    inner: Vec<u64>,
    /// What the last subscript selects.
    pub(super) element: Type,
}

impl Subscripted {
    pub(super) fn of(unit: &Unit, var: ValueId, rank: usize) -> Generated<Self> {
        let (cx, object) = (unit.cx(), object(unit, var));
        let (outermost, row) = match (Run::of(unit, var), CirType::of(cx, object)) {
            (None, Some(&CirType::Array { element, len })) => (Outermost::Array(len), element),
            (None, Some(&CirType::Ptr { pointee, .. })) => (Outermost::Target, pointee),
            (run, _) => (Outermost::Run(run), object),
        };
        let (mut inner, mut element) = (Vec::new(), row);
        for _ in 1..rank {
            let Some(&CirType::Array { element: next, len }) = CirType::of(cx, element) else {
                return Err(Unsupported::new("the rows of its section are not arrays of a constant length"));
            };
            inner.push(len);
            element = next;
        }
        Ok(Self { outermost, row, inner, element })
    }
}

fn known_extent(len: u64) -> Generated<Quantity> {
    len.try_into().map(Quantity::Known).map_err(|_| Unsupported::new("its size does not fit in 63 bits"))
}

/// The extents of nested arrays, outermost first.
fn array_extents(cx: &Context, mut ty: Type) -> Vec<u64> {
    let mut extents = Vec::new();
    while let Some(&CirType::Array { element, len }) = CirType::of(cx, ty) {
        extents.push(len);
        ty = element;
    }
    extents
}

pub(super) fn build_bounds(b: &mut Builder<'_>, var: ValueId) -> Generated<Vec<ValueId>> {
    let (run, extents) = (Run::of(b, var), array_extents(b.cx(), object(b, var)));
    let mut extents = extents.into_iter().rev().map(known_extent).collect::<Generated<Vec<_>>>()?;
    let calculator = &mut Calculator::Emitting(b);
    extents.extend(run.map(|run| run.quantity(calculator)).transpose()?);
    let dimensions = extents.into_iter().map(|extent| Ok((None, calculator.value(extent)?)));
    let dimensions = dimensions.collect::<Generated<Vec<_>>>()?;
    Ok(span::contiguous_bounds(b, &dimensions, 0))
}

pub(super) fn span(
    calculator: &mut Calculator<'_, '_>,
    var: ValueId,
    bounds: &[ValueId],
    layout: &DataLayout,
) -> Generated<Span<Quantity>> {
    let unit = calculator.unit();
    let size_of = |ty| span::known_size(footprint(unit.cx(), layout, ty).map(|footprint| footprint.size));
    if bounds.is_empty() && Run::of(unit, var).is_none() {
        return Ok(Span { offset: Quantity::Known(0), size: size_of(object(unit, var))? });
    }
    let Subscripted { outermost, inner, element, .. } = Subscripted::of(unit, var, bounds.len())?;
    let size = size_of(element)?;
    let mut extents = inner.into_iter().rev().map(|len| known_extent(len).map(Some)).collect::<Generated<Vec<_>>>()?;
    extents.push(match outermost {
        Outermost::Array(len) => Some(known_extent(len)?),
        Outermost::Run(Some(run)) if bounds.is_empty() => Some(run.quantity(calculator)?),
        Outermost::Run(_) | Outermost::Target => None,
    });
    let dimensions: Vec<_> = extents.into_iter().map(|extent| Dimension { extent, stride: None }).collect();
    calculator.span(size, &dimensions, bounds)
}
