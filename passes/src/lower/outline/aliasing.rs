//! What flang may assume of the memory behind each parameter of an outlined function.
//!
//! It tells LLVM that nothing else reaches that of a plain dummy argument while the function runs.

use accolade_dialects::fir::library::Routine;
use accolade_dialects::fir::{self, Place};
use accolade_dialects::{acc, omp};
use accolade_ir_core::{Attr, Context, Op, ValueId};

use super::OPTIONAL;
use super::captures::Parameter;
use crate::analysis::storage::Storage;

pub(super) struct Aliasing {
    /// Whether another parameter may lead to it.
    pub(super) may_overlap: bool,
    /// Whether a procedure or another thread may use it between two of the function's accesses.
    is_exposed: bool,
    may_be_absent: bool,
}

impl Aliasing {
    pub(super) fn of(holder: Op<'_>, parameters: &[Parameter], synchronises: bool) -> Vec<Self> {
        let (unit, inside) = (holder.unit(), || holder.walk().skip(1));
        let storage = |value: ValueId| fir::is_variable(unit.cx(), unit.ty(value)).then(|| Storage::of(unit, value));
        let storages: Vec<_> = parameters.iter().map(|parameter| storage(parameter.value)).collect();
        let all = || storages.iter().flatten();
        let has_stranger = all().any(|storage| !storage.is_known);
        let is_ours = |call: fir::Call<'_>| {
            call.callee().is_some_and(|it| Routine::of(it).is_some() || it.starts_with("accolade_"))
        };
        let calls_out = inside().any(|op| op.is::<fir::Dispatch>() || op.cast().is_some_and(|call| !is_ours(call)));
        let has_barrier = synchronises || inside().any(|op| op.is::<omp::Barrier>());
        let locked = inside().filter(|op| op.is::<omp::Critical>()).flat_map(Op::walk).flat_map(Op::operands);
        let locked: Vec<_> = locked.filter_map(|&operand| storage(operand)).collect();
        let aliasing = |(parameter, own): (&Parameter, &Option<Storage>)| {
            let Some(own) = own else { return Self { may_overlap: false, is_exposed: false, may_be_absent: false } };
            let has_one_name = all().filter(|other| other.shares_part_with(own)).count() == 1;
            let is_locked = locked.iter().any(|other| !other.is_known || other.shares_part_with(own));
            let original = acc::DataEntry::defining(unit, parameter.value).map_or(parameter.value, acc::DataEntry::var);
            Self {
                may_overlap: has_stranger || own.has_aliases || !has_one_name,
                is_exposed: has_barrier || is_locked || calls_out && own.is_visible,
                may_be_absent: Place::of(unit, original).may_be_absent(),
            }
        };
        parameters.iter().zip(&storages).map(aliasing).collect()
    }

    /// The parameter's attributes. `asynchronous` takes away only the promise to LLVM.
    pub(super) fn attributes(&self, cx: &Context) -> Attr {
        let all =
            [("fir.asynchronous", self.is_exposed), (OPTIONAL, self.may_be_absent), ("fir.target", self.may_overlap)];
        cx.dictionary_attr(all.into_iter().filter(|&(_, holds)| holds).map(|(name, _)| (name, Attr::UNIT)))
    }
}
