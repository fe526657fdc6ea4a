//! The `atomic` construct. `x` is the location that is accessed atomically.

use accolade_ir_core::schema::Effect::{Read, Write};
use accolade_ir_core::schema::{BOOL, Maybe, One, Required, Traits};
use accolade_ir_core::{Type, ops};

use crate::acc::types::POINTER;
use crate::acc::verify;

ops! {
    /// copies the value at `x` to `v`.
    AtomicRead = "acc.atomic.read" {
        operands { x: One = POINTER, v: One = POINTER, if_cond: Maybe = BOOL }
        attrs { element_type: Required<Type> }
        .format("{ if($if_cond)} $v = $x : %type(v), %type(x), $element_type%attrs")
        .verify(verify::atomic::read)
    }

    /// stores a value at `x`.
    AtomicWrite = "acc.atomic.write" {
        operands { x: One = POINTER, value: One, if_cond: Maybe = BOOL }
        .format("{ if($if_cond)} $x = $value : %type(x), %type(value)%attrs")
        .verify(verify::atomic::write)
    }

    /// replaces the value at `x` by what the body yields for it.
    AtomicUpdate = "acc.atomic.update" {
        operands { x: One = POINTER, if_cond: Maybe = BOOL }
        regions { body: One }
        .traits(Traits::RECURSIVE_EFFECTS)
        .effects(&[(Read, "x"), (Write, "x")])
        .implicit_terminator("acc.yield")
        .format("{ if($if_cond)} $x : %type(x) $body%attrs")
        .verify(verify::atomic::update)
    }

    /// runs a read of one location and an update or write of it, in the order given, as one step.
    AtomicCapture = "acc.atomic.capture" {
        operands { if_cond: Maybe = BOOL }
        regions { body: One }
        .traits(Traits::RECURSIVE_EFFECTS)
        .effects(&[])
        .implicit_terminator("acc.terminator")
        .format("{ if($if_cond)} $body%attrs")
        .verify(verify::atomic::capture)
    }
}
