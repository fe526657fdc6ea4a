//! Views over ops that play one role but differ in their fields.

use std::ops::Deref;

use accolade_ir_core::schema::{Effect, View};
use accolade_ir_core::{AsName, Name, Op, OpKind, RegionId, Type, Unit, ValueId};

use super::clauses::has_group;
use super::ops::constructs::{ParallelOrKernels, Serial};
use super::{
    CopyBack, DataClause, DataEntry, DefaultClause, FirstprivateRecipe, Modifiers, PrivateRecipe, ReductionRecipe,
    Release, Yield,
};

macro_rules! role {
    ($(#[$meta:meta])* $name:ident = $($view:ident)|+) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug)]
        pub struct $name<'a>(Op<'a>);

        impl<'a> $name<'a> {
            /// The view of `op`, if it is such an op.
            #[inline]
            pub fn of(op: Op<'a>) -> Option<Self> {
                ($(op.is::<$view>())||+).then_some(Self(op))
            }

            /// Whether `unit` may hold such an op; a quick test before a walk.
            pub fn may_be_in(unit: &Unit) -> bool {
                $(unit.may_hold::<$view>())||+
            }

            /// Such ops of `unit`, in no particular order; see [`Unit::scan`].
            pub fn scan(unit: &'a Unit) -> impl Iterator<Item = Self> {
                std::iter::empty()$(.chain(unit.scan::<$view>().map(|op| Self(*op))))+
            }
        }

        impl<'a> Deref for $name<'a> {
            type Target = Op<'a>;
            fn deref(&self) -> &Op<'a> {
                &self.0
            }
        }
    };
}

/// Accessors for a role that two views play, which both have them.
macro_rules! shared_fields {
    ($first:ident, $second:ident; $($(#[$meta:meta])* $field:ident: $ty:ty;)*) => {$(
        $(#[$meta])*
        pub fn $field(self) -> $ty {
            self.cast().map_or_else(|| self.cast().map($second::$field).expect("it plays the role"), $first::$field)
        }
    )*};
}

role! {
    /// A compute construct: `acc.parallel`, `acc.serial` or `acc.kernels`.
    Compute = ParallelOrKernels | Serial
}

role! {
    /// What a data clause does when its construct ends: `acc.copyout`, `acc.update_host`, `acc.delete` or `acc.detach`.
    DataExit = CopyBack | Release
}

role! {
    /// A private, first-private or reduction recipe.
    Recipe = PrivateRecipe | FirstprivateRecipe | ReductionRecipe
}

#[inline(always)]
fn group_or_empty(op: Op<'_>, name: Name<ValueId>) -> &[ValueId] {
    if op.kind().name().starts_with("acc.") && has_group(op, name.text()) { op.operand_group(name) } else { &[] }
}

/// The results of entry ops that a construct or directive lists as its data; none for any other op.
pub fn data_operands(op: Op<'_>) -> &[ValueId] {
    group_or_empty(op, Compute::FIELDS.data_operands)
}

/// The condition of the `if` clause of any construct or directive.
pub fn if_cond(op: Op<'_>) -> Option<ValueId> {
    group_or_empty(op, Compute::FIELDS.if_cond).first().copied()
}

/// The location that an atomic read, write or update accesses.
pub fn atomic_location(op: Op<'_>) -> Option<ValueId> {
    group_or_empty(op, super::AtomicRead::FIELDS.x).first().copied()
}

/// The nearest `default` clause on the construct or on a data construct around it.
pub fn visible_default(construct: Op<'_>) -> Option<DefaultClause> {
    let own = |op: Op<'_>| match Compute::of(op) {
        Some(compute) => compute.default_clause(),
        None => op.cast::<super::Data>()?.default_clause(),
    };
    [construct].into_iter().chain(construct.ancestors()).find_map(own)
}

impl super::Loop<'static> {
    /// The groups that have a value for each induction variable: first values, last values and steps.
    pub const CONTROL: [Name<ValueId>; 3] = [Self::FIELDS.lower_bounds, Self::FIELDS.upper_bounds, Self::FIELDS.steps];
}

impl Compute<'static> {
    /// The names of the groups and attributes. Other constructs and directives have the same for the same clauses.
    pub const FIELDS: &'static <ParallelOrKernels<'static> as View<'static>>::Fields = ParallelOrKernels::FIELDS;
    /// `acc.parallel`: every gang runs the body.
    pub const PARALLEL: OpKind = ParallelOrKernels::PARALLEL;
    /// `acc.kernels`: the compiler finds the parallelism in the body.
    pub const KERNELS: OpKind = ParallelOrKernels::KERNELS;
    /// `acc.serial`: one thread runs the body.
    pub const SERIAL: OpKind = Serial::KIND;
}

