//! Cray pointees in compute constructs.
//!
//! flang aims a pointee's one descriptor anew at each use. That would undo its data clause, and lanes would race.

use accolade_dialects::fir::library::Routine;
use accolade_dialects::fir::{self, VariableFlags, build};
use accolade_dialects::hlfir;
use accolade_ir_core::{Builder, IdSet, Mapping, Op, OpId, Point, Unit, ValueId};

use super::bind::is_changed_in;
use super::markers::erase_with_sources;

/// A call that aims a pointee.
struct Aim {
    call: OpId,
    descriptor: ValueId,
    pointer: ValueId,
}

/// A pointee whose pointer the construct leaves alone is aimed once before it, and is then like any other pointer. Any
/// other gets a descriptor for each use.
pub(super) fn settle_pointees(b: &mut Builder<'_>, construct: OpId) {
    let aims: Vec<_> = b.op(construct).walk().filter_map(|op| Aim::of(op, construct)).collect();
    let mut aimed = IdSet::default();
    for aim in aims {
        if is_changed_in(b.op(construct), aim.pointer) {
            if aim.describe_anew(b).is_none() {
                continue;
            }
        } else if aimed.insert(aim.descriptor) {
            aim.repeat(&mut b.at(Point::Before(construct)));
        }
        erase_with_sources(b, aim.call, None);
    }
}

impl Aim {
    fn of(op: Op<'_>, construct: OpId) -> Option<Self> {
        let routine = Routine::of(op.cast::<fir::Call>()?.callee()?)?;
        let (unit, &[descriptor, address]) = (op.unit(), op.operands()) else { return None };
        (routine.name() == "PointerAssociateScalar").then_some(())?;
        let pointee = unit.defining::<hlfir::Declare>(fir::unconverted(unit, descriptor))?;
        let pointer = unit.defining::<fir::Load>(fir::unconverted(unit, address))?.address();
        let pointer = unit.defining::<hlfir::Declare>(fir::unconverted(unit, pointer))?;
        let is_pointee = pointee.flags()?.contains(VariableFlags::CRAY_POINTEE);
        (is_pointee && !pointee.is_inside(construct) && !pointer.is_inside(construct)).then(|| Self {
            call: op.id(),
            descriptor: pointee.variable(),
            pointer: pointer.variable(),
        })
    }

    fn repeat(&self, b: &mut Builder<'_>) {
        let (old, mut mapping) = (b.op(self.call).operands().to_vec(), Mapping::default());
        for (old, new) in old.into_iter().zip([self.descriptor, build::load(b, self.pointer)]) {
            mapping.insert(old, build::convert(b, new, b.ty(old)));
        }
        b.copy(self.call, &mut mapping);
    }

    /// Replaces the load of the descriptor that follows the call.
    fn describe_anew(&self, b: &mut Builder<'_>) -> Option<()> {
        let load = b.op(self.call).next()?.cast::<fir::Load>().filter(|it| it.address() == self.descriptor)?.id();
        let (first, address) = (first_descriptor(b, self.descriptor)?, b.op(self.call).operands()[1]);
        let (b, mut mapping) = (&mut b.at(Point::Before(load)), Mapping::default());
        let null = b.view::<fir::Embox>(first).address();
        mapping.insert(null, build::convert(b, address, b.ty(null)));
        b.copy(first, &mut mapping);
        let new = mapping.value(b.op(first).result());
        b.replace_op(load, &[new]);
        Some(())
    }
}

/// What gives a pointee its shape.
fn first_descriptor(unit: &Unit, descriptor: ValueId) -> Option<OpId> {
    let store = unit.users(descriptor).find_map(Op::cast::<fir::Store>)?;
    unit.defining::<fir::Embox>(store.value()).map(|embox| embox.id())
}
