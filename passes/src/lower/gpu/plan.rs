//! Which kernels a construct becomes, and which of their loops the gangs and the lanes share.

use accolade_dialects::acc::{self, Compute, DataEntry};
use accolade_dialects::{arith, fir};
use accolade_ir_core::{Op, OpId, Symbols};

use super::reductions;
use super::segments::{self, Run};
use crate::Target;
use crate::analysis::accesses::{Access, accesses};
use crate::analysis::dependence::{Body, Privacy, Reference, variable_of};
use crate::analysis::schedule::threads::reserves_of;
use crate::analysis::schedule::{Gangs, Levels, Schedule, check_for_one_gang, writes_shared};
use crate::lower::host::schedule::needs_of_gangs;
use crate::lower::invariant::Invariants;
use crate::util::private_clauses::is_private_clause;

pub(super) const WARP: i64 = 32;
const USUAL_LANES: i64 = 128;
pub(super) const MOST_LANES: i64 = 256;

/// A loop that is shared.
pub(crate) struct Share {
    pub(crate) op: OpId,
    /// The dimension of the gangs that share it, if they do.
    pub(crate) gangs: Option<u8>,
    pub(crate) on_lanes: bool,
    pub(super) privacy: Privacy,
    /// The loops inside whose iterations count as its own, outermost first.
    pub(crate) fused: Vec<OpId>,
}

pub(crate) struct Kernel {
    /// The part of the construct's body that it runs, unless it runs all.
    pub(super) run: Option<Run>,
    /// The dimension that its gangs lie along, unless it has one gang.
    pub(crate) dimension: Option<u8>,
    pub(crate) lanes: i64,
    pub(crate) is_flat: bool,
    pub(crate) shares: Vec<Share>,
}

pub(crate) struct Planner<'a> {
    pub(crate) schedule: &'a Schedule,
    pub(crate) symbols: &'a Symbols<'a>,
    pub(crate) target: &'a Target,
}

