//! `loc(...)`, whose aliases may be defined at the end of the file.

use super::Reader;
use super::aliases::Aliased;
use crate::{Attr, AttrData, BlockId, Loc, Location, OpId, Result, Unit};

/// A location as it was read.
#[derive(Clone, Copy)]
pub(super) struct ReadLoc {
    pub(super) loc: Loc,
    /// Where the name of an alias stands that is not defined yet.
    pub(super) late_alias: Option<usize>,
}

/// What waits for an alias that is defined later.
#[derive(Clone, Copy)]
pub(super) struct LateLoc {
    pub(super) position: usize,
    pub(super) owner: LocOwner,
}

#[derive(Clone, Copy)]
pub(super) enum LocOwner {
    Op(OpId),
    Argument(BlockId, u32),
}

impl Reader<'_> {
    /// Reads the `loc(...)` of what started at `start`, if it has one.
    #[inline]
    pub(super) fn trailing_loc(&mut self, start: usize) -> Result<ReadLoc> {
        let mut read = ReadLoc { loc: Loc::at_offset(start), late_alias: None };
        if self.eat("loc") {
            self.expect("(")?;
            let name = if self.peek() == b'#' { self.peek_alias_name()? } else { &[] };
            if name.is_empty() || self.aliases.contains_key(name) {
                read.loc.written = Some(self.location()?);
            } else {
                read.late_alias = Some(self.position);
                self.advance_to(self.position + name.len());
            }
            self.expect(")")?;
        }
        Ok(read)
    }

    /// Fills in a location that waited for its alias.
    pub(super) fn resolve(&mut self, late: LateLoc, unit: &mut Unit) -> Result<()> {
        self.rewind(late.position);
        let written = Some(self.location()?);
        match late.owner {
            LocOwner::Op(op) => unit.set_written_loc(op, written),
            LocOwner::Argument(block, index) => unit.argument_loc_mut(block, index as usize).written = written,
        }
        Ok(())
    }

    /// Reads what stands between the parentheses of `loc(...)`.
    pub(super) fn location(&mut self) -> Result<Attr> {
        let start = self.position;
        if self.peek() == b'#' {
            return match self.use_alias(self.peek_alias_name()?)? {
                Aliased::Attr(attr) if matches!(self.cx.attr_data(attr), AttrData::Location(_)) => Ok(attr),
                _ => Err(self.error_at(start, "this alias is not a location")),
            };
        }
        let location = if self.peek() == b'"' {
            self.named_location()?
        } else if self.eat("callsite") {
            self.enclosed("(", ")", |r| {
                let callee = r.nested(Self::location)?;
                r.expect("at")?;
                Ok(Location::CallSite { callee, caller: r.nested(Self::location)? })
            })?
        } else if self.eat("fused") {
            return self.nested(Self::fused_location);
        } else if self.eat("unknown") {
            Location::Unknown
        } else {
            return Err(self.expected("a location"));
        };
        Ok(self.cx.intern_attr(AttrData::Location(location)))
    }

    fn named_location(&mut self) -> Result<Location> {
        let name = self.cx.bytes_attr(&self.string()?);
        if self.at("(") {
            return Ok(Location::Name { name, child: self.enclosed("(", ")", |r| r.nested(Self::location))? });
        }
        if !self.eat(":") {
            return Ok(Location::Name { name, child: Attr::UNKNOWN_LOCATION });
        }
        let line = self.integer()?;
        let column = if self.eat(":") { self.integer()? } else { 0 };
        let mut end = None;
        if self.eat("to") {
            let end_line = if self.at(":") { line } else { self.integer()? };
            self.expect(":")?;
            end = Some((end_line, self.integer()?)).filter(|&end| end != (line, column));
        }
        Ok(Location::File { name, line, column, end })
    }

    /// As in LLVM, parts with the same metadata are merged in, and unknown and repeated ones dropped.
    fn fused_location(&mut self) -> Result<Attr> {
        let metadata = if self.at("<") { Some(self.enclosed("<", ">", Self::attr)?) } else { None };
        let mut parts = Vec::new();
        for part in self.list("[", "]", Self::location)? {
            match self.cx.attr_data(part) {
                AttrData::Location(Location::Fused { parts: inner, metadata: same }) if *same == metadata => {
                    parts.extend(inner)
                }
                _ => parts.push(part),
            }
        }
        let mut seen = foldhash::HashSet::from_iter([Attr::UNKNOWN_LOCATION]);
        parts.retain(|&part| seen.insert(part));
        if parts.is_empty() {
            parts.push(Attr::UNKNOWN_LOCATION);
        }
        Ok(match parts[..] {
            [only] if metadata.is_none() => only,
            _ => self.cx.intern_attr(AttrData::Location(Location::Fused { parts: parts.into(), metadata })),
        })
    }
}
