//! Edits that several passes make.

pub(crate) mod edit;
pub(crate) mod inline_recipe;
pub(crate) mod private_clauses;
pub(crate) mod regions;
pub(crate) mod trips;
