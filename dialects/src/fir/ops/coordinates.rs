//! Ops that find a part of an array or a record.

use accolade_ir_core::schema::{Custom, DenseArray, Many, Maybe, One, Optional, Required, Str, Traits};
use accolade_ir_core::{Context, Op, OpState, Reader, Result, Type, ValueId, Writer, ops};
use smallvec::SmallVec;

use super::VIEW_OF_FIRST_OPERAND;
use crate::fir::constraints::*;
use crate::fir::{self, FirType, Record};

/// The entry of `field_indices` that stands for the next operand.
const NEXT_OPERAND: i64 = i32::MIN as i64;

ops! {
    /// The address of an element, by Fortran subscripts.
    ArrayCoor = "fir.array_coor" {
        operands {
            array: One = ADDRESS_OR_BOX, shape: Maybe = SHAPE_OR_SHIFT,
            slice: Maybe = SLICE, indices: Many = COORDINATE,
            type_params: Many = ANY_INTEGER,
        }
        results { address: One = REF }
        .traits(Traits::PURE)
        .interfaces(VIEW_OF_FIRST_OPERAND)
        .format(" $array{($shape)}{ [$slice]} $indices{ typeparams $type_params}%attrs : %signature")
    }
    /// The address of a part, by a path of components and zero-based indices; see [`CoordinateOf::path`].
    CoordinateOf = "fir.coordinate_of" {
        operands { base: One = ADDRESS_OR_BOX, indices: Many = COORDINATE }
        results { address: One = REF_OR_LLVM_PTR }
        attrs { base_type "baseType": Required<Type>, field_indices: Optional<DenseArray<32>> }
        .traits(Traits::PURE)
        .interfaces(VIEW_OF_FIRST_OPERAND)
        .format(" $base%path")
        .customs(&[Custom::new("path", read_path, write_path)])
        .verify_parts(verify_path)
    }
    /// The position of a member of a record, by name.
    MemberIndex = [
        /// Of a component.
        FIELD = "fir.field_index".infer(|r, state| infer_position(r, state, FirType::Field)),
        /// Of a length parameter.
        LEN_PARAM = "fir.len_param_index".infer(|r, state| infer_position(r, state, FirType::Len)),
    ] {
        operands { type_params: Many = ANY_INTEGER }
        results { position: One }
        attrs { member "field_id": Required<Str>, record "on_type": Required<Type> }
        .traits(Traits::PURE)
        .format(" %member, $on_type{(%type_params}")
        .customs(&[
            Custom::new("member", read_member, write_member),
            Custom::new("type_params", read_type_params, write_type_params).present_if(|op| !op.operands().is_empty()),
        ])
    }
}

/// One step of the path of a [`CoordinateOf`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Coordinate<'a> {
    /// A component of a record.
    Component(&'a fir::Component),
    /// An index into an array, tuple, string or complex number, or a `!fir.field` or `!fir.len`.
    Value(ValueId),
}

impl<'a> CoordinateOf<'a> {
    /// The steps from the base to the part.
    pub fn path(self) -> impl Iterator<Item = Coordinate<'a>> {
        self.steps().flatten()
    }

    /// Like [`CoordinateOf::path`], with `None` for a step that the types or operands do not allow.
    fn steps(self) -> impl Iterator<Item = Option<Coordinate<'a>>> {
        let mut cursor = Cursor::new(self.cx(), self.ty(self.base()));
        let (fields, mut operands) = (self.field_indices(), self.indices().iter());
        let count = fields.map_or(operands.len(), <[i64]>::len);
        (0..count).map(move |step| match fields.map_or(NEXT_OPERAND, |fields| fields[step]) {
            NEXT_OPERAND => {
                cursor.index();
                operands.next().copied().map(Coordinate::Value)
            }
            position => cursor.component(usize::try_from(position).ok()?).map(Coordinate::Component),
        })
    }
}

/// Follows a path through types, as far as they are known without the values of the indices.
struct Cursor<'a> {
    cx: &'a Context,
    ty: Type,
    /// How many dimensions of the array `ty` have had an index.
    indexed: usize,
}

