//! The order of a construct's data clauses. A whole variable goes before its parts, because a member can only attach to
//! storage that is on the device already; the exits come in the reverse order.

use accolade_dialects::acc::{self, DataEntry, Derivation, LONGEST_DERIVATION};
use accolade_ir_core::{Builder, Op, OpId, Point, Unit, ValueId};
use foldhash::HashMap;

/// The data clauses of one construct, as a list that is linked backwards.
pub(super) struct ClauseOrder {
    construct: OpId,
    clauses: Vec<Node>,
    /// How many of `clauses` the construct had at first.
    explicit: usize,
    last: Option<usize>,
    /// For each variable, the earliest clause that names it or a part of it.
    earliest: HashMap<ValueId, usize>,
}

struct Node {
    acc_var: ValueId,
    previous: Option<usize>,
}

impl ClauseOrder {
    pub(super) fn new(construct: Op<'_>) -> Self {
        let (unit, operands) = (construct.unit(), acc::data_operands(construct));
        let mut order = Self {
            construct: construct.id(),
            clauses: Vec::new(),
            explicit: operands.len(),
            last: None,
            earliest: HashMap::default(),
        };
        for &acc_var in operands {
            let var = DataEntry::defining(unit, acc_var).map_or(acc_var, DataEntry::var);
            order.link(unit, var, acc_var, None);
        }
        order
    }

    /// Where the entry op of a new clause goes: before that of any part of `var`, if its operands are defined there.
    pub(super) fn point_for(&self, unit: &Unit, var: ValueId, bounds: &[ValueId]) -> Point {
        let block = unit.op(self.construct).block();
        let precedes = |value: ValueId, part: Op<'_>| {
            unit.defining_op(value).is_none_or(|op| op.block() != block || unit.is_before(op.id(), part.id()))
        };
        let part = self.earliest.get(&var).and_then(|&part| unit.defining_op(self.clauses[part].acc_var));
        let part = part.filter(|&part| part.block() == block && bounds.iter().all(|&bounds| precedes(bounds, part)));
        Point::Before(part.map_or(self.construct, Op::id))
    }

    /// Takes in the result of a new clause on `var`.
    pub(super) fn insert(&mut self, unit: &Unit, var: ValueId, acc_var: ValueId) {
        self.link(unit, var, acc_var, self.earliest.get(&var).copied());
    }

    fn link(&mut self, unit: &Unit, var: ValueId, acc_var: ValueId, next: Option<usize>) {
        let new = self.clauses.len();
        let previous = next.map_or(&mut self.last, |next| &mut self.clauses[next].previous).replace(new);
        self.clauses.push(Node { acc_var, previous });
        let wholes = std::iter::successors(Some(var), |&part| acc::derivation(unit, part).map(Derivation::source));
        for whole in wholes.take(LONGEST_DERIVATION) {
            let earliest = self.earliest.entry(whole).or_insert(new);
            if Some(*earliest) == next {
                *earliest = new;
            }
        }
    }

    /// Inserts the exit ops of the new clauses, and gives the construct all clauses as operands.
    pub(super) fn finish(self, b: &mut Builder<'_>) {
        let mut operands = Vec::with_capacity(self.clauses.len());
        b.move_to(Point::After(self.construct));
        let (block, mut later_is_explicit) = (b.block(), false);
        for position in std::iter::successors(self.last, |&position| self.clauses[position].previous) {
            if position >= self.explicit {
                // After a new clause, the builder already stands behind its exit.
                let later =
                    operands.last().filter(|_| later_is_explicit).and_then(|&later| DataEntry::defining(b, later));
                let exit = later.and_then(|later| later.exits().next()).filter(|exit| exit.block() == Some(block));
                if let Some(exit) = exit.map(|exit| exit.id()).filter(|&exit| b.is_before(self.construct, exit)) {
                    b.move_to(Point::After(exit));
                }
                acc::build_exit(b, self.clauses[position].acc_var);
            }
            later_is_explicit = position < self.explicit;
            operands.push(self.clauses[position].acc_var);
        }
        if self.clauses.len() > self.explicit {
            operands.reverse();
            b.set_operand_group(self.construct, "data_operands", &operands);
        }
    }
}
