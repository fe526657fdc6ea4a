//! `fir-drop-type-descriptors`: erases the copies of other files' type descriptors that this file does not need.
//!
//! flang gives each file a `linkonce_odr` copy of the descriptor of every derived type in sight. LLVM drops the unused
//! ones in the end, but only after they have been written, read and compiled. No file relies on another's copy.
//!
//! Most uses of a descriptor are not in the text: flang's back end looks one up by the name of its type whenever it
//! makes a box. So a descriptor stays if a symbol reference leads to it, or if its type appears on an op that is not
//! known to be compiled without it.

use std::io;

use accolade_dialects::fir::{self, CaseTag, FirType, Record};
use accolade_dialects::{func, hlfir};
use accolade_ir_core::{
    Attr, AttrData, Context, Diagnostic, Module, Op, Place, Severity, Type, TypeData, WriteOptions,
};
use foldhash::HashSet;

use crate::cleanup::symbol_dce::unreferenced;
use crate::util::is_any;
use crate::{Failed, Pass, PassContext, PassInfo};

pub(crate) const PASS: PassInfo = PassInfo::new(
    "fir-drop-type-descriptors",
    "Erase unused copies of the type descriptors of other files' modules",
    |options| Ok(Box::new(DropTypeDescriptors { report: options.flag("report", true)? })),
)
.with_options(&[("report", "Say in a remark what was saved (default: true)")]);

pub(crate) struct DropTypeDescriptors {
    pub(crate) report: bool,
}

impl Pass for DropTypeDescriptors {
    fn run(&self, module: &mut Module, context: &mut PassContext) -> Result<(), Failed> {
        let (doomed, copies) = unused_copies(module);
        let mut dropped = Module::new(module.cx());
        let mut positions = 0..;
        let is_doomed = |_: &mut _| positions.next().is_some_and(|position| doomed.contains(&position));
        dropped.units_mut().extend(module.units_mut().extract_if(.., is_doomed));
        if self.report && copies > 0 {
            let file = Place::new(module.cx().source().name(), 0, 0);
            context.report(Diagnostic::error(file, savings(&dropped, copies)).with_severity(Severity::Remark));
        }
        Ok(())
    }
}

/// The positions of the units to drop, and the number of copies that there are.
fn unused_copies(module: &Module) -> (HashSet<usize>, usize) {
    let own: HashSet<_> = module.ops().filter_map(defined_module).collect();
    let is_copy = |op: Op<'_>| {
        let is_alone = op.previous().is_none() && op.next().is_none();
        is_alone && describing_module(op).is_some_and(|module| !own.contains(module))
    };
    let implied = |op: Op<'_>, visit: &mut dyn FnMut(&str)| {
        boxed_records(op).into_iter().filter_map(Record::descriptor_name).for_each(|name| visit(&name));
    };
    let doomed = unreferenced(module, is_copy, implied).iter().map(|top| top.position).collect();
    (doomed, module.ops().filter(|&op| is_copy(op)).count())
}

/// The module of a `linkonce_odr` global that describes derived types. flang marks such a global `target` only in
/// the file that defines its type, so those are left out.
fn describing_module(op: Op<'_>) -> Option<&str> {
    let global =
        op.cast::<fir::Global>().filter(|global| global.linkage() == Some("linkonce_odr") && !global.is_target())?;
    fir::mangle::module_of_type_table(global.sym_name())
}

/// The Fortran module that `op` shows this file to define, by being one of its procedures or variables.
fn defined_module(op: Op<'_>) -> Option<&str> {
    let defines = match op.cast::<fir::Global>() {
        Some(global) => global.is_initialized() && global.linkage().is_none(),
        None => op.cast::<func::Func>().is_some_and(func::Func::is_defined),
    };
    fir::mangle::module(op.symbol_name().filter(|symbol| defines && fir::mangle::submodule(symbol).is_none())?)
}

