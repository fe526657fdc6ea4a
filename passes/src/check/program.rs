//! The summaries of all files, linked by symbol.

use accolade_dialects::fir::mangle;
use accolade_ir_core::Place;
use foldhash::{HashMap, HashSet};

use crate::analysis::summary::{
    Action, Call, Callee, Effect, Event, Finalizer, Global, Home, Path, Procedure, Spot, Summary, for_each_event,
};

/// A spot in one of the program's procedures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Site {
    pub procedure: u32,
    pub spot: Spot,
}

/// What a call runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Resolved {
    Procedure(u32),
    Nothing,
    /// Code that we do not have, and that can only reach its arguments.
    Library,
    /// Code that we do not have, which may also use module variables.
    Unknown,
}

/// Libraries that cannot name a program's module variables, by the start of their names. Nor can C functions.
const LIBRARY_PREFIXES: [&str; 10] =
    ["acc_", "accolade_", "mpi_", "pmpi_", "omp_", "nf_", "nf90", "nfmpi_", "h5", "nvtx"];

pub(crate) struct Program<'s> {
    pub procedures: Vec<&'s Procedure>,
    /// `None` stands for a symbol with several definitions.
    by_symbol: HashMap<&'s str, Option<u32>>,
    globals: HashMap<&'s str, &'s Global>,
    /// The globals that a clause names as a whole.
    mapped_whole: HashSet<&'s str>,
    bindings: HashMap<&'s str, Option<&'s str>>,
    finalizers: HashMap<&'s str, Vec<&'s Finalizer>>,
    callers: Vec<Vec<u32>>,
    /// Whether each procedure, or one that it calls, has a directive.
    uses_device: Vec<bool>,
    /// Whether each procedure, or one that it calls, has a directive or changes a descriptor.
    is_eventful: Vec<bool>,
    /// Whether each procedure may return with other mappings or descriptors than it was called with.
    is_unbalanced: Vec<bool>,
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
        let mut by_symbol = HashMap::default();
        for (index, procedure) in procedures.iter().enumerate() {
            by_symbol.entry(&*procedure.symbol).and_modify(|one| *one = None).or_insert(Some(index as u32));
        }
        let mut bindings = HashMap::default();
        for (name, symbol) in summaries.iter().flat_map(|summary| &summary.bindings) {
            let one = bindings.entry(&**name).or_insert(Some(&**symbol));
            *one = one.filter(|one| one == symbol);
        }
        let mut finalizers = HashMap::<_, Vec<_>>::default();
        for finalizer in summaries.iter().flat_map(|summary| &summary.finalizers) {
            finalizers.entry(&*finalizer.record).or_default().push(finalizer);
        }
        let globals = summaries.iter().flat_map(|summary| &summary.globals).map(|it| (&*it.symbol, it)).collect();
        let mapped_whole = procedures.iter().flat_map(|procedure| globals_in_clauses(procedure)).collect();
        let (callers, uses_device, is_eventful, is_unbalanced) = Default::default();
        let mut program = Self {
            procedures,
            by_symbol,
            globals,
            mapped_whole,
            bindings,
            finalizers,
            callers,
            uses_device,
            is_eventful,
            is_unbalanced,
        };
        program.callers = program.find_callers();
        program.uses_device = program.reaching(|event| matches!(event, Event::Directive(_) | Event::Kernel(_)));
        program.is_eventful = program.reaching(changes_mappings_or_descriptors);
        program.is_unbalanced = program.reaching(|event| program.outlasts_call(event));
        program
    }

    fn outlasts_call(&self, event: &Event) -> bool {
        match event {
            Event::Directive(directive) => directive.clauses.iter().any(|clause| {
                use Action::{Attach, Detach, Enter, Exit};
                matches!(
                    clause.action,
                    Enter { is_structured: false, .. } | Attach { is_structured: false } | Exit { .. } | Detach
                )
            }),
            Event::Kernel(_) => false,
            Event::Call(call) => self.resolve(call) == Resolved::Unknown,
            _ => changes_mappings_or_descriptors(event),
        }
    }

    fn find_callers(&self) -> Vec<Vec<u32>> {
        let mut callers = vec![Vec::new(); self.procedures.len()];
        for (caller, procedure) in self.procedures.iter().enumerate() {
            for_each_event(&procedure.body, &mut |event| {
                if let Event::Call(call) = event
                    && let Resolved::Procedure(callee) = self.resolve(call)
                {
                    callers[callee as usize].push(caller as u32);
                }
            });
        }
        callers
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

    pub(super) fn resolve(&self, call: &Call) -> Resolved {
        match &call.callee {
            Callee::Symbol(symbol) => self.resolve_symbol(symbol),
            Callee::Binding(name) => match self.bindings.get(&**name) {
                Some(Some(symbol)) => self.resolve_symbol(symbol),
                _ => Resolved::Unknown,
            },
            Callee::Final { types, rank, is_polymorphic } => self.resolve_final(types, *rank, *is_polymorphic),
            Callee::Indirect => Resolved::Unknown,
        }
    }

    fn resolve_symbol(&self, symbol: &str) -> Resolved {
        if let Some(&Some(index)) = self.by_symbol.get(symbol) {
            return Resolved::Procedure(index);
        }
        let name = mangle::source_name(symbol).to_ascii_lowercase();
        let is_fortran = mangle::is_mangled(symbol) && !mangle::is_in_intrinsic_module(symbol);
        let is_library = !is_fortran || LIBRARY_PREFIXES.iter().any(|prefix| name.starts_with(prefix));
        if is_library { Resolved::Library } else { Resolved::Unknown }
    }

    fn resolve_final(&self, types: &[String], rank: usize, is_polymorphic: bool) -> Resolved {
        let Some((own, components)) = types.split_first() else { return Resolved::Nothing };
        let has_finalizers = |record: &String| self.finalizers.contains_key(&**record);
        if components.iter().any(has_finalizers) || is_polymorphic && !self.finalizers.is_empty() {
            return Resolved::Library;
        }
        let candidates = self.finalizers.get(&**own).map_or(&[][..], Vec::as_slice);
        match candidates.iter().find(|finalizer| finalizer.rank == Some(rank)) {
            Some(finalizer) => self.resolve_symbol(&finalizer.procedure),
            None => match candidates.iter().find(|finalizer| finalizer.rank.is_none()) {
                Some(finalizer) if rank == 0 => self.resolve_symbol(&finalizer.procedure),
                Some(_) => Resolved::Library,
                None => Resolved::Nothing,
            },
        }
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
        !self.is_unbalanced[procedure as usize]
    }

    pub(super) fn is_called(&self, procedure: u32) -> bool {
        self.callers[procedure as usize].iter().any(|&caller| caller != procedure)
    }

    /// Whether `events` can change a mapping or a descriptor, so that the order of a loop's iterations matters.
    pub(super) fn is_eventful(&self, events: &[Event]) -> bool {
        let mut found = false;
        for_each_event(events, &mut |event| {
            found |= match event {
                Event::Call(call) => {
                    matches!(self.resolve(call), Resolved::Procedure(it) if self.is_eventful[it as usize])
                }
                _ => changes_mappings_or_descriptors(event),
            }
        });
        found
    }

    pub(crate) fn procedure(&self, index: u32) -> &'s Procedure {
        self.procedures[index as usize]
    }

    pub(crate) fn place(&self, site: Site) -> Place {
        self.procedure(site.procedure).place(site.spot)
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

fn changes_mappings_or_descriptors(event: &Event) -> bool {
    matches!(
        event,
        Event::Directive(_)
            | Event::Kernel(_)
            | Event::Effect(
                Effect::Allocate(_) | Effect::Free { .. } | Effect::Point { .. } | Effect::MoveAllocation { .. }
            )
    )
}
