//! `fir-opt-22` and Accolade make the same text of generated FIR and memref programs.

use std::process::{Command, ExitCode};

use accolade_generator::properties::transformed;
use accolade_generator::{Flavor, Program, runner};
use accolade_test_support::{Outcome, needing, run_all, stdout_of};
use proptest::strategy::{Strategy, ValueTree};

const TOOL: &str = "fir-opt-22";
const SEPARATOR: &str = "// -----\n";

const BOTH: &[Flavor] = &[Flavor::Fir, Flavor::Memref];

const COMPARISONS: [(&str, &[Flavor], &str); 3] = [
    ("text", BOTH, ""),
    (
        "fir_implicit_data",
        &[Flavor::Fir],
        "acc-initialize-fir-analyses,acc-implicit-data,func.func(openacc-legalize-data-values)",
    ),
    ("memref_implicit_data", &[Flavor::Memref], "acc-implicit-data,func.func(openacc-legalize-data-values)"),
];

fn main() -> ExitCode {
    let mut trials =
        Vec::from(COMPARISONS.map(|(name, flavors, passes)| needing(&[TOOL], name, move || agrees(flavors, passes))));
    trials.push(needing(&[TOOL], "lowered_declare_is_valid", lowered_declare_is_valid));
    run_all(trials)
}

fn programs(flavors: &'static [Flavor]) -> Vec<Program> {
    let (mut runner, programs) = (runner(32), Program::strategy(flavors));
    (0..runner.config().cases).map(|_| programs.new_tree(&mut runner).unwrap().current()).collect()
}

/// What the tool makes of each text, from one run of it.
fn reference(texts: &[String], passes: &str) -> Result<Vec<String>, accolade_test_support::Failed> {
    let flags = ["--split-input-file", &format!("--pass-pipeline=builtin.module({passes})")];
    let output = stdout_of(Command::new(TOOL).args(flags), texts.join(SEPARATOR))?;
    Ok(output.split(SEPARATOR).map(str::to_owned).collect())
}

fn compare(theirs: &[String], ours: &[String]) -> Outcome {
    assert_eq!(theirs.len(), ours.len());
    if let Some((theirs, ours)) = theirs.iter().zip(ours).find(|(theirs, ours)| theirs.trim_end() != ours.trim_end()) {
        let first = theirs.lines().zip(ours.lines()).find(|(theirs, ours)| theirs != ours);
        Err(format!("the first lines that differ are {first:#?}\n{TOOL}:\n{theirs}\nAccolade:\n{ours}"))?;
    }
    Ok(())
}

fn ours(texts: &[String], passes: &str) -> Result<Vec<String>, String> {
    texts.iter().map(|text| Ok(transformed(text, &format!("builtin.module({passes})"))?.to_string())).collect()
}

fn agrees(flavors: &'static [Flavor], passes: &str) -> Outcome {
    let texts: Vec<_> = programs(flavors).iter().map(Program::text).collect();
    compare(&reference(&texts, passes)?, &ours(&texts, passes)?)
}

fn lowered_declare_is_valid() -> Outcome {
    let texts: Vec<_> = programs(BOTH).iter().map(Program::text_with_open_declares).collect();
    let lowered = ours(&texts, "acc-lower-declare")?;
    compare(&reference(&lowered, "")?, &lowered)
}
