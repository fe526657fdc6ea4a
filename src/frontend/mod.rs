//! From Fortran source to a prepared module, for `fc`, `run`, `check` and `explain` alike.
//!
//! flang never sees a construct. The source is [expanded](expand) once; its directives are [parsed](directive) and
//! give way to [markers](marking); flang lowers what is then plain Fortran; and
//! [`BuildConstructs`] makes the `acc` ops from the markers.

pub(crate) mod declared;
mod directive;
mod expand;
mod externals;
mod intents;
mod layout;
mod lexer;
mod marking;
pub(crate) mod messages;
pub(crate) mod modules;
pub(crate) mod outline;
mod positions;
mod statement;

use std::fs;
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use accolade_ir_core::{Diagnostic, Module, Severity, Source};
use accolade_passes::constructs::{BuildConstructs, EXTENSION, Table};
use accolade_passes::{Mode, Target, pipelines};

use self::intents::Interfaces;
pub(crate) use self::lexer::Syntax;
use self::messages::Log;
use self::outline::Outline;
pub(crate) use self::positions::files_in;
use crate::report;
use crate::sys::toolchain::{Error, Job, Result, Toolchain};

const STANDARD_INPUT: &str = "standard input";

/// What the parser of directives has to say of `text`, in free form and in fixed form. It needs no flang.
pub(crate) fn directive_diagnostics(text: &[u8]) -> Vec<Diagnostic> {
    let of_source = |name: &str| {
        let (syntax, offloads_concurrent) = (Syntax::of(name.as_ref(), &[""; 0]), true);
        marking::mark(text, name.as_bytes(), syntax, offloads_concurrent).diagnostics
    };
    ["free.f90", "fixed.f"].into_iter().flat_map(of_source).collect()
}

/// The front end's work on one source.
pub(crate) struct FrontEnd<'a> {
    /// A [Fortran job](Job::is_fortran).
    pub(crate) job: &'a Job,
    pub(crate) toolchain: &'a Toolchain,
    /// An empty folder for the files on the way.
    pub(crate) scratch: &'a Path,
    /// Where flang runs, and so where it writes modules unless an option says otherwise.
    pub(crate) folder: &'a Path,
    pub(crate) run: &'a (dyn Fn(Command) -> Result<()> + Sync),
    pub(crate) warns_of_extensions: bool,
    /// Receives errors and warnings, flang's too.
    pub(crate) messages: &'a mut (dyn io::Write + Send),
}

/// flang's MLIR for a source with markers.
pub(crate) struct Emitted {
    pub(crate) text: Vec<u8>,
    table: Table,
    routines: Vec<String>,
    /// The modules that the source uses.
    used: Vec<String>,
    /// The files that the preprocessor read.
    pub(crate) included: Vec<PathBuf>,
    source: (Vec<u8>, Syntax),
}

