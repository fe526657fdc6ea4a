//! Calls of flang's runtime library: allocation, finalisation, input and output, and array intrinsics.

use accolade_dialects::fir::library::{ArgumentUse, Routine};
use accolade_dialects::{fir, hlfir};
use accolade_ir_core::{Op, ValueId};

use super::Summarizer;
use crate::analysis::accesses::{Access, accesses};
use crate::analysis::summary::{Argument, Call, Callee, Effect, Event, Expr, Home, Operator};

impl<'a> Summarizer<'a> {
    pub(super) fn call_fortran_library(&mut self, op: Op<'a>, routine: Routine<'_>, arguments: &[ValueId]) {
        let name = routine.name();
        let action = name.strip_prefix("Allocatable").or_else(|| name.strip_prefix("Pointer"));
        match (action.unwrap_or(name), arguments) {
            ("SetBounds", &[descriptor, _, lower, upper]) => {
                let (lower, upper) = (self.expr(lower), self.expr(upper));
                let span = self.binary(Operator::Subtract, upper, lower);
                let bounds = (lower, self.plus(span, 1));
                self.pending_bounds.entry(self.unconverted(descriptor)).expect("it is live").or_default().push(bounds);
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
            ("ioInputNamelist", _) => self.read_namelist(),
            // A variable starts this way, and the checker knows that without being told.
            _ if routine.argument_use(0) == ArgumentUse::SetsUp => {}
            _ => {
                for (access, argument) in accesses(op) {
                    match access {
                        Access::Refer => {}
                        Access::Read => self.read(op, argument),
                        Access::Assign | Access::Write => self.write(op, argument),
                        Access::Lend if fir::is_box_address(self.cx, self.original_type(argument)) => {
                            self.escape(op, argument)
                        }
                        Access::Lend => self.clobber(argument),
                    }
                }
            }
        }
    }

    /// The members of a group may be listed in another unit. But flang declares them all at the start of the procedure
    /// that reads it, so any variable declared there may have a new value.
    fn read_namelist(&mut self) {
        let unit = self.unit;
        let ops = unit.entry_block(self.function.body()).into_iter().flat_map(|entry| unit.ops(entry));
        for declare in ops.filter_map(Op::cast::<hlfir::Declare>) {
            self.clobber(declare.variable());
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
        let mut bounds = self.pending_bounds.remove(self.unconverted(address)).unwrap_or_default();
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
            let (arguments, spot) = ([Argument::Memory(path)].into(), self.spot(op));
            self.events.push(Event::Call(Call { callee, arguments, result: None, spot }));
        }
    }
}
