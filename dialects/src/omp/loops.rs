//! Loops. A nest stands inside one or more wrappers, which say how its iterations are shared.

use accolade_ir_core::schema::{
    Array, BOOL, Custom, DenseArray, Flag, INTEGER, INTEGER_OR_INDEX, Many, Maybe, One, Optional,
};
use accolade_ir_core::{Attr, Op, OpState, Reader, RegionStyle, Result, Symbols, Traits, Type, Writer, ops};

use super::attrs::{
    Binding, GrainsizeModifier, NumTasksModifier, Order, OrderModifier, ReductionModifier, Schedule, ScheduleModifier,
};
use super::bodies::verify_construct;
use super::clauses::{PIECES, Recipes};
use crate::common::{set_group_type, types_of, verify_arguments};

const WRAPS: Traits = Traits::NO_TERMINATOR.union(Traits::SINGLE_BLOCK).union(Traits::RECURSIVE_EFFECTS);
const WRAPPERS: &[&str] =
    &["omp.wsloop", "omp.simd", "omp.distribute", "omp.taskloop", "omp.loop", "omp.workshare.loop_wrapper"];

ops! {
    /// Perfectly nested loops. The body takes their counters, and ends with `omp.yield`.
    LoopNest = "omp.loop_nest" {
        operands { lower_bounds: Many = INTEGER_OR_INDEX, upper_bounds: Many, steps: Many }
        attrs {
            collapse_num_loops: Optional<i64> = "1 : i64", loop_inclusive: Flag, tile_sizes: Optional<DenseArray<64>>,
        }
        regions { body: One }
        .traits(Traits::RECURSIVE_EFFECTS.union(Traits::EQUAL_GROUPS).union(Traits::LOOP))
        .traits(Traits::SAME_OPERAND_TYPES)
        .format(" %nest%attrs")
        .customs(&[Custom::new("nest", read_nest, write_nest)
            .spells(&["collapse_num_loops", "loop_inclusive", "tile_sizes"])])
        .parents(WRAPPERS)
        .verify(verify_nest)
    }

    /// Deals iterations to the team's threads.
    Wsloop = "omp.wsloop" {
        operands {
            allocate_vars: Many, allocator_vars: Many, linear_vars: Many, linear_step_vars: Many, private_vars: Many,
            reduction_vars: Many, schedule_chunk: Maybe,
        }
        attrs {
            linear_var_types: Optional<Array>, nowait: Flag, order: Optional<Order>,
            order_mod: Optional<OrderModifier>, ordered: Optional<i64>, private_syms: Optional<Recipes>,
            private_needs_barrier: Flag, reduction_mod: Optional<ReductionModifier>,
            reduction_byref: Optional<DenseArray<1>>, reduction_syms: Optional<Recipes>,
            schedule_kind: Optional<Schedule>, schedule_mod: Optional<ScheduleModifier>, schedule_simd: Flag,
        }
        regions { body: One }
        .traits(WRAPS)
        .format(concat!(
            clauses!(allocate linear nowait order " ordered($ordered)" " schedule(%schedule)"),
            "%reducing_body%attrs",
        ))
        .customs(PIECES)
        .verify(verify_wrapper)
    }

    /// Runs iterations in the lanes of vectors.
    Simd = "omp.simd" {
        operands {
            aligned_vars: Many, if_expr: Maybe = BOOL, linear_vars: Many, linear_step_vars: Many,
            nontemporal_vars: Many, private_vars: Many, reduction_vars: Many,
        }
        attrs {
            alignments: Optional<Array<i64>>, linear_var_types: Optional<Array>, order: Optional<Order>,
            order_mod: Optional<OrderModifier>, private_syms: Optional<Recipes>, private_needs_barrier: Flag,
            reduction_mod: Optional<ReductionModifier>, reduction_byref: Optional<DenseArray<1>>,
            reduction_syms: Optional<Recipes>, safelen: Optional<i64>, simdlen: Optional<i64>,
        }
        regions { body: One }
        .traits(WRAPS)
        .format(concat!(
            clauses!(
                " aligned(%aligned)" if linear (nontemporal nontemporal_vars) order
                " safelen($safelen)" " simdlen($simdlen)"
            ),
            "%reducing_body%attrs",
        ))
        .customs(PIECES)
        .verify(verify_wrapper)
    }

    /// Deals iterations to teams.
    Distribute = "omp.distribute" {
        operands { allocate_vars: Many, allocator_vars: Many, chunk_size: Maybe = INTEGER_OR_INDEX, private_vars: Many }
        attrs {
            dist_schedule_static: Flag, order: Optional<Order>, order_mod: Optional<OrderModifier>,
            private_syms: Optional<Recipes>, private_needs_barrier: Flag,
        }
        regions { body: One }
        .traits(WRAPS)
        .format(concat!(
            clauses!(allocate dist_schedule_static (dist_schedule_chunk_size chunk_size) order),
            "%private_body%attrs",
        ))
        .customs(PIECES)
        .verify(verify_wrapper)
    }

    /// Makes tasks of runs of iterations.
    Taskloop = "omp.taskloop" {
        operands {
            allocate_vars: Many, allocator_vars: Many, final_expr: Maybe = BOOL, grainsize: Maybe = INTEGER_OR_INDEX,
            if_expr: Maybe = BOOL, in_reduction_vars: Many, num_tasks: Maybe = INTEGER_OR_INDEX,
            priority: Maybe = INTEGER, private_vars: Many, reduction_vars: Many,
        }
        attrs {
            grainsize_mod: Optional<GrainsizeModifier>, in_reduction_byref: Optional<DenseArray<1>>,
            in_reduction_syms: Optional<Recipes>, mergeable: Flag, nogroup: Flag,
            num_tasks_mod: Optional<NumTasksModifier>, private_syms: Optional<Recipes>, private_needs_barrier: Flag,
            reduction_mod: Optional<ReductionModifier>, reduction_byref: Optional<DenseArray<1>>,
            reduction_syms: Optional<Recipes>, untied: Flag,
        }
        regions { body: One }
        .traits(WRAPS.union(Traits::ALLOCATION_SCOPE))
        .format(concat!(
            clauses!(
                allocate final " grainsize(%with_grainsize{$grainsize_mod, }$grainsize: %type(grainsize))"
                if mergeable nogroup " num_tasks(%with_num_tasks{$num_tasks_mod, }$num_tasks: %type(num_tasks))"
                priority untied
            ),
            "%taskloop_body%attrs",
        ))
        .customs(PIECES)
        .verify(verify_wrapper)
    }

    /// Leaves it to the compiler how iterations are shared.
    Loop = "omp.loop" {
        operands { private_vars: Many, reduction_vars: Many }
        attrs {
            bind_kind: Optional<Binding>, order: Optional<Order>, order_mod: Optional<OrderModifier>,
            private_syms: Optional<Recipes>, private_needs_barrier: Flag, reduction_mod: Optional<ReductionModifier>,
            reduction_byref: Optional<DenseArray<1>>, reduction_syms: Optional<Recipes>,
        }
        regions { body: One }
        .traits(WRAPS)
        .format(concat!(clauses!(" bind($bind_kind)" order), "%reducing_body%attrs"))
        .customs(PIECES)
        .verify(verify_wrapper)
    }

    /// Marks a nest that an `omp.workshare` around it shares.
    WorkshareLoop = "omp.workshare.loop_wrapper" {
        regions { body: One }
        .traits(WRAPS)
        .format(" $body%attrs")
        .verify(verify_wrapper)
    }

    /// Divides a loop's body into what feeds a running reduction and what uses it.
    Scan = "omp.scan" {
        operands { inclusive_vars: Many, exclusive_vars: Many }
        .format(concat!(clauses!((inclusive inclusive_vars) (exclusive exclusive_vars)), "%attrs"))
    }
}

