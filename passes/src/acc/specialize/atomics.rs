//! Atomic ops as the plain loads and stores that suffice for one thread.

use accolade_dialects::acc::{
    AtomicCapture, AtomicRead, AtomicUpdate, AtomicWrite, Generated, PointerLikeType, Unsupported, atomic_location,
    pointer_like,
};
use accolade_ir_core::{Builder, OpId, RegionId, Result, Type, ValueId};

use crate::util::regions::{splice, unwrap_body};

/// Converts the op at the builder if it is atomic.
pub(super) fn convert(b: &mut Builder<'_>, id: OpId) -> Result<()> {
    let op = b.op(id);
    let converted = if let Some(read) = op.cast::<AtomicRead>() {
        let (from, to, ty) = (read.x(), read.v(), read.element_type());
        copy(b, from, to, ty)
    } else if let Some(write) = op.cast::<AtomicWrite>() {
        let (pointer, value) = (write.x(), write.value());
        interface(b, pointer).and_then(|interface| interface.store(b, value, pointer))
    } else if let Some(update) = op.cast::<AtomicUpdate>() {
        let (pointer, body) = (update.x(), update.body());
        modify(b, pointer, body)
    } else {
        if op.is::<AtomicCapture>() {
            unwrap_body(b, id);
        }
        return Ok(());
    };
    converted.map_err(|reason| {
        let ty = b.cx().spell_type(b.ty(atomic_location(b.op(id)).expect("it is atomic")));
        b.op(id).error(format_args!("on a `{ty}` cannot be turned into host code: {reason}"))
    })?;
    b.erase(id);
    Ok(())
}

fn interface(b: &Builder<'_>, pointer: ValueId) -> Generated<&'static dyn PointerLikeType> {
    pointer_like(b.cx(), b.ty(pointer))
        .ok_or_else(|| Unsupported::new("its dialect does not say how to load and store"))
}

fn copy(b: &mut Builder<'_>, from: ValueId, to: ValueId, ty: Type) -> Generated {
    let (source, target) = (interface(b, from)?, interface(b, to)?);
    if b.ty(from) == b.ty(to) {
        return source.copy(b, from, to, ty);
    }
    let value = source.load(b, from, ty)?;
    if target.element_type(b.cx(), b.ty(to)).is_some_and(|element| element != b.ty(value)) {
        return Err(Unsupported::new("it reads into a variable of another type"));
    }
    target.store(b, value, to)
}

fn modify(b: &mut Builder<'_>, pointer: ValueId, body: RegionId) -> Generated {
    let (interface, argument) = (interface(b, pointer)?, b.region_arguments(body)[0]);
    let ty = b.ty(argument);
    let old = interface.load(b, pointer, ty)?;
    b.replace_all_uses(argument, old);
    let new = splice(b, body)[0];
    interface.store(b, new, pointer)
}
