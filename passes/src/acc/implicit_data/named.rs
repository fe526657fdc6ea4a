//! The variables that the clauses of a construct, or of a loop in it, name. clang's bodies go on using the host's.

use accolade_dialects::acc::{self, DataEntry, TypeCategory};
use accolade_ir_core::schema::AddressOf;
use accolade_ir_core::{Attr, Op, Unit, ValueId};
use foldhash::HashMap;

use crate::util::private_clauses::{is_holder, private_clauses};

/// Each use of a global takes its address anew, so the symbol stands for all of those.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Variable {
    Value(ValueId),
    Global(Attr),
}

impl Variable {
    fn of(unit: &Unit, var: ValueId) -> Self {
        let symbol = unit.defining_op(var).and_then(|op| Some((op.interface::<AddressOf>()?.symbol)(op)));
        symbol.map_or(Self::Value(var), |symbol| Self::Global(unit.cx().symbol_attr(symbol)))
    }
}

/// Whether a data clause stands for the body's uses of its variable. An implicit one has taken over its uses already.
fn covers_body(clause: DataEntry<'_>) -> bool {
    let (unit, var) = (clause.unit(), clause.var());
    let is_repeated = acc::mappable(unit.cx(), unit.ty(var))
        .is_some_and(|model| model.repeats_data_clauses() && model.category(unit, var) != TypeCategory::Scalar);
    clause.kind() != DataEntry::ATTACH && !clause.implicit() && !is_repeated
}

/// The result of the innermost clause for each variable, during a walk of a construct.
#[derive(Default)]
pub(super) struct Named {
    results: HashMap<Variable, ValueId>,
    /// What each open clause replaced in `results`.
    hidden: Vec<(Variable, Option<ValueId>)>,
    globals: usize,
}

impl Named {
    /// Takes in the clauses of `op`, if it is a construct or a loop. Returns what to pass to [`Named::leave`].
    pub(super) fn enter(&mut self, op: Op<'_>) -> usize {
        let (unit, mark) = (op.unit(), self.hidden.len());
        if !is_holder(op) {
            return mark;
        }
        let mappings = acc::data_operands(op).iter().filter_map(|&result| DataEntry::defining(unit, result));
        // Of several on one variable, a private copy counts, or else the first.
        for clause in mappings.rev().filter(|&clause| covers_body(clause)).chain(private_clauses(op)) {
            if unit.ty(clause.var()) == unit.ty(clause.acc_var()) {
                let variable = Variable::of(unit, clause.var());
                self.globals += usize::from(matches!(variable, Variable::Global(_)));
                self.hidden.push((variable, self.results.insert(variable, clause.acc_var())));
            }
        }
        mark
    }

    pub(super) fn leave(&mut self, mark: usize) {
        for (variable, outer) in self.hidden.drain(mark..).rev() {
            self.globals -= usize::from(matches!(variable, Variable::Global(_)));
            match outer {
                Some(outer) => self.results.insert(variable, outer),
                None => self.results.remove(&variable),
            };
        }
    }

    /// The result of the clause that names `var`, which is defined outside the construct or not.
    #[inline]
    pub(super) fn result_for(&self, unit: &Unit, var: ValueId, is_outside: bool) -> Option<ValueId> {
        if self.globals == 0 {
            return is_outside.then(|| self.results.get(&Variable::Value(var)).copied())?;
        }
        let variable = Some(Variable::of(unit, var)).filter(|it| is_outside || matches!(it, Variable::Global(_)))?;
        self.results.get(&variable).copied().filter(|&result| unit.ty(result) == unit.ty(var))
    }
}
