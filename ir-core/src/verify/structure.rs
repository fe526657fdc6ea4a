//! Blocks, branches and dominance, in one walk.
//!
//! Blocks are visited down their dominator tree, and a value is visible from its definition to the end of that block's
//! subtree, so checking an operand is one look-up.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::declared::{check_parent, check_parts};
use crate::dominance::dominator_tree;
use crate::limits::with_stack;
use crate::schema::Branch;
use crate::unit::row_of;
use crate::{BlockId, Diagnostic, Op, RegionId, Result, Symbols, Traits, Unit, ValueId};

/// What need not be checked again.
#[derive(Clone, Copy)]
pub(super) enum Trust<'f> {
    /// The parts of the ops of each form that is marked here, as all threads mark those that pass.
    Forms(&'f [AtomicBool]),
    /// The parts of the ops that have them as they were read, and all rules of those that were not moved or changed at
    /// all, and hold and end no block.
    Unedited,
}

pub(super) struct Verifier<'f> {
    trust: Trust<'f>,
    /// For each value that is visible, the level of isolation at which it was defined; zero for the others.
    levels: Vec<u32>,
    /// The rows of the visible values, in order of definition.
    visible: Vec<u32>,
    level: u32,
}

impl<'f> Verifier<'f> {
    pub(super) fn new(trust: Trust<'f>) -> Self {
        Self { trust, levels: Vec::new(), visible: Vec::new(), level: 0 }
    }

    pub(super) fn unit<'a>(&mut self, unit: &'a Unit, symbols: &Symbols<'a>) -> Result<()> {
        unit.prefetch_contents();
        self.levels.clear();
        self.levels.resize(unit.value_rows(), 0);
        self.visible.clear();
        self.level = 1;
        self.define_all(unit, unit.top_block());
        self.block(unit, unit.top_block(), symbols)
    }

    #[inline(always)]
    fn define(&mut self, values: &[ValueId]) {
        for &value in values {
            if std::mem::replace(&mut self.levels[row_of(value)], self.level) == 0 {
                self.visible.push(row_of(value) as u32);
            }
        }
    }

    fn define_all(&mut self, unit: &Unit, block: BlockId) {
        self.define(unit.arguments(block));
        unit.ops(block).for_each(|op| self.define(op.results()));
    }

    fn forget_after(&mut self, mark: usize) {
        self.visible.drain(mark..).for_each(|row| self.levels[row as usize] = 0);
    }

    fn block<'a>(&mut self, unit: &'a Unit, block: BlockId, symbols: &Symbols<'a>) -> Result<()> {
        self.define(unit.arguments(block));
        for op in unit.ops(block) {
            if let Some(index) = op.operands().iter().position(|&value| self.levels[row_of(value)] != self.level) {
                return Err(self.invisible_operand(op, index));
            }
            let spec = op.kind().spec();
            let shapes_flow = !op.is_flat() || op.has(Traits::TERMINATOR);
            let is_new = self.parts(op)?;
            if shapes_flow || ((spec.verify.is_some() || !spec.parents.is_empty()) && (is_new || op.next().is_none())) {
                self.surroundings(op, block, symbols)?;
            }
            self.define(op.results());
        }
        Ok(())
    }

    /// Checks the op's parts unless they are trusted, and says whether its other rules may be unchecked.
    #[inline(always)]
    fn parts(&self, op: Op<'_>) -> Result<bool> {
        match (self.trust, op.form()) {
            (Trust::Unedited, _) if !op.is_edited() => return Ok(false),
            (Trust::Unedited, Some(_)) => {}
            (Trust::Forms(passed), Some(form)) if passed[form.index()].load(Relaxed) => {
                debug_assert!(check_parts(op).is_ok(), "the `verify_parts` of {op:?} looks at more than its parts");
            }
            (Trust::Forms(passed), Some(form)) => {
                check_parts(op).map(|()| passed[form.index()].store(true, Relaxed))?
            }
            (_, None) => check_parts(op)?,
        }
        Ok(true)
    }

    #[inline(never)]
    fn surroundings<'a>(&mut self, op: Op<'a>, block: BlockId, symbols: &Symbols<'a>) -> Result<()> {
        check_parent(op)?;
        if op.has(Traits::TERMINATOR) || !op.successors().is_empty() {
            check_terminator(op, block)?;
        }
        if !op.regions().is_empty() {
            with_stack(|| self.regions(op, symbols))?;
        }
        op.kind().spec().verify.map_or(Ok(()), |verify| verify(op, symbols))
    }

    #[cold]
    fn invisible_operand(&self, op: Op<'_>, index: usize) -> Diagnostic {
        let value = op.operands()[index];
        let problem = match self.levels[row_of(value)] {
            0 => "is not dominated by its definition",
            _ => "is defined outside an op whose regions are isolated",
        };
        let definition = op.cx().place(op.unit().value_loc(value));
        op.error(format_args!("operand {index} {problem}")).with_note(definition, "it is defined here")
    }

    fn regions<'a>(&mut self, op: Op<'a>, symbols: &Symbols<'a>) -> Result<()> {
        let is_table = op.has(Traits::SYMBOL_TABLE) || (op.is_unknown() && op.name().ends_with("module"));
        let own = is_table.then(|| Symbols::inside(op));
        if let Some(clash) = own.iter().flat_map(super::clashes).next() {
            return Err(clash);
        }
        let isolation = u32::from(op.has(Traits::ISOLATED));
        self.level += isolation;
        for &region in op.regions() {
            check_blocks(op, region)?;
            let mark = self.visible.len();
            self.region(op, region, own.as_ref().unwrap_or(symbols))?;
            self.forget_after(mark);
        }
        self.level -= isolation;
        Ok(())
    }

    fn region<'a>(&mut self, op: Op<'a>, region: RegionId, symbols: &Symbols<'a>) -> Result<()> {
        let unit = op.unit();
        if let Some(block) = unit.only_block(region) {
            if op.has(Traits::GRAPH_REGIONS) || op.is_unknown() {
                self.define_all(unit, block);
            }
            return self.block(unit, block, symbols);
        }
        let tree = dominator_tree(unit, region);
        let mut marks = vec![self.visible.len()];
        for &(block, depth) in &tree {
            marks.truncate(depth + 1);
            self.forget_after(marks[depth]);
            self.block(unit, block, symbols)?;
            marks.push(self.visible.len());
        }
        if tree.len() == unit.blocks(region).count() {
            return Ok(());
        }
        // Code that never runs may use any value of its region.
        let reachable: foldhash::HashSet<_> = tree.iter().map(|&(block, _)| block).collect();
        unit.blocks(region).for_each(|block| self.define_all(unit, block));
        unit.blocks(region)
            .filter(|block| !reachable.contains(block))
            .try_for_each(|block| self.block(unit, block, symbols))
    }
}

