//! Turning a `private`, `firstprivate` or `reduction` clause into the code of its recipe, for any dialect.

use accolade_dialects::acc::{self, DataEntry};
use accolade_dialects::arith;
use accolade_ir_core::{Builder, Mapping, Op, OpId, RegionId, Result, Symbols, Type, Unit, ValueId};

use crate::util::regions::splice;

/// The copy that one clause makes of a variable.
pub(crate) struct PrivateCopy<'a> {
    recipe: acc::Recipe<'a>,
    pub(crate) clause: OpId,
    pub(crate) original: ValueId,
    pub(crate) copy: ValueId,
    /// Whether it made the copy, and so is to free it.
    is_owner: bool,
}

impl<'a> PrivateCopy<'a> {
    /// Inserts the code that makes the copy and gives it its first value. The recipe must have its regions.
    pub(crate) fn make(b: &mut Builder<'_>, symbols: &Symbols<'a>, clause: OpId) -> Result<Self> {
        Self::make_from(b, symbols, clause, b.view::<DataEntry>(clause).var(), None)
    }

    /// Like [`Self::make`], with another name for the `original`. It uses `existing` if that is given: the copy for
    /// another section of the same variable.
    pub(crate) fn make_from(
        b: &mut Builder<'_>,
        symbols: &Symbols<'a>,
        clause: OpId,
        original: ValueId,
        existing: Option<ValueId>,
    ) -> Result<Self> {
        let entry = b.view::<DataEntry>(clause);
        let recipe = entry.recipe().and_then(|name| acc::Recipe::of(symbols.get(name)?));
        let recipe = recipe.ok_or_else(|| entry.error("needs a recipe"))?;
        let ty = entry.ty(entry.acc_var());
        let mut private = Self { recipe, clause, original, copy: original, is_owner: existing.is_none() };
        let made = if private.is_owner { private.initialize(b)? } else { existing };
        let made = made.filter(|&copy| b.ty(copy) == ty);
        private.copy = made.ok_or_else(|| b.op(clause).error("has a recipe that yields no variable of its type"))?;
        if let Some(recipe) = recipe.cast::<acc::FirstprivateRecipe>() {
            private.inline(b, recipe.copy(), &[original, private.copy])?;
        }
        Ok(private)
    }

    fn initialize(&self, b: &mut Builder<'_>) -> Result<Option<ValueId>> {
        let (mapping, yielded) = self.inline(b, self.recipe.init(), &[self.original])?;
        Ok(yielded.first().copied().or_else(|| mapping.get(self.recipe.copy_in_init()?)))
    }

    /// Inserts the code that combines the copy into the original, if the clause is a reduction.
    pub(crate) fn combine(&self, b: &mut Builder<'_>) -> Result<()> {
        self.combine_into(b, self.original, self.copy)
    }

    /// The same for any two variables of its type.
    pub(crate) fn combine_into(&self, b: &mut Builder<'_>, total: ValueId, part: ValueId) -> Result<()> {
        let Some(recipe) = self.recipe.cast::<acc::ReductionRecipe>() else { return Ok(()) };
        self.inline(b, recipe.combiner(), &[total, part]).map(drop)
    }

    /// Inserts the code that frees the copy.
    pub(crate) fn destroy(&self, b: &mut Builder<'_>) -> Result<()> {
        let Some(region) = self.recipe.destroy().filter(|_| self.is_owner) else { return Ok(()) };
        // With only one argument it takes the copy.
        let skipped = usize::from(self.recipe.unit().region_arguments(region).len() == 1);
        self.inline(b, region, &[self.original, self.copy][skipped..]).map(drop)
    }

    /// Inserts a copy of one of the recipe's regions, and returns what its values became and what it yields.
    fn inline(&self, b: &mut Builder<'_>, region: RegionId, variables: &[ValueId]) -> Result<(Mapping, Vec<ValueId>)> {
        let source = self.recipe.unit();
        let parameters = source.region_arguments(region);
        let mut arguments = variables.to_vec();
        if let Some(&first) = parameters.get(variables.len()) {
            arguments.extend(self.bounds(b, source.ty(first)));
        }
        let agree = |(&parameter, &argument)| source.ty(parameter) == b.ty(argument);
        let fits = parameters.len() <= arguments.len() && parameters.iter().zip(&arguments).all(agree);
        b.op(self.clause).ensure(fits, "has a recipe whose arguments are not the variable and its bounds")?;

        let mut mapping = Mapping::default();
        parameters.iter().zip(arguments).for_each(|(&parameter, argument)| mapping.insert(parameter, argument));
        let copy = b.new_region();
        b.import_region(source, region, copy, &mut mapping);
        let loc = b.loc();
        b.walk_region(copy).map(Op::id).collect::<Vec<_>>().into_iter().for_each(|op| b.set_loc(op, loc));
        Ok((mapping, splice(b, copy)))
    }

    /// The clause's section: its `acc.bounds` themselves, or else the first position, last position and step of each.
    fn bounds(&self, b: &mut Builder<'_>, wanted: Type) -> Vec<ValueId> {
        let all = b.view::<DataEntry>(self.clause).bounds().to_vec();
        if wanted != Type::INDEX {
            return all;
        }
        let parts = |unit: &Unit, bounds| {
            let bounds = unit.defining::<acc::Bounds>(bounds)?;
            Some((bounds.lower(), bounds.upper(), bounds.extent()))
        };
        let mut triples = Vec::new();
        for (lower, upper, extent) in all.into_iter().filter_map(|bounds| parts(b, bounds)).collect::<Vec<_>>() {
            let [lower, upper, extent] =
                [lower, upper, extent].map(|part| Some(arith::int_cast(b, part?, Type::INDEX)));
            let (lower, one) = (lower.unwrap_or_else(|| arith::index(b, 0)), arith::index(b, 1));
            let upper = upper.unwrap_or_else(|| {
                let end = arith::add(b, lower, extent.unwrap_or(one));
                arith::sub(b, end, one)
            });
            triples.extend([lower, upper, one]);
        }
        triples
    }
}
