//! The values of `CUresult`, and the faults of running code.

use std::ffi::CStr;

macro_rules! codes {
    ($($name:ident = $value:literal $text:literal,)*) => {
        #[derive(Clone, Copy, PartialEq, Eq, Debug)]
        pub(crate) enum Code {
            $($name = $value,)*
        }

        pub(crate) fn text_of(code: i32) -> Option<&'static CStr> {
            match code {
                0 => Some(c"no error"),
                $($value => Some($text),)*
                _ => None,
            }
        }
    };
}

codes! {
    InvalidValue = 1 c"invalid argument",
    OutOfMemory = 2 c"out of memory",
    NotInitialized = 3 c"initialization error",
    Deinitialized = 4 c"driver shutting down",
    NoDevice = 100 c"no CUDA-capable device is detected",
    InvalidDevice = 101 c"invalid device ordinal",
    InvalidContext = 201 c"invalid device context",
    UnsupportedLimit = 215 c"limit is not supported on this architecture",
    InvalidPtx = 218 c"a PTX JIT compilation failed",
    InvalidHandle = 400 c"invalid resource handle",
    NotFound = 500 c"named symbol not found",
    NotReady = 600 c"device not ready",
    IllegalAddress = 700 c"an illegal memory access was encountered",
    StackError = 714 c"hardware stack error",
    IllegalInstruction = 715 c"an illegal instruction was encountered",
    MisalignedAddress = 716 c"misaligned address",
    InvalidAddressSpace = 717 c"operation not supported on global/shared address space",
    InvalidPc = 718 c"invalid program counter",
    LaunchFailed = 719 c"unspecified launch failure",
}

/// What ends a kernel, and with it the context.
#[derive(Debug)]
pub(crate) struct Fault {
    pub(crate) code: Code,
    /// What a GPU would not tell. It is empty for a `trap`, which is no accident.
    pub(crate) reason: String,
}

pub(crate) type Outcome<T = ()> = Result<T, Box<Fault>>;

#[cold]
pub(crate) fn fault<T>(code: Code, reason: impl ToString) -> Outcome<T> {
    Err(Box::new(Fault { code, reason: reason.to_string() }))
}