impl FrontEnd<'_> {
    /// Runs flang, which also writes the source's `.mod` files.
    pub(crate) fn emit(&mut self) -> Result<Emitted> {
        let (name, text) = self.expand()?;
        let syntax = Syntax::of(self.job.input(), &self.job.arguments);
        let marked = marking::mark(&text, name.as_os_str().as_bytes(), syntax, self.job.offloads_concurrent());
        self.report(marked.diagnostics)?;

        // flang goes by the suffix for the source form.
        let copy = self.scratch.join(self.job.input().file_name().unwrap_or_default());
        fs::write(&copy, marked.text).map_err(Error::io("write", &copy))?;
        let (mlir, mut job) = (self.scratch.join("emitted"), self.job.reading(&copy));
        job.arguments.retain(|option| option != "-cpp");
        let mut command = self.toolchain.front_end(&job, &mlir);
        command.arg("-nocpp");
        self.flang(command, &Log { source: &name, copy: &copy, operands: &marked.table.operands })?;
        let emitted = fs::read(&mlir).map_err(Error::io("read", &mlir))?;
        _ = fs::remove_file(mlir);
        let (used, included) = (Outline::of(&text, syntax).used, files_in(&text).collect());
        Ok(Emitted {
            text: emitted,
            table: marked.table,
            routines: marked.routines,
            used,
            included,
            source: (text, syntax),
        })
    }

    /// Reads the MLIR and builds its constructs, on the current thread pool.
    pub(crate) fn build(&mut self, emitted: Emitted, target: &Target) -> Result<Module> {
        let source = Source::new(&self.job.input().to_string_lossy(), emitted.text);
        let mut module = Module::read(&accolade_dialects::registry(), source).map_err(|errors| self.refuse(errors))?;
        let folders: Vec<_> = modules::search_folders(self.job).iter().map(|folder| self.folder.join(folder)).collect();
        if target.mode == Mode::Sanitize {
            Interfaces::of(&emitted.source.0, emitted.source.1).mark(&mut module, emitted.used.clone(), &folders);
        }
        let used: Vec<_> = modules::reachable(emitted.used, &folders).collect();
        let records =
            emitted.routines.iter().map(String::as_str).chain(used.iter().flat_map(|it| externals::records_in(it)));
        let externals = records.map(|record| externals::read(record, target.device_type)).collect();
        declared::mark_globals(&mut module, &used, !self.job.has("-fno-underscoring"));
        let constructs = BuildConstructs { table: Table { externals, ..emitted.table }, target: *target };
        let warnings = pipelines::build(constructs).run(&mut module).map_err(|errors| self.refuse(errors))?;
        self.report(warnings).map(|()| module)
    }

    /// The name of the source, and its text with macros and included files in place.
    fn expand(&mut self) -> Result<(PathBuf, Vec<u8>)> {
        let (input, syntax) = (self.job.input(), Syntax::of(self.job.input(), &self.job.arguments));
        let (mut text, is_piped) = (Vec::new(), input == "-");
        let mut stream: Box<dyn Read> = match is_piped {
            true => Box::new(io::stdin()),
            false => Box::new(fs::File::open(self.folder.join(input)).map_err(Error::io("read", input))?),
        };
        stream.read_to_end(&mut text).map_err(Error::io("read", input))?;
        let name = if is_piped { Path::new(STANDARD_INPUT) } else { input };
        let macros = self.job.values("-D").filter_map(|it| it.as_bytes().split(|byte| b"=(".contains(byte)).next());
        if !expand::is_needed(&text, syntax, macros) {
            return Ok((name.to_owned(), text));
        }
        let expanded = self.scratch.join("expanded");
        // A pipe can be read only once.
        let is_spent = !self.folder.join(input).is_file();
        let job = if is_spent { self.job.reading(Path::new("-")) } else { self.job.clone() };
        let mut command = self.toolchain.preprocessor(&job, &expanded);
        if is_spent {
            let piped = self.scratch.join("piped");
            let file = fs::write(&piped, &text).and_then(|()| fs::File::open(&piped));
            command.stdin(file.map_err(Error::io("write", &piped))?);
        }
        self.flang(command, &Log::of(name))?;
        let expanded = fs::read(&expanded).map_err(Error::io("read", &expanded))?;
        Ok((name.to_owned(), expand::restore(&expanded, syntax, self.folder)))
    }

    fn flang(&mut self, mut command: Command, log: &Log<'_>) -> Result<()> {
        command.current_dir(self.folder);
        log.run(command, self.run, self.messages)
    }

    /// Fails if one of them is an error.
    fn report(&mut self, mut diagnostics: Vec<Diagnostic>) -> Result<()> {
        diagnostics.retain(|it| self.warns_of_extensions || it.code() != Some(EXTENSION));
        // A directive may be read more than once.
        let mut seen = std::collections::HashSet::new();
        diagnostics.retain(|it| seen.insert(it.to_string()));
        report::write(&diagnostics, self.messages);
        if diagnostics.iter().any(|it| it.severity() == Severity::Error) { Err(Error::Reported) } else { Ok(()) }
    }

    fn refuse(&mut self, diagnostics: Vec<Diagnostic>) -> Error {
        self.report(diagnostics).err().unwrap_or(Error::Reported)
    }
}
