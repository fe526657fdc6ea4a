//! Launching a kernel. Until the data is lowered, a launch is a plain call of the kernel's function, followed by a
//! call of the runtime that lacks the block of arguments.

use accolade_dialects::acc::DataEntry;
use accolade_dialects::dlti::DataLayout;
use accolade_dialects::fir::{self, build, mangle};
use accolade_dialects::{arith, func, llvm};
use accolade_ir_core::{
    Attr, Builder, Name, Op, OpId, OpState, Point, Result, SparseMap, Symbols, Type, Unit, ValueId,
};
use accolade_runtime::abi::function;

use super::callee;
use super::defer::arguments;
use super::variable::Relocated;
use crate::lower::block::{Argument, Layout};
use crate::lower::marks::{DEVICE, KERNEL_PREFIX, LANES, is_marked, number};
use crate::lower::outline::Outlined;
use crate::lower::own_attr;
use crate::lower::runtime::{Runtime, address_type};
use crate::util::private_clauses::is_private_clause;

/// Marks the value that stands for the directive.
const DIRECTIVE: Name<Attr> = Name::new("accolade.directive");
/// On the call of a kernel's function: the positions of the descriptors that it may change.
const CHANGES: Name<Attr> = Name::new("accolade.changes");
/// What every device takes as the parameter of a kernel.
const LARGEST_BLOCK: u64 = 4096;
/// The positions of the block and its size among the arguments of [`function::KERNEL`].
const BLOCK: [usize; 2] = [6, 7];

/// Inserts what stands for the directive in a twin.
pub(in crate::lower) fn directive(b: &mut Builder<'_>) -> ValueId {
    b.value(OpState::new(fir::Undefined::KIND).attr(DIRECTIVE, Attr::UNIT).result(address_type(b.cx())))
}

pub(in crate::lower) fn directive_of(twin: Op<'_>) -> ValueId {
    twin.walk().find(|&op| is_marked(op, DIRECTIVE)).expect("a twin starts with it").result()
}

pub(in crate::lower) fn request(
    b: &mut Builder<'_>,
    runtime: &mut Runtime,
    kernel: &Outlined,
    handle: ValueId,
    gangs: ValueId,
    lanes: i64,
) {
    let (cx, site, name) = (b.cx(), runtime.site(b), runtime.text(b, &entry_name(&kernel.name)));
    let ([size, zero], nothing) =
        ([lanes, 0].map(|it| arith::int(b, it, Type::I32)), build::zero_bits(b, address_type(cx)));
    let call = kernel.call(b);
    b.set_attr(call, LANES, cx.int_attr(lanes, Type::I32));
    b.set_attr(
        call,
        CHANGES,
        cx.array_attr(kernel.changed.iter().map(|&position| cx.int_attr(position as i64, Type::I32))),
    );
    runtime.call(b, function::KERNEL, &[handle, site, name, gangs, size, zero, nothing, zero]);
}

fn entry_name(function: &str) -> String {
    format!("{KERNEL_PREFIX}{}", function.trim_start_matches(&mangle::generated("kernel")))
}

/// Completes the launches of a twin, whose variables are the device's.
pub(super) fn complete(
    b: &mut Builder<'_>,
    runtime: &mut Runtime,
    (twin, handle): (OpId, ValueId),
    symbols: &Symbols<'_>,
    relocated: &SparseMap<ValueId, Relocated>,
) -> Result<()> {
    let placeholder = b.defining_op(directive_of(b.op(twin))).expect("it is a result").id();
    b.replace_op(placeholder, &[handle]);
    let calls: Vec<_> = b.op(twin).walk().filter(|&op| is_marked(op, LANES)).map(Op::id).collect();
    let changes = |&call: &OpId| {
        let (view, cx) = (b.op(call), b.cx());
        let positions = view.attr(CHANGES).and_then(|all| cx.as_array(all)).unwrap_or_default();
        positions.iter().filter_map(move |&position| Some(view.operands()[cx.as_int(position)? as usize]))
    };
    let (changed, mut staged) = (calls.iter().flat_map(changes).collect::<Vec<_>>(), SparseMap::default());
    for call in calls {
        let (loc, b) = (b.op(call).loc(), &mut b.at(Point::Before(call)));
        b.use_loc(loc);
        let mut arguments = arguments(b, call, symbols, relocated);
        for argument in arguments.iter_mut() {
            let origin = fir::Place::of(b, argument.value).origin().and_then(callee);
            if origin == Some(function::SCRATCH.name) {
                argument.is_resident = Some(arith::boolean(b, true));
            }
        }
        for argument in arguments.iter_mut().filter(|argument| changed.contains(&argument.value)) {
            let known = staged.entry(argument.value).expect("it is live");
            *argument = *known.or_insert_with(|| stage_descriptor(b, runtime, (twin, handle), *argument));
        }
        let layout =
            Layout::of(b, &arguments).ok_or_else(|| b.op(call).error("uses a value that cannot be passed to a GPU"))?;
        let (function, lanes) =
            (callee(b.op(call)).expect("it is a call").to_owned(), number(b.op(call), LANES).unwrap_or(1));
        runtime.define(entry_name(&function), entry(b, &function, &layout, lanes));

        let (mut block, mut size) = (layout.pack(b, &arguments), layout.bytes());
        if size > LARGEST_BLOCK {
            let bytes = arith::int(b, size, Type::I64);
            let address = runtime.value(b, function::STAGE, &[handle, block, bytes]);
            let only = [Argument { value: address, exists: None, is_resident: None }];
            let small = Layout::of(b, &only).expect("an address has a size");
            (block, size) = (small.pack(b, &only), small.bytes());
        }
        let filled = [build::convert(b, block, address_type(b.cx())), arith::int(b, size, Type::I64)];
        let is_launch = |op: &Op<'_>| callee(*op) == Some(function::KERNEL.name);
        let launch = std::iter::successors(Some(b.op(call)), |op| op.next()).find(is_launch).expect("it follows").id();
        BLOCK.into_iter().zip(filled).for_each(|(position, value)| b.set_operand(launch, position, value));
        b.erase(call);
    }
    let used = b.op(twin).walk().flat_map(Op::operands).filter_map(|&operand| b.defining_op(operand));
    for original in used.filter(|&op| is_private_clause(op)).map(Op::id).collect::<Vec<_>>() {
        if b.contains(original) {
            let variable = b.view::<DataEntry>(original).var();
            b.replace_op(original, &[variable]);
        }
    }
    Ok(())
}

