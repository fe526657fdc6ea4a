//! Calls of flang's runtime library: allocation, finalisation, input and output, and array intrinsics.

use accolade_dialects::fir;
use accolade_dialects::fir::library::{ArgumentUse, Routine};
use accolade_ir_core::{Op, ValueId};

use super::Summarizer;
use super::types::key_of;
use crate::analysis::accesses::{Access, accesses};
use crate::analysis::summary::{
    Argument, Call, Callee, Effect, Event, Expr, ExprId, Home, Key, Operator, Pointee, Written,
};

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
            ("InitDerived" | "InitDerivedForAllocate" | "NullifyDerived", &[descriptor, record, ..]) => {
                let record = self.origin(record).and_then(|op| key_of(self.cx, op.cast::<fir::TypeDesc>()?.in_type()));
                let record = self.add_expr(record.map_or(Expr::Unknown, |record| Expr::Constant(record.0)));
                self.pending_types.insert(self.unconverted(descriptor), record);
                if name.starts_with("Pointer") {
                    self.point(descriptor, Pointee::Nothing, Box::default());
                }
            }
            ("ApplyMold", &[descriptor, mold, ..]) => {
                let record = self.dynamic_type(mold);
                self.pending_types.insert(self.unconverted(descriptor), record);
            }
            ("Associate", &[descriptor, target]) => {
                let pointee = self.typed_target(target).map_or(Pointee::Unknown, Pointee::Path);
                let rank = self.rank(self.original_type(target));
                let lower_bounds = (0..rank).map(|dimension| self.lower_bound(target, dimension)).collect();
                self.point(descriptor, pointee, lower_bounds);
            }
            ("IsAssociatedWith", &[pointer, target]) => {
                let paths = self.data_path(pointer).zip(self.data_path(target));
                let test =
                    self.add_expr(paths.map_or(Expr::Unknown, |(pointer, target)| Expr::IsAssociated(pointer, target)));
                self.exprs.extend(op.results().first().map(|&result| (result, test)));
            }
            ("ArgumentCount", _) => {
                let count = self.add_expr(Expr::ArgumentCount);
                self.exprs.extend(op.results().first().map(|&result| (result, count)));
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
            ("ioInputNamelist", &[_, group]) => self.read_namelist(group),
            // A variable starts this way, and the checker knows that without being told.
            _ if routine.argument_use(0) == ArgumentUse::SetsUp => {}
            _ => {
                for (access, argument) in accesses(op) {
                    match access {
                        Access::Refer => {}
                        Access::Read => self.read(op, argument),
                        Access::Write if routine.is_io() => {
                            self.data_path(argument).into_iter().for_each(|it| self.write_path(op, it, Written::Input))
                        }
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

    fn point(&mut self, address: ValueId, target: Pointee, lower_bounds: Box<[ExprId]>) {
        if let Some(descriptor) = self.path(address) {
            self.emit(Effect::Point { descriptor, target, lower_bounds });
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
            let record = self.pending_types.remove(self.unconverted(address));
            self.allocate(op, descriptor, self.link(held), bounds.into(), record);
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
        let (mut types, mut pending) = (Vec::new(), vec![ty]);
        while let Some(ty) = pending.pop() {
            let Some(record) = fir::as_record(cx, fir::scalar_type(cx, ty)) else { continue };
            if !types.contains(&Key::of(record.name())) {
                types.push(Key::of(record.name()));
                pending.extend(record.components().iter().map(|it| it.ty).filter(|&ty| !fir::is_pointer(cx, ty)));
            }
        }
        if let Some(path) = self.data_path(variable).filter(|_| !types.is_empty()) {
            let callee =
                Callee::Final { types: types.into(), rank: self.rank(ty), is_polymorphic: fir::is_polymorphic(cx, ty) };
            let (arguments, spot) = ([Argument::Memory(path)].into(), self.spot(op));
            self.events.push(Event::Call(Call {
                callee,
                arguments,
                intents: Box::default(),
                has_only_scalars: false,
                result: None,
                spot,
            }));
        }
    }
}
