//! Which kernels each construct becomes on a GPU, and who shares its loops, by the plan that the lowering follows.

use accolade_dialects::acc::Compute;
use accolade_ir_core::{Op, OpId, SparseMap, Symbols};

use super::loops::PARALLEL;
use super::{Note, Topic};
use crate::Target;
use crate::analysis::schedule::Schedule;
use crate::lower::gpu::plan::{Kernel, Planner, Share};

/// The notes on the constructs of a function, and the text for each of its loops.
pub(super) fn notes(
    function: Op<'_>,
    schedule: &Schedule,
    symbols: &Symbols<'_>,
    target: &Target,
) -> (Vec<Note>, SparseMap<OpId, String>) {
    let planner = Planner { schedule, symbols, target };
    let (mut notes, mut shares) = (Vec::new(), planner.routine(function));
    for construct in function.walk().filter_map(Compute::of).filter(|it| Compute::enclosing(**it).is_none()) {
        let kernels = planner.construct(construct);
        notes.push(Note { place: construct.place(), topic: Topic::Loop, text: describe(&kernels) });
        shares.extend(kernels.into_iter().flat_map(|kernel| kernel.shares));
    }
    let in_order = schedule.loops().map(|(op, plan)| match &plan.sharing {
        Err(obstacle) => (op, format!("runs in order: {obstacle}")),
        Ok(_) => (op, "runs in order: other loops have the gangs and the lanes".to_owned()),
    });
    let fused = shares
        .iter()
        .flat_map(|share| &share.fused)
        .map(|&op| (op, format!("{PARALLEL}: as a part of the loop around it")));
    (
        notes,
        in_order
            .chain(fused)
            .chain(shares.iter().map(|share| (share.op, format!("{PARALLEL}: {}", sharers(share)))))
            .collect(),
    )
}

fn describe(kernels: &[Kernel]) -> String {
    let wide: Vec<_> = kernels.iter().filter(|kernel| kernel.dimension.is_some()).collect();
    match wide[..] {
        [] => format!("is a kernel of one gang with {}", lanes(&kernels[0])),
        [only] => format!("is a kernel of many gangs with {}", lanes(only)),
        _ => format!("is {} kernels of many gangs, one after another", wide.len()),
    }
}

fn lanes(kernel: &Kernel) -> String {
    if kernel.lanes == 1 { "one lane".to_owned() } else { format!("{} lanes", kernel.lanes) }
}

fn sharers(share: &Share) -> &'static str {
    match (share.gangs, share.on_lanes) {
        (Some(_), true) => "on the gangs and their lanes",
        (Some(_), false) => "on the gangs",
        (None, _) => "on the lanes of a gang",
    }
}
