//! One op: its results, its attributes and its generic form.

use smallvec::SmallVec;

use super::{RegionStyle, Writer};
use crate::text::recall::Filler;
use crate::{Attr, Op, OpKind, Traits, Type, ValueId};

const SEGMENT_SIZES: &str = "operandSegmentSizes";

type Entries<'a> = SmallVec<[(&'a str, Attr); 8]>;

impl<'a> Writer<'a> {
    /// Writes the name of a value.
    #[inline]
    pub fn value(&mut self, value: ValueId) -> &mut Self {
        let start = self.out.len();
        self.names.write(value, &mut self.out);
        self.templates.note(start..self.out.len(), Filler::Value(value));
        self
    }

    /// Writes values with commas between them.
    #[inline]
    pub fn values(&mut self, values: &[ValueId]) -> &mut Self {
        self.list(values.iter().copied(), Self::value)
    }

    /// Writes the types of values, with commas between them.
    #[inline]
    pub fn value_types(&mut self, values: &[ValueId]) -> &mut Self {
        let unit = self.unit();
        self.types(values.iter().map(|&value| unit.ty(value)))
    }

    /// Writes `%a, %b : type, type`.
    pub fn typed_values(&mut self, values: &[ValueId]) -> &mut Self {
        self.values(values).text(" : ").value_types(values)
    }

    /// Writes `(operand types) -> result types`.
    #[inline]
    pub fn signature(&mut self, op: Op<'_>) -> &mut Self {
        self.function_type(
            op.operands().iter().map(|&value| op.ty(value)),
            op.results().iter().map(|&value| op.ty(value)),
        )
    }

    /// Writes `prefix` (`" "` or `" attributes "`) and the attributes of `op`, unless all are `elided` or have their
    /// default.
    pub fn attr_dict(&mut self, op: Op<'_>, prefix: &str, elided: &[&str]) -> &mut Self {
        let mut entries = unspelled_attrs(op, 0);
        entries.retain(|(name, _)| !elided.contains(name));
        self.sorted_dictionary(prefix, &mut entries)
    }

    /// Writes the attributes that are not in the mask of `spelled` slots.
    #[inline]
    pub(super) fn remaining_attrs(&mut self, op: Op<'_>, prefix: &str, spelled: u64) {
        if op.held_rows().any(|(key, _)| key.slot().is_none_or(|slot| spelled & (1 << slot) == 0)) {
            self.sorted_dictionary(prefix, &mut unspelled_attrs(op, spelled));
        }
    }

    fn sorted_dictionary(&mut self, prefix: &str, entries: &mut [(&str, Attr)]) -> &mut Self {
        entries.sort_unstable_by_key(|&(name, _)| name);
        if entries.is_empty() { self } else { self.text(prefix).dictionary(entries.iter().copied()) }
    }

    #[inline(always)]
    pub(super) fn op(&mut self, op: Op<'a>) -> &mut Self {
        let has_locations = self.options().locations;
        if has_locations {
            self.visit_op_loc(op.loc());
        }
        self.result_names(op.results());
        if op.is_flat() && self.visits.is_none() {
            self.flat_op(op)
        } else {
            self.new_op(op)
        }
        if has_locations {
            self.op_loc(op.loc());
        }
        self
    }

    /// The name without its dialect, if that goes without saying here.
    #[inline(always)]
    pub(crate) fn short_name(&self, kind: OpKind) -> Option<&'static str> {
        let (name, dialect) = (kind.name(), self.default_dialect);
        if name.as_bytes().get(dialect.len()) != Some(&b'.') || name.as_bytes().first() != dialect.as_bytes().first() {
            return None;
        }
        name.strip_prefix(dialect)?.strip_prefix('.').filter(|short| !short.contains('.'))
    }

    #[inline(never)]
    pub(crate) fn new_op(&mut self, op: Op<'a>) {
        match op.kind().format().filter(|_| !self.options().generic) {
            Some(format) => {
                self.text(self.short_name(op.kind()).unwrap_or(op.kind().name()));
                self.formatted(format, op);
            }
            None if self.visits.is_some() => self.visit_generic(op),
            None => self.generic(op),
        }
    }

    #[inline(always)]
    fn result_names(&mut self, results: &[ValueId]) {
        match *results {
            [] => return,
            [only] => self.names.write(only, &mut self.out),
            _ => self.result_groups(results),
        }
        self.text(" = ");
    }

    #[inline(never)]
    fn result_groups(&mut self, mut results: &[ValueId]) {
        while let Some(&first) = results.first() {
            let size = self.names.group_size(first).max(1) as usize;
            self.names.write(first, &mut self.out);
            if size > 1 {
                self.out.truncate(self.out.len() - "#0".len());
                if size < 10 {
                    self.bytes(&[b':', b'0' + size as u8])
                } else {
                    self.text(":").int(size)
                };
            }
            results = results.get(size..).unwrap_or_default();
            if !results.is_empty() {
                self.text(", ");
            }
        }
    }

    fn generic(&mut self, op: Op<'a>) {
        self.string(op.name()).text("(").values(op.operands()).text(")");
        if !op.successors().is_empty() {
            self.text("[").list(op.successors().iter().copied(), Self::block).text("]");
        }
        let (mut properties, mut others) = (Entries::new(), Entries::new());
        for (key, value) in op.attr_rows() {
            let entries = if key.slot().is_some() { &mut properties } else { &mut others };
            entries.extend(key.text(self.cx, op.kind()).map(|name| (name, value)));
        }
        if op.kind().derived().has_segments {
            properties.push((SEGMENT_SIZES, segment_sizes(op)));
        }
        if !properties.is_empty() {
            self.sorted_dictionary(" <", &mut properties).text(">");
        } else if let Some(properties) = op.properties() {
            self.text(" <").attr(properties).text(">");
        }
        if !op.regions().is_empty() {
            self.text(" (")
                .list(op.regions(), |w, &region| w.region_with_labels(region, RegionStyle::FULL, true))
                .text(")");
        }
        self.sorted_dictionary(" ", &mut others).text(" : ").signature(op);
    }

    /// Meets the parts of a generic op in the order in which LLVM numbers their aliases.
    fn visit_generic(&mut self, op: Op<'a>) {
        op.regions().iter().for_each(|&region| _ = self.region(region, RegionStyle::FULL));
        self.signature(op).sorted_dictionary("", &mut op.attrs().collect::<Entries<'_>>());
        op.properties().map(|properties| self.attr(properties));
    }
}

/// The attributes that are not in the mask of `spelled` slots, less those that go without saying.
#[inline]
fn unspelled_attrs(op: Op<'_>, spelled: u64) -> Entries<'_> {
    let (cx, kind) = (op.cx(), op.kind());
    let defaults = if op.has(Traits::WRITES_DEFAULTS) { &[] } else { cx.defaults(kind) };
    let mut entries = Entries::new();
    for (key, value) in op.attr_rows() {
        if key.slot().is_none_or(|slot| spelled & (1 << slot) == 0 && !defaults.contains(&(slot, value)))
            && let Some(name) = key.text(cx, kind)
        {
            entries.push((name, value));
        }
    }
    entries
}

fn segment_sizes(op: Op<'_>) -> Attr {
    let groups = 0..op.kind().spec().operands.len();
    op.cx().dense_array_attr(Type::I32, groups.map(|group| op.operand_group_at(group).len() as i64))
}
