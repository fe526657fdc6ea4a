//! The memory of all devices.
//!
//! An address holds the number of its allocation, so that a look-up is an index and an overrun never reaches a
//! neighbour. It has a high bit that no address of the host has, so that the host faults on it.

use std::collections::{BTreeMap, VecDeque};

use crate::error::{Code, Outcome, fault};
use crate::host;

const DEVICE_BIT: u64 = 1 << 55;
const OFFSET_BITS: u32 = 35;
/// An allocation starts in the middle of its range of addresses.
const START: u64 = 1 << (OFFSET_BITS - 1);
const MOST_ALLOCATIONS: usize = (DEVICE_BIT >> OFFSET_BITS) as usize;
/// A number is used again only after this many more have been freed.
const QUARANTINE: usize = 1 << 16;

/// What undefined memory holds: a NaN, a large negative integer, and no address.
const POISON: [u8; 4] = 0xFFF5_A5A5_u32.to_le_bytes();

pub(crate) fn poisoned(len: usize) -> Vec<u8> {
    let mut bytes = POISON.repeat(len.div_ceil(POISON.len()));
    bytes.truncate(len);
    bytes
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Origin {
    /// `cuMemAlloc`.
    Host,
    /// `malloc` in a kernel.
    Heap,
    /// A module's `.global` variable.
    Variable,
    /// A module's `.const` variable.
    Constant,
}

pub(crate) struct Allocation {
    pub(crate) bytes: Vec<u8>,
    pub(crate) device: usize,
    pub(crate) origin: Origin,
    /// Present once a kernel has read the allocation through the non-coherent cache.
    pub(crate) cached: Option<Box<Cached>>,
}

/// The bytes that one launch has read with `ld.global.nc`, and those that it has written, as a bit for each.
#[derive(Default)]
pub(crate) struct Cached {
    launch: u64,
    marks: Vec<[u32; 2]>,
}

impl Cached {
    /// Records an aligned access, and says whether the launch has now both read and written one of its bytes.
    pub(crate) fn clashes(&mut self, launch: u64, offset: usize, len: usize, is_write: bool) -> bool {
        if std::mem::replace(&mut self.launch, launch) != launch {
            self.marks.clear();
        }
        if self.marks.len() <= offset / 32 {
            self.marks.resize(offset / 32 + 1, [0; 2]);
        }
        let marks = &mut self.marks[offset / 32];
        marks[usize::from(is_write)] |= (u32::MAX >> (32 - len)) << (offset % 32);
        marks[0] & marks[1] != 0
    }
}

#[derive(Default)]
pub(crate) struct Memory {
    allocations: Vec<Option<Allocation>>,
    freed: VecDeque<usize>,
    /// Host memory that every device can reach at the same address, by its start.
    pinned: BTreeMap<u64, (usize, Vec<u8>)>,
}

pub(crate) fn is_device_address(address: u64) -> bool {
    address >> DEVICE_BIT.ilog2() == 1
}

/// The number of an address's allocation, and its offset there, which has wrapped around if it is negative.
#[inline(always)]
fn split(address: u64) -> (usize, usize) {
    (((address ^ DEVICE_BIT) >> OFFSET_BITS) as usize, (address % (1 << OFFSET_BITS)).wrapping_sub(START) as usize)
}

impl Memory {
    pub(crate) fn allocate(&mut self, device: usize, origin: Origin, len: usize) -> Option<u64> {
        if len as u64 >= START {
            return None;
        }
        let is_full = self.allocations.len() == MOST_ALLOCATIONS;
        let number =
            if is_full || self.freed.len() > QUARANTINE { self.freed.pop_front()? } else { self.allocations.len() };
        if number == self.allocations.len() {
            self.allocations.push(None);
        }
        let bytes = if matches!(origin, Origin::Host | Origin::Heap) { poisoned(len) } else { vec![0; len] };
        self.allocations[number] = Some(Allocation { bytes, device, origin, cached: None });
        Some(DEVICE_BIT | (number as u64) << OFFSET_BITS | START)
    }

    /// Frees the allocation of that origin which starts at the address, and gives its device and length.
    pub(crate) fn free(&mut self, address: u64, origin: Origin) -> Option<(usize, usize)> {
        let (number, offset) = split(address);
        let allocation = self.allocations.get_mut(number)?.take_if(|it| offset == 0 && it.origin == origin)?;
        self.freed.push_back(number);
        Some((allocation.device, allocation.bytes.len()))
    }

    /// The allocation that holds all of `len` bytes, and their offset.
    #[inline(always)]
    pub(crate) fn find(&mut self, address: u64, len: usize) -> Outcome<(&mut Allocation, usize)> {
        let (number, offset) = split(address);
        match self.allocations.get_mut(number) {
            Some(Some(allocation)) => match allocation.bytes.len() {
                size if len <= size && offset <= size - len => Ok((allocation, offset)),
                size => overrun(len, offset, size, "an allocation"),
            },
            Some(None) => fault(Code::IllegalAddress, format_args!("{address:#x} is in memory that was freed")),
            None if address < 1 << 16 => fault(Code::IllegalAddress, "the address is null"),
            None if address < 1 << 47 => {
                fault(Code::IllegalAddress, format_args!("{address:#x} is an address of the host"))
            }
            None => fault(Code::IllegalAddress, format_args!("{address:#x} is not an address")),
        }
    }

    pub(crate) fn bytes(&mut self, address: u64, len: usize) -> Outcome<&mut [u8]> {
        self.find(address, len).map(|(allocation, offset)| &mut allocation.bytes[offset..][..len])
    }

    pub(crate) fn allocate_pinned(&mut self, len: usize) -> u64 {
        const ALIGNMENT: usize = 256;
        let mut storage = poisoned(len + ALIGNMENT);
        let address = storage.as_mut_ptr().expose_provenance().next_multiple_of(ALIGNMENT) as u64;
        self.pinned.insert(address, (len, storage));
        address
    }

    pub(crate) fn free_pinned(&mut self, address: u64) -> bool {
        self.pinned.remove(&address).is_some()
    }

    pub(crate) fn pinned(&mut self, address: u64, len: usize) -> Option<&mut [u8]> {
        let (start, (size, _)) = self.pinned.range(..=address).next_back()?;
        ((address - start) as usize + len <= *size).then(|| host::bytes(address, len))
    }
}

#[cold]
pub(crate) fn overrun<T>(len: usize, offset: usize, size: usize, what: &str) -> Outcome<T> {
    fault(
        Code::IllegalAddress,
        format_args!("{len} bytes at offset {} overrun {what} of {size} bytes", offset as isize),
    )
}
