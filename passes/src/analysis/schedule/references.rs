//! Which part of which Fortran variable an address stands for, and which of them an op reads and writes.

use accolade_dialects::fir::{self, FirType, ProcedureFlags, VariableFlags};
use accolade_dialects::{acc, hlfir};
use accolade_ir_core::schema::{Call, Effect};
use accolade_ir_core::{Context, Op, Symbols, Type, Unit, ValueId};
use foldhash::HashSet;
use smallvec::SmallVec;

use crate::flang::is_variable;
use crate::util::private_clauses::{is_holder, is_private_clause};

/// One step from a variable towards a part of it.
#[derive(Clone, Copy)]
pub(super) enum Step<'a> {
    Component(&'a str),
    Subscripts(hlfir::Designate<'a>),
    /// From the descriptor of an allocatable to its data.
    Allocation,
    /// From a pointer to its target.
    Target,
    /// From an element to the rest of its array, as when it is the argument for a dummy array.
    Sequence,
    /// Any other view, after which subscripts say nothing.
    Unknown,
}

/// A part of a variable.
#[derive(Clone)]
pub(super) struct Reference<'a> {
    /// The variable: its first declaration, or the clause that made it private.
    pub(super) root: ValueId,
    /// The memory that the variable is declared on.
    pub(super) memory: ValueId,
    pub(super) path: SmallVec<[Step<'a>; 2]>,
    /// The mangled name, if it was declared.
    pub(super) symbol: Option<&'a str>,
    /// Whether it may be some other variable that is a target.
    pub(super) is_indirect: bool,
    pub(super) is_target: bool,
    /// Whether it may be any other variable at all.
    pub(super) is_wild: bool,
}

impl<'a> Reference<'a> {
    pub(super) fn of(unit: &'a Unit, address: ValueId) -> Self {
        let mut reference = Self {
            root: address,
            memory: address,
            path: SmallVec::new(),
            symbol: None,
            is_indirect: false,
            is_target: false,
            is_wild: false,
        };
        let (mut declared, mut steps_left) = (None, acc::LONGEST_DERIVATION);
        while let Some(op) = unit.defining_op(reference.root).filter(|_| steps_left > 0) {
            let Some(source) = reference.step_back(op) else { break };
            steps_left -= 1;
            if op.is::<hlfir::Declare>() {
                declared = Some((op.result(), reference.path.len()));
            }
            reference.root = source;
        }
        reference.memory = reference.root;
        reference.is_wild |= steps_left == 0;
        let origin = unit.defining_op(reference.memory);
        match declared {
            _ if origin.is_some_and(is_private_clause) => {}
            Some((root, steps)) => {
                reference.root = root;
                reference.path.truncate(steps);
                // The result of `merge`, for one, is declared on the memory of one of its arguments.
                reference.is_wild |= reference.is_temporary() && !origin.is_some_and(is_fresh_memory);
            }
            None => reference.is_wild |= !origin.is_some_and(is_fresh_memory),
        }
        reference.path.reverse();
        reference
    }

    /// Records how `op` derives its result, and returns what from.
    fn step_back(&mut self, op: Op<'a>) -> Option<ValueId> {
        let (cx, source) = (op.cx(), *op.operands().first()?);
        if let Some(declare) = op.cast::<hlfir::Declare>() {
            self.note_declaration(declare);
        } else if let Some(part) = op.cast::<hlfir::Designate>() {
            self.path.extend((!part.substring().is_empty() || part.imaginary().is_some()).then_some(Step::Unknown));
            self.path.extend((!part.indices().is_empty()).then_some(Step::Subscripts(part)));
            self.path.extend(part.component().map(Step::Component));
        } else if op.is::<fir::Load>() && fir::is_box_address(cx, op.ty(source)) {
            let is_pointer = fir::is_pointer(cx, op.ty(source));
            self.is_indirect |= is_pointer;
            self.path.push(if is_pointer { Step::Target } else { Step::Allocation });
        } else if op.is::<acc::DataEntry>() {
            return (!is_private_clause(op) || is_implied_by_use(op)).then_some(source);
        } else if op.is::<fir::Convert>() || op.is::<fir::BoxAddr>() {
            let keeps_layout = fir::data_type(cx, op.ty(source)) == fir::data_type(cx, op.ty(op.result()));
            let is_element = fir::rank(cx, op.ty(source)) == Some(0) && fir::rank(cx, op.ty(op.result())) != Some(0);
            self.path.extend((!keeps_layout).then_some(if is_element { Step::Sequence } else { Step::Unknown }));
        } else if op.is::<fir::EmboxChar>() {
            // The type does not say whether the callee takes one string or an array of them.
            self.path.push(Step::Sequence);
        } else if op.is::<fir::Embox>() || op.is::<fir::Rebox>() || op.is::<hlfir::ParentComponent>() {
            self.path.push(Step::Unknown);
        } else if !op.is::<fir::UnboxChar>() {
            return None;
        }
        Some(source)
    }

    fn note_declaration(&mut self, declare: hlfir::Declare<'a>) {
        let flags = declare.flags().unwrap_or_default();
        // flang gives the variables of an `equivalence` statement this type.
        let is_equivalenced = matches!(FirType::of(declare.cx(), declare.ty(declare.memref())), Some(FirType::Ptr(_)));
        self.symbol = Some(declare.uniq_name());
        self.is_indirect |= is_equivalenced;
        self.is_target |= flags.contains(VariableFlags::TARGET);
        self.is_wild |= flags.contains(VariableFlags::CRAY_POINTEE);
    }

    /// Whether flang declared it for its own use.
    fn is_temporary(&self) -> bool {
        self.symbol.is_some_and(|symbol| symbol.starts_with('.'))
    }

    /// The variable's name in the source.
    pub(super) fn name(&self) -> String {
        let symbol = self.symbol.filter(|_| !self.is_temporary());
        let name = symbol.and_then(|symbol| symbol.rsplit(|c: char| c.is_ascii_uppercase()).next());
        name.map_or_else(|| "a temporary".to_owned(), |name| format!("`{name}`"))
    }

    /// Whether it is a whole number or logical that has no other name.
    pub(super) fn is_plain_scalar(&self, unit: &Unit) -> bool {
        let (cx, ty) = (unit.cx(), unit.ty(self.root));
        let is_shared = self.is_indirect || self.is_target || self.is_wild || fir::is_volatile(cx, ty);
        self.path.is_empty() && !is_shared && fir::pointee(cx, ty).is_some_and(|stored| fir::is_trivial(cx, stored))
    }

    /// Whether it is declared on memory that outlives the declaration, as a `save` variable of a `block` is.
    pub(super) fn is_static(&self, unit: &Unit) -> bool {
        unit.defining_op(self.root).is_some_and(Op::is::<hlfir::Declare>) && !self.is_local(unit)
    }

    pub(super) fn is_dummy(&self, unit: &Unit) -> bool {
        let declare = unit.defining_op(self.root).and_then(Op::cast::<hlfir::Declare>);
        declare.is_some_and(|declare| declare.dummy_scope().is_some())
    }

    /// Whether it lives on the stack of the function, and so ends with it.
    pub(super) fn is_local(&self, unit: &Unit) -> bool {
        let Some(origin) = unit.defining_op(self.root) else { return false };
        let memory = origin.cast::<hlfir::Declare>().map_or(Some(origin), |declare| unit.defining_op(declare.memref()));
        memory.is_some_and(|op| is_fresh_memory(op) || is_private_clause(op) && op.kind() != acc::DataEntry::REDUCTION)
    }
}

/// Whether `op` is the entry or exit of a clause that a use in a construct implies. That use stands for it.
fn is_implied_by_use(op: Op<'_>) -> bool {
    let entry = op.cast::<acc::DataEntry>().or_else(|| acc::DataExit::of(op)?.entry());
    entry.is_some_and(|entry| {
        entry.implicit() && ![acc::DataEntry::PRIVATE, acc::DataEntry::REDUCTION].contains(&entry.kind())
    })
}

fn is_fresh_memory(op: Op<'_>) -> bool {
    op.is::<fir::Alloca>() || op.is::<fir::AllocMem>() || op.is::<hlfir::Associate>()
}

/// What an op does through one of its operands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Action {
    Read,
    /// Gives all of it a new value.
    Assign,
    /// Reads it, and writes some or all of it.
    Update,
    /// Hands it to code that may do anything with it.
    Lend,
}

