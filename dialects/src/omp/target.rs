//! Devices: their memory, the mappings into it, and the code that runs on them.

use accolade_ir_core::schema::{
    Array, AttrKind, BOOL, Constraint, Custom, DenseArray, Effect, Flag, INTEGER, INTEGER_OR_INDEX, Keywords, Many,
    Maybe, One, Optional, Required, Str, SymbolRef,
};
use accolade_ir_core::{Op, OpState, Reader, Result, Traits, Type, Writer, ops};

use super::attrs::{Capture, Dependence, Handle, MapClauses, MapFlags};
use super::bodies::verify_construct;
use super::clauses::{PIECES, Recipes, verify_pairs};
use crate::common::{add_result, array_items};

const ADDRESS: Constraint = Constraint::new("i64", |_, ty| ty == Type::I64);
const BOUNDS: Constraint = Constraint::new("`!omp.map_bounds_ty`", |cx, ty| cx.type_as(ty) == Some(&Handle::Bounds));

ops! {
    /// Allocates an object on a device. `shape` gives the extents and `typeparams` the lengths that its type leaves
    /// open.
    TargetAllocMem = "omp.target_allocmem" {
        operands { device: One = INTEGER, typeparams: Many = INTEGER_OR_INDEX, shape: Many = INTEGER_OR_INDEX }
        results { address: One = ADDRESS }
        attrs { in_type: Required<Type>, uniq_name: Optional<Str>, bindc_name: Optional<Str> }
        .format(" $device : %type(device), $in_type{($typeparams : %type(typeparams))}{, $shape}%attrs")
        .effects(&[(Effect::Allocate, "address")])
        .infer(|_, state| add_result(state, Type::I64))
    }

    /// Frees what a [`TargetAllocMem`] allocated.
    TargetFreeMem = "omp.target_freemem" {
        operands { device: One = INTEGER, address: One = ADDRESS }
        .format(" $device, $address%attrs : %type(device), %type(address)")
        .effects(&[(Effect::Free, "address")])
    }

    /// The part of one dimension that is mapped.
    MapBounds = "omp.map.bounds" {
        operands {
            lower_bound: Maybe = INTEGER_OR_INDEX, upper_bound: Maybe = INTEGER_OR_INDEX,
            extent: Maybe = INTEGER_OR_INDEX, stride: Maybe = INTEGER_OR_INDEX, start_idx: Maybe = INTEGER_OR_INDEX,
        }
        results { bounds: One = BOUNDS }
        attrs { stride_in_bytes: Required<bool> = "false" }
        .traits(Traits::PURE)
        .format(concat!(
            clauses!(
                (lower_bound lower_bound) (upper_bound upper_bound) (extent extent) (stride stride)
                (start_idx start_idx)
            ),
            "%attrs",
        ))
        .infer(|r, state| add_result(state, r.cx().dialect_type(Handle::Bounds)))
    }

    /// How one variable is mapped.
    MapInfo = "omp.map.info" {
        operands { var_ptr: One, var_ptr_ptr: Maybe, members: Many, bounds: Many = BOUNDS }
        results { omp_ptr: One }
        attrs {
            var_type: Required<Type>, map_type: Required<MapFlags>, map_capture_type: Required<Capture>,
            members_index: Optional<Array<Array<i64>>>, mapper_id: Optional<SymbolRef>,
            var_name "name": Optional<Str>, partial_map: Required<bool> = "false",
        }
        .format(concat!(
            " var_ptr($var_ptr : %type(var_ptr), $var_type) map_clauses(%map_clauses) capture$map_capture_type",
            clauses!(
                (var_ptr_ptr var_ptr_ptr) " mapper($mapper_id)" " members($members : %paths : %type(members))"
                " bounds($bounds)"
            ),
            " -> %type(omp_ptr)%attrs",
        ))
        .customs(&[
            Custom::new("map_clauses", read_map_clauses, write_map_clauses).spells(&["map_type"]),
            Custom::new("paths", read_paths, write_paths).spells(&["members_index"]),
        ])
    }

    /// Keeps variables mapped while its region runs.
    TargetData = "omp.target_data" {
        operands {
            device: Maybe = INTEGER, if_expr: Maybe = BOOL, map_vars: Many, use_device_addr_vars: Many,
            use_device_ptr_vars: Many,
        }
        regions { body: One }
        .format(concat!(clauses!(device if map_entries), "%target_data_body%attrs"))
        .customs(PIECES)
        .verify(verify_construct)
    }

    /// Maps, unmaps or copies variables.
    TargetTransfer = [ENTER = "omp.target_enter_data", EXIT = "omp.target_exit_data", UPDATE = "omp.target_update"] {
        operands { depend_vars: Many, device: Maybe = INTEGER, if_expr: Maybe = BOOL, map_vars: Many }
        attrs { depend_kinds: Optional<Array<Dependence>>, nowait: Flag }
        .format(concat!(clauses!(depend device if map_entries nowait), "%attrs"))
        .customs(PIECES)
        .verify(|op, _| verify_pairs(op))
    }

    /// Runs its region on a device.
    Target = "omp.target" {
        operands {
            allocate_vars: Many, allocator_vars: Many, depend_vars: Many, device: Maybe = INTEGER,
            has_device_addr_vars: Many, host_eval_vars: Many, if_expr: Maybe = BOOL, in_reduction_vars: Many,
            is_device_ptr_vars: Many, map_vars: Many, private_vars: Many, thread_limit: Maybe = INTEGER,
        }
        attrs {
            bare: Flag, depend_kinds: Optional<Array<Dependence>>, in_reduction_byref: Optional<DenseArray<1>>,
            in_reduction_syms: Optional<Recipes>, nowait: Flag, private_syms: Optional<Recipes>,
            private_needs_barrier: Flag, private_maps: Optional<DenseArray<64>>,
        }
        regions { body: One }
        .traits(Traits::ISOLATED)
        .format(concat!(
            clauses!(
                allocate " ompx_bare$bare" depend device if (is_device_ptr is_device_ptr_vars) nowait thread_limit
            ),
            "%target_body%attrs",
        ))
        .customs(PIECES)
        .verify(verify_construct)
    }
}

fn read_map_clauses(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    let flags = MapFlags::from_number(MapClauses::read_keywords(r)?.number()).unwrap_or_default();
    state.set_attr("map_type", r.cx().dialect_attr(flags));
    Ok(())
}

fn write_map_clauses(w: &mut Writer<'_>, op: Op<'_>) {
    MapClauses::from_number(MapInfo(op).map_type().number()).unwrap_or_default().write_keywords(w);
}

/// `[0], [2, 1]`: where each member lies in the variable.
fn read_paths(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    if r.at("[") {
        let paths = r.separated(|r| Ok(r.cx().array_attr(r.list("[", "]", <i64 as AttrKind>::read)?)))?;
        state.set_attr("members_index", r.cx().array_attr(paths));
    }
    Ok(())
}

fn write_paths(w: &mut Writer<'_>, op: Op<'_>) {
    w.list(array_items(op, "members_index").iter().copied(), Writer::attr);
}
