//! Calls: of the program's procedures, of the OpenACC runtime API, and of flang's runtime library.

use accolade_dialects::{fir, hlfir};
use accolade_ir_core::schema::Call as CallInterface;
use accolade_ir_core::{Op, Type, ValueId};

use super::{Summarizer, source_name};
use crate::check::summary::{
    Action, Argument, Call, Callee, Clause, Directive, Effect, Event, Expr, ExprId, Fill, Home, Operator, Path, PathId,
    Queue, Subscript, Waits, Written,
};

/// The data routines of the API, by the names that the `openacc` module gives them. Longer names come first.
const DATA_ROUTINES: [(&str, &str, Action); 11] = [
    ("copyin", "acc_copyin", Action::Enter { fill: Fill::Copy, is_structured: false }),
    ("create", "acc_create", Action::Enter { fill: Fill::Nothing, is_structured: false }),
    ("copyout_finalize", "acc_copyout_finalize", Action::Exit { copies_out: true, finalize: true }),
    ("copyout", "acc_copyout", Action::Exit { copies_out: true, finalize: false }),
    ("delete_finalize", "acc_delete_finalize", Action::Exit { copies_out: false, finalize: true }),
    ("delete", "acc_delete", Action::Exit { copies_out: false, finalize: false }),
    ("update_device", "acc_update_device", Action::Update { to_host: false, if_present: false }),
    ("update_self", "acc_update_self", Action::Update { to_host: true, if_present: false }),
    ("attach", "acc_attach", Action::Attach { is_structured: false }),
    ("detach_finalize", "acc_detach_finalize", Action::Detach),
    ("detach", "acc_detach", Action::Detach),
];

/// Routines of flang's library that read all the data that they are given, by the start of their names.
const READERS: [&str; 21] = [
    "ioOutput",
    "All",
    "Any",
    "Count",
    "Sum",
    "Product",
    "Maxval",
    "Minval",
    "Maxloc",
    "Minloc",
    "Norm2",
    "Findloc",
    "Parity",
    "IAll",
    "IAny",
    "IParity",
    "Pack",
    "Unpack",
    "Spread",
    "DotProduct",
    "Transfer",
];
/// Those that overwrite it.
const WRITERS: [&str; 2] = ["ioInput", "RandomNumber"];
/// Those that look at descriptors at most.
const INQUIRIES: [&str; 11] = [
    "Size",
    "Lbound",
    "Ubound",
    "Shape",
    "IsContiguous",
    "PointerIs",
    "Initialize",
    "Allocatable",
    "PointerApplyMold",
    "PointerSet",
    "ClassIs",
];

impl<'a> Summarizer<'a> {
    pub(super) fn call(&mut self, op: Op<'a>) -> bool {
        if let Some(dispatch) = op.cast::<fir::Dispatch>() {
            self.call_procedure(op, Callee::Binding(dispatch.method().to_owned()), dispatch.arguments());
            return true;
        }
        let Some(call) = op.interface::<CallInterface>() else { return false };
        let arguments = (call.arguments)(op);
        match (call.callee)(op) {
            Some(symbol) => match symbol.strip_prefix("_FortranA") {
                Some(routine) => self.call_fortran_library(op, routine, arguments),
                None if self.call_api(op, source_name(symbol), arguments).is_some() => {}
                None => self.call_procedure(op, Callee::Symbol(symbol.to_owned()), arguments),
            },
            None => self.call_unknown(op),
        }
        true
    }

    pub(super) fn call_unknown(&mut self, op: Op<'a>) {
        self.call_procedure(op, Callee::Indirect, op.operands());
    }

    pub(super) fn escape(&mut self, _: Op<'a>, value: ValueId) {
        if let Some(path) = self.is_memory(self.unit.ty(value)).then(|| self.path(value)).flatten() {
            self.emit(Effect::Escape(path));
        }
    }

    fn call_procedure(&mut self, op: Op<'a>, callee: Callee, arguments: &[ValueId]) {
        let arguments = arguments.iter().map(|&value| self.argument(value)).collect();
        let result = match *op.results() {
            [result] if fir::is_trivial(self.cx, op.ty(result)) => Some(self.hold(result)),
            _ => None,
        };
        let spot = self.spot(op);
        self.events.push(Event::Call(Call { callee, arguments, result, spot }));
    }

    fn argument(&mut self, value: ValueId) -> Argument {
        if self.origin(value).is_some_and(|op| op.is::<fir::Absent>()) {
            Argument::Absent
        } else if self.is_memory(self.unit.ty(value)) {
            self.path(value)
                .map_or(Argument::Unknown, if self.is_packed(value) { Argument::Packed } else { Argument::Memory })
        } else {
            Argument::Value(self.expr(value))
        }
    }

