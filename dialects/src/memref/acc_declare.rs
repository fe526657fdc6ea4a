//! What OpenACC's `declare` needs to know about `memref.global`.

use accolade_ir_core::{Op, OpState, Registry};

use super::{GetGlobal, Global};
use crate::acc::declare::GlobalVariable;

pub(super) fn register(registry: &mut Registry) {
    registry.add_implementation::<dyn GlobalVariable>(&MemRef);
}

struct MemRef;

impl GlobalVariable for MemRef {
    fn covers(&self, op: Op<'_>) -> bool {
        op.is::<Global>()
    }

    fn address(&self, global: Op<'_>) -> OpState {
        let global: Global<'_> = global.cast().expect("a global that is covered");
        let name = global.cx().symbol_attr(global.sym_name());
        OpState::new(GetGlobal::KIND).attr(GetGlobal::FIELDS.name, name).result(global.ty())
    }
}
