//! Taking a line apart into what repeats and what does not.

use wide::{u8x16, u8x32};

use super::memo::Chunk;
use crate::text::read::{Key, Scope, is_name_byte};
use crate::{Unit, ValueId};

/// A longer line is mostly type text, which the trie of spellings reads faster than this can hash it.
const LONGEST_LINE: usize = 512;
/// A string after this is taken for a label. If it turns out not to be one, its line is not remembered.
const BEFORE_LABEL: &[u8; 7] = b"name = ";
/// The rest of a line from a string after this is taken for its location, with the same proviso.
const BEFORE_FILE: &[u8; 5] = b" loc(";
/// How far from the end of a line to look for the start of its `loc(#alias)`.
const LONGEST_LOC: usize = 20;
/// The longest keyword after a line that its key has room for.
const LONGEST_KEYWORD: usize = 32;

/// The text from the start of an op on, with zeros after the end of the file. Its fixed size saves most bounds checks.
pub(super) type Window = [u8; LONGEST_LINE + 64];

/// The line that was scanned last.
pub(super) struct Line {
    /// The number of the default dialect, and that of the named results; the text, with its type after the `%` of each
    /// value and a line break in the place of each label; and what follows the line.
    key: Window,
    key_len: usize,
    values: [ValueId; 32],
    value_count: usize,
    labels: [Label; 4],
    label_count: usize,
}

/// The text between the quotes.
#[derive(Clone, Copy, Default)]
pub(super) struct Label {
    /// In the window.
    pub(super) start: usize,
    pub(super) len: u8,
}

/// What stands before an op's name.
#[derive(Clone, Copy)]
pub(super) struct Head {
    /// The name of the results, and how many they are.
    pub(super) results: Option<(Key, u8)>,
    pub(super) len: usize,
}

impl Head {
    /// `None` unless it is nothing, `%name = ` or `%name:digit = `, spaced just so.
    #[inline(always)]
    pub(super) fn of(window: &Window, scope: &mut Scope) -> Option<Self> {
        if window[0] != b'%' {
            return matches!(window[0], b'a'..=b'z' | b'"').then_some(Self { results: None, len: 0 });
        }
        let (key, end) = scope.key_at(window, 0)?;
        let (count, len) = match *window.get(end..)?.first_chunk()? {
            [b' ', b'=', b' ', _, _] => (1, 3),
            [b':', digit @ b'1'..=b'9', b' ', b'=', b' '] => (digit - b'0', 5),
            _ => return None,
        };
        Some(Self { results: Some((key, count)), len: end + len })
    }
}

#[inline(always)]
fn chunk_at(window: &Window, at: usize) -> Option<u8x32> {
    (at < LONGEST_LINE).then(|| window[at..].first_chunk().copied().map(u8x32::from_array))?
}

#[inline(always)]
fn first_set(lanes: u8x32) -> Option<usize> {
    Some(lanes.to_bitmask()).filter(|&found| found != 0).map(|found| found.trailing_zeros() as usize)
}

impl Line {
    pub(super) fn new() -> Self {
        let (values, labels) = Default::default();
        Self { key: [0; _], key_len: 0, values, value_count: 0, labels, label_count: 0 }
    }

    #[inline(always)]
    pub(super) fn key(&self) -> &[Chunk] {
        &self.key.as_chunks().0[..self.key_len.div_ceil(size_of::<Chunk>())]
    }

    /// In the order of the text.
    pub(super) fn values(&self) -> &[ValueId] {
        &self.values[..self.value_count]
    }

    /// In the order of the text.
    #[inline(always)]
    pub(super) fn labels(&self) -> &[Label] {
        &self.labels[..self.label_count]
    }

    /// Starts the keys of the next lines. A name with no dialect means different ops in different regions.
    pub(super) fn set_default_dialect(&mut self, number: u8) {
        self.key[0] = number;
    }

