//! The summaries of all files, linked by symbol.

use std::collections::BTreeMap;

use accolade_dialects::fir::mangle;
use accolade_ir_core::Place;
use foldhash::{HashMap, HashSet};

use super::resolve::Resolved;
use crate::analysis::summary::{
    Action, Callee, DerivedType, Effect, Event, Finalizer, Global, Home, Key, Path, Procedure, Spot, Summary,
    for_each_event,
};

/// A spot in one of the program's procedures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Site {
    pub procedure: u32,
    pub spot: Spot,
}

#[derive(Default)]
pub(crate) struct Program<'s> {
    pub procedures: Vec<&'s Procedure>,
    pub(super) has_main: bool,
    /// By the keys of their symbols. `None` stands for a symbol with several definitions.
    pub(super) by_key: HashMap<Key, Option<u32>>,
    /// The Fortran modules that it defines.
    pub(super) modules: HashSet<&'s str>,
    pub(super) types: BTreeMap<Key, &'s DerivedType>,
    /// Each type's extensions and itself, but for the abstract ones.
    pub(super) extensions: HashMap<Key, Vec<Key>>,
    pub(super) finalizers: HashMap<Key, Vec<&'s Finalizer>>,
    globals: HashMap<&'s str, &'s Global>,
    /// The globals that a clause names as a whole.
    mapped_whole: HashSet<&'s str>,
    callers: Vec<Vec<u32>>,
    callees: Vec<Vec<u32>>,
    /// Whether each procedure, or one that it calls, has a directive.
    uses_device: Vec<bool>,
    /// Whether each procedure, or one that it calls, has a directive or changes a descriptor.
    is_eventful: Vec<bool>,
    /// Whether each procedure may return with other mappings or descriptors than it was called with.
    is_unbalanced: Vec<bool>,
    /// Whether each procedure may lead to code that we cannot name.
    is_open_ended: Vec<bool>,
}

impl<'s> Program<'s> {
    /// One program for each main program, with all the modules that have none.
    pub(crate) fn link_all(summaries: &'s [Summary]) -> Vec<Self> {
        let has_main = |summary: &&Summary| summary.procedures.iter().any(|procedure| procedure.is_main);
        let (mains, libraries): (Vec<_>, Vec<_>) = summaries.iter().partition(has_main);
        if mains.is_empty() {
            return vec![Self::link(&libraries)];
        }
        mains.into_iter().map(|main| Self::link(&[&libraries[..], &[main]].concat())).collect()
    }

    fn link(summaries: &[&'s Summary]) -> Self {
        let procedures: Vec<_> = summaries.iter().flat_map(|summary| &summary.procedures).collect();
        let globals: HashMap<_, _> = summaries.iter().flat_map(|it| &it.globals).map(|it| (&*it.symbol, it)).collect();
        let variables = globals.values().filter(|global| !global.is_constant).map(|global| &global.symbol);
        let mut program = Self {
            has_main: procedures.iter().any(|procedure| procedure.is_main),
            modules: procedures
                .iter()
                .map(|it| &it.symbol)
                .chain(variables)
                .filter_map(|it| mangle::module(it))
                .collect(),
            types: summaries.iter().flat_map(|summary| &summary.types).map(|it| (it.key, it)).collect(),
            mapped_whole: procedures.iter().flat_map(|procedure| globals_in_clauses(procedure)).collect(),
            globals,
            procedures,
            ..Self::default()
        };
        for (index, procedure) in (0..).zip(&program.procedures) {
            program.by_key.entry(Key::of(&procedure.symbol)).and_modify(|one| *one = None).or_insert(Some(index));
        }
        for finalizer in summaries.iter().flat_map(|summary| &summary.finalizers) {
            program.finalizers.entry(finalizer.record).or_default().push(finalizer);
        }
        for record in program.types.values().filter(|record| !record.is_abstract) {
            let ancestry = std::iter::successors(Some(record.key), |key| program.types.get(key)?.parent);
            for ancestor in ancestry.take(program.types.len()) {
                program.extensions.entry(ancestor).or_default().push(record.key);
            }
        }
        program.find_calls();
        program.uses_device = program.reaching(|event| matches!(event, Event::Directive(_) | Event::Kernel(_)));
        program.is_eventful = program.reaching(changes_mappings_or_descriptors);
        program.is_unbalanced = program.reaching(outlasts_call);
        program.is_open_ended = program.reaching(|event| {
            is_indirect(event)
                || matches!(event, Event::Call(call) if program.candidates(call).contains(&Resolved::Unknown))
        });
        program
    }

    fn find_calls(&mut self) {
        self.callers = vec![Vec::new(); self.procedures.len()];
        for (caller, procedure) in (0..).zip(&self.procedures) {
            let mut callees = Vec::new();
            for_each_event(&procedure.body, &mut |event| callees.extend(self.callees_of(event)));
            callees.sort_unstable();
            callees.dedup();
            callees.iter().for_each(|&callee| self.callers[callee as usize].push(caller));
            self.callees.push(callees);
        }
    }

    fn callees_of(&self, event: &Event) -> impl Iterator<Item = u32> + use<> {
        let candidates = if let Event::Call(call) = event { self.candidates(call) } else { Default::default() };
        candidates.into_iter().filter_map(|it| if let Resolved::Procedure(callee) = it { Some(callee) } else { None })
    }

    /// For each procedure, whether it or anything that it calls has such an event.
    fn reaching(&self, is_wanted: impl Fn(&Event) -> bool) -> Vec<bool> {
        let mut pending = Vec::new();
        for (index, procedure) in self.procedures.iter().enumerate() {
            let mut has_one = false;
            for_each_event(&procedure.body, &mut |event| has_one |= is_wanted(event));
            pending.extend(has_one.then_some(index as u32));
        }
        let mut reaches = vec![false; self.procedures.len()];
        while let Some(index) = pending.pop() {
            if !std::mem::replace(&mut reaches[index as usize], true) {
                pending.extend(&self.callers[index as usize]);
            }
        }
        reaches
    }

    /// The globals that `procedure`, or anything that it calls, names.
    pub(super) fn globals_under(&self, procedure: u32) -> Vec<&'s str> {
        let (mut symbols, mut seen, mut pending) = (Vec::new(), HashSet::default(), vec![procedure]);
        while let Some(index) = pending.pop() {
            if seen.insert(index) {
                pending.extend(&self.callees[index as usize]);
                symbols.extend(self.procedure(index).variables.iter().filter_map(|variable| match &variable.home {
                    Home::Global(symbol) => Some(symbol.as_str()),
                    _ => None,
                }));
            }
        }
        symbols.sort_unstable();
        symbols.dedup();
        symbols
    }

