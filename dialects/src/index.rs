//! The conversions of the `index` dialect, which flang uses. Its other ops pass through in generic form.

use accolade_ir_core::schema::{Dialect, INTEGER_OR_INDEX, One};
use accolade_ir_core::{Registry, Traits, ops};

pub(crate) fn register(registry: &mut Registry) {
    registry.add_dialect(Dialect::new("index").ops(OPS));
}

ops! {
    /// Converts between `index` and an integer, read as signed or as unsigned.
    Cast = [SIGNED = "index.casts", UNSIGNED = "index.castu"] {
        operands { input: One = INTEGER_OR_INDEX }
        results { output: One = INTEGER_OR_INDEX }
        .traits(Traits::PURE)
        .format(" $input%attrs : %type(input) to %type(output)")
    }
}
