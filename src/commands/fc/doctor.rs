//! `accolade doctor`: which tools were found, and what is missing.

use std::ffi::OsString;
use std::fs;
use std::io::{self, Write};
use std::process::{Command, ExitCode};

use super::link;
use super::options::{Mode, Options, option_of};
use crate::sys::toolchain::{self, Error, INSTALL_HINT, Result, Toolchain, gpu};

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
    let mut report = |subject: &str, outcome: Result<String>| is_healthy &= show(subject, outcome, "missing");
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
                report(mode.name(), probe(&toolchain, mode, true));
            }
            is_healthy &= report_gpus(&toolchain);
        }
    }
    if is_healthy { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// Prints a line, and says whether all is well.
fn show(subject: &str, outcome: Result<String>, failure: &str) -> bool {
    let is_ok = outcome.is_ok();
    let (verdict, detail) = outcome.map_or_else(|error| (failure, error.to_string()), |detail| ("ok", detail));
    let _ = writeln!(io::stdout(), "{verdict:8}{subject:10}{detail}");
    is_ok
}

/// Only `--acc=gpu` needs any of this, so the only fault is that a program fails with what is there.
fn report_gpus(toolchain: &Toolchain) -> bool {
    let tools = gpu::TOOLS.iter().map(|name| Ok(gpu::find_tool(toolchain, name)?.display().to_string()));
    let has_tools = show("llvm", tools.collect::<Result<Vec<_>>>().map(|paths| paths.join(", ")), "absent");
    let has_math = show("math", gpu::MathLibrary::find().map(|library| library.to_string()), "absent");
    let gpus = accolade_runtime::gpus();
    let driver = gpus.as_ref().map(|gpus| gpus.first().map(|gpu| gpu.driver.clone()).unwrap_or_default());
    let has_gpu = show("driver", driver.map_err(|&reason| Error::Message(reason.to_owned())), "absent");
    for (number, gpu) in gpus.iter().flatten().enumerate() {
        let ((major, minor), mebibytes) = (gpu.capability, gpu.memory >> 20);
        show(&format!("device {number}"), Ok(format!("{}, cc{major}{minor}, {mebibytes} MiB", gpu.name)), "");
    }
    !(has_tools && has_math) || show(Mode::Gpu.name(), probe(toolchain, Mode::Gpu, has_gpu), "missing")
}

fn find_openmp(toolchain: &Toolchain) -> Result<String> {
    let plan = toolchain.plan(&[OsString::from("-lm")])?;
    let library = plan.jobs.last().and_then(link::openmp_library);
    let missing = || Error::Message(format!("every mode but serial needs it; {INSTALL_HINT}"));
    library.map(|path| path.display().to_string()).ok_or_else(missing)
}

fn probe(toolchain: &Toolchain, mode: Mode, can_run: bool) -> Result<String> {
    let (source, program) = (toolchain.scratch.path().join("probe.f90"), toolchain.scratch.path().join("probe"));
    fs::write(&source, PROBE).map_err(Error::io("write", &source))?;
    let arguments = [option_of(mode).into(), source.into(), "-o".into(), program.clone().into()];
    super::build(&Options::parse(&arguments).map_err(Error::Message)?, toolchain)?;
    if !can_run {
        return Ok("a test program builds; there is no GPU to run it on".to_owned());
    }
    toolchain::run(&mut Command::new(program)).map(|()| "a test program builds and runs".to_owned())
}
