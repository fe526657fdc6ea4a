//! The `func` dialect: functions, calls and returns.
//!
//! ```
//! use accolade_dialects::{arith, func, registry};
//! use accolade_ir_core::{Builder, Context, Loc, Module, Type, Unit};
//!
//! let cx = Context::new(&registry());
//! let mut unit = Unit::new(&cx);
//! let signature = cx.function_type(&[Type::I32], &[Type::I32]);
//! func::define(&mut Builder::top_level(&cx, &mut unit, Loc::UNKNOWN), "twice", signature, |b, arguments| {
//!     let sum = arith::add(b, arguments[0], arguments[0]);
//!     func::ret(b, &[sum]);
//! });
//! let mut module = Module::new(&cx);
//! module.units_mut().push(unit);
//! assert!(module.verify().is_empty());
//! assert!(module.to_string().contains("func.func @twice(%arg0: i32) -> i32 {"));
//! ```

use accolade_ir_core::schema::{
    self, Array, Custom, Dialect, Dictionary, Flag, Many, One, Optional, Required, Str, SymbolName, SymbolRef,
};
use accolade_ir_core::{
    Builder, Op, OpId, OpState, Reader, Registry, Result, Symbols, Traits, Type, ValueId, Writer, ops,
};

use crate::common::function_like::{self, Signature};
use crate::common::{YIELDS, group_type, name_each, verify_types};

pub(crate) fn register(registry: &mut Registry) {
    registry.add_dialect(Dialect::new("func").complete().ops(OPS));
}

ops! {
    /// Defines a function, or declares one if the body is empty.
    Func = "func.func" {
        attrs {
            sym_name: Required<SymbolName>,
            function_type: Required<Type>,
            sym_visibility: Optional<Str>,
            arg_attrs: Optional<Array<Dictionary>>,
            res_attrs: Optional<Array<Dictionary>>,
            no_inline: Flag,
        }
        regions { body: One }
        .traits(function_like::TRAITS)
        .format("%function")
        .customs(&[Custom::new("function", read_function, write_function)])
        .default_dialect("func")
        .verify(verify_function)
    }

    /// Calls a function by its name.
    Call = "func.call" {
        operands { arguments: Many }
        results { values: Many }
        attrs {
            callee: Required<SymbolRef>,
            arg_attrs: Optional<Array<Dictionary>>,
            res_attrs: Optional<Array<Dictionary>>,
            no_inline: Flag,
        }
        .format(" $callee($arguments)%attrs : %signature")
        .interfaces(&[&schema::Call { callee: |op| Some(Call(op).callee()), arguments: |op| op.operands() }])
        .verify(verify_call)
    }

    /// Calls a function that is a value.
    CallIndirect = "func.call_indirect" {
        operands { callee: One, arguments: Many }
        results { values: Many }
        attrs { arg_attrs: Optional<Array<Dictionary>>, res_attrs: Optional<Array<Dictionary>> }
        .format(" $callee($arguments)%attrs : %type(callee)")
        .infer(infer_indirect_call)
        .interfaces(&[&schema::Call { callee: |_| None, arguments: |op| CallIndirect(op).arguments() }])
        .verify(verify_indirect_call)
    }

    /// A function as a value.
    Constant = "func.constant" {
        results { result: One }
        attrs { value: Required<SymbolRef> }
        .traits(Traits::PURE.union(Traits::CONSTANT))
        .format("%attrs $value : %type(result)")
        .interfaces(&[&schema::AddressOf { symbol: |op| Constant(op).value() }])
        .verify(verify_constant)
        .name_results(|op, name| name_each(op, name, &["f"]))
    }

    /// Leaves a function.
    Return = "func.return" {
        operands { values: Many }
        .traits(YIELDS)
        .parents(&["func.func"])
        .format("%attrs{ $values : %type(values)}")
        .verify(verify_return)
    }
}

impl<'a> Func<'a> {
    /// The types of the arguments and of the results.
    pub(crate) fn signature(self) -> (&'a [Type], &'a [Type]) {
        self.cx().as_function_type(self.function_type()).unwrap_or_default()
    }

    /// Whether the function has a body.
    pub fn is_defined(self) -> bool {
        function_like::is_defined(*self)
    }
}

fn function_state(b: &Builder<'_>, name: &str, ty: Type) -> OpState {
    let f = Func::FIELDS;
    OpState::new(Func::KIND).attr(f.sym_name, b.cx().string_attr(name)).attr(f.function_type, b.cx().type_attr(ty))
}