    /// Whether `argument` is a temporary copy of a section with gaps, such as a row.
    fn is_packed(&self, argument: ValueId) -> bool {
        let address = self.origin(argument).and_then(Op::cast::<fir::BoxAddr>);
        let copy =
            self.origin(address.map_or(argument, |address| address.descriptor())).and_then(Op::cast::<hlfir::CopyIn>);
        copy.and_then(|copy| self.origin(copy.var())?.cast::<hlfir::Designate>()).is_some_and(|section| {
            match (section.is_triplet(), section.indices()) {
                ([0, ..], _) => true,
                (_, &[_, _, step, ..]) => self.constant(step).is_some_and(|step| step != 1),
                _ => false,
            }
        })
    }

    /// An integer argument, passed by value or by address.
    fn integer_argument(&mut self, value: ValueId) -> ExprId {
        match self.argument(value) {
            Argument::Value(value) => value,
            Argument::Memory(path) => self.add_expr(Expr::Load(path)),
            Argument::Packed(_) | Argument::Absent | Argument::Unknown => self.add_expr(Expr::Unknown),
        }
    }

    /// Returns `None` if `name` is no routine of the API.
    fn call_api(&mut self, op: Op<'a>, name: &str, arguments: &[ValueId]) -> Option<()> {
        let routine = name.strip_prefix("accolade_").or_else(|| name.strip_prefix("acc_"))?;
        if let Some(&(_, keyword, action)) = DATA_ROUTINES.iter().find(|(stem, ..)| {
            let suffix = routine.strip_prefix(stem).map(|suffix| suffix.trim_end_matches(['4', '8']));
            matches!(suffix, Some("" | "_async"))
        }) {
            return self.call_data_routine(op, keyword, action, routine.contains("_async"), arguments);
        }
        let mut integer = |index: usize| Some(self.integer_argument(*arguments.get(index)?));
        let (waits, queue) = match routine.trim_end_matches("_device") {
            "wait" | "async_wait" | "async_test" => (Waits::Queues([integer(0)?].into()), Queue::Synchronous),
            "wait_async" | "wait_device_async" => (Waits::Queues([integer(0)?].into()), Queue::Numbered(integer(1)?)),
            "wait_all" | "async_wait_all" | "async_test_all" | "wait_any" => (Waits::All, Queue::Synchronous),
            "wait_all_async" | "wait_all_device_async" => (Waits::All, Queue::Numbered(integer(0)?)),
            _ => return self.call_other_api(op, routine, arguments),
        };
        self.events.push(Event::Directive(Directive { waits, queue, clauses: Vec::new() }));
        Some(())
    }

    fn call_other_api(&mut self, op: Op<'a>, routine: &str, arguments: &[ValueId]) -> Option<()> {
        match routine.trim_end_matches(['4', '8']) {
            "is_present" => {
                let is_mapped = self.api_data(arguments).map_or(Expr::Unknown, Expr::IsMapped);
                let (is_mapped, result) = (self.add_expr(is_mapped), self.hold(*op.results().first()?));
                self.write_path(op, result, Written::Scalar(is_mapped));
            }
            "set_default_async" => {
                let queue = self.integer_argument(*arguments.first()?);
                self.emit(Effect::SetDefaultQueue(queue));
            }
            "set_device_num" | "set_device_type" | "shutdown" | "shutdown_device" => self.emit(Effect::SwitchDevice),
            // The rest take no data, or work on it through addresses: they are calls of a library.
            _ => return None,
        }
        Some(())
    }

    fn call_data_routine(
        &mut self,
        op: Op<'a>,
        keyword: &'static str,
        action: Action,
        is_async: bool,
        arguments: &[ValueId],
    ) -> Option<()> {
        let (arguments, queue) = match arguments.split_last()? {
            (&queue, rest) if is_async => (rest, Queue::Numbered(self.integer_argument(queue))),
            _ => (arguments, Queue::Synchronous),
        };
        let data = *arguments.first()?;
        let Some(path) = self.api_data(arguments) else {
            self.escape(op, data);
            return Some(());
        };
        let (text, element_bytes) = (self.procedure.spell(path), self.element_bytes(self.actual_type(data)));
        let clause =
            Clause { action, path: Some(path), keyword, text, implicit: None, element_bytes, spot: self.spot(op) };
        self.events.push(Event::Directive(Directive { waits: Waits::None, queue, clauses: vec![clause] }));
        Some(())
    }

    /// The type of what is passed to an unlimited polymorphic dummy argument.
    fn actual_type(&self, argument: ValueId) -> Type {
        let boxing = self.origin(argument).filter(|op| op.is::<fir::Rebox>() || op.is::<fir::Embox>());
        self.original_type(boxing.map_or(argument, |op| op.operands()[0]))
    }

