//! Generated programs print in every mode what they print without their directives, and nothing finds fault with them.
//!
//! `ACCOLADE_PROGRAMS` says how many to run, and `PROPTEST_RNG_SEED` which. `ACCOLADE_ONLY=gpu` keeps the ways whose
//! options have that in them, and `ACCOLADE_NO_SHRINK` reports a failure as it is.

use std::env;

use accolade_generator::fortran::{Tape, shrink, sources, tapes};
use accolade_test_support::Trial;

use crate::project::Project;
use crate::trial;

/// Starting flang costs more than compiling one program, so an executable holds this many.
const BATCH: usize = 12;
const QUICK: usize = 4 * BATCH;

/// Runs `program` on one thread and on several, which then share every loop that they may.
const ON_THREADS: &str = "ACCOLADE_TEAM_WORK= ./program; for n in 2 3 7; do ACC_NUM_CORES=$n ./program; done";
const WAYS: [(&str, &str, usize); 6] = [
    ("--acc=gpu", "./program; STANDIN_SEED=1 ./program", 2),
    ("--acc=discrete -O2", ON_THREADS, 4),
    ("--acc=multicore -O1", ON_THREADS, 4),
    ("--acc=serial", "./program", 1),
    ("--sanitize", "./program", 1),
    ("-fsyntax-only", "accolade check --format=short library.f90 main.f90 2>log", 0),
];

pub(crate) fn trials() -> Vec<Trial> {
    let count = env::var("ACCOLADE_PROGRAMS").map_or(QUICK, |count| count.parse().expect("it is a number"));
    let batch = |(number, tapes): (usize, &[Tape])| {
        let (tapes, only) = (tapes.to_vec(), env::var("ACCOLADE_ONLY").unwrap_or_default());
        trial(&[], format!("generated/{number}"), move || {
            WAYS.iter().filter(|way| way.0.contains(&only)).for_each(|&way| check(&tapes, way))
        })
    };
    let own = crate::trials![generated_programs_catch_a_broken_lowering];
    tapes(count).chunks(BATCH).enumerate().map(batch).chain(own).collect()
}

fn project(tapes: &[Tape]) -> Project {
    let [library, main] = sources(tapes);
    Project::new(&[("library.f90", &library), ("main.f90", &main)])
}

fn expected(project: &Project) -> String {
    project.exits(0, "mkdir -p plain; cd plain; flang-22 -w ../library.f90 ../main.f90 -o program; ./program")
}

/// What a script prints, unless it succeeds and prints `times` times what the programs should.
fn difference(tapes: &[Tape], script: &str, times: usize) -> Option<String> {
    let project = project(tapes);
    let printed = project.exits(0, &format!("timeout 100 sh -ec '{script}' || echo failed"));
    Some(printed).filter(|printed| *printed != expected_of(tapes, &project).repeat(times))
}

/// Each batch is asked about several times, by one thread.
fn expected_of(tapes: &[Tape], project: &Project) -> String {
    thread_local!(static LAST: std::cell::RefCell<(Vec<Tape>, String)> = Default::default());
    LAST.with_borrow_mut(|(known, text)| {
        if known != tapes {
            (*known, *text) = (tapes.to_vec(), expected(project));
        }
        text.clone()
    })
}

pub(crate) fn check(tapes: &[Tape], (options, run, times): (&str, &str, usize)) {
    let script = match times {
        0 => run.to_owned(),
        _ => format!("accolade fc -w {options} library.f90 main.f90 -o program; {run}"),
    };
    let Some(printed) = difference(tapes, &script, times) else { return };
    let alone = |tape: &Tape| difference(std::slice::from_ref(tape), &script, times);
    let culprit =
        tapes.iter().find(|tape| alone(tape).is_some()).unwrap_or_else(|| panic!("`{script}` printed:\n{printed}"));
    let tape = match env::var_os("ACCOLADE_NO_SHRINK") {
        Some(_) => culprit.clone(),
        None => shrink(culprit.clone(), |tape| alone(tape).is_some()),
    };
    let printed = alone(&tape).unwrap_or(printed);
    panic!("`{script}` printed:\n{printed}\nfor:\n{}", sources(&[tape]).concat());
}

/// Here the loops are lowered before their teams are made, so that each thread runs all their iterations.
fn generated_programs_catch_a_broken_lowering() {
    let lower = |middle: &str| {
        format!(
            "accolade fc -w --acc=multicore --acc-save-temps -c library.f90 main.f90
             accolade opt main.hlfir.mlir -o lowered.mlir --acc-initialize-fir-analyses --openacc-legalize-data-values \
                --acc-implicit-data --openacc-legalize-data-values --acc-schedule-loops --acc-declare-to-runtime {middle} \
                --acc-lower-atomics --acc-data-to-runtime --acc-lower-constructs --acc-finish-lowering --mlir-print-op-generic
             flang-22 -fc1 -emit-obj -mrelocation-model pic -pic-level 2 lowered.mlir -o main.o
             accolade fc library.o main.o -o program; ./program"
        )
    };
    let tapes = tapes(BATCH);
    assert_eq!(difference(&tapes, &lower("--acc-fork-loops --acc-inline-recipes --acc-lower-loops"), 1), None);
    let printed = difference(&tapes, &lower("--acc-inline-recipes --acc-lower-loops --acc-fork-loops"), 1);
    assert!(printed.is_some_and(|printed| !printed.contains("failed")));
}
