//! The clauses that apply on one type of device.
//!
//! OpenACC 3.3 section 2.4: a clause that follows `device_type(NAME)` applies on that device; one that follows
//! `device_type(*)` applies on the devices that the directive does not name; and either replaces the clause of the same
//! name that follows no `device_type`. Asking for [`DeviceType::None`] gives only the last kind.

use accolade_ir_core::schema::{Str, SymbolRef};
use accolade_ir_core::{Op, ValueId};

use super::layout::{self, Layout, Run, keyed, lists};
use super::{Compute, DeviceType, EnterData, ExitData, GangArg, Loop, ParLevel, Routine, Wait};

/// A clause whose one argument may be left out, such as `async` or `vector`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OptionalArg {
    /// The argument.
    pub value: Option<ValueId>,
}

/// A `wait` clause or directive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct WaitClause<'a> {
    /// The device whose queues are meant, if not the current one.
    pub devnum: Option<ValueId>,
    /// The queues to wait for; none means all.
    pub queues: &'a [ValueId],
}

/// A `gang` clause.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct GangClause {
    /// How many gangs.
    pub num: Option<ValueId>,
    /// Which dimension of the gangs.
    pub dim: Option<ValueId>,
    /// How many iterations a gang takes at a time.
    pub static_size: Option<ValueId>,
}

/// Who decides whether the iterations of a loop are independent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoopMode {
    /// They run in order.
    Seq,
    /// The compiler must find out.
    Auto,
    /// The programmer says that they are.
    Independent,
}

/// The name that a routine has on the device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bind<'a> {
    /// A name in the source language, as its symbol.
    Symbol(&'a str),
    /// A name to use as it stands.
    Literal(&'a str),
}

fn resolve<T>(op: Op<'_>, device_type: DeviceType, written_for: impl Fn(DeviceType) -> Option<T>) -> Option<T> {
    let is_named = || op.attrs().any(|(name, _)| lists(op, name, device_type));
    let wildcard = || written_for(DeviceType::Star).filter(|_| device_type != DeviceType::None && !is_named());
    written_for(device_type).or_else(wildcard).or_else(|| written_for(DeviceType::None))
}

fn resolve_run<'a>(op: Op<'a>, layout: &Layout, device_type: DeviceType) -> Option<Run<'a>> {
    has_group(op, layout.operands).then(|| resolve(op, device_type, |written| layout.find(op, written)))?
}

fn optional_arg(op: Op<'_>, layout: &Layout, device_type: DeviceType) -> Option<OptionalArg> {
    resolve_run(op, layout, device_type).map(|run| OptionalArg { value: run.values.first().copied() })
}

#[inline]
pub(super) fn has_group(op: Op<'_>, name: &str) -> bool {
    op.kind().operands().iter().any(|group| group.name() == name)
}

/// The directives that take no `device_type` clause keep their clauses in plain operands and flags.
pub(super) fn has_plain_clauses(op: Op<'_>) -> bool {
    op.is::<EnterData>() || op.is::<ExitData>() || op.is::<Wait>()
}

/// The `async` clause of any construct, directive or data op; its argument is the queue.
pub fn async_clause(op: Op<'_>, device_type: DeviceType) -> Option<OptionalArg> {
    if !has_plain_clauses(op) {
        return optional_arg(op, &layout::ASYNC, device_type);
    }
    let value = op.operand_group("async_operands").first().copied();
    (value.is_some() || op.attr("async").is_some()).then_some(OptionalArg { value })
}

/// The `wait` clause of any construct or directive, or the arguments of a [`Wait`].
pub fn wait_clause(op: Op<'_>, device_type: DeviceType) -> Option<WaitClause<'_>> {
    if has_plain_clauses(op) {
        let (queues, devnum) = (op.operand_group("wait_operands"), op.operand_group("wait_devnum").first().copied());
        let is_present = op.is::<Wait>() || !queues.is_empty() || op.attr("wait").is_some();
        return is_present.then_some(WaitClause { devnum, queues });
    }
    let run = resolve_run(op, &layout::WAIT, device_type)?;
    let has_devnum = layout::items::<bool>(op, "hasWaitDevnum").nth(run.index) == Some(true);
    Some(match run.values {
        [devnum, queues @ ..] if has_devnum => WaitClause { devnum: Some(*devnum), queues },
        queues => WaitClause { devnum: None, queues },
    })
}

impl<'a> Compute<'a> {
    /// The number of gangs in each of up to three dimensions; empty if there is no such clause.
    pub fn num_gangs(self, device_type: DeviceType) -> &'a [ValueId] {
        resolve_run(*self, &layout::NUM_GANGS, device_type).map_or(&[], |run| run.values)
    }

    /// The number of workers in a gang.
    pub fn num_workers(self, device_type: DeviceType) -> Option<ValueId> {
        optional_arg(*self, &layout::NUM_WORKERS, device_type)?.value
    }

    /// The number of vector lanes of a worker.
    pub fn vector_length(self, device_type: DeviceType) -> Option<ValueId> {
        optional_arg(*self, &layout::VECTOR_LENGTH, device_type)?.value
    }
}

