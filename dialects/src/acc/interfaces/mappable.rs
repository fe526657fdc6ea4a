//! What a type offers when it knows the whole layout of its variables.

use accolade_ir_core::{Builder, Context, Symbols, Type, Unit, ValueId};

use super::{Allocation, Generated, TypeCategory, Unsupported, pointer_like, view_source};
use crate::acc::{Recipe, ReductionOperator};
use crate::dlti::DataLayout;

/// How a variable comes from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Derivation {
    /// It is another name for the same memory.
    Alias(ValueId),
    /// It is an element, a section or a member.
    Part(ValueId),
}

impl Derivation {
    /// The other variable.
    pub fn source(self) -> ValueId {
        let (Self::Alias(source) | Self::Part(source)) = self;
        source
    }
}

/// The run of bytes from the lowest address of some data to its highest, gaps included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span<T> {
    /// Its distance from the variable's first element; negative for an array that runs backwards.
    pub offset: T,
    /// Its length.
    pub size: T,
}

/// One dimension of a section in a recipe. Both ends are `index` values that count from zero, and are included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SectionRange {
    /// The first position.
    pub lower: ValueId,
    /// The last position.
    pub upper: ValueId,
}

/// The clause that a private copy is made for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Purpose {
    /// `private`: it starts with only the initial value that the language gives to every variable of its type.
    Private,
    /// `firstprivate`: it is filled from the original.
    Firstprivate,
    /// `reduction`: it starts as the operator's identity.
    Reduction(ReductionOperator),
}

/// What the code of a recipe may depend on besides its arguments, and what it needs from the module.
#[non_exhaustive]
pub struct RecipeScope<'a> {
    /// What the copy is for.
    pub purpose: Purpose,
    /// Whether the original may be an optional argument that is absent, whose copy is then absent too.
    pub may_be_absent: bool,
    /// The symbols of the module.
    pub symbols: &'a Symbols<'a>,
    /// Units to add to the module with the recipe, such as the declarations of functions that it calls. One whose
    /// symbol the module has already is left out.
    pub declarations: Vec<Unit>,
}

impl<'a> RecipeScope<'a> {
    /// The scope for a variable that is never absent.
    pub fn new(purpose: Purpose, symbols: &'a Symbols<'a>) -> Self {
        Self { purpose, may_be_absent: false, symbols, declarations: Vec::new() }
    }
}

/// Types whose values are variables, addresses or not, of known layout; see [`mappable`](super::mappable).
///
/// A descriptor stands for the data that it describes, and the address of a descriptor for the descriptor itself. Each
/// `bounds` holds results of `acc.bounds`, and each `section` ranges: one for every dimension, the fastest first, or
/// none for the whole variable. A method may be given only values of a type that it covers.
pub trait MappableType: Sync {
    /// Whether this implementation is the one for `ty`.
    fn covers(&self, cx: &Context, ty: Type) -> bool;

    /// The category of `var`. An element or a member has the category of what holds it.
    fn category(&self, unit: &Unit, var: ValueId) -> TypeCategory;

    /// The address at which `var` is kept, if the IR shows one.
    fn variable_pointer(&self, unit: &Unit, var: ValueId) -> Option<ValueId> {
        pointer_like(unit.cx(), unit.ty(var)).map(|_| var)
    }

    /// The variable that `var` is a part of or another name for, if any. By default every view counts as another name,
    /// as it does in LLVM, even one that shows only a part.
    fn derivation(&self, unit: &Unit, var: ValueId) -> Option<Derivation> {
        view_source(unit, var).map(Derivation::Alias)
    }

    /// The name of `var` in the source, if the ops of its dialect tell it.
    fn variable_name(&self, _unit: &Unit, _var: ValueId) -> Option<String> {
        None
    }

    /// Whether `acc-implicit-data` gives an aggregate of this type a `present` clause when the body names the host's
    /// variable, although a data clause of the construct names it too. LLVM's pass does, and it only counts a reference.
    fn repeats_data_clauses(&self) -> bool {
        false
    }

