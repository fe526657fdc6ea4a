//! Ops that allocate, name, read and write memory.

use accolade_ir_core::schema::{Array, Custom, Effect, Flag, Label, Many, Maybe, One, Optional, Required};
use accolade_ir_core::{Attr, Context, Op, OpState, Reader, Result, Type, ValueId, Writer, ops};

use super::{VIEW_OF_FIRST_OPERAND, has_volatile_operand};
use crate::fir::constraints::*;
use crate::fir::{self, FirType, VariableFlags};

const ALLOCATION_FORMAT: &str = " $in_type{($type_params : %type(type_params))}{, $extents}%attrs";

ops! {
    /// Stack memory, given the lengths and extents that are `?` in its type. More extents multiply the size.
    Alloca = "fir.alloca" {
        operands { type_params: Many = ANY_INTEGER, extents: Many = ANY_INTEGER }
        results { address: One = REF }
        attrs { in_type: Required<Type>, uniq_name: Optional<Label>, bindc_name: Optional<Label>, pinned: Flag }
        .effects(&[(Effect::Allocate, "address")])
        .format(ALLOCATION_FORMAT)
        .infer(|r, state| infer_allocation(r, state, fir::ref_type))
        .verify_parts(verify_allocation)
    }
    /// Heap memory, given the lengths and extents that are `?` in its type.
    AllocMem = "fir.allocmem" {
        operands { type_params: Many = ANY_INTEGER, extents: Many = ANY_INTEGER }
        results { address: One = HEAP }
        attrs { in_type: Required<Type>, uniq_name: Optional<Label>, bindc_name: Optional<Label> }
        .effects(&[(Effect::Allocate, "address")])
        .format(ALLOCATION_FORMAT)
        .infer(|r, state| infer_allocation(r, state, fir::heap_type))
        .verify_parts(verify_allocation)
    }
    /// Frees heap memory.
    FreeMem = "fir.freemem" {
        operands { address: One = HEAP }
        .effects(&[(Effect::Free, "address")])
        .format(" $address%attrs : %type(address)")
    }
    /// The value at an address.
    Load = "fir.load" {
        operands { address: One = ADDRESS }
        results { value: One }
        attrs { tbaa: Optional<Array>, nontemporal: Flag, access_groups "accessGroups": Optional<Array> }
        .effects(&[(Effect::Read, "address")])
        .volatile_if(has_volatile_operand)
        .format(" $address%attrs : %type(address)")
        .infer(infer_load)
        .verify_parts(|op| {
            let fits = fir::pointee(op.cx(), op.ty(Load(op).address())) == Some(op.ty(op.result()));
            op.ensure(fits, "must yield the type that its address points to")
        })
    }
    /// Puts a value at an address.
    Store = "fir.store" {
        operands { value: One, address: One = ADDRESS }
        attrs { tbaa: Optional<Array>, nontemporal: Flag, access_groups "accessGroups": Optional<Array> }
        .effects(&[(Effect::Write, "address")])
        .volatile_if(has_volatile_operand)
        .format(" $value to $address%attrs : %type(address)")
        .verify_parts(|op| {
            let fits = fir::pointee(op.cx(), op.ty(op.operands()[1])) == Some(op.ty(op.operands()[0]));
            op.ensure(fits, "needs a value of the type that its address points to")
        })
    }
    /// Copies an array, string or record of constant size.
    MemCopy = "fir.copy" {
        operands { source: One = ADDRESS, destination: One = ADDRESS }
        attrs { no_overlap: Flag }
        .effects(&[(Effect::Read, "source"), (Effect::Write, "destination")])
        .volatile_if(has_volatile_operand)
        .format(" $source to $destination{ no_overlap$no_overlap}%attrs : %type(operands)")
        .verify_parts(|op| {
            let pointee = |index: usize| fir::pointee(op.cx(), op.ty(op.operands()[index]));
            op.ensure(pointee(0) == pointee(1), "needs a source and a destination that point to the same type")
        })
    }
    /// Puts the array, descriptor or record that a call returned into memory.
    SaveResult = "fir.save_result" {
        operands { value: One, address: One = ADDRESS, shape: Maybe = SHAPE, type_params: Many = ANY_INTEGER }
        .effects(&[(Effect::Write, "address")])
        .format(" $value to $address{($shape)}{ typeparams $type_params}%attrs : %type(operands)")
    }
    /// Copies characters to memory of another character kind.
    CharConvert = "fir.char_convert" {
        operands { source: One = ADDRESS, count: One = ANY_INTEGER, destination: One = ADDRESS }
        .effects(&[(Effect::Read, "source"), (Effect::Write, "destination")])
        .format(" $source for $count to $destination%attrs : %type(operands)")
    }
    /// Asks for memory to be brought into the cache.
    Prefetch = "fir.prefetch" {
        operands { address: One = ADDRESS }
        attrs { for_writing "rw": Flag, locality "localityHint": Required<i32>, is_data "cacheType": Flag }
        .effects(&[(Effect::Allocate, "")])
        .format(" $address %hints : %type(address)")
        .customs(&[Custom::new("hints", read_hints, write_hints)])
    }
    /// Says that an address or descriptor is a Fortran variable. `storage` is the common block or equivalence around
    /// it.
    Declare = "fir.declare" {
        operands {
            memory: One = ADDRESS_OR_BOX, shape: Maybe = SHAPE_OR_SHIFT, type_params: Many = ANY_INTEGER,
            dummy_scope: Maybe = DUMMY_SCOPE, storage: Maybe = ADDRESS,
        }
        results { variable: One = ADDRESS_OR_BOX }
        attrs {
            storage_offset: Required<u64> = "0 : ui64", uniq_name: Required<Label>,
            flags "fortran_attrs": Optional<VariableFlags>,
            data_attr: Optional<Attr>, dummy_arg_no: Optional<u32>,
        }
        .effects(&[(Effect::Allocate, "")])
        .interfaces(VIEW_OF_FIRST_OPERAND)
        .format(" $memory{($shape)}{ typeparams $type_params}{ dummy_scope $dummy_scope{ arg $dummy_arg_no}}\
                 { storage($storage[$storage_offset])}%attrs : %signature")
        .verify_parts(|op| verify_declared_shape(op, Declare(op).memory(), Declare(op).shape()))
    }
    /// Stands for one activation of a procedure, within which its dummy arguments do not overlap.
    DummyScope = "fir.dummy_scope" {
        results { scope: One = DUMMY_SCOPE }
        .effects(&[(Effect::Write, "")])
        .format("%attrs : %type(scope)")
    }
}

