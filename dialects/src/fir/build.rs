//! Shorthands for inserting the FIR ops that passes commonly make. Each works out its result type.
//!
//! Passing a value of a type that the op cannot take is a bug in the pass, and panics or fails verification.
//!
//! ```
//! use accolade_dialects::{arith, fir::build};
//! use accolade_ir_core::{Builder, Module, Point, Source, Type};
//!
//! let text = "func.func @clear(%a: !fir.box<!fir.array<?xf32>>) { return }";
//! let mut module = Module::read(&accolade_dialects::registry(), Source::new("clear.mlir", text)).unwrap();
//! let cx = module.cx().clone();
//! let unit = &mut module.units_mut()[0];
//! let entry = unit.entry_block(unit.top_ops().next().unwrap().body()).unwrap();
//! let array = unit.arguments(entry)[0];
//!
//! let b = &mut Builder::new(&cx, unit, Point::Start(entry));
//! let (one, extent) = (arith::index(b, 1), build::box_dims(b, array, 0).extent);
//! build::do_loop(b, one, extent, one, |b, i| {
//!     let element = build::array_coor(b, array, None, &[i]);
//!     let zero = build::zero_bits(b, Type::F32);
//!     build::store(b, zero, element);
//! });
//! assert!(module.verify().is_empty());
//! assert!(module.to_string().contains("fir.array_coor %arg0 %arg1"));
//! ```

use accolade_ir_core::{Builder, Context, Loc, Name, OpId, OpKind, OpState, RegionId, Type, Unit, ValueId};

use crate::arith::index;
use crate::fir::{self, FirType};

fn allocation(cx: &Context, kind: OpKind, ty: Type, extents: &[ValueId], type_params: &[ValueId]) -> OpState {
    let f = fir::Alloca::FIELDS;
    let state = OpState::new(kind).attr(f.in_type, cx.type_attr(ty));
    state.operands(f.type_params, type_params.iter().copied()).operands(f.extents, extents.iter().copied())
}

/// Stack memory for a `ty`, given the extents and lengths that are `?` in it.
pub fn alloca(b: &mut Builder<'_>, ty: Type, extents: &[ValueId], type_params: &[ValueId]) -> ValueId {
    let cx = b.cx();
    b.value(allocation(cx, fir::Alloca::KIND, ty, extents, type_params).result(fir::ref_type(cx, ty)))
}

/// Heap memory for a `ty`, given the extents and lengths that are `?` in it.
pub fn allocmem(b: &mut Builder<'_>, ty: Type, extents: &[ValueId], type_params: &[ValueId]) -> ValueId {
    let cx = b.cx();
    b.value(allocation(cx, fir::AllocMem::KIND, ty, extents, type_params).result(fir::heap_type(cx, ty)))
}

/// Frees the heap memory at an address of any FIR pointer type.
pub fn freemem(b: &mut Builder<'_>, address: ValueId) -> OpId {
    let heap = fir::heap_type(b.cx(), pointee(b, address));
    let address = convert(b, address, heap);
    b.insert(OpState::new(fir::FreeMem::KIND).operand(fir::FreeMem::FIELDS.address, address))
}

fn pointee(b: &Builder<'_>, address: ValueId) -> Type {
    fir::pointee(b.cx(), b.ty(address)).expect("the value is an address")
}

/// The value at an address.
pub fn load(b: &mut Builder<'_>, address: ValueId) -> ValueId {
    let ty = pointee(b, address);
    b.value(OpState::new(fir::Load::KIND).operand(fir::Load::FIELDS.address, address).result(ty))
}

/// Stores a value at an address.
pub fn store(b: &mut Builder<'_>, value: ValueId, address: ValueId) -> OpId {
    let f = fir::Store::FIELDS;
    b.insert(OpState::new(fir::Store::KIND).operand(f.value, value).operand(f.address, address))
}

/// Copies an array, string or record of constant size between addresses that do not overlap.
pub(crate) fn copy(b: &mut Builder<'_>, source: ValueId, destination: ValueId) -> OpId {
    let f = fir::MemCopy::FIELDS;
    let state = OpState::new(fir::MemCopy::KIND).operand(f.source, source).operand(f.destination, destination);
    b.insert(state.flag(f.no_overlap, true))
}

