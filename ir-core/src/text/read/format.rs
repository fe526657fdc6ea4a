//! Reading an op by its declared format.

use super::Reader;
use crate::schema::Count;
use crate::schema::format::{Element, Part, Values};
use crate::unit::AttrKey;
use crate::{OpState, Result};

impl Reader<'_> {
    pub(super) fn elements(&mut self, elements: &[Element], state: &mut OpState) -> Result<()> {
        let spec = state.kind.spec();
        for element in elements {
            match *element {
                Element::Literal { ref tokens, .. } => tokens.iter().try_for_each(|token| self.expect(token))?,
                Element::Operands(group) => {
                    self.group(spec.operands[group].count, b'%', |r| {
                        r.operand().map(|v| state.operands.push((group as u8, v)))
                    })?;
                }
                Element::AllOperands => {
                    let start = self.position;
                    self.group(Count::Many, b'%', |r| r.operand().map(|value| state.operands.push((0, value))))?;
                    self.group_operands(start, state)?;
                }
                Element::Types(values) => self.format_types(values, state)?,
                Element::Signature => self.signature(state)?,
                Element::Attr { slot, qualified } => {
                    let field = &spec.attrs[slot];
                    let in_full = qualified || (self.peek() == b'#' && !field.is_flag);
                    let value = if in_full { self.attr() } else { (field.read)(self) }?;
                    state.set_by_key(AttrKey::declared(slot), value);
                }
                Element::AttrDict { keyword: false } => self.attr_dict(state)?,
                Element::AttrDict { keyword: true } => self.keyword_attr_dict(state)?,
                Element::Region(group) => {
                    self.group(spec.regions[group].count, b'{', |r| {
                        r.region(&[]).map(|v| state.regions.push((group as u8, v)))
                    })?;
                }
                Element::Successors(group) => {
                    let count = spec.successors[group].count;
                    self.group(count, b'^', |r| {
                        r.successor().map(|block| state.successors.push((group as u8, block)))
                    })?;
                }
                Element::Custom(custom) => (custom.read)(self, state)?,
                Element::Optional { ref part, ref otherwise } => {
                    if self.opens(part, state) {
                        self.elements(&part.elements, state)?;
                    } else if !otherwise.is_empty() {
                        self.elements(otherwise, state)?;
                    }
                }
                Element::Clauses(ref clauses) => self.clauses(clauses, state)?,
            }
        }
        Ok(())
    }

    /// Reads the items of a group, each of which starts with `sigil`.
    #[inline]
    fn group(&mut self, count: Count, sigil: u8, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        let mut more = count == Count::One || self.peek() == sigil;
        while more {
            item(self)?;
            more = count == Count::Many && self.eat_comma_before(sigil);
        }
        Ok(())
    }

    #[inline]
    fn format_types(&mut self, values: Values, state: &mut OpState) -> Result<()> {
        let (group, count) = match (values, state.kind.spec().results) {
            (Values::Operands(group), _) => return self.types_of(&state.operands, Some(group)),
            (Values::AllOperands, _) => {
                state.sort_groups();
                return self.types_of(&state.operands, None);
            }
            (Values::Results(group), fields) => (group as u8, fields[group].count),
            (Values::AllResults, [only]) => (0, only.count),
            (Values::AllResults, _) => (u8::MAX, Count::Many),
        };
        let mut more = count == Count::One || self.starts_type();
        while more {
            state.results.push((group, self.ty()?));
            more = count == Count::Many && self.eat(",");
        }
        Ok(())
    }

    #[inline(always)]
    fn opens(&self, part: &Part, state: &OpState) -> bool {
        part.first_byte.is_none_or(|first| self.peek() == first) && self.is_at_opener(part, state)
    }

    fn is_at_opener(&self, part: &Part, state: &OpState) -> bool {
        match part.elements[part.opener] {
            Element::Literal { ref tokens, .. } => self.at(&tokens[0]),
            Element::Operands(_) | Element::AllOperands => self.peek() == b'%',
            Element::Types(_) => self.starts_type(),
            Element::Attr { slot, .. } => self.peek() == b'#' || (state.kind.spec().attrs[slot].starts)(self),
            Element::Region(_) => self.peek() == b'{',
            _ => unreachable!("the format was checked when it was compiled"),
        }
    }

    fn clauses(&mut self, clauses: &[Part], state: &mut OpState) -> Result<()> {
        let mut seen = 0u64;
        while let Some(index) = clauses.iter().position(|clause| self.opens(clause, state)) {
            if seen & (1 << index) != 0 {
                return Err(self.error("this clause may appear only once"));
            }
            seen |= 1 << index;
            self.elements(&clauses[index].elements, state)?;
        }
        Ok(())
    }
}
