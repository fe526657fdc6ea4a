//! Making the code outside the loops of a gang's lanes behave as if one lane ran it.
//!
//! All lanes run it, so that they take the same branches and meet at every barrier. Each has its own copy of the
//! variables that only such code assigns. Anything else with an effect is **guarded**: the first lane alone runs it,
//! between two barriers, and hands its results to the others.

use accolade_dialects::dlti::DataLayout;
use accolade_dialects::fir::{self, Place, StepKind, VariableFlags, build};
use accolade_dialects::{acc, hlfir, llvm};
use accolade_ir_core::{
    BlockId, Builder, Diagnostic, IdSet, Mapping, Op, OpId, Point, Result, Symbols, Traits, Unit, ValueId,
};

use super::memory::SharedMemory;
use super::segments::is_free;
use super::{ON_LANES, device, is_marked, temporaries};
use crate::Target;
use crate::analysis::accesses::accesses;
use crate::analysis::dependence::has_unknown_effects;
use crate::analysis::schedule::Levels;
use crate::lower::runtime::Runtime;
use crate::util::is_any;

pub(super) struct Gang<'a> {
    /// A kernel or a function.
    pub(super) scope: OpId,
    pub(super) symbols: &'a Symbols<'a>,
    pub(super) target: &'a Target,
    pub(super) runtime: &'a mut Runtime,
    pub(super) memory: SharedMemory,
}

/// The code of a gang, outside the parts that all lanes work in.
#[derive(Default)]
struct Layout {
    /// The ops that all lanes work in: regions of their loops, and calls of parallel routines.
    joint: Vec<OpId>,
    /// The runs of ops between those, and between the ops that hold them.
    runs: Vec<Vec<OpId>>,
}

