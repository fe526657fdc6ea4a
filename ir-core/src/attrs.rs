//! Attribute values: the builtin ones, and the trait through which dialects add theirs.

use std::any::Any;
use std::hash::Hash;
use std::num::NonZeroU32;

use crate::dynamic::{Internable, compare_by_value};
use crate::{Context, Location, Signedness, Type, TypeData, Writer};

/// An interned attribute value. Equal values of one [`Context`] have equal ids; the constants hold in every context.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Attr(pub(crate) NonZeroU32);

impl Attr {
    /// `unit`: the value of a flag.
    pub const UNIT: Self = Self(NonZeroU32::new(1).unwrap());
    /// `false`.
    pub const FALSE: Self = Self(NonZeroU32::new(2).unwrap());
    /// `true`.
    pub const TRUE: Self = Self(NonZeroU32::new(3).unwrap());
    pub(crate) const UNKNOWN_LOCATION: Self = Self(NonZeroU32::new(4).unwrap());
}

impl From<bool> for Attr {
    fn from(value: bool) -> Self {
        if value { Self::TRUE } else { Self::FALSE }
    }
}

/// What an [`Attr`] stands for.
#[derive(Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are the parts of each variant's spelling")]
pub enum AttrData {
    /// `unit`.
    Unit,
    /// `7 : i32` or `true`. The value is zero-extended for `i1` and unsigned types, else sign-extended.
    Int { value: i128, ty: Type },
    /// `1.5 : f32`, as the bits of its format.
    Float { bits: u128, ty: Type },
    /// A string that is UTF-8.
    String(Box<str>),
    /// A string that is not.
    Bytes(Box<[u8]>),
    /// `"text" : type`.
    TypedString { string: Attr, ty: Type },
    /// A type.
    Type(Type),
    /// `[a, b]`.
    Array(Box<[Attr]>),
    /// `array<i32: 1, 2>`. Floating-point elements are kept as their bits.
    DenseArray { element: Type, values: Box<[i64]> },
    /// `{name = value}`, sorted by name; each name is a string attribute.
    Dictionary(Box<[(Attr, Attr)]>),
    /// `@root::@nested`.
    SymbolRef { root: Box<str>, nested: Box<[Box<str>]> },
    /// `strided<[4, 1], offset: ?>`.
    Strided { strides: Box<[Option<i64>]>, offset: Option<i64> },
    /// `distinct[0]<value>`.
    Distinct { id: u64, value: Attr },
    /// `loc(...)`.
    Location(Location),
    /// An attribute of a registered dialect; see [`Context::attr_as`].
    Dialect(Box<dyn DialectAttr>),
    /// An attribute that no registered dialect knows, kept as text.
    Opaque { dialect: Box<str>, body: Box<[u8]>, ty: Option<Type> },
}

impl AttrData {
    pub(crate) fn alias(&self, cx: &Context) -> Option<String> {
        match self {
            Self::Distinct { value, .. } if *value != Attr::UNIT => Some("distinct".into()),
            Self::Location(_) => Some("loc".into()),
            Self::Dialect(attr) => attr.alias(cx),
            _ => None,
        }
    }
}

/// A Rust value that a dialect interns as an attribute, with [`Context::dialect_attr`].
pub trait DialectAttr: Internable {
    /// Writes the whole spelling, from the `#`, and any `: type` that follows it.
    fn write(&self, w: &mut Writer<'_>);

    /// Writes the spelling less its `: type`, for an op whose syntax gives the type elsewhere.
    fn write_without_type(&self, w: &mut Writer<'_>) {
        self.write(w);
    }

    /// The name of the alias to write this attribute through, if any.
    fn alias(&self, _cx: &Context) -> Option<String> {
        None
    }

    /// The type of the value that this attribute stands for, if it is a constant.
    fn ty(&self) -> Option<Type> {
        None
    }
}
compare_by_value!(dyn DialectAttr);

impl Context {
    pub(crate) fn intern_constant_attrs(&self) {
        assert_eq!(self.intern_attr(AttrData::Unit), Attr::UNIT);
        assert_eq!(self.int_attr(0, Type::I1), Attr::FALSE);
        assert_eq!(self.int_attr(1, Type::I1), Attr::TRUE);
        assert_eq!(self.intern_attr(AttrData::Location(Location::Unknown)), Attr::UNKNOWN_LOCATION);
    }

