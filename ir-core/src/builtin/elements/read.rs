//! Reading the values of an elements attribute, which come before the type that says what they are.

use std::borrow::Cow;

use super::{Data, Elements, Number, Sparse, decode_hex, static_shape};
use crate::text::read::Literal;
use crate::{Attr, Reader, Result, Type};

enum Scalar<'a> {
    Number(Literal<'a>),
    Bool(bool),
    String(Cow<'a, [u8]>),
}

/// Nested lists of values, or one value for all elements.
#[derive(Default)]
struct Values<'a> {
    position: usize,
    scalars: Vec<Scalar<'a>>,
    /// How many pairs in parentheses the scalars form.
    pairs: usize,
    /// The lengths of the lists, from the outermost; none for a lone value.
    shape: Vec<usize>,
}

impl<'a> Values<'a> {
    fn read(r: &mut Reader<'a>) -> Result<Self> {
        let mut values = Self { position: r.position(), ..Self::default() };
        if !r.at(">") {
            values.shape = values.item(r)?;
            values.shape.reverse();
        }
        Ok(values)
    }

    /// Reads a value or a list, and returns its shape from the innermost dimension.
    fn item(&mut self, r: &mut Reader<'a>) -> Result<Vec<usize>> {
        if r.peek() == b'[' {
            return r.nested(|r| self.list(r));
        }
        if r.eat("(") {
            self.scalar(r)?;
            r.expect(",")?;
            self.scalar(r)?;
            r.expect(")")?;
            self.pairs += 1;
        } else {
            self.scalar(r)?;
        }
        Ok(Vec::new())
    }

    fn list(&mut self, r: &mut Reader<'a>) -> Result<Vec<usize>> {
        let (mut shape, mut length) = (Vec::new(), 0);
        r.each("[", "]", |r| {
            let (start, inner) = (r.position(), self.item(r)?);
            if length > 0 && inner != shape {
                return Err(r.error_at(start, "this item does not have the shape of those before it"));
            }
            (shape, length) = (inner, length + 1);
            Ok(())
        })?;
        shape.push(length);
        Ok(shape)
    }

    fn scalar(&mut self, r: &mut Reader<'a>) -> Result<()> {
        self.scalars.push(match r.peek() {
            b'"' => Scalar::String(r.string()?),
            _ if r.eat("true") => Scalar::Bool(true),
            _ if r.eat("false") => Scalar::Bool(false),
            _ => Scalar::Number(r.literal()?),
        });
        Ok(())
    }

    /// The shape that the lists have, or else `shape`.
    fn shape_or(&self, shape: &[usize]) -> Box<[usize]> {
        if self.shape.is_empty() { shape.into() } else { self.shape[..].into() }
    }

    fn into_elements(self, r: &Reader<'_>, ty: Type, shape: Box<[usize]>, element: Type) -> Result<Elements> {
        let count = shape.iter().product();
        if self.shape_or(&shape) != shape || (self.scalars.is_empty() && count != 0) {
            return Err(r.error_at(self.position, "these values do not have the shape of their type"));
        }
        let data = match Number::of(r.cx(), element) {
            Some(number) => Data::Numbers(number, self.numbers(r, number, count)?.into()),
            None => Data::Strings(self.strings().ok_or_else(|| r.error_at(self.position, "expected strings"))?),
        };
        Ok(Elements::new(ty, shape, data))
    }

