//! The kinds of value that a declared attribute can have.

use std::marker::PhantomData;

use crate::{Attr, AttrData, Context, Op, Reader, Result, Type, Writer};

/// A kind of attribute value: what it accepts, what a view returns for it, and its short form in an op's syntax.
pub trait AttrKind: 'static {
    /// What a view returns.
    type Value<'a>;
    /// Completes "must be ...".
    const DESCRIPTION: &'static str;
    #[doc(hidden)]
    const IS_LABEL: bool = false;

    /// The value, if `attr` is of this kind.
    fn get(cx: &Context, attr: Attr) -> Option<Self::Value<'_>>;

    #[doc(hidden)]
    #[inline]
    fn get_at(op: Op<'_>, slot: usize) -> Option<Self::Value<'_>> {
        Self::get(op.cx(), op.attr_at(slot)?)
    }

    /// Whether the short form is next, for an optional part of a format that starts with the attribute.
    fn starts(r: &Reader<'_>) -> bool {
        matches!(r.peek(), b'"' | b'@' | b'#' | b'[' | b'-' | b'0'..=b'9')
    }

    /// Reads the short form.
    fn read(r: &mut Reader<'_>) -> Result<Attr> {
        r.attr()
    }

    /// Writes the short form of an attribute of this kind.
    fn write(w: &mut Writer<'_>, attr: Attr) {
        w.attr(attr);
    }
}

