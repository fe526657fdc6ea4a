//! The commonest shape of pass.

use accolade_ir_core::{Module, Result, Unit};

use crate::{Failed, Pass, PassContext, Task};

/// A pass with no options that edits each of the units that it selects.
pub struct UnitPass {
    /// Whether the pass has work in a unit.
    pub selects: fn(&Unit) -> bool,
    /// Edits one unit. It runs on all cores, once for each unit that is selected.
    pub edit: fn(&mut Task<'_>) -> Result<()>,
}

impl Pass for UnitPass {
    fn run(&self, module: &mut Module, context: &mut PassContext) -> Result<(), Failed> {
        context.edit_units(module, self.selects, self.edit).map(drop)
    }
}
