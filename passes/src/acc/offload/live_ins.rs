//! `offload-livein-value-canonicalization`: makes each compute construct compute for itself the values that need not,
//! or cannot, be passed to it: constants, shapes, bounds, and the addresses of globals that the device has.
//!
//! An op whose results only the construct uses is moved into it, and any other is copied.

use accolade_dialects::acc::{Bounds, Compute, OffloadOps};

use accolade_ir_core::{IdSet, Mapping, Op, OpId, Point, Result, Symbols, Traits, Unit};
use slotmap::SecondaryMap;

use super::{addressed_symbol, is_constant, is_on_device};
use crate::util::edit::{definitions_first, postorder, remap_inside, viewed};
use crate::{PassInfo, Task, UnitPass};

pub(crate) const PASS: PassInfo = PassInfo::new(
    "offload-livein-value-canonicalization",
    "Move or copy constants, shapes and bounds into the compute constructs that use them",
    |_| Ok(Box::new(UnitPass { selects: Compute::may_be_in, edit })),
);

fn edit(task: &mut Task<'_>) -> Result<()> {
    let constructs = task.list(task.roots().flat_map(postorder).filter(|&op| Compute::of(task.unit.op(op)).is_some()));
    let mut judge = Judge { symbols: task.symbols, verdicts: SecondaryMap::default() };
    constructs.into_iter().for_each(|construct| localize(task.unit, construct, &mut judge));
    Ok(())
}

fn localize(unit: &mut Unit, construct: OpId, judge: &mut Judge<'_>) {
    let Some(entry) = unit.entry_block(unit.op(construct).body()) else { return };
    let layers = cheap_live_ins(unit.op(construct), judge);
    let moved = used_only_inside(unit.op(construct), &layers.concat());
    // LLVM's order: the deepest layer first, and in each the copies, then the moved ops backwards.
    let arranged = layers.iter().rev().flat_map(|layer| {
        layer.iter().filter(|&&op| !moved.contains(op)).chain(layer.iter().rev().filter(|&&op| moved.contains(op)))
    });
    let point = unit.ops(entry).next().map_or(Point::End(entry), |first| Point::Before(first.id()));
    let mut copies = Mapping::default();
    for op in definitions_first(unit, &arranged.copied().collect::<Vec<_>>()) {
        if moved.contains(op) {
            unit.move_op(op, point);
        } else {
            unit.clone_op(op, point, &mut copies);
        }
    }
    remap_inside(unit, construct, &copies);
}

/// The cheap ops outside `construct` whose results it uses, then those whose results they use, and so on.
fn cheap_live_ins(construct: Op<'_>, judge: &mut Judge<'_>) -> Vec<Vec<OpId>> {
    let (unit, mut users) = (construct.unit(), postorder(construct));
    users.pop();
    let (mut layers, mut found) = (Vec::new(), IdSet::default());
    while !users.is_empty() {
        let operands = users.iter().flat_map(|&user| unit.op(user).operands());
        let outside = operands.filter_map(|&value| unit.defining_op(value)).filter(|op| !op.is_inside(construct.id()));
        users = outside.filter(|&op| found.insert(op.id()) && judge.is_cheap(op)).map(Op::id).collect();
        layers.push(users.clone());
    }
    layers
}

/// Those of `ops` that nothing outside `construct` will need once they are in it.
fn used_only_inside(construct: Op<'_>, ops: &[OpId]) -> IdSet<OpId> {
    let (unit, mut moved) = (construct.unit(), IdSet::default());
    for op in definitions_first(unit, ops).into_iter().rev() {
        let mut users = unit.op(op).results().iter().flat_map(|&result| unit.users(result));
        if users.all(|user| moved.contains(user.id()) || user.is_inside(construct.id())) {
            moved.insert(op);
        }
    }
    moved
}

/// Decides which ops device code can run for itself.
struct Judge<'a> {
    symbols: &'a Symbols<'a>,
    verdicts: SecondaryMap<OpId, bool>,
}

impl Judge<'_> {
    /// Whether `op` is cheap in itself, or a view of the result of one that is.
    fn is_cheap(&mut self, mut op: Op<'_>) -> bool {
        let mut views = Vec::new();
        let verdict = loop {
            if let Some(&verdict) = self.verdicts.get(op.id()) {
                break verdict;
            }
            self.verdicts.insert(op.id(), false);
            views.push(op.id());
            match viewed(op).and_then(|source| op.unit().defining_op(source)) {
                Some(source) => op = source,
                None => break self.is_cheap_itself(op),
            }
        };
        self.verdicts.extend(views.into_iter().map(|view| (view, verdict)));
        verdict
    }

    fn is_cheap_itself(&self, op: Op<'_>) -> bool {
        if let Some(name) = addressed_symbol(op) {
            return self.symbols.get(name).is_some_and(|global| is_on_device(global) || is_constant(global));
        }
        let dialects = op.cx().registry().implementations::<dyn OffloadOps>();
        op.has(Traits::CONSTANT) || op.is::<Bounds>() || dialects.iter().any(|dialect| dialect.is_recomputable(op))
    }
}
