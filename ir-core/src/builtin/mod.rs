//! The `builtin` dialect's ops, and those of its attributes that have a syntax of their own.

mod affine;
mod elements;
mod ops;
mod resources;

pub use affine::AffineMap;
pub use elements::Elements;
pub use ops::{Module, UnrealizedConversionCast};
pub(crate) use resources::{Resources, read_resources, write_resources};

use crate::schema::{AttrKind, Dialect};
use crate::{Attr, Context, Reader, Result, Type};

pub(crate) fn dialect() -> Dialect {
    Dialect::new("builtin").ops(ops::OPS).complete()
}

/// Reads the attribute that `keyword`, which has been taken, starts; `None` if it starts none.
pub(crate) fn read_attr(r: &mut Reader<'_>, keyword: &str, ty: Option<Type>) -> Option<Result<Attr>> {
    Some(match keyword {
        "dense" => elements::read_dense(r, ty),
        "sparse" => elements::read_sparse(r, ty),
        "dense_resource" => resources::ResourceElements::read(r, ty),
        "affine_map" => r.enclosed("<", ">", AffineMap::read),
        "affine_set" => r.enclosed("<", ">", affine::AffineSet::read),
        _ => return None,
    })
}

/// The number of dimensions of an affine map; `None` for any other attribute.
pub(crate) fn affine_layout_rank(cx: &Context, attr: Attr) -> Option<usize> {
    cx.attr_as(attr).map(AffineMap::dimension_count)
}

pub(crate) fn is_identity_layout(cx: &Context, attr: Attr) -> bool {
    cx.attr_as(attr).is_some_and(AffineMap::is_identity)
}
