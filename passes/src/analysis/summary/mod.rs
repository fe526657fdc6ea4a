//! A procedure reduced to its effects on memory and its control flow, free of any dialect.
//!
//! Summaries own their text, so those of many files, each read into its own context, form one program.

mod build;
mod directive;
mod event;
mod global;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

use accolade_ir_core::Place;
use foldhash::HashMap;

pub(crate) use super::clause::{Action, Fill};
pub(crate) use super::concurrency::Concurrency;
pub(crate) use super::intents::Intent;
pub(crate) use directive::*;
pub(crate) use event::*;
pub(crate) use global::*;

/// What the checker needs of one module. It does not borrow from the module, which can be freed.
#[derive(Debug, Default)]
pub struct Summary {
    pub(crate) procedures: Vec<Procedure>,
    pub(crate) globals: Vec<Global>,
    pub(crate) finalizers: Vec<Finalizer>,
    pub(crate) types: Vec<DerivedType>,
}

/// A positive number that stands for a text in every file: a string, or the symbol of a procedure or a derived type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Key(pub i64);

impl Key {
    pub(crate) fn of(text: &str) -> Self {
        Self((BuildHasherDefault::<DefaultHasher>::new().hash_one(text) >> 8) as i64 + 1)
    }
}

/// An index into [`Procedure::variables`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct VariableId(pub u32);

/// An index into [`Procedure::paths`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct PathId(pub u32);

/// An index into [`Procedure::exprs`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ExprId(pub u32);

/// An index into [`Procedure::positions`]. Each event and clause has its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Spot(pub u32);

/// A target of jumps. Labels are numbered in the order of the text.
pub(crate) type Label = u32;

/// A compact [`Place`].
#[derive(Clone, Debug)]
pub(crate) struct Position {
    pub file: Arc<str>,
    pub line: u32,
    pub column: u32,
    /// The spot of the directive or compute construct that this is a part of, or else its own.
    pub statement: Spot,
}

/// The summary of one function.
#[derive(Debug, Default)]
pub(crate) struct Procedure {
    pub symbol: String,
    /// The name in the source.
    pub name: String,
    pub is_main: bool,
    /// A variable's extents only mention variables before it.
    pub variables: Vec<Variable>,
    pub paths: Vec<Path>,
    pub exprs: Vec<Expr>,
    pub positions: Vec<Position>,
    pub body: Vec<Event>,
    pub result: Option<ExprId>,
    /// The operator of a `reduction` for each read in device code that only accumulates into its variable.
    pub accumulations: HashMap<Spot, &'static str>,
    pub start: Spot,
    /// Where the procedure, and so the life of its locals, ends.
    pub end: Spot,
}

#[derive(Debug)]
pub(crate) struct Variable {
    pub name: String,
    pub home: Home,
    /// One entry per dimension; `None` is assumed from the actual argument.
    pub extents: Vec<Option<ExprId>>,
    /// Whether a pointer may point at it.
    pub is_target: bool,
    pub declared: Option<Declared>,
}

/// Where a variable's memory comes from.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Home {
    Dummy(usize),
    Local,
    /// A copy that a compute construct makes for itself.
    Private,
    Global(String),
}

