//! PTX, decoded once into instructions whose operands are rows of registers.

mod body;
mod declarations;
mod decode;
mod lexer;
mod types;

use std::fmt;

pub(crate) use declarations::load;
use foldhash::{HashMap, HashSet};

use crate::registers::{Computation, Operand, Row};

/// The windows of the generic address space. An address in a state space is an offset in its window.
pub(crate) mod window {
    pub(crate) const BITS: u32 = 56;
    pub(crate) const SHARED: u64 = 1 << BITS;
    pub(crate) const LOCAL: u64 = 2 << BITS;
    pub(crate) const PARAMETERS: u64 = 3 << BITS;
    /// A function's address is this and its index.
    pub(crate) const FUNCTIONS: u64 = 4 << BITS;
}

/// A shared address has its variable's index above this many bits, so that no overrun reaches another variable.
pub(crate) const SHARED_OFFSET_BITS: u32 = 20;
/// A shared variable starts in the middle of its range of addresses.
pub(crate) const SHARED_START: u64 = 1 << (SHARED_OFFSET_BITS - 1);

#[derive(Default)]
pub(crate) struct Module {
    pub(crate) code: Vec<Instruction>,
    /// The line of the PTX and the place in the source of each instruction.
    pub(crate) places: Vec<(u32, Option<Location>)>,
    pub(crate) constants: Vec<Row>,
    pub(crate) functions: Vec<Function>,
    /// The address and size of each `.global` and `.const` variable.
    pub(crate) variables: HashMap<String, (u64, usize)>,
    /// The size of each shared variable. The first is the dynamic shared memory.
    pub(crate) shared: Vec<usize>,
    pub(crate) files: HashMap<u32, String>,
}

#[derive(Clone, Copy)]
pub(crate) struct Location {
    file: u32,
    line: u32,
    column: u32,
}

/// A parameter's place: among a kernel's parameters, or else in a function's frame.
#[derive(Clone, Copy)]
pub(crate) struct Slot {
    pub(crate) offset: usize,
    pub(crate) len: usize,
}

#[derive(Default)]
pub(crate) struct Function {
    pub(crate) name: String,
    pub(crate) is_kernel: bool,
    pub(crate) definition: Definition,
    pub(crate) parameters: Vec<Slot>,
    pub(crate) results: Vec<Slot>,
    pub(crate) rows: usize,
    pub(crate) frame_len: usize,
    pub(crate) frame_alignment: usize,
    /// From `.maxntid` and `.reqntid`.
    pub(crate) most_threads: Option<u32>,
    pub(crate) required_threads: Option<[u32; 3]>,
    /// The functions and the shared variables that it names.
    callees: HashSet<usize>,
    shared: HashSet<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub(crate) enum Definition {
    #[default]
    Missing,
    /// The index of its first instruction.
    Code(usize),
    Builtin(Builtin),
}

/// The functions that the driver supplies.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Builtin {
    Malloc,
    Free,
    Printf,
}

/// A predicate, and the value that counts as true.
pub(crate) type Condition = (Operand, bool);

pub(crate) struct Instruction {
    pub(crate) guard: Option<Condition>,
    pub(crate) op: Op,
}

pub(crate) enum Op {
    Compute(Computation),
    Special(Operand, Special),
    Load(Box<Load>),
    Store(Box<Transfer>),
    Atomic(Box<Atomic>),
    Branch(usize),
    /// What may change which lanes run together, or their stacks.
    Control(Box<Control>),
}

#[derive(Clone, Copy)]
pub(crate) enum Special {
    Thread(usize),
    Threads(usize),
    Block(usize),
    Blocks(usize),
    Lane,
    Warp,
    ActiveMask,
    DynamicSharedSize,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Space {
    Generic,
    Global,
    Constant,
    Shared,
    /// Also the parameters of calls.
    Local,
    /// Those of the kernel.
    Parameters,
}

pub(crate) struct Address {
    pub(crate) space: Space,
    pub(crate) base: Operand,
    pub(crate) offset: u64,
}

/// How an access takes part in the memory model.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Coherence {
    Weak,
    /// Volatile or atomic, and so not a race.
    Strong,
    /// `ld.global.nc`: the kernel must not write these bytes.
    Cached,
}

/// Values of one size that lie side by side in memory.
pub(crate) struct Transfer {
    pub(crate) address: Address,
    pub(crate) element_len: usize,
    pub(crate) values: Vec<Operand>,
    pub(crate) coherence: Coherence,
}

pub(crate) struct Load {
    pub(crate) transfer: Transfer,
    /// The bits of the registers that the sign is extended into.
    pub(crate) sign_bits: u64,
}

pub(crate) struct Atomic {
    pub(crate) address: Address,
    pub(crate) len: usize,
    pub(crate) result: Operand,
    pub(crate) operands: [Operand; 2],
    /// The new value, given the old one and the operands.
    pub(crate) update: Box<dyn Fn(u64, u64, u64) -> u64 + Send>,
}

pub(crate) enum Control {
    Switch {
        index: Operand,
        targets: Vec<usize>,
    },
    Call(Call),
    Return,
    Exit,
    Trap,
    Alloca {
        result: Operand,
        len: Operand,
        alignment: usize,
    },
    StackSave(Operand),
    StackRestore(Operand),
    Barrier(Barrier),
    /// Waits for the lanes in `members`, and then acts on all of them at once.
    Collective {
        members: Operand,
        action: Collective,
    },
}

pub(crate) struct Call {
    pub(crate) callee: Operand,
    pub(crate) arguments: Vec<Slot>,
    pub(crate) results: Vec<Slot>,
}

pub(crate) struct Barrier {
    pub(crate) name: Operand,
    /// Whether every thread must be at this same instruction.
    pub(crate) is_aligned: bool,
    pub(crate) poll: Option<Poll>,
}

/// A question about a predicate in many threads.
#[derive(Clone, Copy)]
pub(crate) struct Poll {
    pub(crate) result: Operand,
    pub(crate) condition: Condition,
    pub(crate) tally: Tally,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tally {
    All,
    Any,
    Uniform,
    Count,
    Ballot,
}

pub(crate) enum Collective {
    Meet,
    Vote(Poll),
    Shuffle { mode: Shuffle, result: Operand, is_valid: Operand, sources: [Operand; 3] },
}

#[derive(Clone, Copy)]
pub(crate) enum Shuffle {
    Up,
    Down,
    Butterfly,
    Index,
}

impl Module {
    pub(crate) fn kernel(&self, name: &str) -> Option<usize> {
        self.functions.iter().position(|function| function.is_kernel && function.name == name)
    }

    /// The bytes of the shared variables that a kernel and its callees name.
    pub(crate) fn static_shared_len(&self, kernel: usize) -> usize {
        let (mut pending, mut reached, mut variables) = (vec![kernel], HashSet::default(), HashSet::default());
        while let Some(index) = pending.pop() {
            if reached.insert(index) {
                pending.extend(&self.functions[index].callees);
                variables.extend(self.functions[index].shared.iter().copied());
            }
        }
        variables.into_iter().map(|index: usize| self.shared[index]).sum()
    }

    pub(crate) fn place(&self, instruction: usize) -> impl fmt::Display {
        match self.places[instruction] {
            (ptx_line, Some(Location { file, line, column })) if let Some(file) = self.files.get(&file) => {
                format!("{file}:{line}:{column} (PTX line {ptx_line})")
            }
            (ptx_line, _) => format!("PTX line {ptx_line}"),
        }
    }
}
