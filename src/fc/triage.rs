//! Which sources need lowering. The detour through MLIR text can cost more than the compilation, so the others are
//! spared it.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::options::Mode;
use crate::outline::Outline;
use crate::toolchain::Job;

/// In doubt the answer is yes, and then the front end reports whatever is wrong.
pub(super) fn needs_lowering(job: &Job, mode: Mode) -> bool {
    let defines_directive = job.values("-D").any(|text| Outline::of(text.as_encoded_bytes()).uses_openacc);
    if mode == Mode::Sanitize || defines_directive || !job.input().is_file() {
        return true;
    }
    let folders = search_folders(job);
    let outline = Outline::of_file(job.input(), &folders);
    outline.is_partial || outline.uses_openacc || mode == Mode::Discrete && reaches_declare(outline.used, &folders)
}

fn search_folders(job: &Job) -> Vec<PathBuf> {
    let given =
        ["-module-dir", "-J", "-I", "-fintrinsic-modules-path"].into_iter().flat_map(|option| job.values(option));
    let implied = [Path::new("."), job.input().parent().unwrap_or(Path::new("."))];
    given.map(Path::new).chain(implied).map(Path::to_owned).collect()
}

/// Whether one of the modules, or of those that they use, has a variable in `declare`.
fn reaches_declare(mut modules: Vec<String>, folders: &[PathBuf]) -> bool {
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
            modules.extend(Outline::of(&text).used);
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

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
