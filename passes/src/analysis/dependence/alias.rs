//! The variable that an address is in, and what else may be a name for that memory.

use accolade_dialects::acc::{Compute, DataEntry, DataExit};
use accolade_dialects::fir::{self, Declaration, Place, Step, StepKind, VariableFlags, mangle};
use accolade_ir_core::{Op, Unit, ValueId};
use smallvec::SmallVec;

use crate::analysis::accesses::{Access, accesses};

/// A part of a variable.
#[derive(Clone)]
pub(crate) struct Reference<'a> {
    /// The variable: its first declaration, or the clause that made it private.
    pub(crate) root: ValueId,
    /// The steps from the variable to the part, or `None` if it may be any part.
    pub(super) path: Option<SmallVec<[Step<'a>; 2]>>,
    /// The first declaration of the variable, or of the one that it is a private copy of.
    declaration: Option<Declaration<'a>>,
    /// Whether it lives on the stack of the function, and so ends with it.
    pub(crate) is_local: bool,
    /// Whether it is the copy that an implicit `firstprivate` makes of the root.
    pub(super) is_implied_copy: bool,
    /// Whether it may be some other variable that is a target.
    pub(super) is_indirect: bool,
    pub(super) is_target: bool,
    /// Whether it may be any other variable at all.
    pub(super) is_wild: bool,
}

impl<'a> Reference<'a> {
    pub(crate) fn of(unit: &'a Unit, address: ValueId) -> Self {
        let (cx, (place, is_implied_copy)) = (unit.cx(), place_of(unit, address));
        let copy = place.origin().and_then(Op::cast::<DataEntry>);
        let declared = place.declarations().next();
        let (root, path) = match declared.filter(|_| copy.is_none()) {
            Some((declaration, path)) => (declaration.variable(), path),
            None => (place.root, &place.steps[..]),
        };
        let original = || Some(Place::of(unit, copy?.var()).declarations().next_back()?.0);
        let declaration = declared.map(|(declaration, _)| declaration).or_else(original);
        let declarations = || place.declarations().map(|(declaration, _)| declaration).chain(declaration);
        let follows = |steps: &[Step<'_>], test: &dyn Fn(_) -> bool| {
            steps.iter().any(|step| matches!(step.kind, StepKind::Follow(load) if test(load.ty(load.address()))))
        };
        let is_bare_address = |ty| !fir::is_box_address(cx, ty);
        let is_own_memory = declared.is_none_or(|(declaration, _)| declaration.memory() == place.root);
        let mut reference = Self {
            root,
            path: Some(path.iter().copied().filter(is_significant).collect()),
            declaration,
            is_implied_copy,
            is_local: copy.map_or(is_own_memory && place.is_allocated_here(), |it| it.kind() != DataEntry::REDUCTION),
            is_indirect: follows(&place.steps, &|ty| fir::is_pointer(cx, ty))
                || declarations().any(Declaration::is_equivalenced),
            is_target: declarations().any(|it| it.has(VariableFlags::TARGET)),
            is_wild: follows(path, &is_bare_address) || declarations().any(|it| it.has(VariableFlags::CRAY_POINTEE)),
        };
        // The result of `merge`, for one, is declared on the memory of one of its arguments.
        let is_fresh = copy.is_some() || place.is_allocated_here() && !follows(&place.steps, &is_bare_address);
        reference.is_wild |= !is_fresh && (declared.is_none() || reference.is_temporary());
        reference
    }

