//! Functions, globals, and what the linker is told about them.

use accolade_ir_core::schema::{
    self, Array, AttrKind, Custom, Dictionary, Flag, IntEnum, One, Optional, Required, Str, SymbolName, SymbolRef,
};
use accolade_ir_core::{Attr, Context, Op, OpState, Reader, Result, Symbols, Traits, Type, Writer, ops};

use super::attrs::{C_CONVENTION, Convention, EXTERNAL, FIRST_CASE, Linkage, Selection, UnnamedAddress, Visibility};
use super::metadata::VSCALE_RANGE;
use super::types::{self, Function, POINTER};
use crate::common::function_like::{self, Signature};
use crate::common::{BLOCK_BODY, array_items};

/// The attributes of a function that its syntax spells.
const SPELLED_BY_FUNCTION: &[&str] = &[
    "sym_name",
    "function_type",
    "linkage",
    "visibility_",
    "unnamed_addr",
    "CConv",
    "arg_attrs",
    "res_attrs",
    "vscale_range",
    "comdat",
];

ops! {
    /// Defines a function, or declares one if the body is empty.
    Func = "llvm.func" {
        attrs {
            sym_name: Required<SymbolName>, sym_visibility: Optional<Str>, function_type: Required<Type>,
            linkage: Required<Linkage> = EXTERNAL, convention "CConv": Required<Convention> = C_CONVENTION,
            visibility "visibility_": Required<IntEnum<Visibility, 64>> = FIRST_CASE,
            unnamed_addr: Required<IntEnum<UnnamedAddress, 64>> = FIRST_CASE,
            arg_attrs: Optional<Array<Dictionary>>, res_attrs: Optional<Array<Dictionary>>,
            comdat: Optional<SymbolRef>, personality: Optional<SymbolRef>, section: Optional<Str>,
            alignment: Optional<i64>, function_entry_count: Optional<i64>, passthrough: Optional<Array>,
            garbage_collector "garbageCollector": Optional<Str>, memory_effects: Optional<Attr>,
            vscale_range: Optional<Attr>, frame_pointer: Optional<Attr>, uwtable_kind: Optional<Attr>,
            target_cpu: Optional<Str>, tune_cpu: Optional<Str>, target_features: Optional<Attr>,
            reciprocal_estimates: Optional<Str>, prefer_vector_width: Optional<Str>, fp_contract: Optional<Str>,
            no_infs_fp_math: Optional<bool>, no_nans_fp_math: Optional<bool>, no_signed_zeros_fp_math: Optional<bool>,
            denormal_fp_math: Optional<Str>, denormal_fp_math_f32: Optional<Str>,
            instrument_function_entry: Optional<Str>, instrument_function_exit: Optional<Str>,
            dso_local: Flag, convergent: Flag, no_inline: Flag, always_inline: Flag, inline_hint: Flag,
            no_unwind: Flag, will_return: Flag, optimize_none: Flag, arm_streaming: Flag, arm_locally_streaming: Flag,
            arm_streaming_compatible: Flag, arm_new_za: Flag, arm_in_za: Flag, arm_out_za: Flag, arm_inout_za: Flag,
            arm_preserves_za: Flag, vec_type_hint: Optional<Attr>, work_group_size_hint: Optional<Attr>,
            reqd_work_group_size: Optional<Attr>, intel_reqd_sub_group_size: Optional<i32>,
        }
        regions { body: One }
        .traits(function_like::TRAITS)
        .format("{ $linkage}{ $visibility_}{ $unnamed_addr}{ $CConv} $sym_name%function")
        .customs(&[Custom::new("function", read_function, write_function)])
        .verify(verify_function)
    }

    /// A global variable. Its value is the attribute `value`, or what its region returns, or another file's concern.
    Global = "llvm.mlir.global" {
        attrs {
            sym_name: Required<SymbolName>, global_type: Required<Type>, constant: Flag, value: Optional<Attr>,
            linkage: Required<Linkage> = EXTERNAL,
            visibility "visibility_": Required<IntEnum<Visibility, 64>> = FIRST_CASE,
            unnamed_addr: Required<IntEnum<UnnamedAddress, 64>> = FIRST_CASE, addr_space: Required<i32> = "0 : i32",
            dso_local: Flag, thread_local "thread_local_": Flag, externally_initialized: Flag,
            alignment: Optional<i64>, section: Optional<Str>, comdat: Optional<SymbolRef>, dbg_exprs: Optional<Array>,
            target_specific_attrs: Optional<Array>,
        }
        regions { initializer: One }
        .traits(Traits::SYMBOL.union(Traits::ISOLATED).union(Traits::SINGLE_BLOCK).union(Traits::WRITES_DEFAULTS))
        .format(
            " %linkage{ $visibility_}{ thread_local$thread_local_}{ $unnamed_addr}{ constant$constant} \
             $sym_name(%value){ comdat($comdat)}%attrs%initializer",
        )
        .customs(&[
            Custom::new("linkage", read_linkage, |w, op| _ = w.text(Global(op).linkage().keyword()))
                .spells(&["linkage"]),
            Custom::new("value", read_value, |w, op| _ = w.list(Global(op).value(), Writer::attr)).spells(&["value"]),
            Custom::new("initializer", read_initializer, write_initializer).spells(&["global_type"]),
        ])
        .interfaces(&[&schema::Global {
            is_constant: |op| Global(op).constant(),
            is_definition: |op| Global(op).value().is_some() || function_like::is_defined(op),
        }])
        .verify(verify_global)
    }

    /// The address of a global or a function.
    AddressOf = "llvm.mlir.addressof" {
        results { address: One = POINTER }
        attrs { global_name: Required<SymbolRef> }
        .traits(Traits::PURE.union(Traits::CONSTANT))
        .format(" $global_name%attrs : %type(address)")
        .interfaces(&[&schema::AddressOf { symbol: |op| AddressOf(op).global_name() }])
        .verify(verify_address)
    }

    /// Lists the functions to run before the program starts, each with a priority and a global that it is for.
    GlobalCtors = "llvm.mlir.global_ctors" {
        attrs { ctors: Required<Array<SymbolRef>>, priorities: Required<Array<i32>>, data: Required<Array> }
        .format(" ctors = $ctors, priorities = $priorities, data = $data%attrs")
        .verify(|op, symbols| verify_hooks(op, symbols, "ctors"))
    }

    /// The same for the functions to run after it ends.
    GlobalDtors = "llvm.mlir.global_dtors" {
        attrs { dtors: Required<Array<SymbolRef>>, priorities: Required<Array<i32>>, data: Required<Array> }
        .format(" dtors = $dtors, priorities = $priorities, data = $data%attrs")
        .verify(|op, symbols| verify_hooks(op, symbols, "dtors"))
    }

    /// Holds [`ComdatSelector`]s.
    Comdat = "llvm.comdat" {
        attrs { sym_name: Required<SymbolName> }
        regions { body: One }
        .traits(Traits::SYMBOL.union(Traits::SYMBOL_TABLE).union(Traits::NO_TERMINATOR).union(Traits::SINGLE_BLOCK))
        .format(" $sym_name %body%attrs")
        .customs(&[BLOCK_BODY])
    }

    /// A group of definitions of which the linker keeps one copy.
    ComdatSelector = "llvm.comdat_selector" {
        attrs { sym_name: Required<SymbolName>, selection "comdat": Required<IntEnum<Selection, 64>> }
        .traits(Traits::SYMBOL)
        .format(" $sym_name $comdat%attrs")
    }

    /// Arguments for the linker.
    LinkerOptions = "llvm.linker_options" {
        attrs { options: Required<Array<Str>> }
        .format(" $options%attrs")
    }

    /// Settings for the whole module.
    ModuleFlags = "llvm.module_flags" {
        attrs { flags: Required<Array> }
        .format(" $flags%attrs")
    }
}

