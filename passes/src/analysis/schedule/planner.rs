//! Giving each loop its levels.
//!
//! A loop keeps those of its clauses that the loops around it leave free. One with no such clause gets the outermost
//! free level, and all that the code inside it has no use for.

use std::cell::OnceCell;

use accolade_dialects::acc::{self, Compute, LoopMode};
use accolade_ir_core::{IdSet, Op, OpId, SparseMap, Symbols};

use super::{Gangs, Levels, Plan, Schedule, gangs};
use crate::Target;
use crate::analysis::accesses::accesses;
use crate::analysis::dependence::{Body, CopyOut, Obstacle, Privacy, Promise, Reference, Scalars, variable_of};

pub(super) fn plan(function: Op<'_>, symbols: &Symbols<'_>, target: &Target) -> Schedule {
    let schedule = Schedule { routine: Levels::of_routine(function, symbols, target), ..Schedule::default() };
    let (scalars, analysed) = (OnceCell::new(), SparseMap::default());
    let mut planner = Planner { function, symbols, target, scalars, analysed, schedule };
    for acc_loop in function.walk().filter_map(Op::cast::<acc::Loop>) {
        let plan = planner.plan(acc_loop);
        planner.schedule.plans.insert(acc_loop.id(), plan);
        planner.schedule.loops.push(acc_loop.id());
    }
    let mut schedule = planner.schedule;
    for construct in function.walk().filter_map(Compute::of) {
        let gangs = match is_serial(construct) {
            true => Gangs::Serial,
            false => gangs::choose(construct, &schedule, symbols, target),
        };
        schedule.constructs.insert(construct.id(), gangs);
    }
    schedule
}

/// A construct inside another runs on the lane that meets it.
fn is_serial(construct: Compute<'_>) -> bool {
    construct.kind() == Compute::SERIAL || Compute::enclosing(*construct).is_some()
}

struct Planner<'a, 's> {
    function: Op<'a>,
    symbols: &'s Symbols<'s>,
    target: &'s Target,
    scalars: OnceCell<Scalars>,
    analysed: SparseMap<OpId, Analysed>,
    schedule: Schedule,
}

#[derive(Clone)]
struct Analysed {
    sharing: Result<Privacy, Obstacle>,
    /// Whether neighbouring iterations use neighbouring elements, as lanes should.
    is_contiguous: bool,
}

