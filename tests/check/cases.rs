//! Programs whose faults are marked `! expect: KIND`: exactly those must be found, and nothing in their repairs.
//!
//! A file in `cases/` holds several programs, each after a line `! --- NAME`. Lines marked `! fault` are only in the
//! faulty version of a program, and lines marked `! mend` only in the repaired one.

use std::fs;
use std::path::Path;

use accolade_passes::check::Kind;
use accolade_test_support::{Outcome, Trial};

use crate::{Project, repository, sources_in, stem, with_flang};

const MARK: &str = "! expect: ";

pub(crate) fn trials() -> Vec<Trial> {
    let mut trials = vec![Trial::test("kinds::are_in_the_manual", kinds_are_in_the_manual)];
    for path in sources_in("tests/check/cases") {
        for (name, text) in cases_in(&path) {
            let test = move || versions(&text).iter().try_for_each(|version| finds_marked(version));
            trials.push(with_flang(format!("{}::{name}", stem(&path)), test));
        }
    }
    for path in [sources_in("tests/programs/correct"), sources_in("tests/programs/faults")].concat() {
        trials.push(with_flang(format!("programs::{}", stem(&path)), move || finds_marked(&fs::read_to_string(path)?)));
    }
    trials.extend(Kind::ALL.iter().map(|&kind| with_flang(format!("kinds::{kind}"), move || examples_hold(kind))));
    trials
}

/// The name and the text of each program in a file.
pub(crate) fn cases_in(path: &Path) -> Vec<(String, String)> {
    let text = fs::read_to_string(path).unwrap();
    let cases = text.split("! --- ").skip(1).map(|case| case.split_once('\n').unwrap());
    cases.map(|(name, text)| (name.to_owned(), text.to_owned())).collect()
}

/// The faulty version of a program and, if it has a fault, the repaired one.
pub(crate) fn versions(text: &str) -> Vec<String> {
    let without =
        |mark| text.lines().map(|line| if line.contains(mark) { "" } else { line }).collect::<Vec<_>>().join("\n");
    let repaired = text.contains(MARK).then(|| without("! fault").replace(MARK, "! "));
    [without("! mend")].into_iter().chain(repaired).collect()
}

/// Each as `LINE KIND`.
pub(crate) fn marks(text: &str) -> Vec<String> {
    let marked = |(number, line): (u32, &str)| Some(format!("{number} {}", line.split_once(MARK)?.1));
    (1..).zip(text.lines()).filter_map(marked).collect()
}

fn finds_marked(text: &str) -> Outcome {
    let expected = marks(text);
    let level = if text.contains("never-unmapped") { "--warn=never-unmapped" } else { "--allow=never-unmapped" };
    let run =
        Project::with(&[("case.f90", text)])?.run(&["check", "--format=short", "--no-cache", level, "case.f90"])?;
    let found = |line: &str| Some(format!("{} {}", line.split(':').nth(1)?, line.split(['[', ']']).nth(1)?));
    let found: Vec<_> = run.stdout.lines().filter_map(found).collect();
    if found != expected || run.status != Some(i32::from(run.stdout.contains(": error["))) {
        return Err(format!("expected {expected:?}, but got {:?}:\n{}{}", run.status, run.stdout, run.stderr).into());
    }
    Ok(())
}

fn examples_hold(kind: Kind) -> Outcome {
    let programs: Vec<_> =
        kind.explanation().split("```").filter_map(|block| block.strip_prefix("fortran\n")).collect();
    let [wrong, right] = programs[..] else { return Err("expected a wrong and a right program".into()) };
    let mark = format!("! {kind}");
    assert!(wrong.contains(&mark));
    finds_marked(&wrong.replace(&mark, &format!("! expect: {kind}")))?;
    finds_marked(right)
}

fn kinds_are_in_the_manual() -> Outcome {
    let mut page = "# Kinds of finding\n\nWhat [`accolade check`](check.md) reports. \
                    `accolade check --explain KIND` prints one section of this page.\n"
        .to_owned();
    for kind in Kind::ALL {
        page += "\n";
        page += &Project::with(&[])?.run(&["check", "--explain", kind.name()])?.stdout;
    }
    let path = repository().join("docs/findings.md");
    if std::env::var_os("ACCOLADE_BLESS").is_some_and(|value| value == "1") {
        fs::write(&path, &page)?;
    }
    if fs::read_to_string(path)? == page {
        Ok(())
    } else {
        Err("docs/findings.md is out of date: set ACCOLADE_BLESS=1".into())
    }
}
