//! The ops that stand for data clauses, and the bounds of array sections.

use accolade_ir_core::Type;
use accolade_ir_core::ops;
use accolade_ir_core::schema::Effect::{Read, Write};
use accolade_ir_core::schema::{
    Effect, INDEX, INTEGER_OR_INDEX, Label, Many, Maybe, One, Optional, Required, SymbolRef, Traits,
};

use super::DeviceTypes;
use crate::acc::types::{BOUNDS, POINTER, VARIABLE};
use crate::acc::{DataClause, FirstprivateRecipe, Modifiers, PrivateRecipe, ReductionRecipe, syntax, verify};

const LOOKS_UP: &[(Effect, &str)] = &[(Read, "")];
const COUNTS: &[(Effect, &str)] = &[(Read, ""), (Write, "")];
const COUNTS_AND_READS: &[(Effect, &str)] = &[(Read, ""), (Write, ""), (Read, "var")];
const COPIES: &[(Effect, &str)] = &[(Read, ""), (Read, "var"), (Write, "acc_var")];

ops! {
    /// One dimension of an array section. `lower` and `upper` count from zero and `upper` is included; `start` is the
    /// index that the source language gives the dimension's first element.
    Bounds = "acc.bounds" {
        operands {
            lower: Maybe = INTEGER_OR_INDEX, upper: Maybe = INTEGER_OR_INDEX, extent: Maybe = INTEGER_OR_INDEX,
            stride: Maybe = INTEGER_OR_INDEX, start: Maybe = INTEGER_OR_INDEX,
        }
        results { bounds: One = BOUNDS }
        attrs { stride_in_bytes "strideInBytes": Required<bool> = "false" }
        .traits(Traits::PURE)
        .format(
            "%clauses{ lowerbound($lower : %type(lower))| upperbound($upper : %type(upper))\
             | extent($extent : %type(extent))| stride($stride : %type(stride))| startIdx($start : %type(start))}%attrs"
        )
        .infer(syntax::data::infer_bounds)
        .verify_parts(verify::data::bounds)
    }

    /// Reads one part of a [`Bounds`].
    BoundsPart = [
        LOWER = "acc.get_lowerbound", UPPER = "acc.get_upperbound",
        STRIDE = "acc.get_stride", EXTENT = "acc.get_extent",
    ] {
        operands { bounds: One = BOUNDS }
        results { part: One = INDEX }
        .traits(Traits::PURE)
        .format(" $bounds%attrs : (%type(bounds)) -> %type(part)")
    }

    /// What a data clause does when its construct starts. It takes the host's variable, `var`, and yields the device's,
    /// `acc_var`, which the construct lists as an operand. The bounds start with the dimension that varies fastest.
    DataEntry = [
        /// Gives each gang or thread an uninitialised copy.
        PRIVATE = "acc.private".default_attr("dataClause", "#acc<data_clause acc_private>")
            .effects(&[(Read, ""), (Write, "acc_var")])
            .verify(|op, symbols| verify::data::recipe(op, PrivateRecipe::KIND, symbols)),
        /// Gives each gang or thread a copy of the host's value.
        FIRSTPRIVATE = "acc.firstprivate".default_attr("dataClause", "#acc<data_clause acc_firstprivate>")
            .effects(COPIES)
            .verify(|op, symbols| verify::data::recipe(op, FirstprivateRecipe::KIND, symbols)),
        /// Brings the value that first-private copies start from to the device.
        FIRSTPRIVATE_MAP = "acc.firstprivate_map".default_attr("dataClause", "#acc<data_clause acc_firstprivate>")
            .effects(COPIES),
        /// Gives each gang or thread a partial result, which is combined into the variable at the end.
        REDUCTION = "acc.reduction".default_attr("dataClause", "#acc<data_clause acc_reduction>").effects(COPIES)
            .verify(|op, symbols| verify::data::recipe(op, ReductionRecipe::KIND, symbols)),
        /// Says that the variable already holds a device address.
        DEVICEPTR = "acc.deviceptr".default_attr("dataClause", "#acc<data_clause acc_deviceptr>").effects(LOOKS_UP),
        /// Counts one more reference to data that must be on the device.
        PRESENT = "acc.present".default_attr("dataClause", "#acc<data_clause acc_present>").effects(COUNTS),
        /// Counts one more reference, and for the first allocates and copies to the device.
        COPYIN = "acc.copyin".default_attr("dataClause", "#acc<data_clause acc_copyin>")
            .effects(&[(Read, ""), (Write, ""), (Read, "var"), (Write, "acc_var")]),
        /// Counts one more reference, and for the first allocates.
        CREATE = "acc.create".default_attr("dataClause", "#acc<data_clause acc_create>")
            .effects(&[(Read, ""), (Write, ""), (Write, "acc_var")]),
        /// Counts one more reference if the data is on the device, and otherwise yields the host's address.
        NOCREATE = "acc.nocreate".default_attr("dataClause", "#acc<data_clause acc_no_create>").effects(COUNTS),
        /// Points the device's copy of a pointer at the device's copy of its target.
        ATTACH = "acc.attach".default_attr("dataClause", "#acc<data_clause acc_attach>").effects(COUNTS_AND_READS),
        /// Finds the device's copy, for an exit op whose entry op is elsewhere.
        GETDEVICEPTR = "acc.getdeviceptr".default_attr("dataClause", "#acc<data_clause acc_getdeviceptr>")
            .effects(LOOKS_UP),
        /// Copies to the device.
        UPDATE_DEVICE = "acc.update_device".default_attr("dataClause", "#acc<data_clause acc_update_device>")
            .effects(COPIES),
        /// Finds the device's address for host code.
        USE_DEVICE = "acc.use_device".default_attr("dataClause", "#acc<data_clause acc_use_device>").effects(LOOKS_UP),
        /// Allocates a variable that only the device uses.
        DEVICE_RESIDENT = "acc.declare_device_resident"
            .default_attr("dataClause", "#acc<data_clause acc_declare_device_resident>").effects(COUNTS_AND_READS),
        /// Gives a global a device pointer, which a later data clause fills.
        LINK = "acc.declare_link".default_attr("dataClause", "#acc<data_clause acc_declare_link>")
            .effects(COUNTS_AND_READS),
        /// Asks for the data to be kept in fast memory during a loop.
        CACHE = "acc.cache".default_attr("dataClause", "#acc<data_clause acc_cache>").effects(LOOKS_UP),
    ] {
        operands {
            var: One = VARIABLE, var_ptr_ptr: Maybe = POINTER, bounds: Many = BOUNDS,
            async_operands: Many = INTEGER_OR_INDEX,
        }
        results { acc_var: One = VARIABLE }
        attrs {
            var_type "varType": Required<Type>,
            async_device_types "asyncOperandsDeviceType": DeviceTypes,
            async_only "asyncOnly": DeviceTypes,
            clause "dataClause": Required<DataClause>,
            structured: Required<bool> = "true",
            implicit: Required<bool> = "false",
            modifiers: Required<Modifiers> = "#acc<data_clause_modifier none>",
            var_name "name": Optional<Label>,
            recipe: Optional<SymbolRef>,
        }
        .format(
            "%var%clauses{ varPtrPtr($var_ptr_ptr : %type(var_ptr_ptr))| bounds($bounds)| async%async\
             | recipe($recipe)} -> %type(acc_var)%attrs"
        )
        .customs(&[syntax::data::VAR, syntax::clauses::ASYNC])
        .verify_parts(verify::data::entry)
    }

    /// An exit op that writes to the host's variable; see [`DataExit`](crate::acc::DataExit).
    CopyBack = [
        /// Counts one reference less, and for the last copies to the host and frees.
        COPYOUT = "acc.copyout".default_attr("dataClause", "#acc<data_clause acc_copyout>"),
        /// Copies to the host.
        UPDATE_HOST = "acc.update_host".default_attr("dataClause", "#acc<data_clause acc_update_host>"),
    ] {
        operands {
            acc_var: One = VARIABLE, var: One = VARIABLE,
            bounds: Many = BOUNDS, async_operands: Many = INTEGER_OR_INDEX,
        }
        attrs {
            var_type "varType": Required<Type>,
            async_device_types "asyncOperandsDeviceType": DeviceTypes,
            async_only "asyncOnly": DeviceTypes,
            clause "dataClause": Required<DataClause>,
            structured: Required<bool> = "true",
            implicit: Required<bool> = "false",
            modifiers: Required<Modifiers> = "#acc<data_clause_modifier none>",
            var_name "name": Optional<Label>,
        }
        .effects(&[(Read, ""), (Write, ""), (Read, "acc_var"), (Write, "var")])
        .format("%acc_var{ bounds($bounds)}{ async%async} to%var%attrs")
        .customs(&[syntax::data::ACC_VAR, syntax::data::VAR, syntax::clauses::ASYNC])
        .verify_parts(verify::data::exit)
    }

    /// An exit op that leaves the host's variable alone; see [`DataExit`](crate::acc::DataExit).
    Release = [
        /// Counts one reference less, and for the last frees.
        DELETE = "acc.delete".default_attr("dataClause", "#acc<data_clause acc_delete>"),
        /// Undoes an `acc.attach`.
        DETACH = "acc.detach".default_attr("dataClause", "#acc<data_clause acc_detach>"),
    ] {
        operands { acc_var: One = VARIABLE, bounds: Many = BOUNDS, async_operands: Many = INTEGER_OR_INDEX }
        attrs {
            async_device_types "asyncOperandsDeviceType": DeviceTypes,
            async_only "asyncOnly": DeviceTypes,
            clause "dataClause": Required<DataClause>,
            structured: Required<bool> = "true",
            implicit: Required<bool> = "false",
            modifiers: Required<Modifiers> = "#acc<data_clause_modifier none>",
            var_name "name": Optional<Label>,
        }
        .effects(&[(Read, ""), (Write, ""), (Read, "acc_var")])
        .format("%acc_var{ bounds($bounds)}{ async%async}%attrs")
        .customs(&[syntax::data::ACC_VAR, syntax::clauses::ASYNC])
        .verify_parts(verify::data::exit)
    }
}
