//! Regions, blocks and their arguments.

use foldhash::HashMap;

use super::Reader;
use super::locations::{LocOwner, ReadLoc};
use super::scope::Key;
use super::tokens::ascii;
use crate::limits::with_stack;
use crate::{BlockId, Loc, MAX_NESTING, OpState, Point, RegionId, Result, Type};

/// An argument of a region's first block, which an op's syntax names before the region.
#[derive(Clone, Copy)]
pub struct Argument {
    name: Key,
    position: usize,
    loc: ReadLoc,
    /// Its type.
    pub ty: Type,
}

/// The labels of the region that is being read, each with where it was first named.
pub(super) type Labels<'a> = HashMap<&'a [u8], (BlockId, usize)>;

impl<'a> Reader<'a> {
    /// Reads `%name`, for an argument of type `ty`.
    pub fn argument_name(&mut self, ty: Type) -> Result<Argument> {
        let position = self.position;
        let name = self.value_name("an argument, as in `%name`")?;
        Ok(Argument { name, position, loc: ReadLoc { loc: Loc::at_offset(position), alias: None }, ty })
    }

    /// Reads the `loc(...)` of an argument, if that is next.
    pub fn argument_loc(&mut self, argument: &mut Argument) -> Result<()> {
        argument.loc = self.trailing_loc(argument.position)?;
        Ok(())
    }

    /// Reads `%name: type`, and its location if it has one.
    pub fn argument(&mut self) -> Result<Argument> {
        let mut argument = self.argument_name(Type::NONE)?;
        self.expect(":")?;
        argument.ty = self.ty()?;
        self.argument_loc(&mut argument)?;
        Ok(argument)
    }

    /// Reads `^label`.
    pub fn successor(&mut self) -> Result<BlockId> {
        let (position, name) = (self.position, self.suffix(b'^', "a block, as in `^name`")?);
        if self.region_depth == 0 {
            return Err(self.error_at(position, "a top-level op cannot branch"));
        }
        Ok(self.labels.entry(name).or_insert_with(|| (self.unit.new_block(), position)).0)
    }

    /// Reads `{ ... }`, whose first block gets `arguments`, and the op's implicit terminator if it lacks one.
    pub fn region(&mut self, arguments: &[Argument]) -> Result<RegionId> {
        if std::mem::take(&mut self.body.is_next) {
            return self.module_body();
        }
        if self.region_depth >= MAX_NESTING {
            return Err(self.error(format_args!("regions nest more than {MAX_NESTING} deep")));
        }
        let (start, terminator) = (self.position, self.implicit_terminator);
        let (labels, mark) = (std::mem::take(&mut self.labels), self.scope.mark());
        self.region_depth += 1;
        let region = with_stack(|| self.blocks(arguments))?;
        self.region_depth -= 1;
        self.scope.leave(mark);
        let labels = std::mem::replace(&mut self.labels, labels);
        let missing = labels.iter().filter(|(_, (block, _))| self.unit.block_region(*block).is_none());
        if let Some((name, &(_, position))) = missing.min_by_key(|(_, (_, position))| position) {
            return Err(
                self.error_at(position, format_args!("the block `^{}` is not defined in this region", ascii(name)))
            );
        }
        if let Some(kind) = terminator.and_then(|name| self.cx.registry().op(name)) {
            let loc = Loc::at_offset(start);
            let block = self.unit.blocks(region).last().unwrap_or_else(|| self.unit.append_block(region, &[], loc));
            if !self.unit.ops(block).next_back().is_some_and(|last| last.has(crate::Traits::TERMINATOR)) {
                let op = self.unit.insert(Point::End(block), OpState::new(kind).loc(loc));
                crate::verify::check_shape(self.unit.op(op))?;
            }
        }
        Ok(region)
    }

    fn blocks(&mut self, arguments: &[Argument]) -> Result<RegionId> {
        self.expect("{")?;
        let region = self.unit.new_region();
        if self.peek() == b'^' && !arguments.is_empty() {
            return Err(self.error("a block whose arguments the op names cannot have a label"));
        }
        if !(arguments.is_empty() && matches!(self.peek(), b'^' | b'}')) {
            let entry = self.unit.append_block(region, &[], Loc::UNKNOWN);
            arguments.iter().try_for_each(|&argument| self.define_argument(entry, argument))?;
            self.block_ops(entry)?;
        }
        while self.peek() == b'^' {
            let (start, block) = (self.position, self.successor()?);
            if self.unit.block_region(block).is_some() {
                return Err(self.error_at(start, "this block is defined twice"));
            }
            self.unit.move_block(block, region, None);
            if self.at("(") {
                self.each("(", ")", |r| r.argument().and_then(|argument| r.define_argument(block, argument)))?;
            }
            self.expect(":")?;
            self.block_ops(block)?;
        }
        self.expect("}")?;
        Ok(region)
    }

    fn define_argument(&mut self, block: BlockId, argument: Argument) -> Result<()> {
        let index = self.unit.arguments(block).len() as u32;
        let value = self.unit.add_argument(block, argument.ty, argument.loc.loc);
        self.body.await_alias(argument.loc, LocOwner::Argument(block, index));
        self.define(argument.name, argument.position, &mut [value])
    }
}
