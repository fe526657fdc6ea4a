//! The runtime library and the `openacc` module, which this executable carries and unpacks on first use.

use std::ffi::OsString;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs};

use accolade_runtime::files;

use super::{Error, Flang, Result, run, scratch_in};
use crate::sys::temporary::Temporary;

const LIBRARY: &str = "lib/libaccolade_rt.a";
const MODULE: &str = "modules/openacc.mod";

/// A folder with `include`, `lib` and `modules` in it.
pub(crate) struct Support(PathBuf);

impl Support {
    /// Uses the cache, or `scratch` where there is no cache to write to.
    pub(super) fn install(flang: &Flang, scratch: &Temporary) -> Result<Support> {
        let cached = cache_folder().and_then(|cache| Support::install_in(&cache, flang).ok());
        cached.map_or_else(|| Support::install_in(scratch.path(), flang), Ok)
    }

    /// The folder appears whole, by one rename, so the compilers of a parallel build may race to make it.
    fn install_in(parent: &Path, flang: &Flang) -> Result<Support> {
        let folder = parent.join(format!("{}-{:016x}", env!("CARGO_PKG_VERSION"), fingerprint(flang)));
        let is_whole = || folder.join(LIBRARY).is_file() && folder.join(MODULE).is_file();
        if !is_whole() {
            fs::create_dir_all(parent).map_err(Error::io("make", parent))?;
            let draft = scratch_in(parent)?;
            unpack(&draft.path().join("support"), flang)?;
            if let Err(error) = fs::rename(draft.path().join("support"), &folder)
                && !is_whole()
            {
                return Err(Error::io("make", &folder)(error));
            }
        }
        Ok(Support(folder))
    }

    pub(crate) fn include_folder(&self) -> PathBuf {
        self.0.join("include")
    }

    pub(crate) fn library_folder(&self) -> PathBuf {
        self.0.join("lib")
    }

    /// The options with which flang finds `openacc.mod` and `openacc_lib.h`.
    pub(crate) fn search_options(&self) -> [OsString; 4] {
        ["-fintrinsic-modules-path".into(), self.0.join("modules").into(), "-I".into(), self.include_folder().into()]
    }
}

fn cache_folder() -> Option<PathBuf> {
    let folder = |variable| env::var_os(variable).and_then(|path| std::path::absolute(path).ok());
    let user_cache = || folder("XDG_CACHE_HOME").or_else(|| Some(folder("HOME")?.join(".cache")));
    folder("ACCOLADE_CACHE").or_else(|| Some(user_cache()?.join("accolade")))
}

/// Changes with whatever the folder's contents depend on.
fn fingerprint(flang: &Flang) -> u64 {
    let mut hasher = DefaultHasher::new();
    (files::LIBRARY, files::MODULE_SOURCE, files::C_HEADER, files::include_file()).hash(&mut hasher);
    fs::metadata(flang.path()).ok().map(|file| (file.len(), file.modified().ok())).hash(&mut hasher);
    hasher.finish()
}

fn unpack(folder: &Path, flang: &Flang) -> Result<()> {
    let include_file = files::include_file();
    let contents = [
        (LIBRARY, files::LIBRARY),
        ("include/openacc.h", files::C_HEADER.as_bytes()),
        ("include/openacc_lib.h", include_file.as_bytes()),
        ("modules/openacc.f90", files::MODULE_SOURCE.as_bytes()),
    ];
    for (name, bytes) in contents {
        let path = folder.join(name);
        let written = fs::create_dir_all(path.parent().unwrap_or(folder)).and_then(|()| fs::write(&path, bytes));
        written.map_err(Error::io("write", &path))?;
    }
    let mut compile =
        std::process::Command::new(std::path::absolute(flang.path()).map_err(Error::io("find", flang.path()))?);
    compile.args(["-fc1", "-fsyntax-only", "-w", "-I../include", "openacc.f90"]).current_dir(folder.join("modules"));
    run(&mut compile)
}