    /// What `attr` stands for.
    #[inline]
    pub fn attr_data(&self, attr: Attr) -> &AttrData {
        self.attrs().get(attr.0)
    }

    /// Interns an attribute. Prefer the constructors below, which put their arguments in canonical form.
    pub fn intern_attr(&self, data: AttrData) -> Attr {
        match data {
            AttrData::String(text) => self.string_attr(&text),
            AttrData::Bytes(bytes) => self.bytes_attr(&bytes),
            AttrData::Dialect(attr) => {
                let matches = |row: &AttrData, attr: &Box<_>| matches!(row, AttrData::Dialect(row) if row == attr);
                Attr(self.attrs().intern(attr, matches, |attr| self.admit_attr(AttrData::Dialect(attr))))
            }
            data => Attr(self.attrs().intern(data, PartialEq::eq, |data| self.admit_attr(data))),
        }
    }

    /// Interns a dialect's attribute.
    pub fn dialect_attr<T: DialectAttr + Eq + Hash>(&self, attr: T) -> Attr {
        let key = (attr.type_id(), attr);
        let matches = |row: &AttrData, key: &(_, T)| matches!(row, AttrData::Dialect(row) if (**row).equals(&key.1));
        Attr(self.attrs().intern(key, matches, |(_, attr)| self.admit_attr(AttrData::Dialect(Box::new(attr)))))
    }

    /// Locations are left out: most are never written, and the reader notes those that serve as attribute values.
    fn admit_attr(&self, data: AttrData) -> AttrData {
        if !matches!(data, AttrData::Location(_)) && data.alias(self).is_some() {
            self.note_alias();
        }
        data
    }

    /// The dialect's value behind `attr`, if it is a `T`.
    #[inline]
    pub fn attr_as<T: DialectAttr>(&self, attr: Attr) -> Option<&T> {
        match self.attr_data(attr) {
            AttrData::Dialect(data) => (&**data as &dyn Any).downcast_ref(),
            _ => None,
        }
    }

    /// An integer of an integer or `index` type, wrapped to the type's width.
    pub fn int_attr(&self, value: impl Into<i128>, ty: Type) -> Attr {
        let (width, unsigned) = match *self.type_data(ty) {
            TypeData::Int { width, signedness } => (width, signedness == Signedness::Unsigned || ty == Type::I1),
            _ => (64, false),
        };
        let spare = 128 - width.clamp(1, 128);
        let high = value.into() << spare;
        let value = if unsigned { (high as u128 >> spare) as i128 } else { high >> spare };
        self.intern_attr(AttrData::Int { value, ty })
    }

    /// The number of a floating-point type that is nearest to `value`.
    ///
    /// # Panics
    /// If `ty` is not a floating-point type.
    pub fn float_attr(&self, value: f64, ty: Type) -> Attr {
        let kind = self.float_kind(ty).expect("a float attribute needs a float type");
        self.intern_attr(AttrData::Float { bits: kind.bits_from_f64(value), ty })
    }

    /// A string.
    pub fn string_attr(&self, text: &str) -> Attr {
        self.bytes_attr(text.as_bytes())
    }

    /// A string that need not be UTF-8.
    pub fn bytes_attr(&self, bytes: &[u8]) -> Attr {
        let matches = |row: &AttrData, bytes: &&[u8]| match row {
            AttrData::String(row) => row.as_bytes() == *bytes,
            AttrData::Bytes(row) => **row == **bytes,
            _ => false,
        };
        let make = |bytes: &[u8]| match str::from_utf8(bytes) {
            Ok(text) => AttrData::String(text.into()),
            Err(_) => AttrData::Bytes(bytes.into()),
        };
        Attr(self.attrs().intern(bytes, matches, make))
    }

