//! `acc-implicit-data`: gives each variable that a compute construct uses, and that no clause of it names, the clause
//! that OpenACC 3.3 implies (section 2.6.2):
//!
//! - `present`, `no_create` or `deviceptr` if a visible clause already says where the variable is;
//! - for an aggregate, `present` under `default(present)` and else `copy`;
//! - for a scalar, `copy` in `kernels` or if only reductions use it, and else `firstprivate`.
//!
//! A variable that a clause of the construct, or of a loop around its use, does name becomes that clause's result. A
//! construct under `default(none)` is left alone.

mod captures;
mod named;
mod order;
mod visible;

use std::cell::LazyCell;
use std::collections::hash_map::Entry;

use accolade_dialects::acc::{
    self, Compute, DataClause, DataEntry, DefaultClause, EntrySpec, OpenAccSupport, Purpose, RecipeSpec, Recipes,
    TypeCategory, Unsupported,
};
use accolade_ir_core::{Attr, Builder, Module, Op, OpId, OpKind, Point, Result, Unit, ValueId};
use bumpalo::collections::CollectIn;
use foldhash::HashMap;
use rayon::prelude::*;

use self::captures::{Capture, Search};
use self::order::{ClauseOrder, Nesting, named_variables};
use self::visible::VisibleClauses;
use crate::{Failed, List, Pass, PassContext, PassInfo};

pub(crate) const PASS: PassInfo =
    PassInfo::new("acc-implicit-data", "Add the data clauses that compute constructs imply", |options| {
        Ok(Box::new(ImplicitData { copy_reductions: options.flag("enable-implicit-reduction-copy", true)? }))
    })
    .with_options(&[(
        "enable-implicit-reduction-copy",
        "Imply `copy`, not `firstprivate`, for a scalar that only reductions use (default: true)",
    )]);

/// Marks a `present` clause that `default(present)` implies.
const FROM_DEFAULT: &str = "acc.from_default";

#[derive(Clone, Copy)]
struct ImplicitData {
    copy_reductions: bool,
}

impl Pass for ImplicitData {
    fn run(&self, module: &mut Module, context: &mut PassContext) -> Result<(), Failed> {
        let support = context.support();
        let firstprivates = context.edit_roots(module, Compute::may_be_in, |cx, unit, roots, scratch| {
            let mut constructs = List::new_in(scratch);
            roots.iter().for_each(|&root| collect_constructs(unit.op(root), &mut constructs));
            let (search, visible) = (Search::new(unit, scratch), VisibleClauses::new(unit, &*support));
            let mut mapper = Mapper { pass: *self, support: &*support, search, visible, firstprivates: Vec::new() };
            // Edits discard the unit's analyses, so all is asked first, unless a construct holds one that is edited.
            let batches: Vec<_> = constructs.chunk_by(|&inner, &outer| !unit.op(inner).is_inside(outer)).collect();
            for batch in batches {
                let surveys = batch.iter().filter_map(|&construct| mapper.survey(unit.op(construct)));
                let surveys: List<'_, _> = surveys.collect_in(scratch);
                let vars = surveys.iter().flat_map(|(construct, captures)| {
                    named_variables(unit.op(construct.id)).chain(captures.iter().map(|capture| capture.var))
                });
                let nesting = Nesting::of(unit, vars);
                for (construct, captures) in surveys {
                    let b = &mut Builder::new(cx, unit, Point::Before(construct.id));
                    mapper.complete(b, construct, &captures, &nesting)?;
                }
                mapper
                    .search
                    .covered
                    .drain(..)
                    .for_each(|(used, result)| unit.set_operand(used.op, used.index, result));
            }
            let entries = mapper.firstprivates.iter().filter_map(|&result| DataEntry::defining(unit, result));
            Ok(entries.map(|entry| (entry.id(), recipe_for(entry))).collect())
        })?;
        Ok(attach_recipes(module, &*support, &firstprivates)?)
    }
}

