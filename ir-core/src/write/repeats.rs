//! Writing an op from memory when one like it has been written before.
//!
//! The text of an op with no regions or successors depends only on its kind, its attributes, and the groups and types of
//! its operands and results. Ops that agree in those differ only in the names of their operands.

use std::ops::Range;

use smallvec::SmallVec;

use super::Writer;
use crate::memo::{Memo, only_position};
use crate::{Op, ValueId};

/// Longer text is mostly types, whose spellings are remembered anyway.
const LONGEST_TEXT: usize = 512;

#[derive(Default)]
pub(super) struct Repeats {
    known: Memo<u64, Known>,
    key: Vec<u64>,
    /// Where in the output each value of the current op was named.
    pub(super) named: Vec<(Range<usize>, ValueId)>,
}

#[derive(Default)]
struct Known {
    /// The op's text without the names of its operands.
    text: Vec<u8>,
    /// Where in that text each name belongs, and which operand's it is.
    gaps: SmallVec<[(u16, u16); 4]>,
}

impl<'a> Writer<'a> {
    /// Writes an op's text from its name on, as `write` would.
    #[inline]
    pub(super) fn repeated_op(&mut self, op: Op<'a>, write: impl FnOnce(&mut Self)) {
        let drops_dialect = self.short_name(op.kind()).is_some();
        let Repeats { known, key, named } = &mut self.repeats;
        let (unit, operands) = (op.unit(), op.operands());
        key.clear();
        key.push(op.kind().derived().id as u64 | u64::from(drops_dialect) << 31 | (operands.len() as u64) << 32);
        key.extend(
            op.grouped_operands().map(|(group, value)| u64::from(group) << 32 | u64::from(unit.ty(value).0.get())),
        );
        key.extend(op.results().iter().map(|&value| u64::from(unit.ty(value).0.get())));
        // An attribute's word has a high half, which sets it apart from a result's.
        unit.attr_rows(op.id())
            .for_each(|(name, value)| key.push(u64::from(value.0.get()) << 32 | u64::from(name.bits())));

        let slot = match known.get(key) {
            Ok(Known { text, gaps }) => {
                let mut copied = 0;
                for &(gap, operand) in gaps {
                    self.out.extend_from_slice(&text[copied..usize::from(gap)]);
                    self.names.write(operands[usize::from(operand)], &mut self.out);
                    copied = usize::from(gap);
                }
                return self.out.extend_from_slice(&text[copied..]);
            }
            Err(slot) => slot,
        };
        named.clear();
        let start = self.out.len();
        write(self);

        let (Repeats { known, key, named }, written) = (&mut self.repeats, &self.out[start..]);
        // The indentation of a second line depends on where the op stands.
        if written.len() > LONGEST_TEXT || written.contains(&b'\n') {
            return;
        }
        let positions = named.iter().map(|(_, value)| u16::try_from(only_position(operands, value)?).ok());
        let Some(positions) = positions.collect::<Option<SmallVec<[_; 8]>>>() else { return };
        let (Known { text, gaps }, mut copied) = (known.claim(slot, key), start);
        text.clear();
        gaps.clear();
        for ((name, _), operand) in named.iter().zip(positions) {
            text.extend_from_slice(&self.out[copied..name.start]);
            gaps.push((text.len() as u16, operand));
            copied = name.end;
        }
        text.extend_from_slice(&self.out[copied..]);
    }
}
