//! What OpenACC needs to know about the types of a source dialect.
//!
//! Code for `acc` never names FIR, ClangIR or memref. Each of those, and any dialect of your own, registers a
//! [`PointerLikeType`] or a [`MappableType`] or both with [`Registry::add_implementation`].
//!
//! [`Registry::add_implementation`]: accolade_ir_core::Registry::add_implementation

mod mappable;
mod moved;
mod offload;
mod pointer_like;
pub(crate) mod span;

use std::borrow::Cow;
use std::fmt;

use accolade_ir_core::schema::ViewLike;
use accolade_ir_core::{Context, Type, Unit, ValueId};

pub use mappable::{Derivation, MappableType, Purpose, RecipeScope, SectionRange, Span};
pub use moved::build_span;
pub use offload::OffloadOps;
pub use pointer_like::{Allocation, PointerLikeType};

/// The implementation of [`PointerLikeType`] for `ty`, if it has one.
#[inline]
pub fn pointer_like(cx: &Context, ty: Type) -> Option<&'static dyn PointerLikeType> {
    cx.registry().implementations::<dyn PointerLikeType>().iter().copied().find(|model| model.covers(cx, ty))
}

/// The implementation of [`MappableType`] for `ty`, if it has one.
#[inline]
pub fn mappable(cx: &Context, ty: Type) -> Option<&'static dyn MappableType> {
    cx.registry().implementations::<dyn MappableType>().iter().copied().find(|model| model.covers(cx, ty))
}

/// The category of a variable, or `None` if its type cannot stand in a data clause.
pub fn category(unit: &Unit, var: ValueId) -> Option<TypeCategory> {
    let (cx, ty) = (unit.cx(), unit.ty(var));
    let of_pointee = || Some(pointer_like(cx, ty)?.pointee_category(unit, var));
    mappable(cx, ty).map(|model| model.category(unit, var)).or_else(of_pointee)
}

/// The variable that `var` is a part of or another name for, if any.
pub fn derivation(unit: &Unit, var: ValueId) -> Option<Derivation> {
    match mappable(unit.cx(), unit.ty(var)) {
        Some(model) => model.derivation(unit, var),
        None => view_source(unit, var).map(Derivation::Alias),
    }
}

fn view_source(unit: &Unit, var: ValueId) -> Option<ValueId> {
    let op = unit.defining_op(var)?;
    (op.interface::<ViewLike>()?.source)(op)
}

/// The kinds of variable that OpenACC treats differently (OpenACC 3.3, section 2.6.2).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TypeCategory {
    /// The type does not tell.
    Unknown,
    /// A number, a truth value or a bare address.
    Scalar,
    /// An array, or an element of one.
    Array,
    /// A record, or a member of one.
    Composite,
    /// Anything else that is not a scalar, such as a string or an allocatable number.
    OtherAggregate,
}

/// Why an interface cannot generate what it was asked for. Whatever it inserted before giving up must be thrown away.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unsupported(Cow<'static, str>);

impl Unsupported {
    /// `reason` completes "cannot handle `x` of type `t`: ...".
    pub fn new(reason: impl Into<Cow<'static, str>>) -> Self {
        Self(reason.into())
    }
}

impl fmt::Display for Unsupported {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Unsupported {}

/// What an interface generated, or why it could not.
pub type Generated<T = ()> = Result<T, Unsupported>;
