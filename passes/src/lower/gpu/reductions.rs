//! Combining the copies of a reduction, in an order that depends only on the numbers of gangs and lanes.
//!
//! Lanes combine theirs by shuffles within a warp, and through shared memory between warps. Each gang then leaves its
//! part in the device's memory, for a last kernel of one gang. The recipe does the arithmetic, so this serves every
//! operator and type.

use accolade_dialects::acc::{Compute, DataEntry};
use accolade_dialects::arith::{self, IntPredicate};
use accolade_dialects::dlti::DataLayout;
use accolade_dialects::fir::{self, build};
use accolade_ir_core::{Builder, Mapping, Op, OpId, Point, Result, Type, ValueId};

use super::device::{self, Query};
use super::loops::strided;
use super::plan::{MOST_LANES, WARP};
use crate::lower::block::at_offset;
use crate::lower::invariant::Invariants;
use crate::lower::runtime::Runtime;
use crate::util::inline_recipe::PrivateCopy;
use crate::util::private_clauses::private_clauses;

/// Each thread has two copies on its stack, and a gang one for each warp in its shared memory.
const LARGEST: u64 = 2048;

/// The bytes of a reduction's variable, if threads can pass it to each other.
pub(super) fn size_of(clause: DataEntry<'_>) -> Option<u64> {
    let (cx, ty) = (clause.cx(), clause.ty(clause.var()));
    let may_be_absent = fir::Place::of(clause.unit(), clause.var()).may_be_absent();
    let stored = fir::pointee(cx, ty).filter(|&stored| !fir::is_box(cx, stored) && !may_be_absent)?;
    fir::size_of(cx, &DataLayout::default(), stored).filter(|&size| size <= LARGEST)
}

/// Makes the loops of a kernel reduce into copies of the kernel's own, where their variables lie outside it. Returns
/// whether all of the kernel's reductions can then be combined.
pub(super) fn gather(b: &mut Builder<'_>, kernel: OpId) -> bool {
    let (invariants, mut gathered) = (&mut Invariants::of(b.op(kernel)), Vec::new());
    let is_outer = |op: &Op<'_>| {
        op.cast::<DataEntry>().is_some_and(|clause| {
            let root = fir::Place::of(b, clause.var()).root;
            op.kind() == DataEntry::REDUCTION
                && !b.is_defined_inside(root, kernel)
                && !b.op(kernel).operands().contains(&root)
        })
    };
    let clauses: Vec<_> = b.op(kernel).walk().filter(is_outer).map(Op::id).collect();
    let own = private_clauses(b.op(kernel)).filter(|clause| clause.kind() == DataEntry::REDUCTION);
    // The last kernel updates the variable whether or not the loop ran, and a condition may ask whether it exists.
    let may_not_exist = |clause: DataEntry<'_>| {
        fir::Place::of(b, clause.var()).steps.iter().any(|step| matches!(step.kind, fir::StepKind::Follow(_)))
            && clause.ancestors().take_while(|op| op.id() != kernel).any(Op::is::<fir::If>)
    };
    let can_move = |&op: &OpId| {
        size_of(b.view(op)).is_some()
            && !may_not_exist(b.view(op))
            && b.op(op).operands().iter().all(|&it| invariants.has(b, it))
    };
    if !(own.map(size_of).all(|size| size.is_some()) && clauses.iter().all(can_move)) {
        return false;
    }
    for clause in clauses {
        let (b, mut mapping) = (&mut b.at(Point::Before(kernel)), Mapping::default());
        let operands: Vec<_> = b.op(clause).operands().to_vec();
        let hoisted: Vec<_> = operands.iter().map(|&operand| invariants.hoist(b, operand)).collect();
        let key = (hoisted.clone(), b.op(clause).attr(DataEntry::FIELDS.recipe));
        let copy = gathered.iter().find(|(other, _)| *other == key).map(|&(_, copy)| copy).unwrap_or_else(|| {
            operands.into_iter().zip(hoisted).for_each(|(old, new)| mapping.insert(old, new));
            let copy = b.copy(clause, &mut mapping);
            let copy = b.op(copy).result();
            b.edit_operand_group(kernel, Compute::FIELDS.reduction_operands, |all| all.push(copy));
            copy
        });
        gathered.push((key, copy));
        b.set_operand_group(clause, DataEntry::FIELDS.var, &[copy]);
    }
    true
}

/// A reduction's copy, with its size.
#[derive(Clone, Copy)]
pub(super) struct Total<'c, 'a> {
    pub(super) copy: &'c PrivateCopy<'a>,
    size: u64,
}

