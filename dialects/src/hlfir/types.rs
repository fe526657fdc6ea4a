//! The type of expressions, and the classes of type that the ops accept.

use accolade_ir_core::schema::Constraint;
use accolade_ir_core::{Context, DialectType, Reader, Result, Shape, Type, Writer};

use crate::fir::constraints::{ADDRESS, ANY_BOX, ANY_INTEGER};
use crate::fir::{self, FirType};

/// `!hlfir.expr<2x?xT>`: an array, string or record as a value, with no place in memory yet.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct ExprType {
    /// The extents; a scalar has none.
    pub shape: Shape,
    /// The type of one element.
    pub element: Type,
    /// Whether the dynamic type may extend `element`, which is spelled with a final `?`.
    pub polymorphic: bool,
}

impl ExprType {
    pub(super) fn read(r: &mut Reader<'_>) -> Result<Type> {
        r.expect("<")?;
        let shape = r.dimensions()?.into();
        let element = r.ty()?;
        let polymorphic = r.eat("?");
        r.expect(">")?;
        Ok(r.cx().dialect_type(Self { shape, element, polymorphic }))
    }
}

impl DialectType for ExprType {
    fn write(&self, _: Type, w: &mut Writer<'_>) {
        w.text("!hlfir.expr<").dimensions(&self.shape).ty(self.element).text(if self.polymorphic { "?>" } else { ">" });
    }
}

/// The extents of a variable or value; `None` for an assumed rank.
pub(super) fn extents(cx: &Context, ty: Type) -> Option<&[Option<i64>]> {
    cx.type_as::<ExprType>(ty).map_or_else(|| fir::extents(cx, ty), |expr| Some(&expr.shape))
}

/// The type of one element of a variable or value.
pub(super) fn element(cx: &Context, ty: Type) -> Type {
    cx.type_as::<ExprType>(ty).map_or_else(|| fir::scalar_type(cx, ty), |expr| expr.element)
}

/// The kind of a character variable or value.
pub(super) fn character_kind(cx: &Context, ty: Type) -> Option<u32> {
    match FirType::of(cx, element(cx, ty))? {
        FirType::Char { kind, .. } | FirType::BoxChar { kind } => Some(*kind),
        _ => None,
    }
}

fn is_variable(cx: &Context, ty: Type) -> bool {
    ADDRESS.accepts(cx, ty) || ANY_BOX.accepts(cx, ty) || matches!(FirType::of(cx, ty), Some(FirType::Vector { .. }))
}

fn is_value(cx: &Context, ty: Type) -> bool {
    EXPR.accepts(cx, ty) || fir::is_trivial(cx, ty)
}

fn is_array(cx: &Context, ty: Type) -> bool {
    extents(cx, ty).is_none_or(|extents| !extents.is_empty())
}

fn is_logical(cx: &Context, ty: Type) -> bool {
    matches!(FirType::of(cx, element(cx, ty)), Some(FirType::Logical { .. }))
}

pub(super) const EXPR: Constraint = Constraint::new("an `!hlfir.expr`", |cx, ty| cx.type_as::<ExprType>(ty).is_some());
pub(super) const VARIABLE: Constraint = Constraint::new("a Fortran variable", is_variable);
pub(super) const VALUE: Constraint = Constraint::new("a Fortran value", is_value);
pub(super) const ENTITY: Constraint =
    Constraint::new("a Fortran variable or value", |cx, ty| is_value(cx, ty) || is_variable(cx, ty));
pub(super) const STORAGE: Constraint = Constraint::new("an address, a box or a function", |cx, ty| {
    is_variable(cx, ty) || cx.as_function_type(ty).is_some()
});
pub(super) const ARRAY: Constraint = Constraint::new("an array", is_array);
pub(super) const NUMBERS: Constraint = Constraint::new("an array of numbers", |cx, ty| {
    is_array(cx, ty) && fir::is_trivial(cx, element(cx, ty)) && !is_logical(cx, ty)
});
pub(super) const NUMBERS_OR_LOGICALS: Constraint = Constraint::new("an array of numbers or logicals", |cx, ty| {
    is_array(cx, ty) && fir::is_trivial(cx, element(cx, ty))
});
pub(super) const LOGICALS: Constraint =
    Constraint::new("an array of logicals", |cx, ty| is_array(cx, ty) && is_logical(cx, ty));
pub(super) const MASK: Constraint =
    Constraint::new("a logical scalar or array", |cx, ty| is_logical(cx, ty) || element(cx, ty) == Type::I1);
pub(super) const INTEGERS: Constraint =
    Constraint::new("an integer scalar or array", |cx, ty| ANY_INTEGER.accepts(cx, element(cx, ty)));
pub(super) const STRING: Constraint =
    Constraint::new("a character scalar", |cx, ty| !is_array(cx, ty) && character_kind(cx, ty).is_some());
pub(super) const STRING_VALUE: Constraint =
    Constraint::new("a character scalar expression", |cx, ty| EXPR.accepts(cx, ty) && STRING.accepts(cx, ty));
pub(super) const EXTENTS: Constraint =
    Constraint::new("a `!fir.shape`", |cx, ty| matches!(FirType::of(cx, ty), Some(FirType::Shape { .. })));
