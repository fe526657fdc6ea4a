//! What OpenACC's `declare` needs to know about ClangIR's globals.

use accolade_ir_core::{Op, OpState, Registry};

use super::{GetGlobal, Global, ptr_type};
use crate::acc::declare::GlobalVariable;

pub(super) fn register(registry: &mut Registry) {
    registry.add_implementation::<dyn GlobalVariable>(&ClangIr);
}

struct ClangIr;

impl GlobalVariable for ClangIr {
    fn covers(&self, op: Op<'_>) -> bool {
        op.is::<Global>()
    }

    fn address(&self, global: Op<'_>) -> OpState {
        let (cx, global): (_, Global<'_>) = (global.cx(), global.cast().expect("a global that is covered"));
        OpState::new(GetGlobal::KIND)
            .attr(GetGlobal::FIELDS.symbol, cx.symbol_attr(global.sym_name()))
            .flag(GetGlobal::FIELDS.is_thread_local, global.tls_model().is_some())
            .result(ptr_type(cx, global.value_type()))
    }
}
