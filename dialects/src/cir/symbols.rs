//! Functions and global variables, and the ops that name them.

use accolade_ir_core::schema::{
    self, Array, AttrKind, Custom, Dictionary, Flag, IntEnum, Keywords, Many, Maybe, One, Optional, Required, Str,
    SymbolName, SymbolRef, Traits,
};
use accolade_ir_core::{Attr, Op, OpState, Reader, Result, Symbols, Type, Writer, ops};

use super::control::{read_region, write_region};
use super::types::POINTER;
use super::values::verify_points_to;
use super::{CirType, Inlining, Linkage, SideEffect, TlsModel, Visibility};
use crate::common::calls;
use crate::common::function_like::{self, Signature};

const DEFAULT_VISIBILITY: &str = "#cir<visibility default>";

ops! {
    /// A function. With no body, it is defined elsewhere.
    Func = "cir.func" {
        attrs {
            sym_name: Required<SymbolName>, function_type: Required<Type>, builtin: Flag, coroutine: Flag,
            inline_kind: Optional<IntEnum<Inlining, 32>>, lambda: Flag, no_proto: Flag, comdat: Flag,
            linkage: Required<IntEnum<Linkage, 32>> = "0 : i32", sym_visibility: Optional<Str>,
            global_visibility: Required<Visibility> = DEFAULT_VISIBILITY, dso_local: Flag,
            arg_attrs: Optional<Array<Dictionary>>, res_attrs: Optional<Array<Dictionary>>,
            aliasee: Optional<SymbolRef>,
            personality: Optional<SymbolRef>, cxx_special_member: Optional<Attr>, global_ctor_priority: Optional<i32>,
            global_dtor_priority: Optional<i32>, side_effect: Optional<IntEnum<SideEffect, 32>>,
        }
        regions { body: One }
        .traits(function_like::TRAITS)
        .format("%qualifiers $sym_name%function")
        .customs(&[
            Custom::new("qualifiers", read_qualifiers, write_qualifiers),
            Custom::new("function", read_function, write_function),
        ])
        .verify(verify_function)
    }
    /// A variable that lives as long as the program. With no initial value and no constructor, it is defined elsewhere.
    Global = "cir.global" {
        attrs {
            sym_name: Required<SymbolName>, value_type "sym_type": Required<Type>, initial_value: Optional<Attr>,
            is_constant "constant": Flag, linkage: Required<IntEnum<Linkage, 32>>, sym_visibility: Optional<Str>,
            global_visibility: Required<Visibility> = DEFAULT_VISIBILITY, comdat: Flag,
            tls_model: Optional<IntEnum<TlsModel, 32>>, dso_local: Flag, alignment: Optional<i64>,
        }
        regions { constructor: One, destructor: One }
        .traits(Traits::SYMBOL.union(Traits::SINGLE_BLOCK))
        .interfaces(&[&schema::Global {
            is_constant: |op| Global(op).is_constant(),
            is_definition: |op| Global(op).is_initialized() && Global(op).linkage() != Linkage::AvailableExternally,
        }])
        .format("{ $sym_visibility}%qualifiers $sym_name%definition%attrs")
        .customs(&[
            Custom::new("qualifiers", read_qualifiers, write_global_qualifiers)
                .spells(&["global_visibility", "constant", "linkage", "comdat", "tls_model", "dso_local"]),
            Custom::new("definition", read_definition, write_definition).spells(&["sym_type", "initial_value"]),
        ])
        .verify(verify_global)
    }
    /// The address of a global or a function.
    GetGlobal = "cir.get_global" {
        results { address: One = POINTER }
        attrs { symbol "name": Required<SymbolRef>, is_thread_local "tls": Flag }
        .traits(Traits::PURE)
        .interfaces(&[&schema::AddressOf { symbol: |op| GetGlobal(op).symbol() }])
        .format("{ thread_local$tls} $name : %type(address)%attrs")
        .verify(verify_get_global)
    }
    /// Calls a function by name or, with no `callee`, the function that its first input points to.
    Call = "cir.call" {
        operands { inputs: Many }
        results { output: Maybe }
        attrs { callee: Optional<SymbolRef>, nothrow: Flag, side_effect: Required<IntEnum<SideEffect, 32>> = "0 : i32" }
        .interfaces(&[&calls::CALL])
        .format(" {$callee($inputs)|%indirect}{ nothrow$nothrow}{ side_effect($side_effect)}%attrs : %signature")
        .customs(&[calls::INDIRECT])
        .verify(verify_call)
    }
}

