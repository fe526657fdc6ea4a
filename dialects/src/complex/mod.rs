//! The `complex` dialect: arithmetic on complex numbers.

use accolade_ir_core::schema::{Array, BOOL, Constraint, Dialect, FLOAT, One, Optional, Required};
use accolade_ir_core::{
    Attr, Builder, Context, DialectAttr, Op, OpState, Reader, Registry, Result, Traits, Type, TypeData, ValueId,
    Writer, ops,
};

use crate::arith::{FastMath, NO_FAST_MATH};
use crate::common::shapes::SIGNLESS;
use crate::common::{ELEMENTWISE, group_type, infer_comparison, name_each};
use crate::math::verify_power;

const COMPLEX: Constraint =
    Constraint::new("a complex of floats", |cx, ty| part_type(cx, ty).is_some_and(|part| FLOAT.accepts(cx, part)));

pub(crate) fn register(registry: &mut Registry) {
    registry.add_dialect(Dialect::new("complex").complete().ops(OPS).attrs(&[("number", Number::read)]));
}

ops! {
    /// A number, given as its two parts.
    Constant = "complex.constant" {
        results { result: One }
        attrs { value: Required<Array> }
        .traits(Traits::PURE.union(Traits::CONSTANT))
        .format(" $value%attrs : %type(result)")
        .verify_parts(verify_constant)
        .name_results(|op, name| name_each(op, name, &["cst"]))
    }

    /// Joins two parts.
    Create = "complex.create" {
        operands { real: One, imaginary: One }
        results { result: One = COMPLEX }
        .traits(Traits::PURE.union(Traits::SAME_OPERAND_TYPES))
        .format(" $real, $imaginary%attrs : %type(result)")
        .verify_parts(|op| verify_part(op, op.result(), op.operands()[0]))
    }

    /// Functions from a complex number to a real one.
    Part = [ABS = "complex.abs", ANGLE = "complex.angle", IM = "complex.im", RE = "complex.re"] {
        operands { input: One = COMPLEX }
        results { result: One }
        attrs { fastmath: Required<FastMath> = NO_FAST_MATH }
        .traits(Traits::PURE)
        .format(" $input{ fastmath$fastmath}%attrs : %type(input)")
        .infer(infer_part)
        .verify_parts(|op| verify_part(op, op.operands()[0], op.result()))
    }

    /// Functions of one complex number.
    Unary = [
        CONJ = "complex.conj",
        COS = "complex.cos",
        EXP = "complex.exp",
        EXPM1 = "complex.expm1",
        LOG = "complex.log",
        LOG1P = "complex.log1p",
        NEG = "complex.neg",
        RSQRT = "complex.rsqrt",
        SIGN = "complex.sign",
        SIN = "complex.sin",
        SQRT = "complex.sqrt",
        TAN = "complex.tan",
        TANH = "complex.tanh",
    ] {
        operands { input: One }
        results { result: One = COMPLEX }
        attrs { fastmath: Required<FastMath> = NO_FAST_MATH }
        .traits(ELEMENTWISE)
        .format(" $input{ fastmath$fastmath}%attrs : %type(result)")
    }

    /// Functions of two complex numbers.
    Binary = [
        ADD = "complex.add",
        ATAN2 = "complex.atan2",
        DIV = "complex.div",
        MUL = "complex.mul",
        POW = "complex.pow",
        SUB = "complex.sub",
    ] {
        operands { lhs: One, rhs: One }
        results { result: One = COMPLEX }
        attrs { fastmath: Required<FastMath> = NO_FAST_MATH }
        .traits(ELEMENTWISE)
        .format(" $lhs, $rhs{ fastmath$fastmath}%attrs : %type(result)")
    }

    /// A complex number to the power of an integer.
    PowI = "complex.powi" {
        operands { lhs: One, rhs: One = SIGNLESS }
        results { result: One = COMPLEX }
        attrs { fastmath: Optional<FastMath> }
        .traits(Traits::PURE)
        .format(" $lhs, $rhs{ fastmath$fastmath}%attrs : %type(result), %type(rhs)")
        .verify_parts(verify_power)
    }

    /// Tests of equality.
    Compare = [EQ = "complex.eq", NEQ = "complex.neq"] {
        operands { lhs: One = COMPLEX, rhs: One }
        results { result: One = BOOL }
        .traits(Traits::PURE.union(Traits::SAME_OPERAND_TYPES))
        .format(" $lhs, $rhs%attrs : %type(lhs)")
        .infer(|r, state| infer_comparison(r, state, "lhs"))
    }

    /// The bits of a complex number as one integer or float, or the reverse.
    Bitcast = "complex.bitcast" {
        operands { input: One }
        results { result: One }
        .traits(Traits::PURE)
        .format(" $input%attrs : %type(input) to %type(result)")
        .verify_parts(verify_bitcast)
    }
}