/// Declares a function of type `ty` that another file defines.
pub fn declare(b: &mut Builder<'_>, name: &str, ty: Type) -> OpId {
    let state = function_state(b, name, ty).attr(Func::FIELDS.sym_visibility, b.cx().string_attr("private"));
    b.insert(state)
}

/// Defines a public function of type `ty`. `fill` builds its first block, given the arguments.
///
/// # Panics
/// If `ty` is not a function type.
pub fn define(b: &mut Builder<'_>, name: &str, ty: Type, fill: impl FnOnce(&mut Builder<'_>, &[ValueId])) -> OpId {
    let (inputs, _) = b.cx().as_function_type(ty).expect("a function needs a function type");
    let (body, ()) = b.region(inputs, fill);
    b.insert(function_state(b, name, ty).body(body))
}

/// Calls the function `callee`.
pub fn call(b: &mut Builder<'_>, callee: &str, arguments: &[ValueId], results: &[Type]) -> OpId {
    let state = OpState::new(Call::KIND).attr(Call::FIELDS.callee, b.cx().symbol_attr(callee));
    b.insert(state.operands(Call::FIELDS.arguments, arguments.iter().copied()).results(results.iter().copied()))
}

/// Returns `values`.
pub fn ret(b: &mut Builder<'_>, values: &[ValueId]) -> OpId {
    b.insert(OpState::new(Return::KIND).operands(Return::FIELDS.values, values.iter().copied()))
}

fn read_function(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    let cx = r.cx();
    if let Some(visibility) = ["private", "public", "nested"].into_iter().find(|visibility| r.eat(visibility)) {
        state.set_attr("sym_visibility", cx.string_attr(visibility));
    }
    state.set_attr("sym_name", cx.string_attr(&r.symbol()?));
    let signature = Signature::read(r, state, false)?;
    r.keyword_attr_dict(state)?;
    state.set_attr("function_type", cx.type_attr(cx.function_type(&signature.inputs, &signature.results)));
    signature.read_body(r, state)
}

fn write_function(w: &mut Writer<'_>, op: Op<'_>) {
    let function = Func(op);
    if let Some(visibility) = function.sym_visibility() {
        w.text(" ").text(visibility);
    }
    let (inputs, results) = function.signature();
    function_like::write_inputs(w.text(" ").symbol(function.sym_name()), op, inputs.iter().copied(), false);
    function_like::write_results(w, op, results);
    w.attr_dict(op, " attributes ", &["sym_name", "function_type", "sym_visibility", "arg_attrs", "res_attrs"]);
    function_like::write_body(w, op);
}

fn verify_function(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    let function = Func(op);
    let Some((inputs, results)) = op.cx().as_function_type(function.function_type()) else {
        return Err(op.error("attribute `function_type` must be a function type"));
    };
    let is_public = function.sym_visibility().is_none_or(|visibility| visibility == "public");
    op.ensure(function.is_defined() || !is_public, "symbol declaration cannot have public visibility")?;
    function_like::verify_function(op, inputs, results)
}

fn find_function<'a>(op: Op<'a>, symbols: &Symbols<'a>, name: &str) -> Result<Func<'a>> {
    symbols.get(name).and_then(Op::cast).ok_or_else(|| op.error(format_args!("names `{name}`, which is no function")))
}

fn verify_call<'a>(op: Op<'a>, symbols: &Symbols<'a>) -> Result<()> {
    let (inputs, results) = find_function(op, symbols, Call(op).callee())?.signature();
    function_like::verify_call(op, op.operands(), inputs, results)
}

fn infer_indirect_call(r: &Reader<'_>, state: &mut OpState) -> Result<()> {
    let signature = r.cx().as_function_type(group_type(r, state, "callee")?);
    state.add_results(signature.ok_or_else(|| r.error("expected a function type"))?.1.iter().copied());
    Ok(())
}

fn verify_indirect_call(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    let call = CallIndirect(op);
    let signature = op.cx().as_function_type(op.ty(call.callee()));
    let (inputs, results) = signature.ok_or_else(|| op.error("must call a value of a function type"))?;
    function_like::verify_call(op, call.arguments(), inputs, results)
}

fn verify_constant<'a>(op: Op<'a>, symbols: &Symbols<'a>) -> Result<()> {
    let function = find_function(op, symbols, Constant(op).value())?;
    op.ensure(function.function_type() == op.ty(op.result()), "must have the type of the function that it names")
}

fn verify_return(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    let results = op.parent().and_then(Op::cast::<Func>).map_or(&[][..], |function| function.signature().1);
    verify_types(op, op.operands(), results.iter().copied(), "value", "the function's result list")
}
