//! What the whole process shares: its mode, its settings, its devices and the data environment.

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError, RwLock};
use std::{env, ptr, thread};

use crate::abi::{Mode, device_kind as kind};
use crate::data::Environment;
use crate::device::{DISCRETE, Device, HOST};
use crate::finding::{Finding, log};
use crate::observe;

unsafe extern "C" {
    safe fn atexit(handler: extern "C" fn()) -> c_int;
    safe fn _exit(status: c_int) -> !;
    fn fflush(stream: *mut c_void) -> c_int;
}

/// A fatal fault shows this many entries of the present table.
const ENTRIES_SHOWN: usize = 8;

/// The mode of the first object that started.
static MODE: OnceLock<Mode> = OnceLock::new();
static HAS_DISCRETE: AtomicBool = AtomicBool::new(false);
static SANITIZING: AtomicBool = AtomicBool::new(false);
/// The kind of device that a thread starts with.
static DEFAULT_KIND: AtomicI32 = AtomicI32::new(kind::HOST);
static ENVIRONMENT: RwLock<Environment> = RwLock::new(Environment::new(&DISCRETE));
/// Rises whenever the environment may change.
static GENERATION: AtomicU64 = AtomicU64::new(1);

thread_local! {
    /// The kind of device that this thread has selected, if it has (OpenACC section 2.3).
    static SELECTED_KIND: Cell<Option<i32>> = const { Cell::new(None) };
    /// The kind of device whose compute region this thread is running, if it is running one.
    pub(crate) static REGION_KIND: Cell<Option<i32>> = const { Cell::new(None) };
    /// Set while this thread holds the environment, whose own calls of `free` the sanitizer must not examine.
    static HOLDS_ENVIRONMENT: Cell<bool> = const { Cell::new(false) };
}

pub(crate) struct Settings {
    pub(crate) threads: i32,
    pub(crate) trace: bool,
    pub(crate) profile: bool,
}

pub(crate) fn settings() -> &'static Settings {
    static SETTINGS: OnceLock<Settings> = OnceLock::new();
    SETTINGS.get_or_init(|| {
        let is_on = |name| env::var_os(name).is_some_and(|value| !value.is_empty() && value != "0");
        let cores = || thread::available_parallelism().map_or(1, |cores| cores.get() as i32);
        let threads = thread_count("ACC_NUM_CORES").or_else(|| thread_count("OMP_NUM_THREADS")).unwrap_or_else(cores);
        Settings { threads, trace: is_on("ACCOLADE_TRACE"), profile: is_on("ACCOLADE_PROFILE") }
    })
}

fn thread_count(variable: &str) -> Option<i32> {
    let value = env::var(variable).ok().filter(|value| !value.is_empty())?;
    let count = value.split(',').next()?.trim().parse().ok().filter(|&count| count > 0);
    if count.is_none() {
        log(format_args!("accolade: warning: ignoring {variable}={value}, which is not a positive number"));
    }
    count
}

/// Admits an object file.
pub(crate) fn start(stamp: &str) {
    let mode = Mode::of_stamp(stamp).unwrap_or_else(|error| refuse(&format!("a part of this program {error}")));
    let first = *MODE.get_or_init(|| {
        initialise(mode);
        mode
    });
    if mode != first {
        refuse(&format!("one part of this program was built in `{first}` mode and another in `{mode}` mode"));
    }
}

/// Ends a program whose directives run although no object has been admitted, and so would run in no known mode.
pub(crate) fn require_start() {
    if MODE.get().is_none() {
        refuse("a directive ran before the constructor of its object");
    }
}

fn refuse(reason: &str) -> ! {
    log(format_args!("accolade: error: {reason}; rebuild all of it with the same compiler and options"));
    std::process::exit(1)
}

fn initialise(mode: Mode) {
    // Count the cores now, before libomp binds this thread to one of them.
    settings();
    HAS_DISCRETE.store(!mode.shares_memory(), Relaxed);
    let wanted = match env::var("ACC_DEVICE_TYPE").unwrap_or_default().trim().to_ascii_lowercase().as_str() {
        "host" | "multicore" => kind::HOST,
        "nvidia" => kind::NVIDIA,
        "radeon" => kind::RADEON,
        _ => kind::DISCRETE,
    };
    DEFAULT_KIND.store(available_kind(wanted).unwrap_or(kind::HOST), Relaxed);
    if mode == Mode::Sanitize {
        with_environment(|environment| {
            environment.sanitizer = Some(Box::default());
            Ok(())
        });
        SANITIZING.store(true, Relaxed);
        if !crate::entry::free::is_wrapped() {
            log("accolade: warning: the sanitizer cannot see deallocations; link with `-Wl,--wrap=free`");
        }
    }
    atexit(finish);
}

