//! `acc-verify-pairing`: proves that what a data clause starts is ended exactly once (OpenACC 3.3, section 2.6.7).
//!
//! [`agreement`] compares each exit op with its entry op, [`balance`] counts them along every path that returns, and
//! [`globals`] matches constructors with destructors. The time is linear in the size of the module.

mod agreement;
mod balance;
mod duties;
mod globals;

use accolade_dialects::acc::{DataEntry, DataExit};
use accolade_ir_core::{Diagnostic, IdSet, Module, Op, OpId, Unit};

use rayon::prelude::*;

use crate::analysis::cfg::Cfg;
use crate::{Failed, PassContext, PassInfo};
pub(crate) use duties::leaves_open;
use duties::{Awaited, Duties};
pub(crate) use globals::all_mapped;

pub(crate) const PASS: PassInfo =
    PassInfo::new("acc-verify-pairing", "Prove that every data entry has its exit on every path", |_| {
        Ok(Box::new(run))
    });

fn run(module: &mut Module, context: &mut PassContext) -> Result<(), Failed> {
    let holds_data_ops = |unit: &&Unit| unit.may_hold::<DataEntry>() || DataExit::may_be_in(unit);
    let errors: Vec<_> = module.units().par_iter().filter(holds_data_ops).flat_map_iter(check_unit).collect();
    errors.into_iter().chain(globals::check(module)).for_each(|error| context.report(error));
    context.check()
}

fn check_unit(unit: &Unit) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    Cfg::for_each(unit, duties::takes_part, |cfg, owner| {
        let steps = (0..cfg.node_count()).flat_map(|node| cfg.steps(node));
        let exits = steps.filter_map(|&op| DataExit::of(unit.op(op)));
        errors.extend(exits.filter_map(|exit| agreement::check(exit).err()));
        errors.extend(balance::check(cfg, &Duties::new(unit, cfg, owner)));
    });
    errors.sort();
    errors
}

/// The `declare_enter` ops among the steps of `cfg` that have a `declare_exit`, but not once on every path.
pub(crate) fn partly_closed_declares(unit: &Unit, cfg: &Cfg) -> IdSet<OpId> {
    let duties = Duties::new(unit, cfg, None);
    let is_other =
        |&(opener, awaited): &(Op<'_>, Awaited)| awaited != Awaited::DeclareExit || !unit.is_used(opener.result());
    balance::faults(cfg, &duties, duties.all.iter().map(is_other).collect())
        .map(|duty| duties.all[duty].0.id())
        .collect()
}

/// The variable and its clause, as in "`copy(x)`".
fn describe(entry: DataEntry<'_>) -> String {
    match entry.var_name() {
        Some(name) => format!("`{}({name})`", entry.clause().source_name()),
        None => format!("a `{}` clause", entry.clause().source_name()),
    }
}
