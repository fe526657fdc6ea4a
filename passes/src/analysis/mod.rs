//! Analyses that several passes share.

pub(crate) mod cfg;
pub(crate) mod lifetimes;
pub(crate) mod schedule;
