//! The `scf` dialect: loops and conditions whose bodies are regions.

mod syntax;
mod verify;

use accolade_ir_core::schema::{
    Array, BOOL, Custom, DenseArray, Dialect, Flag, INDEX, Many, One, Optional, Required, SIGNLESS_OR_INDEX,
};
use accolade_ir_core::{Registry, Traits, ops};

use crate::common::mixed::Mixed;
use crate::common::{RESULTS, YIELDS};

const LOOPS: Traits = Traits::RECURSIVE_EFFECTS.union(Traits::LOOP).union(Traits::SINGLE_BLOCK);
const ENDS_BLOCK: Traits = Traits::PURE.union(Traits::TERMINATOR);

/// The lower bounds, upper bounds and steps of an `scf.forall`.
const FORALL_BOUNDS: [Mixed; 3] = [
    Mixed::of_i64("lower", "staticLowerBound"),
    Mixed::of_i64("upper", "staticUpperBound"),
    Mixed::of_i64("steps", "staticStep"),
];

pub(crate) fn register(registry: &mut Registry) {
    registry.add_dialect(Dialect::new("scf").complete().ops(OPS));
}

ops! {
    /// Counts from `lower` to just before `upper`. The body takes the counter and the values that it yielded last.
    For = "scf.for" {
        operands { lower: One = SIGNLESS_OR_INDEX, upper: One, step: One, inits: Many }
        results { values: Many }
        attrs { is_unsigned "unsignedCmp": Flag }
        regions { body: One }
        .traits(LOOPS.union(Traits::ALLOCATION_SCOPE))
        .implicit_terminator("scf.yield")
        .format("{ unsigned$unsignedCmp} %loop%attrs")
        .customs(&[Custom::new("loop", syntax::read_for, syntax::write_for)])
        .verify(verify::for_loop)
    }

    /// Runs one of two regions, the second of which may be empty.
    If = "scf.if" {
        operands { condition: One = BOOL }
        results { values: Many }
        regions { then_region: One, else_region: One }
        .traits(Traits::RECURSIVE_EFFECTS)
        .implicit_terminator("scf.yield")
        .format(" $condition%results $then_region{ else $else_region}%attrs")
        .customs(&[RESULTS])
        .verify(verify::if_else)
    }

    /// Runs `before`, and then `after` and `before` again for as long as the [`Condition`] holds.
    While = "scf.while" {
        operands { inits: Many }
        results { values: Many }
        regions { before: One, after: One }
        .traits(LOOPS)
        .format("%before do $after%attributes")
        .customs(&[Custom::new("before", syntax::read_while, syntax::write_while)])
        .verify(verify::while_loop)
    }

    /// Ends the first region of a [`While`], and passes values to the second or out of the loop.
    Condition = "scf.condition" {
        operands { condition: One = BOOL, values: Many }
        .traits(ENDS_BLOCK)
        .parents(&["scf.while"])
        .format("($condition)%attrs{ $values : %type(values)}")
        .verify(verify::condition)
    }

    /// Runs a region once. It may have many blocks.
    ExecuteRegion = "scf.execute_region" {
        results { values: Many }
        attrs { no_inline: Flag }
        regions { body: One }
        .traits(Traits::RECURSIVE_EFFECTS)
        .format("%results{ no_inline$no_inline} $body%attrs")
        .customs(&[Custom::new("results", crate::common::read_results, syntax::write_bare_results)])
        .verify(verify::plain_regions)
    }

    /// Runs the region whose case equals an index.
    IndexSwitch = "scf.index_switch" {
        operands { selector: One = INDEX }
        results { values: Many }
        attrs { cases: Required<DenseArray<64>> }
        regions { default_region: One, case_regions: Many }
        .traits(Traits::RECURSIVE_EFFECTS)
        .implicit_terminator("scf.yield")
        .format(" $selector%attrs{ -> %type(values)} %cases $default_region")
        .customs(&[Custom::new("cases", syntax::read_cases, syntax::write_cases).spells(&["cases"])])
        .verify(verify::index_switch)
    }

    /// Ends a region, and hands values to the op that holds it.
    Yield = "scf.yield" {
        operands { values: Many }
        .traits(YIELDS)
        .parents(&["scf.execute_region", "scf.for", "scf.if", "scf.index_switch", "scf.while"])
        .format("%attrs{ $values : %type(values)}")
        .verify(verify::yielded)
    }

    /// A nest of loops whose iterations may run in any order, with a reduction for each result.
    Parallel = "scf.parallel" {
        operands { lower: Many = INDEX, upper: Many = INDEX, steps: Many = INDEX, inits: Many }
        results { values: Many }
        regions { body: One }
        .traits(LOOPS.union(Traits::ALLOCATION_SCOPE))
        .implicit_terminator("scf.reduce")
        .format(" %loop%attrs")
        .customs(&[Custom::new("loop", syntax::read_parallel, syntax::write_parallel)])
        .verify(verify::parallel)
    }

    /// Ends the body of a [`Parallel`]. Each value has a region that combines two of its type.
    Reduce = "scf.reduce" {
        operands { values: Many }
        regions { reductions: Many }
        .traits(Traits::TERMINATOR.union(Traits::RECURSIVE_EFFECTS).union(Traits::SINGLE_BLOCK))
        .parents(&["scf.parallel"])
        .format("{($values : %type(values))} $reductions%attrs")
        .verify(verify::reduce)
    }

    /// Ends a region of a [`Reduce`].
    ReduceReturn = "scf.reduce.return" {
        operands { value: One }
        .traits(ENDS_BLOCK)
        .parents(&["scf.reduce"])
        .format(" $value%attrs : %type(value)")
    }

    /// A nest of loops whose iterations run at once and fill parts of shared tensors.
    Forall = "scf.forall" {
        operands { lower: Many = INDEX, upper: Many = INDEX, steps: Many = INDEX, outputs: Many }
        results { values: Many }
        attrs {
            static_lower "staticLowerBound": Required<DenseArray<64>>,
            static_upper "staticUpperBound": Required<DenseArray<64>>,
            static_steps "staticStep": Required<DenseArray<64>>,
            mapping: Optional<Array>,
        }
        regions { body: One }
        .traits(LOOPS.union(Traits::ALLOCATION_SCOPE))
        .implicit_terminator("scf.forall.in_parallel")
        .format(" %loop%attrs")
        .customs(&[Custom::new("loop", syntax::read_forall, syntax::write_forall)
            .spells(&["staticLowerBound", "staticUpperBound", "staticStep"])])
        .verify(verify::forall)
    }

    /// Ends the body of a [`Forall`], and holds the ops that write to its tensors.
    InParallel = "scf.forall.in_parallel" {
        regions { body: One }
        .traits(ENDS_BLOCK.union(Traits::NO_TERMINATOR).union(Traits::GRAPH_REGIONS))
        .parents(&["scf.forall"])
        .format(" %body%attrs")
        .customs(&[crate::common::BLOCK_BODY])
        .verify(verify::plain_regions)
    }
}
