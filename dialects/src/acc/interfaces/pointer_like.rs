//! The least that a type must offer to stand in a data clause.

use accolade_ir_core::{Builder, Context, Type, Unit, ValueId};

use super::{Generated, TypeCategory, Unsupported};

/// Memory that an interface made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Allocation {
    /// The new variable, which has the type of the original.
    pub value: ValueId,
    /// Whether it must be freed by code, unlike memory on the stack.
    pub needs_free: bool,
}

/// Types whose values are the addresses of variables; see [`pointer_like`](super::pointer_like).
///
/// Only the first two methods are needed for data clauses to be read and verified. Each `pointee` is the type of the
/// variable, which an opaque pointer does not carry. A method may be given only values of a type that it covers.
pub trait PointerLikeType: Sync {
    /// Whether this implementation is the one for `ty`.
    fn covers(&self, cx: &Context, ty: Type) -> bool;

    /// What a `ty` points to, unless it is opaque.
    fn element_type(&self, cx: &Context, ty: Type) -> Option<Type>;

    /// The `varType` of a data clause on `pointer`. For an opaque pointer its definition may tell.
    fn pointee(&self, unit: &Unit, pointer: ValueId) -> Option<Type> {
        self.element_type(unit.cx(), unit.ty(pointer))
    }

    /// The category of the variable at `pointer`. The address of an array's element has the category of the array.
    fn pointee_category(&self, _unit: &Unit, _pointer: ValueId) -> TypeCategory {
        TypeCategory::Unknown
    }

    /// Makes uninitialised memory of the type and extents of `original`.
    fn allocate(&self, _b: &mut Builder<'_>, _original: ValueId, _pointee: Type) -> Generated<Allocation> {
        Err(Unsupported::new("its dialect cannot allocate one"))
    }

    /// Frees an [`Allocation`] that needs it.
    fn free(&self, _b: &mut Builder<'_>, _pointer: ValueId, _pointee: Type) -> Generated {
        Err(Unsupported::new("its dialect cannot free one"))
    }

    /// Copies the bytes of the variable at `from` to the one at `to`.
    fn copy(&self, b: &mut Builder<'_>, from: ValueId, to: ValueId, pointee: Type) -> Generated {
        let value = self.load(b, from, pointee)?;
        self.store(b, value, to)
    }

    /// The value at `pointer`.
    fn load(&self, _b: &mut Builder<'_>, _pointer: ValueId, _pointee: Type) -> Generated<ValueId> {
        Err(Unsupported::new("its dialect cannot load one"))
    }

    /// Stores `value` at `pointer`.
    fn store(&self, _b: &mut Builder<'_>, _value: ValueId, _pointer: ValueId) -> Generated {
        Err(Unsupported::new("its dialect cannot store one"))
    }
}
