//! Lets flang's back end compile FIR that is inside `scf.for` and `scf.if`.
//!
//! The back end turns FIR's loops and conditionals into branches before it does so for `scf`, whose regions may have
//! only one block. An `scf.execute_region` may have many, and `no_inline` keeps it there until then.

use accolade_dialects::scf::{self, ExecuteRegion};
use accolade_ir_core::{BlockId, Builder, Op, OpState, Point, Result};

use crate::{PassInfo, Task, UnitPass};

pub(crate) const PASS: PassInfo =
    PassInfo::new("flang-wrap-scf-bodies", "Wrap FIR inside scf.for and scf.if as flang's back end needs", |_| {
        Ok(Box::new(UnitPass { selects: |unit| unit.may_hold::<scf::For>() || unit.may_hold::<scf::If>(), edit }))
    });

fn edit(task: &mut Task<'_>) -> Result<()> {
    let regions = task.walk().filter(|op| op.is::<scf::For>() || op.is::<scf::If>()).flat_map(Op::regions);
    let blocks = regions.filter_map(|&region| task.unit.only_block(region));
    for block in task.list(blocks.filter(|&block| task.unit.ops(block).any(may_become_branches))) {
        wrap(&mut Builder::new(task.cx, task.unit, Point::End(block)), block);
    }
    Ok(())
}

fn may_become_branches(op: Op<'_>) -> bool {
    let is_fortran = |op: Op<'_>| op.name().starts_with("fir.") || op.name().starts_with("hlfir.");
    let keeps_them_inside = op.is::<scf::For>() || op.is::<scf::If>();
    !keeps_them_inside && !op.cast::<ExecuteRegion>().is_some_and(ExecuteRegion::no_inline) && op.walk().any(is_fortran)
}

/// Moves the code of `block`, at whose end the builder is, into a new op, and yields that op's results instead.
fn wrap(b: &mut Builder<'_>, block: BlockId) {
    let yielded = b.terminator(block).map_or(&[][..], Op::operands);
    let types: Vec<_> = yielded.iter().map(|&value| b.ty(value)).collect();
    let (body, inner) = b.region(&[], |b, _| b.block());
    b.move_ops(block, Point::End(inner));
    let state = OpState::new(ExecuteRegion::KIND).flag(ExecuteRegion::FIELDS.no_inline, true);
    let wrapper = b.insert(state.results(types).body(body));
    let results = b.op(wrapper).results().to_vec();
    b.insert(OpState::new(scf::Yield::KIND).operands(scf::Yield::FIELDS.values, results));
}
