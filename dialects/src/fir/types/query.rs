//! Questions about types. Each takes any type, of FIR or not.

use accolade_ir_core::{Context, MAX_NESTING, Type, TypeData};
use foldhash::{HashMap, HashSet};

use super::{FirType, Record};

/// What a `!fir.ref`, `!fir.ptr`, `!fir.heap` or `!fir.llvm_ptr` points to.
#[inline]
pub fn pointee(cx: &Context, ty: Type) -> Option<Type> {
    match *FirType::of(cx, ty)? {
        FirType::Ref { pointee, .. } | FirType::Ptr(pointee) | FirType::Heap(pointee) | FirType::LlvmPtr(pointee) => {
            Some(pointee)
        }
        _ => None,
    }
}

/// The [`pointee`] of an address, or else `ty` itself.
#[inline]
pub fn unwrap_ref(cx: &Context, ty: Type) -> Type {
    pointee(cx, ty).unwrap_or(ty)
}

/// The `T` of `!fir.box<T>` or `!fir.class<T>`, which may be a `!fir.heap` or a `!fir.ptr`.
#[inline]
pub(crate) fn box_element(cx: &Context, ty: Type) -> Option<Type> {
    match *FirType::of(cx, ty)? {
        FirType::Box { element, .. } | FirType::Class { element, .. } => Some(element),
        _ => None,
    }
}

/// Whether `ty` is a `!fir.box` or a `!fir.class`.
#[inline]
pub fn is_box(cx: &Context, ty: Type) -> bool {
    box_element(cx, ty).is_some()
}

/// Whether `ty` is the address of a `!fir.box` or a `!fir.class`.
pub fn is_box_address(cx: &Context, ty: Type) -> bool {
    pointee(cx, ty).is_some_and(|pointee| is_box(cx, pointee))
}

/// Whether `ty` is a string's address with its length.
pub fn is_boxchar(cx: &Context, ty: Type) -> bool {
    matches!(FirType::of(cx, ty), Some(FirType::BoxChar { .. }))
}

/// Whether values of type `ty` lead to data in memory: addresses, descriptors, and strings with their lengths.
pub fn is_variable(cx: &Context, ty: Type) -> bool {
    pointee(cx, ty).is_some() || is_box(cx, ty) || is_boxchar(cx, ty)
}

/// The type of the base address in a `!fir.box` or `!fir.class`: what `fir.box_addr` yields.
pub fn box_base(cx: &Context, ty: Type) -> Option<Type> {
    let element = box_element(cx, ty)?;
    let wrap = || FirType::Ref { pointee: element, volatile: is_volatile(cx, ty) }.intern(cx);
    Some(if pointee(cx, element).is_some() { element } else { wrap() })
}

/// The array or scalar that a variable of type `ty` holds, through an address, a descriptor and the address in that.
pub fn data_type(cx: &Context, ty: Type) -> Type {
    let value = unwrap_ref(cx, ty);
    box_element(cx, value).map_or(value, |element| unwrap_ref(cx, element))
}

/// The element type of a `!fir.array`, or else `ty` itself.
#[inline]
pub fn unwrap_array(cx: &Context, ty: Type) -> Type {
    match FirType::of(cx, ty) {
        Some(FirType::Array { element, .. }) => *element,
        _ => ty,
    }
}

/// The type of one element of the [`data_type`].
pub fn scalar_type(cx: &Context, ty: Type) -> Type {
    unwrap_array(cx, data_type(cx, ty))
}

/// Whether `ty` itself is a `!fir.array`.
pub fn is_array(cx: &Context, ty: Type) -> bool {
    matches!(FirType::of(cx, ty), Some(FirType::Array { .. }))
}

/// The extents of the [`data_type`], where `None` is `?`. A scalar has none; an assumed rank gives `None`.
pub fn extents(cx: &Context, ty: Type) -> Option<&[Option<i64>]> {
    match FirType::of(cx, data_type(cx, ty)) {
        Some(FirType::Array { shape, .. }) => shape.as_deref(),
        _ => Some(&[]),
    }
}

/// The rank of the [`data_type`]: zero for a scalar, and `None` for an assumed rank.
pub fn rank(cx: &Context, ty: Type) -> Option<usize> {
    extents(cx, ty).map(<[_]>::len)
}

/// The rank of a `!fir.shape`, `!fir.shapeshift` or `!fir.shift`.
pub(crate) fn shape_rank(cx: &Context, ty: Type) -> Option<usize> {
    match FirType::of(cx, ty)? {
        FirType::Shape { rank } | FirType::ShapeShift { rank } | FirType::Shift { rank } => Some(*rank as usize),
        _ => None,
    }
}

/// The record that `ty` itself is.
#[inline]
pub fn as_record(cx: &Context, ty: Type) -> Option<&Record> {
    match FirType::of(cx, ty)? {
        FirType::Record(record) => Some(record),
        _ => None,
    }
}

/// The kind and length of the `!fir.char` that `ty` itself is.
pub fn as_char(cx: &Context, ty: Type) -> Option<(u32, Option<i64>)> {
    match *FirType::of(cx, ty)? {
        FirType::Char { kind, len } => Some((kind, len)),
        _ => None,
    }
}