/// Whether an op must have an attribute: [`Required`], [`Optional`] or [`Flag`].
pub trait Presence {
    /// The kind of its value.
    type Kind: AttrKind;
    /// What a view returns.
    type Value<'a>;
    #[doc(hidden)]
    const REQUIRED: bool = false;
    #[doc(hidden)]
    const FLAG: bool = false;
    #[doc(hidden)]
    fn get(op: Op<'_>, slot: usize) -> Self::Value<'_>;
}

/// Always there. If it has a default, ops that are made without it get the default.
pub struct Required<K>(PhantomData<K>);
/// May be missing. If it has a default, the custom form leaves that value out.
pub struct Optional<K>(PhantomData<K>);
/// A unit attribute, which a view returns as a `bool`.
pub struct Flag;

impl<K: AttrKind> Presence for Required<K> {
    type Kind = K;
    type Value<'a> = K::Value<'a>;
    const REQUIRED: bool = true;
    #[inline]
    fn get(op: Op<'_>, slot: usize) -> K::Value<'_> {
        K::get_at(op, slot).expect("a required attribute is missing or of the wrong kind")
    }
}

impl<K: AttrKind> Presence for Optional<K> {
    type Kind = K;
    type Value<'a> = Option<K::Value<'a>>;
    #[inline]
    fn get(op: Op<'_>, slot: usize) -> Option<K::Value<'_>> {
        K::get_at(op, slot)
    }
}

impl Presence for Flag {
    type Kind = Self;
    type Value<'a> = bool;
    const FLAG: bool = true;
    #[inline]
    fn get(op: Op<'_>, slot: usize) -> bool {
        op.attr_at(slot).is_some()
    }
}

/// A declared attribute.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub struct AttrField {
    pub(crate) name: &'static str,
    pub(crate) required: bool,
    pub(crate) is_flag: bool,
    pub(crate) is_label: bool,
    pub(crate) default: Option<&'static str>,
    pub(crate) description: &'static str,
    pub(crate) accepts: fn(&Context, Attr) -> bool,
    pub(crate) starts: fn(&Reader<'_>) -> bool,
    pub(crate) read: fn(&mut Reader<'_>) -> Result<Attr>,
    pub(crate) write: fn(&mut Writer<'_>, Attr),
}

impl AttrField {
    #[doc(hidden)]
    pub const fn new<P: Presence>(names: &[&'static str], default: &[&'static str]) -> Self {
        Self {
            name: names[0],
            required: P::REQUIRED,
            is_flag: P::FLAG,
            is_label: P::Kind::IS_LABEL,
            default: default.first().copied(),
            description: P::Kind::DESCRIPTION,
            accepts: |cx, attr| P::Kind::get(cx, attr).is_some(),
            starts: P::Kind::starts,
            read: P::Kind::read,
            write: P::Kind::write,
        }
    }
}

impl AttrKind for Flag {
    type Value<'a> = ();
    const DESCRIPTION: &'static str = "a unit attribute";
    fn get(_: &Context, attr: Attr) -> Option<()> {
        (attr == Attr::UNIT).then_some(())
    }
    fn read(_: &mut Reader<'_>) -> Result<Attr> {
        Ok(Attr::UNIT)
    }
    fn write(_: &mut Writer<'_>, _: Attr) {}
}

/// Any attribute, returned as it is.
impl AttrKind for Attr {
    type Value<'a> = Self;
    const DESCRIPTION: &'static str = "an attribute";
    fn get(_: &Context, attr: Attr) -> Option<Self> {
        Some(attr)
    }
}

impl AttrKind for bool {
    type Value<'a> = Self;
    const DESCRIPTION: &'static str = "true or false";
    #[inline]
    fn get(_: &Context, attr: Attr) -> Option<Self> {
        (attr == Attr::TRUE || attr == Attr::FALSE).then_some(attr == Attr::TRUE)
    }
}

impl AttrKind for Type {
    type Value<'a> = Self;
    const DESCRIPTION: &'static str = "a type";
    #[inline]
    fn get(cx: &Context, attr: Attr) -> Option<Self> {
        cx.as_type(attr)
    }
    fn starts(r: &Reader<'_>) -> bool {
        r.starts_type()
    }
    fn read(r: &mut Reader<'_>) -> Result<Attr> {
        Ok(r.cx().type_attr(r.ty()?))
    }
}

macro_rules! integer_kinds {
    ($($rust:ty: $description:literal, $width:literal $signedness:ident;)*) => {$(
        /// An integer of this width, whose short form has no type.
        impl AttrKind for $rust {
            type Value<'a> = Self;
            const DESCRIPTION: &'static str = $description;
            fn get(cx: &Context, attr: Attr) -> Option<Self> {
                let AttrData::Int { value, ty } = *cx.attr_data(attr) else { return None };
                let expected = crate::TypeData::Int { width: $width, signedness: crate::Signedness::$signedness };
                (*cx.type_data(ty) == expected).then_some(value as Self)
            }
            fn read(r: &mut Reader<'_>) -> Result<Attr> {
                let ty = crate::TypeData::Int { width: $width, signedness: crate::Signedness::$signedness };
                r.attr_of_type(r.cx().intern_type(ty))
            }
            fn write(w: &mut Writer<'_>, attr: Attr) {
                w.attr_without_type(attr);
            }
        }
    )*};
}

integer_kinds! {
    i32: "an i32 integer", 32 Signless;
    i64: "an i64 integer", 64 Signless;
    u32: "a ui32 integer", 32 Unsigned;
    u64: "a ui64 integer", 64 Unsigned;
}

/// A UTF-8 string.
pub struct Str;

impl AttrKind for Str {
    type Value<'a> = &'a str;
    const DESCRIPTION: &'static str = "a UTF-8 string";
    #[inline]
    fn get(cx: &Context, attr: Attr) -> Option<&str> {
        cx.as_str(attr)
    }
    fn starts(r: &Reader<'_>) -> bool {
        r.peek() == b'"'
    }
    fn read(r: &mut Reader<'_>) -> Result<Attr> {
        Ok(r.cx().bytes_attr(&r.string()?))
    }
}

/// A UTF-8 string in the attribute dictionary whose text means nothing to the op's syntax, to the names of its results
/// or to [`verify_parts`](super::OpSpec::verify_parts), such as the name of a variable in the source.
///
/// It is quicker to read and write than a [`Str`].
pub struct Label;

impl AttrKind for Label {
    type Value<'a> = &'a str;
    const DESCRIPTION: &'static str = Str::DESCRIPTION;
    const IS_LABEL: bool = true;
    #[inline]
    fn get_at(op: Op<'_>, slot: usize) -> Option<&str> {
        op.plain_label_at(slot).map_or_else(|| op.cx().as_str(op.attr_at(slot)?), |text| str::from_utf8(text).ok())
    }
    #[inline]
    fn get(cx: &Context, attr: Attr) -> Option<&str> {
        cx.as_str(attr)
    }
}

/// A string whose short form is `@name`.
pub struct SymbolName;

impl AttrKind for SymbolName {
    type Value<'a> = &'a str;
    const DESCRIPTION: &'static str = Str::DESCRIPTION;
    #[inline]
    fn get(cx: &Context, attr: Attr) -> Option<&str> {
        cx.as_str(attr)
    }
    fn starts(r: &Reader<'_>) -> bool {
        r.peek() == b'@'
    }
    fn read(r: &mut Reader<'_>) -> Result<Attr> {
        Ok(r.cx().string_attr(&r.symbol()?))
    }
    fn write(w: &mut Writer<'_>, attr: Attr) {
        w.symbol(w.cx().name(attr));
    }
}

/// A reference to a symbol, returned as its last name.
pub struct SymbolRef;

impl AttrKind for SymbolRef {
    type Value<'a> = &'a str;
    const DESCRIPTION: &'static str = "a symbol reference";
    #[inline]
    fn get(cx: &Context, attr: Attr) -> Option<&str> {
        cx.as_symbol(attr)
    }
    fn starts(r: &Reader<'_>) -> bool {
        r.peek() == b'@'
    }
}

/// A dictionary, returned as it is.
pub struct Dictionary;

impl AttrKind for Dictionary {
    type Value<'a> = Attr;
    const DESCRIPTION: &'static str = "a dictionary";
    fn get(cx: &Context, attr: Attr) -> Option<Attr> {
        cx.as_dictionary(attr).map(|_| attr)
    }
}

/// `[a, b]` with items of kind `K`.
pub struct Array<K = Attr>(PhantomData<K>);

impl<K: AttrKind> AttrKind for Array<K> {
    type Value<'a> = Items<'a, K>;
    const DESCRIPTION: &'static str = "an array with items of the declared kind";
    fn get(cx: &Context, attr: Attr) -> Option<Items<'_, K>> {
        let items = cx.as_array(attr)?;
        items.iter().all(|&item| K::get(cx, item).is_some()).then_some(Items { cx, items, kind: PhantomData })
    }
    fn starts(r: &Reader<'_>) -> bool {
        r.peek() == b'['
    }
}

/// An iterator over the items of an [`Array`].
pub struct Items<'a, K> {
    cx: &'a Context,
    items: &'a [Attr],
    kind: PhantomData<K>,
}

impl<'a, K: AttrKind> Iterator for Items<'a, K> {
    type Item = K::Value<'a>;

    fn next(&mut self) -> Option<K::Value<'a>> {
        K::get(self.cx, *self.items.split_off_first()?)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.items.len(), Some(self.items.len()))
    }
}

impl<K: AttrKind> ExactSizeIterator for Items<'_, K> {}

/// `array<iWIDTH: a, b>`, whose short form is `[a, b]`.
pub struct DenseArray<const WIDTH: u32>;

impl<const WIDTH: u32> AttrKind for DenseArray<WIDTH> {
    type Value<'a> = &'a [i64];
    const DESCRIPTION: &'static str = "a dense array of integers of the declared width";
    fn get(cx: &Context, attr: Attr) -> Option<&[i64]> {
        match cx.attr_data(attr) {
            AttrData::DenseArray { element, values } if cx.int_width(*element) == Some(WIDTH) => Some(values),
            _ => None,
        }
    }
    fn starts(r: &Reader<'_>) -> bool {
        r.peek() == b'['
    }
    fn read(r: &mut Reader<'_>) -> Result<Attr> {
        let element = r.cx().int_type(WIDTH);
        let values = r.list("[", "]", |r| r.dense_array_element(element))?;
        Ok(r.cx().dense_array_attr(element, values))
    }
    fn write(w: &mut Writer<'_>, attr: Attr) {
        if let AttrData::DenseArray { element, values } = w.cx().attr_data(attr) {
            w.text("[").list(values, |w, &value| w.dense_array_element(*element, value)).text("]");
        }
    }
}
