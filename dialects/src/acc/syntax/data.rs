//! The variables of entry and exit ops.

use accolade_ir_core::schema::Custom;
use accolade_ir_core::{Op, OpState, Reader, Result, Type, ValueId, Writer};

use crate::acc::pointer_like;
use crate::acc::types::{bounds_type, implied_var_type, is_foreign, token_type};

/// ` varPtr(%x : type)` or ` var(%x : type)`, then ` varType(type)` unless the variable's type implies it.
pub(in crate::acc) const VAR: Custom = Custom::new("var", read_var, write_var).spells(&["varType"]);
/// ` accPtr(%x : type)` or ` accVar(%x : type)`.
pub(in crate::acc) const ACC_VAR: Custom = Custom::new("acc_var", read_acc_var, write_acc_var);

pub(in crate::acc) fn infer_bounds(r: &Reader<'_>, state: &mut OpState) -> Result<()> {
    state.add_results([bounds_type(r.cx())]);
    Ok(())
}

pub(in crate::acc) fn infer_token(r: &Reader<'_>, state: &mut OpState) -> Result<()> {
    state.add_results([token_type(r.cx())]);
    Ok(())
}

fn read_variable(r: &mut Reader<'_>, pointer_keyword: &str, keyword: &str) -> Result<ValueId> {
    if !r.eat(pointer_keyword) && !r.eat(keyword) {
        return Err(r.expected(format_args!("`{pointer_keyword}` or `{keyword}`")));
    }
    r.enclosed("(", ")", Reader::typed_operand)
}

fn read_var(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    let (start, var) = (r.position(), read_variable(r, "varPtr", "var")?);
    let var_type = if r.eat("varType") {
        Some(r.enclosed("(", ")", Reader::ty)?)
    } else {
        implied_var_type(r.cx(), r.type_of(var))
    };
    let var_type = var_type.ok_or_else(|| {
        let error = r.error_at(start, "`varType` is needed, because an opaque pointer does not say what it points to");
        error.with_help("add `varType(TYPE)` after the variable")
    })?;
    state.add_operands("var", [var]);
    state.set_attr("varType", r.cx().type_attr(var_type));
    Ok(())
}

fn read_acc_var(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    state.add_operands("acc_var", [read_variable(r, "accPtr", "accVar")?]);
    Ok(())
}

fn var_type(op: Op<'_>) -> Option<Type> {
    op.cx().as_type(op.attr("varType")?)
}

/// A type of an unknown dialect is taken for a pointer if `described_by` says that it holds something else.
fn is_pointer(ty: Type, described_by: Op<'_>) -> bool {
    let cx = described_by.cx();
    pointer_like(cx, ty).is_some() || (is_foreign(cx, ty) && var_type(described_by).is_some_and(|held| held != ty))
}

fn write_var(w: &mut Writer<'_>, op: Op<'_>) {
    let var = op.operand_group("var");
    let ty = op.ty(var[0]);
    w.text(if is_pointer(ty, op) { " varPtr(" } else { " var(" }).typed_values(var).text(")");
    if let Some(held) = var_type(op).filter(|&held| Some(held) != implied_var_type(op.cx(), ty)) {
        w.text(" varType(").ty(held).text(")");
    }
}

fn write_acc_var(w: &mut Writer<'_>, op: Op<'_>) {
    let acc_var = op.operands()[0];
    if is_foreign(op.cx(), op.ty(acc_var)) {
        w.looks_further();
    }
    let is_pointer = is_pointer(op.ty(acc_var), op.unit().defining_op(acc_var).unwrap_or(op));
    w.text(if is_pointer { " accPtr(" } else { " accVar(" }).typed_values(&[acc_var]).text(")");
}
