//! OpenACC directives. The end of a construct is derived from its entry clauses.

use accolade_dialects::acc::{self, DataClause, DataEntry};
use accolade_dialects::dlti::DataLayout;
use accolade_dialects::fir;
use accolade_ir_core::{Op, Type, ValueId};
use foldhash::{HashMap, HashSet};

use super::Summarizer;
use crate::analysis::clause;
use crate::analysis::concurrency::has_free_gangs;
use crate::analysis::summary::{
    Action, Argument, DataAction, Directive, Effect, Event, Expr, ExprId, Fill, Implicit, Kernel, Operator, Path,
    PathId, Queue, Spot, Subscript, Waits, Written, for_each_event,
};
use crate::util::is_any;
use crate::util::private_clauses::private_clauses;

fn passes_device_address(events: &[Event]) -> bool {
    let mut found = false;
    for_each_event(events, &mut |event| {
        found |=
            matches!(event, Event::Call(call) if call.arguments.iter().any(|it| matches!(it, Argument::Device(_))));
    });
    found
}

impl<'a> Summarizer<'a> {
    pub(super) fn directive(&mut self, op: Op<'a>) -> bool {
        if let Some(entry) = op.cast::<DataEntry>() {
            self.capture(entry);
        } else if acc::Compute::of(op).is_some() || is_any!(op, acc::Data | acc::HostData | acc::Declare) {
            self.construct(op);
        } else if is_any!(op, acc::EnterData | acc::ExitData | acc::Update | acc::Wait) {
            let (condition, directive) = (acc::if_cond(op).map(|it| self.expr(it)), self.opening(op));
            self.emit_if(op, condition, Event::Directive(directive));
        } else if op.is::<acc::DeclareEnter>() {
            let directive = self.opening(op);
            self.declares.insert(op.result(), directive.clauses.clone());
            self.events.push(Event::Directive(directive));
        } else if let Some(exit) = op.cast::<acc::DeclareExit>() {
            let entries = exit.token().and_then(|token| self.declares.get(token)).cloned().unwrap_or_default();
            let clauses = self.closing_clauses(op, &entries);
            self.events.push(Event::Directive(Directive { clauses, ..Directive::default() }));
        } else if let Some(set) = op.cast::<acc::Set>() {
            self.set(set);
        } else if op.is::<acc::InitOrShutdown>() {
            let spot = self.spot(op);
            self.emit(Effect::SwitchDevice(spot));
        } else {
            return false;
        }
        true
    }

    pub(super) fn emit_if(&mut self, op: Op<'a>, condition: Option<ExprId>, event: Event) {
        let event = match condition {
            Some(condition) => Event::If { condition, then: vec![event], otherwise: Vec::new(), spot: self.spot(op) },
            None => event,
        };
        self.events.push(event);
    }

    fn set(&mut self, set: acc::Set<'a>) {
        let condition = set.if_cond().map(|it| self.expr(it));
        if set.device_num().is_some() || set.device_type().is_some() {
            let spot = self.spot(*set);
            self.emit_if(*set, condition, Event::Effect(Effect::SwitchDevice(spot)));
        }
        if let Some(queue) = set.default_async().map(|it| self.expr(it)) {
            self.emit_if(*set, condition, Event::Effect(Effect::SetDefaultQueue(queue)));
        }
    }

    fn capture(&mut self, entry: DataEntry<'a>) {
        if entry.clause() == DataClause::Firstprivate
            && let Some(from) = self.path(entry.var())
            && let Some(to) = self.path(entry.acc_var()).and_then(|path| self.as_variable(path))
        {
            self.emit(Effect::Capture { from, to, is_implicit: entry.implicit() });
        }
    }

