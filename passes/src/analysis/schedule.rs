//! Which loops run in parallel on the host's threads, and why the others do not (OpenACC 3.3, section 2.9).
//!
//! A gang is a thread, and of a nest only the outermost loop that can is divided among threads. A `parallel` construct
//! with work for gangs runs whole on a team of them, and so does a `gang` routine. Any other construct runs on one
//! thread, and each of its parallel loops forks a team of its own.
//!
//! Expects a prepared module, whose data clauses are not lowered yet.

use std::cell::OnceCell;
use std::fmt;

use accolade_dialects::acc::{self, Compute, LoopMode, ParLevel};
use accolade_ir_core::schema::Call;
use accolade_ir_core::{IdSet, Op, OpId, Symbols, ValueId};

use super::dependence::{Body, Obstacle, Reference, Scalars, Temporary};
use crate::Target;
use crate::util::private_clauses::is_private_clause;

/// How one loop runs. Its [`Display`](fmt::Display) gives the reason.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    /// Its iterations are divided among threads.
    Parallel {
        /// Whether it starts the threads, and does not use the gangs of its construct.
        forks: bool,
        /// Whether the programmer says that it is independent; else the analysis shows it.
        is_marked: bool,
        temporaries: Vec<Temporary>,
    },
    InOrder(Obstacle),
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Parallel { is_marked: true, .. } => f.write_str("runs in parallel: it is marked independent"),
            Self::Parallel { .. } => f.write_str("runs in parallel: no iteration depends on another"),
            Self::InOrder(obstacle) => write!(f, "runs in order: {obstacle}"),
        }
    }
}

/// The decisions for one function.
#[derive(Default)]
pub(crate) struct Schedule {
    loops: Vec<(OpId, Verdict)>,
    teams: Vec<OpId>,
}

impl Schedule {
    pub(crate) fn of(function: Op<'_>, symbols: &Symbols<'_>, target: &Target) -> Self {
        let mut planner = Planner { function, symbols, target, scalars: OnceCell::new(), schedule: Self::default() };
        planner.plan();
        planner.schedule
    }

    /// Every `acc.loop`, in the order of the text.
    pub(crate) fn loops(&self) -> impl Iterator<Item = (OpId, &Verdict)> {
        self.loops.iter().map(|(op, verdict)| (*op, verdict))
    }

    /// The compute constructs that run whole on a team of threads.
    pub(crate) fn teams(&self) -> &[OpId] {
        &self.teams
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

/// Whether the gangs of a construct or routine all run the code around its loops.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Gangs {
    Team,
    OneThread,
}

struct Planner<'a, 's> {
    function: Op<'a>,
    symbols: &'s Symbols<'s>,
    target: &'s Target,
    scalars: OnceCell<Scalars>,
    schedule: Schedule,
}

impl<'a> Planner<'a, '_> {
    fn plan(&mut self) {
        let (mut teams, mut parallel) = (IdSet::default(), IdSet::default());
        for op in self.function.walk() {
            if Compute::of(op).is_some_and(|construct| self.needs_team(construct)) {
                teams.insert(op.id());
                self.schedule.teams.push(op.id());
            }
            let Some(acc_loop) = op.cast::<acc::Loop>() else { continue };
            let verdict = match Compute::enclosing(op) {
                _ if op.ancestors().any(|outer| parallel.contains(outer.id())) => Err(Obstacle::InParallelLoop),
                Some(construct) if construct.kind() == Compute::SERIAL => Err(Obstacle::SerialConstruct),
                Some(construct) if !teams.contains(construct.id()) => self.judge(acc_loop, Gangs::OneThread),
                None if !self.is_gang_routine(self.function) => Err(Obstacle::NoGangRoutine),
                _ => self.judge(acc_loop, Gangs::Team),
            };
            parallel.extend(verdict.is_ok().then_some(op.id()));
            self.schedule.loops.push((op.id(), verdict.unwrap_or_else(Verdict::InOrder)));
        }
    }

    fn needs_team(&self, construct: Compute<'_>) -> bool {
        let loops = || construct.walk().filter_map(Op::cast::<acc::Loop>);
        let has_work = loops().any(|acc_loop| is_gang_loop(acc_loop, self.target) && is_counted(acc_loop))
            || construct.walk().any(|op| self.calls_gang_routine(op))
            || !construct.num_gangs(self.target.device_type).is_empty() && loops().next().is_none();
        construct.kind() == Compute::PARALLEL && has_work
    }

    fn judge(&self, acc_loop: acc::Loop<'a>, launch: Gangs) -> Result<Verdict, Obstacle> {
        let is_marked = match acc_loop.mode(self.target.device_type) {
            LoopMode::Seq => return Err(Obstacle::Seq),
            mode => mode == LoopMode::Independent,
        };
        if self.holds_gang_work(acc_loop, launch) {
            return Err(Obstacle::HoldsGangWork);
        } else if !is_counted(acc_loop) {
            return Err(Obstacle::Uncounted);
        }
        let temporaries = match launch {
            Gangs::Team if is_gang_loop(acc_loop, self.target) => Body::of(acc_loop).do_variables(),
            _ => self.analyse(acc_loop, launch, is_marked)?,
        };
        Ok(Verdict::Parallel { forks: launch == Gangs::OneThread, is_marked, temporaries })
    }

