//! The constructs that enclose a region.

use accolade_ir_core::ops;
use accolade_ir_core::schema::{Array, BOOL, DenseArray, Flag, INTEGER_OR_INDEX, Many, Maybe, One, Optional, Traits};

use super::{DeviceTypes, ORDERED, Segments};
use crate::acc::syntax::clauses::{ASYNC, NUM_GANGS, NUM_WORKERS, TILE, VECTOR, VECTOR_LENGTH, WAIT, WORKER};
use crate::acc::types::VARIABLE;
use crate::acc::{Combined, DefaultClause, GangArg, syntax, verify};
use crate::common::{BLOCK_BODY, YIELDS};

const COMPUTE: Traits = Traits::RECURSIVE_EFFECTS.union(Traits::ALLOCATION_SCOPE);

ops! {
    /// The compute constructs that can choose a number of gangs, workers and vector lanes.
    ParallelOrKernels = [PARALLEL = "acc.parallel", KERNELS = "acc.kernels"] {
        operands {
            async_operands: Many = INTEGER_OR_INDEX, wait_operands: Many = INTEGER_OR_INDEX,
            num_gangs: Many = INTEGER_OR_INDEX, num_workers: Many = INTEGER_OR_INDEX,
            vector_length: Many = INTEGER_OR_INDEX, if_cond: Maybe = BOOL, self_cond: Maybe = BOOL,
            reduction_operands: Many = VARIABLE, private_operands: Many = VARIABLE,
            firstprivate_operands: Many = VARIABLE, data_operands: Many = VARIABLE,
        }
        attrs {
            async_device_types "asyncOperandsDeviceType": DeviceTypes,
            async_only "asyncOnly": DeviceTypes,
            wait_segments "waitOperandsSegments": Segments,
            wait_device_types "waitOperandsDeviceType": DeviceTypes,
            wait_has_devnum "hasWaitDevnum": Optional<Array<bool>>,
            wait_only "waitOnly": DeviceTypes,
            num_gangs_segments "numGangsSegments": Segments,
            num_gangs_device_types "numGangsDeviceType": DeviceTypes,
            num_workers_device_types "numWorkersDeviceType": DeviceTypes,
            vector_length_device_types "vectorLengthDeviceType": DeviceTypes,
            self_only "selfAttr": Flag,
            default_clause "defaultAttr": Optional<DefaultClause>,
            combined: Flag,
        }
        regions { body: One }
        .traits(COMPUTE)
        .effects(ORDERED)
        .format(
            "{ combined(loop)$combined}%clauses{ dataOperands($data_operands : %type(data_operands))| async%async\
             | firstprivate($firstprivate_operands : %type(firstprivate_operands))| num_gangs(%num_gangs)\
             | num_workers(%num_workers)| private($private_operands : %type(private_operands))\
             | vector_length(%vector_length)| wait%wait| self($self_cond)| if($if_cond)\
             | reduction($reduction_operands : %type(reduction_operands))} $body%attributes"
        )
        .customs(&[ASYNC, WAIT, NUM_GANGS, NUM_WORKERS, VECTOR_LENGTH])
        .verify_parts(verify::constructs::compute_clauses)
        .verify(verify::constructs::compute)
    }

    /// the compute construct that runs on one thread.
    Serial = "acc.serial" {
        operands {
            async_operands: Many = INTEGER_OR_INDEX, wait_operands: Many = INTEGER_OR_INDEX,
            if_cond: Maybe = BOOL, self_cond: Maybe = BOOL,
            reduction_operands: Many = VARIABLE, private_operands: Many = VARIABLE,
            firstprivate_operands: Many = VARIABLE, data_operands: Many = VARIABLE,
        }
        attrs {
            async_device_types "asyncOperandsDeviceType": DeviceTypes,
            async_only "asyncOnly": DeviceTypes,
            wait_segments "waitOperandsSegments": Segments,
            wait_device_types "waitOperandsDeviceType": DeviceTypes,
            wait_has_devnum "hasWaitDevnum": Optional<Array<bool>>,
            wait_only "waitOnly": DeviceTypes,
            self_only "selfAttr": Flag,
            default_clause "defaultAttr": Optional<DefaultClause>,
            combined: Flag,
        }
        regions { body: One }
        .traits(COMPUTE)
        .effects(ORDERED)
        .format(
            "{ combined(loop)$combined}%clauses{ dataOperands($data_operands : %type(data_operands))| async%async\
             | firstprivate($firstprivate_operands : %type(firstprivate_operands))\
             | private($private_operands : %type(private_operands))| wait%wait| self($self_cond)| if($if_cond)\
             | reduction($reduction_operands : %type(reduction_operands))} $body%attributes"
        )
        .customs(&[ASYNC, WAIT])
        .verify_parts(verify::constructs::compute_clauses)
        .verify(verify::constructs::compute)
    }

    /// the data and queue clauses of a compute construct, around the kernel that its body became.
    KernelEnvironment = "acc.kernel_environment" {
        operands {
            data_operands: Many, async_operands: Many = INTEGER_OR_INDEX, wait_operands: Many = INTEGER_OR_INDEX,
        }
        attrs {
            async_device_types "asyncOperandsDeviceType": DeviceTypes,
            async_only "asyncOnly": DeviceTypes,
            wait_segments "waitOperandsSegments": Segments,
            wait_device_types "waitOperandsDeviceType": DeviceTypes,
            wait_has_devnum "hasWaitDevnum": Optional<Array<bool>>,
            wait_only "waitOnly": DeviceTypes,
        }
        regions { body: One }
        .traits(Traits::RECURSIVE_EFFECTS.union(Traits::SINGLE_BLOCK).union(Traits::NO_TERMINATOR))
        .effects(ORDERED)
        .format("%clauses{ dataOperands($data_operands : %type(data_operands))| async%async| wait%wait} %body%attrs")
        .customs(&[ASYNC, WAIT, BLOCK_BODY])
        .verify(verify::constructs::kernel_environment)
    }

    /// keeps data on the device while the host runs the body.
    Data = "acc.data" {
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
            default_clause "defaultAttr": Optional<DefaultClause>,
        }
        regions { body: One }
        .traits(Traits::RECURSIVE_EFFECTS)
        .effects(ORDERED)
        .format(
            "%clauses{ if($if_cond)| async%async| dataOperands($data_operands : %type(data_operands))| wait%wait} \
             $body%attributes"
        )
        .customs(&[ASYNC, WAIT])
        .verify(verify::constructs::data)
    }

    /// lets the host code in its body use device addresses.
    HostData = "acc.host_data" {
        operands { if_cond: Maybe = BOOL, data_operands: Many = VARIABLE }
        attrs { if_present "ifPresent": Flag }
        regions { body: One }
        .format("%clauses{ if($if_cond)| dataOperands($data_operands : %type(data_operands))} $body%attributes")
        .verify(verify::constructs::host_data)
    }

    /// a nest of loops that may run in parallel. It has one bound, step and block argument for each loop; with none,
    /// the loops are in the body.
    Loop = "acc.loop" {
        operands {
            lower_bounds: Many = INTEGER_OR_INDEX, upper_bounds: Many = INTEGER_OR_INDEX,
            steps: Many = INTEGER_OR_INDEX,
            gang_operands: Many = INTEGER_OR_INDEX, worker_operands: Many = INTEGER_OR_INDEX,
            vector_operands: Many = INTEGER_OR_INDEX, tile_operands: Many = INTEGER_OR_INDEX,
            cache_operands: Many = VARIABLE, private_operands: Many = VARIABLE, firstprivate_operands: Many = VARIABLE,
            reduction_operands: Many,
        }
        results { yielded: Many }
        attrs {
            inclusive_upper_bounds "inclusiveUpperbound": Optional<DenseArray<1>>,
            collapse_counts "collapse": Optional<Array<i64>>,
            collapse_device_types "collapseDeviceType": DeviceTypes,
            gang_args "gangOperandsArgType": Optional<Array<GangArg>>,
            gang_segments "gangOperandsSegments": Segments,
            gang_device_types "gangOperandsDeviceType": DeviceTypes,
            worker_device_types "workerNumOperandsDeviceType": DeviceTypes,
            vector_device_types "vectorOperandsDeviceType": DeviceTypes,
            seq: DeviceTypes,
            independent: DeviceTypes,
            auto "auto_": DeviceTypes,
            gang_only "gang": DeviceTypes,
            worker_only "worker": DeviceTypes,
            vector_only "vector": DeviceTypes,
            tile_segments "tileOperandsSegments": Segments,
            tile_device_types "tileOperandsDeviceType": DeviceTypes,
            combined: Optional<Combined>,
            unstructured: Flag,
        }
        regions { body: One }
        .traits(COMPUTE.union(Traits::LOOP))
        .effects(ORDERED)
        .format(
            "{ combined(%combined)}%clauses{ gang%gang| worker%worker| vector%vector\
             | private($private_operands : %type(private_operands))\
             | firstprivate($firstprivate_operands : %type(firstprivate_operands))| tile(%tile)\
             | reduction($reduction_operands : %type(reduction_operands))\
             | cache($cache_operands : %type(cache_operands))} %control{(%type(yielded))}%attributes"
        )
        .customs(&[syntax::loops::COMBINED, syntax::loops::GANG, WORKER, VECTOR, TILE, syntax::loops::CONTROL])
        .verify_parts(verify::loops::clauses)
        .verify(verify::loops::acc_loop)
    }

    /// ends a region that yields nothing.
    Terminator = "acc.terminator" {
        .traits(YIELDS)
        .format("%attrs")
    }

    /// ends a region, handing values to the op around it.
    Yield = "acc.yield" {
        operands { values: Many }
        .traits(YIELDS)
        .parents(&[
            "acc.parallel", "acc.serial", "acc.loop", "acc.atomic.update",
            "acc.private.recipe", "acc.firstprivate.recipe", "acc.reduction.recipe",
        ])
        .format("%attrs{ $values : %type(values)}")
    }
}
