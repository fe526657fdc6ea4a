//! Private copies, which are on the stack as clang's are, and loops over the elements of a section.

use accolade_ir_core::{Builder, Unit, ValueId};

use super::extents::{Outermost, Run, Subscripted};
use super::{complete, object};
use crate::acc::{Generated, SectionRange, Unsupported};
use crate::arith;
use crate::cir::{BinaryKind, CastKind, CirType, RecordKind, build, ptr_type};

/// Builds the code for one element, given its address in each of some variables.
pub(super) type Visit<'a, const N: usize> = &'a dyn Fn(&mut Builder<'_>, [ValueId; N]) -> Generated;

pub(super) fn refuse_classes(unit: &Unit, original: ValueId, section: &[SectionRange]) -> Generated {
    let mut ty = match section.len() {
        0 => object(unit, original),
        rank => Subscripted::of(unit, original, rank)?.element,
    };
    loop {
        match CirType::of(unit.cx(), ty) {
            Some(&CirType::Array { element, .. }) => ty = element,
            Some(CirType::Record(record)) if record.kind() == RecordKind::Class => {
                return Err(Unsupported::new("only the front end knows the constructors of a class"));
            }
            _ => return Ok(()),
        }
    }
}

/// Memory that takes the same subscripts as `original`. What a pointer points to ends where the section does.
pub(super) fn allocate(b: &mut Builder<'_>, original: ValueId, section: &[SectionRange]) -> Generated<ValueId> {
    let (cx, object) = (b.cx(), object(b, original));
    if b.ty(original) != ptr_type(cx, object) {
        return Err(Unsupported::new("the stack is in another address space"));
    }
    let alloca = |b: &mut Builder<'_>, ty, count| Ok(build::alloca(b, ty, count, "", complete(cx, ty)?.align));
    let Some(slowest) = section.last() else {
        return match Run::of(b, original) {
            Some(_) => Err(Unsupported::new("its type does not tell its length, so it needs bounds")),
            None => alloca(b, object, None),
        };
    };
    let Subscripted { outermost, row, .. } = Subscripted::of(b, original, section.len())?;
    let rows = |b: &mut Builder<'_>| {
        let (last, one) = (to_position(b, slowest.upper), build::position(b, 1));
        let count = build::binary(b, BinaryKind::Add, last, one);
        alloca(b, row, Some(count))
    };
    match outermost {
        Outermost::Array(_) => alloca(b, object, None),
        Outermost::Run(_) => rows(b),
        Outermost::Target if object != ptr_type(cx, row) => {
            Err(Unsupported::new("it points into another address space"))
        }
        Outermost::Target => {
            let (pointer, rows) = (alloca(b, object, None)?, rows(b)?);
            build::store(b, rows, pointer);
            Ok(pointer)
        }
    }
}

pub(super) fn copy(b: &mut Builder<'_>, from: ValueId, to: ValueId, section: &[SectionRange]) -> Generated {
    each_element(b, [from, to], section, &|b, [from, to]| {
        complete(b.cx(), object(b, from)).map(|_| _ = build::copy(b, from, to))
    })
}

/// Visits what `section` selects of `variables`, which have one type; all of them at once if it is empty.
pub(super) fn each_element<const N: usize>(
    b: &mut Builder<'_>,
    variables: [ValueId; N],
    section: &[SectionRange],
    visit: Visit<'_, N>,
) -> Generated {
    let Some((slowest, faster)) = section.split_last() else { return visit(b, variables) };
    let Subscripted { outermost, row, .. } = Subscripted::of(b, variables[0], section.len())?;
    let first_rows = variables.map(|variable| match outermost {
        Outermost::Array(_) => build::cast(b, CastKind::ArrayToPointer, variable, ptr_type(b.cx(), row)),
        Outermost::Target => build::load(b, variable),
        Outermost::Run(_) => variable,
    });
    let range = [slowest.lower, slowest.upper].map(|end| to_position(b, end));
    build::for_each(b, range, |b, position| {
        let rows = first_rows.map(|first| build::ptr_stride(b, first, position));
        each_element(b, rows, faster, visit)
    })
}

fn to_position(b: &mut Builder<'_>, index: ValueId) -> ValueId {
    arith::unrealized_cast(b, index, build::position_type(b.cx()))
}
