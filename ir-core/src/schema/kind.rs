//! The identity of an op kind, and what is derived from its declaration on first use.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::format::Format;
use super::{Count, Field, OpSpec, Traits};
use crate::Op;
use crate::unit::AttrKey;

/// A declared op, as [`ops!`](crate::ops) stores it.
#[doc(hidden)]
pub struct OpDef {
    spec: OpSpec,
    derived: OnceLock<Derived>,
    format: OnceLock<Option<Format>>,
}

impl OpDef {
    #[doc(hidden)]
    pub const fn new(spec: OpSpec) -> Self {
        Self { spec, derived: OnceLock::new(), format: OnceLock::new() }
    }
}

pub(crate) struct Derived {
    /// Small and unique in the process, for tables indexed by kind.
    pub(crate) id: usize,
    pub(crate) has_segments: bool,
    pub(crate) has_defaults: bool,
    /// Masks of the operand groups and attribute slots that must not be empty.
    pub(crate) required_operands: u64,
    pub(crate) required_attrs: u64,
    labels: u64,
}

impl Derived {
    /// The slot of the attribute `name`, if it is a label.
    #[inline]
    pub(crate) fn label_slot(&self, name: AttrKey) -> Option<usize> {
        name.slot().filter(|&slot| self.labels >> slot & 1 != 0)
    }
}

/// Which op an op is. Views name theirs: `Load::KIND`, or `DataEntry::COPYIN` in a family.
#[derive(Clone, Copy)]
pub struct OpKind(&'static OpDef);

/// The kind of every op that no registered dialect declares.
static UNKNOWN: OpDef = OpDef::new(OpSpec::new(ANY_NUMBER, ANY_NUMBER, &[], ANY_NUMBER, ANY_NUMBER));
const ANY_NUMBER: &[Field] = &[Field::new("all", Count::Many, &[])];

impl OpKind {
    pub(crate) const UNKNOWN: Self = Self(&UNKNOWN);

    #[doc(hidden)]
    pub const fn new(def: &'static OpDef) -> Self {
        Self(def)
    }

    /// The name, with its dialect. Empty for an op of an unknown dialect, whose name only [`Op::name`] has.
    #[inline]
    pub fn name(self) -> &'static str {
        self.0.spec.name
    }

    /// Whether the kind has all of `traits`.
    #[inline]
    pub fn has(self, traits: Traits) -> bool {
        self.0.spec.traits.contains(traits)
    }

    /// The declared operand groups.
    pub fn operands(self) -> &'static [Field] {
        self.0.spec.operands
    }

    #[inline]
    pub(crate) fn spec(self) -> &'static OpSpec {
        &self.0.spec
    }

    #[inline]
    pub(crate) fn is_among(self, defs: &[OpDef]) -> bool {
        std::ptr::from_ref(self.0).addr().wrapping_sub(defs.as_ptr().addr()) < size_of_val(defs)
    }

    #[inline]
    pub(crate) fn format(self) -> Option<&'static Format> {
        self.0.format.get_or_init(|| Some(Format::compile(self.spec(), self.spec().format?))).as_ref()
    }

    #[inline]
    pub(crate) fn derived(self) -> &'static Derived {
        static NEXT_ID: AtomicUsize = AtomicUsize::new(0);
        self.0.derived.get_or_init(|| {
            let spec = self.spec();
            let varying = spec.operands.iter().filter(|field| field.count != Count::One).count();
            Derived {
                id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
                has_segments: self.has(Traits::SEGMENTS) || (varying > 1 && !self.has(Traits::EQUAL_GROUPS)),
                has_defaults: (0..spec.attrs.len()).any(|slot| spec.default_text(slot).is_some()),
                required_operands: mask(spec.operands.iter().map(|field| field.count == Count::One)),
                required_attrs: mask(spec.attrs.iter().map(|field| field.required)),
                labels: mask(spec.attrs.iter().map(|field| field.is_label)),
            }
        })
    }

    pub(crate) fn attr_slot(self, name: &str) -> Option<usize> {
        self.spec().attrs.iter().position(|field| field.name == name)
    }

    /// The position of the operand group `name`, which the caller's code, not the input, supplies.
    pub(crate) fn operand_slot(self, name: &str) -> usize {
        self.field(self.spec().operands, name)
    }

    /// Like [`OpKind::operand_slot`], for any other group.
    pub(crate) fn field(self, fields: &[Field], name: &str) -> usize {
        let position = fields.iter().position(|field| field.name == name);
        position.unwrap_or_else(|| panic!("`{}` declares no `{name}` there", self.name()))
    }
}

fn mask(bits: impl Iterator<Item = bool>) -> u64 {
    bits.enumerate().map(|(index, set)| u64::from(set) << index).sum()
}

impl PartialEq for OpKind {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for OpKind {}

impl Hash for OpKind {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}

impl fmt::Debug for OpKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A typed view of one op or of a family of ops with the same fields; see [`Op::cast`].
pub trait View<'a>: Copy {
    /// The type of the view's `FIELDS`, which has a [`Name`](super::Name) for each accessor but those of results.
    type Fields;
    /// The same view with another lifetime.
    type Of<'b>: View<'b>;
    #[doc(hidden)]
    const DEFS: &'static [OpDef];
    #[doc(hidden)]
    fn wrap(op: Op<'a>) -> Self;
}
