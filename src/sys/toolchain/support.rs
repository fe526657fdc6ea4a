//! The runtime library and the `openacc` module, which this executable carries and unpacks on first use.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use accolade_runtime::files;

use super::{Cache, Error, Flang, Result, run};

const CMAKE_FILE: &str = "cmake/accolade.cmake";

/// A folder with `cmake`, `include`, `lib` and `modules` in it.
pub(crate) struct Support(PathBuf);

impl Support {
    pub(super) fn install(flang: &Flang, cache: &Cache) -> Result<Support> {
        let (include_file, module) = (files::include_file(), files::module_source());
        let contents = [
            ("lib/libaccolade_rt.a", files::LIBRARY),
            ("include/openacc.h", files::C_HEADER.as_bytes()),
            ("include/openacc_lib.h", include_file.as_bytes()),
            ("modules/openacc.f90", module.as_bytes()),
            (CMAKE_FILE, include_bytes!("../../../cmake/accolade.cmake")),
        ];
        let unpack = |folder: &Path| {
            for (name, bytes) in contents {
                let path = folder.join(name);
                let written = fs::create_dir_all(path.with_file_name("")).and_then(|()| fs::write(&path, bytes));
                written.map_err(Error::io("write", &path))?;
            }
            run(flang.module_command(&folder.join("modules"))?.args(["-I../include", "-x", "cuda", "openacc.f90"]))
        };
        cache.folder(env!("CARGO_PKG_VERSION"), (contents, flang.identity()), unpack).map(Support)
    }

    pub(crate) fn include_folder(&self) -> PathBuf {
        self.0.join("include")
    }

    pub(crate) fn library_folder(&self) -> PathBuf {
        self.0.join("lib")
    }

    /// The toolchain file for CMake.
    pub(crate) fn cmake_file(&self) -> PathBuf {
        self.0.join(CMAKE_FILE)
    }

    /// The options with which flang finds `openacc.mod` and `openacc_lib.h`.
    pub(crate) fn search_options(&self) -> [OsString; 4] {
        ["-fintrinsic-modules-path".into(), self.0.join("modules").into(), "-I".into(), self.include_folder().into()]
    }
}
