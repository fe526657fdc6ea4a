//! A quick look at Fortran text: whether it uses OpenACC, and which modules it defines and needs.
//!
//! Nothing is preprocessed, so every conditional branch counts.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::lexer::{self, Char, Form, Kind, Syntax};
use super::modules::search_folders;
use super::statement::{self, Header, Statement};
use crate::sys::toolchain::Job;

/// Modules go by the stems of their `.mod` files: `grid`, and `grid-body` for its submodule.
#[derive(Default, PartialEq, Eq, Debug)]
pub(crate) struct Outline {
    /// The text has a directive. Like the next, this errs only towards yes.
    pub(crate) has_directives: bool,
    /// It names the runtime library, or has lines that only OpenACC compiles.
    pub(crate) uses_library: bool,
    /// It names `cshift` or `eoshift`.
    pub(crate) has_shifts: bool,
    /// It has a `do concurrent`.
    pub(crate) has_concurrent: bool,
    pub(crate) defined: Vec<String>,
    pub(crate) used: Vec<String>,
    /// The source, or a file that it includes, could not be read.
    pub(crate) is_partial: bool,
}

impl Outline {
    /// Of a source and all that it includes, from beside it or from `folders`.
    pub(crate) fn of_file(source: &Path, syntax: Syntax, folders: &[PathBuf]) -> Outline {
        Outline::with_files(source, syntax, folders).0
    }

    /// The source of a compilation, and every file that it may include.
    pub(crate) fn files_of(job: &Job) -> Vec<PathBuf> {
        Outline::with_files(job.input(), Syntax::of(job.input(), &job.arguments), &search_folders(job)).1
    }

    /// [`Self::of_file`], and the files that it has read.
    pub(crate) fn with_files(source: &Path, syntax: Syntax, folders: &[PathBuf]) -> (Outline, Vec<PathBuf>) {
        let mut files = Vec::new();
        let (mut outline, mut seen, mut pending) = (Outline::default(), HashSet::new(), vec![source.to_owned()]);
        while let Some(path) = pending.pop() {
            if !seen.insert(fs::canonicalize(&path).unwrap_or_else(|_| path.clone())) {
                continue;
            }
            let Ok(text) = fs::read(&path) else {
                outline.is_partial = true;
                continue;
            };
            for name in outline.add(&text, syntax) {
                // Every file of that name is read, so the order in which flang searches does not matter.
                let places = folders.iter().map(PathBuf::as_path).chain(path.parent());
                let candidates = places.map(|folder| folder.join(OsStr::from_bytes(&name)));
                let found: Vec<_> = candidates.filter(|file| file.is_file()).collect();
                outline.is_partial |= found.is_empty();
                pending.extend(found);
            }
            files.push(path);
        }
        (outline, files)
    }

    /// Of the source of a compilation.
    pub(crate) fn of_job(job: &Job) -> Outline {
        Outline::of_file(job.input(), Syntax::of(job.input(), &job.arguments), &search_folders(job))
    }

    /// Of `text` alone, without what it includes.
    pub(crate) fn of(text: &[u8], syntax: Syntax) -> Outline {
        let mut outline = Outline::default();
        outline.add(text, syntax);
        outline
    }

    /// Returns the names of the files that `text` includes.
    fn add(&mut self, text: &[u8], syntax: Syntax) -> Vec<Vec<u8>> {
        let has = |word: &[u8]| {
            let is_word = |at: usize| text.get(at..at + word.len()).is_some_and(|it| it.eq_ignore_ascii_case(word));
            memchr::memchr_iter(word[0], text).any(is_word)
        };
        // A macro can hold a directive, or a part of one.
        self.has_directives |= has(b"$acc");
        self.uses_library |= has(b"@acc");
        let mut included = Vec::new();
        for line in lexer::lines(text, Syntax { has_openmp: true, ..syntax }) {
            match line.kind {
                Kind::Preprocessor => included.extend(self.add_preprocessor_line(&text[line.bytes])),
                Kind::Code => {
                    line.statements().for_each(|chars| self.add_statement(chars, line.form));
                    included.extend(statement::included_file(&line.chars));
                }
                Kind::OpenAcc | Kind::Foreign => {}
            }
        }
        included
    }

    /// Returns the name in an `#include`. That of a macro is returned as it is, and is then not found.
    fn add_preprocessor_line(&mut self, line: &[u8]) -> Option<Vec<u8>> {
        let line = String::from_utf8_lossy(line).replace("\\\n", "");
        let line = line.trim().trim_start_matches('#').trim_start();
        if let Some(definition) = line.strip_prefix("define").map(str::trim_start) {
            let body = &definition[statement::name(definition)?.len()..];
            self.add(statement::parenthesized(body).map_or(body, |(_, body)| body).as_bytes(), Syntax::FREE);
        }
        let rest = line.strip_prefix("include")?.trim();
        let quoted = rest.strip_prefix(['\'', '"', '<']).and_then(|name| name.split(['\'', '"', '>']).next());
        Some(quoted.unwrap_or(rest).into())
    }

