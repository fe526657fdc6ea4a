//! Filling the regions of a recipe by hand.

use accolade_ir_core::{Builder, Context, Loc, Name, OpState, RegionId, Type, Unit, ValueId};

use super::{RecipeSpec, Section};
use crate::acc::{
    FirstprivateRecipe, Generated, PrivateRecipe, Purpose, ReductionRecipe, SectionRange, Terminator, Yield,
};
use crate::arith;

/// The arguments that a [`Section::Dynamic`] adds for each dimension.
const ARGUMENTS_PER_DIMENSION: usize = 3;

/// A recipe whose regions are still to be filled. Each method makes a region's arguments and its terminator, and lets a
/// closure build what lies between. A region that is not filled stays empty.
///
/// ```
/// use accolade_dialects::acc::{Purpose, RecipeBuilder, RecipeSpec};
/// use accolade_dialects::fir::{self, build};
/// use accolade_ir_core::{Name, RegionId,Context, Loc, Module, Type};
///
/// let cx = Context::new(&accolade_dialects::registry());
/// let spec = RecipeSpec::new(Purpose::Private, fir::heap_type(&cx, Type::F64));
/// let recipe = RecipeBuilder::new(&cx, "on_the_heap", &spec, Loc::UNKNOWN)
///     .init(|b, _original, _section| Ok(build::allocmem(b, Type::F64, &[], &[])))?
///     .destroy(|b, _original, private| Ok(_ = build::freemem(b, private)))?
///     .finish();
///
/// let mut module = Module::new(&cx);
/// module.units_mut().push(recipe);
/// assert!(module.verify().is_empty());
/// assert!(module.to_string().contains("acc.private.recipe @on_the_heap : !fir.heap<f64> init {"));
/// # Ok::<(), accolade_dialects::acc::Unsupported>(())
/// ```
pub struct RecipeBuilder<'a> {
    cx: &'a Context,
    spec: &'a RecipeSpec,
    loc: Loc,
    unit: Unit,
    state: OpState,
}

impl<'a> RecipeBuilder<'a> {
    /// Starts the recipe `name`.
    pub fn new(cx: &'a Context, name: &str, spec: &'a RecipeSpec, loc: Loc) -> Self {
        let f = ReductionRecipe::FIELDS;
        let state = match spec.purpose {
            Purpose::Private => OpState::new(PrivateRecipe::KIND),
            Purpose::Firstprivate => OpState::new(FirstprivateRecipe::KIND),
            Purpose::Reduction(operator) => {
                OpState::new(ReductionRecipe::KIND).attr(f.operator, cx.dialect_attr(operator))
            }
        };
        let state = state.attr(f.sym_name, cx.string_attr(name)).attr(f.ty, cx.type_attr(spec.ty));
        Self { cx, spec, loc, unit: Unit::new(cx), state }
    }

    /// Fills `init`: `fill` gets the original and the section, and returns the private copy.
    pub fn init(
        self,
        fill: impl FnOnce(&mut Builder<'_>, ValueId, &[SectionRange]) -> Generated<ValueId>,
    ) -> Generated<Self> {
        self.region_with_section(PrivateRecipe::FIELDS.init, |b, [original], section| {
            fill(b, original, section).map(yield_of)
        })
    }

    /// Fills `copy`: `fill` gets the original, the private copy and the section.
    ///
    /// # Panics
    /// Unless the recipe is first-private.
    pub fn copy(
        self,
        fill: impl FnOnce(&mut Builder<'_>, ValueId, ValueId, &[SectionRange]) -> Generated,
    ) -> Generated<Self> {
        self.region_with_section(FirstprivateRecipe::FIELDS.copy, |b, [original, private], section| {
            fill(b, original, private, section).map(|()| OpState::new(Terminator::KIND))
        })
    }

    /// Fills `combiner`: `fill` gets the total, which it changes, a partial result and the section.
    ///
    /// # Panics
    /// Unless the recipe is a reduction.
    pub fn combiner(
        self,
        fill: impl FnOnce(&mut Builder<'_>, ValueId, ValueId, &[SectionRange]) -> Generated,
    ) -> Generated<Self> {
        self.region_with_section(ReductionRecipe::FIELDS.combiner, |b, [total, partial], section| {
            fill(b, total, partial, section).map(|()| yield_of(total))
        })
    }

    /// Fills `destroy`: `fill` gets the original and the private copy.
    pub fn destroy(self, fill: impl FnOnce(&mut Builder<'_>, ValueId, ValueId) -> Generated) -> Generated<Self> {
        let arguments = [self.spec.ty; 2];
        self.region(PrivateRecipe::FIELDS.destroy, &arguments, |b, arguments| {
            fill(b, arguments[0], arguments[1]).map(|()| OpState::new(Terminator::KIND))
        })
    }

    /// The recipe, as a unit to add to a module.
    pub fn finish(mut self) -> Unit {
        Builder::top_level(self.cx, &mut self.unit, self.loc).insert(self.state);
        self.unit
    }

    fn region_with_section<const VARIABLES: usize>(
        self,
        name: Name<RegionId>,
        fill: impl FnOnce(&mut Builder<'_>, [ValueId; VARIABLES], &[SectionRange]) -> Generated<OpState>,
    ) -> Generated<Self> {
        let section = &self.spec.section;
        let mut types = vec![self.spec.ty; VARIABLES];
        if let Section::Dynamic { rank } = section {
            types.resize(VARIABLES + rank * ARGUMENTS_PER_DIMENSION, Type::INDEX);
        }
        self.region(name, &types, |b, arguments| {
            let ranges = ranges(b, section, &arguments[VARIABLES..]);
            fill(b, std::array::from_fn(|position| arguments[position]), &ranges)
        })
    }

    /// Makes a region whose terminator `fill` returns.
    fn region(
        mut self,
        name: Name<RegionId>,
        types: &[Type],
        fill: impl FnOnce(&mut Builder<'_>, &[ValueId]) -> Generated<OpState>,
    ) -> Generated<Self> {
        let b = &mut Builder::top_level(self.cx, &mut self.unit, self.loc);
        let (region, filled) = b.region(types, |b, arguments| fill(b, arguments).map(|end| b.insert(end)));
        filled?;
        Ok(Self { state: self.state.region(name, region), ..self })
    }
}

fn yield_of(value: ValueId) -> OpState {
    OpState::new(Yield::KIND).operand(Yield::FIELDS.values, value)
}

fn ranges(b: &mut Builder<'_>, section: &Section, arguments: &[ValueId]) -> Vec<SectionRange> {
    let constants =
        |&(lower, upper): &(i64, i64)| SectionRange { lower: arith::index(b, lower), upper: arith::index(b, upper) };
    match section {
        Section::Constant(ranges) => ranges.iter().map(constants).collect(),
        _ => arguments
            .chunks(ARGUMENTS_PER_DIMENSION)
            .map(|range| SectionRange { lower: range[0], upper: range[1] })
            .collect(),
    }
}
