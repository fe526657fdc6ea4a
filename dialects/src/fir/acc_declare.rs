//! What OpenACC's `declare` needs to know about Fortran's globals and allocatables.

use accolade_ir_core::{Context, Op, OpState, Registry, Type, Unit, ValueId};

use super::{AddressOf, Global, is_allocatable, is_box_address, is_pointer, mangle, ref_type, unwrap_ref};
use crate::acc::DeclareAttr;
use crate::acc::declare::{Allocatable, GlobalVariable};

pub(super) fn register(registry: &mut Registry) {
    registry.add_implementation::<dyn GlobalVariable>(&Fortran).add_implementation::<dyn Allocatable>(&Fortran);
}

struct Fortran;

fn view(op: Op<'_>) -> Global<'_> {
    op.cast().expect("a global that is covered")
}

impl GlobalVariable for Fortran {
    fn covers(&self, op: Op<'_>) -> bool {
        op.is::<Global>()
    }

    fn address(&self, global: Op<'_>) -> OpState {
        let cx = global.cx();
        OpState::new(AddressOf::KIND)
            .attr(AddressOf::FIELDS.symbol, cx.symbol_attr(view(global).sym_name()))
            .attr(DeclareAttr::NAME, global.attr(DeclareAttr::NAME))
            .result(ref_type(cx, view(global).value_type()))
    }

    /// Every file that uses a derived type repeats its descriptors as `linkonce_odr`.
    fn is_mapped_here(&self, global: Op<'_>) -> bool {
        view(global).is_initialized() && view(global).linkage() != Some("linkonce_odr")
    }

    /// flang ends the name of a common block with `_`.
    fn source_name<'a>(&self, global: Op<'a>) -> &'a str {
        let symbol = view(global).sym_name();
        if mangle::is_mangled(symbol) {
            mangle::source_name(symbol)
        } else {
            symbol.strip_suffix('_').unwrap_or(symbol)
        }
    }
}

impl Allocatable for Fortran {
    fn is_descriptor(&self, cx: &Context, ty: Type) -> bool {
        is_box_address(cx, ty) && (is_allocatable(cx, unwrap_ref(cx, ty)) || is_pointer(cx, unwrap_ref(cx, ty)))
    }

    fn unique_name<'a>(&self, unit: &'a Unit, var: ValueId) -> Option<&'a str> {
        unit.cx().as_str(unit.defining_op(var)?.attr(super::Declare::FIELDS.uniq_name)?)
    }
}
