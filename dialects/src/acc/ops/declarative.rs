//! The `declare` and `routine` directives.

use accolade_ir_core::ops;
use accolade_ir_core::schema::{Array, Flag, Many, Maybe, One, Optional, Required, Str, SymbolName, SymbolRef, Traits};

use super::{DeviceTypes, ORDERED};
use crate::acc::syntax::routine::{BIND, GANG, SEQ, VECTOR, WORKER};
use crate::acc::types::{TOKEN, VARIABLE};
use crate::acc::{syntax, verify};

ops! {
    /// starts the lifetime of declared data.
    DeclareEnter = "acc.declare_enter" {
        operands { data_operands: Many = VARIABLE }
        results { token: One = TOKEN }
        .effects(ORDERED)
        .format("{ dataOperands($data_operands : %type(data_operands))}%attributes")
        .infer(syntax::data::infer_token)
        .verify(verify::declarative::declare)
    }

    /// ends the lifetime of declared data. It has a token when the [`DeclareEnter`] is in the same function.
    DeclareExit = "acc.declare_exit" {
        operands { token: Maybe = TOKEN, data_operands: Many = VARIABLE }
        .effects(ORDERED)
        .format("%clauses{ token($token)| dataOperands($data_operands : %type(data_operands))}%attributes")
        .verify(verify::declarative::declare)
    }

    /// declared data whose lifetime is the body.
    Declare = "acc.declare" {
        operands { data_operands: Many = VARIABLE }
        regions { body: One }
        .traits(Traits::RECURSIVE_EFFECTS)
        .effects(ORDERED)
        .format(" dataOperands($data_operands : %type(data_operands)) $body%attributes")
        .verify(verify::declarative::declare)
    }

    /// Code that maps a declared global when the program starts, or unmaps it when the program ends.
    GlobalAction = [CTOR = "acc.global_ctor", DTOR = "acc.global_dtor"] {
        attrs { sym_name: Required<SymbolName> }
        regions { body: One }
        .traits(Traits::ISOLATED.union(Traits::SYMBOL))
        .format(" $sym_name $body%attributes")
    }

    /// says that a function is also compiled for the device, and which parallelism it uses.
    Routine = "acc.routine" {
        attrs {
            sym_name: Required<SymbolName>,
            func_name: Required<SymbolRef>,
            bind_symbols "bindIdName": Optional<Array<SymbolRef>>,
            bind_strings "bindStrName": Optional<Array<Str>>,
            bind_symbol_device_types "bindIdNameDeviceType": DeviceTypes,
            bind_string_device_types "bindStrNameDeviceType": DeviceTypes,
            worker: DeviceTypes,
            vector: DeviceTypes,
            seq: DeviceTypes,
            nohost: Flag,
            implicit: Flag,
            gang_only "gang": DeviceTypes,
            gang_dims "gangDim": Optional<Array<i64>>,
            gang_dim_device_types "gangDimDeviceType": DeviceTypes,
        }
        .traits(Traits::SYMBOL)
        .format(
            " $sym_name func($func_name)%clauses{ bind(%bind)| gang%gang| worker%worker| vector%vector| seq%seq\
             | nohost$nohost| implicit$implicit}%attributes"
        )
        .customs(&[BIND, GANG, WORKER, VECTOR, SEQ])
        .verify(verify::declarative::routine)
    }
}