    /// The mangled name, if it was declared.
    pub(super) fn symbol(&self) -> Option<&'a str> {
        self.declaration.map(Declaration::uniq_name)
    }

    /// Whether flang declared it for its own use.
    fn is_temporary(&self) -> bool {
        self.symbol().is_some_and(|symbol| symbol.starts_with('.'))
    }

    /// The variable's name in the source.
    pub(crate) fn name(&self) -> String {
        let symbol = self.symbol().filter(|_| !self.is_temporary());
        symbol.map_or_else(|| "a temporary".to_owned(), |symbol| format!("`{}`", mangle::source_name(symbol)))
    }

    pub(super) fn is_whole(&self) -> bool {
        self.path.as_ref().is_some_and(SmallVec::is_empty)
    }

    /// Whether it is a whole number or logical that has no other name.
    pub(crate) fn is_plain_scalar(&self, unit: &Unit) -> bool {
        let (cx, ty) = (unit.cx(), unit.ty(self.root));
        let is_shared = self.is_indirect || self.is_target || self.is_wild || fir::is_volatile(cx, ty);
        self.is_whole() && !is_shared && fir::pointee(cx, ty).is_some_and(|stored| fir::is_trivial(cx, stored))
    }

    /// The declaration that makes the variable, which a private copy lacks.
    pub(super) fn own_declaration(&self) -> Option<Declaration<'a>> {
        self.declaration.filter(|declaration| declaration.variable() == self.root)
    }

    /// Whether each gang of `construct`, or of the routine if there is none, has its own.
    pub(crate) fn is_gang_private(&self, unit: &Unit, construct: Option<Compute<'_>>) -> bool {
        let is_inside = construct.is_none_or(|construct| unit.is_defined_inside(self.root, construct.id()));
        self.is_implied_copy || DataEntry::defining(unit, self.root).is_some() || self.is_local && is_inside
    }

    /// Whether it may share memory with `other`.
    pub(crate) fn may_overlap(&self, other: &Reference<'_>) -> bool {
        let is_visible = |it: &Reference<'_>| it.is_indirect || it.is_target;
        if self.is_wild
            || other.is_wild
            || (self.is_indirect || other.is_indirect) && is_visible(self) && is_visible(other)
        {
            return true;
        }
        if self.root == other.root {
            let components = |it: &Reference<'_>| {
                it.path.iter().flatten().filter_map(|step| step.component().map(str::to_owned)).collect::<Vec<_>>()
            };
            return components(self).into_iter().zip(components(other)).all(|(own, other)| own == other);
        }
        self.is_target && other.is_target && !(self.is_local || other.is_local)
            || self.symbol().is_some() && self.symbol() == other.symbol()
    }

    /// Whether it is a named constant or an `intent(in)` argument.
    pub(super) fn is_input(&self) -> bool {
        self.own_declaration().is_some_and(|it| it.has(VariableFlags::INTENT_IN) || it.has(VariableFlags::PARAMETER))
    }

    pub(crate) fn is_dummy(&self) -> bool {
        self.own_declaration().is_some_and(|declaration| declaration.dummy_scope().is_some())
    }
}

/// Whether the step can lead to other memory, or change what subscripts mean.
fn is_significant(step: &Step<'_>) -> bool {
    !matches!(step.kind, StepKind::Declare(_) | StepKind::Clause(_) | StepKind::IfPresent)
}

/// Whether `op` is the entry or exit of a clause that a use in a construct implies. That use stands for it.
fn is_implied_by_use(op: Op<'_>) -> bool {
    let entry = op.cast::<DataEntry>().or_else(|| DataExit::of(op)?.entry());
    entry.is_some_and(|entry| entry.implicit() && ![DataEntry::PRIVATE, DataEntry::REDUCTION].contains(&entry.kind()))
}

/// The place of `address`, with an implicit `firstprivate` taken for its original, and whether it is in one.
fn place_of(unit: &Unit, address: ValueId) -> (Place<'_>, bool) {
    let place = Place::of(unit, address);
    let Some(copy) = place.origin().filter(|&op| is_implied_by_use(op)).and_then(Op::cast::<DataEntry>) else {
        return (place, false);
    };
    let mut original = Place::of(unit, copy.var());
    original.steps.extend(place.steps);
    (original, true)
}

/// The accesses of `op` that values flow through.
pub(super) fn flows(op: Op<'_>) -> impl Iterator<Item = (Access, ValueId)> {
    (!is_implied_by_use(op)).then(|| accesses(op)).into_iter().flatten()
}

/// The variable that `address` is a part of: its first declaration, or the clause that made it private.
pub(crate) fn variable_of(unit: &Unit, address: ValueId) -> ValueId {
    Reference::of(unit, address).root
}

/// One access of an op to a part of a variable.
pub(super) struct Touch<'a> {
    pub(super) op: Op<'a>,
    pub(super) access: Access,
    pub(super) address: ValueId,
    pub(super) reference: Reference<'a>,
}
