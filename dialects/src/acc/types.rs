//! The dialect's two types, and the conditions on the types of variables.

use accolade_ir_core::schema::{Constraint, ReadType};
use accolade_ir_core::{Context, DialectType, Type, TypeData, Writer};

use super::{mappable, pointer_like};

#[derive(Debug, PartialEq, Eq, Hash)]
enum AccType {
    Bounds,
    Token,
}

impl DialectType for AccType {
    fn write(&self, _: Type, w: &mut Writer<'_>) {
        w.text(match self {
            Self::Bounds => "!acc.data_bounds_ty",
            Self::Token => "!acc.declare_token",
        });
    }
}

/// `!acc.data_bounds_ty`, the type of one dimension of a section.
pub(crate) fn bounds_type(cx: &Context) -> Type {
    cx.dialect_type(AccType::Bounds)
}

/// `!acc.declare_token`, the type of the link from a `declare_enter` to its `declare_exit`.
pub(crate) fn token_type(cx: &Context) -> Type {
    cx.dialect_type(AccType::Token)
}

pub(super) const READERS: &[(&str, ReadType)] =
    &[("data_bounds_ty", |r| Ok(bounds_type(r.cx()))), ("declare_token", |r| Ok(token_type(r.cx())))];

pub(super) const BOUNDS: Constraint =
    Constraint::new("!acc.data_bounds_ty", |cx, ty| cx.type_as(ty) == Some(&AccType::Bounds));
pub(super) const TOKEN: Constraint =
    Constraint::new("!acc.declare_token", |cx, ty| cx.type_as(ty) == Some(&AccType::Token));
pub(super) const POINTER: Constraint =
    Constraint::new("pointer-like", |cx, ty| pointer_like(cx, ty).is_some() || is_foreign(cx, ty));
pub(super) const VARIABLE: Constraint =
    Constraint::new("pointer-like or mappable", |cx, ty| POINTER.accepts(cx, ty) || mappable(cx, ty).is_some());

/// Whether `ty` is of an unknown dialect, and so may implement any interface.
pub(super) fn is_foreign(cx: &Context, ty: Type) -> bool {
    matches!(cx.type_data(ty), TypeData::Opaque { .. })
}

/// The `varType` that goes without saying for a variable of type `ty`; none for an opaque pointer.
pub(super) fn implied_var_type(cx: &Context, ty: Type) -> Option<Type> {
    pointer_like(cx, ty).map_or(Some(ty), |pointer| pointer.element_type(cx, ty))
}
