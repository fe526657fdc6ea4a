//! Which devices the program has, and which of them each thread is using (OpenACC section 2.3).
//!
//! A program of [`Mode::Gpu`] has the host, the discrete device and NVIDIA's GPUs. In the other modes with separate
//! memory, the discrete device stands in for every kind of accelerator.

use std::cell::Cell;
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};
use std::sync::{Once, OnceLock};
use std::{env, slice};

use crate::abi::{Mode, device_kind as kind};
use crate::context::Context;
use crate::device::{self, Processor, cuda};
use crate::finding::log;
use crate::process::{self, settings};
use crate::region;
use crate::site::{STATEMENT, Site};

static HOST: Context = Context::new(&device::HOST, Processor::Host);
pub(crate) static DISCRETE: Context = Context::new(&device::DISCRETE, Processor::Discrete(&device::DISCRETE));
static GPUS: OnceLock<Vec<Context>> = OnceLock::new();
/// The kind of device that a thread starts with.
static DEFAULT_KIND: AtomicI32 = AtomicI32::new(kind::HOST);

thread_local! {
    static SELECTED_KIND: Cell<Option<i32>> = const { Cell::new(None) };
    static SELECTED_GPU: Cell<Option<usize>> = const { Cell::new(None) };
}

pub(crate) fn initialise(mode: Mode) {
    let wanted = match env::var("ACC_DEVICE_TYPE").unwrap_or_default().trim().to_ascii_lowercase().as_str() {
        _ if mode.shares_memory() => kind::HOST,
        "host" | "multicore" => kind::HOST,
        "discrete" => kind::DISCRETE,
        _ if mode == Mode::Gpu => kind::NVIDIA,
        "nvidia" => kind::NVIDIA,
        "radeon" => kind::RADEON,
        _ => kind::DISCRETE,
    };
    DEFAULT_KIND.store(wanted, Relaxed);
}

/// The kind of this thread's current device, as the program or its environment asked for it.
pub(crate) fn current_kind() -> i32 {
    region::current().map(|region| region.kind).or(SELECTED_KIND.get()).unwrap_or_else(|| DEFAULT_KIND.load(Relaxed))
}

/// The particular kind that an `acc_device_t` stands for, if this program is built for it.
pub(crate) fn particular(kind: i32) -> Option<i32> {
    let mode = process::mode().filter(|mode| !mode.shares_memory());
    match kind {
        kind::CURRENT => Some(current_kind()),
        kind::DEFAULT => Some(DEFAULT_KIND.load(Relaxed)),
        kind::HOST => Some(kind),
        kind::NOT_HOST if current_kind() != kind::HOST => Some(current_kind()),
        kind::NOT_HOST => mode.map(|mode| if mode == Mode::Gpu { kind::NVIDIA } else { kind::DISCRETE }),
        kind::RADEON if mode == Some(Mode::Gpu) => None,
        kind::NVIDIA | kind::RADEON | kind::DISCRETE => mode.map(|_| kind),
        _ => None,
    }
}

pub(crate) fn is_gpu(particular_kind: i32) -> bool {
    particular_kind == kind::NVIDIA && process::mode() == Some(Mode::Gpu)
}

/// The devices of a kind, by number.
pub(crate) fn devices(kind: i32) -> &'static [Context] {
    let gpus =
        || cuda::devices().unwrap_or_default().iter().map(|gpu| Context::new(gpu, Processor::Gpu(gpu))).collect();
    match particular(kind) {
        None => &[],
        Some(kind::HOST) => slice::from_ref(&HOST),
        Some(kind) if is_gpu(kind) => GPUS.get_or_init(gpus),
        Some(_) => slice::from_ref(&DISCRETE),
    }
}

/// The number of the device of a kind that this thread uses, if there are any.
pub(crate) fn current_number(kind: i32) -> Option<usize> {
    match devices(kind).len() {
        0 => None,
        count if particular(kind).is_some_and(is_gpu) => {
            Some(SELECTED_GPU.get().unwrap_or_else(|| wrapped(settings().device_number, count)))
        }
        _ => Some(0),
    }
}

/// The number of the device that a routine means. `None` is the current one, and a negative number the default.
pub(crate) fn resolve(number: Option<i32>, kind: i32) -> Option<usize> {
    let count = Some(devices(kind).len()).filter(|&count| count > 0)?;
    match number.map(usize::try_from) {
        None => current_number(kind),
        Some(Ok(number)) => Some(wrapped(number, count)),
        Some(Err(_)) if particular(kind).is_some_and(is_gpu) => Some(wrapped(settings().device_number, count)),
        Some(Err(_)) => Some(0),
    }
}

/// Programs choose a device by their MPI rank, and are run on smaller machines than they were written for.
fn wrapped(number: usize, count: usize) -> usize {
    static WARNING: Once = Once::new();
    if number >= count {
        let (site, used) = (STATEMENT.get(), number % count);
        let place = if site == Site::UNKNOWN { "accolade" } else { site.as_str() };
        WARNING.call_once(|| log(format_args!("{place}: warning: there is no device {number}; using device {used}")));
    }
    number % count
}

/// Makes a device this thread's current one, if there is any of that kind.
pub(crate) fn select(number: Option<i32>, kind: i32) {
    let Some((number, kind)) = resolve(number, kind).zip(particular(kind)) else { return };
    SELECTED_KIND.set(Some(kind));
    if is_gpu(kind) {
        SELECTED_GPU.set(Some(number));
    }
}

/// This thread's current device, ready for use. If that is a GPU and there is none, the program ends.
#[inline]
pub(crate) fn current() -> &'static Context {
    let context = match current_kind() {
        kind::HOST => return &HOST,
        kind if is_gpu(kind) => current_gpu(),
        _ => &DISCRETE,
    };
    context.ready()
}

fn current_gpu() -> &'static Context {
    let Some(number) = current_number(kind::NVIDIA) else {
        let reason = cuda::devices().err().unwrap_or_default();
        log(format_args!(
            "accolade: error: this program is built for a GPU, but {reason}\n  ACC_DEVICE_TYPE=host runs it on the CPU"
        ));
        process::exit(1)
    };
    &devices(kind::NVIDIA)[number]
}

/// Works on a device that need not be the current one, and leaves the vendor's libraries with the current one.
pub(crate) fn visit<T>(context: &'static Context, work: impl FnOnce(&'static Context) -> T) -> T {
    let result = work(context);
    if matches!(context.processor, Processor::Gpu(_)) && is_gpu(current_kind()) && current_gpu().is_in_use() {
        current_gpu().check(STATEMENT.get(), current_gpu().device.activate());
    }
    result
}

/// Visits the devices that have, or are about to have, the program's declared variables.
pub(crate) fn for_each_in_use(mut work: impl FnMut(&'static Context)) {
    if process::mode() != Some(Mode::Gpu) {
        return work(&DISCRETE);
    }
    for context in [&DISCRETE].into_iter().chain(GPUS.get().into_iter().flatten()).filter(|it| it.is_in_use()) {
        visit(context, |context| work(context.ready()));
    }
}
