//! Cutting the body of a construct into runs of ops that become kernels of their own.
//!
//! A value that a later run needs is computed again there if that gives the same, and else handed over in the device's
//! memory.

use accolade_dialects::acc::{self, Compute, DataEntry};
use accolade_dialects::dlti::DataLayout;
use accolade_dialects::fir::{self, build};
use accolade_dialects::{arith, hlfir, llvm};
use accolade_ir_core::schema::Effect;
use accolade_ir_core::{Builder, Mapping, Op, OpId, Point, SparseMap, Symbols, Traits, Type, Unit, ValueId};
use accolade_runtime::abi::function;

use crate::analysis::accesses::accesses;
use crate::analysis::dependence::{Reference, has_unknown_effects};
use crate::lower::block::at_offset;
use crate::lower::runtime::Runtime;
use crate::util::is_any;
use crate::util::private_clauses::is_private_clause;

/// The runs of `all` the ops of a construct, of which each loop that `is_spread` is one. Returns nothing if there is
/// no such loop, or if something that cannot be handed over would have to be.
pub(super) fn cut<'a>(
    construct: Compute<'a>,
    all: &[Op<'a>],
    is_spread: impl Fn(Op<'_>) -> bool,
) -> Option<Vec<Vec<Op<'a>>>> {
    let (unit, all) = (construct.unit(), all.split_last()?.1);
    (unit.only_block(construct.body()).is_some() && all.iter().any(|&op| is_spread(op))).then_some(())?;
    let runs: Vec<Vec<_>> =
        all.chunk_by(|&first, &second| !is_spread(first) && !is_spread(second)).map(<[_]>::to_vec).collect();
    let homes: SparseMap<_, _> =
        runs.iter().enumerate().flat_map(|(run, ops)| ops.iter().map(move |op| (op.id(), run))).collect();
    let stays = |op: Op<'_>| {
        let mut users = op.results().iter().flat_map(|&result| unit.users(result));
        users.all(|user| {
            [user].into_iter().chain(user.ancestors()).find_map(|it| homes.get(it.id())) == homes.get(op.id())
        })
    };
    let is_on_stack = |op: Op<'_>| {
        is_any!(op, hlfir::Associate | hlfir::CopyIn) || op.is::<fir::Alloca>() && bytes_of_memory(op).is_none()
    };
    let can_go = |op: Op<'_>| {
        !is_on_stack(op) && (is_free(op) || op.results().iter().all(|&it| bytes(unit, unit.ty(it)).is_some()))
    };
    all.iter().all(|&op| can_go(op) || stays(op)).then_some(runs)
}

fn bytes(unit: &Unit, ty: Type) -> Option<u64> {
    fir::size_of(unit.cx(), &DataLayout::default(), ty)
}

pub(super) fn bytes_of_memory(allocation: Op<'_>) -> Option<u64> {
    let stored = fir::unwrap_ref(allocation.cx(), allocation.ty(allocation.result()));
    bytes(allocation.unit(), stored).filter(|_| allocation.operands().is_empty())
}

/// Whether `op` gives the same whenever it has the same operands, and does nothing else.
pub(super) fn is_free(op: Op<'_>) -> bool {
    let is_expression = |&value: &ValueId| op.cx().type_as::<hlfir::ExprType>(op.ty(value)).is_some();
    let is_plain = op.has(Traits::PURE) && op.regions().is_empty() && !op.has(Traits::TERMINATOR);
    is_plain && !op.operands().iter().chain(op.results()).any(is_expression)
        || is_any!(op, hlfir::Declare | acc::Bounds | fir::Embox | fir::Rebox | fir::DummyScope)
        || is_private_clause(op)
        // Each thread of each kernel has a stack of its own to mark.
        || op.is::<llvm::StackSave>()
}

/// Whether nothing would miss `op` if its results were not used.
pub(super) fn is_idle(op: Op<'_>) -> bool {
    let only_reads = |op: Op<'_>| op.effects().is_some_and(|mut all| all.all(|(effect, _)| effect == Effect::Read));
    op.walk().all(|op| is_free(op) || op.is::<fir::Alloca>() || only_reads(op))
}

/// Makes runs of ops in one block independent of each other's values.
pub(super) struct Separator<'a> {
    pub(super) runs: Vec<Vec<OpId>>,
    pub(super) symbols: &'a Symbols<'a>,
    pub(super) runtime: &'a mut Runtime,
    /// The directive, and where the host's code goes.
    pub(super) handle: ValueId,
    pub(super) host: Point,
}

