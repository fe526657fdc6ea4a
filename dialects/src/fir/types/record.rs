//! Derived types, which are interned by name so that they can refer to themselves.

use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

use accolade_ir_core::Type;

/// A derived type. Two records of one name are the same type.
///
/// While a file is being read a record may have no body yet, because `!fir.type<name>` can come before the spelling
/// that gives it one. Once the file is read, a record with no body has no components.
#[derive(Debug)]
pub struct Record {
    name: Box<str>,
    body: OnceLock<RecordBody>,
}

/// What a [`Record`] holds.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct RecordBody {
    /// The length parameters.
    pub len_params: Box<[Component]>,
    /// The components, in order of storage.
    pub components: Box<[Component]>,
    /// Whether the components follow each other without padding.
    pub packed: bool,
}

/// A component or length parameter of a [`Record`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Component {
    /// Its name.
    pub name: Box<str>,
    /// Its type.
    pub ty: Type,
}

impl Record {
    /// The symbol of the global in which flang describes this type to its runtime, if flang named the type.
    pub fn descriptor_name(&self) -> Option<String> {
        crate::fir::mangle::type_descriptor(self.name())
    }

    pub(super) fn named(name: &str) -> Self {
        Self { name: name.into(), body: OnceLock::new() }
    }

    /// The mangled name, such as `_QMgridTcell`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Sets the body. Returns `false`, and changes nothing, if the record already has a different one.
    #[must_use]
    pub fn define(&self, body: RecordBody) -> bool {
        self.body.set(body).map_or_else(|body| self.body.get() == Some(&body), |()| true)
    }

    /// The components, in order of storage.
    pub fn components(&self) -> &[Component] {
        self.body.get().map_or(&[], |body| &body.components)
    }

    /// The position and type of the component of this name.
    pub fn component(&self, name: &str) -> Option<(usize, Type)> {
        let position = self.components().iter().position(|component| *component.name == *name)?;
        Some((position, self.components()[position].ty))
    }

    /// The length parameters.
    pub(crate) fn len_params(&self) -> &[Component] {
        self.body.get().map_or(&[], |body| &body.len_params)
    }

    /// Whether the components follow each other without padding.
    pub(crate) fn is_packed(&self) -> bool {
        self.body.get().is_some_and(|body| body.packed)
    }
}

impl PartialEq for Record {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Record {}

impl Hash for Record {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}
