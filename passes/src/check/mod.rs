//! Finds data-mapping faults without running the program.
//!
//! ```
//! use accolade_ir_core::{Module, Source};
//! use accolade_passes::check::{self, Summary};
//! use accolade_passes::{Target, pipelines};
//!
//! let text = r#"
//!     func.func @_QQmain() {
//!       %a = fir.alloca i32
//!       %0 = acc.update_device varPtr(%a : !fir.ref<i32>) -> !fir.ref<i32> {name = "a", structured = false}
//!       acc.update dataOperands(%0 : !fir.ref<i32>)
//!       return
//!     }"#;
//! let mut module = Module::read(&accolade_dialects::registry(), Source::new("absent.mlir", text)).unwrap();
//! let target = Target::default();
//! pipelines::prepare(&target).run(&mut module).unwrap();
//! let findings = check::findings(&[Summary::of(&module, &target)]);
//! assert_eq!(findings[0].code(), Some(check::Kind::NotPresent.name()));
//! ```
//!
//! Each function is first reduced, in parallel, to a summary of its effects and control flow ([`Summary`]). A symbolic
//! machine (`machine`) then runs the summaries from the main program down, and from each procedure that it does not
//! reach. It has one state for all paths, in which each fact (`memory`) has a guard (`logic`). What it cannot know, it
//! does not report as a fault but as a gap in its [`Coverage`].

mod coverage;
mod fault;
mod kind;
mod logic;
mod machine;
mod memory;
mod program;
mod resolve;
mod verdicts;

use std::ptr;

use accolade_ir_core::Diagnostic;
use foldhash::HashSet;
use rayon::prelude::*;

pub use self::coverage::{Coverage, Gap, Share};
pub use self::kind::Kind;
use self::machine::Outcome;
pub(crate) use self::machine::{Observations, Repeat, Usage};
pub(crate) use self::program::{Program, Site};
pub use crate::analysis::intents::Intent;
pub use crate::analysis::summary::Summary;

/// The steps that the calls of a root other than a main program may take for each event of its own, and those of a wave of
/// roots for each event of the program. Many roots can share their callees, which would make the work quadratic.
const FUEL_PER_EVENT: usize = 100;
/// The steps that a wave of roots may take however small the program is.
const BASE_FUEL: usize = 1_000_000;

/// What [`report`] found, and where it looked.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// In the order of their places. Each one's code is the [name](Kind::name) of its kind. It is an error if every path
    /// to it has the fault, and a warning if only some do.
    pub findings: Vec<Diagnostic>,
    /// How much was followed.
    pub coverage: Coverage,
}

/// Checks the modules behind `summaries`, taken as one program. If several have a main program, each is joined with the
/// modules that have none.
pub fn report(summaries: &[Summary]) -> Report {
    let programs = Program::link_all(summaries);
    let outcomes = analyze(&programs, false);
    let all = || programs.iter().zip(&outcomes);
    let mut findings: Vec<_> =
        all().flat_map(|(program, outcome)| outcome.findings.iter().map(|it| it.to_diagnostic(program))).collect();
    findings.sort_by(|a, b| {
        (a.place(), a.code(), a.severity(), a.message()).cmp(&(b.place(), b.code(), b.severity(), b.message()))
    });
    findings.dedup_by(|a, b| (a.place(), a.code()) == (b.place(), b.code()));
    Report { findings, coverage: Coverage::of(all().map(|(program, outcome)| (program, &outcome.trace))) }
}

/// The findings of [`report`], of the kinds that are [reported by default](Kind::is_reported_by_default).
pub fn findings(summaries: &[Summary]) -> Vec<Diagnostic> {
    let is_wanted =
        |finding: &Diagnostic| finding.code().and_then(Kind::from_name).is_some_and(Kind::is_reported_by_default);
    report(summaries).findings.into_iter().filter(is_wanted).collect()
}

/// What each clause of `program` does.
pub(crate) fn observe(program: &Program) -> Observations {
    analyze(std::slice::from_ref(program), true).remove(0).observations
}

/// Runs the main programs, then the procedures that nothing calls, then all that those did not reach. What one program
/// has reached is no root of another.
fn analyze(programs: &[Program], observes: bool) -> Vec<Outcome> {
    let waves: [fn(&Program, u32) -> bool; 3] = [
        |program, it| program.procedure(it).is_main && program.indices().any(|it| program.uses_device(it)),
        |program, it| program.uses_device(it) && !program.is_called(it),
        |program, it| program.uses_device(it),
    ];
    let mut outcomes: Vec<_> = programs.iter().map(|_| Outcome::default()).collect();
    let mut reached = HashSet::default();
    for is_in_wave in waves {
        let mut runs = Vec::new();
        for (number, program) in programs.iter().enumerate() {
            let is_root = |&it: &u32| is_in_wave(program, it) && reached.insert(ptr::from_ref(program.procedure(it)));
            let roots: Vec<_> = program.indices().filter(is_root).collect();
            let shared_fuel = BASE_FUEL + FUEL_PER_EVENT * program.procedures.iter().map(|it| it.size()).sum::<usize>();
            let fuel = |root| match program.procedure(root) {
                main if main.is_main => usize::MAX,
                other => FUEL_PER_EVENT * other.size() + shared_fuel / roots.len(),
            };
            runs.extend(roots.iter().map(|&root| (number, root, fuel(root))));
        }
        let run = |(number, root, fuel)| (number, machine::run(&programs[number], root, fuel, observes));
        for (number, outcome) in runs.into_par_iter().map(run).collect::<Vec<(usize, _)>>() {
            reached.extend(outcome.trace.procedures.iter().map(|&it| ptr::from_ref(programs[number].procedure(it))));
            let whole = &mut outcomes[number];
            whole.findings.extend(outcome.findings);
            whole.observations.extend(outcome.observations);
            whole.trace.extend(outcome.trace);
        }
    }
    outcomes
}
