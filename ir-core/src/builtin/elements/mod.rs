//! Constants of a vector, tensor or memref type: `dense<...>` and `sparse<...>`.

mod read;

pub(super) use read::{read_dense, read_sparse, shaped_type};

use crate::{Attr, Context, DialectAttr, FloatKind, Signedness, Type, TypeData, Writer};

/// Longer lists of numbers are written as the hexadecimal of their bytes.
const LONGEST_SPELLED_LIST: usize = 100;

/// `dense<[1, 2]> : vector<2xi32>`, found with [`Context::attr_as`].
///
/// ```
/// use accolade_ir_core::{Context, Registry, builtin::Elements};
///
/// let cx = Context::new(&Registry::new());
/// let sevens = cx.parse_attr("dense<7> : vector<2xi8>")?;
/// assert_eq!(cx.attr_as::<Elements>(sevens).unwrap().ints().unwrap().collect::<Vec<_>>(), [7, 7]);
/// # Ok::<(), accolade_ir_core::Diagnostic>(())
/// ```
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Elements {
    ty: Type,
    shape: Box<[usize]>,
    /// One element if all are equal, else all in row-major order.
    data: Data,
}

#[derive(Debug, PartialEq, Eq, Hash)]
enum Data {
    /// Each scalar in little-endian order, padded with zeros to whole bytes.
    Numbers(Number, Box<[u8]>),
    Strings(Box<[Box<[u8]>]>),
}

/// How an element that is a number is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Number {
    /// The element type, or the type of its parts if it is complex.
    scalar: Type,
    width: u32,
    float: Option<FloatKind>,
    is_unsigned: bool,
    is_complex: bool,
}

impl Number {
    fn of(cx: &Context, ty: Type) -> Option<Self> {
        let plain = Self { scalar: ty, width: 64, float: None, is_unsigned: false, is_complex: false };
        match *cx.type_data(ty) {
            TypeData::Index => Some(plain),
            TypeData::Int { width, signedness } => {
                Some(Self { width, is_unsigned: signedness == Signedness::Unsigned, ..plain })
            }
            TypeData::Float(kind) => Some(Self { width: kind.width(), float: Some(kind), ..plain }),
            TypeData::Complex(part) => Some(Self { is_complex: true, ..Self::of(cx, part)? }),
            _ => None,
        }
    }

    fn is_supported(self) -> bool {
        self.width <= u128::BITS
    }

    /// Whether the hexadecimal form packs eight elements into a byte.
    fn is_packed(self) -> bool {
        self.width == 1 && !self.is_complex
    }

    fn scalar_bytes(self) -> usize {
        self.width.max(1).div_ceil(8) as usize
    }

    fn element_bytes(self) -> usize {
        self.scalar_bytes() << u8::from(self.is_complex)
    }

    fn store(self, bits: u128, bytes: &mut Vec<u8>) {
        let mask = u128::MAX.checked_shr(u128::BITS - self.width).unwrap_or(0);
        bytes.extend_from_slice(&(bits & mask).to_le_bytes()[..self.scalar_bytes()]);
    }

    /// The scalar that `bytes` hold, sign-extended if it is an integer that can be negative.
    fn load(self, bytes: &[u8]) -> i128 {
        let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | i128::from(byte));
        let spare = if self.is_unsigned || self.float.is_some() || self.width <= 1 { 0 } else { 128 - self.width };
        bits << spare >> spare
    }

    fn write(self, w: &mut Writer<'_>, element: &[u8]) {
        w.text(if self.is_complex { "(" } else { "" });
        for (index, scalar) in element.chunks(self.scalar_bytes()).enumerate() {
            let value = self.load(scalar);
            w.text(if index == 0 { "" } else { "," });
            match self.float {
                Some(kind) => w.float(kind, value as u128),
                None => w.int_of_type(value, if self.width == 1 { Type::I1 } else { self.scalar }),
            };
        }
        w.text(if self.is_complex { ")" } else { "" });
    }
}

/// The extents of a vector, tensor or memref, if all are known and their product can be counted.
fn static_shape(cx: &Context, ty: Type) -> Option<Box<[usize]>> {
    let shape: Box<[usize]> = match cx.type_data(ty) {
        TypeData::Vector { shape, .. } => shape.iter().map(|&(extent, _)| extent.try_into().ok()).collect(),
        TypeData::Tensor { shape, .. } | TypeData::MemRef { shape, .. } => {
            shape.as_ref()?.iter().map(|&extent| extent?.try_into().ok()).collect()
        }
        _ => None,
    }?;
    shape.iter().try_fold(1usize, |count, &extent| count.checked_mul(extent)).map(|_| shape)
}

impl Elements {
    fn new(ty: Type, shape: Box<[usize]>, data: Data) -> Self {
        fn fold_splat<T: PartialEq + Clone>(items: Box<[T]>, size: usize) -> Box<[T]> {
            let is_splat = items.len() > size && items[size..] == items[..items.len() - size];
            if is_splat { items[..size].into() } else { items }
        }
        let data = match data {
            Data::Numbers(number, bytes) => Data::Numbers(number, fold_splat(bytes, number.element_bytes())),
            Data::Strings(strings) => Data::Strings(fold_splat(strings, 1)),
        };
        Self { ty, shape, data }
    }

