//! The uses and definitions of values.

use std::collections::hash_map::Entry;

use foldhash::HashMap;
use smallvec::SmallVec;

use super::Reader;
use super::scope::Key;
use super::tokens::{ascii, suffix_at};
use crate::{Diagnostic, Result, Type, ValueId};

/// The values that were used before their definitions.
#[derive(Default)]
pub(crate) struct Early {
    /// By name and result number, each with the position of its first use.
    values: HashMap<(Key, u32), (ValueId, usize)>,
    /// Those whose type nothing has spelled yet.
    untyped: crate::IdSet<ValueId>,
}

impl Early {
    pub(super) fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// Whether one of the first `count` results of a name has been used.
    #[inline(always)]
    pub(crate) fn awaits(&self, key: Key, count: u8) -> bool {
        !self.values.is_empty() && (0..count).any(|number| self.values.contains_key(&(key, number.into())))
    }
}

impl Reader<'_> {
    /// Whether no name is in scope or awaited.
    pub(super) fn has_no_names(&self) -> bool {
        self.scope.mark() == 0 && self.early.is_empty()
    }

    /// Takes `%name`, and otherwise says that `what` was expected.
    #[inline(always)]
    pub(super) fn value_name(&mut self, what: &str) -> Result<Key> {
        if self.peek() != b'%' {
            return Err(self.expected(what));
        }
        let (key, end) = self.scope.key_at(self.text, self.position).ok_or_else(|| self.missing_name())?;
        self.advance_to(end);
        Ok(key)
    }

    #[cold]
    fn name_error(&self, sign: usize, problem: impl std::fmt::Display) -> Diagnostic {
        self.error_at(sign, format_args!("`%{}` {problem}", ascii(suffix_at(self.text, sign))))
    }

    /// Reads `%name` or `%name#number`. If it is not defined yet, its type is `none` until [`Reader::operand_type`].
    pub fn operand(&mut self) -> Result<ValueId> {
        let (start, key) = (self.position, self.value_name("a value, as in `%name`")?);
        let mut number = 0;
        if self.peek() == b'#' && self.byte(self.position + 1).is_ascii_digit() {
            let digits = self.suffix(b'#', "a result number")?;
            number =
                digits.iter().fold(0u32, |sum, digit| sum.saturating_mul(10).saturating_add(u32::from(digit - b'0')));
        }
        match self.scope.get(key, number) {
            Some(value) => Ok(value),
            None if self.scope.contains(key) => Err(self.name_error(start, format_args!("has no result {number}"))),
            None => Ok(self.early_value(key, number, start)),
        }
    }

    #[cold]
    fn early_value(&mut self, key: Key, number: u32, position: usize) -> ValueId {
        match self.early.values.entry((key, number)) {
            Entry::Occupied(known) => known.get().0,
            Entry::Vacant(free) => {
                let value = self.unit.new_early_value();
                self.early.untyped.insert(value);
                free.insert((value, position)).0
            }
        }
    }

    /// Takes a comma if a value follows it.
    #[inline]
    pub(super) fn eat_comma_before(&mut self, sigil: u8) -> bool {
        let start = self.position;
        let found = self.eat(",") && self.peek() == sigil;
        if !found {
            self.rewind(start);
        }
        found
    }

    /// Reads any number of values with commas between them. A comma that no value follows is left.
    pub fn operands(&mut self) -> Result<SmallVec<[ValueId; 4]>> {
        let mut values = SmallVec::new();
        while if values.is_empty() { self.peek() == b'%' } else { self.eat_comma_before(b'%') } {
            values.push(self.operand()?);
        }
        Ok(values)
    }

    /// Reads a type, which must be that of `value`.
    #[inline]
    pub fn operand_type(&mut self, value: ValueId) -> Result<Type> {
        let (start, ty) = (self.position, self.ty()?);
        if self.unit.ty(value) != ty {
            self.settle_type(start, value, ty)?;
        }
        Ok(ty)
    }

    /// Reads the types of `values`, with commas between them.
    pub fn operand_types(&mut self, values: &[ValueId]) -> Result<()> {
        for (index, &value) in values.iter().enumerate() {
            if index > 0 {
                self.expect(",")?;
            }
            self.operand_type(value)?;
        }
        Ok(())
    }

    /// Reads `%value : type`.
    pub fn typed_operand(&mut self) -> Result<ValueId> {
        let value = self.operand()?;
        self.expect(":")?;
        self.operand_type(value).map(|_| value)
    }

    /// Reads `%a, %b : type, type`, or nothing if no value is next.
    pub fn typed_operands(&mut self) -> Result<SmallVec<[ValueId; 4]>> {
        let values = self.operands()?;
        if !values.is_empty() {
            self.expect(":")?;
            self.operand_types(&values)?;
        }
        Ok(values)
    }

    /// Checks that `value` has the type `ty`, which the syntax implies.
    #[inline]
    pub fn require_type(&mut self, value: ValueId, ty: Type) -> Result<()> {
        if self.unit.ty(value) == ty { Ok(()) } else { self.settle_type(self.token_end, value, ty) }
    }

    /// The type of a value that has been read.
    #[inline]
    pub fn type_of(&self, value: ValueId) -> Type {
        self.unit.ty(value)
    }

    #[cold]
    fn settle_type(&mut self, position: usize, value: ValueId, ty: Type) -> Result<()> {
        if self.early.untyped.remove(value) {
            self.unit.set_type(value, ty);
            return Ok(());
        }
        let (given, actual) = (self.cx.spell_type(ty), self.cx.spell_type(self.unit.ty(value)));
        Err(self.error_at(position, format_args!("a value of type `{actual}` is used as `{given}`")))
    }

    /// Gives the name that stands at `sign` to values that have just been made.
    pub(super) fn define(&mut self, key: Key, sign: usize, values: &mut [ValueId]) -> Result<()> {
        if !self.early.is_empty() {
            self.adopt_early_values(key, values)?;
        }
        if self.scope.contains(key) {
            return Err(self.name_error(sign, "is defined twice"));
        }
        self.scope.define(key, values);
        Ok(())
    }

    #[cold]
    fn adopt_early_values(&mut self, key: Key, values: &mut [ValueId]) -> Result<()> {
        for (number, value) in (0..).zip(values) {
            let Some((early, position)) = self.early.values.remove(&(key, number)) else { continue };
            let used_as = self.unit.ty(early);
            if !self.early.untyped.remove(early) && used_as != self.unit.ty(*value) {
                return self.settle_type(position, *value, used_as);
            }
            self.unit.adopt_value(early, *value);
            *value = early;
        }
        Ok(())
    }

    /// An error for the first value that was used and never defined.
    pub(super) fn check_all_defined(&self) -> Result<()> {
        let first = self.early.values.values().map(|&(_, position)| position).min();
        first.map_or(Ok(()), |position| Err(self.name_error(position, "is not defined")))
    }
}
