//! NVIDIA's GPUs, through the driver API. Each uses its primary context, as CUDA's libraries do.

mod driver;
mod modules;
mod pool;
mod streams;
mod transfer;

use std::ffi::{CStr, CString, c_int};
use std::mem::offset_of;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, Once, OnceLock};

use driver::{Driver, Failure, code};
use modules::Modules;
use pool::{Memory, Pool};
use streams::Streams;

use super::{Description, Device, DevicePtr, Error, Gpu, Handle, Kernel, Result};
use crate::abi::Status;
use crate::process::{self, lock, settings};
use crate::queue::Queue;
use crate::section::Brick;
use crate::site::Text;
use crate::{memory, output};

/// The pinned memory that is kept for uploads.
const STAGING_BYTES: usize = 16 << 20;

/// The values of `CUdevice_attribute`.
mod attribute {
    pub(super) const MAX_PITCH: i32 = 11;
    pub(super) const MULTIPROCESSORS: i32 = 16;
    pub(super) const THREADS_PER_MULTIPROCESSOR: i32 = 39;
    pub(super) const MAJOR: i32 = 75;
    pub(super) const MINOR: i32 = 76;
    pub(super) const BLOCKS_PER_MULTIPROCESSOR: i32 = 106;
}

pub(crate) struct Cuda {
    driver: &'static Driver,
    handle: c_int,
    name: CString,
    version: CString,
    memory_bytes: usize,
    pub(crate) capability: (u32, u32),
    multiprocessors: u32,
    /// The most threads and blocks that one multiprocessor holds.
    residents: (u32, u32),
    /// A context takes time and device memory, so a device that is only asked about gets none.
    session: OnceLock<driver::Result<Session>>,
}

/// What a device has once it is used.
struct Session {
    driver: &'static Driver,
    context: usize,
    memory_bytes: usize,
    resident_threads: usize,
    largest_pitch: usize,
    streams: Streams,
    memory: Pool,
    pinned: Pool,
    modules: Mutex<Modules>,
    /// The host address of the [`Status`].
    status: usize,
    has_printed: AtomicBool,
}

/// An error before it is put in the user's terms.
enum Problem {
    Driver(Failure),
    Other(String),
}

impl From<Failure> for Problem {
    fn from(failure: Failure) -> Problem {
        Problem::Driver(failure)
    }
}

/// The GPUs that the process can see, or why there are none.
pub(crate) fn devices() -> std::result::Result<&'static [Cuda], &'static str> {
    static DEVICES: OnceLock<std::result::Result<Vec<Cuda>, String>> = OnceLock::new();
    let find = || {
        let driver = Driver::load().map_err(|reason| format!("NVIDIA's driver cannot be loaded: {reason}"))?;
        let driver: &Driver = Box::leak(Box::new(driver));
        let all = || (0..driver.device_count()?).map(|ordinal| Cuda::new(driver, ordinal)).collect();
        match driver::unless(code::NO_DEVICE, driver.init(0).and_then(|()| all())) {
            Ok(devices) => {
                devices.filter(|it: &Vec<_>| !it.is_empty()).ok_or("NVIDIA's driver finds no GPU".to_owned())
            }
            Err(failure) => Err(driver.explain(failure).to_string()),
        }
    };
    DEVICES.get_or_init(find).as_deref().map_err(String::as_str)
}

impl Cuda {
    fn new(driver: &'static Driver, ordinal: c_int) -> driver::Result<Cuda> {
        let (handle, version, mut name) = (driver.device(ordinal)?, driver.version()?, [0; 256]);
        driver.device_name(&mut name, 255, handle)?;
        let get = |attribute| driver.device_attribute(attribute, handle).map(c_int::unsigned_abs);
        Ok(Cuda {
            driver,
            handle,
            name: CStr::from_bytes_until_nul(&name).unwrap_or_default().to_owned(),
            version: CString::new(format!("CUDA {}.{}", version / 1000, version % 1000 / 10)).unwrap_or_default(),
            memory_bytes: driver.device_memory(handle)?,
            capability: (get(attribute::MAJOR)?, get(attribute::MINOR)?),
            multiprocessors: get(attribute::MULTIPROCESSORS)?,
            residents: (get(attribute::THREADS_PER_MULTIPROCESSOR)?, get(attribute::BLOCKS_PER_MULTIPROCESSOR)?),
            session: OnceLock::new(),
        })
    }

