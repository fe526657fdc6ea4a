//! Passes by name, and their options.

use std::fmt;
use std::str::FromStr;

use super::{Pass, Pipeline};

/// A pipeline that names an unknown pass, gives a bad option, or is malformed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PipelineError(String);

impl PipelineError {
    /// An error with this message.
    pub fn new(message: impl fmt::Display) -> Self {
        Self(message.to_string())
    }
}

impl fmt::Display for PipelineError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for PipelineError {}

type Create = fn(&Options<'_>) -> Result<Box<dyn Pass>, PipelineError>;

/// How to make a pass from its name.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct PassInfo {
    /// Its name in a pipeline, and its flag.
    pub name: &'static str,
    /// What it does, in one line.
    pub summary: &'static str,
    /// The name and meaning of each option.
    pub options: &'static [(&'static str, &'static str)],
    create: Create,
}

impl PassInfo {
    /// A pass with no options.
    pub const fn new(name: &'static str, summary: &'static str, create: Create) -> Self {
        Self { name, summary, options: &[], create }
    }

    /// Declares the options; any other is refused.
    pub const fn with_options(mut self, options: &'static [(&'static str, &'static str)]) -> Self {
        self.options = options;
        self
    }

    pub(super) fn create(&self, options: &str) -> Result<Box<dyn Pass>, PipelineError> {
        let options = Options { pass: self.name, values: super::parse::options(options)? };
        match options.values.iter().find(|(name, _)| self.options.iter().all(|(known, _)| known != name)) {
            Some((name, _)) => Err(PipelineError(format!("the pass `{}` has no option `{name}`", self.name))),
            None => (self.create)(&options),
        }
    }
}

/// A name for a list of passes.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct PipelineInfo {
    /// Its name in another pipeline, and its flag.
    pub name: &'static str,
    /// What it does, in one line.
    pub summary: &'static str,
    pub(super) build: fn() -> Pipeline,
}

impl PipelineInfo {
    /// Names the pipeline that `build` makes.
    pub const fn new(name: &'static str, summary: &'static str, build: fn() -> Pipeline) -> Self {
        Self { name, summary, build }
    }
}

/// The options that a pipeline's text gives one pass.
pub struct Options<'a> {
    pass: &'static str,
    /// An option with no `=` has no value.
    values: Vec<(&'a str, Option<&'a str>)>,
}

impl Options<'_> {
    fn last(&self, name: &str) -> Option<Option<&str>> {
        self.values.iter().rfind(|&&(other, _)| other == name).map(|&(_, value)| value)
    }

    fn bad_value(&self, name: &str, problem: impl fmt::Display) -> PipelineError {
        PipelineError(format!("the option `{name}` of `{}`: {problem}", self.pass))
    }

    /// A switch, which is on when it is given with no value.
    ///
    /// # Errors
    /// If its value is not a truth value.
    pub fn flag(&self, name: &str, default: bool) -> Result<bool, PipelineError> {
        match self.last(name) {
            None => Ok(default),
            Some(None | Some("true" | "True" | "TRUE" | "1")) => Ok(true),
            Some(Some("false" | "False" | "FALSE" | "0")) => Ok(false),
            Some(_) => Err(self.bad_value(name, "expected `true` or `false`")),
        }
    }

    /// The value of an option, if it is given.
    ///
    /// # Errors
    /// If it is not a `T`.
    pub fn value<T: FromStr<Err: fmt::Display>>(&self, name: &str) -> Result<Option<T>, PipelineError> {
        let parse =
            |value: Option<&str>| value.unwrap_or_default().parse().map_err(|error| self.bad_value(name, error));
        self.last(name).map(parse).transpose()
    }
}

/// The passes and pipelines that text can name.
#[derive(Clone, Default)]
pub struct Catalog {
    passes: Vec<PassInfo>,
    pipelines: Vec<PipelineInfo>,
}

impl Catalog {
    /// Adds a pass, in place of any of the same name.
    pub fn add_pass(&mut self, pass: PassInfo) {
        self.passes.retain(|other| other.name != pass.name);
        self.passes.push(pass);
    }

    /// Adds a pipeline, in place of any of the same name.
    pub fn add_pipeline(&mut self, pipeline: PipelineInfo) {
        self.pipelines.retain(|other| other.name != pipeline.name);
        self.pipelines.push(pipeline);
    }

    /// The passes.
    pub fn passes(&self) -> &[PassInfo] {
        &self.passes
    }

    /// The pipelines.
    pub fn pipelines(&self) -> &[PipelineInfo] {
        &self.pipelines
    }
}
