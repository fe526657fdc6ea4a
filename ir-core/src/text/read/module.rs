//! A whole file, on all cores.
//!
//! The body of a module is cut wherever a line is indented like its first op, and the pieces are read at once. The cuts
//! are only guesses: they hold if each piece ends exactly where the next begins. If they do not, or on any error, the
//! file is read again in one piece, so neither the module nor the error depends on layout or scheduling.

use rayon::prelude::*;

use super::Reader;
use super::cuts::Cuts;
use super::locations::{LateLoc, LocOwner, ReadLoc};
use crate::{
    AttrData, Context, Diagnostic, Loc, Location, MAX_SOURCE_BYTES, Module, Place, RegionId, Registry, Result, Source,
    Unit,
};

/// The state of reading the outermost module's body.
#[derive(Default)]
pub(super) struct Body {
    /// Whether the next region is that body.
    pub(super) is_next: bool,
    may_cut: bool,
    was_cut: bool,
    units: Vec<(Box<Unit>, Vec<LateLoc>)>,
    /// Those of the unit being read.
    late_locs: Vec<LateLoc>,
}

impl Body {
    #[inline]
    pub(super) fn await_alias(&mut self, read: ReadLoc, owner: LocOwner) {
        if let Some(name) = read.alias {
            self.late_locs.push(LateLoc { name, owner });
        }
    }
}

pub(crate) fn read_module(registry: &Registry, source: Source) -> Result<Module> {
    let whole_file = |problem| Err(Diagnostic::error(Place::new(source.name(), 0, 0), problem));
    if source.text().starts_with(b"ML\xefR") {
        return whole_file("this is MLIR bytecode, which is not supported; `fir-opt` or `mlir-opt` prints it as text");
    }
    if source.text().len() > MAX_SOURCE_BYTES {
        return whole_file("the input is larger than 4 GiB");
    }
    let (mut may_cut, mut may_be_wrapped) = (rayon::current_num_threads() > 1, true);
    loop {
        let cx = Context::for_source(registry, source.clone());
        let mut reader = Reader::new(&cx, cx.source());
        reader.body.may_cut = may_cut;
        match reader.file(may_be_wrapped) {
            Ok(Some(module)) => return Ok(module),
            Ok(None) => may_be_wrapped = false,
            Err(_) if reader.body.was_cut => may_cut = false,
            Err(error) => return Err(error),
        }
    }
}

impl Reader<'_> {
    /// `None` if the file starts with a module that turns out not to be its only op.
    fn file(&mut self, may_be_wrapped: bool) -> Result<Option<Module>> {
        self.definitions()?;
        let mut module = if may_be_wrapped
            && ["module", "builtin.module", "\"builtin.module\""].iter().any(|name| self.at(name))
        {
            self.body.is_next = true;
            self.op(self.unit.top_block(), None)?;
            self.definitions()?;
            if !self.at_end() {
                return Ok(None);
            }
            let mut shell = self.unit.take_fitted(0);
            let unknown = self.resolver().resolve(&self.body.late_locs, &mut shell);
            self.refuse_unknown(unknown)?;
            Module { shell, units: Vec::new() }
        } else {
            self.top_level_ops(true)?;
            if !self.at_end() {
                return Err(self.expected("an op"));
            }
            let start = Location::File { name: self.cx.string_attr(self.source.name()), line: 0, column: 0, end: None };
            Module::implicit(self.cx, Loc::from_attr(self.cx.intern_attr(AttrData::Location(start))), Vec::new())
        };
        let (mut units, resolver) = (std::mem::take(&mut self.body.units), self.resolver());
        let unknown = units.par_iter_mut().find_map_first(|(unit, late_locs)| resolver.resolve(late_locs, unit));
        self.refuse_unknown(unknown)?;
        module.units = units.into_iter().map(|(unit, _)| *unit).collect();
        Ok(Some(module))
    }

    /// Reads the aliases and resource sections that are next.
    fn definitions(&mut self) -> Result<()> {
        loop {
            match self.peek() {
                b'#' | b'!' => self.alias_definition()?,
                b'{' if self.at("{-#") => crate::builtin::read_resources(self)?,
                _ => return Ok(()),
            }
        }
    }

    /// Reads the outermost module's region into units, and returns an empty one in its place.
    pub(super) fn module_body(&mut self) -> Result<RegionId> {
        self.expect("{")?;
        if self.peek() == b'^' {
            self.suffix(b'^', "a block")?;
            self.expect(":")?;
        }
        let mut shell = std::mem::replace(&mut self.unit, Unit::new(self.cx));
        self.top_level_ops(false)?;
        self.expect("}")?;
        let region = shell.new_region();
        shell.append_block(region, &[], Loc::UNKNOWN);
        self.unit = shell;
        Ok(region)
    }

    fn top_level_ops(&mut self, with_definitions: bool) -> Result<()> {
        if self.body.may_cut {
            self.read_in_pieces()?;
        }
        let (mark, first) = (self.scope.mark(), self.position);
        loop {
            self.read_units(usize::MAX)?;
            let start = self.position;
            if with_definitions {
                self.definitions()?;
            }
            if self.position == start {
                break;
            }
        }
        self.check_all_defined()?;
        self.scope.leave(mark);
        self.finish_unit(first);
        Ok(())
    }

    /// Reads top-level ops up to `end`. Once one defines or awaits a value, the rest join its unit, which stays open.
    fn read_units(&mut self, end: usize) -> Result<()> {
        while self.position < end && !self.at_end() && !matches!(self.peek(), b'}' | b'{' | b'#' | b'!') {
            let start = self.position;
            self.op(self.unit.top_block(), None)?;
            if self.has_no_names() {
                self.finish_unit(start);
            }
        }
        Ok(())
    }

    fn finish_unit(&mut self, start: usize) {
        self.scope.trim();
        if self.unit.op_count() > 0 {
            let unit = self.unit.take_fitted(self.position - start);
            self.body.units.push((Box::new(unit), std::mem::take(&mut self.body.late_locs)));
        }
    }

    fn read_in_pieces(&mut self) -> Result<()> {
        let Some(cuts) = Cuts::new(self.text, self.position) else { return Ok(()) };
        self.body.was_cut = true;
        let (cx, source, aliases, spelled_out) = (self.cx, self.source, &self.aliases, &self.spelled_out);
        let new_reader =
            || Reader { aliases: aliases.clone(), spelled_out: spelled_out.clone(), ..Reader::new(cx, source) };
        let read_piece = |reader: &mut Reader<'_>, index| {
            let Some((start, end)) = cuts.piece(index) else { return Some((0, Vec::new())) };
            reader.rewind(start);
            let is_read = reader.read_units(end.unwrap_or(usize::MAX)).is_ok() && reader.has_no_names();
            let holds = is_read && end.is_none_or(|end| end == reader.position);
            holds.then(|| (reader.position, std::mem::take(&mut reader.body.units)))
        };
        // A bridge gives each thread one reader, so that it learns each spelling once.
        let pieces: Option<Vec<_>> = (0..cuts.count()).par_bridge().map_init(new_reader, read_piece).collect();
        let mut pieces = pieces.ok_or_else(|| self.error("the cuts do not hold"))?;
        pieces.sort_by_key(|&(end, _)| end);
        self.advance_to(pieces.last().map_or(self.position, |&(end, _)| end));
        self.body.units.extend(pieces.into_iter().flat_map(|(_, units)| units));
        Ok(())
    }
}
