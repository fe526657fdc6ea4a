//! Errors, warnings and remarks as plain data that outlives the module they are about.

use std::fmt;

/// A message of more bytes loses its middle.
const LONGEST_MESSAGE: usize = 8 << 10;

/// A result whose error is a [`Diagnostic`].
pub type Result<T, E = Diagnostic> = std::result::Result<T, E>;

/// How much a diagnostic matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    /// The input cannot be compiled.
    Error,
    /// The input is probably not what was meant.
    Warning,
    /// Something that the compiler did.
    Remark,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Remark => "remark",
        })
    }
}

/// A position in a file. Lines and columns count from one; line zero means that only the file is known.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Place {
    /// The file's name.
    pub file: String,
    /// The line.
    pub line: u32,
    /// The column, in bytes.
    pub column: u32,
    /// The text around the place and the place's byte offset in it, when the file is the MLIR that was read.
    pub excerpt: Option<(String, usize)>,
}

impl Place {
    /// A place with no excerpt.
    pub fn new(file: impl Into<String>, line: u32, column: u32) -> Self {
        Self { file: file.into(), line, column, excerpt: None }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            0 => f.write_str(&self.file),
            line => write!(f, "{}:{line}:{}", self.file, self.column),
        }
    }
}

/// A message about a place, with related places and advice.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Diagnostic(Box<Parts>);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Parts {
    place: Place,
    severity: Severity,
    code: Option<&'static str>,
    message: String,
    notes: Vec<(Place, String)>,
    help: Option<String>,
}

impl Diagnostic {
    /// An error at `place`.
    pub fn error(place: Place, message: impl fmt::Display) -> Self {
        let mut message = message.to_string();
        // It may spell a type, and those of real programs reach hundreds of kilobytes.
        if message.len() > LONGEST_MESSAGE {
            let (head, tail) = (LONGEST_MESSAGE / 2, message.len() - LONGEST_MESSAGE / 2);
            let (head, tail) = (message.floor_char_boundary(head), message.ceil_char_boundary(tail));
            message = format!("{} ... {}", &message[..head], &message[tail..]);
        }
        Self(Box::new(Parts { place, severity: Severity::Error, code: None, message, notes: Vec::new(), help: None }))
    }

    /// Changes the severity.
    #[must_use]
    pub fn with_severity(mut self, severity: Severity) -> Self {
        self.0.severity = severity;
        self
    }

    /// Names the kind of fault, for tools and filters.
    #[must_use]
    pub fn with_code(mut self, code: &'static str) -> Self {
        self.0.code = Some(code);
        self
    }

    /// Adds a related place.
    #[must_use]
    pub fn with_note(mut self, place: Place, message: impl fmt::Display) -> Self {
        self.0.notes.push((place, message.to_string()));
        self
    }

    /// Says what to do about it.
    #[must_use]
    pub fn with_help(mut self, help: impl fmt::Display) -> Self {
        self.0.help = Some(help.to_string());
        self
    }

    /// Where it is.
    pub fn place(&self) -> &Place {
        &self.0.place
    }

    /// How much it matters.
    pub fn severity(&self) -> Severity {
        self.0.severity
    }

    /// The kind of fault, if it has a name.
    pub fn code(&self) -> Option<&'static str> {
        self.0.code
    }

    /// What is the matter.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The related places.
    pub fn notes(&self) -> &[(Place, String)] {
        &self.0.notes
    }

    /// What to do about it.
    pub fn help(&self) -> Option<&str> {
        self.0.help.as_deref()
    }
}

/// `FILE:LINE:COLUMN: SEVERITY[CODE]: message`, then a line for each note and for the advice.
impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.place(), self.severity())?;
        if let Some(code) = self.code() {
            write!(f, "[{code}]")?;
        }
        write!(f, ": {}", self.message())?;
        for (place, note) in self.notes() {
            write!(f, "\n{place}: note: {note}")?;
        }
        self.help().map_or(Ok(()), |help| write!(f, "\nhelp: {help}"))
    }
}

impl std::error::Error for Diagnostic {}
