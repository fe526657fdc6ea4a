//! FIR variables as the runtime sees them: a descriptor going in, and a device address coming back.

use accolade_dialects::dlti::DataLayout;
use accolade_dialects::fir::{self, Place, StepKind, build};
use accolade_dialects::{arith, hlfir};
use accolade_ir_core::{Builder, OpState, Type, TypeData, Unit, ValueId};
use accolade_runtime::abi::function;

use crate::lower::runtime::{self, Runtime};

/// A descriptor of a variable that is no allocatable or pointer, unless its shape or length cannot be found.
pub(in crate::lower) fn describe(b: &mut Builder<'_>, variable: ValueId) -> Option<ValueId> {
    describe_directly(b, variable).or_else(|| better_described(b, variable).and_then(|it| describe_directly(b, it)))
}

/// A descriptor that is made of the variable's own type and defining op.
fn describe_directly(b: &mut Builder<'_>, variable: ValueId) -> Option<ValueId> {
    let (cx, ty) = (b.cx(), b.ty(variable));
    if fir::is_box(cx, ty) {
        return Some(variable);
    }
    if fir::is_boxchar(cx, ty) {
        let (address, length) = build::unbox_char(b, variable);
        return Some(embox(b, address, None, &[length]));
    }
    let (data, element) = (fir::pointee(cx, ty)?, fir::scalar_type(cx, ty));
    if let TypeData::Tuple(members) = cx.type_data(data) {
        let bytes = as_bytes(b, variable, members)?;
        return describe_directly(b, bytes);
    }
    let is_data =
        fir::is_trivial(cx, element) || fir::as_char(cx, element).is_some() || fir::as_record(cx, element).is_some();
    if !is_data || fir::is_box(cx, data) {
        return None;
    }
    if !fir::has_dynamic_size(cx, data) {
        let extents: Vec<_> = fir::extents(cx, ty)?.iter().flatten().map(|&extent| arith::index(b, extent)).collect();
        let shape = (!extents.is_empty()).then(|| build::shape(b, &extents));
        return Some(embox(b, variable, shape, &[]));
    }
    let part = b.defining::<hlfir::Designate>(variable)?;
    let (shape, lengths) = (part.shape(), part.type_params().to_vec());
    let has_length = matches!(fir::as_char(cx, element), Some((_, Some(_))));
    Some(embox(b, variable, shape, if has_length { &[] } else { &lengths }))
}

/// A common block that has initial values, as the bytes that other files take it for. Its padding is among its
/// `members`, whose sizes are the same on every 64-bit target.
fn as_bytes(b: &mut Builder<'_>, block: ValueId, members: &[Type]) -> Option<ValueId> {
    let (cx, layout) = (b.cx(), DataLayout::default());
    let add = |sum: i64, &member: &Type| sum.checked_add_unsigned(fir::size_of(cx, &layout, member)?);
    let bytes = fir::array_type(cx, [Some(members.iter().try_fold(0, add)?)], cx.int_type(8));
    Some(build::convert(b, block, fir::ref_type(cx, bytes)))
}

/// The value for the same storage that was given its shape, where the type of `address` lacks that.
fn better_described(unit: &Unit, address: ValueId) -> Option<ValueId> {
    let (cx, place) = (unit.cx(), Place::of(unit, address));
    let data = fir::pointee(cx, unit.ty(address)).filter(|&data| !fir::is_box(cx, data))?;
    let last = place.steps.iter().rfind(|step| !matches!(step.kind, StepKind::Clause(_)));
    let shaped = last.map_or(place.root, |step| match step.kind {
        StepKind::Declare(declaration) => declaration.variable(),
        _ => step.value,
    });
    (fir::is_boxchar(cx, unit.ty(shaped)) || fir::data_type(cx, unit.ty(shaped)) == data).then_some(shaped)
}

/// A descriptor of a variable's first byte, which is enough to look it up.
pub(super) fn describe_start(b: &mut Builder<'_>, address: ValueId) -> ValueId {
    let start = build::convert(b, address, runtime::address_type(b.cx()));
    embox(b, start, None, &[])
}

fn embox(b: &mut Builder<'_>, address: ValueId, shape: Option<ValueId>, lengths: &[ValueId]) -> ValueId {
    let (cx, data) = (b.cx(), fir::data_type(b.cx(), b.ty(address)));
    let address = build::convert(b, address, fir::ref_type(cx, data));
    build::embox(b, fir::box_type(cx, data), address, shape, lengths)
}

/// A variable that a compute region uses, and the address that the runtime gave for it under `directive`.
#[derive(Clone, Copy)]
pub(super) struct Relocation {
    pub(super) variable: ValueId,
    pub(super) address: ValueId,
    pub(super) directive: ValueId,
    /// For a component whose parent may be missing: an `i1` that says whether it is there.
    pub(super) exists: Option<ValueId>,
}

