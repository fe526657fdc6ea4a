//! The builtin attributes, and attribute dictionaries.

use std::borrow::Cow;

use super::Reader;
use crate::unit::AttrKey;
use crate::{Attr, AttrData, OpState, Result, Type, TypeData, builtin};

/// A longer attribute is data, which seldom repeats.
const LONGEST_REMEMBERED: usize = 128;

impl<'a> Reader<'a> {
    /// Reads an attribute.
    #[inline]
    pub fn attr(&mut self) -> Result<Attr> {
        self.attr_with(None)
    }

    /// Reads an attribute whose type is `ty` and is not spelled.
    pub fn attr_of_type(&mut self, ty: Type) -> Result<Attr> {
        self.attr_with(Some(ty))
    }

    fn attr_with(&mut self, ty: Option<Type>) -> Result<Attr> {
        let attr = match self.peek() {
            b'"' => return self.string_attr(ty),
            b'-' | b'0'..=b'9' => return self.number_attr(ty),
            b'@' => return self.symbol_attr(),
            b'#' => self.dialect_attr(ty)?,
            b'[' => return self.bracketed_attr(|r| r.nested(|r| r.compound_attr(None))),
            b'a' if self.at("array") => return self.bracketed_attr(|r| r.nested(|r| r.compound_attr(None))),
            _ if self.eat("true") => return Ok(Attr::TRUE),
            _ if self.eat("false") => return Ok(Attr::FALSE),
            _ => self.nested(|r| r.compound_attr(ty))?,
        };
        if matches!(self.cx.attr_data(attr), AttrData::Location(_)) {
            self.cx.note_alias();
        }
        Ok(attr)
    }

    /// Reads an attribute that ends with its closing bracket, with `read` unless its text has been read before.
    #[inline]
    fn bracketed_attr(&mut self, read: fn(&mut Self) -> Result<Attr>) -> Result<Attr> {
        self.recall_or_read(|r| &mut r.attr_spellings, |text| text.len() <= LONGEST_REMEMBERED, read)
    }

    fn string_attr(&mut self, ty: Option<Type>) -> Result<Attr> {
        let string = self.cx.bytes_attr(&self.string()?);
        let ty = if ty.is_none() && self.eat(":") { Some(self.ty()?) } else { ty };
        Ok(ty
            .filter(|&ty| ty != Type::NONE)
            .map_or(string, |ty| self.cx.intern_attr(AttrData::TypedString { string, ty })))
    }

    fn symbol_attr(&mut self) -> Result<Attr> {
        let (root, mut nested) = (self.symbol()?.into(), Vec::new());
        while self.eat("::") {
            nested.push(self.symbol()?.into());
        }
        Ok(self.cx.intern_attr(AttrData::SymbolRef { root, nested: nested.into() }))
    }

    fn compound_attr(&mut self, ty: Option<Type>) -> Result<Attr> {
        let cx = self.cx;
        match self.peek() {
            b'[' => return Ok(cx.intern_attr(AttrData::Array(self.list("[", "]", Self::attr)?.into()))),
            b'{' => return self.dictionary(),
            _ if self.starts_type() => return Ok(cx.type_attr(self.ty()?)),
            _ => {}
        }
        let start = self.position;
        match self.try_keyword().unwrap_or_default() {
            "unit" => Ok(Attr::UNIT),
            "array" => self.enclosed("<", ">", Self::dense_array),
            "loc" => self.enclosed("(", ")", Self::location),
            "strided" => self.enclosed("<", ">", Self::strided),
            "distinct" => {
                let id = self.enclosed("[", "]", Self::integer)?;
                let value = self.enclosed("<", ">", |r| if r.at(">") { Ok(Attr::UNIT) } else { r.attr() })?;
                Ok(cx.intern_attr(AttrData::Distinct { id, value }))
            }
            keyword => builtin::read_attr(self, keyword, ty).unwrap_or_else(|| {
                self.rewind(start);
                Err(self.expected("an attribute"))
            }),
        }
    }

