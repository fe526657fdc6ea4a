//! `accolade check` and `accolade explain`, on Fortran sources.

mod agreement;
mod cases;
mod command;
mod coverage;
mod explain;
mod mutation;
mod sanitizer;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use accolade_test_support::{Failed, Outcome, Trial, needing, output_of, run_all};
use tempfile::TempDir;

fn main() -> ExitCode {
    run_all(
        [
            agreement::trials(),
            cases::trials(),
            command::trials(),
            coverage::trials(),
            explain::trials(),
            sanitizer::trials(),
            vec![mutation::trial()],
        ]
        .into_iter()
        .flatten()
        .collect(),
    )
}

fn with_flang(name: impl Into<String>, test: impl FnOnce() -> Outcome + Send + 'static) -> Trial {
    needing(&["flang-22"], name, test)
}

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The Fortran files in a folder of the repository, in the order of their names.
fn sources_in(folder: &str) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        fs::read_dir(repository().join(folder)).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "f90"));
    paths.sort();
    paths
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap().to_string_lossy().into_owned()
}

/// A temporary folder to run `accolade` in.
struct Project(TempDir);

struct Run {
    status: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Project {
    fn with(files: &[(&str, &str)]) -> Result<Self, Failed> {
        let folder = tempfile::tempdir()?;
        for (name, text) in files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap())?;
            fs::write(path, text)?;
        }
        Ok(Self(folder))
    }

    fn run(&self, arguments: &[&str]) -> Result<Run, Failed> {
        self.run_with(arguments, &[])
    }

    fn run_with(&self, arguments: &[&str], environment: &[(&str, &Path)]) -> Result<Run, Failed> {
        let mut command = Command::new(env!("CARGO_BIN_EXE_accolade"));
        let output = output_of(command.args(arguments).envs(environment.iter().copied()).current_dir(&self.0), "")?;
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Ok(Run { status: output.status.code(), stdout, stderr })
    }
}
