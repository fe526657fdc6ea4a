//! The OpenACC interface of `!llvm.ptr`, which needs to be told what it points to.

use accolade_ir_core::{Builder, Context, OpState, Registry, Type, TypeData, Unit, ValueId};

use super::{Alloca, Array, Constant, Load, Pointer, Store, Struct};
use crate::acc::{Allocation, Generated, PointerLikeType, TypeCategory, Unsupported};

pub(super) fn register(registry: &mut Registry) {
    registry.add_implementation::<dyn PointerLikeType>(&Pointers);
}

struct Pointers;

impl PointerLikeType for Pointers {
    fn covers(&self, cx: &Context, ty: Type) -> bool {
        cx.type_as::<Pointer>(ty).is_some()
    }

    fn element_type(&self, _: &Context, _: Type) -> Option<Type> {
        None
    }

    /// Only an `llvm.alloca` of one element tells.
    fn pointee(&self, unit: &Unit, pointer: ValueId) -> Option<Type> {
        let alloca = unit.defining::<Alloca>(pointer)?;
        let count = unit.defining_op(alloca.count())?.constant_value()?;
        (unit.cx().as_int(count) == Some(1)).then(|| alloca.elem_type())
    }

    fn pointee_category(&self, unit: &Unit, pointer: ValueId) -> TypeCategory {
        self.pointee(unit, pointer).map_or(TypeCategory::Unknown, |pointee| category(unit.cx(), pointee))
    }

    fn allocate(&self, b: &mut Builder<'_>, original: ValueId, pointee: Type) -> Generated<Allocation> {
        let f = Alloca::FIELDS;
        let cx = b.cx();
        check_storable(cx, pointee)?;
        let one = b.value(
            OpState::new(Constant::KIND).attr(Constant::FIELDS.value, cx.int_attr(1, Type::I64)).result(Type::I64),
        );
        let state = OpState::new(Alloca::KIND).operand(f.count, one).attr(f.elem_type, cx.type_attr(pointee));
        Ok(Allocation { value: b.value(state.result(b.ty(original))), needs_free: false })
    }

    fn load(&self, b: &mut Builder<'_>, pointer: ValueId, pointee: Type) -> Generated<ValueId> {
        check_storable(b.cx(), pointee)?;
        Ok(b.value(OpState::new(Load::KIND).operand(Load::FIELDS.address, pointer).result(pointee)))
    }

    fn store(&self, b: &mut Builder<'_>, value: ValueId, pointer: ValueId) -> Generated {
        check_storable(b.cx(), b.ty(value))?;
        b.insert(OpState::new(Store::KIND).operand(Store::FIELDS.value, value).operand(Store::FIELDS.address, pointer));
        Ok(())
    }
}

fn category(cx: &Context, ty: Type) -> TypeCategory {
    match cx.type_data(ty) {
        TypeData::Int { .. } | TypeData::Float(_) | TypeData::Vector { .. } => TypeCategory::Scalar,
        _ if cx.type_as::<Pointer>(ty).is_some() => TypeCategory::Scalar,
        _ if cx.type_as::<Array>(ty).is_some() => TypeCategory::Array,
        _ if cx.type_as::<Struct>(ty).is_some_and(|record| record.members.is_some()) => TypeCategory::Composite,
        _ => TypeCategory::Unknown,
    }
}

fn check_storable(cx: &Context, ty: Type) -> Generated {
    match category(cx, ty) {
        TypeCategory::Unknown => Err(Unsupported::new("what it points to is not a complete LLVM type")),
        _ => Ok(()),
    }
}
