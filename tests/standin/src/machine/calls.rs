//! Calls, and the stack of each thread.

use super::Machine;
use super::warp::{Frame, Group, Warp};
use crate::error::{Code, Outcome, fault};
use crate::memory::poisoned;
use crate::ptx::{Call, Control, Definition, Module, Op, Slot, window};
use crate::registers::{Operand, Registers, lanes, row_of};

/// The local address of a kernel's frame. Lower ones, such as null, are never valid.
pub(super) const BOTTOM: usize = 256;
/// What a call costs besides its variables: the return address and saved registers.
const LINKAGE: usize = 16;
/// A thread cannot have more local memory, however well its size is known.
const LARGEST_STACK: usize = 512 << 10;

#[derive(Default)]
pub(super) struct Stack {
    pub(super) bytes: Vec<u8>,
    /// The end of what is in use.
    pub(super) top: usize,
}

impl Stack {
    /// Gives the address of new memory, if the stack then has no more than `limit` bytes.
    fn push(&mut self, len: usize, alignment: usize, limit: usize) -> Outcome<usize> {
        let start = self.top.next_multiple_of(alignment);
        self.top = start.saturating_add(len);
        let (used, limit) = (self.top - BOTTOM, limit.min(LARGEST_STACK));
        if used > limit {
            return fault(Code::StackError, format_args!("the stack needs {used} bytes, and has {limit}"));
        }
        if self.top > self.bytes.len() {
            self.bytes.extend(poisoned((self.top - self.bytes.len()).next_multiple_of(BOTTOM)));
        }
        Ok(start)
    }

    fn copy(&mut self, (from, sources): (u64, &[Slot]), (to, targets): (u64, &[Slot])) {
        for (source, target) in sources.iter().zip(targets) {
            let start = from as usize + source.offset;
            self.bytes.copy_within(start..start + source.len, to as usize + target.offset);
        }
    }
}

impl Warp {
    /// Gives a group the frame of a function that has code. Its callers must be on the group's list already.
    pub(super) fn enter(
        &mut self,
        machine: &Machine<'_>,
        group: &mut Group,
        index: usize,
        first_row: usize,
    ) -> Outcome {
        let function = &machine.module.functions[index];
        let Definition::Code(at) = function.definition else {
            return fault(Code::InvalidPc, "the function has no code");
        };
        let len = function.frame_len + LINKAGE;
        let is_recursive = group.callers.iter().any(|caller| caller.function == index);
        let foreseen = group.frame.foreseen + if is_recursive { 0 } else { len + function.frame_alignment };
        group.frame = Frame { function: index, at, first_row, foreseen };
        if self.rows.len() < first_row + function.rows {
            self.rows.resize_with(first_row + function.rows, || row_of(0));
        }
        let frames = Registers { frame: &self.rows[first_row..], constants: &[] }.row(Operand::FRAME);
        lanes(group.mask).try_for_each(|lane| {
            let limit = foreseen + machine.resources.stack_limit;
            self.threads.stacks[lane]
                .push(len, function.frame_alignment, limit)
                .map(|start| frames[lane].set(start as u64))
        })
    }

    pub(super) fn call(&mut self, machine: &mut Machine<'_>, group: &mut Group, call: &Call, address: u64) -> Outcome {
        let (module, caller, index) = (machine.module, group.frame, address.wrapping_sub(window::FUNCTIONS) as usize);
        let Some(callee) = module.functions.get(index).filter(|callee| !callee.is_kernel) else {
            return fault(Code::InvalidPc, format_args!("{address:#x} is not the address of a function of the device"));
        };
        let agree = |ours: &[Slot], theirs: &[Slot]| ours.iter().map(|it| it.len).eq(theirs.iter().map(|it| it.len));
        if !agree(&call.arguments, &callee.parameters) || !agree(&call.results, &callee.results) {
            return fault(Code::IllegalInstruction, format_args!("the call does not match `{}`", callee.name));
        }
        if let Definition::Builtin(builtin) = callee.definition {
            group.frame.at += 1;
            return lanes(group.mask).try_for_each(|lane| {
                let frame = self.registers(module, &caller).row(Operand::FRAME)[lane].get() as usize;
                machine.builtin(&mut self.threads, lane, builtin, frame, call)
            });
        }
        group.callers.push(caller);
        self.enter(machine, group, index, caller.first_row + module.functions[caller.function].rows)?;
        for lane in lanes(group.mask) {
            let [from, to] =
                [caller, group.frame].map(|it| self.registers(module, &it).row(Operand::FRAME)[lane].get());
            self.threads.stacks[lane].copy((from, &call.arguments), (to, &callee.parameters));
        }
        Ok(())
    }

    pub(super) fn leave(&mut self, module: &Module, group: &mut Group) {
        let (callee, caller) = (group.frame, group.callers.pop().expect("a kernel's return is an exit"));
        let results = match &module.code[caller.at].op {
            Op::Control(control) if let Control::Call(call) = &**control => &call.results,
            _ => unreachable!("a caller is at its call"),
        };
        for lane in lanes(group.mask) {
            let [from, to] = [callee, caller].map(|it| self.registers(module, &it).row(Operand::FRAME)[lane].get());
            self.threads.stacks[lane].copy((from, &module.functions[callee.function].results), (to, results));
            self.threads.stacks[lane].top = from as usize;
        }
        group.frame = Frame { at: caller.at + 1, ..caller };
    }

    /// `alloca`, `stacksave` and `stackrestore`.
    pub(super) fn change_stack(&mut self, machine: &Machine<'_>, group: &Group, control: &Control) -> Outcome {
        let registers = Registers { frame: &self.rows[group.frame.first_row..], constants: &machine.module.constants };
        let limit = group.frame.foreseen + machine.resources.stack_limit;
        for lane in lanes(group.mask) {
            let (stack, cell) = (&mut self.threads.stacks[lane], |operand| &registers.row(operand)[lane]);
            let lowest = cell(Operand::FRAME).get() as usize + machine.module.functions[group.frame.function].frame_len;
            match *control {
                Control::Alloca { result, len, alignment } => {
                    cell(result).set(stack.push(cell(len).get() as usize, alignment, limit)? as u64);
                }
                Control::StackSave(result) => cell(result).set(stack.top as u64),
                Control::StackRestore(top) if (lowest..=stack.top).contains(&(cell(top).get() as usize)) => {
                    stack.top = cell(top).get() as usize;
                }
                _ => return fault(Code::StackError, "the stack is restored to where it has not been"),
            }
        }
        Ok(())
    }
}
