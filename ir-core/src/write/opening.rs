//! Writing the first ops of a body from memory when the reader copied them from those of another.
//!
//! Copies that no edit has touched have the same parts and labels, so they read the same wherever their results have the
//! same names.

use foldhash::HashMap;

use super::Writer;
use crate::form::Form;
use crate::value_name::ValueName;
use crate::{BlockId, Op};

/// With more text than this, all is forgotten.
const MOST_BYTES: usize = 1 << 20;

#[derive(Default)]
pub(super) struct Openings {
    /// By the source of the ops, the indentation and the default dialect.
    kept: HashMap<(Form, usize, &'static str), Opening>,
    bytes: usize,
}

#[derive(Default)]
struct Opening {
    text: Vec<u8>,
    /// Those of all results, in order.
    names: Vec<ValueName>,
    /// For each op, how much of both there is up to it.
    ends: Vec<(usize, usize)>,
}

impl<'a> Writer<'a> {
    /// Writes any copied ops that `block` starts with, and returns how many.
    #[inline(always)]
    pub(super) fn opening(&mut self, block: BlockId) -> usize {
        match self.unit().copied_ops(block).filter(|_| !self.options().locations && self.visits.is_none()) {
            Some((source, count)) => self.copied_ops(block, source, count),
            None => 0,
        }
    }

    #[inline(never)]
    fn copied_ops(&mut self, block: BlockId, source: Form, count: usize) -> usize {
        if self.openings.bytes > MOST_BYTES {
            self.openings = Openings::default();
        }
        let (unit, key) = (self.unit(), (source, self.indent, self.default_dialect));
        let mut opening = self.openings.kept.remove(&key).unwrap_or_default();
        let names = unit.copied_results().iter().map(|&value| self.names.get(value));
        let same_names = names.zip(&opening.names).take_while(|(ours, theirs)| ours == *theirs).count();
        let mut written = opening.ends.partition_point(|&(_, names)| names <= same_names).min(count);
        if let Some(&(text, _)) = opening.ends[..written].last() {
            self.out.extend_from_slice(&opening.text[..text]);
        }
        if written == opening.ends.len() {
            for op in unit.ops_after_copied(block, written).take(count - written) {
                written += 1;
                if !self.write_and_keep(op, &mut opening) {
                    break;
                }
            }
        }
        self.openings.kept.insert(key, opening);
        written
    }

    /// Says whether the op's text could be kept.
    #[cold]
    fn write_and_keep(&mut self, op: Op<'a>, opening: &mut Opening) -> bool {
        let start = self.out.len();
        self.repeats.has_looked_further = false;
        self.margin(0).op(op).text("\n");
        let names = op.results().iter().map(|&value| self.names.get(value));
        if self.repeats.has_looked_further || !names.clone().all(ValueName::is_short) {
            return false;
        }
        self.openings.bytes += self.out.len() - start;
        opening.text.extend_from_slice(&self.out[start..]);
        opening.names.extend(names);
        opening.ends.push((opening.text.len(), opening.names.len()));
        true
    }
}
