//! Scopes, branches and loops.

use accolade_ir_core::schema::{Array, Custom, Flag, IntEnum, Many, Maybe, One, Required, Str, Traits};
use accolade_ir_core::{Loc, Op, OpState, Point, Reader, RegionId, RegionStyle, Result, Symbols, Writer, ops};

use super::types::{BOOL, INT};
use super::{CaseKind, Func};
use crate::common::{YIELDS, branches, verify_types};

const SCOPE: Traits = Traits::ALLOCATION_SCOPE.union(Traits::RECURSIVE_EFFECTS);

/// The piece of syntax for the region `$name`, whose `cir.yield` may be left out.
macro_rules! region_piece {
    ($name:literal, $view:ident::$region:ident) => {
        Custom::new($name, |r, state| read_region(r, state, $name), |w, op| write_region(w, op, $view(op).$region()))
    };
}

ops! {
    /// A C block, or the life of an expression's temporaries. It may also be left by a `cir.return`.
    Scope = "cir.scope" {
        results { value: Maybe }
        regions { body: One }
        .traits(SCOPE)
        .format(" %body{ : %type(value)}%attrs")
        .customs(&[region_piece!("body", Scope::body)])
    }
    /// Runs one of two regions. The second may be empty.
    If = "cir.if" {
        operands { condition: One = BOOL }
        regions { then_region: One, else_region: One }
        .traits(SCOPE)
        .format(" $condition %then_region{ else %else_region}%attrs")
        .customs(&[
            region_piece!("then_region", If::then_region),
            region_piece!("else_region", If::else_region)
                .present_if(|op| op.unit().entry_block(If(op).else_region()).is_some()),
        ])
    }
    /// `?:`, and so also `&&` and `||`: yields what one of two regions does.
    Ternary = "cir.ternary" {
        operands { condition: One = BOOL }
        results { value: Maybe }
        regions { true_region: One, false_region: One }
        .traits(SCOPE)
        .format("($condition, true $true_region, false $false_region) : %signature%attrs")
    }
    /// Jumps to the `cir.case` inside it that is for its value.
    Switch = "cir.switch" {
        operands { value: One = INT }
        attrs { all_enum_cases_covered: Flag }
        regions { body: One }
        .traits(SCOPE)
        .format("($value : %type(value)){ all_enum_cases_covered$all_enum_cases_covered} $body%attrs")
    }
    /// The statements from one label of a switch to the next, into which its `cir.yield` falls through.
    Case = "cir.case" {
        attrs { values "value": Required<Array>, selection "kind": Required<IntEnum<CaseKind, 32>> }
        regions { body: One }
        .traits(Traits::ALLOCATION_SCOPE)
        .format("($kind, $value) $body%attrs")
    }
    /// A label of C, and a jump to one across regions.
    Labelled = [LABEL = "cir.label", GOTO = "cir.goto".traits(Traits::TERMINATOR)] {
        attrs { label: Required<Str> }
        .format(" $label%attrs")
    }
    /// A `while` loop.
    While = "cir.while" {
        regions { condition: One, body: One }
        .traits(Traits::LOOP)
        .format(" $condition do $body%attrs")
    }
    /// A `do ... while` loop.
    DoWhile = "cir.do" {
        regions { body: One, condition: One }
        .traits(Traits::LOOP)
        .format(" $body while $condition%attrs")
    }
    /// A `for` loop, less its first clause.
    For = "cir.for" {
        regions { condition: One, body: One, step: One }
        .traits(Traits::LOOP)
        .format(" : cond $condition body $body step $step%attrs")
    }
    /// Ends the condition of a loop, which goes on if the operand is true.
    Condition = "cir.condition" {
        operands { condition: One = BOOL }
        .traits(Traits::TERMINATOR)
        .format("($condition)%attrs")
    }
    /// Ends a region in the ordinary way.
    Yield = "cir.yield" {
        operands { values: Many }
        .traits(YIELDS)
        .format("{ $values : %type(values)}%attrs")
    }
    /// Leaves the function, from any depth of regions.
    Return = "cir.return" {
        operands { values: Many }
        .traits(Traits::TERMINATOR.union(Traits::RETURN_LIKE))
        .format("{ $values : %type(values)}%attrs")
        .verify(verify_return)
    }
    /// A jump out of the regions inside a loop.
    LoopExit = [
        /// Leaves the innermost loop or switch.
        BREAK = "cir.break",
        /// Goes on to the next iteration of the innermost loop.
        CONTINUE = "cir.continue",
    ] {
        .traits(Traits::TERMINATOR)
        .format("%attrs")
    }
    /// Stops the program.
    Trap = "cir.trap" {
        .traits(Traits::TERMINATOR)
        .format("%attrs")
    }
    /// Ends a block whose end is never reached.
    Unreachable = "cir.unreachable" {
        .traits(Traits::TERMINATOR)
        .format("%attrs")
    }
    /// Branches to a block.
    Br = "cir.br" {
        operands { arguments: Many }
        successors { dest: One }
        .traits(Traits::TERMINATOR.union(Traits::PURE))
        .interfaces(&[&branches::BR])
        .format(branches::BR_FORMAT)
    }
    /// Branches to one of two blocks.
    BrCond = "cir.brcond" {
        operands { condition: One = BOOL, true_arguments: Many, false_arguments: Many }
        successors { true_dest: One, false_dest: One }
        .traits(Traits::TERMINATOR.union(Traits::PURE))
        .interfaces(&[&branches::COND_BR])
        .format(" $condition $true_dest{($true_arguments : %type(true_arguments))}, \
                 $false_dest{($false_arguments : %type(false_arguments))}%attrs")
    }
}

fn verify_return(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    let Some(function) = op.ancestors().find_map(Op::cast::<Func>) else {
        return Err(op.error("must be in a `cir.func`"));
    };
    verify_types(op, op.operands(), function.signature().1.iter().copied(), "value", "the function's result")
}

/// Reads a region. If it has only one block, the `cir.yield` at its end may be left out.
pub(super) fn read_region(r: &mut Reader<'_>, state: &mut OpState, group: &str) -> Result<()> {
    let region = r.region(&[])?;
    let unit = r.unit_mut();
    let block = unit.entry_block(region).unwrap_or_else(|| unit.append_block(region, &[], Loc::UNKNOWN));
    let last = unit.ops(block).next_back();
    if unit.only_block(region).is_some() && !last.is_some_and(|last| last.has(Traits::TERMINATOR)) {
        let loc = last.map_or(Loc::UNKNOWN, Op::loc);
        unit.insert(Point::End(block), OpState::new(Yield::KIND).loc(loc));
    }
    state.add_region(group, region);
    Ok(())
}

pub(super) fn write_region(w: &mut Writer<'_>, op: Op<'_>, region: RegionId) {
    let last = op.unit().only_block(region).and_then(|block| op.unit().terminator(block));
    let is_implied = last.is_some_and(|last| last.is::<Yield>() && last.operands().is_empty());
    w.region(region, RegionStyle { terminator: !is_implied, ..RegionStyle::FULL });
}
