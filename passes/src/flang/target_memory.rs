//! `omp-lower-target-memory`: `omp.target_allocmem` and `omp.target_freemem` become calls of `omp_target_alloc` and
//! `omp_target_free` (OpenMP 5.2, sections 18.8.1 and 18.8.2).
//!
//! Sizes follow the module's data layout. A negative extent or length counts as zero, as in Fortran.

use accolade_dialects::dlti::DataLayout;
use accolade_dialects::omp::{TargetAllocMem, TargetFreeMem};
use accolade_dialects::{arith, fir, func};
use accolade_ir_core::schema::SIGNLESS_OR_INDEX;
use accolade_ir_core::{Builder, Module, Op, OpId, OpState, Point, Result, Type, ValueId};

use crate::util::edit::declare_function;
use crate::{Failed, PassContext, PassInfo, Task};

pub(crate) const PASS: PassInfo =
    PassInfo::new("omp-lower-target-memory", "Turn OpenMP's device allocations into runtime calls", |_| {
        Ok(Box::new(run))
    });

const ALLOCATE: &str = "omp_target_alloc";
const FREE: &str = "omp_target_free";

fn run(module: &mut Module, context: &mut PassContext) -> Result<(), Failed> {
    let layout = DataLayout::of(module.op());
    let edit = |task: &mut Task<'_>| {
        task.find_all::<TargetAllocMem>().into_iter().try_for_each(|op| lower_allocation(task, op, &layout))?;
        task.find_all::<TargetFreeMem>().into_iter().try_for_each(|op| lower_free(task, op, &layout))
    };
    context
        .edit_units(module, |unit| unit.may_hold::<TargetAllocMem>() || unit.may_hold::<TargetFreeMem>(), edit)
        .map(drop)
}

/// The bytes that an allocation takes: a constant times some values.
struct Size {
    constant: i64,
    factors: Vec<ValueId>,
}

impl Size {
    fn of(op: TargetAllocMem<'_>, layout: &DataLayout) -> Result<Self> {
        let (cx, ty) = (op.cx(), op.in_type());
        let refuse = |problem| op.error(format_args!("cannot allocate `{}`: {problem}", cx.spell_type(ty)));
        let extents = match fir::FirType::of(cx, ty) {
            Some(fir::FirType::Array { shape, .. }) => shape.as_deref().ok_or_else(|| refuse("its rank is unknown"))?,
            _ => &[],
        };
        if op.shape().len() < extents.iter().filter(|extent| extent.is_none()).count() {
            return Err(refuse("each `?` of the array needs an extent"));
        }
        let (mut element, mut factors) = (fir::unwrap_array(cx, ty), op.shape().to_vec());
        if let Some((kind, None)) = fir::as_char(cx, element) {
            let &[length] = op.typeparams() else { return Err(refuse("its characters need one length")) };
            element = fir::char_type(cx, kind, Some(1));
            factors.push(length);
        }
        let bytes = fir::size_of(cx, layout, element).ok_or_else(|| refuse("its size is unknown"))?;
        let total = |bytes| extents.iter().flatten().try_fold(bytes, |bytes: i64, &extent| bytes.checked_mul(extent));
        Ok(Self {
            constant: i64::try_from(bytes).ok().and_then(total).ok_or_else(|| refuse("it is too large"))?,
            factors,
        })
    }

    fn emit(&self, b: &mut Builder<'_>) -> ValueId {
        let constant = arith::int(b, self.constant, Type::I64);
        if self.factors.is_empty() {
            return constant;
        }
        let zero = arith::int(b, 0, Type::I64);
        self.factors.iter().fold(constant, |bytes, &factor| {
            let factor = convert(b, factor, Type::I64);
            let factor = arith::max(b, factor, zero);
            arith::mul(b, bytes, factor)
        })
    }
}

fn convert(b: &mut Builder<'_>, value: ValueId, ty: Type) -> ValueId {
    let is_signless = SIGNLESS_OR_INDEX.accepts(b.cx(), b.ty(value));
    if is_signless { arith::int_cast(b, value, ty) } else { fir::build::convert(b, value, ty) }
}

/// The integer type that stands for `size_t`, and for an address.
fn word(task: &Task<'_>, layout: &DataLayout) -> Type {
    task.cx.int_type(8 * layout.pointer_size() as u32)
}

fn lower_allocation(task: &mut Task<'_>, id: OpId, layout: &DataLayout) -> Result<()> {
    let op: TargetAllocMem<'_> = task.unit.view(id);
    let (size, device, word) = (Size::of(op, layout)?, op.device(), word(task, layout));
    let callee = Callee::require(task, id, ALLOCATE, [word, Type::I32], &[word])?;
    let b = &mut Builder::new(task.cx, task.unit, Point::Before(id));
    let bytes = size.emit(b);
    let call = callee.call(b, [bytes, device]);
    let address = b.op(call).result();
    let address = arith::int_cast(b, address, Type::I64);
    b.replace_op(id, &[address]);
    Ok(())
}

fn lower_free(task: &mut Task<'_>, id: OpId, layout: &DataLayout) -> Result<()> {
    let op: TargetFreeMem<'_> = task.unit.view(id);
    let arguments = [op.address(), op.device()];
    let callee = Callee::require(task, id, FREE, [word(task, layout), Type::I32], &[])?;
    callee.call(&mut Builder::new(task.cx, task.unit, Point::Before(id)), arguments);
    task.unit.erase(id);
    Ok(())
}

/// One of the two routines.
struct Callee {
    name: &'static str,
    ty: Type,
    /// The type that the module gives it, which differs where the program itself uses it through `omp_lib`.
    declared: Type,
}

impl Callee {
    fn require(
        task: &mut Task<'_>,
        user: OpId,
        name: &'static str,
        inputs: [Type; 2],
        results: &[Type],
    ) -> Result<Self> {
        let ty = task.cx.function_type(&inputs, results);
        let declared = task.symbols.get(name).map_or(Ok(ty), |symbol| declared_type(task.unit.op(user), symbol))?;
        declare_function(task, name, ty, user)?;
        Ok(Self { name, ty, declared })
    }

    fn call(&self, b: &mut Builder<'_>, arguments: [ValueId; 2]) -> OpId {
        let f = func::CallIndirect::FIELDS;
        let (inputs, results) = b.cx().as_function_type(self.ty).unwrap_or_default();
        let arguments: Vec<_> = arguments.into_iter().zip(inputs).map(|(value, &ty)| convert(b, value, ty)).collect();
        if self.declared == self.ty {
            return func::call(b, self.name, &arguments, results);
        }
        let function = fir::build::address_of(b, self.name, self.declared);
        let function = fir::build::convert(b, function, self.ty);
        let call = OpState::new(func::CallIndirect::KIND).operand(f.callee, function).operands(f.arguments, arguments);
        b.insert(call.results(results.iter().copied()))
    }
}

fn declared_type(user: Op<'_>, symbol: Op<'_>) -> Result<Type> {
    symbol.cast().map(func::Func::function_type).ok_or_else(|| {
        let name = symbol.symbol_name().unwrap_or_default();
        user.error(format_args!("must call `{name}`, which is no `func.func`"))
            .with_note(symbol.place(), "it is defined here")
    })
}
