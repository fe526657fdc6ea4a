//! The types of FIR.

pub(crate) mod constraints;
mod query;
mod record;
pub(super) mod syntax;

use accolade_ir_core::{Attr, Context, Shape, Type};

pub use query::*;
pub use record::{Component, Record, RecordBody};

/// The highest rank that Fortran allows.
pub const MAX_RANK: usize = 15;

/// A type of the `fir` dialect. A `kind` is a Fortran kind: the size in bytes of a character, integer or logical.
///
/// ```
/// use accolade_dialects::fir::{self, FirType};
/// use accolade_ir_core::{Context, Type};
///
/// let cx = Context::new(&accolade_dialects::registry());
/// let matrix = fir::array_type(&cx, [None, None], Type::F64);
/// let variable = fir::ref_type(&cx, fir::box_type(&cx, fir::heap_type(&cx, matrix)));
/// assert_eq!(variable, cx.parse_type("!fir.ref<!fir.box<!fir.heap<!fir.array<?x?xf64>>>>")?);
/// assert!(fir::is_allocatable(&cx, variable));
/// assert_eq!((fir::rank(&cx, variable), fir::scalar_type(&cx, variable)), (Some(2), Type::F64));
/// assert!(matches!(FirType::of(&cx, matrix), Some(FirType::Array { .. })));
/// # Ok::<(), accolade_ir_core::Diagnostic>(())
/// ```
#[derive(Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are the parts of each variant's spelling")]
pub enum FirType {
    /// `!fir.ref<T>`: the address of a variable.
    Ref { pointee: Type, volatile: bool },
    /// `!fir.ptr<T>`: the address that a Fortran pointer holds.
    Ptr(Type),
    /// `!fir.heap<T>`: the address of allocated memory.
    Heap(Type),
    /// `!fir.llvm_ptr<T>`: an address whose pointee may itself be a `!fir.ref`.
    LlvmPtr(Type),
    /// `!fir.box<T>`: a descriptor.
    Box { element: Type, volatile: bool },
    /// `!fir.class<T>`: the descriptor of a polymorphic entity.
    Class { element: Type, volatile: bool },
    /// `!fir.boxchar<kind>`: the address and length of a string.
    BoxChar { kind: u32 },
    /// `!fir.boxproc<T>`: a procedure and its host's variables.
    BoxProc(Type),
    /// `!fir.array<2x?xT>`, in column-major order. No shape is `*`: an assumed rank.
    Array { shape: Option<Shape>, element: Type, layout: Option<Attr> },
    /// `!fir.char<kind,len>`. No length is `?`.
    Char { kind: u32, len: Option<i64> },
    /// `!fir.int<kind>`.
    Int { kind: u32 },
    /// `!fir.unsigned<kind>`.
    Unsigned { kind: u32 },
    /// `!fir.logical<kind>`.
    Logical { kind: u32 },
    /// `!fir.type<name{...}>`: a derived type.
    Record(Record),
    /// `!fir.vector<len:T>`.
    Vector { len: u64, element: Type },
    /// `!fir.shape<rank>`: extents.
    Shape { rank: u32 },
    /// `!fir.shapeshift<rank>`: lower bounds and extents.
    ShapeShift { rank: u32 },
    /// `!fir.shift<rank>`: lower bounds.
    Shift { rank: u32 },
    /// `!fir.slice<rank>`: a section.
    Slice { rank: u32 },
    /// `!fir.field`: the position of a component.
    Field,
    /// `!fir.len`: the position of a length parameter.
    Len,
    /// `!fir.tdesc<T>`: the run-time description of a type.
    TypeDesc(Type),
    /// `!fir.dscope`: one activation of a procedure, which its dummy arguments refer to.
    DummyScope,
    /// `!fir.void`.
    Void,
}

impl FirType {
    /// The FIR type behind `ty`, if it is one.
    #[inline]
    pub fn of(cx: &Context, ty: Type) -> Option<&Self> {
        cx.type_as(ty)
    }

    /// Interns the type.
    #[inline]
    pub fn intern(self, cx: &Context) -> Type {
        cx.dialect_type(self)
    }
}

/// `!fir.ref<pointee>`.
pub fn ref_type(cx: &Context, pointee: Type) -> Type {
    FirType::Ref { pointee, volatile: false }.intern(cx)
}

/// `!fir.heap<pointee>`.
pub fn heap_type(cx: &Context, pointee: Type) -> Type {
    FirType::Heap(pointee).intern(cx)
}

/// `!fir.box<element>`.
pub fn box_type(cx: &Context, element: Type) -> Type {
    FirType::Box { element, volatile: false }.intern(cx)
}

/// `!fir.array<...>` with these extents, where `None` is `?`. With no extents it is `element` itself.
pub fn array_type(cx: &Context, extents: impl IntoIterator<Item = Option<i64>>, element: Type) -> Type {
    let shape: Shape = extents.into_iter().collect();
    if shape.is_empty() { element } else { FirType::Array { shape: Some(shape), element, layout: None }.intern(cx) }
}

/// `!fir.char<kind,len>`, where `None` is `?`.
pub fn char_type(cx: &Context, kind: u32, len: Option<i64>) -> Type {
    FirType::Char { kind, len }.intern(cx)
}

/// The record of this name, whose body [`Record::define`] sets.
pub fn record_type(cx: &Context, name: &str) -> Type {
    FirType::Record(Record::named(name)).intern(cx)
}
