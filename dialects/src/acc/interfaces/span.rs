//! The bytes that an array or a section covers, folded where they are constant and computed by code where not.

use accolade_ir_core::builtin::UnrealizedConversionCast;
use accolade_ir_core::{Builder, OpKind, Type, Unit, ValueId};

use self::Quantity::{Computed, Known};
use super::{Generated, Span, Unsupported};
use crate::acc::{Bounds, BoundsSpec};
use crate::arith::{self, IntBinary, IntPredicate, Overflowing};

/// How many sums, differences and products deep to look for constants. flang's bounds are a difference at most.
const DEEPEST_FOLD: u32 = 3;

/// The value of an integer constant of any dialect, or of `index` arithmetic on constants.
pub(crate) fn constant(unit: &Unit, value: ValueId) -> Option<i64> {
    evaluate(unit, value, DEEPEST_FOLD)
}

fn evaluate(unit: &Unit, value: ValueId, depth: u32) -> Option<i64> {
    let Some(op) = unit.defining::<Overflowing>(value).filter(|_| unit.ty(value) == Type::INDEX) else {
        return arith::constant_int(unit, value).or_else(|| foreign_constant(unit, value));
    };
    let [left, right] = [op.lhs(), op.rhs()].map(|operand| evaluate(unit, operand, depth.checked_sub(1)?));
    match op.kind() {
        kind if kind == Overflowing::ADDI => left?.checked_add(right?),
        kind if kind == Overflowing::SUBI => left?.checked_sub(right?),
        kind if kind == Overflowing::MULI => left?.checked_mul(right?),
        _ => None,
    }
}

/// The constant that `value` is, or stands for in a builtin type.
fn foreign_constant(unit: &Unit, value: ValueId) -> Option<i64> {
    let source = match unit.defining::<UnrealizedConversionCast>(value).map(UnrealizedConversionCast::inputs) {
        Some(&[source]) => source,
        _ => value,
    };
    let op = unit.defining_op(source)?;
    (op.interface::<arith::IntegerConstant>()?.value)(op)
}

/// A number that is known now, or an `index` value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Quantity {
    Known(i64),
    Computed(ValueId),
}

/// One dimension of a whole array.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dimension {
    /// `None` if nothing tells, as for the last dimension of an assumed-size array.
    pub(crate) extent: Option<Quantity>,
    /// In bytes. `None` if the elements follow those of the dimension before with no gap.
    pub(crate) stride: Option<Quantity>,
}

/// Arithmetic on quantities, which inserts code for those that are not known, or else fails.
pub(crate) enum Calculator<'c, 'b> {
    Folding(&'c Unit),
    Emitting(&'c mut Builder<'b>),
}

impl<'b> Calculator<'_, 'b> {
    pub(crate) fn unit(&self) -> &Unit {
        match self {
            Self::Folding(unit) => unit,
            Self::Emitting(b) => b,
        }
    }

