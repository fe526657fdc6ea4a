//! Naming values and numbering blocks.
//!
//! A region's own values are named before those of the regions inside it. In the custom form, sibling regions all
//! continue from their parent's counters; in the generic form the counters never go back, and later siblings go first.

use std::borrow::Cow;

use foldhash::HashMap;
use slotmap::SecondaryMap;

use crate::text::value_name::{ValueName, ValueNames};
use crate::{BlockId, Op, RegionId, Unit, ValueId};

/// With this many more suggested names than the module's own, they are forgotten between units.
const MOST_KEPT_NAMES: usize = 1 << 14;
const SPELLED_NUMBERS: usize = 4096;

#[derive(Clone, Copy, Default)]
pub(super) struct Counters {
    pub(super) values: usize,
    pub(super) arguments: usize,
    conflicts: usize,
}

/// A value's name, and its entry of [`Names::group_sizes`].
pub(super) type Name = (ValueName, u32);

#[derive(Clone, Default)]
pub(crate) struct Names {
    texts: ValueNames,
    /// Names as they are used, with `%` and any `#number`.
    values: SecondaryMap<ValueId, ValueName>,
    /// Only for the results of ops that have several: the size of the group that it starts.
    group_sizes: SecondaryMap<ValueId, u32>,
    blocks: SecondaryMap<BlockId, u32>,
    pub(super) counters: Counters,
    /// The suggested names that are in scope, in the order in which they were taken.
    taken: Vec<ValueName>,
    /// Where in `taken` each name was put last. It may be gone by now, so leaving a region costs nothing.
    positions: HashMap<ValueName, usize>,
    /// The regions still to name, each with the counters and the number of taken names that it starts from.
    pending: Vec<(RegionId, Counters, usize)>,
    /// The first numbers: their digits, and those after a `%`.
    numbers: Vec<[ValueName; 2]>,
}

/// `name` with each byte that is not a letter, a digit or `allowed` replaced.
#[inline]
pub(super) fn sanitized<'a>(name: &'a str, allowed: &[u8]) -> Cow<'a, [u8]> {
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || allowed.contains(byte);
    let starts_with_digit = name.starts_with(|c: char| c.is_ascii_digit());
    if !starts_with_digit && name.as_bytes().iter().all(is_plain) {
        return name.as_bytes().into();
    }
    let mut clean = if starts_with_digit { vec![b'_'] } else { Vec::new() };
    for byte in name.bytes() {
        match byte {
            _ if is_plain(&byte) => clean.push(byte),
            b' ' => clean.push(b'_'),
            _ => clean.extend(format!("{byte:X}").bytes()),
        }
    }
    clean.into()
}

/// How many value and argument numbers the regions of a unit use in the generic form.
pub(super) fn count_generic(unit: &Unit) -> (usize, usize) {
    let (mut values, mut arguments) = (0, 0);
    for op in unit.walk() {
        values += usize::from(!op.results().is_empty() && op.block() != Some(unit.top_block()));
        for &region in op.regions() {
            arguments += unit.region_arguments(region).len();
            values += unit.blocks(region).skip(1).map(|block| unit.arguments(block).len()).sum::<usize>();
        }
    }
    (values, arguments)
}

impl Names {
    #[inline(always)]
    fn get(&self, value: ValueId) -> ValueName {
        self.values.get(value).copied().unwrap_or_default()
    }

    /// For a result of an op that has several: the size of the group that it starts, or zero.
    #[inline]
    pub(super) fn group_size(&self, value: ValueId) -> u32 {
        self.group_sizes.get(value).copied().unwrap_or_default()
    }

    #[inline(always)]
    pub(crate) fn write(&self, value: ValueId, out: &mut Vec<u8>) {
        self.texts.write(self.get(value), out);
    }

    #[inline]
    pub(super) fn block(&self, block: BlockId) -> u32 {
        self.blocks.get(block).copied().unwrap_or_default()
    }

    fn start_unit(&mut self, unit: &Unit) {
        // Clearing would cost as much as the largest unit so far.
        self.values = SecondaryMap::with_capacity(unit.value_rows());
        (self.group_sizes, self.blocks) = Default::default();
    }

    /// Names the results of a unit's top-level ops, which all regions of the module must keep clear of.
    pub(super) fn name_top_level(&mut self, unit: &Unit, generic: bool) -> Vec<Name> {
        let results = || unit.top_ops().flat_map(Op::results);
        if results().next().is_some() {
            self.start_unit(unit);
            unit.top_ops().for_each(|op| self.name_results(op, generic));
        }
        results().map(|&value| (self.get(value), self.group_size(value))).collect()
    }

