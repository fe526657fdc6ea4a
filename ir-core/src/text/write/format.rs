//! Writing an op by its declared format.

use super::{RegionStyle, Writer};
use crate::schema::format::{Element, Format, Part, Values};
use crate::{Op, RegionId, ValueId};

/// A bit for each declared field of a sort.
struct Masks {
    /// The attributes that the whole format spells.
    spelled: u64,
    /// The attributes and the operand groups that the op has.
    attrs: u64,
    operands: u64,
}

impl<'a> Writer<'a> {
    pub(super) fn formatted(&mut self, format: &Format, op: Op<'a>) {
        let attrs = op.held_rows().filter_map(|(key, _)| key.slot()).fold(0, |mask, slot| mask | 1 << slot);
        let operands = op.grouped_operands().fold(0, |mask, (group, _)| mask | 1 << group);
        self.elements(&format.elements, op, &Masks { spelled: format.spelled_attrs, attrs, operands });
    }

    fn elements(&mut self, elements: &[Element], op: Op<'a>, masks: &Masks) {
        for element in elements {
            match *element {
                Element::Literal { ref text, .. } => _ = self.text(text),
                Element::Operands(group) => _ = self.values(op.operand_group_at(group)),
                Element::AllOperands => _ = self.values(op.operands()),
                Element::Types(values) => _ = self.value_types(select(op, values)),
                Element::Signature => _ = self.signature(op),
                Element::Attr { slot, qualified } => match op.attr_at(slot).or_else(|| default(op, slot)) {
                    Some(attr) if qualified => _ = self.attr(attr),
                    Some(attr) => (op.kind().spec().attrs[slot].write)(self, attr),
                    None => {}
                },
                Element::AttrDict { keyword } => {
                    self.remaining_attrs(op, if keyword { " attributes " } else { " " }, masks.spelled)
                }
                Element::Region(group) => {
                    self.list(op.region_group_at(group), |w, &region| w.region(region, style(op, region)));
                }
                Element::Successors(group) => _ = self.list(op.successor_group_at(group).iter().copied(), Self::block),
                Element::Custom(custom) => (custom.write)(self, op),
                Element::Optional { ref part, ref otherwise } => {
                    if is_present(part, op, masks) {
                        self.elements(&part.elements, op, masks);
                    } else if !otherwise.is_empty() {
                        self.elements(otherwise, op, masks);
                    }
                }
                Element::Clauses(ref clauses) => {
                    let present = clauses.iter().filter(|clause| is_present(clause, op, masks));
                    present.for_each(|clause| self.elements(&clause.elements, op, masks));
                }
            }
        }
    }
}

#[inline]
fn select(op: Op<'_>, values: Values) -> &[ValueId] {
    match values {
        Values::Operands(group) => op.operand_group_at(group),
        Values::AllOperands => op.operands(),
        Values::Results(group) => op.result_group_at(group),
        Values::AllResults => op.results(),
    }
}

fn default(op: Op<'_>, slot: usize) -> Option<crate::Attr> {
    op.cx().defaults(op.kind()).iter().find(|&&(other, _)| other == slot).map(|&(_, value)| value)
}

#[inline]
fn is_present(part: &Part, op: Op<'_>, masks: &Masks) -> bool {
    if let Some(group) = part.anchor_group {
        return masks.operands >> group & 1 != 0;
    }
    match part.elements[part.anchor] {
        Element::AllOperands => !op.operands().is_empty(),
        Element::Types(values) => !select(op, values).is_empty(),
        Element::Attr { slot, .. } => masks.attrs >> slot & 1 != 0 && op.attr_at(slot) != default(op, slot),
        Element::Region(group) => {
            op.region_group_at(group).iter().any(|&region| op.unit().entry_block(region).is_some())
        }
        Element::Custom(custom) => (custom.is_present)(op),
        _ => unreachable!("the format was checked when it was compiled"),
    }
}

/// Leaves out an implicit terminator that the reader would put back as it is.
fn style(op: Op<'_>, region: RegionId) -> RegionStyle {
    let last = op.kind().spec().implicit_terminator.and_then(|_| op.unit().terminator(op.unit().entry_block(region)?));
    let is_implied = last.is_some_and(|last| last.operands().is_empty() && last.attrs().next().is_none());
    RegionStyle { entry_arguments: true, terminator: !is_implied }
}
