//! Making, filling and freeing the private copy of a Fortran variable.
//!
//! The copy of an allocatable or a pointer has data of its own if the original has any, with the same bounds.

use accolade_ir_core::{Builder, Context, Type, TypeData, ValueId};

use super::{Addresses, reduce, runtime, sized_pointee, views};
use crate::acc::recipe::LARGEST_ON_STACK;
use crate::acc::{Allocation, Generated, PointerLikeType, Purpose, RecipeScope, SectionRange, Unsupported};
use crate::arith::{self, IntPredicate};
use crate::dlti::DataLayout;
use crate::fir::{self, DefaultInit, FirType, TypeInfo, build};
use crate::hlfir;

/// How a variable is passed, which decides where its copy is kept.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    /// The address of something small.
    Stack,
    /// The address of something large, or whose size only a section tells.
    Heap,
    Descriptor,
    /// A descriptor of assumed rank, whose copy flang's runtime makes and fills.
    AnyRank,
    /// The address of a descriptor that owns its data.
    Allocatable,
    /// The address of a descriptor that the code may aim elsewhere. The copy is the first of two descriptors in a
    /// tuple; the second remembers the memory to free.
    Pointer,
}

impl Form {
    fn of(cx: &Context, ty: Type) -> Generated<Self> {
        let data = fir::data_type(cx, ty);
        let scalar = fir::unwrap_array(cx, data);
        if scalar == Type::NONE && !fir::is_polymorphic(cx, ty) {
            return Err(Unsupported::new("its dynamic type is not known"));
        }
        if !fir::is_well_founded(cx, data) || fir::as_char(cx, scalar).is_none() && fir::has_dynamic_size(cx, scalar) {
            return Err(Unsupported::new("the size of its elements is not known"));
        }
        let is_small = || fir::size_of(cx, &DataLayout::default(), data).is_some_and(|size| size <= LARGEST_ON_STACK);
        Ok(match fir::is_box_address(cx, ty) {
            true if fir::is_pointer(cx, ty) => Self::Pointer,
            true => Self::Allocatable,
            false if fir::is_box(cx, ty) && fir::rank(cx, ty).is_none() && !has_allocatable_components(cx, ty) => {
                Self::AnyRank
            }
            false if fir::is_box(cx, ty) => Self::Descriptor,
            false if fir::is_trivial(cx, data) || is_small() => Self::Stack,
            false => Self::Heap,
        })
    }
}

/// A dynamic type may have them even if the declared one has none.
fn has_allocatable_components(cx: &Context, ty: Type) -> bool {
    fir::is_polymorphic(cx, ty) || fir::has_allocatable_component(cx, fir::scalar_type(cx, ty))
}

pub(super) fn init(
    b: &mut Builder<'_>,
    original: ValueId,
    section: &[SectionRange],
    scope: &mut RecipeScope<'_>,
) -> Generated<Allocation> {
    let (cx, ty) = (b.cx(), b.ty(original));
    let form = Form::of(cx, ty)?;
    if matches!(scope.purpose, Purpose::Reduction(_)) && (form == Form::AnyRank || fir::is_polymorphic(cx, ty)) {
        return Err(Unsupported::new("a reduction needs a known type and rank"));
    }
    let value = if scope.may_be_absent {
        let (is_present, absent) = (build::is_present(b, original), build::absent(b, ty));
        views::choose(b, is_present, [absent], |b| Ok([make(b, form, original, section, scope)?]))?[0]
    } else {
        make(b, form, original, section, scope)?
    };
    Ok(Allocation { value, needs_free: form != Form::Stack || has_allocatable_components(cx, ty) })
}

fn make(
    b: &mut Builder<'_>,
    form: Form,
    original: ValueId,
    section: &[SectionRange],
    scope: &mut RecipeScope<'_>,
) -> Generated<ValueId> {
    let (cx, ty) = (b.cx(), b.ty(original));
    let private = match form {
        Form::Stack => make_on_stack(b, original, section, scope)?,
        Form::Descriptor => make_data(b, original, section, scope)?,
        Form::AnyRank => runtime::duplicate(b, original, scope),
        Form::Heap => {
            let whole = views::descriptor(b, original, section)?;
            let private = make_data(b, whole, &[], scope)?;
            build::box_addr(b, private)
        }
        Form::Allocatable | Form::Pointer => {
            let whole = views::descriptor(b, original, section)?;
            let private = make_data(b, whole, section, scope)?;
            let memory = if form == Form::Pointer {
                // flang takes what is only converted from a tuple's address for contiguous, and with it any target.
                let (pair, first) = (build::alloca(b, pair_type(cx, ty), &[], &[]), arith::int(b, 0, Type::I32));
                build::coordinate_of(b, pair, &[first], fir::unwrap_ref(cx, ty))
            } else {
                build::alloca(b, b.ty(private), &[], &[])
            };
            let address = build::convert(b, memory, fir::ref_type(cx, b.ty(private)));
            build::store(b, private, address);
            if form == Form::Pointer {
                let owner = owner_of_pointer(b, address);
                build::store(b, private, owner);
            }
            address
        }
    };
    Ok(build::convert(b, private, ty))
}