    fn add_statement(&mut self, chars: &[Char], form: Form) {
        let statement = Statement::new(chars);
        let (text, chars) = (&statement.text, statement.chars);
        let starts_word = |at: usize| {
            at == 0
                || form == Form::Fixed
                || chars[at].follows_blank
                || !text.as_bytes()[at - 1].is_ascii_alphanumeric()
        };
        self.uses_library |= text.match_indices("acc_").any(|(at, _)| starts_word(at))
            || statement::included_file(chars).is_some_and(|name| name == b"openacc_lib.h")
            || statement.used_module() == Some("openacc")
            || text.starts_with("use,intrinsic::openacc");
        self.has_shifts |= text.contains("cshift(") || text.contains("eoshift(");
        self.has_concurrent |= text.contains("concurrent(");
        self.used.extend(statement.used_module().map(str::to_owned));
        match statement.header() {
            // In fixed form, only its place could tell this statement from `module proceduref`.
            Some(Header::Module(name)) if name.starts_with("procedure") && is_two_words(chars, form) => {}
            Some(Header::Module(name)) => self.defined.push(name.into()),
            Some(Header::Submodule { root, parent, name }) => {
                self.defined.push(format!("{root}-{name}"));
                self.used.extend([root.into()].into_iter().chain(parent.map(|parent| format!("{root}-{parent}"))));
            }
            _ => {}
        }
        // A statement can be the argument of a macro.
        let name = statement::name(text).unwrap_or_default();
        if let Some((argument, "")) = statement::parenthesized(&text[name.len()..]).filter(|_| !name.is_empty()) {
            let argument = Statement::new(&chars[name.len() + 1..][..argument.len()]);
            self.used.extend(argument.used_module().map(str::to_owned));
        }
    }
}

fn is_two_words(chars: &[Char], form: Form) -> bool {
    form == Form::Fixed || chars.iter().skip("modulep".len()).any(|char| char.follows_blank)
}

#[cfg(test)]
mod tests {
    use super::*;

    const FIXED: Syntax = Syntax { form: Form::Fixed, ..Syntax::FREE };

    fn free(text: &str) -> Outline {
        Outline::of(text.as_bytes(), Syntax::FREE)
    }

    #[test]
    fn directives_and_the_library_count_in_either_form() {
        assert!(free("  !$ACC kernels").has_directives && Outline::of(b"C$acc loop", FIXED).has_directives);
        for text in ["use &\n  OpenACC", "include 'openacc_lib.h'", "!@acc n = 1", "call acc_init(0)"] {
            assert!(free(text).uses_library, "{text}");
        }
    }

    #[test]
    fn comments_and_the_version_macro_do_not_count() {
        let text = b"! The OpenACC port, caf\xe9\n#ifdef _OPENACC\n! use grid\nC We use grid\n#endif";
        assert_eq!(Outline::of(text, FIXED), Outline::default());
    }

    #[test]
    fn a_use_is_found_however_it_is_written() {
        for text in [
            "program p; USE, non_intrinsic :: Grid, only: n",
            "use &\n  ! of cells\n  & grid",
            "  !$ use grid",
            "#define CELLS use grid",
            "IF_GPU(use grid)",
        ] {
            assert_eq!(free(text).used, ["grid"], "{text}");
        }
        for text in ["10    USE\n     1GRID", "C     BY SMITH &\n      USEGRID"] {
            assert_eq!(Outline::of(text.as_bytes(), FIXED).used, ["grid"], "{text}");
        }
    }

    #[test]
    fn modules_and_submodules_go_by_their_files() {
        let outline =
            free("module grid\nmodule procedure g\nend module\nsubmodule (grid) a\nend\nsubmodule (grid:a) &\n b");
        assert_eq!(outline.defined, ["grid", "grid-a", "grid-b"]);
        assert_eq!(outline.used, ["grid", "grid", "grid-a"]);
    }

    #[test]
    fn included_files_are_followed() {
        let folder = tempfile::tempdir().unwrap();
        let write = |name, text| fs::write(folder.path().join(name), text).unwrap();
        let outline = || Outline::of_file(&folder.path().join("a.F90"), Syntax::FREE, &[]);
        write("a.F90", "# include <B.h>\ninclude_all = 1");
        write("B.h", "  INCLUDE 'c.h' ! last");
        assert!(outline().is_partial);
        write("c.h", "include 'B.h'");
        assert_eq!(outline(), Outline::default());
        write("c.h", "!$acc wait");
        assert!(outline().has_directives);
    }
}
