//! One execution of a directive or of a data routine, from its first clause to its end.

use std::cell::Cell;
use std::ops::RangeInclusive;

use crate::abi::{Clause, Mode};
use crate::context::Context;
use crate::data::{Scope, Side, Variable};
use crate::descriptor::Descriptor;
use crate::device::{self, DevicePtr, Gpu, Kernel, Processor};
use crate::finding::{Finding, Kind};
use crate::memory::{self, Span};
use crate::observe::Stopwatch;
use crate::process::{self, is_sanitizing, settings};
use crate::queue::Queue;
use crate::region::{self, Body, Outlined, Region};
use crate::section::Brick;
use crate::site::{Mention, Site, Text};
use crate::{globals, mirror, sanitize, selection};

thread_local! {
    /// The last directive that ended. The next one takes over its lists, and so allocates nothing.
    static SPARE: Cell<Option<Box<Directive>>> = const { Cell::new(None) };
}

pub(crate) struct Directive {
    scope: Scope,
    /// The subarray bounds given so far for the next clause.
    pub(crate) bounds: Vec<RangeInclusive<isize>>,
    /// The device, once something has needed it. Declaring a global or selecting a device does not.
    context: Option<&'static Context>,
    /// For a region that lowered code is running itself: its clock, and what the thread was running before.
    inline: Option<(Stopwatch, Option<Region>)>,
    has_kernels: bool,
    /// Device memory that lasts until the directive's work is over.
    temporaries: Vec<DevicePtr>,
}

impl Directive {
    pub(crate) fn begin(site: Site, queue: Queue) -> Box<Directive> {
        // The sanitizer follows the order that queues promise by itself, and a profile times each piece of work alone.
        let is_at_once = queue == Queue::Sync || is_sanitizing() || settings().profile || region::kernel().is_some();
        let runs_on = if is_at_once { Queue::Sync } else { queue };
        // A destructor of globals runs after those of the thread.
        if let Ok(Some(mut directive)) = SPARE.try_with(Cell::take) {
            directive.scope.restart(site, queue, runs_on);
            return directive;
        }
        let (scope, bounds, temporaries) = (Scope::new(site, queue, runs_on), Vec::new(), Vec::new());
        Box::new(Directive { scope, bounds, context: None, inline: None, has_kernels: false, temporaries })
    }

    pub(crate) fn site(&self) -> Site {
        self.scope.site
    }

    /// Makes the directive act on a device that need not be the current one.
    pub(crate) fn aim_at(&mut self, context: &'static Context) -> &'static Context {
        let Scope { site, queue, runs_on, .. } = self.scope;
        if queue != runs_on && context.gpu().is_some() {
            context.check(site, context.device.finish(Some(queue)));
        }
        self.context = Some(context);
        context
    }

    #[inline(always)]
    fn context(&mut self) -> &'static Context {
        self.context.unwrap_or_else(|| self.aim_at(selection::current()))
    }

