//! The OpenACC interfaces of `!cir.ptr`.
//!
//! A variable is its address, so `float *x` is a `!cir.ptr<!cir.ptr<!cir.float>>`. With no bounds that stands for the
//! pointer, and with bounds, as in `x[0:n]`, for what the pointer points to.

mod extents;
mod private;
mod provenance;
mod reduce;

use accolade_ir_core::{Builder, Context, Registry, Type, Unit, ValueId};

use super::layout::footprint;
use super::{build, pointee};
use crate::acc::interfaces::span;
use crate::acc::{
    Allocation, Derivation, Generated, MappableType, PointerLikeType, Purpose, RecipeScope, ReductionOperator,
    SectionRange, Span, TypeCategory, Unsupported,
};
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
        provenance::category(unit, pointer)
    }

    fn allocate(&self, b: &mut Builder<'_>, original: ValueId, _: Type) -> Generated<Allocation> {
        private::allocate(b, original, &[]).map(|value| Allocation { value, needs_free: false })
    }

    fn copy(&self, b: &mut Builder<'_>, from: ValueId, to: ValueId, _: Type) -> Generated {
        private::copy(b, from, to, &[])
    }

    fn load(&self, b: &mut Builder<'_>, pointer: ValueId, _: Type) -> Generated<ValueId> {
        complete(b.cx(), object(b, pointer)).map(|_| build::load(b, pointer))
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
        provenance::category(unit, var)
    }

    fn derivation(&self, unit: &Unit, var: ValueId) -> Option<Derivation> {
        provenance::derivation(unit, var)
    }

    fn variable_name(&self, unit: &Unit, var: ValueId) -> Option<String> {
        provenance::name(unit, var)
    }

    fn needs_bounds(&self, unit: &Unit, var: ValueId) -> bool {
        extents::Run::of(unit, var).is_some()
    }

    fn build_bounds(&self, b: &mut Builder<'_>, var: ValueId) -> Generated<Vec<ValueId>> {
        extents::build_bounds(b, var)
    }

    fn span(&self, unit: &Unit, var: ValueId, bounds: &[ValueId], layout: &DataLayout) -> Option<Span<i64>> {
        span::fold(unit, |calculator| extents::span(calculator, var, bounds, layout))
    }

    fn build_span(
        &self,
        b: &mut Builder<'_>,
        var: ValueId,
        bounds: &[ValueId],
        layout: &DataLayout,
    ) -> Generated<Span<ValueId>> {
        span::emit(b, |calculator| extents::span(calculator, var, bounds, layout))
    }

    fn private_init(
        &self,
        b: &mut Builder<'_>,
        original: ValueId,
        section: &[SectionRange],
        scope: &mut RecipeScope<'_>,
    ) -> Generated<Allocation> {
        private::refuse_classes(b, original, section)?;
        let value = private::allocate(b, original, section)?;
        if let Purpose::Reduction(operator) = scope.purpose {
            reduce::start(b, operator, value, section)?;
        }
        Ok(Allocation { value, needs_free: false })
    }

    fn private_copy(
        &self,
        b: &mut Builder<'_>,
        original: ValueId,
        private: ValueId,
        section: &[SectionRange],
        _: &mut RecipeScope<'_>,
    ) -> Generated {
        private::copy(b, original, private, section)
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
        reduce::combine(b, operator, [total, partial], section)
    }
}

/// The type of what `pointer` points to.
fn object(unit: &Unit, pointer: ValueId) -> Type {
    pointee(unit.cx(), unit.ty(pointer)).expect("the value is a pointer")
}

fn complete(cx: &Context, ty: Type) -> Generated<Footprint> {
    footprint(cx, &DataLayout::default(), ty).ok_or_else(|| Unsupported::new("its type is not complete"))
}
