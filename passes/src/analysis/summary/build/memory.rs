//! Ops that read, write, allocate and free.

use accolade_dialects::{acc, fir, hlfir, llvm};
use accolade_ir_core::schema::AddressOf;
use accolade_ir_core::{Op, Type, ValueId};

use super::Summarizer;
use super::exprs::is_procedure;
use crate::analysis::accesses::{Access, accesses};
use crate::analysis::dependence::Accumulation;
use crate::analysis::summary::{Allocation, Effect, Expr, ExprId, Home, Link, PathId, Pointee, Written};

/// As in a `reduction` clause of Fortran.
fn spelling(operator: acc::ReductionOperator) -> &'static str {
    use acc::ReductionOperator::*;
    match operator {
        Mul => "*",
        Max => "max",
        Min => "min",
        Iand => "iand",
        Ior => "ior",
        Xor => "ieor",
        Eqv => ".eqv.",
        Neqv => ".neqv.",
        Land => ".and.",
        Lor => ".or.",
        _ => "+",
    }
}

impl<'a> Summarizer<'a> {
    pub(super) fn memory(&mut self, op: Op<'a>) -> bool {
        if let Some(load) = op.cast::<fir::Load>() {
            if !self.is_memory(op.ty(op.result())) {
                self.read(op, load.address());
            }
        } else if let Some(store) = op.cast::<fir::Store>() {
            self.store(op, store.value(), store.address());
        } else if let Some(assign) = op.cast::<hlfir::Assign>() {
            self.assign(assign);
        } else if let Some(associate) = op.cast::<hlfir::Associate>() {
            if fir::is_trivial(self.cx, op.ty(associate.source())) || self.is_string(op.ty(associate.source())) {
                self.store(op, associate.source(), associate.variable());
            }
        } else if let Some(free) = op.cast::<fir::FreeMem>() {
            let loaded = self.origin(free.address()).and_then(Op::cast::<fir::BoxAddr>);
            if let Some(load) = loaded.and_then(|it| self.origin(it.descriptor())?.cast::<fir::Load>()) {
                self.free(op, load.address());
            }
        } else if let Some(save) = op.cast::<fir::SaveResult>() {
            if let Some(path) = self.path(save.address()) {
                self.write_path(op, path, Written::Records);
            }
        } else if let Some(copy) = op.cast::<fir::MemCopy>() {
            self.copy(op, copy.source(), copy.destination());
        } else if op.is::<llvm::StackSave>() {
            let end = self.unit.users(op.result()).next();
            self.blocks.extend(end.map(|end| (op, end)));
        } else if op.is::<llvm::StackRestore>() {
            self.end_block(op);
        } else {
            return false;
        }
        true
    }

    fn copy(&mut self, op: Op<'a>, source: ValueId, destination: ValueId) {
        let symbol = self.origin(source).and_then(|op| Some((op.interface::<AddressOf>()?.symbol)(op)));
        match symbol.filter(|symbol| fir::mangle::is_default_initializer(symbol)).zip(self.path(destination)) {
            Some((symbol, path)) => self.emit(Effect::Initialize { path, like: symbol.to_owned() }),
            None => {
                self.read(op, source);
                self.write(op, destination);
            }
        }
    }

    /// Ends the lives of the variables that a `block` construct declares.
    fn end_block(&mut self, end: Op<'a>) {
        let Some((start, _)) = self.blocks.pop_if(|(_, last)| *last == end) else { return };
        let ops = std::iter::successors(Some(start), |op| op.next()).take_while(|&op| op != end);
        for alloca in ops.filter_map(Op::cast::<fir::Alloca>).filter(|alloca| alloca.uniq_name().is_some()) {
            if let Some(&Some(variable)) = self.paths.get(alloca.result()) {
                let spot = self.spot(end);
                self.emit(Effect::EndOfScope { variable, spot });
            }
        }
    }