    /// The attribute of type `ty` that holds `values`, wrapped to the element's width. `None` unless `ty` holds just
    /// that many integers of at most 128 bits.
    pub fn of_ints(cx: &Context, ty: Type, values: &[i128]) -> Option<Attr> {
        let number = Number::of(cx, cx.shaped_element(ty)?)?;
        let shape = static_shape(cx, ty).filter(|shape| shape.iter().product::<usize>() == values.len())?;
        (number.is_supported() && number.float.is_none() && !number.is_complex).then(|| {
            let mut bytes = Vec::new();
            values.iter().for_each(|&value| number.store(value as u128, &mut bytes));
            cx.dialect_attr(Self::new(ty, shape, Data::Numbers(number, bytes.into())))
        })
    }

    /// The number of elements.
    pub fn count(&self) -> usize {
        self.shape.iter().product()
    }

    /// Whether one value stands for all elements.
    pub(crate) fn is_splat(&self) -> bool {
        self.stored() == 1
    }

    /// The elements in row-major order, if they are integers.
    pub fn ints(&self) -> Option<impl ExactSizeIterator<Item = i128>> {
        let Data::Numbers(number @ Number { float: None, is_complex: false, .. }, bytes) = &self.data else {
            return None;
        };
        let size = number.scalar_bytes();
        let step = if self.is_splat() { 0 } else { size };
        Some((0..self.count()).map(move |index| number.load(&bytes[index * step..][..size])))
    }

    fn stored(&self) -> usize {
        match &self.data {
            Data::Numbers(number, bytes) => bytes.len() / number.element_bytes(),
            Data::Strings(strings) => strings.len(),
        }
    }

    fn write_values(&self, w: &mut Writer<'_>) {
        match &self.data {
            Data::Numbers(number, bytes) if self.stored() > LONGEST_SPELLED_LIST && number.is_packed() => {
                let pack = |bits: &[u8]| bits.iter().rev().fold(0, |byte, bit| byte << 1 | bit);
                write_hex(w, &bytes.chunks(8).map(pack).collect::<Vec<_>>());
            }
            Data::Numbers(_, bytes) if self.stored() > LONGEST_SPELLED_LIST => _ = write_hex(w, bytes),
            _ => self.write_lists(w),
        }
    }

    fn write_lists(&self, w: &mut Writer<'_>) {
        let shape = if self.is_splat() { &[] } else { &*self.shape };
        // The number of lists that end just before the element at `index`, and so also of those that start with it.
        let boundaries = |index: usize| {
            let lengths = shape.iter().rev().scan(1, |length, extent| {
                *length *= extent;
                Some(*length)
            });
            lengths.take_while(move |&length| index.is_multiple_of(length))
        };
        for index in 0..self.stored() {
            w.text(if index == 0 { "" } else { ", " });
            boundaries(index).for_each(|_| _ = w.text("["));
            match &self.data {
                Data::Numbers(number, bytes) => {
                    number.write(w, &bytes[index * number.element_bytes()..][..number.element_bytes()]);
                }
                Data::Strings(strings) => _ = w.string(&strings[index]),
            }
            boundaries(index + 1).for_each(|_| _ = w.text("]"));
        }
    }
}

pub(super) fn write_hex<'w, 'a>(w: &'w mut Writer<'a>, bytes: &[u8]) -> &'w mut Writer<'a> {
    const DIGITS: &[u8; 16] = b"0123456789ABCDEF";
    w.text("\"0x");
    for &byte in bytes {
        w.bytes(&[DIGITS[usize::from(byte / 16)], DIGITS[usize::from(byte % 16)]]);
    }
    w.text("\"")
}

/// The bytes that `0x` and pairs of hexadecimal digits stand for.
pub(super) fn decode_hex(text: &[u8]) -> Option<Vec<u8>> {
    let (pairs, []) = text.strip_prefix(b"0x")?.as_chunks() else { return None };
    let digit = |byte| char::from(byte).to_digit(16);
    pairs.iter().map(|&[high, low]| Some((digit(high)? * 16 + digit(low)?) as u8)).collect()
}

impl DialectAttr for Elements {
    fn write_without_type(&self, w: &mut Writer<'_>) {
        self.write_values(w.text("dense<"));
        w.text(">");
    }

    fn write(&self, w: &mut Writer<'_>) {
        self.write_without_type(w);
        w.text(" : ").ty(self.ty);
    }

    fn ty(&self) -> Option<Type> {
        Some(self.ty)
    }
}

/// `sparse<[[0, 1]], [5]> : tensor<2x2xi32>`: the elements that are not zero, and where they are.
#[derive(Debug, PartialEq, Eq, Hash)]
struct Sparse {
    indices: Elements,
    values: Elements,
    ty: Type,
}

impl DialectAttr for Sparse {
    fn write_without_type(&self, w: &mut Writer<'_>) {
        w.text("sparse<");
        if self.indices.count() != 0 {
            self.indices.write_lists(w);
            self.values.write_values(w.text(", "));
        }
        w.text(">");
    }

    fn write(&self, w: &mut Writer<'_>) {
        self.write_without_type(w);
        w.text(" : ").ty(self.ty);
    }

    fn ty(&self) -> Option<Type> {
        Some(self.ty)
    }
}
