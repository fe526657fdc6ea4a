//! The interface between lowered code and the runtime, which the compiler and the runtime both take from here.
//!
//! `docs/runtime.md` specifies it. A change to any of it needs a new [`VERSION`].

mod clause;
pub mod function;
mod mode;
mod status;

pub use clause::Clause;
pub use mode::{Mode, STAMP_SECTION, StampError};
pub use status::Status;

/// The version of the interface, which each object's stamp names.
pub const VERSION: u32 = 3;

/// The argument of a bare `async`, which selects the default queue.
pub const ASYNC_NOVAL: i64 = -1;
/// No queue: the host waits for the work.
pub const ASYNC_SYNC: i64 = -2;
/// The queue that is the default when a thread starts.
pub const ASYNC_DEFAULT: i64 = -3;

/// The device number of an `init`, `shutdown` or `set` that names none.
pub const NO_DEVICE_NUMBER: i64 = i64::MIN;

/// What a call of [`function::CONFIGURE`] does.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(i32)]
pub enum Setting {
    /// The `init` directive.
    Init = 0,
    /// The `shutdown` directive.
    Shutdown = 1,
    /// `set device_type` and `set device_num`.
    Device = 2,
    /// `set default_async`.
    DefaultAsync = 3,
}

/// How the iterations of a loop have a variable, for [`function::SHARE`].
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(i32)]
pub enum Sharing {
    /// They share it, though it is not in device memory.
    Shared = 0,
    /// They share it, but one that assigns it before it reads it has its own.
    Scalar = 1,
    /// Each has its own, which a `reduction` combines.
    Reduced = 2,
}

/// The values of `acc_device_t`.
pub mod device_kind {
    /// No device. As an argument it stands for the current one.
    pub const NONE: i32 = 0;
    /// The device that a thread starts with.
    pub const DEFAULT: i32 = 1;
    /// The host's cores and the host's memory.
    pub const HOST: i32 = 2;
    /// Any accelerator.
    pub const NOT_HOST: i32 = 3;
    /// An NVIDIA GPU.
    pub const NVIDIA: i32 = 4;
    /// An AMD GPU.
    pub const RADEON: i32 = 5;
    /// The host's cores with memory of their own.
    pub const DISCRETE: i32 = 6;
    /// The calling thread's current device.
    pub const CURRENT: i32 = 10;
}