    fn open(&self) -> driver::Result<Session> {
        const DEVICE_MAP: u32 = 2;
        static HANDLER: Once = Once::new();
        let driver = self.driver;
        let context = driver.retain_context(self.handle)?;
        driver.set_context(context)?;
        let status = driver.allocate_pinned(size_of::<Status>(), DEVICE_MAP)?;
        memory::fill(status..status + size_of::<Status>(), [0; 4]);
        // Registered this late, it runs before the driver's own.
        HANDLER.call_once(|| process::at_exit(finish_all));
        Ok(Session {
            driver,
            context,
            memory_bytes: self.memory_bytes,
            resident_threads: self.multiprocessors as usize * self.residents.0 as usize,
            largest_pitch: driver.device_attribute(attribute::MAX_PITCH, self.handle)?.unsigned_abs() as usize,
            streams: Streams::new(driver),
            memory: Pool::new(driver, Memory::Device, if settings().pool { self.memory_bytes / 4 } else { 0 }),
            pinned: Pool::new(driver, Memory::Pinned, STAGING_BYTES),
            modules: Mutex::default(),
            status,
            has_printed: AtomicBool::new(false),
        })
    }

    /// Works in this device's context. The program may have changed the thread's since the last call.
    fn with<T, E: Into<Problem>>(&self, work: impl FnOnce(&Session) -> std::result::Result<T, E>) -> Result<T> {
        let session = self.session.get_or_init(|| self.open()).as_ref();
        let session = session.map_err(|&failure| Error::Refused(self.driver.explain(failure).to_string()))?;
        let result = self.driver.set_context(session.context).map_err(Problem::from);
        let result = result.and_then(|()| work(session).map_err(Into::into));
        if session.has_printed.load(Relaxed) {
            output::flush_c();
        }
        result.map_err(|problem| session.diagnose(problem))
    }
}

impl Session {
    fn diagnose(&self, problem: Problem) -> Error {
        let field = |offset, len| memory::bytes(self.status + offset, len);
        let number = |offset| i32::from_ne_bytes(field(offset, 4).try_into().expect("an integer has four bytes"));
        match (problem, number(offset_of!(Status, kind))) {
            (Problem::Other(message), _) => Error::Refused(message),
            (Problem::Driver(Failure { code, .. }), 0) if code::is_kernel_fault(code) => {
                Error::Fault { reason: self.driver.reason(code), suspects: self.streams.suspects() }
            }
            (Problem::Driver(failure), 0) => Error::Refused(self.driver.explain(failure).to_string()),
            (Problem::Driver(_), kind) => {
                let text = field(offset_of!(Status, text), Status::TEXT_LEN).split(|&byte| byte == 0).next();
                let status = if kind == Status::RUNTIME_ERROR { 1 } else { number(offset_of!(Status, code)) };
                Error::Stopped { text: String::from_utf8_lossy(text.unwrap_or_default()).trim_end().to_owned(), status }
            }
        }
    }
}

/// Queued kernels still print, stop and fault when the program does not wait for them.
extern "C" fn finish_all() {
    process::wind_up(|| {
        for device in devices().unwrap_or_default().iter().filter(|device| device.session.get().is_some()) {
            device.finish(None).unwrap_or_else(|error| process::fail(&error.at(Text::UNKNOWN)));
        }
    });
}

