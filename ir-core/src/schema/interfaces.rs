//! Interfaces that the core and dialect-neutral passes ask ops for. Dialects may define more: an interface is any type.

use crate::{Op, ValueId};

/// A terminator that passes values to its successors.
pub struct Branch {
    /// The operands that become the arguments of the successor at an index.
    pub successor_operands: for<'a> fn(Op<'a>, usize) -> &'a [ValueId],
}

/// An op whose results are other names for the memory of an operand, or for a part of it.
pub struct ViewLike {
    /// That operand, if this op is a view.
    pub source: fn(Op<'_>) -> Option<ValueId>,
}

/// An op that calls a function.
pub struct Call {
    /// The callee's name, unless the call is indirect.
    pub callee: for<'a> fn(Op<'a>) -> Option<&'a str>,
    /// The values passed to it.
    pub arguments: for<'a> fn(Op<'a>) -> &'a [ValueId],
}

/// An op that yields the address of a global or function.
pub struct AddressOf {
    /// The symbol's name.
    pub symbol: for<'a> fn(Op<'a>) -> &'a str,
}

/// An op that defines or declares a global variable.
pub struct Global {
    /// Whether it is never written.
    pub is_constant: fn(Op<'_>) -> bool,
    /// Whether this file holds its one definition.
    pub is_definition: fn(Op<'_>) -> bool,
}