    fn analyse(&self, acc_loop: acc::Loop<'a>, launch: Gangs, is_marked: bool) -> Result<Vec<Temporary>, Obstacle> {
        let (unit, body) = (acc_loop.unit(), Body::of(acc_loop));
        let scalars = self.scalars.get_or_init(|| Scalars::of(self.function));
        if launch == Gangs::Team {
            check_gang_privates(acc_loop, &body, scalars, self.target)?;
            if is_marked {
                return Ok(body.do_variables());
            }
        }
        let temporaries = body.temporaries(scalars, is_marked);
        if !is_marked {
            body.check_memory(self.symbols)?;
        }
        let temporaries = temporaries?;
        match temporaries.iter().find(|temporary| temporary.copies_out && launch == Gangs::Team) {
            Some(kept) => Err(Obstacle::GangPrivate(Reference::of(unit, kept.variable).name())),
            None => Ok(temporaries),
        }
    }

    /// Whether something inside the loop is to be shared among the gangs, so that they must all run every iteration.
    fn holds_gang_work(&self, acc_loop: acc::Loop<'_>, launch: Gangs) -> bool {
        let is_marked = acc_loop.mode(self.target.device_type) == LoopMode::Independent;
        let outranks = |inner: acc::Loop<'_>| match is_marked {
            true => {
                acc_loop.gang(self.target.device_type).is_none()
                    && inner.gang(self.target.device_type).is_some()
                    && is_gang_loop(inner, self.target)
            }
            false => is_gang_loop(inner, self.target),
        };
        let mut inside = acc_loop.unit().walk_region(acc_loop.body());
        inside.any(|op| self.calls_gang_routine(op) || launch == Gangs::Team && op.cast().is_some_and(outranks))
    }

    fn calls_gang_routine(&self, op: Op<'_>) -> bool {
        callee(op, self.symbols).is_some_and(|callee| self.is_gang_routine(callee))
    }

    fn is_gang_routine(&self, function: Op<'_>) -> bool {
        let mut levels =
            routines(function, self.symbols).into_iter().filter_map(|routine| routine.level(self.target.device_type));
        levels.any(|level| !matches!(level, ParLevel::Seq | ParLevel::Vector | ParLevel::Worker))
    }
}

/// A loop that is not for gangs may be shared among them only if no gang then misses a result.
fn check_gang_privates(
    acc_loop: acc::Loop<'_>,
    body: &Body<'_>,
    scalars: &Scalars,
    target: &Target,
) -> Result<(), Obstacle> {
    let (unit, construct) = (acc_loop.unit(), Compute::enclosing(*acc_loop));
    let is_private = |variable: &Reference<'_>| {
        let is_inside = |construct: Compute<'_>| {
            construct.operands().contains(&variable.root) || unit.is_defined_inside(variable.root, construct.id())
        };
        match construct {
            Some(construct) => variable.is_local && is_inside(construct),
            // The caller may pass a gang's own variable, unless the routine offers the loop to the gangs.
            None => variable.is_local || variable.is_dummy() && !allows_gangs(acc_loop, target),
        }
    };
    let clauses = acc_loop.reduction_operands().iter().filter_map(|&copy| acc::DataEntry::defining(unit, copy));
    // A scalar in no clause is first-private, unless only reductions name it.
    let is_implicitly_private = |var: ValueId| {
        let Some(construct) = construct.filter(|construct| !unit.is_defined_inside(var, construct.id())) else {
            return false;
        };
        let mut users = unit.users(var).filter(|user| user.is_inside(construct.id()));
        Reference::of(unit, var).is_plain_scalar(unit) && !users.all(is_private_clause)
    };
    let mut results = clauses.map(acc::DataEntry::var).chain(body.scalar_results(scalars));
    let result = results.find(|&var| is_private(&Reference::of(unit, var)) || is_implicitly_private(var));
    let name = result.map(|var| Reference::of(unit, var).name()).or_else(|| body.written_gang_private(is_private));
    name.map_or(Ok(()), |name| Err(Obstacle::GangPrivate(name)))
}

/// Whether the loop is independent and has a `gang` clause, written or implied.
pub(crate) fn is_gang_loop(acc_loop: acc::Loop<'_>, target: &Target) -> bool {
    allows_gangs(acc_loop, target) && acc_loop.mode(target.device_type) == LoopMode::Independent
}

fn allows_gangs(acc_loop: acc::Loop<'_>, target: &Target) -> bool {
    let is_lower_level = acc_loop.worker(target.device_type).is_some() || acc_loop.vector(target.device_type).is_some();
    acc_loop.gang(target.device_type).is_some() || acc_loop.combined().is_some() || !is_lower_level
}

fn is_counted(acc_loop: acc::Loop<'_>) -> bool {
    !acc_loop.induction_vars().is_empty() && acc_loop.yielded().is_empty()
}
