//! Strings, as the numbers that stand for them: zero for a blank one, and a positive [`Key`] for any other.

use accolade_dialects::{arith, fir, hlfir};
use accolade_ir_core::{Op, Type, ValueId};

use super::Summarizer;
use crate::analysis::summary::{Expr, ExprId, Key, Operator};

/// The number for the string that `op` makes, if it is a literal.
pub(super) fn literal(op: Op<'_>) -> Option<i64> {
    let text = op.cast::<fir::StringLit>()?.text()?.trim_end_matches(' ');
    Some(if text.is_empty() { 0 } else { Key::of(text).0 })
}

impl<'a> Summarizer<'a> {
    /// Whether `ty` is that of one string, in memory or not.
    pub(super) fn is_string(&self, ty: Type) -> bool {
        let (element, rank) = match self.cx.type_as::<hlfir::ExprType>(ty) {
            Some(expr) => (expr.element, expr.shape.len()),
            None => (fir::scalar_type(self.cx, ty), self.rank(ty)),
        };
        rank == 0 && (fir::is_boxchar(self.cx, ty) || fir::as_char(self.cx, element).is_some())
    }

    pub(super) fn string(&mut self, value: ValueId) -> ExprId {
        self.deeper(|this| this.find_string(value)).unwrap_or_else(|| self.add_expr(Expr::Unknown))
    }

    fn find_string(&mut self, value: ValueId) -> Option<ExprId> {
        let place = fir::Place::of(self.unit, value);
        let is_whole = !place.steps.iter().any(|step| matches!(step.kind, fir::StepKind::Designate(_)));
        if let Some(op) = place.origin().filter(|_| is_whole) {
            let source = op.cast().map(hlfir::CharTrim::string).or(op.cast().map(hlfir::SetLength::string));
            if let Some(source) =
                source.or(op.cast().map(hlfir::AsExpr::var)).or(op.cast().map(hlfir::Associate::source))
            {
                return Some(self.string(source));
            }
            if let Some(concatenation) = op.cast::<hlfir::Concat>() {
                return self.concatenation(concatenation.strings());
            }
            let global = place.global().and_then(|it| self.symbols.get(it.symbol())?.cast::<fir::Global>());
            if let Some(key) = global.filter(|it| it.is_constant()).and_then(|it| it.walk().find_map(literal)) {
                return Some(self.add_expr(Expr::Constant(key)));
            }
        }
        let path = self.is_memory(self.unit.ty(value)).then(|| self.data_path(value))??;
        Some(self.add_expr(Expr::Load(path)))
    }

    /// All that we know of it is that one part that is not blank makes it so.
    fn concatenation(&mut self, parts: &[ValueId]) -> Option<ExprId> {
        let parts: Vec<_> = parts.iter().map(|&part| self.string(part)).collect();
        let text = parts.into_iter().find(|&part| match self.procedure.expr(part) {
            Expr::Constant(key) => key != 0,
            expr => matches!(expr, Expr::Binary(Operator::Positive, ..)),
        })?;
        let unknown = self.add_expr(Expr::Unknown);
        Some(self.binary(Operator::Positive, text, unknown))
    }

    /// The value of `op` if it is `len_trim`, which flang writes as a search from the end, or `len(trim(...))`.
    pub(super) fn trimmed_length(&mut self, op: Op<'a>) -> Option<ExprId> {
        let string = match op.cast::<hlfir::GetLength>() {
            Some(length) => self.origin(length.expr())?.cast::<hlfir::CharTrim>()?.string(),
            None => {
                let choice = op.cast::<arith::Select>().filter(|it| self.constant(it.if_true()) == Some(0))?;
                let search = self.origin(choice.condition())?.cast::<fir::IterateWhile>()?;
                search.walk().find_map(Op::cast::<fir::CoordinateOf>)?.base()
            }
        };
        let (string, zero) = (self.string(string), self.add_expr(Expr::Constant(0)));
        let length = self.binary(Operator::Positive, string, zero);
        Some(self.add_expr(Expr::Select(string, length, zero)))
    }
}
