//! Ops on values: constants, conversions, aggregates and complex arithmetic.

use accolade_ir_core::builtin::Elements;
use accolade_ir_core::schema::{Array, BOOL, Custom, Keywords, One, Required, Traits, ViewLike};
use accolade_ir_core::{Attr, Context, Op, OpState, Reader, Result, Type, TypeData, Writer, ops};

use super::{OPERANDS_AND_SIGNATURE, VIEW_OF_FIRST_OPERAND};
use crate::arith::{FastMath, FloatPredicate, NO_FAST_MATH};
use crate::common::ELEMENTWISE;
use crate::fir::constraints::*;
use crate::fir::{self, FirType};

ops! {
    /// A value with no particular bits.
    Undefined = "fir.undefined" {
        results { value: One }
        .traits(Traits::PURE)
        .format(" %type(value)%attrs")
    }
    /// A value whose bits are all zero, such as a null address.
    ZeroBits = "fir.zero_bits" {
        results { value: One }
        .traits(Traits::PURE)
        .format(" %type(value)%attrs")
    }
    /// A string; see [`StringLit::bytes`].
    StringLit = "fir.string_lit" {
        results { string: One = CHAR }
        .traits(Traits::PURE)
        .format(" %literal : %type(string)")
        .customs(&[Custom::new("literal", read_literal, write_literal)])
        .verify_parts(|op| op.ensure(literal(op).is_some(), "needs a `value` or an `xlist`, and an integer `size`"))
    }
    /// The run-time description of a type.
    TypeDesc = "fir.type_desc" {
        results { type_desc: One = TYPE_DESC }
        attrs { in_type: Required<Type> }
        .traits(Traits::PURE)
        .format(" $in_type%attrs")
        .infer(|r, state| {
            let ty = state.get_attr("in_type").and_then(|attr| r.cx().as_type(attr));
            state.add_results(ty.map(|ty| FirType::TypeDesc(ty).intern(r.cx())));
            Ok(())
        })
    }
    /// Converts a number, or gives an address or descriptor another type.
    Convert = "fir.convert" {
        operands { value: One }
        results { converted: One }
        .traits(Traits::PURE)
        .interfaces(&[&ViewLike {
            source: |op| Some(op.operands()[0]).filter(|&value| !fir::is_trivial(op.cx(), op.ty(value))),
        }])
        .format(OPERANDS_AND_SIGNATURE)
        .verify_parts(verify_convert)
    }
    /// Adds `volatile` to the type of an address or descriptor, or removes it.
    VolatileCast = "fir.volatile_cast" {
        operands { value: One = ADDRESS_OR_BOX }
        results { converted: One = ADDRESS_OR_BOX }
        .traits(Traits::PURE)
        .interfaces(VIEW_OF_FIRST_OPERAND)
        .format(OPERANDS_AND_SIGNATURE)
    }
    /// Parentheses: its operand, which may not be regrouped with the expression around it.
    NoReassoc = "fir.no_reassoc" {
        operands { value: One }
        results { same: One }
        .traits(ELEMENTWISE)
        .format(" $value%attrs : %type(value)")
    }
    /// A part of an aggregate. The path holds indices, and names that are each followed by their record's type.
    ExtractValue = "fir.extract_value" {
        operands { aggregate: One = AGGREGATE }
        results { part: One }
        attrs { path "coor": Required<Array> }
        .traits(Traits::PURE)
        .format(" $aggregate, $coor%attrs : %signature")
    }
    /// An aggregate with one part replaced.
    InsertValue = "fir.insert_value" {
        operands { aggregate: One = AGGREGATE, part: One }
        results { updated: One = AGGREGATE }
        attrs { path "coor": Required<Array> }
        .traits(Traits::PURE)
        .format(" $aggregate, $part, $coor%attrs : %signature")
    }
    /// An array with one value in a run of elements. The range holds a first and a last index for each dimension.
    InsertOnRange = "fir.insert_on_range" {
        operands { array: One = ARRAY, element: One }
        results { updated: One = ARRAY }
        attrs { range "coor": Required<Attr> }
        .traits(Traits::PURE)
        .format(" $array, $element %range%attrs : %signature")
        .customs(&[Custom::new("range", read_range, write_range).spells(&["coor"])])
        .verify_parts(|op| op.ensure(range(op).is_some(), "needs a first and a last index for each dimension"))
    }
    /// Negates a complex number.
    ComplexNegate = "fir.negc" {
        operands { value: One = COMPLEX }
        results { negated: One }
        .traits(ELEMENTWISE)
        .format(" $value%attrs : %type(value)")
    }
    /// Arithmetic on two complex numbers.
    ComplexBinary = [
        /// Adds.
        ADD = "fir.addc".traits(Traits::COMMUTATIVE),
        /// Subtracts.
        SUB = "fir.subc",
        /// Multiplies.
        MUL = "fir.mulc".traits(Traits::COMMUTATIVE),
        /// Divides.
        DIV = "fir.divc",
    ] {
        operands { lhs: One = COMPLEX, rhs: One = COMPLEX }
        results { value: One }
        attrs { fastmath: Required<FastMath> = NO_FAST_MATH }
        .traits(ELEMENTWISE)
        .format(" $lhs, $rhs%attrs : %type(value)")
    }
    /// Compares two complex numbers.
    ComplexCompare = "fir.cmpc" {
        operands { lhs: One = COMPLEX, rhs: One = COMPLEX }
        results { answer: One = BOOL }
        attrs { fastmath: Required<FastMath> = NO_FAST_MATH }
        .traits(Traits::PURE.union(Traits::SAME_OPERAND_TYPES).union(Traits::WRITES_DEFAULTS))
        .format(" %comparison : %type(lhs)")
        .customs(&[Custom::new("comparison", read_comparison, write_comparison)])
        .verify_parts(|op| op.ensure(predicate(op).is_some(), "needs a `predicate`"))
    }
}

