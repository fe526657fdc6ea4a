//! The attributes of FIR.

use accolade_ir_core::schema::{AttrKind, Keywords, ReadAttr, Str};
use accolade_ir_core::{
    Attr, AttrData, Context, DialectAttr, FloatKind, Reader, Result, Type, TypeData, Writer, keyword_attr,
    keyword_enum, keyword_flags,
};

keyword_flags! {
    /// `#fir.var_attrs<...>`: the Fortran attributes of a variable.
    pub struct VariableFlags separated by ", " {
        NONE "None" = 0,
        ALLOCATABLE "allocatable" = 1,
        ASYNCHRONOUS "asynchronous" = 1 << 1,
        BIND_C "bind_c" = 1 << 2,
        CONTIGUOUS "contiguous" = 1 << 3,
        INTENT_IN "intent_in" = 1 << 4,
        INTENT_INOUT "intent_inout" = 1 << 5,
        INTENT_OUT "intent_out" = 1 << 6,
        OPTIONAL "optional" = 1 << 7,
        PARAMETER "parameter" = 1 << 8,
        POINTER "pointer" = 1 << 9,
        TARGET "target" = 1 << 10,
        VALUE "value" = 1 << 11,
        VOLATILE "volatile" = 1 << 12,
        HOST_ASSOC "host_assoc" = 1 << 13,
        INTERNAL_ASSOC "internal_assoc" = 1 << 14,
        CRAY_POINTER "cray_pointer" = 1 << 15,
        CRAY_POINTEE "cray_pointee" = 1 << 16,
    }
}
keyword_attr!(VariableFlags: "#fir.var_attrs" "<" ">" "");

keyword_flags! {
    /// `#fir.proc_attrs<...>`: the Fortran attributes of a procedure.
    pub struct ProcedureFlags separated by ", " {
        NONE "none" = 0,
        ELEMENTAL "elemental" = 1,
        PURE "pure" = 1 << 1,
        NON_RECURSIVE "non_recursive" = 1 << 2,
        SIMPLE "simple" = 1 << 3,
        BIND_C "bind_c" = 1 << 4,
    }
}
keyword_attr!(ProcedureFlags: "#fir.proc_attrs" "<" ">" "");

keyword_flags! {
    /// `#fir.inline_attrs<...>`: what a directive asks of the inliner.
    pub struct InlineFlags separated by ", " {
        NONE "none" = 0,
        NEVER "no_inline" = 1,
        ALWAYS "always_inline" = 1 << 1,
        HINT "inline_hint" = 1 << 2,
    }
}
keyword_attr!(InlineFlags: "#fir.inline_attrs" "<" ">" "");

keyword_flags! {
    /// `#fir.reduce_attr<...>`: the operation of a `reduce` locality.
    pub struct ReduceOperation separated by ", " {
        ADD "add" = 1,
        MULTIPLY "multiply" = 1 << 1,
        AND "and" = 1 << 2,
        OR "or" = 1 << 3,
        EQV "eqv" = 1 << 4,
        NEQV "neqv" = 1 << 5,
        MAX "max" = 1 << 6,
        MIN "min" = 1 << 7,
        IAND "iand" = 1 << 8,
        IOR "ior" = 1 << 9,
        IEOR "ieor" = 1 << 10,
    }
}
keyword_attr!(ReduceOperation: "#fir.reduce_attr" "<" ">" "");

keyword_flags! {
    /// `#fir.pack_array_heuristics<...>`: when packing an array is worth its cost.
    pub struct PackHeuristics separated by ", " { NONE "none" = 0, LOOP_ONLY "loop_only" = 1 }
}
keyword_attr!(PackHeuristics: "#fir.pack_array_heuristics" "<" ">" "");

keyword_enum! {
    /// Whether a `do concurrent` variable starts as a copy of the outer one.
    pub enum Locality { Local "local", LocalInit "local_init" }
}

impl DialectAttr for Locality {
    fn write(&self, w: &mut Writer<'_>) {
        w.text("#fir<locality_specifier_type{type = ").text(self.keyword()).text("}>");
    }
}

