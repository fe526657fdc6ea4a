//! Says what the compiler does with a program, by source line.

mod clauses;
mod kernels;
mod loops;
mod transfers;

use accolade_ir_core::{Diagnostic, Module, Place};

use crate::check::{self, Program, Summary};
use crate::{Target, pipelines};

/// What a note is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Topic {
    /// A clause that the compiler adds.
    Implicit,
    /// What a clause moves or reserves.
    Data,
    /// Whether a loop runs in parallel.
    Loop,
    /// Whether an array statement does.
    Array,
    /// A transfer that every iteration of a loop makes again.
    Repeated,
}

impl Topic {
    /// Every topic.
    pub const ALL: &[Self] = &[Self::Implicit, Self::Data, Self::Loop, Self::Array, Self::Repeated];

    /// A word for it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Implicit => "implicit",
            Self::Data => "data",
            Self::Loop => "loop",
            Self::Array => "array",
            Self::Repeated => "repeated",
        }
    }
}

/// One thing that the compiler does.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Note {
    /// Where.
    pub place: Place,
    /// What about.
    pub topic: Topic,
    /// What, with source text between backquotes.
    pub text: String,
}

impl Note {
    /// Whether it says that a loop or an array statement runs in parallel.
    pub fn is_parallel(&self) -> bool {
        self.text.starts_with(loops::PARALLEL)
    }

    fn reading_order(&self) -> impl Ord {
        (&self.place.file, self.place.line, self.topic, &self.text)
    }
}

/// A stretch of the program during which a variable has a device copy.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Lifetime {
    /// Where the copy is made.
    pub begin: Place,
    /// Where it is removed, unless it stays to the end of the program or is left to an unknown caller.
    pub end: Option<Place>,
    /// The variable's name where it is declared.
    pub variable: String,
}

/// A place where a variable is copied.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Transfer {
    /// Where.
    pub place: Place,
    /// The variable's name where it is declared.
    pub variable: String,
    /// The direction.
    pub is_to_host: bool,
}

/// All that is said about a program. Each list is in the order of files and lines.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Explanation {
    /// The notes.
    pub notes: Vec<Note>,
    /// The lives of the device copies.
    pub lifetimes: Vec<Lifetime>,
    /// The copies between host and device.
    pub transfers: Vec<Transfer>,
}

/// What an [`Explanation`] needs of one module.
#[derive(Debug)]
pub struct Digest {
    summary: Summary,
    notes: Vec<Note>,
}

impl Digest {
    /// Digests a [prepared](crate::pipelines::prepare) module. Nothing is said about its array statements.
    pub fn of(module: &Module, target: &Target) -> Self {
        let mut notes = [loops::notes(module, target), clauses::implicit_notes(module)].concat();
        notes.retain(|note| note.topic != Topic::Array);
        Self { summary: Summary::of(module, target), notes }
    }

    /// The same with its array statements, for which this turns them into loops as the lowering does.
    pub fn with_arrays(module: &mut Module, target: &Target) -> Result<Self, Vec<Diagnostic>> {
        let summary = Summary::of(module, target);
        pipelines::scalarize(target).run(module)?;
        Ok(Self { summary, notes: [loops::notes(module, target), clauses::implicit_notes(module)].concat() })
    }
}

impl Explanation {
    /// Explains the modules behind `digests`, taken as one program.
    pub fn of(digests: Vec<Digest>) -> Self {
        let (summaries, notes): (Vec<_>, Vec<_>) = digests.into_iter().map(|it| (it.summary, it.notes)).unzip();
        let mut explanation = Self { notes: notes.concat(), ..Self::default() };
        for program in Program::link_all(&summaries) {
            transfers::describe(&program, &check::observe(&program), &mut explanation);
        }
        sort_and_dedup(&mut explanation.notes);
        explanation.notes.sort_by(|a, b| a.reading_order().cmp(&b.reading_order()));
        sort_and_dedup(&mut explanation.lifetimes);
        sort_and_dedup(&mut explanation.transfers);
        explanation
    }
}

fn sort_and_dedup<T: Ord>(items: &mut Vec<T>) {
    items.sort();
    items.dedup();
}
