//! Timing whole commands on a folder of inputs.

use std::fs;
use std::process::Command;
use std::time::Instant;

use accolade_test_support::stdout_of;
use tempfile::TempDir;

const ROUNDS: usize = 9;

/// The cost of one run.
#[derive(Clone, Copy)]
pub(crate) struct Cost {
    pub seconds: f64,
    /// The peak of the largest process.
    pub megabytes: f64,
}

/// MLIR files in a temporary folder.
pub(crate) struct Inputs {
    folder: TempDir,
    pub files: usize,
    pub megabytes: f64,
}

impl Inputs {
    pub(crate) fn new(texts: impl IntoIterator<Item = String>) -> Self {
        let mut inputs = Self { folder: tempfile::tempdir().expect("a temporary folder"), files: 0, megabytes: 0.0 };
        for text in texts {
            fs::write(inputs.folder.path().join(format!("{}.mlir", inputs.files)), &text).expect("room for the inputs");
            inputs.files += 1;
            inputs.megabytes += text.len() as f64 / 1e6;
        }
        inputs
    }

    /// Runs a shell command that writes into an empty folder `out`.
    pub(crate) fn run(&self, command: &str) -> Cost {
        let (out, report) = (self.folder.path().join("out"), self.folder.path().join("peak"));
        _ = fs::remove_dir_all(&out);
        fs::create_dir(&out).expect("a folder for the output");
        let mut timed = Command::new("time");
        timed.args(["-f", "%M", "-o", "peak", "sh", "-c", command]).current_dir(&self.folder);
        let start = Instant::now();
        stdout_of(&mut timed, "").expect("the command runs under GNU time");
        let seconds = start.elapsed().as_secs_f64();
        let kibibytes: f64 =
            fs::read_to_string(report).ok().and_then(|text| text.trim().parse().ok()).expect("a report");
        Cost { seconds, megabytes: kibibytes * 1024.0 / 1e6 }
    }

    /// What the last run wrote for the input of this number.
    pub(crate) fn output(&self, number: usize) -> Vec<u8> {
        fs::read(self.folder.path().join(format!("out/{number}.mlir"))).expect("an output for each input")
    }
}

/// The command that runs `accolade opt` with `flags` on all inputs.
pub(crate) fn accolade(flags: &str) -> String {
    format!("exec '{}' opt {flags} --out-dir out *.mlir", env!("CARGO_BIN_EXE_accolade"))
}

/// The median cost of each job. The jobs take turns, so that a noisy machine slows them alike.
pub(crate) fn medians<const N: usize>(jobs: [(&Inputs, &str); N]) -> [Cost; N] {
    let rounds: Vec<_> = (0..ROUNDS).map(|_| jobs.map(|(inputs, command)| inputs.run(command))).collect();
    let median = |of: &dyn Fn(&[Cost; N]) -> f64| {
        let mut values: Vec<_> = rounds.iter().map(of).collect();
        values.sort_by(f64::total_cmp);
        values[ROUNDS / 2]
    };
    std::array::from_fn(|job| Cost {
        seconds: median(&|round| round[job].seconds),
        megabytes: median(&|round| round[job].megabytes),
    })
}
