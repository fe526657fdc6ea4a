//! The private copies of a construct or loop that the host runs on one thread.
//!
//! What the body does to a `private` or `firstprivate` variable must not reach the original, so each gets a copy from
//! its recipe. A reduction needs none: one thread can work on the original.

use accolade_dialects::acc::{
    self, Allocation, DataEntry, Generated, MappableType, Purpose, Recipe, RecipeScope, TypeCategory,
};
use accolade_dialects::scf;
use accolade_ir_core::schema::Effect;
use accolade_ir_core::{
    BlockId, Builder, IdSet, Mapping, Op, OpId, Point, Result, Symbols, Traits, Type, Unit, ValueId,
};

use crate::util::edit::{enclosing_entry_block, remap_inside, viewed};
use crate::util::inline_recipe::PrivateCopy;
use crate::util::private_clauses::{PRIVATE_GROUPS, is_holder, private_clauses};

pub(super) struct Privatizer<'a> {
    symbols: &'a Symbols<'a>,
    /// The results of the clauses whose variable can serve as its own private copy, as a loop's index usually can:
    /// nothing ever reads it.
    spare: IdSet<ValueId>,
    /// The functions that the copies call, which the module may lack.
    pub(super) declarations: Vec<Unit>,
}

impl<'a> Privatizer<'a> {
    /// Looks at `unit` before any of its copies are made.
    pub(super) fn new(unit: &Unit, symbols: &'a Symbols<'a>) -> Self {
        let allocations =
            unit.walk().flat_map(|op| op.results().iter().filter(move |&&it| only_effect_is(op, Effect::Allocate, it)));
        let spare = allocations.filter_map(|&storage| spare_clauses(unit, symbols, storage)).flatten().collect();
        Self { symbols, spare, declarations: Vec::new() }
    }

    /// Carries what is known of the clauses in and on `original` over to a clone of it.
    pub(super) fn note_clone(&mut self, original: Op<'_>, mapping: &Mapping) {
        let spare: Vec<_> = original.walk().flat_map(Op::operands).filter(|&&it| self.spare.contains(it)).collect();
        self.spare.extend(spare.into_iter().map(|&value| mapping.value(value)));
    }

    /// Makes the copies of `holder`, which is at the builder, has its body use them, and takes its clauses away.
    pub(super) fn make_copies(&mut self, b: &mut Builder<'_>, holder: OpId) -> Result<()> {
        let start = b.op(holder).previous().map(Op::id);
        let (mut mapping, mut copies) = (Mapping::default(), Vec::new());
        for id in private_clauses(b.op(holder)).map(|clause| clause.id()).collect::<Vec<_>>() {
            let clause: DataEntry<'_> = b.view(id);
            let (original, private) = (clause.var(), clause.acc_var());
            let needs_copy = clause.kind() != DataEntry::REDUCTION && !self.spare.contains(private);
            let value = if needs_copy {
                let copy = self.make_copy(b, id)?;
                copies.push_mut(copy).value()
            } else {
                original
            };
            // Inside the construct, the original's name means the copy too.
            let names = [private, original].into_iter().filter(|&name| b.ty(name) == b.ty(value));
            names.for_each(|name| mapping.insert(name, value));
        }
        if !copies.is_empty() {
            hoist_stack_memory(b, start, holder);
        }
        remap_inside(b, holder, &mapping);
        PRIVATE_GROUPS.into_iter().for_each(|group| b.set_operand_group(holder, group, &[]));
        let after = &mut b.at(Point::After(holder));
        copies.iter().rev().try_for_each(|copy| self.destroy(after, copy))
    }

    fn make_copy(&mut self, b: &mut Builder<'_>, id: OpId) -> Result<HostCopy<'a>> {
        let clause: DataEntry<'_> = b.view(id);
        let (original, is_filled) = (clause.var(), clause.kind() == DataEntry::FIRSTPRIVATE);
        let recipe = clause.recipe().and_then(|name| Recipe::of(self.symbols.get(name)?));
        let is_unusable = |model: &&dyn MappableType| {
            !recipe.is_some_and(|recipe| fits(recipe, b.ty(original)) && !model.distrusts(recipe, b, original))
        };
        let Some(model) = acc::mappable(b.cx(), b.ty(original)).filter(is_unusable) else {
            return PrivateCopy::make(b, self.symbols, id).map(HostCopy::FromRecipe);
        };
        let purpose = if is_filled { Purpose::Firstprivate } else { Purpose::Private };
        let copy = self.generate(b, id, purpose, |b, scope| {
            let copy = model.private_init(b, original, &[], scope)?;
            if is_filled {
                model.private_copy(b, original, copy.value, &[], scope)?;
            }
            Ok(copy)
        })?;
        Ok(HostCopy::FromType { model, clause: id, purpose, copy })
    }

    fn destroy(&mut self, b: &mut Builder<'_>, copy: &HostCopy<'_>) -> Result<()> {
        match *copy {
            HostCopy::FromRecipe(ref copy) => copy.destroy(b),
            HostCopy::FromType { copy, .. } if !copy.needs_free => Ok(()),
            HostCopy::FromType { model, clause, purpose, copy } => {
                self.generate(b, clause, purpose, |b, scope| model.private_destroy(b, copy.value, scope))
            }
        }
    }

    /// Has a type interface build code for `clause`, and keeps the declarations that the code needs.
    fn generate<T>(
        &mut self,
        b: &mut Builder<'_>,
        clause: OpId,
        purpose: Purpose,
        build: impl FnOnce(&mut Builder<'_>, &mut RecipeScope<'_>) -> Generated<T>,
    ) -> Result<T> {
        let mut scope = RecipeScope::new(purpose, self.symbols);
        let original = b.view::<DataEntry>(clause).var();
        scope.may_be_absent =
            acc::mappable(b.cx(), b.ty(original)).is_some_and(|model| model.may_be_absent(b, original));
        let built = build(b, &mut scope);
        self.declarations.append(&mut scope.declarations);
        built.map_err(|reason| b.op(clause).error(format_args!("has no recipe that fits its variable, and {reason}")))
    }
}

enum HostCopy<'a> {
    FromRecipe(PrivateCopy<'a>),
    /// A copy of the whole variable, for a clause whose recipe is of another type or is wrong, as some of flang's are.
    FromType {
        model: &'static dyn MappableType,
        clause: OpId,
        purpose: Purpose,
        copy: Allocation,
    },
}

impl HostCopy<'_> {
    fn value(&self) -> ValueId {
        match self {
            Self::FromRecipe(private) => private.copy,
            Self::FromType { copy, .. } => copy.value,
        }
    }
}