/// Lists the compute constructs in `op`, each after those that it holds.
fn collect_constructs(op: Op<'_>, constructs: &mut List<'_, OpId>) {
    let unit = op.unit();
    for block in op.regions().iter().flat_map(|&region| unit.blocks(region)) {
        unit.ops(block)
            .filter(|inner| !inner.regions().is_empty())
            .for_each(|inner| collect_constructs(inner, constructs));
    }
    constructs.extend(Compute::of(op).map(|construct| construct.id()));
}

/// Adds the clauses of one unit.
struct Mapper<'a> {
    pass: ImplicitData,
    support: &'a dyn OpenAccSupport,
    search: Search<'a>,
    visible: VisibleClauses<'a>,
    /// The results of the new ops that still need a recipe.
    firstprivates: Vec<ValueId>,
}

/// The construct that clauses are being added to.
#[derive(Clone, Copy)]
struct Construct {
    id: OpId,
    kind: OpKind,
    default: Option<DefaultClause>,
}

impl<'a> Mapper<'a> {
    /// The variables that `op` needs clauses for, if there are any.
    fn survey(&mut self, op: Op<'_>) -> Option<(Construct, List<'a, Capture<'a>>)> {
        let construct = Construct { id: op.id(), kind: op.kind(), default: acc::visible_default(op) };
        let mut captures = (construct.default != Some(DefaultClause::None)).then(|| self.search.captures(op))?;
        if captures.is_empty() {
            return None;
        }
        for capture in &mut captures {
            capture.name = self.support.variable_name(op.unit(), capture.var);
            capture.identities = self.visible.identities(op.unit(), capture.var);
        }
        self.visible.enter(op);
        Some((construct, captures))
    }

