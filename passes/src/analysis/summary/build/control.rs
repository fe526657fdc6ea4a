//! Branches and loops. Blocks become labels and jumps, and a backward jump makes a loop of the blocks that it spans.

use std::ops::Range;

use accolade_dialects::fir::CaseTag;
use accolade_dialects::{acc, arith, cf, fir, func, hlfir};
use accolade_ir_core::{BlockId, Op, RegionId, Unit, ValueId};
use foldhash::HashMap;

use super::Summarizer;
use super::types::{extends, key_of};
use crate::analysis::schedule::Schedule;
use crate::analysis::summary::{
    Concurrency, Counter, Effect, Event, Expr, ExprId, Label, Loop, Operator, PathId, Written, for_each_event,
};

/// The blocks of a region, and for each the index of the last block that jumps back to it.
struct Graph {
    blocks: Vec<BlockId>,
    latches: Vec<Option<usize>>,
    end: Label,
}

/// The blocks of a region, where each that only later ones jump to follows the last of those. flang puts the latch of a
/// `do` without a control right after its head, and the jumps to it would seem to make a second loop.
fn in_running_order(unit: &Unit, region: RegionId) -> Vec<BlockId> {
    let blocks: Vec<_> = unit.blocks(region).collect();
    let mut sources = HashMap::default();
    for (index, &block) in blocks.iter().enumerate() {
        for &target in unit.successors(block) {
            sources.entry(target).or_insert([index; 2])[1] = index;
        }
    }
    let mut keys: Vec<_> = (0..blocks.len()).map(|index| (index, 0, index)).collect();
    for index in (1..blocks.len()).rev() {
        if let Some(&[_, last]) = sources.get(&blocks[index]).filter(|[first, _]| *first > index) {
            keys[index] = (keys[last].0, keys[last].1 + 1, index);
        }
    }
    keys.sort_unstable();
    keys.into_iter().map(|(.., index)| blocks[index]).collect()
}

impl<'a> Summarizer<'a> {
    pub(super) fn number_labels(&mut self, region: RegionId, next: &mut Label) {
        let (unit, start) = (self.unit, *next);
        let has_jumps = unit.blocks(region).any(|block| !unit.successors(block).is_empty());
        for block in if has_jumps { in_running_order(unit, region) } else { unit.blocks(region).collect() } {
            if has_jumps {
                self.labels.insert(block, *next);
                *next += 1;
            }
            for &inner in unit.ops(block).flat_map(Op::regions) {
                self.number_labels(inner, next);
            }
        }
        *next += 1;
        self.region_labels.insert(region, start..*next);
    }

    pub(super) fn region(&mut self, region: RegionId) {
        let unit = self.unit;
        let Some(entry) = unit.entry_block(region) else { return };
        if !self.labels.contains_key(entry) {
            return unit.ops(entry).for_each(|op| self.op(op));
        }
        let mut blocks: Vec<_> = unit.blocks(region).collect();
        blocks.sort_unstable_by_key(|&block| self.labels[block]);
        let mut latches = vec![None; blocks.len()];
        for (index, &block) in blocks.iter().enumerate() {
            for target in unit.successors(block).iter().map(|&target| self.labels[target]) {
                if target <= self.labels[block] {
                    latches[blocks.partition_point(|&block| self.labels[block] < target)] = Some(index);
                }
            }
        }
        let graph = Graph { blocks, latches, end: self.region_labels[region].end - 1 };
        self.blocks(&graph, 0..graph.blocks.len(), 0);
        self.events.push(Event::Label(graph.end));
    }

    fn blocks(&mut self, graph: &Graph, mut range: Range<usize>, depth: u32) {
        while let Some(index) = range.next() {
            self.events.push(Event::Label(self.labels[graph.blocks[index]]));
            match graph.latches[index].filter(|_| depth < accolade_ir_core::MAX_NESTING) {
                Some(latch) => {
                    // Loops that overlap without nesting become one inside the other.
                    let (mut last, mut inner) = (latch, index);
                    while inner < last {
                        inner += 1;
                        last = last.max(graph.latches[inner].unwrap_or(0));
                    }
                    self.jumping_loop(graph, index..last + 1, depth + 1);
                    range.start = last + 1;
                }
                None => self.block(graph, index),
            }
        }
    }

    fn block(&mut self, graph: &Graph, index: usize) {
        let block = graph.blocks[index];
        self.unit.ops(block).filter(|op| op.successors().is_empty()).for_each(|op| self.op(op));
        match self.unit.terminator(block) {
            Some(op) if !op.successors().is_empty() => self.branch(op),
            _ => self.events.push(Event::Jump(graph.end)),
        }
    }

