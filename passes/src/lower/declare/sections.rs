//! What an object puts in named sections: its stamp for the linker's driver, and its start function for the loader.

use accolade_dialects::fir::{self, build, mangle};
use accolade_dialects::llvm;
use accolade_ir_core::{Builder, Context, Loc, OpState, Type, Unit, ValueId};
use accolade_runtime::abi::STAMP_SECTION;

/// The address of the object's stamp, and the unit that defines it.
pub(super) fn stamp(b: &mut Builder<'_>, text: &str) -> (ValueId, Unit) {
    let (cx, bytes) = (b.cx(), [text.as_bytes(), b"\0"].concat());
    let name = mangle::generated("stamp");
    let (ty, mut unit) = (build::string_type(cx, &bytes), Unit::new(cx));
    let top = &mut Builder::top_level(cx, &mut unit, Loc::UNKNOWN);
    let body = build::initializer(top, |b| build::string_lit(b, &bytes));
    let global = build::global(cx, &name, ty, Some("internal")).flag(fir::Global::FIELDS.is_constant, true);
    top.insert(global.attr(llvm::Global::FIELDS.section, cx.string_attr(STAMP_SECTION)).body(body));
    (build::address_of(b, &name, ty), unit)
}

/// Makes the loader call the `llvm.func` named `function`.
///
/// flang would put an `llvm.mlir.global_ctors` in the obsolete `.ctors` section, which nothing runs after a link by
/// lld. So this fills `.init_array` itself, and lists the entry in `llvm.used` so that LLVM keeps it.
pub(super) fn run_at_load(cx: &Context, function: &str) -> [Unit; 2] {
    let f = llvm::InsertValue::FIELDS;
    let parse = |text| cx.parse_type(text).expect("the text is one of ours");
    let (pointer, list) = (parse("!llvm.ptr"), parse("!llvm.array<1 x ptr>"));
    let address = |b: &mut Builder<'_>, symbol| {
        let address = OpState::new(llvm::AddressOf::KIND).result(pointer);
        b.value(address.attr(llvm::AddressOf::FIELDS.global_name, cx.symbol_attr(symbol)))
    };
    let name = mangle::generated("entry");
    let entry = global(cx, &name, pointer, "internal", ".init_array", |b| address(b, function));
    let used = global(cx, "llvm.used", list, "appending", "llvm.metadata", |b| {
        let (empty, entry) = (b.value(OpState::new(llvm::Blank::UNDEF).result(list)), address(b, &name));
        let insert = OpState::new(llvm::InsertValue::KIND).operand(f.container, empty).operand(f.value, entry);
        b.value(insert.attr(f.position, super::start::attr(cx, "array<i64: 0>")).result(list))
    });
    [entry, used]
}

fn global(
    cx: &Context,
    name: &str,
    ty: Type,
    linkage: &str,
    section: &str,
    value: impl FnOnce(&mut Builder<'_>) -> ValueId,
) -> Unit {
    let mut unit = Unit::new(cx);
    let b = &mut Builder::top_level(cx, &mut unit, Loc::UNKNOWN);
    let (body, _) = b.region(&[], |b, _| {
        let value = value(b);
        b.insert(OpState::new(llvm::Return::KIND).operands(llvm::Return::FIELDS.value, [value]))
    });
    let state = OpState::new(llvm::Global::KIND)
        .attr(llvm::Global::FIELDS.sym_name, cx.string_attr(name))
        .attr(llvm::Global::FIELDS.global_type, cx.type_attr(ty))
        .attr(llvm::Global::FIELDS.linkage, super::start::attr(cx, &format!("#llvm.linkage<{linkage}>")))
        .attr(llvm::Global::FIELDS.section, cx.string_attr(section));
    b.insert(state.body(body));
    unit
}
