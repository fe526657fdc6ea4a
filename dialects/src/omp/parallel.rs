//! Teams of threads, and the work and tasks that they share.

use accolade_ir_core::schema::{
    Array, BOOL, DenseArray, Flag, INTEGER, INTEGER_OR_INDEX, Many, Maybe, One, Optional, Required,
};
use accolade_ir_core::{Op, Result, Symbols, Traits, ops};

use super::attrs::{Cancelled, Dependence, ProcBind, ReductionModifier};
use super::bodies::verify_construct;
use super::clauses::{PIECES, Recipes, verify_pairs};

ops! {
    /// Runs its region on each thread of a new team.
    Parallel = "omp.parallel" {
        operands {
            allocate_vars: Many, allocator_vars: Many, if_expr: Maybe = BOOL, num_threads: Maybe = INTEGER_OR_INDEX,
            private_vars: Many, reduction_vars: Many,
        }
        attrs {
            private_syms: Optional<Recipes>, private_needs_barrier: Flag, proc_bind_kind: Optional<ProcBind>,
            reduction_mod: Optional<ReductionModifier>, reduction_byref: Optional<DenseArray<1>>,
            reduction_syms: Optional<Recipes>,
        }
        regions { body: One }
        .traits(Traits::ALLOCATION_SCOPE.union(Traits::RECURSIVE_EFFECTS))
        .format(concat!(
            clauses!(allocate if (num_threads num_threads) " proc_bind($proc_bind_kind)"),
            "%reducing_body%attrs",
        ))
        .customs(PIECES)
        .verify(verify_construct)
    }

    /// Runs its region on the first thread of each of several teams.
    Teams = "omp.teams" {
        operands {
            allocate_vars: Many, allocator_vars: Many, if_expr: Maybe = BOOL, num_teams_lower: Maybe = INTEGER,
            num_teams_upper: Maybe = INTEGER, private_vars: Many, reduction_vars: Many, thread_limit: Maybe = INTEGER,
        }
        attrs {
            private_syms: Optional<Recipes>, private_needs_barrier: Flag, reduction_mod: Optional<ReductionModifier>,
            reduction_byref: Optional<DenseArray<1>>, reduction_syms: Optional<Recipes>,
        }
        regions { body: One }
        .traits(Traits::RECURSIVE_EFFECTS)
        .format(concat!(
            clauses!(
                allocate if
                " num_teams(%with_num_teams{$num_teams_lower : %type(num_teams_lower)} \
                    to $num_teams_upper : %type(num_teams_upper))"
                thread_limit
            ),
            "%reducing_body%attrs",
        ))
        .customs(PIECES)
        .verify(verify_teams)
    }

    /// Deals the [`Section`]s in its region to threads.
    Sections = "omp.sections" {
        operands { allocate_vars: Many, allocator_vars: Many, private_vars: Many, reduction_vars: Many }
        attrs {
            nowait: Flag, private_syms: Optional<Recipes>, private_needs_barrier: Flag,
            reduction_mod: Optional<ReductionModifier>, reduction_byref: Optional<DenseArray<1>>,
            reduction_syms: Optional<Recipes>,
        }
        regions { body: One }
        .traits(Traits::SINGLE_BLOCK)
        .format(concat!(clauses!(allocate nowait), "%reducing_body%attrs"))
        .customs(PIECES)
        .verify(verify_construct)
    }

    /// One piece of work of an `omp.sections`, with the same block arguments.
    Section = "omp.section" {
        regions { body: One }
        .format(" $body%attrs")
        .parents(&["omp.sections"])
    }

    /// Runs its region on one thread of the team.
    Single = "omp.single" {
        operands { allocate_vars: Many, allocator_vars: Many, copyprivate_vars: Many, private_vars: Many }
        attrs {
            copyprivate_syms: Optional<Recipes>, nowait: Flag, private_syms: Optional<Recipes>,
            private_needs_barrier: Flag,
        }
        regions { body: One }
        .format(concat!(clauses!(allocate " copyprivate(%copyprivate)" nowait), "%private_body%attrs"))
        .customs(PIECES)
        .verify(verify_construct)
    }

    /// Runs its region on one chosen thread.
    Masked = "omp.masked" {
        operands { filtered_thread_id: Maybe = INTEGER_OR_INDEX }
        regions { body: One }
        .format(concat!(clauses!((filter filtered_thread_id)), " $body%attrs"))
    }

    /// The constructs that have no clauses.
    Plain = [MASTER = "omp.master", WORKDISTRIBUTE = "omp.workdistribute"] {
        regions { body: One }
        .format(" $body%attrs")
    }

    /// Shares the array operations in its region among the team.
    Workshare = "omp.workshare" {
        attrs { nowait: Flag }
        regions { body: One }
        .traits(Traits::RECURSIVE_EFFECTS)
        .format("{ nowait$nowait} $body%attrs")
    }

    /// Makes its region a task.
    Task = "omp.task" {
        operands {
            allocate_vars: Many, allocator_vars: Many, depend_vars: Many, final_expr: Maybe = BOOL,
            if_expr: Maybe = BOOL, in_reduction_vars: Many, priority: Maybe = INTEGER, private_vars: Many,
            event_handle: Maybe,
        }
        attrs {
            depend_kinds: Optional<Array<Dependence>>, in_reduction_byref: Optional<DenseArray<1>>,
            in_reduction_syms: Optional<Recipes>, mergeable: Flag, private_syms: Optional<Recipes>,
            private_needs_barrier: Flag, untied: Flag,
        }
        regions { body: One }
        .traits(Traits::ALLOCATION_SCOPE)
        .format(concat!(
            clauses!(allocate depend final if mergeable priority untied (detach event_handle)),
            "%task_body%attrs",
        ))
        .customs(PIECES)
        .verify(verify_construct)
    }

    /// Waits for all tasks that its region starts.
    Taskgroup = "omp.taskgroup" {
        operands { allocate_vars: Many, allocator_vars: Many, task_reduction_vars: Many }
        attrs { task_reduction_byref: Optional<DenseArray<1>>, task_reduction_syms: Optional<Recipes> }
        regions { body: One }
        .traits(Traits::ALLOCATION_SCOPE)
        .format(concat!(clauses!(allocate), "%taskgroup_body%attrs"))
        .customs(PIECES)
        .verify(verify_construct)
    }

    /// Waits for the tasks that this one has started.
    Taskwait = "omp.taskwait" {
        operands { depend_vars: Many }
        attrs { depend_kinds: Optional<Array<Dependence>>, nowait: Flag }
        .format(concat!(clauses!(depend nowait), "%attrs"))
        .customs(PIECES)
        .verify(|op, _| verify_pairs(op))
    }

    /// Lets another task run.
    Taskyield = "omp.taskyield" {
        .format("%attrs")
    }

    /// Asks for a construct to end early.
    Cancel = "omp.cancel" {
        operands { if_expr: Maybe = BOOL }
        attrs { cancel_directive: Required<Cancelled> }
        .format(" cancellation_construct_type($cancel_directive){ if($if_expr)}%attrs")
    }

    /// Ends a construct here if that has been asked for.
    CancellationPoint = "omp.cancellation_point" {
        attrs { cancel_directive: Required<Cancelled> }
        .format(" cancellation_construct_type($cancel_directive)%attrs")
    }

    /// The address of this thread's copy of a global.
    Threadprivate = "omp.threadprivate" {
        operands { sym_addr: One }
        results { tls_addr: One }
        .traits(Traits::SAME_TYPE)
        .format(" $sym_addr : %type(sym_addr) -> %type(tls_addr)%attrs")
    }

    /// Says how variables are allocated.
    Allocate = "omp.allocate_dir" {
        operands { variables: Many, allocator: Maybe }
        attrs { align: Optional<i64> }
        .format(concat!(
            "($variables : %type(variables))",
            clauses!(" align($align)" " allocator($allocator)"),
            "%attrs",
        ))
    }

    /// Leaves a construct's region.
    Terminator = "omp.terminator" {
        .traits(Traits::PURE.union(Traits::TERMINATOR))
        .format("%attrs")
    }
}

fn verify_teams<'a>(op: Op<'a>, symbols: &Symbols<'a>) -> Result<()> {
    let is_bounded = Teams(op).num_teams_lower().is_none() || Teams(op).num_teams_upper().is_some();
    op.ensure(is_bounded, "needs a greatest number of teams if it has a least")?;
    verify_construct(op, symbols)
}
