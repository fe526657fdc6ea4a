//! Finding flang, and using its front end and back end.

mod cache;
pub(crate) mod gpu;
mod job;
mod mpi;
pub(crate) mod options;
pub(crate) mod response;
mod support;

use std::ffi::OsString;
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, ExitStatus};
use std::time::SystemTime;
use std::{env, fmt, fs, io};

use cache::Cache;
pub(crate) use job::{Job, Plan};
pub(crate) use mpi::is_gfortran_module;
pub(crate) use support::Support;

use crate::report;
use crate::sys::temporary::{self, Temporary};

/// The release of LLVM whose MLIR we read and write.
const LLVM_VERSION: &str = "22";
pub(crate) const INSTALL_HINT: &str = "on Debian and Ubuntu, `apt install flang-22 libomp-22-dev`";
const OVERRIDE: &str = "ACCOLADE_FLANG";
const NAMES: [&str; 4] = ["flang-22", "flang", "flang-new", "/usr/lib/llvm-22/bin/flang"];

#[derive(Debug)]
pub(crate) enum Error {
    /// Something that the user has yet to be told.
    Message(String),
    /// A tool failed, and has said why.
    Tool(ExitStatus),
    /// Our own diagnostics have been printed.
    Reported,
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// For `map_err`: says what could not be done to which file.
    pub(crate) fn io(action: &str, path: &Path) -> impl FnOnce(io::Error) -> Error {
        move |error| Error::Message(format!("cannot {action} `{}`: {error}", path.display()))
    }

    /// Tells the user, unless a tool has, and gives the exit status.
    pub(crate) fn report(&self) -> ExitCode {
        if !matches!(self, Error::Tool(status) if status.code().is_some()) && !matches!(self, Error::Reported) {
            report::print_error(self);
        }
        ExitCode::FAILURE
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::Message(message) => f.write_str(message),
            Error::Tool(status) => write!(f, "flang failed ({status})"),
            Error::Reported => f.write_str("the source has errors"),
        }
    }
}

/// A flang of the right version.
pub(crate) struct Flang(PathBuf);

impl Flang {
    fn find() -> Result<Flang> {
        let chosen = env::var_os(OVERRIDE).filter(|name| !name.is_empty());
        let names = chosen.clone().map_or_else(|| NAMES.map(OsString::from).to_vec(), |name| vec![name]);
        let mut reason = chosen.map(|name| format!("{OVERRIDE} is `{}`, which is not a program", name.display()));
        for flang in names.iter().filter_map(|name| find_program(Path::new(name))).map(Flang) {
            // Starting flang takes as long as compiling a small file, so a name with the version in it is trusted.
            if flang.0.ends_with(NAMES[0]) {
                return Ok(flang);
            }
            match flang.version() {
                Some(version) if version.split('.').next() == Some(LLVM_VERSION) => return Ok(flang),
                Some(version) => reason = Some(format!("`{}` is flang {version}", flang.0.display())),
                None => reason = Some(format!("`{}` is not LLVM's flang", flang.0.display())),
            }
        }
        let reason = reason.unwrap_or_else(|| "there is no flang on the PATH".to_owned());
        Err(Error::Message(format!(
            "flang {LLVM_VERSION} is needed, but {reason}\n  install it ({INSTALL_HINT}), or set {OVERRIDE} to its path"
        )))
    }

    pub(crate) fn path(&self) -> &Path {
        &self.0
    }

    pub(crate) fn command(&self) -> Command {
        Command::new(&self.0)
    }

    /// The command that writes into `folder` the `.mod` files of a source there, once it is given the source.
    fn module_command(&self, folder: &Path) -> Result<Command> {
        let mut command = Command::new(std::path::absolute(&self.0).map_err(Error::io("find", &self.0))?);
        command.args(["-fc1", "-fsyntax-only", "-w"]).current_dir(folder);
        Ok(command)
    }

    /// Changes when flang is replaced.
    fn identity(&self) -> impl Hash {
        stamp(&self.0)
    }