/// One action of an op on a part of a variable.
pub(super) struct Access<'a> {
    pub(super) op: Op<'a>,
    pub(super) action: Action,
    pub(super) address: ValueId,
    pub(super) reference: Reference<'a>,
}

/// The actions of `op` itself, without those of the ops that it holds.
pub(super) fn actions(op: Op<'_>) -> SmallVec<[(Action, ValueId); 2]> {
    let is_address = |&value: &ValueId| is_variable(op.cx(), op.ty(value));
    let on_all = |action| op.operands().iter().copied().filter(is_address).map(|value| (action, value)).collect();
    if is_implied_by_use(op) {
        return SmallVec::new();
    }
    if let Some(entry) = op.cast::<acc::DataEntry>() {
        let action = match op.kind() {
            kind if kind == acc::DataEntry::PRIVATE || kind == acc::DataEntry::CACHE => None,
            kind if kind == acc::DataEntry::REDUCTION => Some(Action::Update),
            _ => Some(Action::Read),
        };
        return action.map(|action| (action, entry.var())).into_iter().collect();
    }
    if is_holder(op) {
        return SmallVec::new();
    }
    let Some(effects) = op.effects() else {
        return on_all(if is_pure_function_call(op) { Action::Read } else { Action::Lend });
    };
    let is_store = op.is::<fir::Store>() || op.is::<hlfir::Assign>();
    let mut actions: SmallVec<_> = effects
        .filter_map(|(effect, value)| match (effect, value.filter(is_address)?) {
            (Effect::Read, value) => Some((Action::Read, value)),
            (Effect::Allocate, _) => None,
            (_, value) => Some((if is_store { Action::Assign } else { Action::Update }, value)),
        })
        .collect();
    let captures = op.is::<fir::Store>() || op.is::<fir::Embox>() || op.is::<fir::Convert>();
    actions.extend(
        op.operands().first().copied().filter(|value| captures && is_address(value)).map(|value| (Action::Read, value)),
    );
    actions
}

