//! The data actions and waits of a procedure.

use super::{Action, ExprId, PathId, Spot};

/// Data actions and waits: a directive, one end of a construct, or a call of the runtime API.
#[derive(Debug, Default)]
pub(crate) struct Directive {
    /// Where it is, if it counts as a directive by itself: not for a compute construct, a call, or a construct's end.
    pub spot: Option<Spot>,
    pub waits: Waits,
    pub queue: Queue,
    pub clauses: Vec<DataAction>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum Queue {
    #[default]
    Synchronous,
    Default,
    Numbered(ExprId),
}

#[derive(Debug, Default)]
pub(crate) enum Waits {
    #[default]
    None,
    All,
    Queues(Box<[ExprId]>),
}

/// What a clause, the end of its construct, or a call of the runtime API does to one variable.
#[derive(Clone, Debug)]
pub(crate) struct DataAction {
    pub action: Action,
    pub path: Option<PathId>,
    /// The clause's keyword, or the routine's name.
    pub keyword: &'static str,
    /// The variable as the source spells it.
    pub text: String,
    /// Why the compiler added the clause, if it did.
    pub implicit: Option<Implicit>,
    pub element_bytes: Option<u64>,
    pub spot: Spot,
    /// For an [`Action::Close`], the spot of the entry that it ends.
    pub opened_at: Option<Spot>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Implicit {
    Aggregate,
    Scalar,
    Reduction,
}
