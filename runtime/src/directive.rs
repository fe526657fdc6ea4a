//! One execution of a directive or of a data routine, from its first clause to its end.

use std::cell::Cell;
use std::ops::RangeInclusive;

use crate::abi::Clause;
use crate::data::{Scope, Variable};
use crate::observe::Stopwatch;
use crate::process::{self, current_device, with_environment};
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
    launch: Option<(Stopwatch, Option<Queue>)>,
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
        // A routine that runs on the device has the device's variables already. A global is declared once, perhaps
        // before the program selects the discrete device.
        if (current_device().shares_memory() || KERNEL.get().is_some()) && !clause.has(Clause::PERMANENT) {
            return variable.section.base;
        }
        with_environment(|environment| environment.apply(&mut self.scope, clause, variable))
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
        self.launch = Some((Stopwatch::launch(site, queue), outer));
    }

    /// Ends the compute region, if there is one, and performs the exit actions of every clause.
    pub(crate) fn end(self) {
        if let Some((stopwatch, outer)) = self.launch {
            stopwatch.landed(self.scope.site);
            KERNEL.set(outer);
        }
        if self.scope.holds_data() {
            process::with_environment(|environment| {
                environment.close(self.scope);
                Ok(())
            });
        }
    }
}