/// The records that the back end may need the descriptor of to compile the top-level op `root`.
fn boxed_records(root: Op<'_>) -> Vec<&Record> {
    // Lowering a directive makes boxes for variables that nothing has boxed so far.
    let is_directive = |name: &str| ["acc.", "omp.", "cuf."].iter().any(|dialect| name.starts_with(dialect));
    let has_directives =
        root.attrs().any(|(name, _)| is_directive(name)) || root.walk().any(|op| is_directive(op.name()));
    let mut records =
        Records { cx: root.cx(), types: HashSet::default(), attrs: HashSet::default(), found: Vec::new() };
    for op in root.walk().filter(|&op| has_directives || !needs_no_descriptor(op)) {
        op.operands().iter().chain(op.results()).for_each(|&value| records.add_type(op.ty(value)));
        op.attrs().map(|(_, value)| value).chain(op.properties()).for_each(|value| records.add_attr(value));
    }
    records.found
}

fn needs_no_descriptor(op: Op<'_>) -> bool {
    let only_names_memory = is_any!(op, fir::Declare | hlfir::Declare | hlfir::Designate);
    if only_names_memory {
        return op.results().iter().all(|&result| !fir::is_box(op.cx(), op.ty(result)));
    }
    let defines_symbol = is_any!(op, func::Func | fir::Global | fir::TypeInfo);
    let uses_memory = is_any!(op, fir::AddressOf | fir::Alloca | fir::CoordinateOf | fir::MemCopy);
    let makes_constant = is_any!(op, fir::Undefined | fir::ZeroBits | fir::InsertValue | fir::MemberIndex);
    let passes_on = is_any!(op, fir::Load | fir::Store | fir::Call | fir::HasValue);
    defines_symbol || uses_memory || makes_constant || passes_on
}

/// The records that types and attributes mention. It does not look inside a record, since a descriptor refers to those
/// of its components by name.
struct Records<'a> {
    cx: &'a Context,
    types: HashSet<Type>,
    attrs: HashSet<Attr>,
    found: Vec<&'a Record>,
}

impl Records<'_> {
    fn add_type(&mut self, ty: Type) {
        let (cx, mut pending) = (self.cx, Vec::new());
        let mut next = Some(ty);
        while let Some(ty) = next {
            if self.types.insert(ty) {
                match (cx.type_data(ty), FirType::of(cx, ty)) {
                    (TypeData::Tuple(members), _) => pending.extend(members),
                    (TypeData::Function { inputs, results }, _) => pending.extend(inputs.iter().chain(results)),
                    (_, Some(FirType::Record(record))) => self.found.push(record),
                    (_, Some(FirType::TypeDesc(of))) => pending.push(*of),
                    (_, Some(_)) => pending.push(fir::scalar_type(cx, ty)),
                    (_, None) => pending.extend(cx.type_as::<hlfir::ExprType>(ty).map(|expr| expr.element)),
                }
            }
            next = pending.pop();
        }
    }

    fn add_attr(&mut self, attr: Attr) {
        let (cx, mut pending) = (self.cx, Vec::new());
        let mut next = Some(attr);
        while let Some(attr) = next {
            match (cx.attr_data(attr), cx.attr_as(attr)) {
                (&AttrData::Type(ty), _) | (_, Some(&(CaseTag::TypeIs(ty) | CaseTag::ClassIs(ty)))) => {
                    self.add_type(ty)
                }
                (AttrData::Array(items), _) if self.attrs.insert(attr) => pending.extend(items),
                (AttrData::Dictionary(entries), _) if self.attrs.insert(attr) => {
                    pending.extend(entries.iter().map(|entry| entry.1))
                }
                _ => {}
            }
            next = pending.pop();
        }
    }
}

fn savings(dropped: &Module, copies: usize) -> String {
    let (globals, ops) = (dropped.units().len(), dropped.units().iter().map(|unit| unit.op_count()).sum::<usize>());
    let bytes = text_size(dropped).saturating_sub(text_size(&Module::new(dropped.cx())));
    format!(
        "dropped {globals} of the {copies} globals that describe other files' types: {ops} ops, {bytes} bytes of text"
    )
}

/// The size of the custom form, or of as much of it as can be written.
fn text_size(module: &Module) -> usize {
    struct Counter(usize);
    impl io::Write for Counter {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0 += bytes.len();
            Ok(bytes.len())
        }
        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let mut counter = Counter(0);
    _ = module.write(&WriteOptions::default(), &mut counter);
    counter.0
}