impl<'a> StringLit<'a> {
    /// Its characters, if they are single bytes of valid text.
    pub fn text(self) -> Option<&'a str> {
        self.cx().as_str(self.attr("value")?)
    }
}

/// The characters of a string, and their number.
fn literal(op: Op<'_>) -> Option<(Attr, i64)> {
    Some((op.attr("value").or_else(|| op.attr("xlist"))?, op.cx().as_int(op.attr("size")?)?))
}

fn read_literal(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    let characters = r.attr()?;
    state.set_attr(if r.cx().as_bytes(characters).is_some() { "value" } else { "xlist" }, characters);
    state.set_attr("size", r.enclosed("(", ")", Reader::attr)?);
    Ok(())
}

fn write_literal<'a>(w: &mut Writer<'a>, op: Op<'a>) {
    if let Some((characters, size)) = literal(op) {
        w.attr(characters).text("(").int(size).text(")");
    }
}

/// The sorts of type between which `fir.convert` has rules.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sort {
    Integer,
    Real,
    Complex,
    Address,
    Descriptor,
}

fn sort(cx: &Context, ty: Type) -> Option<Sort> {
    match (cx.type_data(ty), FirType::of(cx, ty)) {
        (TypeData::Index | TypeData::Int { .. }, _) | (_, Some(FirType::Logical { .. })) => Some(Sort::Integer),
        (TypeData::Float(_), _) => Some(Sort::Real),
        (TypeData::Complex(_), _) => Some(Sort::Complex),
        (_, Some(FirType::Box { .. } | FirType::Class { .. })) => Some(Sort::Descriptor),
        _ => fir::pointee(cx, ty).map(|_| Sort::Address),
    }
}

fn verify_convert(op: Op<'_>) -> Result<()> {
    let (cx, from, to) = (op.cx(), op.ty(op.operands()[0]), op.ty(op.result()));
    match (sort(cx, from), sort(cx, to)) {
        (Some(Sort::Integer), Some(Sort::Real | Sort::Address))
        | (Some(Sort::Real | Sort::Address), Some(Sort::Integer)) => Ok(()),
        (Some(a), Some(b)) if a != b => {
            Err(op.error(format_args!("cannot convert `{}` to `{}`", cx.spell_type(from), cx.spell_type(to))))
        }
        _ => Ok(()),
    }
}

fn range(op: Op<'_>) -> Option<Vec<i128>> {
    let indices = op.cx().attr_as::<Elements>(op.attr("coor")?)?;
    let fits = Some(indices.count()) == fir::rank(op.cx(), op.ty(op.operands()[0])).map(|rank| 2 * rank);
    Some(indices.ints().filter(|_| fits)?.collect())
}

fn read_range(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    r.expect("from")?;
    let firsts = r.list("(", ")", Reader::integer::<i64>)?;
    r.expect("to")?;
    let (start, lasts) = (r.position(), r.list("(", ")", Reader::integer::<i64>)?);
    if firsts.len() != lasts.len() {
        return Err(r.error_at(start, format_args!("expected {} indices, as after `from`", firsts.len())));
    }
    let indices: Vec<_> = firsts.into_iter().zip(lasts).flat_map(<[i64; 2]>::from).map(i128::from).collect();
    let tensor =
        TypeData::Tensor { shape: Some([Some(indices.len() as i64)].into()), element: Type::INDEX, encoding: None };
    let range = Elements::of_ints(r.cx(), r.cx().intern_type(tensor), &indices);
    state.set_attr("coor", range.expect("the tensor has one index for each integer"));
    Ok(())
}

fn write_range<'a>(w: &mut Writer<'a>, op: Op<'a>) {
    let indices = range(op).unwrap_or_default();
    for (end, keyword) in ["from (", " to ("].into_iter().enumerate() {
        w.text(keyword).list(indices.chunks(2), |w, pair| w.int(pair[end])).text(")");
    }
}

fn predicate(op: Op<'_>) -> Option<FloatPredicate> {
    FloatPredicate::from_number(op.cx().as_int(op.attr("predicate")?)?)
}

fn read_comparison(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    state.set_attr("predicate", r.cx().int_attr(FloatPredicate::read_keywords(r)?.number(), Type::I64));
    for group in ["lhs", "rhs"] {
        r.expect(",")?;
        state.add_operands(group, [r.operand()?]);
    }
    state.add_results([Type::I1]);
    r.attr_dict(state)
}

fn write_comparison<'a>(w: &mut Writer<'a>, op: Op<'a>) {
    w.string(predicate(op).map_or("", FloatPredicate::keyword));
    w.text(", ").values(op.operands()).attr_dict(op, " ", &["predicate"]);
}
