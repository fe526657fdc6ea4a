//! A folder of sources in which shell commands run, with our executables on the `PATH` and the stand-in for
//! NVIDIA's driver.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use accolade_test_support::standin_folder;
use tempfile::TempDir;

pub(crate) struct Project(TempDir);

impl Project {
    pub(crate) fn new(files: &[(&str, &str)]) -> Project {
        let folder = TempDir::new().unwrap();
        files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
        Project(folder)
    }

    /// Runs a script that must exit with `status`, and returns all that it printed.
    #[track_caller]
    pub(crate) fn exits(&self, status: i32, script: &str) -> String {
        let executables = Path::new(env!("CARGO_BIN_EXE_accolade")).parent().unwrap();
        let inherited = env::var("LD_LIBRARY_PATH").map_or(String::new(), |path| format!(":{path}"));
        let library_path = format!("{}{inherited}", standin_folder().display());
        let output = Command::new("sh")
            .args(["-ec", &format!("exec 2>&1\n{script}")])
            .current_dir(self.0.path())
            .env("PATH", format!("{}:{}", executables.display(), env::var("PATH").unwrap()))
            .env("ACCOLADE_CACHE", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"))
            .env("LD_LIBRARY_PATH", library_path)
            .env("ACC_NUM_CORES", "3")
            .env("ACCOLADE_TEAM_WORK", "0")
            .env("OMP_WAIT_POLICY", "passive")
            .output()
            .unwrap();
        let text = String::from_utf8_lossy(&output.stdout).into_owned();
        assert_eq!(output.status.code(), Some(status), "`{script}` printed:\n{text}");
        text
    }

    /// Runs a script that must exit with `status` and print each of `parts`.
    #[track_caller]
    pub(crate) fn prints(&self, status: i32, script: &str, parts: &[&str]) {
        let text = self.exits(status, script);
        for part in parts {
            assert!(text.contains(part), "`{script}` did not print `{part}`:\n{text}");
        }
    }

    /// Runs a script that must succeed and print only `ok`.
    #[track_caller]
    pub(crate) fn is_ok(&self, script: &str) {
        assert_eq!(self.exits(0, script).trim(), "ok", "`{script}`");
    }
}
