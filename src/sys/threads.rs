//! The pool of worker threads, sized by the user, by the jobserver of `make` or by the machine.

use std::num::NonZeroUsize;
use std::sync::OnceLock;

use jobserver::{Acquired, Client, FromEnvErrorKind};
use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

const MAX_THREADS: usize = 256;
/// The address space that the workers' stacks share, unless that leaves each less than [`MIN_STACK_BYTES`].
const ALL_STACKS_BYTES: usize = 128 << 20;
const MIN_STACK_BYTES: usize = 8 << 20;

/// A thread pool, and the jobserver's tokens that pay for it until it is dropped.
pub(crate) struct Workers {
    pub(crate) pool: ThreadPool,
    _tokens: Vec<Acquired>,
}

impl Workers {
    /// Starts the `requested` number of threads, or else as many as the machine can spare, up to `useful`.
    pub(crate) fn start(requested: Option<NonZeroUsize>, useful: usize) -> Result<Self, ThreadPoolBuildError> {
        let (count, tokens) = match requested {
            Some(count) => (count.get(), Vec::new()),
            None if useful <= 1 => (1, Vec::new()),
            None => spare_threads(cores().min(useful)),
        };
        let count = count.min(MAX_THREADS);
        let stack_bytes = (ALL_STACKS_BYTES / count.next_power_of_two()).max(MIN_STACK_BYTES);
        let pool = ThreadPoolBuilder::new().num_threads(count).stack_size(stack_bytes).build()?;
        Ok(Self { pool, _tokens: tokens })
    }
}

/// The right to keep one more core busy, until it is dropped.
pub(crate) struct SpareCore {
    _tokens: Vec<Acquired>,
}

impl SpareCore {
    pub(crate) fn take() -> Option<Self> {
        let (count, tokens) = spare_threads(cores().min(2));
        (count > 1).then_some(Self { _tokens: tokens })
    }
}

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, NonZeroUsize::get)
}

/// Up to `wanted` threads. Under a jobserver the process itself counts for one, and each further one takes a token.
fn spare_threads(wanted: usize) -> (usize, Vec<Acquired>) {
    match Jobserver::inherited() {
        Jobserver::Absent => (wanted, Vec::new()),
        Jobserver::Withheld => (1, Vec::new()),
        Jobserver::Offered(client) => {
            let tokens: Vec<_> = (1..wanted).map_while(|_| client.try_acquire().ok().flatten()).collect();
            (tokens.len() + 1, tokens)
        }
    }
}

/// How the build tool that started this process shares out the machine.
pub(crate) enum Jobserver {
    Absent,
    /// It runs jobs in parallel, but has not passed its pipe to this one.
    Withheld,
    Offered(Client),
}

impl Jobserver {
    /// The jobserver that the environment names. `main` asks for it before it opens any file.
    pub(crate) fn inherited() -> &'static Self {
        static INHERITED: OnceLock<Jobserver> = OnceLock::new();
        // SAFETY: this runs once, before the process has opened descriptors that could be taken for the jobserver's.
        INHERITED.get_or_init(|| match unsafe { Client::from_env_ext(true) }.client {
            Ok(client) => Self::Offered(client),
            Err(error) if matches!(error.kind(), FromEnvErrorKind::NoEnvVar | FromEnvErrorKind::NoJobserver) => {
                Self::Absent
            }
            Err(_) => Self::Withheld,
        })
    }
}
