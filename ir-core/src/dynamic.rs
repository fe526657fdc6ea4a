//! Comparing and hashing the values that dialects keep behind trait objects.

use std::any::Any;
use std::fmt::Debug;
use std::hash::{Hash, Hasher};

/// A value that can be interned. Every `Debug + Eq + Hash + Send + Sync` type is one.
pub trait Internable: Any + Debug + Send + Sync {
    #[doc(hidden)]
    fn equals(&self, other: &dyn Any) -> bool;
    #[doc(hidden)]
    fn hash_into(&self, state: &mut dyn Hasher);
}

impl<T: Any + Debug + Eq + Hash + Send + Sync> Internable for T {
    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }

    fn hash_into(&self, mut state: &mut dyn Hasher) {
        (self.type_id(), self).hash(&mut state);
    }
}

/// Gives a trait object of an [`Internable`] subtrait the equality and hash of the value behind it.
macro_rules! compare_by_value {
    ($object:ty) => {
        impl PartialEq for $object {
            fn eq(&self, other: &Self) -> bool {
                self.equals(other)
            }
        }

        impl Eq for $object {}

        impl std::hash::Hash for $object {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                self.hash_into(state);
            }
        }
    };
}
pub(crate) use compare_by_value;

#[cfg(test)]
mod tests {
    use crate::{Context, DialectAttr, DialectType, Registry, Type, Writer};

    #[derive(Debug, PartialEq, Eq, Hash)]
    struct Tag(u8);

    impl DialectType for Tag {
        fn write(&self, _: Type, _: &mut Writer<'_>) {}
    }

    impl DialectAttr for Tag {
        fn write(&self, _: &mut Writer<'_>) {}
    }

    #[test]
    fn equal_values_share_an_id() {
        let cx = Context::new(&Registry::new());
        assert_eq!(cx.dialect_type(Tag(1)), cx.dialect_type(Tag(1)));
        assert_ne!(cx.dialect_type(Tag(1)), cx.dialect_type(Tag(2)));
        assert_eq!(cx.dialect_attr(Tag(1)), cx.dialect_attr(Tag(1)));
        assert_ne!(cx.dialect_attr(Tag(1)), cx.dialect_attr(Tag(2)));
    }
}
