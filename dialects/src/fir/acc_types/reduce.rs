//! Reductions, element by element and member by member.

use accolade_ir_core::{Builder, Context, Signedness, Type, TypeData, ValueId};

use super::views;
use crate::acc::recipe::arithmetic::{self, Sign};
use crate::acc::{Generated, ReductionOperator, SectionRange, Unsupported};
use crate::fir::{self, FirType, build};

/// The builtin type that arithmetic on a FIR scalar is done in.
fn arithmetic_type(cx: &Context, scalar: Type) -> (Type, Sign) {
    match (cx.type_data(scalar), FirType::of(cx, scalar)) {
        (&TypeData::Int { width, signedness: Signedness::Unsigned }, _) => (cx.int_type(width), Sign::Unsigned),
        (_, Some(&FirType::Unsigned { kind: kind @ 1..=16 })) => (cx.int_type(kind * 8), Sign::Unsigned),
        (_, Some(&FirType::Int { kind: kind @ 1..=16 })) => (cx.int_type(kind * 8), Sign::Signed),
        (_, Some(FirType::Logical { .. })) => (Type::I1, Sign::Signed),
        _ => (scalar, Sign::Signed),
    }
}

/// The number or logical of type `ty` that leaves any other as it is when `operator` combines the two.
///
/// # Errors
/// If the operator does not apply to the type.
pub fn identity(b: &mut Builder<'_>, operator: ReductionOperator, ty: Type) -> Generated<ValueId> {
    let (builtin, sign) = arithmetic_type(b.cx(), ty);
    let identity = arithmetic::identity(b, operator, builtin, sign)?;
    Ok(build::convert(b, identity, ty))
}

/// The combination of two numbers or logicals of one type.
///
/// # Errors
/// If the operator does not apply to the type.
pub fn combined(b: &mut Builder<'_>, operator: ReductionOperator, values: [ValueId; 2]) -> Generated<ValueId> {
    let ty = b.ty(values[0]);
    let (builtin, sign) = arithmetic_type(b.cx(), ty);
    let [left, right] = values.map(|value| build::convert(b, value, builtin));
    let combined = arithmetic::combine(b, operator, left, right, sign)?;
    Ok(build::convert(b, combined, ty))
}

/// Stores the identity of `operator` in every element of `data`: the address of a scalar, or a descriptor.
pub(super) fn fill(b: &mut Builder<'_>, operator: ReductionOperator, data: ValueId) -> Generated {
    let scalar = fir::scalar_type(b.cx(), b.ty(data));
    if fir::as_record(b.cx(), scalar).is_some() {
        return for_each_element(b, [data], &mut |b, record| {
            for_each_member(b, record, |b, [member]| {
                let is_array = fir::is_array(b.cx(), fir::data_type(b.cx(), b.ty(member)));
                let member = if is_array { views::descriptor(b, member, &[])? } else { member };
                fill(b, operator, member)
            })
        });
    }
    let identity = identity(b, operator, scalar)?;
    for_each_element(b, [data], &mut |b, [element]| {
        build::store(b, identity, element);
        Ok(())
    })
}

pub(super) fn combine(
    b: &mut Builder<'_>,
    operator: ReductionOperator,
    total: ValueId,
    partial: ValueId,
    section: &[SectionRange],
) -> Generated {
    let (cx, scalar) = (b.cx(), fir::scalar_type(b.cx(), b.ty(total)));
    let mut step = |b: &mut Builder<'_>, addresses: [ValueId; 2]| {
        if fir::as_record(cx, scalar).is_some() {
            return for_each_member(b, addresses, |b, [total, partial]| combine(b, operator, total, partial, &[]));
        }
        let values = addresses.map(|address| build::load(b, address));
        let combined = combined(b, operator, values)?;
        build::store(b, combined, addresses[0]);
        Ok(())
    };
    if section.is_empty() && fir::pointee(cx, b.ty(total)) == Some(scalar) {
        return step(b, [total, partial]);
    }
    let wholes = [views::descriptor(b, total, section)?, views::descriptor(b, partial, section)?];
    views::if_has_data(b, wholes[1], |b| {
        let parts = wholes.map(|whole| views::part(b, whole, section));
        for_each_element(b, parts, &mut step)
    })
}

/// Builds `each` for the addresses of the matching components of records of one type.
fn for_each_member<const N: usize>(
    b: &mut Builder<'_>,
    records: [ValueId; N],
    mut each: impl FnMut(&mut Builder<'_>, [ValueId; N]) -> Generated,
) -> Generated {
    let cx = b.cx();
    let record = fir::as_record(cx, fir::data_type(cx, b.ty(records[0]))).expect("the caller has tested it");
    for (position, component) in record.components().iter().enumerate() {
        if fir::is_box(cx, component.ty) {
            return Err(Unsupported::new(format!("its component `{}` is allocatable or a pointer", component.name)));
        }
        let members = records.map(|record| build::component(b, record, position));
        each(b, members)?;
    }
    Ok(())
}

/// Builds `each` for the addresses of the matching elements of variables of one shape.
fn for_each_element<const N: usize>(
    b: &mut Builder<'_>,
    variables: [ValueId; N],
    each: &mut dyn FnMut(&mut Builder<'_>, [ValueId; N]) -> Generated,
) -> Generated {
    let (cx, ty) = (b.cx(), b.ty(variables[0]));
    let rank = views::extents(cx, ty)?.len();
    if rank == 0 {
        let addresses =
            if fir::is_box(cx, ty) { variables.map(|variable| build::box_addr(b, variable)) } else { variables };
        return each(b, addresses);
    }
    let extents: Vec<_> = (0..rank).map(|dimension| build::box_dims(b, variables[0], dimension).extent).collect();
    let mut outcome = Ok(());
    build::loop_nest(b, &extents, &[], &mut |b, indices| {
        let addresses = variables.map(|variable| build::array_coor(b, variable, None, indices));
        outcome = each(b, addresses);
    });
    outcome
}
