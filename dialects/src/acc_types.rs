//! Which types of `builtin` and `llvm` can stand in data clauses.

use accolade_ir_core::{Context, Registry, Type, TypeData};

use crate::acc::PointerLikeType;

pub(crate) fn register(registry: &mut Registry) {
    registry.add_implementation::<dyn PointerLikeType>(&Standard);
}

struct Standard;

impl PointerLikeType for Standard {
    fn covers(&self, cx: &Context, ty: Type) -> bool {
        self.element_type(cx, ty).is_some() || cx.type_as::<crate::llvm::Pointer>(ty).is_some()
    }

    fn element_type(&self, cx: &Context, ty: Type) -> Option<Type> {
        match cx.type_data(ty) {
            TypeData::MemRef { element, .. } => Some(*element),
            _ => None,
        }
    }
}
