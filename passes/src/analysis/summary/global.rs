//! What a file defines besides its procedures.

/// A variable that outlives every call.
#[derive(Clone, Debug)]
pub(crate) struct Global {
    pub symbol: String,
    pub initial: Initial,
    pub declared: Option<Declared>,
    /// Whether procedures in other files can name it.
    pub is_shared: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Initial {
    /// The integer or logical value of the whole, or of the component at an index.
    pub values: Vec<(Option<u32>, i64)>,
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
    pub record: String,
    /// The rank that it applies to, or `None` for every rank.
    pub rank: Option<usize>,
    pub procedure: String,
}
