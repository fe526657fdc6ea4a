//! Where the private variables of gangs and lanes live, when a thread's stack will not do.

use accolade_dialects::arith;
use accolade_dialects::dlti::DataLayout;
use accolade_dialects::fir::{self, Place, build};
use accolade_ir_core::{Builder, Op, OpId, Point, Result, Symbols, Traits, Type, ValueId};
use foldhash::HashSet;

use super::device::{self, Query};
use super::segments::bytes_of_memory;
use super::{DEVICE, FLAT, ON_LANES, SHARED_VARIABLE, is_marked, temporaries};
use crate::analysis::schedule::callee;
use crate::lower::block::at_offset;
use crate::lower::invariant::Invariants;
use crate::lower::runtime::Runtime;

/// What one function may put in the shared memory of its gang, of which a kernel with all its routines has 48 KiB.
const SHARED_BYTES: u64 = 8 << 10;
/// Slices start at multiples of this.
const ALIGNMENT: i64 = 16;

/// The part of a gang's shared memory that one function has.
pub(super) struct SharedMemory {
    /// What the names of its variables start with.
    pub(super) name: String,
    pub(super) count: usize,
    pub(super) bytes: u64,
    /// Whether the function may be running twice, and so cannot keep a variable at one address.
    pub(super) is_recursive: bool,
}

impl SharedMemory {
    /// Room for a value on its way from one lane to the others.
    pub(super) fn slot(&mut self, b: &mut Builder<'_>, runtime: &mut Runtime, bytes: u64, ty: Type) -> ValueId {
        self.take(b, runtime, "_shared", bytes, ty)
    }

    fn take(&mut self, b: &mut Builder<'_>, runtime: &mut Runtime, role: &str, bytes: u64, ty: Type) -> ValueId {
        (self.count, self.bytes) = (self.count + 1, self.bytes + bytes);
        device::shared(b, runtime, &format!("{}{role}{}", self.name, self.count), bytes, ty)
    }

    /// Moves a variable from the stack to shared memory if it is small, and else to the heap.
    pub(super) fn share(&mut self, b: &mut Builder<'_>, runtime: &mut Runtime, alloca: OpId) -> Result<()> {
        let (cx, ty) = (b.cx(), b.ty(b.op(alloca).result()));
        let (b, stored) = (&mut b.at(Point::Before(alloca)), fir::unwrap_ref(cx, ty));
        let is_small = |&bytes: &u64| self.bytes + bytes <= SHARED_BYTES || fir::rank(cx, ty) == Some(0) && bytes <= 64;
        let memory = match bytes_of_memory(b.op(alloca)).filter(is_small).filter(|_| !self.is_recursive) {
            Some(bytes) => self.take(b, runtime, SHARED_VARIABLE, bytes, stored),
            None => {
                let view = b.view::<fir::Alloca>(alloca);
                let (extents, lengths, ends) =
                    (view.extents().to_vec(), view.type_params().to_vec(), ends_of_life(*view));
                let memory = build::allocmem(b, stored, &extents, &lengths);
                ends.into_iter().for_each(|end| _ = build::freemem(&mut b.at(Point::Before(end)), memory));
                memory
            }
        };
        let memory = build::convert(b, memory, ty);
        b.replace_op(alloca, &[memory]);
        Ok(())
    }
}

/// Whether the device's copy of a routine calls itself, as far as its file shows.
pub(super) fn may_recur(function: Op<'_>, symbols: &Symbols<'_>) -> bool {
    let Some(own) = function.attr(DEVICE).and_then(|name| function.cx().as_str(name)) else { return false };
    let (mut pending, mut seen) = (vec![function], HashSet::default());
    while let Some(caller) = pending.pop() {
        let callees = caller.walk().filter_map(|op| callee(op, symbols));
        pending.extend(callees.filter(|it| it.symbol_name().is_some_and(|name| seen.insert(name))));
    }
    seen.contains(own)
}

