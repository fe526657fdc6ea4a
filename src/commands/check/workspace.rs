//! Translating Fortran sources with flang, in a temporary folder, and keeping the results for the next run.

use std::ffi::OsString;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{self, Path, PathBuf};
use std::{fs, io};

use accolade_ir_core::{Module, Source, WriteOptions};
use accolade_passes::{Mode, Target, pipelines};

use super::inputs::joined;
use super::load::Failure;
use crate::frontend::outline::Outline;
use crate::frontend::{FrontEnd, modules};
use crate::sys::toolchain::{self, Error, Toolchain};

/// What the folders of translated sources are called in the cache.
const ENTRY: &str = "source";
const CODE: &str = "code.mlir";

/// A Fortran source, with what a first look at it has shown.
pub(super) struct Fortran<'a> {
    pub path: &'a Path,
    pub options: &'a [OsString],
    pub outline: &'a Outline,
    /// The source itself, and every file that it may include.
    pub files: &'a [PathBuf],
    /// Where its options say to look for modules.
    pub folders: &'a [PathBuf],
}

/// flang, writing only to a temporary folder. Each source has its own part of that, as two may define one module.
pub(super) struct Workspace {
    tools: Toolchain,
    shared_modules: PathBuf,
    uses_cache: bool,
}

impl Workspace {
    pub(super) fn new(uses_cache: bool) -> toolchain::Result<Self> {
        let tools = Toolchain::find()?;
        let shared_modules = tools.scratch.path().join("modules");
        fs::create_dir(&shared_modules).map_err(Error::io("create", &shared_modules))?;
        tools.cache.remove_unused(ENTRY);
        Ok(Self { uses_cache: uses_cache && tools.cache.home.is_ok(), tools, shared_modules })
    }

    fn folder(&self, index: usize) -> PathBuf {
        self.tools.scratch.path().join(index.to_string())
    }

    /// The source with its constructs built. Its `.mod` files are left for [`Self::share_modules`].
    pub(super) fn module(&self, index: usize, source: &Fortran<'_>) -> Result<Module, Failure> {
        let folder = self.folder(index);
        fs::create_dir(&folder).map_err(Error::io("create", &folder))?;
        let key = self.uses_cache.then(|| self.key(source));
        if let Some(module) = key.and_then(|key| restore(&self.tools.cache.find(ENTRY, key)?, &folder, source.path)) {
            return Ok(module);
        }
        let (module, included) = self.translate(&folder, source)?;
        // The key has no file that a macro names. Nor does it fit a file that was saved while flang ran.
        let real = |file: &PathBuf| file.canonicalize().ok();
        let known: Vec<_> = source.files.iter().filter_map(real).collect();
        let is_covered = included.iter().filter_map(real).all(|file| known.contains(&file));
        if let Some(key) = key.filter(|&key| is_covered && key == self.key(source)) {
            _ = self
                .tools
                .cache
                .folder(ENTRY, key, |entry| keep(&module, &folder, entry).map_err(Error::io("write", entry)));
        }
        Ok(module)
    }

    /// A digest of all that the translation depends on. A `.mod` file has the checksums of those that it uses.
    fn key(&self, source: &Fortran<'_>) -> u64 {
        let beside = source.path.parent().map(Path::to_owned);
        let folders = [std::slice::from_ref(&self.shared_modules), source.folders, beside.as_slice()].concat();
        let mut hasher = DefaultHasher::new();
        (self.tools.identity(), path::absolute(source.path).ok(), source.options).hash(&mut hasher);
        let mut used: Vec<_> = source.outline.used.iter().collect();
        used.sort();
        used.dedup();
        for file in source.files.iter().cloned().map(Some).chain(used.iter().map(|it| modules::find(it, &folders))) {
            file.and_then(|file| fs::read(file).ok()).hash(&mut hasher);
        }
        hasher.finish()
    }

