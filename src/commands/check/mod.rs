//! `accolade check`: reports mapping faults and races.

mod database;
mod formats;
mod inputs;
mod levels;
mod load;
mod order;
mod respell;
mod workspace;

use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use accolade_ir_core::{Diagnostic, Module, Severity};
use accolade_passes::Target;
use accolade_passes::check::{self, Kind, Summary};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use self::formats::{Format, Results};
pub(crate) use self::inputs::Inputs;
use self::levels::Levels;
pub(crate) use self::respell::respell;
use crate::report::{print, shorten};

pub(crate) const EXAMPLES: &str = "\
Examples:
  accolade check solver.f90 main.f90
  accolade check -I include -D USE_GPU src/
  accolade check --format=sarif build/compile_commands.json > findings.sarif
  accolade check --gaps src/
  accolade check --explain stale-host

A comment such as `! accolade: allow(leak)` or `! accolade: deny(leak)` sets the level for its own line.";

#[derive(clap::Args)]
#[command(mut_arg("files", |files| files.required(false).required_unless_present("explain")))]
pub(crate) struct Arguments {
    #[command(flatten)]
    inputs: Inputs,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    levels: Levels,
    /// Also list each place where the analysis lost track, and why
    #[arg(long)]
    gaps: bool,
    /// Describe a kind of finding, with a wrong and a right example
    #[arg(long, value_name = "KIND", value_parser = kind_parser(), conflicts_with = "files")]
    explain: Option<Kind>,
    /// Print how long the analysis took, without the front end and reading
    #[arg(long)]
    timing: bool,
}

fn kind_values() -> impl Iterator<Item = PossibleValue> {
    Kind::ALL.iter().map(|kind| PossibleValue::new(kind.name()).help(kind.summary()))
}

fn kind_parser() -> impl TypedValueParser<Value = Kind> {
    PossibleValuesParser::new(kind_values()).try_map(|name| Kind::from_name(&name).ok_or("no such kind"))
}

pub(crate) fn run(arguments: &Arguments) -> ExitCode {
    if let Some(kind) = arguments.explain {
        return print(&format!("## {kind}\n\n{}", kind.explanation()), ExitCode::SUCCESS);
    }
    let spent = Mutex::new(Duration::ZERO);
    let timed = |start: Instant| *spent.lock().unwrap_or_else(|poisoned| poisoned.into_inner()) += start.elapsed();
    let target = Target::default();
    let summarize = |module: &mut Module| {
        let start = Instant::now();
        let summary = Summary::of(module, &target);
        timed(start);
        Ok(summary)
    };
    let analyze = |summaries: Vec<Summary>| {
        let start = Instant::now();
        let report = check::report(&summaries);
        timed(start);
        report
    };
    let Some(report) = arguments.inputs.process(&target, summarize, analyze) else { return ExitCode::FAILURE };
    if arguments.timing {
        let spent = spent.into_inner().unwrap_or_default();
        _ = writeln!(io::stderr(), "analysis: {:.3} s", spent.as_secs_f64());
    }
    let findings = arguments.levels.apply(report.findings.iter().map(with_short_paths));
    let has_errors = findings.iter().any(|finding| finding.severity() == Severity::Error);
    let results = Results { findings: &findings, coverage: &report.coverage, lists_gaps: arguments.gaps };
    let status = print(&arguments.format.render(&results), ExitCode::from(u8::from(has_errors)));
    // Tools read the other formats, and people read this.
    if arguments.format != Format::Human {
        _ = writeln!(io::stderr(), "{}", results.extent());
    }
    status
}

fn with_short_paths(finding: &Diagnostic) -> Diagnostic {
    let mut short = Diagnostic::error(shorten(finding.place()), finding.message()).with_severity(finding.severity());
    short = finding.notes().iter().fold(short, |short, (place, note)| short.with_note(shorten(place), note));
    short = finding.code().into_iter().fold(short, Diagnostic::with_code);
    finding.help().into_iter().fold(short, Diagnostic::with_help)
}
