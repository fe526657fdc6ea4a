//! Passing on what flang prints, in terms of the user's source: no marker, no stack dump and no IR.

use std::collections::HashSet;
use std::io::{Read, Seek, Write};
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::sync::LazyLock;

use accolade_ir_core::Diagnostic;
use accolade_passes::constructs::{Marker, Operand};
use regex_lite::Regex;

use crate::report;
use crate::sys::toolchain::{Error, Result};

/// What the lines start with from which on flang talks only to its own developers.
const CRASHES: [&str; 4] = ["PLEASE submit a bug report", "Stack dump:", "LLVM ERROR:", "fatal internal error:"];

/// Parts of the lines that say nothing about the source. No option turns off the second, which all device code gets.
const NOISE: [&str; 2] = [": note: see current operation", "[-Woverride-module]"];

/// What a run of flang is about.
pub(crate) struct Log<'a> {
    /// The user's name for the source.
    pub(super) source: &'a Path,
    /// The file that flang reads in its place.
    pub(super) copy: &'a Path,
    pub(super) operands: &'a [Operand],
}

impl<'a> Log<'a> {
    pub(crate) fn of(source: &'a Path) -> Self {
        Self { source, copy: source, operands: &[] }
    }

    /// Has `run` run the command, and writes its messages to `out`. Fails on every error, though flang goes on after
    /// some.
    pub(crate) fn run(
        &self,
        mut command: Command,
        run: impl FnOnce(Command) -> Result<()>,
        out: &mut dyn Write,
    ) -> Result<()> {
        let failed = || Error::io("keep the messages about", self.source);
        let mut file = tempfile::tempfile().map_err(failed())?;
        command.stderr(file.try_clone().map_err(failed())?);
        let (outcome, mut log) = (run(command), Vec::new());
        file.rewind().and_then(|()| file.read_to_end(&mut log)).map_err(failed())?;
        let status = if let Err(Error::Tool(status)) = outcome { Some(status) } else { None };
        let has_error = self.pass_on(&String::from_utf8_lossy(&log), status, out);
        if has_error { Err(Error::Reported) } else { outcome }
    }

    /// Returns whether there was an error.
    fn pass_on(&self, log: &str, status: Option<ExitStatus>, out: &mut dyn Write) -> bool {
        let log = log.replace(&*self.copy.to_string_lossy(), &self.source.to_string_lossy());
        let (mut lines, mut refused, mut has_error) = (log.lines().peekable(), HashSet::new(), false);
        let mut crash = status.filter(|status| status.code().is_none()).map(|status| status.to_string());
        while let Some(line) = lines.next() {
            if let Some(reason) = CRASHES.iter().find_map(|start| line.strip_prefix(start)) {
                crash = Some(reason.trim().to_owned())
                    .filter(|_| line.starts_with("fatal"))
                    .or(crash)
                    .or(Some(String::new()));
                break;
            } else if let Some(marker) = lines.peek().and_then(|quote| marker_in(quote)) {
                lines.nth(1);
                if let (Marker::Operand(number), Some((_, reason))) = (marker, line.split_once(": error: "))
                    && let Some(operand) = self.operands.get(number).filter(|_| refused.insert(number))
                {
                    let text = String::from_utf8_lossy(&operand.text);
                    let error =
                        Diagnostic::error(operand.place.clone(), format_args!("flang cannot read `{text}`: {reason}"));
                    let help = "check its spelling, and that this scope declares it";
                    report::write(
                        &[if reason.contains("No explicit type") { error.with_help(help) } else { error }],
                        out,
                    );
                }
            } else if let Some((place, reason)) = from_mlir(line) {
                match reason.split_once("not yet implemented: ") {
                    Some((_, what)) => _ = writeln!(out, "{place}: error: flang has not implemented this yet: {what}"),
                    None => self.say_crashed(&format!("at {place}"), out),
                }
                return true;
            } else if !NOISE.iter().any(|noise| line.contains(noise)) {
                has_error |= line.starts_with("error: ");
                _ = writeln!(out, "{line}");
            }
        }
        crash.iter().for_each(|reason| self.say_crashed(reason, out));
        has_error || crash.is_some()
    }

    fn say_crashed(&self, reason: &str, out: &mut dyn Write) {
        let reason = if reason.is_empty() { String::new() } else { format!(" ({reason})") };
        _ = writeln!(out, "accolade: error: flang crashed on `{}`{reason}", self.source.display());
        _ = writeln!(out, "  if `flang -c` compiles that file, this is a fault of Accolade's, and else one of flang's");
    }
}

/// The marker that a line of source starts with.
fn marker_in(quote: &str) -> Option<Marker> {
    Marker::named(quote.trim_start().strip_prefix("associate(")?.split_once("=>")?.0)
}

/// The place and the text of an error from flang's MLIR passes, which a dump of IR may follow.
fn from_mlir(line: &str) -> Option<(String, &str)> {
    static ERROR: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"^(?:error: )?loc\(.*?"([^"]*)":(\d+:\d+).*?\): (?:error: )?(.*)"#).expect("it is valid")
    });
    let line = Some(line).filter(|line| line.contains("error: "))?;
    let (_, [file, position, reason]) = ERROR.captures(line.get(..line.floor_char_boundary(2000))?)?.extract();
    Some((format!("{file}:{position}"), reason))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passed_on(log: &str) -> (String, bool) {
        let mut out = Vec::new();
        let has_error = Log::of(Path::new("a.f90")).pass_on(log, None, &mut out);
        (String::from_utf8(out).unwrap(), has_error)
    }

    #[test]
    fn a_crash_takes_two_lines() {
        for log in [
            "fatal internal error: CHECK(x) failed\nPLEASE submit a bug report\nStack dump:\n#0 0x1",
            "error: loc(\"a.f90\":3:1): 'fir.x' op is wrong\n\"builtin.module\"() ({\n})",
        ] {
            let (text, has_error) = passed_on(log);
            assert!(has_error && text.lines().count() == 2 && text.contains("flang crashed on `a.f90` ("), "{text}");
        }
    }

    #[test]
    fn what_flang_lacks_is_named_at_its_place() {
        let log = "error: loc(\"a.f90\":3:1): /build/X.cpp:9: not yet implemented: teams\nLLVM ERROR: aborting";
        assert_eq!(passed_on(log), ("a.f90:3:1: error: flang has not implemented this yet: teams\n".to_owned(), true));
    }

    #[test]
    fn warnings_pass_unless_they_are_about_a_marker() {
        let own = "a.f90:1:1: warning: odd\n  x = 1\n  ^\n";
        let log = format!("a.f90:2:9: warning: unset\n  associate(accolade_o1=>y);end associate\n   ^\n{own}");
        assert_eq!(passed_on(&log), (own.to_owned(), false));
    }
}
