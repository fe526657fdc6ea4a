//! Computing before some code the values that it would compute itself, such as the bounds of its loops.

use accolade_dialects::acc::{self, Compute, DataEntry};
use accolade_dialects::fir::{self, Place, StepKind, VariableFlags};
use accolade_dialects::{arith, hlfir};
use accolade_ir_core::{Builder, IdSet, Mapping, Op, OpId, Traits, Unit, ValueId};

use crate::analysis::accesses::accesses;
use crate::analysis::dependence::variable_of;
use crate::util::private_clauses::value_type;
use crate::util::trips::trips_between;

/// Expressions of more operations in a row than this are not looked into.
const DEEPEST_EXPRESSION: u32 = 16;

/// The values inside an op that do not change while it runs, and are safe to compute even if it would not.
pub(super) struct Invariants {
    scope: OpId,
    written: IdSet<ValueId>,
    hoisted: Mapping,
    /// Whether the host is to compute them for a GPU, and so can read only descriptors and first-private values.
    is_on_host: bool,
}

impl Invariants {
    pub(super) fn of(scope: Op<'_>) -> Self {
        let writes = scope.walk().flat_map(accesses).filter(|(access, _)| access.may_write());
        let written = writes.map(|(_, address)| variable_of(scope.unit(), address)).collect();
        Self { scope: scope.id(), written, hoisted: Mapping::default(), is_on_host: false }
    }

    pub(super) fn on_host(scope: Op<'_>) -> Self {
        Self { is_on_host: true, ..Self::of(scope) }
    }

    pub(super) fn has(&self, unit: &Unit, value: ValueId) -> bool {
        self.has_within(unit, value, DEEPEST_EXPRESSION)
    }

    fn has_within(&self, unit: &Unit, value: ValueId, budget: u32) -> bool {
        if !unit.is_defined_inside(value, self.scope) {
            return !fir::is_variable(unit.cx(), unit.ty(value)) || is_sure_to_exist(unit, value, self.is_on_host);
        }
        let Some(op) = unit.defining_op(value).filter(|_| budget > 0) else { return false };
        let is_safe = if let Some(load) = op.cast::<fir::Load>() {
            let is_direct = |step: &fir::Step<'_>| match step.kind {
                StepKind::Designate(part) => part.indices().is_empty(),
                kind => matches!(kind, StepKind::Declare(_) | StepKind::Clause(_)),
            };
            let (cx, place) = (unit.cx(), Place::of(unit, load.address()));
            let is_descriptor = fir::is_allocatable(cx, op.ty(load.address())) && place.components().next().is_none();
            let is_value = place.origin().is_some_and(|it| it.kind() == DataEntry::FIRSTPRIVATE)
                && value_type(unit, place.root).is_some();
            (!self.is_on_host || is_descriptor || is_value)
                && (self.is_on_host && is_descriptor || !self.written.contains(variable_of(unit, load.address())))
                && place.steps.iter().all(is_direct)
        } else if let Some(declare) = op.cast::<hlfir::Declare>() {
            return op.ty(declare.memref()) == op.ty(value) && self.has_within(unit, declare.memref(), budget - 1);
        } else if op.is::<arith::Exact>() || op.kind() == arith::IntBinary::REMSI {
            arith::constant_int(unit, op.operands()[1]).is_some_and(|divisor| divisor > 0)
        } else {
            op.has(Traits::PURE) && op.regions().is_empty() && !op.is::<hlfir::Apply>()
        };
        is_safe && op.operands().iter().all(|&operand| self.has_within(unit, operand, budget - 1))
    }

    /// Inserts the computation of a value that it [has](Self::has).
    pub(super) fn hoist(&mut self, b: &mut Builder<'_>, value: ValueId) -> ValueId {
        let Some(op) = b.defining_op(value).filter(|op| op.is_inside(self.scope)) else { return value };
        if let Some(known) = self.hoisted.get(value) {
            return known;
        }
        if let Some(memory) = op.cast().map(hlfir::Declare::memref) {
            return self.hoist(b, memory);
        }
        let (id, operands) = (op.id(), op.operands().to_vec());
        for operand in operands {
            let hoisted = self.hoist(b, operand);
            self.hoisted.insert(operand, hoisted);
        }
        b.copy(id, &mut self.hoisted);
        self.hoisted.value(value)
    }

    /// Whether the number of a loop's iterations can be found beforehand.
    pub(super) fn has_trips(&self, acc_loop: acc::Loop<'_>) -> bool {
        let unit = acc_loop.unit();
        // Only the loop itself is sure not to have a step of zero.
        let is_step = |&step: &ValueId| {
            acc_loop.parent().is_some_and(|parent| parent.id() == self.scope)
                || arith::constant_int(unit, step).is_some()
        };
        let mut control = acc::Loop::CONTROL.into_iter().flat_map(|group| acc_loop.operand_group(group));
        !acc_loop.steps().is_empty() && acc_loop.steps().iter().all(is_step) && control.all(|&it| self.has(unit, it))
    }

    /// Inserts the computation of that number, as an `index`.
    pub(super) fn trips(&mut self, b: &mut Builder<'_>, op: OpId) -> ValueId {
        let mut total = arith::index(b, 1);
        for depth in 0..b.view::<acc::Loop>(op).steps().len() {
            let control = acc::Loop::CONTROL.map(|group| b.op(op).operand_group(group)[depth]);
            let control = control.map(|value| self.hoist(b, value));
            let trips = trips_between(b, control, b.view::<acc::Loop>(op).includes_upper_bound(depth));
            total = arith::mul(b, total, trips);
        }
        total
    }
}

/// Outside a loop, the result of its private clause stands for nothing. That of a construct's `firstprivate` stands
/// for the original, as does any clause that has lost its recipe.
fn is_sure_to_exist(unit: &Unit, variable: ValueId, is_on_host: bool) -> bool {
    let place = Place::of(unit, variable);
    match place.origin().and_then(Op::cast::<DataEntry>) {
        Some(copy) => {
            let is_of_construct = || unit.users(copy.acc_var()).any(|user| Compute::of(user).is_some());
            (copy.recipe().is_none() || copy.kind() == DataEntry::FIRSTPRIVATE && is_of_construct())
                && is_sure_to_exist(unit, copy.var(), is_on_host)
        }
        None => {
            let is_unsure = place.may_be_absent() || place.declarations().any(|it| it.0.has(VariableFlags::VOLATILE));
            // The clause of a component whose parent is missing has no descriptor.
            !(is_unsure || is_on_host && place.components().next().is_some())
        }
    }
}