    fn branch(&mut self, op: Op<'a>) {
        let Some((&last, others)) = op.successors().split_last() else { return };
        for (index, &target) in others.iter().enumerate() {
            let condition = match op.cast::<fir::Select>() {
                Some(select) => self.case_condition(select, index),
                None => op.cast::<cf::CondBr>().map(|branch| self.expr(branch.condition())),
            };
            let condition = condition.unwrap_or_else(|| self.add_expr(Expr::Unknown));
            self.emit_if(op, Some(condition), Event::Jump(self.labels[target]));
        }
        let returns = self.unit.terminator(last).is_some_and(|op| op.is::<func::Return>());
        // The jump from the end of a case stands where the statement before it does.
        let is_statement = || op.previous().is_none_or(|previous| previous.place().line != op.place().line);
        if returns
            && others.is_empty()
            && is_statement()
            && op.block().and_then(|block| self.unit.next_block(block)) != Some(last)
        {
            let spot = self.spot(op);
            self.emit(Effect::EarlyReturn(spot));
        }
        self.events.push(Event::Jump(self.labels[last]));
    }

    fn case_condition(&mut self, select: fir::Select<'a>, index: usize) -> Option<ExprId> {
        let tags = select.tags().iter().map(|&tag| self.cx.attr_as::<CaseTag>(tag));
        if select.kind() == fir::Select::TYPE {
            return self.type_condition(select, *tags.clone().nth(index)??);
        }
        let skipped = tags.clone().take(index).map(|tag| if tag == Some(&CaseTag::Interval) { 2 } else { 1 }).sum();
        let tag = *tags.clone().nth(index)??;
        let bounds = select.compared().iter().skip(skipped).take(if tag == CaseTag::Interval { 2 } else { 1 });
        let selector = self.expr(select.selector());
        let bounds: Vec<_> = bounds.map(|&bound| self.expr(bound)).collect();
        let outside = match (tag, &bounds[..]) {
            (CaseTag::Point, &[point]) => return Some(self.binary(Operator::Equal, selector, point)),
            (CaseTag::Lower, &[low]) => self.binary(Operator::Less, selector, low),
            (CaseTag::Upper, &[high]) => self.binary(Operator::Less, high, selector),
            (CaseTag::Interval, &[low, high]) => {
                let sides = (self.binary(Operator::Less, selector, low), self.binary(Operator::Less, high, selector));
                self.binary(Operator::Or, sides.0, sides.1)
            }
            _ => return None,
        };
        Some(self.not(outside))
    }

    fn type_condition(&mut self, select: fir::Select<'a>, tag: CaseTag) -> Option<ExprId> {
        let (CaseTag::TypeIs(ty) | CaseTag::ClassIs(ty)) = tag else { return None };
        let (record, dynamic) = (key_of(self.cx, ty)?, self.dynamic_type(select.selector()));
        let key = self.add_expr(Expr::Constant(record.0));
        if tag == CaseTag::TypeIs(ty) {
            return Some(self.binary(Operator::Equal, dynamic, key));
        }
        // A case for the exact type, or for an extension, wins wherever it stands.
        let is_nearer = |other: &CaseTag| match *other {
            CaseTag::TypeIs(_) => true,
            CaseTag::ClassIs(other) => extends(self.cx, self.symbols, other, ty),
            _ => false,
        };
        let nearer: Vec<_> =
            select.tags().iter().filter_map(|&it| self.cx.attr_as(it)).copied().filter(is_nearer).collect();
        let mut condition = self.add_expr(Expr::Extends(dynamic, record));
        for other in nearer {
            let Some(other) = self.deeper(|this| this.type_condition(select, other)) else { continue };
            let other = self.not(other);
            condition = self.binary(Operator::And, condition, other);
        }
        Some(condition)
    }

    /// A loop made of the blocks in `range`, the first of which is its head.
    fn jumping_loop(&mut self, graph: &Graph, range: Range<usize>, depth: u32) {
        let (unit, head) = (self.unit, graph.blocks[range.start]);
        let end = graph.blocks.get(range.end).map_or(graph.end, |&block| self.labels[block]);
        let labels = self.labels[head]..end;
        let Some(test) = unit.terminator(head) else { return };
        let exit = test.cast::<cf::CondBr>().filter(|it| graph.blocks.get(range.start + 1) == Some(&it.true_dest()));
        let exit = exit.map(|it| (it.condition(), self.labels[it.false_dest()])).filter(|(_, it)| !labels.contains(it));
        let rest = range.start + 1..range.end;
        if let Some((condition, exit)) = exit
            && let Some(counter) = self.lowered_counter(condition, &graph.blocks[range.clone()])
        {
            let mut body = self.collect(|this| this.blocks(graph, rest, depth));
            body.pop();
            self.add_loop(test, Some(counter), labels, body);
            return self.events.push(Event::Jump(exit));
        }
        let body = self.collect(|this| {
            match exit {
                Some((condition, exit)) => {
                    unit.ops(head).filter(|&op| op != test).for_each(|op| this.op(op));
                    let (condition, spot) = (this.expr(condition), this.spot(test));
                    this.events.push(Event::While { condition, exit, spot });
                }
                None => this.block(graph, range.start),
            }
            this.blocks(graph, rest, depth);
        });
        self.add_loop(test, None, labels, body);
    }

