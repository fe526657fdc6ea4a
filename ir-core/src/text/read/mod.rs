//! Reading MLIR text.

mod aliases;
mod attrs;
mod cuts;
mod dialects;
mod format;
mod locations;
mod module;
mod numbers;
mod ops;
mod regions;
mod scope;
mod tokens;
mod types;
mod values;
mod versions;

use std::fmt;
use std::sync::Arc;

pub(crate) use module::read_module;
pub(crate) use numbers::Literal;
pub use regions::Argument;
pub(super) use scope::{Key, Scope};
pub(super) use tokens::{is_bare_name, is_name_byte};
pub(crate) use versions::name_other_version;

use super::recall::{Spellings, Stamps};
use crate::limits::with_stack;
use crate::{Attr, Context, Diagnostic, MAX_NESTING, Result, Source, Type, Unit};

/// A cursor over MLIR text, which dialects use to read their own syntax.
///
/// It always stands at the start of a token: every method that takes one also skips the spaces and comments after it.
pub struct Reader<'a> {
    pub(super) cx: &'a Context,
    source: &'a Source,
    pub(super) text: &'a [u8],
    pub(super) position: usize,
    /// Where the last token ended.
    pub(super) token_end: usize,
    aliases: Arc<aliases::Aliases<'a>>,
    spelled_out: Arc<aliases::SpelledOut>,
    type_spellings: Spellings<Type>,
    attr_spellings: Spellings<Attr>,
    pub(super) stamps: Stamps,
    /// The nesting of the type or attribute being read, and the deepest that it has been, aliases included.
    depth: u32,
    deepest: u32,
    /// The bytes that the aliases used so far stand for.
    pub(super) expansion: usize,
    /// Scratch tables for the unit being read.
    pub(super) unit: Unit,
    pub(super) scope: Scope,
    pub(super) early: values::Early,
    labels: regions::Labels<'a>,
    region_depth: u32,
    /// The dialect of op names that have no prefix.
    pub(super) default_dialect: &'static str,
    /// The terminator that the regions of the op being read may leave out.
    implicit_terminator: Option<&'static str>,
    body: module::Body,
}

impl<'a> Reader<'a> {
    fn new(cx: &'a Context, source: &'a Source) -> Self {
        let mut reader = Self {
            cx,
            source,
            text: source.text(),
            position: 0,
            token_end: 0,
            aliases: Arc::default(),
            spelled_out: Arc::default(),
            type_spellings: Spellings::default(),
            attr_spellings: Spellings::default(),
            stamps: Stamps::new(),
            depth: 0,
            deepest: 0,
            expansion: 0,
            unit: Unit::new(cx),
            scope: Scope::new(source.text().len()),
            early: values::Early::default(),
            labels: regions::Labels::default(),
            region_depth: 0,
            default_dialect: "builtin",
            implicit_terminator: None,
            body: module::Body::default(),
        };
        reader.advance_to(if reader.text.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 });
        reader
    }

    /// Reads all of `text`, which is not part of the context's source, with `read`.
    pub(crate) fn read_fragment<T>(cx: &Context, text: &str, read: fn(&mut Reader<'_>) -> Result<T>) -> Result<T> {
        let source = Source::new("<text>", text.to_owned());
        let mut reader = Reader::new(cx, &source);
        let value = read(&mut reader)?;
        if reader.at_end() { Ok(value) } else { Err(reader.expected("the end of the text")) }
    }

    /// The context that is being filled.
    #[inline]
    pub fn cx(&self) -> &'a Context {
        self.cx
    }

    /// The unit that is being read, to add what the syntax leaves implicit.
    pub fn unit_mut(&mut self) -> &mut Unit {
        &mut self.unit
    }

    /// The offset of the next token, for [`Reader::error_at`] and [`Reader::rewind`].
    #[inline]
    pub fn position(&self) -> usize {
        self.position
    }

    /// Goes back to an earlier [`Reader::position`].
    #[inline]
    pub fn rewind(&mut self, position: usize) {
        self.position = position;
    }

    /// An error at the next token. Making one counts the lines of the file, so never use errors to look ahead.
    #[cold]
    pub fn error(&self, message: impl fmt::Display) -> Diagnostic {
        self.error_at(self.position, message)
    }

    /// An error at an earlier [`Reader::position`].
    #[cold]
    pub fn error_at(&self, position: usize, message: impl fmt::Display) -> Diagnostic {
        Diagnostic::error(self.source.place(position), message)
    }

    /// An error that says `what` should be next.
    #[cold]
    pub fn expected(&self, what: impl fmt::Display) -> Diagnostic {
        if self.at_end() {
            self.error_at(self.token_end, format_args!("expected {what}, but the input ends"))
        } else {
            self.error(format_args!("expected {what}"))
        }
    }

    /// Reads one level of a syntax that nests, within [`MAX_NESTING`]. Types and attributes already count as one each.
    #[inline]
    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.reach_depth(1)?;
        self.depth += 1;
        let result = with_stack(|| read(self));
        self.depth -= 1;
        result
    }

    /// Notes that what is being read goes `levels` deeper than here.
    #[inline]
    pub(super) fn reach_depth(&mut self, levels: u32) -> Result<()> {
        self.deepest = self.deepest.max(self.depth + levels);
        if self.depth + levels > MAX_NESTING {
            return Err(self.error(format_args!("types and attributes nest more than {MAX_NESTING} deep")));
        }
        Ok(())
    }

    /// Runs `read`, and also returns how deep it went.
    #[inline]
    pub(super) fn measuring_depth<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<(T, u32)> {
        let outer = std::mem::replace(&mut self.deepest, self.depth);
        let value = read(self)?;
        let levels = self.deepest - self.depth;
        self.deepest = self.deepest.max(outer);
        Ok((value, levels))
    }
}