    fn construct(&mut self, op: Op<'a>) {
        let condition = self.construct_condition(op);
        let mut opening = self.opening(op);
        let (statement, end) =
            (opening.spot, op.next().filter(|&next| acc::DataExit::of(next).is_some()).unwrap_or(op));
        let clauses = self.within(statement, |this| this.closing_clauses(end, &opening.clauses));
        let (queue, kernel) = (opening.queue, opening.spot.take_if(|_| acc::Compute::of(op).is_some()));
        let lent: Vec<_> = opening.clauses.iter().filter_map(|clause| clause.path).collect();
        self.emit_if(op, condition, Event::Directive(opening));
        let mut body = self.within(kernel, |this| this.collect(|this| this.region(op.body())));
        if let Some(spot) = kernel {
            let discards = self.discards(op, &body);
            let has_free_gangs = acc::Compute::of(op).is_some_and(|construct| has_free_gangs(construct, self.target));
            let (privates, reductions) = self.private_copies(op);
            self.events.push(Event::Kernel(Kernel {
                condition,
                queue,
                has_free_gangs,
                privates,
                reductions,
                body,
                spot,
            }));
            self.events.extend(discards.into_iter().map(Event::Effect));
        } else {
            // Addresses that go to no call are kept for later, and anything may be done with them.
            if op.is::<acc::HostData>() && !passes_device_address(&body) {
                lent.into_iter().for_each(|path| self.emit(Effect::Clobber(path)));
            }
            self.events.append(&mut body);
        }
        self.events.push(Event::Directive(Directive { queue, clauses, ..Directive::default() }));
    }

    /// The copies that a construct or loop makes, each with whether it is implicit, and the variables that it reduces.
    pub(super) fn private_copies(&mut self, holder: Op<'a>) -> (Vec<(PathId, bool)>, Vec<PathId>) {
        let (mut privates, mut reductions) = (Vec::new(), Vec::new());
        for clause in private_clauses(holder) {
            if clause.kind() == DataEntry::REDUCTION {
                reductions.extend(self.data_path(clause.var()));
            } else {
                privates.extend(self.path(clause.acc_var()).map(|path| (path, clause.implicit())));
            }
        }
        (privates, reductions)
    }