fn pair_type(cx: &Context, pointer: Type) -> Type {
    cx.intern_type(TypeData::Tuple([fir::unwrap_ref(cx, pointer); 2].into()))
}

/// The address of the descriptor that a private pointer started with.
fn owner_of_pointer(b: &mut Builder<'_>, pointer: ValueId) -> ValueId {
    let (cx, ty) = (b.cx(), b.ty(pointer));
    let (pair, second) =
        (build::convert(b, pointer, fir::ref_type(cx, pair_type(cx, ty))), arith::int(b, 1, Type::I32));
    build::coordinate_of(b, pair, &[second], fir::unwrap_ref(cx, ty))
}

fn make_on_stack(
    b: &mut Builder<'_>,
    original: ValueId,
    section: &[SectionRange],
    scope: &mut RecipeScope<'_>,
) -> Generated<ValueId> {
    let (cx, data) = (b.cx(), sized_pointee(b, original)?);
    let memory = build::alloca(b, data, &[], &[]);
    if fir::is_trivial(cx, data) && section.is_empty() {
        let (private, _) = hlfir::build::declare(b, memory, "", None, &[]);
        if let Purpose::Reduction(operator) = scope.purpose {
            reduce::fill(b, operator, private)?;
        }
        return Ok(private);
    }
    if needs_initial_value(cx, data, scope.purpose) {
        let [private, original] = [views::descriptor(b, memory, section)?, views::descriptor(b, original, section)?];
        give_initial_value(b, private, original, scope)?;
    }
    Ok(memory)
}

/// A descriptor like `original` for new memory on the heap, or for none if `original` has none.
fn make_data(
    b: &mut Builder<'_>,
    original: ValueId,
    section: &[SectionRange],
    scope: &mut RecipeScope<'_>,
) -> Generated<ValueId> {
    let original = views::descriptor(b, original, section)?;
    let mut make = |b: &mut Builder<'_>| {
        let private = allocate_like(b, original, section)?;
        if needs_initial_value(b.cx(), b.ty(private), scope.purpose) {
            give_initial_value(b, private, original, scope)?;
        }
        Ok([private])
    };
    let Some(has_data) = views::build_has_data(b, original) else { return Ok(make(b)?[0]) };
    let null = build::null_box(b, b.ty(original));
    Ok(views::choose(b, has_data, [null], make)?[0])
}

fn allocate_like(b: &mut Builder<'_>, original: ValueId, section: &[SectionRange]) -> Generated<ValueId> {
    let (cx, ty) = (b.cx(), b.ty(original));
    let in_type = views::extents(cx, ty)?;
    let dimensions = (0..in_type.len()).map(|dimension| build::box_dims(b, original, dimension));
    let (lower_bounds, mut extents): (Vec<_>, Vec<_>) = dimensions.map(|it| (it.lower_bound, it.extent)).unzip();
    if let (Some(extent), Some(&range)) = (extents.last_mut(), section.last()) {
        let (zero, needed) = (arith::index(b, 0), views::extent_up_to(b, range));
        let is_assumed_size = arith::cmpi(b, IntPredicate::Slt, *extent, zero);
        *extent = arith::select(b, is_assumed_size, needed, *extent);
    }
    let open: Vec<_> =
        in_type.iter().zip(&extents).filter_map(|(known, &extent)| known.is_none().then_some(extent)).collect();
    let length = match fir::as_char(cx, fir::scalar_type(cx, ty)) {
        Some((kind, None)) => {
            let (bytes, width) = (build::box_elesize(b, original), arith::index(b, kind.into()));
            Some(arith::div(b, bytes, width))
        }
        _ => None,
    };
    let memory = if fir::is_polymorphic(cx, ty) {
        let element = build::box_elesize(b, original);
        let bytes = extents.iter().fold(element, |bytes, &extent| arith::mul(b, bytes, extent));
        build::allocmem(b, fir::array_type(cx, [None], Type::I8), &[bytes], &[])
    } else {
        build::allocmem(b, fir::data_type(cx, ty), &open, length.as_slice())
    };
    let address = build::convert(b, memory, fir::box_base(cx, ty).expect("the original is a descriptor"));
    let shape = (!extents.is_empty()).then(|| build::shape_shift(b, &lower_bounds, &extents));
    let private = build::embox(b, ty, address, shape, length.as_slice());
    if fir::is_polymorphic(cx, ty) {
        let embox = b.defining_op(private).expect("it was just made").id();
        b.set_operand_group(embox, fir::Embox::FIELDS.source_box, &[original]);
    }
    Ok(private)
}

