//! `acc-declare-to-runtime`: what `declare` needs outside of directives (OpenACC section 2.13).
//!
//! Constructors become functions that run when the program starts, allocations are reported, and device code finds the
//! device copies of globals. The directives in those functions are left to `acc-data-to-runtime`.

pub(super) mod sections;
mod start;

use accolade_dialects::acc::{self, Compute, DeclareAction};
use accolade_dialects::fir::{self, build};
use accolade_ir_core::{Attr, Builder, Module, Name, Op, Point, Result, Symbols, Unit, ValueId};
use accolade_runtime::abi::function;

use super::runtime::Runtime;
use crate::target::MODE_OPTION;
use crate::{Failed, Mode, Pass, PassContext, PassInfo, Target, Task};

pub(crate) const PASS: PassInfo = PassInfo::new(
    "acc-declare-to-runtime",
    "Start the runtime with the program, and tie declared globals and allocatables to it",
    |options| Ok(Box::new(DeclareToRuntime { mode: options.value(MODE_OPTION.0)? })),
)
.with_options(&[MODE_OPTION]);

/// Marks a function that is to run when its object is loaded.
pub(super) const CONSTRUCTOR: Name<Attr> = Name::new("accolade.constructor");
const ACTION: &str = DeclareAction::NAME;

struct DeclareToRuntime {
    mode: Option<Mode>,
}

impl Pass for DeclareToRuntime {
    fn run(&self, module: &mut Module, context: &mut PassContext) -> Result<(), Failed> {
        let start = start::name();
        if module.ops().any(|op| op.symbol_name() == Some(&start)) {
            return Ok(());
        }
        let target = Target::of(context, self.mode);
        let is_separate = !target.shares_memory();
        let selects = |unit: &Unit| {
            let finds_globals = is_separate && (Compute::may_be_in(unit) || unit.top_ops().any(is_routine));
            finds_globals || unit.top_ops().any(is_generated) || unit.walk().any(|op| op.attr(ACTION).is_some())
        };
        let constructors = context.edit_units(module, selects, |task| {
            let constructors = start::replace_generated(task, is_separate);
            Runtime::edit(task, |task, runtime| {
                report_allocations(task, runtime, is_separate)?;
                if is_separate {
                    redirect_globals(task, runtime);
                }
                Ok(())
            })?;
            Ok(constructors)
        })?;
        let marked = module.ops().filter(|op| op.attr(CONSTRUCTOR).is_some()).filter_map(Op::symbol_name);
        let constructors: Vec<_> = constructors.concat().into_iter().chain(marked.map(str::to_owned)).collect();
        start::add(module, target.mode, &constructors);
        Ok(())
    }
}

/// Whether flang made the top-level op for a `declare` directive. Its hooks exist only in the file that declares a
/// variable, and not all of them even there, so the runtime has its own.
fn is_generated(op: Op<'_>) -> bool {
    op.is::<acc::GlobalAction>() || acc::declare::Hook::of(op).is_some()
}

fn is_routine(op: Op<'_>) -> bool {
    acc::RoutineInfo::of(op).is_some()
}

fn report_allocations(task: &mut Task<'_>, runtime: &mut Runtime, is_separate: bool) -> Result<()> {
    for op in task.find(|op| op.attr(ACTION).is_some()) {
        let action = task.unit.remove_attr(op, ACTION).and_then(|action| task.cx.attr_as::<DeclareAction>(action));
        let Some(action) = action.filter(|_| is_separate) else { continue };
        let calls = [
            (action.pre_dealloc.is_some(), Point::Before(op), function::DEALLOCATING),
            (action.post_alloc.is_some(), Point::After(op), function::ALLOCATED),
        ];
        for (_, point, function) in calls.into_iter().filter(|(is_wanted, ..)| *is_wanted) {
            let descriptor = allocatable(task.unit.op(op))?;
            runtime.call(&mut Builder::new(task.cx, task.unit, point), function, &[descriptor]);
        }
    }
    Ok(())
}

/// The descriptor's address in a store of it, a call of flang's library, or a `fir.box_addr` of its value.
fn allocatable(op: Op<'_>) -> Result<ValueId> {
    let unit = op.unit();
    let loaded = op.operands().iter().filter_map(|&value| unit.defining::<fir::Load>(value));
    let mut candidates = op.operands().iter().copied().chain(loaded.map(fir::Load::address));
    let found = candidates.find(|&value| fir::is_box_address(op.cx(), op.ty(value)));
    found.ok_or_else(|| op.error("allocates or frees a declared variable whose descriptor cannot be found"))
}

/// A routine runs on the host and on the device, so it asks the runtime which copy of each global it is to use.
fn redirect_globals(task: &mut Task<'_>, runtime: &mut Runtime) {
    let is_device_code = |op: Op<'_>| op.ancestors().any(|parent| is_routine(parent) || Compute::of(parent).is_some());
    for op in task.find_all::<fir::AddressOf>() {
        if !is_variable_global(task.unit.view(op), task.symbols) || !is_device_code(task.unit.op(op)) {
            continue;
        }
        let b = &mut Builder::new(task.cx, task.unit, Point::After(op));
        let host = b.op(op).result();
        let uses: Vec<_> = b.uses(host).collect();
        let address = runtime.value(b, function::GLOBAL, &[host]);
        let ty = b.ty(host);
        let current = build::convert(b, address, ty);
        uses.into_iter().for_each(|used| b.set_operand(used.op, used.index, current));
    }
}

/// Any variable counts, since a file that only uses a module does not learn what it declares.
fn is_variable_global(address_of: fir::AddressOf<'_>, symbols: &Symbols<'_>) -> bool {
    symbols.get(address_of.symbol()).and_then(Op::cast::<fir::Global>).is_some_and(|global| !global.is_constant())
}