    /// The counter of a `do` loop that flang wrote with branches: the head tests a nameless trip count, and the one
    /// latch lowers that count and then steps the variable.
    fn lowered_counter(&mut self, test: ValueId, blocks: &[BlockId]) -> Option<Counter> {
        let (unit, (&latch, others)) = (self.unit, blocks.split_last()?);
        let count = self.origin(self.origin(test)?.cast::<arith::CmpI>()?.lhs())?.cast::<fir::Load>()?.address();
        let mut stores = unit.ops(latch).rev().filter_map(Op::cast::<fir::Store>);
        let (stepping, counting) = (stores.next()?, stores.next()?);
        let is_counted = counting.address() == count
            && self.origin(count)?.is::<fir::Alloca>()
            && unit.successors(latch) == &blocks[..1]
            && others.iter().all(|&block| !unit.successors(block).contains(&blocks[0]));
        let step = self.origin(stepping.value()).filter(|_| is_counted)?.cast::<arith::Overflowing>()?.rhs();
        let (index, count, step) = (self.path(stepping.address())?, self.path(count)?, self.expr(step));
        let (first, trips) = (self.add_expr(Expr::Load(index)), self.add_expr(Expr::Load(count)));
        let steps = self.plus(trips, -1);
        let distance = self.binary(Operator::Multiply, steps, step);
        Some(Counter { index, first, last: self.binary(Operator::Add, first, distance), step })
    }

    fn add_loop(&mut self, op: Op<'a>, counter: Option<Counter>, labels: Range<Label>, body: Vec<Event>) {
        let mut assigned: Vec<PathId> = Vec::new();
        for_each_event(&body, &mut |event| {
            if let Event::Effect(Effect::Write { path, value: Written::Scalar(_), .. }) = event {
                assigned.extend(self.as_variable(*path).map(|_| *path));
            }
        });
        assigned.sort_unstable();
        assigned.dedup();
        let spot = self.spot(op);
        let (concurrency, privates, reductions) = Default::default();
        self.events.push(Event::Loop(Loop {
            counter,
            labels,
            assigned,
            concurrency,
            privates,
            reductions,
            body,
            spot,
        }));
    }

    /// Nested loops around `region`, outermost first.
    fn counted_loops(&mut self, op: Op<'a>, region: RegionId, counters: Vec<Counter>) {
        let mut body = self.collect(|this| this.region(region));
        for counter in counters.into_iter().rev() {
            body = self.collect(|this| this.add_loop(op, Some(counter), this.region_labels[region].clone(), body));
        }
        self.events.append(&mut body);
    }

    fn counter(&mut self, index: ValueId, [first, last, step]: [ValueId; 3]) -> Counter {
        Counter { index: self.hold(index), first: self.expr(first), last: self.expr(last), step: self.expr(step) }
    }

    pub(super) fn control(&mut self, op: Op<'a>) -> bool {
        if op.is::<fir::Unreachable>() {
            self.events.push(Event::Stop);
        } else if op.regions().is_empty() || op.is::<acc::AtomicUpdate>() {
            return false;
        } else if let Some(choice) = op.cast::<fir::If>() {
            let (condition, branches) = (self.expr(choice.condition()), [choice.then_region(), choice.else_region()]);
            let [then, otherwise] = branches.map(|branch| self.collect(|this| this.region(branch)));
            let spot = self.spot(op);
            self.events.push(Event::If { condition, then, otherwise, spot });
        } else if let Some(do_loop) = op.cast() {
            self.do_loop(do_loop);
        } else if let Some(nest) = op.cast::<acc::Loop>() {
            self.acc_loop(nest);
        } else if let Some(elemental) = op.cast::<hlfir::Elemental>() {
            self.elemental(elemental);
        } else if let Some(assign) = op.cast::<hlfir::RegionAssign>() {
            self.region_assign(assign);
        } else if let Some(masked) = op.cast::<hlfir::Masked>() {
            self.masked(op, masked.mask(), masked.body());
        } else if let Some(masked) = op.cast::<hlfir::ElseWhere>() {
            self.masked(op, masked.mask(), masked.body());
        } else {
            for &region in op.regions() {
                let mut body = self.collect(|this| this.region(region));
                if self.unit.region_arguments(region).is_empty() {
                    self.events.append(&mut body);
                } else {
                    self.repeat_somehow(op, region, body);
                }
            }
            return !op.is_unknown();
        }
        true
    }

