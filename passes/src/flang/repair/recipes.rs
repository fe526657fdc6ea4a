//! Replaces flang's recipes by ones made from the variables' types.
//!
//! flang's start a real `max` reduction at about zero, lose the lower bounds of arrays, read absent and unallocated
//! variables, and free whatever a private pointer points to last. Ours copy a whole array where flang's copy a section.

use accolade_dialects::acc::{self, DataEntry, Purpose, RecipeSpec, Recipes};
use accolade_dialects::fir::{self, FortranSupport};
use accolade_ir_core::{Attr, Diagnostic, Module, Name, Op, OpId, Result, Symbols, Traits, Unit};

use crate::util::private_clauses::{is_holder, is_private_clause};
use crate::{Failed, PassContext, PassInfo};

pub(crate) const PASS: PassInfo = PassInfo::new(
    "flang-repair-recipes",
    "Replace flang's private, firstprivate and reduction recipes by correct ones",
    |_| Ok(Box::new(run)),
);

fn run(module: &mut Module, _: &mut PassContext) -> Result<(), Failed> {
    if !module.ops().any(is_flangs) {
        return Ok(());
    }
    Ok(give_recipes(module)?)
}

fn is_flangs(op: Op<'_>) -> bool {
    acc::Recipe::of(op).is_some_and(fir::is_flang_recipe)
}

/// The attribute that gives the operator of a reduction which has no recipe yet.
pub(crate) const OPERATOR: Name<Attr> = acc::ReductionRecipe::FIELDS.operator;

/// Gives each private clause a recipe that is made from its variable's type, and erases flang's. A recipe that was
/// written by hand or by another front end stays, with its clauses.
pub(crate) fn give_recipes(module: &mut Module) -> Result<()> {
    replace_recipes(module, is_flangs)
}

/// Gives one only to the clauses that have none. The variables of the others may no longer show that they are optional.
pub(crate) fn give_missing_recipes(module: &mut Module) -> Result<()> {
    replace_recipes(module, |_| false)
}

fn replace_recipes(module: &mut Module, is_old: fn(Op<'_>) -> bool) -> Result<()> {
    let cx = module.cx().clone();
    let mut recipes = Recipes::new(&cx, &FortranSupport);
    for (unit, clause, recipe) in provide(module, &mut recipes, is_old)? {
        let unit = &mut module.units_mut()[unit];
        unit.set_attr(clause, DataEntry::FIELDS.recipe, cx.symbol_attr(&recipe));
        unit.remove_attr(clause, OPERATOR);
        give_whole_type(unit, clause);
    }
    module.units_mut().retain(|unit| !unit.top_ops().all(is_old));
    recipes.add_to(module);
    Ok(())
}

/// flang gives the copy of a section of constant size the type of the section. Only a conversion leads from it to
/// the body, which `flang-repair-private-uses` made.
fn give_whole_type(unit: &mut Unit, clause: OpId) {
    let (whole, copy) = (unit.ty(unit.view::<DataEntry>(clause).var()), unit.op(clause).result());
    if unit.users(copy).all(|user| is_holder(user) || user.is::<fir::Convert>()) {
        unit.set_type(copy, whole);
    }
}

/// The position of the unit, the op and the new recipe of each clause.
fn provide(
    module: &Module,
    recipes: &mut Recipes<'_>,
    is_old: fn(Op<'_>) -> bool,
) -> Result<Vec<(usize, OpId, String)>> {
    let old = Symbols::new(module.ops().filter(|&op| is_old(op)));
    let others = Symbols::new(module.ops().filter(|&op| !is_old(op)));
    let mut provided = Vec::new();
    for (position, unit) in module.units().iter().enumerate().filter(|(_, unit)| unit.may_hold::<DataEntry>()) {
        let clauses = unit.top_ops().filter(|op| !op.has(Traits::SYMBOL_TABLE)).flat_map(Op::walk);
        let clauses = clauses.filter(|&op| is_private_clause(op)).filter_map(Op::cast::<DataEntry>);
        for clause in clauses.filter(|clause| clause.recipe().is_none_or(|name| others.get(name).is_none())) {
            let spec = RecipeSpec::for_variable(purpose(clause, &old)?, unit, clause.var(), clause.bounds());
            let recipe = recipes.provide(&others, &spec, clause.loc()).map_err(|why| {
                let name = clause.var_name().unwrap_or("?");
                Diagnostic::error(clause.place(), format_args!("cannot make a private copy of `{name}`: {why}"))
            })?;
            provided.push((position, clause.id(), recipe.to_owned()));
        }
    }
    Ok(provided)
}

fn purpose(clause: DataEntry<'_>, recipes: &Symbols<'_>) -> Result<Purpose> {
    if clause.kind() != DataEntry::REDUCTION {
        return Ok(if clause.kind() == DataEntry::PRIVATE { Purpose::Private } else { Purpose::Firstprivate });
    }
    let recipe = clause.recipe().and_then(|name| recipes.get(name)?.cast::<acc::ReductionRecipe>());
    let own = clause.attr(OPERATOR).and_then(|operator| clause.cx().attr_as(operator)).copied();
    own.or(recipe.map(|recipe| recipe.operator()))
        .map(Purpose::Reduction)
        .ok_or_else(|| clause.error("names no reduction recipe"))
}
