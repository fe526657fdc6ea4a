//! Passing its host's variables to an internal procedure that device code calls.
//!
//! flang gives it a tuple of the host's addresses, or lets it name them as globals. Neither leads to the device's
//! copies, or to private ones. As arguments they count as variables of the construct, like those of its own code.

use std::collections::{BTreeMap, BTreeSet};

use accolade_dialects::acc::{self, Compute, DataClause, DataEntry, DeclareAttr, EntrySpec, RoutineInfo};
use accolade_dialects::fir::{self, VariableFlags, build, mangle};
use accolade_dialects::{func, hlfir};
use accolade_ir_core::schema::Effect;
use accolade_ir_core::{
    Attr, Builder, Context, Diagnostic, IdSet, Module, Name, Op, OpId, OpState, Place, Point, Result, Traits, Type,
    TypeData, Unit, ValueId,
};
use foldhash::{HashMap, HashSet};

use super::bind::{in_form, is_changed_in, source_name};
use super::regions::is_on_line_of;
use super::{Directive, Kind, Table};
use crate::util::edit::{TopOp, top_ops};

const HOST: Name<Attr> = Name::new("fir.host_symbol");

/// What a procedure does with a scalar of its host.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Use {
    Reads,
    /// It assigns it before it reads it.
    Borrows,
    Changes,
}

/// A variable of the host that a procedure needs, itself or for those that it calls.
#[derive(Clone, Copy)]
struct Need {
    /// That of the value which flang has in the tuple, or of the global's address.
    ty: Type,
    used: Use,
}

struct Internal {
    position: usize,
    function: OpId,
    /// By their unique names, which gives the order of the new arguments.
    needs: BTreeMap<String, Need>,
    /// The names of what it uses that cannot be passed.
    others: BTreeSet<String>,
    /// Whether something takes its address, so that it can have no more arguments.
    is_fixed: bool,
    has_tuple: bool,
    /// Whether it or a procedure that it names is fixed, or has other uses for the tuple.
    keeps_tuple: bool,
    /// The internal procedures that it names.
    callees: Vec<String>,
    /// Where a construct leads to it, unless only routines do.
    reached_from: Option<Place>,
}

/// The internal procedures that device code leads to, by their symbols.
#[derive(Default)]
pub(super) struct Internals(BTreeMap<String, Internal>);

impl Internals {
    /// Adds the arguments to those procedures and to all their calls.
    pub(super) fn pass_variables(module: &mut Module, table: &Table) -> Self {
        let mut all = Self::find(module, table);
        all.inherit_needs();
        if all.0.is_empty() {
            return all;
        }
        let cx = module.cx().clone();
        for unit in module.units_mut() {
            let mut variables = None;
            for call in unit.find_all::<fir::Call>() {
                if let Some(callee) = unit.view::<fir::Call>(call).callee().and_then(|name| all.0.get(name)) {
                    let variables = variables.get_or_insert_with(|| declarations(unit));
                    callee.extend_call(&mut Builder::new(&cx, unit, Point::Before(call)), call, variables);
                }
            }
        }
        all.0.values().for_each(|it| it.extend_function(&cx, &mut module.units_mut()[it.position]));
        all
    }

    fn find(module: &Module, table: &Table) -> Self {
        let tops: BTreeMap<_, _> = top_ops(module).filter_map(|top| Some((top.op.symbol_name()?, top))).collect();
        let host_of = |op: Op<'_>| {
            // flang also gives one to some declarations of external functions.
            let host = op.attr(HOST).filter(|_| op.unit().entry_block(op.body()).is_some())?;
            tops.get(module.cx().as_symbol(host)?).map(|host| host.op)
        };
        let internal = |op: Op<'_>| tops.get(named_symbol(op)?).filter(|it| host_of(it.op).is_some()).copied();
        let hosts: HashSet<_> = tops.values().filter_map(|it| host_of(it.op)?.symbol_name()).collect();
        let related = tops.iter().filter(|(name, it)| hosts.contains(*name) || host_of(it.op).is_some());
        let uses: Vec<_> =
            related.flat_map(|(_, it)| it.op.walk()).filter_map(|op| Some((op, internal(op)?))).collect();
        let fixed = uses.iter().filter(|(op, _)| op.is::<fir::AddressOf>());
        let fixed: HashSet<_> = fixed.filter_map(|(_, top)| top.op.symbol_name()).collect();

