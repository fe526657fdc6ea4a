//! Analyses that several passes share. None of them edits a module.

pub(crate) mod accesses;
pub(crate) mod cfg;
pub(crate) mod clause;
pub(crate) mod concurrency;
pub(crate) mod dependence;
pub(crate) mod intents;
pub(crate) mod lifetimes;
pub(crate) mod schedule;
pub(crate) mod storage;
pub(crate) mod summary;
