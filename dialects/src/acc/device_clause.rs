//! Adding the clauses that may differ by device type to an op. [`clauses`](super::clauses) reads them.

use accolade_ir_core::{AsName, Attr, OpId, Type, Unit, ValueId};

use super::clauses::has_plain_clauses;
use super::layout::{self, Layout};
use super::{Data, DeviceType, GangArg, Loop, LoopMode};

/// A clause that takes a list of values, which may be empty where OpenACC allows the bare keyword.
#[derive(Clone, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "they are named as in OpenACC")]
pub enum DeviceClause {
    Async,
    /// With whether the first value is the `devnum`.
    Wait(bool),
    NumGangs,
    NumWorkers,
    VectorLength,
    /// With the meaning of each value.
    Gang(Vec<GangArg>),
    Worker,
    Vector,
    Tile,
}

impl DeviceClause {
    /// Gives the clause to `op`, which must take it and not have it yet for `device_type`.
    pub fn add(&self, unit: &mut Unit, op: OpId, device_type: DeviceType, values: &[ValueId]) {
        if has_plain_clauses(unit.op(op)) {
            return self.add_plain(unit, op, values);
        }
        let (cx, layout) = (unit.cx().clone(), self.layout());
        let device_type = cx.dialect_attr(device_type);
        if let Some(bare) = layout.bare.filter(|_| values.is_empty()) {
            return append(unit, op, bare, [device_type]);
        }
        unit.edit_operand_group(op, layout.operands, |all| all.extend(values));
        append(unit, op, layout.device_types, [device_type]);
        if let Some((name, lengths)) = layout.segments.zip(layout.lengths(unit.op(op))) {
            let lengths = cx.dense_array_attr(Type::I32, lengths.iter().copied().chain([values.len() as i64]));
            unit.set_attr(op, name, lengths);
        }
        match self {
            Self::Wait(has_devnum) => append(unit, op, Data::FIELDS.wait_has_devnum, [Attr::from(*has_devnum)]),
            Self::Gang(args) => append(unit, op, Loop::FIELDS.gang_args, args.iter().map(|&arg| cx.dialect_attr(arg))),
            _ => {}
        }
    }

    fn add_plain(&self, unit: &mut Unit, op: OpId, values: &[ValueId]) {
        let (devnum, values) = values.split_at(usize::from(*self == Self::Wait(true)));
        if !devnum.is_empty() {
            unit.set_operand_group(op, super::Wait::FIELDS.wait_devnum, devnum);
        }
        unit.set_operand_group(op, self.layout().operands, values);
        if values.is_empty() && (*self == Self::Async || !unit.op(op).is::<super::Wait>()) {
            unit.set_attr(op, self.layout().clause, Attr::UNIT);
        }
    }

    fn layout(&self) -> &'static Layout {
        match self {
            Self::Async => &layout::ASYNC,
            Self::Wait(_) => &layout::WAIT,
            Self::NumGangs => &layout::NUM_GANGS,
            Self::NumWorkers => &layout::NUM_WORKERS,
            Self::VectorLength => &layout::VECTOR_LENGTH,
            Self::Gang(_) => &layout::GANG,
            Self::Worker => &layout::WORKER,
            Self::Vector => &layout::VECTOR,
            Self::Tile => &layout::TILE,
        }
    }
}

impl LoopMode {
    /// Gives the clause to the loop `op`, which must have no mode yet for `device_type`.
    pub fn add(self, unit: &mut Unit, op: OpId, device_type: DeviceType) {
        let name = match self {
            Self::Seq => Loop::FIELDS.seq,
            Self::Auto => Loop::FIELDS.auto,
            Self::Independent => Loop::FIELDS.independent,
        };
        append(unit, op, name, [unit.cx().dialect_attr(device_type)]);
    }
}

fn append(unit: &mut Unit, op: OpId, name: impl AsName<Attr>, items: impl IntoIterator<Item = Attr>) {
    let old = unit.op(op).attr(name).and_then(|old| unit.cx().as_array(old)).unwrap_or_default();
    let all = unit.cx().array_attr(old.iter().copied().chain(items));
    unit.set_attr(op, name, all);
}