fn read_nest(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    let (cx, mut counters) = (r.cx(), r.list("(", ")", |r| r.argument_name(Type::NONE))?);
    r.expect(":")?;
    let ty = r.ty()?;
    counters.iter_mut().for_each(|counter| counter.ty = ty);
    for (token, group) in [("=", "lower_bounds"), ("to", "upper_bounds"), ("step", "steps")] {
        if token == "step" && r.eat("inclusive") {
            state.set_attr("loop_inclusive", Attr::UNIT);
        }
        r.expect(token)?;
        state.add_operands(group, r.enclosed("(", ")", Reader::operands)?);
        set_group_type(r, state, group, ty)?;
    }
    if r.eat("collapse")
        && let count @ 2.. = r.enclosed("(", ")", Reader::integer::<i64>)?
    {
        state.set_attr("collapse_num_loops", cx.int_attr(count, Type::I64));
    }
    if r.eat("tiles") {
        state.set_attr("tile_sizes", cx.dense_array_attr(Type::I64, r.list("(", ")", Reader::integer)?));
    }
    state.add_region("body", r.region(&counters)?);
    Ok(())
}

fn write_nest(w: &mut Writer<'_>, op: Op<'_>) {
    let nest = LoopNest(op);
    let counters = op.unit().region_arguments(nest.body());
    w.text("(").values(counters).text(") : ").types(types_of(op, counters).take(1));
    w.text(" = (").values(nest.lower_bounds()).text(") to (").values(nest.upper_bounds());
    w.text(if nest.loop_inclusive() { ") inclusive step (" } else { ") step (" }).values(nest.steps()).text(")");
    if let Some(count @ 2..) = nest.collapse_num_loops() {
        w.text(" collapse(").int(count).text(")");
    }
    if let Some(sizes) = nest.tile_sizes() {
        w.text(" tiles(").list(sizes, |w, &size| w.int(size)).text(")");
    }
    w.text(" ").region(nest.body(), RegionStyle::BODY);
}

fn verify_nest(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    let nest = LoopNest(op);
    let depth = nest.steps().len();
    let agree = depth > 0 && nest.lower_bounds().len() == depth && nest.upper_bounds().len() == depth;
    op.ensure(agree, "needs a lower bound, an upper bound and a step for each of at least one loop")?;
    let fits = nest.collapse_num_loops().is_none_or(|count| count <= depth as i64);
    op.ensure(
        fits && nest.tile_sizes().unwrap_or_default().len() <= depth,
        "collapses or tiles more loops than it has",
    )?;
    verify_arguments(op, nest.body(), types_of(op, nest.steps()))
}

fn verify_wrapper<'a>(op: Op<'a>, symbols: &Symbols<'a>) -> Result<()> {
    let unit = op.unit();
    let mut inside = unit.blocks(op.regions()[0]).flat_map(|block| unit.ops(block));
    let wraps = inside.next().is_some_and(|first| first.is::<LoopNest>() || WRAPPERS.contains(&first.name()));
    op.ensure(wraps && inside.next().is_none(), "must hold one `omp.loop_nest` or another wrapper, and nothing else")?;
    verify_construct(op, symbols)
}
