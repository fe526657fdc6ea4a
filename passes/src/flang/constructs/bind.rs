//! Making the body of a construct use the right variables. flang has bound each name, so this goes by values.

use accolade_dialects::acc::OpenAccSupport;
use accolade_dialects::fir::{self, FortranSupport, Place, StepKind, build};
use accolade_dialects::{acc, hlfir};
use accolade_ir_core::{Builder, IdSet, Mapping, Op, OpId, Point, Type, Unit, ValueId};

use crate::flang::private_copies::{disown_dummy, leave_storage};
use crate::util::edit::remap_inside;
use crate::util::is_any;
use crate::util::private_clauses::is_holder;

pub(super) fn source_name(unit: &Unit, variable: ValueId) -> String {
    FortranSupport.variable_name(unit, variable)
}

fn start_of_body(unit: &Unit, holder: OpId) -> Point {
    Point::Start(unit.entry_block(unit.op(holder).body()).expect("a construct has a body"))
}

/// Makes a body reach each variable through the first result of its declaration, which is the one that clauses name.
pub(super) fn use_first_results(b: &mut Builder<'_>, holder: OpId) {
    let operands = b.op(holder).walk().flat_map(Op::operands);
    let is_outer_base = |&value: &ValueId| {
        b.defining::<hlfir::Declare>(value).is_some_and(|it| it.variable() != value && !it.is_inside(holder))
    };
    let (bases, mut mapping): (Vec<_>, _) = (operands.copied().filter(is_outer_base).collect(), Mapping::default());
    let b = &mut b.at(start_of_body(b, holder));
    for base in bases {
        let variable = b.defining::<hlfir::Declare>(base).expect("it was tested").variable();
        if mapping.get(base).is_none() {
            let address = in_form(b, variable, b.ty(base));
            mapping.insert(base, address);
        }
    }
    remap_inside(b, holder, &mapping);
}

/// Makes a construct use a descriptor for each string that comes with its length, which gets no implicit clause.
pub(super) fn describe_strings(b: &mut Builder<'_>, construct: OpId) {
    let operands = b.op(construct).walk().flat_map(Op::operands).copied();
    let is_outer = |&value: &ValueId| b.defining::<hlfir::Declare>(value).is_some_and(|it| !it.is_inside(construct));
    let mut seen = IdSet::default();
    let strings = operands.filter(|it| fir::is_boxchar(b.cx(), b.ty(*it)) && is_outer(it) && seen.insert(*it));
    for string in strings.collect::<Vec<_>>() {
        let descriptor = super::subarrays::described(&mut b.at(Point::Before(construct)), string);
        declare_anew(b, construct, string, descriptor);
    }
}

/// The memory of a variable as a `ty`, which is an address or a descriptor.
pub(crate) fn in_form(b: &mut Builder<'_>, variable: ValueId, ty: Type) -> ValueId {
    let (cx, own) = (b.cx(), b.ty(variable));
    if fir::is_boxchar(cx, own) && own != ty {
        let address = build::unbox_char(b, variable).0;
        return build::convert(b, address, ty);
    }
    if !fir::is_box(cx, own) || fir::is_box(cx, ty) {
        return build::convert(b, variable, ty);
    }
    let address = |b: &mut Builder<'_>| {
        let address = build::box_addr(b, variable);
        vec![build::convert(b, address, ty)]
    };
    let original = acc::DataEntry::defining(b, variable).map_or(variable, acc::DataEntry::var);
    if !acc::mappable(cx, own).is_some_and(|model| model.may_be_absent(b, original)) {
        return address(b)[0];
    }
    let is_present = build::is_present(b, variable);
    build::if_else(b, is_present, &[ty], address, |b| vec![build::absent(b, ty)])[0]
}

/// Makes the body of `holder` use `other` for the variable `host`.
pub(super) fn redirect(b: &mut Builder<'_>, holder: OpId, host: ValueId, other: ValueId) {
    match b.defining_op(host) {
        Some(part) if part.is::<hlfir::Designate>() => redirect_component(b, holder, part.id(), other),
        _ if b.ty(host) != b.ty(other) => declare_anew(b, holder, host, other),
        _ => b.replace_uses_if(host, other, |user| user.is_inside(holder)),
    }
}

/// Like [`redirect`], for other memory, which gets a declaration of its own.
pub(super) fn declare_anew(b: &mut Builder<'_>, holder: OpId, host: ValueId, other: ValueId) {
    let Some(original) = b.defining::<hlfir::Declare>(host) else { return redirect(b, holder, host, other) };
    let (results, memory, original) = (original.results().to_vec(), original.memref(), original.id());
    let uses = results.iter().enumerate().flat_map(|(result, &value)| b.uses(value).map(move |used| (used, result)));
    let uses: Vec<_> = uses.filter(|(used, _)| b.op(used.op).is_inside(holder)).collect();
    if uses.is_empty() {
        return;
    }
    let (b, mut mapping) = (&mut b.at(start_of_body(b, holder)), Mapping::default());
    mapping.insert(memory, in_form(b, other, b.ty(memory)));
    let declare = b.copy(original, &mut mapping);
    // It is no dummy argument, which LLVM would be told overlaps nothing, and no part of a common block.
    disown_dummy(b, declare);
    leave_storage(b, declare);
    b.remove_attr(declare, acc::DeclareAttr::NAME);
    for (used, result) in uses {
        let new = b.op(declare).results()[result];
        b.set_operand(used.op, used.index, new);
    }
}

