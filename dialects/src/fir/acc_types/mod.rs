//! The OpenACC interfaces of FIR's addresses and descriptors, and Fortran's names.

mod extents;
mod names;
mod private;
mod provenance;
pub(super) mod reduce;
mod runtime;
mod views;

use accolade_ir_core::{Builder, Context, Registry, Type, Unit, ValueId};

use crate::acc::interfaces::span;
use crate::acc::{
    Allocation, Derivation, Generated, MappableType, PointerLikeType, Recipe, RecipeScope, ReductionOperator,
    SectionRange, Span, TypeCategory, Unsupported,
};
use crate::dlti::DataLayout;
use crate::fir::{self, FirType, build};

pub use names::{FortranSupport, is_flang_recipe};

pub(super) fn register(registry: &mut Registry) {
    registry.add_implementation::<dyn PointerLikeType>(&Addresses).add_implementation::<dyn MappableType>(&Variables);
}

/// `!fir.ref`, `!fir.ptr`, `!fir.heap` and `!fir.llvm_ptr`.
struct Addresses;

impl PointerLikeType for Addresses {
    fn covers(&self, cx: &Context, ty: Type) -> bool {
        fir::pointee(cx, ty).is_some()
    }

    fn element_type(&self, cx: &Context, ty: Type) -> Option<Type> {
        fir::pointee(cx, ty)
    }

    fn pointee_category(&self, unit: &Unit, pointer: ValueId) -> TypeCategory {
        provenance::category(unit, pointer)
    }

    fn allocate(&self, b: &mut Builder<'_>, original: ValueId, _: Type) -> Generated<Allocation> {
        let (ty, data) = (b.ty(original), sized_pointee(b, original)?);
        let needs_free = matches!(FirType::of(b.cx(), ty), Some(FirType::Heap(_)));
        let memory = if needs_free { build::allocmem(b, data, &[], &[]) } else { build::alloca(b, data, &[], &[]) };
        Ok(Allocation { value: build::convert(b, memory, ty), needs_free })
    }

    fn free(&self, b: &mut Builder<'_>, pointer: ValueId, _: Type) -> Generated {
        build::freemem(b, pointer);
        Ok(())
    }

    fn copy(&self, b: &mut Builder<'_>, from: ValueId, to: ValueId, _: Type) -> Generated {
        let (cx, data) = (b.cx(), sized_pointee(b, from)?);
        if fir::is_array(cx, data) || fir::as_record(cx, data).is_some() || fir::as_char(cx, data).is_some() {
            build::copy(b, from, to);
        } else {
            let value = build::load(b, from);
            build::store(b, value, to);
        }
        Ok(())
    }

    fn load(&self, b: &mut Builder<'_>, pointer: ValueId, _: Type) -> Generated<ValueId> {
        sized_pointee(b, pointer).map(|_| build::load(b, pointer))
    }

    fn store(&self, b: &mut Builder<'_>, value: ValueId, pointer: ValueId) -> Generated {
        if sized_pointee(b, pointer)? != b.ty(value) {
            return Err(Unsupported::new("the value to store has another type"));
        }
        build::store(b, value, pointer);
        Ok(())
    }
}

fn sized_pointee(unit: &Unit, address: ValueId) -> Generated<Type> {
    let (cx, data) = (unit.cx(), fir::unwrap_ref(unit.cx(), unit.ty(address)));
    // Neither of these can be a variable's type.
    let is_storable = !matches!(FirType::of(cx, data), Some(FirType::Ref { .. })) && data != Type::NONE;
    if !is_storable || fir::has_dynamic_size(cx, data) {
        return Err(Unsupported::new("its type does not tell its size"));
    }
    Ok(data)
}

/// `!fir.ref`, `!fir.ptr`, `!fir.heap`, `!fir.box` and `!fir.class`.
struct Variables;

impl MappableType for Variables {
    fn covers(&self, cx: &Context, ty: Type) -> bool {
        use FirType::{Box, Class, Heap, Ptr, Ref};
        matches!(FirType::of(cx, ty), Some(Ref { .. } | Ptr(_) | Heap(_) | Box { .. } | Class { .. }))
    }

    fn category(&self, unit: &Unit, var: ValueId) -> TypeCategory {
        provenance::category(unit, var)
    }

    fn variable_pointer(&self, unit: &Unit, var: ValueId) -> Option<ValueId> {
        if fir::is_box(unit.cx(), unit.ty(var)) { Some(unit.defining::<fir::Load>(var)?.address()) } else { Some(var) }
    }

    fn derivation(&self, unit: &Unit, var: ValueId) -> Option<Derivation> {
        provenance::derivation(unit, var)
    }

    fn repeats_data_clauses(&self) -> bool {
        true
    }

    fn may_be_absent(&self, unit: &Unit, var: ValueId) -> bool {
        provenance::may_be_absent(unit, var)
    }

    fn has_unknown_extents(&self, cx: &Context, ty: Type) -> bool {
        let array = fir::pointee(cx, ty).filter(|&data| fir::is_array(cx, data));
        array.is_some_and(|array| {
            fir::extents(cx, array).is_none_or(|extents| extents.contains(&None))
                || matches!(fir::as_char(cx, fir::unwrap_array(cx, array)), Some((_, None)))
        })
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
        extents::build_span(b, var, bounds, layout)
    }

    fn holds_descriptor(&self, unit: &Unit, var: ValueId) -> bool {
        fir::is_box_address(unit.cx(), unit.ty(var))
    }

    fn build_described_span(
        &self,
        b: &mut Builder<'_>,
        var: ValueId,
        bounds: &[ValueId],
        layout: &DataLayout,
    ) -> Generated<Span<ValueId>> {
        extents::build_described_span(b, var, bounds, layout)
    }

    /// flang's lose lower bounds, read what is absent or unallocated, and free what a pointer points to last.
    fn distrusts(&self, recipe: Recipe<'_>, unit: &Unit, var: ValueId) -> bool {
        let (cx, ty) = (unit.cx(), unit.ty(var));
        let is_guarded = recipe.symbol_name().is_some_and(|name| name.contains("_optional_"));
        let is_delicate = fir::is_box(cx, ty) || fir::is_box_address(cx, ty) || self.may_be_absent(unit, var);
        is_flang_recipe(recipe) && is_delicate && !is_guarded
    }

    fn private_init(
        &self,
        b: &mut Builder<'_>,
        original: ValueId,
        section: &[SectionRange],
        scope: &mut RecipeScope<'_>,
    ) -> Generated<Allocation> {
        private::init(b, original, section, scope)
    }

    fn private_copy(
        &self,
        b: &mut Builder<'_>,
        original: ValueId,
        private: ValueId,
        section: &[SectionRange],
        scope: &mut RecipeScope<'_>,
    ) -> Generated {
        views::if_present(b, original, scope.may_be_absent, |b| private::copy(b, original, private, section))
    }

    fn combine(
        &self,
        b: &mut Builder<'_>,
        operator: ReductionOperator,
        total: ValueId,
        partial: ValueId,
        section: &[SectionRange],
        scope: &mut RecipeScope<'_>,
    ) -> Generated {
        views::if_present(b, total, scope.may_be_absent, |b| reduce::combine(b, operator, total, partial, section))
    }

    fn private_destroy(&self, b: &mut Builder<'_>, private: ValueId, scope: &mut RecipeScope<'_>) -> Generated {
        views::if_present(b, private, scope.may_be_absent, |b| private::destroy(b, private, scope))
    }
}
