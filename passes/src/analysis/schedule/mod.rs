//! The levels of each loop, and the mode of each piece of code (OpenACC 3.3, sections 1.2 and 2.9).
//!
//! A [`Schedule`] says what the program means on any device. [`threads`] maps it to the host's threads, and the GPU's
//! lowering to blocks and lanes. Expects a prepared module, whose data clauses are not lowered yet.

mod gangs;
mod levels;
mod planner;
pub(crate) mod threads;

use accolade_dialects::acc::Compute;
use accolade_ir_core::{Op, OpId, SparseMap, Symbols};

pub(crate) use self::gangs::{check_for_one_gang, writes_shared};
pub(crate) use self::levels::{Levels, callee, routines};
use super::dependence::{Obstacle, Privacy};
use crate::Target;

/// What holds of one `acc.loop`.
#[derive(Clone, Debug)]
pub(crate) struct Plan {
    /// The levels that share its iterations, written or implied. It has none if it is sequential.
    pub(crate) levels: Levels,
    /// Whether the programmer says that it is independent; else the analysis shows it, if it has levels.
    pub(crate) is_marked: bool,
    /// What its iterations need for themselves to run at once within one gang, or why they cannot. A loop with no
    /// levels always has a reason. One with a gang level can still be shared among [`Gangs::Many`].
    pub(crate) sharing: Result<Privacy, Obstacle>,
}

/// How many gangs run a compute construct. OpenACC leaves that to the compiler, up to `num_gangs`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Gangs {
    /// One gang with one lane.
    Serial,
    /// The code outside the loops runs once, and the whole device may take each outermost loop in turn.
    One,
    /// Each runs the whole construct. They all lie along the dimension of this level, so they share its loops, and each
    /// runs those of the other dimensions whole.
    Many(Levels),
}

/// Who runs a piece of code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Mode {
    /// The levels of the loops around it. At any other level within a gang, it runs in single mode.
    pub(crate) partitioned: Levels,
    /// Whether several gangs run it alike.
    pub(crate) is_gang_redundant: bool,
}

/// The decisions for one function.
#[derive(Default)]
pub(crate) struct Schedule {
    plans: SparseMap<OpId, Plan>,
    loops: Vec<OpId>,
    constructs: SparseMap<OpId, Gangs>,
    routine: Levels,
}

impl Schedule {
    pub(crate) fn of(function: Op<'_>, symbols: &Symbols<'_>, target: &Target) -> Self {
        planner::plan(function, symbols, target)
    }

    /// Every `acc.loop`, in the order of the text.
    pub(crate) fn loops(&self) -> impl Iterator<Item = (OpId, &Plan)> {
        self.loops.iter().map(|&op| (op, &self.plans[op]))
    }

    /// The plan of an `acc.loop`.
    pub(crate) fn plan(&self, op: OpId) -> Option<&Plan> {
        self.plans.get(op)
    }

    /// The levels of an op: none, unless it is a parallel loop.
    pub(crate) fn levels(&self, op: OpId) -> Levels {
        self.plan(op).map_or(Levels::empty(), |plan| plan.levels)
    }

    /// The levels that the function may use outside compute constructs.
    pub(crate) fn routine(&self) -> Levels {
        self.routine
    }

    /// The gangs of a compute construct.
    pub(crate) fn gangs(&self, construct: Compute<'_>) -> Gangs {
        self.constructs[construct.id()]
    }

    /// The mode of device code. That of a loop is the mode of the code around it.
    pub(crate) fn mode(&self, op: Op<'_>) -> Mode {
        let around = op.ancestors().take_while(|&outer| Compute::of(outer).is_none());
        let partitioned: Levels = around.map(|outer| self.levels(outer.id())).collect();
        let is_gang_redundant = match Compute::enclosing(op).map(|construct| self.gangs(construct)) {
            Some(Gangs::Many(level)) => !partitioned.contains(level),
            Some(_) => false,
            None => self.routine.has_gangs() && !partitioned.has_gangs(),
        };
        Mode { partitioned, is_gang_redundant }
    }
}
