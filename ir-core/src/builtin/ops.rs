//! `builtin.module` and `builtin.unrealized_conversion_cast`.

use crate::schema::{Custom, Many, One, Optional, Str, SymbolName};
use crate::{Loc, Op, OpState, Reader, RegionStyle, Result, Symbols, Traits, Writer};

crate::ops! {
    /// Holds symbols. The outermost one is a [`crate::Module`]; this views its shell, or a nested one.
    Module = "builtin.module" {
        attrs { name "sym_name": Optional<SymbolName>, visibility "sym_visibility": Optional<Str> }
        regions { body: One }
        .traits(Traits::ISOLATED.union(Traits::SYMBOL_TABLE).union(Traits::NO_TERMINATOR).union(Traits::GRAPH_REGIONS))
        .format("{ $sym_name}%attributes %body")
        .customs(&[Custom::new("body", read_body, write_body)])
        .default_dialect("builtin")
        .verify(verify_module)
    }

    /// Stands for a conversion between types that a later step must remove.
    UnrealizedConversionCast = "builtin.unrealized_conversion_cast" {
        operands { inputs: Many }
        results { outputs: Many }
        .traits(Traits::PURE)
        .format("{ $inputs : %type(inputs)} to %type(outputs)%attrs")
        .verify(|op, _| op.ensure(!op.results().is_empty(), "needs a result"))
    }
}

fn read_body(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    let body = r.region(&[])?;
    if r.unit_mut().entry_block(body).is_none() {
        r.unit_mut().append_block(body, &[], Loc::UNKNOWN);
    }
    state.add_region("body", body);
    Ok(())
}

fn write_body(w: &mut Writer<'_>, op: Op<'_>) {
    w.region(op.regions()[0], RegionStyle::FULL);
}

fn verify_module(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    let block = op.unit().only_block(op.regions()[0]);
    op.ensure(block.is_some_and(|block| op.unit().arguments(block).is_empty()), "needs one block with no arguments")?;
    let plain =
        op.attrs().map(|(name, _)| name).find(|name| !name.contains('.') && op.kind().attr_slot(name).is_none());
    plain.map_or(Ok(()), |name| Err(op.error(format_args!("attribute `{name}` needs a dialect's prefix"))))
}
