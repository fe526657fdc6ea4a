//! Reading an op from memory when its text has been read before.
//!
//! Compilers repeat themselves: once the names of values are blanked out, most of a file's lines are copies of earlier
//! ones. What an op's text means depends only on that text, on the types of its operands, and on the token after it,
//! at which its syntax ended. When all three are the same again, so is the op, apart from its values.

use smallvec::SmallVec;

use super::Reader;
use crate::memo::{Memo, Slot, only_position};
use crate::unit::{AttrKey, Parts};
use crate::{Attr, Loc, OpId, OpKind, OpState, Type, ValueId};

/// A longer line is mostly type text, which the trie of spellings reads faster than this can hash it.
const LONGEST_LINE: usize = 512;
/// How far from the end of a line to look for the start of its `loc(#alias)`.
const LONGEST_LOC: usize = 20;

#[derive(Default)]
pub(super) struct Repeats {
    known: Memo<u8, Known>,
    /// The line that was scanned last, without the names of its values, and then what follows it.
    key: Vec<u8>,
    /// Its values, in the order of the text.
    values: Vec<ValueId>,
    /// Reused for the operands of each op.
    operands: Vec<(u8, ValueId)>,
}

#[derive(Default)]
struct Known {
    kind: Option<OpKind>,
    /// Each operand's group, its position among the values of the text, and its type.
    operands: SmallVec<[(u8, u8, Type); 4]>,
    results: SmallVec<[(u8, Type); 2]>,
    attrs: SmallVec<[(AttrKey, Attr); 4]>,
}

/// The outcome of looking for the next op among those that were read before.
pub(super) enum Recalled {
    /// It has been made, and the reader stands after it.
    Op(OpId),
    /// It is new, and may be remembered if it turns out to end where its line does.
    New(Line),
    Unsuitable,
}

pub(super) struct Line {
    slot: Slot,
    /// Where the token after it starts.
    end: usize,
}

impl Reader<'_> {
    /// Expects the op's name next.
    #[inline]
    pub(super) fn recall_op(&mut self) -> Recalled {
        let start = self.position;
        let recalled = self.scan_line().map_or(Recalled::Unsuitable, |()| self.make_known_op(start));
        if !matches!(recalled, Recalled::Op(_)) {
            self.rewind(start);
        }
        recalled
    }

    /// Fills in the key and the values, and moves to the token after the line.
    #[inline]
    fn scan_line(&mut self) -> Option<()> {
        let (text, start) = (self.text, self.position);
        let window = &text[start..text.len().min(start + LONGEST_LINE)];
        let end = start + without_ending(&window[..memchr::memchr(b'\n', window)?])?.len();
        self.repeats.key.clear();
        self.repeats.values.clear();
        let mut copied = start;
        while let Some(offset) = memchr::memchr(b'%', text.get(copied..end)?) {
            self.repeats.key.extend_from_slice(&text[copied..=copied + offset]);
            let (value, name_end) = self.defined_value_at(copied + offset)?;
            self.repeats.values.push(value);
            copied = name_end;
        }
        self.repeats.key.extend_from_slice(&text[copied..end]);
        self.advance_to(end);
        let follower = match self.peek() {
            sign @ (b'%' | b'}' | b'^' | b'"') => sign,
            _ if self.at("loc") => b'l',
            // No syntax has a keyword with a dot, so all such op names end the op before them alike.
            _ => self.peek_name().contains(&b'.').then_some(b'.')?,
        };
        self.repeats.key.push(follower);
        Some(())
    }

    #[inline]
    fn make_known_op(&mut self, start: usize) -> Recalled {
        let Repeats { known, key, values, operands } = &mut self.repeats;
        let known = match known.get(key) {
            Ok(known) => known,
            Err(slot) => return Recalled::New(Line { slot, end: self.position }),
        };
        operands.clear();
        for &(group, position, ty) in &known.operands {
            let value = values[usize::from(position)];
            if self.unit.ty(value) != ty {
                return Recalled::Unsuitable;
            }
            operands.push((group, value));
        }
        let Some(kind) = known.kind else { return Recalled::Unsuitable };
        let parts = Parts { kind, operands, results: &known.results, attrs: &known.attrs, loc: Loc::at_offset(start) };
        Recalled::Op(self.unit.create_flat(parts))
    }

    /// Remembers a well-formed op that was read from `line`, from `start` up to the token at `end`.
    pub(super) fn remember_op(&mut self, line: Line, start: usize, end: usize, state: &OpState) {
        let Repeats { known, key, values, .. } = &mut self.repeats;
        let is_flat = state.regions.is_empty() && state.successors.is_empty();
        // A name with no dialect means different ops in different regions.
        let has_dialect = self.text[start] == b'"' || self.text[start..].starts_with(state.kind.name().as_bytes());
        if line.end != end || !is_flat || !has_dialect || state.operands.len() != values.len() {
            return;
        }
        let placed = |&(group, value): &(u8, ValueId)| {
            Some((group, u8::try_from(only_position(values, &value)?).ok()?, self.unit.ty(value)))
        };
        if let Some(operands) = state.operands.iter().map(placed).collect() {
            let (results, attrs) = (SmallVec::from_slice(&state.results), SmallVec::from_slice(&state.attrs));
            *known.claim(line.slot, key) = Known { kind: Some(state.kind), operands, results, attrs };
        }
    }
}

/// A line without its carriage return and its short location; `None` if it opens a region.
#[inline]
fn without_ending(line: &[u8]) -> Option<&[u8]> {
    match line.strip_suffix(b"\r").unwrap_or(line) {
        [.., b'{'] => None,
        line @ [.., b'0'..=b'9', b')'] => {
            let open = line.iter().rev().take(LONGEST_LOC).position(|&byte| byte == b'(');
            Some(open.and_then(|back| line[..line.len() - back].strip_suffix(b" loc(")).unwrap_or(line))
        }
        line => Some(line),
    }
}
