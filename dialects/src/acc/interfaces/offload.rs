//! What moving code to a device needs to know about the ops of a source dialect.

use accolade_ir_core::Op;

/// Facts about ops that their declarations do not give. Every implementation is asked about every op.
pub trait OffloadOps: Sync {
    /// Visits the name of each global that `op` may need when it runs although it does not name it, such as the
    /// description of a type. A name that the module does not define is ignored.
    fn implied_globals(&self, _op: Op<'_>, _visit: &mut dyn FnMut(&str)) {}

    /// Whether device code should run `op` again rather than be passed its results, as it must when they exist only at
    /// compile time. Such an op must have no effects.
    fn is_recomputable(&self, _op: Op<'_>) -> bool {
        false
    }
}