    /// The memory that a variable, and perhaps a length in bytes, stand for.
    fn api_data(&mut self, arguments: &[ValueId]) -> Option<PathId> {
        let (base, ty) = (self.data_path(*arguments.first()?)?, self.actual_type(arguments[0]));
        let Some(&bytes) = arguments.get(1) else { return Some(base) };
        let size = self.element_bytes(ty).filter(|_| self.rank(ty) == 1)?;
        let (bytes, size) = (self.integer_argument(bytes), self.add_expr(Expr::Constant(size.try_into().ok()?)));
        let (first, count) = (self.add_expr(Expr::Constant(0)), self.binary(Operator::Divide, bytes, size));
        let subscripts = [Subscript::Range(first, self.plus(count, -1))].into();
        Some(self.add_path(Path::Elements { base, subscripts }))
    }

    fn call_fortran_library(&mut self, op: Op<'a>, routine: &str, arguments: &[ValueId]) {
        let is_in = |names: &[&str]| names.iter().any(|name| routine.starts_with(name));
        let action = routine.strip_prefix("Allocatable").or_else(|| routine.strip_prefix("Pointer"));
        match (action.unwrap_or(routine), arguments) {
            ("SetBounds", &[descriptor, _, lower, upper]) => {
                let (lower, upper) = (self.expr(lower), self.expr(upper));
                let span = self.binary(Operator::Subtract, upper, lower);
                let bounds = (lower, self.plus(span, 1));
                self.pending_bounds.entry(self.unconverted(descriptor)).or_default().push(bounds);
            }
            ("Allocate", &[descriptor, ..]) => self.allocate_by_library(op, descriptor),
            ("AllocateSource", &[descriptor, source, ..]) => {
                self.read(op, source);
                self.allocate_by_library(op, descriptor);
                self.write(op, descriptor);
            }
            ("Deallocate" | "DeallocatePolymorphic", &[descriptor, ..]) => {
                self.succeed(op);
                self.finalize(op, descriptor);
                self.free(op, descriptor);
            }
            ("Destroy", &[variable]) => self.destroy(op, variable),
            ("MoveAlloc", &[to, from, ..]) => {
                self.succeed(op);
                if let (Some(from), Some(to)) = (self.path(from), self.path(to)) {
                    let spot = self.spot(op);
                    self.emit(Effect::MoveAllocation { from, to, spot });
                }
            }
            _ if is_in(&INQUIRIES) => {}
            _ => {
                for &argument in arguments {
                    if fir::is_box_address(self.cx, self.original_type(argument)) {
                        self.escape(op, argument);
                    } else if is_in(&READERS) {
                        self.read(op, argument);
                    } else if is_in(&WRITERS) && self.is_memory(op.ty(argument)) {
                        self.write(op, argument);
                    } else {
                        self.clobber(argument);
                    }
                }
            }
        }
    }

    /// Takes the status that `op` returns to be success.
    fn succeed(&mut self, op: Op<'a>) {
        let success = self.add_expr(Expr::Constant(0));
        self.exprs.extend(op.results().first().map(|&status| (status, success)));
    }

    fn allocate_by_library(&mut self, op: Op<'a>, address: ValueId) {
        self.succeed(op);
        let held = fir::unwrap_ref(self.cx, self.original_type(address));
        let mut bounds = self.pending_bounds.remove(&self.unconverted(address)).unwrap_or_default();
        let unknown = self.add_expr(Expr::Unknown);
        bounds.resize(self.rank(held), (unknown, unknown));
        if let Some(descriptor) = self.path(address) {
            self.allocate(op, descriptor, self.link(held), bounds.into(), false);
        }
    }

    fn destroy(&mut self, op: Op<'a>, variable: ValueId) {
        self.finalize(op, variable);
        // The components of a local are freed with it. Those of an `intent(out)` argument are freed here.
        let home =
            self.path(variable).and_then(|path| self.as_variable(path)).map(|it| &self.procedure.variable(it).home);
        if home != Some(&Home::Local) {
            self.write(op, variable);
        }
    }

    fn finalize(&mut self, op: Op<'a>, variable: ValueId) {
        let (cx, ty) = (self.cx, self.original_type(variable));
        let (mut types, mut pending) = (Vec::<String>::new(), vec![ty]);
        while let Some(ty) = pending.pop() {
            let Some(record) = fir::as_record(cx, fir::scalar_type(cx, ty)) else { continue };
            if !types.iter().any(|name| name == record.name()) {
                types.push(record.name().to_owned());
                pending.extend(record.components().iter().map(|it| it.ty).filter(|&ty| !fir::is_pointer(cx, ty)));
            }
        }
        if let Some(path) = self.data_path(variable).filter(|_| !types.is_empty()) {
            let callee =
                Callee::Final { types: types.into(), rank: self.rank(ty), is_polymorphic: fir::is_polymorphic(cx, ty) };
            let spot = self.spot(op);
            self.events.push(Event::Call(Call {
                callee,
                arguments: [Argument::Memory(path)].into(),
                result: None,
                spot,
            }));
        }
    }
}