/// Joins two floats of one type.
pub(crate) fn create(b: &mut Builder<'_>, real: ValueId, imaginary: ValueId) -> ValueId {
    let f = Create::FIELDS;
    let ty = b.cx().intern_type(TypeData::Complex(b.ty(real)));
    b.value(OpState::new(Create::KIND).operand(f.real, real).operand(f.imaginary, imaginary).result(ty))
}

fn part_type(cx: &Context, ty: Type) -> Option<Type> {
    match *cx.type_data(ty) {
        TypeData::Complex(part) => Some(part),
        _ => None,
    }
}

fn infer_part(r: &Reader<'_>, state: &mut OpState) -> Result<()> {
    let part = part_type(r.cx(), group_type(r, state, "input")?);
    state.add_results([part.ok_or_else(|| r.error("expected a complex type"))?]);
    Ok(())
}

fn verify_part(op: Op<'_>, whole: ValueId, part: ValueId) -> Result<()> {
    let agree = part_type(op.cx(), op.ty(whole)) == Some(op.ty(part));
    op.ensure(agree, "requires its real values to have the type of the complex number's parts")
}

fn verify_constant(op: Op<'_>) -> Result<()> {
    let (mut parts, ty) = (Constant(op).value(), part_type(op.cx(), op.ty(op.result())));
    let fits = parts.len() == 2 && ty.is_some() && parts.all(|part| op.cx().attr_type(part) == ty);
    op.ensure(fits, "value must be two numbers of the type of the result's parts")
}

fn verify_bitcast(op: Op<'_>) -> Result<()> {
    let (cx, from, to) = (op.cx(), op.ty(op.operands()[0]), op.ty(op.result()));
    let width = |ty| cx.int_width(ty).or_else(|| Some(cx.float_kind(ty)?.width()));
    let packs = |whole, bits| part_type(cx, whole).and_then(width).is_some_and(|half| width(bits) == Some(2 * half));
    op.ensure(
        from == to || packs(from, to) || packs(to, from),
        "must convert between a complex and a number of its width",
    )
}

/// `#complex.number<:f32 1.0, 2.0>`.
#[derive(Debug, PartialEq, Eq, Hash)]
struct Number {
    part: Type,
    parts: [Attr; 2],
    ty: Type,
}

impl Number {
    fn read(r: &mut Reader<'_>) -> Result<Attr> {
        r.expect("<")?;
        r.expect(":")?;
        let part = r.ty()?;
        let real = r.attr_of_type(part)?;
        r.expect(",")?;
        let parts = [real, r.attr_of_type(part)?];
        r.expect(">")?;
        let ty = r.cx().intern_type(TypeData::Complex(part));
        if r.eat(":") && r.ty()? != ty {
            return Err(r.error("expected the complex type of the number's parts"));
        }
        Ok(r.cx().dialect_attr(Self { part, parts, ty }))
    }
}

impl DialectAttr for Number {
    fn write(&self, w: &mut Writer<'_>) {
        w.text("#complex.number<:").ty(self.part).text(" ");
        w.list(self.parts, |w, part| w.attr_without_type(part)).text("> : ").ty(self.ty);
    }

    fn ty(&self) -> Option<Type> {
        Some(self.ty)
    }
}
