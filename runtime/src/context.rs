//! A device together with its data environment, which plans under its lock and moves data outside it.

use std::cell::Cell;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Mutex, PoisonError, RwLock, RwLockWriteGuard};

use crate::abi::Clause;
use crate::data::{Environment, Scope, Variable};
use crate::device::{self, Device, DevicePtr, Gpu, Processor};
use crate::finding::{Finding, log};
use crate::process::{self, lock, settings};
use crate::queue::Queue;
use crate::region::{self, Region};
use crate::site::Site;
use crate::{globals, image};

/// A fatal fault shows this many entries of the present table.
const ENTRIES_SHOWN: usize = 8;

thread_local! {
    /// Set while this thread holds an environment, whose own calls of `free` the sanitizer must not examine.
    static HOLDS_ENVIRONMENT: Cell<bool> = const { Cell::new(false) };
}

pub(crate) fn holds_environment() -> bool {
    HOLDS_ENVIRONMENT.get()
}

pub(crate) struct Context {
    pub(crate) device: &'static dyn Device,
    pub(crate) processor: Processor,
    environment: RwLock<Environment>,
    /// What a launch needs to know of the environment, without its lock: the version of the present table, and whether
    /// any allocatable is declared.
    version: AtomicU64,
    follows_allocations: AtomicBool,
    /// One more than the number of [`globals`] that the device has, or zero before its first use.
    declarations: AtomicUsize,
    declaring: Mutex<()>,
    /// The sum of `version` and the number of the images' globals, when those were last set.
    published: Mutex<u64>,
}

impl Context {
    pub(crate) const fn new(device: &'static dyn Device, processor: Processor) -> Context {
        Context {
            device,
            processor,
            environment: RwLock::new(Environment::new(device, !matches!(processor, Processor::Gpu(_)))),
            version: AtomicU64::new(0),
            follows_allocations: AtomicBool::new(false),
            declarations: AtomicUsize::new(0),
            declaring: Mutex::new(()),
            published: Mutex::new(0),
        }
    }

    /// Whether the device works on the host's memory, so that data clauses have nothing to do.
    pub(crate) fn shares_memory(&self) -> bool {
        matches!(self.processor, Processor::Host)
    }

