//! The two ops that give memory a Fortran name, as one.

use accolade_ir_core::{Op, Unit, ValueId};

use crate::fir::{self, FirType, VariableFlags};
use crate::hlfir;

/// A `fir.declare` or an `hlfir.declare`.
#[derive(Clone, Copy)]
pub enum Declaration<'a> {
    /// An `hlfir.declare`.
    High(hlfir::Declare<'a>),
    /// A `fir.declare`.
    Low(fir::Declare<'a>),
}

macro_rules! from_either {
    ($($(#[$meta:meta])* $name:ident: $ty:ty,)*) => {$(
        $(#[$meta])*
        pub fn $name(self) -> $ty {
            match self {
                Self::High(op) => op.$name(),
                Self::Low(op) => op.$name(),
            }
        }
    )*};
}

impl<'a> Declaration<'a> {
    from_either! {
        /// Its bounds.
    shape: Option<ValueId>,
        /// Its lengths.
    type_params: &'a [ValueId],
        /// The common block or equivalence set that holds the variable.
        storage: Option<ValueId>,
        /// Its mangled name.
    uniq_name: &'a str,
        /// The result that carries its bounds and lengths.
        variable: ValueId,
        /// The call of its procedure, if it is a dummy argument.
        dummy_scope: Option<ValueId>,
        /// Its attributes.
    flags: Option<VariableFlags>,
    }

    /// The declaration that `op` is.
    #[inline]
    pub fn of(op: Op<'a>) -> Option<Self> {
        op.cast().map(Self::High).or_else(|| op.cast().map(Self::Low))
    }

    /// What it is declared on.
    pub fn memory(self) -> ValueId {
        match self {
            Self::High(op) => op.memref(),
            Self::Low(op) => op.memory(),
        }
    }

    /// Whether the variable has an attribute.
    pub fn has(self, flag: VariableFlags) -> bool {
        self.flags().is_some_and(|flags| flags.contains(flag))
    }

    /// Whether it is in an `equivalence`. flang gives such a variable this type, which no other has.
    pub fn is_equivalenced(self) -> bool {
        let op = match self {
            Self::High(op) => *op,
            Self::Low(op) => *op,
        };
        matches!(FirType::of(op.cx(), op.ty(self.memory())), Some(FirType::Ptr(_)))
    }

    /// The declaration that `var` is a result of.
    pub fn defining(unit: &'a Unit, var: ValueId) -> Option<Self> {
        Self::of(unit.defining_op(var)?)
    }
}

/// The lower bound and the extent of one dimension, as far as the op that makes `shape` tells them.
pub fn shape_dimension(unit: &Unit, shape: ValueId, dimension: usize) -> [Option<ValueId>; 2] {
    let at = |values: Option<&[ValueId]>, position: usize| values?.get(position).copied();
    let pairs = unit.defining(shape).map(fir::ShapeShift::pairs);
    let lower = at(pairs, 2 * dimension).or(at(unit.defining(shape).map(fir::Shift::lower_bounds), dimension));
    [lower, at(pairs, 2 * dimension + 1).or(at(unit.defining(shape).map(fir::Shape::extents), dimension))]
}
