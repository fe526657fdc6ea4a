//! Temporary files, folders and child processes that do not outlive the process, even when a signal ends it.

use std::fs::{self, DirBuilder, File};
use std::io::{self, ErrorKind};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use libc::c_int;
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;

/// The temporaries that exist. Each is created, renamed and removed under this lock, so a signal never misses one.
static LIVE: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// The running children, which get any signal that ends this process.
static CHILDREN: Mutex<Vec<u32>> = Mutex::new(Vec::new());

/// A file or folder that is removed when this is dropped, or when the process is interrupted.
pub(crate) struct Temporary(PathBuf);

impl Temporary {
    /// Creates an empty file in `parent`.
    pub(crate) fn file_in(parent: &Path) -> io::Result<(Self, File)> {
        Self::create(parent, |path| File::create_new(path))
    }

    /// Creates a folder in `parent` that only this user can enter.
    pub(crate) fn folder_in(parent: &Path) -> io::Result<Self> {
        Ok(Self::create(parent, |path| DirBuilder::new().mode(0o700).create(path))?.0)
    }

    fn create<T>(parent: &Path, create: impl Fn(&Path) -> io::Result<T>) -> io::Result<(Self, T)> {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        static WATCH: Once = Once::new();
        WATCH.call_once(|| _ = watch_signals());
        let mut live = live();
        loop {
            let number = COUNT.fetch_add(1, Ordering::Relaxed);
            let path = parent.join(format!(".accolade-{}-{number}.tmp", std::process::id()));
            match create(&path) {
                Ok(created) => {
                    live.push(path.clone());
                    return Ok((Self(path), created));
                }
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                Err(error) => return Err(error),
            }
        }
    }

    pub(crate) fn path(&self) -> &Path {
        &self.0
    }

    /// Keeps it under the name `destination`, replacing in one step any file of that name.
    pub(crate) fn persist(self, destination: &Path) -> io::Result<()> {
        let mut live = live();
        fs::rename(&self.0, destination)?;
        live.retain(|path| *path != self.0);
        Ok(())
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        let mut live = live();
        if let Some(index) = live.iter().position(|path| *path == self.0) {
            remove(&live.swap_remove(index));
        }
    }
}

fn live() -> MutexGuard<'static, Vec<PathBuf>> {
    LIVE.lock().unwrap_or_else(PoisonError::into_inner)
}

fn children() -> MutexGuard<'static, Vec<u32>> {
    CHILDREN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs a command, which may be writing to a [`Temporary`], to its end.
pub(crate) fn wait_for(command: &mut Command) -> io::Result<ExitStatus> {
    let mut running = children();
    let mut child = command.spawn()?;
    running.push(child.id());
    drop(running);
    let status = child.wait();
    children().retain(|&id| id != child.id());
    status
}

fn remove(path: &Path) {
    _ = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path));
}

/// Starts a thread that cleans up after a fatal signal, and then lets the signal end the process.
fn watch_signals() -> io::Result<()> {
    let watched = [SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXFSZ];
    let mut signals = Signals::new(watched.into_iter().filter(|&signal| !is_ignored(signal)))?;
    std::thread::Builder::new().spawn(move || {
        // Once SIGXFSZ is caught, a write past the limit on file size fails as it would on a full disk.
        if let Some(signal) = signals.forever().find(|&signal| signal != SIGXFSZ) {
            // The locks are never released, so nothing new starts.
            let (children, live) = (children(), live());
            for &child in children.iter() {
                // SAFETY: `kill` touches no memory, and the id is that of our own child.
                unsafe { libc::kill(child as libc::pid_t, signal) };
            }
            live.iter().for_each(|path| remove(path));
            _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    })?;
    Ok(())
}

/// Whether whoever started the process, as `nohup` does, asked it to survive `signal`.
fn is_ignored(signal: c_int) -> bool {
    // SAFETY: all zeroes are a valid `sigaction`, and with no new action the call only fills in the old one.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}
