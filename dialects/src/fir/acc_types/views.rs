//! Reaching the data of a variable in a recipe, whichever way it is passed.

use accolade_ir_core::{Builder, Context, Type, ValueId};

use crate::acc::interfaces::span;
use crate::acc::{Generated, SectionRange, Unsupported};
use crate::arith::{self, IntPredicate};
use crate::fir::{self, build};

pub(super) fn unknown_extents() -> Unsupported {
    Unsupported::new("neither its type nor a descriptor tells its extents")
}

/// The extents in the type of a variable.
pub(super) fn extents(cx: &Context, ty: Type) -> Generated<&[Option<i64>]> {
    let extents = fir::extents(cx, ty).filter(|extents| extents.len() <= fir::MAX_RANK);
    extents.ok_or_else(|| Unsupported::new("its rank is assumed, or is too great"))
}

/// The values that `then` builds if `condition` holds, and else `otherwise`.
pub(super) fn choose<const N: usize>(
    b: &mut Builder<'_>,
    condition: ValueId,
    otherwise: [ValueId; N],
    then: impl FnOnce(&mut Builder<'_>) -> Generated<[ValueId; N]>,
) -> Generated<Vec<ValueId>> {
    let mut outcome = Ok(());
    let then = |b: &mut Builder<'_>| then(b).map_err(|reason| outcome = Err(reason)).unwrap_or(otherwise).to_vec();
    let types = otherwise.map(|value| b.ty(value));
    let values = build::if_else(b, condition, &types, then, |_| otherwise.to_vec());
    outcome.map(|()| values)
}

fn when(
    b: &mut Builder<'_>,
    condition: Option<ValueId>,
    then: impl FnOnce(&mut Builder<'_>) -> Generated,
) -> Generated {
    let Some(condition) = condition else { return then(b) };
    let mut outcome = Ok(());
    build::if_then(b, condition, |b| outcome = then(b));
    outcome
}

/// Runs what `then` builds unless `var` is an absent argument.
pub(super) fn if_present(
    b: &mut Builder<'_>,
    var: ValueId,
    may_be_absent: bool,
    then: impl FnOnce(&mut Builder<'_>) -> Generated,
) -> Generated {
    let is_present = may_be_absent.then(|| build::is_present(b, var));
    when(b, is_present, then)
}

/// Whether a descriptor has data, unless its type says that it always has.
pub(super) fn build_has_data(b: &mut Builder<'_>, descriptor: ValueId) -> Option<ValueId> {
    let (cx, ty) = (b.cx(), b.ty(descriptor));
    (fir::is_allocatable(cx, ty) || fir::is_pointer(cx, ty)).then(|| {
        let address = build::box_addr(b, descriptor);
        let (address, null) = (build::convert(b, address, Type::I64), arith::int(b, 0, Type::I64));
        arith::cmpi(b, IntPredicate::Ne, address, null)
    })
}

/// Runs what `then` builds unless `descriptor` is unallocated or disassociated.
pub(super) fn if_has_data(
    b: &mut Builder<'_>,
    descriptor: ValueId,
    then: impl FnOnce(&mut Builder<'_>) -> Generated,
) -> Generated {
    let has_data = build_has_data(b, descriptor);
    when(b, has_data, then)
}

/// The extent of an array that ends where `range` does.
pub(super) fn extent_up_to(b: &mut Builder<'_>, range: SectionRange) -> ValueId {
    let one = arith::index(b, 1);
    arith::add(b, range.upper, one)
}

/// A descriptor for the data of `var`. If it is an address, `section` may supply the last extent.
pub(super) fn descriptor(b: &mut Builder<'_>, var: ValueId, section: &[SectionRange]) -> Generated<ValueId> {
    let (cx, ty) = (b.cx(), b.ty(var));
    let in_type = extents(cx, ty)?;
    span::check_rank(in_type.len(), section.len())?;
    match fir::pointee(cx, ty) {
        None => Ok(var),
        Some(data) if fir::is_box(cx, data) => Ok(build::load(b, var)),
        Some(data) if fir::has_dynamic_size(cx, fir::unwrap_array(cx, data)) => {
            Err(Unsupported::new("neither its type nor a descriptor tells its length"))
        }
        Some(data) => {
            let extents = in_type.iter().enumerate().map(|(position, extent)| match (extent, section.last()) {
                (&Some(extent), _) => Ok(arith::index(b, extent)),
                (None, Some(&last)) if position + 1 == in_type.len() => Ok(extent_up_to(b, last)),
                _ => Err(unknown_extents()),
            });
            let extents = extents.collect::<Generated<Vec<_>>>()?;
            let shape = (!extents.is_empty()).then(|| build::shape(b, &extents));
            let address = build::convert(b, var, fir::ref_type(cx, data));
            Ok(build::embox(b, fir::box_type(cx, data), address, shape, &[]))
        }
    }
}

/// A descriptor of `section`, or of all, of the data of `whole`, that is neither an allocatable nor a pointer.
pub(super) fn part(b: &mut Builder<'_>, whole: ValueId, section: &[SectionRange]) -> ValueId {
    let (cx, ty) = (b.cx(), b.ty(whole));
    let slice = (!section.is_empty()).then(|| {
        let one = arith::index(b, 1);
        let triple = |range: &SectionRange| [arith::add(b, range.lower, one), arith::add(b, range.upper, one), one];
        let triples: Vec<_> = section.iter().map(triple).collect();
        build::slice(b, &triples)
    });
    let data = match slice {
        Some(_) => fir::array_type(cx, section.iter().map(|_| None), fir::scalar_type(cx, ty)),
        None => fir::data_type(cx, ty),
    };
    let (element, volatile) = (data, fir::is_volatile(cx, ty));
    let plain = match fir::is_polymorphic(cx, ty) {
        true => fir::FirType::Class { element, volatile }.intern(cx),
        false => fir::FirType::Box { element, volatile }.intern(cx),
    };
    if slice.is_none() && ty == plain { whole } else { build::rebox(b, plain, whole, None, slice) }
}