impl Separator<'_> {
    pub(super) fn separate(mut self, b: &mut Builder<'_>) -> Vec<Vec<OpId>> {
        for run in (1..self.runs.len()).rev() {
            let (own, mut fetched) = (self.runs[run].clone(), (Mapping::default(), Vec::new()));
            let b = &mut b.at(Point::Before(own[0]));
            for user in own.iter().flat_map(|&op| b.op(op).walk()).map(Op::id).collect::<Vec<_>>() {
                for index in 0..b.op(user).operands().len() {
                    let value = self.fetch(b, b.op(user).operands()[index], run, &mut fetched);
                    b.set_operand(user, index, value);
                }
            }
            self.runs[run].splice(..0, fetched.1);
            // What only this run needed must not make an earlier one fetch it too.
            for earlier in self.runs[..run].iter_mut().rev() {
                for position in (0..earlier.len()).rev() {
                    let op = b.op(earlier[position]);
                    if is_idle(op) && !op.results().iter().any(|&result| b.is_used(result)) {
                        b.erase(earlier.remove(position));
                    }
                }
            }
            if self.runs[run - 1].is_empty() {
                // An empty run has no place to fetch to, and nothing to fetch.
                let place = arith::index(&mut b.at(Point::Before(self.runs[run][0])), 0);
                self.runs[run - 1].extend(b.defining_op(place).map(Op::id));
            }
        }
        self.runs
    }

    /// What stands for `value` in a run. Adds the ops that it inserts at its start to those `fetched`.
    fn fetch(
        &mut self,
        b: &mut Builder<'_>,
        value: ValueId,
        run: usize,
        fetched: &mut (Mapping, Vec<OpId>),
    ) -> ValueId {
        let Some(op) = b.defining_op(value).map(Op::id) else { return value };
        let Some(home) = self.runs[..run].iter().position(|ops| ops.contains(&op)) else { return value };
        if let Some(known) = fetched.0.get(value) {
            return known;
        }
        if b.op(op).is::<fir::Alloca>() {
            let (size, ty) = (bytes_of_memory(b.op(op)).expect("the cut has checked it"), b.ty(value));
            let memory = self.scratch(b, size, fir::unwrap_ref(b.cx(), ty));
            let memory = build::convert(&mut b.at(self.host), memory, ty);
            b.replace_all_uses(value, memory);
            return memory;
        }
        if is_free(b.op(op)) || self.stays_true(b, op, home, run) {
            for index in 0..b.op(op).operands().len() {
                let new = self.fetch(b, b.op(op).operands()[index], run, fetched);
                fetched.0.insert(b.op(op).operands()[index], new);
            }
            let copy = b.copy(op, &mut fetched.0);
            fetched.1.push(copy);
            return fetched.0.value(value);
        }
        let slot = self.scratch(b, bytes(b, b.ty(value)).expect("the cut has checked it"), b.ty(value));
        let position = self.runs[home].iter().position(|&it| it == op).expect("it is there") + 1;
        self.runs[home].insert(position, build::store(&mut b.at(Point::After(op)), value, slot));
        let loaded = build::load(b, slot);
        fetched.0.insert(value, loaded);
        fetched.1.extend(b.defining_op(loaded).map(Op::id));
        loaded
    }

    fn scratch(&mut self, b: &mut Builder<'_>, size: u64, ty: Type) -> ValueId {
        let b = &mut b.at(self.host);
        let (size, start) = (arith::int(b, size, Type::I64), arith::index(b, 0));
        let memory = self.runtime.value(b, function::SCRATCH, &[self.handle, size]);
        at_offset(b, memory, start, ty)
    }

    /// Whether `op` is a load of what nothing writes from there to the end of a later run, whose gangs start at any
    /// time.
    fn stays_true(&self, unit: &Unit, op: OpId, home: usize, run: usize) -> bool {
        let Some(load) = unit.op(op).cast::<fir::Load>() else { return false };
        let (cx, read) = (unit.cx(), Reference::of(unit, load.address()));
        let is_descriptor = fir::is_box_address(cx, unit.ty(load.address()));
        let later = self.runs[home..=run].iter().flatten().skip_while(|&&other| other != op);
        let changes = |other: Op<'_>| {
            let overwrites = |address: ValueId| {
                let is_number = fir::is_trivial(cx, fir::scalar_type(cx, unit.ty(address)))
                    && !fir::is_box_address(cx, unit.ty(address));
                !(is_descriptor && is_number) && Reference::of(unit, address).may_overlap(&read)
            };
            let is_copy = other.cast::<DataEntry>().is_some_and(|it| it.kind() != DataEntry::REDUCTION);
            !is_copy
                && (!read.is_local && has_unknown_effects(other, self.symbols) && other.regions().is_empty()
                    || accesses(other).into_iter().any(|(access, address)| access.may_write() && overwrites(address)))
        };
        !later.flat_map(|&other| unit.op(other).walk()).any(changes)
    }
}
