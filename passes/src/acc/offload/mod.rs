//! The passes that get what device code needs onto the device: its functions, its globals and its constants.

pub(crate) mod implicit_declare;
pub(crate) mod implicit_routine;
pub(crate) mod live_ins;

use accolade_dialects::acc::{Compute, DeclareAttr, RoutineInfo};
use accolade_ir_core::schema::{AddressOf, Global};
use accolade_ir_core::{Op, Traits};

/// The compute constructs in `root` that no other holds, in order.
fn outermost_constructs(root: Op<'_>) -> impl Iterator<Item = Compute<'_>> {
    let mut walk = root.walk();
    std::iter::from_fn(move || {
        let construct = walk.find_map(Compute::of)?;
        walk.skip_regions();
        Some(construct)
    })
}

/// The symbol whose address `op` yields.
fn addressed_symbol(op: Op<'_>) -> Option<&str> {
    Some((op.interface::<AddressOf>()?.symbol)(op))
}

fn is_constant(global: Op<'_>) -> bool {
    global.interface::<Global>().is_some_and(|interface| (interface.is_constant)(global))
}

/// Whether the device has its own version of the function or global `definition`.
fn is_on_device(definition: Op<'_>) -> bool {
    if !definition.has(Traits::FUNCTION) {
        return DeclareAttr::of(definition).is_some();
    }
    let has_body = definition.regions().iter().any(|&body| definition.unit().entry_block(body).is_some());
    let is_intrinsic = !has_body && definition.symbol_name().is_some_and(|name| name.starts_with("llvm."));
    is_intrinsic || RoutineInfo::of(definition).is_some()
}
