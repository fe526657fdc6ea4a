//! Finding ops by the symbols that they define.

use std::borrow::Borrow;

use foldhash::HashMap;
use rayon::prelude::*;

use crate::module::GLANCED_PER_TASK;
use crate::{Attr, AttrData, Op, Traits, Unit};

/// The symbols of one module.
#[derive(Clone, Default)]
pub struct Symbols<'a> {
    ops: HashMap<&'a str, Op<'a>>,
    /// Pairs of a definition and a later one of the same name.
    pub(crate) clashes: Vec<(Op<'a>, Op<'a>)>,
}

impl<'a> Symbols<'a> {
    /// The symbols that `ops` define. Of two with the same name the first counts.
    pub fn new(ops: impl IntoIterator<Item = Op<'a>>) -> Self {
        Self::from_named(0, named(ops.into_iter()))
    }

    /// The symbols that the top-level ops of `units` define.
    #[doc(hidden)]
    pub fn of_units(units: &'a [impl Borrow<Unit> + Sync]) -> Self {
        // Reaching a name takes a chain of cache misses, so that part runs on all threads.
        let of_chunk = |units: &'a [_]| named(units.iter().map(Borrow::borrow).flat_map(Unit::top_ops)).collect();
        let named: Vec<Vec<_>> = units.par_chunks(GLANCED_PER_TASK).map(of_chunk).collect();
        Self::from_named(named.iter().map(Vec::len).sum(), named.into_iter().flatten())
    }

    fn from_named(capacity: usize, ops: impl Iterator<Item = (&'a str, Op<'a>)>) -> Self {
        let mut symbols = Self::default();
        symbols.ops.reserve(capacity);
        for (name, op) in ops {
            let first = *symbols.ops.entry(name).or_insert(op);
            if first != op {
                symbols.clashes.push((first, op));
            }
        }
        symbols
    }

    /// The symbols that are defined directly inside `op`.
    pub fn inside(op: Op<'a>) -> Self {
        Self::new(children(op))
    }

    /// The op that defines `name`.
    #[inline]
    pub fn get(&self, name: &str) -> Option<Op<'a>> {
        self.ops.get(name).copied()
    }

    /// The op that a symbol reference names, through any nested symbol tables.
    pub fn resolve(&self, cx: &crate::Context, reference: Attr) -> Option<Op<'a>> {
        let AttrData::SymbolRef { root, nested } = cx.attr_data(reference) else { return None };
        nested.iter().try_fold(self.get(root)?, |table, name| {
            let is_table = table.has(Traits::SYMBOL_TABLE) || table.is_unknown();
            children(table).find(|op| is_table && op.symbol_name() == Some(name))
        })
    }
}

fn named<'a>(ops: impl Iterator<Item = Op<'a>>) -> impl Iterator<Item = (&'a str, Op<'a>)> {
    ops.filter_map(|op| Some((op.symbol_name()?, op)))
}

fn children(op: Op<'_>) -> impl Iterator<Item = Op<'_>> {
    let unit = op.unit();
    op.regions().iter().flat_map(|&region| unit.blocks(region)).flat_map(|block| unit.ops(block))
}