    /// An op that has no rule of its own.
    pub(super) fn other(&mut self, op: Op<'a>) {
        if op.is_unknown() {
            return self.call_unknown(op);
        }
        // A directive stands for its clauses, and a callee for what is done to a packed argument.
        if op.is::<acc::DataEntry>() || acc::DataExit::of(op).is_some() || op.is::<hlfir::CopyIn>() {
            return;
        }
        for (access, value) in accesses(op) {
            match access {
                Access::Read => self.read(op, value),
                Access::Assign | Access::Write => self.write(op, value),
                Access::Refer | Access::Lend => {}
            }
        }
    }

    pub(super) fn read(&mut self, op: Op<'a>, value: ValueId) {
        let Some(path) = self.is_memory(self.unit.ty(value)).then(|| self.data_path(value)).flatten() else { return };
        if self.as_variable(path).is_none_or(|variable| !self.procedure.variable(variable).name.is_empty()) {
            let spot = self.spot(op);
            self.emit(Effect::Read { path, spot });
            let sum = op.cast().filter(|_| op.ancestors().any(Op::is::<acc::Loop>)).and_then(Accumulation::starting_at);
            self.procedure.accumulations.extend(sum.map(|sum| (spot, spelling(sum.operator))));
        }
    }

    /// Writes something unknown to the data of `value`.
    pub(super) fn write(&mut self, op: Op<'a>, value: ValueId) {
        let element = fir::scalar_type(self.cx, self.original_type(value));
        let has_descriptors = fir::stores_any(self.cx, element, |ty| fir::is_box(self.cx, ty));
        if let Some(path) = self.data_path(value) {
            self.write_path(op, path, if has_descriptors { Written::Records } else { Written::Data });
        }
    }

    pub(super) fn write_path(&mut self, op: Op<'a>, path: PathId, value: Written) {
        let spot = self.spot(op);
        self.emit(Effect::Write { path, value, spot });
    }

    pub(super) fn clobber(&mut self, value: ValueId) {
        if let Some(path) = self.is_memory(self.unit.ty(value)).then(|| self.data_path(value)).flatten() {
            self.emit(Effect::Clobber(path));
        }
    }

    fn store(&mut self, op: Op<'a>, value: ValueId, address: ValueId) {
        let ty = op.ty(value);
        if self.is_string(ty) && !op.is::<fir::Store>() && self.rank(op.ty(address)) == 0 {
            if let Some(path) = self.data_path(address) {
                let value = Written::Scalar(self.string(value));
                self.write_path(op, path, value);
            }
        } else if self.is_memory(ty) && !op.is::<fir::Store>() {
            self.write(op, address);
        } else if self.is_memory(ty) {
            self.store_descriptor(op, value, address);
        } else if self.rank(op.ty(address)) > 0
            && let Some(expr) = fir::is_trivial(self.cx, ty).then(|| self.expr(value))
            && let Expr::Constant(constant) = self.procedure.expr(expr)
            && let Some(path) = self.data_path(address)
        {
            self.write_path(op, path, Written::Uniform(constant));
        } else if !(fir::is_trivial(self.cx, ty) || is_procedure(self.cx, ty)) || self.rank(op.ty(address)) > 0 {
            self.write(op, address);
        } else if let Some(path) = self.data_path(address) {
            let value = Written::Scalar(self.expr(value));
            self.write_path(op, path, value);
        }
    }