    /// Takes in the line after `head`, and returns where it ends, less any location that is an
    /// alias or starts with a string. `None` if it is long, opens a
    /// region, or names a value that is not defined yet.
    #[inline(always)]
    pub(super) fn scan(&mut self, window: &Window, head: Head, scope: &mut Scope, unit: &Unit) -> Option<usize> {
        self.key[1] = head.results.map_or(0, |(_, count)| count);
        (self.value_count, self.label_count) = (0, 0);
        // The text from `verbatim` to `at` is the end of the key.
        let (mut at, mut verbatim, mut len) = (head.len, head.len, 2);
        loop {
            let chunk = chunk_at(window, at).filter(|_| len < LONGEST_LINE - LONGEST_KEYWORD)?;
            *self.key[len..].first_chunk_mut()? = chunk.to_array();
            let [sign, quote, end] = b"%\"\n".map(|stop| chunk.simd_eq(u8x32::splat(stop)));
            let Some(plain) = first_set(sign | quote | end) else {
                (at, len) = (at + 32, len + 32);
                continue;
            };
            (at, len) = (at + plain, len + plain);
            match window[at] {
                b'\n' => break,
                b'%' => {
                    let (value, end) = value_at(window, at, scope)?;
                    *self.values.get_mut(self.value_count)? = value;
                    self.value_count += 1;
                    *self.key[len + 1..].first_chunk_mut()? = unit.ty(value).0.get().to_le_bytes();
                    (at, verbatim, len) = (end, end, len + 5);
                }
                _ if window[..at].last_chunk() == Some(BEFORE_LABEL) => {
                    let label = label_at(window, at + 1)?;
                    *self.labels.get_mut(self.label_count)? = label;
                    self.label_count += 1;
                    self.key[len] = b'\n';
                    let end = label.start + usize::from(label.len) + 1;
                    (at, verbatim, len) = (end, end, len + 1);
                }
                _ if window[verbatim..at].ends_with(BEFORE_FILE) => {
                    self.key_len = len - BEFORE_FILE.len();
                    return Some(at - BEFORE_FILE.len());
                }
                _ => (at, len) = (at + 1, len + 1),
            }
        }
        let ending = ending_len(&window[verbatim..at])?;
        self.key_len = len - ending;
        Some(at - ending)
    }

    /// Whether the token after the line is `loc`.
    #[inline(always)]
    pub(super) fn is_before_loc(&self) -> bool {
        self.key[..self.key_len].last_chunk() == Some(b"loc\x03")
    }

    /// Ends the key with the sign that the next token starts with, which is not zero, and pads it with zeros.
    #[inline(always)]
    pub(super) fn end_with_sign(&mut self, sign: u8) {
        let mut last = Chunk::default();
        last[0] = sign;
        self.key[self.key_len..][..last.len()].copy_from_slice(&last);
        self.key_len += 1;
    }

    /// Ends the key with the name that is the next token.
    pub(super) fn end_with_name(&mut self, name: &[u8]) -> Option<()> {
        // No syntax has a keyword with a dot, so all such op names end the op before them alike.
        if name.contains(&b'.') {
            self.end_with_sign(b'.');
            return Some(());
        }
        let room =
            self.key[self.key_len..].get_mut(..name.len()).filter(|_| (1..LONGEST_KEYWORD).contains(&name.len()));
        room?.copy_from_slice(name);
        self.key_len += name.len();
        // Each length is less than any sign.
        self.end_with_sign(name.len() as u8);
        Some(())
    }
}

/// Where the `%` stands that the line after the break at `end` starts with, if it has one.
#[inline(always)]
pub(super) fn next_head(window: &Window, end: usize) -> Option<usize> {
    let spaces = chunk_at(window, end + 1).filter(|_| window[end] == b'\n')?.simd_eq(u8x32::splat(b' '));
    Some(end + 1 + spaces.to_bitmask().trailing_ones() as usize).filter(|&start| window[start] == b'%')
}

/// The value that the `%name` or `%name#digit` at `sign` has been defined as, and where that ends.
#[inline(always)]
fn value_at(window: &Window, sign: usize, scope: &mut Scope) -> Option<(ValueId, usize)> {
    let (key, end) = scope.key_at(window, sign)?;
    let (number, end) = match *window.get(end..)?.first_chunk()? {
        [b'#', digit @ b'0'..=b'9', after] if !is_name_byte(after) => (u32::from(digit - b'0'), end + 2),
        [b'#', ..] | [b' ', b'#', _] => return None,
        _ => (0, end),
    };
    Some((scope.get(key, number)?, end))
}

/// The string whose text begins at `start`, if that is printable ASCII with no escapes.
#[inline(always)]
fn label_at(window: &Window, start: usize) -> Option<Label> {
    let mut end = start;
    loop {
        let chunk = u8x16::from_array(*window.get(end..)?.first_chunk()?);
        let is_printable = chunk.max(u8x16::splat(b' ')).min(u8x16::splat(b'~')).simd_eq(chunk);
        let is_special = chunk.simd_eq(u8x16::splat(b'"')) | chunk.simd_eq(u8x16::splat(b'\\'));
        let plain = (is_printable & !is_special).to_bitmask().trailing_ones() as usize;
        end += plain;
        if plain < 16 {
            return (window[end] == b'"').then_some(Label { start, len: u8::try_from(end - start).ok()? });
        }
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
