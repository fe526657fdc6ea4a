//! Shows diagnostics to a person: `FILE:LINE:COLUMN: SEVERITY: message`, then the line that it is about.

mod quote;
mod source;

use std::fmt::{Display, Write as _};
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use accolade_ir_core::{Diagnostic, Place, Severity};
use annotate_snippets::Renderer as Quoter;
use clap::builder::styling::{AnsiColor, Style};

use quote::Sources;
pub(crate) use source::{lines_of, shorten};

const MESSAGE: Style = Style::new().bold();
const NOTE: Style = AnsiColor::Cyan.on_default().bold();

/// Turns diagnostics into text. It remembers the files that it has quoted.
#[derive(Default)]
pub(crate) struct Renderer {
    has_color: bool,
    sources: Sources,
}

impl Renderer {
    /// A renderer whose text is meant for `stream`: in colour if that is a terminal and the user has not opted out.
    pub(crate) fn for_stream(stream: &impl IsTerminal) -> Self {
        let opted_out = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty())
            || std::env::var_os("TERM").is_some_and(|terminal| terminal == "dumb");
        Self { has_color: !opted_out && stream.is_terminal(), sources: Sources::default() }
    }

    /// The diagnostic with its notes and advice, ending in a line break.
    pub(crate) fn render(&mut self, diagnostic: &Diagnostic) -> String {
        let severity = diagnostic.severity();
        let label = diagnostic.code().map_or_else(|| severity.to_string(), |code| format!("{severity}[{code}]"));
        let label = self.paint(style_of(severity), label);
        let mut text = self.entry(diagnostic.place(), &label, &self.paint(MESSAGE, diagnostic.message()));
        for (place, note) in diagnostic.notes() {
            text += &self.entry(place, &self.paint(NOTE, "note"), note);
        }
        if let Some(help) = diagnostic.help() {
            _ = writeln!(text, "{}: {help}", self.paint(NOTE, "help"));
        }
        text
    }

    fn entry(&mut self, place: &Place, label: &str, message: &str) -> String {
        let style = if self.has_color { Quoter::styled() } else { Quoter::plain() };
        let quote = self.sources.quote(place, &style).unwrap_or_default();
        format!("{}: {label}: {message}\n{quote}", self.paint(MESSAGE, place))
    }

    fn paint(&self, style: Style, text: impl Display) -> String {
        if self.has_color { format!("{style}{text}{style:#}") } else { text.to_string() }
    }
}

fn style_of(severity: Severity) -> Style {
    let color = match severity {
        Severity::Error => AnsiColor::Red,
        Severity::Warning => AnsiColor::Magenta,
        Severity::Remark => AnsiColor::Blue,
    };
    color.on_default().bold()
}

/// Writes `diagnostics` to `log`, which is standard error or a buffer on its way there.
pub(crate) fn write(diagnostics: &[Diagnostic], log: &mut dyn Write) {
    if diagnostics.is_empty() {
        return;
    }
    let mut renderer = Renderer::for_stream(&io::stderr());
    for diagnostic in diagnostics {
        // When standard error is closed there is nowhere left to complain.
        _ = log.write_all(renderer.render(diagnostic).as_bytes());
    }
}

/// Prints an error that is about no place in particular.
pub(crate) fn print_error(message: impl Display) {
    write(&[Diagnostic::error(Place::new("accolade", 0, 0), message)], &mut io::stderr());
}

/// An error about the whole of the file `name`: `cannot ACTION: reason`.
pub(crate) fn file_error(name: impl Display, action: &str, error: &io::Error) -> Diagnostic {
    let reason = error.to_string();
    let reason = reason.split(" (os error").next().unwrap_or_default();
    Diagnostic::error(Place::new(name.to_string(), 0, 0), format_args!("cannot {action}: {reason}"))
}

/// Writes `text` to standard output, and gives `status` unless that fails.
pub(crate) fn print(text: &str, status: ExitCode) -> ExitCode {
    match io::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            write(&[file_error("<stdout>", "write", &error)], &mut io::stderr());
            ExitCode::FAILURE
        }
        _ => status,
    }
}