    pub(crate) fn builder(&mut self) -> Generated<&mut Builder<'b>> {
        match self {
            Self::Folding(_) => Err(Unsupported::new("its size is not a constant")),
            Self::Emitting(b) => Ok(b),
        }
    }

    /// The quantity that an integer or `index` value holds.
    pub(crate) fn quantity(&mut self, value: ValueId) -> Generated<Quantity> {
        match constant(self.unit(), value) {
            Some(known) => Ok(Known(known)),
            None => Ok(Computed(arith::int_cast(self.builder()?, value, Type::INDEX))),
        }
    }

    pub(crate) fn value(&mut self, quantity: Quantity) -> Generated<ValueId> {
        match quantity {
            Known(known) => Ok(arith::index(self.builder()?, known)),
            Computed(value) => Ok(value),
        }
    }

    fn apply(
        &mut self,
        kind: OpKind,
        fold: fn(i64, i64) -> Option<i64>,
        left: Quantity,
        right: Quantity,
    ) -> Generated<Quantity> {
        if let (Known(left), Known(right)) = (left, right) {
            return fold(left, right).map(Known).ok_or_else(|| Unsupported::new("its size does not fit in 63 bits"));
        }
        let (left, right) = (self.value(left)?, self.value(right)?);
        Ok(Computed(arith::binary(self.builder()?, kind, left, right)))
    }

    fn add(&mut self, left: Quantity, right: Quantity) -> Generated<Quantity> {
        match (left, right) {
            (Known(0), other) | (other, Known(0)) => Ok(other),
            _ => self.apply(Overflowing::ADDI, i64::checked_add, left, right),
        }
    }

    fn subtract(&mut self, left: Quantity, right: Quantity) -> Generated<Quantity> {
        if right == Known(0) { Ok(left) } else { self.apply(Overflowing::SUBI, i64::checked_sub, left, right) }
    }

    pub(crate) fn multiply(&mut self, left: Quantity, right: Quantity) -> Generated<Quantity> {
        match (left, right) {
            (Known(0), _) | (_, Known(0)) => Ok(Known(0)),
            (Known(1), other) | (other, Known(1)) => Ok(other),
            _ => self.apply(Overflowing::MULI, i64::checked_mul, left, right),
        }
    }

    fn least(&mut self, left: Quantity, right: Quantity) -> Generated<Quantity> {
        self.apply(IntBinary::MINSI, |left, right| Some(left.min(right)), left, right)
    }

    fn greatest(&mut self, left: Quantity, right: Quantity) -> Generated<Quantity> {
        self.apply(IntBinary::MAXSI, |left, right| Some(left.max(right)), left, right)
    }

    /// `size`, or zero if `upper` is less than `lower`.
    fn unless_empty(&mut self, size: Quantity, lower: Quantity, upper: Quantity) -> Generated<Quantity> {
        if let (Known(lower), Known(upper)) = (lower, upper) {
            return Ok(if upper < lower { Known(0) } else { size });
        }
        let [size, lower, upper, zero] = [size, lower, upper, Known(0)].map(|quantity| self.value(quantity));
        let b = self.builder()?;
        let is_empty = arith::cmpi(b, IntPredicate::Slt, upper?, lower?);
        Ok(Computed(arith::select(b, is_empty, zero?, size?)))
    }

    /// The operands `lower`, `upper` and `extent` of the op that made `bounds`.
    fn parts(&self, bounds: ValueId) -> Generated<[Option<ValueId>; 3]> {
        let op = self.unit().defining_op(bounds).and_then(|op| op.cast::<Bounds>());
        let op = op.ok_or_else(|| Unsupported::new("its bounds do not come from an `acc.bounds`"))?;
        Ok([op.lower(), op.upper(), op.extent()])
    }

    /// The first and last position that `bounds` takes from a dimension; all of it if there are none.
    fn range(&mut self, dimension: Dimension, bounds: Option<ValueId>) -> Generated<(Quantity, Quantity)> {
        let [lower, upper, count] = bounds.map_or(Ok([None; 3]), |bounds| self.parts(bounds))?;
        let lower = lower.map_or(Ok(Known(0)), |lower| self.quantity(lower))?;
        let count = match (upper, count) {
            (Some(upper), _) => return Ok((lower, self.quantity(upper)?)),
            (None, Some(count)) => self.quantity(count)?,
            (None, None) => dimension.extent.ok_or_else(|| Unsupported::new("one of its extents is not known"))?,
        };
        let end = self.add(lower, count)?;
        Ok((lower, self.subtract(end, Known(1))?))
    }

    /// The span of the section `bounds`, or of the whole, of an array whose dimensions are listed fastest first.
    pub(crate) fn span(
        &mut self,
        element: Quantity,
        dimensions: &[Dimension],
        bounds: &[ValueId],
    ) -> Generated<Span<Quantity>> {
        check_rank(dimensions.len(), bounds.len())?;
        let mut span = Span { offset: Known(0), size: element };
        let mut ranges = Vec::new();
        let (mut inner_stride, mut inner_extent) = (element, Some(Known(1)));
        for (position, &dimension) in dimensions.iter().enumerate() {
            let stride = match (dimension.stride, inner_extent) {
                (Some(stride), _) => stride,
                (None, Some(extent)) => self.multiply(inner_stride, extent)?,
                (None, None) => return Err(Unsupported::new("one of its extents is not known")),
            };
            let (lower, upper) = self.range(dimension, bounds.get(position).copied())?;
            let (mut first, mut last) = (self.multiply(lower, stride)?, self.multiply(upper, stride)?);
            if dimension.stride.is_some() {
                (first, last) = (self.least(first, last)?, self.greatest(first, last)?);
            }
            let reach = self.subtract(last, first)?;
            span = Span { offset: self.add(span.offset, first)?, size: self.add(span.size, reach)? };
            ranges.push((lower, upper));
            (inner_stride, inner_extent) = (stride, dimension.extent);
        }
        for (lower, upper) in ranges {
            span.size = self.unless_empty(span.size, lower, upper)?;
        }
        Ok(span)
    }
}

/// The span that `calculate` finds, if it needs no code.
pub(crate) fn fold(
    unit: &Unit,
    calculate: impl FnOnce(&mut Calculator<'_, '_>) -> Generated<Span<Quantity>>,
) -> Option<Span<i64>> {
    match calculate(&mut Calculator::Folding(unit)).ok()? {
        Span { offset: Known(offset), size: Known(size) } => Some(Span { offset, size }),
        _ => None,
    }
}

/// The span that `calculate` finds, as values of type [`Type::INDEX`].
pub(crate) fn emit(
    b: &mut Builder<'_>,
    calculate: impl FnOnce(&mut Calculator<'_, '_>) -> Generated<Span<Quantity>>,
) -> Generated<Span<ValueId>> {
    let mut calculator = Calculator::Emitting(b);
    let Span { offset, size } = calculate(&mut calculator)?;
    Ok(Span { offset: calculator.value(offset)?, size: calculator.value(size)? })
}

/// A size from the data layout.
pub(crate) fn known_size(size: Option<u64>) -> Generated<Quantity> {
    let size = size.and_then(|size| i64::try_from(size).ok());
    size.map(Known).ok_or_else(|| Unsupported::new("the size of its elements is not known"))
}

/// Inserts the `acc.bounds` for all of a contiguous array, given the first index and the extent of each dimension as
/// `index` values. Where there is no first index it is `default_start`, which must be zero or one.
pub(crate) fn contiguous_bounds(
    b: &mut Builder<'_>,
    dimensions: &[(Option<ValueId>, ValueId)],
    default_start: usize,
) -> Vec<ValueId> {
    if dimensions.is_empty() {
        return Vec::new();
    }
    let digits @ [zero, one] = [0, 1].map(|digit| arith::index(b, digit));
    let mut next_stride = one;
    let bounds = dimensions.iter().map(|&(start, extent)| {
        let (upper, stride) = (arith::sub(b, extent, one), next_stride);
        next_stride = arith::mul(b, stride, extent);
        let [lower, upper, extent, stride, start] =
            [zero, upper, extent, stride, start.unwrap_or(digits[default_start])].map(Some);
        BoundsSpec { lower, upper, extent, stride, stride_in_bytes: false, start }.build(b)
    });
    bounds.collect()
}

/// Fails unless a section has no dimensions or all `rank` of its array.
pub(crate) fn check_rank(rank: usize, section: usize) -> Generated {
    if section == 0 || section == rank {
        Ok(())
    } else {
        Err(Unsupported::new(format!("it has {rank} dimensions but {section} bounds")))
    }
}
