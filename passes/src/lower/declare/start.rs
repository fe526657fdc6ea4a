//! The function that runs when an object is loaded: it presents the object's stamp, then maps its declared globals.

use accolade_dialects::fir::{build, mangle};
use accolade_dialects::{acc, func, llvm};
use accolade_ir_core::{Attr, Builder, Context, Loc, Module, Op, OpId, OpState, Point, Unit};
use accolade_runtime::abi::function;

use crate::lower::runtime::{self, Runtime};
use crate::util::regions::replace_exits;
use crate::{Mode, Task};

pub(super) fn name() -> String {
    mangle::generated("start")
}

/// Erases flang's hooks and destructors: device copies end with the process. Constructors go too, unless memory
/// `is_separate`; then they become functions, whose names are returned.
pub(super) fn replace_generated(task: &mut Task<'_>, is_separate: bool) -> Vec<String> {
    let mut names = Vec::new();
    for op in task.list(task.roots().filter(|&op| super::is_generated(op)).map(Op::id)) {
        if is_separate && task.unit.op(op).kind() == acc::GlobalAction::CTOR {
            names.push(copy_to_function(&mut Builder::new(task.cx, task.unit, Point::Before(op)), op));
        }
        task.unit.erase(op);
    }
    names
}

fn copy_to_function(b: &mut Builder<'_>, constructor: OpId) -> String {
    let (cx, old) = (b.cx(), b.op(constructor).body());
    let name = b.op(constructor).symbol_name().unwrap_or_default().to_owned();
    let body = b.new_region();
    b.move_blocks(old, body, None);
    replace_exits(b, body, |_| OpState::new(func::Return::KIND));
    b.insert(runtime::internal_function(cx, &name, &[]).body(body));
    name
}

/// Adds the start function, which calls `constructors`. LLVM takes the address only of an `llvm.func`.
pub(super) fn add(module: &mut Module, mode: Mode, constructors: &[String]) {
    let (cx, mut runtime) = (&module.cx().clone(), Runtime::default());
    let mut function = Unit::new(cx);
    let b = &mut Builder::top_level(cx, &mut function, Loc::UNKNOWN);
    let (body, definition) = b.region(&[], |b, _| {
        let (stamp, definition) = super::sections::stamp(b, &mode.stamp());
        runtime.call(b, function::START, &[stamp]);
        constructors.iter().for_each(|name| _ = build::call(b, name, &[], &[]));
        b.insert(OpState::new(llvm::Return::KIND));
        definition
    });
    let state = OpState::new(llvm::Func::KIND).attr(llvm::Func::FIELDS.sym_name, cx.string_attr(&name())).body(body);
    let state = state.attr(llvm::Func::FIELDS.function_type, attr(cx, "!llvm.func<void ()>"));
    b.insert(state.attr(llvm::Func::FIELDS.linkage, attr(cx, "#llvm.linkage<internal>")));

    let units = runtime.definitions(cx).map(|(_, unit)| unit).chain([definition, function]);
    module.units_mut().extend(units.chain(super::sections::run_at_load(cx, &name())));
}

pub(super) fn attr(cx: &Context, text: &str) -> Attr {
    cx.parse_attr(text).expect("the text is one of ours")
}
