//! Matches the constructors of declared globals with their destructors.

use std::collections::VecDeque;

use accolade_dialects::acc::declare::mapped_globals;
use accolade_dialects::acc::{DataEntry, GlobalAction};
use accolade_ir_core::{Diagnostic, Module, Op, OpKind, Result, Unit};
use foldhash::HashMap;
use rayon::prelude::*;

use super::agreement::{constant, sections_agree};
use super::describe;

pub(super) fn check(module: &Module) -> Vec<Diagnostic> {
    let (entries, mut look_ups) = (all_mapped(module, GlobalAction::CTOR), all_mapped(module, GlobalAction::DTOR));
    look_ups.retain(|(_, entry)| entry.kind() == DataEntry::GETDEVICEPTR);
    let mut unmatched: HashMap<&str, VecDeque<DataEntry<'_>>> = HashMap::default();
    look_ups.iter().for_each(|&(global, look_up)| unmatched.entry(global).or_default().push_back(look_up));

    let pair = |(global, entry)| (global, entry, unmatched.get_mut(global).and_then(VecDeque::pop_front));
    let pairs: Vec<_> = entries.into_iter().map(pair).collect();
    let mut errors: Vec<_> =
        pairs.into_par_iter().filter_map(|(global, entry, look_up)| check_pair(global, entry, look_up).err()).collect();
    for (global, look_up) in
        look_ups.iter().filter(|(global, look_up)| unmatched[global].back().is_some_and(|left| **left == **look_up))
    {
        errors.push(look_up.error(format_args!("unmaps `@{global}`, which no `acc.global_ctor` leaves mapped")));
    }
    errors
}

/// The [`mapped_globals`] of all constructors or of all destructors, in order.
pub(crate) fn all_mapped(module: &Module, kind: OpKind) -> Vec<(&str, DataEntry<'_>)> {
    let ops = module.units().par_iter().flat_map_iter(Unit::top_ops);
    ops.filter(|op| op.kind() == kind).filter_map(Op::cast).flat_map_iter(mapped_globals).collect()
}

fn check_pair(global: &str, entry: DataEntry<'_>, look_up: Option<DataEntry<'_>>) -> Result<()> {
    let stays_open = entry.exit_op().is_some() && entry.exits().next().is_none();
    let Some(look_up) = look_up else {
        return entry.ensure(
            !stays_open,
            format_args!("of {} maps `@{global}`, which no `acc.global_dtor` unmaps", describe(entry)),
        );
    };
    let may_be_equal = |a, b| constant(entry.unit(), a).zip(constant(look_up.unit(), b)).is_none_or(|(a, b)| a == b);
    let difference = if !stays_open {
        "that leaves nothing to unmap"
    } else if entry.clause() != look_up.clause() {
        "its clause differs"
    } else if !sections_agree((entry.unit(), entry.bounds()), (look_up.unit(), look_up.bounds()), may_be_equal) {
        "its bounds differ"
    } else {
        return Ok(());
    };
    let error = look_up.error(format_args!("does not match the constructor of {}: {difference}", describe(entry)));
    Err(error.with_note(entry.place(), "the constructor maps it here"))
}
