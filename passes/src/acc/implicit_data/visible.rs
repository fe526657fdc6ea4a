//! Finding the clause that already says where a variable is on the device.

use accolade_dialects::acc::{self, Data, DataEntry, OpenAccSupport, Storage};
use accolade_ir_core::{Op, OpId, OpKind, Unit, ValueId};
use foldhash::HashMap;

use crate::analysis::lifetimes::Lifetime;

const SETTLING_CLAUSES: [OpKind; 5] =
    [DataEntry::COPYIN, DataEntry::CREATE, DataEntry::PRESENT, DataEntry::NOCREATE, DataEntry::DEVICEPTR];

/// Variables that share an identity are the same memory.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Identity {
    /// The value that casts and views lead back to.
    Root(ValueId),
    Storage(Storage),
}

/// The clauses of the current compute construct, of the data constructs around it from the inside out, of the `declare`
/// directives that it lies in, and those that were added to it: in that order of precedence.
pub(super) struct VisibleClauses<'a> {
    support: &'a dyn OpenAccSupport,
    lifetimes: Vec<Lifetime>,
    /// The first clause of each construct or directive for each identity, with its position. Each is indexed once.
    clauses: HashMap<OpId, HashMap<Identity, (usize, ValueId)>>,
    /// The keys of `clauses` that the current construct sees.
    holders: Vec<OpId>,
    added: HashMap<Identity, (usize, ValueId)>,
}

impl<'a> VisibleClauses<'a> {
    pub(super) fn new(unit: &Unit, support: &'a dyn OpenAccSupport) -> Self {
        let mut lifetimes = Lifetime::all_in(unit);
        lifetimes.retain(Lifetime::has_one_exit);
        Self { support, lifetimes, clauses: HashMap::default(), holders: Vec::new(), added: HashMap::default() }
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
            self.clauses.entry(holder).or_insert_with(|| {
                let mut index = HashMap::default();
                acc::data_operands(unit.op(holder))
                    .iter()
                    .for_each(|&clause| note(&mut index, self.support, unit, clause));
                index
            });
        }
    }

    /// Takes in a clause that was added to the current construct.
    pub(super) fn add(&mut self, unit: &Unit, clause: ValueId) {
        note(&mut self.added, self.support, unit, clause);
    }

    /// The result of the first visible clause whose variable is certainly the same memory as `var`.
    pub(super) fn covering(&self, unit: &Unit, var: ValueId) -> Option<ValueId> {
        let identities = identities(self.support, unit, var);
        let mut indices = self.holders.iter().map(|holder| &self.clauses[holder]).chain([&self.added]);
        indices.find_map(|index| {
            let matches = identities.iter().flatten().filter_map(|identity| index.get(identity));
            matches.min_by_key(|&&(position, _)| position).map(|&(_, clause)| clause)
        })
    }
}

fn identities(support: &dyn OpenAccSupport, unit: &Unit, var: ValueId) -> [Option<Identity>; 2] {
    [acc::aliases(unit, var).last().map(Identity::Root), support.storage(unit, var).map(Identity::Storage)]
}

fn note(index: &mut HashMap<Identity, (usize, ValueId)>, support: &dyn OpenAccSupport, unit: &Unit, clause: ValueId) {
    let Some(entry) = DataEntry::defining(unit, clause).filter(|entry| SETTLING_CLAUSES.contains(&entry.kind())) else {
        return;
    };
    let position = index.len();
    for identity in identities(support, unit, entry.var()).into_iter().flatten() {
        index.entry(identity).or_insert((position, clause));
    }
}
