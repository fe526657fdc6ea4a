//! Enumerations and sets of flags that are spelled with keywords.

use std::marker::PhantomData;

use super::AttrKind;
use crate::{Attr, Context, Reader, Result, Writer};

/// A value spelled with keywords; [`keyword_enum!`](crate::keyword_enum) and [`keyword_flags!`](crate::keyword_flags)
/// implement this.
pub trait Keywords: Copy + 'static {
    /// Whether one of the keywords is next.
    fn is_next(r: &Reader<'_>) -> bool;
    /// Reads the keywords.
    fn read_keywords(r: &mut Reader<'_>) -> Result<Self>;
    /// Writes the keywords.
    fn write_keywords(self, w: &mut Writer<'_>);
    /// The value that LLVM gives this number.
    fn from_number(number: i64) -> Option<Self>;
    /// LLVM's number for the value.
    fn number(self) -> i64;
}

/// An integer attribute of `WIDTH` bits whose short form is the keyword for its number.
pub struct IntEnum<T, const WIDTH: u32>(PhantomData<T>);

impl<T: Keywords, const WIDTH: u32> AttrKind for IntEnum<T, WIDTH> {
    type Value<'a> = T;
    const DESCRIPTION: &'static str = "the number of one of its cases";
    fn get(cx: &Context, attr: Attr) -> Option<T> {
        T::from_number(cx.as_int(attr).filter(|_| cx.attr_type(attr).and_then(|ty| cx.int_width(ty)) == Some(WIDTH))?)
    }
    fn starts(r: &Reader<'_>) -> bool {
        T::is_next(r)
    }
    fn read(r: &mut Reader<'_>) -> Result<Attr> {
        Ok(r.cx().int_attr(T::read_keywords(r)?.number(), r.cx().int_type(WIDTH)))
    }
    fn write(w: &mut Writer<'_>, attr: Attr) {
        if let Some(value) = Self::get(w.cx(), attr) {
            value.write_keywords(w);
        }
    }
}

/// Reads one of the keywords of `cases`, bare or quoted.
#[doc(hidden)]
pub fn read_case<T: Copy>(r: &mut Reader<'_>, cases: &[(&str, T)]) -> Result<T> {
    let start = r.position();
    let word = if r.peek() == b'"' { r.string()? } else { r.try_keyword().unwrap_or_default().as_bytes().into() };
    cases.iter().find(|(keyword, _)| keyword.as_bytes() == &*word).map(|&(_, case)| case).ok_or_else(|| {
        let keywords: Vec<_> = cases.iter().map(|&(keyword, _)| keyword).collect();
        r.error_at(start, format_args!("expected one of: {}", keywords.join(", ")))
    })
}

/// Writes the cases that `bits` hold, in order. A case uses up its bits, so one of several bits hides the later ones.
#[doc(hidden)]
pub fn write_flags(w: &mut Writer<'_>, cases: &[(&str, u64)], separator: &str, bits: u64) {
    let mut left = bits;
    for &(keyword, case) in cases {
        if if case == 0 { bits == 0 } else { left & case == case } {
            w.text(if left == bits { "" } else { separator }).text(keyword);
            left &= !case;
        }
    }
}

/// Declares an enumeration with a keyword for each case, and optionally LLVM's number.
///
/// ```
/// accolade_ir_core::keyword_enum! {
///     /// Which way to round.
///     pub enum Rounding { Down "down" = 1, Up "up" }
/// }
/// assert_eq!(Rounding::Up.keyword(), "up");
/// ```
#[macro_export]
macro_rules! keyword_enum {
    ($(#[$meta:meta])* $vis:vis enum $name:ident {
        $($(#[$case_meta:meta])* $case:ident $keyword:literal $(= $number:literal)?),* $(,)?
    }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $vis enum $name {
            $(#[doc = concat!("`", $keyword, "`.")] $(#[$case_meta])* $case $(= $number)?,)*
        }

        impl $name {
            /// The keyword for this case.
            pub fn keyword(self) -> &'static str {
                match self { $(Self::$case => $keyword,)* }
            }
        }

        impl $crate::schema::Keywords for $name {
            fn is_next(r: &$crate::Reader<'_>) -> bool {
                [$($keyword),*].iter().any(|keyword| !keyword.is_empty() && r.at(keyword))
            }
            fn read_keywords(r: &mut $crate::Reader<'_>) -> $crate::Result<Self> {
                $crate::schema::read_case(r, &[$(($keyword, Self::$case)),*])
            }
            fn write_keywords(self, w: &mut $crate::Writer<'_>) {
                w.text(self.keyword());
            }
            fn from_number(number: i64) -> Option<Self> {
                [$(Self::$case),*].into_iter().find(|&case| case as i64 == number)
            }
            fn number(self) -> i64 {
                self as i64
            }
        }
    };
}

/// Declares a set of flags with a keyword for each. They are written in the order given, with the separator between
/// them, so a name for several bits must come before its parts.
///
/// ```
/// accolade_ir_core::keyword_flags! {
///     /// What may be assumed.
///     pub struct Assume separated by ", " { NONE "none" = 0, ALL "all" = 3, FINITE "finite" = 1, POSITIVE "positive" = 2 }
/// }
/// assert_eq!(Assume::FINITE | Assume::POSITIVE, Assume::ALL);
/// ```
#[macro_export]
macro_rules! keyword_flags {
    ($(#[$meta:meta])* $vis:vis struct $name:ident separated by $separator:literal {
        $($(#[$case_meta:meta])* $case:ident $keyword:literal = $bits:expr),* $(,)?
    }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        $vis struct $name(u64);

        impl $name {
            $(#[doc = concat!("`", $keyword, "`.")] $(#[$case_meta])* pub const $case: Self = Self($bits);)*

            /// Whether all of `flags` are set.
            pub fn contains(self, flags: Self) -> bool {
                self.0 & flags.0 == flags.0
            }

            /// These flags less `flags`.
            #[must_use]
            pub fn without(self, flags: Self) -> Self {
                Self(self.0 & !flags.0)
            }
        }

        impl ::std::ops::BitOr for $name {
            type Output = Self;
            fn bitor(self, other: Self) -> Self {
                Self(self.0 | other.0)
            }
        }

        impl $crate::schema::Keywords for $name {
            fn is_next(r: &$crate::Reader<'_>) -> bool {
                [$($keyword),*].iter().any(|keyword| !keyword.is_empty() && r.at(keyword))
            }
            fn read_keywords(r: &mut $crate::Reader<'_>) -> $crate::Result<Self> {
                let mut flags = Self(0);
                loop {
                    flags = flags | $crate::schema::read_case(r, &[$(($keyword, Self::$case)),*])?;
                    if !r.eat(const { $separator.trim_ascii() }) {
                        return Ok(flags);
                    }
                }
            }
            fn write_keywords(self, w: &mut $crate::Writer<'_>) {
                $crate::schema::write_flags(w, &[$(($keyword, $bits)),*], $separator, self.0);
            }
            fn from_number(number: i64) -> Option<Self> {
                (number as u64 & !(0 $(| Self::$case.0)*) == 0).then_some(Self(number as u64))
            }
            fn number(self) -> i64 {
                self.0 as i64
            }
        }
    };
}

/// Makes a [`Keywords`](crate::schema::Keywords) type a dialect attribute and an
/// [`AttrKind`](crate::schema::AttrKind). Its `AttrKind::read` is also the reader to register for its mnemonic.
///
/// The four strings are what comes before the short form, the brackets of the short form, and what comes after it:
/// `keyword_attr!(DeviceType: "#acc.device_type" "<" ">" "")` or `keyword_attr!(Clause: "#acc<data_clause " "" "" ">")`.
#[macro_export]
macro_rules! keyword_attr {
    ($name:ty: $prefix:literal $open:literal $close:literal $suffix:literal) => {
        impl $crate::DialectAttr for $name {
            fn write(&self, w: &mut $crate::Writer<'_>) {
                $crate::schema::Keywords::write_keywords(*self, w.text(concat!($prefix, $open)));
                w.text(concat!($close, $suffix));
            }
        }

        impl $crate::schema::AttrKind for $name {
            type Value<'a> = Self;
            const DESCRIPTION: &'static str = concat!("a `", $prefix, $open, "...", $close, $suffix, "`");
            #[inline]
            fn get(cx: &$crate::Context, attr: $crate::Attr) -> Option<Self> {
                cx.attr_as(attr).copied()
            }
            fn starts(r: &$crate::Reader<'_>) -> bool {
                if $open.is_empty() { <Self as $crate::schema::Keywords>::is_next(r) } else { r.at($open) }
            }
            fn read(r: &mut $crate::Reader<'_>) -> $crate::Result<$crate::Attr> {
                r.expect($open)?;
                let value = <Self as $crate::schema::Keywords>::read_keywords(r)?;
                r.expect($close)?;
                Ok(r.cx().dialect_attr(value))
            }
            fn write(w: &mut $crate::Writer<'_>, attr: $crate::Attr) {
                if let Some(&value) = w.cx().attr_as::<Self>(attr) {
                    $crate::schema::Keywords::write_keywords(value, w.text($open));
                    w.text($close);
                }
            }
        }
    };
}
