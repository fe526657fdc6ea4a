//! Taking nested modules apart, so that a pass can run on each as on any module.

use crate::{BlockId, Mapping, Module, Op, OpId, Point, Type, Unit, builtin};

/// On the empty module that stands in for an inner one: the position of that one in the [`Nest`].
const POSITION: &str = "accolade.nested";

/// A copy of a nested `builtin.module` and of every module inside it. Each is split into units, and holds those just
/// inside it as empty ones, so no op is copied twice.
#[doc(hidden)]
pub struct Nest {
    /// Outer ones first, each with the number of those around it.
    modules: Vec<(usize, Module)>,
}

impl Nest {
    /// Copies `outermost`.
    pub fn of(outermost: builtin::Module<'_>) -> Self {
        let (mut sources, mut modules) = (vec![(0, outermost)], Vec::new());
        while let Some(&(depth, source)) = sources.get(modules.len()) {
            let module = split(source, |inner| {
                sources.push((depth + 1, inner));
                sources.len() - 1
            });
            modules.push((depth, module));
        }
        Self { modules }
    }

    /// The modules, each with the number of those around it in the nest.
    pub fn modules_mut(&mut self) -> impl Iterator<Item = (usize, &mut Module)> {
        self.modules.iter_mut().map(|(depth, module)| (*depth, module))
    }

    /// Copies the modules, each inside its own again, to `point`.
    pub fn insert_at(&self, target: &mut Unit, point: Point) {
        let mut pending = vec![(0, point, None)];
        while let Some((position, point, stand_in)) = pending.pop() {
            let module = &self.modules[position].1;
            let op = target.import_op(module.op(), point, &mut Mapping::default());
            stand_in.into_iter().for_each(|stand_in| target.erase(stand_in));
            let body = target.entry_block(target.op(op).regions()[0]).expect("a module has one block");
            module.units.iter().for_each(|unit| target.import_ops(unit, unit.top_ops().map(Op::id), body));
            let inner = |op: Op<'_>| {
                let position = op.cx().as_int(op.attr(POSITION).filter(|_| op.is::<builtin::Module>())?)?;
                Some((position as usize, Point::Before(op.id()), Some(op.id())))
            };
            pending.extend(target.ops(body).filter_map(inner));
        }
    }
}

/// `nested` as a module of its own. `enlist` gives each module just inside it a position.
fn split<'a>(nested: builtin::Module<'a>, mut enlist: impl FnMut(builtin::Module<'a>) -> usize) -> Module {
    let (cx, source) = (nested.cx(), nested.unit());
    let mut module = Module::implicit(cx, nested.loc(), Vec::new());
    nested.attrs().for_each(|(name, value)| module.set_attr(name, value));
    let ops: Vec<_> = source.blocks(nested.body()).flat_map(|block| source.ops(block)).collect();
    let shares_values = ops.iter().any(|op| !op.results().is_empty());
    for ops in ops.chunks(if shares_values { ops.len() } else { 1 }) {
        let mut unit = Unit::new(cx);
        let block = unit.top_block();
        unit.import_ops(source, ops.iter().filter(|op| !op.is::<builtin::Module>()).map(|op| op.id()), block);
        let mut copies = unit.top_ops().map(Op::id).collect::<Vec<_>>().into_iter().peekable();
        for op in ops {
            match op.cast() {
                Some(inner) => add_stand_in(&mut unit, block, copies.peek().copied(), inner, enlist(inner)),
                None => _ = copies.next(),
            }
        }
        module.units.push(unit);
    }
    module
}

fn add_stand_in(unit: &mut Unit, block: BlockId, next: Option<OpId>, inner: builtin::Module<'_>, position: usize) {
    let op = unit.import_header(*inner, next.map_or(Point::End(block), Point::Before), &mut Mapping::default());
    unit.set_attr(op, POSITION, inner.cx().int_attr(position as i64, Type::I64));
}