/// `value` as a `ty`. Inserts nothing if it is one, and adds a `fir.volatile_cast` where one is needed.
pub fn convert(b: &mut Builder<'_>, value: ValueId, ty: Type) -> ValueId {
    let value = with_volatility(b, value, fir::is_volatile(b.cx(), ty));
    if b.ty(value) == ty { value } else { unary(b, fir::Convert::KIND, fir::Convert::FIELDS.value, value, ty) }
}

fn unary(b: &mut Builder<'_>, kind: OpKind, group: Name<ValueId>, operand: ValueId, ty: Type) -> ValueId {
    b.value(OpState::new(kind).operand(group, operand).result(ty))
}

fn with_volatility(b: &mut Builder<'_>, value: ValueId, volatile: bool) -> ValueId {
    let cx = b.cx();
    let ty = match FirType::of(cx, b.ty(value)) {
        _ if fir::is_volatile(cx, b.ty(value)) == volatile => return value,
        Some(&FirType::Ref { pointee, .. }) => FirType::Ref { pointee, volatile },
        Some(&FirType::Box { element, .. }) => FirType::Box { element, volatile },
        Some(&FirType::Class { element, .. }) => FirType::Class { element, volatile },
        _ => return value,
    };
    b.value(OpState::new(fir::VolatileCast::KIND).operand(fir::VolatileCast::FIELDS.value, value).result(ty.intern(cx)))
}

/// A `ty` whose bits are all zero.
pub fn zero_bits(b: &mut Builder<'_>, ty: Type) -> ValueId {
    b.value(OpState::new(fir::ZeroBits::KIND).result(ty))
}

/// A `ty` with no particular value.
pub fn undefined(b: &mut Builder<'_>, ty: Type) -> ValueId {
    b.value(OpState::new(fir::Undefined::KIND).result(ty))
}

/// An optional argument of type `ty` that is left out.
pub fn absent(b: &mut Builder<'_>, ty: Type) -> ValueId {
    b.value(OpState::new(fir::Absent::KIND).result(ty))
}

/// Whether an optional argument was given, as an `i1`.
pub fn is_present(b: &mut Builder<'_>, argument: ValueId) -> ValueId {
    b.value(OpState::new(fir::IsPresent::KIND).operand(fir::IsPresent::FIELDS.argument, argument).result(Type::I1))
}

/// Calls a function by name.
pub fn call(b: &mut Builder<'_>, callee: &str, arguments: &[ValueId], results: &[Type]) -> OpId {
    let state = OpState::new(fir::Call::KIND).attr(fir::Call::FIELDS.callee, b.cx().symbol_attr(callee));
    b.insert(state.operands(fir::Call::FIELDS.inputs, arguments.iter().copied()).results(results.iter().copied()))
}

/// The address of the global that holds a `ty`; or, if `ty` is a function type, the function.
pub fn address_of(b: &mut Builder<'_>, symbol: &str, ty: Type) -> ValueId {
    let cx = b.cx();
    let address = if cx.as_function_type(ty).is_some() { ty } else { fir::ref_type(cx, ty) };
    let symbol = cx.symbol_attr(symbol);
    b.value(OpState::new(fir::AddressOf::KIND).attr(fir::AddressOf::FIELDS.symbol, symbol).result(address))
}

/// A global to insert. With no [`initializer`] as its body it is a declaration. No linkage is external linkage.
pub fn global(cx: &Context, name: &str, ty: Type, linkage: Option<&str>) -> OpState {
    OpState::new(fir::Global::KIND)
        .attr(fir::Global::FIELDS.sym_name, cx.string_attr(name))
        .attr(fir::Global::FIELDS.symref, cx.symbol_attr(name))
        .attr(fir::Global::FIELDS.value_type, cx.type_attr(ty))
        .attr(fir::Global::FIELDS.linkage, linkage.map(|linkage| cx.string_attr(linkage)))
}