impl AttrKind for Locality {
    type Value<'a> = Self;
    const DESCRIPTION: &'static str = "a locality";
    fn get(cx: &Context, attr: Attr) -> Option<Self> {
        cx.attr_as(attr).copied()
    }
    fn read(r: &mut Reader<'_>) -> Result<Attr> {
        ["{", "type", "="].into_iter().try_for_each(|token| r.expect(token))?;
        let locality = Self::read_keywords(r)?;
        r.expect("}").map(|()| r.cx().dialect_attr(locality))
    }
    fn write(w: &mut Writer<'_>, attr: Attr) {
        if let Some(locality) = Self::get(w.cx(), attr) {
            w.text("{type = ").text(locality.keyword()).text("}");
        }
    }
}

keyword_enum! {
    /// A field of a descriptor that `fir.box_offset` can address.
    #[non_exhaustive]
    pub enum BoxField { BaseAddr "base_addr", DerivedType "derived_type" }
}

keyword_enum! {
    /// The lower bounds that `fir.rebox_assumed_rank` gives its result.
    pub enum LowerBounds { Preserve "preserve", Ones "ones", Zeroes "zeroes" }
}

keyword_enum! {
    /// Whether a part of a fused location is the place itself or an `include` that leads to it.
    enum LocationKind { Base "base", Inclusion "inclusion" }
}
keyword_attr!(LocationKind: "#fir<loc_kind " "" "" ">");

/// What a case of `fir.select_case` or `fir.select_type` matches. The default case is [`Attr::UNIT`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CaseTag {
    /// `#fir.point`: one value.
    Point,
    /// `#fir.interval`: the values between two bounds, both included.
    Interval,
    /// `#fir.lower`: a value and all above it.
    Lower,
    /// `#fir.upper`: a value and all below it.
    Upper,
    /// `#fir.type_is<T>`: exactly this type.
    TypeIs(Type),
    /// `#fir.class_is<T>`: this type or an extension of it.
    ClassIs(Type),
}

impl DialectAttr for CaseTag {
    fn write(&self, w: &mut Writer<'_>) {
        match *self {
            Self::Point => w.text("#fir.point"),
            Self::Interval => w.text("#fir.interval"),
            Self::Lower => w.text("#fir.lower"),
            Self::Upper => w.text("#fir.upper"),
            Self::TypeIs(ty) => w.text("#fir.type_is<").ty(ty).text(">"),
            Self::ClassIs(ty) => w.text("#fir.class_is<").ty(ty).text(">"),
        };
    }
}

/// A string whose short form may be read with or without quotes, and is written with them if `QUOTED`.
pub struct Word<const QUOTED: bool>;

impl<const QUOTED: bool> AttrKind for Word<QUOTED> {
    type Value<'a> = &'a str;
    const DESCRIPTION: &'static str = Str::DESCRIPTION;
    fn get(cx: &Context, attr: Attr) -> Option<&str> {
        cx.as_str(attr)
    }
    fn starts(r: &Reader<'_>) -> bool {
        r.peek() != b'@'
    }
    fn read(r: &mut Reader<'_>) -> Result<Attr> {
        Ok(r.cx().string_attr(&r.keyword_or_string()?))
    }
    fn write(w: &mut Writer<'_>, attr: Attr) {
        let word = w.cx().as_str(attr).unwrap_or_default();
        _ = if QUOTED { w.string(word) } else { w.keyword_or_string(word) };
    }
}

