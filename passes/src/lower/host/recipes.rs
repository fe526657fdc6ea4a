//! Replaces `private`, `firstprivate` and `reduction` clauses by the code of their recipes.
//!
//! A construct's copies live as long as its body, and a loop's from before its first iteration to after its last, so
//! each thread has one. A loop that one thread runs reduces straight into a variable that the thread has for itself.
//! Where it stays in its procedure, it also counts in the original, if that serves for nothing else: a debugger knows
//! one address for a name.
//!
//! A construct keeps the clauses whose originals its code still needs, without their recipes. Their results then stand
//! for the host's variables, even where a data clause names those too.

use accolade_dialects::acc::{self, Compute, DataEntry};
use accolade_dialects::fir::{self, build};
use accolade_dialects::{hlfir, omp};
use accolade_ir_core::{Builder, Diagnostic, IdSet, Op, OpId, Point, Result, SparseMap, Symbols, ValueId};

use super::{SHARED, TEAM, holds_compute, is_marked, team};
use crate::flang::target_copies::{allocate_targets, is_target};
use crate::target::TargetPass;
use crate::util::edit::{erase_with, has_uses};
use crate::util::inline_recipe::PrivateCopy;
use crate::util::private_clauses::{PRIVATE_GROUPS, is_holder, private_clauses, value_type};
use crate::util::regions::exits;
use crate::{PassInfo, Target, Task};

pub(crate) const PASS: PassInfo = PassInfo::new(
    "acc-inline-recipes",
    "Replace private, firstprivate and reduction clauses by the code of their recipes",
    |_| Ok(Box::new(TargetPass { selects: holds_compute, edit })),
);

const LOCK: &str = "accolade_reduction";

fn edit(task: &mut Task<'_>, target: &Target) -> Result<()> {
    let counters: IdSet<_> = task.walk().filter_map(Op::cast).filter_map(mere_counter).collect();
    for holder in task.find(is_holder) {
        let op = task.unit.op(holder);
        let is_contended = is_contended(op);
        let is_moved = team::around(op).is_some() || target.outlines_constructs() && Compute::enclosing(op).is_some();
        let in_place = |clause: &DataEntry<'_>| match clause.kind() == DataEntry::REDUCTION {
            true => op.is::<acc::Loop>() && !is_contended,
            false => op.is::<acc::Loop>() && counters.contains(clause.var()) && !is_moved,
        };
        let clauses = private_clauses(op).filter(|clause| clause.recipe().is_some());
        let clauses = task.list(clauses.map(|clause| (clause.id(), in_place(&clause))));
        if is_contended {
            team::declare_lock(task, LOCK, holder)?;
        }
        let b = &mut Builder::new(task.cx, task.unit, Point::Before(holder));
        inline(b, task.symbols, holder, &clauses, |b, copies| {
            let combine = |b: &mut Builder<'_>| copies.iter().try_for_each(|copy| copy.combine(b));
            if is_contended { team::critical(b, LOCK, combine) } else { combine(b) }
        })?;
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

/// Whether several threads may combine into one of the reduction variables of `holder`.
fn is_contended(holder: Op<'_>) -> bool {
    let (unit, team) = (holder.unit(), team::around(holder));
    let is_parallel = is_marked(holder, TEAM) || is_marked(holder, SHARED);
    private_clauses(holder).filter(|clause| clause.kind() == DataEntry::REDUCTION).any(|clause| {
        is_parallel
            || team.is_some_and(|team| !unit.is_defined_inside(fir::Place::of(unit, clause.var()).root, team.id()))
    })
}

/// Replaces the `clauses` of `holder`, each of which comes with whether it needs no copy. `combine` builds what the
/// copies do at their end, before they are freed.
pub(in crate::lower) fn inline<'a>(
    b: &mut Builder<'_>,
    symbols: &Symbols<'a>,
    holder: OpId,
    clauses: &[(OpId, bool)],
    mut combine: impl FnMut(&mut Builder<'_>, &[PrivateCopy<'a>]) -> Result<()>,
) -> Result<()> {
    if clauses.is_empty() {
        return Ok(());
    }
    let (scope, start, ends) = lifetime(b.op(holder))?;
    let b = &mut b.at(start);
    let (mut copies, mut replacements) = (Vec::new(), Vec::new());
    // The body has one name for a variable, so all its sections must lie in one copy.
    let mut sections = SparseMap::default();
    for &(clause, in_place) in clauses {
        let entry: DataEntry<'_> = b.view(clause);
        let (variable, result, is_section) = (entry.var(), entry.acc_var(), !entry.bounds().is_empty());
        let uses: Vec<_> = b.uses(result).filter(|used| b.op(used.op).is_inside(scope)).collect();
        let earlier = sections.get(variable).copied();
        if let Some((first, _)) = earlier {
            check_sections(b.op(first), b.op(clause), symbols)?;
        }
        let (existing, is_target) = (earlier.map(|(_, copy)| copy), is_target(b, result));
        let original = original(b, holder, clause);
        let make = |b: &mut Builder<'_>| PrivateCopy::make_from(b, symbols, clause, original, existing);
        let copy = match in_place {
            true => None,
            false if is_target => Some(allocate_targets(b, make)?),
            false => Some(make(b)?),
        };
        if let Some(copy) = copy.as_ref().filter(|_| is_section && earlier.is_none()) {
            sections.insert(variable, (clause, copy.copy));
        }
        replacements.push((uses, copy.as_ref().map_or(variable, |copy| copy.copy)));
        copies.extend(copy);
    }
    for end in ends {
        b.move_to(end);
        combine(b, &copies)?;
        copies.iter().try_for_each(|copy| copy.destroy(b))?;
    }
    for (uses, replacement) in replacements {
        uses.into_iter().for_each(|used| b.set_operand(used.op, used.index, replacement));
    }
    for &(clause, _) in clauses {
        retire(b, holder, clause);
    }
    Ok(())
}