/// A descriptor that a kernel changes must be one for all its threads, and for the kernels after it. So it is staged
/// as early as can be, before any loop or branch that leads to the kernel.
fn stage_descriptor(
    b: &mut Builder<'_>,
    runtime: &mut Runtime,
    (twin, handle): (OpId, ValueId),
    argument: Argument,
) -> Argument {
    let in_twin = |value: ValueId| b.defining_op(value).filter(|op| op.is_inside(twin));
    let first = || b.ops(b.entry_block(b.op(twin).body())?).next();
    let start = in_twin(argument.value).map_or_else(first, Op::next).expect("a terminator follows").id();
    let tests = [argument.exists, argument.is_resident].map(|test| test.and_then(in_twin).map(Op::id));
    tests.into_iter().flatten().for_each(|test| b.move_op(test, Point::Before(start)));
    let b = &mut b.at(Point::Before(start));
    let (cx, ty, yes) = (b.cx(), b.ty(argument.value), arith::boolean(b, true));
    let size = fir::size_of(cx, &DataLayout::default(), fir::unwrap_ref(cx, ty)).unwrap_or(0);
    let is_on_host = argument.is_resident.map_or(yes, |is_resident| arith::xor(b, is_resident, yes));
    let is_needed = argument.exists.map_or(is_on_host, |exists| arith::and(b, exists, is_on_host));
    let stage = |b: &mut Builder<'_>| {
        let size = arith::int(b, size, Type::I64);
        let address = runtime.value(b, function::STAGE, &[handle, argument.value, size]);
        vec![build::convert(b, address, ty)]
    };
    Argument {
        value: build::if_else(b, is_needed, &[ty], stage, |_| vec![argument.value])[0],
        is_resident: Some(yes),
        ..argument
    }
}

/// The function that the driver starts. It takes the block by value, or else the address of a large one.
fn entry(b: &Builder<'_>, function: &str, layout: &Layout, lanes: i64) -> Unit {
    let (cx, f, mut unit) = (b.cx(), func::Func::FIELDS, Unit::new(b.cx()));
    let top = &mut Builder::top_level(cx, &mut unit, b.loc());
    let is_large = layout.bytes() > LARGEST_BLOCK;
    let (body, _) = top.region(&[address_type(cx)], |b, parameter| {
        let mut block = parameter[0];
        if is_large {
            let address = build::convert(b, block, fir::FirType::LlvmPtr(address_type(cx)).intern(cx));
            block = build::load(b, address);
        }
        let arguments = layout.unpack(b, block);
        build::call(b, function, &arguments, &[]);
        b.insert(OpState::new(func::Return::KIND))
    });
    let state =
        OpState::new(func::Func::KIND).attr(f.sym_name, cx.string_attr(&entry_name(function))).attr(DEVICE, Attr::UNIT);
    let state = state.attr(f.function_type, cx.type_attr(cx.function_type(&[address_type(cx)], &[])));
    let op = top.insert(state.body(body));
    for (name, text) in nvidia_attributes(if is_large { 16 } else { layout.bytes() }, lanes) {
        unit.set_attr(op, name, own_attr(cx, &text));
    }
    unit
}

/// What makes a function a kernel for NVIDIA, with one parameter of this size.
fn nvidia_attributes(bytes: u64, lanes: i64) -> [(Name<Attr>, String); 3] {
    [
        (Name::new("CConv"), "#llvm.cconv<ptx_kernelcc>".to_owned()),
        (llvm::Func::FIELDS.passthrough, format!(r#"["convergent", ["nvvm.maxntid", "{lanes}"]]"#)),
        (
            func::Func::FIELDS.arg_attrs,
            format!("[{{llvm.byval = !llvm.array<{} x i64>, llvm.align = 16 : i64}}]", bytes / 8),
        ),
    ]
}
