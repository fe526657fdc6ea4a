//! A whole file: aliases, the module op, and its units on all cores.

use std::io;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use super::aliases::{self, Alias, Visit};
use super::names::{Counters, Name, Names, count_generic};
use super::output::{Output, SHORTEST_BORROWED};
use super::{Shared, WriteOptions, Writer};
use crate::module::GLANCED_PER_TASK;
use crate::text::recall::Texts;
use crate::{Module, Unit};

/// Enough to make a task and a write worth their while.
const BYTES_PER_PIECE: usize = 128 << 10;
/// How many pieces are made while as many others go out, which bounds the text in memory.
const PIECES_PER_THREAD: usize = 8;

/// How the names of the units fit together.
struct Numbering {
    /// The names of top-level results.
    outer: Names,
    /// For each unit, the names of its top-level results and the counters that its regions start from.
    units: Vec<(Vec<Name>, Counters)>,
}

impl Numbering {
    fn new(module: &Module, generic: bool) -> Self {
        let mut outer = Names::default();
        let has_results = |unit: &Unit| unit.top_ops().any(|op| !op.results().is_empty());
        let any_results = module.units().par_iter().with_min_len(GLANCED_PER_TASK).any(has_results);
        let name = |unit| if any_results { outer.name_top_level(unit, generic) } else { Vec::new() };
        let tops: Vec<_> = module.units().iter().map(name).collect();
        let mut units: Vec<_> = tops.into_iter().map(|top| (top, outer.counters)).collect();
        if generic {
            let mut next = outer.counters;
            let counts: Vec<_> = module.units().par_iter().map(count_generic).collect();
            for ((_, start), (values, arguments)) in units.iter_mut().zip(counts).rev() {
                *start = next;
                next.values += values;
                next.arguments += arguments;
            }
        }
        Self { outer, units }
    }
}

/// Runs of units that are each written as one piece.
fn pieces(module: &Module) -> Vec<Range<usize>> {
    let (mut pieces, mut start, mut bytes) = (Vec::new(), 0, 0);
    for (index, unit) in module.units().iter().enumerate() {
        bytes += unit.likely_text_len();
        if bytes >= BYTES_PER_PIECE || index + 1 == module.units().len() {
            pieces.push(start..index + 1);
            (start, bytes) = (index + 1, 0);
        }
    }
    pieces
}

pub(crate) fn write_module(
    module: &Module,
    options: &WriteOptions,
    out: &mut (impl io::Write + Send),
) -> io::Result<()> {
    let (cx, pieces) = (module.cx(), pieces(module));
    let likely_len = module.units().iter().map(Unit::likely_text_len).sum();
    let mut shared = Shared::new(*options, cx.source().text().len().max(likely_len));
    let aliases =
        if options.locations || cx.has_aliases() { choose_aliases(module, &shared, &pieces) } else { Vec::new() };
    shared.alias_names = aliases.iter().map(|alias| (alias.item, alias.name.clone())).collect();
    shared.texts = Texts::new(cx);

    let mut frame = Writer::new(cx, &shared);
    frame.define_aliases(aliases.iter().filter(|alias| !alias.comes_last));
    let body = frame.shell(module);
    frame.define_aliases(aliases.iter().filter(|alias| alias.comes_last));
    crate::builtin::write_resources(&mut frame);
    frame.check_limits()?;

    let tail = frame.text("\n").out.split_off(body);
    out.write_all(&frame.out)?;
    write_units(module, &shared, &pieces, out)?;
    out.write_all(&tail)
}