    /// A type, as an attribute.
    pub fn type_attr(&self, ty: Type) -> Attr {
        self.intern_attr(AttrData::Type(ty))
    }

    /// `[a, b]`.
    pub fn array_attr(&self, items: impl IntoIterator<Item = Attr>) -> Attr {
        self.intern_attr(AttrData::Array(items.into_iter().collect()))
    }

    /// `array<element: a, b>`.
    pub fn dense_array_attr(&self, element: Type, values: impl IntoIterator<Item = i64>) -> Attr {
        self.intern_attr(AttrData::DenseArray { element, values: values.into_iter().collect() })
    }

    /// `{name = value}`. The names must differ.
    pub fn dictionary_attr<'n>(&self, entries: impl IntoIterator<Item = (&'n str, Attr)>) -> Attr {
        let mut entries: Vec<_> = entries.into_iter().collect();
        entries.sort_by_key(|&(name, _)| name);
        self.intern_attr(AttrData::Dictionary(entries.iter().map(|&(k, v)| (self.string_attr(k), v)).collect()))
    }

    /// `@name`.
    pub fn symbol_attr(&self, name: &str) -> Attr {
        self.intern_attr(AttrData::SymbolRef { root: name.into(), nested: Box::default() })
    }

    /// The value of an integer that fits in 64 bits.
    #[inline]
    pub fn as_int(&self, attr: Attr) -> Option<i64> {
        match self.attr_data(attr) {
            AttrData::Int { value, .. } => i64::try_from(*value).ok(),
            _ => None,
        }
    }

    /// The text of a UTF-8 string.
    #[inline]
    pub fn as_str(&self, attr: Attr) -> Option<&str> {
        match self.attr_data(attr) {
            AttrData::String(text) => Some(text),
            _ => None,
        }
    }

    /// The bytes of any string.
    pub fn as_bytes(&self, attr: Attr) -> Option<&[u8]> {
        match self.attr_data(attr) {
            AttrData::String(text) => Some(text.as_bytes()),
            AttrData::Bytes(bytes) => Some(bytes),
            AttrData::TypedString { string, .. } => self.as_bytes(*string),
            _ => None,
        }
    }

    /// The type that a type attribute holds.
    #[inline]
    pub fn as_type(&self, attr: Attr) -> Option<Type> {
        match self.attr_data(attr) {
            AttrData::Type(ty) => Some(*ty),
            _ => None,
        }
    }

    /// The items of `[a, b]`.
    #[inline]
    pub fn as_array(&self, attr: Attr) -> Option<&[Attr]> {
        match self.attr_data(attr) {
            AttrData::Array(items) => Some(items),
            _ => None,
        }
    }

    /// The last name of a symbol reference.
    #[inline]
    pub fn as_symbol(&self, attr: Attr) -> Option<&str> {
        match self.attr_data(attr) {
            AttrData::SymbolRef { root, nested } => Some(nested.last().unwrap_or(root)),
            _ => None,
        }
    }

    /// The entries of a dictionary, sorted by name.
    pub fn as_dictionary(&self, attr: Attr) -> Option<impl ExactSizeIterator<Item = (&str, Attr)>> {
        match self.attr_data(attr) {
            AttrData::Dictionary(entries) => Some(entries.iter().map(|&(name, value)| (self.name(name), value))),
            _ => None,
        }
    }

    /// The type of the value that a constant attribute stands for.
    pub fn attr_type(&self, attr: Attr) -> Option<Type> {
        match self.attr_data(attr) {
            AttrData::Int { ty, .. } | AttrData::Float { ty, .. } | AttrData::TypedString { ty, .. } => Some(*ty),
            AttrData::Opaque { ty, .. } => *ty,
            AttrData::Dialect(attr) => attr.ty(),
            _ => None,
        }
    }

    /// The text of a string that serves as a name.
    #[inline]
    pub(crate) fn name(&self, attr: Attr) -> &str {
        self.as_str(attr).expect("names are UTF-8 strings")
    }
}
