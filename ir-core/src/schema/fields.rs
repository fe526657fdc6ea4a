//! The operand, result, region and successor groups of a declaration.

use std::ops::Range;

use crate::{Context, Signedness, Type, TypeData};

/// How many items a group holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Count {
    /// Exactly one.
    One,
    /// None or one.
    Maybe,
    /// Any number.
    Many,
}

/// A [`Count`] as a type, which decides what a view's accessor returns.
pub trait Arity {
    /// The count.
    const COUNT: Count;
    /// What the accessor returns.
    type Of<'a, T: 'a>;
    #[doc(hidden)]
    fn pick<T: Copy>(items: &[T]) -> Self::Of<'_, T>;
}

/// Exactly one: the accessor returns the item.
pub struct One;
/// None or one: the accessor returns an `Option`.
pub struct Maybe;
/// Any number: the accessor returns a slice.
pub struct Many;

impl Arity for One {
    const COUNT: Count = Count::One;
    type Of<'a, T: 'a> = T;
    #[inline]
    fn pick<T: Copy>(items: &[T]) -> T {
        items[0]
    }
}

impl Arity for Maybe {
    const COUNT: Count = Count::Maybe;
    type Of<'a, T: 'a> = Option<T>;
    #[inline]
    fn pick<T: Copy>(items: &[T]) -> Option<T> {
        items.first().copied()
    }
}

impl Arity for Many {
    const COUNT: Count = Count::Many;
    type Of<'a, T: 'a> = &'a [T];
    #[inline]
    fn pick<T: Copy>(items: &[T]) -> &[T] {
        items
    }
}

/// A condition on the type of an operand or result.
#[derive(Clone, Copy)]
pub struct Constraint {
    pub(crate) description: &'static str,
    pub(crate) accepts: fn(&Context, Type) -> bool,
}

impl Constraint {
    /// `description` completes "must be ...".
    pub const fn new(description: &'static str, accepts: fn(&Context, Type) -> bool) -> Self {
        Self { description, accepts }
    }

    /// Whether `ty` meets the condition.
    #[inline]
    pub fn accepts(&self, cx: &Context, ty: Type) -> bool {
        (self.accepts)(cx, ty)
    }
}

/// `i1`.
pub const BOOL: Constraint = Constraint::new("i1", |_, ty| ty == Type::I1);
/// `index`.
pub const INDEX: Constraint = Constraint::new("index", |_, ty| ty == Type::INDEX);
/// An integer of any signedness.
pub const INTEGER: Constraint = Constraint::new("an integer", |cx, ty| cx.int_width(ty).is_some());
/// An integer of any signedness, or `index`.
pub const INTEGER_OR_INDEX: Constraint =
    Constraint::new("an integer or index", |cx, ty| ty == Type::INDEX || cx.int_width(ty).is_some());
/// A signless integer or `index`.
pub const SIGNLESS_OR_INDEX: Constraint = Constraint::new("a signless integer or index", |cx, ty| {
    matches!(cx.type_data(ty), TypeData::Index | TypeData::Int { signedness: Signedness::Signless, .. })
});
/// A floating-point type.
pub const FLOAT: Constraint = Constraint::new("a float", |cx, ty| cx.float_kind(ty).is_some());

/// A named group of operands, results, regions or successors.
#[derive(Clone, Copy)]
pub struct Field {
    pub(crate) name: &'static str,
    pub(crate) count: Count,
    pub(crate) constraint: Option<Constraint>,
}

impl Field {
    #[doc(hidden)]
    pub const fn new(name: &'static str, count: Count, constraint: &[Constraint]) -> Self {
        Self { name, count, constraint: constraint.first().copied() }
    }

    /// The group's name.
    pub fn name(&self) -> &'static str {
        self.name
    }
}

/// How long each varying group is when `total` items are shared out evenly, or `None` if they cannot be.
#[inline]
pub(crate) fn varying_length(fields: &[Field], total: usize) -> Option<usize> {
    let varying = fields.iter().filter(|field| field.count != Count::One).count();
    let spare = total.checked_sub(fields.len() - varying)?;
    match (varying, spare) {
        (_, 0) => Some(0),
        (0, _) => None,
        _ => Some(spare / varying).filter(|&length| {
            length * varying == spare && (length == 1 || fields.iter().all(|field| field.count != Count::Maybe))
        }),
    }
}

/// The positions of group `index` among `total` items; empty if the total does not fit the fields.
#[inline]
pub(crate) fn group_range(fields: &[Field], index: usize, total: usize) -> Range<usize> {
    if fields.len() == 1 {
        return 0..total;
    }
    if fields.len() == total && fields.iter().all(|field| field.count == Count::One) {
        return index..index + 1;
    }
    let Some(varying) = varying_length(fields, total) else { return 0..0 };
    let length = |field: &Field| if field.count == Count::One { 1 } else { varying };
    let start = fields[..index].iter().map(length).sum();
    start..start + length(&fields[index])
}