impl Planner<'_> {
    /// The kernels of a construct, in order.
    pub(crate) fn construct(&self, construct: Compute<'_>) -> Vec<Kernel> {
        let unit = construct.unit();
        let all: Vec<_> = unit.blocks(construct.body()).flat_map(|block| unit.ops(block)).collect();
        let level = match self.schedule.gangs(construct) {
            Gangs::Serial => {
                return vec![Kernel { run: None, dimension: None, lanes: 1, is_flat: false, shares: Vec::new() }];
            }
            Gangs::Many(level) => level,
            Gangs::One => return self.in_turn(construct, &all),
        };
        let is_gang_loop = |op: Op<'_>| self.schedule.levels(op.id()).contains(level);
        vec![self.kernel(construct, &all, level.dimension(), &is_gang_loop)]
    }

    /// Gangs cannot wait for each other, so each loop that the whole device takes ends a kernel.
    fn in_turn(&self, construct: Compute<'_>, all: &[Op<'_>]) -> Vec<Kernel> {
        let is_spread = |op: Op<'_>| op.cast().is_some_and(|it| check_for_one_gang(it, self.schedule).is_ok());
        let runs = segments::cut(construct, &is_spread);
        let Some(runs) = runs else { return vec![self.kernel(construct, all, None, &|_| false)] };
        let kernel = |run: Run| {
            let ops: Vec<_> = run.ops.iter().map(|&op| construct.unit().op(op)).collect();
            let spread = ops.first().copied().filter(|&op| is_spread(op));
            let kernel = self.kernel(construct, &ops, spread.map(|_| 1), &|op| Some(op) == spread);
            Kernel { run: Some(run), ..kernel }
        };
        runs.into_iter().map(kernel).collect()
    }

    fn kernel(
        &self,
        construct: Compute<'_>,
        ops: &[Op<'_>],
        dimension: Option<u8>,
        is_gang_loop: &dyn Fn(Op<'_>) -> bool,
    ) -> Kernel {
        let (unit, device_type) = (construct.unit(), self.target.device_type);
        let is_in_turn = self.schedule.gangs(construct) == Gangs::One;
        let inside = || ops.iter().flat_map(|op| op.walk());
        let mut shares = self.shares(ops, &|op| dimension.filter(|_| is_gang_loop(op)), is_in_turn);
        if let [outer] = &inside().filter(|&op| is_gang_loop(op)).collect::<Vec<_>>()[..]
            && ops.contains(outer)
        {
            self.fuse(unit.view(outer.id()), &mut shares);
        }

        let is_outside = |op: &Op<'_>| !is_gang_loop(*op) && !op.ancestors().any(is_gang_loop);
        let has_lane_work =
            shares.iter().any(|share| share.gangs.is_none()) || inside().any(|op| self.calls_parallel(op));
        // Programs ask for few gangs to have the iterations of a gang loop run in turn.
        // And a reduction may count the gangs.
        let counts = |op: Op<'_>| {
            accesses(op).iter().any(|&(access, address)| {
                access == Access::Assign && construct.reduction_operands().contains(&variable_of(unit, address))
            })
        };
        let is_narrowed = !construct.num_gangs(device_type).is_empty()
            && (shares.iter().any(|share| !share.on_lanes) || inside().filter(is_outside).any(counts));
        let writes_outside_loops = || {
            inside().filter(is_outside).any(|op| !is_private_clause(op) && writes_shared(construct, op, self.symbols))
        };
        let is_flat = !(has_lane_work || is_narrowed || shares.is_empty() || writes_outside_loops());
        for share in &mut shares {
            let (acc_loop, plan) = (unit.view(share.op), self.schedule.plan(share.op).expect("it is a loop"));
            if !is_in_turn && share.gangs.is_some() && (is_flat || !share.on_lanes) {
                share.privacy = needs_of_gangs(acc_loop, plan);
            }
            share.on_lanes |= is_flat;
        }
        let asked = construct.vector_length(device_type).and_then(|length| arith::constant_int(unit, length));
        let lanes = match asked.unwrap_or(USUAL_LANES) {
            asked if asked <= 1 || !(has_lane_work || shares.iter().any(|share| share.on_lanes)) => 1,
            asked => (asked.min(MOST_LANES) + WARP - 1) / WARP * WARP,
        };
        Kernel { run: None, dimension, lanes, is_flat, shares }
    }

    /// The shared loops of a routine.
    pub(crate) fn routine(&self, function: Op<'_>) -> Vec<Share> {
        let is_orphan = |op: Op<'_>| Compute::enclosing(op).is_none();
        let mut shares = self.shares(&[function], &|op| self.schedule.levels(op.id()).dimension(), false);
        shares.retain(|share| is_orphan(function.unit().op(share.op)));
        for share in shares.iter_mut().filter(|share| !share.on_lanes) {
            share.privacy =
                needs_of_gangs(function.unit().view(share.op), self.schedule.plan(share.op).expect("it is a loop"));
        }
        shares
    }

    fn calls_parallel(&self, op: Op<'_>) -> bool {
        !Levels::of_call(op, self.symbols, self.target).is_empty()
    }

    /// `is_in_turn` says that the construct has one gang, whose lanes may then take a loop of any level.
    fn shares(&self, ops: &[Op<'_>], gangs: &dyn Fn(Op<'_>) -> Option<u8>, is_in_turn: bool) -> Vec<Share> {
        let can_take_lanes = |op: Op<'_>| {
            let Some((acc_loop, plan)) = op.cast().zip(self.schedule.plan(op.id())) else { return false };
            let is_allowed = match is_in_turn {
                true => check_for_one_gang(acc_loop, self.schedule).is_ok(),
                false => plan.levels.intersects(Levels::LANES) && plan.sharing.is_ok(),
            };
            let mut clauses =
                acc_loop.reduction_operands().iter().filter_map(|&copy| DataEntry::defining(op.unit(), copy));
            is_allowed && clauses.all(|clause| reductions::size_of(clause).is_some())
        };
        let mut shares = Vec::new();
        for mut walk in ops.iter().map(|op| op.walk()) {
            while let Some(op) = walk.next() {
                let Some(plan) = self.schedule.plan(op.id()) else { continue };
                let on_lanes =
                    can_take_lanes(op) && !op.walk().skip(1).any(|it| can_take_lanes(it) || self.calls_parallel(it));
                if on_lanes {
                    walk.skip_regions();
                }
                if on_lanes || gangs(op).is_some() {
                    let privacy = plan.sharing.clone().unwrap_or_default();
                    shares.push(Share { op: op.id(), gangs: gangs(op), on_lanes, privacy, fused: Vec::new() });
                }
            }
        }
        shares
    }

    /// Makes one loop of a tight nest that starts with `outer`, which is the first of the `shares`.
    fn fuse(&self, outer: acc::Loop<'_>, shares: &mut Vec<Share>) {
        let (invariants, mut last) = (Invariants::of(*outer), outer);
        let Some(own) = shares.iter().position(|share| share.op == outer.id()) else { return };
        while let Some(inner) = self.only_loop_in(last).filter(|&inner| invariants.has_trips(inner)) {
            shares[own].fused.push(inner.id());
            if let Some(position) = shares.iter().position(|share| share.op == inner.id()) {
                shares[own].on_lanes = shares.remove(position).on_lanes;
            }
            last = inner;
        }
    }

    /// The parallel loop that ends the body of `outer`, if each of its iterations may repeat the code before it.
    fn only_loop_in<'a>(&self, outer: acc::Loop<'a>) -> Option<acc::Loop<'a>> {
        let unit = outer.unit();
        let last = unit.terminator(unit.only_block(outer.body())?)?.previous()?;
        let inner = last
            .cast::<acc::Loop>()
            .filter(|_| reserves_of(outer, self.schedule, self.symbols) == Some(vec![last.id()]))?;
        let before = std::iter::successors(last.previous(), |op| op.previous()).filter(|&op| !is_private_clause(op));
        let (mut read, body) = (Vec::new(), Body::of(inner));
        for op in before {
            // Anything more would be dear to repeat.
            (op.regions().is_empty() && op.effects().is_some()).then_some(())?;
            let is_descriptor = op.is::<fir::Load>() && fir::is_box(op.cx(), op.ty(op.result()));
            read.extend(
                accesses(op).into_iter().filter(|&(access, _)| access == Access::Read && !is_descriptor).map(|it| it.1),
            );
        }
        let is_unread = |written: &Reference<'_>| {
            read.iter()
                .all(|&it| variable_of(unit, it) != written.root && !Reference::of(unit, it).may_overlap(written))
        };
        body.writes_only(is_unread).then_some(inner)
    }
}
