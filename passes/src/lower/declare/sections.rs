//! What an object puts in named sections: its stamp and its device code for the linker's driver, and its start function for the loader.

use accolade_dialects::fir::{self, build, mangle};
use accolade_dialects::llvm;
use accolade_ir_core::{Builder, Context, Loc, Module, OpState, Type, Unit, ValueId};
use accolade_runtime::abi::STAMP_SECTION;

const ENTRY: &str = "entry";
const USED: &str = "llvm.used";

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
    let name = mangle::generated(ENTRY);
    [global(cx, &name, pointer_type(cx), "internal", ".init_array", |b| address(b, function)), used(cx, &[&name])]
}

/// Puts `bytes` in a section of a lowered module's object, with no padding. Nothing refers to them, but neither LLVM
/// nor a linker that collects garbage drops them.
pub fn embed(module: &mut Module, section: &str, bytes: &[u8]) {
    let (cx, f, name) = (&module.cx().clone(), llvm::Global::FIELDS, mangle::generated("device"));
    let ty = cx.parse_type(&format!("!llvm.array<{} x i8>", bytes.len())).expect("the text is one of ours");
    let mut unit = Unit::new(cx);
    let b = &mut Builder::top_level(cx, &mut unit, Loc::UNKNOWN);
    let (state, body) = (declaration(cx, &name, ty, "internal", section), b.new_region());
    let state = state.attr(f.value, cx.bytes_attr(bytes)).attr(f.alignment, cx.int_attr(1, Type::I64));
    b.insert(state.flag(f.constant, true).body(body));
    module.units_mut().retain(|unit| unit.top_ops().all(|op| op.symbol_name() != Some(USED)));
    module.units_mut().extend([unit, used(cx, &[&mangle::generated(ENTRY), &name])]);
}

fn pointer_type(cx: &Context) -> Type {
    cx.parse_type("!llvm.ptr").expect("the text is one of ours")
}

fn address(b: &mut Builder<'_>, symbol: &str) -> ValueId {
    let address = OpState::new(llvm::AddressOf::KIND).result(pointer_type(b.cx()));
    b.value(address.attr(llvm::AddressOf::FIELDS.global_name, b.cx().symbol_attr(symbol)))
}

/// The list of the globals that must be kept. A module has only one.
fn used(cx: &Context, symbols: &[&str]) -> Unit {
    let list = cx.parse_type(&format!("!llvm.array<{} x ptr>", symbols.len())).expect("the text is one of ours");
    global(cx, USED, list, "appending", "llvm.metadata", |b| {
        let (f, empty) = (llvm::InsertValue::FIELDS, b.value(OpState::new(llvm::Blank::UNDEF).result(list)));
        symbols.iter().zip(0..).fold(empty, |before, (symbol, position)| {
            let insert = OpState::new(llvm::InsertValue::KIND).operand(f.container, before);
            let insert = insert.operand(f.value, address(b, symbol)).result(list);
            b.value(insert.attr(f.position, cx.dense_array_attr(Type::I64, [position])))
        })
    })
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
    b.insert(declaration(cx, name, ty, linkage, section).body(body));
    unit
}

fn declaration(cx: &Context, name: &str, ty: Type, linkage: &str, section: &str) -> OpState {
    OpState::new(llvm::Global::KIND)
        .attr(llvm::Global::FIELDS.sym_name, cx.string_attr(name))
        .attr(llvm::Global::FIELDS.global_type, cx.type_attr(ty))
        .attr(llvm::Global::FIELDS.linkage, super::start::attr(cx, &format!("#llvm.linkage<{linkage}>")))
        .attr(llvm::Global::FIELDS.section, cx.string_attr(section))
}
