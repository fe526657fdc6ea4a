//! The set of dialects that a context knows.

use std::any::{Any, TypeId};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::{OpDef, OpKind};
use crate::{Attr, Reader, Result, Type};

/// Reads what follows the mnemonic of a type.
pub type ReadType = fn(&mut Reader<'_>) -> Result<Type>;
/// Reads what follows the mnemonic of an attribute.
pub type ReadAttr = fn(&mut Reader<'_>) -> Result<Attr>;

/// The ops, types and attributes that share a name prefix.
#[derive(Clone)]
pub struct Dialect {
    pub(crate) name: &'static str,
    pub(crate) is_complete: bool,
    pub(crate) is_unsettled: bool,
    pub(crate) ops: Vec<OpKind>,
    pub(crate) types: Vec<(&'static str, ReadType)>,
    pub(crate) attrs: Vec<(&'static str, ReadAttr)>,
}

impl Dialect {
    /// A dialect with nothing in it. Whatever it does not declare passes through in generic form.
    pub fn new(name: &'static str) -> Self {
        Self { name, is_complete: false, is_unsettled: false, ops: Vec::new(), types: Vec::new(), attrs: Vec::new() }
    }

    /// Says that the dialect's syntax differs from one release of LLVM to the next, which its errors then mention.
    #[must_use]
    pub fn unsettled(mut self) -> Self {
        self.is_unsettled = true;
        self
    }

    /// Makes it an error to use a type or attribute that the dialect does not declare. An op that it does not declare
    /// still passes through in generic form.
    #[must_use]
    pub fn complete(mut self) -> Self {
        self.is_complete = true;
        self
    }

    /// Adds the `OPS` of one [`ops!`](crate::ops) invocation.
    #[must_use]
    pub fn ops(mut self, ops: &[&'static [OpDef]]) -> Self {
        self.ops.extend(ops.iter().copied().flatten().map(OpKind::new));
        self
    }

    /// Adds types by mnemonic. A reader serves both `!dialect.mnemonic...` and `!dialect<mnemonic ...>`.
    #[must_use]
    pub fn types(mut self, types: &[(&'static str, ReadType)]) -> Self {
        self.types.extend(types);
        self
    }

    /// Adds attributes by mnemonic. A reader serves both `#dialect.mnemonic...` and `#dialect<mnemonic ...>`.
    #[must_use]
    pub fn attrs(mut self, attrs: &[(&'static str, ReadAttr)]) -> Self {
        self.attrs.extend(attrs);
        self
    }
}

/// Dialects, and implementations of interfaces that are not tied to one op. Cloning is cheap.
#[derive(Clone)]
pub struct Registry(Arc<Tables>);

#[derive(Clone, Default)]
struct Tables {
    dialects: Vec<Dialect>,
    ops: HashMap<&'static [u8], OpKind>,
    kind_id_limit: usize,
    is_recall_off: bool,
    /// The ops whose hand-written syntax is known to depend only on their parts.
    vouched: HashSet<OpKind>,
    /// Each value is a `Vec<&'static I>`, under the id of `I`.
    implementations: Vec<(TypeId, Arc<dyn Any + Send + Sync>)>,
}

impl Registry {
    /// A registry that knows only `builtin`.
    pub fn new() -> Self {
        let mut registry = Self(Arc::default());
        registry.add_dialect(crate::builtin::dialect()).vouch_for_syntax();
        registry
    }

    /// Adds a dialect, or adds to the dialect of the same name.
    pub fn add_dialect(&mut self, dialect: Dialect) -> &mut Self {
        let tables = Arc::make_mut(&mut self.0);
        for &kind in &dialect.ops {
            tables.ops.insert(kind.name().as_bytes(), kind);
            tables.kind_id_limit = tables.kind_id_limit.max(kind.derived().id + 1);
        }
        match tables.dialects.iter_mut().find(|known| known.name == dialect.name) {
            Some(known) => {
                known.ops.extend(dialect.ops);
                known.types.extend(dialect.types);
                known.attrs.extend(dialect.attrs);
            }
            None => tables.dialects.push(dialect),
        }
        self
    }

    /// Adds an implementation of the interface `I`, usually a `dyn Trait` over types. Later ones are listed first.
    pub fn add_implementation<I: ?Sized + Sync + 'static>(&mut self, implementation: &'static I) -> &mut Self {
        let all: Vec<&'static I> = [&[implementation], self.implementations::<I>()].concat();
        let implementations = &mut Arc::make_mut(&mut self.0).implementations;
        implementations.retain(|(interface, _)| *interface != TypeId::of::<I>());
        implementations.push((TypeId::of::<I>(), Arc::new(all)));
        self
    }

    /// The implementations of the interface `I`.
    #[inline]
    pub fn implementations<I: ?Sized + Sync + 'static>(&self) -> &[&'static I] {
        let entry = self.0.implementations.iter().find(|(interface, _)| *interface == TypeId::of::<I>());
        entry.and_then(|(_, all)| all.downcast_ref::<Vec<&'static I>>()).map_or(&[], Vec::as_slice)
    }

    /// The op of this name.
    #[inline]
    pub fn op(&self, name: impl AsRef<[u8]>) -> Option<OpKind> {
        self.0.ops.get(name.as_ref()).copied()
    }

    /// Every op, in the order of registration.
    pub fn ops(&self) -> impl Iterator<Item = OpKind> {
        self.0.dialects.iter().flat_map(|dialect| dialect.ops.iter().copied())
    }

    /// Compiles every op's format now instead of on first use, for a dialect's tests.
    ///
    /// # Panics
    /// If a format is malformed.
    pub fn check_formats(&self) {
        self.ops().for_each(|kind| _ = kind.format());
    }

    /// Turns off every cache of the reader, the verifier and the writer, to test that they change nothing.
    #[doc(hidden)]
    #[must_use]
    pub fn without_recall(mut self) -> Self {
        Arc::make_mut(&mut self.0).is_recall_off = true;
        self
    }

    /// Promises that the hand-written syntax of each op so far looks at no other op, or else calls
    /// [`Writer::looks_further`](crate::Writer::looks_further). It is then run once for ops that are alike.
    #[doc(hidden)]
    pub fn vouch_for_syntax(&mut self) {
        Arc::make_mut(&mut self.0).vouched = self.ops().collect();
    }

    #[inline]
    pub(crate) fn recalls(&self) -> bool {
        !self.0.is_recall_off
    }

    /// Whether the text of one op of this kind may serve for another with the same parts.
    pub(crate) fn recalls_syntax(&self, kind: OpKind) -> bool {
        let is_declared = kind.spec().customs.is_empty() && kind.spec().infer.is_none();
        self.recalls() && (is_declared || self.0.vouched.contains(&kind))
    }

    pub(crate) fn dialect(&self, name: &[u8]) -> Option<&Dialect> {
        self.0.dialects.iter().find(|dialect| dialect.name.as_bytes() == name)
    }

    /// The dialect that the name of an op starts with.
    pub(crate) fn dialect_of(&self, op: &str) -> Option<&Dialect> {
        self.dialect(op.split_once('.')?.0.as_bytes())
    }

    pub(crate) fn dialects(&self) -> &[Dialect] {
        &self.0.dialects
    }

    pub(crate) fn kind_id_limit(&self) -> usize {
        self.0.kind_id_limit
    }
}

impl Default for Registry {
    fn default() -> Self {
        Self::new()
    }
}
