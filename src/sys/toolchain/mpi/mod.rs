//! Using an MPI that was built for gfortran, as those of Linux distributions are.
//!
//! flang can call its libraries, whose routines take plain addresses, but reads neither its `.mod` files nor Open MPI's
//! `mpif.h`. So a folder with versions that it can read is searched just before MPI's own.

mod interfaces;
mod module_file;

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use super::{Error, Job, Result, Toolchain, run};

pub(crate) use module_file::is_gfortran_module;

const HEADER: &str = "mpif.h";
const MODULES: [&str; 2] = ["mpi", "mpi_f08"];
/// Raise this with each change to what is generated, so that caches are made anew.
const REVISION: u32 = 1;

/// Lets a compilation use the MPI in its include folders, if there is one and it is gfortran's.
pub(super) fn adapt(job: &mut Job, toolchain: &Toolchain) -> Result<()> {
    // From the back, so that an insertion moves only what has been looked at.
    for index in (0..job.arguments.len()).rev() {
        let folder = match job.arguments[index].as_bytes().strip_prefix(b"-I") {
            Some([]) => job.arguments.get(index + 1).map(Path::new),
            joined => joined.map(|folder| Path::new(OsStr::from_bytes(folder))),
        };
        if let Some(readable) = folder.map(|folder| readable_copy(folder, toolchain)).transpose()?.flatten() {
            job.arguments.splice(index..index, ["-I".into(), readable.into()]);
        }
    }
    Ok(())
}

fn readable_copy(folder: &Path, toolchain: &Toolchain) -> Result<Option<PathBuf>> {
    let read = |name| fs::read(folder.join(format!("{name}.mod"))).ok().filter(|bytes| is_gfortran_module(bytes));
    let modules: Vec<_> = MODULES.into_iter().filter_map(|name| Some((name, read(name)?))).collect();
    let header = fs::read(folder.join(HEADER)).ok().and_then(|text| without_sizeof(&String::from_utf8_lossy(&text)));
    if modules.is_empty() && header.is_none() {
        return Ok(None);
    }
    let fill = |copy: &Path| {
        let write = |name: &str, text| fs::write(copy.join(name), text).map_err(Error::io("write to", copy));
        header.iter().try_for_each(|text| write(HEADER, text.clone()))?;
        for (name, bytes) in &modules {
            // A module that cannot be translated is left out, and a source that uses it is told whose it is.
            let Some(source) = module_file::read(bytes).and_then(|file| interfaces::source(name, &file)) else {
                continue;
            };
            write("module.f90", source)?;
            match run(toolchain.flang.module_command(copy)?.arg("module.f90").stderr(Stdio::null())) {
                Err(Error::Tool(status)) if status.code().is_some() => {}
                outcome => outcome?,
            }
        }
        _ = fs::remove_file(copy.join("module.f90"));
        Ok(())
    };
    toolchain.cache.folder("mpi", (REVISION, &modules, &header, toolchain.flang.identity()), fill).map(Some)
}

/// Open MPI's header without the generic `MPI_Sizeof`, whose forms for 16-byte reals flang refuses. The modules have
/// it.
fn without_sizeof(header: &str) -> Option<String> {
    let is_sizeof = |line: &&str| line.trim() == "include 'mpif-sizeof.h'";
    header
        .lines()
        .any(|line| is_sizeof(&line))
        .then(|| header.split_inclusive('\n').filter(|line| !is_sizeof(line)).collect())
}