impl<'a> Planner<'a, '_> {
    fn plan(&mut self, acc_loop: acc::Loop<'a>) -> Plan {
        let is_marked = self.is_marked(acc_loop);
        let levels = self.room(acc_loop).and_then(|room| {
            if !is_marked {
                self.analyse(acc_loop).sharing?;
            }
            self.choose(acc_loop, room)
        });
        match levels {
            Ok(levels) => Plan { levels, is_marked, sharing: self.analyse(acc_loop).sharing },
            Err(obstacle) => Plan { levels: Levels::empty(), is_marked, sharing: Err(obstacle) },
        }
    }

    fn is_marked(&self, acc_loop: acc::Loop<'_>) -> bool {
        acc_loop.mode(self.target.device_type) == LoopMode::Independent
    }

    /// The levels that the loop's place leaves it, of which there is at least one.
    fn room(&mut self, acc_loop: acc::Loop<'a>) -> Result<Levels, Obstacle> {
        let construct = Compute::enclosing(*acc_loop);
        if acc_loop.mode(self.target.device_type) == LoopMode::Seq && !construct.is_some_and(is_serial) {
            return Err(Obstacle::Seq);
        }
        let offered = match construct {
            Some(construct) if is_serial(construct) => return Err(Obstacle::SerialConstruct),
            Some(_) => Levels::all(),
            None if self.schedule.routine.is_empty() => return Err(Obstacle::SequentialProcedure),
            None => self.schedule.routine,
        };
        let around = acc_loop.ancestors().map(|outer| self.schedule.levels(outer.id()));
        let free = offered & around.collect::<Levels>().below();
        if free.is_empty() {
            return Err(Obstacle::InParallelLoop);
        }
        let written = Levels::written(acc_loop, self.target) & free;
        let is_in_kernels = construct.is_some_and(|construct| construct.kind() == Compute::KERNELS);
        let may_imply_gang = free.contains(Levels::GANG)
            && (is_in_kernels || self.is_marked(acc_loop) || self.is_alike_for_gangs(acc_loop));
        let implied = if may_imply_gang { Levels::GANG | Levels::LANES } else { Levels::LANES };

        let (mut called, mut inner) = (Levels::empty(), Levels::empty());
        for op in acc_loop.walk().skip(1) {
            called |= Levels::of_call(op, self.symbols, self.target);
            let Some(other) = op.cast().filter(|&other| self.is_marked(other)) else { continue };
            let levels = Levels::written(other, self.target);
            // The gangs go to it, since this loop cannot have them (section 2.9.2).
            let takes_gangs = levels.is_empty() && free.contains(Levels::GANG) && !may_imply_gang;
            inner |= if takes_gangs && !written.has_gangs() { Levels::GANG } else { levels };
        }
        let room = match written.is_empty() {
            true => free & implied & (called | inner).above(),
            // Of a level that is nested in itself the outer loop counts, but a routine cannot be told so.
            false if inner.has_gangs() && !written.has_gangs() => Levels::empty(),
            false if acc_loop.combined().is_some() && !written.has_gangs() => {
                (written | free & implied & Levels::GANG) & called.above()
            }
            false => written & called.above(),
        };
        if room.is_empty() { Err(Obstacle::HoldsParallelWork) } else { Ok(room) }
    }

    /// Whether every gang would do the same in an `auto` loop, to variables that they share. Then they may divide it.
    fn is_alike_for_gangs(&mut self, acc_loop: acc::Loop<'a>) -> bool {
        let (unit, construct) = (acc_loop.unit(), Compute::enclosing(*acc_loop));
        let scope = construct.map_or(self.function, |construct| *construct);
        let mut inner = acc_loop.walk().skip(1).filter_map(Op::cast::<acc::Loop>);
        let is_unconditional = acc_loop.parent() == Some(scope) && unit.entry_block(scope.body()) == acc_loop.block();
        if !is_unconditional || inner.any(|it| self.is_marked(it) && Levels::written(it, self.target).is_empty()) {
            return false;
        }
        let Ok(privacy) = self.analyse(acc_loop).sharing else { return false };
        let writes = scope.walk().flat_map(accesses).filter(|(access, _)| access.may_write());
        let changed: IdSet<_> = writes.map(|(_, address)| variable_of(unit, address)).collect();
        let is_alike = |variable: &Reference<'_>| {
            privacy.temporaries.iter().any(|it| it.variable == variable.root && it.copy_out == CopyOut::Never)
                || !(changed.contains(variable.root) && variable.is_gang_private(unit, construct))
        };
        let clauses = acc_loop.reduction_operands().iter().filter_map(|&copy| acc::DataEntry::defining(unit, copy));
        Body::of(acc_loop).uses_only(is_alike)
            && clauses.map(|it| Reference::of(unit, it.var())).all(|it| is_alike(&it))
    }

    fn choose(&mut self, acc_loop: acc::Loop<'a>, room: Levels) -> Result<Levels, Obstacle> {
        let mut inner = acc_loop.walk().skip(1).filter_map(Op::cast::<acc::Loop>);
        if Levels::written(acc_loop, self.target).intersects(room) || !inner.any(|inner| self.wants_lanes(inner)) {
            return Ok(room);
        }
        Some(room.outermost()).filter(|&level| level != Levels::VECTOR).ok_or(Obstacle::HoldsParallelWork)
    }

    fn wants_lanes(&mut self, acc_loop: acc::Loop<'a>) -> bool {
        match acc_loop.mode(self.target.device_type) {
            LoopMode::Seq => false,
            LoopMode::Independent => true,
            LoopMode::Auto => {
                let Analysed { sharing, is_contiguous } = self.analyse(acc_loop);
                sharing.is_ok() && (is_contiguous || !Levels::written(acc_loop, self.target).is_empty())
            }
        }
    }

    fn analyse(&mut self, acc_loop: acc::Loop<'a>) -> Analysed {
        if let Some(known) = self.analysed.get(acc_loop.id()) {
            return known.clone();
        }
        let analysed = if acc_loop.induction_vars().is_empty() || !acc_loop.yielded().is_empty() {
            Analysed { sharing: Err(Obstacle::Uncounted), is_contiguous: false }
        } else {
            let (body, scalars) = (Body::of(acc_loop), self.scalars.get_or_init(|| Scalars::of(self.function)));
            let promise = match Compute::enclosing(*acc_loop) {
                _ if self.is_marked(acc_loop) => Promise::Independent,
                Some(construct) if construct.kind() == Compute::KERNELS => Promise::MayRegroup,
                _ => Promise::None,
            };
            let sharing = body.privacy(scalars, self.symbols, promise);
            Analysed { is_contiguous: sharing.is_ok() && body.is_contiguous(), sharing }
        };
        self.analysed.insert(acc_loop.id(), analysed.clone());
        analysed
    }
}
