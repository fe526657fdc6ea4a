//! The names of values.

use std::collections::hash_map::Entry;

use foldhash::HashMap;
use smallvec::SmallVec;

use super::Reader;
use super::tokens::ascii;
use crate::{Result, Type, ValueId};

/// The values that one name stands for, as a run of [`Scope::values`]; none if the name is free.
#[derive(Clone, Copy, Default)]
struct Run {
    start: u32,
    count: u32,
}

enum Name<'a> {
    Number(usize),
    Text(&'a [u8]),
}

/// A value that was used before its definition.
struct Early {
    value: ValueId,
    position: usize,
}

pub(super) struct Scope<'a> {
    /// Most names are small numbers, which index this instead of being hashed.
    numbered: Vec<Run>,
    number_limit: usize,
    named: HashMap<&'a [u8], Run>,
    /// The names in scope, and their values, in order of definition.
    names: Vec<Name<'a>>,
    values: Vec<ValueId>,
    /// By name and result number.
    early: HashMap<(&'a [u8], u32), Early>,
    /// The early values whose type nothing has spelled yet.
    untyped: foldhash::HashSet<ValueId>,
}

impl<'a> Scope<'a> {
    pub(super) fn new(text_len: usize) -> Self {
        Self {
            numbered: Vec::new(),
            number_limit: text_len / 16,
            named: HashMap::default(),
            names: Vec::new(),
            values: Vec::new(),
            early: HashMap::default(),
            untyped: foldhash::HashSet::default(),
        }
    }

    #[inline]
    fn number(&self, name: &[u8]) -> Option<usize> {
        let is_plain = matches!(name, [b'0'] | [b'1'..=b'9', ..]) && name.len() < 10;
        let number = is_plain.then(|| name.iter().fold(0, |sum, digit| sum * 10 + usize::from(digit - b'0')));
        number.filter(|&number| number < self.number_limit)
    }

    #[inline(always)]
    fn get(&self, name: &[u8]) -> Run {
        let run = match self.number(name) {
            Some(number) => self.numbered.get(number),
            None => self.named.get(name),
        };
        run.copied().unwrap_or_default()
    }

    /// Whether the name was free.
    #[inline(always)]
    fn define(&mut self, name: &'a [u8], values: &[ValueId]) -> bool {
        let run = Run { start: self.values.len() as u32, count: values.len() as u32 };
        let number = self.number(name);
        let previous = match number {
            Some(number) => {
                if number >= self.numbered.len() {
                    self.numbered.resize((number + 1).next_power_of_two(), Run::default());
                }
                std::mem::replace(&mut self.numbered[number], run)
            }
            None => self.named.insert(name, run).unwrap_or_default(),
        };
        self.names.push(number.map_or(Name::Text(name), Name::Number));
        values.iter().for_each(|&value| self.values.push(value));
        previous.count == 0
    }

    /// The state to go back to when a region ends.
    pub(super) fn mark(&self) -> (usize, usize) {
        (self.names.len(), self.values.len())
    }

    pub(super) fn leave(&mut self, (names, values): (usize, usize)) {
        // Emptying the map at once is quicker, unless one huge function has left it huge.
        let clears = names == 0 && self.named.capacity() <= 16 * self.named.len();
        if clears {
            self.named.clear();
        }
        for name in self.names.drain(names..) {
            match name {
                Name::Number(number) => self.numbered[number] = Run::default(),
                Name::Text(text) if !clears => _ = self.named.remove(text),
                Name::Text(_) => {}
            }
        }
        self.values.truncate(values);
    }

    /// Whether no name is in scope or awaited.
    pub(super) fn is_empty(&self) -> bool {
        self.names.is_empty() && self.early.is_empty()
    }
}

impl<'a> Reader<'a> {
    /// Reads `%name` or `%name#number`. If it is not defined yet, its type is `none` until [`Reader::operand_type`].
    #[inline]
    pub fn operand(&mut self) -> Result<ValueId> {
        let (start, name) = (self.position, self.suffix(b'%', "a value, as in `%name`")?);
        let mut number = 0;
        if self.peek() == b'#' && self.byte(self.position + 1).is_ascii_digit() {
            let digits = self.suffix(b'#', "a result number")?;
            number =
                digits.iter().fold(0u32, |sum, digit| sum.saturating_mul(10).saturating_add(u32::from(digit - b'0')));
        }
        let run = self.scope.get(name);
        if number < run.count {
            return Ok(self.scope.values[(run.start + number) as usize]);
        }
        if run.count != 0 {
            return Err(self.error_at(start, format_args!("`%{}` has no result {number}", ascii(name))));
        }
        Ok(self.early_value(name, number, start))
    }

    /// The value that the `%name` or `%name#digit` at `sign` has been defined as, and where that ends.
    #[inline]
    pub(super) fn defined_value_at(&self, sign: usize) -> Option<(ValueId, usize)> {
        let name = self.suffix_at(sign);
        let (run, end) = (self.scope.get(name), sign + 1 + name.len());
        let (number, end) = match *self.text.get(end..end + 3)? {
            [b'#', digit @ b'0'..=b'9', after] if !super::is_name_byte(after) => (u32::from(digit - b'0'), end + 2),
            [b'#', ..] | [b' ', b'#', _] => return None,
            _ => (0, end),
        };
        (number < run.count).then(|| (self.scope.values[(run.start + number) as usize], end))
    }

    #[cold]
    fn early_value(&mut self, name: &'a [u8], number: u32, position: usize) -> ValueId {
        match self.scope.early.entry((name, number)) {
            Entry::Occupied(known) => known.get().value,
            Entry::Vacant(free) => {
                let value = self.unit.new_early_value();
                self.scope.untyped.insert(value);
                free.insert(Early { value, position }).value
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
        if self.scope.untyped.remove(&value) {
            self.unit.set_type(value, ty);
            return Ok(());
        }
        let (given, actual) = (self.cx.spell_type(ty), self.cx.spell_type(self.unit.ty(value)));
        Err(self.error_at(position, format_args!("a value of type `{actual}` is used as `{given}`")))
    }

    /// Gives `name`, which stands at `position`, to values that have just been made.
    #[inline(always)]
    pub(super) fn define(&mut self, name: &'a [u8], position: usize, values: &mut [ValueId]) -> Result<()> {
        if !self.scope.early.is_empty() {
            self.adopt_early_values(name, values)?;
        }
        if self.scope.define(name, values) {
            return Ok(());
        }
        Err(self.error_at(position, format_args!("`%{}` is defined twice", ascii(name))))
    }

    #[cold]
    fn adopt_early_values(&mut self, name: &'a [u8], values: &mut [ValueId]) -> Result<()> {
        for (number, value) in (0..).zip(values) {
            let Some(early) = self.scope.early.remove(&(name, number)) else { continue };
            let used_as = self.unit.ty(early.value);
            if !self.scope.untyped.remove(&early.value) && used_as != self.unit.ty(*value) {
                return self.settle_type(early.position, *value, used_as);
            }
            self.unit.adopt_value(early.value, *value);
            *value = early.value;
        }
        Ok(())
    }

    /// An error for the first value that was used and never defined.
    pub(super) fn check_all_defined(&self) -> Result<()> {
        match self.scope.early.iter().min_by_key(|(_, early)| early.position) {
            Some(((name, _), early)) => {
                Err(self.error_at(early.position, format_args!("`%{}` is not defined", ascii(name))))
            }
            None => Ok(()),
        }
    }
}
