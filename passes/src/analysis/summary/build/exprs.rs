//! The scalar values that conditions, bounds and queues depend on.

use std::hash::{DefaultHasher, Hash, Hasher};

use accolade_dialects::arith::{self, FloatPredicate, IntPredicate};
use accolade_dialects::fir::{self, FirType};
use accolade_dialects::hlfir;
use accolade_ir_core::{AttrData, Context, Op, Traits, Type, ValueId};

use super::Summarizer;
use crate::analysis::summary::{Expr, ExprId, Key, Operator, Path, PathId, Subscript};

/// Larger expressions are unknown, so that evaluating one takes constant time.
const LARGEST_EXPR: u32 = 96;

fn opaque(name: &str) -> Operator {
    let mut hasher = DefaultHasher::new();
    name.hash(&mut hasher);
    Operator::Opaque(hasher.finish())
}

/// An integer that compares as `value` does. Arithmetic on reals is opaque, so nothing else is asked of it.
fn real_key(value: f64) -> i64 {
    let magnitude = (value.abs().to_bits() >> 2) as i64;
    if value < 0.0 { -magnitude } else { magnitude }
}

pub(super) fn is_procedure(cx: &Context, ty: Type) -> bool {
    matches!(FirType::of(cx, ty), Some(FirType::BoxProc(_))) || cx.as_function_type(ty).is_some()
}

