//! Whether the iterations of one loop can run at the same time, and which scalars each must then have for itself.

use accolade_dialects::{acc, arith, fir, hlfir};
use accolade_ir_core::schema::Call;
use accolade_ir_core::{Op, Symbols, ValueId};
use foldhash::{HashMap, HashSet};

use super::references::{Action, Reference, SideEffects, Step, actions, side_effects};
use super::scalars::Scalars;
use super::subscripts::{Equality, Linear, Subscripts};
use super::{Obstacle, Temporary};

/// A variable that is written in more different ways than this is taken to carry a dependence, which bounds the number
/// of pairs to compare.
const MOST_WRITES: usize = 64;

struct Access<'a> {
    op: Op<'a>,
    action: Action,
    reference: Reference<'a>,
}

/// What the body of a loop does to the variables that all its iterations share.
pub(super) struct Body<'a> {
    acc_loop: acc::Loop<'a>,
    /// The accesses of each variable, in order of first appearance.
    variables: Vec<Vec<Access<'a>>>,
    written: HashSet<ValueId>,
}

impl<'a> Body<'a> {
    pub(super) fn of(acc_loop: acc::Loop<'a>) -> Self {
        let unit = acc_loop.unit();
        let mut body = Self { acc_loop, variables: Vec::new(), written: HashSet::default() };
        let mut positions = HashMap::default();
        for op in unit.walk_region(acc_loop.body()) {
            for (action, address) in actions(op) {
                let mut reference = Reference::of(unit, address);
                body.written.extend((action != Action::Read).then_some(reference.root));
                let is_own = body.is_own(&reference);
                let leads_outside = reference.is_indirect || reference.is_wild;
                if is_own && leads_outside {
                    // Each iteration may aim it at other memory.
                    reference.path = [Step::Unknown].into_iter().collect();
                }
                if !is_own || leads_outside {
                    let position = *positions.entry(reference.root).or_insert(body.variables.len());
                    body.variables.resize_with(body.variables.len().max(position + 1), Vec::new);
                    body.variables[position].push(Access { op, action, reference });
                }
            }
        }
        body
    }

    /// Whether each iteration has the variable for itself.
    fn is_own(&self, reference: &Reference<'_>) -> bool {
        let (unit, root) = (self.acc_loop.unit(), reference.root);
        let is_inside = || unit.is_defined_inside(root, self.acc_loop.id()) && !reference.is_static(unit);
        self.acc_loop.operands().contains(&root) || is_inside()
    }