    fn dense_array(&mut self) -> Result<Attr> {
        let (start, element) = (self.position, self.ty()?);
        let width = match *self.cx.type_data(element) {
            TypeData::Int { width, .. } => width,
            TypeData::Float(kind) => kind.width(),
            _ => 0,
        };
        if !matches!(width, 1 | 8 | 16 | 24 | 32 | 40 | 48 | 56 | 64) {
            return Err(
                self.error_at(start, "a dense array needs `i1`, or integers or floats of up to eight whole bytes")
            );
        }
        let values = if self.eat(":") { self.separated(|r| r.dense_array_element(element))? } else { Vec::new() };
        Ok(self.cx.intern_attr(AttrData::DenseArray { element, values: values.into() }))
    }

    fn strided(&mut self) -> Result<Attr> {
        let strides = self.list("[", "]", Self::integer_or_unknown)?.into();
        let mut offset = Some(0);
        if self.eat(",") {
            self.expect("offset")?;
            self.expect(":")?;
            offset = self.integer_or_unknown()?;
        }
        Ok(self.cx.intern_attr(AttrData::Strided { strides, offset }))
    }

    /// Reads `{name = value, flag}`.
    pub fn dictionary(&mut self) -> Result<Attr> {
        if self.peek() == b'{' { self.bracketed_attr(Self::new_dictionary) } else { Err(self.expected("`{`")) }
    }

    fn new_dictionary(&mut self) -> Result<Attr> {
        let start = self.position;
        let mut entries = self.list("{", "}", Self::entry)?;
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        match entries.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            Some(pair) => Err(self.error_at(start, format_args!("the attribute `{}` is given twice", pair[0].0))),
            None => Ok(self.cx.dictionary_attr(entries.iter().map(|(name, value)| (&**name, *value)))),
        }
    }

    #[inline]
    fn entry(&mut self) -> Result<(Cow<'a, str>, Attr)> {
        let (start, name) = (self.position, self.keyword_or_string()?);
        if name.is_empty() {
            return Err(self.error_at(start, "an attribute needs a name"));
        }
        Ok((name, if self.eat("=") { self.attr()? } else { Attr::UNIT }))
    }

    /// Reads the attribute dictionary of an op, if one is next.
    #[inline]
    pub fn attr_dict(&mut self, state: &mut OpState) -> Result<()> {
        if self.peek() == b'{' && self.byte(self.position + 1) != b'-' { self.op_attrs(state, false) } else { Ok(()) }
    }

    /// Reads `attributes` and the dictionary after it, if that is next.
    #[inline]
    pub fn keyword_attr_dict(&mut self, state: &mut OpState) -> Result<()> {
        if self.eat("attributes") { self.op_attrs(state, false) } else { Ok(()) }
    }

    pub(super) fn op_attrs(&mut self, state: &mut OpState, only_declared: bool) -> Result<()> {
        let (dictionary, kind) = (self.position, state.kind);
        let mut undeclared = smallvec::SmallVec::<[Attr; 4]>::new();
        let mut slots = 0u64;
        self.each("{", "}", |r| {
            let (start, (name, value)) = (r.position, r.entry()?);
            match kind.attr_slot(&name) {
                Some(slot) if slots & (1 << slot) != 0 => {
                    return Err(r.error_at(start, format_args!("the attribute `{name}` is given twice")));
                }
                Some(slot) => {
                    slots |= 1 << slot;
                    if kind.spec().attrs[slot].is_label {
                        r.stamps.labels_read.push((r.token_end, AttrKey::declared(slot)));
                    }
                    state.set_by_key(AttrKey::declared(slot), value);
                }
                None if kind.derived().has_segments
                    && matches!(&*name, "operandSegmentSizes" | "operand_segment_sizes") =>
                {
                    state.segments = Some(value);
                }
                None if only_declared => {
                    return Err(r.error_at(start, format_args!("'{}' op has no property `{name}`", kind.name())));
                }
                None => {
                    let name = r.cx.string_attr(&name);
                    undeclared.push(name);
                    state.attrs.push((AttrKey::named(name), value));
                }
            }
            Ok(())
        })?;
        undeclared.sort_unstable_by_key(|&name| self.cx.name(name));
        match undeclared.windows(2).find(|pair| pair[0] == pair[1]) {
            Some(pair) => {
                Err(self.error_at(dictionary, format_args!("the attribute `{}` is given twice", self.cx.name(pair[0]))))
            }
            None => Ok(()),
        }
    }
}
