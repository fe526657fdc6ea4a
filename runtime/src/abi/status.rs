//! The record in which a kernel says why it ends the program.

/// A kernel fills this record and traps. It lies in host memory, which outlives the device's context.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Status {
    /// Zero, or why the kernel stopped: [`Status::STOP`], [`Status::ERROR_STOP`] or [`Status::RUNTIME_ERROR`].
    pub kind: i32,
    /// The exit status of a `stop` or an `error stop`.
    pub code: i32,
    /// The line to print, up to the first NUL if there is one.
    pub text: [u8; Status::TEXT_LEN],
}

impl Status {
    /// The `.global .u64` of an image in which the runtime stores the record's device address.
    pub const SYMBOL: &str = "accolade_status";
    /// The room for the text.
    pub const TEXT_LEN: usize = 504;
    /// A `stop` statement.
    pub const STOP: i32 = 1;
    /// An `error stop` statement.
    pub const ERROR_STOP: i32 = 2;
    /// An error that the Fortran library would report. The exit status is 1.
    pub const RUNTIME_ERROR: i32 = 3;
}
