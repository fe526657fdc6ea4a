//! `--mlir-timing`: where the time of a run went.

use std::fmt;
use std::sync::Mutex;
use std::time::Duration;

/// The wall time of each phase, summed over all inputs.
#[derive(Default)]
pub(super) struct Timing(Mutex<Vec<(String, Duration)>>);

impl Timing {
    /// Adds `time` to `phase`.
    pub(super) fn record(&self, phase: &str, time: Duration) {
        let mut phases = self.0.lock().expect("nothing panics under this lock");
        match phases.iter_mut().find(|(name, _)| name == phase) {
            Some((_, total)) => *total += time,
            None => phases.push((phase.into(), time)),
        }
    }
}

/// The table that `mlir-opt` prints, for the scripts that read it.
impl fmt::Display for Timing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let phases = self.0.lock().expect("nothing panics under this lock");
        let total: Duration = phases.iter().map(|(_, time)| *time).sum();
        let rule = format!("==={}===", "-".repeat(73));
        writeln!(f, "{rule}\n{:25}... Execution time report ...\n{rule}", "")?;
        writeln!(f, "  Total Execution Time: {:.4} seconds\n\n  ----Wall Time----  ----Name----", total.as_secs_f64())?;
        for (name, time) in phases.iter().map(|(name, time)| (name.as_str(), *time)).chain([("Total", total)]) {
            let share = 100.0 * time.div_duration_f64(total.max(Duration::from_nanos(1)));
            writeln!(f, "{:10.4} ({share:5.1}%)  {name}", time.as_secs_f64())?;
        }
        Ok(())
    }
}
