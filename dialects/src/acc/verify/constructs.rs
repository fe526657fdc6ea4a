//! The rules of the compute and data constructs.

use accolade_ir_core::{Op, OpKind, Result, Symbols};

use super::{clause_layout, comes_from, private_copies, queue_clauses, yields_results};
use crate::acc::{Compute, DataEntry, layout};

const MAX_GANG_DIMENSIONS: i64 = 3;

/// The entry ops of the data clauses of a construct.
const MAPPINGS: &[OpKind] = &[
    DataEntry::COPYIN,
    DataEntry::CREATE,
    DataEntry::PRESENT,
    DataEntry::NOCREATE,
    DataEntry::ATTACH,
    DataEntry::DEVICEPTR,
    DataEntry::GETDEVICEPTR,
];

pub(in crate::acc) fn compute(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    // The language gives `kernels` no private clauses, and LLVM accepts any operand there.
    if op.kind() != Compute::KERNELS {
        private_copies(op)?;
    }
    comes_from(op, "data_operands", MAPPINGS)?;
    yields_results(op)
}

pub(in crate::acc) fn compute_clauses(op: Op<'_>) -> Result<()> {
    if op.kind() != Compute::SERIAL {
        for layout in [&layout::NUM_GANGS, &layout::NUM_WORKERS, &layout::VECTOR_LENGTH] {
            clause_layout(op, layout)?;
        }
        let fits = layout::NUM_GANGS.lengths(op).into_iter().flatten().all(|&length| length <= MAX_GANG_DIMENSIONS);
        op.ensure(fits, format_args!("may have at most {MAX_GANG_DIMENSIONS} values in one `num_gangs` clause"))?;
    }
    queue_clauses(op)
}

pub(in crate::acc) fn kernel_environment(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    clause_layout(op, &layout::ASYNC)?;
    clause_layout(op, &layout::WAIT)?;
    op.ensure(op.unit().only_block(op.regions()[0]).is_some(), "must hold one block")
}

pub(in crate::acc) fn data(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    op.ensure(!op.operands().is_empty() || op.attr("defaultAttr").is_some(), "needs an operand or a `defaultAttr`")?;
    queue_clauses(op)?;
    comes_from(op, "data_operands", MAPPINGS)
}

pub(in crate::acc) fn host_data(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    super::directives::has_data(op)?;
    comes_from(op, "data_operands", &[DataEntry::USE_DEVICE])
}
