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
//!       %0 = acc.copyin varPtr(%a : !fir.ref<i32>) -> !fir.ref<i32> {name = "a", structured = false}
//!       acc.enter_data dataOperands(%0 : !fir.ref<i32>)
//!       return
//!     }"#;
//! let mut module = Module::read(&accolade_dialects::registry(), Source::new("leak.mlir", text)).unwrap();
//! let target = Target::default();
//! pipelines::prepare(&target).run(&mut module).unwrap();
//! let findings = check::findings(&[Summary::of(&module, &target)]);
//! assert_eq!(findings[0].code(), Some(check::Kind::Leak.name()));
//! ```
//!
//! Each function is first reduced, in parallel, to a summary of its effects and control flow ([`Summary`]). A symbolic
//! machine (`machine`) then runs the summaries from the main program down, and from each procedure that it does not
//! reach. Whatever it cannot know makes it silent (`verdicts`). Its work is rationed in proportion to the program's
//! size.

mod facts;
mod fault;
mod kind;
mod machine;
mod program;
mod region;
mod state;
mod storage;
mod term;
mod verdicts;

use accolade_ir_core::Diagnostic;
use rayon::prelude::*;

pub use self::kind::Kind;
use self::machine::Outcome;
pub(crate) use self::machine::{Observations, Repeat, Usage};
pub(crate) use self::program::{Program, Site};
pub use crate::analysis::intents::Intent;
pub use crate::analysis::summary::Summary;

/// The steps that a root may take for each event of its own, and a wave of roots for each event of the program.
/// A step takes under a microsecond. Running short only costs findings.
const FUEL_PER_EVENT: usize = 100;
/// The steps that a wave of roots may take however small the program is.
const BASE_FUEL: usize = 1_000_000;

/// The mapping faults in the modules behind `summaries`, taken as one program, in the order of their places.
///
/// Each finding's code is the [name](Kind::name) of its kind. If several modules have a main program, each is joined
/// with the modules that have none.
pub fn findings(summaries: &[Summary]) -> Vec<Diagnostic> {
    let analyses =
        Program::link_all(summaries).into_par_iter().flat_map_iter(|program| analyze(&program, false).findings);
    let mut findings: Vec<_> = analyses.collect();
    findings.sort_by(|a, b| (a.place(), a.code(), a.message()).cmp(&(b.place(), b.code(), b.message())));
    findings.dedup_by(|a, b| (a.place(), a.code(), a.message()) == (b.place(), b.code(), b.message()));
    findings
}

/// What each clause of `program` does.
pub(crate) fn observe(program: &Program) -> Observations {
    analyze(program, true).observations
}

/// Runs the main program, then the procedures that nothing calls, then all that those did not reach.
fn analyze(program: &Program, observes: bool) -> Outcome {
    let count = program.procedures.len() as u32;
    let shared_fuel = BASE_FUEL + FUEL_PER_EVENT * program.procedures.iter().map(|it| it.size()).sum::<usize>();
    let waves: [&dyn Fn(u32) -> bool; 3] =
        [&|it| program.procedure(it).is_main, &|it| !program.is_called(it), &|_| true];
    let (mut whole, mut is_visited) = (Outcome::default(), vec![false; count as usize]);
    for is_in_wave in waves {
        let roots: Vec<_> =
            (0..count).filter(|&it| !is_visited[it as usize] && program.uses_device(it) && is_in_wave(it)).collect();
        let fuel = |root| FUEL_PER_EVENT * program.procedure(root).size() + shared_fuel / roots.len();
        for outcome in
            roots.par_iter().map(|&root| machine::run(program, root, fuel(root), observes)).collect::<Vec<_>>()
        {
            outcome.visited.iter().for_each(|&procedure| is_visited[procedure as usize] = true);
            whole.findings.extend(outcome.findings);
            whole.observations.extend(outcome.observations);
        }
    }
    whole
}