impl Device for Cuda {
    fn describe(&self) -> Description<'_> {
        Description { name: &self.name, vendor: c"NVIDIA", driver: &self.version, memory: self.memory_bytes }
    }

    fn free_memory(&self) -> Result<usize> {
        self.with(|session| self.driver.free_memory(&mut 0).map(|free| free + session.memory.spare_bytes()))
    }

    fn activate(&self) -> Result<()> {
        self.with(|_| driver::Result::Ok(()))
    }

    fn allocate(&self, len: usize, like: usize, user: Option<Queue>) -> Result<Option<DevicePtr>> {
        let address = self.with(|session| session.memory.take(&session.streams, len, like % pool::ALIGNMENT, user))?;
        Ok(address.map(DevicePtr::new))
    }

    fn initialise(&self, block: DevicePtr, len: usize, zero: bool, queue: Queue) -> Result<()> {
        if !zero {
            return Ok(());
        }
        self.with(|session| session.streams.submit(queue, None, |to| self.driver.fill(block.address(), 0, len, to)))
    }

    fn free(&self, block: DevicePtr, user: Option<Queue>) -> Result<bool> {
        self.with(|session| session.memory.give_back(&session.streams, block.address(), user))
    }

    fn trim(&self) -> Result<()> {
        self.with(|session| session.memory.trim(&session.streams).and_then(|()| session.pinned.trim(&session.streams)))
    }

    fn upload(&self, to: DevicePtr, from: Brick, queue: Queue) -> Result<()> {
        self.with(|session| session.upload(to.address(), from, queue))
    }

    fn download(&self, to: Brick, from: DevicePtr, queue: Queue) -> Result<()> {
        self.with(|session| session.download(to, from.address(), queue))
    }

    fn copy(&self, to: DevicePtr, from: DevicePtr, len: usize, queue: Queue) -> Result<()> {
        let copy = |stream| self.driver.copy(to.address(), from.address(), len, stream);
        self.with(|session| session.streams.submit(queue, None, copy))
    }

    fn finish(&self, queue: Option<Queue>) -> Result<()> {
        self.with(|session| session.streams.finish(queue))
    }

    fn join(&self, waiter: i64, awaited: Option<Queue>) -> Result<()> {
        self.with(|session| session.streams.join(Queue::Async(waiter), awaited))
    }

    fn is_idle(&self, queue: Option<Queue>) -> Result<bool> {
        self.with(|session| session.streams.is_idle(queue))
    }
}

impl Gpu for Cuda {
    fn launch(&self, kernel: &Kernel, queue: Queue) -> Result<()> {
        const BUFFER: usize = 1;
        const BUFFER_SIZE: usize = 2;
        const END: usize = 0;
        self.with(|session| {
            let function = lock(&session.modules).function(session, kernel.name, kernel.shared_bytes)?;
            if function.may_print {
                output::flush_fortran();
                session.has_printed.store(true, Relaxed);
            }
            let (&Kernel { gangs, lanes, shared_bytes, .. }, size) = (kernel, kernel.arguments.len());
            let extra = [BUFFER, kernel.arguments.start, BUFFER_SIZE, (&raw const size).expose_provenance(), END];
            let launch =
                |on| self.driver.launch(function.handle, gangs, 1, 1, lanes, 1, 1, shared_bytes, on, 0, &extra);
            session.streams.submit(queue, Some(kernel.site), launch).map_err(Problem::Driver)
        })
    }

    fn gangs(&self, lanes: u32) -> u32 {
        let (threads, blocks) = self.residents;
        self.multiprocessors * (threads / lanes.max(1).next_multiple_of(32)).clamp(1, blocks.max(1))
    }

    fn set_globals(&self, values: Vec<(Text, usize)>) -> Result<()> {
        self.with(|session| lock(&session.modules).set_globals(session, values))
    }

    fn handle(&self, handle: Handle) -> Result<usize> {
        self.with(|session| match handle {
            Handle::Device => Ok(self.handle as usize),
            Handle::Context => Ok(session.context),
            Handle::Stream(queue) => session.streams.share(queue),
        })
    }

    fn set_stream(&self, queue: Queue, stream: usize) -> Result<()> {
        self.with(|session| session.streams.replace(queue, stream))
    }
}
