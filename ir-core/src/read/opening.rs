//! Reading the first ops of a body from memory when an earlier body started with the same text.
//!
//! flang starts each procedure of a module by declaring all of the module's variables, in the same words. That can be
//! most of a file. Lines that use only each other's results mean the same wherever they stand, so one comparison of the
//! text does for all of them, and their rows are copied in bulk.

use super::Reader;
use super::repeats::NewLine;
use super::scope::Key;
use crate::unit::Prefix;
use crate::{BlockId, Op, Result};

/// Less text than this is as quick to read line by line.
const LEAST_BYTES: usize = 512;

#[derive(Default)]
pub(super) struct Openings {
    /// Where the last body started.
    last_start: Option<usize>,
    kept: Option<Opening>,
}

impl Openings {
    pub(super) fn forget(&mut self) {
        self.kept = None;
    }
}

struct Opening {
    text: Box<[u8]>,
    /// Where that stood.
    start: usize,
    default_dialect: &'static str,
    ops: Prefix,
    lines: Vec<OpLine>,
}

struct OpLine {
    /// Where its line break is in the opening's text.
    end: usize,
    /// The name of its results, and how many they are.
    results: Option<(Key, usize)>,
}

/// How many bytes both start with.
fn common_len(ours: &[u8], theirs: &[u8]) -> usize {
    let (blocks, their_blocks) = (ours.as_chunks::<32>().0, theirs.as_chunks::<32>().0);
    let whole = 32 * blocks.iter().zip(their_blocks).take_while(|(a, b)| a == b).count();
    whole + ours[whole..].iter().zip(&theirs[whole..]).take_while(|(a, b)| a == b).count()
}

impl Reader<'_> {
    /// Like [`Reader::recall_ops`], for the first ops of a blank unit.
    #[inline(never)]
    pub(super) fn recall_opening(&mut self, block: BlockId) -> Result<Option<NewLine>> {
        let (start, mark) = (self.position, self.scope.mark());
        self.copy_opening(block);
        let copied = self.position - start;
        let line = self.recall_ops(block)?;
        let last = self.openings.last_start.replace(start).map(|last| &self.text[last..]);
        let kept = self.openings.kept.as_ref().map(|kept| &*kept.text);
        let Some(next) = self.text[start + copied..self.position].get(..LEAST_BYTES) else { return Ok(line) };
        let goes_on_alike =
            |text: Option<&[u8]>| text.and_then(|text| text.get(copied..copied + LEAST_BYTES)) == Some(next);
        if goes_on_alike(last) && !goes_on_alike(kept) && !self.body.awaits_aliases() {
            self.openings.kept = Some(self.opening(start, mark));
        }
        Ok(line)
    }

    fn copy_opening(&mut self, block: BlockId) {
        let Some(kept) = self.openings.kept.as_ref().filter(|kept| kept.default_dialect == self.default_dialect) else {
            return;
        };
        let (start, common) = (self.position, common_len(&kept.text, &self.text[self.position..]));
        // What a line means depends on the token after it, so the last that is the same is left.
        let lines = &kept.lines[..kept.lines.partition_point(|line| line.end < common).saturating_sub(1)];
        let names = lines.iter().filter_map(|line| line.results);
        let is_taken = !self.early.is_empty() || names.clone().any(|(key, _)| self.scope.contains(key));
        let Some(last) = lines.last().filter(|_| !is_taken) else { return };

        let mut values = self.unit.start_with(&kept.ops, lines.len(), block, start.wrapping_sub(kept.start) as u32);
        for (key, count) in names {
            let (own, rest) = values.split_at(count);
            self.scope.define(key, own);
            values = rest;
        }
        self.advance_to(start + last.end);
    }

    /// The known lines from `start` up to here, whose names are those after the scope's `mark`.
    #[cold]
    fn opening(&self, start: usize, mark: usize) -> Opening {
        let (text, ops) = (&self.text[start..self.position], Prefix::of(&self.unit));
        let mut names = self.scope.names_after(mark);
        let line = |op: Op<'_>| {
            let (offset, count) = (op.loc().offset as usize - start, op.results().len());
            let results = match op.results().last() {
                Some(&last) => Some((names.nth(count - 1).filter(|&(_, value)| value == last)?.0, count)),
                None => None,
            };
            Some(OpLine { end: offset + memchr::memchr(b'\n', &text[offset..])?, results })
        };
        let lines = ops.ops().map_while(line).collect();
        Opening { text: text.into(), start, default_dialect: self.default_dialect, ops, lines }
    }
}
