//! Reading and writing the types of FIR.

use accolade_ir_core::schema::ReadType;
use accolade_ir_core::{DialectType, Reader, Result, Type, Writer};
use foldhash::HashSet;

use super::{Component, FirType, Record, RecordBody, as_record, is_box, record_type};

pub(in crate::fir) const READERS: &[(&str, ReadType)] = &[
    ("ref", |r| bracketed(r, reference)),
    ("array", |r| bracketed(r, array)),
    ("box", |r| bracketed(r, |r| Ok(FirType::Box { element: box_element(r)?, volatile: volatility(r)? }))),
    ("type", |r| r.enclosed("<", ">", record)),
    ("ptr", |r| bracketed(r, |r| r.ty().map(FirType::Ptr))),
    ("heap", |r| bracketed(r, |r| r.ty().map(FirType::Heap))),
    ("char", |r| bracketed(r, character)),
    ("field", |r| Ok(FirType::Field.intern(r.cx()))),
    ("dscope", |r| Ok(FirType::DummyScope.intern(r.cx()))),
    ("class", |r| bracketed(r, |r| Ok(FirType::Class { element: box_element(r)?, volatile: volatility(r)? }))),
    ("logical", |r| numbered(r, |kind| FirType::Logical { kind })),
    ("shape", |r| numbered(r, |rank| FirType::Shape { rank })),
    ("shapeshift", |r| numbered(r, |rank| FirType::ShapeShift { rank })),
    ("shift", |r| numbered(r, |rank| FirType::Shift { rank })),
    ("slice", |r| numbered(r, |rank| FirType::Slice { rank })),
    ("boxchar", |r| numbered(r, |kind| FirType::BoxChar { kind })),
    ("int", |r| numbered(r, |kind| FirType::Int { kind })),
    ("unsigned", |r| numbered(r, |kind| FirType::Unsigned { kind })),
    ("boxproc", |r| bracketed(r, |r| r.ty().map(FirType::BoxProc))),
    ("llvm_ptr", |r| bracketed(r, |r| r.ty().map(FirType::LlvmPtr))),
    ("tdesc", |r| bracketed(r, |r| r.ty().map(FirType::TypeDesc))),
    ("vector", |r| bracketed(r, vector)),
    ("len", |r| Ok(FirType::Len.intern(r.cx()))),
    ("void", |r| Ok(FirType::Void.intern(r.cx()))),
];

fn bracketed(r: &mut Reader<'_>, inner: impl FnOnce(&mut Reader<'_>) -> Result<FirType>) -> Result<Type> {
    Ok(r.enclosed("<", ">", inner)?.intern(r.cx()))
}

fn numbered(r: &mut Reader<'_>, make: fn(u32) -> FirType) -> Result<Type> {
    bracketed(r, |r| r.integer().map(make))
}

fn volatility(r: &mut Reader<'_>) -> Result<bool> {
    if r.eat(",") { r.expect("volatile").map(|()| true) } else { Ok(false) }
}

fn reference(r: &mut Reader<'_>) -> Result<FirType> {
    let (start, pointee) = (r.position(), r.ty()?);
    if matches!(FirType::of(r.cx(), pointee), Some(FirType::Ref { .. })) {
        return Err(r.error_at(start, "a `!fir.ref` cannot point to another; use `!fir.llvm_ptr`"));
    }
    Ok(FirType::Ref { pointee, volatile: volatility(r)? })
}

fn box_element(r: &mut Reader<'_>) -> Result<Type> {
    let (start, element) = (r.position(), r.ty()?);
    if is_box(r.cx(), element) { Err(r.error_at(start, "a descriptor cannot describe another")) } else { Ok(element) }
}

fn array(r: &mut Reader<'_>) -> Result<FirType> {
    let extents = if r.eat("*") { r.expect(":").map(|()| Vec::new()) } else { r.dimensions() }?;
    let element = r.ty()?;
    let layout = if r.eat(",") { Some(r.attr()?) } else { None };
    Ok(FirType::Array { shape: (!extents.is_empty()).then(|| extents.into()), element, layout })
}

fn character(r: &mut Reader<'_>) -> Result<FirType> {
    Ok(FirType::Char { kind: r.integer()?, len: if r.eat(",") { r.integer_or_unknown()? } else { Some(1) } })
}

fn vector(r: &mut Reader<'_>) -> Result<FirType> {
    let len = r.integer()?;
    r.expect(":")?;
    Ok(FirType::Vector { len, element: r.ty()? })
}

