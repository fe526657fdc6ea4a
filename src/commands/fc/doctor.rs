//! `accolade doctor`: which tools were found, and what is missing.

use std::ffi::OsString;
use std::fs;
use std::io::{self, Write};
use std::process::{Command, ExitCode};

use super::link;
use super::options::{Mode, Options, option_of};
use crate::sys::toolchain::{self, Error, INSTALL_HINT, Result, Toolchain};

const PROBE: &str = "\
integer :: total = 0, i
!$acc parallel loop reduction(+:total)
do i = 1, 100
  total = total + i
end do
if (total /= 5050) error stop
end
";

pub(crate) fn doctor() -> ExitCode {
    let mut is_healthy = true;
    let mut report = |subject: &str, outcome: Result<String>| {
        is_healthy &= outcome.is_ok();
        let (verdict, detail) = outcome.map_or_else(|error| ("missing", error.to_string()), |detail| ("ok", detail));
        let _ = writeln!(io::stdout(), "{verdict:8}{subject:10}{detail}");
    };
    report("accolade", Ok(format!("{}; `opt` needs nothing else", env!("CARGO_PKG_VERSION"))));
    match Toolchain::find() {
        Err(error) => report("flang", Err(error)),
        Ok(toolchain) => {
            let version = toolchain.flang.version().ok_or_else(|| Error::Message("it does not run".to_owned()));
            report("flang", version.map(|version| format!("{version} at {}", toolchain.flang.path().display())));
            let unkept = |reason| format!("none, so each run unpacks the runtime anew: {reason}");
            report("cache", Ok(toolchain.cache.home.as_ref().map_or_else(unkept, |home| home.display().to_string())));
            report("runtime", Ok(toolchain.support.library_folder().display().to_string()));
            report("headers", Ok(toolchain.support.include_folder().display().to_string()));
            report("cmake", Ok(toolchain.support.cmake_file().display().to_string()));
            report("libomp", find_openmp(&toolchain));
            for mode in [Mode::Serial, Mode::Multicore, Mode::Discrete] {
                report(mode.name(), probe(&toolchain, mode).map(|()| "a test program builds and runs".to_owned()));
            }
        }
    }
    if is_healthy { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn find_openmp(toolchain: &Toolchain) -> Result<String> {
    let plan = toolchain.plan(&[OsString::from("-lm")])?;
    let library = plan.jobs.last().and_then(link::openmp_library);
    let missing = || Error::Message(format!("every mode but serial needs it; {INSTALL_HINT}"));
    library.map(|path| path.display().to_string()).ok_or_else(missing)
}

fn probe(toolchain: &Toolchain, mode: Mode) -> Result<()> {
    let (source, program) = (toolchain.scratch.path().join("probe.f90"), toolchain.scratch.path().join("probe"));
    fs::write(&source, PROBE).map_err(Error::io("write", &source))?;
    let arguments = [option_of(mode).into(), source.into(), "-o".into(), program.clone().into()];
    super::build(&Options::parse(&arguments).map_err(Error::Message)?, toolchain)?;
    toolchain::run(&mut Command::new(program))
}
