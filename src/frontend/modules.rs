//! Finding the `.mod` files that flang reads for a source.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use super::Syntax;
use super::outline::Outline;
use crate::sys::toolchain::{Error, Job, Result};

/// Where flang looks for modules and included files, in its order for modules.
pub(crate) fn search_folders(job: &Job) -> Vec<PathBuf> {
    let given =
        ["-I", "-module-dir", "-J", "-fintrinsic-modules-path"].into_iter().flat_map(|option| job.values(option));
    let given = given.map(Path::new).chain(job.input().parent());
    [Path::new(".")].into_iter().chain(given).map(Path::to_owned).collect()
}

pub(crate) fn file_of(module: &str, folder: &Path) -> PathBuf {
    folder.join(format!("{module}.mod"))
}

pub(crate) fn find(module: &str, folders: &[PathBuf]) -> Option<PathBuf> {
    folders.iter().map(|folder| file_of(module, folder)).find(|file| file.is_file())
}

/// The text of each of `modules`, and of those that they use.
pub(crate) fn reachable(mut modules: Vec<String>, folders: &[PathBuf]) -> impl Iterator<Item = String> {
    let mut seen = HashSet::new();
    std::iter::from_fn(move || {
        loop {
            let module = modules.pop()?;
            if seen.insert(module.clone())
                && let Some(text) = find(&module, folders).and_then(|file| fs::read(file).ok())
            {
                let text = String::from_utf8_lossy(&text).into_owned();
                modules.extend(used_by(&text));
                return Some(text);
            }
        }
    })
}

/// A `.mod` file can be large, and has a `use` for each name that it imports, so only their starts are outlined.
fn used_by(text: &str) -> Vec<String> {
    let statements = text.lines().filter(|line| line.starts_with("use ") || line.starts_with("submodule("));
    let starts: BTreeSet<_> = statements.filter_map(|line| line.split(',').next()).collect();
    Outline::of(Vec::from_iter(starts).join("\n").as_bytes(), Syntax::FREE).used
}

/// The name and the text of each module in a `.mod` file. `-fhermetic-module-files` puts those that it uses there too.
pub(super) fn parts(text: &str) -> impl Iterator<Item = (String, &str)> {
    let starts = text.match_indices("\nmodule ").chain(text.match_indices("\nsubmodule("));
    starts.filter_map(|(at, _)| {
        let part = &text[at + 1..];
        Some((Outline::of(part.lines().next()?.as_bytes(), Syntax::FREE).defined.pop()?, part))
    })
}

/// Fails if the source uses a module that was just compiled into `fresh`, and the current folder has another version of
/// it. flang always looks there first, and no option changes that.
pub(crate) fn refuse_stale(job: &Job, fresh: &Path) -> Result<()> {
    if !job.values("-module-dir").any(|folder| folder == fresh) {
        return Ok(());
    }
    let Outline { used, defined, .. } = Outline::of_job(job);
    for module in used.iter().filter(|module| !defined.contains(module)) {
        let local = file_of(module, Path::new("."));
        if fs::read(&local).is_ok_and(|old| fs::read(file_of(module, fresh)).is_ok_and(|new| new != old)) {
            return Err(Error::Message(format!(
                "flang would read `{}` for `{}`, but that file does not match the module's source; remove it",
                local.display(),
                job.input().display()
            )));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_module_is_reached_once_in_the_first_folder_that_has_it() {
        let folders = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let folders = folders.each_ref().map(|folder| folder.path().to_owned());
        let outer = "module outer\nuse inner,only:a\nuse outer\nuse missing\nend";
        for (module, folder, text) in [("outer", 1, outer), ("inner", 0, "first"), ("inner", 1, "second")] {
            fs::write(file_of(module, &folders[folder]), text).unwrap();
        }
        let found: Vec<_> = reachable(vec!["outer".to_owned()], &folders).collect();
        assert_eq!(found, [outer, "first"]);
    }
}
