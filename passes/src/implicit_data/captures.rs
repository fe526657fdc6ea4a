//! The variables that a compute construct takes from outside without a clause.

use accolade_dialects::acc::{self, DataEntry, TypeCategory};
use accolade_ir_core::{BlockId, Op, Use, ValueId};
use bumpalo::Bump;
use bumpalo::collections::Vec as BumpVec;
use foldhash::{HashMap, HashMapExt, HashSet};

/// A host variable and its uses in one construct.
pub(super) struct Capture<'a> {
    pub(super) var: ValueId,
    pub(super) category: TypeCategory,
    pub(super) uses: BumpVec<'a, Use>,
    /// Whether all uses are `acc.reduction` ops.
    pub(super) only_reduced: bool,
    /// Whether all uses are `acc.private` ops, which never look at its value.
    only_privatized: bool,
}

/// The variables that need a clause, in the order of their first uses. An op's uses count after those of its regions.
pub(super) fn captures<'a>(construct: Op<'_>, scratch: &'a Bump) -> BumpVec<'a, Capture<'a>> {
    let mut search = Search {
        inner_blocks: HashSet::default(),
        seen: HashMap::with_capacity(28),
        captures: BumpVec::new_in(scratch),
    };
    search.visit_regions(construct);
    search.captures.retain(|capture| !capture.only_privatized);
    search.captures
}

struct Search<'a> {
    inner_blocks: HashSet<BlockId>,
    /// For each value from outside, its position in `captures` if it is a variable with no clause.
    seen: HashMap<ValueId, Option<usize>>,
    captures: BumpVec<'a, Capture<'a>>,
}

impl Search<'_> {
    fn visit_regions(&mut self, holder: Op<'_>) {
        let unit = holder.unit();
        let blocks = holder.regions().iter().flat_map(|&region| unit.blocks(region));
        self.inner_blocks.extend(blocks.clone());
        for block in blocks {
            for op in unit.ops(block) {
                if !op.regions().is_empty() {
                    self.visit_regions(op);
                }
                for (index, &operand) in op.operands().iter().enumerate() {
                    if unit
                        .defining_block(operand)
                        .is_some_and(|home| home != block && !self.inner_blocks.contains(&home))
                    {
                        self.note_use(op, index, operand);
                    }
                }
            }
        }
    }

    fn note_use(&mut self, op: Op<'_>, index: usize, var: ValueId) {
        let position = *self.seen.entry(var).or_insert_with(|| {
            let has_clause = DataEntry::defining(op.unit(), var).is_some();
            let category = if has_clause { None } else { acc::category(op.unit(), var) }?;
            self.captures.push(Capture {
                var,
                category,
                uses: BumpVec::new_in(self.captures.bump()),
                only_reduced: true,
                only_privatized: true,
            });
            Some(self.captures.len() - 1)
        });
        if let Some(capture) = position.map(|position| &mut self.captures[position]) {
            capture.uses.push(Use { op: op.id(), index });
            capture.only_reduced &= op.kind() == DataEntry::REDUCTION;
            capture.only_privatized &= op.kind() == DataEntry::PRIVATE;
        }
    }
}