/// Makes each round of pieces on all cores, while the round before it goes out.
fn write_units(
    module: &Module,
    shared: &Shared,
    pieces: &[Range<usize>],
    out: &mut (impl io::Write + Send),
) -> io::Result<()> {
    let numbering = Numbering::new(module, shared.options.generic);
    // Writers outlast the rounds, so that they keep their templates.
    let idle = Mutex::new(Vec::new());
    let idle = || idle.lock().unwrap_or_else(PoisonError::into_inner);
    let make = |piece: &Range<usize>| {
        let kept = idle().pop();
        let mut w =
            kept.unwrap_or_else(|| Writer { names: numbering.outer.clone(), ..Writer::new(module.cx(), shared) });
        let units = &module.units()[piece.clone()];
        let own_len = |unit: &Unit| unit.likely_text_len().min(unit.op_count() * SHORTEST_BORROWED);
        let likely_len: usize = units.iter().map(own_len).sum();
        w.out.reserve(likely_len + likely_len / 8);
        w.borrowed = Some(Vec::new());
        for (unit, (top, start)) in units.iter().zip(&numbering.units[piece.clone()]) {
            w.names.name_unit(unit, &numbering.outer, top, *start, shared.options.generic);
            w.unit = Some(unit);
            w.block_ops(unit.top_block(), true);
        }
        w.check_limits()?;
        let text = Output { own: std::mem::take(&mut w.out), borrowed: w.borrowed.take().unwrap_or_default() };
        idle().push(w);
        Ok(text)
    };
    let mut send = |texts: Vec<Output<'_>>| texts.into_iter().try_for_each(|text| text.send(out));
    let mut due = Vec::new();
    for round in pieces.chunks(rayon::current_num_threads() * PIECES_PER_THREAD) {
        let make_round = || round.par_iter().with_max_len(1).map(make).collect::<io::Result<_>>();
        let (sent, made) = rayon::join(|| send(due), make_round);
        due = sent.and(made)?;
    }
    send(due)
}

/// Goes through the motions of writing, to learn which types and attributes appear and in what order.
fn choose_aliases(module: &Module, shared: &Shared, pieces: &[Range<usize>]) -> Vec<Alias> {
    let lister = || Writer { visits: Some(Vec::new()), ..Writer::new(module.cx(), shared) };
    let list_piece = |piece: &Range<usize>| {
        let mut w = lister();
        for unit in &module.units()[piece.clone()] {
            w.unit = Some(unit);
            w.block_ops(unit.top_block(), true);
            w.out.clear();
        }
        let (mut visits, mut seen) = (w.visits.unwrap_or_default(), foldhash::HashSet::default());
        visits.retain(|&visit| seen.insert(visit));
        visits.shrink_to_fit();
        visits
    };
    let body: Vec<Vec<Visit>> = pieces.par_iter().map(list_piece).collect();
    let mut frame = lister();
    frame.shell(module);
    let frame = frame.visits.unwrap_or_default();
    // In the generic form, only the module's location is met before its body.
    let (head, tail) =
        frame.split_at(if shared.options.generic { shared.options.locations.into() } else { frame.len() });
    aliases::choose(lister(), head.iter().chain(body.iter().flatten()).chain(tail).copied())
}

impl<'a> Writer<'a> {
    /// Writes the module op, and returns where in the output its units belong.
    fn shell(&mut self, module: &'a Module) -> usize {
        let op = module.op();
        self.unit = Some(op.unit());
        self.module_body =
            op.unit().entry_block(op.regions()[0]).filter(|_| !module.units().is_empty()).map(|body| (body, 0));
        self.op(op).text("\n");
        self.module_body.map_or(0, |(_, position)| position)
    }

    fn define_aliases<'b>(&mut self, aliases: impl Iterator<Item = &'b Alias> + Clone) {
        self.undefined_aliases.extend(aliases.clone().map(|alias| alias.item));
        for alias in aliases {
            self.spelling_start = self.out.len();
            self.text(&alias.name).text(" = ").spell(alias.item);
            self.undefined_aliases.remove(&alias.item);
            self.is_over_limit |= self.out.len() > self.shared.limit;
            self.text("\n");
        }
    }

    fn check_limits(&self) -> io::Result<()> {
        if self.is_over_limit {
            let problem =
                format!("its types and attributes nest too deep, or spell more than {} bytes", self.shared.limit);
            return Err(io::Error::new(io::ErrorKind::InvalidData, problem));
        }
        Ok(())
    }
}
