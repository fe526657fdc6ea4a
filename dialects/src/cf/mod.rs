//! The `cf` dialect: branches between blocks.

use accolade_ir_core::schema::{BOOL, Custom, DenseArray, Dialect, INTEGER, Many, One, Optional, Required, Str};
use accolade_ir_core::{BlockId, Builder, Op, OpId, OpState, Reader, Registry, Result, Traits, ValueId, Writer, ops};

use crate::common::branches::{self, IntElements, read_switch_cases, read_target, switch_cases};

const BRANCHES: Traits = Traits::PURE.union(Traits::TERMINATOR);

pub(crate) fn register(registry: &mut Registry) {
    registry.add_dialect(Dialect::new("cf").complete().ops(OPS));
}

ops! {
    /// Stops the program with a message unless a condition holds.
    Assert = "cf.assert" {
        operands { condition: One = BOOL }
        attrs { message "msg": Required<Str> }
        .format(" $condition, $msg%attrs")
    }

    /// Goes to a block.
    Br = "cf.br" {
        operands { arguments: Many }
        successors { dest: One }
        .traits(BRANCHES)
        .format(branches::BR_FORMAT)
        .interfaces(&[&branches::BR])
    }

    /// Goes to one of two blocks.
    CondBr = "cf.cond_br" {
        operands { condition: One = BOOL, true_arguments: Many, false_arguments: Many }
        attrs { branch_weights: Optional<DenseArray<32>> }
        successors { true_dest: One, false_dest: One }
        .traits(BRANCHES)
        .format(branches::COND_BR_FORMAT)
        .interfaces(&[&branches::COND_BR])
        .verify(branches::verify_weights)
    }

    /// Goes to the block whose case equals an integer.
    Switch = "cf.switch" {
        operands { flag: One = INTEGER, default_arguments: Many, case_arguments: Many }
        attrs { case_values: Optional<IntElements>, case_operand_segments: Required<DenseArray<32>> }
        successors { default_dest: One, case_dests: Many }
        .traits(BRANCHES)
        .format(" $flag : %type(flag), [%cases]%attrs")
        .customs(&[Custom::new("cases", read_cases, write_cases).spells(&["case_values", "case_operand_segments"])])
        .interfaces(&[&branches::SWITCH])
        .verify(branches::verify_switch)
    }
}

/// Goes to `dest`.
pub fn br(b: &mut Builder<'_>, dest: BlockId, arguments: &[ValueId]) -> OpId {
    let f = Br::FIELDS;
    b.insert(OpState::new(Br::KIND).successor(f.dest, dest).operands(f.arguments, arguments.iter().copied()))
}

/// Goes to one of two blocks, each given with its arguments.
pub fn cond_br(
    b: &mut Builder<'_>,
    condition: ValueId,
    if_true: (BlockId, &[ValueId]),
    if_false: (BlockId, &[ValueId]),
) -> OpId {
    let f = CondBr::FIELDS;
    let state = OpState::new(CondBr::KIND).operand(f.condition, condition);
    let state = state.successor(f.true_dest, if_true.0).operands(f.true_arguments, if_true.1.iter().copied());
    b.insert(state.successor(f.false_dest, if_false.0).operands(f.false_arguments, if_false.1.iter().copied()))
}

fn read_cases(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    r.expect("default")?;
    r.expect(":")?;
    read_target(r, state, "default_dest", "default_arguments")?;
    r.expect(if r.at("]") { "" } else { "," })?;
    read_switch_cases(r, state)
}

fn write_cases(w: &mut Writer<'_>, op: Op<'_>) {
    let switch = Switch(op);
    w.newline(2).text("default: ").successor(switch.default_dest(), switch.default_arguments());
    let spare = 128 - op.cx().int_width(op.ty(switch.flag())).unwrap_or(128).clamp(1, 128);
    for (value, block, arguments) in switch_cases(op) {
        w.text(",").newline(2).int((value as u128) << spare >> spare).text(": ").successor(block, arguments);
    }
    if !switch.case_dests().is_empty() {
        w.newline(0);
    }
}
