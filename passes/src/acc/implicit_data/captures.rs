//! The variables that a compute construct takes from outside without a clause.

use accolade_dialects::acc::{self, DataEntry, TypeCategory};
use accolade_ir_core::{BlockId, Op, OpId, Unit, Use, ValueId};
use bumpalo::Bump;

use slotmap::SecondaryMap;

use super::named::Named;
use super::visible::Identities;
use crate::List;
use crate::util::edit::value_table;

/// A host variable and its uses in one construct.
pub(super) struct Capture<'a> {
    pub(super) var: ValueId,
    pub(super) category: TypeCategory,
    /// These two are left for the caller to fill in.
    pub(super) name: String,
    pub(super) identities: Identities,
    pub(super) uses: List<'a, Use>,
    /// Whether all uses are `acc.reduction` ops.
    pub(super) only_reduced: bool,
    /// Whether all uses are `acc.private` ops, which never look at its value.
    only_privatized: bool,
}

/// Looks through the constructs of one unit. What it notes names the construct, so the next need not clear it.
pub(super) struct Search<'a> {
    construct: OpId,
    inner_blocks: SecondaryMap<BlockId, OpId>,
    /// For each value from outside, its position in `captures` if it is a variable with no clause.
    seen: SecondaryMap<ValueId, (OpId, Option<usize>)>,
    captures: List<'a, Capture<'a>>,
    named: Named,
    /// The uses of variables that a clause names already, each with that clause's result.
    pub(super) covered: List<'a, (Use, ValueId)>,
}

impl<'a> Search<'a> {
    pub(super) fn new(unit: &Unit, scratch: &'a Bump) -> Self {
        let (construct, inner_blocks) = (OpId::default(), SecondaryMap::with_capacity(15));
        let (captures, covered) = (List::new_in(scratch), List::new_in(scratch));
        Self { construct, inner_blocks, seen: value_table(unit), captures, named: Named::default(), covered }
    }

    /// The variables that need a clause, in the order of their first uses. An op's uses count after those of its
    /// regions.
    pub(super) fn captures(&mut self, construct: Op<'_>) -> List<'a, Capture<'a>> {
        self.construct = construct.id();
        self.visit_regions(construct);
        self.captures.retain(|capture| !capture.only_privatized);
        let none = List::new_in(self.captures.bump());
        std::mem::replace(&mut self.captures, none)
    }

    fn visit_regions(&mut self, holder: Op<'_>) {
        let (unit, mark) = (holder.unit(), self.named.enter(holder));
        let blocks = holder.regions().iter().flat_map(|&region| unit.blocks(region));
        self.inner_blocks.extend(blocks.clone().map(|block| (block, self.construct)));
        for block in blocks {
            for op in unit.ops(block) {
                if !op.regions().is_empty() {
                    self.visit_regions(op);
                }
                for (index, &operand) in op.operands().iter().enumerate() {
                    let is_outside = |home| home != block && self.inner_blocks.get(home) != Some(&self.construct);
                    let is_outside = unit.defining_block(operand).is_some_and(is_outside);
                    if let Some(result) = self.named.result_for(unit, operand, is_outside) {
                        self.covered.push((Use { op: op.id(), index }, result));
                    } else if is_outside {
                        self.note_use(op, index, operand);
                    }
                }
            }
        }
        self.named.leave(mark);
    }

    fn add_capture(&mut self, unit: &Unit, var: ValueId) -> Option<usize> {
        let has_clause = DataEntry::defining(unit, var).is_some();
        let category = if has_clause { None } else { acc::category(unit, var) }?;
        let uses = List::with_capacity_in(4, self.captures.bump());
        let ((name, identities), [only_reduced, only_privatized]) = (Default::default(), [true; 2]);
        self.captures.push(Capture { var, category, name, identities, uses, only_reduced, only_privatized });
        Some(self.captures.len() - 1)
    }

    fn note_use(&mut self, op: Op<'_>, index: usize, var: ValueId) {
        let position = match self.seen.get(var) {
            Some(&(construct, position)) if construct == self.construct => position,
            _ => {
                let position = self.add_capture(op.unit(), var);
                self.seen.insert(var, (self.construct, position));
                position
            }
        };
        if let Some(capture) = position.map(|position| &mut self.captures[position]) {
            capture.uses.push(Use { op: op.id(), index });
            capture.only_reduced &= op.kind() == DataEntry::REDUCTION;
            capture.only_privatized &= op.kind() == DataEntry::PRIVATE;
        }
    }
}
