//! Doing without flang's descriptions of derived types, which a GPU does not have.
//!
//! Default initialisation becomes stores. Of the other operations that need a description, flang would crash on some,
//! and compile the rest to calls that do too little. Each becomes a call of a function that nothing defines, so it is
//! an error at the link, and only if a kernel reaches it.

use std::collections::BTreeSet;
use std::fmt;

use accolade_dialects::fir::library::Routine;
use accolade_dialects::fir::{self, DefaultInit, FirType, build, mangle};
use accolade_dialects::hlfir;
use accolade_ir_core::{Builder, Loc, Module, Op, OpState, Point, Symbols, Type, Unit, ValueId};

use crate::lower::runtime::private_function;

/// Something that a kernel cannot do. It shows as the message for the user.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Unsupported {
    /// A call of a binding that depends on the dynamic type.
    Dispatch,
    /// `select type`.
    SelectType,
    /// An assignment that copies components' allocations, calls procedures, or may change the dynamic type.
    Assignment,
    /// An `allocate` or a `deallocate` that must also initialise, free or finalize.
    Allocation,
}

impl Unsupported {
    const ALL: [Self; 4] = [Self::Dispatch, Self::SelectType, Self::Assignment, Self::Allocation];

    /// What a call of this undefined function stands for.
    pub fn of_symbol(symbol: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|it| it.symbol() == symbol)
    }

    fn symbol(self) -> String {
        format!("accolade_unsupported_{self:?}")
    }
}

impl fmt::Display for Unsupported {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Dispatch => "a kernel cannot call a procedure that depends on an object's dynamic type",
            Self::SelectType => "a kernel cannot run `select type`",
            Self::Assignment => {
                "a kernel cannot assign an object that is polymorphic, or has allocatable components, a final \
                 procedure or a component with a defined assignment"
            }
            Self::Allocation => {
                "a kernel cannot allocate or deallocate an object that is polymorphic, or has allocatable components, \
                 default values or a final procedure"
            }
        })
    }
}

enum Replacement {
    Stores(DefaultInit, ValueId),
    Error(Unsupported),
}

/// Replaces those operations in `device`, whose derived types are described in `host`.
pub fn avoid_type_descriptors(device: &mut Module, host: &Module) {
    let (cx, types, mut errors) = (&device.cx().clone(), &host.symbols(), BTreeSet::new());
    let mut initializes = false;
    for unit in device.units_mut() {
        let replacement = |op| stores_for(op, types).or_else(|| classify(op, types).map(Replacement::Error));
        let found: Vec<_> = unit.walk().filter_map(|op| Some((op.id(), op.loc(), replacement(op)?))).collect();
        for (op, loc, replacement) in found {
            let results: Vec<Type> = unit.op(op).results().iter().map(|&result| unit.ty(result)).collect();
            let b = &mut Builder::new(cx, unit, Point::Before(op));
            b.use_loc(loc);
            match replacement {
                Replacement::Stores(stores, variable) => {
                    stores.emit(b, variable);
                    initializes = true;
                }
                Replacement::Error(unsupported) => {
                    build::call(b, &unsupported.symbol(), &[], &[]);
                    if unsupported == Unsupported::SelectType {
                        b.insert(OpState::new(fir::Unreachable::KIND));
                    }
                    errors.insert(unsupported);
                }
            }
            let values: Vec<ValueId> = results.into_iter().map(|ty| build::undefined(b, ty)).collect();
            if !unit.op(op).is::<hlfir::Yield>() {
                unit.replace_op(op, &values);
            }
        }
    }
    if initializes {
        import_initial_values(device, types);
    }
    device.units_mut().extend(errors.into_iter().map(|unsupported| {
        let mut unit = Unit::new(cx);
        let declaration = private_function(cx, &unsupported.symbol(), cx.function_type(&[], &[]));
        Builder::top_level(cx, &mut unit, Loc::UNKNOWN).insert(declaration);
        unit
    }));
}

