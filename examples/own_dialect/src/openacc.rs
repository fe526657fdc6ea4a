//! All that OpenACC needs to know about the `toy` dialect.

use accolade_dialects::acc::{Allocation, Generated, OpenAccSupport, PointerLikeType, RecipeSpec, TypeCategory};
use accolade_ir_core::{Builder, Context, Diagnostic, Loc, OpState, Type, TypeData, Unit, ValueId};

use crate::dialect::{Cell, Free, Get, New, Set};

/// Lets a cell stand in a data clause, and gives it recipes.
pub(crate) struct Cells;

impl PointerLikeType for Cells {
    fn covers(&self, cx: &Context, ty: Type) -> bool {
        cx.type_as::<Cell>(ty).is_some()
    }

    fn element_type(&self, cx: &Context, ty: Type) -> Option<Type> {
        cx.type_as::<Cell>(ty).map(|cell| cell.0)
    }

    fn pointee_category(&self, unit: &Unit, cell: ValueId) -> TypeCategory {
        match self.pointee(unit, cell).map(|content| unit.cx().type_data(content)) {
            Some(TypeData::Int { .. } | TypeData::Float(_)) => TypeCategory::Scalar,
            Some(TypeData::Tuple(_)) => TypeCategory::Composite,
            _ => TypeCategory::Unknown,
        }
    }

    fn allocate(&self, b: &mut Builder<'_>, original: ValueId, _: Type) -> Generated<Allocation> {
        let state = OpState::new(New::KIND).result(b.ty(original));
        Ok(Allocation { value: b.value(state), needs_free: true })
    }

    fn free(&self, b: &mut Builder<'_>, cell: ValueId, _: Type) -> Generated {
        b.insert(OpState::new(Free::KIND).operand(Free::FIELDS.cell, cell));
        Ok(())
    }

    fn load(&self, b: &mut Builder<'_>, cell: ValueId, content: Type) -> Generated<ValueId> {
        Ok(b.value(OpState::new(Get::KIND).operand(Get::FIELDS.cell, cell).result(content)))
    }

    fn store(&self, b: &mut Builder<'_>, value: ValueId, cell: ValueId) -> Generated {
        b.insert(OpState::new(Set::KIND).operand(Set::FIELDS.cell, cell).operand(Set::FIELDS.value, value));
        Ok(())
    }
}

/// Names variables and recipes, and words errors, the toy language's way.
pub(crate) struct ToySupport;

impl OpenAccSupport for ToySupport {
    fn variable_name(&self, unit: &Unit, cell: ValueId) -> String {
        let label = unit.defining_op(cell).and_then(|op| op.cast::<New>()?.label());
        label.map(|label| format!("${label}")).unwrap_or_default()
    }

    fn recipe_name(&self, cx: &Context, spec: &RecipeSpec) -> String {
        let content = Cells.element_type(cx, spec.ty).unwrap_or(spec.ty);
        format!("toy.{}{}", spec.name_prefix(), cx.spell_type(content))
    }

    fn not_supported(&self, cx: &Context, loc: Loc, what: &str) -> Diagnostic {
        Diagnostic::error(cx.place(loc), format_args!("toy cannot offload this yet: {what}"))
    }
}
