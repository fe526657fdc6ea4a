//! Turns `atomic` constructs into OpenMP's, or into plain loads and stores.

use accolade_dialects::acc::{AtomicCapture, AtomicRead, AtomicUpdate, AtomicWrite, Yield, atomic_location};
use accolade_dialects::fir::{self, build};
use accolade_dialects::{arith, omp};
use accolade_ir_core::{Builder, Context, Module, Op, OpId, OpState, Point, Result, Type, TypeData, Unit, ValueId};

use super::team;
use crate::util::regions::{replace_exits, splice};
use crate::{Failed, Pass, PassContext, PassInfo, Target, Task};

pub(crate) const PASS: PassInfo =
    PassInfo::new("acc-lower-atomics", "Turn `acc.atomic` ops into OpenMP's, or into loads and stores", |options| {
        Ok(Box::new(LowerAtomics { threads: options.flag("threads", true)? }))
    })
    .with_options(&[("threads", "Whether several threads may run the code (default: true)")]);

const LOCK: &str = "accolade_atomic";

struct LowerAtomics {
    threads: bool,
}

impl Pass for LowerAtomics {
    fn run(&self, module: &mut Module, context: &mut PassContext) -> Result<(), Failed> {
        let selects = |unit: &Unit| {
            unit.may_hold::<AtomicRead>() || unit.may_hold::<AtomicWrite>() || unit.may_hold::<AtomicUpdate>()
        };
        let pass = Self { threads: self.threads && Target::of(context, None).has_threads() };
        let edit = |task: &mut Task<'_>| task.find(is_construct).into_iter().try_for_each(|op| pass.lower(task, op));
        context.edit_units(module, selects, edit).map(drop)
    }
}

fn is_step(op: Op<'_>) -> bool {
    atomic_location(op).is_some()
}

pub(in crate::lower) fn is_construct(op: Op<'_>) -> bool {
    op.is::<AtomicCapture>() || is_step(op) && !op.parent().is_some_and(Op::is::<AtomicCapture>)
}

impl LowerAtomics {
    fn lower(&self, task: &mut Task<'_>, op: OpId) -> Result<()> {
        let mut is_locked = false;
        let mut lock = |b: &mut Builder<'_>, steps: &mut dyn FnMut(&mut Builder<'_>)| {
            is_locked = true;
            team::critical(b, LOCK, steps);
        };
        let user = task.unit.op(op).parent().map_or(op, Op::id);
        let exclusion = if self.threads { Exclusion::Lock(&mut lock) } else { Exclusion::None };
        lower(&mut Builder::new(task.cx, task.unit, Point::Before(op)), op, exclusion)?;
        if is_locked { team::declare_lock(task, LOCK, user) } else { Ok(()) }
    }
}

/// Runs the code that it is given under a lock.
type Lock<'a> = &'a mut dyn FnMut(&mut Builder<'_>, &mut dyn FnMut(&mut Builder<'_>));

/// How an atomic construct keeps other threads out.
pub(in crate::lower) enum Exclusion<'a> {
    None,
    /// By an instruction, or with this where there is none.
    Lock(Lock<'a>),
}

/// Replaces the construct `op`, which the builder stands before.
pub(in crate::lower) fn lower(b: &mut Builder<'_>, op: OpId, exclusion: Exclusion<'_>) -> Result<()> {
    let (cx, construct) = (b.cx(), b.op(op));
    let steps: Vec<_> = construct.walk().filter(|&op| is_step(op)).map(Op::id).collect();
    let x = construct.walk().find_map(atomic_location).and_then(|x| fir::pointee(cx, construct.ty(x)));
    let x = x.ok_or_else(|| construct.error("can be lowered only on a FIR address"))?;
    steps.iter().try_for_each(|&step| read_in_own_type(b, step, op, x))?;
    let mut plain = |b: &mut Builder<'_>| steps.iter().for_each(|&step| plain_step(b, step));
    match (exclusion, &steps[..]) {
        (Exclusion::None, _) => plain(b),
        (Exclusion::Lock(lock), _) if !has_instructions(cx, x) => lock(b, &mut plain),
        (_, &[step]) if step == op => {
            hide_terms(b, op);
            atomic_step(b, step);
        }
        _ => {
            hide_terms(b, op);
            let (body, ()) = team::region(b, |b| steps.iter().for_each(|&step| atomic_step(b, step)));
            b.insert(OpState::new(omp::AtomicCapture::KIND).body(body));
        }
    }
    b.erase(op);
    Ok(())
}

/// The location and the term of an update that only adds to a real of four or eight bytes.
pub(in crate::lower) fn real_sum(op: Op<'_>) -> Option<(ValueId, ValueId)> {
    let (unit, update) = (op.unit(), op.cast::<AtomicUpdate>()?);
    let block = unit.only_block(update.body())?;
    let (old, sum) =
        (unit.arguments(block)[0], unit.ops(block).next().filter(|it| it.kind() == arith::FloatBinary::ADDF)?);
    let term = *sum.operands().iter().find(|&&operand| operand != old)?;
    let is_whole =
        sum.operands().contains(&old) && sum.next()?.operands() == sum.results() && sum.next()?.is::<Yield>();
    (is_whole && [Type::F32, Type::F64].contains(&op.ty(old))).then_some((atomic_location(op)?, term))
}

