//! `acc-legalize-serial`: a serial construct is a parallel one with one gang, one worker and one vector lane (OpenACC
//! 3.3, section 2.5.2).

use accolade_dialects::acc::{Compute, DeviceType, Serial};
use accolade_dialects::arith;
use accolade_ir_core::{Builder, OpId, OpState, Point, Result, Type};

use crate::{PassInfo, Task, UnitPass};

pub(crate) const PASS: PassInfo =
    PassInfo::new("acc-legalize-serial", "Turn acc.serial into acc.parallel with one thread", |_| {
        Ok(Box::new(UnitPass { selects: |unit| unit.may_hold::<Serial>(), edit }))
    });

fn edit(task: &mut Task<'_>) -> Result<()> {
    for serial in task.find_all::<Serial>() {
        legalize(&mut Builder::new(task.cx, task.unit, Point::Before(serial)), serial);
    }
    Ok(())
}

fn legalize(b: &mut Builder<'_>, serial: OpId) {
    let (cx, one, body) = (b.cx(), arith::int(b, 1, Type::I32), b.new_region());
    let op = b.op(serial);
    let mut parallel = OpState::new(Compute::PARALLEL).body(body);
    for group in op.kind().operands() {
        parallel.add_operands(group.name(), op.operand_group(group.name()).iter().copied());
    }
    op.attrs().for_each(|(name, value)| parallel.set_attr(name, value));

    let (f, any_device) = (Compute::FIELDS, cx.array_attr([cx.dialect_attr(DeviceType::None)]));
    let clauses = [
        (f.num_gangs, f.num_gangs_device_types),
        (f.num_workers, f.num_workers_device_types),
        (f.vector_length, f.vector_length_device_types),
    ];
    for (group, device_types) in clauses {
        parallel = parallel.operand(group, one).attr(device_types, any_device);
    }
    let old_body = op.body();
    b.move_blocks(old_body, body, None);
    b.insert(parallel.attr(f.num_gangs_segments, cx.dense_array_attr(Type::I32, [1])));
    b.erase(serial);
}