    pub(crate) fn gpu(&self) -> Option<&'static dyn Gpu> {
        if let Processor::Gpu(gpu) = self.processor { Some(gpu) } else { None }
    }

    pub(crate) fn is_in_use(&self) -> bool {
        self.declarations.load(Acquire) != 0
    }

    /// The device, with every global that has been declared so far. It must have memory of its own.
    #[inline]
    pub(crate) fn ready(&self) -> &Context {
        if self.declarations.load(Acquire) != globals::count() + 1 && region::current().is_none() {
            self.declare_globals();
        }
        self
    }

    #[cold]
    fn declare_globals(&self) {
        let _alone = lock(&self.declaring);
        let known = self.declarations.load(Relaxed).saturating_sub(1);
        let new = globals::after(known);
        for globals::Declaration { site, clause, variable, initial } in new.iter().map(|it| &**it) {
            let mut scope = Scope::new(*site, Queue::Sync, Queue::Sync);
            let base = self.apply(&mut scope, *clause, variable.clone());
            if let Some(bytes) = initial {
                let to = DevicePtr::new(base).shifted(variable.section.base, variable.section.span().start);
                self.check(*site, self.device.write(to, bytes, Queue::Sync));
                self.check(*site, self.device.finish(Some(Queue::Sync)));
            }
        }
        self.declarations.store(known + new.len() + 1, Release);
    }

    /// Performs a clause's entry actions, after any transfer of the same data that another thread has begun.
    #[inline]
    pub(crate) fn apply(&self, scope: &mut Scope, clause: Clause, variable: Variable) -> usize {
        let mut environment = self.lock();
        if let Some(address) = environment.hold_if_plain(scope, clause, &variable) {
            HOLDS_ENVIRONMENT.set(false);
            return address;
        }
        while let Some(flight) = environment.in_flight(&variable) {
            drop(environment);
            flight.wait();
            environment = self.lock();
        }
        let result = environment.apply(scope, clause, variable);
        self.commit(scope.site, environment, result)
    }

    /// Changes the data environment, and then moves the data. A fault ends the program.
    pub(crate) fn change<T>(&self, site: Site, change: impl FnOnce(&mut Environment) -> Result<T, Finding>) -> T {
        let mut environment = self.lock();
        let result = change(&mut environment);
        self.commit(site, environment, result)
    }

    /// As [`Context::change`], for a change that cannot fail.
    pub(crate) fn edit<T>(&self, site: Site, edit: impl FnOnce(&mut Environment) -> T) -> T {
        self.change(site, |environment| Ok(edit(environment)))
    }

    pub(crate) fn read<T>(&self, read: impl FnOnce(&Environment) -> T) -> T {
        let held = HOLDS_ENVIRONMENT.replace(true);
        let result = read(&self.environment.read().unwrap_or_else(PoisonError::into_inner));
        HOLDS_ENVIRONMENT.set(held);
        result
    }

    fn lock(&self) -> RwLockWriteGuard<'_, Environment> {
        HOLDS_ENVIRONMENT.set(true);
        self.environment.write().unwrap_or_else(PoisonError::into_inner)
    }

    #[inline]
    fn commit<T>(
        &self,
        site: Site,
        mut environment: RwLockWriteGuard<'_, Environment>,
        result: Result<T, Finding>,
    ) -> T {
        self.version.store(environment.table.version(), Relaxed);
        self.follows_allocations.store(environment.has_declared_allocations(), Relaxed);
        let plan = environment.take_plan();
        drop(environment);
        HOLDS_ENVIRONMENT.set(false);
        let value = result.unwrap_or_else(|fault| self.fail(&fault));
        if let Some(plan) = plan {
            for pointer in self.check(site, plan.perform(self.device)) {
                self.edit(site, |environment| environment.restart_attachment(pointer));
            }
        }
        value
    }

    /// Catches up with the declared allocatables that have changed unannounced.
    pub(crate) fn follow_allocations(&self, site: Site) {
        if self.follows_allocations.load(Relaxed) {
            self.change(site, Environment::follow_allocations);
        }
    }

    /// Makes the images' globals hold the addresses that the present table has now.
    pub(crate) fn publish_globals(&self, site: Site, gpu: &dyn Gpu) {
        let count = image::global_count();
        if count == 0 {
            return;
        }
        let (mut published, version) = (lock(&self.published), self.version.load(Relaxed) + count);
        if *published != version {
            let mut values = image::globals();
            self.read(|environment| {
                for (_, address) in &mut values {
                    *address = environment.table.device_address(*address).map_or(0, DevicePtr::address);
                }
            });
            self.check(site, gpu.set_globals(values));
            *published = version;
        }
    }

    /// The address that a region on the host's cores has for a global. Routines ask at every call, on all threads at
    /// once, so each thread remembers its answers and does not contend for the lock.
    pub(crate) fn global(&self, host: usize, region: Region) -> usize {
        const SLOT_BITS: u32 = 7;
        type Question = (u64, u32, usize);
        thread_local! {
            static KNOWN: [Cell<(Question, usize)>; 1 << SLOT_BITS] = const { [const { Cell::new(((0, 0, 0), 0)) }; _] };
        }
        KNOWN.with(|known| {
            // Fibonacci hashing spreads neighbours and multiples of a power of two alike.
            let slot = &known[host.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (usize::BITS - SLOT_BITS)];
            let (question, (answered, answer)) = ((self.version.load(Relaxed), region.ticket, host), slot.get());
            if answered == question {
                return answer;
            }
            let answer = self.read(|environment| environment.address_in(region, host)).map_or(host, DevicePtr::address);
            slot.set((question, answer));
            answer
        })
    }

    /// The result of a request to the device, whose error ends the program.
    #[inline]
    pub(crate) fn check<T>(&self, site: Site, result: device::Result<T>) -> T {
        result.unwrap_or_else(|error| self.fail(&error.at(site)))
    }

    /// Ends the program with a fault, and the entries of the present table that bear on it.
    #[cold]
    pub(crate) fn fail(&self, fault: &Finding) -> ! {
        if !fault.kind.concerns_data() {
            process::fail(fault);
        }
        let limit = if settings().trace { usize::MAX } else { ENTRIES_SHOWN };
        let table = self.read(|environment| environment.table.describe(fault.subject.as_ref(), limit));
        log(format_args!("{fault}\n{table}"));
        process::exit(1)
    }
}
