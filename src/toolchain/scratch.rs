//! Temporary folders and child processes, neither of which outlives an interrupted command.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};
use std::time::Duration;
use std::{env, fs, thread};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use tempfile::TempDir;

use super::{Error, Result};

/// What a signal must clean up.
struct Live {
    folders: Vec<PathBuf>,
    children: Vec<u32>,
}

fn live() -> MutexGuard<'static, Live> {
    static LIVE: Mutex<Live> = Mutex::new(Live { folders: Vec::new(), children: Vec::new() });
    LIVE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A folder that is removed when it is dropped, or when a signal ends the process.
pub(crate) struct Scratch(TempDir);

impl Scratch {
    pub(crate) fn new() -> Result<Scratch> {
        Scratch::within(&env::temp_dir())
    }

    pub(super) fn within(parent: &Path) -> Result<Scratch> {
        static WATCH: Once = Once::new();
        WATCH.call_once(watch_signals);
        let mut live = live();
        let folder = TempDir::with_prefix_in("accolade-", parent).map_err(Error::io("make a folder in", parent))?;
        live.folders.push(folder.path().to_owned());
        Ok(Scratch(folder))
    }

    pub(crate) fn path(&self) -> &Path {
        self.0.path()
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        live().folders.retain(|folder| folder != self.0.path());
    }
}

/// Runs a command to its end. It is an [`Error::Tool`] if the command fails.
pub(crate) fn run(command: &mut Command) -> Result<()> {
    let program = PathBuf::from(command.get_program());
    let status = wait_for(command).map_err(Error::io("run", &program))?;
    if status.success() { Ok(()) } else { Err(Error::Tool(status)) }
}

fn wait_for(command: &mut Command) -> std::io::Result<ExitStatus> {
    let mut registry = live();
    let mut child = command.spawn()?;
    registry.children.push(child.id());
    drop(registry);
    let status = child.wait();
    live().children.retain(|&id| id != child.id());
    status
}

fn watch_signals() {
    let Ok(mut signals) = Signals::new([SIGINT, SIGTERM, SIGHUP].into_iter().filter(|&signal| !is_ignored(signal)))
    else {
        return;
    };
    thread::spawn(move || {
        let Some(signal) = signals.forever().next() else { return };
        // The lock is never released, so nothing new starts.
        let live = live();
        for &child in &live.children {
            // SAFETY: `kill` touches no memory, and the id is that of our own child.
            unsafe { libc::kill(child as libc::pid_t, signal) };
        }
        // A dying child may still be making a file.
        for folder in &live.folders {
            if fs::remove_dir_all(folder).is_err() {
                thread::sleep(Duration::from_millis(100));
                let _ = fs::remove_dir_all(folder);
            }
        }
        let _ = signal_hook::low_level::emulate_default_handler(signal);
    });
}

/// Whether our parent, `nohup` for one, has asked that a signal be ignored.
fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with a null action the call only reads the current one into it.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}
