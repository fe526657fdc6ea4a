//! The values that a region uses from outside, and how a function gets each: as a parameter, or by making it again.

use accolade_dialects::acc::{Compute, DataEntry};
use accolade_dialects::fir::{self, Place, VariableFlags};
use accolade_dialects::hlfir;
use accolade_ir_core::{IdSet, Op, OpId, Result, Traits, Type, Unit, ValueId};

use crate::util::is_any;

/// Constant expressions of more operations in a row than this are passed.
const DEEPEST_CONSTANT: u32 = 8;

pub(super) struct Parameter {
    /// What it stands for.
    pub(super) value: ValueId,
    /// That of the value, or of the memory that it is declared on.
    pub(super) ty: Type,
    /// The op that gives the variable its shape and attributes.
    pub(super) declaration: Option<OpId>,
}

impl Parameter {
    /// Whether it is the address of a descriptor that the code in `holder` does more with than load.
    pub(super) fn may_be_changed_in(&self, holder: Op<'_>) -> bool {
        let (unit, original) = (holder.unit(), holder.unit().defining::<hlfir::Declare>(self.value));
        let names = original.map_or(std::slice::from_ref(&self.value), |declare| declare.results());
        let mut users = names.iter().flat_map(|&name| unit.users(name)).filter(|user| user.is_inside(holder.id()));
        fir::is_box_address(unit.cx(), self.ty) && users.any(|user| !is_any!(user, fir::Load | fir::IsPresent))
    }
}

pub(super) enum Step {
    Copy(OpId),
    /// With the parameter's position.
    Pass(usize),
}

#[derive(Default)]
pub(super) struct Captures {
    pub(super) parameters: Vec<Parameter>,
    /// Each comes after those that it needs.
    pub(super) steps: Vec<Step>,
    known: IdSet<ValueId>,
}

impl Captures {
    pub(super) fn of(holder: Op<'_>) -> Result<Self> {
        let (unit, mut captures) = (holder.unit(), Self::default());
        for &operand in unit.walk_region(holder.body()).flat_map(Op::operands) {
            if !captures.known.contains(operand) && !unit.is_defined_inside(operand, holder.id()) {
                captures.add(unit, operand);
            }
        }
        let is_passable =
            |it: &Parameter| unit.cx().type_as::<hlfir::ExprType>(it.ty).is_none() && !is_shape(unit, it.value);
        holder.ensure(captures.parameters.iter().all(is_passable), "uses an array expression from outside")?;
        Ok(captures)
    }

    fn add(&mut self, unit: &Unit, value: ValueId) {
        if self.known.contains(value) {
            return;
        }
        if let Some(op) = unit.defining_op(value).filter(|&op| is_made_again(op)) {
            op.operands().iter().for_each(|&operand| self.add(unit, operand));
            self.known.extend(op.results().iter().copied());
            return self.steps.push(Step::Copy(op.id()));
        }
        let original = DataEntry::defining(unit, value).filter(|it| !it.is_private()).map_or(value, DataEntry::var);
        let mut parameter = Parameter { value, ty: unit.ty(value), declaration: None };
        if let Some(declare) = unit.defining::<hlfir::Declare>(original) {
            if original == value {
                parameter.value = declare.variable();
                self.known.extend(declare.results().iter().copied());
            }
            if unit.ty(parameter.value) == unit.ty(declare.variable()) {
                declare.shape().iter().chain(declare.type_params()).for_each(|&operand| self.add(unit, operand));
                (parameter.ty, parameter.declaration) = (unit.ty(declare.memref()), Some(declare.id()));
            }
        } else if fir::is_box_address(unit.cx(), parameter.ty) {
            parameter.declaration = unit.defining::<hlfir::Designate>(original).map(|component| component.id());
        }
        self.known.insert(value);
        self.steps.push(Step::Pass(self.parameters.len()));
        self.parameters.push(parameter);
    }
}

fn is_shape(unit: &Unit, value: ValueId) -> bool {
    use fir::FirType::{Shape, ShapeShift, Shift, Slice};
    matches!(
        fir::FirType::of(unit.cx(), unit.ty(value)),
        Some(Shape { .. } | ShapeShift { .. } | Shift { .. } | Slice { .. })
    )
}

/// Whether the function is better off with a copy of `op` than with its result. From a section, for one, LLVM should
/// see the strides.
fn is_made_again(op: Op<'_>) -> bool {
    let Some(&result) = op.results().first() else { return false };
    let is_view = is_any!(op, hlfir::Designate | fir::Embox | fir::Rebox | fir::BoxAddr | fir::Convert)
        && fir::is_variable(op.cx(), op.ty(result));
    is_shape(op.unit(), result)
        || is_any!(op, fir::DummyScope | fir::TypeDesc)
        || is_constant(op, DEEPEST_CONSTANT)
        || is_view && Compute::enclosing(op).is_some() && fir::is_variable(op.cx(), op.ty(op.operands()[0]))
}

fn is_constant(op: Op<'_>, budget: u32) -> bool {
    let unit = op.unit();
    if let Some(declare) = op.cast::<hlfir::Declare>() {
        let is_named = fir::Declaration::High(declare).has(VariableFlags::PARAMETER);
        return is_named && Place::of(unit, declare.variable()).global().is_some();
    }
    if op.is::<fir::AddressOf>() {
        let is_named = |user: Op<'_>| user.is::<hlfir::Declare>() && is_constant(user, budget);
        return !fir::is_variable(op.cx(), op.ty(op.result())) || unit.users(op.result()).any(is_named);
    }
    let are_constant = |&operand: &ValueId| unit.defining_op(operand).is_some_and(|it| is_constant(it, budget - 1));
    op.has(Traits::PURE) && op.regions().is_empty() && budget > 0 && op.operands().iter().all(are_constant)
}