        let is_under = |op: Op<'_>, is_wanted: fn(&Directive) -> bool| {
            table.directives.iter().any(|it| is_wanted(it) && is_on_line_of(op, it))
        };
        let in_device_code = uses.into_iter().filter_map(|(op, top)| {
            let is_in_construct = is_under(op, |it| it.is_combined || matches!(it.kind, Kind::Compute(_)));
            let is_in_routine = op.ancestors().any(|it| RoutineInfo::of(it).is_some());
            (is_in_construct || is_in_routine || is_under(op, |it| matches!(it.kind, Kind::Loop(_))))
                .then(|| (is_in_construct.then(|| op.place()), top))
        });
        let (mut all, mut pending) = (Self::default(), in_device_code.collect::<Vec<_>>());
        pending.sort_by_key(|(place, _)| place.is_some());
        while let Some((reached_from, top)) = pending.pop() {
            let symbol = top.op.symbol_name().unwrap_or_default();
            if all.0.contains_key(symbol) {
                continue;
            }
            let is_variable = |name: &&str| {
                let global = tops.get(name).and_then(|it| it.op.cast::<fir::Global>());
                mangle::is_in_procedure(name) && global.is_some_and(|it| !it.is_constant())
            };
            let saved = host_of(top.op).into_iter().flat_map(Op::walk).filter_map(named_symbol).filter(is_variable);
            let callees: Vec<_> = top.op.walk().filter_map(internal).collect();
            pending.extend(callees.iter().map(|&callee| (reached_from.clone(), callee)));
            let found = Internal::of(top, &saved.collect(), &callees, fixed.contains(symbol));
            all.0.insert(symbol.to_owned(), Internal { reached_from, ..found });
        }
        all
    }

    fn inherit_needs(&mut self) {
        let calls = self.0.iter().flat_map(|(caller, it)| it.callees.iter().map(|it| (caller.clone(), it.clone())));
        let (calls, mut has_grown) = (calls.collect::<Vec<_>>(), true);
        while std::mem::take(&mut has_grown) {
            for (caller, callee) in &calls {
                let callee = &self.0[callee];
                let (needs, others, keeps_tuple) = (callee.needs.clone(), callee.others.clone(), callee.keeps_tuple);
                let caller = self.0.get_mut(caller).expect("it was found");
                needs.into_iter().for_each(|(name, need)| has_grown |= caller.add(name, need));
                others.into_iter().for_each(|name| has_grown |= caller.others.insert(name));
                has_grown |= keeps_tuple && !std::mem::replace(&mut caller.keeps_tuple, true);
            }
        }
    }

    /// A scalar that only such a procedure changes is shared, unless each iteration of a loop just borrows it.
    pub(super) fn share_scalars(&self, b: &mut Builder<'_>, construct: OpId) {
        let (op, mut shared) = (b.op(construct), Vec::new());
        for call in op.walk().filter_map(Op::cast::<fir::Call>) {
            let Some(callee) = call.callee().and_then(|name| self.0.get(name)) else { continue };
            let is_in_loop = call.ancestors().any(|it| it.is::<acc::Loop>() && it.is_inside(construct));
            let passed = call.operands().iter().rev().zip(callee.needs.values().rev());
            let changed = passed.filter(|(_, it)| it.used == Use::Changes || it.used == Use::Borrows && !is_in_loop);
            shared.extend(changed.map(|(&variable, _)| variable));
        }
        for variable in shared {
            let op = b.op(construct);
            let is_scalar = fir::pointee(b.cx(), b.ty(variable)).is_some_and(|ty| fir::is_trivial(b.cx(), ty));
            let is_outer = b.defining::<hlfir::Declare>(variable).is_some_and(|it| !it.is_inside(construct));
            let is_assigned = b.users(variable).any(|it| it.is_inside(construct) && assigns(it, variable));
            let mut named = acc::data_operands(op).iter().filter_map(|&it| DataEntry::defining(b, it));
            if is_scalar && is_outer && !is_assigned && !named.any(|it| it.var() == variable) {
                let mut spec = EntrySpec::new(DataClause::Copy, variable);
                (spec.implicit, spec.name) = (true, Some(source_name(b, variable)));
                let clause = spec.build(&mut b.at(Point::Before(construct)));
                b.edit_operand_group(construct, Compute::FIELDS.data_operands, |all| all.push(clause));
                acc::build_exit(&mut b.at(Point::After(construct)), clause);
            }
        }
    }

    /// Fails if one of them still uses the host's memory, which is not the device's.
    pub(super) fn check_for_separate_memory(&self, module: &Module, is_gpu: bool) -> Result<()> {
        let is_declared =
            |name: &String| module.ops().any(|op| op.symbol_name() == Some(name) && DeclareAttr::of(op).is_some());
        // A dummy procedure has no name here. The CPU can call it.
        let is_within_reach = |name: &String| name.is_empty() && !is_gpu || is_declared(name);
        let mut stranded = self.0.iter().filter(|(_, it)| !it.others.iter().all(is_within_reach));
        let Some((symbol, place)) = stranded.find_map(|(symbol, it)| Some((symbol, it.reached_from.clone()?))) else {
            return Ok(());
        };
        let (device, name) = (if is_gpu { "on a GPU" } else { "with separate memory" }, mangle::source_name(symbol));
        let message = format!("{device}, `{name}` cannot reach all that it uses of its host");
        Err(Diagnostic::error(place, message)
            .with_help("it must be no actual argument, and use no equivalence, Cray pointee or (on a GPU) dummy procedure of its host"))
    }
}

