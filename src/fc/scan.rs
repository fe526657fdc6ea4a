//! A quick look at Fortran text, to learn whether it can need lowering. It errs only towards yes.

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;

#[derive(Default, PartialEq, Eq, Debug)]
pub(super) struct Summary {
    /// The text has a directive, or names the runtime library.
    pub(super) uses_openacc: bool,
    /// Included files or macros may add to the text.
    pub(super) needs_expansion: bool,
    /// The names of the `.mod` files that it may read.
    pub(super) modules: Vec<String>,
}

impl Summary {
    pub(super) fn of(text: &[u8]) -> Summary {
        let text = String::from_utf8_lossy(text).to_ascii_lowercase();
        let code = text.lines().map(|line| line.split('!').next().unwrap_or_default());
        let words = code.flat_map(|line| line.split(|c: char| !c.is_ascii_alphanumeric() && c != '_'));
        let words: Vec<&str> = words.filter(|word| !word.is_empty() && *word != "non_intrinsic").collect();
        let mut summary =
            Summary { uses_openacc: text.contains("$acc") || text.contains("@acc"), ..Summary::default() };
        for (index, word) in words.iter().enumerate() {
            match (*word, &words[index + 1..]) {
                ("openacc" | "openacc_lib", _) => summary.uses_openacc = true,
                (name, _) if name.starts_with("acc_") => summary.uses_openacc = true,
                ("include" | "define", _) => summary.needs_expansion = true,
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
    fn declare_is_found_through_other_modules() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("outer.mod"), "module outer\nuse inner,only:a\nuse outer\nend").unwrap();
        let reaches = || reaches_declare(vec!["outer".to_owned()], &[folder.path().to_owned()]);
        assert!(!reaches());
        fs::write(folder.path().join("inner.mod"), "real,allocatable::a(:)\n!$acc declare create(a)").unwrap();
        assert!(reaches());
    }
}
