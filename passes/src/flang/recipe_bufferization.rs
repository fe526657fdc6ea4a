//! `fir-acc-recipe-bufferization`: makes the recipes of descriptors, and the clauses that use them, work on descriptors
//! in memory: `!fir.box<T>` becomes `!fir.ref<!fir.box<T>>`.

use accolade_dialects::acc::{DataEntry, PrivateRecipe, Recipe, Yield};
use accolade_dialects::fir::{self, build};
use accolade_ir_core::{Builder, Context, Def, Op, OpId, Point, Result, Type, Unit, ValueId};

use crate::util::private_clauses::is_holder;
use crate::{PassInfo, Task, UnitPass};

pub(crate) const PASS: PassInfo =
    PassInfo::new("fir-acc-recipe-bufferization", "Make recipes take descriptors by reference", |_| {
        Ok(Box::new(UnitPass { selects, edit }))
    });

fn selects(unit: &Unit) -> bool {
    unit.top_ops().any(is_descriptor_recipe) || unit.scan::<DataEntry>().any(|clause| is_descriptor_clause(*clause))
}

fn is_descriptor_recipe(op: Op<'_>) -> bool {
    Recipe::of(op).is_some_and(|recipe| fir::is_box(op.cx(), recipe.var_type()))
}

fn is_descriptor_clause(op: Op<'_>) -> bool {
    op.cast::<DataEntry>().is_some_and(|clause| fir::is_box(op.cx(), op.ty(clause.var())) && clause.recipe().is_some())
}

fn edit(task: &mut Task<'_>) -> Result<()> {
    let has_descriptor_recipe = |op: Op<'_>| {
        let recipe = op.cast::<DataEntry>().and_then(|clause| task.symbols.get(clause.recipe()?));
        recipe.is_some_and(is_descriptor_recipe)
    };
    let clauses = task.find(|op| is_descriptor_clause(op) && has_descriptor_recipe(op));
    let recipes = task.list(task.roots().filter(|&op| is_descriptor_recipe(op)).map(Op::id));
    recipes.into_iter().for_each(|recipe| bufferize_recipe(task.cx, task.unit, recipe));
    clauses.into_iter().for_each(|clause| bufferize_clause(task.cx, task.unit, clause));
    Ok(())
}

fn bufferize_recipe(cx: &Context, unit: &mut Unit, recipe: OpId) {
    let descriptor = Recipe::of(unit.op(recipe)).expect("it was chosen by its kind").var_type();
    let reference = fir::ref_type(cx, descriptor);
    unit.set_attr(recipe, PrivateRecipe::FIELDS.ty, cx.type_attr(reference));
    for region in unit.op(recipe).regions().to_vec() {
        let Some(entry) = unit.entry_block(region) else { continue };
        let b = &mut Builder::new(cx, unit, Point::Start(entry));
        for argument in b.arguments(entry).to_vec() {
            if b.ty(argument) == descriptor {
                let uses: Vec<_> = b.uses(argument).collect();
                b.set_type(argument, reference);
                if !uses.is_empty() {
                    let value = build::load(b, argument);
                    uses.into_iter().for_each(|old| b.set_operand(old.op, old.index, value));
                }
            }
        }
        let yields = b.blocks(region).filter_map(|block| b.terminator(block)).filter(|op| op.is::<Yield>());
        for end in yields.map(Op::id).collect::<Vec<_>>() {
            yield_by_reference(&mut b.at(Point::Before(end)), end, descriptor);
        }
    }
}

fn yield_by_reference(b: &mut Builder<'_>, end: OpId, descriptor: Type) {
    for (index, value) in b.op(end).operands().to_vec().into_iter().enumerate() {
        if b.ty(value) == descriptor {
            let address = spill(b, value);
            b.set_operand(end, index, address);
        }
    }
}

fn bufferize_clause(cx: &Context, unit: &mut Unit, id: OpId) {
    let clause: DataEntry<'_> = unit.view(id);
    let (original, private, loc) = (clause.var(), clause.acc_var(), clause.loc());
    let point = match unit.def(original) {
        Def::Result(definition) => Point::After(definition),
        Def::Argument(block) => Point::Start(block),
    };
    let b = &mut Builder::new(cx, unit, point);
    b.use_loc(loc);
    let address = spill(b, original);
    b.set_operand_group(id, DataEntry::FIELDS.var, &[address]);
    let (descriptor, reference) = (b.ty(original), b.ty(address));
    b.set_attr(id, DataEntry::FIELDS.var_type, cx.type_attr(descriptor));
    b.set_type(private, reference);

    let mut uses: Vec<_> = b.uses(private).collect();
    uses.retain(|old| !is_holder(b.op(old.op)));
    for old in uses {
        let value = build::load(&mut b.at(Point::Before(old.op)), private);
        b.set_operand(old.op, old.index, value);
    }
}

/// Stores `value` in new stack memory, and returns the address.
fn spill(b: &mut Builder<'_>, value: ValueId) -> ValueId {
    let ty = b.ty(value);
    let address = build::alloca(b, ty, &[], &[]);
    build::store(b, value, address);
    address
}
