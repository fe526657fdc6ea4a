//! Naming values and numbering blocks.
//!
//! A region's own values are named before those of the regions inside it. In the custom form, sibling regions all
//! continue from their parent's counters; in the generic form the counters never go back, and later siblings go first.

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::ops::Range;

use hashbrown::HashTable;

use crate::unit::row_of;
use crate::{BlockId, Op, RegionId, Unit, ValueId};

#[derive(Clone, Copy, Default)]
pub(super) struct Counters {
    pub(super) values: usize,
    pub(super) arguments: usize,
    conflicts: usize,
}

/// Where a value's name lies in [`Names::text`].
#[derive(Clone, Copy, Default)]
pub(super) struct Name {
    start: u32,
    len: u32,
    /// For the first result of a group, the number of results in it; else zero.
    group: u32,
}

impl Name {
    fn range(self) -> Range<usize> {
        self.start as usize..(self.start + self.len) as usize
    }
}

#[derive(Clone, Default)]
pub(super) struct Names {
    /// Names as they are used, with `%` and any `#number`.
    text: Vec<u8>,
    /// By row.
    values: Vec<Name>,
    blocks: Vec<u32>,
    pub(super) counters: Counters,
    /// The suggested names that are in scope, and their hashes in the order in which they were taken.
    taken: HashTable<Name>,
    taken_order: Vec<(u64, u32)>,
    hasher: foldhash::fast::RandomState,
    /// The regions still to name, each with the counters and the number of taken names that it starts from.
    pending: Vec<(RegionId, Counters, usize)>,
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
    #[inline]
    fn get(&self, value: ValueId) -> Name {
        self.values.get(row_of(value)).copied().unwrap_or_default()
    }

    /// For the first result of a group, the number of results in it; else zero.
    #[inline]
    pub(super) fn group_size(&self, value: ValueId) -> u32 {
        self.get(value).group
    }

    #[inline(always)]
    pub(super) fn write(&self, value: ValueId, out: &mut Vec<u8>) {
        let name = self.get(value);
        // Copying a fixed length and cutting it needs no call.
        match self.text[name.start as usize..].first_chunk::<16>() {
            Some(padded) if name.len <= 16 => {
                out.extend_from_slice(padded);
                out.truncate(out.len() - 16 + name.len as usize);
            }
            _ => out.extend_from_slice(&self.text[name.range()]),
        }
    }

    #[inline]
    pub(super) fn block(&self, block: BlockId) -> u32 {
        self.blocks.get(row_of(block)).copied().unwrap_or_default()
    }

    fn start_unit(&mut self, unit: &Unit) {
        self.values.clear();
        self.values.resize(unit.value_rows(), Name::default());
        self.blocks.resize(unit.block_rows(), 0);
    }

    /// Names the results of a unit's top-level ops, which all regions of the module must keep clear of.
    pub(super) fn name_top_level(&mut self, unit: &Unit, generic: bool) -> Vec<Name> {
        let results = || unit.top_ops().flat_map(Op::results);
        if results().next().is_some() {
            self.start_unit(unit);
            unit.top_ops().for_each(|op| self.name_results(op, generic));
        }
        results().map(|&value| self.get(value)).collect()
    }

    /// Names all else in a unit. `outer` holds the top-level names of the module, and `top` those of this unit.
    pub(super) fn name_unit(&mut self, unit: &Unit, outer: &Self, top: &[Name], start: Counters, generic: bool) {
        self.start_unit(unit);
        self.text.truncate(outer.text.len());
        unit.top_ops().flat_map(Op::results).zip(top).for_each(|(&value, &name)| self.values[row_of(value)] = name);
        self.counters = start;
        self.pending
            .extend(unit.top_ops().flat_map(Op::regions).map(|&region| (region, start, outer.taken_order.len())));
        while let Some((region, counters, taken)) = self.pending.pop() {
            self.release_after(taken);
            if !generic {
                self.counters = counters;
            }
            let inner = self.pending.len();
            (0..).zip(unit.blocks(region)).for_each(|(number, block)| self.name_block(unit, block, number, generic));
            for (_, counters, taken) in &mut self.pending[inner..] {
                (*counters, *taken) = (self.counters, self.taken_order.len());
            }
        }
        self.release_after(outer.taken_order.len());
    }

