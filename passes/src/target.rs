//! What a program is compiled for.

use accolade_dialects::acc::DeviceType;
use accolade_ir_core::{Module, Result, Unit};
use accolade_runtime::abi::Mode;

use crate::{Failed, Pass, PassContext, Task};

/// The option with which a pass's flag names the mode of its target.
pub(crate) const MODE_OPTION: (&str, &str) = ("mode", "multicore (the default), discrete, gpu, serial or sanitize");

/// What a program is compiled or checked for. As a pass, it makes itself the target of all later passes.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct Target {
    /// Where compute regions run, and on which memory.
    pub mode: Mode,
    /// The `device_type` whose clauses apply, before those for `*` and those for no device type.
    pub device_type: DeviceType,
}

impl Target {
    /// The target that `accolade fc` compiles for in `mode`.
    pub fn new(mode: Mode) -> Self {
        Self { mode, device_type: if mode == Mode::Gpu { DeviceType::Nvidia } else { DeviceType::Multicore } }
    }

    /// The target of the running pipeline, unless the pass's own [`MODE_OPTION`] gave it a `mode`.
    pub(crate) fn of(context: &PassContext, mode: Option<Mode>) -> Self {
        mode.map(Self::new).or_else(|| context.installed().as_deref().copied()).unwrap_or_default()
    }

    pub(crate) fn shares_memory(&self) -> bool {
        self.mode.shares_memory()
    }

    pub(crate) fn is_gpu(&self) -> bool {
        self.mode == Mode::Gpu
    }

    /// Whether the body of each compute construct becomes a function.
    pub(crate) fn outlines_constructs(&self) -> bool {
        self.has_threads() && !self.shares_memory()
    }

    pub(crate) fn has_threads(&self) -> bool {
        matches!(self.mode, Mode::Multicore | Mode::Discrete | Mode::Gpu)
    }
}

impl Default for Target {
    fn default() -> Self {
        Self::new(Mode::Multicore)
    }
}

impl Pass for Target {
    fn run(&self, _: &mut Module, context: &mut PassContext) -> Result<(), Failed> {
        context.install(*self);
        Ok(())
    }
}

/// A [`UnitPass`](crate::UnitPass) whose work depends on the target.
pub(crate) struct TargetPass {
    pub(crate) selects: fn(&Unit) -> bool,
    pub(crate) edit: fn(&mut Task<'_>, &Target) -> Result<()>,
}

impl Pass for TargetPass {
    fn run(&self, module: &mut Module, context: &mut PassContext) -> Result<(), Failed> {
        let target = Target::of(context, None);
        context.edit_units(module, self.selects, |task| (self.edit)(task, &target)).map(drop)
    }
}
