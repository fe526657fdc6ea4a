//! Rules for Make that say what a source's object and modules are made from. flang has no `-MD` or its kin.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use super::Runner;
use crate::frontend::outline::Outline;
use crate::frontend::{self, Syntax, modules};
use crate::sys::toolchain::options::Item;
use crate::sys::toolchain::{Error, Job, Result, Toolchain};

/// What the options that start with `-M` ask for.
#[derive(Default, Debug)]
pub(crate) struct Dependencies {
    /// `-M`: the rules in place of an object.
    is_alone: bool,
    /// `-MD`: the rules beside the object.
    is_beside: bool,
    /// `-MP`: an empty rule for each included file, so that Make goes on when it is deleted.
    has_empty_rules: bool,
    file: Option<PathBuf>,
    /// As Make reads them.
    targets: Vec<Vec<u8>>,
}

impl Dependencies {
    pub(super) fn add(&mut self, option: &Item<'_>) {
        match option.words[0].as_bytes() {
            b"-M" | b"-MM" => self.is_alone = true,
            b"-MD" | b"-MMD" => self.is_beside = true,
            b"-MP" => self.has_empty_rules = true,
            [b'-', b'M', b'F', ..] => self.file = Some(option.value.into()),
            [b'-', b'M', b'T', ..] => self.targets.push(option.value.as_bytes().to_vec()),
            _ => self.targets.push(quoted(option.value.as_ref())),
        }
    }

    /// For `-M`, makes flang write only modules. What `-o` names is then the file for the rules.
    pub(super) fn adapt(&mut self, arguments: &mut Vec<OsString>) {
        if !self.is_alone {
            return;
        }
        if let Some(at) = arguments.windows(2).position(|pair| pair[0] == "-o") {
            let output = arguments.drain(at..at + 2).next_back();
            self.file = self.file.take().or(output.map(PathBuf::from));
        }
        arguments.extend(["-fsyntax-only", "-Qunused-arguments"].map(OsString::from));
    }

    /// The file for the rules of `job`, unless that is standard output or there are none.
    pub(super) fn file(&self, job: &Job, toolchain: &Toolchain) -> Option<PathBuf> {
        if !(job.is_fortran() && (self.is_alone || self.is_beside)) {
            return None;
        }
        let implied = if self.is_beside { Some(object(job, toolchain).with_extension("d")) } else { None };
        self.file.clone().or(implied).filter(|file| file != Path::new("-"))
    }

    /// Writes the rules of a source, if any are asked for.
    pub(super) fn write(&self, job: &Job, toolchain: &Toolchain, runner: Runner) -> Result<()> {
        if !(self.is_alone || self.is_beside) || !job.input().is_file() {
            return Ok(());
        }
        let expanded = toolchain.scratch.path().join("dependencies");
        let mut command = toolchain.preprocessor(job, &expanded);
        // The compilation has given the same warnings.
        command.stderr(Stdio::null());
        runner.run(command)?;
        let rules = self.rules(job, &fs::read(&expanded).map_err(Error::io("read", &expanded))?, toolchain);
        match self.file(job, toolchain) {
            Some(file) => fs::write(&file, rules).map_err(Error::io("write", &file)),
            None => io::stdout().write_all(&rules).map_err(Error::io("write", Path::new("standard output"))),
        }
    }

    fn rules(&self, job: &Job, expanded: &[u8], toolchain: &Toolchain) -> Vec<u8> {
        let Outline { defined, used, .. } = Outline::of(expanded, Syntax::FREE);
        let folder = job.values("-module-dir").chain(job.values("-J")).last().map_or(Path::new(""), Path::new);
        let mut targets = match self.targets.is_empty() {
            true => vec![quoted(&object(job, toolchain))],
            false => self.targets.clone(),
        };
        targets.extend(defined.iter().map(|module| quoted(&modules::file_of(module, folder))));

        // A file of nothing but macros leaves no trace in the expansion, and one that a macro names none in the source.
        let included = Outline::files_of(job).into_iter().chain(frontend::files_in(expanded));
        let included = included.filter(|file| file.is_file() && quoted(file) != quoted(job.input()));
        let folders = modules::search_folders(job);
        let used = used.iter().filter(|module| !defined.contains(module)).filter_map(|it| modules::find(it, &folders));
        let supplied = job.values("-fintrinsic-modules-path").map(Path::new).chain(toolchain.cache.home.as_deref());
        let supplied: Vec<_> = supplied.chain([toolchain.scratch.path()]).collect();
        let is_users = |file: &PathBuf| !supplied.iter().any(|folder| file.starts_with(folder));
        let included: BTreeSet<_> = included.filter(is_users).map(|file| quoted(&file)).collect();
        let used: BTreeSet<_> = used.filter(is_users).map(|file| quoted(&file)).collect();

        let mut rules = [targets.join(&b' '), b": ".into(), quoted(job.input())].concat();
        included.iter().chain(&used).for_each(|file| rules.extend(b" \\\n ".iter().chain(file)));
        rules.push(b'\n');
        included.iter().filter(|_| self.has_empty_rules).for_each(|file| rules.extend(file.iter().chain(b":\n")));
        rules
    }
}

/// The job's output, or the object that `-c` would make if the output is only on the way to a program.
fn object(job: &Job, toolchain: &Toolchain) -> PathBuf {
    match job.output_file().filter(|file| job.generates_code() && !file.starts_with(toolchain.scratch.path())) {
        Some(file) => file.to_owned(),
        None => Path::new(job.input().file_name().unwrap_or_default()).with_extension("o"),
    }
}

/// A file's name as Make reads it.
fn quoted(file: &Path) -> Vec<u8> {
    let mut text = Vec::new();
    for &byte in file.strip_prefix(".").unwrap_or(file).as_os_str().as_bytes() {
        match byte {
            b' ' | b'\t' | b'#' | b':' => text.push(b'\\'),
            b'$' => text.push(b'$'),
            _ => {}
        }
        text.push(byte);
    }
    text
}
