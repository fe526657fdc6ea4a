//! Edits that several passes make.

pub(crate) mod edit;
pub(crate) mod inline_recipe;
pub(crate) mod private_clauses;
pub(crate) mod regions;
pub(crate) mod routines;
pub(crate) mod trips;

/// Whether an op is of any of the kinds or families of some views.
macro_rules! is_any {
    ($op:expr, $($($view:ident)::+)|+) => { $($op.is::<$($view)::+>())||+ };
}
pub(crate) use is_any;
