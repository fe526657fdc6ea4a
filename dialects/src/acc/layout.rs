//! How an op stores a clause that may differ by device type.
//!
//! The values for all device types lie in one operand group. One attribute gives the device type of each value, or of
//! each run of values if another gives the lengths of runs. A third lists the device types that have the bare keyword.

use std::ops::Range;

use accolade_ir_core::schema::{AttrKind, DenseArray};
use accolade_ir_core::{Op, ValueId};

use super::DeviceType;

pub(super) struct Layout {
    /// The clause's name in the source.
    pub clause: &'static str,
    pub operands: &'static str,
    pub device_types: &'static str,
    pub segments: Option<&'static str>,
    pub bare: Option<&'static str>,
}

pub(super) const ASYNC: Layout = Layout::new("async", "async_operands", "asyncOperandsDeviceType").bare("asyncOnly");
pub(super) const WAIT: Layout =
    Layout::new("wait", "wait_operands", "waitOperandsDeviceType").segments("waitOperandsSegments").bare("waitOnly");
pub(super) const NUM_GANGS: Layout =
    Layout::new("num_gangs", "num_gangs", "numGangsDeviceType").segments("numGangsSegments");
pub(super) const NUM_WORKERS: Layout = Layout::new("num_workers", "num_workers", "numWorkersDeviceType");
pub(super) const VECTOR_LENGTH: Layout = Layout::new("vector_length", "vector_length", "vectorLengthDeviceType");
pub(super) const GANG: Layout =
    Layout::new("gang", "gang_operands", "gangOperandsDeviceType").segments("gangOperandsSegments").bare("gang");
pub(super) const WORKER: Layout =
    Layout::new("worker", "worker_operands", "workerNumOperandsDeviceType").bare("worker");
pub(super) const VECTOR: Layout = Layout::new("vector", "vector_operands", "vectorOperandsDeviceType").bare("vector");
pub(super) const TILE: Layout =
    Layout::new("tile", "tile_operands", "tileOperandsDeviceType").segments("tileOperandsSegments");

/// The values that a clause has for one device type.
#[derive(Clone)]
pub(super) struct Run<'a> {
    pub device_type: DeviceType,
    /// Its position among the clause's runs.
    pub index: usize,
    /// The positions of its values in the operand group.
    pub range: Range<usize>,
    pub values: &'a [ValueId],
}

impl Layout {
    const fn new(clause: &'static str, operands: &'static str, device_types: &'static str) -> Self {
        Self { clause, operands, device_types, segments: None, bare: None }
    }

    const fn segments(mut self, attr: &'static str) -> Self {
        self.segments = Some(attr);
        self
    }

    const fn bare(mut self, attr: &'static str) -> Self {
        self.bare = Some(attr);
        self
    }

    pub(super) fn is_present(&self, op: Op<'_>) -> bool {
        !op.operand_group(self.operands).is_empty() || self.bare_device_types(op).next().is_some()
    }

    pub(super) fn bare_device_types<'a>(&self, op: Op<'a>) -> impl Iterator<Item = DeviceType> + Clone + use<'a> {
        self.bare.into_iter().flat_map(move |attr| device_types(op, attr))
    }

    /// The lengths of the runs, if the clause has runs of more than one value.
    pub(super) fn lengths<'a>(&self, op: Op<'a>) -> Option<&'a [i64]> {
        let attr = op.attr(self.segments?);
        Some(attr.and_then(|attr| DenseArray::<32>::get(op.cx(), attr)).unwrap_or_default())
    }

    /// The runs in order, as far as the attributes and the operands agree.
    pub(super) fn runs<'a>(&self, op: Op<'a>) -> impl Iterator<Item = Run<'a>> + use<'a> {
        let (operands, lengths) = (op.operand_group(self.operands), self.lengths(op));
        let mut start = 0;
        device_types(op, self.device_types).enumerate().map_while(move |(index, device_type)| {
            let length = lengths.map_or(Some(1), |lengths| usize::try_from(*lengths.get(index)?).ok())?;
            let range = start..start + length;
            start = range.end;
            Some(Run { device_type, index, values: operands.get(range.clone())?, range })
        })
    }

    /// The clause as written for exactly `device_type`; the bare keyword is a run with no values.
    pub(super) fn find<'a>(&self, op: Op<'a>, device_type: DeviceType) -> Option<Run<'a>> {
        self.runs(op).find(|run| run.device_type == device_type).or_else(|| {
            let is_bare = self.bare_device_types(op).any(|bare| bare == device_type);
            is_bare.then_some(Run { device_type, index: usize::MAX, range: 0..0, values: &[] })
        })
    }
}

/// The items of the attribute `name`, if `op` has it and they are of the kind `K`.
pub(super) fn items<'a, K: AttrKind>(
    op: Op<'a>,
    name: &str,
) -> impl Iterator<Item = K::Value<'a>> + Clone + use<'a, K> {
    let items = op.attr(name).and_then(|attr| op.cx().as_array(attr)).unwrap_or_default();
    items.iter().filter_map(move |&item| K::get(op.cx(), item))
}

pub(super) fn device_types<'a>(op: Op<'a>, name: &str) -> impl Iterator<Item = DeviceType> + Clone + use<'a> {
    items::<DeviceType>(op, name)
}

/// Whether the attribute `name` lists `device_type`.
pub(super) fn lists(op: Op<'_>, name: &str, device_type: DeviceType) -> bool {
    device_types(op, name).any(|listed| listed == device_type)
}

/// The item of the attribute `values` at the position where the attribute `keys` lists `device_type`.
pub(super) fn keyed<'a, K: AttrKind>(
    op: Op<'a>,
    keys: &str,
    values: &str,
    device_type: DeviceType,
) -> Option<K::Value<'a>> {
    device_types(op, keys).zip(items::<K>(op, values)).find_map(|(key, value)| (key == device_type).then_some(value))
}
