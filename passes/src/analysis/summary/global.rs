//! What a file defines besides its procedures.

use super::Key;

/// A variable that outlives every call.
#[derive(Clone, Debug)]
pub(crate) struct Global {
    pub symbol: String,
    pub initial: Initial,
    pub declared: Option<Declared>,
    /// Whether procedures in other files can name it.
    pub is_shared: bool,
    pub is_constant: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Initial {
    /// The known values of scalars, each after the numbers of the components that lead to it.
    pub values: Vec<(Vec<u32>, i64)>,
    /// Whether a pointer in it refers to something.
    pub is_linked: bool,
}

/// What `declare` says about a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Declared {
    Copyin,
    Create,
    DeviceResident,
    Link,
    /// Only a subarray, or some members of a common block.
    Partly,
}

impl Declared {
    /// The flag of a global that is [`Declared::Partly`].
    pub(crate) const PARTLY: &str = "accolade.declared_partly";
}

/// A final procedure of a derived type.
#[derive(Clone, Debug)]
pub(crate) struct Finalizer {
    pub record: Key,
    /// The rank that it applies to, or `None` for every rank.
    pub rank: Option<usize>,
    pub procedure: String,
}

#[derive(Clone, Debug)]
pub(crate) struct DerivedType {
    pub key: Key,
    pub parent: Option<Key>,
    pub is_abstract: bool,
    /// The name of each type-bound procedure, with the symbol that it stands for.
    pub bindings: Vec<(String, String)>,
}