fn is_pure_call(op: Op<'_>) -> bool {
    let flags = op.attr("procedure_attrs").and_then(|flags| op.cx().attr_as::<ProcedureFlags>(flags));
    flags.is_some_and(|flags| flags.contains(ProcedureFlags::PURE))
}

fn is_pure_function_call(op: Op<'_>) -> bool {
    is_pure_call(op) && !op.results().is_empty()
}

/// What an op may do to memory that its operands do not name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SideEffects {
    None,
    Reads,
    Any,
}

pub(super) fn side_effects(op: Op<'_>, symbols: &Symbols<'_>) -> SideEffects {
    if op.is::<acc::Loop>()
        || op.is::<acc::DataEntry>()
        || op.is::<fir::DummyScope>()
        || is_arithmetic_call(op, symbols)
    {
        SideEffects::None
    } else if is_pure_call(op) {
        // A pure subroutine may write the targets of the pointers in its arguments.
        let lends_pointer = |&value: &ValueId| may_hold_pointer(op.cx(), op.ty(value));
        if op.results().is_empty() && op.operands().iter().any(lends_pointer) {
            SideEffects::Any
        } else {
            SideEffects::Reads
        }
    } else if op.cast::<hlfir::Assign>().is_some_and(|assign| may_call_procedures(assign, symbols)) {
        SideEffects::Any
    } else if op.effects().is_some_and(|mut effects| effects.all(|effect| effect != (Effect::Write, None))) {
        SideEffects::None
    } else {
        SideEffects::Any
    }
}

/// Whether a variable of this type is a pointer, or may have one among its components at any depth.
fn may_hold_pointer(cx: &Context, ty: Type) -> bool {
    parts(cx, ty).into_iter().any(|part| fir::is_pointer(cx, part) || fir::is_polymorphic(cx, part))
}

/// Whether an assignment may run a final procedure, or the defined assignment of a component.
fn may_call_procedures(assign: hlfir::Assign<'_>, symbols: &Symbols<'_>) -> bool {
    let cx = assign.cx();
    // flang lists both kinds of procedure in a global that is named like the type's descriptor.
    let has_special_bindings = |ty| {
        let descriptor = fir::as_record(cx, fir::scalar_type(cx, ty)).and_then(fir::Record::descriptor_name);
        descriptor.is_some_and(|name| symbols.get(&name.replacen(".dt.", ".s.", 1)).is_some())
    };
    let mut assigned = parts(cx, assign.ty(assign.lhs())).into_iter().enumerate();
    assigned.any(|(position, part)| {
        (position == 0 || !fir::is_pointer(cx, part)) && (fir::is_polymorphic(cx, part) || has_special_bindings(part))
    })
}

/// A type, and then those of its components at any depth, not counting the components of what they point to.
fn parts(cx: &Context, whole: Type) -> Vec<Type> {
    let (mut parts, mut seen, mut next) = (vec![whole], HashSet::default(), 0);
    while let Some(&ty) = parts.get(next) {
        let is_held = next == 0 || !fir::is_pointer(cx, ty);
        if let Some(record) = fir::as_record(cx, fir::scalar_type(cx, ty)).filter(|_| is_held && seen.insert(ty)) {
            parts.extend(record.components().iter().map(|component| component.ty));
        }
        next += 1;
    }
    parts
}

/// Whether `op` calls the library for an intrinsic function of numbers.
fn is_arithmetic_call(op: Op<'_>, symbols: &Symbols<'_>) -> bool {
    let callee = op.interface::<Call>().and_then(|call| symbols.get((call.callee)(op)?));
    let are_numbers =
        |values: &[ValueId]| !values.is_empty() && values.iter().all(|&value| fir::is_trivial(op.cx(), op.ty(value)));
    callee.is_some_and(|callee| callee.attr("fir.runtime").is_some())
        && are_numbers(op.operands())
        && are_numbers(op.results())
}