impl<'a> Func<'a> {
    /// The function's type, which a valid op has.
    pub(crate) fn signature(self) -> Option<&'a Function> {
        self.cx().type_as(self.function_type())
    }
}

fn read_function(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    let (cx, start, signature) = (r.cx(), r.position(), Signature::read(r, state, true)?);
    if signature.results.len() > 1 {
        return Err(r.error_at(start, "an `llvm.func` can have at most one result"));
    }
    if r.eat("vscale_range") {
        let range = [r.enclosed("(", ",", <i32 as AttrKind>::read)?, r.enclosed("", ")", <i32 as AttrKind>::read)?];
        state.set_attr("vscale_range", VSCALE_RANGE.build(cx, range.map(Some)));
    }
    if r.eat("comdat") {
        state.set_attr("comdat", r.enclosed("(", ")", Reader::attr)?);
    }
    r.keyword_attr_dict(state)?;
    let ty = Function::intern(cx, &signature.inputs, signature.results.first().copied(), signature.is_variadic);
    state.set_attr("function_type", cx.type_attr(ty));
    signature.read_body(r, state)
}

fn write_function(w: &mut Writer<'_>, op: Op<'_>) {
    let Some(signature) = Func(op).signature() else { return };
    function_like::write_inputs(w, op, signature.inputs.iter().copied(), signature.is_variadic);
    function_like::write_results(w, op, signature.result.as_slice());
    if let Some(range) = Func(op).vscale_range().and_then(|range| VSCALE_RANGE.values(op.cx(), range)) {
        w.text(" vscale_range(").list(range.iter().flatten().copied(), Writer::attr_without_type).text(")");
    }
    if let Some(comdat) = op.attr("comdat") {
        w.text(" comdat(").attr(comdat).text(")");
    }
    function_like::write_body(w.attr_dict(op, " attributes ", SPELLED_BY_FUNCTION), op);
}