/// A way to name memory.
#[derive(Debug)]
pub(crate) enum Path {
    Variable(VariableId),
    /// A component, with its own extents if it is an array.
    Field {
        base: PathId,
        index: u32,
        name: Box<str>,
        extents: Box<[i64]>,
    },
    /// Elements, counted from zero.
    Elements {
        base: PathId,
        subscripts: Box<[Subscript]>,
    },
    /// What the descriptor or address stored at `base` refers to.
    Follow {
        base: PathId,
        link: Link,
        rank: usize,
    },
    /// A substring or a part of a complex number.
    Part(PathId),
    /// The same memory, which has this dynamic type.
    As {
        base: PathId,
        record: Key,
    },
    /// The same memory, under the name that an internal procedure has for a variable of its host.
    Named {
        base: PathId,
        name: Box<str>,
    },
    /// A variable in an `equivalence`, as the first and last byte that it has of the shared storage.
    Overlay {
        base: PathId,
        bytes: [i64; 2],
        name: Box<str>,
    },
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Subscript {
    At(ExprId),
    /// The first and the last.
    Range(ExprId, ExprId),
    /// Some elements of the dimension.
    Scattered,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Link {
    Allocatable,
    Pointer,
    /// The address of a host's variable, handed to an internal procedure.
    Capture,
}

/// A scalar computation. Truth is any value but zero.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Expr {
    Unknown,
    Constant(i64),
    Load(PathId),
    Binary(Operator, ExprId, ExprId),
    Select(ExprId, ExprId, ExprId),
    Extent(PathId, usize),
    LowerBound(PathId, usize),
    /// Whether the path names memory: a present argument, an allocated array, an associated pointer.
    Exists(PathId),
    /// `acc_is_present`.
    IsMapped(PathId),
    /// The [`Key`] of the dynamic type.
    TypeOf(PathId),
    /// Whether the type with the first key is the second, or an extension of it.
    Extends(ExprId, Key),
    /// `associated` with a target.
    IsAssociated(PathId, PathId),
    /// `command_argument_count`.
    ArgumentCount,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Less,
    Equal,
    And,
    Or,
    /// A function of which we only know that equal arguments give equal results.
    Opaque(u64),
    /// Such a function whose results are all positive.
    Positive,
}

impl Procedure {
    pub(crate) fn path(&self, path: PathId) -> &Path {
        &self.paths[path.0 as usize]
    }

    pub(crate) fn expr(&self, expr: ExprId) -> Expr {
        self.exprs[expr.0 as usize]
    }

    pub(crate) fn variable(&self, variable: VariableId) -> &Variable {
        &self.variables[variable.0 as usize]
    }

    pub(crate) fn place(&self, spot: Spot) -> Place {
        let Position { file, line, column, .. } = &self.positions[spot.0 as usize];
        Place::new(&**file, *line, *column)
    }

    pub(crate) fn statement(&self, spot: Spot) -> Spot {
        self.positions[spot.0 as usize].statement
    }

    /// `path` and the paths that it is built on, outermost first.
    pub(crate) fn ancestors(&self, path: PathId) -> impl Iterator<Item = &Path> {
        std::iter::successors(Some(self.path(path)), |path| match path {
            Path::Variable(_) => None,
            Path::Field { base, .. }
            | Path::Elements { base, .. }
            | Path::Follow { base, .. }
            | Path::Part(base)
            | Path::As { base, .. }
            | Path::Named { base, .. }
            | Path::Overlay { base, .. } => Some(self.path(*base)),
        })
    }

    /// Whether `path` is in a variable that outlives every call.
    pub(crate) fn is_global(&self, path: PathId) -> bool {
        matches!(self.home(path), Some(Home::Global(_)))
    }

    /// That of the variable that `path` starts from.
    pub(crate) fn home(&self, path: PathId) -> Option<&Home> {
        let Some(Path::Variable(variable)) = self.ancestors(path).last() else { return None };
        Some(&self.variable(*variable).home)
    }

    /// The variable and components of `path`, as in `mesh%blocks(...)%density`.
    pub(crate) fn spell(&self, path: PathId) -> String {
        let mut text = String::new();
        for step in self.ancestors(path) {
            match step {
                Path::Variable(variable) => text.insert_str(0, &self.variable(*variable).name),
                Path::Field { name, .. } => text.insert_str(0, &format!("%{name}")),
                Path::Elements { .. } if text.starts_with('%') => text.insert_str(0, "(...)"),
                Path::Overlay { name, .. } | Path::Named { name, .. } => return format!("{name}{text}"),
                _ => {}
            }
        }
        text
    }

    /// A measure of the work that one pass over the body takes.
    pub(crate) fn size(&self) -> usize {
        self.positions.len() + self.variables.len() + 1
    }
}
