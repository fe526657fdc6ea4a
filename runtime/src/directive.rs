//! One execution of a directive or of a data routine, from its first clause to its end.

use std::cell::Cell;
use std::ops::RangeInclusive;

use crate::abi::Clause;
use crate::data::{Scope, Variable};
use crate::descriptor::Descriptor;
use crate::observe::Stopwatch;
use crate::process::{self, REGION_KIND, current_device, read_environment, with_environment};
use crate::queue::Queue;
use crate::site::Site;

thread_local! {
    /// The queue of the compute region that this thread is running on the discrete device, if it is running one.
    pub(crate) static KERNEL: Cell<Option<Queue>> = const { Cell::new(None) };
}

pub(crate) struct Directive {
    scope: Scope,
    /// The subarray bounds given so far for the next clause.
    pub(crate) bounds: Vec<RangeInclusive<isize>>,
    /// For a compute construct that has been launched: its clock, and what the thread was running before.
    launch: Option<(Stopwatch, Option<Queue>, Option<i32>)>,
}

/// Whether this thread's directives have data to move. A routine on the device has the device's variables already.
fn moves_data() -> bool {
    KERNEL.get().is_none() && !current_device().shares_memory()
}

impl Directive {
    pub(crate) fn begin(site: Site, queue: Queue) -> Directive {
        Directive { scope: Scope::new(site, queue), bounds: Vec::new(), launch: None }
    }

    pub(crate) fn site(&self) -> Site {
        self.scope.site
    }

    /// Performs a clause's entry actions, and returns the address that stands for the variable on the device.
    pub(crate) fn apply(&mut self, clause: Clause, variable: Variable) -> usize {
        // A global is declared once, perhaps before the program selects the discrete device.
        if !moves_data() && !clause.has(Clause::PERMANENT) {
            return variable.section.base;
        }
        crate::results::note(variable.section.base);
        if clause.action() == Clause::EXPECT {
            self.scope.expect(&variable.section);
            return variable.section.base;
        }
        let is_watched = process::is_sanitizing() || process::settings().trace || process::settings().profile;
        let clause = if is_watched { clause.without(Clause::IN_PLACE) } else { clause };
        with_environment(|environment| environment.apply(&mut self.scope, clause, variable))
    }

    /// The descriptor that a compute region is to use for `pointer`, whose target has the device address `base`, or
    /// else zero. Only the device's own lasts; `copy` keeps the device's addresses from the host.
    pub(crate) fn pointer(pointer: Descriptor, copy: Descriptor, base: usize) -> Descriptor {
        if !moves_data() {
            return pointer;
        }
        let base = if base == 0 { crate::memory::read_address(pointer.0) } else { base };
        copy.rebase(base);
        read_environment(|environment| environment.device_pointer(pointer, base)).unwrap_or(copy)
    }

    /// Makes this directive wait for one queue, or for all.
    pub(crate) fn wait(&self, awaited: Option<Queue>) {
        crate::sanitize::with(|sanitizer| sanitizer.order.wait(self.scope.queue, awaited));
    }

    pub(crate) fn launch(&mut self) {
        let Scope { site, queue, .. } = self.scope;
        let outer = KERNEL.get();
        if !current_device().shares_memory() {
            with_environment(|environment| environment.follow_allocations());
            crate::sanitize::with(|sanitizer| sanitizer.launch(site, queue));
            KERNEL.set(Some(queue));
        }
        let outer_kind = REGION_KIND.replace(Some(process::current_kind()));
        self.launch = Some((Stopwatch::launch(site, queue), outer, outer_kind));
    }

    /// Ends the compute region, if there is one, and performs the exit actions of every clause.
    pub(crate) fn end(self) {
        if let Some((stopwatch, outer, outer_kind)) = self.launch {
            stopwatch.landed(self.scope.site);
            KERNEL.set(outer);
            REGION_KIND.set(outer_kind);
        }
        if self.scope.holds_data() {
            process::with_environment(|environment| {
                environment.close(self.scope);
                Ok(())
            });
        }
    }
}
