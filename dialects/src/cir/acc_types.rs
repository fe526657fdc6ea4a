//! The OpenACC interfaces of `!cir.ptr`. A pointer stands for the one object that its type names.

use accolade_ir_core::{Builder, Context, OpState, Registry, Type, Unit, ValueId};

use super::layout::footprint;
use super::{
    Binary, BinaryKind, CirType, Const, Constant, GetElement, GetMember, PtrStride, RecordKind, build, pointee,
};
use crate::acc::interfaces::span::{self, Calculator, Dimension, Quantity};
use crate::acc::recipe::arithmetic::{Sign, integer_identity};
use crate::acc::{
    Allocation, Derivation, Generated, MappableType, PointerLikeType, Purpose, RecipeScope, ReductionOperator,
    SectionRange, Span, TypeCategory, Unsupported,
};
use crate::arith;
use crate::common::footprint::Footprint;
use crate::dlti::DataLayout;

pub(super) fn register(registry: &mut Registry) {
    registry.add_implementation::<dyn PointerLikeType>(&Pointers).add_implementation::<dyn MappableType>(&Pointers);
}

struct Pointers;

impl PointerLikeType for Pointers {
    fn covers(&self, cx: &Context, ty: Type) -> bool {
        pointee(cx, ty).is_some()
    }

    fn element_type(&self, cx: &Context, ty: Type) -> Option<Type> {
        pointee(cx, ty)
    }

    fn pointee_category(&self, unit: &Unit, pointer: ValueId) -> TypeCategory {
        match (unit.defining_op(pointer), CirType::of(unit.cx(), object(unit, pointer))) {
            (_, Some(CirType::Array { .. })) => TypeCategory::Array,
            (_, Some(CirType::Record(_))) => TypeCategory::Composite,
            (Some(op), _) if op.is::<GetElement>() || op.is::<PtrStride>() => TypeCategory::Array,
            (Some(op), _) if op.is::<GetMember>() => TypeCategory::Composite,
            (_, None | Some(CirType::Void | CirType::Func { .. })) => TypeCategory::Unknown,
            _ => TypeCategory::Scalar,
        }
    }

    fn allocate(&self, b: &mut Builder<'_>, original: ValueId, _: Type) -> Generated<Allocation> {
        let (cx, object) = (b.cx(), object(b, original));
        if b.ty(original) != super::ptr_type(cx, object) {
            return Err(Unsupported::new("the stack is in another address space"));
        }
        let alignment = complete(b, original)?.align;
        Ok(Allocation { value: build::alloca(b, object, "", alignment), needs_free: false })
    }

    fn copy(&self, b: &mut Builder<'_>, from: ValueId, to: ValueId, _: Type) -> Generated {
        complete(b, from).map(|_| _ = build::copy(b, from, to))
    }

    fn load(&self, b: &mut Builder<'_>, pointer: ValueId, _: Type) -> Generated<ValueId> {
        complete(b, pointer).map(|_| build::load(b, pointer))
    }

    fn store(&self, b: &mut Builder<'_>, value: ValueId, pointer: ValueId) -> Generated {
        if object(b, pointer) != b.ty(value) {
            return Err(Unsupported::new("the value to store has another type"));
        }
        build::store(b, value, pointer);
        Ok(())
    }
}

impl MappableType for Pointers {
    fn covers(&self, cx: &Context, ty: Type) -> bool {
        pointee(cx, ty).is_some()
    }

    fn category(&self, unit: &Unit, var: ValueId) -> TypeCategory {
        self.pointee_category(unit, var)
    }

    fn derivation(&self, unit: &Unit, var: ValueId) -> Option<Derivation> {
        let op =
            unit.defining_op(var).filter(|op| op.is::<GetMember>() || op.is::<GetElement>() || op.is::<PtrStride>())?;
        Some(Derivation::Part(op.operands()[0]))
    }

    fn build_bounds(&self, b: &mut Builder<'_>, var: ValueId) -> Generated<Vec<ValueId>> {
        let (extents, _) = array_parts(b.cx(), object(b, var))?;
        let dimensions: Vec<_> = extents.into_iter().map(|extent| (None, arith::index(b, extent))).collect();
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
        section: &[SectionRange],
        scope: &mut RecipeScope<'_>,
    ) -> Generated<Allocation> {
        let object = object(b, original);
        let element = CirType::of(b.cx(), array_parts(b.cx(), object)?.1);
        if matches!(element, Some(CirType::Record(record)) if record.kind() == RecordKind::Class) {
            return Err(Unsupported::new("only the front end knows the constructors of a class"));
        }
        if !section.is_empty() {
            return Err(Unsupported::new("a section of it needs loops, which this part of ClangIR lacks"));
        }
        let private = self.allocate(b, original, object)?;
        if let Purpose::Reduction(operator) = scope.purpose {
            let identity = b.cx().dialect_attr(reduction(b.cx(), operator, object)?.0);
            let identity = b.value(OpState::new(Const::KIND).attr(Const::FIELDS.value, identity).result(object));
            build::store(b, identity, private.value);
        }
        Ok(private)
    }

