//! The data actions and waits of a procedure.

use super::{ExprId, PathId, Spot};

/// Data actions and waits: a directive, one end of a construct, or a call of the runtime API.
#[derive(Debug, Default)]
pub(crate) struct Directive {
    pub waits: Waits,
    pub queue: Queue,
    pub clauses: Vec<Clause>,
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

#[derive(Clone, Debug)]
pub(crate) struct Clause {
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
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Implicit {
    Aggregate,
    Scalar,
    Reduction,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    Enter {
        fill: Fill,
        is_structured: bool,
    },
    /// `exit data`.
    Exit {
        copies_out: bool,
        finalize: bool,
    },
    /// The end of the construct whose clause is at `entry`.
    Close {
        entry: Spot,
        copies_out: bool,
    },
    Update {
        to_host: bool,
        if_present: bool,
    },
    Attach {
        is_structured: bool,
    },
    Detach,
    UseDevice {
        if_present: bool,
    },
}

/// What an entry does about data that is absent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fill {
    Copy,
    Zero,
    Nothing,
    /// `present`.
    Fail,
    /// `no_create`.
    Skip,
}