/// Whether processors can update a value of this type atomically, without a library.
fn has_instructions(cx: &Context, ty: Type) -> bool {
    match cx.type_data(ty) {
        TypeData::Int { width, .. } => *width <= 64,
        TypeData::Float(kind) => kind.width() <= 64,
        _ => matches!(fir::FirType::of(cx, ty), Some(fir::FirType::Logical { .. })),
    }
}

/// Makes a read into a variable of another type go through a temporary, which is converted after `construct`.
fn read_in_own_type(b: &mut Builder<'_>, step: OpId, construct: OpId, x: Type) -> Result<()> {
    let Some(v) = b.op(step).cast::<AtomicRead>().map(AtomicRead::v) else { return Ok(()) };
    let ty = fir::pointee(b.cx(), b.ty(v)).ok_or_else(|| b.op(step).error("can be lowered only on FIR addresses"))?;
    if ty != x {
        let temporary = build::alloca(b, x, &[], &[]);
        b.set_operand_group(step, AtomicRead::FIELDS.v, &[temporary]);
        let b = &mut b.at(Point::After(construct));
        let value = build::load(b, temporary);
        let value = convert(b, value, ty);
        build::store(b, value, v);
    }
    Ok(())
}

/// Converts a number or logical as an assignment does.
fn convert(b: &mut Builder<'_>, value: ValueId, ty: Type) -> ValueId {
    let f = fir::InsertValue::FIELDS;
    let cx = b.cx();
    let part = |position| cx.array_attr([cx.int_attr(position, Type::INDEX)]);
    match (cx.type_data(b.ty(value)), cx.type_data(ty)) {
        (TypeData::Complex(_), TypeData::Complex(_)) => build::convert(b, value, ty),
        (&TypeData::Complex(real), _) => {
            let extract = OpState::new(fir::ExtractValue::KIND).operand(fir::ExtractValue::FIELDS.aggregate, value);
            let real = b.value(extract.attr(fir::ExtractValue::FIELDS.path, part(0)).result(real));
            build::convert(b, real, ty)
        }
        (_, &TypeData::Complex(real)) => {
            let parts = [(0, build::convert(b, value, real)), (1, arith::float(b, 0.0, real))];
            parts.into_iter().fold(build::undefined(b, ty), |number, (position, value)| {
                let insert = OpState::new(fir::InsertValue::KIND).operand(f.aggregate, number).operand(f.part, value);
                b.value(insert.attr(f.path, part(position)).result(ty))
            })
        }
        _ => build::convert(b, value, ty),
    }
}

fn atomic_step(b: &mut Builder<'_>, step: OpId) {
    let f = omp::AtomicRead::FIELDS;
    let op = b.op(step);
    let state = if let Some(read) = op.cast::<AtomicRead>() {
        let element = b.cx().type_attr(fir::unwrap_ref(b.cx(), op.ty(read.x())));
        OpState::new(omp::AtomicRead::KIND).operand(f.v, read.v()).attr(f.element_type, element)
    } else if let Some(write) = op.cast::<AtomicWrite>() {
        OpState::new(omp::AtomicWrite::KIND).operand(omp::AtomicWrite::FIELDS.expr, write.value())
    } else {
        let old = op.body();
        let body = b.new_region();
        replace_exits(b, old, |values| {
            OpState::new(omp::Yield::KIND).operands(omp::Yield::FIELDS.values, values.to_vec())
        });
        b.move_blocks(old, body, None);
        OpState::new(omp::AtomicUpdate::KIND).body(body)
    };
    b.insert(state.operands(omp::AtomicRead::FIELDS.x, atomic_location(b.op(step))));
}

/// flang folds an update such as `x + 0` or `x .and. .false.` into nothing or a write, and then refuses it or the
/// capture around it. So the other operands of the updates in `construct` are kept from it.
fn hide_terms(b: &mut Builder<'_>, construct: OpId) {
    let inner = b.op(construct).walk().filter(|op| op.parent().is_some_and(Op::is::<AtomicUpdate>));
    for op in inner.map(Op::id).collect::<Vec<_>>() {
        for (index, term) in b.op(op).operands().to_vec().into_iter().enumerate() {
            if fir::is_trivial(b.cx(), b.ty(term)) && !b.is_defined_inside(term, construct) {
                let opaque = OpState::new(fir::NoReassoc::KIND).operand(fir::NoReassoc::FIELDS.value, term);
                let opaque = b.value(opaque.result(b.ty(term)));
                b.set_operand(op, index, opaque);
            }
        }
    }
}

fn plain_step(b: &mut Builder<'_>, step: OpId) {
    let op = b.op(step);
    let x = atomic_location(op).expect("it is a step");
    let (value, target) = if let Some(v) = op.cast::<AtomicRead>().map(AtomicRead::v) {
        (build::load(b, x), v)
    } else if let Some(write) = op.cast::<AtomicWrite>() {
        (write.value(), x)
    } else {
        let (body, old) = (op.body(), build::load(b, x));
        let argument = b.region_arguments(body)[0];
        b.replace_all_uses(argument, old);
        (splice(b, body)[0], x)
    };
    build::store(b, value, target);
}