    /// Also returns the files that the preprocessor read.
    fn translate(&self, folder: &Path, source: &Fortran<'_>) -> Result<(Module, Vec<PathBuf>), Failure> {
        let (path, scratch) = (source.path, folder.with_extension("work"));
        fs::create_dir(&scratch).map_err(Error::io("create", &scratch))?;
        let mut arguments = vec!["-c".into(), joined("-I", &self.shared_modules)];
        // Most of what flang would print describes the derived types of other files.
        arguments.extend(["-mllvm", "-skip-external-rtti-definition"].map(OsString::from));
        arguments.extend(language_options(path).into_iter().flatten().map(OsString::from));
        arguments.extend_from_slice(source.options);
        arguments.push(path::absolute(path).map_err(Error::io("locate", path))?.into());
        let plan = self.tools.plan(&arguments)?;
        let Some(job) = plan.jobs.iter().find(|job| job.is_fortran()) else {
            let refusal = format!("flang does not take `{}` as Fortran", path.display());
            return Err(Failure::Toolchain(plan.messages, Error::Message(refusal)));
        };
        let mut messages = Vec::new();
        let mut front_end = FrontEnd {
            job,
            toolchain: &self.tools,
            scratch: &scratch,
            // flang writes modules to its working folder, and looks there first: the user's may hold another
            // compiler's.
            folder,
            run: &|mut command| toolchain::run(&mut command),
            warns_of_extensions: false,
            messages: &mut messages,
        };
        let built = front_end.emit().and_then(|mut emitted| {
            let included = emitted.included.drain(..).map(|file| folder.join(file)).collect();
            Ok((front_end.build(emitted, &Target::new(Mode::Sanitize))?, included))
        });
        _ = fs::remove_dir_all(scratch);
        let (mut module, included) = built.map_err(|error| match error {
            Error::Message(_) => Failure::Toolchain(messages, error),
            _ => Failure::Toolchain(messages, Error::Message(format!("flang cannot translate `{}`", path.display()))),
        })?;
        pipelines::drop_unused(false).run(&mut module).map_err(Failure::Ours)?;
        Ok((module, included))
    }

    /// Lets later sources use the modules of one. The first module of a name stays.
    pub(super) fn share_modules(&self, index: usize) -> toolchain::Result<()> {
        for entry in fs::read_dir(self.folder(index)).into_iter().flatten().flatten() {
            let shared = self.shared_modules.join(entry.file_name());
            if !shared.exists() {
                fs::rename(entry.path(), &shared).map_err(Error::io("write", &shared))?;
            }
        }
        Ok(())
    }
}

/// What flang's driver must be told about the suffixes of fixed form that it does not know.
fn language_options(source: &Path) -> Option<[&'static str; 3]> {
    let suffix = source.extension()?.to_str()?;
    let is_fixed = ["for", "fpp", "ftn", "f77"].contains(&&*suffix.to_ascii_lowercase());
    let language = if suffix.starts_with('F') { "f95-cpp-input" } else { "f95" };
    (is_fixed && !["for", "FOR", "fpp", "FPP"].contains(&suffix)).then_some(["-x", language, "-ffixed-form"])
}

fn keep(module: &Module, modules: &Path, entry: &Path) -> io::Result<()> {
    let mut options = WriteOptions::default();
    (options.locations, options.exact_floats) = (true, true);
    module.write(&options, &mut fs::File::create(entry.join(CODE))?)?;
    copy_modules(modules, entry)
}

fn restore(entry: &Path, modules: &Path, source: &Path) -> Option<Module> {
    let text = Source::new(&source.to_string_lossy(), fs::read(entry.join(CODE)).ok()?);
    let module = Module::read_unverified(&accolade_dialects::registry(), text).ok()?;
    copy_modules(entry, modules).ok().map(|()| module)
}

fn copy_modules(from: &Path, to: &Path) -> io::Result<()> {
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        if entry.path().extension().is_some_and(|extension| extension == "mod") {
            fs::copy(entry.path(), to.join(entry.file_name()))?;
        }
    }
    Ok(())
}
