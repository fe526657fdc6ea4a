//! Loads, stores and atomics, and what they may reach.

use super::Machine;
use super::calls::{BOTTOM, Stack};
use super::races::Visit;
use crate::error::{Code, Outcome, fault};
use crate::host::{little_endian, store_little_endian};
use crate::memory::{self, Origin, overrun};
use crate::ptx::{Address, Atomic, Coherence, Load, SHARED_OFFSET_BITS, SHARED_START, Space, Transfer, window};
use crate::registers::{LANES, Mask, Operand, Registers, lanes};

/// What the threads of one warp have besides their registers.
#[derive(Default)]
pub(super) struct Threads {
    /// The warp's index in its block.
    pub(super) warp: usize,
    pub(super) stacks: [Stack; LANES],
    /// The number of `bar.warp.sync` that it has passed.
    pub(super) meetings: u32,
    /// The lane that goes first when several write.
    first: u32,
}

impl Threads {
    pub(super) fn start(&mut self, warp: usize, first: u32) {
        (self.warp, self.first, self.meetings) = (warp, first, 0);
        self.stacks.iter_mut().for_each(|stack| stack.top = BOTTOM);
    }

    fn in_turn(&self, mask: Mask) -> impl Iterator<Item = usize> + use<> {
        let first = self.first;
        lanes(mask.rotate_right(first)).map(move |lane| (lane + first as usize) % LANES)
    }
}

/// One thread's access.
#[derive(Clone, Copy)]
pub(super) struct Access {
    pub(super) lane: usize,
    pub(super) space: Space,
    pub(super) address: u64,
    /// A power of two.
    pub(super) len: usize,
    pub(super) is_write: bool,
    pub(super) coherence: Coherence,
}

impl Access {
    /// The state space that it reaches, and its address there.
    #[inline(always)]
    fn resolved(&self) -> (Space, u64) {
        let offset = self.address % (1 << window::BITS);
        match (self.space, self.address - offset) {
            (Space::Generic, window::SHARED) => (Space::Shared, offset),
            (Space::Generic, window::LOCAL) => (Space::Local, offset),
            (Space::Generic, window::PARAMETERS) => (Space::Parameters, offset),
            _ => (self.space, self.address),
        }
    }
}

/// The access of each lane to an address.
#[inline(always)]
fn accesses(
    registers: &Registers<'_>,
    address: &Address,
    len: usize,
    is_write: bool,
    coherence: Coherence,
) -> impl Fn(usize) -> Access {
    let (bases, &Address { space, offset, .. }) = (registers.row(address.base), address);
    move |lane| Access { lane, space, address: bases[lane].get().wrapping_add(offset), len, is_write, coherence }
}