impl<'a> Cursor<'a> {
    fn new(cx: &'a Context, base: Type) -> Self {
        Self { cx, ty: fir::unwrap_ref(cx, fir::box_element(cx, base).unwrap_or(base)), indexed: 0 }
    }

    fn record(&self) -> Option<&'a Record> {
        fir::as_record(self.cx, self.ty)
    }

    fn index(&mut self) {
        (self.ty, self.indexed) = match FirType::of(self.cx, self.ty) {
            Some(FirType::Array { shape: Some(shape), .. }) if self.indexed + 1 < shape.len() => {
                (self.ty, self.indexed + 1)
            }
            Some(FirType::Array { element, .. }) => (*element, 0),
            _ => (Type::NONE, 0),
        };
    }

    fn component(&mut self, position: usize) -> Option<&'a fir::Component> {
        let component = self.record()?.components().get(position)?;
        self.ty = component.ty;
        Some(component)
    }
}

fn verify_path(op: Op<'_>) -> Result<()> {
    let coordinate = CoordinateOf(op);
    let uses_all =
        coordinate.path().filter(|step| matches!(step, Coordinate::Value(_))).count() == coordinate.indices().len();
    let fits = uses_all && coordinate.steps().all(|step| step.is_some());
    op.ensure(fits, "has `field_indices` that do not fit its operands and its base's type")
}

fn read_path(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    let mut names = SmallVec::<[_; 4]>::new();
    while r.eat(",") {
        if r.peek() == b'%' {
            state.add_operands("indices", [r.operand()?]);
            names.push(None);
        } else {
            names.push(Some((r.position(), r.keyword()?)));
        }
    }
    r.attr_dict(state)?;
    r.expect(":")?;
    r.signature(state)?;
    let base = state.get_operands("base").next().map_or(Type::NONE, |base| r.type_of(base));
    state.set_attr("baseType", r.cx().type_attr(base));
    if names.iter().any(Option::is_some) {
        let mut cursor = Cursor::new(r.cx(), base);
        let positions =
            names.iter().map(|&name| position(r, &mut cursor, name)).collect::<Result<SmallVec<[_; 4]>>>()?;
        state.set_attr("field_indices", r.cx().dense_array_attr(Type::I32, positions));
    }
    Ok(())
}

/// Takes one step, by the name of a component and its place in the text or else by an index.
fn position(r: &Reader<'_>, cursor: &mut Cursor<'_>, name: Option<(usize, &str)>) -> Result<i64> {
    let Some((start, name)) = name else {
        cursor.index();
        return Ok(NEXT_OPERAND);
    };
    let found = cursor.record().and_then(|record| record.component(name));
    let (position, _) = found.ok_or_else(|| r.error_at(start, format_args!("there is no component `{name}` here")))?;
    cursor.component(position);
    Ok(position as i64)
}

fn write_path<'a>(w: &mut Writer<'a>, op: Op<'a>) {
    for step in CoordinateOf(op).path() {
        match step {
            Coordinate::Component(component) => w.text(", ").text(&component.name),
            Coordinate::Value(value) => w.text(", ").value(value),
        };
    }
    w.attr_dict(op, " ", &["baseType", "field_indices"]).text(" : ").signature(op);
}

fn infer_position(r: &Reader<'_>, state: &mut OpState, ty: FirType) -> Result<()> {
    state.add_results([ty.intern(r.cx())]);
    Ok(())
}

fn read_member(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    state.set_attr("field_id", r.cx().string_attr(&r.keyword_or_string()?));
    Ok(())
}

fn write_member<'a>(w: &mut Writer<'a>, op: Op<'a>) {
    w.keyword_or_string(MemberIndex(op).member());
}

/// Reads `%a : type)`, which LLVM reads, or `%a) : type`, which it writes.
fn read_type_params(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    let values = r.operands()?;
    let closed = r.eat(")");
    r.expect(":")?;
    r.operand_types(&values)?;
    state.add_operands("type_params", values);
    if closed { Ok(()) } else { r.expect(")") }
}

fn write_type_params<'a>(w: &mut Writer<'a>, op: Op<'a>) {
    w.values(op.operands()).text(") : ").value_types(op.operands());
}
