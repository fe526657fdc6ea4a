//! Calling the runtime library from FIR. `docs/runtime.md` specifies its interface.

use accolade_dialects::fir::{self, build};
use accolade_dialects::{func, llvm};
use accolade_ir_core::{Attr, Builder, Context, Loc, Name, OpState, Result, Type, ValueId};
use accolade_runtime::abi::function::{AT, Function, GLOBAL, ON_DEVICE, Parameter};

use crate::{Placement, Task};

/// The attributes of a function that only asks where its thread is. LLVM can then take it out of the loop that a
/// routine is inlined in, and vectorise that.
const ENQUIRY: [(Name<Attr>, &str); 2] = [
    (llvm::Func::FIELDS.passthrough, r#"["nounwind", "willreturn", "speculatable"]"#),
    (
        llvm::Func::FIELDS.memory_effects,
        "#llvm.memory_effects<other = none, argMem = none, inaccessibleMem = read, errnoMem = none, \
         targetMem0 = none, targetMem1 = none>",
    ),
];

/// The linkage that a `func.func` gets when it becomes an `llvm.func`.
pub(super) const LINKAGE: Name<Attr> = Name::new("llvm.linkage");

fn parameter_type(cx: &Context, parameter: Parameter) -> Type {
    match parameter {
        Parameter::I32 => Type::I32,
        Parameter::I64 => Type::I64,
        Parameter::Address => address_type(cx),
        Parameter::Descriptor => descriptor_type(cx),
    }
}

pub(super) fn address_type(cx: &Context) -> Type {
    fir::ref_type(cx, Type::I8)
}

pub(super) fn descriptor_type(cx: &Context) -> Type {
    fir::box_type(cx, Type::NONE)
}

/// Builds calls, and remembers the functions and strings that the module must then define.
#[derive(Default)]
pub(super) struct Runtime {
    functions: Vec<Function>,
    strings: Vec<(String, Vec<u8>)>,
    others: Vec<(String, accolade_ir_core::Unit)>,
}

impl Runtime {
    /// Runs `edit`, then asks for the symbols that its calls refer to.
    pub(super) fn edit(
        task: &mut Task<'_>,
        edit: impl FnOnce(&mut Task<'_>, &mut Runtime) -> Result<()>,
    ) -> Result<()> {
        let mut runtime = Runtime::default();
        edit(task, &mut runtime)?;
        for (name, unit) in runtime.definitions(task.cx) {
            task.add_symbol(&name, Placement::End, unit);
        }
        Ok(())
    }

    /// A unit for each symbol that has been referred to, with its name. Strings may repeat.
    pub(super) fn definitions(self, cx: &Context) -> impl Iterator<Item = (String, accolade_ir_core::Unit)> {
        let functions = self.functions.into_iter().map(|Function { name, parameters, result }| {
            let parameters: Vec<Type> = parameters.iter().map(|&parameter| parameter_type(cx, parameter)).collect();
            let ty = cx.function_type(&parameters, result.map(|result| parameter_type(cx, result)).as_slice());
            let mut unit = accolade_ir_core::Unit::new(cx);
            let function = Builder::top_level(cx, &mut unit, Loc::UNKNOWN).insert(private_function(cx, name, ty));
            for (attribute, text) in ENQUIRY.into_iter().filter(|_| [GLOBAL.name, ON_DEVICE.name].contains(&name)) {
                unit.set_attr(function, attribute, cx.parse_attr(text).expect("the text is one of ours"));
            }
            (name.to_owned(), unit)
        });
        let strings = self.strings.into_iter().map(|(name, bytes)| {
            let unit = build::string_global(cx, &name, &bytes, Loc::UNKNOWN);
            (name, unit)
        });
        functions.chain(strings).chain(self.others)
    }

    /// Adds a top-level op, unless the module has one of its name.
    pub(super) fn define(&mut self, name: String, unit: accolade_ir_core::Unit) {
        self.others.push((name, unit));
    }

    pub(super) fn defines(&self, name: &str) -> bool {
        self.others.iter().any(|(other, _)| other == name)
    }

    pub(super) fn define_once(&mut self, name: &str, unit: impl FnOnce() -> accolade_ir_core::Unit) {
        if !self.defines(name) {
            self.define(name.to_owned(), unit());
        }
    }

    /// Calls a function, converting each argument to its parameter's type. Returns the result, if there is one.
    pub(super) fn call(&mut self, b: &mut Builder<'_>, function: Function, arguments: &[ValueId]) -> Option<ValueId> {
        let (cx, Function { name, parameters, result }) = (b.cx(), function);
        if !self.functions.contains(&function) {
            self.functions.push(function);
        }
        let converted =
            arguments.iter().zip(parameters).map(|(&value, &to)| build::convert(b, value, parameter_type(cx, to)));
        let arguments: Vec<ValueId> = converted.collect();
        let call = build::call(b, name, &arguments, result.map(|result| parameter_type(cx, result)).as_slice());
        b.op(call).results().first().copied()
    }

    /// Calls a function that has a result.
    pub(super) fn value(&mut self, b: &mut Builder<'_>, function: Function, arguments: &[ValueId]) -> ValueId {
        self.call(b, function, arguments).expect("the function has a result")
    }

    /// The address of a C string. Its symbol follows from its contents, so tasks need not agree on names.
    pub(super) fn text(&mut self, b: &mut Builder<'_>, text: &str) -> ValueId {
        let bytes = [text.as_bytes(), b"\0"].concat();
        let name = fir::mangle::generated(format_args!("{:016x}", fnv1a(&bytes)));
        let address = build::address_of(b, &name, build::string_type(b.cx(), &bytes));
        self.strings.push((name, bytes));
        address
    }

    /// The builder's location, as the string `FILE:LINE:COLUMN`.
    pub(super) fn site(&mut self, b: &mut Builder<'_>) -> ValueId {
        let place = b.cx().place(b.loc());
        self.text(b, &place.to_string())
    }

    /// Tells the runtime which statement is running. Returns the one that it knew before.
    pub(super) fn announce(&mut self, b: &mut Builder<'_>) -> ValueId {
        let site = self.site(b);
        self.value(b, AT, &[site])
    }
}

/// A `func.func` that is private to the module; a declaration unless it is given a body.
pub(super) fn private_function(cx: &Context, name: &str, ty: Type) -> OpState {
    OpState::new(func::Func::KIND)
        .attr(func::Func::FIELDS.sym_name, cx.string_attr(name))
        .attr(func::Func::FIELDS.function_type, cx.type_attr(ty))
        .attr(func::Func::FIELDS.sym_visibility, cx.string_attr("private"))
}

/// A `func.func` with no result that the linker does not see. It needs a body.
pub(super) fn internal_function(cx: &Context, name: &str, parameters: &[Type]) -> OpState {
    let linkage = cx.parse_attr("#llvm.linkage<internal>").expect("the text is one of ours");
    private_function(cx, name, cx.function_type(parameters, &[])).attr(LINKAGE, linkage)
}

fn fnv1a(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0xcbf2_9ce4_8422_2325, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}