fn held_address(cx: &Context, ty: Type) -> Option<&FirType> {
    FirType::of(cx, box_element(cx, unwrap_ref(cx, ty))?)
}

/// Whether `ty` is the descriptor of an allocatable, or the address of one.
pub fn is_allocatable(cx: &Context, ty: Type) -> bool {
    matches!(held_address(cx, ty), Some(FirType::Heap(_)))
}

/// Whether `ty` is the descriptor of a Fortran pointer, or the address of one.
pub fn is_pointer(cx: &Context, ty: Type) -> bool {
    matches!(held_address(cx, ty), Some(FirType::Ptr(_)))
}

/// Whether `ty` is a `!fir.class`, or the address of one.
pub fn is_polymorphic(cx: &Context, ty: Type) -> bool {
    matches!(FirType::of(cx, unwrap_ref(cx, ty)), Some(FirType::Class { .. }))
}

/// Whether `ty` is a reference or a descriptor that is marked `volatile`.
pub fn is_volatile(cx: &Context, ty: Type) -> bool {
    use FirType::{Box, Class, Ref};
    matches!(
        FirType::of(cx, ty),
        Some(Ref { volatile: true, .. } | Box { volatile: true, .. } | Class { volatile: true, .. })
    )
}

/// Whether `ty` is an integer of `builtin` or of FIR, or `index`.
#[inline]
pub fn is_integer(cx: &Context, ty: Type) -> bool {
    matches!(cx.type_data(ty), TypeData::Index | TypeData::Int { .. })
        || matches!(FirType::of(cx, ty), Some(FirType::Int { .. } | FirType::Unsigned { .. }))
}

/// Whether `ty` is an integer, real, complex, logical or vector: a value that is passed in registers.
pub fn is_trivial(cx: &Context, ty: Type) -> bool {
    is_integer(cx, ty)
        || matches!(cx.type_data(ty), TypeData::Float(_) | TypeData::Complex(_) | TypeData::Vector { .. })
        || matches!(FirType::of(cx, ty), Some(FirType::Logical { .. } | FirType::Vector { .. }))
}

/// The types that a value of type `ty` holds in place: an array's element, a record's components, a tuple's members.
fn stored_types(cx: &Context, ty: Type) -> impl Iterator<Item = Type> {
    let (members, components): (&[Type], &[_]) = match (cx.type_data(ty), FirType::of(cx, ty)) {
        (TypeData::Tuple(members), _) => (members, &[]),
        (_, Some(FirType::Array { element, .. })) => (std::slice::from_ref(element), &[]),
        (_, Some(FirType::Record(record))) => (&[], record.components()),
        _ => (&[], &[]),
    };
    members.iter().copied().chain(components.iter().map(|component| component.ty))
}

/// Whether `ty`, or any type that a value of it holds in place at any depth, passes `test`. Addresses and descriptors
/// are tested but not looked through.
pub fn stores_any(cx: &Context, ty: Type, mut test: impl FnMut(Type) -> bool) -> bool {
    let (mut pending, mut seen) = (Vec::new(), HashSet::default());
    let mut next = Some(ty);
    while let Some(ty) = next {
        if test(ty) {
            return true;
        }
        pending.extend(stored_types(cx, ty).filter(|&stored| seen.insert(stored)));
        next = pending.pop();
    }
    false
}

/// Whether the size of a value of type `ty` depends on an extent, a length or a type parameter that is not in the type.
pub fn has_dynamic_size(cx: &Context, ty: Type) -> bool {
    stores_any(cx, ty, |ty| match FirType::of(cx, ty) {
        Some(FirType::Array { shape, .. }) => shape.as_ref().is_none_or(|shape| shape.contains(&None)),
        Some(FirType::Char { len, .. }) => len.is_none(),
        Some(FirType::Record(record)) => !record.len_params().is_empty(),
        _ => false,
    })
}

/// Whether `ty` is a record, or an array of records, with an allocatable component at any depth.
pub fn has_allocatable_component(cx: &Context, ty: Type) -> bool {
    stores_any(cx, ty, |stored| stored != ty && is_box(cx, stored) && is_allocatable(cx, stored))
}

/// Whether code may recurse through what a value of type `ty` holds in place. That is not so for a record that holds
/// itself, which the syntax allows, nor for records that are nested beyond the reader's limit.
pub fn is_well_founded(cx: &Context, ty: Type) -> bool {
    /// A type that is on the path being explored counts as too high, which is what finds a cycle.
    const TOO_HIGH: u32 = MAX_NESTING + 1;
    let mut heights = HashMap::default();
    let mut pending = vec![(ty, false)];
    while let Some((ty, parts_are_done)) = pending.pop() {
        if parts_are_done {
            let height = stored_types(cx, ty).map(|stored| heights[&stored] + 1).max().unwrap_or(0);
            if height >= TOO_HIGH {
                return false;
            }
            heights.insert(ty, height);
        } else if let std::collections::hash_map::Entry::Vacant(unseen) = heights.entry(ty) {
            unseen.insert(TOO_HIGH);
            pending.push((ty, true));
            pending.extend(stored_types(cx, ty).map(|stored| (stored, false)));
        }
    }
    true
}
