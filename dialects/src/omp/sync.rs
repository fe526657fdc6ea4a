//! Barriers, locks and atomic accesses.

use accolade_ir_core::schema::{Flag, IntEnum, Many, One, Optional, Required, SymbolName, SymbolRef};
use accolade_ir_core::{Attr, Op, Result, Symbols, Traits, Type, ops};

use super::Yield;
use super::attrs::{Doacross, Hint, MemoryOrder};

const NO_HINT: &str = "0 : i64";

ops! {
    /// Waits for all threads of the team.
    Barrier = "omp.barrier" {
        .format("%attrs")
    }

    /// Makes writes to some variables, or to all, visible to other threads.
    Flush = "omp.flush" {
        operands { variables: Many }
        .format("{($variables : %type(variables))}%attrs")
    }

    /// Declares a lock.
    CriticalDeclare = "omp.critical.declare" {
        attrs { sym_name: Required<SymbolName>, hint: Optional<IntEnum<Hint, 64>> = NO_HINT }
        .traits(Traits::SYMBOL)
        .format(" $sym_name{ hint($hint)}%attrs")
        .verify(|op, _| verify_hint(op, CriticalDeclare(op).hint()))
    }

    /// Runs its region on one thread at a time, of those that name the same lock or none.
    Critical = "omp.critical" {
        attrs { name: Optional<SymbolRef> }
        regions { body: One }
        .format("{($name)} $body%attrs")
        .verify(verify_critical)
    }

    /// Waits for another iteration, or lets others go on.
    Ordered = "omp.ordered" {
        operands { doacross_depend_vars: Many }
        attrs { doacross_depend_type: Optional<Doacross>, doacross_num_loops: Optional<i64> }
        .format("\
            { depend_type$doacross_depend_type}\
            { depend_vec($doacross_depend_vars : %type(doacross_depend_vars))}%attrs")
    }

    /// Runs its region in the order of the iterations.
    OrderedRegion = "omp.ordered.region" {
        attrs { par_level_simd: Flag }
        regions { body: One }
        .format("{ par_level_simd$par_level_simd} $body%attrs")
    }

    /// Reads `x` atomically, and stores the value in `v`.
    AtomicRead = "omp.atomic.read" {
        operands { x: One, v: One }
        attrs {
            element_type: Required<Type>, hint: Optional<IntEnum<Hint, 64>> = NO_HINT,
            memory_order: Optional<MemoryOrder>,
        }
        .format(concat!(" $v = $x", clauses!(hint memory_order), " : %type(v), %type(x), $element_type%attrs"))
        .verify(verify_read)
    }

    /// Stores `expr` in `x` atomically.
    AtomicWrite = "omp.atomic.write" {
        operands { x: One, expr: One }
        attrs { hint: Optional<IntEnum<Hint, 64>> = NO_HINT, memory_order: Optional<MemoryOrder> }
        .format(concat!(" $x = $expr", clauses!(hint memory_order), " : %type(x), %type(expr)%attrs"))
        .verify(verify_write)
    }

    /// Replaces the value at `x` atomically, by what its region makes of the old one.
    AtomicUpdate = "omp.atomic.update" {
        operands { x: One }
        attrs {
            atomic_control: Optional<Attr>, hint: Optional<IntEnum<Hint, 64>> = NO_HINT,
            memory_order: Optional<MemoryOrder>,
        }
        regions { body: One }
        .traits(Traits::SINGLE_BLOCK)
        .format(concat!(clauses!(hint memory_order), " $x : %type(x) $body%attrs"))
        .verify(verify_update)
    }

    /// Makes one atomic access of a read and of an update or write of the same place.
    AtomicCapture = "omp.atomic.capture" {
        attrs { hint: Optional<IntEnum<Hint, 64>> = NO_HINT, memory_order: Optional<MemoryOrder> }
        regions { body: One }
        .traits(Traits::RECURSIVE_EFFECTS)
        .format(concat!(clauses!(hint memory_order), " $body%attrs"))
        .implicit_terminator("omp.terminator")
        .verify(verify_capture)
    }
}

fn verify_hint(op: Op<'_>, hint: Option<Hint>) -> Result<()> {
    let opposites = [Hint::CONTENDED | Hint::UNCONTENDED, Hint::SPECULATIVE | Hint::NONSPECULATIVE];
    op.ensure(
        !opposites.iter().any(|&both| hint.unwrap_or_default().contains(both)),
        "has hints that contradict each other",
    )
}

fn verify_critical<'a>(op: Op<'a>, symbols: &Symbols<'a>) -> Result<()> {
    match Critical(op).name().filter(|name| !symbols.get(name).is_some_and(Op::is::<CriticalDeclare>)) {
        Some(name) => Err(op.error(format_args!("names `{name}`, which is no `omp.critical.declare`"))),
        None => Ok(()),
    }
}

fn verify_read(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    let read = AtomicRead(op);
    op.ensure(read.x() != read.v(), "must not store where it reads")?;
    op.ensure(read.memory_order() != Some(MemoryOrder::Release), "cannot have the order `release`")?;
    verify_hint(op, read.hint())
}

fn verify_write(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    op.ensure(AtomicWrite(op).memory_order() != Some(MemoryOrder::Acquire), "cannot have the order `acquire`")?;
    verify_hint(op, AtomicWrite(op).hint())
}

fn verify_update(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    let (update, unit) = (AtomicUpdate(op), op.unit());
    let end = unit.entry_block(update.body()).and_then(|block| unit.terminator(block)?.cast::<Yield>());
    let taken_and_yielded = (unit.region_arguments(update.body()), end.map(Yield::values));
    let fits = matches!(taken_and_yielded, (&[old], Some(&[new])) if op.ty(old) == op.ty(new));
    op.ensure(fits, "needs a region that takes the old value and yields a new one of its type")?;
    verify_hint(op, update.hint())
}

fn verify_capture(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    let (capture, unit) = (AtomicCapture(op), op.unit());
    let inside: Vec<_> = unit.blocks(capture.body()).flat_map(|block| unit.ops(block)).collect();
    let [first, second, _] = inside[..] else { return Err(op.error("must hold two atomic ops")) };
    let reads_then_changes = first.is::<AtomicRead>() && (second.is::<AtomicUpdate>() || second.is::<AtomicWrite>());
    let is_pair = reads_then_changes || (first.is::<AtomicUpdate>() && second.is::<AtomicRead>());
    op.ensure(is_pair, "must hold a read and an update, or a read and then a write")?;
    op.ensure(first.operands()[0] == second.operands()[0], "must read the place that it changes")?;
    verify_hint(op, capture.hint())
}