impl Gang<'_> {
    pub(super) fn guard(mut self, b: &mut Builder<'_>) -> Result<()> {
        self.check_calls(b)?;
        self.expose_temporaries(b);
        self.expose_copies(b);
        // Memory from the heap makes more guarded code, which may write more variables.
        while let shared @ [_, ..] = &self.choose_shared(b)[..] {
            shared.iter().try_for_each(|&allocation| self.memory.share(b, self.runtime, allocation))?;
        }
        let (layout, own) = (self.layout(b), self.stack_variables(b, &self.layout(b)));
        for run in &layout.runs {
            if let Some(span) = self.span(b, run, &own) {
                self.guard_span(b, span)?;
            }
        }
        for op in layout.joint {
            self.barrier(b, Point::Before(op));
            self.barrier(b, Point::After(op));
        }
        Ok(())
    }

    fn is_joint(&self, op: Op<'_>) -> bool {
        // The routine itself writes there.
        let call = op.cast().and_then(|save: fir::SaveResult<'_>| op.unit().defining_op(save.value())).unwrap_or(op);
        is_marked(op, ON_LANES) || !Levels::of_call(call, self.symbols, self.target).is_empty()
    }

    /// flang decides later when and how often the parts of these are computed.
    fn check_calls(&self, unit: &Unit) -> Result<()> {
        let is_opaque =
            |op: Op<'_>| is_any!(op, hlfir::RegionAssign | hlfir::Masked | hlfir::Forall | hlfir::Elemental);
        let mut joint = self.layout(unit).joint.into_iter().map(|op| unit.op(op));
        joint.find(|op| op.ancestors().any(is_opaque)).map_or(Ok(()), |call| {
            let message = "on a GPU, a parallel routine cannot be called in `where`, `forall`, an implied `do` or a \
                           vector-subscripted assignment";
            Err(Diagnostic::error(call.place(), message).with_help("assign its result to a variable first"))
        })
    }

    /// Makes variables of the temporaries that the lanes work in together, so that they can be shared.
    fn expose_temporaries(&self, b: &mut Builder<'_>) {
        let joint = self.layout(b).joint.into_iter().filter_map(|op| b.op(op).parent());
        let mut results: Vec<_> = joint.filter(|op| op.is::<hlfir::EvaluateInMemory>()).map(Op::id).collect();
        results.dedup();
        results.into_iter().for_each(|op| temporaries::expose_result(b, op));
        let ends_in = |op: Op<'_>, run: &[OpId]| {
            let mut users = op.results().iter().flat_map(|&it| op.unit().users(it));
            users.any(|user| user.is::<hlfir::EndAssociate>() && run.contains(&user.id()))
        };
        let runs = self.layout(b).runs;
        let ops = runs.iter().flat_map(|run| run.iter().map(move |&op| (op, run)));
        let lasting = ops.filter(|&(op, run)| b.op(op).is::<hlfir::Associate>() && !ends_in(b.op(op), run));
        lasting.map(|it| it.0).collect::<Vec<_>>().into_iter().for_each(|op| temporaries::expose_associated(b, op));
        self.layout(b).runs.iter().for_each(|run| temporaries::settle_values(b, run));
    }

    fn layout(&self, unit: &Unit) -> Layout {
        let blocks_of = |op: Op<'_>| op.regions().iter().flat_map(|&region| unit.blocks(region)).collect::<Vec<_>>();
        let (mut layout, mut pending): (_, Vec<BlockId>) = (Layout::default(), blocks_of(unit.op(self.scope)));
        while let Some(block) = pending.pop() {
            layout.runs.push(Vec::new());
            for op in unit.ops(block).filter(|op| !op.has(Traits::TERMINATOR)) {
                if self.is_joint(op) {
                    layout.joint.push(op.id());
                } else if op.walk().any(|inner| self.is_joint(inner)) {
                    pending.extend(blocks_of(op));
                } else {
                    layout.runs.last_mut().expect("the block has one").push(op.id());
                    continue;
                }
                layout.runs.push(Vec::new());
            }
        }
        layout
    }

    /// The copy of an optional argument is made in a branch, and leaves it as a result. It must be among the gang's
    /// variables all the same.
    fn expose_copies(&self, b: &mut Builder<'_>) {
        for op in self.layout(b).runs.into_iter().flatten() {
            let results = b.op(op).results().iter().filter(|&&result| fir::is_variable(b.cx(), b.ty(result)));
            let roots = results.filter_map(|&result| b.defining::<fir::Alloca>(stack_root(b, result)?));
            let inner: Vec<_> =
                roots.filter(|it| it.is_inside(op) && it.operands().is_empty()).map(|it| it.id()).collect();
            inner.into_iter().for_each(|alloca| b.move_op(alloca, Point::Before(op)));
        }
    }

    fn stack_variables(&self, unit: &Unit, layout: &Layout) -> IdSet<ValueId> {
        layout
            .runs
            .iter()
            .flatten()
            .map(|&op| unit.op(op))
            .filter(|op| op.is::<fir::Alloca>())
            .map(Op::result)
            .collect()
    }

    /// The variables on the stack that the lanes must have in common: those that a loop of theirs, a routine or guarded
    /// code may write.
    fn choose_shared(&self, unit: &Unit) -> Vec<OpId> {
        let layout = self.layout(unit);
        let (all, mut own) = (self.stack_variables(unit, &layout), self.stack_variables(unit, &layout));
        let targets = unit.op(self.scope).walk().filter_map(Op::cast::<hlfir::Declare>);
        for target in targets.filter(|&it| fir::Declaration::High(it).has(VariableFlags::TARGET)) {
            own.remove(Place::of(unit, target.variable()).root);
        }
        let roots = |op: OpId| unit.op(op).walk().flat_map(written).filter_map(|address| stack_root(unit, address));
        let mut changed: Vec<_> = layout.joint.iter().copied().flat_map(roots).collect();
        loop {
            changed.drain(..).for_each(|root| _ = own.remove(root));
            let guarded = layout.runs.iter().filter_map(|run| self.span(unit, run, &own)).flatten();
            changed.extend(guarded.copied().flat_map(roots).filter(|&root| own.contains(root)));
            if changed.is_empty() {
                break;
            }
        }
        let shared = layout
            .runs
            .iter()
            .flatten()
            .filter(|&&op| unit.op(op).results().iter().any(|&it| all.contains(it) && !own.contains(it)));
        shared.copied().collect()
    }

    /// Whether it would show if every lane ran `op`. `own` are the variables that each has for itself.
    fn has_effect(&self, op: Op<'_>, own: &IdSet<ValueId>) -> bool {
        let unit = op.unit();
        op.walk().any(|inner| {
            let is_own = |address| {
                stack_root(unit, address).is_some_and(|root| {
                    own.contains(root)
                        || unit.is_defined_inside(root, op.id())
                        || unit.defining::<hlfir::Associate>(root).is_some()
                })
            };
            let is_query = inner.cast().and_then(fir::Call::callee).is_some_and(|name| name.starts_with("accolade_"));
            let is_harmless = is_query || is_any!(inner, llvm::StackSave | llvm::StackRestore);
            is_any!(inner, fir::AllocMem | fir::FreeMem | hlfir::CopyIn | hlfir::CopyOut)
                || acc::atomic_location(inner).is_some()
                || has_unknown_effects(inner, self.symbols) && inner.regions().is_empty() && !is_harmless
                || !written(inner).all(is_own)
        })
    }

    /// The part of a run to guard: from its first effect to its last, with the array expressions that those use.
    fn span<'r>(&self, unit: &Unit, run: &'r [OpId], own: &IdSet<ValueId>) -> Option<&'r [OpId]> {
        let has_effect = |&op: &OpId| self.has_effect(unit.op(op), own);
        let (mut start, mut end) = (run.iter().position(has_effect)?, run.iter().rposition(has_effect)?);
        let position =
            |op: Op<'_>| [op].into_iter().chain(op.ancestors()).find_map(|op| run.iter().position(|&it| it == op.id()));
        let is_tied = |op: Op<'_>| {
            op.is::<hlfir::Associate>()
                || op.results().iter().any(|&it| {
                    op.cx().type_as::<hlfir::ExprType>(op.ty(it)).is_some() || fir::is_array(op.cx(), op.ty(it))
                })
        };
        let ties = run.iter().enumerate().filter(|&(_, &op)| is_tied(unit.op(op))).map(|(own, &op)| {
            let users = unit.op(op).results().iter().flat_map(|&result| unit.users(result));
            (own, users.filter_map(position).max().unwrap_or(own))
        });
        let ties: Vec<_> = ties.collect();
        while let Some(&(first, last)) =
            ties.iter().find(|&&(first, last)| first <= end && start <= last && (first < start || end < last))
        {
            (start, end) = (start.min(first), end.max(last));
        }
        Some(&run[start..=end])
    }

    fn guard_span(&mut self, b: &mut Builder<'_>, span: &[OpId]) -> Result<()> {
        let (first, loc) = (span[0], b.op(span[0]).loc());
        let (b, mut inside) = (&mut b.at(Point::Before(first)), None);
        b.use_loc(loc);
        self.barrier(b, Point::Before(first));
        let guard = device::on_first_lane(b, self.runtime, |b, _| inside = Some(b.block()));
        let end = b.terminator(inside.expect("it was built")).expect("it ends").id();
        for &op in span {
            let is_variable = b.op(op).is::<fir::Alloca>() && b.op(op).operands().is_empty();
            b.move_op(op, Point::Before(if is_variable { guard } else { end }));
        }
        b.move_to(Point::After(guard));
        device::barrier(b, self.runtime);
        let mut mapping = Mapping::default();
        for value in span.iter().flat_map(|&op| b.op(op).results()).copied().collect::<Vec<_>>() {
            let uses: Vec<_> = b.uses(value).filter(|used| !b.op(used.op).is_inside(guard)).collect();
            if !uses.is_empty() {
                let new = self.hand_over(b, value, (guard, end), &mut mapping)?;
                uses.into_iter().for_each(|used| b.set_operand(used.op, used.index, new));
            }
        }
        Ok(())
    }

    /// What stands for a value of guarded code after it.
    fn hand_over(
        &mut self,
        b: &mut Builder<'_>,
        value: ValueId,
        (guard, end): (OpId, OpId),
        known: &mut Mapping,
    ) -> Result<ValueId> {
        let Some(op) = b.defining_op(value).filter(|op| op.is_inside(guard)).map(Op::id) else { return Ok(value) };
        if let Some(known) = known.get(value) {
            return Ok(known);
        }
        // The shape that an extent comes from may be that of an array value.
        if is_free(b.op(op)) && !b.op(op).is::<hlfir::GetExtent>() {
            for operand in b.op(op).operands().to_vec() {
                let new = self.hand_over(b, operand, (guard, end), known)?;
                known.insert(operand, new);
            }
            b.copy(op, known);
            return Ok(known.value(value));
        }
        let size = fir::size_of(b.cx(), &DataLayout::default(), b.ty(value))
            .filter(|_| !is_any!(b.op(op), fir::Alloca | hlfir::Associate));
        let size = size.ok_or_else(|| {
            Diagnostic::error(b.op(op).place(), "this makes a temporary that the lanes of a gang cannot share")
                .with_help("assign it to a variable first")
        })?;
        let (ty, before) = (b.ty(value), &mut b.at(Point::Before(guard)));
        let slot = self.memory.slot(before, self.runtime, size, ty);
        build::store(&mut b.at(Point::Before(end)), value, slot);
        let loaded = build::load(b, slot);
        known.insert(value, loaded);
        Ok(loaded)
    }

    /// Inserts a barrier, unless no lane has touched memory since the last.
    fn barrier(&mut self, b: &mut Builder<'_>, point: Point) {
        let previous = match point {
            Point::Before(op) => b.op(op).previous(),
            _ => None,
        };
        if !std::iter::successors(previous, |op| op.previous()).find(|&op| !is_free(op)).is_some_and(device::is_barrier)
        {
            device::barrier(&mut b.at(point), self.runtime);
        }
    }
}

fn written(op: Op<'_>) -> impl Iterator<Item = ValueId> {
    // What a masked assignment yields may be its left side.
    let yielded =
        op.cast::<hlfir::Yield>().map(hlfir::Yield::entity).filter(|&it| fir::is_variable(op.cx(), op.ty(it)));
    accesses(op).into_iter().filter(|(access, _)| access.may_write()).map(|(_, address)| address).chain(yielded)
}

/// The memory on the stack that an address is in.
pub(super) fn stack_root(unit: &Unit, address: ValueId) -> Option<ValueId> {
    let place = Place::of(unit, address);
    let is_on_stack = place.origin().is_some_and(|op| is_any!(op, fir::Alloca | hlfir::Associate));
    (is_on_stack && !place.steps.iter().any(|step| matches!(step.kind, StepKind::Follow(_)))).then_some(place.root)
}
