//! The devices that compute regions run on: their memory, their queues, and how they fail.

mod backlog;
pub(crate) mod cuda;
mod discrete;
mod heap;
mod host;

use std::ffi::CStr;
use std::ops::Range;

pub(crate) use discrete::{DISCRETE, Discrete, POISON};
pub(crate) use heap::MARGIN;
pub(crate) use host::HOST;

use crate::finding::{Finding, Kind};
use crate::memory::{self, Span};
use crate::queue::Queue;
use crate::section::Brick;
use crate::site::{Site, Text};

/// An address in a device's memory, which only that device may follow.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
#[repr(transparent)]
pub(crate) struct DevicePtr(usize);

impl DevicePtr {
    pub(crate) const fn new(address: usize) -> DevicePtr {
        DevicePtr(address)
    }

    /// The number that the program is given for it.
    pub(crate) const fn address(self) -> usize {
        self.0
    }

    /// The address that lies as far from this one as `to` does from `from`.
    pub(crate) const fn shifted(self, from: usize, to: usize) -> DevicePtr {
        DevicePtr(self.0.wrapping_add(to.wrapping_sub(from)))
    }
}

/// Why a device cannot go on.
#[derive(Clone, Debug)]
pub(crate) enum Error {
    /// A request failed, and the text says which and why.
    Refused(String),
    /// A kernel has faulted. It was launched at one of these sites, of which the newest comes first.
    Fault { reason: String, suspects: Vec<Site> },
    /// A kernel has ended the program.
    Stopped { text: String, status: i32 },
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// The finding, for an error that came to light at `site`.
    pub(crate) fn at(self, site: Site) -> Finding {
        match self {
            Error::Refused(message) => Finding::new(Kind::Device, site, message),
            Error::Stopped { text, status } => Finding::new(Kind::Stop(status), site, text),
            Error::Fault { reason, suspects } => match suspects[..] {
                [] => Finding::new(Kind::KernelFault, site, format!("a kernel of a library failed: {reason}")),
                [only] => Finding::new(Kind::KernelFault, only, format!("this kernel failed: {reason}")),
                [newest, ref older @ ..] => older.iter().fold(
                    Finding::new(Kind::KernelFault, newest, format!("this kernel or an earlier one failed: {reason}")),
                    |finding, &site| finding.note(site, "this kernel was not known to be over either"),
                ),
            },
        }
    }
}

/// What `acc_get_property` knows of a device without using it.
#[derive(Clone, Copy)]
pub(crate) struct Description<'a> {
    pub(crate) name: &'a CStr,
    pub(crate) vendor: &'a CStr,
    pub(crate) driver: &'a CStr,
    /// The bytes of its own memory.
    pub(crate) memory: usize,
}

impl Description<'static> {
    /// A device that is made of the host's cores.
    fn built_in(name: &'static CStr, memory: usize) -> Self {
        let driver = CStr::from_bytes_with_nul(concat!(env!("CARGO_PKG_VERSION"), "\0").as_bytes()).unwrap_or_default();
        Description { name, vendor: c"Accolade", driver, memory }
    }
}

/// Memory and queues.
///
/// Work on one queue happens in order. That of [`Queue::Sync`] is over after [`Device::finish`] of that queue, and a
/// download on it when it returns. An upload has always read the host's bytes when it returns.
pub(crate) trait Device: Sync {
    fn describe(&self) -> Description<'_>;

    fn free_memory(&self) -> Result<usize>;

    /// Readies the device, and makes it the one that this thread's calls of the vendor's libraries use.
    fn activate(&self) -> Result<()> {
        Ok(())
    }

    /// Allocates `len` bytes that are aligned as the host address `like` is, or none if there is no room. `user` is the
    /// only queue that will use them, if there is only one.
    fn allocate(&self, len: usize, like: usize, user: Option<Queue>) -> Result<Option<DevicePtr>>;

    /// Gives a new block its first contents: zeroes, or whatever best shows that they are undefined.
    fn initialise(&self, block: DevicePtr, len: usize, zero: bool, queue: Queue) -> Result<()>;

    /// Frees a block as soon as the work that is queued now is over. Gives false if `allocate` did not give it.
    fn free(&self, block: DevicePtr, user: Option<Queue>) -> Result<bool>;

    /// Returns to the system what `free` has kept for later.
    fn trim(&self) -> Result<()> {
        Ok(())
    }

    /// Copies a brick to where it has the same layout on the device.
    fn upload(&self, to: DevicePtr, from: Brick, queue: Queue) -> Result<()>;

    fn download(&self, to: Brick, from: DevicePtr, queue: Queue) -> Result<()>;

    fn copy(&self, to: DevicePtr, from: DevicePtr, len: usize, queue: Queue) -> Result<()>;

    /// Waits for the work on one queue, or on all.
    fn finish(&self, queue: Option<Queue>) -> Result<()>;

    /// Makes later work on a queue wait for the work that is now on another, or on all.
    fn join(&self, waiter: i64, awaited: Option<Queue>) -> Result<()>;

    /// Whether one queue, or every one, has no work left. It becomes true if it is asked often enough.
    fn is_idle(&self, queue: Option<Queue>) -> Result<bool>;

    /// The tickets that unfinished compute regions on the host's cores can have.
    fn tickets(&self) -> Option<Range<u64>> {
        None
    }

    fn write(&self, to: DevicePtr, bytes: &[u8], queue: Queue) -> Result<()> {
        self.upload(to, Brick::of(memory::span_of(bytes)), queue)
    }

    /// The bytes at an address when the work that is now on `queue` is over.
    fn read(&self, from: DevicePtr, len: usize, queue: Queue) -> Result<Vec<u8>> {
        let mut bytes = vec![0_u8; len];
        let start = bytes.as_mut_ptr().expose_provenance();
        self.finish(Some(queue))?;
        self.download(Brick::of(start..start + len), from, Queue::Sync)?;
        Ok(bytes)
    }
}

/// What runs a device's compute regions.
#[derive(Clone, Copy)]
pub(crate) enum Processor {
    /// The host's cores, on the host's memory and at once.
    Host,
    Discrete(&'static Discrete),
    Gpu(&'static dyn Gpu),
}

/// One launch of a function of an image.
pub(crate) struct Kernel {
    pub(crate) site: Site,
    pub(crate) name: Text,
    pub(crate) gangs: u32,
    pub(crate) lanes: u32,
    pub(crate) shared_bytes: u32,
    /// The value of its one parameter.
    pub(crate) arguments: Span,
}

/// An object of the vendor's own API (OpenACC appendix A).
#[derive(Clone, Copy)]
pub(crate) enum Handle {
    Device,
    Context,
    Stream(Queue),
}

/// A device that runs kernels.
pub(crate) trait Gpu: Device {
    fn launch(&self, kernel: &Kernel, queue: Queue) -> Result<()>;

    /// How many gangs with that many lanes can run at once.
    fn gangs(&self, lanes: u32) -> u32;

    /// Sets the value that later launches find in each of these 8-byte globals, in every image that has it.
    fn set_globals(&self, values: Vec<(Text, usize)>) -> Result<()>;

    fn handle(&self, handle: Handle) -> Result<usize>;

    /// Makes a queue use a stream of the program's own.
    fn set_stream(&self, queue: Queue, stream: usize) -> Result<()>;
}
