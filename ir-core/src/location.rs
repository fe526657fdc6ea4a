//! Where ops come from.

use crate::{Attr, AttrData, Context, Place};

/// The origin of an op or block argument: its place in the MLIR text, and the `loc(...)` written there, if any.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Loc {
    /// Turned into a line and column only on demand, so that reading never counts lines.
    pub(crate) offset: u32,
    pub(crate) written: Option<Attr>,
}

impl Loc {
    const NO_OFFSET: u32 = u32::MAX;

    /// No origin.
    pub const UNKNOWN: Self = Self { offset: Self::NO_OFFSET, written: None };

    /// The origin that a [`Location`] attribute describes.
    pub fn from_attr(location: Attr) -> Self {
        Self { offset: Self::NO_OFFSET, written: Some(location) }
    }

    pub(crate) fn at_offset(offset: usize) -> Self {
        Self { offset: offset as u32, written: None }
    }

    fn offset(self) -> Option<usize> {
        (self.offset != Self::NO_OFFSET).then_some(self.offset as usize)
    }
}

/// The contents of `loc(...)`. Names are string attributes, and children are location attributes.
#[derive(Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are the parts of each variant's spelling")]
pub enum Location {
    /// `unknown`.
    Unknown,
    /// `"file":line:column`, or a range up to the line and column of `end`.
    File { name: Attr, line: u32, column: u32, end: Option<(u32, u32)> },
    /// `"name"(child)`.
    Name { name: Attr, child: Attr },
    /// `callsite(callee at caller)`.
    CallSite { callee: Attr, caller: Attr },
    /// `fused<metadata>[parts]`.
    Fused { parts: Box<[Attr]>, metadata: Option<Attr> },
}

impl Context {
    /// `loc` as a [`Location`] attribute.
    pub fn location_attr(&self, loc: Loc) -> Attr {
        match (loc.written, loc.offset()) {
            (Some(written), _) => written,
            (None, None) => Attr::UNKNOWN_LOCATION,
            (None, Some(offset)) => {
                let (line, column) = self.source().line_and_column(offset);
                let name = self.string_attr(self.source().name());
                self.intern_attr(AttrData::Location(Location::File { name, line, column, end: None }))
            }
        }
    }

    /// Where to report something about `loc`: the first file position that it names, else its place in the MLIR text.
    pub fn place(&self, loc: Loc) -> Place {
        let written = loc.written.and_then(|location| self.first_file_position(location));
        let in_text = || loc.offset().map(|offset| self.source().place(offset));
        written.or_else(in_text).unwrap_or_else(|| Place::new(self.source().name(), 0, 0))
    }

    fn first_file_position(&self, location: Attr) -> Option<Place> {
        let mut pending = vec![location];
        while let Some(location) = pending.pop() {
            match self.attr_data(location) {
                AttrData::Location(Location::File { name, line, column, .. }) => {
                    return Some(Place::new(String::from_utf8_lossy(self.as_bytes(*name)?), *line, *column));
                }
                AttrData::Location(Location::Name { child, .. }) => pending.push(*child),
                AttrData::Location(Location::CallSite { callee, caller }) => pending.extend([caller, callee]),
                AttrData::Location(Location::Fused { parts, .. }) => pending.extend(parts.iter().rev()),
                _ => {}
            }
        }
        None
    }
}
