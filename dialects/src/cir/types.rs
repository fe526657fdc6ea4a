//! The types of ClangIR.

use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

use accolade_ir_core::schema::{Constraint, Keywords, ReadType};
use accolade_ir_core::{Context, DialectType, FloatKind, Reader, Result, Type, Writer, keyword_enum};

/// A type of the `cir` dialect.
#[derive(Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are the parts of each variant's spelling")]
pub enum CirType {
    /// `!cir.int<s, 32>`, written through an alias such as `!s32i`.
    Int { signed: bool, width: u32 },
    /// `!cir.bool`.
    Bool,
    /// `!cir.float`, `!cir.double`, `!cir.f16`, `!cir.bf16`, `!cir.f80` or `!cir.f128`.
    Float(FloatKind),
    /// `!cir.long_double<T>`, whose format is that of `T`.
    LongDouble(Type),
    /// `!cir.complex<T>`.
    Complex(Type),
    /// `!cir.void`.
    Void,
    /// `!cir.ptr<T>` or `!cir.ptr<T, target_address_space(1)>`.
    Ptr { pointee: Type, address_space: Option<u32> },
    /// `!cir.array<T x len>`.
    Array { element: Type, len: u64 },
    /// `!cir.vector<len x T>`.
    Vector { element: Type, len: u64 },
    /// `!cir.func<(inputs, ...) -> result>`.
    Func { inputs: Box<[Type]>, result: Option<Type>, is_variadic: bool },
    /// `!cir.record<struct "name" {members}>`, written through the alias `!rec_name`.
    Record(Record),
}

impl CirType {
    /// The ClangIR type behind `ty`, if it is one.
    pub fn of(cx: &Context, ty: Type) -> Option<&Self> {
        cx.type_as(ty)
    }

    /// Interns the type.
    pub fn intern(self, cx: &Context) -> Type {
        cx.dialect_type(self)
    }
}

/// `!cir.ptr<pointee>`.
pub(crate) fn ptr_type(cx: &Context, pointee: Type) -> Type {
    CirType::Ptr { pointee, address_space: None }.intern(cx)
}

/// What a `!cir.ptr` points to.
pub(crate) fn pointee(cx: &Context, ty: Type) -> Option<Type> {
    match CirType::of(cx, ty)? {
        CirType::Ptr { pointee, .. } => Some(*pointee),
        _ => None,
    }
}

/// The format of a floating-point type.
pub(super) fn float_kind(cx: &Context, ty: Type) -> Option<FloatKind> {
    match *CirType::of(cx, ty)? {
        CirType::Float(kind) => Some(kind),
        CirType::LongDouble(format) => float_kind(cx, format),
        _ => None,
    }
}

pub(super) const POINTER: Constraint = Constraint::new("a `!cir.ptr`", |cx, ty| pointee(cx, ty).is_some());
pub(super) const BOOL: Constraint =
    Constraint::new("`!cir.bool`", |cx, ty| CirType::of(cx, ty) == Some(&CirType::Bool));
pub(super) const VECTOR: Constraint =
    Constraint::new("a `!cir.vector`", |cx, ty| matches!(CirType::of(cx, ty), Some(CirType::Vector { .. })));
pub(super) const INT: Constraint =
    Constraint::new("a `!cir.int`", |cx, ty| matches!(CirType::of(cx, ty), Some(CirType::Int { .. })));

keyword_enum! {
    /// The keyword that declares a record.
    pub enum RecordKind { Class "class", Struct "struct", Union "union" }
}

/// A class, struct or union. Two of one kind and name are the same type, so that a record can refer to itself. The
/// syntax even lets one hold itself by value: code that recurses through members must limit its depth.
#[derive(Debug)]
pub struct Record {
    kind: RecordKind,
    name: Option<Box<str>>,
    body: OnceLock<RecordBody>,
}

/// What a complete [`Record`] holds.
#[derive(Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct RecordBody {
    /// The members, in order.
    pub members: Box<[Type]>,
    /// Whether they follow each other without padding.
    pub packed: bool,
    /// Whether the last member is only there as padding.
    pub padded: bool,
}

