//! A run of a directive's characters, which is read from the front.

use std::ops::Range;

use crate::frontend::lexer::{self, Char};
use crate::frontend::statement;

#[derive(Clone, Copy)]
pub(in crate::frontend) struct Piece<'l> {
    /// [Squeezed](lexer::squeezed).
    pub(super) text: &'l str,
    chars: &'l [Char],
    /// Where it is in the source, even if it is empty.
    pub(super) offset: usize,
}

impl<'l> Piece<'l> {
    /// An empty piece stands at `offset`.
    pub(in crate::frontend) fn new(text: &'l str, chars: &'l [Char], offset: usize) -> Self {
        Self { text, chars, offset: chars.first().map_or(offset, |first| first.offset) }
    }

    pub(in crate::frontend) fn part(self, range: Range<usize>) -> Self {
        let behind = self.chars[..range.start].last().map_or(self.offset, |last| last.offset + 1);
        Self::new(&self.text[range.clone()], &self.chars[range], behind)
    }

    pub(super) fn take(&mut self, length: usize) -> Self {
        let taken = self.part(0..length);
        *self = self.part(length..self.text.len());
        taken
    }

    pub(super) fn eat(&mut self, prefix: &str) -> bool {
        self.text.starts_with(prefix).then(|| self.take(prefix.len())).is_some()
    }

    /// The name at the front, up to a blank; or else one character.
    pub(super) fn word(self) -> Self {
        let name = statement::name(self.text).map_or(self.text.len().min(1), str::len);
        self.part(0..(1..name).find(|&at| self.chars[at].follows_blank).unwrap_or(name))
    }

    /// Takes the longest of `keywords` that is a whole word, or that one of `followers` follows with no blank.
    pub(super) fn keyword<'k>(
        &mut self,
        keywords: impl Iterator<Item = &'k str>,
        followers: &[&str],
    ) -> Option<&'k str> {
        let length = |keyword: &str| keyword.bytes().filter(|&byte| byte != b' ').count();
        let fits = |keyword: &&str| {
            keyword.split(' ').try_fold(self.text, |rest, word| rest.strip_prefix(word)).is_some_and(|rest| {
                !rest.starts_with(|next: char| next.is_ascii_alphanumeric() || next == '_')
                    || self.chars[length(keyword)].follows_blank
                    || followers.iter().any(|follower| rest.starts_with(follower))
            })
        };
        let found = keywords.filter(fits).max_by_key(|keyword| keyword.len())?;
        self.take(length(found));
        Some(found)
    }

    /// Takes the parentheses at the front, and returns what they hold.
    pub(super) fn arguments(&mut self) -> Option<Self> {
        let (inside, _) = statement::parenthesized(self.text).filter(|_| self.text.starts_with('('))?;
        Some(self.take(inside.len() + 2).part(1..inside.len() + 1))
    }

    pub(super) fn split(self, separator: char) -> Vec<Self> {
        statement::split(self.text, separator).into_iter().map(|range| self.part(range)).collect()
    }

    /// Takes what comes before the first colon that is in no parentheses, and that colon.
    pub(super) fn label(&mut self) -> Option<Self> {
        let [label, _, ..] = self.split(':')[..] else { return None };
        self.take(label.text.len() + 1);
        Some(label)
    }

    pub(super) fn spelled(self) -> Vec<u8> {
        lexer::spelled(self.chars)
    }

    /// For a message.
    pub(super) fn shown(self) -> String {
        String::from_utf8_lossy(&self.spelled()).into_owned()
    }
}
