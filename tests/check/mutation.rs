//! Deletes one data directive at a time from the correct programs, and counts how many of the mutants that go wrong
//! when run are also reported by `check`. `cargo test --test check -- mutation --nocapture` prints the figures.

use std::fs;
use std::ops::Range;

use accolade_test_support::{Failed, Outcome, Trial};
use rayon::prelude::*;

use crate::{Project, sources_in, stem, with_flang};

const DIRECTIVES: [&str; 4] = ["update", "wait", "enter data", "exit data"];
const LEAST_PERCENT_FOUND: usize = 95;

pub(crate) fn trial() -> Trial {
    with_flang("mutation::most_broken_mutants_are_found", most_broken_mutants_are_found)
}

struct Mutant {
    name: String,
    text: String,
}

fn most_broken_mutants_are_found() -> Outcome {
    let repairs = sources_in("tests/programs/faults").into_iter().filter(|path| stem(path).ends_with(".good"));
    let mut mutants = Vec::new();
    for path in sources_in("tests/programs/correct").into_iter().chain(repairs) {
        let text = fs::read_to_string(&path)?;
        let lines: Vec<_> = text.lines().collect();
        mutants.extend(directives(&lines).map(|deleted| Mutant {
            name: format!("{}:{}", stem(&path), deleted.start + 1),
            text: [&lines[..deleted.start], &lines[deleted.end..]].concat().join("\n"),
        }));
    }
    let verdicts: Vec<_> = mutants.par_iter().map(is_found_if_broken).collect::<Result<_, _>>()?;
    let missed: Vec<_> = mutants.iter().zip(&verdicts).filter(|it| *it.1 == Some(false)).map(|it| &it.0.name).collect();
    let broken = verdicts.iter().flatten().count();
    let found = broken - missed.len();
    println!("{} mutants, {broken} broken, {found} found; missed {missed:?}", mutants.len());
    assert!(broken > 0 && 100 * found >= LEAST_PERCENT_FOUND * broken);
    Ok(())
}

/// The lines of each directive that may be deleted.
fn directives(lines: &[&str]) -> impl Iterator<Item = Range<usize>> {
    let is_chosen = |line: &str| {
        let directive = line.trim_start().strip_prefix("!$acc ").unwrap_or_default();
        DIRECTIVES.iter().any(|name| directive.starts_with(name))
    };
    (0..lines.len()).filter(move |&index| is_chosen(lines[index])).map(|first| {
        let continued = lines[first..].iter().take_while(|line| line.trim_end().ends_with('&')).count();
        first..first + continued + 1
    })
}

/// `None` if the mutant runs well with separate memory, and the sanitizer is silent.
fn is_found_if_broken(mutant: &Mutant) -> Result<Option<bool>, Failed> {
    let project = Project::with(&[("mutant.f90", &mutant.text)])?;
    let build = project.run(&["fc", "--sanitize", "mutant.f90", "-o", "mutant"])?;
    if build.status != Some(0) {
        return Err(format!("{} does not build: {}", mutant.name, build.stderr).into());
    }
    if std::process::Command::new(project.0.path().join("mutant")).output()?.status.success() {
        return Ok(None);
    }
    Ok(Some(!project.run(&["check", "--format=short", "mutant.f90"])?.stdout.is_empty()))
}
