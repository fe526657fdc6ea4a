//! Analyses that several passes share.

pub(crate) mod schedule;
