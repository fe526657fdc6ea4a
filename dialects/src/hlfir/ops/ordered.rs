//! `forall`, `where` and other assignments whose operands are regions, so that their order can be chosen later.

use accolade_ir_core::ops;
use accolade_ir_core::schema::{Flag, Many, Maybe, One, Required, Str, Traits};

use crate::fir::constraints::ANY_INTEGER;
use crate::hlfir::types::{ENTITY, EXTENTS, VARIABLE};
use crate::hlfir::{syntax, verify};

const ENDS_OPERAND: Traits = Traits::TERMINATOR.union(Traits::RECURSIVE_EFFECTS).union(Traits::SINGLE_BLOCK);

ops! {
    /// assigns what `rhs` yields to what `lhs` yields: by `defined`, which takes the two, if that is not empty.
    RegionAssign = "hlfir.region_assign" {
        regions { rhs: One, lhs: One, defined: One }
        .traits(Traits::SINGLE_BLOCK)
        .format(" $rhs to $lhs%defined")
        .customs(&[syntax::DEFINED])
        .verify(|op, _| verify::region_assign(op))
    }

    /// ends a region that computes an operand. `cleanup` runs after the operand's last use.
    Yield = "hlfir.yield" {
        operands { entity: One = ENTITY }
        regions { cleanup: One }
        .traits(ENDS_OPERAND)
        .implicit_terminator("fir.end")
        .parents(&[
            "hlfir.region_assign", "hlfir.elemental_addr", "hlfir.forall", "hlfir.forall_mask", "hlfir.where",
            "hlfir.elsewhere", "hlfir.exactly_once",
        ])
        .format(" $entity%attrs : %type(entity) %cleanup")
        .customs(&[syntax::CLEANUP])
    }

    /// a left-hand side with vector subscripts: the body yields the address of each element.
    ElementalAddr = "hlfir.elemental_addr" {
        operands { shape: One = EXTENTS, mold: Maybe, type_params: Many = ANY_INTEGER }
        attrs { unordered: Flag }
        regions { body: One, cleanup: One }
        .traits(ENDS_OPERAND)
        .parents(&["hlfir.region_assign"])
        .format(" $shape{ mold $mold}{ typeparams $type_params}{ unordered$unordered}%attrs \
                 : %type(operands) $body %cleanup")
        .customs(&[syntax::CLEANUP])
        .verify(|op, _| verify::elemental_addr(op))
    }

    /// one index of a `forall`, which is the argument of the body.
    Forall = "hlfir.forall" {
        regions { lower_bound: One, upper_bound: One, step: One, body: One }
        .traits(Traits::SINGLE_BLOCK)
        .format("%attrs lb $lower_bound ub $upper_bound{ step $step} %body_with_index")
        .customs(&[syntax::BODY_WITH_INDEX])
        .verify(|op, _| verify::forall(op))
    }

    /// the index of a `forall` as a variable.
    ForallIndex = "hlfir.forall_index" {
        operands { index: One = ANY_INTEGER }
        results { variable: One = VARIABLE }
        attrs { index_name "name": Required<Str> }
        .traits(Traits::PURE)
        .format(" $name $index%attrs : %signature")
    }

    /// Assignments under a mask.
    Masked = [
        /// The mask is one `i1` for each combination of indices.
        FORALL = "hlfir.forall_mask",
        /// The mask is an array.
        WHERE = "hlfir.where",
    ] {
        regions { mask: One, body: One }
        .traits(Traits::SINGLE_BLOCK)
        .format(" $mask%attrs do %assignments")
        .customs(&[syntax::ASSIGNMENTS])
        .verify(|op, _| verify::masked(op))
    }

    /// assignments to the elements that the masks before it left out.
    ElseWhere = "hlfir.elsewhere" {
        regions { mask: One, body: One }
        .traits(Traits::TERMINATOR.union(Traits::SINGLE_BLOCK))
        .parents(&["hlfir.where", "hlfir.elsewhere"])
        .format("{ mask $mask}%attrs do %assignments")
        .customs(&[syntax::ASSIGNMENTS])
    }

    /// a part of a masked expression that is computed whole, and once.
    ExactlyOnce = "hlfir.exactly_once" {
        results { entity: One = ENTITY }
        regions { body: One }
        .traits(Traits::RECURSIVE_EFFECTS.union(Traits::SINGLE_BLOCK))
        .format("%attrs : %type(entity) $body")
    }
}