/// Runs after the Fortran library has closed its units, because that handler is registered later.
extern "C" fn finish() {
    if settings().profile {
        observe::print_profile();
    }
    if read_environment(|environment| environment.sanitizer.as_ref().is_some_and(|checks| checks.has_findings())) {
        // SAFETY: a null stream asks for every stream to be flushed.
        unsafe { fflush(ptr::null_mut()) };
        _exit(1);
    }
}

pub(crate) fn is_sanitizing() -> bool {
    SANITIZING.load(Relaxed)
}

pub(crate) fn holds_environment() -> bool {
    HOLDS_ENVIRONMENT.get()
}

/// The kind of this thread's current device, as the program or its environment asked for it.
pub(crate) fn current_kind() -> i32 {
    REGION_KIND.get().or(SELECTED_KIND.get()).unwrap_or_else(|| DEFAULT_KIND.load(Relaxed))
}

pub(crate) fn current_device() -> &'static dyn Device {
    device_of(current_kind())
}

/// The particular kind that an `acc_device_t` stands for, if this program has such a device. The discrete device
/// stands in for every kind of accelerator.
fn available_kind(kind: i32) -> Option<i32> {
    let has_discrete = HAS_DISCRETE.load(Relaxed);
    match kind {
        kind::CURRENT => Some(current_kind()),
        kind::DEFAULT => Some(DEFAULT_KIND.load(Relaxed)),
        kind::HOST => Some(kind),
        kind::NOT_HOST if current_kind() != kind::HOST => Some(current_kind()),
        kind::NOT_HOST => has_discrete.then_some(kind::DISCRETE),
        kind::NVIDIA | kind::RADEON | kind::DISCRETE => has_discrete.then_some(kind),
        _ => None,
    }
}

fn device_of(available_kind: i32) -> &'static dyn Device {
    if available_kind == kind::HOST { &HOST } else { &DISCRETE }
}

/// The device that an `acc_device_t` names, if this program has one.
pub(crate) fn device_of_kind(kind: i32) -> Option<&'static dyn Device> {
    available_kind(kind).map(device_of)
}

/// Makes the device of that kind this thread's current one, if this program has one.
pub(crate) fn select_device(kind: i32) {
    SELECTED_KIND.set(available_kind(kind).or(SELECTED_KIND.get()));
}

/// Changes the data environment. A fault ends the program.
pub(crate) fn with_environment<T>(change: impl FnOnce(&mut Environment) -> Result<T, Finding>) -> T {
    HOLDS_ENVIRONMENT.set(true);
    let mut environment = ENVIRONMENT.write().unwrap_or_else(PoisonError::into_inner);
    GENERATION.store(GENERATION.load(Relaxed) + 1, Relaxed);
    let result = change(&mut environment);
    drop(environment);
    HOLDS_ENVIRONMENT.set(false);
    result.unwrap_or_else(|fault| fail(fault))
}

pub(crate) fn read_environment<T>(read: impl FnOnce(&Environment) -> T) -> T {
    let held = HOLDS_ENVIRONMENT.replace(true);
    let result = read(&ENVIRONMENT.read().unwrap_or_else(PoisonError::into_inner));
    HOLDS_ENVIRONMENT.set(held);
    result
}

/// The device address of a global, or its own if it is not present. Routines ask at every call, on all threads at once,
/// so each thread remembers its answers and does not contend for the lock.
pub(crate) fn device_global(host: usize) -> usize {
    const SLOT_BITS: u32 = 7;
    thread_local! {
        static KNOWN: [Cell<(u64, usize, usize)>; 1 << SLOT_BITS] = const { [const { Cell::new((0, 0, 0)) }; _] };
    }
    KNOWN.with(|known| {
        // Fibonacci hashing spreads neighbours and multiples of a power of two alike.
        let slot = &known[host.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (usize::BITS - SLOT_BITS)];
        let (generation, (known_at, address, device)) = (GENERATION.load(Relaxed), slot.get());
        if (known_at, address) == (generation, host) {
            return device;
        }
        let device = read_environment(|environment| environment.table.device_address(host)).unwrap_or(host);
        slot.set((generation, host, device));
        device
    })
}

/// Ends the program with a fault, and the entries of the present table that bear on it.
pub(crate) fn fail(fault: Finding) -> ! {
    let limit = if settings().trace { usize::MAX } else { ENTRIES_SHOWN };
    let table = read_environment(|environment| environment.table.describe(fault.subject.as_ref(), limit));
    log(format_args!("{fault}\n{table}"));
    std::process::exit(1)
}

/// Locks a mutex. A panic aborts the program, so poison means nothing here.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
