//! The rules of recipes.

use accolade_ir_core::{Op, RegionId, Result, Symbols};

use super::ways_out;
use crate::acc::{Recipe, Yield};
use crate::common::types_of;

/// Checks that a region has at least `count` arguments, of which the first `typed` have the recipe's type.
fn takes(recipe: Recipe<'_>, region: RegionId, name: &str, count: usize, typed: usize) -> Result<()> {
    recipe.ensure(recipe.unit().entry_block(region).is_some(), format_args!("needs code in its `{name}` region"))?;
    let arguments = recipe.unit().region_arguments(region);
    let fits = arguments.len() >= count && types_of(*recipe, &arguments[..typed]).all(|ty| ty == recipe.var_type());
    let expected = if count == 1 { "an argument" } else { "two arguments" };
    recipe.ensure(fits, format_args!("must start its `{name}` region with {expected} of the recipe's type"))
}

fn recipe(op: Op<'_>) -> Result<Recipe<'_>> {
    let recipe = Recipe::of(op).expect("the rules of recipes");
    takes(recipe, recipe.init(), "init", 1, 1).map(|()| recipe)
}

pub(in crate::acc) fn private(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    let recipe = recipe(op)?;
    recipe.destroy().map_or(Ok(()), |destroy| takes(recipe, destroy, "destroy", 1, 1))
}

pub(in crate::acc) fn firstprivate(op: Op<'_>, symbols: &Symbols<'_>) -> Result<()> {
    takes(recipe(op)?, op.regions()[1], "copy", 2, 1)?;
    private(op, symbols)
}

pub(in crate::acc) fn reduction(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    let (recipe, combiner) = (recipe(op)?, op.regions()[1]);
    takes(recipe, combiner, "combiner", 2, 2)?;
    let mut yields = ways_out(op, combiner).filter(|end| end.is::<Yield>());
    let yields_one = yields.all(|end| types_of(end, end.operands()).eq([recipe.var_type()]));
    op.ensure(yields_one, "must yield one value of the recipe's type from its `combiner` region")
}
