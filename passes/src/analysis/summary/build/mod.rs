//! Turns flang's IR into summaries. The checker itself knows no dialect.

mod api;
mod calls;
mod control;
mod directives;
mod exprs;
mod globals;
mod library;
mod memory;
mod namelist;
mod paths;
mod strings;
mod types;

use std::cell::OnceCell;
use std::ops::Range;
use std::sync::Arc;

use accolade_dialects::acc::declare::Hook;
use accolade_dialects::fir::mangle::{MAIN_PROGRAM, source_name};
use accolade_dialects::{acc, func};
use accolade_ir_core::schema::Call;
use accolade_ir_core::{BlockId, Context, Loc, Module, Op, RegionId, SparseMap, Symbols, Unit, ValueId};
use rayon::prelude::*;
use slotmap::SecondaryMap;

use super::{DataAction, Effect, Event, ExprId, Label, PathId, Position, Procedure, Spot, Summary};
use crate::Target;
use crate::analysis::schedule::Schedule;

impl Summary {
    /// Summarises each procedure of a [prepared](crate::pipelines::prepare) module, in parallel.
    pub fn of(module: &Module, target: &Target) -> Self {
        let symbols = module.symbols();
        let parts: Vec<_> = module.units().par_iter().map(|unit| summarize_unit(unit, &symbols, target)).collect();
        let mut whole = Self::default();
        for part in parts {
            whole.procedures.extend(part.procedures);
            whole.globals.extend(part.globals);
            whole.finalizers.extend(part.finalizers);
            whole.types.extend(part.types);
        }
        whole
    }
}

fn summarize_unit<'a>(unit: &'a Unit, symbols: &'a Symbols<'a>, target: &'a Target) -> Summary {
    let mut summary = Summary::default();
    for op in unit.top_ops() {
        match op.cast::<func::Func>() {
            Some(function) => summary.procedures.extend(Summarizer::summarize(*function, symbols, target)),
            None => globals::summarize(op, symbols, &mut summary),
        }
    }
    summary
}

/// Builds the summary of one function. Cfg and expressions are made when an event first needs them.
struct Summarizer<'a> {
    unit: &'a Unit,
    cx: &'a Context,
    symbols: &'a Symbols<'a>,
    target: &'a Target,
    function: Op<'a>,
    /// Its `return`.
    end: Op<'a>,
    procedure: Procedure,
    /// The events of the region that is being read.
    events: Vec<Event>,
    paths: SecondaryMap<ValueId, Option<PathId>>,
    exprs: SecondaryMap<ValueId, ExprId>,
    /// The number of nodes that evaluating each expression visits.
    expr_sizes: Vec<u32>,
    /// How many definitions deep the search for an expression is.
    depth: u32,
    labels: SecondaryMap<BlockId, Label>,
    /// The labels inside each region. The last one is its end.
    region_labels: SecondaryMap<RegionId, Range<Label>>,
    /// The bounds that the runtime library was given for the next allocation of each descriptor.
    pending_bounds: SparseMap<ValueId, Vec<(ExprId, ExprId)>>,
    /// The same for its dynamic type.
    pending_types: SparseMap<ValueId, ExprId>,
    schedule: OnceCell<Schedule>,
    /// The directive or compute construct that is being read.
    statement: Option<Spot>,
    /// The clauses that end each `declare`, by its token.
    declares: SparseMap<ValueId, Vec<DataAction>>,
    /// The first and the last op of each open `block` construct.
    blocks: Vec<(Op<'a>, Op<'a>)>,
    last_position: Option<(Loc, Position)>,
}

impl<'a> Summarizer<'a> {
    fn summarize(function: Op<'a>, symbols: &'a Symbols<'a>, target: &'a Target) -> Option<Procedure> {
        let (unit, symbol, &body) = (function.unit(), function.symbol_name()?, function.regions().first()?);
        // The hooks of declared allocatables are modelled at the `allocate` and `deallocate` themselves.
        if unit.entry_block(body).is_none() || Hook::of(function).is_some() {
            return None;
        }
        let calls_main_program =
            |op: Op| op.interface::<Call>().is_some_and(|it| (it.callee)(op) == Some(MAIN_PROGRAM));
        if symbol == "main" && function.walk().any(calls_main_program) {
            return None;
        }
        let is_main = symbol == MAIN_PROGRAM;
        let name = if is_main { "the main program" } else { source_name(symbol) }.to_owned();
        let end = unit.blocks(body).filter_map(|block| unit.terminator(block)).find(|op| op.is::<func::Return>());
        let mut summarizer = Self {
            end: end.unwrap_or(function),
            unit,
            cx: function.cx(),
            symbols,
            target,
            function,
            procedure: Procedure { symbol: symbol.to_owned(), name, is_main, ..Procedure::default() },
            events: Vec::new(),
            paths: SecondaryMap::default(),
            exprs: SecondaryMap::default(),
            expr_sizes: Vec::new(),
            depth: 0,
            labels: SecondaryMap::default(),
            region_labels: SecondaryMap::default(),
            pending_bounds: SparseMap::default(),
            pending_types: SparseMap::default(),
            schedule: OnceCell::new(),
            statement: None,
            declares: SparseMap::default(),
            blocks: Vec::new(),
            last_position: None,
        };
        summarizer.number_labels(body, &mut 0);
        summarizer.procedure.start = summarizer.spot(function);
        summarizer.procedure.end = summarizer.spot(summarizer.end);
        summarizer.region(body);
        summarizer.procedure.result = end.and_then(|end| end.operands().first()).map(|&value| summarizer.expr(value));
        Some(Procedure { body: summarizer.events, ..summarizer.procedure })
    }

    /// A new spot at the place of `op`.
    fn spot(&mut self, op: Op<'_>) -> Spot {
        let spot = Spot(self.procedure.positions.len() as u32);
        let statement = self.statement.unwrap_or(spot);
        let position = match self.last_position.take() {
            Some((loc, position)) if loc == op.loc() => Position { statement, ..position },
            last => {
                let place = op.place();
                let same_file = last.map(|(_, position)| position.file).filter(|file| **file == place.file);
                Position {
                    file: same_file.unwrap_or_else(|| Arc::from(place.file)),
                    line: place.line,
                    column: place.column,
                    statement,
                }
            }
        };
        self.last_position = Some((op.loc(), position.clone()));
        self.procedure.positions.push(position);
        spot
    }

    fn emit(&mut self, effect: Effect) {
        self.events.push(Event::Effect(effect));
    }

    /// The events that `build` emits.
    fn collect(&mut self, build: impl FnOnce(&mut Self)) -> Vec<Event> {
        let outer = std::mem::take(&mut self.events);
        stacker::maybe_grow(128 << 10, 2 << 20, || build(self));
        std::mem::replace(&mut self.events, outer)
    }

    fn op(&mut self, op: Op<'a>) {
        let is_atomic = |op: Op<'_>| op.is::<acc::AtomicCapture>() || acc::atomic_location(op).is_some();
        if is_atomic(op) && !op.parent().is_some_and(is_atomic) {
            self.emit(Effect::Atomic(true));
            self.plain_op(op);
            self.emit(Effect::Atomic(false));
        } else {
            self.plain_op(op);
        }
    }

    fn plain_op(&mut self, op: Op<'a>) {
        let is_handled = match op.name().split_once('.').map(|(dialect, _)| dialect) {
            Some("arith" | "math") => true,
            Some("acc") => self.directive(op) || self.control(op),
            _ => self.memory(op) || self.call(op) || self.control(op),
        };
        if !is_handled {
            self.other(op);
        }
    }
}
