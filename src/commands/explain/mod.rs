//! `accolade explain`: says what the compiler does, by source line.

mod filter;
mod html;
mod summary;

use std::fmt::Write as _;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use accolade_ir_core::Module;
use accolade_passes::Target;
use accolade_passes::explain::{Digest, Explanation, Note};

use self::filter::Filter;
use crate::commands::check::Inputs;
use crate::report::{self, lines_of, shorten};
use crate::sys::output::Output;

pub(crate) const EXAMPLES: &str = "\
Examples:
  accolade explain jacobi.f90
  accolade explain --kind=loop,array --file=solver.f90 src/
  accolade explain --html report.html src/";

const NOTHING_TO_SAY: &str = "Nothing here moves data or runs on a device.";
/// A line of source is cut after this many characters.
const LONGEST_LINE: usize = 200;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    filter: Filter,
    /// Write one self-contained page instead: the annotated source, and each variable's lifetime on the device
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

pub(crate) fn run(arguments: &Arguments) -> ExitCode {
    if let Some(path) = arguments.html.as_deref().filter(|path| !path.starts_with("/dev") && holds_other_work(path)) {
        let path = path.display();
        report::print_error(format_args!("`--html` would replace `{path}`, which is not a page; name the page first"));
        return ExitCode::from(2);
    }
    let target = Target::default();
    let digest = |module: &mut Module| Digest::with_arrays(module, &target);
    let Some(mut explanation) = arguments.inputs.process(&target, digest, Explanation::of) else {
        return ExitCode::FAILURE;
    };
    arguments.filter.apply(&mut explanation);
    let Some(path) = &arguments.html else { return report::print(&text(&explanation), ExitCode::SUCCESS) };
    match write_file(path, &html::page(&explanation)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            report::write(&[report::file_error(path.display(), "write", &error)], &mut io::stderr());
            ExitCode::FAILURE
        }
    }
}

/// Prints the notes on one module to standard error, a line each.
pub(crate) fn print_notes(module: &Module, target: &Target) {
    let digest = Digest::of(module, target);
    let line = |note: &Note| format!("{}: remark[{}]: {}\n", shorten(&note.place), note.topic.name(), note.text);
    _ = io::stderr().write_all(Explanation::of(vec![digest]).notes.iter().map(line).collect::<String>().as_bytes());
}

/// Whether `path` is a file with contents that are no page, as the first source is after `--html *.f90`.
fn holds_other_work(path: &Path) -> bool {
    let (Ok(path), Ok(metadata)) = (path.canonicalize(), fs::metadata(path)) else { return false };
    let is_named_page = path.extension().is_some_and(|extension| extension == "html" || extension == "htm");
    let is_page = || fs::read(&path).is_ok_and(|text| text.to_ascii_lowercase().starts_with(b"<!doctype html"));
    metadata.is_file() && metadata.len() > 0 && !is_named_page && !is_page()
}

fn write_file(path: &Path, text: &str) -> io::Result<()> {
    let mut output = Output::open(Some(path).filter(|&path| path != Path::new("-")))?;
    output.file().write_all(text.as_bytes())?;
    output.commit()
}

fn text(explanation: &Explanation) -> String {
    let mut text = String::new();
    for notes in explanation.notes.chunk_by(|a, b| a.place.file == b.place.file) {
        let (file, lines) = (shorten(&notes[0].place).file, lines_of(&notes[0].place.file));
        for notes in notes.chunk_by(|a, b| a.place.line == b.place.line) {
            let number = notes[0].place.line;
            let line = lines.get((number as usize).wrapping_sub(1)).map_or("", |line| line.trim());
            let line: String = line.chars().map(|c| if c.is_control() { ' ' } else { c }).take(LONGEST_LINE).collect();
            _ = writeln!(text, "{file}:{number}: {line}");
            for note in notes {
                _ = writeln!(text, "    {:<9} {}", note.topic.name(), note.text);
            }
        }
    }
    if text.is_empty() {
        format!("{NOTHING_TO_SAY}\n")
    } else {
        format!("{}\n\n{text}", summary::lines(&explanation.notes).join("\n"))
    }
}
