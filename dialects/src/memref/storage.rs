//! Allocations and globals.

use accolade_ir_core::builtin::AffineMap;
use accolade_ir_core::schema::{
    self, AddressOf, Custom, Effect, Flag, INDEX, Many, Maybe, One, Optional, Required, Str, SymbolName, SymbolRef,
};
use accolade_ir_core::{
    Attr, AttrData, Context, Op, OpState, Reader, Result, Symbols, Traits, Type, TypeData, Writer, ops,
};

use super::{Buffer, MEMREF, RANKED, source_and_result, verify_alignment};
use crate::common::{RESULTS, YIELDS, name_each, types_of, verify_arguments, verify_types};

ops! {
    /// A new buffer, with a size for each dynamic extent and a value for each symbol of its layout.
    Alloc = [
        /// On the heap.
        ALLOC = "memref.alloc".name_results(|op, name| name_each(op, name, &["alloc"])),
        /// On the stack.
        ALLOCA = "memref.alloca".name_results(|op, name| name_each(op, name, &["alloca"])),
    ] {
        operands { dynamic_sizes: Many = INDEX, symbols: Many = INDEX }
        results { memref: One = RANKED }
        attrs { alignment: Optional<i64> }
        .effects(&[(Effect::Allocate, "memref")])
        .format("($dynamic_sizes){[$symbols]}%attrs : %type(memref)")
        .verify(verify_alloc)
    }

    /// Moves a buffer of one dimension to one of another length.
    Realloc = "memref.realloc" {
        operands { source: One = RANKED, size: Maybe = INDEX }
        results { memref: One = RANKED }
        attrs { alignment: Optional<i64> }
        .effects(&[
            (Effect::Read, "source"),
            (Effect::Free, "source"),
            (Effect::Allocate, "memref"),
            (Effect::Write, "memref"),
        ])
        .format(" $source{($size)}%attrs : %type(source) to %type(memref)")
        .verify(verify_realloc)
    }

    /// Frees a buffer on the heap.
    Dealloc = "memref.dealloc" {
        operands { memref: One = MEMREF }
        .effects(&[(Effect::Free, "memref")])
        .format(" $memref%attrs : %type(memref)")
    }

    /// Runs a region, and then frees what it put on the stack.
    AllocaScope = "memref.alloca_scope" {
        results { values: Many }
        regions { body: One }
        .traits(Traits::ALLOCATION_SCOPE.union(Traits::RECURSIVE_EFFECTS))
        .implicit_terminator("memref.alloca_scope.return")
        .format(" %results $body%attrs")
        .customs(&[RESULTS])
        .verify(|op, _| verify_arguments(op, op.regions()[0], std::iter::empty()))
    }

    /// Ends the region of an [`AllocaScope`].
    AllocaScopeReturn = "memref.alloca_scope.return" {
        operands { values: Many }
        .traits(YIELDS)
        .parents(&["memref.alloca_scope"])
        .format("%attrs{ $values : %type(values)}")
        .verify(verify_scope_return)
    }

    /// A global buffer. Without an initial value another file defines it; a unit attribute leaves it uninitialised.
    Global = "memref.global" {
        attrs {
            sym_name: Required<SymbolName>,
            sym_visibility: Optional<Str>,
            ty "type": Required<Type>,
            initial_value: Optional<Attr>,
            constant: Flag,
            alignment: Optional<i64>,
        }
        .traits(Traits::SYMBOL)
        .format("{ $sym_visibility}{ constant$constant} $sym_name : $type%initial_value%attrs")
        .customs(&[Custom::new("initial_value", read_initial_value, write_initial_value).spells(&["initial_value"])])
        .interfaces(&[&schema::Global {
            is_constant: |op| Global(op).constant(),
            is_definition: |op| Global(op).initial_value().is_some(),
        }])
        .verify(verify_global)
    }

    /// The buffer of a [`Global`].
    GetGlobal = "memref.get_global" {
        results { memref: One = RANKED }
        attrs { name: Required<SymbolRef> }
        .traits(Traits::PURE)
        .format(" $name : %type(memref)%attrs")
        .interfaces(&[&AddressOf { symbol: |op| GetGlobal(op).name() }])
        .verify(verify_get_global)
    }
}

fn verify_alloc(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    let (cx, alloc, buffer) = (op.cx(), Alloc(op), Buffer::at(op, op.result()));
    buffer.verify_sizes(op, alloc.dynamic_sizes().len())?;
    let symbols = buffer.layout.map_or(0, |layout| match cx.attr_data(layout) {
        AttrData::Strided { strides, offset } => strides.iter().chain([offset]).filter(|item| item.is_none()).count(),
        _ => cx.attr_as(layout).map_or(0, AffineMap::symbol_count),
    });
    op.ensure(alloc.symbols().len() == symbols, format_args!("needs {symbols} symbol operands for its layout"))?;
    op.ensure(alloc.alignment().is_none_or(|bytes| bytes >= 0), "alignment must not be negative")
}

fn verify_realloc(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    let (source, result) = source_and_result(op)?;
    let are_plain = [source, result].iter().all(|buffer| buffer.rank() == 1 && buffer.layout.is_none());
    op.ensure(are_plain, "needs memrefs of one dimension and no layout")?;
    result.verify_sizes(op, op.operands().len() - 1)
}

fn verify_scope_return(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    let results = op.parent().map_or(&[][..], Op::results);
    verify_types(op, op.operands(), types_of(op, results), "value", "the scope's result list")
}

/// The type of the initial value of a global of type `ty`, which must have a fixed shape.
fn tensor_type(cx: &Context, ty: Type) -> Option<Type> {
    let buffer = Some(Buffer::of(cx, ty)).filter(|buffer| buffer.dynamic_extents() == 0)?;
    Some(cx.intern_type(TypeData::Tensor {
        shape: Some(buffer.shape?.into()),
        element: buffer.element?,
        encoding: None,
    }))
}

fn read_initial_value(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    if r.eat("=") {
        let ty = state.get_attr("type").and_then(|ty| tensor_type(r.cx(), r.cx().as_type(ty)?));
        let ty = ty.ok_or_else(|| r.error("a global needs a memref type whose extents are known"))?;
        state.set_attr("initial_value", if r.eat("uninitialized") { Attr::UNIT } else { r.attr_of_type(ty)? });
    }
    Ok(())
}

fn write_initial_value(w: &mut Writer<'_>, op: Op<'_>) {
    match Global(op).initial_value() {
        Some(Attr::UNIT) => w.text(" = uninitialized"),
        Some(value) => w.text(" = ").attr_without_type(value),
        None => w,
    };
}

fn verify_global(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    let (cx, global) = (op.cx(), Global(op));
    let tensor = tensor_type(cx, global.ty()).ok_or_else(|| op.error("needs a memref type whose extents are known"))?;
    let fits = global.initial_value().is_none_or(|value| value == Attr::UNIT || cx.attr_type(value) == Some(tensor));
    op.ensure(fits, "initial value must be a tensor of the global's shape and element type")?;
    verify_alignment(op)
}

fn verify_get_global<'a>(op: Op<'a>, symbols: &Symbols<'a>) -> Result<()> {
    let name = GetGlobal(op).name();
    let global = symbols.get(name).and_then(Op::cast::<Global>);
    let global = global.ok_or_else(|| op.error(format_args!("names `{name}`, which is no `memref.global`")))?;
    op.ensure(global.ty() == op.ty(op.result()), format_args!("must have the type of `{name}`"))
}