/// The body of a [`global`], whose initial value `value` builds.
pub fn initializer(b: &mut Builder<'_>, value: impl FnOnce(&mut Builder<'_>) -> ValueId) -> RegionId {
    let fill = |b: &mut Builder<'_>, _: &[ValueId]| {
        let value = value(b);
        b.insert(OpState::new(fir::HasValue::KIND).operand(fir::HasValue::FIELDS.value, value))
    };
    b.region(&[], fill).0
}

/// The type of a string of these bytes.
pub fn string_type(cx: &Context, bytes: &[u8]) -> Type {
    fir::char_type(cx, 1, Some(bytes.len() as i64))
}

/// A string as a value.
pub fn string_lit(b: &mut Builder<'_>, bytes: &[u8]) -> ValueId {
    let cx = b.cx();
    let state = OpState::new(fir::StringLit::KIND).attr("value", cx.bytes_attr(bytes));
    b.value(state.attr("size", cx.int_attr(bytes.len() as i64, Type::I64)).result(string_type(cx, bytes)))
}

/// A unit that defines the constant `name`, private to the file, as a string of type [`string_type`].
pub fn string_global(cx: &Context, name: &str, bytes: &[u8], loc: Loc) -> Unit {
    let mut unit = Unit::new(cx);
    let b = &mut Builder::top_level(cx, &mut unit, loc);
    let body = initializer(b, |b| string_lit(b, bytes));
    let state = global(cx, name, string_type(cx, bytes), Some("internal"));
    b.insert(state.flag(fir::Global::FIELDS.is_constant, true).body(body));
    unit
}

/// A `!fir.shape` of one or more extents.
pub fn shape(b: &mut Builder<'_>, extents: &[ValueId]) -> ValueId {
    let ty = FirType::Shape { rank: extents.len() as u32 }.intern(b.cx());
    b.value(OpState::new(fir::Shape::KIND).operands(fir::Shape::FIELDS.extents, extents.iter().copied()).result(ty))
}

/// A `!fir.shapeshift` of one or more dimensions.
pub fn shape_shift(b: &mut Builder<'_>, lower_bounds: &[ValueId], extents: &[ValueId]) -> ValueId {
    let ty = FirType::ShapeShift { rank: extents.len() as u32 }.intern(b.cx());
    let pairs = lower_bounds.iter().zip(extents).flat_map(|(&lower_bound, &extent)| [lower_bound, extent]);
    b.value(OpState::new(fir::ShapeShift::KIND).operands(fir::ShapeShift::FIELDS.pairs, pairs).result(ty))
}

/// A `!fir.slice` with a lower bound, an upper bound and a step for each dimension.
pub fn slice(b: &mut Builder<'_>, triples: &[[ValueId; 3]]) -> ValueId {
    let ty = FirType::Slice { rank: triples.len() as u32 }.intern(b.cx());
    b.value(OpState::new(fir::Slice::KIND).operands(fir::Slice::FIELDS.triples, triples.concat()).result(ty))
}

/// A descriptor of type `ty` for the memory at `address`. An array needs a shape, and a `?` length a type parameter.
pub fn embox(
    b: &mut Builder<'_>,
    ty: Type,
    address: ValueId,
    shape: Option<ValueId>,
    type_params: &[ValueId],
) -> ValueId {
    let f = fir::Embox::FIELDS;
    let state = OpState::new(fir::Embox::KIND).operand(f.address, address).operands(f.shape, shape);
    b.value(state.operands(f.type_params, type_params.iter().copied()).result(ty))
}

/// The descriptor, of type `ty`, of an unallocated allocatable or a disassociated pointer, with zero extents and
/// length.
pub fn null_box(b: &mut Builder<'_>, ty: Type) -> ValueId {
    let cx = b.cx();
    let null = zero_bits(b, fir::box_base(cx, ty).expect("the type is a descriptor"));
    let rank = fir::rank(cx, ty).unwrap_or(0);
    let needs_length = matches!(fir::as_char(cx, fir::scalar_type(cx, ty)), Some((_, None)));
    let zero = (rank > 0 || needs_length).then(|| index(b, 0));
    let extents = zero.filter(|_| rank > 0).map(|zero| shape(b, &vec![zero; rank]));
    embox(b, ty, null, extents, zero.filter(|_| needs_length).as_slice())
}