    fn masked(&mut self, op: Op<'a>, mask: RegionId, body: RegionId) {
        self.yielding_region(mask, Self::read);
        let (condition, then) = (self.add_expr(Expr::Unknown), self.collect(|this| this.region(body)));
        let spot = self.spot(op);
        self.repeat_somehow(op, body, vec![Event::If { condition, then, otherwise: Vec::new(), spot }]);
    }

    fn repeat_somehow(&mut self, op: Op<'a>, region: RegionId, body: Vec<Event>) {
        let unknown = self.add_expr(Expr::Unknown);
        let counter = Counter { index: self.temporary(), first: unknown, last: unknown, step: unknown };
        self.add_loop(op, Some(counter), self.region_labels[region].clone(), body);
    }

    fn do_loop(&mut self, op: fir::DoLoop<'a>) {
        let (body, first) = (op.body(), op.lower_bound());
        let &[index, ref carried @ ..] = self.unit.region_arguments(body) else { return };
        let counter = self.counter(index, [first, op.upper_bound(), op.step()]);
        // flang carries the loop variable beside the index.
        if let (&[variable], &[initial]) = (carried, op.initial())
            && self.unconverted(initial) == self.unconverted(first)
        {
            self.exprs.insert(variable, self.exprs[index]);
        }
        self.counted_loops(*op, body, vec![counter]);
    }

    fn acc_loop(&mut self, nest: acc::Loop<'a>) {
        let bounds = nest.lower_bounds().iter().zip(nest.upper_bounds()).zip(nest.steps());
        let counter = |(depth, (&index, ((&first, &last), &step)))| {
            let counter = self.counter(index, [first, last, step]);
            if nest.includes_upper_bound(depth) {
                counter
            } else {
                Counter { last: self.plus(counter.last, -1), ..counter }
            }
        };
        let counters = nest.induction_vars().iter().zip(bounds).enumerate().map(counter).collect();
        self.counted_loops(*nest, nest.body(), counters);
        let is_marked = nest.mode(self.target.device_type) == acc::LoopMode::Independent;
        let schedule =
            is_marked.then(|| self.schedule.get_or_init(|| Schedule::of(self.function, self.symbols, self.target)));
        let concurrency = schedule.and_then(|schedule| Concurrency::of(nest, schedule, self.target));
        let (privates, mut reductions) = self.private_copies(*nest);
        let (mut level, depth) = (self.events.last_mut(), nest.induction_vars().len());
        for remaining in (0..depth).rev() {
            let Some(Event::Loop(repeated)) = level else { break };
            (repeated.concurrency, repeated.reductions) = (concurrency, std::mem::take(&mut reductions));
            repeated.privates.extend(privates.iter().map(|private| private.0).filter(|_| remaining == 0));
            level = repeated.body.last_mut();
        }
    }

    fn elemental(&mut self, elemental: hlfir::Elemental<'a>) {
        let one = self.add_expr(Expr::Constant(1));
        let indices = self.unit.region_arguments(elemental.body()).iter().enumerate();
        let counter = |(dimension, &index)| {
            let last = self.shape_extent(elemental.shape(), dimension).unwrap_or_else(|| self.add_expr(Expr::Unknown));
            Counter { index: self.hold(index), first: one, last, step: one }
        };
        let counters = indices.map(counter).collect();
        self.counted_loops(*elemental, elemental.body(), counters);
    }

    fn region_assign(&mut self, assign: hlfir::RegionAssign<'a>) {
        self.yielding_region(assign.rhs(), Self::read);
        // A defined assignment may do anything with its left side.
        let is_defined = self.unit.entry_block(assign.defined()).is_some();
        self.yielding_region(assign.lhs(), if is_defined { Self::escape } else { Self::write });
    }

    /// Runs a region, and then `access` on the entity that it yields.
    fn yielding_region(&mut self, region: RegionId, access: fn(&mut Self, Op<'a>, ValueId)) {
        self.region(region);
        let last = self.unit.blocks(region).last().and_then(|block| self.unit.ops(block).next_back());
        if let Some(yielding) = last.and_then(Op::cast::<hlfir::Yield>) {
            access(self, *yielding, yielding.entity());
        } else if let Some(scattered) = last.and_then(Op::cast::<hlfir::ElementalAddr>) {
            let element = self.unit.only_block(scattered.body()).and_then(|block| self.unit.terminator(block));
            if let Some(element) = element.and_then(Op::cast::<hlfir::Yield>) {
                self.clobber(element.entity());
            }
        }
    }
}
