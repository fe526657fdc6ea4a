//! Tells LLVM that the iterations of an innermost parallel loop are independent, so that it vectorises the loop
//! whatever its arrays may overlap.
//!
//! LLVM believes that only while every access that is left in the loop is marked. So all loads are, and the stores that
//! iterations may have in common, such as those to a private array, are not.

use accolade_dialects::acc::{self, Compute, DataEntry};
use accolade_dialects::fir::{self, Place, StepKind};
use accolade_dialects::{arith, hlfir};
use accolade_ir_core::{Attr, Context, Name, Op, OpId, Unit};

use super::INDEPENDENT;
use crate::Target;
use crate::analysis::dependence::Reference;
use crate::analysis::schedule::{Levels, Schedule};
use crate::lower::own_attr;

/// One group serves all loops, since no marked loop holds another.
const GROUP: &str = "<id = distinct[0]<>>";
/// What flang calls the attribute on an `hlfir.assign`.
const OF_ASSIGNMENT: Name<Attr> = Name::new("access_groups");

/// The accesses of the loop that no other iteration depends on, unless it is not one to tell LLVM about.
pub(super) fn accesses_to_mark(acc_loop: acc::Loop<'_>, schedule: &Schedule, target: &Target) -> Option<Vec<OpId>> {
    let (unit, construct, plan) = (acc_loop.unit(), Compute::enclosing(*acc_loop), schedule.plan(acc_loop.id())?);
    let inside = || unit.walk_region(acc_loop.body());
    // Programs for a GPU ask for one gang or one lane to have a loop run in order.
    let is_narrowed = construct.is_some_and(|construct| match plan.levels.contains(Levels::VECTOR) {
        true => construct.vector_length(target.device_type).is_some_and(|it| arith::constant_int(unit, it) == Some(1)),
        false => !construct.num_gangs(target.device_type).is_empty(),
    });
    // The arguments of a routine may be a gang's own arrays.
    let is_in_turn = plan.levels.has_gangs() && construct.is_none();
    if plan.sharing.is_err() || is_narrowed || is_in_turn || inside().any(|op| !schedule.levels(op.id()).is_empty()) {
        return None;
    }
    let is_own_element = |assign: hlfir::Assign<'_>| {
        let (variable, place) = (Reference::of(unit, assign.lhs()), Place::of(unit, assign.lhs()));
        let is_reused = match plan.levels.has_gangs() {
            true => variable.is_gang_private(unit, construct),
            false => place.origin().is_some_and(|it| it.kind() == DataEntry::REDUCTION),
        };
        fir::is_trivial(unit.cx(), unit.ty(assign.rhs()))
            && place.steps.iter().any(|step| matches!(step.kind, StepKind::Designate(it) if !it.indices().is_empty()))
            && !(is_reused || acc_loop.operands().contains(&place.root))
            && !(variable.is_local && unit.is_defined_inside(variable.root, acc_loop.id()))
            && !place.origin().is_some_and(|origin| origin.is::<DataEntry>() && origin.is_inside(acc_loop.id()))
    };
    Some(inside().filter(|op| op.is::<fir::Load>() || op.cast().is_some_and(is_own_element)).map(Op::id).collect())
}

pub(super) fn mark(unit: &mut Unit, acc_loop: OpId, accesses: &[OpId]) {
    let groups = own_attr(unit.cx(), &format!("[#llvm.access_group{GROUP}]"));
    unit.set_attr(acc_loop, INDEPENDENT, Attr::UNIT);
    for &op in accesses {
        let name = if unit.op(op).is::<fir::Load>() { fir::Load::FIELDS.access_groups } else { OF_ASSIGNMENT };
        unit.set_attr(op, name, groups);
    }
}

/// The annotation of the `fir.do_loop` that a marked loop becomes.
pub(super) fn annotation(cx: &Context) -> Attr {
    own_attr(cx, &format!("#llvm.loop_annotation<parallelAccesses = {GROUP}>"))
}
