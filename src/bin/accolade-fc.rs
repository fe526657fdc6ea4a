//! `accolade fc` under a name of its own, for `FC=`. It hands over to `accolade`, so the compiler is linked only once.

use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};

fn main() -> ExitCode {
    let beside = std::env::current_exe().map(|own| own.with_file_name("accolade"));
    let accolade = beside.ok().filter(|path| path.is_file()).unwrap_or_else(|| "accolade".into());
    let error = Command::new(accolade).arg("fc").args(std::env::args_os().skip(1)).exec();
    eprintln!("accolade-fc: error: cannot run `accolade`, which must be in the same folder or on the PATH: {error}");
    ExitCode::FAILURE
}
