//! Subscripts as linear functions, and whether two of them can meet in different iterations.

use accolade_dialects::{acc, arith, fir, hlfir};
use accolade_ir_core::{IdSet, Op, SparseMap, Traits, ValueId};

use smallvec::SmallVec;

use super::alias::Reference;

/// Subscripts of more operations than this are not looked into.
const DEEPEST_EXPRESSION: u32 = 12;

/// A quantity that subscripts are built from.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Quantity {
    /// The induction variable at a depth of the loop.
    Index(usize),
    /// A value, or the value of a variable, that is the same in all iterations.
    Invariant(ValueId),
}

/// A constant plus multiples of terms, which are sorted.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Linear {
    terms: SmallVec<[(Quantity, i64); 2]>,
    constant: i64,
}

/// What it takes for two subscripts to be equal.
pub(super) enum Equality {
    Never,
    /// The induction variable at this depth must be the same.
    SameIndex(usize),
    Unknown,
}

impl Linear {
    fn term(term: Quantity) -> Self {
        Self { terms: [(term, 1)].into_iter().collect(), constant: 0 }
    }

    fn plus(mut self, other: &Self, factor: i64) -> Option<Self> {
        self.constant = self.constant.checked_add(other.constant.checked_mul(factor)?)?;
        for &(term, multiple) in &other.terms {
            let multiple = multiple.checked_mul(factor)?;
            match self.terms.binary_search_by_key(&term, |&(term, _)| term) {
                Ok(position) => self.terms[position].1 = self.terms[position].1.checked_add(multiple)?,
                Err(position) => self.terms.insert(position, (term, multiple)),
            }
        }
        self.terms.retain(|&mut (_, multiple)| multiple != 0);
        Some(self)
    }

    /// Whether it depends on the induction variable at `depth`.
    pub(super) fn follows(&self, depth: usize) -> bool {
        self.terms.iter().any(|&(term, _)| term == Quantity::Index(depth))
    }

    /// Compares this subscript in one iteration with `other` in any iteration.
    pub(super) fn equality(&self, other: &Self) -> Equality {
        let Some(gap) = self.constant.checked_sub(other.constant).filter(|_| self.terms == other.terms) else {
            return Equality::Unknown;
        };
        let mut indices = self.terms.iter().filter(|(term, _)| matches!(term, Quantity::Index(_)));
        match (indices.next(), indices.next()) {
            (None, _) if gap != 0 => Equality::Never,
            (Some(&(Quantity::Index(depth), _)), None) if gap == 0 => Equality::SameIndex(depth),
            (Some(&(_, stride)), None) if gap.wrapping_rem(stride) != 0 => Equality::Never,
            _ => Equality::Unknown,
        }
    }
}

/// Reads the subscripts in one loop.
pub(super) struct Subscripts<'a> {
    acc_loop: acc::Loop<'a>,
    /// The variables that the induction variables are stored in, with their depths.
    indices: SparseMap<ValueId, usize>,
    written: IdSet<ValueId>,
}

impl<'a> Subscripts<'a> {
    /// `written` holds every variable that the loop may write.
    pub(super) fn new(acc_loop: acc::Loop<'a>, written: IdSet<ValueId>) -> Self {
        let (unit, mut indices) = (acc_loop.unit(), SparseMap::default());
        for (depth, &index) in acc_loop.induction_vars().iter().enumerate() {
            let stores = unit.users(index).filter(|user| user.parent() == Some(*acc_loop));
            let roots =
                stores.filter_map(Op::cast::<fir::Store>).map(|store| Reference::of(unit, store.address()).root);
            indices.extend(roots.filter(|root| acc_loop.private_operands().contains(root)).map(|root| (root, depth)));
        }
        Self { acc_loop, indices, written }
    }

    /// Each subscript that is a linear function; triplets are not.
    pub(super) fn of(&self, part: hlfir::Designate<'_>) -> Vec<Option<Linear>> {
        let mut position = 0;
        let subscripts = part.is_triplet().iter().map(|&is_triplet| {
            let first = part.indices()[position];
            position += if is_triplet == 0 { 1 } else { 3 };
            self.linear(first, DEEPEST_EXPRESSION).filter(|_| is_triplet == 0)
        });
        subscripts.collect()
    }

    fn linear(&self, value: ValueId, budget: u32) -> Option<Linear> {
        let unit = self.acc_loop.unit();
        if let Some(depth) = self.acc_loop.induction_vars().iter().position(|&index| index == value) {
            return Some(Linear::term(Quantity::Index(depth)));
        }
        let op = unit.defining_op(value);
        if let Some(constant) = op.filter(|op| op.has(Traits::CONSTANT)) {
            return Some(Linear { terms: SmallVec::new(), constant: unit.cx().as_int(constant.constant_value()?)? });
        }
        if !unit.is_defined_inside(value, self.acc_loop.id()) {
            return Some(Linear::term(Quantity::Invariant(value)));
        }
        self.computed(op?, budget.checked_sub(1)?)
    }

    fn computed(&self, op: Op<'_>, budget: u32) -> Option<Linear> {
        if let Some(load) = op.cast::<fir::Load>() {
            return self.loaded(load.address());
        }
        let same = op.cast().filter(|&it| widens(it)).map(fir::Convert::value);
        if let Some(same) = same.or(op.cast().map(hlfir::NoReassoc::input)) {
            return self.linear(same, budget);
        }
        let op = op.cast::<arith::Overflowing>()?;
        let (lhs, rhs) = (self.linear(op.lhs(), budget)?, self.linear(op.rhs(), budget)?);
        match op.kind() {
            kind if kind == arith::Overflowing::ADDI => lhs.plus(&rhs, 1),
            kind if kind == arith::Overflowing::SUBI => lhs.plus(&rhs, -1),
            kind if kind == arith::Overflowing::MULI => {
                let (factor, other) = if lhs.terms.is_empty() { (lhs, rhs) } else { (rhs, lhs) };
                Linear::default().plus(&other, factor.constant).filter(|_| factor.terms.is_empty())
            }
            _ => None,
        }
    }

    fn loaded(&self, address: ValueId) -> Option<Linear> {
        let unit = self.acc_loop.unit();
        let variable = Some(Reference::of(unit, address)).filter(|variable| variable.is_plain_scalar(unit))?;
        // An `associate` name gets its value before it is declared, so it is not among the written variables.
        let varies = self.written.contains(variable.root) || unit.is_defined_inside(variable.root, self.acc_loop.id());
        let invariant = (!varies).then_some(Quantity::Invariant(variable.root));
        self.indices.get(variable.root).map(|&depth| Quantity::Index(depth)).or(invariant).map(Linear::term)
    }
}

/// Whether a conversion keeps the value of an integer.
fn widens(convert: fir::Convert<'_>) -> bool {
    let width = |value| {
        let ty = convert.ty(value);
        convert.cx().int_width(ty).or((ty == accolade_ir_core::Type::INDEX).then_some(64))
    };
    width(convert.value()).zip(width(convert.result())).is_some_and(|(from, to)| from <= to)
}