    fn complete(
        &mut self,
        b: &mut Builder<'_>,
        construct: Construct,
        captures: &[Capture<'_>],
        nesting: &Nesting,
    ) -> Result<()> {
        let (id, op) = (construct.id, b.op(construct.id));
        self.visible.enter(op);
        let mut order = ClauseOrder::new(op, captures.iter().map(|capture| capture.var), nesting);
        let already_private = self.firstprivates.len();
        for capture in captures {
            let acc_var = self.add_clause(b, construct, capture, &mut order)?;
            capture.uses.iter().for_each(|used| b.set_operand(used.op, used.index, acc_var));
        }
        order.finish(b);
        if let added @ [_, ..] = &self.firstprivates[already_private..] {
            b.edit_operand_group(id, Compute::FIELDS.firstprivate_operands, |all| all.extend(added));
        }
        Ok(())
    }

    fn add_clause(
        &mut self,
        b: &mut Builder<'_>,
        construct: Construct,
        capture: &Capture<'_>,
        order: &mut ClauseOrder<'_>,
    ) -> Result<ValueId> {
        let covering = self.visible.covering(&capture.identities);
        let mut entry = self.entry_for(b, construct, capture, covering).map_err(|reason| {
            self.support.refusal(b, capture.var, b.op(construct.id).loc(), "an implicit data clause for", &reason)
        })?;
        if entry.clause == DataClause::Firstprivate {
            let acc_var = entry.build(b);
            self.firstprivates.push(acc_var);
            return Ok(acc_var);
        }
        let point = order.point_for(b, capture.var, &entry.bounds);
        if entry.bounds.is_empty() && entry.clause != DataClause::Deviceptr {
            entry.bounds = missing_bounds(&mut b.at(point), capture.var);
        }
        let acc_var = entry.build(&mut b.at(point));
        if entry.clause == DataClause::Present && covering.is_none() {
            let op = b.defining_op(acc_var).expect("an entry op has a result").id();
            b.set_attr(op, FROM_DEFAULT, Attr::UNIT);
        }
        order.insert(capture.var, acc_var);
        self.visible.add(capture.identities, acc_var);
        Ok(acc_var)
    }

    fn entry_for(
        &self,
        unit: &Unit,
        construct: Construct,
        capture: &Capture<'_>,
        covering: Option<ValueId>,
    ) -> Result<EntrySpec, Unsupported> {
        let (cx, var, ty) = (unit.cx(), capture.var, unit.ty(capture.var));
        let covering = covering.and_then(|clause| DataEntry::defining(unit, clause));
        let clause = match covering.map(|entry| entry.kind()) {
            Some(kind) if kind == DataEntry::NOCREATE => DataClause::NoCreate,
            Some(kind) if kind == DataEntry::DEVICEPTR => DataClause::Deviceptr,
            Some(_) => DataClause::Present,
            None => self.implied_clause(construct, capture)?,
        };
        let mut entry = EntrySpec::new(clause, var);
        if clause == DataClause::Reduction {
            entry.kind = DataEntry::COPYIN;
        }
        if let Some(pointer) = acc::pointer_like(cx, ty) {
            let pointee = pointer.pointee(unit, var).or(covering.map(DataEntry::var_type));
            entry.var_type = Some(pointee.ok_or_else(|| Unsupported::new("nothing tells what it points to"))?);
        }
        entry.bounds = covering.map_or_else(Vec::new, |entry| entry.bounds().to_vec());
        (entry.implicit, entry.name) = (true, Some(capture.name.clone()));
        Ok(entry)
    }

    fn implied_clause(&self, construct: Construct, capture: &Capture<'_>) -> Result<DataClause, Unsupported> {
        Ok(match capture.category {
            TypeCategory::Unknown => {
                return Err(Unsupported::new("nothing tells whether it is a scalar or an aggregate"));
            }
            TypeCategory::Scalar if self.pass.copy_reductions && capture.only_reduced => DataClause::Reduction,
            TypeCategory::Scalar if construct.kind == Compute::KERNELS => DataClause::Copy,
            TypeCategory::Scalar => DataClause::Firstprivate,
            _ if construct.default == Some(DefaultClause::Present) => DataClause::Present,
            _ => DataClause::Copy,
        })
    }
}

/// Bounds for the extents that the type of `var` lacks. If nothing tells them, it can only be looked up by its address.
fn missing_bounds(b: &mut Builder<'_>, var: ValueId) -> Vec<ValueId> {
    let (cx, ty) = (b.cx(), b.ty(var));
    let Some(model) = acc::mappable(cx, ty).filter(|model| model.needs_bounds(b, var)) else {
        return Vec::new();
    };
    b.use_loc(b.value_loc(var));
    model.build_bounds(b, var).unwrap_or_default()
}

fn recipe_for(entry: DataEntry<'_>) -> RecipeSpec {
    RecipeSpec::for_variable(Purpose::Firstprivate, entry.unit(), entry.var(), &[])
}

/// Gives their recipes to the `acc.firstprivate` ops that are listed for each unit.
fn attach_recipes(
    module: &mut Module,
    support: &dyn OpenAccSupport,
    firstprivates: &[Vec<(OpId, RecipeSpec)>],
) -> Result<()> {
    let cx = module.cx().clone();
    let (symbols, mut recipes) = (LazyCell::new(|| module.symbols()), Recipes::new(&cx, support));
    let mut names = HashMap::default();
    for (unit, firstprivates) in module.units().iter().zip(firstprivates) {
        for (op, spec) in firstprivates {
            if let Entry::Vacant(free) = names.entry(spec) {
                let (var, loc) = (unit.view::<DataEntry>(*op).var(), unit.op(*op).loc());
                let refuse = |reason| support.refusal(unit, var, loc, "a first-private copy of", &reason);
                free.insert(cx.symbol_attr(recipes.provide(&symbols, spec, loc).map_err(refuse)?));
            }
        }
    }
    drop(symbols);
    module.units_mut().par_iter_mut().zip(firstprivates).with_min_len(64).for_each(|(unit, firstprivates)| {
        firstprivates.iter().for_each(|(op, spec)| unit.set_attr(*op, DataEntry::FIELDS.recipe, names[spec]));
    });
    recipes.add_to(module);
    Ok(())
}