    fn private_copy(
        &self,
        b: &mut Builder<'_>,
        original: ValueId,
        private: ValueId,
        _: &[SectionRange],
        _: &mut RecipeScope<'_>,
    ) -> Generated {
        self.copy(b, original, private, Type::NONE)
    }

    fn combine(
        &self,
        b: &mut Builder<'_>,
        operator: ReductionOperator,
        total: ValueId,
        partial: ValueId,
        _: &[SectionRange],
        _: &mut RecipeScope<'_>,
    ) -> Generated {
        let f = Binary::FIELDS;
        let (cx, object) = (b.cx(), object(b, total));
        let operation = cx.int_attr(reduction(cx, operator, object)?.1 as i64, Type::I32);
        let (left, right) = (build::load(b, total), build::load(b, partial));
        let state = OpState::new(Binary::KIND).operand(f.lhs, left).operand(f.rhs, right).attr(f.operation, operation);
        let combined = b.value(state.result(object));
        self.store(b, combined, total)
    }
}

fn object(unit: &Unit, pointer: ValueId) -> Type {
    pointee(unit.cx(), unit.ty(pointer)).expect("the value is a pointer")
}

fn complete(unit: &Unit, pointer: ValueId) -> Generated<Footprint> {
    footprint(unit.cx(), &DataLayout::default(), object(unit, pointer))
        .ok_or_else(|| Unsupported::new("its type is not complete"))
}

/// The identity of a reduction on a number, and the `cir.binop` that combines two.
fn reduction(cx: &Context, operator: ReductionOperator, ty: Type) -> Generated<(Constant, BinaryKind)> {
    let refusal = || Unsupported::new(format!("this part of ClangIR has no `{}` reduction for it", operator.keyword()));
    let kind = match operator {
        ReductionOperator::Add => BinaryKind::Add,
        ReductionOperator::Mul => BinaryKind::Mul,
        ReductionOperator::Max => BinaryKind::Max,
        ReductionOperator::Iand => BinaryKind::And,
        ReductionOperator::Ior => BinaryKind::Or,
        ReductionOperator::Xor => BinaryKind::Xor,
        _ => return Err(refusal()),
    };
    let real = |value| {
        super::types::float_kind(cx, ty).map(|format| Constant::Float { bits: format.bits_from_f64(value), ty })
    };
    let identity = match (CirType::of(cx, ty), kind) {
        (Some(&CirType::Int { signed: true, width: width @ 1..=128 }), _) => {
            Some(Constant::Int { value: integer_identity(operator, width, Sign::Signed), ty })
        }
        (Some(&CirType::Int { signed: false, width: width @ 1..=128 }), _) => {
            let bits =
                integer_identity(operator, width, Sign::Unsigned).cast_unsigned() & (u128::MAX >> (u128::BITS - width));
            Some(Constant::Int { value: bits.cast_signed(), ty })
        }
        (_, BinaryKind::Add) => real(0.0),
        (_, BinaryKind::Mul) => real(1.0),
        _ => None,
    };
    identity.map(|identity| (identity, kind)).ok_or_else(refusal)
}

/// The extents of nested arrays, innermost first, and what the innermost holds.
fn array_parts(cx: &Context, mut ty: Type) -> Generated<(Vec<i64>, Type)> {
    let mut extents = Vec::new();
    while let Some(&CirType::Array { element, len }) = CirType::of(cx, ty) {
        extents.push(i64::try_from(len).map_err(|_| Unsupported::new("its size does not fit in 63 bits"))?);
        ty = element;
    }
    extents.reverse();
    Ok((extents, ty))
}

fn measure(
    calculator: &mut Calculator<'_, '_>,
    var: ValueId,
    bounds: &[ValueId],
    layout: &DataLayout,
) -> Generated<Span<Quantity>> {
    let cx = calculator.unit().cx();
    let (extents, element) = array_parts(cx, object(calculator.unit(), var))?;
    let size = span::known_size(footprint(cx, layout, element).map(|footprint| footprint.size))?;
    let dimensions: Vec<_> =
        extents.into_iter().map(|extent| Dimension { extent: Some(Quantity::Known(extent)), stride: None }).collect();
    calculator.span(size, &dimensions, bounds)
}
