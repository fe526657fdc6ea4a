//! The `builtin` dialect's ops, and those of its attributes that have a syntax of their own.

mod elements;
mod ops;

pub use elements::Elements;
pub use ops::{Module, UnrealizedConversionCast};

use crate::schema::Dialect;
use crate::{Attr, Context, Reader, Result, Type, Writer};

pub(crate) fn dialect() -> Dialect {
    Dialect::new("builtin").ops(ops::OPS).complete()
}

/// Reads the attribute that `keyword`, which has been taken, starts; `None` if it starts none.
pub(crate) fn read_attr(r: &mut Reader<'_>, keyword: &str, ty: Option<Type>) -> Option<Result<Attr>> {
    Some(match keyword {
        "dense" => elements::read_dense(r, ty),
        "sparse" => elements::read_sparse(r, ty),
        _ => return None,
    })
}

/// The number of dimensions of an affine map; `None` for any other attribute.
pub(crate) fn affine_layout_rank(_cx: &Context, _attr: Attr) -> Option<usize> {
    None
}

pub(crate) fn is_identity_layout(_cx: &Context, _attr: Attr) -> bool {
    false
}

/// Reads the `{-# ... #-}` that is next.
pub(crate) fn read_resources(r: &mut Reader<'_>) -> Result<()> {
    let text = r.bracketed_text()?;
    r.cx().resources().set(text).map_err(|_| r.error("a file can have only one resource section"))
}

/// Writes what follows the module and its aliases.
pub(crate) fn write_resources(w: &mut Writer<'_>) {
    if let Some(text) = w.cx().resources().get() {
        w.text("\n").bytes(text).text("\n");
    }
}