/// The attributes that nothing here looks into.
#[derive(Debug, PartialEq, Eq, Hash)]
enum Annotation {
    /// A temporary copy of an array is safe for this programming model: `acc` or `omp`.
    SafeTempArrayCopy(&'static str),
    /// `use m, only: local => original`.
    UseRename { local: Attr, original: Attr },
    /// What each part of a fused location is.
    LocationKinds(Vec<LocationKind>),
    /// A real constant of a Fortran kind, as its bits.
    Real { kind: u32, bits: u128 },
}

impl DialectAttr for Annotation {
    fn write(&self, w: &mut Writer<'_>) {
        match *self {
            Self::SafeTempArrayCopy(model) => w.text("#fir.").text(model).text("_safe_temp_array_copy"),
            Self::UseRename { local, original } => {
                w.text("#fir.use_rename<").attr(local).text(", ").attr(original).text(">")
            }
            Self::LocationKinds(ref kinds) => {
                w.text("#fir<loc_kind_array[").list(kinds, |w, kind| w.text(" ").text(kind.keyword())).text("]>")
            }
            Self::Real { kind, bits } => w.text(&format!("#fir.real<{kind}, i x{bits:X}>")),
        };
    }
}

pub(super) const READERS: &[(&str, ReadAttr)] = &[
    ("var_attrs", VariableFlags::read),
    ("proc_attrs", ProcedureFlags::read),
    ("inline_attrs", InlineFlags::read),
    ("reduce_attr", ReduceOperation::read),
    ("pack_array_heuristics", PackHeuristics::read),
    ("locality_specifier_type", Locality::read),
    ("loc_kind", LocationKind::read),
    ("point", |r| Ok(r.cx().dialect_attr(CaseTag::Point))),
    ("interval", |r| Ok(r.cx().dialect_attr(CaseTag::Interval))),
    ("lower", |r| Ok(r.cx().dialect_attr(CaseTag::Lower))),
    ("upper", |r| Ok(r.cx().dialect_attr(CaseTag::Upper))),
    ("type_is", |r| Ok(r.cx().dialect_attr(CaseTag::TypeIs(r.enclosed("<", ">", Reader::ty)?)))),
    ("class_is", |r| Ok(r.cx().dialect_attr(CaseTag::ClassIs(r.enclosed("<", ">", Reader::ty)?)))),
    ("acc_safe_temp_array_copy", |r| Ok(r.cx().dialect_attr(Annotation::SafeTempArrayCopy("acc")))),
    ("omp_safe_temp_array_copy", |r| Ok(r.cx().dialect_attr(Annotation::SafeTempArrayCopy("omp")))),
    ("use_rename", |r| Ok(r.cx().dialect_attr(r.enclosed("<", ">", read_rename)?))),
    ("loc_kind_array", |r| {
        Ok(r.cx().dialect_attr(Annotation::LocationKinds(r.list("[", "]", LocationKind::read_keywords)?)))
    }),
    ("real", |r| Ok(r.cx().dialect_attr(r.enclosed("<", ">", read_real)?))),
];

fn read_rename(r: &mut Reader<'_>) -> Result<Annotation> {
    let local = r.cx().bytes_attr(&r.string()?);
    r.expect(",")?;
    Ok(Annotation::UseRename { local, original: r.cx().symbol_attr(&r.symbol()?) })
}

/// Reads `kind, i xBITS` or `kind, decimal`.
fn read_real(r: &mut Reader<'_>) -> Result<Annotation> {
    let kind = r.integer()?;
    r.expect(",")?;
    let start = r.position();
    let bits = if r.eat("i") {
        r.keyword()?.strip_prefix('x').and_then(|digits| u128::from_str_radix(digits, 16).ok())
    } else if let Some(format) = real_format(kind) {
        let value = r.attr_of_type(r.cx().intern_type(TypeData::Float(format)))?;
        if let AttrData::Float { bits, .. } = *r.cx().attr_data(value) { Some(bits) } else { None }
    } else {
        None
    };
    Ok(Annotation::Real {
        kind,
        bits: bits.ok_or_else(|| r.error_at(start, format_args!("expected a real of kind {kind}")))?,
    })
}

fn real_format(kind: u32) -> Option<FloatKind> {
    use FloatKind::{Bf16, F16, F32, F64, F80, F128};
    [(2, F16), (3, Bf16), (4, F32), (8, F64), (10, F80), (16, F128)]
        .into_iter()
        .find(|row| row.0 == kind)
        .map(|row| row.1)
}
