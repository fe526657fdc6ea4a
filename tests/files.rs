//! File tests: each `tests/cases/AREA/NAME.mlir` is run through `accolade opt` and compared with `NAME.expected`.
//!
//! - `// RUN: FLAGS` gives the flags. The expected text is standard output, then standard error, then the exit status
//!   if it is not zero. It must be the same on one thread and on eight.
//! - `// REFERENCE: TOOL [FLAGS]` adds a test that LLVM's tool prints the same with those flags. It is ignored where the
//!   tool is missing, unless `ACCOLADE_REQUIRE_LLVM=1`.
//!
//! `ACCOLADE_BLESS=1 cargo test --test files` writes the expected files anew.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Output};
use std::{env, fs};

use accolade_test_support::{Failed, Trial, needing, run_all};

fn main() -> ExitCode {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases");
    let mut trials = Vec::new();
    for path in cases_below(&root) {
        let name = path.strip_prefix(&root).unwrap().with_extension("").display().to_string();
        let case = Case::read(path);
        if let Some(reference) = case.reference.clone() {
            let (case, tool) = (case.clone(), reference[0].clone());
            trials.push(needing(&[&tool], format!("{name}::as_llvm"), move || case.check_against(&reference)));
        }
        trials.push(Trial::test(name, move || case.check()));
    }
    run_all(trials)
}

fn cases_below(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let paths = paths.into_iter().flat_map(|path| if path.is_dir() { cases_below(&path) } else { vec![path] });
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "mlir")).collect()
}

#[derive(Clone)]
struct Case {
    path: PathBuf,
    flags: Option<Vec<String>>,
    reference: Option<Vec<String>>,
}

impl Case {
    fn read(path: PathBuf) -> Self {
        let text = String::from_utf8_lossy(&fs::read(&path).unwrap()).into_owned();
        let words_after = |label| text.lines().find_map(|line| shlex::split(line.strip_prefix(label)?));
        Self { path, flags: words_after("// RUN:"), reference: words_after("// REFERENCE:") }
    }

    fn check(&self) -> Result<(), Failed> {
        let actual = transcript(&self.run_ours("-j1")?);
        compare(&actual, &transcript(&self.run_ours("-j8")?), "the output on 8 threads differs from that on 1")?;
        let expected = self.path.with_extension("expected");
        if env::var_os("ACCOLADE_BLESS").is_some_and(|value| value == "1") {
            return Ok(fs::write(expected, actual)?);
        }
        let expected = fs::read_to_string(expected).unwrap_or_default();
        compare(&expected, &actual, "the output has changed; if it should, run with ACCOLADE_BLESS=1")
    }

    fn check_against(&self, reference: &[String]) -> Result<(), Failed> {
        let theirs = self.run(Command::new(&reference[0]).args(&reference[1..]))?;
        if !theirs.status.success() {
            return Err(format!("{} refuses the case:\n{}", reference[0], transcript(&theirs)).into());
        }
        let ours = self.run_ours("-j1")?;
        let (theirs, ours) = (String::from_utf8_lossy(&theirs.stdout), String::from_utf8_lossy(&ours.stdout));
        compare(&theirs, &ours, &format!("the output differs from {}'s", reference[0]))
    }

    fn run_ours(&self, threads: &str) -> Result<Output, Failed> {
        let output = self.run(Command::new(env!("CARGO_BIN_EXE_accolade")).args(["opt", threads]))?;
        match output.status.code() {
            Some(0 | 1) => Ok(output),
            _ => Err(format!("accolade crashed or refused the flags:\n{}", transcript(&output)).into()),
        }
    }

    /// Runs in the case's folder, so that diagnostics and locations do not depend on where the checkout is.
    fn run(&self, command: &mut Command) -> Result<Output, Failed> {
        let flags = self.flags.as_ref().ok_or("the case has no `// RUN:` line")?;
        Ok(command.args(flags).arg(self.path.file_name().unwrap()).current_dir(self.path.parent().unwrap()).output()?)
    }
}

fn transcript(output: &Output) -> String {
    let status = if output.status.success() { String::new() } else { format!("{}\n", output.status) };
    format!("{}{}{status}", String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr))
}

fn compare(expected: &str, actual: &str, complaint: &str) -> Result<(), Failed> {
    if expected == actual {
        return Ok(());
    }
    let difference = similar::TextDiff::from_lines(expected, actual);
    Err(format!("{complaint}\n{}", difference.unified_diff().header("expected", "actual")).into())
}
