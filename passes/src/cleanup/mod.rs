//! The general clean-up passes: `cse`, `symbol-dce` and `canonicalize`.

pub(crate) mod canonicalize;
pub(crate) mod cse;
mod effects;
pub(crate) mod symbol_dce;

pub(crate) use effects::erase_if_dead;