impl Record {
    /// Whether it is a class, a struct or a union.
    pub fn kind(&self) -> RecordKind {
        self.kind
    }

    /// The name, unless it is anonymous.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// What it holds, unless it is incomplete.
    pub fn body(&self) -> Option<&RecordBody> {
        self.body.get()
    }

    fn identity(&self) -> (RecordKind, Option<&str>, Option<&RecordBody>) {
        (self.kind, self.name(), self.body().filter(|_| self.name.is_none()))
    }
}

impl PartialEq for Record {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for Record {}

impl Hash for Record {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}

pub(super) const READERS: &[(&str, ReadType)] = &[
    ("int", |r| bracketed(r, read_int)),
    ("ptr", |r| bracketed(r, read_ptr)),
    ("array", |r| bracketed(r, read_array)),
    ("vector", |r| bracketed(r, read_vector)),
    ("func", |r| bracketed(r, read_func)),
    ("record", |r| r.enclosed("<", ">", read_record)),
    ("bool", |r| Ok(CirType::Bool.intern(r.cx()))),
    ("void", |r| Ok(CirType::Void.intern(r.cx()))),
    ("float", |r| Ok(CirType::Float(FloatKind::F32).intern(r.cx()))),
    ("double", |r| Ok(CirType::Float(FloatKind::F64).intern(r.cx()))),
    ("f16", |r| Ok(CirType::Float(FloatKind::F16).intern(r.cx()))),
    ("bf16", |r| Ok(CirType::Float(FloatKind::Bf16).intern(r.cx()))),
    ("f80", |r| Ok(CirType::Float(FloatKind::F80).intern(r.cx()))),
    ("f128", |r| Ok(CirType::Float(FloatKind::F128).intern(r.cx()))),
    ("long_double", |r| bracketed(r, |r| r.ty().map(CirType::LongDouble))),
    ("complex", |r| bracketed(r, |r| r.ty().map(CirType::Complex))),
];

fn bracketed(r: &mut Reader<'_>, inner: fn(&mut Reader<'_>) -> Result<CirType>) -> Result<Type> {
    Ok(r.enclosed("<", ">", inner)?.intern(r.cx()))
}

fn read_int(r: &mut Reader<'_>) -> Result<CirType> {
    let signed = r.eat("s");
    if !signed && !r.eat("u") {
        return Err(r.expected("`s` or `u`"));
    }
    r.expect(",")?;
    match (r.position(), r.integer()?) {
        (_, width @ 1..=128) => Ok(CirType::Int { signed, width }),
        (start, _) => Err(r.error_at(start, "an integer has from 1 to 128 bits")),
    }
}

fn read_ptr(r: &mut Reader<'_>) -> Result<CirType> {
    let pointee = r.ty()?;
    if !r.eat(",") {
        return Ok(CirType::Ptr { pointee, address_space: None });
    }
    r.expect("target_address_space")?;
    Ok(CirType::Ptr { pointee, address_space: Some(r.enclosed("(", ")", Reader::integer)?) })
}

fn read_array(r: &mut Reader<'_>) -> Result<CirType> {
    let element = r.ty()?;
    r.times()?;
    Ok(CirType::Array { element, len: r.integer()? })
}

fn read_vector(r: &mut Reader<'_>) -> Result<CirType> {
    let len = r.integer()?;
    r.times()?;
    Ok(CirType::Vector { element: r.ty()?, len })
}

fn read_func(r: &mut Reader<'_>) -> Result<CirType> {
    let (mut inputs, mut is_variadic) = (Vec::new(), false);
    r.each("(", ")", |r| match r.peek() {
        _ if is_variadic => Err(r.error("`...` must come last")),
        b'.' => r.expect("...").map(|()| is_variadic = true),
        _ => r.ty().map(|input| inputs.push(input)),
    })?;
    Ok(CirType::Func { inputs: inputs.into(), result: if r.eat("->") { Some(r.ty()?) } else { None }, is_variadic })
}