/// A descriptor of type `ty` for the data of `source`, or for a slice of it.
pub fn rebox(
    b: &mut Builder<'_>,
    ty: Type,
    source: ValueId,
    shape: Option<ValueId>,
    slice: Option<ValueId>,
) -> ValueId {
    let state = OpState::new(fir::Rebox::KIND).operand(fir::Rebox::FIELDS.source, source);
    b.value(state.operands(fir::Rebox::FIELDS.shape, shape).operands(fir::Rebox::FIELDS.slice, slice).result(ty))
}

/// The address and the length of the string in a `!fir.boxchar`.
///
/// # Panics
/// If `pair` has another type.
pub fn unbox_char(b: &mut Builder<'_>, pair: ValueId) -> (ValueId, ValueId) {
    let cx = b.cx();
    let Some(&super::FirType::BoxChar { kind }) = super::FirType::of(cx, b.ty(pair)) else { panic!("it is no string") };
    let types = [super::ref_type(cx, super::char_type(cx, kind, None)), Type::INDEX];
    let op = b.insert(OpState::new(fir::UnboxChar::KIND).operand(fir::UnboxChar::FIELDS.pair, pair).results(types));
    let parts: fir::UnboxChar<'_> = b.view(op);
    (parts.address(), parts.length())
}

/// The base address in a `!fir.box` or `!fir.class`.
pub fn box_addr(b: &mut Builder<'_>, descriptor: ValueId) -> ValueId {
    let ty = fir::box_base(b.cx(), b.ty(descriptor)).expect("the value is a descriptor");
    b.value(OpState::new(fir::BoxAddr::KIND).operand(fir::BoxAddr::FIELDS.descriptor, descriptor).result(ty))
}

/// One dimension of a descriptor, as values of type `index`.
#[derive(Clone, Copy, Debug)]
pub struct Dimension {
    /// The lower bound.
    pub lower_bound: ValueId,
    /// The number of elements.
    pub extent: ValueId,
    /// The distance between elements, in bytes.
    pub stride: ValueId,
}

/// A dimension of a descriptor, counted from zero.
pub fn box_dims(b: &mut Builder<'_>, descriptor: ValueId, dimension: usize) -> Dimension {
    let f = fir::BoxDims::FIELDS;
    let dimension = index(b, dimension as i64);
    let state = OpState::new(fir::BoxDims::KIND).operand(f.descriptor, descriptor).operand(f.dimension, dimension);
    let op = b.insert(state.results([Type::INDEX; 3]));
    let dims: fir::BoxDims<'_> = b.view(op);
    Dimension { lower_bound: dims.lower_bound(), extent: dims.extent(), stride: dims.stride() }
}

/// The size in bytes of a descriptor's elements, as an `index`.
pub fn box_elesize(b: &mut Builder<'_>, descriptor: ValueId) -> ValueId {
    unary(b, fir::BoxNumber::ELEMENT_SIZE, fir::BoxNumber::FIELDS.descriptor, descriptor, Type::INDEX)
}

/// The type of the address of a `part` of what `base` refers to.
fn part_address(b: &Builder<'_>, base: ValueId, part: Type) -> Type {
    FirType::Ref { pointee: part, volatile: fir::is_volatile(b.cx(), b.ty(base)) }.intern(b.cx())
}

fn coordinates(b: &Builder<'_>, base: ValueId, part: Type) -> OpState {
    let state = OpState::new(fir::CoordinateOf::KIND).operand(fir::CoordinateOf::FIELDS.base, base);
    state.attr(fir::CoordinateOf::FIELDS.base_type, b.cx().type_attr(b.ty(base))).result(part_address(b, base, part))
}

/// The address of the `part` at zero-based `indices` in the array or tuple that an address or descriptor refers to.
pub fn coordinate_of(b: &mut Builder<'_>, base: ValueId, indices: &[ValueId], part: Type) -> ValueId {
    let state = coordinates(b, base, part);
    b.value(state.operands(fir::CoordinateOf::FIELDS.indices, indices.iter().copied()))
}

