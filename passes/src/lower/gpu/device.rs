//! What device code calls, which the device's library defines for each vendor, and the memory that a gang shares.

use accolade_dialects::arith::{self, IntPredicate};
use accolade_dialects::fir::{self, build};
use accolade_dialects::{func, llvm};
use accolade_ir_core::{Attr, Builder, Context, Loc, Op, OpId, OpState, Type, Unit, ValueId};

use super::DEVICE;
use crate::lower::block::at_offset;
use crate::lower::runtime::Runtime;

pub(super) const BARRIER: &str = "accolade_barrier";
const SHARED_ADDRESS_SPACE: i32 = 3;

/// Calls a function of the library, and has it declared.
pub(super) fn call(
    b: &mut Builder<'_>,
    runtime: &mut Runtime,
    name: &str,
    arguments: &[ValueId],
    result: Option<Type>,
) -> OpId {
    let (cx, types) = (b.cx(), arguments.iter().map(|&argument| b.ty(argument)).collect::<Vec<_>>());
    runtime.define_once(name, || {
        let mut unit = Unit::new(cx);
        let function = func::declare(
            &mut Builder::top_level(cx, &mut unit, Loc::UNKNOWN),
            name,
            cx.function_type(&types, result.as_slice()),
        );
        unit.set_attr(function, DEVICE, Attr::UNIT);
        unit
    });
    build::call(b, name, arguments, result.as_slice())
}

/// Where a thread is.
#[derive(Clone, Copy)]
pub(super) enum Query {
    Lane,
    Lanes,
    Gang,
    Gangs,
}

/// The answer, as an `index`.
pub(super) fn query(b: &mut Builder<'_>, runtime: &mut Runtime, query: Query) -> ValueId {
    let name = ["accolade_lane", "accolade_lanes", "accolade_gang", "accolade_gang_count"][query as usize];
    let call = call(b, runtime, name, &[], Some(Type::I32));
    build::convert(b, b.op(call).result(), Type::INDEX)
}

/// The number of the thread among all of its kernel's.
pub(super) fn thread(b: &mut Builder<'_>, runtime: &mut Runtime) -> ValueId {
    let [gang, lanes, lane] = [Query::Gang, Query::Lanes, Query::Lane].map(|it| query(b, runtime, it));
    let first = arith::mul(b, gang, lanes);
    arith::add(b, first, lane)
}

pub(super) fn is_barrier(op: Op<'_>) -> bool {
    op.cast().and_then(fir::Call::callee) == Some(BARRIER)
}

pub(super) fn barrier(b: &mut Builder<'_>, runtime: &mut Runtime) {
    call(b, runtime, BARRIER, &[], None);
}

/// Runs what `then` builds on the first lane of the gang.
pub(super) fn on_first_lane(
    b: &mut Builder<'_>,
    runtime: &mut Runtime,
    then: impl FnOnce(&mut Builder<'_>, &mut Runtime),
) -> OpId {
    let (lane, zero) = (query(b, runtime, Query::Lane), arith::index(b, 0));
    let is_first = arith::cmpi(b, IntPredicate::Eq, lane, zero);
    build::if_then(b, is_first, |b| then(b, runtime))
}

/// The address of a `ty` in the memory that the lanes of a gang share. Those of one name are one, in every file.
pub(super) fn shared(b: &mut Builder<'_>, runtime: &mut Runtime, name: &str, bytes: u64, ty: Type) -> ValueId {
    let cx = b.cx();
    let parse = |text: &str| cx.parse_type(text).expect("the text is one of ours");
    runtime.define_once(name, || shared_global(cx, name, parse(&format!("!llvm.array<{} x i8>", bytes.max(1)))));
    let address = OpState::new(llvm::AddressOf::KIND).attr(llvm::AddressOf::FIELDS.global_name, cx.symbol_attr(name));
    let address = b.value(address.result(parse(&format!("!llvm.ptr<{SHARED_ADDRESS_SPACE}>"))));
    let generic = OpState::new(llvm::Cast::ADDRSPACECAST).operand(llvm::Cast::FIELDS.input, address);
    let (generic, start) = (b.value(generic.result(parse("!llvm.ptr"))), arith::index(b, 0));
    at_offset(b, generic, start, ty)
}

fn shared_global(cx: &Context, name: &str, ty: Type) -> Unit {
    let (f, mut unit) = (llvm::Global::FIELDS, Unit::new(cx));
    let b = &mut Builder::top_level(cx, &mut unit, Loc::UNKNOWN);
    let (body, _) = b.region(&[], |b, _| {
        let nothing = b.value(OpState::new(llvm::Blank::UNDEF).result(ty));
        b.insert(OpState::new(llvm::Return::KIND).operands(llvm::Return::FIELDS.value, [nothing]))
    });
    let state =
        OpState::new(llvm::Global::KIND).attr(f.sym_name, cx.string_attr(name)).attr(f.global_type, cx.type_attr(ty));
    let state = state.attr(f.linkage, cx.parse_attr("#llvm.linkage<linkonce_odr>").expect("the text is one of ours"));
    let state = state
        .attr(f.addr_space, cx.int_attr(SHARED_ADDRESS_SPACE, Type::I32))
        .attr(f.alignment, cx.int_attr(16, Type::I64));
    b.insert(state.attr(DEVICE, Attr::UNIT).body(body));
    unit
}

/// The `i32` in which a kernel tells its routines which dimension its gangs lie along.
pub(super) fn dimension(b: &mut Builder<'_>, runtime: &mut Runtime) -> ValueId {
    shared(b, runtime, "accolade_dimension", 4, Type::I32)
}
