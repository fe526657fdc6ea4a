//! Replaces `private`, `firstprivate` and `reduction` clauses by the code of their recipes.
//!
//! A construct's copies live as long as its body, and a loop's from before its first iteration to after its last, so
//! each thread has one. A loop that one thread runs reduces straight into a variable that the thread has for itself.
//! Outside a team it also counts in the original, if that serves for nothing else: a debugger knows one address for a
//! name.

use accolade_dialects::acc::{self, Compute, DataEntry};
use accolade_dialects::{fir, hlfir, omp};
use accolade_ir_core::{
    Builder, Diagnostic, IdSet, Op, OpId, OpState, Point, Result, SparseMap, Symbols, Traits, ValueId,
};

use super::{SHARED, TEAM, holds_compute, is_marked, threads};
use crate::flang::target_copies::{allocate_targets, is_target};
use crate::util::inline_recipe::PrivateCopy;
use crate::util::private_clauses::{PRIVATE_GROUPS, is_holder, private_clauses};
use crate::util::regions::exits;
use crate::{PassInfo, Task, UnitPass};

pub(crate) const PASS: PassInfo = PassInfo::new(
    "acc-inline-recipes",
    "Replace private, firstprivate and reduction clauses by the code of their recipes",
    |_| Ok(Box::new(UnitPass { selects: holds_compute, edit })),
);

const LOCK: &str = "accolade_reduction";

fn edit(task: &mut Task<'_>) -> Result<()> {
    let counters: IdSet<_> = task.walk().filter_map(Op::cast).filter_map(mere_counter).collect();
    for holder in task.find(is_holder) {
        let op = task.unit.op(holder);
        let is_contended = is_contended(op);
        let in_place = |clause: &DataEntry<'_>| match clause.kind() == DataEntry::REDUCTION {
            true => op.is::<acc::Loop>() && !is_contended,
            false => op.is::<acc::Loop>() && counters.contains(clause.var()) && team(op).is_none(),
        };
        let clauses = task.list(private_clauses(op).map(|clause| (clause.id(), in_place(&clause))));
        if is_contended {
            threads::declare_lock(task, LOCK, holder)?;
        }
        if !clauses.is_empty() {
            inline(task, holder, &clauses, is_contended)?;
        }
    }
    Ok(())
}

/// The local variable that `declare` makes, if nothing but the copies of loop variables refers to it.
fn mere_counter(declare: hlfir::Declare<'_>) -> Option<ValueId> {
    let unit = declare.unit();
    let is_copy = |user: DataEntry<'_>| user.kind() == DataEntry::PRIVATE && user.implicit();
    let mut users = declare.results().iter().flat_map(|&result| unit.users(result));
    let is_local = unit.defining_op(declare.memref()).is_some_and(Op::is::<fir::Alloca>);
    (is_local && users.all(|user| user.cast().is_some_and(is_copy))).then(|| declare.variable())
}

fn team(holder: Op<'_>) -> Option<Op<'_>> {
    holder.ancestors().find(|&op| op.is::<omp::Parallel>() || is_marked(op, TEAM))
}

/// Whether several threads may combine into one of the reduction variables of `holder`.
fn is_contended(holder: Op<'_>) -> bool {
    let (unit, team) = (holder.unit(), team(holder));
    let is_parallel = is_marked(holder, TEAM) || is_marked(holder, SHARED);
    private_clauses(holder).filter(|clause| clause.kind() == DataEntry::REDUCTION).any(|clause| {
        is_parallel
            || team.is_some_and(|team| !unit.is_defined_inside(fir::Place::of(unit, clause.var()).root, team.id()))
    })
}

/// Each clause comes with whether it needs no copy.
fn inline(task: &mut Task<'_>, holder: OpId, clauses: &[(OpId, bool)], is_contended: bool) -> Result<()> {
    let (start, ends) = lifetime(task.unit.op(holder))?;
    // The next loop may read the result of a reduction on any thread.
    let op = task.unit.op(holder);
    let needs_barrier = is_contended && is_marked(op, SHARED) && !ends_team(op);

    let mut b = Builder::new(task.cx, task.unit, start);
    let (mut copies, mut replacements) = (Vec::new(), Vec::new());
    // The body has one name for a variable, so all its sections must lie in one copy.
    let mut sections = SparseMap::default();
    for &(clause, in_place) in clauses {
        let entry: DataEntry<'_> = b.view(clause);
        let (variable, result, is_section) = (entry.var(), entry.acc_var(), !entry.bounds().is_empty());
        let earlier = sections.get(variable).copied();
        if let Some((first, _)) = earlier {
            check_sections(b.op(first), b.op(clause), task.symbols)?;
        }
        let existing = earlier.map(|(_, copy)| copy);
        let make = |b: &mut Builder<'_>| PrivateCopy::make_or_join(b, task.symbols, clause, existing);
        let copy = match in_place {
            true => None,
            false if is_target(&b, result) => Some(allocate_targets(&mut b, make)?),
            false => Some(make(&mut b)?),
        };
        if let Some(copy) = copy.as_ref().filter(|_| is_section && earlier.is_none()) {
            sections.insert(variable, (clause, copy.copy));
        }
        replacements.push((result, copy.as_ref().map_or(variable, |copy| copy.copy)));
        copies.extend(copy);
    }
    for end in ends {
        b.move_to(end);
        let combine = |b: &mut Builder<'_>| copies.iter().try_for_each(|copy| copy.combine(b));
        if is_contended { threads::critical(&mut b, LOCK, combine) } else { combine(&mut b) }?;
        copies.iter().try_for_each(|copy| copy.destroy(&mut b))?;
        if needs_barrier {
            b.insert(OpState::new(omp::Barrier::KIND));
        }
    }
    PRIVATE_GROUPS.into_iter().for_each(|group| b.set_operand_group(holder, group, &[]));
    for (private, replacement) in replacements {
        b.replace_uses_if(private, replacement, |user| user.is_inside(holder));
    }
    Ok(())
}

/// Checks that the copy for one section of a variable can serve for another.
fn check_sections(first: Op<'_>, second: Op<'_>, symbols: &Symbols<'_>) -> Result<()> {
    let operator = |clause: Op<'_>| {
        let recipe = symbols.get(clause.cast::<DataEntry>()?.recipe()?)?;
        recipe.cast().map(acc::ReductionRecipe::operator)
    };
    let is_alike = first.kind() == second.kind() && operator(first) == operator(second);
    let message = "another part of this array has another kind of clause or operator";
    if is_alike { Ok(()) } else { Err(Diagnostic::error(second.place(), message)) }
}

/// Where the copies of `holder` are made, and each place where they end.
fn lifetime(holder: Op<'_>) -> Result<(Point, Vec<Point>)> {
    let Some(construct) = Compute::of(holder) else {
        return Ok((Point::Before(holder.id()), vec![Point::After(holder.id())]));
    };
    let entry = holder.unit().entry_block(construct.body()).ok_or_else(|| holder.error("has no body"))?;
    Ok((Point::Start(entry), exits(holder.unit(), construct.body()).into_iter().map(Point::Before).collect()))
}

/// Whether the threads that run `op` join right after it.
pub(super) fn ends_team(op: Op<'_>) -> bool {
    let is_team = |parent: Op<'_>| parent.is::<omp::Parallel>() || is_marked(parent, TEAM);
    let leaves = |next: Op<'_>| next.has(Traits::TERMINATOR) && next.successors().is_empty();
    op.next().is_some_and(leaves) && op.parent().is_some_and(is_team)
}
