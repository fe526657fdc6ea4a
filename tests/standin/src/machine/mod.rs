//! Runs a kernel: its blocks one after another, the warps of a block in turns, and a warp's converged lanes together.

mod access;
mod builtin;
mod calls;
mod collective;
mod races;
mod warp;

use races::Races;
pub(crate) use warp::Warp;

use crate::error::{Code, Outcome, fault};
use crate::memory::{self, Memory};
use crate::ptx::{Control, Module, Op};
use crate::registers::{LANES, Mask};
use crate::settings::{Random, Settings};

pub(crate) struct Launch {
    pub(crate) kernel: usize,
    pub(crate) blocks: [u32; 3],
    pub(crate) threads: [u32; 3],
    pub(crate) dynamic_shared_len: usize,
    pub(crate) parameters: Vec<u8>,
}

/// What a device keeps from one kernel to the next.
pub(crate) struct Resources {
    pub(crate) device: usize,
    /// The bytes that a thread may have for recursion and `alloca`.
    pub(crate) stack_limit: usize,
    pub(crate) heap_limit: usize,
    heap_used: usize,
    /// What kernels have printed since the host last waited.
    pub(crate) output: Vec<u8>,
    pub(crate) launches: u64,
    /// Kept for their memory.
    warps: Vec<Warp>,
}

impl Resources {
    pub(crate) fn new(device: usize) -> Resources {
        let (output, warps) = Default::default();
        Resources { device, stack_limit: 1 << 10, heap_limit: 8 << 20, heap_used: 0, output, launches: 0, warps }
    }
}

/// How well a kernel's accesses to global memory coalesce.
#[derive(Default)]
struct Counts {
    bytes: usize,
    /// The 32-byte sectors that each instruction of each warp touches.
    sectors: usize,
}

/// What all threads of a launch share.
struct Machine<'a> {
    module: &'a Module,
    launch: Launch,
    memory: &'a mut Memory,
    resources: &'a mut Resources,
    random: &'a mut Random,
    /// The running block, and the number of barriers that it has passed.
    block: u64,
    barriers: u32,
    /// The block's shared variables. Each is empty until it is used.
    shared: Vec<Vec<u8>>,
    races: Option<Races>,
    counts: Option<Counts>,
}

/// A fault's reason says where it happened.
pub(crate) fn run(
    module: &Module,
    launch: Launch,
    memory: &mut Memory,
    resources: &mut Resources,
    random: &mut Random,
    settings: &Settings,
) -> Outcome {
    let name = &module.functions[launch.kernel].name;
    let (blocks, threads) = (launch.blocks.map(u64::from).iter().product(), launch.threads.iter().product::<u32>());
    let (mut warps, warp_count) = (std::mem::take(&mut resources.warps), (threads as usize).div_ceil(LANES));
    warps.resize_with(warps.len().max(warp_count), Warp::default);
    resources.launches += 1;

    let (shared, order) = (vec![Vec::new(); module.shared.len()], random.order(blocks));
    let (races, counts) = (settings.finds_races.then(Races::default), settings.counts.then(Counts::default));
    let mut machine =
        Machine { module, launch, memory, resources, random, block: 0, barriers: 0, shared, races, counts };
    for block in order {
        machine.run_block(block, threads as usize, &mut warps[..warp_count]).map_err(|mut fault| {
            if !fault.reason.is_empty() {
                fault.reason = format!("kernel `{name}`, block {block}, {}", fault.reason);
            }
            fault
        })?;
    }
    if let Some(Counts { bytes, sectors }) = machine.counts {
        eprintln!("stand-in: kernel `{name}`: {blocks} blocks, {threads} threads, {bytes} bytes, {sectors} sectors");
    }
    machine.resources.warps = warps;
    Ok(())
}

impl Machine<'_> {
    fn run_block(&mut self, block: u64, threads: usize, warps: &mut [Warp]) -> Outcome {
        (self.block, self.barriers) = (block, 0);
        self.shared.iter_mut().for_each(Vec::clear);
        self.races.iter_mut().for_each(Races::start_block);
        for (index, warp) in warps.iter_mut().enumerate() {
            warp.start(self, index, Mask::MAX >> LANES.saturating_sub(threads - index * LANES))?;
        }
        loop {
            let mut can_go_on = false;
            for index in self.random.order(warps.len() as u64) {
                can_go_on |= warps[index as usize].run(self)?;
            }
            if !can_go_on && !self.pass_barrier(threads, warps)? {
                return Ok(());
            }
        }
    }

    /// Every thread has ended or waits at a barrier. Lets them go on, or gives false if none is left.
    fn pass_barrier(&mut self, threads: usize, warps: &mut [Warp]) -> Outcome<bool> {
        let module = self.module;
        let barrier_at = |at: usize| match &module.code[at].op {
            Op::Control(control) if let Control::Barrier(barrier) = &**control => barrier,
            _ => unreachable!("only a barrier makes a group wait for its block"),
        };
        let (mut first, mut arrived, mut votes) = (None, 0, 0);
        for (at, mask, registers) in warps.iter().flat_map(|warp| warp.waiting(module)) {
            let barrier = barrier_at(at);
            let name = registers.row(barrier.name)[mask.trailing_zeros() as usize].get();
            let (other, other_name) = *first.get_or_insert((at, name));
            if name != other_name || at != other && (barrier.is_aligned || barrier_at(other).is_aligned) {
                let (here, there) = (module.place(at), module.place(other));
                return fault(
                    Code::LaunchFailed,
                    format_args!("at {here}: other threads wait at the barrier at {there}"),
                );
            }
            arrived += mask.count_ones();
            votes += barrier.poll.map_or(0, |poll| registers.lanes_where(poll.condition, mask).count_ones());
        }
        let Some((at, _)) = first else { return Ok(false) };
        if arrived as usize != threads {
            let place = module.place(at);
            return fault(
                Code::LaunchFailed,
                format_args!("at {place}: only {arrived} of {threads} threads reach the barrier"),
            );
        }
        for (at, mask, registers) in warps.iter().flat_map(|warp| warp.waiting(module)) {
            if let Some(poll) = barrier_at(at).poll {
                collective::announce(&registers, mask, poll, votes, arrived);
            }
        }
        warps.iter_mut().for_each(Warp::pass_barrier);
        self.barriers += 1;
        Ok(true)
    }

    /// A shared variable of the running block, or nothing if there is none of that index.
    #[inline]
    fn shared_variable(&mut self, index: usize) -> &mut [u8] {
        let Some(bytes) = self.shared.get_mut(index) else { return &mut [] };
        if bytes.is_empty() {
            *bytes =
                memory::poisoned(if index == 0 { self.launch.dynamic_shared_len } else { self.module.shared[index] });
        }
        bytes
    }
}