impl Machine<'_> {
    pub(super) fn load(
        &mut self,
        threads: &mut Threads,
        registers: &Registers<'_>,
        load: &Load,
        mask: Mask,
    ) -> Outcome {
        let Transfer { ref address, element_len, ref values, coherence } = load.transfer;
        let access = accesses(registers, address, element_len * values.len(), false, coherence);
        self.watch(threads, mask, &access, &|_, _| {})?;
        let extended = |value: u64| if value >> (8 * element_len - 1) == 0 { value } else { value | load.sign_bits };
        if let [value] = values[..] {
            let row = registers.row(value);
            if matches!(address.base, Operand::Constant(_)) && address.space == Space::Parameters {
                let value = extended(little_endian(self.locate(threads, access(0))?));
                lanes(mask).for_each(|lane| row[lane].set(value));
                return Ok(());
            }
            let left = match element_len {
                8 => self.sweep(threads, mask, &access, |lane, bytes| row[lane].set(u64::from_le_bytes(*bytes))),
                4 if load.sign_bits == 0 => {
                    self.sweep(threads, mask, &access, |lane, bytes| row[lane].set(u32::from_le_bytes(*bytes).into()))
                }
                _ => mask,
            };
            for lane in lanes(left) {
                row[lane].set(extended(little_endian(self.locate(threads, access(lane))?)));
            }
            return Ok(());
        }
        lanes(mask).try_for_each(|lane| {
            let elements = self.reach(threads, access(lane))?.chunks(element_len).map(little_endian);
            values.iter().zip(elements).for_each(|(&to, value)| registers.row(to)[lane].set(extended(value)));
            Ok(())
        })
    }

    pub(super) fn store(
        &mut self,
        threads: &mut Threads,
        registers: &Registers<'_>,
        store: &Transfer,
        mask: Mask,
    ) -> Outcome {
        let &Transfer { ref address, element_len, ref values, coherence } = store;
        let access = accesses(registers, address, element_len * values.len(), true, coherence);
        let write = |lane: usize, bytes: &mut [u8]| {
            for (element, &value) in bytes.chunks_mut(element_len).zip(values) {
                store_little_endian(element, registers.row(value)[lane].get());
            }
        };
        self.watch(threads, mask, &access, &write)?;
        if let [value] = values[..] {
            let row = registers.row(value);
            let left = match element_len {
                8 => self.sweep(threads, mask, &access, |lane, bytes| *bytes = row[lane].get().to_le_bytes()),
                4 => self.sweep(threads, mask, &access, |lane, bytes| *bytes = (row[lane].get() as u32).to_le_bytes()),
                _ => mask,
            };
            for lane in threads.in_turn(left) {
                store_little_endian(self.locate(threads, access(lane))?, row[lane].get());
            }
            return Ok(());
        }
        threads.in_turn(mask).try_for_each(|lane| self.reach(threads, access(lane)).map(|bytes| write(lane, bytes)))
    }

    pub(super) fn atomic(
        &mut self,
        threads: &mut Threads,
        registers: &Registers<'_>,
        atomic: &Atomic,
        mask: Mask,
    ) -> Outcome {
        let access = accesses(registers, &atomic.address, atomic.len, true, Coherence::Strong);
        threads.in_turn(mask).try_for_each(|lane| {
            if access(lane).resolved().0 == Space::Local {
                return fault(Code::InvalidAddressSpace, "an atomic operation cannot reach local memory");
            }
            let bytes = self.reach(threads, access(lane))?;
            let (old, [a, b]) = (little_endian(bytes), atomic.operands.map(|it| registers.row(it)[lane].get()));
            store_little_endian(bytes, (atomic.update)(old, a, b));
            registers.row(atomic.result)[lane].set(old);
            Ok(())
        })
    }

    /// Most instructions stay in one ordinary allocation, or in the lanes' stacks, which is then checked once. Visits
    /// the lanes that do, and gives the others.
    #[inline(always)]
    fn sweep<const LEN: usize>(
        &mut self,
        threads: &mut Threads,
        mask: Mask,
        access: &impl Fn(usize) -> Access,
        visit: impl Fn(usize, &mut [u8; LEN]),
    ) -> Mask {
        let (first, order) = (access(mask.trailing_zeros() as usize % LANES), threads.in_turn(mask));
        let mut left = 0;
        let mut attempt = |lane: usize, bytes: &mut [u8], start: u64| {
            let offset = access(lane).address.wrapping_sub(start) as usize;
            match bytes.as_chunks_mut().0.get_mut(offset / LEN) {
                Some(bytes) if offset.is_multiple_of(LEN) => visit(lane, bytes),
                _ => left |= 1 << lane,
            }
        };
        match first.resolved() {
            (Space::Local, address) => order.for_each(|lane| {
                let Stack { bytes, top } = &mut threads.stacks[lane];
                attempt(lane, &mut bytes[BOTTOM..*top], first.address - address + BOTTOM as u64);
            }),
            (Space::Generic | Space::Global, address)
                if first.coherence != Coherence::Cached
                    && let Ok((allocation, offset)) = self.memory.find(address, LEN)
                    && allocation.device == self.resources.device
                    && allocation.origin != Origin::Constant
                    && (allocation.cached.is_none() || !first.is_write) =>
            {
                order.for_each(|lane| attempt(lane, &mut allocation.bytes, address - offset as u64));
            }
            _ => return mask,
        }
        left
    }

    /// [`Machine::locate`], where its speed does not matter.
    #[inline(never)]
    pub(super) fn reach<'a>(&'a mut self, threads: &'a mut Threads, access: Access) -> Outcome<&'a mut [u8]> {
        self.locate(threads, access)
    }

    #[inline(always)]
    fn locate<'a>(&'a mut self, threads: &'a mut Threads, access: Access) -> Outcome<&'a mut [u8]> {
        let (Access { lane, len, is_write, coherence, .. }, (space, address)) = (access, access.resolved());
        if address & (len as u64 - 1) != 0 {
            return fault(Code::MisalignedAddress, format!("{len} bytes at {address:#x} are not aligned"));
        }
        let (bytes, offset, what) = match space {
            Space::Generic | Space::Global | Space::Constant if memory::is_device_address(address) => {
                let (allocation, offset) = self.memory.find(address, len)?;
                let is_constant = allocation.origin == Origin::Constant;
                if allocation.device != self.resources.device {
                    return fault(Code::IllegalAddress, "the memory is that of another device");
                }
                if if is_constant { is_write || space == Space::Global } else { space == Space::Constant } {
                    return fault(Code::IllegalAddress, "constant memory is written, or taken for global memory");
                }
                if coherence == Coherence::Cached || is_write && allocation.cached.is_some() {
                    let cached = allocation.cached.get_or_insert_default();
                    if cached.clashes(self.resources.launches, offset, len, is_write) {
                        return fault(Code::LaunchFailed, "the kernel writes memory that it reads with `ld.global.nc`");
                    }
                }
                return Ok(&mut allocation.bytes[offset..offset + len]);
            }
            Space::Generic | Space::Global | Space::Constant => return self.on_host(address, len),
            Space::Local => {
                let Stack { bytes, top } = &mut threads.stacks[lane];
                (&mut bytes[BOTTOM..*top], (address as usize).wrapping_sub(BOTTOM), "the thread's local memory")
            }
            Space::Shared => {
                let offset = (address % (1 << SHARED_OFFSET_BITS)).wrapping_sub(SHARED_START) as usize;
                (self.shared_variable((address >> SHARED_OFFSET_BITS) as usize), offset, "a shared variable")
            }
            Space::Parameters if is_write => {
                return fault(Code::IllegalAddress, "a parameter of the kernel is written");
            }
            Space::Parameters => (&mut self.launch.parameters[..], address as usize, "the parameters"),
        };
        let size = bytes.len();
        bytes.get_mut(offset..offset.wrapping_add(len)).map_or_else(|| overrun(len, offset, size, what), Ok)
    }

    #[cold]
    fn on_host(&mut self, address: u64, len: usize) -> Outcome<&mut [u8]> {
        if (window::SHARED..window::FUNCTIONS).contains(&address) {
            return fault(Code::InvalidAddressSpace, "shared or local memory is taken for global memory");
        }
        let refusal = self.memory.find(address, len).err();
        self.memory.pinned(address, len).ok_or_else(|| refusal.expect("only a device address has an allocation"))
    }

    /// Counts sectors and looks for races, if that is wanted. A store of what is there already, or of what an
    /// earlier lane stores, races with nothing.
    #[inline(always)]
    fn watch(
        &mut self,
        threads: &mut Threads,
        mask: Mask,
        access: &dyn Fn(usize) -> Access,
        write: &dyn Fn(usize, &mut [u8]),
    ) -> Outcome {
        if self.counts.is_none() && self.races.is_none() { Ok(()) } else { self.examine(threads, mask, access, write) }
    }

    fn examine(
        &mut self,
        threads: &mut Threads,
        mask: Mask,
        access: &dyn Fn(usize) -> Access,
        write: &dyn Fn(usize, &mut [u8]),
    ) -> Outcome {
        let (mut sectors, mut stored) = (Vec::new(), Vec::new());
        for access in lanes(mask).map(access) {
            let (space, address) = access.resolved();
            let is_global = matches!(space, Space::Generic | Space::Global) && memory::is_device_address(address);
            if let Some(counts) = self.counts.as_mut().filter(|_| is_global) {
                counts.bytes += access.len;
                counts.sectors += usize::from(!sectors.contains(&(address / 32)));
                sectors.push(address / 32);
            }
            if (is_global || space == Space::Shared) && access.coherence == Coherence::Weak && self.races.is_some() {
                let old = self.reach(threads, access)?;
                let mut new = (address, old.to_vec());
                write(access.lane, &mut new.1);
                let is_silent = access.is_write && (new.1 == old || stored.contains(&new));
                stored.push(new);
                let thread = threads.warp * LANES + access.lane;
                let visit = Visit { block: self.block, thread, barriers: self.barriers, meetings: threads.meetings };
                if let Some(races) = self.races.as_mut().filter(|_| !is_silent) {
                    races.check(visit, is_global, address..address + access.len as u64, access.is_write)?;
                }
            }
        }
        Ok(())
    }
}
