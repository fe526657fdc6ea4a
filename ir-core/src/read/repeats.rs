//! Reading an op from memory when its text has been read before.
//!
//! Compilers repeat themselves: once the names of values and the text of labels are blanked out, most of a file's lines
//! are copies of earlier ones. What an op's text means depends only on that text, on the types of its operands, and on
//! the token after it, at which its syntax ended. When all three are the same again, so is the op's [`Form`].

use smallvec::SmallVec;
use wide::u8x32;

use super::Reader;
use super::record::Record;
use super::tokens::is_name_byte;
use crate::form::Form;
use crate::memo::{Memo, only_position};
use crate::prefetch::prefetch_all;
use crate::unit::{AttrKey, Parts};
use crate::{Attr, BlockId, Loc, OpId, OpKind, OpState, ValueId};

/// A longer line is mostly type text, which the trie of spellings reads faster than this can hash it.
const LONGEST_KEY: usize = 512;
/// How far from the end of a line to look for the start of its `loc(#alias)`.
const LONGEST_LOC: usize = 20;
/// How far ahead of the line to ask for the text, since the processor does not look beyond a page.
const LOOK_AHEAD: usize = 1024;
/// A string after this is taken for a label. If it turns out not to be one, its line is not remembered.
const BEFORE_LABEL: &[u8; 7] = b"name = ";

pub(super) struct Repeats {
    /// A [`Record`] for each line.
    known: Memo,
    /// The kinds of those records, by their numbers.
    kinds: Vec<OpKind>,
    draft: Vec<u8>,
    /// The line that was scanned last, with its type in the place of each value and a line break in the place of each
    /// label; and then what follows the line.
    key: Box<[u8; LONGEST_KEY]>,
    /// Its values, and its labels with where they end, in the order of the text.
    values: Vec<ValueId>,
    labels: Vec<(usize, Attr)>,
    /// Where each label ended that the syntax of the last new op really read.
    pub(super) labels_read: Vec<(usize, AttrKey)>,
}

impl Default for Repeats {
    fn default() -> Self {
        Self {
            known: Memo::default(),
            kinds: Vec::new(),
            draft: Vec::new(),
            key: Box::new([0; LONGEST_KEY]),
            values: Vec::new(),
            labels: Vec::new(),
            labels_read: Vec::new(),
        }
    }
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
    key_len: usize,
    /// Where the token after it starts.
    end: usize,
}

/// How many bytes come before the first of `stops`, if one is there.
#[inline(always)]
fn before_any(chunk: &[u8; 32], stops: [u8; 3]) -> Option<usize> {
    let [a, b, c] = stops.map(|stop| u8x32::from_array(*chunk).simd_eq(u8x32::splat(stop)));
    Some((a | b | c).to_bitmask()).filter(|&found| found != 0).map(|found| found.trailing_zeros() as usize)
}

