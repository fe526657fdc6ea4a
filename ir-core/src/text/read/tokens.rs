//! Punctuation, names and strings.

use std::borrow::Cow;

use wide::u8x16;

use super::Reader;
use crate::{Diagnostic, Result};

const IN_NAME: u8 = 1;
const IN_SUFFIX: u8 = 2;
const IN_NUMBER: u8 = 4;

/// Which bytes continue a bare name, and which continue the name after a `%`, `^`, `#` or `!`.
static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        classes[byte] = match byte as u8 {
            b'0'..=b'9' => IN_NAME | IN_SUFFIX | IN_NUMBER,
            b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$' | b'.' => IN_NAME | IN_SUFFIX,
            b'-' => IN_SUFFIX,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

#[inline]
pub(crate) fn is_name_byte(byte: u8) -> bool {
    CLASSES[usize::from(byte)] & IN_NAME != 0
}

#[inline]
fn starts_name(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_'
}

/// Whether `text` can be written without quotes.
#[inline]
pub(crate) fn is_bare_name(text: &[u8]) -> bool {
    text.first().is_some_and(|&first| starts_name(first)) && text.iter().all(|&byte| is_name_byte(byte))
}

/// The text of a token that the lexer has found to be ASCII.
#[inline]
pub(super) fn ascii(token: &[u8]) -> &str {
    str::from_utf8(token).unwrap_or_default()
}

/// The name after the `%`, `^`, `#` or `!` at `sign`, which may be empty.
#[inline]
pub(super) fn suffix_at(text: &[u8], sign: usize) -> &[u8] {
    let rest = text.get(sign + 1..).unwrap_or_default();
    let class = if rest.first().is_some_and(u8::is_ascii_digit) { IN_NUMBER } else { IN_SUFFIX };
    &rest[..rest.iter().position(|&byte| CLASSES[usize::from(byte)] & class == 0).unwrap_or(rest.len())]
}

/// The length of [`suffix_at`] for a name that starts with no digit, as far as `bytes` tell.
#[inline(always)]
pub(super) fn suffix_len(bytes: [u8; 16]) -> usize {
    let bytes = u8x16::from_array(bytes);
    let within =
        |bytes: u8x16, first: u8, last: u8| bytes.max(u8x16::splat(first)).min(u8x16::splat(last)).simd_eq(bytes);
    let letters = within(bytes | u8x16::splat(b'a' - b'A'), b'a', b'z');
    let signs = within(bytes, b'-', b'.') | bytes.simd_eq(u8x16::splat(b'_')) | bytes.simd_eq(u8x16::splat(b'$'));
    (letters | signs | within(bytes, b'0', b'9')).to_bitmask().trailing_ones() as usize
}

impl<'a> Reader<'a> {
    /// The byte at `position`, or zero past the end.
    #[inline]
    pub(super) fn byte(&self, position: usize) -> u8 {
        self.text.get(position).copied().unwrap_or(0)
    }

    /// The first byte of the next token, or zero at the end.
    #[inline]
    pub fn peek(&self) -> u8 {
        self.byte(self.position)
    }

    pub(super) fn at_end(&self) -> bool {
        self.position >= self.text.len()
    }

    /// Ends a token at `end`, and moves on to the next one.
    #[inline]
    pub(crate) fn advance_to(&mut self, end: usize) {
        self.token_end = end;
        self.position = end + usize::from(self.byte(end) == b' ');
        if self.peek() <= b' ' || self.peek() == b'/' {
            self.skip_blanks();
        }
    }

    fn skip_blanks(&mut self) {
        let mut position = self.position;
        loop {
            match self.byte(position) {
                b'\n' => position += 1 + self.spaces_at(position + 1),
                b' ' | b'\r' | b'\t' => position += 1,
                b'/' if self.byte(position + 1) == b'/' => {
                    let rest = &self.text[position..];
                    position += memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
                }
                _ => break,
            }
        }
        self.position = position;
    }

    /// Counts up to sixteen spaces at once, since indentation varies too much for a loop's branch to be predicted.
    #[inline(always)]
    fn spaces_at(&self, position: usize) -> usize {
        let bytes = self.text.get(position..).and_then(<[u8]>::first_chunk);
        bytes.map_or(0, |&bytes| {
            u8x16::from_array(bytes).simd_eq(u8x16::splat(b' ')).to_bitmask().trailing_ones() as usize
        })
    }

    #[inline]
    pub(super) fn scan(&self, from: usize, continues: impl Fn(u8) -> bool) -> usize {
        let rest = self.text.get(from..).unwrap_or_default();
        from + rest.iter().position(|&byte| !continues(byte)).unwrap_or(rest.len())
    }

    /// Whether the keyword or punctuation `token` is next.
    #[inline(always)]
    pub fn at(&self, token: &str) -> bool {
        match *token.as_bytes() {
            [] => true,
            [only] if !is_name_byte(only) => self.peek() == only,
            [first, .., last] | [first @ last] => {
                self.peek() == first && self.at_whole(token.as_bytes(), last != b'.' && is_name_byte(last))
            }
        }
    }

    fn at_whole(&self, token: &[u8], is_word: bool) -> bool {
        let rest = &self.text[self.position..];
        // Tokens are too short for `memcmp` to pay.
        rest.len() >= token.len()
            && rest.iter().zip(token).all(|(a, b)| a == b)
            && !(is_word && rest.get(token.len()).is_some_and(|&byte| is_name_byte(byte)))
    }

    /// Takes the keyword or punctuation `token` if it is next.
    #[inline(always)]
    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.at(token);
        if found && !token.is_empty() {
            self.advance_to(self.position + token.len());
        }
        found
    }

    /// Takes the keyword or punctuation `token`.
    #[inline(always)]
    pub fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(format_args!("`{token}`"))) }
    }

    /// The bare name that is next, or nothing.
    #[inline]
    pub(crate) fn peek_name(&self) -> &'a [u8] {
        let end = if starts_name(self.peek()) { self.scan(self.position + 1, is_name_byte) } else { self.position };
        &self.text[self.position..end]
    }

    /// Takes a bare name, which may hold digits, `_`, `$` and `.`, if one is next.
    #[inline]
    pub(crate) fn try_keyword(&mut self) -> Option<&'a str> {
        let name = Some(self.peek_name()).filter(|name| !name.is_empty())?;
        self.advance_to(self.position + name.len());
        Some(ascii(name))
    }

    /// Takes a bare name.
    #[inline]
    pub fn keyword(&mut self) -> Result<&'a str> {
        self.try_keyword().ok_or_else(|| self.expected("a keyword"))
    }

    /// The name after the sign that is next, without taking it.
    #[inline]
    pub(super) fn peek_suffix(&self) -> Result<&'a [u8]> {
        Some(suffix_at(self.text, self.position)).filter(|name| !name.is_empty()).ok_or_else(|| self.missing_name())
    }

    #[cold]
    pub(super) fn missing_name(&self) -> Diagnostic {
        self.error("expected a name after this sign")
    }

    /// Takes `sigil` and the name after it.
    #[inline(always)]
    pub(super) fn suffix(&mut self, sigil: u8, what: &str) -> Result<&'a [u8]> {
        if self.peek() != sigil {
            return Err(self.expected(what));
        }
        let name = self.peek_suffix()?;
        self.advance_to(self.position + 1 + name.len());
        Ok(name)
    }

    /// Takes a string, and resolves its escapes.
    pub fn string(&mut self) -> Result<Cow<'a, [u8]>> {
        if self.peek() != b'"' {
            return Err(self.expected("a string"));
        }
        let mut unescaped = Vec::new();
        let mut start = self.position + 1;
        loop {
            let stop =
                memchr::memchr3(b'"', b'\\', b'\n', &self.text[start..]).map_or(self.text.len(), |at| start + at);
            let piece = &self.text[start..stop];
            match self.byte(stop) {
                b'"' => {
                    self.advance_to(stop + 1);
                    return Ok(if unescaped.is_empty() { piece.into() } else { [&unescaped, piece].concat().into() });
                }
                b'\\' => {
                    let (byte, length) = self.escape(stop)?;
                    unescaped.extend(piece.iter().chain([&byte]));
                    start = stop + length;
                }
                _ => return Err(self.error("this string is not closed on its line")),
            }
        }
    }

    /// The byte that the escape at `position` stands for, and the escape's length.
    fn escape(&self, position: usize) -> Result<(u8, usize)> {
        let digit = |offset| char::from(self.byte(position + offset)).to_digit(16);
        match (self.byte(position + 1), digit(1).zip(digit(2))) {
            (byte @ (b'"' | b'\\'), _) => Ok((byte, 2)),
            (b'n', _) => Ok((b'\n', 2)),
            (b't', _) => Ok((b'\t', 2)),
            (_, Some((high, low))) => Ok(((high * 16 + low) as u8, 3)),
            _ => Err(self.error_at(position, "unknown escape in a string")),
        }
    }

    /// Takes a bare name or a UTF-8 string.
    pub fn keyword_or_string(&mut self) -> Result<Cow<'a, str>> {
        if self.peek() != b'"' {
            return self.try_keyword().map(Cow::from).ok_or_else(|| self.expected("a name"));
        }
        let start = self.position;
        let text = match self.string()? {
            Cow::Borrowed(bytes) => str::from_utf8(bytes).ok().map(Cow::from),
            Cow::Owned(bytes) => String::from_utf8(bytes).ok().map(Cow::from),
        };
        text.ok_or_else(|| self.error_at(start, "a name must be UTF-8"))
    }

    /// Takes `@name` or `@"name"`.
    pub fn symbol(&mut self) -> Result<Cow<'a, str>> {
        if self.peek() != b'@' {
            return Err(self.expected("a symbol, as in `@name`"));
        }
        self.position += 1;
        self.keyword_or_string()
    }

    /// Reads `open`, any number of items with commas between them, and `close`.
    #[inline]
    pub fn each(&mut self, open: &str, close: &str, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        self.expect(open)?;
        if self.eat(close) {
            return Ok(());
        }
        loop {
            item(self)?;
            if !self.eat(",") {
                return self.expect(close);
            }
        }
    }

    /// Like [`Reader::each`], collecting the items.
    pub fn list<T>(&mut self, open: &str, close: &str, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        self.each(open, close, |r| item(r).map(|value| items.push(value)))?;
        Ok(items)
    }

    /// Reads one or more items with commas between them.
    pub fn separated<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Reads `open`, then `inner`, then `close`.
    #[inline]
    pub fn enclosed<T>(&mut self, open: &str, close: &str, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect(open)?;
        let value = inner(self)?;
        self.expect(close)?;
        Ok(value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_ways_to_find_the_end_of_a_name_agree() {
        for byte in 0..=u8::MAX {
            let mut text = *b"%a?z             ";
            text[2] = byte;
            assert_eq!(suffix_len(*text.last_chunk().unwrap()), suffix_at(&text, 0).len(), "{byte}");
        }
    }
}
