//! The size and alignment of ClangIR's types in memory.

use accolade_ir_core::{Context, FloatKind, Type, TypeData};
use foldhash::HashMap;

use super::{CirType, RecordBody, RecordKind};
use crate::common::footprint::Footprint;
use crate::dlti::DataLayout;

/// How deep arrays and records may hold each other. This also stops at a record that holds itself.
const DEEPEST_NESTING: usize = 128;

/// `None` for a type that is not complete, or is too large or too deep.
pub(super) fn footprint(cx: &Context, layout: &DataLayout, ty: Type) -> Option<Footprint> {
    Measurer { cx, layout, records: HashMap::default() }.measure(ty, DEEPEST_NESTING)
}

struct Measurer<'a> {
    cx: &'a Context,
    layout: &'a DataLayout,
    /// Without it, records that each hold the next twice would take exponential time.
    records: HashMap<Type, Footprint>,
}

impl Measurer<'_> {
    fn measure(&mut self, ty: Type, depth_left: usize) -> Option<Footprint> {
        let (cx, depth_left) = (self.cx, depth_left.checked_sub(1)?);
        let builtin = |ty| Footprint::of_builtin(cx, self.layout, ty);
        let float = |kind: FloatKind| builtin(cx.intern_type(TypeData::Float(kind)));
        if matches!(cx.type_data(ty), TypeData::Opaque { dialect, body } if (&**dialect, &**body) == ("cir", b"vptr")) {
            return Some(Footprint::of_pointer(self.layout));
        }
        match *CirType::of(cx, ty)? {
            CirType::Int { width, .. } => builtin(cx.int_type(width)),
            CirType::Bool => builtin(Type::I8),
            CirType::Float(kind) => float(kind),
            CirType::LongDouble(format) => self.measure(format, depth_left),
            CirType::Complex(part) => self.measure(part, depth_left)?.times(2),
            CirType::Ptr { .. } => Some(Footprint::of_pointer(self.layout)),
            CirType::Array { element, len } => self.measure(element, depth_left)?.times(len),
            CirType::Vector { element, len } => {
                let size = self.measure(element, depth_left)?.times(len)?.size.checked_next_power_of_two()?;
                Some(Footprint { size, align: size })
            }
            CirType::Record(_) if self.records.contains_key(&ty) => Some(self.records[&ty]),
            CirType::Record(ref record) => {
                let footprint = self.record(record.kind(), record.body()?, depth_left)?;
                self.records.insert(ty, footprint);
                Some(footprint)
            }
            CirType::Void | CirType::Func { .. } => None,
        }
    }

    fn record(&mut self, kind: RecordKind, body: &RecordBody, depth_left: usize) -> Option<Footprint> {
        let mut members: Vec<_> =
            body.members.iter().map(|&member| self.measure(member, depth_left)).collect::<Option<_>>()?;
        if kind == RecordKind::Union {
            let padding = if body.padded { members.pop() } else { None };
            let widest = members.iter().fold(Footprint { size: 0, align: 1 }, |widest, member| Footprint {
                size: widest.size.max(member.size),
                align: widest.align.max(member.align),
            });
            members = [widest].into_iter().chain(padding).collect();
        }
        Footprint::of_struct(members.into_iter().map(Some), body.packed)
    }
}
