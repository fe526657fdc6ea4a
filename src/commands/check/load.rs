//! Takes each input through flang's front end, if it needs it, and reads its MLIR.

use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{fs, path};

use accolade_ir_core::{Diagnostic, Module, Source};
use rayon::ThreadPool;
use rayon::prelude::*;

use super::inputs::{Input, joined};
use super::order;
use crate::frontend::outline::Outline;
use crate::report::{self, file_error};
use crate::sys::toolchain::{self, Error, Toolchain};

enum Failure {
    Ours(Vec<Diagnostic>),
    /// What flang printed.
    Flang(Vec<u8>),
    Toolchain(Error),
}

impl Failure {
    fn report(&self) {
        match self {
            Self::Ours(diagnostics) => report::write(diagnostics, &mut io::stderr()),
            Self::Flang(messages) => _ = io::stderr().write_all(messages),
            Self::Toolchain(error) => _ = error.report(),
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Toolchain(error)
    }
}

/// The digest of each input's module, in the order of `inputs`. Returns `None` after reporting errors.
pub(super) fn digest_all<T: Send>(
    inputs: &[Input],
    pool: &ThreadPool,
    digest: impl Fn(Module) -> Result<T, Vec<Diagnostic>> + Sync,
) -> Option<Vec<T>> {
    let needs_flang = inputs.iter().any(|input| input.options.is_some());
    let front_end = needs_flang.then(FrontEnd::new).transpose().map_err(|error| error.report()).ok()?;
    let outlines: Vec<_> = inputs.iter().map(outline).collect();
    let registry = accolade_dialects::registry();
    let load = |index: usize| {
        let input = &inputs[index];
        let text = match front_end.as_ref().zip(input.options.as_ref()) {
            Some((front_end, options)) => front_end.translate(index, &input.path, options)?,
            None => fs::read(&input.path)
                .map_err(|error| Failure::Ours(vec![file_error(input.path.display(), "read", &error)]))?,
        };
        let source = Source::new(&input.path.display().to_string(), text);
        Module::read(&registry, source).and_then(&digest).map_err(Failure::Ours)
    };
    let mut digests = Vec::new();
    for wave in order::waves(&outlines) {
        let results: Vec<_> = pool.install(|| wave.par_iter().with_max_len(1).map(|&index| load(index)).collect());
        // The files of later waves would only complain of the modules that these did not write.
        if results.iter().filter_map(|result| result.as_ref().err()).map(Failure::report).count() > 0 {
            return None;
        }
        if let Some(front_end) = &front_end {
            wave.iter().try_for_each(|&index| front_end.share_modules(index)).map_err(|error| error.report()).ok()?;
        }
        digests.extend(wave.into_iter().zip(results.into_iter().flatten()));
    }
    digests.sort_by_key(|(index, _)| *index);
    Some(digests.into_iter().map(|(_, digest)| digest).collect())
}

fn outline(input: &Input) -> Outline {
    let Some(options) = &input.options else { return Outline::default() };
    let folders = options.iter().filter_map(|option| option.as_bytes().strip_prefix(b"-I"));
    Outline::of_file(&input.path, &folders.map(|folder| OsStr::from_bytes(folder).into()).collect::<Vec<_>>())
}

/// flang, writing only to a temporary folder. Each source has its own part of that, as two may define one module.
struct FrontEnd {
    tools: Toolchain,
    shared_modules: PathBuf,
}

impl FrontEnd {
    fn new() -> toolchain::Result<Self> {
        let tools = Toolchain::find()?;
        let shared_modules = tools.scratch.path().join("modules");
        fs::create_dir(&shared_modules).map_err(Error::io("create", &shared_modules))?;
        Ok(Self { tools, shared_modules })
    }

    fn folder(&self, index: usize) -> PathBuf {
        self.tools.scratch.path().join(index.to_string())
    }

    fn translate(&self, index: usize, source: &Path, options: &[OsString]) -> Result<Vec<u8>, Failure> {
        let folder = self.folder(index);
        fs::create_dir(&folder).map_err(Error::io("create", &folder))?;
        let mut arguments = vec!["-c".into(), joined("-I", &self.shared_modules)];
        arguments.extend_from_slice(options);
        arguments.push(path::absolute(source).map_err(Error::io("locate", source))?.into());
        let plan = self.tools.plan(&arguments)?;
        let Some(job) = plan.jobs.iter().find(|job| job.is_fortran()) else {
            let refusal = format!("accolade: error: flang does not take `{}` as Fortran\n", source.display());
            return Err(Failure::Flang([plan.messages, refusal.into()].concat()));
        };
        // flang writes modules to its working folder, and looks there first: the user's may hold another compiler's.
        let mlir = folder.join("source.mlir");
        let output = self.tools.front_end(job, &mlir).current_dir(&folder).output();
        let output = output.map_err(Error::io("run", self.tools.flang.path()))?;
        if !output.status.success() {
            let verdict = format!("accolade: error: flang cannot translate `{}`\n", source.display());
            return Err(Failure::Flang([output.stderr, verdict.into()].concat()));
        }
        let text = fs::read(&mlir).map_err(Error::io("read", &mlir))?;
        _ = fs::remove_file(mlir);
        Ok(text)
    }

    /// Lets later sources use the modules of one. The first module of a name stays.
    fn share_modules(&self, index: usize) -> toolchain::Result<()> {
        for entry in fs::read_dir(self.folder(index)).into_iter().flatten().flatten() {
            let shared = self.shared_modules.join(entry.file_name());
            if !shared.exists() {
                fs::rename(entry.path(), &shared).map_err(Error::io("write", &shared))?;
            }
        }
        Ok(())
    }
}
