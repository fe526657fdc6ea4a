//! `accolade fc` and `accolade run`: flang's driver, with our lowering between its front end and its back end.

mod compile;
mod contents;
mod dependencies;
mod device;
mod doctor;
mod foreign;
mod jobs;
mod link;
mod lower;
mod options;
mod outputs;
mod triage;

use std::ffi::OsString;
use std::io::{self, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitCode};

pub(crate) use doctor::doctor;
use jobs::Runner;
pub(crate) use options::Options;

use crate::sys::toolchain::{self, Error, Job, Result, Toolchain};

/// Meson tells this flang from the classic one by the words `flang LLVM compiler` in the help.
pub(crate) const FC_EXAMPLES: &str = "\
Examples:
  accolade fc -O2 solver.f90 -o solver
  accolade fc --acc=multicore -g -c grid.f90
  make FC=accolade-fc
  cmake -DCMAKE_Fortran_COMPILER=accolade-fc ..
  OMPI_FC=accolade-fc mpifort -O2 main.f90

The options of gfortran and nvfortran are translated. Every other one goes to the flang LLVM compiler;
`flang-22 --help` lists them.";

pub(crate) const RUN_EXAMPLES: &str = "\
Examples:
  accolade run -O2 saxpy.f90
  accolade run --sanitize grid.f90 main.f90 -- input.txt

Arguments after `--` go to the program, and every other option to flang. The exit status is the program's.";

const WRONG_USAGE: u8 = 2;

/// `accolade fc`.
pub(crate) fn fc(arguments: &[OsString]) -> ExitCode {
    with_options(arguments, |options, toolchain| build(&options, toolchain).map(|()| ExitCode::SUCCESS))
}

/// `accolade run`.
pub(crate) fn run(arguments: &[OsString]) -> ExitCode {
    let mut halves = arguments.splitn(2, |argument| argument == "--");
    with_options(halves.next().unwrap_or_default(), |mut options, toolchain| {
        let program = toolchain.scratch.path().join("program");
        let names_module_folder =
            |option: &OsString| option.as_encoded_bytes().starts_with(b"-J") || option == "-module-dir";
        if !options.flang.iter().any(names_module_folder) {
            // flang looks in the folder of `-J` only after those of `-I`, which may hold older modules.
            let modules = toolchain.scratch.path();
            options.flang.splice(..0, ["-J".into(), modules.into(), "-I".into(), modules.into()]);
            // With only objects to link, flang would warn that these options are unused.
            options.flang.push("-Qunused-arguments".into());
        }
        options.flang.extend(["-o".into(), program.clone().into()]);
        build(&options, toolchain)?;
        match toolchain::run(Command::new(program).args(halves.next().unwrap_or_default())) {
            Err(Error::Tool(status)) => {
                let signal = status.signal().inspect(|_| say(format!("accolade: the program ended with {status}\n")));
                Ok(ExitCode::from(status.code().or(signal.map(|number| 128 + number)).unwrap_or(1) as u8))
            }
            other => other.map(|()| ExitCode::SUCCESS),
        }
    })
}

fn with_options(arguments: &[OsString], command: impl FnOnce(Options, &Toolchain) -> Result<ExitCode>) -> ExitCode {
    match Options::parse(arguments) {
        Ok(options) => {
            Toolchain::find().and_then(|tools| command(options, &tools)).unwrap_or_else(|error| error.report())
        }
        Err(message) => {
            Error::Message(message).report();
            ExitCode::from(WRONG_USAGE)
        }
    }
}

fn build(options: &Options, toolchain: &Toolchain) -> Result<()> {
    let is_given = |option: &str| options.flang.iter().any(|argument| argument == option);
    let plan = toolchain.plan(&options.flang)?;
    if plan.jobs.is_empty() || is_given("-###") {
        toolchain::run(&mut toolchain.command(toolchain.flang.path(), &options.flang)?)?;
        if is_given("--version") {
            // Last, because build systems know the compiler by flang's first line.
            let _ = writeln!(io::stdout(), "OpenACC: accolade {}", env!("CARGO_PKG_VERSION"));
        }
        return Ok(());
    }
    let runner = Runner { verbose: is_given("-v") };
    if runner.verbose {
        say(&plan.banner);
    }
    say(&plan.messages);
    if !options.unchecked.is_empty() && !is_given("-w") && plan.jobs.iter().any(Job::is_fortran) {
        say(format!(
            "accolade: warning: flang has nothing like `{}`; going on without\n",
            options.unchecked.join("`, `")
        ));
    }
    if let Some(option) =
        options.overruled.as_ref().filter(|_| !is_given("-w") && plan.jobs.iter().any(Job::is_fortran))
    {
        say(format!(
            "accolade: warning: `{option}` asks for a GPU, but the other options need managed memory, so this builds \
             for the host's cores\n  `--acc=gpu` builds for the GPU with separate memory, and `--acc=multicore` silences this\n"
        ));
    }
    outputs::refuse_overwriting(&plan.jobs, |job| options.dependencies.file(job, toolchain))?;
    jobs::run_all(plan.jobs, options, toolchain, runner)
}

/// Writes to standard error, which may be closed.
fn say(text: impl AsRef<[u8]>) {
    let _ = io::stderr().write_all(text.as_ref());
}
