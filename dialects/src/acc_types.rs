//! Which types of FIR and `builtin` can stand in data clauses.

use accolade_ir_core::{Context, Registry, Type, TypeData, Unit, ValueId};

use crate::acc::{MappableType, PointerLikeType, TypeCategory};
use crate::fir;

pub(crate) fn register(registry: &mut Registry) {
    registry.add_implementation::<dyn PointerLikeType>(&Standard).add_implementation::<dyn MappableType>(&Standard);
}

struct Standard;

impl PointerLikeType for Standard {
    fn covers(&self, cx: &Context, ty: Type) -> bool {
        self.element_type(cx, ty).is_some() || cx.type_as::<crate::llvm::Pointer>(ty).is_some()
    }

    fn element_type(&self, cx: &Context, ty: Type) -> Option<Type> {
        match cx.type_data(ty) {
            TypeData::MemRef { shape: Some(_), element, .. } => Some(*element),
            _ => fir::pointee(cx, ty),
        }
    }
}

impl MappableType for Standard {
    fn covers(&self, cx: &Context, ty: Type) -> bool {
        fir::is_box(cx, ty)
    }

    fn category(&self, _: &Unit, _: ValueId) -> TypeCategory {
        TypeCategory::OtherAggregate
    }
}