impl<'a> Func<'a> {
    /// The types of the inputs, and that of the result if there is one.
    pub(crate) fn signature(self) -> (&'a [Type], &'a [Type]) {
        match CirType::of(self.cx(), self.function_type()) {
            Some(CirType::Func { inputs, result, .. }) => (inputs, result.as_slice()),
            _ => (&[], &[]),
        }
    }
}

impl Global<'_> {
    /// Whether it has an initial value, a constructor or a destructor, and so is more than a declaration.
    pub(crate) fn is_initialized(self) -> bool {
        self.initial_value().is_some() || self.regions().iter().any(|&region| self.unit().entry_block(region).is_some())
    }
}

fn verify_function(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    let is_function = matches!(CirType::of(op.cx(), Func(op).function_type()), Some(CirType::Func { .. }));
    op.ensure(is_function, "attribute `function_type` must be a `!cir.func`")?;
    let (inputs, results) = Func(op).signature();
    function_like::verify_function(op, inputs, results)
}

fn verify_global(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    let global = Global(op);
    let agrees = global.initial_value().is_none_or(|value| op.cx().attr_type(value) == Some(global.value_type()));
    op.ensure(agrees, "needs an initial value of its own type")
}

fn verify_call<'a>(op: Op<'a>, symbols: &Symbols<'a>) -> Result<()> {
    let Some(name) = Call(op).callee() else { return calls::verify_has_callee(op) };
    op.ensure(symbols.get(name).is_some_and(Op::is::<Func>), format_args!("names `{name}`, which is no `cir.func`"))
}

fn verify_get_global<'a>(op: Op<'a>, symbols: &Symbols<'a>) -> Result<()> {
    let name = GetGlobal(op).symbol();
    let target = symbols.get(name);
    let ty = (target.and_then(Op::cast).map(Global::value_type)).or_else(|| target?.cast().map(Func::function_type));
    let ty = ty.ok_or_else(|| op.error(format_args!("names `{name}`, which is no `cir.global` or `cir.func`")))?;
    verify_points_to(op, op.result(), ty)
}

/// Reads the keywords before the name of a function or global, in any order.
fn read_qualifiers(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    let (cx, is_function) = (r.cx(), state.kind() == Func::KIND);
    while r.peek() != b'@' {
        let (start, word) = (r.position(), r.keyword()?);
        r.rewind(start);
        let (name, value) = match (word, is_function) {
            ("comdat" | "dso_local", _)
            | ("constant", false)
            | ("builtin" | "coroutine" | "lambda" | "no_proto", true) => (r.keyword()?, Attr::UNIT),
            ("public" | "private" | "nested", true) => ("sym_visibility", cx.string_attr(r.keyword()?)),
            ("default" | "hidden" | "protected", _) => ("global_visibility", Visibility::read(r)?),
            (_, true) if word.contains("inline") => ("inline_kind", IntEnum::<Inlining, 32>::read(r)?),
            (_, false) if word.starts_with("tls_") => ("tls_model", IntEnum::<TlsModel, 32>::read(r)?),
            _ => ("linkage", IntEnum::<Linkage, 32>::read(r)?),
        };
        state.set_attr(name, value);
    }
    Ok(())
}

fn write_words<'w>(w: &mut Writer<'_>, words: impl IntoIterator<Item = Option<&'w str>>) {
    words.into_iter().flatten().for_each(|word| _ = w.text(" ").text(word));
}

fn unless_default(visibility: Visibility) -> Option<&'static str> {
    (visibility != Visibility::Default).then(|| visibility.keyword())
}

fn write_qualifiers<'a>(w: &mut Writer<'a>, op: Op<'a>) {
    let (function, flag) = (Func(op), |name| op.attr(name).map(|_| name));
    let linkage = Some(function.linkage()).filter(|&linkage| linkage != Linkage::External).map(Linkage::keyword);
    let visibility = function.sym_visibility().filter(|&visibility| visibility != "public");
    write_words(w, [flag("builtin"), flag("coroutine"), function.inline_kind().map(Inlining::keyword), flag("lambda")]);
    write_words(w, [flag("no_proto"), flag("comdat"), linkage, visibility]);
    write_words(w, [unless_default(function.global_visibility()), flag("dso_local")]);
}

fn write_global_qualifiers<'a>(w: &mut Writer<'a>, op: Op<'a>) {
    let (global, flag) = (Global(op), |name| op.attr(name).map(|_| name));
    write_words(w, [unless_default(global.global_visibility()), flag("constant"), Some(global.linkage().keyword())]);
    write_words(w, [flag("comdat"), global.tls_model().map(TlsModel::keyword), flag("dso_local")]);
}

