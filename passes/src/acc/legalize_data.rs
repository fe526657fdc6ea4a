//! `openacc-legalize-data-values`: makes the code of a construct use the results of its data clauses, not the host's
//! variables; or the reverse. The clause that counts is the innermost, except that a `declare` directive comes first.

use accolade_dialects::acc::{self, Compute, Data, DataEntry, Declare, DeclareEnter, HostData, Loop};
use accolade_ir_core::{Context, Module, Name, Op, OpId, SparseMap, Unit, Use, ValueId};
use bumpalo::Bump;

use slotmap::SecondaryMap;

use crate::analysis::lifetimes::DeclareLifetime;
use crate::util::edit::value_table;
use crate::{Failed, List, Pass, PassContext, PassInfo};

pub(crate) const PASS: PassInfo = PassInfo::new(
    "openacc-legalize-data-values",
    "Make the code of each construct use the results of its data clauses",
    |options| {
        let to_device = options.flag("host-to-device", true)?;
        Ok(Box::new(LegalizeData { to_device, data_constructs: options.flag("apply-to-acc-data-construct", true)? }))
    },
)
.with_options(&[
    ("host-to-device", "If false, go back from the results to the host's variables (default: true)"),
    ("apply-to-acc-data-construct", "Also follow the clauses of enclosing data constructs (default: true)"),
]);

#[derive(Clone, Copy)]
pub(crate) struct LegalizeData {
    pub(crate) to_device: bool,
    pub(crate) data_constructs: bool,
}

impl Pass for LegalizeData {
    fn run(&self, module: &mut Module, context: &mut PassContext) -> Result<(), Failed> {
        let edit = |_: &Context, unit: &mut Unit, roots: &[OpId], scratch: &Bump| {
            if unit.may_hold::<DeclareEnter>() {
                apply(&self.follow_directives(unit, roots, scratch), unit);
            }
            let rules = Rules { open: List::new_in(scratch), innermost: value_table(unit) };
            let mut scopes = Scopes { pass: *self, rules, edits: Edits::new_in(scratch) };
            roots.iter().for_each(|&root| scopes.visit(unit.op(root), false));
            apply(&scopes.edits, unit);
            Ok(())
        };
        context.edit_roots(module, |unit| unit.may_hold::<DataEntry>(), edit).map(drop)
    }
}

type Edits<'a> = List<'a, (Use, ValueId)>;

fn apply(edits: &Edits<'_>, unit: &mut Unit) {
    edits.iter().for_each(|&(used, value)| unit.set_operand(used.op, used.index, value));
}

/// Notes each operand of `op` for which `replace` has another value.
#[inline(always)]
fn note_edits(op: Op<'_>, edits: &mut Edits<'_>, replace: impl Fn(ValueId) -> ValueId) {
    for (index, &operand) in op.operands().iter().enumerate() {
        let replacement = replace(operand);
        if replacement != operand {
            edits.push((Use { op: op.id(), index }, replacement));
        }
    }
}

impl LegalizeData {
    /// The value to replace for one clause, and its replacement. A clause that changes the type has none.
    fn pair(self, unit: &Unit, clause: ValueId) -> Option<(ValueId, ValueId)> {
        let var = DataEntry::defining(unit, clause)?.var();
        (unit.ty(var) == unit.ty(clause)).then_some(if self.to_device { (var, clause) } else { (clause, var) })
    }

