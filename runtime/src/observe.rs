//! `ACCOLADE_TRACE` and `ACCOLADE_PROFILE`: what moved and what ran, by source line.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::data::Side;
use crate::finding::log;
use crate::process::{lock, settings};
use crate::queue::Queue;
use crate::site::{Mention, Site, file_and_line};

#[derive(Default)]
struct Totals {
    launches: u64,
    time: Duration,
    uploaded: usize,
    downloaded: usize,
}

/// By file and line. The name is owned, since a library may be unloaded before the profile is printed.
static PROFILE: Mutex<BTreeMap<(String, u32), Totals>> = Mutex::new(BTreeMap::new());

/// Times a transfer or a launch, if a profile is wanted.
pub(crate) struct Stopwatch(Option<Instant>);

impl Stopwatch {
    pub(crate) fn transfer(variable: Mention, to: Side, len: usize, queue: Queue) -> Stopwatch {
        let verb = if to == Side::Device { "upload" } else { "download" };
        Stopwatch::start(variable.site, queue, || format!("{verb} `{}`, {len} bytes", variable.name))
    }

    pub(crate) fn launch(site: Site, queue: Queue) -> Stopwatch {
        Stopwatch::start(site, queue, || "launch".to_owned())
    }

    fn start(site: Site, queue: Queue, event: impl FnOnce() -> String) -> Stopwatch {
        match queue {
            _ if !settings().trace => {}
            Queue::Sync => log(format_args!("accolade: {site}: {}", event())),
            Queue::Async(number) => log(format_args!("accolade: {site}: {}, queue {number}", event())),
        }
        Stopwatch(settings().profile.then(Instant::now))
    }

    pub(crate) fn is_running(&self) -> bool {
        self.0.is_some()
    }

    pub(crate) fn transferred(self, site: Site, to: Side, len: usize) {
        self.stop(site, |totals| match to {
            Side::Device => totals.uploaded += len,
            Side::Host => totals.downloaded += len,
        });
    }

    pub(crate) fn landed(self, site: Site) {
        self.stop(site, |totals| totals.launches += 1);
    }

    fn stop(self, site: Site, count: impl FnOnce(&mut Totals)) {
        let Some(elapsed) = self.0.map(|start| start.elapsed()) else { return };
        let (file, line) = file_and_line(site);
        let mut profile = lock(&PROFILE);
        let totals = profile.entry((file.to_owned(), line)).or_default();
        totals.time += elapsed;
        count(totals);
    }
}

/// Prints the profile, the slowest line first.
pub(crate) fn print_profile() {
    let mut rows: Vec<_> = std::mem::take(&mut *lock(&PROFILE)).into_iter().collect();
    rows.sort_by_key(|(_, totals)| std::cmp::Reverse(totals.time));
    let mut text = "accolade: profile\n     seconds   launches  bytes to device    bytes to host  line".to_owned();
    for ((file, line), Totals { launches, time, uploaded, downloaded }) in rows {
        let seconds = time.as_secs_f64();
        let _ = write!(text, "\n{seconds:12.6} {launches:10} {uploaded:16} {downloaded:16}  {file}:{line}");
    }
    log(text);
}