impl<'a> Loop<'a> {
    /// Which of `seq`, `auto` and `independent` applies.
    pub fn mode(self, device_type: DeviceType) -> LoopMode {
        let modes = [("seq", LoopMode::Seq), ("auto_", LoopMode::Auto), ("independent", LoopMode::Independent)];
        let written_for = |written| modes.into_iter().find(|(name, _)| lists(*self, name, written));
        resolve(*self, device_type, written_for).map_or(LoopMode::Auto, |(_, mode)| mode)
    }

    /// The `gang` clause.
    pub fn gang(self, device_type: DeviceType) -> Option<GangClause> {
        let run = resolve_run(*self, &layout::GANG, device_type)?;
        let mut clause = GangClause::default();
        for (arg, &value) in
            layout::items::<GangArg>(*self, "gangOperandsArgType").skip(run.range.start).zip(run.values)
        {
            let slot = match arg {
                GangArg::Num => &mut clause.num,
                GangArg::Dim => &mut clause.dim,
                GangArg::Static => &mut clause.static_size,
            };
            slot.get_or_insert(value);
        }
        Some(clause)
    }

    /// The `worker` clause; its argument is the number of workers.
    pub fn worker(self, device_type: DeviceType) -> Option<OptionalArg> {
        optional_arg(*self, &layout::WORKER, device_type)
    }

    /// The `vector` clause; its argument is the number of lanes.
    pub fn vector(self, device_type: DeviceType) -> Option<OptionalArg> {
        optional_arg(*self, &layout::VECTOR, device_type)
    }

    /// The argument of the `collapse` clause.
    pub fn collapse(self, device_type: DeviceType) -> Option<i64> {
        resolve(*self, device_type, |written| keyed::<i64>(*self, "collapseDeviceType", "collapse", written))
    }

    /// The sizes of the `tile` clause, in its order; empty if there is none.
    pub fn tile(self, device_type: DeviceType) -> &'a [ValueId] {
        resolve_run(*self, &layout::TILE, device_type).map_or(&[], |run| run.values)
    }

    /// The induction variables, outermost first.
    pub fn induction_vars(self) -> &'a [ValueId] {
        self.unit().region_arguments(self.body())
    }

    /// Whether the loop at `depth` also runs for its upper bound.
    pub fn includes_upper_bound(self, depth: usize) -> bool {
        self.inclusive_upper_bounds().and_then(|flags| flags.get(depth)).is_some_and(|&flag| flag != 0)
    }
}

impl<'a> Routine<'a> {
    /// The outermost level of parallelism that the routine may use, if the directive says.
    pub fn level(self, device_type: DeviceType) -> Option<ParLevel> {
        resolve(*self, device_type, |written| self.levels_written_for(written).next())
    }

    pub(super) fn levels_written_for(self, device_type: DeviceType) -> impl Iterator<Item = ParLevel> + use<'a> {
        let gang = match keyed::<i64>(*self, "gangDimDeviceType", "gangDim", device_type) {
            Some(2) => Some(ParLevel::GangDim2),
            Some(3) => Some(ParLevel::GangDim3),
            Some(_) => Some(ParLevel::GangDim1),
            None => lists(*self, "gang", device_type).then_some(ParLevel::GangDim1),
        };
        let others = [("worker", ParLevel::Worker), ("vector", ParLevel::Vector), ("seq", ParLevel::Seq)].into_iter();
        gang.into_iter().chain(others.filter_map(move |(name, level)| lists(*self, name, device_type).then_some(level)))
    }

    /// The `bind` clause.
    pub fn bind(self, device_type: DeviceType) -> Option<Bind<'a>> {
        resolve(*self, device_type, |written| {
            (keyed::<SymbolRef>(*self, "bindIdNameDeviceType", "bindIdName", written).map(Bind::Symbol))
                .or_else(|| keyed::<Str>(*self, "bindStrNameDeviceType", "bindStrName", written).map(Bind::Literal))
        })
    }
}