/// The number for the procedure that `op` takes the address of, which is zero for none.
pub(super) fn procedure_key(op: Op<'_>) -> Option<i64> {
    op.results().first().filter(|&&result| is_procedure(op.cx(), op.ty(result)))?;
    op.cast().map(|it: fir::AddressOf<'_>| Key::of(it.symbol()).0).or(op.is::<fir::ZeroBits>().then_some(0))
}

impl<'a> Summarizer<'a> {
    pub(super) fn add_expr(&mut self, expr: Expr) -> ExprId {
        let size_of = |expr: ExprId| self.expr_sizes[expr.0 as usize];
        let size = 1 + match expr {
            Expr::Unknown | Expr::Constant(_) | Expr::ArgumentCount => 0,
            Expr::Extends(record, _) => size_of(record),
            Expr::Binary(_, left, right) => size_of(left) + size_of(right),
            Expr::Select(condition, then, otherwise) => size_of(condition) + size_of(then) + size_of(otherwise),
            Expr::IsAssociated(pointer, target) => self.path_size(pointer) + self.path_size(target),
            Expr::LowerBound(path, _) => 2 * self.path_size(path),
            Expr::Load(path)
            | Expr::Extent(path, _)
            | Expr::Exists(path)
            | Expr::IsMapped(path)
            | Expr::TypeOf(path) => self.path_size(path),
        };
        let (expr, size) = if size > LARGEST_EXPR { (Expr::Unknown, 1) } else { (expr, size) };
        self.procedure.exprs.push(expr);
        self.expr_sizes.push(size);
        ExprId(self.expr_sizes.len() as u32 - 1)
    }

    fn path_size(&self, path: PathId) -> u32 {
        let size_of = |subscript: &Subscript| match *subscript {
            Subscript::At(index) => self.expr_sizes[index.0 as usize],
            Subscript::Range(first, last) => self.expr_sizes[first.0 as usize] + self.expr_sizes[last.0 as usize],
            Subscript::Scattered => 0,
        };
        let step_size = |step: &Path| match step {
            Path::Elements { subscripts, .. } => subscripts.iter().map(size_of).sum(),
            _ => 0,
        };
        self.procedure.ancestors(path).map(step_size).sum()
    }

    pub(super) fn constant(&self, value: ValueId) -> Option<i64> {
        arith::constant_int(self.unit, self.unconverted(value))
    }

    pub(super) fn binary(&mut self, operator: Operator, left: ExprId, right: ExprId) -> ExprId {
        self.add_expr(Expr::Binary(operator, left, right))
    }

    pub(super) fn plus(&mut self, expr: ExprId, amount: i64) -> ExprId {
        let amount = self.add_expr(Expr::Constant(amount));
        self.binary(Operator::Add, expr, amount)
    }

    pub(super) fn not(&mut self, condition: ExprId) -> ExprId {
        let zero = self.add_expr(Expr::Constant(0));
        self.binary(Operator::Equal, condition, zero)
    }

    pub(super) fn expr(&mut self, value: ValueId) -> ExprId {
        if let Some(&known) = self.exprs.get(value) {
            return known;
        }
        let expr = self.deeper(|this| this.find_expr(value)).unwrap_or_else(|| self.add_expr(Expr::Unknown));
        self.exprs.insert(value, expr);
        expr
    }

    /// Makes `value` stand for the contents of a new temporary.
    pub(super) fn hold(&mut self, value: ValueId) -> PathId {
        let temporary = self.temporary();
        let load = self.add_expr(Expr::Load(temporary));
        self.exprs.insert(value, load);
        temporary
    }

    pub(super) fn is_integral(&self, ty: Type) -> bool {
        fir::is_integer(self.cx, ty)
            || ty == Type::INDEX
            || matches!(FirType::of(self.cx, ty), Some(FirType::Logical { .. }))
    }

    fn find_expr(&mut self, value: ValueId) -> Option<ExprId> {
        let Some(op) = self.unit.defining_op(value) else {
            self.dummy_position(value)?;
            let path = self.path(value)?;
            return Some(self.add_expr(Expr::Load(path)));
        };
        if let Some(length) = self.trimmed_length(op) {
            return Some(length);
        }
        let expr = if let Some(procedure) = procedure_key(op) {
            Expr::Constant(procedure)
        } else if let Some(choice) = op.cast::<fir::If>() {
            let [then, otherwise] = fir::alternatives(op, value)?;
            Expr::Select(self.expr(choice.condition()), self.expr(then), self.expr(otherwise))
        } else if let Some(comparison) = op.cast::<hlfir::CompareChar>() {
            let (left, right) = (self.string(comparison.lhs()), self.string(comparison.rhs()));
            let is_equal = self.binary(Operator::Equal, left, right);
            return match comparison.predicate() {
                IntPredicate::Eq => Some(is_equal),
                IntPredicate::Ne => Some(self.not(is_equal)),
                _ => None,
            };
        } else if let Some(constant) = op.cast::<arith::Constant>() {
            match *self.cx.attr_data(constant.value()) {
                AttrData::Int { value, .. } => Expr::Constant(value.try_into().ok()?),
                AttrData::Float { bits, ty: Type::F32 } => Expr::Constant(real_key(f32::from_bits(bits as u32).into())),
                AttrData::Float { bits, ty: Type::F64 } => Expr::Constant(real_key(f64::from_bits(bits as u64))),
                _ => return None,
            }
        } else if let Some(load) = op.cast::<fir::Load>() {
            Expr::Load(self.path(load.address())?)
        } else if let Some(test) = op.cast::<fir::IsPresent>() {
            Expr::Exists(self.path(test.argument())?)
        } else if let Some(dims) = op.cast::<fir::BoxDims>() {
            let dimension = usize::try_from(self.constant(dims.dimension())?).ok()?;
            if value == dims.lower_bound() {
                return Some(self.lower_bound(dims.descriptor(), dimension));
            }
            Expr::Extent(self.path(dims.descriptor()).filter(|_| value == dims.extent())?, dimension)
        } else if let Some(select) = op.cast::<arith::Select>() {
            if let Some(extent) = self.clamped_extent(select) {
                return Some(self.expr(extent));
            }
            Expr::Select(self.expr(select.condition()), self.expr(select.if_true()), self.expr(select.if_false()))
        } else {
            return match *op.operands() {
                [input] => self.unary(op, input),
                [left, right] => self.binary_op(op, left, right),
                _ => None,
            };
        };
        Some(self.add_expr(expr))
    }

    /// The `n` of the `max(n, 0)` that flang makes of every extent.
    fn clamped_extent(&self, select: arith::Select<'a>) -> Option<ValueId> {
        let test = self.unit.defining::<arith::CmpI>(select.condition())?;
        let is_clamp = test.predicate() == IntPredicate::Sgt
            && (test.lhs(), test.rhs()) == (select.if_true(), select.if_false())
            && select.ty(test.lhs()) == Type::INDEX
            && self.constant(test.rhs()) == Some(0);
        is_clamp.then(|| test.lhs())
    }

    fn unary(&mut self, op: Op<'a>, input: ValueId) -> Option<ExprId> {
        let is_conversion = op.is::<fir::Convert>() || op.is::<arith::Cast>();
        let is_view = is_conversion || op.is::<fir::BoxAddr>() || op.is::<fir::EmboxProc>();
        if op.is::<hlfir::NoReassoc>()
            || is_view && is_procedure(self.cx, op.ty(input))
            || is_conversion && self.is_integral(op.ty(input)) && self.is_integral(op.ty(op.result()))
        {
            return Some(self.expr(input));
        }
        self.uninterpreted(op, input, input)
    }

    fn binary_op(&mut self, op: Op<'a>, left: ValueId, right: ValueId) -> Option<ExprId> {
        if let Some(comparison) = op.cast::<arith::CmpI>() {
            return self.comparison(comparison.predicate(), left, right);
        }
        if let Some(comparison) = op.cast::<arith::CmpF>() {
            let predicate = match comparison.predicate() {
                FloatPredicate::Oeq => IntPredicate::Eq,
                FloatPredicate::Une => IntPredicate::Ne,
                FloatPredicate::Olt => IntPredicate::Slt,
                FloatPredicate::Ole => IntPredicate::Sle,
                FloatPredicate::Ogt => IntPredicate::Sgt,
                FloatPredicate::Oge => IntPredicate::Sge,
                _ => return None,
            };
            return self.comparison(predicate, left, right);
        }
        let is_logical = op.ty(left) == Type::I1;
        let operator = match op.kind() {
            kind if kind == arith::Overflowing::ADDI => Operator::Add,
            kind if kind == arith::Overflowing::SUBI => Operator::Subtract,
            kind if kind == arith::Overflowing::MULI => Operator::Multiply,
            kind if kind == arith::Exact::DIVSI => Operator::Divide,
            kind if kind == arith::IntBinary::REMSI => Operator::Remainder,
            kind if kind == arith::IntBinary::ANDI && is_logical => Operator::And,
            kind if kind == arith::IntBinary::ORI && is_logical => Operator::Or,
            kind if kind == arith::IntBinary::XORI && is_logical && self.constant(right) == Some(1) => {
                let condition = self.expr(left);
                return Some(self.not(condition));
            }
            _ => return self.uninterpreted(op, left, right),
        };
        let (left, right) = (self.expr(left), self.expr(right));
        Some(self.binary(operator, left, right))
    }

    fn uninterpreted(&mut self, op: Op<'a>, left: ValueId, right: ValueId) -> Option<ExprId> {
        if !op.has(Traits::PURE) || op.results().len() != 1 || self.is_memory(op.ty(left)) {
            return None;
        }
        let (left, right) = (self.expr(left), self.expr(right));
        Some(self.binary(opaque(op.name()), left, right))
    }

    fn comparison(&mut self, predicate: IntPredicate, left: ValueId, right: ValueId) -> Option<ExprId> {
        let is_null_test = self.is_memory(self.original_type(left)) && self.constant(right) == Some(0);
        let left =
            if is_null_test { self.path(left).map(|path| self.add_expr(Expr::Exists(path)))? } else { self.expr(left) };
        let right = self.expr(right);
        let (test, is_negated) = match predicate {
            IntPredicate::Eq => (self.binary(Operator::Equal, left, right), false),
            IntPredicate::Ne => (self.binary(Operator::Equal, left, right), true),
            IntPredicate::Slt => (self.binary(Operator::Less, left, right), false),
            IntPredicate::Sge => (self.binary(Operator::Less, left, right), true),
            IntPredicate::Sgt => (self.binary(Operator::Less, right, left), false),
            IntPredicate::Sle => (self.binary(Operator::Less, right, left), true),
            _ => return None,
        };
        Some(if is_negated { self.not(test) } else { test })
    }
}