impl Internal {
    /// `saved` are the symbols of the host's variables that are globals.
    fn of(top: TopOp<'_>, saved: &HashSet<&str>, callees: &[TopOp<'_>], is_fixed: bool) -> Self {
        let unit = top.op.unit();
        let mut internal = Self {
            position: top.position,
            function: top.op.id(),
            needs: BTreeMap::new(),
            others: BTreeSet::new(),
            is_fixed,
            has_tuple: unit.region_arguments(top.op.body()).last().is_some_and(|&it| is_tuple(unit, it)),
            keeps_tuple: is_fixed,
            callees: callees.iter().filter_map(|it| it.op.symbol_name()).map(str::to_owned).collect(),
            reached_from: None,
        };
        let is_source = |op: &Op<'_>| is_from_tuple(*op) || named_symbol(*op).is_some_and(|it| saved.contains(it));
        let variables: Vec<_> = unit.scan::<hlfir::Declare>().filter_map(|it| Some((source_of(it)?, it))).collect();
        for source in top.op.walk().filter(is_source) {
            let variable = variables.iter().find(|it| it.0 == source).map(|it| it.1);
            match variable {
                _ if !made_of(source).into_iter().any(|op| is_use(op, variable)) => {}
                Some(variable) if is_aimed_by_host(top.op, variable) => {
                    internal.others.insert(variable.uniq_name().to_owned());
                }
                Some(variable) => {
                    let need = Need { ty: unit.ty(source.result()), used: use_of(top.op, variable) };
                    internal.add(variable.uniq_name().to_owned(), need);
                }
                None => _ = internal.others.insert(named_symbol(source).unwrap_or_default().to_owned()),
            }
        }
        internal.keeps_tuple |= !internal.others.is_empty();
        internal
    }

    /// Returns whether that is news.
    fn add(&mut self, name: String, need: Need) -> bool {
        if self.is_fixed {
            return self.others.insert(name);
        }
        let is_new = self.needs.get(&name).is_none_or(|own| own.used == Use::Reads && need.used != Use::Reads);
        self.needs.extend(is_new.then_some((name, need)));
        is_new
    }

    fn drops_tuple(&self) -> bool {
        self.has_tuple && !self.keeps_tuple
    }

    fn extend_call(&self, b: &mut Builder<'_>, call: OpId, variables: &HashMap<String, OpId>) {
        b.use_loc(b.op(call).loc());
        if self.drops_tuple() {
            b.edit_operand_group(call, fir::Call::FIELDS.inputs, |all| _ = all.pop());
        }
        for (name, need) in &self.needs {
            let argument = as_in_tuple(b, variables[name], need.ty);
            b.edit_operand_group(call, fir::Call::FIELDS.inputs, |all| all.push(argument));
        }
    }

    fn extend_function(&self, cx: &Context, unit: &mut Unit) {
        let (f, function) = (func::Func::FIELDS, unit.view::<func::Func>(self.function));
        let (block, loc) = (unit.entry_block(function.body()).expect("it is defined"), function.loc());
        let results = cx.as_function_type(function.function_type()).expect("it is a function").1;
        let mut attributes = function.attr(f.arg_attrs).and_then(|it| cx.as_array(it)).unwrap_or_default().to_vec();
        attributes.resize(unit.arguments(block).len(), cx.dictionary_attr([]));
        let (variables, count) = (declarations(unit), attributes.len());
        for (name, need) in &self.needs {
            let declare = unit.view::<hlfir::Declare>(variables[name]);
            let (source, flags) = (source_of(declare).expect("it is the host's").id(), declare.flags());
            let (declare, argument) = (declare.id(), unit.add_argument(block, need.ty, loc));
            unit.replace_op(source, &[argument]);
            let flags = flags.unwrap_or_default().without(VariableFlags::HOST_ASSOC);
            unit.set_attr(declare, hlfir::Declare::FIELDS.flags, cx.dialect_attr(flags));
            // It may overlap another argument, which flang would rule out.
            attributes.push(cx.dictionary_attr([("fir.target", Attr::UNIT)]));
        }
        if self.drops_tuple() {
            let slots = unit.users(unit.arguments(block)[count - 1]);
            let unused: IdSet<_> = slots.flat_map(made_of).map(Op::id).collect();
            let ops: Vec<_> = unit.op(self.function).walk().map(Op::id).filter(|&op| unused.contains(op)).collect();
            ops.into_iter().rev().for_each(|op| unit.erase(op));
            unit.erase_argument(block, count - 1);
            attributes.remove(count - 1);
        }
        let inputs: Vec<_> = unit.arguments(block).iter().map(|&it| unit.ty(it)).collect();
        unit.set_attr(self.function, f.function_type, cx.type_attr(cx.function_type(&inputs, results)));
        unit.set_attr(self.function, f.arg_attrs, cx.array_attr(attributes));
    }
}