/// Where the memory of `op` is freed: mostly at the ops that leave its region, and that it comes before on every path.
fn ends_of_life(op: Op<'_>) -> Vec<OpId> {
    if let Some(end) = temporaries::end_of_life(op) {
        return vec![end];
    }
    let (unit, home) = (op.unit(), op.block().expect("it is in a block"));
    let dominance = unit.analysis::<accolade_ir_core::Dominance>();
    let blocks = unit.block_region(home).into_iter().flat_map(|region| unit.blocks(region));
    let ends =
        blocks.filter(|&block| dominance.block_dominates(home, block)).filter_map(|block| unit.terminator(block));
    ends.filter(|end| end.successors().is_empty() && end.has(Traits::TERMINATOR) && !end.is::<fir::Unreachable>())
        .map(Op::id)
        .collect()
}

/// Memory that a kernel would allocate and free itself, and whose size the host can tell. Each gang or lane gets a
/// slice of one buffer in its place.
pub(super) struct Slice {
    allocation: OpId,
    /// On the host.
    bytes: ValueId,
    is_for_lane: bool,
}

impl Slice {
    /// Finds those of `kernel`, and inserts the computation of their sizes.
    pub(super) fn all(b: &mut Builder<'_>, kernel: OpId) -> Vec<Self> {
        let (cx, invariants) = (b.cx(), &mut Invariants::on_host(b.op(kernel)));
        let frees = b.op(kernel).walk().filter_map(Op::cast::<fir::FreeMem>).map(|free| Place::of(b, free.address()));
        let direct =
            frees.filter(|place| !place.steps.iter().any(|step| matches!(step.kind, fir::StepKind::Follow(_))));
        let mut found: Vec<_> =
            direct.filter_map(|place| place.origin()?.cast::<fir::AllocMem>()).map(|it| it.id()).collect();
        found.dedup();
        let slice = |allocation: OpId| {
            let view = b.view::<fir::AllocMem>(allocation);
            let (data, extents) = (fir::unwrap_ref(cx, view.ty(view.result())), view.extents().to_vec());
            let fixed: i64 = fir::extents(cx, data)?.iter().flatten().product();
            let element = fir::size_of(cx, &DataLayout::default(), fir::unwrap_array(cx, data))?;
            extents.iter().all(|&extent| invariants.has(b, extent)).then_some(())?;
            let is_for_lane = is_marked(b.op(kernel), FLAT) || view.ancestors().any(|outer| is_marked(outer, ON_LANES));
            let [fixed, zero, spare, mask] =
                [fixed * element as i64, 0, ALIGNMENT - 1, -ALIGNMENT].map(|it| arith::index(b, it));
            let bytes = extents.into_iter().fold(fixed, |bytes, extent| {
                let extent = invariants.hoist(b, extent);
                let extent = build::convert(b, extent, Type::INDEX);
                let extent = arith::max(b, extent, zero);
                arith::mul(b, bytes, extent)
            });
            let bytes = arith::add(b, bytes, spare);
            Some(Self { allocation, bytes: arith::and(b, bytes, mask), is_for_lane })
        };
        found.into_iter().filter_map(slice).collect()
    }

    /// The bytes that one gang needs.
    pub(super) fn bytes_for_gang(&self, b: &mut Builder<'_>, lanes: i64) -> ValueId {
        let count = arith::index(b, if self.is_for_lane { lanes } else { 1 });
        arith::mul(b, self.bytes, count)
    }

    /// Makes the kernel use its part of `buffer`.
    pub(super) fn take(self, b: &mut Builder<'_>, runtime: &mut Runtime, buffer: ValueId) {
        let (memory, b) = (b.op(self.allocation).result(), &mut b.at(Point::Before(self.allocation)));
        let scope = b.op(self.allocation).ancestors().find(|&op| accolade_dialects::acc::Compute::of(op).is_some());
        let frees = scope.into_iter().flat_map(Op::walk).filter_map(Op::cast::<fir::FreeMem>);
        for free in
            frees.filter(|free| Place::of(b, free.address()).root == memory).map(|it| it.id()).collect::<Vec<_>>()
        {
            b.erase(free);
        }
        let number = if self.is_for_lane { device::thread(b, runtime) } else { device::query(b, runtime, Query::Gang) };
        let offset = arith::mul(b, number, self.bytes);
        let address = at_offset(b, buffer, offset, Type::I8);
        let address = build::convert(b, address, b.ty(memory));
        b.replace_op(self.allocation, &[address]);
    }
}