    /// Makes the spots of `build` a part of `statement`.
    fn within<T>(&mut self, statement: Option<Spot>, build: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.statement, statement);
        let result = build(self);
        self.statement = outer;
        result
    }

    /// The implicit copies of scalars that `body` assigns and never uses. Their values were meant for the host.
    fn discards(&mut self, construct: Op<'a>, body: &[Event]) -> Vec<Effect> {
        let (mut written, mut used) = (HashMap::default(), HashSet::default());
        for_each_event(body, &mut |event| match event {
            Event::Effect(Effect::Write { path, spot, .. }) => _ = written.entry(*path).or_insert(*spot),
            Event::Effect(Effect::Read { path, .. } | Effect::Clobber(path) | Effect::Escape(path)) => {
                _ = used.insert(*path)
            }
            Event::Call(call) => used.extend(call.arguments.iter().filter_map(|argument| argument.path())),
            Event::Loop(repeated) => used.extend(repeated.counter.map(|counter| counter.index)),
            _ => {}
        });
        let unit = self.unit;
        let entries = construct.operands().iter().filter_map(|&operand| DataEntry::defining(unit, operand));
        let discard = |entry: DataEntry<'a>| {
            let copy = self.path(entry.acc_var()).filter(|copy| !used.contains(copy))?;
            Some(Effect::Discard { spot: *written.get(&copy)?, variable: self.path(entry.var())? })
        };
        entries
            .filter(|entry| entry.implicit() && entry.clause() == DataClause::Firstprivate)
            .filter_map(discard)
            .collect()
    }

    /// Whether the construct acts on the device, evaluated once.
    fn construct_condition(&mut self, op: Op<'a>) -> Option<ExprId> {
        let on_host = acc::Compute::of(op).and_then(|compute| match compute.self_cond() {
            Some(condition) => Some(self.expr(condition)),
            None => compute.self_only().then(|| self.add_expr(Expr::Constant(1))),
        });
        let conditions = [acc::if_cond(op).map(|it| self.expr(it)), on_host.map(|it| self.not(it))];
        let condition = conditions.into_iter().flatten().reduce(|a, b| self.binary(Operator::And, a, b))?;
        let temporary = self.temporary();
        self.write_path(op, temporary, Written::Scalar(condition));
        Some(self.add_expr(Expr::Load(temporary)))
    }

    fn opening(&mut self, op: Op<'a>) -> Directive {
        let queue = match acc::async_clause(op, self.target.device_type) {
            Some(clause) => clause.value.map_or(Queue::Default, |value| Queue::Numbered(self.expr(value))),
            None => Queue::Synchronous,
        };
        let awaited = op.cast::<acc::Wait>().map(acc::Wait::wait_operands);
        let waits = match awaited.or_else(|| Some(acc::wait_clause(op, self.target.device_type)?.queues)) {
            Some([]) => Waits::All,
            Some(queues) => Waits::Queues(queues.iter().map(|&queue| self.expr(queue)).collect()),
            None => Waits::None,
        };
        let mut clauses = clause::clauses(op);
        clauses.retain(|clause| clause.action != Action::Nothing);
        // The clauses act together, and the machine runs them in turn: `copyin` must come before `create`.
        clauses
            .sort_by_key(|it| (it.rank(), if let Action::Enter { fill, .. } = it.action { fill } else { Fill::Skip }));
        let spot = Some(self.spot(op));
        let clauses = self.within(spot, |this| clauses.iter().map(|clause| this.clause(op, clause)).collect());
        Directive { spot, waits, queue, clauses }
    }

    fn clause(&mut self, directive: Op<'a>, clause: &clause::Clause<'a>) -> DataAction {
        let (entry, action, keyword) = (clause.entry, clause.action, clause.keyword());
        let (ty, path) = (entry.ty(entry.var()), self.section(entry));
        let implicit = entry.implicit().then(|| match entry.clause() {
            DataClause::Reduction => Implicit::Reduction,
            _ if fir::is_trivial(self.cx, fir::data_type(self.cx, ty)) => Implicit::Scalar,
            _ => Implicit::Aggregate,
        });
        // flang spells subscripts of parents with their conversions, which nobody wrote.
        let written = entry.var_name().filter(|name| !name.is_empty() && !name.contains("kind="));
        let text = written.map(str::to_owned).or_else(|| Some(self.procedure.spell(path?))).unwrap_or_default();
        let spot = self.spot(if entry.implicit() { directive } else { *entry });
        let element_bytes = self.element_bytes(ty);
        DataAction { action, path, keyword, text, implicit, element_bytes, spot, opened_at: None }
    }

    fn section(&mut self, entry: DataEntry<'a>) -> Option<PathId> {
        let base = self.data_path(entry.var())?;
        if entry.bounds().is_empty() {
            return Some(base);
        }
        let subscripts =
            entry.bounds().iter().map(|&bounds| self.range(bounds).unwrap_or(Subscript::Scattered)).collect();
        Some(self.add_path(Path::Elements { base, subscripts }))
    }

    fn range(&mut self, bounds: ValueId) -> Option<Subscript> {
        let bounds = self.unit.defining::<acc::Bounds>(bounds)?;
        Some(Subscript::Range(self.expr(bounds.lower()?), self.expr(bounds.upper()?)))
    }

    pub(super) fn element_bytes(&self, ty: Type) -> Option<u64> {
        fir::size_of(self.cx, &DataLayout::default(), fir::scalar_type(self.cx, ty))
    }

    fn closing_clauses(&mut self, end: Op<'a>, entries: &[DataAction]) -> Vec<DataAction> {
        let copies_out = |clause: &&DataAction| matches!(clause.keyword, "copy" | "copyout");
        let copied_out: HashSet<_> = entries.iter().filter(copies_out).map(|clause| &clause.text).collect();
        let is_opened = |clause: &&DataAction| matches!(clause.action, Action::Enter { .. } | Action::Attach { .. });
        let close = |clause: &DataAction| {
            let copies_out = copies_out(&clause) || !clause.text.is_empty() && copied_out.contains(&clause.text);
            DataAction {
                action: Action::Close { copies_out },
                opened_at: Some(clause.spot),
                spot: self.spot(end),
                ..clause.clone()
            }
        };
        entries.iter().rev().filter(is_opened).map(close).collect()
    }
}
