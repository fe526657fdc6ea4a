//! The `init`, `shutdown` and `set` directives.

use accolade_dialects::acc::{self, DeviceType};
use accolade_dialects::arith;
use accolade_ir_core::{Builder, Op, OpId, Type, ValueId};
use accolade_runtime::abi::{NO_DEVICE_NUMBER, Setting, device_kind, function};

use crate::lower::runtime::Runtime;

/// Emits the settings that `op` makes, if it is such a directive.
pub(super) fn emit(b: &mut Builder<'_>, runtime: &mut Runtime, op: OpId, handle: ValueId) {
    for (setting, device_type, value) in settings(b.op(op)) {
        let (setting, kind) =
            (arith::int(b, setting as i32, Type::I32), arith::int(b, kind_of(device_type), Type::I32));
        let value = value.unwrap_or_else(|| arith::int(b, NO_DEVICE_NUMBER, Type::I64));
        runtime.call(b, function::CONFIGURE, &[handle, setting, kind, value]);
    }
}

fn settings(op: Op<'_>) -> Vec<(Setting, DeviceType, Option<ValueId>)> {
    if let Some(set) = op.cast::<acc::Set>() {
        let selects = set.device_type().is_some() || set.device_num().is_some();
        let device =
            selects.then(|| (Setting::Device, set.device_type().unwrap_or(DeviceType::None), set.device_num()));
        let queue = set.default_async().map(|queue| (Setting::DefaultAsync, DeviceType::None, Some(queue)));
        return device.into_iter().chain(queue).collect();
    }
    let Some(directive) = op.cast::<acc::InitOrShutdown>() else { return Vec::new() };
    let setting = if op.kind() == acc::InitOrShutdown::INIT { Setting::Init } else { Setting::Shutdown };
    let mut device_types: Vec<DeviceType> = directive.device_types().into_iter().flatten().collect();
    if device_types.is_empty() {
        device_types.push(DeviceType::None);
    }
    device_types.into_iter().map(|device_type| (setting, device_type, directive.device_num())).collect()
}

/// The runtime's `acc_device_t` for a `device_type` argument.
fn kind_of(device_type: DeviceType) -> i32 {
    match device_type {
        DeviceType::Default => device_kind::DEFAULT,
        DeviceType::Host => device_kind::HOST,
        DeviceType::Nvidia => device_kind::NVIDIA,
        DeviceType::Radeon => device_kind::RADEON,
        _ => device_kind::CURRENT,
    }
}
