//! The spelling of attributes and locations.

use super::aliases::Visit;
use super::{Item, Writer};
use crate::text::recall::Filler;
use crate::{Attr, AttrData, FloatKind, Loc, Location, Signedness, Type, TypeData};

impl Writer<'_> {
    /// Writes an attribute.
    #[inline]
    pub fn attr(&mut self, attr: Attr) -> &mut Self {
        match self.cx.attr_data(attr) {
            // Most strings and floats are written once, so remembering them would not pay.
            AttrData::String(text) => {
                let start = self.out.len();
                self.string(&**text);
                if self.depth == 0 {
                    self.templates.note(start..self.out.len(), Filler::String(attr));
                }
                self
            }
            AttrData::Float { .. } => self.new_item(Item::Attr(attr), None),
            _ => self.item(Item::Attr(attr)),
        }
    }

    /// Writes an attribute, leaving out the type of a number or string.
    pub fn attr_without_type(&mut self, attr: Attr) -> &mut Self {
        match *self.cx.attr_data(attr) {
            AttrData::Int { value, ty } => self.int_of_type(value, ty),
            AttrData::Float { bits, ty } => self.float(self.cx.float_kind(ty).unwrap_or(FloatKind::F64), bits),
            AttrData::TypedString { string, .. } => self.attr(string),
            AttrData::Dialect(ref data) if data.ty().is_some() && data.alias(self.cx).is_none() => {
                data.write_without_type(self);
                self
            }
            _ => self.attr(attr),
        }
    }

    /// Writes an attribute as an item of an array, where `i64` and `f64` go without saying.
    pub fn element_attr(&mut self, attr: Attr) -> &mut Self {
        match *self.cx.attr_data(attr) {
            AttrData::Int { ty: Type::I64, .. } => self.attr_without_type(attr),
            AttrData::Float { bits, ty: Type::F64 } => {
                let start = self.out.len();
                self.float(FloatKind::F64, bits);
                if self.out[start..].starts_with(b"0x") { self.text(" : f64") } else { self }
            }
            _ => self.attr(attr),
        }
    }

    /// Writes the floating-point number that `bits` encode.
    pub fn float(&mut self, kind: FloatKind, bits: u128) -> &mut Self {
        self.text(&kind.spell(bits, self.options().exact_floats))
    }

    /// Writes an integer as a value of `ty`, without the type.
    pub(crate) fn int_of_type(&mut self, value: i128, ty: Type) -> &mut Self {
        match self.cx.type_data(ty) {
            _ if ty == Type::I1 => self.text(if value == 0 { "false" } else { "true" }),
            TypeData::Int { signedness: Signedness::Unsigned, .. } => self.int(value as u128),
            _ => self.int(value),
        }
    }

    pub(crate) fn dense_array_element(&mut self, element: Type, value: i64) -> &mut Self {
        match self.cx.type_data(element) {
            TypeData::Float(kind) => self.float(*kind, (value as u64).into()),
            TypeData::Int { width: width @ 1..=64, signedness: Signedness::Unsigned } => {
                self.int(value as u64 & (u64::MAX >> (64 - width)))
            }
            _ => self.int_of_type(value.into(), element),
        }
    }

    /// Writes `{name = value, flag}`, in the order given.
    pub fn dictionary<'n>(&mut self, entries: impl IntoIterator<Item = (&'n str, Attr)>) -> &mut Self {
        self.text("{").list(entries, |w, (name, value)| w.keyword_or_string(name).entry_value(value)).text("}")
    }

    #[inline]
    pub(super) fn entry_value(&mut self, value: Attr) -> &mut Self {
        if value == Attr::UNIT { self } else { self.text(" = ").attr(value) }
    }

    pub(super) fn spell_attr(&mut self, attr: Attr) {
        let cx = self.cx;
        match cx.attr_data(attr) {
            AttrData::Unit => self.text("unit"),
            AttrData::Int { ty: Type::I1, .. } => self.attr_without_type(attr),
            AttrData::Int { ty, .. } | AttrData::Float { ty, .. } | AttrData::TypedString { ty, .. } => {
                self.attr_without_type(attr).text(" : ").ty(*ty)
            }
            AttrData::String(text) => self.string(&**text),
            AttrData::Bytes(bytes) => self.string(bytes),
            AttrData::Type(ty) => self.ty(*ty),
            AttrData::Array(items) => self.text("[").list(items.iter().copied(), Self::element_attr).text("]"),
            AttrData::DenseArray { element, values } => {
                self.text("array<").ty(*element).text(if values.is_empty() { "" } else { ": " });
                self.list(values, |w, &value| w.dense_array_element(*element, value)).text(">")
            }
            AttrData::Dictionary(entries) => {
                self.dictionary(entries.iter().map(|&(name, value)| (cx.name(name), value)))
            }
            AttrData::SymbolRef { root, nested } => {
                nested.iter().fold(self.symbol(root), |w, name| w.text("::").symbol(name))
            }
            AttrData::Strided { strides, offset } => {
                self.text("strided<[").list(strides.iter().copied(), Self::int_or_unknown).text("]");
                if *offset == Some(0) {
                    self.text(">")
                } else {
                    self.text(", offset: ").int_or_unknown(*offset).text(">")
                }
            }
            AttrData::Distinct { id, value } => {
                self.text("distinct[").int(*id).text("]<");
                if *value == Attr::UNIT { self.text(">") } else { self.attr(*value).text(">") }
            }
            AttrData::Location(location) => self.text("loc(").location(location).text(")"),
            AttrData::Dialect(data) => {
                data.write(self);
                self
            }
            AttrData::Opaque { dialect, body, ty } => {
                ty.iter().fold(self.text("#").opaque(dialect, body), |w, &ty| w.text(" : ").ty(ty))
            }
        };
    }

    fn location(&mut self, location: &Location) -> &mut Self {
        match *location {
            Location::Unknown => self.text("unknown"),
            Location::File { name, line, column, end } => {
                self.attr(name).text(":").int(line).text(":").int(column);
                match end {
                    Some((end_line, end)) if end_line == line => self.text(" to :").int(end),
                    Some((end_line, end)) => self.text(" to ").int(end_line).text(":").int(end),
                    None => self,
                }
            }
            Location::Name { name, child: Attr::UNKNOWN_LOCATION } => self.attr(name),
            Location::Name { name, child } => self.attr(name).text("(").inner_location(child).text(")"),
            Location::CallSite { callee, caller } => {
                self.text("callsite(").inner_location(callee).text(" at ").inner_location(caller).text(")")
            }
            Location::Fused { ref parts, metadata } => {
                metadata.iter().fold(self.text("fused"), |w, &metadata| w.text("<").attr(metadata).text(">"));
                self.text("[").list(parts.iter().copied(), Self::inner_location).text("]")
            }
        }
    }

    /// Writes a location's alias, or else what stands between its parentheses.
    fn inner_location(&mut self, location: Attr) -> &mut Self {
        let item = Item::Attr(location);
        match self.cx.attr_data(location) {
            AttrData::Location(location) if self.visits.is_none() && !self.shared.alias_names.contains_key(&item) => {
                crate::limits::with_stack(|| self.location(location))
            }
            _ => self.item(item),
        }
    }

    /// Notes an op's location while aliases are being chosen; LLVM meets it before the rest of the op.
    pub(super) fn visit_op_loc(&mut self, loc: Loc) {
        if let Some(visits) = &mut self.visits {
            visits.push(Visit { item: Item::Attr(self.cx.location_attr(loc)), may_come_last: true });
        }
    }

    pub(super) fn op_loc(&mut self, loc: Loc) {
        if self.visits.is_none() {
            let location = self.cx.location_attr(loc);
            self.text(" loc(").inner_location(location).text(")");
        }
    }

    /// An argument's location is spelled out even though it gets an alias.
    pub(super) fn argument_location(&mut self, loc: Loc) -> &mut Self {
        let item = Item::Attr(self.cx.location_attr(loc));
        if self.visits.is_some() {
            return self.item(item);
        }
        self.spelling_start = self.out.len();
        self.text(" ").spell(item);
        self
    }
}
