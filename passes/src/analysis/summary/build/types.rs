//! Derived types: their components, their extensions, and which of them an object has.

use accolade_dialects::fir;
use accolade_ir_core::{Context, Symbols, Type, ValueId};

use super::Summarizer;
use crate::analysis::summary::{Expr, ExprId, Key, Path, PathId};

/// No real type has more ancestors.
const LONGEST_ANCESTRY: usize = 32;

/// The derived type of the elements of a variable.
pub(super) fn key_of(cx: &Context, ty: Type) -> Option<Key> {
    fir::as_record(cx, fir::scalar_type(cx, ty)).map(|record| Key::of(record.name()))
}

/// The number of the component `name`, or `None` for the parent component. An extension's own components are numbered
/// on from its parent's, so each has the same number whichever type it is reached through.
pub(super) fn component_number(cx: &Context, symbols: &Symbols<'_>, record: Type, name: &str) -> Option<Option<u32>> {
    let (index, _) = fir::as_record(cx, record)?.component(name)?;
    let ancestors = || ancestors(cx, symbols, record);
    let inherited: usize = ancestors().filter_map(|ty| fir::as_record(cx, ty)).map(|it| it.components().len()).sum();
    Some((index > 0 || ancestors().next().is_none()).then_some((inherited + index) as u32))
}

fn ancestors(cx: &Context, symbols: &Symbols<'_>, record: Type) -> impl Iterator<Item = Type> {
    let parent = |ty: &Type| fir::TypeInfo::of(cx, symbols, *ty)?.parent_type();
    std::iter::successors(parent(&record), parent).take(LONGEST_ANCESTRY)
}

pub(super) fn extends(cx: &Context, symbols: &Symbols<'_>, record: Type, ancestor: Type) -> bool {
    record != ancestor && ancestors(cx, symbols, record).any(|it| it == ancestor)
}

impl Summarizer<'_> {
    /// The type that a value had before it was put in a descriptor.
    pub(super) fn actual_type(&self, value: ValueId) -> Type {
        let op = self.origin(value);
        let boxed = op.and_then(|op| op.cast().map(fir::Rebox::source).or(op.cast().map(fir::Embox::address)));
        self.original_type(boxed.unwrap_or(value))
    }

    /// The path of `value`, with its dynamic type if it has only now become polymorphic.
    pub(super) fn typed_path(&mut self, value: ValueId) -> Option<PathId> {
        if fir::is_polymorphic(self.cx, self.unit.ty(value)) { self.typed_target(value) } else { self.path(value) }
    }

    /// The path of `value`, with its type unless that is polymorphic.
    pub(super) fn typed_target(&mut self, value: ValueId) -> Option<PathId> {
        let (base, actual) = (self.path(value)?, self.actual_type(value));
        let record = key_of(self.cx, actual).filter(|_| !fir::is_polymorphic(self.cx, actual));
        Some(record.map_or(base, |record| self.add_path(Path::As { base, record })))
    }

    pub(super) fn dynamic_type(&mut self, value: ValueId) -> ExprId {
        let actual = self.actual_type(value);
        let expr = match key_of(self.cx, actual).filter(|_| !fir::is_polymorphic(self.cx, actual)) {
            Some(record) => Expr::Constant(record.0),
            None => self.data_path(value).map_or(Expr::Unknown, Expr::TypeOf),
        };
        self.add_expr(expr)
    }
}
