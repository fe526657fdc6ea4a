//! The order of a construct's data clauses. A whole variable goes before its parts, because a member can only attach to
//! storage that is on the device already; the exits come in the reverse order.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use accolade_dialects::acc::{self, Compute, DataEntry, Derivation};
use accolade_ir_core::{Builder, Op, OpId, Point, SparseMap, Unit, ValueId};

/// A range of numbers for each of some variables, which holds the ranges of its parts and starts before them.
pub(super) struct Nesting(SparseMap<ValueId, Range<usize>>);

impl Nesting {
    pub(super) fn of(unit: &Unit, vars: impl Iterator<Item = ValueId>) -> Self {
        // Each value with its whole, which is earlier in the list. A circle is cut where it closes.
        let (mut links, mut ranges) = (Vec::new(), SparseMap::default());
        for var in vars {
            let (known, mut next) = (links.len(), Some(var));
            while let Some(part) = next.filter(|&part| !ranges.contains_key(part)) {
                ranges.insert(part, 0..1);
                next = acc::derivation(unit, part).map(Derivation::source);
                links.push((part, next));
            }
            if links[known..].iter().any(|&(part, _)| Some(part) == next) {
                links.last_mut().expect("it has the circle").1 = None;
            }
            links[known..].reverse();
        }
        // First each gets its place within its whole, and then that of the whole is added.
        let mut total = 0;
        for &(part, whole) in links.iter().rev() {
            let size = ranges[part].len();
            let end = whole.map_or(&mut total, |whole| &mut ranges[whole].end);
            *end += size;
            ranges[part] = *end - size..*end;
        }
        for (part, whole) in links {
            let base = whole.map_or(0, |whole| ranges[whole].start);
            ranges[part] = base + ranges[part].start..base + ranges[part].end;
        }
        Self(ranges)
    }
}

/// Where a clause stands: with the clause of which number, then wholes before parts, then the newest first.
type Rank = (usize, usize, Reverse<usize>);

/// The data clauses of one construct. A new one stands with the first that names its variable or a part of it.
pub(super) struct ClauseOrder<'a> {
    construct: OpId,
    nesting: &'a Nesting,
    clauses: BTreeMap<Rank, ValueId>,
    /// How many of `clauses` the construct had at first.
    explicit: usize,
    /// For each variable that may get a clause, the nearest such variable that it is a part of.
    wholes: SparseMap<ValueId, ValueId>,
    /// For each of them, the number of the first clause that names it or a part of it.
    firsts: SparseMap<ValueId, usize>,
}

/// The variable of each data clause of `construct`.
pub(super) fn named_variables(construct: Op<'_>) -> impl Iterator<Item = ValueId> {
    let variable = move |&acc_var| DataEntry::defining(construct.unit(), acc_var).map_or(acc_var, DataEntry::var);
    acc::data_operands(construct).iter().map(variable)
}

impl<'a> ClauseOrder<'a> {
    /// `nesting` must cover the [`named_variables`], and the `candidates` for new clauses.
    pub(super) fn new(construct: Op<'_>, candidates: impl Iterator<Item = ValueId>, nesting: &'a Nesting) -> Self {
        let mut vars: Vec<_> = named_variables(construct).chain(candidates).collect();
        vars.sort_unstable_by_key(|&var| nesting.0[var].start);
        vars.dedup();
        let (mut wholes, mut open) = (SparseMap::default(), Vec::new());
        for var in vars {
            while open.pop_if(|whole| nesting.0[*whole].end <= nesting.0[var].start).is_some() {}
            wholes.extend(open.last().map(|&whole| (var, whole)));
            open.push(var);
        }
        let (operands, (clauses, firsts)) = (acc::data_operands(construct), Default::default());
        let mut order = Self { construct: construct.id(), nesting, clauses, explicit: operands.len(), wholes, firsts };
        named_variables(construct).zip(operands).for_each(|(var, &acc_var)| order.insert(var, acc_var));
        order
    }

    /// That of the next clause, if it is on `var`.
    fn rank(&self, var: ValueId) -> Rank {
        let number = self.clauses.len();
        let first = self.firsts.get(var).filter(|_| number >= self.explicit);
        (*first.unwrap_or(&number), self.nesting.0[var].start, Reverse(number))
    }

    /// Where the entry op of a new clause goes: before that of any part of `var`, if its operands are defined there.
    pub(super) fn point_for(&self, unit: &Unit, var: ValueId, bounds: &[ValueId]) -> Point {
        let block = unit.op(self.construct).block();
        let precedes = |value: ValueId, part: Op<'_>| {
            unit.defining_op(value).is_none_or(|op| op.block() != block || unit.is_before(op.id(), part.id()))
        };
        let part = self.clauses.range(self.rank(var)..).next().and_then(|(_, &part)| unit.defining_op(part));
        let part = part.filter(|&part| part.block() == block && bounds.iter().all(|&bounds| precedes(bounds, part)));
        Point::Before(part.map_or(self.construct, Op::id))
    }

    /// Takes in the result of a clause on `var`.
    pub(super) fn insert(&mut self, var: ValueId, acc_var: ValueId) {
        let (number, mut next) = (self.clauses.len(), Some(var));
        self.clauses.insert(self.rank(var), acc_var);
        while let Some(whole) = next.filter(|&whole| !self.firsts.contains_key(whole)) {
            self.firsts.insert(whole, number);
            next = self.wholes.get(whole).copied();
        }
    }

    /// Inserts the exit ops of the new clauses, and gives the construct all clauses as operands.
    pub(super) fn finish(self, b: &mut Builder<'_>) {
        b.move_to(Point::After(self.construct));
        let (block, mut later_explicit) = (b.block(), None);
        for (&(.., Reverse(number)), &acc_var) in self.clauses.iter().rev() {
            if number >= self.explicit {
                // After a new clause, the builder already stands behind its exit.
                let later = later_explicit.and_then(|later| DataEntry::defining(b, later));
                let exit = later.and_then(|later| later.exits().next()).filter(|exit| exit.block() == Some(block));
                if let Some(exit) = exit.map(|exit| exit.id()).filter(|&exit| b.is_before(self.construct, exit)) {
                    b.move_to(Point::After(exit));
                }
                acc::build_exit(b, acc_var);
            }
            later_explicit = (number < self.explicit).then_some(acc_var);
        }
        if self.clauses.len() > self.explicit {
            let operands: Vec<_> = self.clauses.into_values().collect();
            b.set_operand_group(self.construct, Compute::FIELDS.data_operands, &operands);
        }
    }
}