    /// The definition of a global, if the program has it.
    pub(super) fn global(&self, symbol: &str) -> Option<&'s Global> {
        self.globals.get(symbol).copied()
    }

    /// Whether `symbol` is a member of a common block that some clause names, and so maps without naming the member.
    pub(super) fn is_in_mapped_block(&self, symbol: &str) -> bool {
        symbol.split_once('+').is_some_and(|(block, _)| self.mapped_whole.contains(block))
    }

    pub(super) fn uses_device(&self, procedure: u32) -> bool {
        self.uses_device[procedure as usize]
    }

    pub(super) fn is_balanced(&self, procedure: u32) -> bool {
        !self.is_unbalanced[procedure as usize] && !self.is_open_ended(procedure)
    }

    pub(super) fn is_open_ended(&self, procedure: u32) -> bool {
        self.is_open_ended[procedure as usize]
    }

    pub(super) fn is_called(&self, procedure: u32) -> bool {
        self.callers[procedure as usize].iter().any(|&caller| caller != procedure)
    }

    /// Whether the order of a loop's iterations matters: `body` can change a mapping or a descriptor, or return.
    pub(super) fn is_eventful(&self, body: &[Event]) -> bool {
        let mut found = false;
        for_each_event(body, &mut |event| {
            found |= changes_mappings_or_descriptors(event)
                || matches!(event, Event::Effect(Effect::EarlyReturn(_)))
                || self.callees_of(event).any(|callee| self.is_eventful[callee as usize]);
        });
        found
    }

    pub(super) fn indices(&self) -> std::ops::Range<u32> {
        0..self.procedures.len() as u32
    }

    pub(crate) fn procedure(&self, index: u32) -> &'s Procedure {
        self.procedures[index as usize]
    }

    pub(crate) fn place(&self, site: Site) -> Place {
        self.procedure(site.procedure).place(site.spot)
    }

    pub(super) fn line(&self, site: Site) -> u32 {
        self.procedure(site.procedure).positions[site.spot.0 as usize].line
    }

    /// The directive or compute construct that `site` is a part of, or else `site` itself.
    pub(super) fn statement(&self, site: Site) -> Site {
        Site { spot: self.procedure(site.procedure).statement(site.spot), ..site }
    }

    /// Calls `visit` on every event, with the index of its procedure.
    pub(crate) fn for_each_event(&self, mut visit: impl FnMut(u32, &'s Event)) {
        for (index, procedure) in (0..).zip(&self.procedures) {
            for_each_event(&procedure.body, &mut |event| visit(index, event));
        }
    }
}

fn globals_in_clauses(procedure: &Procedure) -> Vec<&str> {
    let mut symbols = Vec::new();
    for_each_event(&procedure.body, &mut |event| {
        let Event::Directive(directive) = event else { return };
        for path in directive.clauses.iter().filter_map(|clause| clause.path) {
            if let Path::Variable(variable) = procedure.path(path)
                && let Home::Global(symbol) = &procedure.variable(*variable).home
            {
                symbols.push(symbol.as_str());
            }
        }
    });
    symbols
}

fn is_indirect(event: &Event) -> bool {
    matches!(event, Event::Call(call) if matches!(call.callee, Callee::Indirect(_)))
}

fn outlasts_call(event: &Event) -> bool {
    match event {
        Event::Directive(directive) => directive.clauses.iter().any(|clause| {
            use Action::{Attach, Detach, Enter, Exit};
            matches!(
                clause.action,
                Enter { is_structured: false, .. } | Attach { is_structured: false } | Exit { .. } | Detach
            )
        }),
        Event::Kernel(_) => false,
        _ => changes_mappings_or_descriptors(event),
    }
}

fn changes_mappings_or_descriptors(event: &Event) -> bool {
    use Effect::{Allocate, Free, MoveAllocation, Point};
    is_indirect(event)
        || matches!(event, Event::Directive(_) | Event::Kernel(_))
        || matches!(event, Event::Effect(Allocate(_) | Free { .. } | Point { .. } | MoveAllocation { .. }))
}