fn verify_function<'a>(op: Op<'a>, symbols: &Symbols<'a>) -> Result<()> {
    let signature =
        Func(op).signature().ok_or_else(|| op.error("attribute `function_type` must be an `!llvm.func`"))?;
    let is_external = matches!(Func(op).linkage(), Linkage::External | Linkage::ExternWeak);
    op.ensure(is_external || function_like::is_defined(op), "needs a body, or `external` or `extern_weak` linkage")?;
    verify_comdat(op, symbols)?;
    function_like::verify_function(op, &signature.inputs, signature.result.as_slice())
}

fn verify_comdat<'a>(op: Op<'a>, symbols: &Symbols<'a>) -> Result<()> {
    let is_selector = |comdat| symbols.resolve(op.cx(), comdat).is_some_and(Op::is::<ComdatSelector>);
    op.ensure(op.attr("comdat").is_none_or(is_selector), "attribute `comdat` must name an `llvm.comdat_selector`")
}

fn read_linkage(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    if Linkage::starts(r) {
        state.set_attr("linkage", Linkage::read(r)?);
    }
    Ok(())
}

fn read_value(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    if !r.at(")") {
        state.set_attr("value", r.attr()?);
    }
    Ok(())
}

/// The type of a global whose value is a string.
fn string_type(cx: &Context, value: Option<Attr>) -> Option<Type> {
    Some(cx.dialect_type(types::Array { length: cx.as_bytes(value?)?.len() as u64, element: Type::I8 }))
}

/// ` : type { ... }`. A string needs no type.
fn read_initializer(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    let is_typed = r.eat(":");
    let ty = if is_typed { Some(r.ty()?) } else { string_type(r.cx(), state.get_attr("value")) };
    state.set_attr("global_type", r.cx().type_attr(ty.ok_or_else(|| r.expected("`:` and the global's type"))?));
    if is_typed && r.at("{") && !r.at("{-#") {
        state.add_region("initializer", r.region(&[])?);
    }
    Ok(())
}

fn write_initializer(w: &mut Writer<'_>, op: Op<'_>) {
    if string_type(op.cx(), Global(op).value()).is_none() {
        function_like::write_body(w.text(" : ").ty(Global(op).global_type()), op);
    }
}

fn verify_global<'a>(op: Op<'a>, symbols: &Symbols<'a>) -> Result<()> {
    let global = Global(op);
    op.ensure(global.value().is_none() || !function_like::is_defined(op), "cannot have both a value and a region")?;
    let fits = string_type(op.cx(), global.value()).is_none_or(|ty| ty == global.global_type());
    op.ensure(fits, "must be an array of `i8` that is as long as its string")?;
    verify_comdat(op, symbols)
}

fn verify_address<'a>(op: Op<'a>, symbols: &Symbols<'a>) -> Result<()> {
    let name = AddressOf(op).global_name();
    let exists =
        symbols.get(name).is_some_and(|symbol| symbol.is::<Func>() || symbol.is::<Global>() || symbol.is_unknown());
    op.ensure(exists, format_args!("names `{name}`, which is no `llvm.func` or `llvm.mlir.global`"))
}

fn verify_hooks<'a>(op: Op<'a>, symbols: &Symbols<'a>, functions: &str) -> Result<()> {
    let list = |name| array_items(op, name);
    let count = list(functions).len();
    op.ensure(list("priorities").len() == count && list("data").len() == count, "needs three lists of one length")?;
    let is_defined =
        |&name: &Attr| symbols.resolve(op.cx(), name).is_some_and(|f| f.is::<Func>() && function_like::is_defined(f));
    op.ensure(list(functions).iter().all(is_defined), "must name `llvm.func`s that have bodies")
}