impl Reader<'_> {
    /// Expects the op's name next, and puts the op at the end of `block`.
    #[inline(always)]
    pub(super) fn recall_op(&mut self, block: BlockId) -> Recalled {
        let start = self.position;
        let Some(key_len) = self.scan_line() else {
            self.rewind(start);
            return Recalled::Unsuitable;
        };
        let Repeats { known, kinds, key, values, labels, .. } = &self.repeats;
        let Some(record) = known.find(&key[..key_len]).and_then(|found| Record::decode(known.record(found))) else {
            return Recalled::New(Line { key_len, end: std::mem::replace(&mut self.position, start) });
        };
        let mut labels = labels.iter().map(|&(_, label)| label);
        let parts = Parts {
            kind: kinds[record.kind],
            operands: record.operands().map(|(group, position)| (group, values[position])),
            results: record.results(),
            attrs: record.attrs().map_while(|(name, value)| Some((name, value.or_else(|| labels.next())?))),
            loc: Loc::at_offset(start),
            form: Some(record.form),
        };
        Recalled::Op(self.unit.create_flat(parts, Some(block)).id())
    }

    /// Fills in the key, the values and the labels, moves to the token after the line, and returns the key's length.
    #[inline(always)]
    fn scan_line(&mut self) -> Option<usize> {
        self.repeats.values.clear();
        self.repeats.labels.clear();
        let text = self.text;
        if let Some(ahead) = text.get(self.position + LOOK_AHEAD..).and_then(<[u8]>::first_chunk::<128>) {
            prefetch_all(ahead);
        }
        // The text from `verbatim` to `at` is the end of the key.
        let (mut at, mut verbatim, mut len) = (self.position, self.position, 0);
        loop {
            let chunk = text.get(at..)?.first_chunk()?;
            *self.repeats.key.get_mut(len..)?.first_chunk_mut()? = *chunk;
            let Some(plain) = before_any(chunk, *b"%\"\n") else {
                (at, len) = (at + chunk.len(), len + chunk.len());
                continue;
            };
            (at, len) = (at + plain, len + plain);
            match text[at] {
                b'%' => {
                    let (value, end) = self.defined_value_at(at)?;
                    self.repeats.values.push(value);
                    *self.repeats.key.get_mut(len + 1..)?.first_chunk_mut()? =
                        self.unit.ty(value).0.get().to_le_bytes();
                    (at, verbatim, len) = (end, end, len + 5);
                }
                b'"' if text[..at].last_chunk() == Some(BEFORE_LABEL) => {
                    let end = self.label_at(at)?;
                    self.repeats.key[len] = b'\n';
                    (at, verbatim, len) = (end, end, len + 1);
                }
                b'"' => (at, len) = (at + 1, len + 1),
                _ => break,
            }
        }
        let ending = ending_len(&text[verbatim..at])?;
        self.advance_to_next_line(at - ending);
        self.repeats.key[len - ending] = match self.peek() {
            sign @ (b'%' | b'}' | b'^' | b'"') => sign,
            _ if self.at("loc") => b'l',
            // No syntax has a keyword with a dot, so all such op names end the op before them alike.
            _ => self.peek_name().contains(&b'.').then_some(b'.')?,
        };
        Some(len - ending + 1)
    }

    /// The value that the `%name` or `%name#digit` at `sign` has been defined as, and where that ends.
    #[inline(always)]
    fn defined_value_at(&mut self, sign: usize) -> Option<(ValueId, usize)> {
        let (key, end) = self.scope.key_at(self.text, sign)?;
        let (number, end) = match *self.text.get(end..)?.first_chunk()? {
            [b'#', digit @ b'0'..=b'9', after] if !is_name_byte(after) => (u32::from(digit - b'0'), end + 2),
            [b'#', ..] | [b' ', b'#', _] => return None,
            _ => (0, end),
        };
        Some((self.scope.get(key, number)?, end))
    }

    /// Notes the string that opens at `quote` as a label, if it is UTF-8 with no escapes, and returns where it ends.
    #[inline(never)]
    fn label_at(&mut self, quote: usize) -> Option<usize> {
        let rest = &self.text[quote + 1..];
        let stops = rest.as_chunks().0.iter().map(|chunk| before_any(chunk, *b"\\\"\n"));
        let len =
            stops.enumerate().find_map(|(chunk, plain)| Some(32 * chunk + plain?)).filter(|&len| rest[len] == b'"')?;
        let label = Some(self.cx.bytes_attr(&rest[..len])).filter(|&label| self.cx.as_str(label).is_some())?;
        self.repeats.labels.push((quote + len + 2, label));
        Some(quote + len + 2)
    }

    /// Remembers a well-formed op that was read from `line`, from `start` up to the token at `end`.
    pub(super) fn remember_op(&mut self, line: &Line, start: usize, end: usize, state: &OpState) -> Option<Form> {
        let Repeats { known, kinds, draft, key, values, labels, labels_read } = &mut self.repeats;
        let is_flat = state.regions.is_empty() && state.successors.is_empty();
        // A name with no dialect means different ops in different regions.
        let has_dialect = self.text[start] == b'"' || self.text[start..].starts_with(state.kind.name().as_bytes());
        let uses_all = state.operands.len() == values.len()
            && values.iter().all(|&value| state.operands.iter().any(|&(_, operand)| operand == value));
        if line.end != end || !is_flat || !has_dialect || !uses_all {
            return None;
        }
        let placed =
            |&(group, value): &(u8, ValueId)| Some((group, u8::try_from(only_position(values, &value)?).ok()?));
        let operands = state.operands.iter().map(placed).collect::<Option<SmallVec<[_; 16]>>>()?;
        let mut unplaced = labels.iter().peekable();
        let blanked = |&(name, value): &(AttrKey, Attr)| {
            let is_next = |&&(end, label): &&(usize, Attr)| label == value && labels_read.contains(&(end, name));
            (name, unplaced.next_if(is_next).is_none().then_some(value))
        };
        let attrs: SmallVec<[_; 16]> = state.attrs.iter().map(blanked).collect();
        if unplaced.next().is_some() {
            return None;
        }
        let (form, kind) = (self.cx.new_form(), state.kind.derived().id);
        draft.clear();
        Record::encode((state.kind, form), &operands, &state.results, &attrs, draft)?;
        kinds.resize(kinds.len().max(kind + 1), OpKind::UNKNOWN);
        kinds[kind] = state.kind;
        known.make_room(line.key_len + draft.len());
        known.insert(&key[..line.key_len], draft).map(|_| form)
    }
}

/// The length of the carriage return and the short location that `line` ends with; `None` if it opens a region.
#[inline(always)]
fn ending_len(line: &[u8]) -> Option<usize> {
    if let [.., before, last] = *line
        && !(matches!(last, b'{' | b'\r') | ((last == b')') & before.is_ascii_digit()))
    {
        return Some(0);
    }
    let kept = match line.strip_suffix(b"\r").unwrap_or(line) {
        [.., b'{'] => return None,
        line @ [.., b'0'..=b'9', b')'] => {
            let open = line.iter().rev().take(LONGEST_LOC).position(|&byte| byte == b'(');
            open.and_then(|back| line[..line.len() - back].strip_suffix(b" loc(")).unwrap_or(line)
        }
        line => line,
    };
    Some(line.len() - kept.len())
}
