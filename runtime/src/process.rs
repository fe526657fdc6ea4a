//! What the whole process shares: its mode, its settings, and how it ends.

use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::{env, thread};

use crate::abi::Mode;
use crate::finding::{Finding, Kind, log};
use crate::{observe, output, sanitize};

unsafe extern "C" {
    safe fn atexit(handler: extern "C" fn()) -> c_int;
    safe fn _exit(status: c_int) -> !;
}

/// The mode of the first object that started.
static MODE: OnceLock<Mode> = OnceLock::new();
static SANITIZING: AtomicBool = AtomicBool::new(false);
/// Set once the runtime itself ends the program, or does so in a handler of `exit`.
static ENDING: AtomicBool = AtomicBool::new(false);

pub(crate) struct Settings {
    pub(crate) threads: i32,
    pub(crate) trace: bool,
    pub(crate) profile: bool,
    pub(crate) device_number: usize,
    /// Whether a GPU's freed memory is kept.
    pub(crate) pool: bool,
    /// The size of a GPU thread's stack, and of the heap that all of them share.
    pub(crate) stack_bytes: Option<usize>,
    pub(crate) heap_bytes: Option<usize>,
    /// What the sanitizer reports only on request.
    pub(crate) reports_never_unmapped: bool,
    pub(crate) reports_same_value: bool,
}

pub(crate) fn settings() -> &'static Settings {
    static SETTINGS: OnceLock<Settings> = OnceLock::new();
    SETTINGS.get_or_init(|| {
        let switch = |name| env::var_os(name).filter(|value| !value.is_empty()).map(|value| value != "0");
        let count = |text: &str| text.split(',').next()?.trim().parse().ok().filter(|&count| count > 0);
        let threads = |name| setting(name, "a positive number", count);
        let cores = || thread::available_parallelism().map_or(1, |cores| cores.get() as i32);
        let size = |name| setting(name, "a size such as 64K, 8M or 1G", bytes);
        let requests = setting("ACCOLADE_REPORT", "a list of `never-unmapped` and `same-value`", |text| {
            text.split(',')
                .map(|word| ["never-unmapped", "same-value"].into_iter().find(|it| *it == word.trim()))
                .collect()
        });
        let requests: Vec<_> = requests.unwrap_or_default();
        Settings {
            reports_never_unmapped: requests.contains(&"never-unmapped"),
            reports_same_value: requests.contains(&"same-value"),
            threads: threads("ACC_NUM_CORES").or_else(|| threads("OMP_NUM_THREADS")).unwrap_or_else(cores),
            trace: switch("ACCOLADE_TRACE").unwrap_or(false),
            profile: switch("ACCOLADE_PROFILE").unwrap_or(false),
            device_number: setting("ACC_DEVICE_NUM", "a device number", |text| text.parse().ok()).unwrap_or(0),
            pool: switch("ACCOLADE_POOL").unwrap_or(true),
            stack_bytes: size("ACCOLADE_STACK_SIZE"),
            heap_bytes: size("ACCOLADE_HEAP_SIZE"),
        }
    })
}

fn setting<T>(variable: &str, expected: &str, parse: impl Fn(&str) -> Option<T>) -> Option<T> {
    let text = env::var(variable).ok().filter(|text| !text.is_empty())?;
    let value = parse(text.trim());
    if value.is_none() {
        log(format_args!("accolade: warning: ignoring {variable}={text}, which is not {expected}"));
    }
    value
}

fn bytes(text: &str) -> Option<usize> {
    let (digits, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let power = ["", "K", "M", "G"].iter().position(|known| known.eq_ignore_ascii_case(unit))?;
    digits.parse::<usize>().ok()?.checked_mul(1 << (10 * power))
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

/// The mode of the program. One that has only calls of the API has none, and no device but the host.
pub(crate) fn mode() -> Option<Mode> {
    MODE.get().copied()
}

/// Ends a program whose directives run although no object has been admitted, and so would run in no known mode.
pub(crate) fn require_start() {
    if MODE.get().is_none() {
        refuse("a directive ran before the constructor of its object");
    }
}

fn refuse(reason: &str) -> ! {
    log(format_args!("accolade: error: {reason}; rebuild all of it with the same compiler and options"));
    exit(1)
}

fn initialise(mode: Mode) {
    // Count the cores now, before libomp binds this thread to one of them.
    settings();
    crate::selection::initialise(mode);
    if mode == Mode::Sanitize {
        sanitize::start();
        SANITIZING.store(true, Relaxed);
        if !crate::entry::free::is_wrapped() {
            log("accolade: warning: the sanitizer cannot see deallocations; link with `-Wl,--wrap=free`");
        }
    }
    at_exit(finish);
}

/// Runs after the Fortran library has closed its units, because that handler is registered later.
extern "C" fn finish() {
    if settings().profile {
        observe::print_profile();
    }
    let mut has_findings = false;
    sanitize::with(|sanitizer| has_findings = sanitizer.has_findings());
    if has_findings {
        exit_now(1);
    }
}

pub(crate) fn is_sanitizing() -> bool {
    SANITIZING.load(Relaxed)
}

pub(crate) fn at_exit(handler: extern "C" fn()) {
    atexit(handler);
}

/// For a handler of `exit`: finishes queued work, unless the program ends because of a fault.
pub(crate) fn wind_up(work: impl FnOnce()) {
    if !ENDING.swap(true, Relaxed) {
        work();
        ENDING.store(false, Relaxed);
    }
}

/// Ends the program with a fault, or as a kernel has asked.
pub(crate) fn fail(fault: &Finding) -> ! {
    output::flush_c();
    match fault.kind {
        Kind::Stop(status) if fault.message.is_empty() => exit(status),
        Kind::Stop(status) => {
            log(&fault.message);
            exit(status)
        }
        _ => {
            log(fault);
            exit(1)
        }
    }
}

pub(crate) fn exit(status: i32) -> ! {
    // `exit` must not be called twice.
    if ENDING.swap(true, Relaxed) { exit_now(status) } else { std::process::exit(status) }
}

fn exit_now(status: i32) -> ! {
    output::flush_fortran();
    output::flush_c();
    _exit(status)
}

/// Locks a mutex. A panic aborts the program, so poison means nothing here.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_have_binary_units() {
        assert_eq!(
            ["12", "4k", "1G", "G", "1T", "-1"].map(bytes),
            [Some(12), Some(4096), Some(1 << 30), None, None, None]
        );
    }
}
