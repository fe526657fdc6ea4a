//! `acc-specialize-for-device`: takes the host's directives out of device code, which is the bodies of compute
//! constructs and of specialised routines. Loops, atomics and private copies stay.

use accolade_dialects::acc::{Compute, SpecializedRoutine};
use accolade_ir_core::{Builder, Op, Point, Result};

use super::{directs_device, is_function, strip};
use crate::{PassInfo, Task, UnitPass};

pub(crate) const PASS: PassInfo =
    PassInfo::new("acc-specialize-for-device", "Take the host's directives out of device code", |_| {
        Ok(Box::new(UnitPass { selects: is_function, edit }))
    });

fn edit(task: &mut Task<'_>) -> Result<()> {
    let mut directives = task.list([]);
    for function in task.roots() {
        let is_all_device = SpecializedRoutine::of(function).is_some();
        let in_device_code = |&op: &Op<'_>| directs_device(op) && (is_all_device || Compute::enclosing(op).is_some());
        directives.extend(function.walk().filter(in_device_code).map(Op::id));
    }
    for op in directives {
        if task.unit.contains(op) {
            strip(&mut Builder::new(task.cx, task.unit, Point::Before(op)), op)?;
        }
    }
    Ok(())
}