/// The clauses after a signature that hold one attribute: the keyword, its brackets, and the attribute's name.
const ATTR_CLAUSES: [(&str, &str, &str, &str); 3] = [
    ("alias", "(", ")", "aliasee"),
    ("personality", "(", ")", "personality"),
    ("special_member", "<", ">", "cxx_special_member"),
];
const PRIORITY_CLAUSES: [(&str, &str); 2] =
    [("global_ctor", "global_ctor_priority"), ("global_dtor", "global_dtor_priority")];
const DEFAULT_PRIORITY: i64 = 65535;

fn read_function(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    let (cx, start) = (r.cx(), r.position());
    let signature = Signature::read(r, state, true)?;
    if signature.results.len() > 1 {
        return Err(r.error_at(start, "a `cir.func` has at most one result"));
    }
    let (inputs, result) = (signature.inputs.as_slice().into(), signature.results.first().copied());
    state.set_attr(
        "function_type",
        cx.type_attr(CirType::Func { inputs, result, is_variadic: signature.is_variadic }.intern(cx)),
    );
    for (keyword, open, close, name) in ATTR_CLAUSES {
        if r.eat(keyword) {
            state.set_attr(name, r.enclosed(open, close, Reader::attr)?);
        }
    }
    for (keyword, name) in PRIORITY_CLAUSES {
        if r.eat(keyword) {
            let priority =
                if r.at("(") { r.enclosed("(", ")", Reader::integer::<i32>)?.into() } else { DEFAULT_PRIORITY };
            state.set_attr(name, cx.int_attr(priority, Type::I32));
        }
    }
    if r.eat("side_effect") {
        state.set_attr("side_effect", r.enclosed("(", ")", IntEnum::<SideEffect, 32>::read)?);
    }
    r.keyword_attr_dict(state)?;
    signature.read_body(r, state)
}

fn write_function<'a>(w: &mut Writer<'a>, op: Op<'a>) {
    #[rustfmt::skip]
    const SPELLED: &[&str] = &[
        "sym_name", "function_type", "builtin", "coroutine", "inline_kind", "lambda", "no_proto", "comdat", "linkage",
        "sym_visibility", "global_visibility", "dso_local", "arg_attrs", "res_attrs", "aliasee", "personality",
        "cxx_special_member", "global_ctor_priority", "global_dtor_priority", "side_effect",
    ];
    let (cx, function) = (op.cx(), Func(op));
    let (inputs, results) = function.signature();
    let is_variadic =
        matches!(CirType::of(cx, function.function_type()), Some(CirType::Func { is_variadic: true, .. }));
    function_like::write_inputs(w, op, inputs.iter().copied(), is_variadic);
    function_like::write_results(w, op, results);
    for (keyword, open, close, name) in ATTR_CLAUSES {
        op.attr(name).map(|value| w.text(" ").text(keyword).text(open).attr(value).text(close));
    }
    for (keyword, name) in PRIORITY_CLAUSES {
        match op.attr(name).and_then(|priority| cx.as_int(priority)) {
            None => continue,
            Some(DEFAULT_PRIORITY) => w.text(" ").text(keyword),
            Some(priority) => w.text(" ").text(keyword).text("(").int(priority).text(")"),
        };
    }
    if let Some(effect) = function.side_effect().filter(|&effect| effect != SideEffect::All) {
        effect.write_keywords(w.text(" side_effect("));
        w.text(")");
    }
    function_like::write_body(w.attr_dict(op, " attributes ", SPELLED), op);
}

/// Reads `: type`; or `= value` or `= ctor : type {...}`, and then perhaps `dtor {...}`.
fn read_definition(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    let is_defined = r.eat("=");
    let ty = if is_defined && !r.eat("ctor") {
        let (start, value) = (r.position(), r.attr()?);
        state.set_attr("initial_value", value);
        r.cx().attr_type(value).ok_or_else(|| r.error_at(start, "an initial value needs a type"))?
    } else {
        let ty = r.expect(":").and_then(|()| r.ty())?;
        if is_defined {
            read_region(r, state, "constructor")?;
        }
        ty
    };
    state.set_attr("sym_type", r.cx().type_attr(ty));
    if r.eat("dtor") { read_region(r, state, "destructor") } else { Ok(()) }
}

fn write_definition<'a>(w: &mut Writer<'a>, op: Op<'a>) {
    let (global, is_there) = (Global(op), |region| op.unit().entry_block(region).is_some());
    match global.initial_value() {
        _ if is_there(global.constructor()) => {
            write_region(w.text(" = ctor : ").ty(global.value_type()).text(" "), op, global.constructor());
        }
        Some(value) => _ = w.text(" = ").attr(value),
        None => _ = w.text(" : ").ty(global.value_type()),
    }
    if is_there(global.destructor()) {
        write_region(w.text(" dtor "), op, global.destructor());
    }
}
