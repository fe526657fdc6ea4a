//! Compiling one Fortran source.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;
use std::{fs, io, path};

use super::jobs::Flang;
use super::options::Options;
use super::triage::needs_lowering;
use super::{Runner, lower};
use crate::frontend::FrontEnd;
use crate::sys::toolchain::{self, Error, Job, Result, Toolchain};

/// What flang defines under `-fopenacc`.
const VERSION_MACRO: &str = "-D_OPENACC=202211";
/// flang puts every local array on the stack, where gfortran and nvfortran keep the large ones off it. These options
/// move automatic arrays to the heap, and those of more than 65,536 elements.
const HEAP_ARRAYS: [&str; 4] = ["-mmlir", "-fdynamic-heap-array", "-mmlir", "-fstack-array-size=65536"];
/// Gives a loop over assumed-shape arrays a second version for contiguous ones, without which it is not vectorised.
const UNIT_STRIDES: &str = "-fversion-loops-for-stride";
/// The options of the back end that name a file which it reads or writes.
const FILE_OPTIONS: [&str; 6] =
    ["-o", "-split-dwarf-output", "-opt-record-file", "-fprofile-use=", "-fpass-plugin=", "-fembed-offload-object="];

/// Compiles at least as far as the source's `.mod` files. Returns the command that does the rest, if one is left; its
/// input is in `folder`, which this makes.
pub(super) fn compile(
    mut job: Job,
    options: &Options,
    toolchain: &Toolchain,
    runner: Runner,
    folder: &Path,
) -> Result<Option<Flang>> {
    let (mode, source) = (options.mode.unwrap_or_default(), job.input().to_owned());
    if job.generates_code() && !job.has("-fstack-arrays") {
        job.arguments.splice(1..1, HEAP_ARRAYS.map(OsString::from));
    }
    let is_compilation = job.generates_code() || job.has("-fsyntax-only");
    if !(is_compilation && needs_lowering(&job, mode)) {
        // After `-fc1` and before the user's options, which may undefine the macro.
        job.arguments.insert(1, if job.generates_code() { VERSION_MACRO } else { "-fopenacc" }.into());
        let mut command = job.command();
        command.args(toolchain.support.search_options());
        return Flang { command, source }.run(runner).map(|()| None);
    }
    if job.optimises() && !job.has("-fno-version-loops-for-stride") {
        job.arguments.insert(1, UNIT_STRIDES.into());
    }
    fs::create_dir_all(folder).map_err(Error::io("make", folder))?;
    let mut front_end = FrontEnd {
        job: &job,
        toolchain,
        scratch: folder,
        folder: Path::new("."),
        run: &|command| runner.run(command),
        warns_of_extensions: options.warn_extensions,
        messages: &mut io::stderr(),
    };
    let kept = if options.save_temps { Path::new(".") } else { folder };
    let named = |extension| kept.join(source.file_name().unwrap_or_default()).with_extension(extension);
    let (built, lowered) = (options.save_temps.then(|| named("hlfir.mlir")), named("lowered.mlir"));
    lower::lower(&mut front_end, options, built.as_deref(), job.generates_code().then_some(&*lowered))?;
    job.generates_code().then(|| Ok(Flang { command: back_end(&job, &lowered, folder)?, source })).transpose()
}

/// Lets a C source that flang compiles on the side include `openacc.h`.
pub(super) fn with_c_header(job: &Job, toolchain: &Toolchain) -> Command {
    let mut command = job.command();
    command.arg("-idirafter").arg(toolchain.support.include_folder());
    command
}

/// The job's own command, reading `lowered` in place of the source.
fn back_end(job: &Job, lowered: &Path, folder: &Path) -> Result<Command> {
    let (true, Some(name), Some(_)) = (job.wants_debug_info(), job.input().file_name(), job.output_file()) else {
        return Ok(job.reading_mlir(lowered).command());
    };
    // The compile unit takes the name of flang's input. So the input gets the source's name, in a folder that flang
    // knows as `/proc/self/cwd`, which keeps temporary paths out of the object.
    fs::copy(lowered, folder.join(name)).map_err(Error::io("write to", folder))?;
    let mut job = job.reading_mlir(toolchain::path_argument(name.as_ref()).as_ref());
    make_files_absolute(&mut job.arguments).map_err(Error::io("find", Path::new(".")))?;
    let mut command = job.command();
    command.current_dir(folder).env("PWD", "/proc/self/cwd");
    Ok(command)
}

fn make_files_absolute(arguments: &mut [OsString]) -> io::Result<()> {
    for index in 1..arguments.len() {
        if FILE_OPTIONS.iter().any(|option| arguments[index - 1] == *option) {
            arguments[index] = path::absolute(&arguments[index])?.into();
        } else if let Some((option, file)) = arguments[index].to_str().and_then(|it| it.split_once('='))
            && FILE_OPTIONS.contains(&format!("{option}=").as_str())
        {
            arguments[index] = [format!("{option}=").as_ref(), path::absolute(file)?.as_os_str()].into_iter().collect();
        }
    }
    Ok(())
}
