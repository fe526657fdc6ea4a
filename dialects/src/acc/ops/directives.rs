//! The executable directives, which have no body.

use accolade_ir_core::ops;
use accolade_ir_core::schema::{Array, BOOL, Flag, INTEGER_OR_INDEX, Many, Maybe, Optional};

use super::{DeviceTypes, ORDERED, Segments};
use crate::acc::syntax::clauses::{ASYNC, PLAIN_ASYNC, PLAIN_WAIT, WAIT};
use crate::acc::types::VARIABLE;
use crate::acc::{DeviceType, verify};

const ENTER_OR_EXIT: &str = "%clauses{ if($if_cond)| async%async| wait_devnum($wait_devnum : %type(wait_devnum))\
    | wait%wait| dataOperands($data_operands : %type(data_operands))}%attributes";

ops! {
    /// starts the dynamic lifetime of its data.
    EnterData = "acc.enter_data" {
        operands {
            if_cond: Maybe = BOOL, async_operands: Maybe = INTEGER_OR_INDEX, wait_devnum: Maybe = INTEGER_OR_INDEX,
            wait_operands: Many = INTEGER_OR_INDEX, data_operands: Many = VARIABLE,
        }
        attrs { async_only "async": Flag, wait_only "wait": Flag }
        .effects(ORDERED)
        .format(ENTER_OR_EXIT)
        .customs(&[PLAIN_ASYNC, PLAIN_WAIT])
        .verify(verify::directives::enter_data)
    }

    /// ends the dynamic lifetime of its data. The exit ops follow it.
    ExitData = "acc.exit_data" {
        operands {
            if_cond: Maybe = BOOL, async_operands: Maybe = INTEGER_OR_INDEX, wait_devnum: Maybe = INTEGER_OR_INDEX,
            wait_operands: Many = INTEGER_OR_INDEX, data_operands: Many = VARIABLE,
        }
        attrs { async_only "async": Flag, wait_only "wait": Flag, finalize: Flag }
        .effects(ORDERED)
        .format(ENTER_OR_EXIT)
        .customs(&[PLAIN_ASYNC, PLAIN_WAIT])
        .verify(verify::directives::exit_data)
    }

    /// copies between the host and the device. Copies to the host follow it, as `acc.update_host`.
    Update = "acc.update" {
        operands {
            if_cond: Maybe = BOOL, async_operands: Many = INTEGER_OR_INDEX, wait_operands: Many = INTEGER_OR_INDEX,
            data_operands: Many = VARIABLE,
        }
        attrs {
            async_device_types "asyncOperandsDeviceType": DeviceTypes,
            async_only "asyncOnly": DeviceTypes,
            wait_segments "waitOperandsSegments": Segments,
            wait_device_types "waitOperandsDeviceType": DeviceTypes,
            wait_has_devnum "hasWaitDevnum": Optional<Array<bool>>,
            wait_only "waitOnly": DeviceTypes,
            if_present "ifPresent": Flag,
        }
        .effects(ORDERED)
        .format(
            "%clauses{ if($if_cond)| async%async| wait%wait| dataOperands($data_operands : %type(data_operands))}\
             %attributes"
        )
        .customs(&[ASYNC, WAIT])
        .verify(verify::directives::update)
    }

    /// waits for the listed queues, or for all.
    Wait = "acc.wait" {
        operands {
            wait_operands: Many = INTEGER_OR_INDEX, async_operands: Maybe = INTEGER_OR_INDEX,
            wait_devnum: Maybe = INTEGER_OR_INDEX, if_cond: Maybe = BOOL,
        }
        attrs { async_only "async": Flag }
        .format(
            "{($wait_operands : %type(wait_operands))}\
             %clauses{ async%async| wait_devnum($wait_devnum : %type(wait_devnum))| if($if_cond)}%attributes"
        )
        .customs(&[PLAIN_ASYNC])
        .verify(verify::directives::wait)
    }

    /// Starts or stops the runtime for some devices.
    InitOrShutdown = [INIT = "acc.init", SHUTDOWN = "acc.shutdown"] {
        operands { device_num: Maybe = INTEGER_OR_INDEX, if_cond: Maybe = BOOL }
        attrs { device_types: DeviceTypes }
        .format("%clauses{ device_num($device_num : %type(device_num))| if($if_cond)}%attributes")
        .verify(verify::directives::on_host)
    }

    /// chooses the current device or the default queue.
    Set = "acc.set" {
        operands {
            default_async: Maybe = INTEGER_OR_INDEX, device_num: Maybe = INTEGER_OR_INDEX, if_cond: Maybe = BOOL,
        }
        attrs { device_type: Optional<DeviceType> }
        .effects(ORDERED)
        .format(
            "%clauses{ default_async($default_async : %type(default_async))\
             | device_num($device_num : %type(device_num))| if($if_cond)}%attributes"
        )
        .verify(verify::directives::set)
    }
}