/// What the recipe of a clause is to take for the original.
fn original(b: &mut Builder<'_>, holder: OpId, clause: OpId) -> ValueId {
    let entry: DataEntry<'_> = b.view(clause);
    let is_of_host = Compute::of(b.op(holder)).is_some() && entry.kind() != DataEntry::REDUCTION;
    if is_of_host && b.ty(entry.var()) == b.ty(entry.acc_var()) { entry.acc_var() } else { entry.var() }
}

/// Erases a clause that has been inlined, unless its construct needs the original. It gets a scalar's value instead.
fn retire(b: &mut Builder<'_>, holder: OpId, clause: OpId) {
    let entry = b.view::<DataEntry>(clause);
    let (variable, result, ty) = (entry.var(), entry.acc_var(), b.ty(entry.acc_var()));
    if b.users(result).any(|user| user.id() != holder) {
        let Some(stored) = value_type(b, variable) else {
            b.remove_attr(clause, DataEntry::FIELDS.recipe);
            return;
        };
        let value = build::load(&mut b.at(Point::Before(holder)), variable);
        let b = &mut b.at(Point::Start(b.entry_block(b.op(holder).body()).expect("it has uses")));
        let memory = build::alloca(b, stored, &[], &[]);
        build::store(b, value, memory);
        let memory = build::convert(b, memory, ty);
        b.replace_uses_if(result, memory, |user| user.id() != holder);
    }
    PRIVATE_GROUPS
        .into_iter()
        .for_each(|group| b.edit_operand_group(holder, group, |all| all.retain(|&it| it != result)));
    erase_with(b, clause, |op| op.is::<acc::Bounds>() && !has_uses(op));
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

/// The op that the copies of `holder` serve in, where they are made, and each place where they end.
fn lifetime(holder: Op<'_>) -> Result<(OpId, Point, Vec<Point>)> {
    if Compute::of(holder).is_none() {
        return Ok((holder.id(), Point::Before(holder.id()), vec![Point::After(holder.id())]));
    }
    let unit = holder.unit();
    let scope =
        is_marked(holder, TEAM).then(|| holder.walk().find(|&op| team::is_team(op))).flatten().unwrap_or(holder);
    let entry = unit.entry_block(scope.body()).ok_or_else(|| holder.error("has no body"))?;
    let ends =
        unit.blocks(scope.body()).filter_map(|block| unit.terminator(block)).filter(|it| it.is::<omp::Terminator>());
    let ends = ends.map(Op::id).chain(exits(unit, scope.body()));
    Ok((scope.id(), Point::Start(entry), ends.map(Point::Before).collect()))
}
