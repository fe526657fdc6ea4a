//! Whether the iterations of one loop can run at the same time, and which scalars each must then have for itself.

mod alias;
mod dataflow;
mod footprints;
mod obstacle;
mod side_effects;
mod subscripts;
mod sums;
mod work_arrays;

use accolade_dialects::{acc, arith, fir};
use accolade_ir_core::schema::Call;
use accolade_ir_core::{IdSet, Op, SparseMap, Symbols, Traits, ValueId};
use foldhash::HashMap;

pub(crate) use self::alias::{Reference, variable_of};
use self::alias::{Touch, flows};
pub(crate) use self::dataflow::Scalars;
use self::footprints::are_independent;
pub(crate) use self::obstacle::Obstacle;
use self::side_effects::{SideEffects, is_free_of_atomics, side_effects};
use self::subscripts::Subscripts;
pub(crate) use self::sums::{Accumulation, operator_of};
use super::accesses::Access;

/// A scalar that no clause makes private, and that each iteration must have for itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Temporary {
    pub(crate) variable: ValueId,
    /// Whether the copy starts with the variable's value.
    pub(crate) copies_in: bool,
    pub(crate) copy_out: CopyOut,
}

/// Which iterations leave the value of their copy in the variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CopyOut {
    Never,
    Last,
    /// Those in which a procedure changed it. It may be a flag, or a constant that must not be written.
    IfChanged,
}

/// A scalar that the loop only accumulates into, though no `reduction` clause names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Sum {
    pub(crate) variable: ValueId,
    pub(crate) operator: acc::ReductionOperator,
}

/// What the iterations of a loop need, besides its clauses, to run at the same time.
#[derive(Clone, Debug, Default)]
pub(crate) struct Privacy {
    pub(crate) temporaries: Vec<Temporary>,
    pub(crate) sums: Vec<Sum>,
}

/// What the programmer grants for a loop.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Promise {
    None,
    /// Its sums may be added up in any order.
    MayRegroup,
    Independent,
}

/// Whether `op` may write memory that its operands do not name.
pub(crate) fn has_unknown_effects(op: Op<'_>, symbols: &Symbols<'_>) -> bool {
    side_effects(op, symbols) == SideEffects::Any
}

/// Whether `op` may read `variable` although none of its operands names it.
pub(crate) fn may_read_unnamed(op: Op<'_>, variable: &Reference<'_>, symbols: &Symbols<'_>) -> bool {
    side_effects(op, symbols) != SideEffects::None && !is_hidden_from_callees(variable)
}

/// What the body of a loop does to the variables that all its iterations share.
pub(crate) struct Body<'a> {
    acc_loop: acc::Loop<'a>,
    /// The accesses of each variable, in order of first appearance.
    variables: Vec<Vec<Touch<'a>>>,
    written: IdSet<ValueId>,
}

impl<'a> Body<'a> {
    pub(crate) fn of(acc_loop: acc::Loop<'a>) -> Self {
        let unit = acc_loop.unit();
        let mut body = Self { acc_loop, variables: Vec::new(), written: IdSet::default() };
        let mut positions = SparseMap::default();
        for op in unit.walk_region(acc_loop.body()) {
            for (access, address) in flows(op) {
                let mut reference = Reference::of(unit, address);
                body.written.extend(access.may_write().then_some(reference.root));
                let is_own = body.is_own(&reference);
                let leads_outside = reference.is_indirect || reference.is_wild;
                if is_own && leads_outside {
                    // Each iteration may aim it at other memory.
                    reference.path = None;
                }
                if !is_own || leads_outside {
                    if !positions.contains_key(reference.root) {
                        positions.insert(reference.root, body.variables.len());
                        body.variables.push(Vec::new());
                    }
                    body.variables[positions[reference.root]].push(Touch { op, access, address, reference });
                }
            }
        }
        body
    }

    /// Whether each iteration has the variable for itself.
    fn is_own(&self, reference: &Reference<'_>) -> bool {
        let (unit, root) = (self.acc_loop.unit(), reference.root);
        // A `save` variable of a `block` is declared on memory that outlives the declaration.
        let is_static = reference.own_declaration().is_some() && !reference.is_local;
        let is_inside = || unit.is_defined_inside(root, self.acc_loop.id()) && !is_static;
        self.acc_loop.operands().contains(&root) || is_inside()
    }

