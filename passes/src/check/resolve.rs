//! Which procedure a call runs.

use accolade_dialects::fir::mangle;
use smallvec::{SmallVec, smallvec};

use super::program::Program;
use crate::analysis::intents;
use crate::analysis::summary::{Call, Callee, Key};

/// What a call runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Resolved {
    Procedure(u32),
    Nothing,
    /// A routine of a well-known library, which only reads and writes its arguments.
    Library,
    /// Code that we do not have, and that can only reach its arguments.
    Foreign,
    /// Fortran that we do not have, and that we take to be such code.
    Assumed,
    /// Code that we do not have, which may also use module variables.
    Unknown,
}

impl Program<'_> {
    /// All that `call` may run, except through a pointer.
    pub(super) fn candidates(&self, call: &Call) -> SmallVec<[Resolved; 1]> {
        match &call.callee {
            Callee::Symbol(symbol) => smallvec![self.resolve_symbol(symbol, call.has_only_scalars)],
            Callee::Binding { name, declared, .. } => {
                self.extensions(*declared).iter().map(|&record| self.resolve_binding(record, name)).collect()
            }
            Callee::Final { types, rank, is_polymorphic } => {
                smallvec![self.resolve_final(types, *rank, *is_polymorphic)]
            }
            Callee::Indirect(_) => SmallVec::new(),
        }
    }

    pub(super) fn resolve_binding(&self, record: Key, name: &str) -> Resolved {
        let binding = self.types.get(&record).and_then(|it| it.bindings.iter().find(|binding| binding.0 == name));
        binding.map_or(Resolved::Unknown, |(_, symbol)| self.resolve_symbol(symbol, false))
    }

    pub(super) fn resolve_key(&self, key: Key) -> Resolved {
        self.by_key.get(&key).copied().flatten().map_or(Resolved::Unknown, Resolved::Procedure)
    }

    fn resolve_symbol(&self, symbol: &str, has_only_scalars: bool) -> Resolved {
        if let Some(&definition) = self.by_key.get(&Key::of(symbol)) {
            return definition.map_or(Resolved::Unknown, Resolved::Procedure);
        }
        let is_api = ["acc_", "accolade_"].iter().any(|prefix| mangle::source_name(symbol).starts_with(prefix));
        if is_api {
            Resolved::Foreign
        } else if intents::is_library(symbol) {
            Resolved::Library
        } else if !mangle::is_mangled(symbol) || mangle::is_in_intrinsic_module(symbol) {
            Resolved::Foreign
        } else {
            // A whole program lacks only others' modules, and timers and the like, which are often written in C.
            let is_alien = mangle::module(symbol).map_or(has_only_scalars, |module| !self.modules.contains(module));
            if is_alien && self.has_main { Resolved::Assumed } else { Resolved::Unknown }
        }
    }

    fn resolve_final(&self, types: &[Key], rank: usize, is_polymorphic: bool) -> Resolved {
        let Some((own, components)) = types.split_first() else { return Resolved::Nothing };
        let extensions = if is_polymorphic { self.extensions(*own) } else { &[] };
        if components.iter().chain(extensions).any(|record| record != own && self.finalizers.contains_key(record)) {
            return Resolved::Foreign;
        }
        let candidates = self.finalizers.get(own).map_or(&[][..], Vec::as_slice);
        match candidates.iter().find(|finalizer| finalizer.rank == Some(rank)) {
            Some(finalizer) => self.resolve_symbol(&finalizer.procedure, false),
            None => match candidates.iter().find(|finalizer| finalizer.rank.is_none()) {
                Some(finalizer) if rank == 0 => self.resolve_symbol(&finalizer.procedure, false),
                Some(_) => Resolved::Foreign,
                None => Resolved::Nothing,
            },
        }
    }

    /// The types that an object can have whose declared type is `record`.
    pub(super) fn extensions(&self, record: Key) -> &[Key] {
        self.extensions.get(&record).map_or(&[], Vec::as_slice)
    }
}