/// flang has the runtime initialise arrays of records, and the record of every structure constructor.
fn stores_for(op: Op<'_>, types: &Symbols<'_>) -> Option<Replacement> {
    Routine::called_by(op).filter(|routine| routine.name() == "Initialize")?;
    let (cx, variable) = (op.cx(), fir::unconverted(op.unit(), *op.operands().first()?));
    let (ty, is_procedure) = (op.ty(variable), |ty| matches!(FirType::of(cx, ty), Some(FirType::BoxProc(_))));
    let record = fir::scalar_type(cx, ty);
    if fir::is_polymorphic(cx, ty) || fir::rank(cx, ty).is_none() || fir::stores_any(cx, record, is_procedure) {
        return None;
    }
    fir::as_record(cx, record)?;
    Some(Replacement::Stores(DefaultInit::plan(cx, types, record)?, variable))
}

/// Copies the globals that the new stores read.
fn import_initial_values(device: &mut Module, host: &Symbols<'_>) {
    let defined = device.symbols();
    let named = device.units().iter().flat_map(Unit::scan::<fir::AddressOf>).map(|address| address.symbol());
    let missing: BTreeSet<&str> = named.filter(|name| defined.get(name).is_none()).collect();
    let units: Vec<Unit> = missing.into_iter().filter_map(|name| Some(host.get(name)?.unit().clone())).collect();
    device.units_mut().extend(units);
}

fn classify(op: Op<'_>, types: &Symbols<'_>) -> Option<Unsupported> {
    let cx = op.cx();
    let is_deep = |ty| fir::is_polymorphic(cx, ty) || fir::has_allocatable_component(cx, fir::scalar_type(cx, ty));
    let info = |ty| fir::TypeInfo::of(cx, types, fir::scalar_type(cx, ty));
    if op.kind() == fir::Dispatch::KIND {
        Some(Unsupported::Dispatch)
    } else if op.kind() == fir::Select::TYPE {
        Some(Unsupported::SelectType)
    } else if let Some((variable, is_new)) = assigned(op) {
        let has_special_bindings = |ty| {
            let table = fir::as_record(cx, ty).and_then(|record| mangle::special_bindings(record.name()));
            table.is_some_and(|table| types.get(&table).is_some())
        };
        let ty = op.ty(variable);
        let calls_procedures = !is_new && fir::stores_any(cx, fir::scalar_type(cx, ty), has_special_bindings);
        (is_deep(ty) || calls_procedures).then_some(Unsupported::Assignment)
    } else {
        let name = Routine::called_by(op)?.name();
        let ty = op.ty(fir::unconverted(op.unit(), *op.operands().first()?));
        let does_more = match name.strip_prefix("Allocatable").or_else(|| name.strip_prefix("Pointer"))? {
            "Allocate" => info(ty).is_some_and(|info| !info.no_init()),
            "AllocateSource" => false,
            "Deallocate" => info(ty).is_some_and(|info| !info.no_final()),
            _ => return None,
        };
        (is_deep(ty) || does_more).then_some(Unsupported::Allocation)
    }
}

/// The variable of an intrinsic assignment, and whether it is new memory. In a `where` or a `forall`, the op is the
/// one that yields the variable.
fn assigned(op: Op<'_>) -> Option<(ValueId, bool)> {
    if let Some(assign) = op.cast::<hlfir::Assign>() {
        return Some((assign.lhs(), assign.temporary_lhs()));
    }
    let (variable, assign) = (op.cast::<hlfir::Yield>()?.entity(), op.parent()?.cast::<hlfir::RegionAssign>()?);
    let is_intrinsic = op.unit().entry_block(assign.defined()).is_none();
    let is_variable = op.unit().entry_block(assign.lhs()) == op.block();
    (is_intrinsic && is_variable && !fir::is_box_address(op.cx(), op.ty(variable))).then_some((variable, false))
}
