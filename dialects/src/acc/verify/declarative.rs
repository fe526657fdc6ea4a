//! The rules of `declare` and `routine`.

use accolade_ir_core::{Op, OpKind, Result, Symbols};

use super::comes_from;
use crate::acc::layout::{device_types, items};
use crate::acc::{DataEntry, DeclareExit, DeviceType, Routine};

/// The entry ops of the clauses of `declare`.
const DECLARED: &[OpKind] = &[
    DataEntry::COPYIN,
    DataEntry::CREATE,
    DataEntry::PRESENT,
    DataEntry::DEVICEPTR,
    DataEntry::DEVICE_RESIDENT,
    DataEntry::LINK,
    DataEntry::GETDEVICEPTR,
];

pub(in crate::acc) fn declare(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    if op.cast::<DeclareExit>().and_then(DeclareExit::token).is_none() {
        super::directives::has_data(op)?;
    }
    comes_from(op, "data_operands", DECLARED)
}

pub(in crate::acc) fn routine(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    let routine: Routine<'_> = op.cast().expect("the rules of routines");
    let keyed = [
        ("bindIdName", "bindIdNameDeviceType"),
        ("bindStrName", "bindStrNameDeviceType"),
        ("gangDim", "gangDimDeviceType"),
    ];
    for (values, keys) in keyed {
        let agree = items::<accolade_ir_core::Attr>(op, values).count() == device_types(op, keys).count();
        op.ensure(agree, format_args!("needs one device type in `{keys}` for each item of `{values}`"))?;
    }
    let default_levels = routine.levels_written_for(DeviceType::None).count();
    let named =
        ["gang", "gangDimDeviceType", "worker", "vector", "seq"].into_iter().flat_map(|name| device_types(op, name));
    let mut named: Vec<_> = named.collect();
    named.sort_unstable();
    named.dedup();
    named.into_iter().try_for_each(|device_type| {
        let inherited = if device_type == DeviceType::None { 0 } else { default_levels };
        let is_one = routine.levels_written_for(device_type).count() + inherited <= 1;
        let device_type = device_type.keyword();
        op.ensure(is_one, format_args!("may have only one of `gang`, `worker`, `vector` and `seq` for `{device_type}`"))
    })
}