    /// The shared variables that the loop may write, each with its accesses.
    fn written_variables(&self) -> impl Iterator<Item = (&Reference<'a>, &[Touch<'a>])> {
        self.variables.iter().filter_map(|accesses| {
            Some((&accesses.iter().find(|touch| touch.access.may_write())?.reference, accesses.as_slice()))
        })
    }

    /// The name of an array or record that the loop writes, and that passes `test`.
    pub(crate) fn written_aggregate(&self, test: impl Fn(&Reference<'_>) -> bool) -> Option<String> {
        let unit = self.acc_loop.unit();
        let mut written = self.written_variables().map(|(variable, _)| variable);
        written.find(|variable| !variable.is_plain_scalar(unit) && test(variable)).map(Reference::name)
    }

    /// Whether each shared variable that the loop may write passes `test`.
    pub(crate) fn writes_only(&self, test: impl Fn(&Reference<'_>) -> bool) -> bool {
        self.written_variables().all(|(variable, _)| test(variable))
    }

    /// Whether each shared variable that the loop uses passes `test`.
    pub(crate) fn uses_only(&self, test: impl Fn(&Reference<'_>) -> bool) -> bool {
        self.variables.iter().all(|touches| test(&touches[0].reference))
    }

    /// Whether the innermost index is in the first subscript of an array that the loop writes, or else of any.
    pub(crate) fn is_contiguous(&self) -> bool {
        let subscripts = Subscripts::new(self.acc_loop, self.written.clone());
        let depth = self.acc_loop.induction_vars().len() - 1;
        let elements = self.variables.iter().flatten().filter_map(|touch| {
            Some((
                touch.access.may_write(),
                subscripts.of(self.acc_loop.unit().defining(touch.address)?).into_iter().next()?,
            ))
        });
        let (written, read): (Vec<_>, Vec<_>) = elements.partition(|&(is_written, _)| is_written);
        let mut leading = if written.is_empty() { read } else { written }.into_iter().filter_map(|(_, first)| first);
        leading.any(|first| first.follows(depth))
    }

    /// The variables of the `do` loops inside that are not `acc.loop`s, which are private all the same.
    pub(crate) fn do_variables(&self) -> Vec<Temporary> {
        let unit = self.acc_loop.unit();
        let counters = self.written_variables().filter(|(variable, accesses)| {
            variable.is_plain_scalar(unit) && variable.symbol().is_some() && is_do_variable(accesses)
        });
        counters
            .map(|(variable, _)| Temporary { variable: variable.root, copies_in: true, copy_out: CopyOut::Never })
            .collect()
    }

    /// Shows that the iterations may run at the same time.
    pub(crate) fn privacy(
        &self,
        scalars: &Scalars,
        symbols: &Symbols<'_>,
        promise: Promise,
    ) -> Result<Privacy, Obstacle> {
        if promise != Promise::Independent {
            self.check_memory(symbols)?;
        } else if let Some(name) = self.work_array() {
            return Err(Obstacle::WorkArray(name));
        }
        let (unit, mut privacy) = (self.acc_loop.unit(), Privacy::default());
        for (variable, touches) in self.written_variables().filter(|(variable, _)| variable.is_plain_scalar(unit)) {
            let may_regroup = promise != Promise::None && !is_do_variable(touches);
            match may_regroup.then(|| sums::common_operator(touches, symbols)).flatten() {
                Some(operator) => privacy.sums.push(Sum { variable: variable.root, operator }),
                None => privacy.temporaries.extend(self.temporary(variable, touches, scalars, symbols, promise)?),
            }
        }
        Ok(privacy)
    }

    /// The copy that each iteration needs of a scalar, unless they are to share it.
    fn temporary(
        &self,
        variable: &Reference<'_>,
        touches: &[Touch<'_>],
        scalars: &Scalars,
        symbols: &Symbols<'_>,
        promise: Promise,
    ) -> Result<Option<Temporary>, Obstacle> {
        let (flow, is_marked) = (scalars.iteration(self.acc_loop), promise == Promise::Independent);
        let (is_exposed, is_assigned) = (flow.exposed.contains(variable.root), flow.assigned.contains(variable.root));
        let is_live = scalars.is_live_after(*self.acc_loop, variable);
        let count = |access| touches.iter().filter(|touch| touch.access == access).count();
        let copy = |copies_in, copy_out| Ok(Some(Temporary { variable: variable.root, copies_in, copy_out }));
        let is_flag = count(Access::Assign) == touches.len() && !is_assigned;
        if is_marked && (is_flag || touches.iter().any(|touch| acc::atomic_location(touch.op).is_some())) {
            return Ok(None);
        }
        if is_marked && count(Access::Assign) + count(Access::Write) == 0 {
            // It is only an argument. That is a temporary if it brings a value back, and else maybe an atomic counter.
            let is_only_lent = is_live && count(Access::Read) == 0;
            let mut calls = touches.iter().filter(|touch| touch.access == Access::Lend);
            return match is_only_lent {
                _ if variable.is_input() => Ok(None),
                true if count(Access::Lend) == 1 => Ok(None),
                true if !calls.all(|call| is_free_of_atomics(call.op, symbols)) => {
                    Err(Obstacle::CarriedScalar(variable.name()))
                }
                _ => copy(true, if is_live { CopyOut::IfChanged } else { CopyOut::Never }),
            };
        }
        if is_exposed && (is_live || !is_marked) {
            Err(Obstacle::CarriedScalar(variable.name()))
        } else if is_live && !is_assigned && !(is_marked && self.is_assigned_by_inner_loops(touches)) {
            Err(Obstacle::LastValue(variable.name()))
        } else {
            copy(is_exposed || is_live && !is_assigned, if is_live { CopyOut::Last } else { CopyOut::Never })
        }
    }

    /// Whether every iteration assigns the variable unless a loop inside it is empty, or it only counts such a loop.
    fn is_assigned_by_inner_loops(&self, touches: &[Touch<'_>]) -> bool {
        is_do_variable(touches)
            || touches.iter().any(|touch| touch.access.may_write() && self.is_unconditional(touch.op))
    }

    /// Whether every iteration runs `op`, unless a loop around that is empty.
    fn is_unconditional(&self, op: Op<'_>) -> bool {
        let unit = self.acc_loop.unit();
        let starts_loop_body = |op: Op<'_>| {
            let parent = op.parent().filter(|parent| parent.is::<acc::Loop>() || parent.has(Traits::LOOP));
            parent.is_some_and(|parent| parent.regions().iter().any(|&body| unit.entry_block(body) == op.block()))
        };
        [op].into_iter().chain(op.ancestors()).take_while(|&op| op != *self.acc_loop).all(starts_loop_body)
    }

    /// Shows that no iteration touches what another writes, plain scalars apart.
    pub(crate) fn check_memory(&self, symbols: &Symbols<'_>) -> Result<(), Obstacle> {
        let unit = self.acc_loop.unit();
        let escapes = self.written_variables().any(|(variable, _)| !is_hidden_from_callees(variable));
        for op in unit.walk_region(self.acc_loop.body()) {
            let effects = side_effects(op, symbols);
            if effects == SideEffects::Any || effects == SideEffects::Reads && escapes {
                let callee = op.interface::<Call>().map(|call| (call.callee)(op).unwrap_or("a procedure"));
                return Err(callee.map_or(Obstacle::Statement(op.name().into()), |name| Obstacle::Call(name.into())));
            }
        }
        self.check_aliases()?;
        let subscripts = Subscripts::new(self.acc_loop, self.written.clone());
        let mut arrays = self.written_variables().filter(|(variable, _)| !variable.is_plain_scalar(unit));
        let depth = self.acc_loop.induction_vars().len();
        let carrier = arrays.find(|(_, accesses)| !are_independent(accesses, &subscripts, depth));
        carrier.map_or(Ok(()), |(variable, _)| Err(Obstacle::CarriedArray(variable.name())))
    }

    /// Shows that nothing that the loop writes overlaps another variable that it uses.
    fn check_aliases(&self) -> Result<(), Obstacle> {
        let having = |test: fn(&Reference<'_>) -> bool| -> Vec<&Reference<'a>> {
            let found =
                self.variables.iter().filter_map(|all| all.iter().map(|touch| &touch.reference).find(|r| test(r)));
            // Of two variables, one at least is not the written one.
            found.take(2).collect()
        };
        let (any, wild, indirect) = (having(|_| true), having(|r| r.is_wild), having(|r| r.is_indirect));
        let (targets, mut by_symbol) = (having(|r| r.is_target), HashMap::<_, Vec<_>>::default());
        for reference in self.variables.iter().map(|accesses| &accesses[0].reference) {
            by_symbol.entry(reference.symbol()).or_default().push(reference);
        }
        for written in self.variables.iter().flatten().filter(|touch| touch.access.may_write()) {
            let written = &written.reference;
            let is_visible = written.is_indirect || written.is_target;
            let suspects = [
                (true, &wild),
                (written.is_wild, &any),
                (is_visible, &indirect),
                (is_visible && !written.is_local || written.is_indirect, &targets),
                (written.symbol().is_some(), &by_symbol[&written.symbol()]),
            ];
            let mut suspects = suspects.into_iter().filter(|&(applies, _)| applies).flat_map(|(_, all)| all);
            if let Some(other) = suspects.find(|other| other.root != written.root) {
                return Err(Obstacle::Alias(written.name(), other.name()));
            }
        }
        Ok(())
    }
}

/// Whether one of the accesses stores the next value of a `do` variable. flang writes those with `fir.store`, and
/// everything else with `hlfir.assign`.
fn is_do_variable(accesses: &[Touch<'_>]) -> bool {
    let mut stores = accesses.iter().filter_map(|touch| touch.op.cast::<fir::Store>());
    stores.any(|store| store.unit().defining_op(store.value()).is_none_or(|op| op.kind() == arith::Overflowing::ADDI))
}

/// Whether a procedure can reach the variable only as an argument: it is a local or a dummy, and nothing else names it.
fn is_hidden_from_callees(variable: &Reference<'_>) -> bool {
    let is_inherited = variable.own_declaration().is_some_and(|it| it.has(fir::VariableFlags::INTERNAL_ASSOC));
    (variable.is_local || variable.is_dummy()) && !(is_inherited || variable.is_indirect || variable.is_target)
}
