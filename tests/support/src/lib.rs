//! What the test suites share: tests that need outside tools, and running those tools.
//!
//! A suite with such tests sets `harness = false`, builds its list with [`needing`], and hands it to [`run_all`].

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, ExitCode, Output, Stdio};

pub use libtest_mimic::{Failed, Trial};

/// The result of a test.
pub type Outcome = Result<(), Failed>;

/// Whether `tool` is on the `PATH`, or is the absolute path of a file, such as a library.
pub fn is_installed(tool: &str) -> bool {
    std::env::var_os("PATH").is_some_and(|path| std::env::split_paths(&path).any(|folder| folder.join(tool).is_file()))
}

/// A test that shows as ignored when one of `tools` is missing, or fails then if `ACCOLADE_REQUIRE_LLVM` is `1`.
pub fn needing(tools: &[&str], name: impl Into<String>, test: impl FnOnce() -> Outcome + Send + 'static) -> Trial {
    let Some(missing) = tools.iter().find(|tool| !is_installed(tool)) else { return Trial::test(name, test) };
    let problem = format!("`{missing}` is not installed");
    let is_required = std::env::var_os("ACCOLADE_REQUIRE_LLVM").is_some_and(|value| value == "1");
    Trial::test(name, move || Err(problem.into())).with_ignored_flag(!is_required)
}

/// A folder for `LD_LIBRARY_PATH` in which the stand-in is `libcuda.so.1`. The test's package must have
/// `accolade-standin` among its `dev-dependencies`, so that Cargo has built it beside the test.
pub fn standin_folder() -> PathBuf {
    let test = std::env::current_exe().expect("the test has a path");
    let (library, folder) = (test.with_file_name("libcuda.so"), test.with_file_name("standin"));
    assert!(library.is_file(), "{} has not been built", library.display());
    std::fs::create_dir_all(&folder).expect("the target folder can be written");
    // Another test may have made the link.
    _ = std::os::unix::fs::symlink("../libcuda.so", folder.join("libcuda.so.1"));
    folder
}

/// Runs the tests that the command line selects.
pub fn run_all(trials: Vec<Trial>) -> ExitCode {
    libtest_mimic::run(&libtest_mimic::Arguments::from_args(), trials).exit_code()
}

/// Runs `command` to its end with `input` on its standard input, whatever its status.
pub fn output_of(command: &mut Command, input: impl AsRef<[u8]>) -> Result<Output, Failed> {
    let spawned = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child = spawned.map_err(|error| format!("{command:?}: {error}"))?;
    let (stdin, input) = (child.stdin.take(), input.as_ref());
    std::thread::scope(|scope| {
        // A command may rightly end without reading all of its input.
        scope.spawn(move || stdin.map(|mut stdin| stdin.write_all(input)));
        Ok(child.wait_with_output()?)
    })
}

/// The standard output of `command`, which must succeed, given `input`.
pub fn stdout_of(command: &mut Command, input: impl AsRef<[u8]>) -> Result<String, Failed> {
    let Output { status, stdout, stderr } = output_of(command, input)?;
    let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    if status.success() { Ok(stdout) } else { Err(format!("{command:?}: {status}\n{stdout}{stderr}").into()) }
}