    /// The version that flang states, such as `22.1.8`.
    pub(crate) fn version(&self) -> Option<String> {
        let output = self.command().arg("--version").output().ok()?;
        let text = String::from_utf8_lossy(&output.stdout);
        let (_, rest) = text.lines().next().filter(|line| line.contains("flang"))?.split_once("version ")?;
        rest.split_whitespace().next().map(str::to_owned)
    }
}

/// Changes when the file is replaced.
fn stamp(path: &Path) -> Option<(u64, Option<SystemTime>)> {
    fs::metadata(path).ok().map(|file| (file.len(), file.modified().ok()))
}

fn find_program(name: &Path) -> Option<PathBuf> {
    if name.components().count() > 1 {
        return name.is_file().then(|| name.to_owned());
    }
    env::split_paths(&env::var_os("PATH")?).map(|folder| folder.join(name)).find(|path| path.is_file())
}

/// flang, with the `openacc` module compiled for it and a folder for temporary files.
pub(crate) struct Toolchain {
    pub(crate) flang: Flang,
    pub(crate) support: Support,
    pub(crate) cache: Cache,
    pub(crate) scratch: Temporary,
}

impl Toolchain {
    pub(crate) fn find() -> Result<Toolchain> {
        let (flang, scratch) = (Flang::find()?, scratch_in(&env::temp_dir())?);
        let cache = Cache::open(scratch.path())?;
        let support = Support::install(&flang, &cache)?;
        Ok(Toolchain { flang, support, cache, scratch })
    }

    /// Changes when flang or this executable is replaced.
    pub(crate) fn identity(&self) -> impl Hash {
        (self.flang.identity(), env::current_exe().ok().and_then(|path| stamp(&path)))
    }

    /// A command of flang's driver or of a linker, however long its arguments are.
    pub(crate) fn command(&self, program: impl AsRef<Path>, arguments: &[OsString]) -> Result<Command> {
        response::command(program.as_ref(), arguments, self.scratch.path())
    }

    /// Asks flang's driver which commands it would run for `arguments`. Their temporary files go in the scratch folder.
    pub(crate) fn plan(&self, arguments: &[OsString]) -> Result<Plan> {
        let mut command = self.command(self.flang.path(), &[&["-###".into()], arguments].concat())?;
        let output = command.env("TMPDIR", self.scratch.path()).output();
        let mut plan = Plan::parse(output.map_err(Error::io("run", self.flang.path()))?);
        plan.jobs.iter_mut().filter(|job| job.is_fortran()).try_for_each(|job| mpi::adapt(job, self))?;
        Ok(plan)
    }

    /// Writes the source of a [`Job::is_fortran`] job to `output`, with macros and included files in place.
    pub(crate) fn preprocessor(&self, job: &Job, output: &Path) -> Command {
        let mut command = job.command_with_action("-E", output);
        command.args(["-fopenacc", "-fpreprocess-include-lines"]).args(self.support.search_options());
        command
    }

    /// Runs only the front end of a [`Job::is_fortran`] job, with OpenACC on. That writes the source's `.mod` files,
    /// and its MLIR to `output`, in generic form with locations. Give the command to [`run`], or capture its messages.
    pub(crate) fn front_end(&self, job: &Job, output: &Path) -> Command {
        let mut command = job.command_with_mlir_action("-emit-hlfir", output);
        command.arg("-fopenacc").args(self.support.search_options());
        command
    }
}

/// Runs a command to its end. It is an [`Error::Tool`] if the command fails.
pub(crate) fn run(command: &mut Command) -> Result<()> {
    let program = PathBuf::from(command.get_program());
    let status = temporary::wait_for(command).map_err(Error::io("run", &program))?;
    if status.success() { Ok(()) } else { Err(Error::Tool(status)) }
}

fn scratch_in(parent: &Path) -> Result<Temporary> {
    std::path::absolute(parent)
        .and_then(|parent| Temporary::folder_in(&parent))
        .map_err(Error::io("make a folder in", parent))
}

/// Spells a path so that no program takes it for an option.
pub(crate) fn path_argument(path: &Path) -> OsString {
    let is_like_option = path.as_os_str().as_encoded_bytes().starts_with(b"-");
    if is_like_option { Path::new(".").join(path) } else { path.to_owned() }.into()
}
