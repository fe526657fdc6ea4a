//! Makes a prepared module of each input: through the front end, or by reading its MLIR.

use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{fs, path};

use accolade_ir_core::{Diagnostic, Module, Source};
use accolade_passes::{Target, pipelines};
use rayon::ThreadPool;
use rayon::prelude::*;

use super::inputs::{Input, joined};
use super::order;
use crate::frontend::outline::Outline;
use crate::frontend::{FrontEnd, Syntax};
use crate::report::{self, file_error};
use crate::sys::toolchain::{self, Error, Toolchain};

enum Failure {
    Ours(Vec<Diagnostic>),
    /// With what was printed on the way.
    Toolchain(Vec<u8>, Error),
}

impl Failure {
    fn report(&self) {
        match self {
            Self::Ours(diagnostics) => report::write(diagnostics, &mut io::stderr()),
            Self::Toolchain(messages, error) => {
                _ = io::stderr().write_all(messages);
                error.report();
            }
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Toolchain(Vec::new(), error)
    }
}

/// The digest of each input's prepared module, in the order of `inputs`. Returns `None` after reporting errors.
pub(super) fn digest_all<T: Send>(
    inputs: &[Input],
    pool: &ThreadPool,
    target: &Target,
    digest: impl Fn(&Module) -> T + Sync,
) -> Option<Vec<T>> {
    let needs_flang = inputs.iter().any(|input| input.options.is_some());
    let workspace = needs_flang.then(Workspace::new).transpose().map_err(|error| error.report()).ok()?;
    let outlines: Vec<_> = inputs.iter().map(outline).collect();
    let load = |index: usize| {
        let input = &inputs[index];
        let (mut module, pipeline) = match workspace.as_ref().zip(input.options.as_ref()) {
            Some((workspace, options)) => {
                (workspace.translate(index, &input.path, options, target)?, pipelines::complete(target))
            }
            None => (read(&input.path).map_err(Failure::Ours)?, pipelines::prepare(target)),
        };
        pipeline.run(&mut module).map(|_| digest(&module)).map_err(Failure::Ours)
    };
    let mut digests = Vec::new();
    for wave in order::waves(&outlines) {
        let results: Vec<_> = pool.install(|| wave.par_iter().with_max_len(1).map(|&index| load(index)).collect());
        // The files of later waves would only complain of the modules that these did not write.
        if results.iter().filter_map(|result| result.as_ref().err()).map(Failure::report).count() > 0 {
            return None;
        }
        if let Some(workspace) = &workspace {
            wave.iter().try_for_each(|&index| workspace.share_modules(index)).map_err(|error| error.report()).ok()?;
        }
        digests.extend(wave.into_iter().zip(results.into_iter().flatten()));
    }
    digests.sort_by_key(|(index, _)| *index);
    Some(digests.into_iter().map(|(_, digest)| digest).collect())
}

fn read(path: &Path) -> Result<Module, Vec<Diagnostic>> {
    let text = fs::read(path).map_err(|error| vec![file_error(path.display(), "read", &error)])?;
    Module::read(&accolade_dialects::registry(), Source::new(&path.display().to_string(), text))
}

fn outline(input: &Input) -> Outline {
    let Some(options) = &input.options else { return Outline::default() };
    let folders = options.iter().filter_map(|option| option.as_bytes().strip_prefix(b"-I"));
    let folders: Vec<_> = folders.map(|folder| OsStr::from_bytes(folder).into()).collect();
    Outline::of_file(&input.path, Syntax::of(&input.path, options), &folders)
}

/// flang, writing only to a temporary folder. Each source has its own part of that, as two may define one module.
struct Workspace {
    tools: Toolchain,
    shared_modules: PathBuf,
}

impl Workspace {
    fn new() -> toolchain::Result<Self> {
        let tools = Toolchain::find()?;
        let shared_modules = tools.scratch.path().join("modules");
        fs::create_dir(&shared_modules).map_err(Error::io("create", &shared_modules))?;
        Ok(Self { tools, shared_modules })
    }

    fn folder(&self, index: usize) -> PathBuf {
        self.tools.scratch.path().join(index.to_string())
    }

    fn translate(&self, index: usize, source: &Path, options: &[OsString], target: &Target) -> Result<Module, Failure> {
        let (folder, scratch) = (self.folder(index), self.folder(index).with_extension("work"));
        [&folder, &scratch].into_iter().try_for_each(|it| fs::create_dir(it).map_err(Error::io("create", it)))?;
        let mut arguments = vec!["-c".into(), joined("-I", &self.shared_modules)];
        arguments.extend_from_slice(options);
        arguments.push(path::absolute(source).map_err(Error::io("locate", source))?.into());
        let plan = self.tools.plan(&arguments)?;
        let Some(job) = plan.jobs.iter().find(|job| job.is_fortran()) else {
            let refusal = format!("flang does not take `{}` as Fortran", source.display());
            return Err(Failure::Toolchain(plan.messages, Error::Message(refusal)));
        };
        let mut messages = Vec::new();
        let mut front_end = FrontEnd {
            job,
            toolchain: &self.tools,
            scratch: &scratch,
            // flang writes modules to its working folder, and looks there first: the user's may hold another
            // compiler's.
            folder: &folder,
            run: &|mut command| toolchain::run(&mut command),
            warns_of_extensions: false,
            messages: &mut messages,
        };
        let module = front_end.emit().and_then(|emitted| front_end.build(emitted, target));
        _ = fs::remove_dir_all(scratch);
        module.map_err(|error| match error {
            Error::Message(_) => Failure::Toolchain(messages, error),
            _ => Failure::Toolchain(messages, Error::Message(format!("flang cannot translate `{}`", source.display()))),
        })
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
