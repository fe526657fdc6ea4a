//! The arguments of a call as one block of memory, for a function that runs later or on another device.
//!
//! Descriptors lie in the host's memory and may be gone by then, so the block holds copies of them.

use accolade_dialects::arith::{self, IntPredicate};
use accolade_dialects::dlti::DataLayout;
use accolade_dialects::fir::{self, build};
use accolade_ir_core::{Builder, Context, OpState, Type, ValueId};

use super::privatize::transfer;
use super::runtime::address_type;

const WORD: u64 = 8;
/// What the address of a slot is if the descriptor is the block's own copy.
const IN_BLOCK: i64 = 1;

/// One argument.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Argument {
    pub(super) value: ValueId,
    /// For a descriptor that may be missing: an `i1` that says whether it can be read.
    pub(super) exists: Option<ValueId>,
    /// For the address of one: an `i1` that says whether the function can use that address as it is.
    pub(super) is_resident: Option<ValueId>,
}

#[derive(Clone, Copy)]
struct Slot {
    ty: Type,
    /// In words.
    start: u64,
    /// Whether a word before the descriptor says where it is: nowhere, [`IN_BLOCK`], or at that address.
    has_address: bool,
}

pub(super) struct Layout {
    slots: Vec<Slot>,
    /// The slot of each argument. Two names for one descriptor must see each other's changes.
    positions: Vec<usize>,
    words: u64,
}

impl Layout {
    /// Returns nothing if an argument has no size.
    pub(super) fn of(b: &Builder<'_>, arguments: &[Argument]) -> Option<Self> {
        let (cx, mut layout) = (b.cx(), Self { slots: Vec::new(), positions: Vec::new(), words: 0 });
        for (position, argument) in arguments.iter().enumerate() {
            if let Some(earlier) = arguments[..position].iter().position(|other| other == argument) {
                layout.positions.push(layout.positions[earlier]);
                continue;
            }
            let ty = b.ty(argument.value);
            let words = fir::size_of(cx, &DataLayout::default(), stored_type(cx, ty))?.div_ceil(WORD);
            let has_address = is_descriptor(cx, ty) && (argument.exists.is_some() || argument.is_resident.is_some());
            let start =
                if is_descriptor(cx, ty) { layout.words } else { layout.words.next_multiple_of(words.clamp(1, 2)) };
            layout.positions.push(layout.slots.len());
            layout.slots.push(Slot { ty, start, has_address });
            layout.words = start + words + u64::from(has_address);
        }
        Some(layout)
    }

    pub(super) fn bytes(&self) -> u64 {
        self.words.max(1).next_multiple_of(2) * WORD
    }

    /// The type of a block, which is aligned for any argument.
    pub(super) fn ty(&self, cx: &Context) -> Type {
        fir::array_type(cx, [Some((self.bytes() / (2 * WORD)) as i64)], cx.int_type(128))
    }

    /// Makes a block on the stack, and returns its address.
    pub(super) fn pack(&self, b: &mut Builder<'_>, arguments: &[Argument]) -> ValueId {
        let (cx, block) = (b.cx(), build::alloca(b, self.ty(b.cx()), &[], &[]));
        for (number, slot) in self.slots.iter().enumerate() {
            let position = self.positions.iter().position(|&it| it == number).expect("a slot has an argument");
            let Argument { value, exists, is_resident } = arguments[position];
            let data = word(b, block, slot.start + u64::from(slot.has_address), stored_type(cx, slot.ty));
            let store = |b: &mut Builder<'_>| match fir::is_box_address(cx, slot.ty) {
                true => transfer(b, value, data),
                false => _ = build::store(b, value, data),
            };
            if !slot.has_address {
                store(b);
                continue;
            }
            let [mut address, nowhere] = [IN_BLOCK, 0].map(|number| arith::int(b, number, Type::I64));
            let in_block = address;
            if let Some(is_resident) = is_resident {
                let own = build::convert(b, value, Type::I64);
                address = arith::select(b, is_resident, own, address);
            }
            address = exists.map_or(address, |exists| arith::select(b, exists, address, nowhere));
            let (place, is_copied) =
                (word(b, block, slot.start, Type::I64), arith::cmpi(b, IntPredicate::Eq, address, in_block));
            build::store(b, address, place);
            build::if_then(b, is_copied, store);
        }
        block
    }

    /// The arguments in the block at an address.
    pub(super) fn unpack(&self, b: &mut Builder<'_>, block: ValueId) -> Vec<ValueId> {
        let values: Vec<_> = self.slots.iter().map(|&slot| unpack_slot(b, block, slot)).collect();
        self.positions.iter().map(|&position| values[position]).collect()
    }
}

fn unpack_slot(b: &mut Builder<'_>, block: ValueId, Slot { ty, start, has_address }: Slot) -> ValueId {
    let (cx, is_indirect) = (b.cx(), fir::is_box_address(b.cx(), ty));
    let data = word(b, block, start + u64::from(has_address), stored_type(cx, ty));
    let read = |b: &mut Builder<'_>| if is_indirect { build::convert(b, data, ty) } else { build::load(b, data) };
    if !has_address {
        return read(b);
    }
    let (place, in_block) = (word(b, block, start, Type::I64), arith::int(b, IN_BLOCK, Type::I64));
    let address = build::load(b, place);
    let is_copied = arith::cmpi(b, IntPredicate::Eq, address, in_block);
    let elsewhere = |b: &mut Builder<'_>| match is_indirect {
        true => vec![build::convert(b, address, ty)],
        false => vec![b.value(OpState::new(fir::Absent::KIND).result(ty))],
    };
    build::if_else(b, is_copied, &[ty], |b| vec![read(b)], elsewhere)[0]
}

fn is_descriptor(cx: &Context, ty: Type) -> bool {
    fir::is_box(cx, fir::unwrap_ref(cx, ty))
}

fn stored_type(cx: &Context, ty: Type) -> Type {
    if fir::is_box_address(cx, ty) { fir::unwrap_ref(cx, ty) } else { ty }
}

/// The address of a `ty` that starts at a word of the block.
fn word(b: &mut Builder<'_>, block: ValueId, number: u64, ty: Type) -> ValueId {
    let offset = arith::index(b, (number * WORD) as i64);
    at_offset(b, block, offset, ty)
}

/// The address of a `ty` that starts some bytes after `base`.
pub(super) fn at_offset(b: &mut Builder<'_>, base: ValueId, offset: ValueId, ty: Type) -> ValueId {
    let cx = b.cx();
    let base = build::convert(b, base, address_type(cx));
    let bytes = build::convert(b, base, fir::ref_type(cx, fir::array_type(cx, [None], Type::I8)));
    let address = build::coordinate_of(b, bytes, &[offset], Type::I8);
    // FIR has no reference to a reference.
    let is_address = fir::pointee(cx, ty).is_some();
    build::convert(b, address, if is_address { fir::FirType::LlvmPtr(ty).intern(cx) } else { fir::ref_type(cx, ty) })
}