    /// Names all else in a unit. `outer` holds the top-level names of the module, and `top` those of this unit.
    pub(super) fn name_unit(&mut self, unit: &Unit, outer: &Self, top: &[Name], start: Counters, generic: bool) {
        if self.positions.len() > 2 * outer.positions.len() + MOST_KEPT_NAMES {
            self.clone_from(outer);
        }
        self.start_unit(unit);
        for (&value, &(name, group_size)) in unit.top_ops().flat_map(Op::results).zip(top) {
            self.values.insert(value, name);
            self.group_sizes.insert(value, group_size);
        }
        self.counters = start;
        self.pending.extend(unit.top_ops().flat_map(Op::regions).map(|&region| (region, start, outer.taken.len())));
        while let Some((region, counters, taken)) = self.pending.pop() {
            self.taken.truncate(taken);
            if !generic {
                self.counters = counters;
            }
            let inner = self.pending.len();
            (0..).zip(unit.blocks(region)).for_each(|(number, block)| self.name_block(unit, block, number, generic));
            for (_, counters, taken) in &mut self.pending[inner..] {
                (*counters, *taken) = (self.counters, self.taken.len());
            }
        }
    }

    fn name_block(&mut self, unit: &Unit, block: BlockId, number: u32, generic: bool) {
        self.blocks.insert(block, number);
        let owner = unit.block_op(block).filter(|_| number == 0 && !generic);
        if let Some((op, suggest)) = owner.and_then(|op| Some((op, op.kind().spec().name_arguments?))) {
            suggest(op, &mut |value, name| self.give_suggested(value, name));
        }
        for &argument in unit.arguments(block) {
            if !self.get(argument).is_empty() {
                continue;
            }
            let name = if number == 0 {
                self.counters.arguments += 1;
                self.numbered(const { ValueName::of("%arg") }, self.counters.arguments - 1)
            } else {
                self.next_number()
            };
            self.values.insert(argument, name);
        }
        for op in unit.ops(block) {
            self.name_results(op, generic);
            if !op.is_flat() {
                op.regions().iter().for_each(|&region| self.pending.push((region, self.counters, 0)));
            }
        }
    }

    #[inline(always)]
    fn name_results(&mut self, op: Op<'_>, generic: bool) {
        let results = op.results();
        let Some(&first) = results.first() else { return };
        if let Some(suggest) = op.kind().spec().name_results.filter(|_| !generic) {
            suggest(op, &mut |value, name| self.give_suggested(value, name));
        }
        if !self.values.contains_key(first) {
            self.give_number(first);
        }
        if results.len() > 1 {
            self.name_groups(results);
        }
    }

    #[inline(never)]
    fn name_groups(&mut self, mut results: &[ValueId]) {
        while let Some((&first, rest)) = results.split_first() {
            let size = 1 + rest.iter().take_while(|&&value| self.get(value).is_empty()).count();
            if size > 1 {
                let stem = self.texts.join(self.get(first), const { ValueName::of("#") });
                for (index, &value) in results[..size].iter().enumerate() {
                    let name = self.numbered(stem, index);
                    self.values.insert(value, name);
                }
            }
            self.group_sizes.insert(first, size as u32);
            results = &results[size..];
        }
    }

    #[inline(always)]
    fn numbered(&mut self, prefix: ValueName, number: usize) -> ValueName {
        let [digits, _] = self.spelled(number);
        self.texts.join(prefix, digits)
    }

    #[inline(always)]
    fn spelled(&mut self, number: usize) -> [ValueName; 2] {
        self.numbers.get(number).copied().unwrap_or_else(|| self.spell(number))
    }

    #[inline(never)]
    fn spell(&mut self, number: usize) -> [ValueName; 2] {
        let mut spell = |number: usize| {
            let digits = self.texts.name(itoa::Buffer::new().format(number).as_bytes());
            [digits, self.texts.join(const { ValueName::of("%") }, digits)]
        };
        self.numbers.extend((self.numbers.len()..SPELLED_NUMBERS.min(number + 1)).map(&mut spell));
        spell(number)
    }

    #[inline(always)]
    fn next_number(&mut self) -> ValueName {
        self.counters.values += 1;
        let [_, name] = self.spelled(self.counters.values - 1);
        name
    }

    #[inline]
    fn give_number(&mut self, value: ValueId) {
        let name = self.next_number();
        self.values.insert(value, name);
    }

    /// Gives `value` the suggested name, with a number after it if it is taken, or only a number if it is empty.
    fn give_suggested(&mut self, value: ValueId, suggestion: &str) {
        if suggestion.is_empty() {
            return self.give_number(value);
        }
        let text = self.texts.name(&sanitized(suggestion, b"_$.-"));
        let suggested = self.texts.join(const { ValueName::of("%") }, text);
        let mut name = suggested;
        loop {
            let position = self.positions.entry(name).or_insert(usize::MAX);
            if self.taken.get(*position) != Some(&name) {
                *position = self.taken.len();
                self.taken.push(name);
                self.values.insert(value, name);
                return;
            }
            let stem = self.texts.join(suggested, const { ValueName::of("_") });
            name = self.numbered(stem, self.counters.conflicts);
            self.counters.conflicts += 1;
        }
    }
}
