//! What all units of one module share.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use crate::builtin::Resources;
use crate::intern::Interner;
use crate::text::read::Reader;
use crate::text::recall::Form;
use crate::{Attr, AttrData, OpKind, Registry, Result, Source, TypeData};

/// The dialects, the source text and the interned types and attributes of one module.
///
/// Cloning gives another handle to the same context, and every method may be called from many threads. A context
/// belongs to one file, because two files can define the same record name differently.
#[derive(Clone)]
pub struct Context(Arc<Shared>);

struct Shared {
    registry: Registry,
    source: Source,
    types: Interner<TypeData>,
    attrs: Interner<AttrData>,
    /// For each op kind, the default of each declared attribute.
    defaults: Box<[OnceLock<Defaults>]>,
    /// Whether anything interned so far is written through an alias. Without any, the writer skips a walk.
    has_aliases: AtomicBool,
    forms: AtomicU32,
    /// The `{-# ... #-}` sections of the source.
    resources: Mutex<Resources>,
}

/// Pairs of an attribute's slot and its default.
type Defaults = Box<[(usize, Attr)]>;

impl Context {
    /// An empty context that knows the dialects of `registry`.
    pub fn new(registry: &Registry) -> Self {
        Self::for_source(registry, Source::new("<built>", ""))
    }

    pub(crate) fn for_source(registry: &Registry, source: Source) -> Self {
        let cx = Self(Arc::new(Shared {
            registry: registry.clone(),
            source,
            types: Interner::new(),
            attrs: Interner::new(),
            defaults: (0..registry.kind_id_limit()).map(|_| OnceLock::new()).collect(),
            has_aliases: AtomicBool::new(false),
            forms: AtomicU32::new(0),
            resources: Mutex::default(),
        }));
        cx.intern_constant_types();
        cx.intern_constant_attrs();
        cx
    }

    /// The dialects that this context knows.
    #[inline]
    pub fn registry(&self) -> &Registry {
        &self.0.registry
    }

    /// The text that the module was read from.
    pub fn source(&self) -> &Source {
        &self.0.source
    }

    /// Reads one type.
    pub fn parse_type(&self, text: &str) -> Result<crate::Type> {
        Reader::read_fragment(self, text, |reader| reader.ty())
    }

    /// Reads one attribute.
    pub fn parse_attr(&self, text: &str) -> Result<Attr> {
        Reader::read_fragment(self, text, |reader| reader.attr())
    }

    #[inline]
    pub(crate) fn types(&self) -> &Interner<TypeData> {
        &self.0.types
    }

    #[inline]
    pub(crate) fn attrs(&self) -> &Interner<AttrData> {
        &self.0.attrs
    }

    #[inline]
    pub(crate) fn defaults(&self, kind: OpKind) -> &[(usize, Attr)] {
        let derived = kind.derived();
        if !derived.has_defaults {
            return &[];
        }
        let Some(defaults) = self.0.defaults.get(derived.id) else {
            panic!("the dialect of `{}` is not in this context's registry", kind.name())
        };
        defaults.get_or_init(|| {
            let parse = |text| self.parse_attr(text).unwrap_or_else(|e| panic!("a default of `{}`: {e}", kind.name()));
            let slots = 0..kind.spec().attrs.len();
            slots.filter_map(|slot| Some((slot, parse(kind.spec().default_text(slot)?)))).collect()
        })
    }

    pub(crate) fn new_form(&self) -> Form {
        Form::new(self.0.forms.fetch_add(1, Ordering::Relaxed))
    }

    /// How many forms have been issued.
    pub(crate) fn form_count(&self) -> usize {
        self.0.forms.load(Ordering::Relaxed) as usize
    }

    pub(crate) fn note_alias(&self) {
        self.0.has_aliases.store(true, Ordering::Relaxed);
    }

    pub(crate) fn has_aliases(&self) -> bool {
        self.0.has_aliases.load(Ordering::Relaxed)
    }

    pub(crate) fn resources(&self) -> &Mutex<Resources> {
        &self.0.resources
    }
}