impl<'c, 'a> Total<'c, 'a> {
    pub(super) fn all(b: &Builder<'_>, copies: &'c [PrivateCopy<'a>]) -> Vec<Self> {
        let reductions = copies.iter().filter(|copy| b.op(copy.clause).kind() == DataEntry::REDUCTION);
        reductions
            .map(|copy| Self { copy, size: size_of(b.view(copy.clause)).expect("the plan has checked it") })
            .collect()
    }

    /// The address of one of the copies that lie in a row from `base`.
    pub(super) fn slot(self, b: &mut Builder<'_>, base: ValueId, number: ValueId) -> ValueId {
        let (size, ty) = (arith::index(b, self.size as i64), b.ty(self.copy.copy));
        let offset = arith::mul(b, number, size);
        let address = at_offset(b, base, offset, fir::unwrap_ref(b.cx(), ty));
        build::convert(b, address, ty)
    }

    /// Stores in `to` what `change` makes of each piece of the copy, as an `i32`.
    fn transfer(self, b: &mut Builder<'_>, to: ValueId, mut change: impl FnMut(&mut Builder<'_>, ValueId) -> ValueId) {
        let cx = b.cx();
        let element = fir::size_of(cx, &DataLayout::default(), fir::scalar_type(cx, b.ty(to))).unwrap_or(1);
        let (piece, ty) = if element.is_multiple_of(4) && fir::is_trivial(cx, fir::scalar_type(cx, b.ty(to))) {
            (4, Type::I32)
        } else {
            (1, Type::I8)
        };
        let [first, last, step] = [0, self.size as i64 - piece, piece].map(|number| arith::index(b, number));
        build::do_loop(b, first, last, step, |b, offset| {
            let [from, to] = [self.copy.copy, to].map(|base| at_offset(b, base, offset, ty));
            let value = build::load(b, from);
            let value = build::convert(b, value, Type::I32);
            let value = change(b, value);
            let value = build::convert(b, value, ty);
            build::store(b, value, to);
        });
    }

    pub(super) fn store(self, b: &mut Builder<'_>, to: ValueId) {
        self.transfer(b, to, |_, value| value);
    }

    /// Combines into the copy those in the row at `base`, from `first` up to `end`.
    pub(super) fn absorb(self, b: &mut Builder<'_>, base: ValueId, range: [ValueId; 3]) -> Result<()> {
        let (number, point) = strided(b, range);
        let b = &mut b.at(point);
        let part = self.slot(b, base, number);
        self.copy.combine_into(b, self.copy.copy, part)
    }

    /// Leaves in the copy of the first lane the total of all. Every lane must get here.
    pub(super) fn combine_lanes(self, b: &mut Builder<'_>, runtime: &mut Runtime) -> Result<()> {
        let (cx, ty, lanes) = (b.cx(), b.ty(self.copy.copy), device::query(b, runtime, Query::Lanes));
        let ([zero, one, warp], mut outcome) = ([0, 1, WARP].map(|number| arith::index(b, number)), Ok(()));
        let (has_lanes, other) =
            (arith::cmpi(b, IntPredicate::Sgt, lanes, one), build::alloca(b, fir::unwrap_ref(cx, ty), &[], &[]));
        let other = build::convert(b, other, ty);
        build::if_then(b, has_lanes, |b| {
            let last = arith::index(b, i64::from(WARP.ilog2()) - 1);
            build::do_loop(b, zero, last, one, |b, round| {
                let distance = arith::binary(b, arith::Overflowing::SHLI, one, round);
                let distance = build::convert(b, distance, Type::I32);
                self.transfer(b, other, |b, value| {
                    let call = device::call(b, runtime, "accolade_shuffle_down", &[value, distance], Some(Type::I32));
                    b.op(call).result()
                });
                outcome = self.copy.combine_into(b, self.copy.copy, other);
            });
            let bytes = self.size * (MOST_LANES / WARP) as u64;
            let parts = device::shared(b, runtime, &format!("accolade_parts_{bytes}"), bytes, Type::I8);
            let lane = device::query(b, runtime, Query::Lane);
            let (own, place, warps) =
                (arith::div(b, lane, warp), arith::rem(b, lane, warp), arith::div(b, lanes, warp));
            let leads = arith::cmpi(b, IntPredicate::Eq, place, zero);
            device::barrier(b, runtime);
            build::if_then(b, leads, |b| {
                let slot = self.slot(b, parts, own);
                self.store(b, slot);
            });
            device::barrier(b, runtime);
            device::on_first_lane(b, runtime, |b, _| {
                outcome = outcome.clone().and(self.absorb(b, parts, [one, warps, one]))
            });
        });
        outcome
    }
}
