//! A warp, as groups of lanes that are at the same instruction of the same call.
//!
//! The group that is furthest behind runs first, so that lanes which have parted meet again. Hardware does not promise
//! that they do: some warps are cut into two teams, which meet only where the code makes them.

use std::cmp::Reverse;

use super::access::Threads;
use super::{Machine, collective};
use crate::error::{Code, Fault, Outcome, fault};
use crate::ptx::{Control, Module, Op, Special};
use crate::registers::{LANES, Mask, Operand, Registers, Row, lanes};

/// A running call. Lanes in different calls may use the same rows, since each has its own column.
#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub(super) struct Frame {
    pub(super) function: usize,
    /// The next instruction, or in a caller, the call.
    pub(super) at: usize,
    pub(super) first_row: usize,
    /// The bytes of the stack so far whose size the driver could have known.
    pub(super) foreseen: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Default)]
enum Wait {
    #[default]
    Nothing,
    Barrier,
    /// For these lanes to reach its collective instruction.
    Lanes(Mask),
}

#[derive(Clone, Default)]
pub(super) struct Group {
    pub(super) mask: Mask,
    pub(super) frame: Frame,
    pub(super) callers: Vec<Frame>,
    team: u8,
    wait: Wait,
}

impl Group {
    fn is_beside(&self, other: &Group) -> bool {
        self.frame == other.frame && self.callers == other.callers
    }

    /// Takes those lanes out, as a group of their own.
    pub(super) fn split(&mut self, mask: Mask) -> Group {
        self.mask &= !mask;
        Group { mask, ..self.clone() }
    }
}

#[derive(Default)]
pub(crate) struct Warp {
    pub(super) rows: Vec<Row>,
    pub(super) threads: Threads,
    pub(super) groups: Vec<Group>,
    /// The lanes that have not ended.
    alive: Mask,
    /// Set when a turn ends in a loop, which may be waiting for another group. Any one then takes a step.
    may_be_spinning: bool,
}

impl Warp {
    pub(super) fn start(&mut self, machine: &mut Machine<'_>, index: usize, mask: Mask) -> Outcome {
        self.threads.start(index, machine.random.below(LANES) as u32);
        (self.alive, self.may_be_spinning) = (mask, false);
        let mut group = Group { mask, ..Group::default() };
        self.enter(machine, &mut group, machine.launch.kernel, 0)?;
        self.groups.clear();
        if machine.counts.is_none() && machine.random.below(4) == 0 {
            let others = group.split(mask & machine.random.next() as Mask);
            self.push(Group { team: 1, ..others });
        }
        self.push(group);
        Ok(())
    }

    pub(super) fn push(&mut self, group: Group) {
        self.groups.extend((group.mask != 0).then_some(group));
    }

    pub(super) fn registers<'a>(&'a self, module: &'a Module, frame: &Frame) -> Registers<'a> {
        Registers { frame: &self.rows[frame.first_row..], constants: &module.constants }
    }