fn named_symbol(op: Op<'_>) -> Option<&str> {
    op.cast().and_then(fir::Call::callee).or_else(|| op.cast().map(fir::AddressOf::symbol))
}

/// The variables of a procedure, by their unique names. They include all that any internal procedure uses of its host.
fn declarations(unit: &Unit) -> HashMap<String, OpId> {
    let entries = unit.top_ops().filter_map(|function| unit.entry_block(function.body()));
    let variables: Vec<_> = entries.flat_map(|entry| unit.ops(entry)).filter_map(Op::cast::<hlfir::Declare>).collect();
    // A later one of the same name belongs to a statement, such as `associate`.
    variables.into_iter().rev().map(|it| (it.uniq_name().to_owned(), it.id())).collect()
}

fn is_tuple(unit: &Unit, value: ValueId) -> bool {
    let (cx, is_argument) = (unit.cx(), unit.defining_op(value).is_none());
    is_argument && fir::pointee(cx, unit.ty(value)).is_some_and(|ty| matches!(cx.type_data(ty), TypeData::Tuple(_)))
}

fn is_from_tuple(op: Op<'_>) -> bool {
    let slot = op.cast::<fir::Load>().and_then(|load| op.unit().defining::<fir::CoordinateOf>(load.address()));
    slot.is_some_and(|slot| is_tuple(op.unit(), slot.base()))
}

