//! The names of groups and attributes, as constants.

use std::marker::PhantomData;

/// The name of a group of operands, regions or successors, or of an attribute. `T` is what it holds: a
/// [`ValueId`](crate::ValueId), [`RegionId`](crate::RegionId), [`BlockId`](crate::BlockId) or [`Attr`](crate::Attr).
///
/// Each view has its op's names under `FIELDS`, spelled like its accessors: `Load::FIELDS.address`. A name serves for
/// any op that declares the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Name<T>(&'static str, PhantomData<T>);

impl<T> Name<T> {
    /// The name of an attribute that no op declares.
    pub const fn new(text: &'static str) -> Self {
        Self(text, PhantomData)
    }
}

/// A [`Name`], or its text, which is checked only when it is used.
pub trait AsName<T>: Copy {
    /// The text.
    fn text(&self) -> &str;
}

impl<T: Copy> AsName<T> for Name<T> {
    #[inline]
    fn text(&self) -> &str {
        self.0
    }
}

impl<T, S: AsRef<str> + ?Sized> AsName<T> for &S {
    #[inline]
    fn text(&self) -> &str {
        (**self).as_ref()
    }
}
