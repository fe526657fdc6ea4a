//! A remembered op, as words of four bytes: its kind, its form, three counts, and then its operands, results and attributes.

use std::num::NonZeroU32;

use crate::form::Form;
use crate::unit::AttrKey;
use crate::{Attr, OpKind, Type};

type Word = [u8; 4];

pub(super) struct Record<'a> {
    /// The number that was derived for the kind.
    pub(super) kind: usize,
    pub(super) form: Form,
    operands: &'a [Word],
    results: &'a [Word],
    attrs: &'a [[Word; 2]],
}

#[inline(always)]
fn id(word: Word) -> Option<NonZeroU32> {
    NonZeroU32::new(u32::from_le_bytes(word))
}

impl<'a> Record<'a> {
    /// `None` if there are too many of some part. An operand is its group and its position among the values of the
    /// text, and an attribute with no value stands for the next label of the text.
    pub(super) fn encode(
        (kind, form): (OpKind, Form),
        operands: &[(u8, u8)],
        results: &[(u8, Type)],
        attrs: &[(AttrKey, Option<Attr>)],
        out: &mut Vec<u8>,
    ) -> Option<()> {
        let count = |len| u8::try_from(len).ok();
        let counts = [count(operands.len())?, count(results.len())?, count(attrs.len())?, 0];
        let mut push = |word: u32| out.extend_from_slice(&word.to_le_bytes());
        [kind.derived().id as u32, form.index() as u32, u32::from_le_bytes(counts)].into_iter().for_each(&mut push);
        operands.iter().for_each(|&(group, position)| push(u32::from_le_bytes([group, position, 0, 0])));
        results.iter().for_each(|&(_, ty)| push(ty.0.get()));
        attrs.iter().flat_map(|&(name, value)| [name.bits(), value.map_or(0, |value| value.0.get())]).for_each(push);
        Some(())
    }

    /// The record that `bytes` start with.
    #[inline(always)]
    pub(super) fn decode(bytes: &'a [u8]) -> Option<Self> {
        let (&[kind, form, [operands, results, attrs, _]], rest) = bytes.as_chunks().0.split_first_chunk()?;
        let (operands, rest) = rest.split_at_checked(operands.into())?;
        let (results, rest) = rest.split_at_checked(results.into())?;
        let (kind, form) = (u32::from_le_bytes(kind) as usize, Form::new(u32::from_le_bytes(form)));
        Some(Self { kind, form, operands, results, attrs: rest.as_chunks().0.get(..attrs.into())? })
    }

    #[inline(always)]
    pub(super) fn operands(&self) -> impl Iterator<Item = (u8, usize)> {
        self.operands.iter().map(|&[group, position, ..]| (group, position.into()))
    }

    #[inline(always)]
    pub(super) fn results(&self) -> impl ExactSizeIterator<Item = Type> {
        self.results.iter().map(|&word| id(word).map_or(Type::NONE, Type))
    }

    #[inline(always)]
    pub(super) fn attrs(&self) -> impl Iterator<Item = (AttrKey, Option<Attr>)> {
        self.attrs.iter().map(|&[name, value]| (AttrKey::from_bits(u32::from_le_bytes(name)), id(value).map(Attr)))
    }
}
