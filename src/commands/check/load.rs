//! Makes a prepared module of each input: through the front end, or by reading its MLIR.

use std::ffi::OsStr;
use std::fs;
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use accolade_ir_core::{Diagnostic, Module, Source};
use accolade_passes::{Target, pipelines};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rayon::ThreadPool;
use rayon::prelude::*;

use super::inputs::Input;
use super::order;
use super::workspace::{Fortran, Workspace};
use crate::frontend::Syntax;
use crate::frontend::outline::Outline;
use crate::report::{self, file_error};
use crate::sys::toolchain::Error;

pub(super) enum Failure {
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
    uses_cache: bool,
    digest: impl Fn(&mut Module) -> Result<T, Vec<Diagnostic>> + Sync,
) -> Option<Vec<T>> {
    let needs_flang = inputs.iter().any(|input| input.options.is_some());
    let workspace = needs_flang.then(|| Workspace::new(uses_cache)).transpose().map_err(|it| it.report()).ok()?;
    let (outlines, files): (Vec<_>, Vec<_>) = pool.install(|| inputs.par_iter().map(outline).unzip());
    let progress = progress_bar(inputs.len());
    let load = |index: usize| {
        let (input @ Input { path, options }, outline, files) = (&inputs[index], &outlines[index], &files[index]);
        progress.set_message(path.display().to_string());
        let (mut module, pipeline) = match workspace.as_ref().zip(options.as_ref()) {
            Some((workspace, options)) => {
                let source = Fortran { path, options, outline, files, folders: &folders(input) };
                (workspace.module(index, &source)?, pipelines::complete(target))
            }
            None => (read(path).map_err(Failure::Ours)?, pipelines::prepare(target)),
        };
        let digest = pipeline.run(&mut module).and_then(|_| digest(&mut module)).map_err(Failure::Ours);
        progress.inc(1);
        digest
    };
    let mut digests = Vec::new();
    for wave in order::waves(&outlines) {
        let results: Vec<_> = pool.install(|| wave.par_iter().with_max_len(1).map(|&index| load(index)).collect());
        // The files of later waves would only complain of the modules that these did not write.
        if results.iter().any(Result::is_err) {
            progress.finish_and_clear();
            results.iter().filter_map(|result| result.as_ref().err()).for_each(Failure::report);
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

/// Only a terminal shows it.
fn progress_bar(files: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} files  {wide_msg}").expect("the template is fixed");
    ProgressBar::new(files as u64).with_style(style).with_finish(ProgressFinish::AndClear)
}

fn read(path: &Path) -> Result<Module, Vec<Diagnostic>> {
    let text = fs::read(path).map_err(|error| vec![file_error(path.display(), "read", &error)])?;
    Module::read(&accolade_dialects::registry(), Source::new(&path.display().to_string(), text))
}

fn folders(input: &Input) -> Vec<PathBuf> {
    let folders = input.options.iter().flatten().filter_map(|option| option.as_bytes().strip_prefix(b"-I"));
    folders.map(|folder| OsStr::from_bytes(folder).into()).collect()
}

/// With the files that it has read.
fn outline(input: &Input) -> (Outline, Vec<PathBuf>) {
    let Some(options) = &input.options else { return Default::default() };
    Outline::with_files(&input.path, Syntax::of(&input.path, options), &folders(input))
}
