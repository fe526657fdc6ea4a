//! Whether the iterations of one loop can run at the same time, and which scalars each must then have for itself.

mod alias;
mod dataflow;
mod footprints;
mod obstacle;
mod side_effects;
mod subscripts;

use accolade_dialects::{acc, arith, fir};
use accolade_ir_core::schema::Call;
use accolade_ir_core::{IdSet, Op, SparseMap, Symbols, Traits, ValueId};
use foldhash::HashMap;

pub(crate) use self::alias::{Reference, variable_of};
use self::alias::{Touch, flows};
pub(crate) use self::dataflow::Scalars;
use self::footprints::are_independent;
pub(crate) use self::obstacle::Obstacle;
use self::side_effects::{SideEffects, side_effects};
use self::subscripts::Subscripts;
use super::accesses::Access;

/// A scalar that no clause makes private, and that each iteration must have for itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Temporary {
    pub(crate) variable: ValueId,
    /// Whether the copy starts with the variable's value.
    pub(crate) copies_in: bool,
    /// Whether the last iteration leaves its copy's value in the variable.
    pub(crate) copies_out: bool,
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

    /// An array or record that the loop writes, and that each gang has for itself.
    pub(crate) fn written_gang_private(&self, is_private: impl Fn(&Reference<'_>) -> bool) -> Option<String> {
        let unit = self.acc_loop.unit();
        let mut written = self.written_variables().map(|(variable, _)| variable);
        written.find(|variable| !variable.is_plain_scalar(unit) && is_private(variable)).map(Reference::name)
    }

    /// The addresses of the scalars that the loop writes, and that later code on the device may read.
    pub(crate) fn scalar_results(&self, scalars: &Scalars) -> impl Iterator<Item = ValueId> {
        let results = self.written_variables().filter(|(variable, accesses)| {
            variable.is_plain_scalar(self.acc_loop.unit())
                && !is_do_variable(accesses)
                && scalars.is_read_on_device_after(*self.acc_loop, variable)
        });
        let accesses = results.flat_map(|(_, accesses)| accesses);
        accesses.filter(|touch| touch.access.may_write()).map(|touch| touch.address)
    }

    /// The variables of the `do` loops inside that are not `acc.loop`s, which are private all the same.
    pub(crate) fn do_variables(&self) -> Vec<Temporary> {
        let unit = self.acc_loop.unit();
        let counters = self.written_variables().filter(|(variable, accesses)| {
            variable.is_plain_scalar(unit) && variable.symbol().is_some() && is_do_variable(accesses)
        });
        counters
            .map(|(variable, _)| Temporary { variable: variable.root, copies_in: true, copies_out: false })
            .collect()
    }

    /// The scalars that each iteration needs for itself. `is_marked` says that the programmer vouches for the loop.
    pub(crate) fn temporaries(&self, scalars: &Scalars, is_marked: bool) -> Result<Vec<Temporary>, Obstacle> {
        let (unit, flow) = (self.acc_loop.unit(), scalars.iteration(self.acc_loop));
        let mut temporaries = Vec::new();
        for (variable, accesses) in self.written_variables().filter(|(variable, _)| variable.is_plain_scalar(unit)) {
            let (is_exposed, is_assigned) =
                (flow.exposed.contains(variable.root), flow.assigned.contains(variable.root));
            let is_live = scalars.is_live_after(*self.acc_loop, variable);
            let all_are = |kinds: &[Access]| accesses.iter().all(|touch| kinds.contains(&touch.access));
            // The threads share a flag that some iterations set, an argument that callees may only read, and atomics.
            let is_flag = all_are(&[Access::Assign]) && !is_assigned;
            let is_argument = all_are(&[Access::Refer, Access::Read, Access::Lend]) && is_live;
            if is_marked
                && (is_flag || is_argument || accesses.iter().any(|touch| acc::atomic_location(touch.op).is_some()))
            {
                continue;
            } else if is_exposed && (is_live || !is_marked) {
                return Err(Obstacle::CarriedScalar(variable.name()));
            } else if is_live && !is_assigned && !(is_marked && self.is_assigned_by_inner_loops(accesses)) {
                return Err(Obstacle::LastValue(variable.name()));
            }
            let copies_in = is_exposed || is_live && !is_assigned;
            temporaries.push(Temporary { variable: variable.root, copies_in, copies_out: is_live });
        }
        Ok(temporaries)
    }

    /// Whether every iteration assigns the variable unless a loop inside it is empty, or it only counts such a loop.
    fn is_assigned_by_inner_loops(&self, accesses: &[Touch<'_>]) -> bool {
        let unit = self.acc_loop.unit();
        let starts_loop_body = |op: Op<'_>| {
            let parent = op.parent().filter(|parent| parent.is::<acc::Loop>() || parent.has(Traits::LOOP));
            parent.is_some_and(|parent| parent.regions().iter().any(|&body| unit.entry_block(body) == op.block()))
        };
        let is_unconditional = |op: Op<'_>| {
            [op].into_iter().chain(op.ancestors()).take_while(|&op| op != *self.acc_loop).all(starts_loop_body)
        };
        is_do_variable(accesses) || accesses.iter().any(|touch| touch.access.may_write() && is_unconditional(touch.op))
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