    /// The instruction, the lanes and the registers of each group at a barrier.
    pub(super) fn waiting<'a>(&'a self, module: &'a Module) -> impl Iterator<Item = (usize, Mask, Registers<'a>)> {
        self.groups.iter().map(move |group| (group.frame.at, group.mask, self.registers(module, &group.frame)))
    }

    pub(super) fn pass_barrier(&mut self) {
        for group in &mut self.groups {
            (group.wait, group.frame.at) = (Wait::Nothing, group.frame.at + 1);
        }
    }

    /// Takes one turn. Gives false if every lane has then ended or waits at a barrier.
    pub(super) fn run(&mut self, machine: &mut Machine<'_>) -> Outcome<bool> {
        let mut loops = 64 + machine.random.below(512);
        while let Some((mut group, meeting)) = self.next_group(machine)? {
            let stop = self.advance(machine, &mut group, meeting, &mut loops);
            let at = group.frame.at;
            let outcome = stop.and_then(|active| self.branch(machine, group, active, &mut loops));
            outcome.map_err(|fault| self.located(*fault, machine.module, at))?;
            if loops == 0 {
                self.may_be_spinning = true;
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn located(&self, Fault { code, reason }: Fault, module: &Module, at: usize) -> Box<Fault> {
        let place = format!("warp {}, at {}", self.threads.warp, module.place(at));
        Box::new(Fault { code, reason: if reason.is_empty() { reason } else { format!("{place}: {reason}") } })
    }

    /// Takes out the group that runs next, with the instruction at which it must look for others again.
    fn next_group(&mut self, machine: &mut Machine<'_>) -> Outcome<Option<(Group, usize)>> {
        let is_fair = std::mem::take(&mut self.may_be_spinning) && self.groups.len() > 1;
        let ready = self.groups.iter().enumerate().filter(|(_, group)| group.wait == Wait::Nothing);
        let urgency = |(_, group): &(usize, &Group)| (group.team, group.callers.len(), Reverse(group.frame.at));
        let chosen = if is_fair { ready.min_by_key(|_| machine.random.next()) } else { ready.max_by_key(urgency) };
        let Some(mut group) = chosen.map(|(index, _)| index).map(|index| self.groups.swap_remove(index)) else {
            return Ok(self.gather(machine.module)?.map(|group| (group, usize::MAX)));
        };
        let mut meeting = if is_fair { group.frame.at + 1 } else { usize::MAX };
        self.groups.retain(|other| {
            let is_peer =
                (other.wait, other.team, other.callers.len()) == (Wait::Nothing, group.team, group.callers.len());
            if is_peer && other.frame.at > group.frame.at {
                meeting = meeting.min(other.frame.at);
            }
            let merges = is_peer && other.is_beside(&group);
            group.mask |= if merges { other.mask } else { 0 };
            !merges
        });
        Ok(Some((group, meeting)))
    }

    /// No group can run. Joins those that are all at one collective instruction.
    fn gather(&mut self, module: &Module) -> Outcome<Option<Group>> {
        let mut stuck = None;
        for group in &self.groups {
            let Wait::Lanes(members) = group.wait else { continue };
            let here =
                self.groups.iter().filter(|other| other.is_beside(group)).fold(0, |mask, other| mask | other.mask);
            if members & self.alive & !here == 0 {
                let joined = Group { mask: here, wait: Wait::Nothing, ..group.clone() };
                self.groups.retain(|other| other.mask & here == 0);
                return Ok(Some(joined));
            }
            stuck = Some((group.frame.at, members & self.alive & !here));
        }
        let Some((at, missing)) = stuck else { return Ok(None) };
        let reason = format!("the lanes {missing:#010x} of its mask never reach the instruction");
        Err(self.located(Fault { code: Code::LaunchFailed, reason }, module, at))
    }

    /// Runs a group for as long as its lanes stay together. Gives the lanes that take part in the instruction at which
    /// it has stopped, or none if it stopped for other groups.
    fn advance(
        &mut self,
        machine: &mut Machine<'_>,
        group: &mut Group,
        meeting: usize,
        loops: &mut usize,
    ) -> Outcome<Mask> {
        let (module, mask, at) = (machine.module, group.mask, &mut group.frame.at);
        let registers = Registers { frame: &self.rows[group.frame.first_row..], constants: &module.constants };
        while *at < meeting && *loops != 0 {
            let instruction = &module.code[*at];
            let active = instruction.guard.map_or(mask, |guard| registers.lanes_where(guard, mask));
            match &instruction.op {
                _ if active == 0 => {}
                Op::Compute(compute) => compute(&registers, active),
                Op::Load(load) => machine.load(&mut self.threads, &registers, load, active)?,
                Op::Store(store) => machine.store(&mut self.threads, &registers, store, active)?,
                Op::Atomic(atomic) => machine.atomic(&mut self.threads, &registers, atomic, active)?,
                &Op::Special(result, special) => {
                    machine.special(self.threads.warp, registers.row(result), special, active)
                }
                &Op::Branch(target) if active == mask => {
                    *loops -= usize::from(target <= *at);
                    *at = target;
                    continue;
                }
                Op::Branch(_) | Op::Control(_) => return Ok(active),
            }
            *at += 1;
        }
        Ok(0)
    }

    /// Performs the instruction at which `advance` has stopped, and puts back what becomes of the group.
    fn branch(&mut self, machine: &mut Machine<'_>, mut group: Group, active: Mask, loops: &mut usize) -> Outcome {
        if active == 0 {
            self.push(group);
            return Ok(());
        }
        if active != group.mask {
            let mut skipping = group.split(group.mask & !active);
            skipping.frame.at += 1;
            self.push(skipping);
        }
        match &machine.module.code[group.frame.at].op {
            &Op::Branch(target) => {
                *loops -= usize::from(target <= group.frame.at);
                group.frame.at = target;
            }
            Op::Control(control) => self.control(machine, &mut group, control)?,
            _ => unreachable!("`advance` performs every other instruction"),
        }
        self.push(group);
        Ok(())
    }

    fn control(&mut self, machine: &mut Machine<'_>, group: &mut Group, control: &Control) -> Outcome {
        let module = machine.module;
        match *control {
            Control::Switch { index, ref targets } => {
                let target = targets.get(self.agree_on(module, group, index) as usize);
                group.frame.at =
                    target.map_or_else(|| fault(Code::InvalidPc, "the index is beyond the table"), |&at| Ok(at))?;
            }
            Control::Call(ref call) => {
                let callee = self.agree_on(module, group, call.callee);
                self.call(machine, group, call, callee)?;
            }
            Control::Return if !group.callers.is_empty() => self.leave(module, group),
            Control::Return | Control::Exit => self.alive &= !std::mem::take(&mut group.mask),
            Control::Trap => return fault(Code::LaunchFailed, ""),
            Control::Barrier(_) => group.wait = Wait::Barrier,
            Control::Collective { members, ref action } => {
                let registers = self.registers(module, &group.frame);
                let members = registers.row(members);
                let all = lanes(group.mask).fold(0, |all, lane| all | members[lane].get() as Mask);
                if all & self.alive & !group.mask != 0 {
                    group.wait = Wait::Lanes(all);
                } else {
                    collective::perform(&registers, group.mask, members, action)?;
                    self.threads.meetings += u32::from(matches!(action, crate::ptx::Collective::Meet));
                    group.frame.at += 1;
                }
            }
            Control::Alloca { .. } | Control::StackSave(_) | Control::StackRestore(_) => {
                self.change_stack(machine, group, control)?;
                group.frame.at += 1;
            }
        }
        Ok(())
    }

    /// The value of an operand in a group's first lane. The lanes that have another stay behind, to try again.
    fn agree_on(&mut self, module: &Module, group: &mut Group, operand: Operand) -> u64 {
        let row = self.registers(module, &group.frame).row(operand);
        let value = row[group.mask.trailing_zeros() as usize].get();
        let others = lanes(group.mask).filter(|&lane| row[lane].get() != value).map(|lane| 1 << lane).sum();
        if others != 0 {
            self.groups.push(group.split(others));
        }
        value
    }
}

impl Machine<'_> {
    fn special(&self, warp: usize, result: &Row, special: Special, mask: Mask) {
        let coordinate = |index: u64, extents: [u32; 3], axis: usize| match extents {
            [_, 1, 1] if axis == 0 => index,
            _ => index / extents[..axis].iter().map(|&it| u64::from(it)).product::<u64>() % u64::from(extents[axis]),
        };
        for lane in lanes(mask) {
            result[lane].set(match special {
                Special::Thread(axis) => coordinate((warp * LANES + lane) as u64, self.launch.threads, axis),
                Special::Threads(axis) => self.launch.threads[axis].into(),
                Special::Block(axis) => coordinate(self.block, self.launch.blocks, axis),
                Special::Blocks(axis) => self.launch.blocks[axis].into(),
                Special::Lane => lane as u64,
                Special::Warp => warp as u64,
                Special::ActiveMask => mask.into(),
                Special::DynamicSharedSize => self.launch.dynamic_shared_len as u64,
            });
        }
    }
}