    fn strings(&self) -> Option<Box<[Box<[u8]>]>> {
        let text = |scalar: &Scalar<'_>| match scalar {
            Scalar::String(text) if self.pairs == 0 => Some((**text).into()),
            _ => None,
        };
        self.scalars.iter().map(text).collect()
    }

    fn numbers(&self, r: &Reader<'_>, number: Number, count: usize) -> Result<Vec<u8>> {
        let error = |message| r.error_at(self.position, message);
        if !number.is_supported() {
            return Err(error("elements of more than 128 bits are not supported"));
        }
        if let ([Scalar::String(hex)], []) = (&self.scalars[..], &self.shape[..]) {
            let bytes = decode_hex(hex).and_then(|bytes| unpack(bytes, number, count));
            return bytes.ok_or_else(|| error("expected `0x` and the bytes of one element or of all"));
        }
        if self.pairs * 2 != if number.is_complex { self.scalars.len() } else { 0 } {
            return Err(error("complex elements, and no others, must be pairs in parentheses"));
        }
        let mut bytes = Vec::with_capacity(self.scalars.len() * number.scalar_bytes());
        for scalar in &self.scalars {
            let bits = match (scalar, number.float) {
                (&Scalar::Number(literal), Some(kind)) => r.float_bits(literal, kind)?,
                (&Scalar::Number(literal), None) => r.int_value(literal, number.scalar)? as u128,
                (&Scalar::Bool(value), None) if number.width == 1 => value.into(),
                _ => return Err(error("expected numbers of the element type")),
            };
            number.store(bits, &mut bytes);
        }
        Ok(bytes)
    }
}

/// The stored form of the bytes that were given in hexadecimal, if they are one element or all `count`.
fn unpack(bytes: Vec<u8>, number: Number, count: usize) -> Option<Vec<u8>> {
    if !number.is_packed() {
        let size = number.element_bytes();
        return (bytes.len() == size || Some(bytes.len()) == count.checked_mul(size)).then_some(bytes);
    }
    match bytes[..] {
        [splat @ (0 | 0xFF)] => Some(vec![splat & 1]),
        _ if bytes.len() == count.div_ceil(8) => Some((0..count).map(|bit| bytes[bit / 8] >> (bit % 8) & 1).collect()),
        _ => None,
    }
}

/// Reads `: type` unless the type is known, and returns it with its shape and its element type.
pub(in crate::builtin) fn shaped_type(r: &mut Reader<'_>, known: Option<Type>) -> Result<(Type, Box<[usize]>, Type)> {
    let start = r.position();
    let ty = known.map_or_else(|| r.expect(":").and_then(|()| r.ty()), Ok)?;
    match static_shape(r.cx(), ty).zip(r.cx().shaped_element(ty)) {
        Some((shape, element)) => Ok((ty, shape, element)),
        None => Err(r.error_at(start, "expected a vector, tensor or memref type whose extents are known")),
    }
}

pub(in crate::builtin) fn read_dense(r: &mut Reader<'_>, ty: Option<Type>) -> Result<Attr> {
    let values = r.enclosed("<", ">", Values::read)?;
    let (ty, shape, element) = shaped_type(r, ty)?;
    Ok(r.cx().dialect_attr(values.into_elements(r, ty, shape, element)?))
}

pub(in crate::builtin) fn read_sparse(r: &mut Reader<'_>, ty: Option<Type>) -> Result<Attr> {
    r.expect("<")?;
    let (start, is_empty, indices) = (r.position(), r.at(">"), Values::read(r)?);
    r.expect(if is_empty { "" } else { "," })?;
    let values = Values::read(r)?;
    r.expect(">")?;
    let (ty, shape, element) = shaped_type(r, ty)?;

    let index_shape = indices.shape_or(&[usize::from(!is_empty), shape.len()]);
    let count = index_shape[0];
    let is_one_for_each_value = *index_shape == [count, shape.len()] || (index_shape.len() == 1 && shape.len() == 1);
    let indices = indices.into_elements(r, ty, index_shape, Type::I64)?;
    let is_inside = |(index, &extent): (i128, &usize)| (0..extent as i128).contains(&index);
    if !is_one_for_each_value || !indices.ints().is_some_and(|all| all.zip(shape.iter().cycle()).all(is_inside)) {
        return Err(r.error_at(start, "these indices do not fit the shape of the type"));
    }
    let values = values.into_elements(r, ty, [count].into(), element)?;
    Ok(r.cx().dialect_attr(Sparse { indices, values, ty }))
}
