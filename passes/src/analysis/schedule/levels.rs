//! The levels of parallelism, and those that directives name.

use std::fmt;

use accolade_dialects::acc::{self, ParLevel};
use accolade_dialects::arith;
use accolade_ir_core::schema::Call;
use accolade_ir_core::{Op, Symbols};

use crate::Target;

bitflags::bitflags! {
    /// A set of levels of parallelism. An outer level has a higher bit.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
    pub(crate) struct Levels: u8 {
        const VECTOR = 1;
        const WORKER = 1 << 1;
        /// The first dimension of the gangs.
        const GANG = 1 << 2;
        const GANG_2 = 1 << 3;
        const GANG_3 = 1 << 4;
    }
}

impl Levels {
    /// The levels within a gang.
    pub(crate) const LANES: Self = Self::VECTOR.union(Self::WORKER);

    /// The gang level of a dimension, counted from one.
    pub(crate) fn gang(dimension: i64) -> Self {
        Self::from_bits_truncate(Self::GANG.bits() << (dimension.clamp(1, 3) - 1))
    }

    /// The dimension of the outermost gang level, if there is one.
    pub(crate) fn dimension(self) -> Option<u8> {
        self.difference(Self::LANES).bits().checked_ilog2().map(|bit| bit as u8 - 1)
    }

    pub(crate) fn has_gangs(self) -> bool {
        self.dimension().is_some()
    }

    pub(super) fn outermost(self) -> Self {
        Self::from_bits_truncate(self.bits().checked_ilog2().map_or(0, |bit| 1 << bit))
    }

    /// The levels inside all of these.
    pub(super) fn below(self) -> Self {
        Self::from_bits_truncate((self.bits() & self.bits().wrapping_neg()).wrapping_sub(1))
    }

    /// The levels outside all of these.
    pub(super) fn above(self) -> Self {
        if self.is_empty() { Self::all() } else { !(self.outermost() | self.outermost().below()) }
    }

    /// Those in the clauses of a loop.
    pub(crate) fn written(acc_loop: acc::Loop<'_>, target: &Target) -> Self {
        let dimension = |clause: acc::GangClause| clause.dim.and_then(|it| arith::constant_int(acc_loop.unit(), it));
        let gang = acc_loop.gang(target.device_type).map(|clause| Self::gang(dimension(clause).unwrap_or(1)));
        let worker = acc_loop.worker(target.device_type).map(|_| Self::WORKER);
        [gang, worker, acc_loop.vector(target.device_type).map(|_| Self::VECTOR)].into_iter().flatten().collect()
    }

    /// Those that a function may use, by its `routine` directive.
    pub(crate) fn of_routine(function: Op<'_>, symbols: &Symbols<'_>, target: &Target) -> Self {
        let levels = routines(function, symbols).into_iter().filter_map(|it| it.level(target.device_type));
        let outermost = levels.map(|level| match level {
            ParLevel::Vector => Self::VECTOR,
            ParLevel::Worker => Self::WORKER,
            ParLevel::GangDim1 => Self::GANG,
            ParLevel::GangDim2 => Self::GANG_2,
            ParLevel::GangDim3 => Self::GANG_3,
            _ => Self::empty(),
        });
        !outermost.collect::<Self>().above()
    }

    /// Those that the routine which `op` calls may use.
    pub(crate) fn of_call(op: Op<'_>, symbols: &Symbols<'_>, target: &Target) -> Self {
        callee(op, symbols).map_or(Self::empty(), |function| Self::of_routine(function, symbols, target))
    }
}

/// As clauses, outermost first.
impl fmt::Display for Levels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = ["vector", "worker", "gang", "gang(dim:2)", "gang(dim:3)"];
        let present = names.iter().enumerate().rev().filter(|(bit, _)| self.bits() >> bit & 1 != 0);
        f.write_str(&present.map(|(_, name)| *name).collect::<Vec<_>>().join(" "))
    }
}

/// The `routine` directives that apply to a function.
pub(crate) fn routines<'a>(function: Op<'_>, symbols: &Symbols<'a>) -> Vec<acc::Routine<'a>> {
    let routines = acc::RoutineInfo::of(function).into_iter().flat_map(|info| &info.0);
    routines.filter_map(|&routine| symbols.resolve(function.cx(), routine)?.cast()).collect()
}

/// The function that `op` calls by name.
pub(crate) fn callee<'a>(op: Op<'_>, symbols: &Symbols<'a>) -> Option<Op<'a>> {
    symbols.get((op.interface::<Call>()?.callee)(op)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn levels_nest_from_gangs_to_lanes() {
        let both = Levels::GANG | Levels::WORKER;
        assert_eq!((both.below(), both.above()), (Levels::VECTOR, Levels::GANG_2 | Levels::GANG_3));
        assert_eq!((Levels::empty().below(), Levels::empty().above()), (Levels::all(), Levels::all()));
        assert_eq!([both, Levels::gang(3), Levels::LANES].map(Levels::dimension), [Some(1), Some(3), None]);
        assert_eq!((Levels::GANG_2 | Levels::VECTOR).to_string(), "gang(dim:2) vector");
    }
}
