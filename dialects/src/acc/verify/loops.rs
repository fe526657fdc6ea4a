//! The rules of `acc.loop`.

use accolade_ir_core::{Op, Result, Symbols, Traits};

use super::{clause_layout, private_copies, yields_results};
use crate::acc::layout::{self, device_types};
use crate::acc::{DeviceType, Loop};

pub(in crate::acc) fn clauses(op: Op<'_>) -> Result<()> {
    clause_layouts(op.cast().expect("the rules of loops"))?;
    parallelism(op)
}

pub(in crate::acc) fn acc_loop(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    let acc_loop: Loop<'_> = op.cast().expect("the rules of loops");
    control(acc_loop)?;
    private_copies(op)?;
    if acc_loop.unstructured() {
        op.ensure(acc_loop.steps().is_empty(), "is `unstructured`, so it cannot have induction variables")?;
    } else {
        op.ensure(op.results().is_empty(), "can have results only if it is `unstructured`")?;
        if acc_loop.steps().is_empty() {
            inner_loops(acc_loop)?;
        }
    }
    yields_results(op)
}

fn control(op: Loop<'_>) -> Result<()> {
    op.ensure(op.unit().entry_block(op.body()).is_some(), "needs a body")?;
    let depth = op.upper_bounds().len();
    let agree = [op.lower_bounds(), op.steps(), op.induction_vars()].iter().all(|values| values.len() == depth);
    op.ensure(agree, "needs as many lower bounds, steps and induction variables as upper bounds")?;
    let flags_agree = depth == 0 || op.inclusive_upper_bounds().is_none_or(|flags| flags.len() == depth);
    op.ensure(flags_agree, "needs one `inclusiveUpperbound` flag for each upper bound")
}

fn clause_layouts(op: Loop<'_>) -> Result<()> {
    if let Some(counts) = op.collapse_counts() {
        let agree = op.collapse_device_types().is_some_and(|listed| listed.len() == counts.len());
        op.ensure(agree, "needs one device type in `collapseDeviceType` for each `collapse` count")?;
    }
    let gang_operands = op.gang_operands().len();
    let agree = gang_operands == 0 || op.gang_args().is_some_and(|args| args.len() == gang_operands);
    op.ensure(agree, "needs one item in `gangOperandsArgType` for each `gang` operand")?;
    for layout in [&layout::GANG, &layout::WORKER, &layout::VECTOR, &layout::TILE] {
        clause_layout(*op, layout)?;
    }
    let lists =
        ["collapseDeviceType", "gang", "worker", "vector", layout::WORKER.device_types, layout::VECTOR.device_types];
    lists.into_iter().try_for_each(|name| match first_repeat(device_types(*op, name)) {
        Some(repeat) => Err(op.error(format_args!("lists the device type `{}` twice in `{name}`", repeat.keyword()))),
        None => Ok(()),
    })
}

fn first_repeat(mut device_types: impl Iterator<Item = DeviceType>) -> Option<DeviceType> {
    let mut seen = 0_u32;
    device_types.find(|&device_type| {
        let before = seen;
        seen |= 1 << device_type as u32;
        seen == before
    })
}

fn parallelism(op: Op<'_>) -> Result<()> {
    let mut modes = ["auto_", "independent", "seq"].into_iter().flat_map(|name| device_types(op, name));
    if let Some(repeat) = first_repeat(modes.clone()) {
        let repeat = repeat.keyword();
        return Err(op.error(format_args!("may have only one of `auto`, `independent` and `seq` for `{repeat}`")));
    }
    let has_default = modes.any(|device_type| device_type == DeviceType::None);
    op.ensure(has_default, "needs one of `auto`, `independent` and `seq` for the device type `none`")?;
    for device_type in device_types(op, "seq") {
        for level in [&layout::GANG, &layout::WORKER, &layout::VECTOR] {
            let is_absent = level.find(op, device_type).is_none();
            op.ensure(is_absent, format_args!("cannot be both `seq` and `{}`", level.clause))?;
        }
    }
    Ok(())
}

/// A loop with no control of its own must start with a nest as deep as its largest `collapse`. An unknown op that holds
/// a region may be such a nest.
fn inner_loops(op: Loop<'_>) -> Result<()> {
    let depth = op.collapse_counts().into_iter().flatten().max().unwrap_or(1);
    let may_loop = |inner: &Op<'_>| inner.has(Traits::LOOP) || (inner.is_unknown() && !inner.regions().is_empty());
    let mut loops = op.unit().walk_region(op.body()).filter(may_loop);
    let mut outer = *op;
    for found in 0..depth {
        let Some(inner) = loops.next() else {
            return Err(
                op.error(format_args!("has no `control`, so it must hold a loop nest of depth {depth}, not {found}"))
            );
        };
        if inner.is_unknown() {
            break;
        }
        if !inner.is_inside(outer.id()) {
            let error = op.error(format_args!("must hold {depth} loops that are nested in each other"));
            return Err(error.with_note(inner.place(), "this loop follows another"));
        }
        outer = inner;
    }
    Ok(())
}
