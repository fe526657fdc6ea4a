//! The `ub` dialect's undefined value, which LLVM's clean-ups leave in FIR.

use accolade_ir_core::schema::{Dialect, One, Required};
use accolade_ir_core::{Attr, Registry, Traits, ops};

pub(crate) fn register(registry: &mut Registry) {
    registry.add_dialect(Dialect::new("ub").ops(OPS));
}

ops! {
    /// A value that no correct program depends on.
    Poison = "ub.poison" {
        results { poison: One }
        attrs { value: Required<Attr> = "#ub.poison" }
        .traits(Traits::PURE)
        .format("%attrs{ <$value>} : %type(poison)")
    }
}
