//! The sizes and alignments of scalars.

use accolade_ir_core::builtin::Elements;
use accolade_ir_core::{Attr, Context, Op, Type, TypeData};

use super::Table;
use crate::llvm;

/// No integer or float is aligned more strictly on x86-64.
const GREATEST_DEFAULT_ALIGNMENT: u64 = 16;

/// How a target lays out numbers and pointers, in bytes. The default is x86-64's.
///
/// ```
/// use accolade_dialects::{dlti::DataLayout, registry};
/// use accolade_ir_core::{Module, Source, Type};
///
/// let text = "module attributes {dlti.dl_spec = #dlti.dl_spec<f64 = dense<[32, 64]> : vector<2xi64>>} {}";
/// let module = Module::read(&registry(), Source::new("m.mlir", text)).unwrap();
/// let layout = DataLayout::of(module.op());
/// assert_eq!((layout.size(module.cx(), Type::F64), layout.align(module.cx(), Type::F64)), (Some(8), Some(4)));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DataLayout {
    /// Widths in bits with their alignments, from the narrowest.
    ints: Vec<(u32, u64)>,
    floats: Vec<(Type, u64)>,
    /// Address spaces, with the size and the alignment of their pointers.
    pointers: Vec<(u32, (u64, u64))>,
    index_width: Option<u32>,
}

impl DataLayout {
    /// The layout that the `dlti.dl_spec` of a module op gives. What it leaves out is as on x86-64.
    pub fn of(module: Op<'_>) -> Self {
        let (cx, mut layout) = (module.cx(), Self::default());
        let spec = module.attr("dlti.dl_spec").and_then(|spec| cx.attr_as::<Table>(spec));
        for entry in spec.iter().flat_map(|spec| &spec.entries) {
            layout.add(cx, entry.key, entry.value);
        }
        layout.ints.sort_unstable();
        layout
    }

    /// Takes in an entry; `None` if it is not about a type that is laid out here.
    fn add(&mut self, cx: &Context, key: Attr, value: Attr) -> Option<()> {
        let bytes = |index| {
            let bits = u32::try_from(cx.attr_as::<Elements>(value)?.ints()?.nth(index)?).ok()?;
            (bits >= 8).then_some(u64::from(bits / 8))
        };
        let ty = cx.as_type(key)?;
        match *cx.type_data(ty) {
            TypeData::Index => self.index_width = cx.as_int(value)?.try_into().ok(),
            TypeData::Int { width, .. } => self.ints.push((width, bytes(0)?)),
            TypeData::Float(_) => self.floats.push((ty, bytes(0)?)),
            _ => self.pointers.push((cx.type_as::<llvm::Pointer>(ty)?.address_space, (bytes(0)?, bytes(1)?))),
        }
        Some(())
    }

    /// The distance between neighbours in an array of a number, vector or `!llvm.ptr` type; `None` for any other.
    pub fn size(&self, cx: &Context, ty: Type) -> Option<u64> {
        Some(self.size_and_align(cx, ty)?.0)
    }

    /// The alignment of such a type.
    pub fn align(&self, cx: &Context, ty: Type) -> Option<u64> {
        Some(self.size_and_align(cx, ty)?.1)
    }

    /// The size of an ordinary pointer.
    pub fn pointer_size(&self) -> u64 {
        self.pointer(0).0
    }

    /// The alignment of an ordinary pointer.
    pub(crate) fn pointer_align(&self) -> u64 {
        self.pointer(0).1
    }

    fn size_and_align(&self, cx: &Context, ty: Type) -> Option<(u64, u64)> {
        match cx.type_data(ty) {
            TypeData::Int { width, .. } => Some(self.int(*width)),
            TypeData::Index => Some(self.int(self.index_width.unwrap_or(64))),
            TypeData::Float(kind) => Some(padded(kind.width(), find(&self.floats, ty))),
            TypeData::Complex(part) => self.size_and_align(cx, *part).map(|(size, align)| (2 * size, align)),
            TypeData::Vector { shape, element } => self.vector(cx, shape, *element),
            _ => Some(self.pointer(cx.type_as::<llvm::Pointer>(ty)?.address_space)),
        }
    }

    /// An integer with no entry of its own is aligned like the next wider one, or else like the widest.
    fn int(&self, width: u32) -> (u64, u64) {
        let nearest = self.ints.iter().find(|&&(other, _)| other >= width).or(self.ints.last());
        let is_listed = nearest.is_some_and(|&(other, _)| other == width);
        let is_standard = matches!(width, 1 | 8 | 16 | 32 | 64);
        padded(width, nearest.filter(|_| is_listed || !is_standard).map(|&(_, align)| align))
    }

    /// A vector's last dimension is packed, then padded to a power of two of bytes, which is also its alignment.
    fn vector(&self, cx: &Context, shape: &[(i64, bool)], element: Type) -> Option<(u64, u64)> {
        let mut extents = shape.iter().map(|&(extent, is_scalable)| (!is_scalable).then_some(extent as u64));
        let width = cx.int_width(element).or_else(|| Some(cx.float_kind(element)?.width()));
        let bits = width.map(u64::from).or_else(|| self.size(cx, element)?.checked_mul(8))?;
        let row = extents.next_back().unwrap_or(Some(1))?.checked_mul(bits)?.div_ceil(8).checked_next_power_of_two()?;
        Some((extents.try_fold(row, |size, extent| size.checked_mul(extent?))?, row))
    }

    pub(crate) fn pointer(&self, address_space: u32) -> (u64, u64) {
        find(&self.pointers, address_space).or_else(|| find(&self.pointers, 0)).unwrap_or((8, 8))
    }
}

fn find<K: PartialEq, V: Copy>(entries: &[(K, V)], key: K) -> Option<V> {
    entries.iter().find(|(other, _)| *other == key).map(|&(_, value)| value)
}

/// The size and the alignment of a number of `width` bits.
fn padded(width: u32, align: Option<u64>) -> (u64, u64) {
    let bytes = u64::from(width).div_ceil(8);
    let align = align.unwrap_or(bytes.next_power_of_two().min(GREATEST_DEFAULT_ALIGNMENT));
    (bytes.next_multiple_of(align), align)
}
