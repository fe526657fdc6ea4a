//! Calls of procedures. Those of the OpenACC API are left to `api`, and those of flang's own library to `library`.

use accolade_dialects::fir::library::Routine;
use accolade_dialects::{fir, hlfir};
use accolade_ir_core::schema::Call as CallInterface;
use accolade_ir_core::{Op, ValueId};

use super::types::key_of;
use super::{Summarizer, source_name};
use crate::analysis::accesses::is_copy_of_constant;
use crate::analysis::intents;
use crate::analysis::summary::{Argument, Call, Callee, Effect, Event, Expr, Key};

fn is_constant(place: &fir::Place<'_>) -> bool {
    place.origin().and_then(Op::cast).is_some_and(is_copy_of_constant)
        || place.global().is_some_and(|global| fir::mangle::is_generated(global.symbol()))
}

impl<'a> Summarizer<'a> {
    pub(super) fn call(&mut self, op: Op<'a>) -> bool {
        if let Some(dispatch) = op.cast::<fir::Dispatch>() {
            let (name, dynamic) = (dispatch.method().to_owned(), self.dynamic_type(dispatch.object()));
            let declared = key_of(self.cx, op.ty(dispatch.object())).unwrap_or(Key(0));
            self.call_procedure(op, Callee::Binding { name, declared, dynamic }, dispatch.arguments());
            return true;
        }
        let Some(call) = op.interface::<CallInterface>() else { return false };
        let arguments = (call.arguments)(op);
        match (call.callee)(op) {
            Some(symbol) => match Routine::of(symbol) {
                Some(routine) => self.call_fortran_library(op, routine, arguments),
                None if self.call_api(op, source_name(symbol), arguments).is_some() => {}
                None => self.call_procedure(op, Callee::Symbol(symbol.to_owned()), arguments),
            },
            None => match op.operands().first() {
                Some(&procedure) => {
                    let procedure = self.expr(procedure);
                    self.call_procedure(op, Callee::Indirect(procedure), arguments);
                }
                None => self.call_unknown(op),
            },
        }
        true
    }

    pub(super) fn call_unknown(&mut self, op: Op<'a>) {
        let unknown = self.add_expr(Expr::Unknown);
        self.call_procedure(op, Callee::Indirect(unknown), op.operands());
    }

    pub(super) fn escape(&mut self, _: Op<'a>, value: ValueId) {
        if let Some(path) = self.is_memory(self.unit.ty(value)).then(|| self.path(value)).flatten() {
            self.emit(Effect::Escape(path));
        }
    }

    fn call_procedure(&mut self, op: Op<'a>, callee: Callee, arguments: &[ValueId]) {
        let intents = match &callee {
            Callee::Symbol(symbol) => intents::of_call(op, symbol, self.symbols.get(symbol), arguments).into(),
            _ => Box::default(),
        };
        let is_scalar = |&value: &ValueId| {
            let ty = self.original_type(value);
            let is_element =
                self.origin(value).and_then(Op::cast).is_some_and(|it: hlfir::Designate<'_>| !it.indices().is_empty());
            self.rank(ty) == 0 && key_of(self.cx, ty).is_none() && !is_element
        };
        let has_only_scalars = arguments.len() + op.results().len() > 0 && arguments.iter().all(is_scalar);
        let arguments = arguments.iter().map(|&value| self.argument(value)).collect();
        let result = match *op.results() {
            [result] if fir::is_trivial(self.cx, op.ty(result)) => Some(self.hold(result)),
            _ => None,
        };
        let spot = self.spot(op);
        self.events.push(Event::Call(Call { callee, arguments, intents, has_only_scalars, result, spot }));
    }

    pub(super) fn argument(&mut self, value: ValueId) -> Argument {
        if self.origin(value).is_some_and(|op| op.is::<fir::Absent>()) {
            Argument::Absent
        } else if is_constant(&fir::Place::of(self.unit, value)) {
            Argument::Constant(self.is_string(self.unit.ty(value)).then(|| self.string(value)))
        } else if self.is_memory(self.unit.ty(value)) {
            let on_host = if self.is_packed(value) { Argument::Packed } else { Argument::Memory };
            let argument = self.typed_path(value).map(on_host);
            argument.or_else(|| self.device_path(value).map(Argument::Device)).unwrap_or(Argument::Unknown)
        } else {
            Argument::Value(self.expr(value))
        }
    }

    /// Whether `argument` is a temporary copy of a section with gaps, such as a row.
    fn is_packed(&self, argument: ValueId) -> bool {
        let descriptor = self.origin(argument).and_then(Op::cast).map_or(argument, fir::BoxAddr::descriptor);
        let copy = self.origin(descriptor).and_then(Op::cast::<hlfir::CopyIn>);
        copy.and_then(|copy| self.origin(copy.var())?.cast::<hlfir::Designate>()).is_some_and(|section| {
            match (section.is_triplet(), section.indices()) {
                ([0, ..], _) => true,
                (_, &[_, _, step, ..]) => self.constant(step).is_some_and(|step| step != 1),
                _ => false,
            }
        })
    }
}
