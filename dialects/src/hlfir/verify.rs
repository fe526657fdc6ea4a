//! The rules of the ops, beyond the types of their operands.

use accolade_ir_core::{Op, RegionId, Result, Type, ValueId};

use super::types::{ExprType, character_kind, element, extents};
use super::{
    Assign, Declare, Designate, Destroy, Elemental, ElementalAddr, EvaluateInMemory, Forall, GetExtent, Masked,
    ParentComponent, Product, RegionAssign, ShapeOf, Yield, build,
};
use crate::fir::{self, VariableFlags, shape_rank};

macro_rules! rules {
    ($($name:ident($op:ident $(: $view:ident)?) $body:block)*) => {$(
        pub(super) fn $name<'a>($op: Op<'a>) -> Result<()> {
            $(let $op = $op.cast::<$view>().expect("the rule belongs to this op");)?
            $body
        }
    )*};
}

rules! {
    declare(op: Declare) {
        let (cx, memref) = (op.cx(), op.ty(op.memref()));
        op.ensure(!op.skip_rebox() || fir::is_box(cx, memref), "can skip the rebox only of a descriptor")?;
        fir::verify_declared_shape(*op, op.memref(), op.shape())?;
        // A volatile variable's results also differ from its operand in their volatility.
        let is_volatile =
            op.flags().is_some_and(|flags| flags.contains(VariableFlags::VOLATILE)) || fir::is_volatile(cx, memref);
        let expected = build::variable_type(cx, memref, op.shape().map(|shape| op.ty(shape)));
        let keeps_descriptor = fir::is_box(cx, memref) && op.ty(op.variable()) == memref;
        let agrees = is_volatile || keeps_descriptor || op.ty(op.variable()) == expected;
        op.ensure(agrees, "has a first result whose type does not follow from the variable and its shape")
    }

    designate(op: Designate) {
        let cx = op.cx();
        let wanted: usize = op.is_triplet().iter().map(|&triplet| if triplet == 0 { 1 } else { 3 }).sum();
        op.ensure(wanted == op.indices().len(), "must have one index for each subscript and three for each triplet")?;
        op.ensure(matches!(op.substring().len(), 0 | 2), "must have two indices for a substring")?;
        let subscripted = match op.component() {
            None => op.ty(op.memref()),
            Some(name) => {
                let record = fir::as_record(cx, element(cx, op.ty(op.memref())));
                let Some((_, ty)) = record.and_then(|record| record.component(name)) else {
                    return Err(op.error(format_args!("names `{name}`, which is no component of the variable")));
                };
                ty
            }
        };
        let subscripts = op.is_triplet().len();
        let fits = subscripts == 0 || fir::rank(cx, subscripted).is_none_or(|rank| rank == subscripts);
        op.ensure(fits, "must have one subscript for each dimension")
    }

    parent_component(op: ParentComponent) {
        let is_record = |value| fir::as_record(op.cx(), element(op.cx(), op.ty(value))).is_some();
        op.ensure(is_record(op.memref()) && is_record(op.part()), "must take and yield records")
    }

    assign(op: Assign) {
        let (cx, lhs) = (op.cx(), op.ty(op.lhs()));
        op.ensure(!op.realloc() || fir::is_allocatable(cx, lhs), "can reallocate only an allocatable")?;
        let fits = !op.keeps_length() || op.realloc() && character_kind(cx, lhs).is_some();
        op.ensure(fits, "can keep the length only of a string that it may reallocate")
    }

    elemental(op: Elemental) {
        let polymorphic = op.cx().type_as::<ExprType>(op.ty(op.expr())).is_some_and(|expr| expr.polymorphic);
        op.ensure(polymorphic == op.mold().is_some(), "must have a mold if and only if its result is polymorphic")?;
        op.ensure(op.unit().entry_block(op.body()).is_some(), "must have a body")
    }

    evaluate_in_memory(op: EvaluateInMemory) {
        let shape = op.shape().map_or(Some(0), |shape| shape_rank(op.cx(), op.ty(shape)));
        op.ensure(shape == rank(*op, op.expr()), "must have a shape of its result's rank")
    }

    destroy(op: Destroy) {
        let is_record = || fir::as_record(op.cx(), element(op.cx(), op.ty(op.expr()))).is_some();
        op.ensure(!op.finalize() || is_record(), "can finalise only records")
    }

    shape_of(op: ShapeOf) {
        let rank = rank(*op, op.expr()).filter(|&rank| rank > 0);
        op.ensure(rank == shape_rank(op.cx(), op.ty(op.shape())), "must take an array of its result's rank")
    }

    get_extent(op: GetExtent) {
        let dim = op.cx().as_int(op.dim()).and_then(|dim| usize::try_from(dim).ok());
        op.ensure(dim.is_some() && dim < shape_rank(op.cx(), op.ty(op.shape())), "must name a dimension of the shape")
    }

    reduction(op) {
        let array = rank(op, op.operands()[0]);
        let left = if op.operand_group("dim").is_empty() { Some(0) } else { array.map(|rank| rank.saturating_sub(1)) };
        let fits = left.is_none_or(|left| rank(op, op.result()) == Some(left));
        op.ensure(fits, "must yield a scalar, or with `dim` an array of one dimension less")?;
        mask_conforms(op)
    }

    dot_product(op: Product) {
        let ranks = [op.lhs(), op.rhs(), op.value()].map(|value| rank(*op, value));
        op.ensure(ranks == [Some(1), Some(1), Some(0)], "must take two vectors and yield a scalar")
    }

    matmul(op: Product) {
        let ranks = [op.lhs(), op.rhs(), op.value()].map(|value| rank(*op, value).unwrap_or(0));
        op.ensure(matches!(ranks, [2, 2, 2] | [2, 1, 1] | [1, 2, 1]), "must multiply a matrix and a matrix or vector")
    }

    keeps_rank(op) {
        let array = rank(op, op.operands()[0]);
        op.ensure(array.is_none() || array == rank(op, op.result()), "must yield an array of its operand's rank")
    }

    strings(op) {
        let kinds = || op.operands().iter().filter_map(|&value| character_kind(op.cx(), op.ty(value)));
        op.ensure(kinds().count() >= 2, "must take at least two strings")?;
        op.ensure(kinds().min() == kinds().max(), "must take strings of one kind")
    }

    region_assign(op: RegionAssign) {
        op.ensure(yielded(*op, op.rhs()).is_some(), "must end its right-hand side with `hlfir.yield`")?;
        let lhs = last_op(*op, op.lhs()).is_some_and(|last| last.is::<Yield>() || last.is::<ElementalAddr>());
        op.ensure(lhs, "must end its left-hand side with `hlfir.yield` or `hlfir.elemental_addr`")?;
        let arguments = op.unit().entry_block(op.defined()).map(|block| op.unit().arguments(block).len());
        op.ensure(arguments.is_none_or(|count| count == 2), "must give a defined assignment two arguments")
    }

    elemental_addr(op: ElementalAddr) {
        let indices = op.unit().region_arguments(op.body()).len();
        op.ensure(shape_rank(op.cx(), op.ty(op.shape())) == Some(indices), "must have an index for each dimension")?;
        op.ensure(yielded(*op, op.body()).is_some(), "must end its body with `hlfir.yield`")
    }

    forall(op: Forall) {
        let has_bounds = [op.lower_bound(), op.upper_bound()].iter().all(|&bound| yielded(*op, bound).is_some());
        op.ensure(has_bounds, "must end each bound with `hlfir.yield`")?;
        op.ensure(op.unit().region_arguments(op.body()).len() == 1, "must have one index")
    }

    masked(op: Masked) {
        let mask = yielded(*op, op.mask()).ok_or_else(|| op.error("must end its mask with `hlfir.yield`"))?;
        op.ensure(op.kind() == Masked::WHERE || op.ty(mask) == Type::I1, "must have a mask of type i1")
    }
}

fn rank(op: Op<'_>, value: ValueId) -> Option<usize> {
    extents(op.cx(), op.ty(value)).map(<[_]>::len)
}

pub(super) fn mask_conforms(op: Op<'_>) -> Result<()> {
    let ranks = op.operand_group("mask").first().and_then(|&mask| rank(op, mask).zip(rank(op, op.operands()[0])));
    op.ensure(ranks.is_none_or(|(mask, array)| mask == 0 || mask == array), "must have a mask of the array's rank")
}

fn last_op(op: Op<'_>, region: RegionId) -> Option<Op<'_>> {
    op.unit().ops(op.unit().entry_block(region)?).next_back()
}

fn yielded(op: Op<'_>, region: RegionId) -> Option<ValueId> {
    last_op(op, region)?.cast::<Yield>().map(Yield::entity)
}