impl<'a> Compute<'a> {
    /// The innermost compute construct around `op`.
    pub fn enclosing(op: Op<'a>) -> Option<Self> {
        op.ancestors().find_map(Self::of)
    }

    shared_fields! { ParallelOrKernels, Serial;
        /// The results of its data clauses.
        data_operands: &'a [ValueId];
        /// The results of its `reduction` clauses.
        reduction_operands: &'a [ValueId];
        /// The condition of the `if` clause.
        if_cond: Option<ValueId>;
        /// The condition of the `self` clause.
        self_cond: Option<ValueId>;
        /// Whether there is a `self` clause with no condition.
        self_only: bool;
        /// The `default` clause.
        default_clause: Option<DefaultClause>;
    }
}

impl<'a> DataEntry<'a> {
    /// The entry op whose result `value` is.
    pub fn defining(unit: &'a Unit, value: ValueId) -> Option<Self> {
        unit.defining_op(value)?.cast()
    }

    /// Whether it makes a copy that is a variable of its own: `private`, `firstprivate` or `reduction`.
    pub fn is_private(self) -> bool {
        [DataEntry::PRIVATE, DataEntry::FIRSTPRIVATE, DataEntry::REDUCTION].contains(&self.kind())
    }

    /// The exit ops that take its result, in no fixed order.
    pub fn exits(self) -> impl Iterator<Item = DataExit<'a>> {
        let (unit, acc_var) = (self.unit(), self.acc_var());
        unit.uses(acc_var).filter(|used| used.index == 0).filter_map(move |used| DataExit::of(unit.op(used.op)))
    }
}

impl DataExit<'static> {
    /// `acc.copyout`.
    pub const COPYOUT: OpKind = CopyBack::COPYOUT;
    /// `acc.update_host`.
    pub const UPDATE_HOST: OpKind = CopyBack::UPDATE_HOST;
    /// `acc.delete`.
    pub const DELETE: OpKind = Release::DELETE;
    /// `acc.detach`.
    pub const DETACH: OpKind = Release::DETACH;
}

impl<'a> DataExit<'a> {
    shared_fields! { CopyBack, Release;
        /// The device's variable: the result of an entry op.
        acc_var: ValueId;
        /// The section.
        bounds: &'a [ValueId];
        /// The clause in the source.
        clause: DataClause;
        /// Whether it changes the structured reference counter, and not the dynamic one.
        structured: bool;
        /// Whether the compiler added the clause.
        implicit: bool;
        /// The clause's modifiers.
        modifiers: Modifiers;
        /// The variable as the source spells it.
        var_name: Option<&'a str>;
    }

    /// The host's variable, if the op writes to it.
    pub fn var(self) -> Option<ValueId> {
        self.cast::<CopyBack>().map(CopyBack::var)
    }

    /// The entry op whose result it takes.
    pub fn entry(self) -> Option<DataEntry<'a>> {
        DataEntry::defining(self.unit(), self.acc_var())
    }
}

impl Recipe<'_> {
    /// The type of the variables that it takes.
    pub fn var_type(self) -> Type {
        self.attr(PrivateRecipe::FIELDS.ty).and_then(|ty| self.cx().as_type(ty)).expect("a recipe has a type")
    }

    /// The region that makes a copy.
    pub fn init(self) -> RegionId {
        self.regions()[0]
    }

    /// The value in `init` that is the copy: what it yields. clang's yields nothing, and its copy is the first variable
    /// of the recipe's type that it allocates.
    pub fn copy_in_init(self) -> Option<ValueId> {
        let unit = self.unit();
        let ends = unit.blocks(self.init()).filter_map(|block| unit.terminator(block));
        let yielded = ends.filter(|end| end.is::<Yield>()).find_map(|end| end.operands().first().copied());
        yielded.or_else(|| {
            let effects = unit.ops(unit.entry_block(self.init())?).filter_map(Op::effects).flatten();
            let mut allocated = effects.filter_map(|(effect, value)| value.filter(|_| effect == Effect::Allocate));
            allocated.find(|&value| unit.ty(value) == self.var_type())
        })
    }

    /// The region that frees a copy, unless it is empty.
    pub fn destroy(self) -> Option<RegionId> {
        self.regions().last().copied().filter(|&region| self.unit().entry_block(region).is_some())
    }
}
