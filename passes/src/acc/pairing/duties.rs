//! What each op of a function starts, needs or ends.

use std::ops::Range;

use accolade_dialects::acc::declare::Hook;
use accolade_dialects::acc::{
    self, DataClause, DataEntry, DataExit, DeclareEnter, DeclareExit, ExitData, GlobalAction, Update,
};
use accolade_ir_core::{Op, OpId, Unit, ValueId};
use foldhash::{HashMap, HashMapExt};

use crate::analysis::cfg::{Cfg, NodeId};
use crate::util::is_any;

/// What must follow an op exactly once.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Awaited {
    /// The exit op of an entry op.
    ExitOp,
    /// The `exit_data`, `update` or `declare_exit` of a `getdeviceptr`.
    Directive,
    /// The `declare_exit` of a `declare_enter`.
    DeclareExit,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Transition {
    Open,
    /// Needs the duty to be open.
    Use,
    Close,
}

#[derive(Clone, Copy)]
pub(super) struct DutyEvent {
    pub duty: usize,
    pub action: Transition,
    pub op: OpId,
}

/// The duties of one function, and the events of each node of its graph.
pub(super) struct Duties<'a> {
    pub unit: &'a Unit,
    /// The op that opens each duty, and what it awaits.
    pub all: Vec<(Op<'a>, Awaited)>,
    events: Vec<DutyEvent>,
    node_events: Vec<Range<usize>>,
    ids: HashMap<(ValueId, Awaited), Option<usize>>,
    owner: Owner,
}

/// What a function is excused from.
#[derive(Clone, Copy, Default)]
struct Owner {
    leaves_open: bool,
    only_refreshes: bool,
}

impl Owner {
    fn of(function: Op<'_>) -> Self {
        Self { leaves_open: leaves_open(function), only_refreshes: Hook::of(function) == Some(Hook::PostDealloc) }
    }
}

#[inline]
pub(super) fn takes_part(op: Op<'_>) -> bool {
    op.is::<DataEntry>() || DataExit::of(op).is_some() || op.is::<DeclareExit>() || !acc::data_operands(op).is_empty()
}

/// Whether it is left to another function to end the lifetimes that `function` starts.
pub(crate) fn leaves_open(function: Op<'_>) -> bool {
    function.kind() == GlobalAction::CTOR || Hook::of(function) == Some(Hook::PostAlloc)
}

impl<'a> Duties<'a> {
    pub(super) fn new(unit: &'a Unit, cfg: &Cfg, owner: Option<Op<'a>>) -> Self {
        let steps = cfg.step_count();
        let mut duties = Self {
            unit,
            all: Vec::with_capacity(steps),
            events: Vec::with_capacity(2 * steps),
            node_events: Vec::with_capacity(cfg.node_count()),
            ids: HashMap::with_capacity(steps),
            owner: owner.map_or_else(Owner::default, Owner::of),
        };
        for node in 0..cfg.node_count() {
            let start = duties.events.len();
            cfg.steps(node).iter().for_each(|&op| duties.add_events(unit.op(op)));
            duties.node_events.push(start..duties.events.len());
        }
        duties
    }

    pub(super) fn events(&self, node: NodeId) -> &[DutyEvent] {
        &self.events[self.node_events[node].clone()]
    }

    fn add_events(&mut self, op: Op<'_>) {
        if op.is::<DataEntry>() {
            self.add(op, Transition::Open, op.result(), Awaited::Directive);
            self.add(op, Transition::Open, op.result(), Awaited::ExitOp);
        } else if let Some(exit) = DataExit::of(op) {
            self.add(op, Transition::Close, exit.acc_var(), Awaited::ExitOp);
        } else if let Some(enter) = op.cast::<DeclareEnter>() {
            self.add(op, Transition::Open, enter.token(), Awaited::DeclareExit);
        } else if let Some(token) = op.cast::<DeclareExit>().and_then(DeclareExit::token) {
            self.add(op, Transition::Close, token, Awaited::DeclareExit);
        }
        let is_directive = is_any!(op, ExitData | Update | DeclareExit);
        for &acc_var in acc::data_operands(op) {
            self.add(op, Transition::Use, acc_var, Awaited::ExitOp);
            if is_directive {
                self.add(op, Transition::Close, acc_var, Awaited::Directive);
            }
        }
    }

    fn add(&mut self, op: Op<'_>, action: Transition, value: ValueId, awaited: Awaited) {
        let duty = *self.ids.entry((value, awaited)).or_insert_with(|| {
            let opener = self.unit.defining_op(value).filter(|&opener| awaits(opener, awaited, self.owner))?;
            self.all.push((opener, awaited));
            Some(self.all.len() - 1)
        });
        self.events.extend(duty.map(|duty| DutyEvent { duty, action, op: op.id() }));
    }
}

fn awaits(opener: Op<'_>, awaited: Awaited, owner: Owner) -> bool {
    let Some(entry) = opener.cast::<DataEntry>() else {
        return awaited == Awaited::DeclareExit && opener.is::<DeclareEnter>() && !owner.leaves_open;
    };
    let is_look_up = entry.kind() == DataEntry::GETDEVICEPTR;
    let has_exit = || entry.exits().next().is_some();
    match awaited {
        Awaited::DeclareExit => false,
        Awaited::Directive => is_look_up,
        Awaited::ExitOp if is_look_up => {
            has_exit()
                || (!owner.only_refreshes && (entry.exit_op().is_some() || entry.clause() == DataClause::Getdeviceptr))
        }
        Awaited::ExitOp => entry.exit_op().is_some() && ((entry.structured() && !owner.leaves_open) || has_exit()),
    }
}