/// flang finds a component anew at each use, and in one op with its subscripts.
fn redirect_component(b: &mut Builder<'_>, holder: OpId, part: OpId, other: ValueId) {
    let (scope, named) = (b.op(holder), b.view::<hlfir::Designate>(part));
    if named.component().is_none() || !named.indices().is_empty() {
        return;
    }
    let is_alike = |used: &hlfir::Designate<'_>| {
        used.component() == named.component()
            && is_same(b, named.memref(), used.memref(), |it| !is_changed_in(scope, it))
    };
    let is_whole = |used: &hlfir::Designate<'_>| {
        used.indices().is_empty() && used.substring().is_empty() && used.imaginary().is_none()
    };
    let uses: Vec<_> = scope.walk().filter_map(Op::cast).filter(is_alike).map(|it| (it.id(), is_whole(&it))).collect();
    let (host, shape) =
        (named.part(), named.shape().filter(|&it| b.defining_op(it).is_some_and(Op::is::<fir::ShapeShift>)));
    b.replace_uses_if(host, other, |user| user.is_inside(holder));
    for (used, is_whole) in uses {
        // Only the op knows the lower bounds of an array component: flang leaves them out of its descriptor. That is
        // read at each use, since the component's parent may be absent elsewhere.
        let other = match shape.filter(|_| fir::is_box(b.cx(), b.ty(other))) {
            Some(shape) => {
                let (ty, b) = (b.ty(other), &mut b.at(Point::Before(used)));
                build::rebox(b, ty, other, Some(shape), None)
            }
            None => other,
        };
        if !is_whole {
            b.set_operand_group(used, hlfir::Designate::FIELDS.memref, &[other]);
            b.set_operand_group(used, hlfir::Designate::FIELDS.component_shape, &[]);
            b.remove_attr(used, hlfir::Designate::FIELDS.component);
        } else if b.ty(b.op(used).result()) == b.ty(other) {
            let whole = b.op(used).result();
            b.replace_all_uses(whole, other);
            super::markers::erase_with_sources(b, used, None);
        }
    }
}

/// Whether the ops in `scope` may write through `value`.
pub(super) fn is_changed_in(scope: Op<'_>, value: ValueId) -> bool {
    let writes = |user: Op<'_>| match user.cast::<hlfir::Assign>() {
        Some(assign) => assign.lhs() == value,
        None => is_any!(user, fir::Store | fir::Call | acc::AtomicUpdate),
    };
    let is_address = fir::is_variable(scope.cx(), scope.ty(value));
    is_address && scope.unit().users(value).any(|user| writes(user) && user.is_inside(scope.id()))
}

/// Whether two values are computed in the same way, by loads only from addresses that are `stable`.
pub(crate) fn is_same(unit: &Unit, first: ValueId, second: ValueId, stable: impl Fn(ValueId) -> bool) -> bool {
    let mut pending = vec![(first, second)];
    while let Some((first, second)) = pending.pop() {
        if first == second {
            continue;
        }
        let Some((a, b)) = unit.defining_op(first).zip(unit.defining_op(second)) else { return false };
        let position = |op: Op<'_>, value| op.results().iter().position(|&result| result == value);
        let is_alike = a.kind() == b.kind()
            && (unit.ty(first), position(a, first), a.operands().len())
                == (unit.ty(second), position(b, second), b.operands().len())
            && a.attrs().count() == b.attrs().count()
            && a.attrs().all(|(name, value)| b.attr(name) == Some(value));
        let has_identity = is_any!(a, fir::Alloca | hlfir::Declare | acc::DataEntry);
        let is_unstable = a.cast::<fir::Load>().is_some_and(|load| !stable(load.address()));
        if !is_alike || has_identity || !a.regions().is_empty() || is_unstable {
            return false;
        }
        pending.extend(a.operands().iter().copied().zip(b.operands().iter().copied()));
    }
    true
}

/// The symbol of the global that holds a variable, alone or with others.
pub(super) fn global_at(unit: &Unit, variable: ValueId) -> Option<&str> {
    let place = Place::of(unit, variable);
    place
        .global()
        .filter(|_| !place.steps.iter().any(|step| matches!(step.kind, StepKind::Follow(_))))
        .map(fir::AddressOf::symbol)
}

/// Moves each temporary into the innermost construct or loop that has all its uses, so that threads do not share it.
/// flang puts them at the start of the function. A variable stays, since its declaration is beside it.
pub(crate) fn sink_temporaries(unit: &mut Unit) {
    for alloca in unit.find_all::<fir::Alloca>().into_iter().rev() {
        let op = unit.op(alloca);
        let Some(first) = unit.users(op.result()).next().filter(|_| op.operands().is_empty()) else { continue };
        let has_all = |holder: &Op<'_>| unit.users(op.result()).all(|user| user.is_inside(holder.id()));
        let home = first.ancestors().filter(|&op| is_holder(op)).find(has_all);
        if let Some(home) = home.map(Op::id).filter(|&home| !op.is_inside(home)) {
            unit.move_op(alloca, start_of_body(unit, home));
        }
    }
}
