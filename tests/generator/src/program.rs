//! The choices that make a program.

use std::fmt;

use proptest::prelude::*;

use crate::Flavor;
use crate::emit::emit;

/// One statement: what it is, then five choices that it may use. A statement with a body takes the ones that follow, up
/// to one that means "end". Any list is a valid program, so removing a statement or lowering a byte shrinks one.
pub(crate) type Statement = [u8; 6];

const MOST_STATEMENTS: usize = 64;

/// A valid OpenACC program. Its `Debug` form is its text.
#[derive(Clone)]
pub struct Program {
    /// The source dialect.
    pub flavor: Flavor,
    /// The choices for the globals.
    pub(crate) header: Statement,
    pub(crate) statements: Vec<Statement>,
}

impl Program {
    /// The program that any bytes stand for, such as a fuzzer's.
    pub fn from_bytes(bytes: &[u8]) -> Self {
        let (flavor, rest) = bytes.split_first().unwrap_or((&0, &[]));
        let mut statements = rest.as_chunks().0.iter().copied();
        Self {
            flavor: crate::clause::pick(Flavor::ALL, *flavor),
            header: statements.next().unwrap_or_default(),
            statements: statements.take(MOST_STATEMENTS).collect(),
        }
    }

    /// Programs in any of `flavors`, for proptest.
    pub fn strategy(flavors: &'static [Flavor]) -> impl Strategy<Value = Self> {
        let statements = prop::collection::vec(any::<Statement>(), 0..40);
        (statements, any::<Statement>(), prop::sample::select(flavors)).prop_map(|(statements, header, flavor)| Self {
            flavor,
            header,
            statements,
        })
    }

    /// The program as MLIR, with every exit in place.
    pub fn text(&self) -> String {
        emit(self, true)
    }

    /// The same program without what `acc-lower-declare` adds.
    pub fn text_with_open_declares(&self) -> String {
        emit(self, false)
    }

    /// The number of statements that it was made from.
    pub fn size(&self) -> usize {
        self.statements.len()
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{}", self.text())
    }
}
