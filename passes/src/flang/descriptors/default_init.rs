//! `fir-inline-default-init`: default initialisation by stores, in place of a call to the Fortran runtime.
//!
//! flang calls `_FortranAInitialize` for arrays and optional dummies of a derived type. The call interprets the type's
//! descriptor for each element. It stays for a polymorphic or volatile variable, one of assumed rank, and a type that
//! [`DefaultInit`] has no plan for.

use accolade_dialects::fir::library::Routine;
use accolade_dialects::fir::{self, DefaultInit};
use accolade_ir_core::{Builder, Op, Point, Result, Traits, Unit, ValueId};
use foldhash::HashMap;

use crate::util::edit::{erase_with, has_uses};
use crate::{PassInfo, Task, UnitPass};

pub(crate) const PASS: PassInfo = PassInfo::new(
    "fir-inline-default-init",
    "Replace calls to _FortranAInitialize by stores where the type allows it",
    |_| Ok(Box::new(UnitPass { selects: |unit| unit.may_hold::<fir::Call>(), edit })),
);

fn edit(task: &mut Task<'_>) -> Result<()> {
    let calls = task.list(task.walk().filter_map(|op| Some((op.id(), initialized_variable(op)?))));
    let (cx, mut plans) = (task.cx, HashMap::default());
    for (call, variable) in calls {
        let record = fir::scalar_type(cx, task.unit.ty(variable));
        if let Some(plan) = plans.entry(record).or_insert_with(|| DefaultInit::plan(cx, task.symbols, record)) {
            plan.emit(&mut Builder::new(cx, task.unit, Point::Before(call)), variable);
            erase_with(task.unit, call, |source| source.has(Traits::PURE) && !has_uses(source));
        }
    }
    Ok(())
}

/// The variable that `op` has the runtime initialise, if its type and rank are known.
fn initialized_variable(op: Op<'_>) -> Option<ValueId> {
    Routine::called_by(op).filter(|routine| routine.name() == "Initialize" && op.results().is_empty())?;
    let (cx, unit) = (op.cx(), op.unit());
    let descriptor = fir::unconverted(unit, *op.operands().first()?);
    let ty = unit.ty(descriptor);
    let is_known = fir::is_box(cx, ty) && !fir::is_polymorphic(cx, ty) && !fir::is_volatile(cx, ty);
    let is_record = fir::as_record(cx, fir::scalar_type(cx, ty)).is_some();
    let has_rank = fir::rank(cx, ty).is_some_and(|rank| rank <= fir::MAX_RANK);
    (is_known && is_record && has_rank).then(|| described_address(unit, descriptor).unwrap_or(descriptor))
}

/// The address that `descriptor` was made of, if that says as much.
fn described_address(unit: &Unit, descriptor: ValueId) -> Option<ValueId> {
    let (cx, embox) = (unit.cx(), unit.defining::<fir::Embox>(descriptor)?);
    let data = fir::data_type(cx, unit.ty(descriptor));
    let is_whole = embox.slice().is_none() && unit.ty(embox.address()) == fir::ref_type(cx, data);
    (is_whole && !fir::has_dynamic_size(cx, data)).then(|| embox.address())
}
