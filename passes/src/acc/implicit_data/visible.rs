//! Finding the clause that already says where a variable is on the device.

use accolade_dialects::acc::{self, Data, DataEntry, OpenAccSupport, Storage};
use accolade_ir_core::{Op, OpId, OpKind, SparseMap, Unit, ValueId};
use foldhash::HashMap;

use crate::analysis::lifetimes::DeclareLifetime;

const SETTLING_CLAUSES: [OpKind; 5] =
    [DataEntry::COPYIN, DataEntry::CREATE, DataEntry::PRESENT, DataEntry::NOCREATE, DataEntry::DEVICEPTR];

/// Variables that share an identity are the same memory.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Identity {
    /// The value that casts and views lead back to.
    Root(ValueId),
    Storage(Storage),
}

pub(super) type Identities = [Option<Identity>; 2];

/// The clauses of the current compute construct, of the data constructs around it from the inside out, of the `declare`
/// directives that it lies in, and those that were added to it: in that order of precedence.
pub(super) struct VisibleClauses<'a> {
    support: &'a dyn OpenAccSupport,
    lifetimes: Vec<DeclareLifetime>,
    /// The first clause of each construct or directive for each identity, with its position. Each is indexed once.
    clauses: SparseMap<OpId, HashMap<Identity, (usize, ValueId)>>,
    /// The keys of `clauses` that the current construct sees.
    holders: Vec<OpId>,
    added: HashMap<Identity, (usize, ValueId)>,
}

impl<'a> VisibleClauses<'a> {
    pub(super) fn new(unit: &Unit, support: &'a dyn OpenAccSupport) -> Self {
        let mut lifetimes = DeclareLifetime::all_in(unit);
        lifetimes.retain(DeclareLifetime::has_one_exit);
        Self { support, lifetimes, clauses: SparseMap::default(), holders: Vec::new(), added: HashMap::default() }
    }

    /// Makes `construct` the current one.
    pub(super) fn enter(&mut self, construct: Op<'_>) {
        let unit = construct.unit();
        let around = construct.ancestors().filter(|op| op.is::<Data>()).map(Op::id);
        let directives =
            self.lifetimes.iter().filter(|lifetime| lifetime.covers(construct)).map(|lifetime| lifetime.enter);
        self.holders.clear();
        self.holders.extend([construct.id()].into_iter().chain(around).chain(directives));
        self.added.clear();
        for &holder in &self.holders {
            if !self.clauses.contains_key(holder) {
                let mut index = HashMap::default();
                let entries =
                    acc::data_operands(unit.op(holder)).iter().filter_map(|&it| DataEntry::defining(unit, it));
                for entry in entries.filter(|entry| SETTLING_CLAUSES.contains(&entry.kind())) {
                    note(&mut index, self.identities(unit, entry.var()), entry.acc_var());
                }
                self.clauses.insert(holder, index);
            }
        }
    }

    pub(super) fn identities(&self, unit: &Unit, var: ValueId) -> Identities {
        [Some(Identity::Root(acc::alias_root(unit, var))), self.support.storage(unit, var).map(Identity::Storage)]
    }

    /// Takes in a clause that was added to the current construct.
    pub(super) fn add(&mut self, identities: Identities, clause: ValueId) {
        note(&mut self.added, identities, clause);
    }

    /// The result of the first visible clause whose variable has one of `identities`.
    pub(super) fn covering(&self, identities: &Identities) -> Option<ValueId> {
        let mut indices = self.holders.iter().map(|&holder| &self.clauses[holder]).chain([&self.added]);
        indices.find_map(|index| {
            let matches = identities.iter().flatten().filter_map(|identity| index.get(identity));
            matches.min_by_key(|&&(position, _)| position).map(|&(_, clause)| clause)
        })
    }
}

fn note(index: &mut HashMap<Identity, (usize, ValueId)>, identities: Identities, clause: ValueId) {
    let position = index.len();
    for identity in identities.into_iter().flatten() {
        index.entry(identity).or_insert((position, clause));
    }
}