    fn store_descriptor(&mut self, op: Op<'a>, value: ValueId, address: ValueId) {
        let Some(descriptor) = self.path(address) else { return };
        let (ty, embox) = (op.ty(value), self.origin(value).and_then(Op::cast::<fir::Embox>));
        let source = self.origin(embox.map_or(value, |embox| embox.address()));
        let (link, rank) = (self.link(ty), self.rank(ty));
        let lower_bounds: Box<[_]> = (0..rank).map(|dimension| self.lower_bound(value, dimension)).collect();
        let target = match source {
            Some(source) if source.is::<fir::AllocMem>() => {
                let shape = embox.and_then(|embox| embox.shape());
                let extent = |this: &mut Self, dimension| {
                    this.known_extent(ty, shape, dimension).unwrap_or_else(|| this.add_expr(Expr::Unknown))
                };
                let bounds = lower_bounds
                    .iter()
                    .enumerate()
                    .map(|(dimension, &lower)| (lower, extent(self, dimension)))
                    .collect();
                return self.allocate(op, descriptor, link, bounds, None);
            }
            // An allocatable starts and ends this way, and the checker knows both without being told.
            Some(source) if source.is::<fir::ZeroBits>() && link == Link::Allocatable => return,
            Some(source) if source.is::<fir::ZeroBits>() || source.is::<fir::Absent>() => Pointee::Nothing,
            _ => self.typed_path(value).map_or(Pointee::Unknown, Pointee::Path),
        };
        self.emit(Effect::Point { descriptor, target, lower_bounds });
    }

    pub(super) fn allocate(
        &mut self,
        op: Op<'a>,
        descriptor: PathId,
        link: Link,
        bounds: Box<[(ExprId, ExprId)]>,
        record: Option<ExprId>,
    ) {
        let is_declared = acc::DeclareAction::of(op).is_some_and(|action| action.post_alloc.is_some());
        let (is_assignment, spot) = (op.is::<hlfir::Assign>(), self.spot(op));
        self.emit(Effect::Allocate(Allocation { descriptor, link, bounds, record, is_declared, is_assignment, spot }));
    }

    pub(super) fn free(&mut self, op: Op<'a>, address: ValueId) {
        let Some(descriptor) = self.path(address) else { return };
        // flang places the deallocations that end a scope at its first line, as it does those of `intent(out)`.
        let is_local = self.as_variable(descriptor).is_some_and(|it| self.procedure.variable(it).home == Home::Local);
        let scopes = self.blocks.last().copied().into_iter().chain([(self.function, self.end)]);
        let end = scopes.filter(|_| is_local).find(|(start, _)| start.place() == op.place()).map(|(_, end)| end);
        let spot = self.spot(end.unwrap_or(op));
        self.emit(Effect::Free { descriptor, is_scope_end: end.is_some(), spot });
    }

    fn assign(&mut self, assign: hlfir::Assign<'a>) {
        let (op, rhs, lhs) = (*assign, assign.rhs(), assign.lhs());
        self.read(op, rhs);
        if assign.realloc()
            && let Some(descriptor) = self.path(lhs)
            && let Some(bounds) = self.assigned_bounds(rhs, op.ty(lhs))
        {
            let record = fir::is_polymorphic(self.cx, op.ty(lhs)).then(|| self.dynamic_type(rhs));
            self.allocate(op, descriptor, Link::Allocatable, bounds, record);
        }
        self.store(op, rhs, lhs);
    }

    /// The bounds that assigning `rhs` gives an allocatable of type `ty`, unless it only spreads a scalar.
    fn assigned_bounds(&mut self, rhs: ValueId, ty: Type) -> Option<Box<[(ExprId, ExprId)]>> {
        let (rank, rhs_type) = (self.rank(ty), self.unit.ty(rhs));
        let is_variable = self.is_memory(rhs_type);
        if rank > 0 && (fir::is_trivial(self.cx, rhs_type) || is_variable && self.rank(rhs_type) == 0) {
            return None;
        }
        let shape = self.origin(rhs).and_then(Op::cast::<hlfir::Elemental>).map(|elemental| elemental.shape());
        let bounds = (0..rank).map(|dimension| {
            let lower = if is_variable { self.lower_bound(rhs, dimension) } else { self.add_expr(Expr::Constant(1)) };
            let extent = self.known_extent(rhs_type, shape, dimension).unwrap_or_else(|| {
                let extent = self.path(rhs).map_or(Expr::Unknown, |path| Expr::Extent(path, dimension));
                self.add_expr(extent)
            });
            (lower, extent)
        });
        Some(bounds.collect())
    }
}
