//! One folder for each subcommand.

pub(crate) mod check;
pub(crate) mod explain;
pub(crate) mod fc;
pub(crate) mod opt;
