//! The columns of a unit. Every column of a table has one entry for each row, live or not.

use std::num::NonZeroU32;

use smallvec::SmallVec;

use super::keys::{Keys, Link, Span, take_fitted};
use crate::text::recall::Form;
use crate::{Attr, Loc, OpKind, Type};

slotmap::new_key_type! {
    /// An op of one [`Unit`](crate::Unit).
    pub struct OpId;
    /// An op result or block argument of one [`Unit`](crate::Unit).
    pub struct ValueId;
    /// A block of one [`Unit`](crate::Unit).
    pub struct BlockId;
    /// A region of one [`Unit`](crate::Unit).
    pub struct RegionId;
    pub(super) struct AttrRowId;
}
const _: () = assert!(size_of::<Option<OpId>>() == 8);

/// Declares a table with its columns, and a way to move its rows out into columns that fit them.
macro_rules! table {
    ($(#[$meta:meta])* $name:ident $(keyed by $key:ty)? { $($(#[$column_meta:meta])* $column:ident: $entry:ty,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Default)]
        pub(super) struct $name {
            $(pub(super) keys: Keys<$key>,)?
            $($(#[$column_meta])* pub(super) $column: Vec<$entry>,)*
        }

        impl $name {
            /// Leaves this table empty, with its capacity.
            pub(super) fn take_fitted(&mut self) -> Self {
                Self {
                    $(keys: Keys::<$key>::take_fitted(&mut self.keys),)?
                    $($column: take_fitted(&mut self.$column),)*
                }
            }
        }
    };
}

table! {
    OpTable keyed by OpId {
        /// An erased op is of no known kind, so a scan for a kind need not ask whether a row is live.
        kinds: OpKind,
        places: Place,
        holdings: Holdings,
        /// The [`Loc::offset`] of each.
        offsets: u32,
    }
}

/// All that a walk reads of an op but its kind: where its lists are, and the next op of its block.
#[derive(Clone, Copy)]
pub(super) struct Holdings {
    /// A run of the use pool.
    pub(super) operands: Span,
    /// A run of the result pool.
    pub(super) results: Span,
    pub(super) first_attr: Option<Link<AttrRowId>>,
    /// One more than a row of the nested pool, or zero for the many ops with no region or successor.
    pub(super) nested: u32,
    pub(super) form: Option<Form>,
    pub(super) next: Option<Link<OpId>>,
}

/// Where an op stands.
#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    pub(super) block: Option<Link<BlockId>>,
    pub(super) previous: Option<Link<OpId>>,
}

table! {
    ValueTable keyed by ValueId {
        types: Type,
        defs: PackedDefiner,
    }
}

/// A [`Def`] as the table keeps it.
#[derive(Clone, Copy)]
pub(super) enum Definer {
    Op(Link<OpId>),
    Block(Link<BlockId>),
    /// The reader has met a use, but not yet the definition.
    Pending,
}

/// A [`Definer`] in half the room: zero, or one more than the row, negated for a block.
#[derive(Clone, Copy)]
pub(super) struct PackedDefiner(i32);

impl Definer {
    #[inline]
    pub(super) fn pack(self) -> PackedDefiner {
        PackedDefiner(match self {
            Self::Op(op) => op.row() as i32 + 1,
            Self::Block(block) => -(block.row() as i32 + 1),
            Self::Pending => 0,
        })
    }
}

impl PackedDefiner {
    #[inline]
    pub(super) fn unpack(self) -> Definer {
        match self.0 {
            1.. => Definer::Op(Link::at(self.0 as usize - 1)),
            0 => Definer::Pending,
            _ => Definer::Block(Link::at(!self.0 as usize)),
        }
    }
}

/// What defines a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Def {
    /// It is a result of this op.
    Result(OpId),
    /// It is an argument of this block.
    Argument(BlockId),
}

table! {
    /// The attributes of ops, each op's in a list.
    AttrTable keyed by AttrRowId {
        entries: (AttrKey, Held),
        next: Option<Link<AttrRowId>>,
    }
}

/// The value of an op's attribute: an interned one, or the negated position of a label in the unit's own pool.
///
/// Labels are many and few are alike, so the reader does not intern those of repeated lines. That is left until someone
/// asks for one as an [`Attr`].
#[derive(Clone, Copy)]
pub(crate) struct Held(i32);

impl Held {
    pub(super) const MOST_LABEL_BYTES: usize = 1 << 30;

    #[inline]
    pub(super) fn interned(value: Attr) -> Self {
        Self(value.0.get().cast_signed())
    }

    #[inline]
    pub(super) fn label(position: usize) -> Self {
        Self(-(position as i32))
    }

    /// The value, unless it is a label in the pool.
    #[inline]
    pub(crate) fn as_interned(self) -> Option<Attr> {
        NonZeroU32::new(self.0.cast_unsigned()).filter(|_| self.0 > 0).map(Attr)
    }

    #[inline]
    pub(super) fn label_position(self) -> Option<usize> {
        (self.0 <= 0).then_some(self.0.unsigned_abs() as usize)
    }
}

/// The name of an op's attribute: a slot of its declaration, a string, or one of the two facts about an unknown op.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct AttrKey(u32);

impl AttrKey {
    /// Holds the name of an op that no dialect declares.
    pub(crate) const OP_NAME: Self = Self(64);
    /// Holds the `<{...}>` of such an op.
    pub(crate) const PROPERTIES: Self = Self(65);

    #[inline]
    pub(crate) fn declared(slot: usize) -> Self {
        Self(slot as u32)
    }

    #[inline]
    pub(crate) fn named(name: Attr) -> Self {
        Self(Self::PROPERTIES.0 + name.0.get())
    }

    #[inline]
    pub(crate) fn bits(self) -> u32 {
        self.0
    }

    #[inline]
    pub(crate) fn slot(self) -> Option<usize> {
        (self.0 < Self::OP_NAME.0).then_some(self.0 as usize)
    }

    /// The name as text, unless the row is no attribute.
    #[inline]
    pub(crate) fn text(self, cx: &crate::Context, kind: OpKind) -> Option<&str> {
        match self.slot() {
            Some(slot) => Some(kind.spec().attrs[slot].name),
            None => Some(cx.name(Attr(self.0.saturating_sub(Self::PROPERTIES.0).try_into().ok()?))),
        }
    }
}

table! {
    BlockTable keyed by BlockId {
        places: BlockPlace,
        /// The first and the last op.
        ends: Option<(Link<OpId>, Link<OpId>)>,
        arguments: SmallVec<[ValueId; 2]>,
        argument_locs: SmallVec<[Loc; 2]>,
    }
}

/// Where a block stands.
#[derive(Clone, Copy, Default)]
pub(super) struct BlockPlace {
    pub(super) region: Option<RegionId>,
    pub(super) previous: Option<BlockId>,
    pub(super) next: Option<BlockId>,
}

table! {
    RegionTable keyed by RegionId {
        owners: Option<OpId>,
        /// The first and the last block.
        ends: Option<(BlockId, BlockId)>,
    }
}

table! {
    /// Operands, each op's in one run that is sorted by group. A run that is replaced is left behind.
    UsePool {
        values: ValueId,
        groups: u8,
    }
}

table! {
    Pools {
        results: ValueId,
        nested: Nested,
        /// By the row of an op, up to the last that has one: its [`Loc::written`].
        written_locs: Option<Attr>,
        /// Each is a byte of length, and printable ASCII that needs no escapes.
        labels: u8,
    }
}

#[derive(Clone, Default)]
pub(super) struct Nested {
    pub(super) regions: SmallVec<[RegionId; 2]>,
    pub(super) successors: SmallVec<[BlockId; 2]>,
}
