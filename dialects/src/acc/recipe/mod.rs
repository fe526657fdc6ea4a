//! Making private, first-private and reduction recipes: from a type with [`Recipes`], or by hand with
//! [`RecipeBuilder`].

pub(crate) mod arithmetic;
mod builder;
mod populate;
mod set;

use accolade_ir_core::{Type, Unit, ValueId};

use super::interfaces::span::constant;
use super::{Bounds, Purpose, mappable, pointer_like};

pub use builder::RecipeBuilder;
pub use set::Recipes;

/// The most bytes that a private copy takes of the stack. A thread's is small, and may have to hold several.
pub(crate) const LARGEST_ON_STACK: u64 = 64 << 10;

/// The part of an array that a recipe copies or combines. Its private copy still has the bounds of the whole array.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Section {
    /// All of the variable.
    #[default]
    Whole,
    /// The first and last position in each dimension, fastest first. They count from zero.
    Constant(Vec<(i64, i64)>),
    /// `init`, `copy` and `combiner` take three more `index` arguments for each dimension, in flang's order: the first
    /// position, the last, and a stride that generated code does not read.
    Dynamic {
        /// The number of dimensions.
        rank: usize,
    },
}

impl Section {
    /// The section that the `acc.bounds` of a clause describe.
    pub fn of(unit: &Unit, bounds: &[ValueId]) -> Self {
        let range = |&bounds: &ValueId| {
            let bounds = unit.defining::<Bounds>(bounds)?;
            let lower = bounds.lower().map_or(Some(0), |lower| constant(unit, lower))?;
            let upper = match bounds.upper() {
                Some(upper) => constant(unit, upper)?,
                None => lower.checked_add(constant(unit, bounds.extent()?)?)?.checked_sub(1)?,
            };
            Some((lower, upper))
        };
        match bounds.iter().map(range).collect() {
            _ if bounds.is_empty() => Self::Whole,
            Some(ranges) => Self::Constant(ranges),
            None => Self::Dynamic { rank: bounds.len() },
        }
    }
}

/// All that a generated recipe depends on. Clauses with equal specifications share one recipe.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct RecipeSpec {
    /// The clause.
    pub purpose: Purpose,
    /// The type of the variable as a value, such as `!fir.ref<f32>`.
    pub ty: Type,
    /// What an opaque pointer points to. Other types need none.
    pub pointee: Option<Type>,
    /// What the clause names.
    pub section: Section,
    /// Whether the variable may be an optional argument that is absent.
    pub may_be_absent: bool,
}

impl RecipeSpec {
    /// A recipe for a whole variable that is never absent.
    pub fn new(purpose: Purpose, ty: Type) -> Self {
        Self { purpose, ty, pointee: None, section: Section::Whole, may_be_absent: false }
    }

    /// The recipe for a clause on `var` that has these `acc.bounds`.
    pub fn for_variable(purpose: Purpose, unit: &Unit, var: ValueId, bounds: &[ValueId]) -> Self {
        let (cx, ty) = (unit.cx(), unit.ty(var));
        let opaque = pointer_like(cx, ty).filter(|model| model.element_type(cx, ty).is_none());
        Self {
            purpose,
            ty,
            pointee: opaque.and_then(|model| model.pointee(unit, var)),
            section: Section::of(unit, bounds),
            may_be_absent: mappable(cx, ty).is_some_and(|model| model.may_be_absent(unit, var)),
        }
    }
}