    fn release_after(&mut self, kept: usize) {
        for (hash, start) in self.taken_order.drain(kept..) {
            if let Ok(entry) = self.taken.find_entry(hash, |name| name.start == start) {
                entry.remove();
            }
        }
    }

    fn name_block(&mut self, unit: &Unit, block: BlockId, number: u32, generic: bool) {
        self.blocks[row_of(block)] = number;
        let owner = unit.block_op(block).filter(|_| number == 0 && !generic);
        if let Some((op, suggest)) = owner.and_then(|op| Some((op, op.kind().spec().name_arguments?))) {
            suggest(op, &mut |value, name| self.values[row_of(value)] = self.take(name));
        }
        for &argument in unit.arguments(block) {
            if self.get(argument).group != 0 {
                continue;
            }
            self.values[row_of(argument)] = if number == 0 {
                self.counters.arguments += 1;
                self.numbered(b"%arg", self.counters.arguments - 1)
            } else {
                self.next_number()
            };
        }
        for op in unit.ops(block) {
            self.name_results(op, generic);
            op.regions().iter().for_each(|&region| self.pending.push((region, self.counters, 0)));
        }
    }

    #[inline(always)]
    fn name_results(&mut self, op: Op<'_>, generic: bool) {
        let results = op.results();
        let Some(&first) = results.first() else { return };
        if let Some(suggest) = op.kind().spec().name_results.filter(|_| !generic) {
            suggest(op, &mut |value, name| {
                self.values[row_of(value)] = if name.is_empty() { self.next_number() } else { self.take(name) };
            });
        }
        if self.get(first).group == 0 {
            self.values[row_of(first)] = self.next_number();
        }
        if results.len() > 1 {
            self.name_groups(results);
        }
    }

    fn name_groups(&mut self, mut results: &[ValueId]) {
        while let Some((&first, rest)) = results.split_first() {
            let size = 1 + rest.iter().take_while(|&&value| self.get(value).group == 0).count();
            let head = self.get(first);
            for (index, &value) in results[..size].iter().enumerate().filter(|_| size > 1) {
                let start = self.text.len();
                self.text.extend_from_within(head.range());
                self.numbered(b"#", index);
                self.values[row_of(value)] =
                    Name { group: if index == 0 { size as u32 } else { 0 }, ..self.name_from(start) };
            }
            results = &results[size..];
        }
    }

    #[inline]
    fn name_from(&self, start: usize) -> Name {
        Name { start: start as u32, len: (self.text.len() - start) as u32, group: 1 }
    }

    #[inline(always)]
    fn numbered(&mut self, prefix: &[u8], number: usize) -> Name {
        let start = self.text.len();
        self.text.extend_from_slice(prefix);
        if number < 10_000 {
            // Four digits at once, less the leading zeros.
            let digits =
                [number / 1000, number / 100 % 10, number / 10 % 10, number % 10].map(|digit| b'0' + digit as u8);
            let zeros = [1000, 100, 10].into_iter().filter(|&power| number < power).count();
            self.text.extend_from_slice(&(u32::from_le_bytes(digits) >> (8 * zeros)).to_le_bytes());
            self.text.truncate(self.text.len() - zeros);
        } else {
            self.text.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
        }
        self.name_from(start)
    }

    #[inline]
    fn next_number(&mut self) -> Name {
        self.counters.values += 1;
        self.numbered(b"%", self.counters.values - 1)
    }

    /// The suggested name, with a number after it if it is taken.
    fn take(&mut self, suggestion: &str) -> Name {
        let start = self.text.len();
        self.text.push(b'%');
        self.text.extend_from_slice(&sanitized(suggestion, b"_$.-"));
        let stem = self.text.len();
        loop {
            let (name, text) = (self.name_from(start), &self.text);
            let hash = self.hasher.hash_one(&text[start..]);
            if self.taken.find(hash, |other| text[other.range()] == text[start..]).is_none() {
                self.taken.insert_unique(hash, name, |other| self.hasher.hash_one(&text[other.range()]));
                self.taken_order.push((hash, name.start));
                return name;
            }
            self.text.truncate(stem);
            self.numbered(b"_", self.counters.conflicts);
            self.counters.conflicts += 1;
        }
    }
}