fn record(r: &mut Reader<'_>) -> Result<Type> {
    let (start, name) = (r.position(), r.keyword()?);
    let ty = record_type(r.cx(), name);
    if r.at(">") {
        return Ok(ty);
    }
    let len_params = if r.at("(") { components(r, "(", ")")? } else { Box::default() };
    let packed = r.at("<");
    let components = match r.peek() {
        b'<' => r.enclosed("<", ">", |r| components(r, "{", "}"))?,
        b'{' => components(r, "{", "}")?,
        _ => Box::default(),
    };
    if as_record(r.cx(), ty).is_some_and(|record| record.define(RecordBody { len_params, components, packed })) {
        Ok(ty)
    } else {
        Err(r.error_at(start, format_args!("the record `{name}` has other components elsewhere in this file")))
    }
}

fn components(r: &mut Reader<'_>, open: &str, close: &str) -> Result<Box<[Component]>> {
    let mut names = HashSet::default();
    r.expect(open)?;
    let components = r.separated(|r| {
        let (start, name) = (r.position(), r.keyword()?);
        if !names.insert(name) {
            return Err(r.error_at(start, format_args!("this record already has a `{name}`")));
        }
        r.expect(":")?;
        Ok(Component { name: name.into(), ty: r.ty()? })
    })?;
    r.expect(close)?;
    Ok(components.into())
}

impl DialectType for FirType {
    fn write(&self, this: Type, w: &mut Writer<'_>) {
        let close = |volatile| if volatile { ", volatile>" } else { ">" };
        match *self {
            Self::Ref { pointee, volatile } => w.text("!fir.ref<").ty(pointee).text(close(volatile)),
            Self::Ptr(pointee) => w.text("!fir.ptr<").ty(pointee).text(">"),
            Self::Heap(pointee) => w.text("!fir.heap<").ty(pointee).text(">"),
            Self::LlvmPtr(pointee) => w.text("!fir.llvm_ptr<").ty(pointee).text(">"),
            Self::Box { element, volatile } => w.text("!fir.box<").ty(element).text(close(volatile)),
            Self::Class { element, volatile } => w.text("!fir.class<").ty(element).text(close(volatile)),
            Self::BoxChar { kind } => w.text("!fir.boxchar<").int(kind).text(">"),
            Self::BoxProc(function) => w.text("!fir.boxproc<").ty(function).text(">"),
            Self::Array { ref shape, element, layout } => {
                match shape {
                    Some(extents) => w.text("!fir.array<").dimensions(extents),
                    None => w.text("!fir.array<*:"),
                };
                layout.iter().fold(w.ty(element), |w, &layout| w.text(", ").attr(layout)).text(">")
            }
            Self::Char { kind, len: Some(1) } => w.text("!fir.char<").int(kind).text(">"),
            Self::Char { kind, len } => w.text("!fir.char<").int(kind).text(",").int_or_unknown(len).text(">"),
            Self::Int { kind } => w.text("!fir.int<").int(kind).text(">"),
            Self::Unsigned { kind } => w.text("!fir.unsigned<").int(kind).text(">"),
            Self::Logical { kind } => w.text("!fir.logical<").int(kind).text(">"),
            Self::Record(ref record) => {
                w.text("!fir.type<").text(record.name()).enter_recursive(this, |w| write_body(record, w)).text(">")
            }
            Self::Vector { len, element } => w.text("!fir.vector<").int(len).text(":").ty(element).text(">"),
            Self::Shape { rank } => w.text("!fir.shape<").int(rank).text(">"),
            Self::ShapeShift { rank } => w.text("!fir.shapeshift<").int(rank).text(">"),
            Self::Shift { rank } => w.text("!fir.shift<").int(rank).text(">"),
            Self::Slice { rank } => w.text("!fir.slice<").int(rank).text(">"),
            Self::Field => w.text("!fir.field"),
            Self::Len => w.text("!fir.len"),
            Self::TypeDesc(of) => w.text("!fir.tdesc<").ty(of).text(">"),
            Self::DummyScope => w.text("!fir.dscope"),
            Self::Void => w.text("!fir.void"),
        };
    }
}

fn write_body(record: &Record, w: &mut Writer<'_>) {
    let (open, close) = if record.is_packed() { ("<{", "}>") } else { ("{", "}") };
    for (open, components, close) in [("(", record.len_params(), ")"), (open, record.components(), close)] {
        for (position, component) in components.iter().enumerate() {
            w.text(if position == 0 { open } else { "," }).text(&component.name).text(":").ty(component.ty);
        }
        if !components.is_empty() {
            w.text(close);
        }
    }
}