fn needs_initial_value(cx: &Context, ty: Type, purpose: Purpose) -> bool {
    match purpose {
        Purpose::Private => fir::is_polymorphic(cx, ty) || fir::as_record(cx, fir::scalar_type(cx, ty)).is_some(),
        Purpose::Firstprivate => has_allocatable_components(cx, ty),
        Purpose::Reduction(_) => true,
    }
}

/// Both variables are descriptors that have data.
fn give_initial_value(
    b: &mut Builder<'_>,
    private: ValueId,
    original: ValueId,
    scope: &mut RecipeScope<'_>,
) -> Generated {
    if let Purpose::Reduction(operator) = scope.purpose {
        return reduce::fill(b, operator, private);
    }
    let (cx, record) = (b.cx(), fir::scalar_type(b.cx(), b.ty(private)));
    let holds_descriptors = || fir::stores_any(cx, record, |stored| fir::is_box(cx, stored));
    match DefaultInit::plan(cx, scope.symbols, record) {
        _ if fir::is_polymorphic(cx, b.ty(private)) => runtime::initialize(b, private, scope),
        Some(stores) => stores.emit(b, private),
        None if TypeInfo::of(cx, scope.symbols, record).is_some() => runtime::initialize(b, private, scope),
        None if holds_descriptors() => return Err(Unsupported::new("the module has no `fir.type_info` for it")),
        None => {}
    }
    if scope.purpose == Purpose::Private && has_allocatable_components(cx, b.ty(private)) {
        runtime::allocate_components(b, private, original, scope);
    }
    Ok(())
}

pub(super) fn copy(b: &mut Builder<'_>, original: ValueId, private: ValueId, section: &[SectionRange]) -> Generated {
    let (cx, ty) = (b.cx(), b.ty(original));
    let is_address = match Form::of(cx, ty)? {
        Form::AnyRank => return Ok(()),
        form => matches!(form, Form::Stack | Form::Heap),
    };
    if is_address && section.is_empty() && !has_allocatable_components(cx, ty) {
        return Addresses.copy(b, original, private, fir::data_type(cx, ty));
    }
    let scalar = fir::scalar_type(cx, ty);
    if !fir::is_trivial(cx, scalar)
        && !fir::is_polymorphic(cx, ty)
        && !matches!(FirType::of(cx, scalar), Some(FirType::Char { .. } | FirType::Record(_)))
    {
        return Err(Unsupported::new("its elements are not of a Fortran type"));
    }
    let wholes = [views::descriptor(b, original, section)?, views::descriptor(b, private, section)?];
    views::if_has_data(b, wholes[0], |b| {
        let [from, to] = wholes.map(|whole| views::part(b, whole, section));
        b.insert(hlfir::build::assignment(from, to).flag(hlfir::Assign::FIELDS.temporary_lhs, true));
        Ok(())
    })
}

pub(super) fn destroy(b: &mut Builder<'_>, private: ValueId, scope: &mut RecipeScope<'_>) -> Generated {
    let (cx, ty) = (b.cx(), b.ty(private));
    let (form, is_deep) = (Form::of(cx, ty)?, has_allocatable_components(cx, ty));
    if form == Form::Heap && !is_deep {
        build::freemem(b, private);
        return Ok(());
    }
    if form == Form::AnyRank {
        free_data(b, private);
        return Ok(());
    }
    let owner = if form == Form::Pointer { owner_of_pointer(b, private) } else { private };
    let data = views::descriptor(b, owner, &[])?;
    views::if_has_data(b, data, |b| {
        if is_deep {
            runtime::free_components(b, data, scope);
        }
        if form != Form::Stack {
            free_data(b, data);
        }
        Ok(())
    })
}

fn free_data(b: &mut Builder<'_>, descriptor: ValueId) {
    let address = build::box_addr(b, descriptor);
    build::freemem(b, address);
}
