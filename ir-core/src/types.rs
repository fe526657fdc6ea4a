//! Types: the builtin ones, and the trait through which dialects add theirs.

use std::any::Any;
use std::hash::Hash;
use std::num::NonZeroU32;

use crate::dynamic::{Internable, compare_by_value};
use crate::{Attr, Context, FloatKind, Writer};

/// Tuples longer than this are written through an alias.
const LONGEST_INLINE_TUPLE: usize = 16;

/// An interned type. Equal types of one [`Context`] have equal ids; the constants hold in every context.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type(pub(crate) NonZeroU32);

macro_rules! constant_types {
    ($($id:literal $name:ident $spelling:literal $data:expr;)*) => {
        impl Type {
            $(#[doc = concat!("`", $spelling, "`.")] pub const $name: Self = Self(NonZeroU32::new($id).unwrap());)*

            #[inline]
            pub(crate) fn constant(spelling: &[u8]) -> Option<Self> {
                $(if spelling == $spelling.as_bytes() { return Some(Self::$name); })*
                None
            }
        }

        impl Context {
            pub(crate) fn intern_constant_types(&self) {
                $(assert_eq!(self.intern_type($data), Type::$name);)*
            }
        }
    };
}

constant_types! {
    1 INDEX "index" TypeData::Index;
    2 I32 "i32" TypeData::signless(32);
    3 I64 "i64" TypeData::signless(64);
    4 F64 "f64" TypeData::Float(FloatKind::F64);
    5 F32 "f32" TypeData::Float(FloatKind::F32);
    6 I1 "i1" TypeData::signless(1);
    7 I8 "i8" TypeData::signless(8);
    8 I16 "i16" TypeData::signless(16);
    9 NONE "none" TypeData::None;
}

/// Whether an integer type says how its bits are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Signedness {
    /// `i32`: the op decides.
    Signless,
    /// `si32`.
    Signed,
    /// `ui32`.
    Unsigned,
}

/// The extent of each dimension; `None` is `?`.
pub type Shape = Box<[Option<i64>]>;

/// What a [`Type`] stands for.
#[derive(Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are the parts of each variant's spelling")]
pub enum TypeData {
    /// `i32`, `si8`, `ui64`.
    Int { width: u32, signedness: Signedness },
    /// `index`.
    Index,
    /// `f32` and the other floating-point types.
    Float(FloatKind),
    /// `none`.
    None,
    /// `complex<f32>`.
    Complex(Type),
    /// `tuple<i32, f32>`.
    Tuple(Box<[Type]>),
    /// `(i32) -> f32`.
    Function { inputs: Box<[Type]>, results: Box<[Type]> },
    /// `vector<2x[4]xf32>`; each dimension is an extent and whether it is scalable.
    Vector { shape: Box<[(i64, bool)]>, element: Type },
    /// `tensor<4x?xf32>`; no shape is `*`.
    Tensor { shape: Option<Shape>, element: Type, encoding: Option<Attr> },
    /// `memref<4x?xf32>`; no shape is `*`, and no layout is the identity.
    MemRef { shape: Option<Shape>, element: Type, layout: Option<Attr>, memory_space: Option<Attr> },
    /// A type of a registered dialect; see [`Context::type_as`].
    Dialect(Box<dyn DialectType>),
    /// A type that no registered dialect knows, kept as text.
    Opaque { dialect: Box<str>, body: Box<[u8]> },
}

impl TypeData {
    const fn signless(width: u32) -> Self {
        Self::Int { width, signedness: Signedness::Signless }
    }

    pub(crate) fn alias(&self, cx: &Context) -> Option<String> {
        match self {
            Self::Tuple(members) if members.len() > LONGEST_INLINE_TUPLE => Some("tuple".into()),
            Self::Dialect(ty) => ty.alias(cx),
            _ => None,
        }
    }
}

/// A Rust value that a dialect interns as a type, with [`Context::dialect_type`].
pub trait DialectType: Internable {
    /// Writes the whole spelling, from the `!`. `this` is the value's own id.
    fn write(&self, this: Type, w: &mut Writer<'_>);

    /// The name of the alias to write this type through, if any.
    fn alias(&self, _cx: &Context) -> Option<String> {
        None
    }
}
compare_by_value!(dyn DialectType);

impl Context {
    /// What `ty` stands for.
    #[inline]
    pub fn type_data(&self, ty: Type) -> &TypeData {
        self.types().get(ty.0)
    }

    /// Interns a type.
    pub fn intern_type(&self, data: TypeData) -> Type {
        match data {
            TypeData::Dialect(ty) => {
                let matches = |row: &TypeData, ty: &Box<_>| matches!(row, TypeData::Dialect(row) if row == ty);
                Type(self.types().intern(ty, matches, |ty| self.admit_type(TypeData::Dialect(ty))))
            }
            data => Type(self.types().intern(data, PartialEq::eq, |data| self.admit_type(data))),
        }
    }

    /// Interns a dialect's type.
    pub fn dialect_type<T: DialectType + Eq + Hash>(&self, ty: T) -> Type {
        let key = (ty.type_id(), ty);
        let matches = |row: &TypeData, key: &(_, T)| matches!(row, TypeData::Dialect(row) if (**row).equals(&key.1));
        Type(self.types().intern(key, matches, |(_, ty)| self.admit_type(TypeData::Dialect(Box::new(ty)))))
    }

    fn admit_type(&self, data: TypeData) -> TypeData {
        if data.alias(self).is_some() {
            self.note_alias();
        }
        data
    }

    /// The dialect's value behind `ty`, if it is a `T`.
    #[inline]
    pub fn type_as<T: DialectType>(&self, ty: Type) -> Option<&T> {
        match self.type_data(ty) {
            TypeData::Dialect(data) => (&**data as &dyn Any).downcast_ref(),
            _ => None,
        }
    }

    /// The signless integer type of `width` bits.
    pub fn int_type(&self, width: u32) -> Type {
        self.intern_type(TypeData::signless(width))
    }

    /// The type of a function.
    pub fn function_type(&self, inputs: &[Type], results: &[Type]) -> Type {
        self.intern_type(TypeData::Function { inputs: inputs.into(), results: results.into() })
    }

    /// The inputs and results of a function type.
    pub fn as_function_type(&self, ty: Type) -> Option<(&[Type], &[Type])> {
        match self.type_data(ty) {
            TypeData::Function { inputs, results } => Some((inputs, results)),
            _ => None,
        }
    }

    /// The width of an integer type of any signedness.
    #[inline]
    pub fn int_width(&self, ty: Type) -> Option<u32> {
        match self.type_data(ty) {
            TypeData::Int { width, .. } => Some(*width),
            _ => None,
        }
    }

    /// The format of a floating-point type.
    #[inline]
    pub fn float_kind(&self, ty: Type) -> Option<FloatKind> {
        match self.type_data(ty) {
            TypeData::Float(kind) => Some(*kind),
            _ => None,
        }
    }

    /// The element type of a vector, tensor or memref.
    pub fn shaped_element(&self, ty: Type) -> Option<Type> {
        match self.type_data(ty) {
            TypeData::Vector { element, .. } | TypeData::Tensor { element, .. } | TypeData::MemRef { element, .. } => {
                Some(*element)
            }
            _ => None,
        }
    }
}