    pub(crate) fn gpu(&mut self) -> Option<&'static dyn Gpu> {
        self.context().gpu()
    }

    /// The device, if there is data to move and work to wait for. A routine on the device has neither.
    #[inline]
    fn separate(&mut self) -> Option<&'static Context> {
        Some(self.context()).filter(|context| !context.shares_memory() && region::kernel().is_none())
    }

    /// Asks something of the device, on the queue that the directive's work goes to.
    pub(crate) fn on_device<T>(&mut self, work: impl FnOnce(&dyn device::Device, Queue) -> device::Result<T>) -> T {
        let context = self.context();
        context.check(self.scope.site, work(context.device, self.scope.runs_on))
    }

    /// Performs a clause's entry actions, and returns the address that stands for the variable on the device.
    #[inline]
    pub(crate) fn apply(&mut self, clause: Clause, variable: Variable) -> usize {
        let base = variable.section.base;
        let context = match clause.has(Clause::PERMANENT) {
            false => self.separate(),
            true if process::mode() == Some(Mode::Gpu) => {
                globals::declare(self.scope.site, clause, variable);
                return base;
            }
            // A global is declared once, perhaps before the program selects the discrete device.
            true => Some(self.aim_at(&selection::DISCRETE)),
        };
        let Some(context) = context else { return base };
        crate::results::note(base);
        if clause.action() == Clause::EXPECT {
            self.scope.expect(&variable.section);
            return base;
        }
        if clause.action() == Clause::MIRROR {
            return mirror::address(&variable.section).unwrap_or(base);
        }
        let is_watched = || is_sanitizing() || settings().trace || settings().profile;
        let needs_copy = clause.has(Clause::IN_PLACE)
            && (self.scope.runs_on != Queue::Sync || context.gpu().is_some() || is_watched());
        context.apply(&mut self.scope, if needs_copy { clause.without(Clause::IN_PLACE) } else { clause }, variable)
    }

    pub(crate) fn creations(&self) -> usize {
        self.scope.creations()
    }

    /// Notes that an implicit clause has made a copy, whose components are attached when all clauses have acted.
    pub(crate) fn copied_implicitly(&mut self, variable: Descriptor) {
        if let Some(ty) = variable.derived_type() {
            self.scope.add_parent(variable.section(&self.bounds), ty);
        }
    }

    /// The address of the descriptor that a compute region is to use for `pointer`, whose target has the device address
    /// `base`, or else zero. Only the device's own lasts; `copy` keeps the device's addresses from the host.
    pub(crate) fn pointer(&mut self, pointer: Descriptor, copy: Descriptor, base: usize) -> usize {
        let Some(context) = self.separate() else { return pointer.0 };
        let base = if base == 0 { memory::read_address(pointer.0) } else { base };
        copy.rebase(base);
        let own =
            context.read(|environment| environment.device_pointer(pointer, base)).filter(|&(own, is_attached)| {
                // A null pointer is not attached. Its device copy serves if it holds a descriptor at all.
                is_attached
                    || base == 0 && {
                        let header = self.on_device(|device, queue| device.read(own, pointer.header().len(), queue));
                        Descriptor(memory::span_of(&header).start).has_version()
                    }
            });
        own.map_or(copy.0, |(own, _)| own.address())
    }

    /// Makes this directive wait for one queue, or for all.
    pub(crate) fn wait(&mut self, awaited: Option<Queue>) {
        sanitize::with(|sanitizer| sanitizer.order.wait(self.scope.queue, awaited));
        if self.separate().is_some() {
            self.on_device(|device, queue| match queue {
                Queue::Sync => device.finish(awaited),
                Queue::Async(waiter) => device.join(waiter, awaited),
            });
        }
    }

    /// Whether one queue, or every one, has no work left. If so, the program may rely on it as after a wait.
    pub(crate) fn is_idle(&mut self, queue: Option<Queue>) -> bool {
        sanitize::with(|sanitizer| sanitizer.order.wait(Queue::Sync, queue));
        self.separate().is_none() || self.on_device(|device, _| device.is_idle(queue))
    }

    /// Starts a region that lowered code runs itself. Its queue is then empty, so its exit actions need not wait either.
    pub(crate) fn launch(&mut self) {
        let region = self.region();
        if self.scope.runs_on != Queue::Sync {
            self.on_device(|device, queue| device.finish(Some(queue)));
            self.scope.runs_on = Queue::Sync;
        }
        self.inline = Some((Stopwatch::launch(self.scope.site, self.scope.queue), region::enter(Some(region))));
    }

    /// Runs an outlined region on the host's cores when its queue reaches it.
    pub(crate) fn defer(&mut self, function: Outlined, arguments: Span) {
        let region = self.region();
        let stopwatch = Stopwatch::launch(self.scope.site, self.scope.queue);
        match (self.context().processor, self.scope.runs_on) {
            (Processor::Discrete(device), Queue::Async(queue)) => {
                device.defer(queue, region, Body::new(function, arguments))
            }
            _ => region.run(|| Body::run_at_once(function, arguments)),
        }
        stopwatch.landed(self.scope.site);
    }

    /// Prepares for a region on the host's cores.
    fn region(&mut self) -> Region {
        let Scope { site, queue, .. } = self.scope;
        match self.context().processor {
            Processor::Host => {}
            Processor::Discrete(_) => {
                self.complete_data();
                sanitize::with(|sanitizer| sanitizer.launch(site, queue));
            }
            Processor::Gpu(_) => {
                self.refuse("this region has no code for the GPU; ACC_DEVICE_TYPE=host runs it on the CPU")
            }
        }
        Region::new(selection::current_kind(), queue)
    }

    pub(crate) fn kernel(&mut self, kernel: &Kernel) {
        let context = self.context();
        let Some(gpu) = context.gpu() else {
            self.refuse("a kernel was launched, but the current device is not a GPU")
        };
        self.complete_data();
        context.publish_globals(kernel.site, gpu);
        let stopwatch = Stopwatch::launch(kernel.site, self.scope.queue);
        context.check(kernel.site, gpu.launch(kernel, self.scope.runs_on));
        if settings().profile {
            context.check(kernel.site, gpu.finish(Some(Queue::Sync)));
        }
        stopwatch.landed(kernel.site);
        self.has_kernels = true;
    }

    /// Device memory for the directive's later work.
    pub(crate) fn scratch(&mut self, len: usize) -> DevicePtr {
        let Some(block) = self.on_device(|device, queue| device.allocate(len, 0, Some(queue))) else {
            let message = format!("the device has no room for this construct's private data ({len} bytes)");
            self.context().fail(&Finding::new(Kind::OutOfMemory, self.scope.site, message));
        };
        self.temporaries.push(block);
        block
    }

    /// Device memory that holds for the directive's later work what `data` holds now.
    pub(crate) fn stage(&mut self, data: Span) -> DevicePtr {
        let block = self.scratch(data.len());
        if !data.is_empty() {
            self.on_device(|device, queue| device.upload(block, Brick::of(data), queue));
        }
        block
    }

    /// How many blocks of such memory there are.
    pub(crate) fn temporaries(&self) -> usize {
        self.temporaries.len()
    }

    /// Frees all but the first of them, as soon as the work that is queued now is over.
    pub(crate) fn release(&mut self, kept: usize) {
        while self.temporaries.len() > kept
            && let Some(block) = self.temporaries.pop()
        {
            self.on_device(|device, queue| device.free(block, Some(queue)));
        }
    }

    /// Waits for the directive's work so far, and reads what that has left at an address.
    pub(crate) fn retrieve(&mut self, to: Span, from: DevicePtr) {
        self.on_device(|device, queue| {
            if !to.is_empty() {
                device.download(Brick::of(to), from, queue)?;
            }
            device.finish(Some(queue))
        });
    }

    pub(crate) fn open_mirror(&mut self) {
        self.complete_data();
        mirror::open(self.context(), self.scope.site, self.scope.runs_on);
    }

    /// The `acc_memcpy` routines: copies between the host and memory that need not be mapped.
    pub(crate) fn transfer(&mut self, name: Text, host: Span, copy: DevicePtr, to: Side) {
        let (site, len) = (self.scope.site, host.len());
        let stopwatch = Stopwatch::transfer(Mention { site, name }, to, len, self.scope.queue);
        self.on_device(|device, queue| {
            match to {
                Side::Device => device.upload(copy, Brick::of(host), queue)?,
                Side::Host => device.download(Brick::of(host), copy, queue)?,
            }
            device.finish(Some(Queue::Sync))
        });
        stopwatch.transferred(site, to, len);
    }

    /// Ends the compute region, if there is one, and performs the exit actions of every clause.
    pub(crate) fn end(mut self: Box<Self>) {
        let Scope { site, runs_on, .. } = self.scope;
        if let Some((stopwatch, outer)) = self.inline.take() {
            stopwatch.landed(site);
            region::enter(outer);
        }
        if let Some(context) = self.context {
            if std::mem::take(&mut self.has_kernels) && runs_on == Queue::Sync {
                context.check(site, context.device.finish(Some(Queue::Sync)));
            }
            self.release(0);
            self.context = None;
            // The programmer does not know of that copy, so its variable may be a local one that is gone by the wait.
            let is_implied =
                self.scope.holds_data() && context.edit(site, |environment| environment.close(&self.scope));
            if is_implied && runs_on != Queue::Sync {
                context.check(site, context.device.finish(Some(runs_on)));
            }
        }
        _ = SPARE.try_with(|spare| spare.set(Some(self)));
    }

    /// Does what is left to do between the clauses and a region.
    fn complete_data(&mut self) {
        let (context, site) = (self.context(), self.scope.site);
        if self.scope.start() {
            context.follow_allocations(site);
        }
        if self.scope.has_parents() {
            context.edit(site, |environment| environment.attach_components(&mut self.scope));
        }
    }

    fn refuse(&self, message: &str) -> ! {
        process::fail(&Finding::new(Kind::Device, self.scope.site, message))
    }
}
