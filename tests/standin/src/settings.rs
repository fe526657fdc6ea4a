//! What the environment asks of the stand-in.

use std::env;
use std::str::FromStr;

pub(crate) struct Settings {
    pub(crate) devices: usize,
    /// The bytes of each device's memory.
    pub(crate) memory: usize,
    pub(crate) seed: u64,
    pub(crate) finds_races: bool,
    pub(crate) counts: bool,
}

impl Settings {
    pub(crate) fn from_environment() -> Result<Settings, String> {
        let installed = number("STANDIN_DEVICES", 1)?;
        // The list ends at its first entry that names no device.
        let is_device = |entry: &&str| entry.trim().parse().is_ok_and(|index: usize| index < installed);
        let visible = env::var("CUDA_VISIBLE_DEVICES").map(|list| list.split(',').take_while(is_device).count());
        Ok(Settings {
            devices: visible.unwrap_or(installed),
            memory: number("STANDIN_MIB", 4096_usize)?.saturating_mul(1 << 20),
            seed: number("STANDIN_SEED", 0)?,
            finds_races: number("STANDIN_RACES", 0)? != 0,
            counts: number("STANDIN_COUNTS", 0)? != 0,
        })
    }
}

fn number<T: FromStr>(name: &str, default: T) -> Result<T, String> {
    env::var(name).map_or(Ok(default), |text| text.parse().map_err(|_| format!("{name}={text} is not a number")))
}

/// The source of every order that the hardware does not promise: SplitMix64.
pub(crate) struct Random(pub(crate) u64);

impl Random {
    pub(crate) fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ (mixed >> 31)
    }

    pub(crate) fn below(&mut self, end: usize) -> usize {
        (self.next() % end as u64) as usize
    }

    /// The numbers below `end`, each once.
    pub(crate) fn order(&mut self, end: u64) -> impl Iterator<Item = u64> + use<> {
        let start = self.next() % end.max(1);
        let mut step = self.next() % end.max(1) + 1;
        while greatest_common_divisor(step, end.max(1)) != 1 {
            step += 1;
        }
        std::iter::successors(Some(start), move |index| Some((index + step) % end.max(1))).take(end as usize)
    }
}

fn greatest_common_divisor(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}
