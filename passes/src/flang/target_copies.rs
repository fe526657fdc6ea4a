//! Keeps flang's alias analysis right about the private copy of a `target` or a pointer.
//!
//! flang tells LLVM that the data of targets never overlaps other allocated memory. A construct's body reaches such a
//! copy through a declaration that says `target`, so the code of its recipe must do so too.

use accolade_dialects::acc::DataEntry;
use accolade_dialects::fir::{self, VariableFlags, build};
use accolade_dialects::{arith, hlfir};
use accolade_ir_core::{Builder, Op, OpId, Point, Result, Type, Unit, ValueId};

use crate::util::inline_recipe::PrivateCopy;
use crate::util::is_any;

/// Whether some code declares `copy`, or a copy of it, as a target, as a pointer or in an `equivalence`.
pub(crate) fn is_target(unit: &Unit, copy: ValueId) -> bool {
    let mut pending = vec![copy];
    while let Some(value) = pending.pop() {
        for user in unit.users(value).filter(|user| user.operands().first() == Some(&value)) {
            if let Some(declare) = user.cast::<hlfir::Declare>() {
                let flags = declare.flags().unwrap_or_default();
                let is_equivalenced = fir::Declaration::High(declare).is_equivalenced();
                if is_equivalenced || flags.contains(VariableFlags::TARGET) || flags.contains(VariableFlags::POINTER) {
                    return true;
                }
            }
            if is_any!(user, hlfir::Declare | DataEntry | fir::BoxAddr | fir::Convert) {
                pending.extend(user.results());
            }
        }
    }
    false
}

/// Runs `make`, and declares as a target all the memory that it allocates.
pub(crate) fn allocate_targets<'a>(
    b: &mut Builder<'_>,
    make: impl FnOnce(&mut Builder<'_>) -> Result<PrivateCopy<'a>>,
) -> Result<PrivateCopy<'a>> {
    let start = bookmark(b);
    let mut private = make(b)?;
    let end = bookmark(b);
    let inserted = std::iter::successors(b.op(start).next(), |op| op.next()).take_while(|op| op.id() != end);
    let allocations = inserted.flat_map(Op::walk).filter(|op| op.is::<fir::Alloca>() || op.is::<fir::AllocMem>());
    for allocation in allocations.map(Op::id).collect::<Vec<_>>() {
        let memory = b.op(allocation).result();
        let target = declare_as(&mut b.at(Point::After(allocation)), memory, VariableFlags::TARGET);
        if private.copy == memory {
            private.copy = target;
        }
    }
    b.erase(start);
    b.erase(end);
    Ok(private)
}

fn bookmark(b: &mut Builder<'_>) -> OpId {
    let constant = arith::index(b, 0);
    b.defining_op(constant).expect("a constant is an op").id()
}

/// Gives `memory` an attribute for all its uses, and returns its new name. Declaring the first byte is enough, and
/// needs no shape.
pub(crate) fn declare_as(b: &mut Builder<'_>, memory: ValueId, flag: VariableFlags) -> ValueId {
    let (cx, ty, uses) = (b.cx(), b.ty(memory), b.uses(memory).collect::<Vec<_>>());
    let first_byte = build::convert(b, memory, fir::ref_type(cx, Type::I8));
    let (named, _) = hlfir::build::declare(b, first_byte, "", None, &[]);
    let declare = b.defining_op(named).expect("it was just made").id();
    b.set_attr(declare, hlfir::Declare::FIELDS.flags, cx.dialect_attr(flag));
    let declared = build::convert(b, named, ty);
    uses.into_iter().for_each(|used| b.set_operand(used.op, used.index, declared));
    declared
}