    /// Whether `var` is an optional argument.
    fn may_be_absent(&self, _unit: &Unit, _var: ValueId) -> bool {
        false
    }

    /// Whether a value of `ty` lacks some of its extents, so that a data clause on it needs bounds.
    fn has_unknown_extents(&self, _cx: &Context, _ty: Type) -> bool {
        false
    }

    /// Whether a data clause on `var` needs bounds. That can depend on its definition, as for an array of variable length.
    fn needs_bounds(&self, unit: &Unit, var: ValueId) -> bool {
        self.has_unknown_extents(unit.cx(), unit.ty(var))
    }

    /// Inserts the `acc.bounds` that cover all of `var`; there are none unless it is an array. If it fails it inserts
    /// nothing.
    fn build_bounds(&self, _b: &mut Builder<'_>, _var: ValueId) -> Generated<Vec<ValueId>> {
        Err(Unsupported::new("its dialect cannot tell its bounds"))
    }

    /// The bytes that `var`, or a section of it, takes up, if they are known at compile time.
    fn span(&self, _unit: &Unit, _var: ValueId, _bounds: &[ValueId], _layout: &DataLayout) -> Option<Span<i64>> {
        None
    }

    /// Inserts code that computes the [`span`](Self::span) as `index` values. An absent optional argument has size
    /// zero.
    fn build_span(
        &self,
        _b: &mut Builder<'_>,
        _var: ValueId,
        _bounds: &[ValueId],
        _layout: &DataLayout,
    ) -> Generated<Span<ValueId>> {
        Err(Unsupported::new("its dialect cannot tell its size"))
    }

    /// Whether `var` is the address of a descriptor, so that a data clause on it moves what that describes.
    fn holds_descriptor(&self, _unit: &Unit, _var: ValueId) -> bool {
        false
    }

    /// Like [`build_span`](Self::build_span), for what the descriptor at `var` describes. With no data it has size zero.
    fn build_described_span(
        &self,
        _b: &mut Builder<'_>,
        _var: ValueId,
        _bounds: &[ValueId],
        _layout: &DataLayout,
    ) -> Generated<Span<ValueId>> {
        Err(Unsupported::new("its dialect has no descriptors"))
    }

    /// Whether `recipe` is one that the dialect's front end is known to get wrong for `var`. The copy is then made from
    /// the type.
    fn distrusts(&self, _recipe: Recipe<'_>, _unit: &Unit, _var: ValueId) -> bool {
        false
    }

    /// Makes a private copy that has the type and bounds of the whole of `original`, so that it takes the same
    /// subscripts. The section serves only to end an array whose last extent is not known.
    fn private_init(
        &self,
        _b: &mut Builder<'_>,
        _original: ValueId,
        _section: &[SectionRange],
        _scope: &mut RecipeScope<'_>,
    ) -> Generated<Allocation> {
        Err(Unsupported::new("its dialect cannot make a private copy"))
    }

    /// Gives a new private copy the value of `original`, with copies of any memory that the value owns.
    fn private_copy(
        &self,
        _b: &mut Builder<'_>,
        _original: ValueId,
        _private: ValueId,
        _section: &[SectionRange],
        _scope: &mut RecipeScope<'_>,
    ) -> Generated {
        Err(Unsupported::new("its dialect cannot copy one"))
    }

    /// Replaces each element of `total` by its combination with the matching element of `partial`.
    fn combine(
        &self,
        _b: &mut Builder<'_>,
        _operator: ReductionOperator,
        _total: ValueId,
        _partial: ValueId,
        _section: &[SectionRange],
        _scope: &mut RecipeScope<'_>,
    ) -> Generated {
        Err(Unsupported::new("its dialect cannot reduce one"))
    }

    /// Frees a private copy for which [`private_init`](Self::private_init) said that it is needed.
    fn private_destroy(&self, _b: &mut Builder<'_>, _private: ValueId, _scope: &mut RecipeScope<'_>) -> Generated {
        Err(Unsupported::new("its dialect cannot free a private copy"))
    }
}
