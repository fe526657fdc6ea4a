//! A quick look at Fortran text, to learn whether it can need lowering. It errs only towards yes.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

#[derive(Default, PartialEq, Eq, Debug)]
pub(super) struct Summary {
    /// The text has a directive, or names the runtime library.
    pub(super) uses_openacc: bool,
    /// The names of the `.mod` files that it may read.
    pub(super) modules: Vec<String>,
    /// The files that it includes, by Fortran's line or the preprocessor's.
    includes: Vec<String>,
}

impl Summary {
    /// Of a source and all that it includes; `None` if one of them cannot be found.
    pub(super) fn of_file(source: &Path, folders: &[PathBuf]) -> Option<Summary> {
        let (mut whole, mut seen, mut pending) = (Summary::default(), HashSet::new(), vec![source.to_owned()]);
        while let Some(path) = pending.pop() {
            if !seen.insert(fs::canonicalize(&path).ok()?) {
                continue;
            }
            let part = Summary::of(&fs::read(&path).ok()?);
            for name in &part.includes {
                // Every file of that name is read, so the order in which flang searches does not matter.
                let places = folders.iter().map(PathBuf::as_path).chain(path.parent());
                let found: Vec<_> = places.map(|folder| folder.join(name)).filter(|file| file.is_file()).collect();
                found.first()?;
                pending.extend(found);
            }
            whole.uses_openacc |= part.uses_openacc;
            whole.modules.extend(part.modules);
        }
        Some(whole)
    }

    pub(super) fn of(text: &[u8]) -> Summary {
        let text = String::from_utf8_lossy(text);
        let includes = text.lines().filter_map(included_file).map(str::to_owned).collect();
        let text = text.to_ascii_lowercase();
        let code = text.lines().map(|line| line.split('!').next().unwrap_or_default());
        let words = code.flat_map(|line| line.split(|c: char| !c.is_ascii_alphanumeric() && c != '_'));
        let words: Vec<&str> = words.filter(|word| !word.is_empty() && *word != "non_intrinsic").collect();
        let uses_openacc = text.contains("$acc") || text.contains("@acc");
        let mut summary = Summary { uses_openacc, modules: Vec::new(), includes };
        for (index, word) in words.iter().enumerate() {
            match (*word, &words[index + 1..]) {
                ("openacc" | "openacc_lib", _) => summary.uses_openacc = true,
                (name, _) if name.starts_with("acc_") => summary.uses_openacc = true,
                ("use", [module, ..]) => summary.modules.push((*module).to_owned()),
                ("submodule", [root, parent, ..]) => {
                    summary.modules.extend([(*root).to_owned(), format!("{root}-{parent}")])
                }
                _ => {}
            }
        }
        summary
    }
}

/// The name in an include line. That of a macro is returned as it is, and is then not found.
fn included_file(line: &str) -> Option<&str> {
    let line = line.trim_start_matches(['\u{feff}', ' ', '\t']);
    let directive = line.strip_prefix('#');
    let (keyword, rest) = directive.or(line.strip_prefix("!$")).unwrap_or(line).trim_start().split_at_checked(7)?;
    let rest = keyword.eq_ignore_ascii_case("include").then(|| rest.trim())?;
    let quoted = rest.strip_prefix(['\'', '"', '<']).and_then(|name| name.split(['\'', '"', '>']).next());
    quoted.or(directive.map(|_| rest))
}

/// Whether one of the modules, or of those that they use, has a variable in `declare`.
pub(super) fn reaches_declare(mut modules: Vec<String>, folders: &[PathBuf]) -> bool {
    let mut seen = HashSet::new();
    while let Some(module) = modules.pop() {
        let file = format!("{module}.mod");
        if !seen.insert(module) {
            continue;
        }
        for text in folders.iter().filter_map(|folder| fs::read(folder.join(&file)).ok()) {
            if memchr::memmem::find(&text, b"!$acc declare").is_some() {
                return true;
            }
            modules.extend(Summary::of(&text).modules);
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn directives_and_the_library_count_in_either_form() {
        for text in ["  !$ACC kernels", "C$acc loop", "use &\n  OpenACC", "include 'openacc_lib.h'", "!@acc n = 1"] {
            assert!(Summary::of(text.as_bytes()).uses_openacc, "{text}");
        }
    }

    #[test]
    fn comments_and_the_version_macro_do_not_count() {
        let summary = Summary::of(b"! The OpenACC port, caf\xe9\n#ifdef _OPENACC\nuse, non_intrinsic :: grid\n#endif");
        assert_eq!(summary, Summary { modules: vec!["grid".to_owned()], ..Summary::default() });
    }

    #[test]
    fn included_files_are_followed() {
        let folder = tempfile::tempdir().unwrap();
        let write = |name, text| fs::write(folder.path().join(name), text).unwrap();
        let uses_openacc = || Summary::of_file(&folder.path().join("a.F"), &[]).map(|summary| summary.uses_openacc);
        write("a.F", "# include <B.h>\ninclude_all = 1");
        write("B.h", "  INCLUDE 'c.h' ! last");
        assert_eq!(uses_openacc(), None);
        write("c.h", "include 'B.h'");
        assert_eq!(uses_openacc(), Some(false));
        write("c.h", "!$acc wait");
        assert_eq!(uses_openacc(), Some(true));
    }

    #[test]
    fn declare_is_found_through_other_modules() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("outer.mod"), "module outer\nuse inner,only:a\nuse outer\nend").unwrap();
        let reaches = || reaches_declare(vec!["outer".to_owned()], &[folder.path().to_owned()]);
        assert!(!reaches());
        fs::write(folder.path().join("inner.mod"), "real,allocatable::a(:)\n!$acc declare create(a)").unwrap();
        assert!(reaches());
    }
}
