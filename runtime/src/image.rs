//! The device code that the program's constructors have registered, and the globals that it refers to.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::process::lock;
use crate::site::Text;

static IMAGES: Mutex<Vec<Text>> = Mutex::new(Vec::new());
static GLOBALS: Mutex<Vec<(Text, usize)>> = Mutex::new(Vec::new());
static GLOBAL_COUNT: AtomicU64 = AtomicU64::new(0);

pub(crate) fn add_image(image: Text) {
    lock(&IMAGES).push(image);
}

pub(crate) fn images() -> Vec<Text> {
    lock(&IMAGES).clone()
}

/// Every object that uses a variable may announce it.
pub(crate) fn add_global(symbol: Text, host: usize) {
    let mut globals = lock(&GLOBALS);
    if !globals.iter().any(|&(known, at)| at == host && known.as_str() == symbol.as_str()) {
        globals.push((symbol, host));
        GLOBAL_COUNT.fetch_add(1, Relaxed);
    }
}

/// Each symbol, with the host variable whose device address it holds.
pub(crate) fn globals() -> Vec<(Text, usize)> {
    lock(&GLOBALS).clone()
}

pub(crate) fn global_count() -> u64 {
    GLOBAL_COUNT.load(Relaxed)
}
