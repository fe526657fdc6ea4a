//! Lets LLVM vectorise the independent loops that call `sin`, `cos`, `exp` or `log`, with glibc's libmvec.
//!
//! Each call goes to a function of ours that has libmvec's as its vector form, and that itself takes one lane of that.
//! So an iteration gets the same bits whether or not it is in a vector, on any number of threads.

use accolade_dialects::arith::{self, Cast};
use accolade_dialects::fir::build;
use accolade_dialects::{func, llvm};
use accolade_ir_core::{Attr, Builder, Context, Loc, Name, Op, OpId, OpState, Point, Traits, Type, Unit, ValueId};

use crate::lower::own_attr;
use crate::lower::runtime::{LINKAGE, Runtime, private_function};

const FUNCTIONS: [&str; 4] = ["sin", "cos", "exp", "log"];
/// The registers that every x86-64 has.
const VECTOR_BITS: u32 = 128;
const TRIPLE: Name<Attr> = Name::new("llvm.target_triple");
const NO_EFFECTS: &str = "#llvm.memory_effects<other = none, argMem = none, inaccessibleMem = none, errnoMem = none, \
     targetMem0 = none, targetMem1 = none>";

pub(super) fn has_library(module: Op<'_>) -> bool {
    let triple = module.attr(TRIPLE).and_then(|triple| module.cx().as_str(triple));
    triple.is_some_and(|triple| triple.starts_with("x86_64") && triple.ends_with("linux-gnu"))
}

/// Replaces those functions in an innermost loop, unless something else in it rules vectors out.
pub(super) fn use_library(b: &mut Builder<'_>, runtime: &mut Runtime, acc_loop: OpId) {
    let inside = || b.walk_region(b.op(acc_loop).body());
    let is_real = |op: Op<'_>| [Type::F32, Type::F64].contains(&op.ty(op.result()));
    let named =
        |op: Op<'_>| FUNCTIONS.into_iter().find(|&name| op.name().strip_prefix("math.") == Some(name) && is_real(op));
    if inside().any(|op| op.has(Traits::LOOP) || op.effects().is_none()) {
        return;
    }
    for (op, name) in inside().filter_map(|op| Some((op.id(), named(op)?))).collect::<Vec<_>>() {
        let (cx, argument, b) = (b.cx(), b.op(op).operands()[0], &mut b.at(Point::Before(op)));
        let (ty, bits) = (b.ty(argument), if b.ty(argument) == Type::F32 { 32 } else { 64 });
        let (lanes, suffix) = (VECTOR_BITS / bits, if bits == 32 { "f" } else { "" });
        let (scalar, vector) = (format!("accolade_{name}{suffix}"), format!("_ZGVbN{lanes}v_{name}{suffix}"));
        let wide = cx.parse_type(&format!("vector<{lanes}xf{bits}>")).expect("the text is one of ours");
        runtime.define_once(&vector, || {
            pure_function(cx, private_function(cx, &vector, cx.function_type(&[wide], &[wide])), "", None)
        });
        runtime.define_once(&scalar, || {
            let variant =
                format!(r#", "noinline", ["vector-function-abi-variant", "_ZGV_LLVM_N{lanes}v_{scalar}({vector})"]"#);
            let state = private_function(cx, &scalar, cx.function_type(&[ty], &[ty]))
                .attr(LINKAGE, own_attr(cx, "#llvm.linkage<linkonce_odr>"));
            pure_function(cx, state, &variant, Some((ty, &|b, x| one_lane(b, x, bits, (&vector, wide)))))
        });
        let call = build::call(b, &scalar, &[argument], &[ty]);
        let result = b.op(call).result();
        b.replace_op(op, &[result]);
    }
}

/// The type of a function's argument, and what builds its result from that.
type Body<'a> = (Type, &'a dyn Fn(&mut Builder<'_>, ValueId) -> ValueId);

fn pure_function(cx: &Context, mut state: OpState, more: &str, body: Option<Body<'_>>) -> Unit {
    let mut unit = Unit::new(cx);
    let b = &mut Builder::top_level(cx, &mut unit, Loc::UNKNOWN);
    if let Some((ty, compute)) = body {
        let (region, _) = b.region(&[ty], |b, arguments| {
            let result = compute(b, arguments[0]);
            b.insert(OpState::new(func::Return::KIND).operand(func::Return::FIELDS.values, result))
        });
        state = state.body(region);
    }
    let state = state.attr(
        llvm::Func::FIELDS.passthrough,
        own_attr(cx, &format!(r#"["nounwind", "willreturn", "speculatable"{more}]"#)),
    );
    b.insert(state.attr(llvm::Func::FIELDS.memory_effects, own_attr(cx, NO_EFFECTS)));
    unit
}

/// Calls a vector function with `x` in every lane.
fn one_lane(b: &mut Builder<'_>, x: ValueId, bits: u32, (function, wide): (&str, Type)) -> ValueId {
    let (ty, whole, narrow) = (b.ty(x), b.cx().int_type(VECTOR_BITS), b.cx().int_type(bits));
    let cast = |b: &mut Builder<'_>, value, ty| {
        b.value(OpState::new(llvm::Cast::BITCAST).operand(llvm::Cast::FIELDS.input, value).result(ty))
    };
    let lane = cast(b, x, narrow);
    let lane = b.value(OpState::new(Cast::EXTUI).operand(Cast::FIELDS.input, lane).result(whole));
    let ones = arith::int(b, (0..VECTOR_BITS / bits).map(|lane| 1_i128 << (lane * bits)).sum::<i128>(), whole);
    let all = arith::mul(b, lane, ones);
    let all = cast(b, all, wide);
    let call = build::call(b, function, &[all], &[wide]);
    let all = cast(b, b.op(call).result(), whole);
    let first = arith::int_cast(b, all, narrow);
    cast(b, first, ty)
}
