//! `acc-mark-footprints`: what the body of a compute construct may change, and so which copies it could tell from
//! their originals.

use accolade_dialects::acc::Compute;
use accolade_dialects::fir::library::Routine;
use accolade_dialects::fir::{self, Place};
use accolade_dialects::hlfir;
use accolade_ir_core::{Attr, Context, Name, Result, Type};
use foldhash::HashSet;

use crate::analysis::accesses::{accesses, is_pure_call};
use crate::analysis::clause::{self, Action, Clause, Fill};
use crate::analysis::storage::Storage;
use crate::{PassInfo, Task, UnitPass};

pub(crate) const PASS: PassInfo =
    PassInfo::new("acc-mark-footprints", "Mark the clauses of compute constructs whose copies can be left out", |_| {
        Ok(Box::new(UnitPass { selects: Compute::may_be_in, edit }))
    });

/// Marks a clause whose region gives the same results on the host's data as on a new copy.
pub(super) const IN_PLACE: Name<Attr> = Name::new("accolade.in_place");
/// Marks an implicit clause whose data the region cannot write, and which so needs no copying back.
pub(super) const UNCHANGED: Name<Attr> = Name::new("accolade.unchanged");

fn edit(task: &mut Task<'_>) -> Result<()> {
    let mut marks = task.list([]);
    for construct in task.walk().filter_map(Compute::of) {
        let footprint = Footprint::of(construct);
        for clause in clause::clauses(*construct) {
            let is_unchanged = footprint.leaves_alone(&clause);
            let is_in_place = can_be_shared(&clause) && (clause.copies_out || is_unchanged);
            let found = [(IN_PLACE, is_in_place), (UNCHANGED, is_unchanged && clause.entry.implicit())];
            marks.extend(found.into_iter().filter(|&(_, holds)| holds).map(|(mark, _)| (clause.entry.id(), mark)));
        }
    }
    marks.into_iter().for_each(|(entry, mark)| task.unit.set_attr(entry, mark, Attr::UNIT));
    Ok(())
}

/// The writes of a compute construct.
#[derive(Default)]
struct Footprint {
    written: HashSet<Storage>,
    /// Whether it calls a procedure that may write more than its arguments.
    calls_out: bool,
    /// Whether it writes memory that may be any variable's.
    is_unknown: bool,
}

impl Footprint {
    fn of(construct: Compute<'_>) -> Footprint {
        let (unit, cx) = (construct.unit(), construct.cx());
        let reductions = construct.reduction_operands().iter().filter_map(|&value| unit.defining_op(value));
        let mut footprint = Footprint::default();
        for op in unit.walk_region(construct.body()).chain(reductions) {
            let is_call = op.is::<fir::Dispatch>() || op.is::<fir::Call>() && Routine::called_by(op).is_none();
            // A pure subroutine may still write through a pointer that it is passed.
            footprint.calls_out |= is_call && (op.results().is_empty() || !is_pure_call(op));
            let written = accesses(op).into_iter().filter(|(access, _)| access.may_write()).map(|(_, value)| value);
            // This may be the left side of a masked assignment.
            let yielded = op.operands().iter().copied().filter(|_| op.is::<hlfir::Yield>());
            for value in written.chain(yielded).filter(|&value| fir::is_variable(cx, op.ty(value))) {
                let place = Place::of(unit, value);
                let is_choice = place.origin().is_some_and(|op| fir::alternatives(op, place.root).is_some());
                footprint.is_unknown |=
                    is_choice || place.origin().is_none() && unit.is_defined_inside(place.root, construct.id());
                footprint.written.insert(Storage::of(unit, value));
            }
        }
        footprint
    }

    fn leaves_alone(&self, clause: &Clause<'_>) -> bool {
        let storage = Storage::of(clause.entry.unit(), clause.entry.var());
        let is_out_of_sight = self.is_unknown || is_common_block(clause) || self.calls_out && storage.is_visible;
        !is_out_of_sight && !self.written.iter().any(|it| it.may_overlap(&storage))
    }
}

fn is_common_block(clause: &Clause<'_>) -> bool {
    Place::of(clause.entry.unit(), clause.entry.var()).declarations().next().is_none()
}

/// Data that holds descriptors needs a copy for them to be attached in.
fn can_be_shared(clause: &Clause<'_>) -> bool {
    matches!(clause.action, Action::Enter { fill: Fill::Copy, .. })
        && !(is_common_block(clause) || holds_descriptors(clause.entry.cx(), clause.entry.ty(clause.entry.var())))
}

fn holds_descriptors(cx: &Context, variable: Type) -> bool {
    fir::is_polymorphic(cx, variable) || fir::stores_any(cx, fir::data_type(cx, variable), |it| fir::is_box(cx, it))
}