fn read_record(r: &mut Reader<'_>) -> Result<Type> {
    let (cx, start, kind) = (r.cx(), r.position(), RecordKind::read_keywords(r)?);
    let name = if r.peek() == b'"' { Some(Box::from(r.keyword_or_string()?)) } else { None };
    let (packed, padded) = (r.eat("packed"), r.eat("padded"));
    if name.is_some() && (r.at(">") || r.eat("incomplete")) {
        return Ok(CirType::Record(Record { kind, name, body: OnceLock::new() }).intern(cx));
    }
    let body = RecordBody { members: r.list("{", "}", Reader::ty)?.into(), packed, padded };
    if name.is_none() {
        return Ok(CirType::Record(Record { kind, name, body: body.into() }).intern(cx));
    }
    let ty = CirType::Record(Record { kind, name, body: OnceLock::new() }).intern(cx);
    match CirType::of(cx, ty) {
        Some(CirType::Record(record))
            if record.body.set(body).err().is_none_or(|body| record.body() == Some(&body)) =>
        {
            Ok(ty)
        }
        _ => Err(r.error_at(start, "this record has other members elsewhere in this file")),
    }
}

impl DialectType for CirType {
    fn write(&self, this: Type, w: &mut Writer<'_>) {
        match *self {
            Self::Int { signed, width } => {
                w.text(if signed { "!cir.int<s, " } else { "!cir.int<u, " }).int(width).text(">")
            }
            Self::Bool => w.text("!cir.bool"),
            Self::Float(FloatKind::F32) => w.text("!cir.float"),
            Self::Float(FloatKind::F64) => w.text("!cir.double"),
            Self::Float(kind) => w.text("!cir.").text(kind.keyword()),
            Self::LongDouble(format) => w.text("!cir.long_double<").ty(format).text(">"),
            Self::Complex(part) => w.text("!cir.complex<").ty(part).text(">"),
            Self::Void => w.text("!cir.void"),
            Self::Ptr { pointee, address_space: None } => w.text("!cir.ptr<").ty(pointee).text(">"),
            Self::Ptr { pointee, address_space: Some(space) } => {
                w.text("!cir.ptr<").ty(pointee).text(", target_address_space(").int(space).text(")>")
            }
            Self::Array { element, len } => w.text("!cir.array<").ty(element).text(" x ").int(len).text(">"),
            Self::Vector { element, len } => w.text("!cir.vector<").int(len).text(" x ").ty(element).text(">"),
            Self::Func { ref inputs, result, is_variadic } => {
                w.text("!cir.func<(").types(inputs.iter().copied());
                if is_variadic {
                    w.text(if inputs.is_empty() { "..." } else { ", ..." });
                }
                result.into_iter().fold(w.text(")"), |w, result| w.text(" -> ").ty(result)).text(">")
            }
            Self::Record(ref record) => {
                w.text("!cir.record<").text(record.kind.keyword()).text(" ");
                record.name().map(|name| w.string(name));
                w.enter_recursive(this, |w| write_body(record.body(), w)).text(">")
            }
        };
    }

    fn alias(&self, _: &Context) -> Option<String> {
        match self {
            Self::Int { signed, width } if width.is_power_of_two() && *width >= 8 => {
                Some(format!("{}{width}i", if *signed { 's' } else { 'u' }))
            }
            Self::Void => Some("void".into()),
            Self::Record(Record { name: Some(name), .. }) => Some(format!("rec_{name}")),
            Self::Record(Record { kind, .. }) => Some(format!("rec_anon_{}", kind.keyword())),
            _ => None,
        }
    }
}

fn write_body(body: Option<&RecordBody>, w: &mut Writer<'_>) {
    let Some(body) = body else {
        w.text(" incomplete");
        return;
    };
    w.text(if body.packed { " packed" } else { "" }).text(if body.padded { " padded" } else { "" });
    w.text(" {").types(body.members.iter().copied()).text("}");
}