    fn follow_directives<'a>(self, unit: &Unit, roots: &[OpId], scratch: &'a Bump) -> Edits<'a> {
        let (lifetimes, mut edits) = (DeclareLifetime::all_in(unit), Edits::new_in(scratch));
        let mut replacements = SparseMap::default();
        for compute in roots.iter().flat_map(|&root| unit.op(root).walk()).filter(|&op| Compute::of(op).is_some()) {
            replacements.clear();
            for lifetime in lifetimes.iter().filter(|lifetime| lifetime.covers(compute)) {
                let pairs =
                    acc::data_operands(unit.op(lifetime.enter)).iter().filter_map(|&clause| self.pair(unit, clause));
                pairs.for_each(|(from, to)| _ = replacements.entry(from).expect("it is live").or_insert(to));
            }
            for op in compute.walk().skip(1).take_while(|_| !replacements.is_empty()) {
                note_edits(op, &mut edits, |value| replacements.get(value).copied().unwrap_or(value));
            }
        }
        edits
    }

    /// The operand groups of `op` that hold the clauses to follow, in order of precedence.
    fn clause_groups(self, op: Op<'_>) -> &'static [Name<ValueId>] {
        if op.kind() == Compute::PARALLEL || op.kind() == Compute::SERIAL {
            const {
                let f = Compute::FIELDS;
                &[f.data_operands, f.reduction_operands, f.private_operands, f.firstprivate_operands]
            }
        } else if op.is::<Loop>() {
            const { &[Loop::FIELDS.reduction_operands, Loop::FIELDS.private_operands, Loop::FIELDS.firstprivate_operands] }
        } else if op.kind() == Compute::KERNELS || self.data_constructs && (holds_host_code(op) || op.is::<HostData>())
        {
            const { &[Data::FIELDS.data_operands] }
        } else {
            &[]
        }
    }
}

/// Whether the clauses of `op` hold only for the compute constructs in it.
fn holds_host_code(op: Op<'_>) -> bool {
    op.is::<Data>() || op.is::<Declare>()
}

/// What one clause of an enclosing construct does to the uses of a value.
struct Rule {
    value: ValueId,
    replacement: ValueId,
    only_on_device: bool,
    /// The position of the rule for the same value that was innermost before this one.
    outer: Option<usize>,
}

struct Rules<'a> {
    /// Later ones apply first, and earlier ones may then replace their results.
    open: List<'a, Rule>,
    innermost: SecondaryMap<ValueId, usize>,
}

impl Rules<'_> {
    fn push(&mut self, (value, replacement): (ValueId, ValueId), only_on_device: bool) {
        let outer = self.innermost.insert(value, self.open.len());
        self.open.push(Rule { value, replacement, only_on_device, outer });
    }

    fn truncate(&mut self, len: usize) {
        for rule in self.open.drain(len..).rev() {
            match rule.outer {
                Some(outer) => self.innermost.insert(rule.value, outer),
                None => self.innermost.remove(rule.value),
            };
        }
    }

    #[inline(always)]
    fn replacement(&self, mut value: ValueId, on_device: bool) -> ValueId {
        let mut limit = usize::MAX;
        while let Some(&innermost) = self.innermost.get(value) {
            let mut positions = std::iter::successors(Some(innermost), |&position| self.open[position].outer);
            let applies = |&position: &usize| position < limit && (on_device || !self.open[position].only_on_device);
            let Some(position) = positions.find(applies) else { break };
            (value, limit) = (self.open[position].replacement, position);
        }
        value
    }
}

/// One walk that knows the clauses of the constructs around it.
struct Scopes<'a> {
    pass: LegalizeData,
    rules: Rules<'a>,
    edits: Edits<'a>,
}

impl Scopes<'_> {
    #[inline(always)]
    fn visit(&mut self, op: Op<'_>, on_device: bool) {
        if !self.rules.open.is_empty() {
            note_edits(op, &mut self.edits, |value| self.rules.replacement(value, on_device));
        }
        if !op.regions().is_empty() {
            self.visit_regions(op, on_device);
        }
    }

    fn visit_regions(&mut self, op: Op<'_>, on_device: bool) {
        let (unit, outer_rules) = (op.unit(), self.rules.open.len());
        for &group in self.pass.clause_groups(op).iter().rev() {
            for pair in op.operand_group(group).iter().rev().filter_map(|&clause| self.pass.pair(unit, clause)) {
                self.rules.push(pair, holds_host_code(op));
            }
        }
        let on_device = on_device || Compute::of(op).is_some();
        for block in op.regions().iter().flat_map(|&region| unit.blocks(region)) {
            unit.ops(block).for_each(|inner| self.visit(inner, on_device));
        }
        self.rules.truncate(outer_rules);
    }
}