/// Whether `recipe` is for variables of type `ty`, and makes no copy of another type.
fn fits(recipe: Recipe<'_>, ty: Type) -> bool {
    recipe.var_type() == ty && recipe.copy_in_init().is_none_or(|copy| recipe.ty(copy) == ty)
}

fn only_effect_is(op: Op<'_>, effect: Effect, value: ValueId) -> bool {
    op.effects().is_some_and(|effects| effects.eq([(effect, Some(value))]))
}

/// The results of the clauses on the allocation `storage`, if it is a scalar whose value no one could miss: it is only
/// written, or named in plain `private` clauses.
fn spare_clauses(unit: &Unit, symbols: &Symbols<'_>, storage: ValueId) -> Option<Vec<ValueId>> {
    let allocation = unit.defining_op(storage)?;
    let (mut names, mut holders, mut clauses) = (vec![storage], IdSet::default(), Vec::new());
    while let Some(name) = names.pop() {
        for user in unit.users(name) {
            if let Some(clause) = user.cast::<DataEntry>() {
                if !makes_bare_scalar(clause, symbols) || stack_frame(user) != stack_frame(allocation) {
                    return None;
                }
                clauses.push(clause.acc_var());
                holders.extend(unit.users(clause.acc_var()).filter(|&op| is_holder(op)).map(Op::id));
            } else if viewed(user) == Some(name) {
                names.extend(user.results());
            } else if !only_effect_is(user, Effect::Write, name) {
                return None;
            }
        }
    }
    // Two copies that exist at once cannot share it.
    holders
        .iter()
        .all(|holder| unit.op(holder).ancestors().all(|outer| !holders.contains(outer.id())))
        .then_some(clauses)
}

/// Whether `clause` asks for a scalar that its recipe neither fills nor frees.
fn makes_bare_scalar(clause: DataEntry<'_>, symbols: &Symbols<'_>) -> bool {
    let leaves_undefined = |op: Op<'_>| {
        op.effects()
            .is_some_and(|mut effects| effects.all(|(effect, value)| effect != Effect::Write || value.is_none()))
    };
    let is_bare = |recipe: Recipe<'_>| recipe.destroy().is_none() && recipe.walk().skip(1).all(leaves_undefined);
    clause.kind() == DataEntry::PRIVATE
        && acc::category(clause.unit(), clause.var()) == Some(TypeCategory::Scalar)
        && clause.recipe().and_then(|name| Recipe::of(symbols.get(name)?)).is_some_and(is_bare)
}

/// The first block of the function, or of the parallel region of another dialect, whose thread runs `op` on the host.
fn stack_frame(op: Op<'_>) -> Option<BlockId> {
    let is_frame = |parent: Op<'_>| {
        let is_sequential = is_holder(parent) || parent.is::<scf::For>();
        parent.has(Traits::ALLOCATION_SCOPE) && !is_sequential || parent.has(Traits::ISOLATED) || parent.is_unknown()
    };
    enclosing_entry_block(op, is_frame)
}

/// Takes the fixed-size stack memory that recipes put between `start` and `holder` out of any loops, where it would
/// pile up.
fn hoist_stack_memory(unit: &mut Unit, start: Option<OpId>, holder: OpId) {
    let Some(frame) = stack_frame(unit.op(holder)) else { return };
    let inserted = std::iter::successors(unit.op(holder).previous(), |op| op.previous());
    let inserted = inserted.take_while(|op| Some(op.id()) != start);
    let allocations = inserted.filter(|op| op.name().ends_with(".alloca") && op.operands().is_empty());
    for allocation in allocations.map(Op::id).collect::<Vec<_>>() {
        unit.move_op(allocation, Point::Start(frame));
    }
}