/// The address of a component, by its position, of the record that an address or descriptor refers to.
pub(crate) fn component(b: &mut Builder<'_>, base: ValueId, position: usize) -> ValueId {
    let cx = b.cx();
    let data = fir::pointee(cx, b.ty(base)).unwrap_or_else(|| fir::data_type(cx, b.ty(base)));
    let record = fir::as_record(cx, data).expect("the value refers to a record");
    let state = coordinates(b, base, record.components()[position].ty);
    b.value(state.attr(fir::CoordinateOf::FIELDS.field_indices, cx.dense_array_attr(Type::I32, [position as i64])))
}

/// The address of an element. An address needs a shape; `indices` count from one unless `shape` has lower bounds.
pub fn array_coor(b: &mut Builder<'_>, array: ValueId, shape: Option<ValueId>, indices: &[ValueId]) -> ValueId {
    let f = fir::ArrayCoor::FIELDS;
    let ty = part_address(b, array, fir::scalar_type(b.cx(), b.ty(array)));
    let state = OpState::new(fir::ArrayCoor::KIND).operand(f.array, array).operands(f.shape, shape);
    b.value(state.operands(f.indices, indices.iter().copied()).result(ty))
}

/// Ends the body of a `fir.if` or a loop.
pub fn result(b: &mut Builder<'_>, values: &[ValueId]) -> OpId {
    b.insert(OpState::new(fir::ResultOp::KIND).operands(fir::ResultOp::FIELDS.values, values.iter().copied()))
}

/// A region whose one block is filled by `fill` and yields what that returns.
fn body(
    b: &mut Builder<'_>,
    arguments: &[Type],
    fill: impl FnOnce(&mut Builder<'_>, &[ValueId]) -> Vec<ValueId>,
) -> RegionId {
    let fill = |b: &mut Builder<'_>, arguments: &[ValueId]| {
        let values = fill(b, arguments);
        result(b, &values)
    };
    b.region(arguments, fill).0
}

/// Runs what `then` builds if the `i1` `condition` holds.
pub fn if_then(b: &mut Builder<'_>, condition: ValueId, then: impl FnOnce(&mut Builder<'_>)) -> OpId {
    let f = fir::If::FIELDS;
    let then = body(b, &[], |b, _| {
        then(b);
        Vec::new()
    });
    b.insert(OpState::new(fir::If::KIND).operand(f.condition, condition).region(f.then_region, then))
}

/// Yields values of `types` from one of two branches.
pub fn if_else(
    b: &mut Builder<'_>,
    condition: ValueId,
    types: &[Type],
    then: impl FnOnce(&mut Builder<'_>) -> Vec<ValueId>,
    otherwise: impl FnOnce(&mut Builder<'_>) -> Vec<ValueId>,
) -> Vec<ValueId> {
    let f = fir::If::FIELDS;
    let (then, otherwise) = (body(b, &[], |b, _| then(b)), body(b, &[], |b, _| otherwise(b)));
    let state = OpState::new(fir::If::KIND).operand(f.condition, condition).results(types.iter().copied());
    let op = b.insert(state.region(f.then_region, then).region(f.else_region, otherwise));
    b.op(op).results().to_vec()
}

/// Runs what `each` builds for every `index` from `first` to `last`, both included.
pub fn do_loop(
    b: &mut Builder<'_>,
    first: ValueId,
    last: ValueId,
    step: ValueId,
    each: impl FnOnce(&mut Builder<'_>, ValueId),
) -> OpId {
    let f = fir::DoLoop::FIELDS;
    let body = body(b, &[Type::INDEX], |b, arguments| {
        each(b, arguments[0]);
        Vec::new()
    });
    let state = OpState::new(fir::DoLoop::KIND).operand(f.lower_bound, first).operand(f.upper_bound, last);
    b.insert(state.operand(f.step, step).body(body))
}

/// Nests a loop from one to each of `extents`, the last outermost. `outer` holds the indices of later dimensions.
pub(super) fn loop_nest(
    b: &mut Builder<'_>,
    extents: &[ValueId],
    outer: &[ValueId],
    each: &mut dyn FnMut(&mut Builder<'_>, &[ValueId]),
) {
    let Some((&extent, inner)) = extents.split_last() else { return each(b, outer) };
    let one = index(b, 1);
    do_loop(b, one, extent, one, |b, counter| loop_nest(b, inner, &[&[counter], outer].concat(), each));
}