/// The load from the tuple, or the address of the global, that a variable is made of.
fn source_of(variable: hlfir::Declare<'_>) -> Option<Op<'_>> {
    let unit = variable.unit();
    let start = unit.defining_op(variable.memref())?;
    if !variable.flags().is_some_and(|flags| flags.contains(VariableFlags::HOST_ASSOC)) {
        return start.cast::<fir::AddressOf>().filter(|it| it.symbol() == variable.uniq_name()).map(|it| *it);
    }
    std::iter::successors(Some(start), |op| unit.defining_op(*op.operands().first()?)).find(|&op| is_from_tuple(op))
}

/// `source`, and the ops that depend on it.
fn made_of(source: Op<'_>) -> Vec<Op<'_>> {
    let (mut ops, mut seen, mut next) = (vec![source], IdSet::default(), 0);
    while let Some(&op) = ops.get(next) {
        ops.extend(op.results().iter().flat_map(|&it| op.unit().users(it)).filter(|it| seen.insert(it.id())));
        next += 1;
    }
    ops
}

/// Whether `op` does more than to make `variable`, which flang does for all that any procedure of the host uses.
fn is_use(op: Op<'_>, variable: Option<hlfir::Declare<'_>>) -> bool {
    let only_reads = op.effects().is_some_and(|mut all| all.all(|(effect, _)| effect == Effect::Read));
    match op.cast::<hlfir::Declare>() {
        Some(declare) => variable.is_none_or(|it| it.id() != declare.id()),
        None => !only_reads || !op.regions().is_empty() || op.has(Traits::TERMINATOR),
    }
}

/// Whether `variable` is a Cray pointer that `function` only follows, and so to the host's memory.
fn is_aimed_by_host(function: Op<'_>, variable: hlfir::Declare<'_>) -> bool {
    variable.flags().is_some_and(|flags| flags.contains(VariableFlags::CRAY_POINTER))
        && !is_changed_in(function, variable.variable())
}

fn assigns(op: Op<'_>, variable: ValueId) -> bool {
    op.cast::<hlfir::Assign>().is_some_and(|it| it.lhs() == variable)
        || op.cast::<fir::Store>().is_some_and(|it| it.address() == variable)
}

fn use_of(function: Op<'_>, variable: hlfir::Declare<'_>) -> Use {
    let users = function.walk().filter(|op| op.operands().iter().any(|it| variable.results().contains(it)));
    let is_read: Vec<_> = users.map(|op| op.is::<fir::Load>()).collect();
    match is_read[..] {
        _ if !is_read.contains(&false) => Use::Reads,
        [false, ..] if is_read.contains(&true) => Use::Borrows,
        _ => Use::Changes,
    }
}

/// A variable in the form `ty`, which flang gives it in the tuple.
fn as_in_tuple(b: &mut Builder<'_>, declare: OpId, ty: Type) -> ValueId {
    let (cx, declare) = (b.cx(), b.view::<hlfir::Declare>(declare));
    let (variable, shape, lengths) = (declare.variable(), declare.shape(), declare.type_params().to_vec());
    let is_optional = declare.flags().is_some_and(|flags| flags.contains(VariableFlags::OPTIONAL));
    match (fir::is_box(cx, ty), fir::is_box(cx, b.ty(variable))) {
        (true, false) => build::embox(b, ty, variable, shape, &[]),
        (true, true) if is_optional => {
            let is_present = build::is_present(b, variable);
            let present = |b: &mut Builder<'_>| vec![build::convert(b, variable, ty)];
            build::if_else(b, is_present, &[ty], present, |b| vec![build::null_box(b, ty)])[0]
        }
        _ if fir::is_boxchar(cx, ty) && b.ty(variable) != ty => {
            let pair = OpState::new(fir::EmboxChar::KIND).operand(fir::EmboxChar::FIELDS.address, variable);
            b.value(pair.operand(fir::EmboxChar::FIELDS.length, lengths[0]).result(ty))
        }
        _ => in_form(b, variable, ty),
    }
}
