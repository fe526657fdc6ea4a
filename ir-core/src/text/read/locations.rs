//! `loc(...)`, whose aliases may be defined at the end of the file.

use super::Reader;
use super::aliases::{Aliased, Aliases};
use crate::{Attr, AttrData, BlockId, Context, Loc, Location, OpId, Result, Unit};

/// Where the name of an alias stands in the text.
#[derive(Clone, Copy)]
pub(super) struct AliasName {
    start: u32,
    end: u32,
}

/// A location as it was read.
#[derive(Clone, Copy)]
pub(super) struct ReadLoc {
    pub(super) loc: Loc,
    /// It is looked up when the whole file is read.
    pub(super) alias: Option<AliasName>,
}

/// What waits for its alias.
#[derive(Clone, Copy)]
pub(super) struct LateLoc {
    pub(super) name: AliasName,
    pub(super) owner: LocOwner,
}

#[derive(Clone, Copy)]
pub(super) enum LocOwner {
    Op(OpId),
    Argument(BlockId, u32),
}

/// Fills in locations, once every alias is defined.
pub(super) struct Resolver<'a> {
    cx: &'a Context,
    text: &'a [u8],
    aliases: &'a Aliases<'a>,
}

impl Resolver<'_> {
    /// Returns the first name that is not that of a location.
    pub(super) fn resolve(&self, late_locs: &[LateLoc], unit: &mut Unit) -> Option<AliasName> {
        // Most ops have the location of the one before.
        let (mut known, mut written) = (&[][..], None);
        for late in late_locs {
            let name = &self.text[late.name.start as usize..late.name.end as usize];
            if name != known {
                (known, written) = (name, self.location(name));
            }
            match late.owner {
                _ if written.is_none() => return Some(late.name),
                LocOwner::Op(op) => unit.set_written_loc(op, written),
                LocOwner::Argument(block, index) => unit.argument_loc_mut(block, index as usize).written = written,
            }
        }
        None
    }

    fn location(&self, name: &[u8]) -> Option<Attr> {
        match self.aliases.get(name)?.value {
            Aliased::Attr(attr) if matches!(self.cx.attr_data(attr), AttrData::Location(_)) => Some(attr),
            _ => None,
        }
    }
}

impl Reader<'_> {
    /// Reads the `loc(...)` of what started at `start`, if it has one.
    #[inline]
    pub(super) fn trailing_loc(&mut self, start: usize) -> Result<ReadLoc> {
        let mut read = ReadLoc { loc: Loc::at_offset(start), alias: None };
        if self.eat("loc") {
            self.expect("(")?;
            if self.peek() == b'#' {
                let end = self.position + self.peek_alias_name()?.len();
                read.alias = Some(AliasName { start: self.position as u32, end: end as u32 });
                self.advance_to(end);
            } else {
                read.loc.written = Some(self.location()?);
            }
            self.expect(")")?;
        }
        Ok(read)
    }

    pub(super) fn resolver(&self) -> Resolver<'_> {
        Resolver { cx: self.cx, text: self.text, aliases: &self.aliases }
    }

    /// Says what is wrong with the name that a [`Resolver`] returned.
    pub(super) fn refuse_unknown(&mut self, name: Option<AliasName>) -> Result<()> {
        let Some(name) = name else { return Ok(()) };
        self.rewind(name.start as usize);
        self.location().map(drop)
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