/// A variable as a compute region has it.
#[derive(Clone, Copy)]
pub(in crate::lower) struct Relocated {
    pub(super) value: ValueId,
    /// That of its [`Relocation`].
    pub(super) exists: Option<ValueId>,
    /// For a pointer: an `i1` that says whether its descriptor is the device's own.
    pub(super) is_resident: Option<ValueId>,
}

impl Relocation {
    /// The variable for the region. The runtime chooses the descriptor of a pointer, which the region may assign.
    pub(super) fn emit(self, b: &mut Builder<'_>, runtime: &mut Runtime) -> Relocated {
        let Relocation { variable, address, directive, exists } = self;
        let (cx, ty) = (b.cx(), b.ty(variable));
        if !(fir::is_box_address(cx, ty) && fir::is_pointer(cx, ty)) {
            return Relocated { value: relocate(b, runtime, variable, address), exists, is_resident: None };
        }
        let copy = build::alloca(b, fir::unwrap_ref(cx, ty), &[], &[]);
        let [is_active, is_present] = [directive, variable].map(|address| build::is_present(b, address));
        let is_chosen = arith::and(b, is_active, is_present);
        let choose = |b: &mut Builder<'_>| {
            let descriptor = build::load(b, variable);
            build::store(b, descriptor, copy);
            let chosen = runtime.value(b, function::POINTER, &[directive, variable, copy, address]);
            vec![build::convert(b, chosen, ty)]
        };
        let value = build::if_else(b, is_chosen, &[ty], choose, |_| vec![variable])[0];
        let [chosen, own, original] = [value, copy, variable].map(|address| build::convert(b, address, Type::I64));
        let [is_other, is_moved] = [own, original].map(|known| arith::cmpi(b, arith::IntPredicate::Ne, chosen, known));
        Relocated { value, exists, is_resident: Some(arith::and(b, is_other, is_moved)) }
    }
}

/// `variable` moved to the `address` that the runtime gave, or as it is if that is null.
pub(in crate::lower) fn relocate(
    b: &mut Builder<'_>,
    runtime: &mut Runtime,
    variable: ValueId,
    address: ValueId,
) -> ValueId {
    let (cx, ty) = (b.cx(), b.ty(variable));
    let is_mapped = build::is_present(b, address);
    if fir::is_boxchar(cx, ty) {
        let (host, length) = build::unbox_char(b, variable);
        let moved = relocate(b, runtime, host, address);
        let pair = OpState::new(fir::EmboxChar::KIND).operand(fir::EmboxChar::FIELDS.address, moved);
        return b.value(pair.operand(fir::EmboxChar::FIELDS.length, length).result(ty));
    }
    let is_indirect = fir::is_box_address(cx, ty);
    if !is_indirect && !fir::is_box(cx, ty) {
        let moved = build::convert(b, address, ty);
        return arith::select(b, is_mapped, moved, variable);
    }
    // The region gets its own copy of the descriptor. Only a variable that is mapped is sure to have one to copy.
    let copy = build::alloca(b, fir::unwrap_ref(cx, ty), &[], &[]);
    let mapped = |b: &mut Builder<'_>| {
        let descriptor = if is_indirect { build::load(b, variable) } else { variable };
        build::store(b, descriptor, copy);
        runtime.call(b, function::REBASE, &[copy, address]);
        vec![if is_indirect { build::convert(b, copy, ty) } else { build::load(b, copy) }]
    };
    build::if_else(b, is_mapped, &[ty], mapped, |_| vec![variable])[0]
}

/// Where a variable lies.
pub(in crate::lower) struct Extent {
    pub(in crate::lower) start: ValueId,
    pub(in crate::lower) end: ValueId,
    /// The address and the size of its first element, and its strides.
    pub(in crate::lower) layout: Vec<ValueId>,
}

impl Extent {
    pub(in crate::lower) fn of(b: &mut Builder<'_>, variable: ValueId) -> Option<Self> {
        let descriptor = describe(b, variable)?;
        let (first, size) = (build::box_addr(b, descriptor), build::box_elesize(b, descriptor));
        let (first, zero, one) = (build::convert(b, first, Type::INDEX), arith::index(b, 0), arith::index(b, 1));
        let mut extent = Self { start: first, end: arith::add(b, first, size), layout: vec![first, size] };
        for dimension in 0..fir::rank(b.cx(), b.ty(descriptor))? {
            let dimension = build::box_dims(b, descriptor, dimension);
            let last = arith::sub(b, dimension.extent, one);
            let reach = arith::mul(b, last, dimension.stride);
            let (down, up) = (arith::min(b, reach, zero), arith::max(b, reach, zero));
            (extent.start, extent.end) = (arith::add(b, extent.start, down), arith::add(b, extent.end, up));
            extent.layout.push(dimension.stride);
        }
        Some(extent)
    }
}