    /// The shared variables that the loop may write, each with its accesses.
    fn written_variables(&self) -> impl Iterator<Item = (&Reference<'a>, &[Access<'a>])> {
        self.variables.iter().filter_map(|accesses| {
            Some((&accesses.iter().find(|access| access.action != Action::Read)?.reference, accesses.as_slice()))
        })
    }

    /// An array or record that the loop writes, and that each gang has for itself.
    pub(super) fn written_gang_private(&self, is_private: impl Fn(&Reference<'_>) -> bool) -> Option<String> {
        let unit = self.acc_loop.unit();
        let mut written = self.written_variables().map(|(variable, _)| variable);
        written.find(|variable| !variable.is_plain_scalar(unit) && is_private(variable)).map(Reference::name)
    }

    /// The variables of the `do` loops inside that are not `acc.loop`s, which are private all the same. flang writes them
    /// with `fir.store`, and everything else with `hlfir.assign`.
    pub(super) fn do_variables(&self) -> Vec<Temporary> {
        let counts = |accesses: &[Access<'_>]| accesses.iter().any(|access| is_stepping(access.op));
        let unit = self.acc_loop.unit();
        let counters = self.written_variables().filter(|(variable, accesses)| {
            variable.is_plain_scalar(unit) && variable.symbol.is_some() && counts(accesses)
        });
        counters
            .map(|(variable, _)| Temporary { variable: variable.root, copies_in: true, copies_out: false })
            .collect()
    }

    /// The scalars that each iteration needs for itself. `is_marked` says that the programmer vouches for the loop.
    pub(super) fn temporaries(&self, scalars: &Scalars, is_marked: bool) -> Result<Vec<Temporary>, Obstacle> {
        let (unit, flow) = (self.acc_loop.unit(), scalars.iteration(self.acc_loop));
        let mut temporaries = Vec::new();
        for (variable, accesses) in self.written_variables().filter(|(variable, _)| variable.is_plain_scalar(unit)) {
            let (is_exposed, is_assigned) =
                (flow.exposed.contains(&variable.root), flow.assigned.contains(&variable.root));
            let is_live = scalars.is_live_after(*self.acc_loop, variable);
            let all_are = |actions: &[Action]| accesses.iter().all(|access| actions.contains(&access.action));
            let is_flag = all_are(&[Action::Assign]) && !is_assigned;
            let is_argument = all_are(&[Action::Read, Action::Lend]) && is_live;
            if is_marked && (is_flag || is_argument || accesses.iter().any(|access| is_atomic(access.op))) {
                continue;
            } else if is_exposed && (is_live || !is_marked) {
                return Err(Obstacle::CarriedScalar(variable.name()));
            } else if is_live && !is_assigned && !is_marked {
                return Err(Obstacle::LastValue(variable.name()));
            }
            let copies_in = is_exposed || is_live && !is_assigned;
            temporaries.push(Temporary { variable: variable.root, copies_in, copies_out: is_live });
        }
        Ok(temporaries)
    }

    /// Shows that no iteration touches what another writes, plain scalars apart.
    pub(super) fn check_memory(&self, symbols: &Symbols<'_>) -> Result<(), Obstacle> {
        let unit = self.acc_loop.unit();
        let escapes = self.written_variables().any(|(variable, _)| !is_hidden_from_callees(self.acc_loop, variable));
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

    fn check_aliases(&self) -> Result<(), Obstacle> {
        let having = |test: fn(&Reference<'_>) -> bool| -> Vec<&Reference<'a>> {
            let found =
                self.variables.iter().filter_map(|all| all.iter().map(|access| &access.reference).find(|r| test(r)));
            found.take(2).collect()
        };
        let (any, wild, indirect) = (having(|_| true), having(|r| r.is_wild), having(|r| r.is_indirect));
        let (targets, mut by_symbol) = (having(|r| r.is_target), HashMap::<_, Vec<_>>::default());
        for reference in self.variables.iter().map(|accesses| &accesses[0].reference) {
            by_symbol.entry(reference.symbol).or_default().push(reference);
        }
        for written in self.variables.iter().flatten().filter(|access| access.action != Action::Read) {
            let written = &written.reference;
            let is_visible = written.is_indirect || written.is_target;
            let suspects = [
                (true, &wild),
                (written.is_wild, &any),
                (is_visible, &indirect),
                (is_visible && !written.is_local(self.acc_loop.unit()) || written.is_indirect, &targets),
                (written.symbol.is_some(), &by_symbol[&written.symbol]),
            ];
            let mut suspects = suspects.into_iter().filter(|&(applies, _)| applies).flat_map(|(_, all)| all);
            if let Some(other) = suspects.find(|other| other.root != written.root) {
                return Err(Obstacle::Alias(written.name(), other.name()));
            }
        }
        Ok(())
    }
}

/// Whether `op` stores the next value of a `do` variable.
fn is_stepping(op: Op<'_>) -> bool {
    let source = op.cast::<fir::Store>().map(|store| op.unit().defining_op(store.value()));
    source.is_some_and(|source| source.is_none_or(|source| source.kind() == arith::Overflowing::ADDI))
}

fn is_atomic(op: Op<'_>) -> bool {
    op.is::<acc::AtomicRead>() || op.is::<acc::AtomicWrite>() || op.is::<acc::AtomicUpdate>()
}

/// Whether a procedure can reach the variable only as an argument: it is a local or a dummy, and nothing else names it.
fn is_hidden_from_callees(acc_loop: acc::Loop<'_>, variable: &Reference<'_>) -> bool {
    let unit = acc_loop.unit();
    let declare = unit.defining_op(variable.root).and_then(|op| op.cast::<hlfir::Declare>());
    let is_dummy = declare.is_some_and(|declare| declare.dummy_scope().is_some());
    let is_inherited = declare
        .and_then(|declare| declare.flags())
        .is_some_and(|flags| flags.contains(fir::VariableFlags::INTERNAL_ASSOC));
    (variable.is_local(unit) || is_dummy) && !(is_inherited || variable.is_indirect || variable.is_target)
}

/// A [`Step`] that can be compared.
#[derive(PartialEq, Eq, Hash)]
enum Part<'a> {
    Component(&'a str),
    Subscripts(Vec<Option<Linear>>),
    Allocation,
    Target,
    Unknown,
}

/// The memory that an access reaches, as a function of the iteration.
#[derive(PartialEq, Eq, Hash)]
struct Footprint<'a> {
    path: Vec<Part<'a>>,
    /// Whether it is a descriptor without its data.
    is_descriptor: bool,
    is_written: bool,
}

impl<'a> Footprint<'a> {
    fn of(access: &Access<'a>, subscripts: &Subscripts<'_>) -> Self {
        let mut path = Vec::new();
        for &step in &access.reference.path {
            path.push(match step {
                Step::Component(name) => Part::Component(name),
                Step::Subscripts(part) => Part::Subscripts(subscripts.of(part)),
                Step::Allocation => Part::Allocation,
                Step::Target => Part::Target,
                Step::Unknown => Part::Unknown,
            });
            // The subscripts of a section count from its own start.
            path.extend(
                matches!(step, Step::Subscripts(part) if part.is_triplet().contains(&1)).then_some(Part::Unknown),
            );
        }
        let op = access.op;
        let is_descriptor = op.is::<fir::Load>() && fir::is_box(op.cx(), op.ty(op.result()));
        Self { path, is_descriptor, is_written: access.action != Action::Read }
    }

    /// Whether the two overlap only when all `depth` induction variables are the same.
    fn meets_only_within_iteration(&self, other: &Self, depth: usize) -> bool {
        if other.is_descriptor && self.path.len() > other.path.len() {
            return true;
        }
        // Two pointers may have one target, so what tells the pointers apart proves nothing.
        let through_pointer =
            |path: &[Part<'_>]| path.iter().rposition(|part| *part == Part::Target).map_or(0, |last| last + 1);
        let start = through_pointer(&self.path).max(through_pointer(&other.path));
        let is_fixed = |part: &Part<'_>| !matches!(part, Part::Subscripts(_) | Part::Unknown);
        if self.path.get(..start) != other.path.get(..start) || !self.path[..start].iter().all(is_fixed) {
            return false;
        }
        let mut pinned = vec![false; depth];
        for pair in self.path[start..].iter().zip(&other.path[start..]) {
            match pair {
                (Part::Component(first), Part::Component(second)) if first != second => return true,
                (Part::Component(_), Part::Component(_)) | (Part::Allocation, Part::Allocation) => {}
                (Part::Subscripts(first), Part::Subscripts(second)) => {
                    for (first, second) in first.iter().zip(second) {
                        match first.as_ref().zip(second.as_ref()).map(|(first, second)| first.equality(second)) {
                            Some(Equality::Never) => return true,
                            Some(Equality::SameIndex(index)) => pinned[index] = true,
                            Some(Equality::Unknown) | None => {}
                        }
                    }
                }
                _ => break,
            }
        }
        !pinned.contains(&false)
    }
}

fn are_independent(accesses: &[Access<'_>], subscripts: &Subscripts<'_>, depth: usize) -> bool {
    let footprints: HashSet<_> = accesses.iter().map(|access| Footprint::of(access, subscripts)).collect();
    let writes: Vec<_> = footprints.iter().filter(|footprint| footprint.is_written).collect();
    writes.len() <= MOST_WRITES
        && writes.iter().all(|write| footprints.iter().all(|other| write.meets_only_within_iteration(other, depth)))
}