fn infer_allocation(r: &Reader<'_>, state: &mut OpState, address: fn(&Context, Type) -> Type) -> Result<()> {
    let cx = r.cx();
    state.add_results(state.get_attr("in_type").and_then(|attr| cx.as_type(attr)).map(|ty| address(cx, ty)));
    Ok(())
}

fn verify_allocation(op: Op<'_>) -> Result<()> {
    let cx = op.cx();
    let ty = op.attr("in_type").and_then(|attr| cx.as_type(attr));
    op.ensure(fir::pointee(cx, op.ty(op.result())) == ty, "must yield the address of its `in_type`")?;
    match ty.and_then(|ty| FirType::of(cx, ty)) {
        Some(FirType::Ref { .. }) => Err(op.error("cannot allocate a `!fir.ref`")),
        Some(FirType::Array { shape: None, .. }) => Err(op.error("cannot allocate an array of assumed rank")),
        Some(FirType::Array { shape: Some(shape), .. }) => {
            let unknown = shape.iter().filter(|extent| extent.is_none()).count();
            op.ensure(op.operand_group("extents").len() >= unknown, "needs an extent for each `?` of its array")
        }
        _ => Ok(()),
    }
}

/// Checks that the shape in a declaration has the rank of the array in `memory`.
pub(crate) fn verify_declared_shape(op: Op<'_>, memory: ValueId, shape: Option<ValueId>) -> Result<()> {
    let (Some(shape), Some(rank @ 1..)) = (shape, fir::rank(op.cx(), op.ty(memory))) else { return Ok(()) };
    op.ensure(fir::shape_rank(op.cx(), op.ty(shape)) == Some(rank), "has a shape whose rank is not the variable's")
}

fn infer_load(r: &Reader<'_>, state: &mut OpState) -> Result<()> {
    let address = state.get_operands("address").next().map(|address| r.type_of(address));
    // The declared constraint reports an operand that is no address.
    state.add_results(address.map(|ty| fir::unwrap_ref(r.cx(), ty)));
    Ok(())
}

/// Reads `{read, data, localityHint = 3 : i32}`.
fn read_hints(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    r.each("{", "}", |r| {
        let start = r.position();
        match r.keyword()? {
            "read" | "instruction" => {}
            "write" => state.set_attr("rw", Attr::UNIT),
            "data" => state.set_attr("cacheType", Attr::UNIT),
            "localityHint" => state.set_attr("localityHint", r.expect("=").and_then(|()| r.attr())?),
            _ => return Err(r.error_at(start, "expected one of: read, write, data, instruction, localityHint")),
        }
        Ok(())
    })
}

fn write_hints<'a>(w: &mut Writer<'a>, op: Op<'a>) {
    let prefetch = Prefetch(op);
    w.text(if prefetch.for_writing() { "{write, " } else { "{read, " });
    w.text(if prefetch.is_data() { "data" } else { "instruction" });
    w.text(", localityHint = ").int(prefetch.locality()).text(" : i32}");
}
