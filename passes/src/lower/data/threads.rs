//! `acc-mark-device-threads`: tells the runtime which threads are running a compute region.
//!
//! The runtime knows that of the thread that launches one. Each OpenMP team inherits it, so that the current device,
//! `bind` and the globals of routines are right on every thread, even while the program's own threads run host code.

use accolade_dialects::omp;
use accolade_ir_core::{Builder, Op, OpId, Point, Result};
use accolade_runtime::abi::function;

use crate::lower::runtime::Runtime;
use crate::{PassInfo, Task, UnitPass};

pub(crate) const PASS: PassInfo =
    PassInfo::new("acc-mark-device-threads", "Make each OpenMP team inherit the device that it runs on", |_| {
        Ok(Box::new(UnitPass {
            selects: |unit| unit.may_hold::<omp::Parallel>(),
            edit: |task| Runtime::edit(task, edit),
        }))
    });

fn edit(task: &mut Task<'_>, runtime: &mut Runtime) -> Result<()> {
    for team in task.find_all::<omp::Parallel>() {
        mark(&mut Builder::new(task.cx, task.unit, Point::Before(team)), runtime, team);
    }
    Ok(())
}

fn mark(b: &mut Builder<'_>, runtime: &mut Runtime, team: OpId) {
    let body = b.op(team).body();
    let is_marked = b.op(team).previous().and_then(super::callee) == Some(function::ON_DEVICE.name);
    let Some(entry) = b.entry_block(body).filter(|_| !is_marked) else { return };
    let place = runtime.value(b, function::ON_DEVICE, &[]);
    let before = runtime.value(&mut b.at(Point::Start(entry)), function::MOVE_THREAD, &[place]);
    let exits = b.blocks(body).filter_map(|block| b.terminator(block)).filter(|last| last.is::<omp::Terminator>());
    for exit in exits.map(Op::id).collect::<Vec<_>>() {
        runtime.call(&mut b.at(Point::Before(exit)), function::MOVE_THREAD, &[before]);
    }
}
