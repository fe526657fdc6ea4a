//! Blocks, branches and dominance, in one walk.
//!
//! Blocks are visited down their dominator tree, and each is open until the end of its subtree. A value is visible if
//! its block is open and has got past it, so checking an operand takes constant time.

use super::declared::{check_parent, minds_surroundings};
use crate::dominance::dominator_tree;
use crate::limits::with_stack;
use crate::schema::Branch;
use crate::text::recall::Verdicts;
use crate::{BlockId, Diagnostic, Op, RegionId, Result, Symbols, Traits, Unit, ValueId};

/// Which values of a block are visible.
#[derive(Clone, Copy, Default)]
struct Sight {
    /// The level of isolation at which the block was opened; zero if it is closed.
    level: u32,
    flow: Flow,
}

/// Whether the ops of a block can use only the results of earlier ones.
#[derive(Clone, Copy, Default, PartialEq)]
enum Flow {
    #[default]
    Sequence,
    Graph,
}

pub(super) struct Verifier<'f> {
    verdicts: Verdicts<'f>,
    /// Whether to trust the parts of the ops that were not moved or changed, and all their rules if they hold and end
    /// no block.
    only_edited: bool,
    /// By the row of each block.
    sights: Vec<Sight>,
    /// The rows of the open blocks, in the order in which they were opened.
    open: Vec<usize>,
    level: u32,
    /// By row, whether each op has been left behind.
    is_behind: Vec<bool>,
}

impl<'f> Verifier<'f> {
    pub(super) fn new(verdicts: Verdicts<'f>, only_edited: bool) -> Self {
        Self { verdicts, only_edited, sights: Vec::new(), open: Vec::new(), level: 0, is_behind: Vec::new() }
    }

    pub(super) fn unit<'a>(&mut self, unit: &'a Unit, symbols: &Symbols<'a>) -> Result<()> {
        self.sights.clear();
        self.sights.resize(unit.block_rows(), Sight::default());
        self.is_behind.clear();
        self.is_behind.resize(unit.op_rows(), false);
        self.open.clear();
        self.level = 1;
        self.block(unit, unit.top_block(), Flow::Graph, symbols)
    }

    fn open(&mut self, unit: &Unit, block: BlockId, flow: Flow) {
        let row = unit.block_row(block);
        self.sights[row] = Sight { level: self.level, flow };
        self.open.push(row);
    }

    fn close_after(&mut self, mark: usize) {
        self.open.drain(mark..).for_each(|row| self.sights[row].level = 0);
    }

    fn block<'a>(&mut self, unit: &'a Unit, block: BlockId, flow: Flow, symbols: &Symbols<'a>) -> Result<()> {
        self.open(unit, block, flow);
        for op in unit.ops(block) {
            if op.is_edited() || unit.doubts_dominance() {
                self.operands(op)?;
            } else {
                debug_assert!(self.operands(op).is_ok(), "the dominance of {op:?} should have been doubted");
            }
            if !self.is_settled(op) {
                self.op(op, block, symbols)?;
            } else {
                debug_assert!(self.op(op, block, symbols).is_ok(), "{op:?} is not settled");
            }
            self.is_behind[op.row()] = true;
        }
        Ok(())
    }

    /// Whether the op is known to keep all rules but dominance, without a look at its kind.
    #[inline]
    fn is_settled(&self, op: Op<'_>) -> bool {
        if !self.only_edited {
            return self.verdicts.settles(op);
        }
        // An op that was put after a terminator counts as edited.
        op.is_flat() && !op.is_edited() && op.next().is_some_and(|next| !next.is_edited())
    }

    #[inline(never)]
    fn op<'a>(&mut self, op: Op<'a>, block: BlockId, symbols: &Symbols<'a>) -> Result<()> {
        let is_new = op.is_edited() || !self.only_edited;
        if is_new {
            self.verdicts.check(op)?;
        }
        let shapes_flow = !op.is_flat() || op.has(Traits::TERMINATOR);
        if shapes_flow || ((is_new || op.next().is_none()) && minds_surroundings(op)) {
            self.surroundings(op, block, symbols)?;
        }
        Ok(())
    }

    /// The level of isolation at which `value` is visible, or zero.
    #[inline]
    fn level_of(&self, unit: &Unit, value: ValueId) -> u32 {
        let Some((block, op)) = unit.defining_rows(value) else { return 0 };
        let Sight { level, flow } = self.sights[block];
        if op.is_none_or(|op| self.is_behind[op]) || flow == Flow::Graph { level } else { 0 }
    }

    #[inline]
    fn operands(&self, op: Op<'_>) -> Result<()> {
        let invisible = op.operands().iter().position(|&value| self.level_of(op.unit(), value) != self.level);
        invisible.map_or(Ok(()), |index| Err(self.invisible_operand(op, index)))
    }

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
        let problem = match self.level_of(op.unit(), value) {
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
            let mark = self.open.len();
            self.region(op, region, own.as_ref().unwrap_or(symbols))?;
            self.close_after(mark);
        }
        self.level -= isolation;
        Ok(())
    }

    fn region<'a>(&mut self, op: Op<'a>, region: RegionId, symbols: &Symbols<'a>) -> Result<()> {
        let unit = op.unit();
        if let Some(block) = unit.only_block(region) {
            let is_graph = op.has(Traits::GRAPH_REGIONS) || op.is_unknown();
            return self.block(unit, block, if is_graph { Flow::Graph } else { Flow::Sequence }, symbols);
        }
        let tree = dominator_tree(unit, region);
        let mut marks = vec![self.open.len()];
        for &(block, depth) in &tree {
            marks.truncate(depth + 1);
            self.close_after(marks[depth]);
            self.block(unit, block, Flow::Sequence, symbols)?;
            marks.push(self.open.len());
        }
        if tree.len() == unit.blocks(region).count() {
            return Ok(());
        }
        // Code that never runs may use any value of its region.
        let reachable: crate::IdSet<_> = tree.iter().map(|&(block, _)| block).collect();
        unit.blocks(region).for_each(|block| self.open(unit, block, Flow::Graph));
        unit.blocks(region)
            .filter(|&block| !reachable.contains(block))
            .try_for_each(|block| self.block(unit, block, Flow::Graph, symbols))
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
