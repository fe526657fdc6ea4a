//! What lowered code asks about its team of threads. [`crate::abi::function`] describes each.

use std::cell::Cell;
use std::sync::OnceLock;

use crate::process;

/// Starting and joining a team takes one or two microseconds, in which one thread does about this much.
const LEAST_WORK: i64 = 16_000;

thread_local! {
    /// The dimension that this thread's team lies along, or zero; the thread's number; and the size of the team.
    static GANG: Cell<[i32; 3]> = const { Cell::new([0, 0, 1]) };
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_team_size(work: i64) -> i32 {
    static LEAST: OnceLock<i64> = OnceLock::new();
    let chosen = || std::env::var("ACCOLADE_TEAM_WORK").ok()?.parse().ok();
    let is_little = work < *LEAST.get_or_init(|| chosen().unwrap_or(LEAST_WORK));
    if is_little || process::is_sanitizing() { 1 } else { process::settings().threads }
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_join(dimension: i32, part: i32, parts: i32) {
    GANG.set([dimension, part, parts]);
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_part(dimension: i32) -> i32 {
    let [own, part, _] = GANG.get();
    if own == dimension { part } else { 0 }
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_parts(dimension: i32) -> i32 {
    let [own, _, parts] = GANG.get();
    if own == dimension { parts } else { 1 }
}
