//! How control passes through the regions of ops, for analyses that follow paths.
//!
//! The facts are listed by name, so that they also hold for ops that are read in generic form only.

use accolade_ir_core::{Op, Registry};

/// What an op does with control. An op with regions that has none of these may run each of them any number of times,
/// and a terminator without successors that has none hands control back to its parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ControlFlow {
    /// Runs its region once.
    Once,
    /// Runs exactly one of its regions; an empty one does nothing.
    OneOf,
    /// Runs its first region, and its second however the first is left.
    Cleanup,
    /// Leaves the function, from any depth.
    Return,
    /// Leaves the innermost loop, or its current iteration.
    Break,
    /// Is never passed.
    Stop,
    /// May be jumped to from anywhere in its function, although no branch shows it.
    Label,
    /// May be jumped to from the switch around it, at any depth.
    Case,
}

/// The [`ControlFlow`] of some ops, to register with [`Registry::add_implementation`].
pub struct ControlFlowTable(pub fn(&str) -> Option<ControlFlow>);

impl ControlFlow {
    /// What a registered table says about `op`.
    pub fn of(op: Op<'_>) -> Option<Self> {
        op.cx().registry().implementations::<ControlFlowTable>().iter().find_map(|table| table.0(op.name()))
    }
}

static STANDARD: ControlFlowTable = ControlFlowTable(|name| {
    Some(match name {
        "acc.data"
        | "acc.host_data"
        | "acc.declare"
        | "acc.kernel_environment"
        | "acc.parallel"
        | "acc.serial"
        | "acc.kernels"
        | "scf.execute_region"
        | "memref.alloca_scope"
        | "mif.change_team"
        | "cir.scope" => ControlFlow::Once,
        "scf.if" | "scf.index_switch" | "fir.if" | "cir.if" | "cir.ternary" => ControlFlow::OneOf,
        "cir.cleanup.scope" => ControlFlow::Cleanup,
        "cir.label" => ControlFlow::Label,
        "cir.case" => ControlFlow::Case,
        "cir.return" => ControlFlow::Return,
        "cir.break" | "cir.continue" => ControlFlow::Break,
        "fir.unreachable" | "llvm.unreachable" | "ub.unreachable" | "cir.unreachable" | "cir.trap" => ControlFlow::Stop,
        _ => return None,
    })
});

pub(crate) fn register(registry: &mut Registry) {
    registry.add_implementation(&STANDARD);
}