fn check_blocks(op: Op<'_>, region: RegionId) -> Result<()> {
    let unit = op.unit();
    let is_single = unit.only_block(region).is_some();
    if !is_single
        && unit.entry_block(region).is_some()
        && (op.has(Traits::SINGLE_BLOCK) || op.has(Traits::GRAPH_REGIONS))
    {
        return Err(op.error("cannot have more than one block in a region"));
    }
    if is_single && (op.has(Traits::NO_TERMINATOR) || op.is_unknown()) {
        return Ok(());
    }
    for block in unit.blocks(region) {
        let Some(last) = unit.ops(block).next_back() else { return Err(op.error("has a block with no terminator")) };
        last.ensure(last.has(Traits::TERMINATOR) || last.is_unknown(), "ends a block, but is no terminator")?;
        if let Some(name) = op.kind().spec().implicit_terminator {
            op.ensure(last.name() == name, format_args!("needs `{name}` at the end of each region"))?;
        }
    }
    Ok(())
}

fn check_terminator(op: Op<'_>, block: BlockId) -> Result<()> {
    let unit = op.unit();
    op.ensure(op.next().is_none(), "must be the last op of its block")?;
    let region = unit.block_region(block);
    for (index, &successor) in op.successors().iter().enumerate() {
        op.ensure(unit.block_region(successor) == region, "branches to a block of another region")?;
        op.ensure(
            region.and_then(|region| unit.entry_block(region)) != Some(successor),
            "branches to the first block of its region",
        )?;
        if let Some(branch) = op.interface::<Branch>() {
            let (passed, taken) = ((branch.successor_operands)(op, index), unit.arguments(successor));
            let agree = passed.iter().map(|&value| unit.ty(value)).eq(taken.iter().map(|&value| unit.ty(value)));
            op.ensure(agree, format_args!("passes values that do not match the arguments of successor {index}"))?;
        }
    }
    Ok(())
}
