//! The builtin types.

use super::Reader;
use super::tokens::ascii;
use crate::{Attr, AttrData, FloatKind, Result, Shape, Signedness, Type, TypeData, builtin};

/// LLVM's limit.
const WIDEST_INTEGER: u32 = (1 << 24) - 1;

fn integer_type(name: &str) -> Option<TypeData> {
    let (prefix, digits) = name.split_once('i')?;
    let signedness = match prefix {
        "" => Signedness::Signless,
        "s" => Signedness::Signed,
        "u" => Signedness::Unsigned,
        _ => return None,
    };
    Some(TypeData::Int { width: digits.parse().ok().filter(|&width| width <= WIDEST_INTEGER)?, signedness })
}

impl Reader<'_> {
    /// Whether a type is next. A `(` counts, as the start of a function type.
    pub(crate) fn starts_type(&self) -> bool {
        matches!(self.peek(), b'!' | b'(') || {
            let name = ascii(self.peek_name());
            matches!(name, "index" | "none" | "complex" | "tuple" | "vector" | "tensor" | "memref")
                || FloatKind::from_keyword(name).is_some()
                || integer_type(name).is_some()
        }
    }

    /// Reads a type.
    #[inline]
    pub fn ty(&mut self) -> Result<Type> {
        if self.peek() == b'!' {
            return self.dialect_type();
        }
        let name = self.peek_name();
        match Type::constant(name) {
            Some(ty) => {
                self.advance_to(self.position + name.len());
                Ok(ty)
            }
            None => self.nested(Self::builtin_type),
        }
    }

    /// Reads what follows a `->`: one type, or any number in parentheses.
    pub fn result_types(&mut self) -> Result<Vec<Type>> {
        if self.peek() == b'(' { self.list("(", ")", Self::ty) } else { Ok(vec![self.ty()?]) }
    }

    /// Reads extents that are each followed by an `x`, as in `4x?x`.
    pub fn dimensions(&mut self) -> Result<Vec<Option<i64>>> {
        let mut extents = Vec::new();
        while self.peek() == b'?' || self.peek().is_ascii_digit() {
            extents.push(if self.eat("?") { None } else { Some(self.extent()?) });
            self.times()?;
        }
        Ok(extents)
    }

    /// Reads a decimal number, even where an `x` follows a zero.
    pub fn extent(&mut self) -> Result<i64> {
        let end = self.scan(self.position, |byte| byte.is_ascii_digit());
        let extent = ascii(&self.text[self.position..end]).parse().map_err(|_| self.expected("an extent"))?;
        self.advance_to(end);
        Ok(extent)
    }

    /// Takes the `x` after an extent, even where a name follows it at once.
    pub fn times(&mut self) -> Result<()> {
        if self.peek() != b'x' {
            return Err(self.expected("`x`"));
        }
        self.advance_to(self.position + 1);
        Ok(())
    }

    fn builtin_type(&mut self) -> Result<Type> {
        let start = self.position;
        if !self.starts_type() {
            return Err(self.expected("a type"));
        }
        let data = match self.try_keyword() {
            None => {
                let inputs = self.list("(", ")", Self::ty)?.into();
                self.expect("->")?;
                TypeData::Function { inputs, results: self.result_types()?.into() }
            }
            Some("complex") => TypeData::Complex(self.enclosed("<", ">", Self::ty)?),
            Some("tuple") => TypeData::Tuple(self.list("<", ">", Self::ty)?.into()),
            Some("vector") => self.enclosed("<", ">", Self::vector)?,
            Some("tensor") => self.enclosed("<", ">", Self::tensor)?,
            Some("memref") => self.enclosed("<", ">", Self::memref)?,
            Some(name) => (FloatKind::from_keyword(name).map(TypeData::Float))
                .or_else(|| integer_type(name))
                .ok_or_else(|| self.error_at(start, "expected a type"))?,
        };
        match self.element_fault(&data) {
            Some(fault) => Err(self.error_at(start, fault)),
            None => Ok(self.cx.intern_type(data)),
        }
    }

    fn element_fault(&self, data: &TypeData) -> Option<&'static str> {
        use TypeData::{Complex, Float, Function, Int, MemRef, Tensor, Tuple, Vector};
        let of = |element: &Type| self.cx.type_data(*element);
        match data {
            Complex(part) if !matches!(of(part), Int { .. } | Float(_)) => {
                Some("a complex number needs integer or float parts")
            }
            Vector { element, .. } | Tensor { element, .. } | MemRef { element, .. }
                if matches!(of(element), Function { .. } | Tuple(_) | Tensor { .. } | TypeData::None) =>
            {
                Some("this element type is not allowed")
            }
            _ => None,
        }
    }

    fn vector(&mut self) -> Result<TypeData> {
        let mut shape = Vec::new();
        while self.peek() == b'[' || self.peek().is_ascii_digit() {
            let (start, scalable) = (self.position, self.peek() == b'[');
            let extent = if scalable { self.enclosed("[", "]", Self::extent)? } else { self.extent()? };
            if extent == 0 {
                return Err(self.error_at(start, "the extents of a vector must be positive"));
            }
            shape.push((extent, scalable));
            self.times()?;
        }
        Ok(TypeData::Vector { shape: shape.into(), element: self.ty()? })
    }

    fn shape(&mut self) -> Result<Option<Shape>> {
        if self.eat("*") { self.times().map(|()| None) } else { Ok(Some(self.dimensions()?.into())) }
    }

    fn tensor(&mut self) -> Result<TypeData> {
        let (shape, element) = (self.shape()?, self.ty()?);
        let encoding = if shape.is_some() && self.eat(",") { Some(self.attr()?) } else { None };
        Ok(TypeData::Tensor { shape, element, encoding })
    }

    fn memref(&mut self) -> Result<TypeData> {
        let (shape, element) = (self.shape()?, self.ty()?);
        let (mut layout, mut memory_space) = (None, None::<Attr>);
        while memory_space.is_none() && self.eat(",") {
            let (start, attr) = (self.position, self.attr()?);
            let rank = match self.cx.attr_data(attr) {
                AttrData::Strided { strides, .. } => Some(strides.len()),
                _ => builtin::affine_layout_rank(self.cx, attr),
            };
            match rank {
                Some(_) if rank == shape.as_ref().map(|shape| shape.len()) => layout = Some(attr),
                Some(_) => return Err(self.error_at(start, "this layout does not have the rank of its memref")),
                None => memory_space = Some(attr),
            }
        }
        let layout = layout.filter(|&layout| !builtin::is_identity_layout(self.cx, layout));
        let memory_space = memory_space.filter(|&space| self.cx.as_int(space) != Some(0));
        Ok(TypeData::MemRef { shape, element, layout, memory_space })
    }
}
