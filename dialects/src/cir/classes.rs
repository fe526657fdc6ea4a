//! The ops that only C++ needs: bases, virtual tables, pointers to members, arrays of objects and exceptions.

use accolade_ir_core::schema::{Array, Custom, Flag, Many, Maybe, One, Optional, Required, SymbolRef, Traits};
use accolade_ir_core::{Attr, AttrData, Context, Op, OpState, Reader, RegionStyle, Result, Writer, ops};

use super::types::POINTER;
use super::values::VIEW_OF_POINTER;
use crate::common::Position;

ops! {
    /// The address of a base within an object, or of the object around a base, some bytes away.
    ClassAddress = [BASE = "cir.base_class_addr", DERIVED = "cir.derived_class_addr"] {
        operands { object: One = POINTER }
        results { address: One = POINTER }
        attrs { offset: Required<Position>, assume_not_null: Flag }
        .traits(Traits::PURE)
        .interfaces(VIEW_OF_POINTER)
        .format(" $object : %type(object){ nonnull$assume_not_null} [$offset] -> %type(address)%attrs")
    }
    /// A pointer to a data member, as one to a member of a base or of a derived class.
    MemberCast = [BASE = "cir.base_data_member", DERIVED = "cir.derived_data_member"] {
        operands { member: One }
        results { converted: One }
        attrs { offset: Required<Position> }
        .traits(Traits::PURE)
        .format(" $member[$offset] : %type(member) -> %type(converted)%attrs")
    }
    /// `object.*member`.
    GetRuntimeMember = "cir.get_runtime_member" {
        operands { object: One = POINTER, member: One }
        results { address: One = POINTER }
        .traits(Traits::PURE)
        .interfaces(VIEW_OF_POINTER)
        .format(" $object[$member : %type(member)]%attrs : %type(object) -> %type(address)")
    }
    /// The function that a pointer to a method means for an object, and the `this` to pass it.
    GetMethod = "cir.get_method" {
        operands { method: One, object: One = POINTER }
        results { function: One = POINTER, this: One = POINTER }
        .format(" $method, $object : %signature%attrs")
    }
    /// A place in a virtual table, for an object to point to.
    VtableAddress = "cir.vtable.address_point" {
        results { address: One }
        attrs { table "name": Required<SymbolRef>, address_point: Required<Attr> }
        .traits(Traits::PURE)
        .format("($name, address_point = %point) : %type(address)%attrs")
        .customs(&[Custom::new("point", read_point, write_point).spells(&["address_point"])])
    }
    /// Where an object keeps the pointer to its virtual table.
    GetVptr = "cir.vtable.get_vptr" {
        operands { object: One = POINTER }
        results { address: One = POINTER }
        .traits(Traits::PURE)
        .interfaces(VIEW_OF_POINTER)
        .format(" $object : %type(object) -> %type(address)%attrs")
    }
    /// Where a virtual table keeps one of its functions.
    GetVirtualFunction = "cir.vtable.get_virtual_fn_addr" {
        operands { table: One }
        results { address: One = POINTER }
        attrs { index: Required<i64> }
        .traits(Traits::PURE)
        .format(" $table[$index]%attrs : %type(table) -> %type(address)")
    }
    /// An entry of the table of virtual tables that has a name, or is at an address.
    VttAddress = "cir.vtt.address_point" {
        operands { base: Maybe }
        results { address: One = POINTER }
        attrs { table "name": Optional<SymbolRef>, offset: Required<i32> }
        .traits(Traits::PURE)
        .format("{ $name}{ $base : %type(base)}, offset = $offset -> %type(address)%attrs")
    }
    /// Runs its region on the address of each element of an array.
    EachObject = [CONSTRUCT = "cir.array.ctor", DESTROY = "cir.array.dtor"] {
        operands { array: One = POINTER }
        regions { body: One }
        .format(" $array : %type(array) $body%attrs")
    }
    /// Memory for an exception.
    AllocException = "cir.alloc.exception" {
        results { address: One = POINTER }
        attrs { size: Required<i64> }
        .format(" $size -> %type(address)%attrs")
    }
    /// Throws an exception, or with none the current one again.
    Throw = "cir.throw" {
        operands { exception: Maybe = POINTER }
        attrs { type_info: Optional<SymbolRef>, dtor: Optional<SymbolRef> }
        .format("{ $exception : %type(exception)}{, $type_info}{, $dtor}%attrs")
    }
    /// A `try` block, with a handler for each of some types.
    Try = "cir.try" {
        attrs { synthetic: Flag, cleanup: Flag, handler_types: Optional<Array> }
        regions { body: One, handlers: Many }
        .traits(Traits::ALLOCATION_SCOPE)
        .format("{ synthetic$synthetic}{ cleanup$cleanup} $body%handlers%attrs")
        .customs(&[Custom::new("handlers", read_handlers, write_handlers).spells(&["handler_types"])])
        .verify(|op, _| {
            let types = Try(op).handler_types().map_or(0, |types| types.len());
            op.ensure(types == Try(op).handlers().len(), "needs a type for each handler")
        })
    }
    /// The exception that a handler has caught.
    CatchParam = "cir.catch_param" {
        results { exception: Maybe }
        .format("{ : %type(exception)}%attrs")
    }
    /// Lets the exception go on to the caller.
    Resume = "cir.resume" {
        .traits(Traits::TERMINATOR)
        .format("%attrs")
    }
}

/// The attribute of this dialect that is spelled `body`, which is kept as text.
fn text_attr(cx: &Context, body: &[u8]) -> Attr {
    cx.intern_attr(AttrData::Opaque { dialect: "cir".into(), body: body.into(), ty: None })
}

const ADDRESS_POINT: &[u8] = b"address_point";

fn read_point(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    let point = if r.at("<") { text_attr(r.cx(), &[ADDRESS_POINT, &r.bracketed_text()?].concat()) } else { r.attr()? };
    state.set_attr("address_point", point);
    Ok(())
}

fn write_point<'a>(w: &mut Writer<'a>, op: Op<'a>) {
    let point = VtableAddress(op).address_point();
    match op.cx().attr_data(point) {
        AttrData::Opaque { body, ty: None, .. }
            if let Some(rest @ [b'<', .., b'>']) = body.strip_prefix(ADDRESS_POINT) =>
        {
            w.bytes(rest)
        }
        _ => w.attr(point),
    };
}

/// Reads any number of `catch [type ATTRIBUTE] {...}`, `catch all {...}` and `unwind {...}`.
fn read_handlers(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    let (cx, mut types) = (r.cx(), Vec::new());
    while r.at("catch") || r.at("unwind") {
        types.push(if !r.eat("catch") {
            r.expect("unwind").map(|()| text_attr(cx, b"unwind"))?
        } else if r.eat("all") {
            text_attr(cx, b"all")
        } else {
            r.enclosed("[", "]", |r| r.expect("type").and_then(|()| r.attr()))?
        });
        state.add_region("handlers", r.region(&[])?);
    }
    if !types.is_empty() {
        state.set_attr("handler_types", cx.array_attr(types));
    }
    Ok(())
}

fn write_handlers<'a>(w: &mut Writer<'a>, op: Op<'a>) {
    for (ty, &handler) in Try(op).handler_types().into_iter().flatten().zip(Try(op).handlers()) {
        match ty {
            _ if ty == text_attr(op.cx(), b"unwind") => w.text(" unwind "),
            _ if ty == text_attr(op.cx(), b"all") => w.text(" catch all "),
            _ => w.text(" catch [type ").attr(ty).text("] "),
        };
        w.region(handler, RegionStyle::FULL);
    }
}
