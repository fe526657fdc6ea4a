//! The attributes of ClangIR: constants and keywords.

use accolade_ir_core::schema::{AttrKind, ReadAttr};
use accolade_ir_core::{
    Attr, AttrData, Context, DialectAttr, Reader, Result, Type, TypeData, Writer, keyword_attr, keyword_enum,
};

use super::CirType;
use super::types::float_kind;

/// A constant of a ClangIR type. Others, such as `#cir.const_array`, are kept as text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are the parts of each variant's spelling")]
pub enum Constant {
    /// `#cir.int<7> : T`. An unsigned value of 128 bits is kept as its bits.
    Int { value: i128, ty: Type },
    /// `#cir.fp<1.5> : T`, as the bits of its format.
    Float { bits: u128, ty: Type },
    /// `#cir.bool<true> : !cir.bool`, written through the alias `#true` or `#false`.
    Bool { value: bool, ty: Type },
    /// `#cir.zero : T`.
    Zero { ty: Type },
}

impl Constant {
    pub(super) fn value_type(self) -> Type {
        let (Self::Int { ty, .. } | Self::Float { ty, .. } | Self::Bool { ty, .. } | Self::Zero { ty }) = self;
        ty
    }
}

impl DialectAttr for Constant {
    fn write(&self, w: &mut Writer<'_>) {
        match (*self, CirType::of(w.cx(), self.value_type())) {
            (Self::Int { value, .. }, Some(CirType::Int { signed: false, .. })) => {
                w.text("#cir.int<").int(value as u128).text(">")
            }
            (Self::Int { value, .. }, _) => w.text("#cir.int<").int(value).text(">"),
            (Self::Float { bits, ty }, _) => {
                let kind = float_kind(w.cx(), ty).expect("a float constant has a float type");
                w.text("#cir.fp<").float(kind, bits).text(">")
            }
            (Self::Bool { value, .. }, _) => w.text(if value { "#cir.bool<true>" } else { "#cir.bool<false>" }),
            (Self::Zero { .. }, _) => w.text("#cir.zero"),
        };
        w.text(" : ").ty(self.value_type());
    }

    fn alias(&self, _: &Context) -> Option<String> {
        if let Self::Bool { value, .. } = self { Some(value.to_string()) } else { None }
    }

    fn ty(&self) -> Option<Type> {
        Some(self.value_type())
    }
}

pub(super) const READERS: &[(&str, ReadAttr)] = &[
    ("int", |r| read_typed(r, read_int)),
    ("fp", |r| read_typed(r, read_float)),
    ("bool", |r| {
        read_typed(r, |r, ty| Ok(Constant::Bool { value: r.eat("true") || r.expect("false").map(|()| false)?, ty }))
    }),
    ("zero", |r| r.expect(":").and_then(|()| r.ty()).map(|ty| r.cx().dialect_attr(Constant::Zero { ty }))),
    ("visibility", Visibility::read),
];

/// Reads `<value> : type`, the type first, since it says how to read the value.
fn read_typed(r: &mut Reader<'_>, value: fn(&mut Reader<'_>, Type) -> Result<Constant>) -> Result<Attr> {
    let start = r.position();
    if r.peek() != b'<' {
        return Err(r.expected("`<`"));
    }
    r.bracketed_text()?;
    r.expect(":")?;
    let (ty, end) = (r.ty()?, r.position());
    r.rewind(start);
    let constant = r.enclosed("<", ">", |r| value(r, ty))?;
    r.rewind(end);
    Ok(r.cx().dialect_attr(constant))
}

/// Reads a number as one of the builtin type `like`.
fn read_number<'a>(r: &mut Reader<'a>, like: TypeData) -> Result<&'a AttrData> {
    let cx = r.cx();
    r.attr_of_type(cx.intern_type(like)).map(|number| cx.attr_data(number))
}

fn read_int(r: &mut Reader<'_>, ty: Type) -> Result<Constant> {
    use accolade_ir_core::Signedness::{Signed, Unsigned};
    let start = r.position();
    if let Some(&CirType::Int { signed, width }) = CirType::of(r.cx(), ty)
        && let AttrData::Int { value, .. } =
            *read_number(r, TypeData::Int { width, signedness: if signed { Signed } else { Unsigned } })?
    {
        return Ok(Constant::Int { value, ty });
    }
    Err(r.error_at(start, "expected an integer of a `!cir.int` type"))
}

fn read_float(r: &mut Reader<'_>, ty: Type) -> Result<Constant> {
    let start = r.position();
    if let Some(kind) = float_kind(r.cx(), ty)
        && let AttrData::Float { bits, .. } = *read_number(r, TypeData::Float(kind))?
    {
        return Ok(Constant::Float { bits, ty });
    }
    Err(r.error_at(start, "expected a number of one of ClangIR's floating-point types"))
}

keyword_enum! {
    /// Whether other shared objects see a symbol.
    pub enum Visibility { Default "default", Hidden "hidden", Protected "protected" }
}
keyword_attr!(Visibility: "#cir<visibility " "" "" ">");

keyword_enum! {
    /// How the linker treats a symbol.
    #[non_exhaustive]
    pub enum Linkage {
        External "external", AvailableExternally "available_externally",
        LinkOnce "linkonce", LinkOnceOdr "linkonce_odr",
        Weak "weak", WeakOdr "weak_odr", Internal "internal" = 7, Private "cir_private", ExternWeak "extern_weak",
        Common "common",
    }
}

keyword_enum! {
    /// How a thread-local variable is reached.
    pub enum TlsModel {
        Dynamic "tls_dyn", LocalDynamic "tls_local_dyn", InitialExec "tls_init_exec", LocalExec "tls_local_exec",
    }
}

keyword_enum! {
    /// What a function asks of the inliner.
    #[non_exhaustive]
    pub enum Inlining { Never "no_inline" = 1, Always "always_inline", Hint "inline_hint" }
}

keyword_enum! {
    /// What a call may do to memory: anything, only read it, or not even that.
    #[non_exhaustive]
    pub enum SideEffect { All "all", Pure "pure", Const "const" }
}

keyword_enum! {
    /// The ordering of an atomic access.
    pub enum MemoryOrder {
        Relaxed "relaxed", Consume "consume", Acquire "acquire", Release "release", AcquireRelease "acq_rel",
        Sequential "seq_cst",
    }
}

keyword_enum! {
    /// The threads that an atomic access is ordered with.
    #[non_exhaustive]
    pub enum SyncScope { SingleThread "single_thread", System "system" }
}

keyword_enum! {
    /// The conversion that `cir.cast` makes.
    #[non_exhaustive]
    pub enum CastKind {
        Bitcast "bitcast" = 1, ArrayToPointer "array_to_ptrdecay" = 11, MemberPointerToBool "member_ptr_to_bool" = 17,
        IntToPointer "int_to_ptr" = 21, PointerToInt "ptr_to_int", PointerToBool "ptr_to_bool",
        Integral "integral" = 27, IntToBool "int_to_bool", IntToFloat "int_to_float",
        FloatToInt "float_to_int" = 36, FloatToBool "float_to_bool", BoolToInt "bool_to_int", Floating "floating",
        FloatToComplex "float_to_complex" = 44, FloatComplexToReal "float_complex_to_real",
        FloatComplexToBool "float_complex_to_bool", FloatComplex "float_complex",
        FloatComplexToIntComplex "float_complex_to_int_complex", IntToComplex "int_to_complex",
        IntComplexToReal "int_complex_to_real", IntComplexToBool "int_complex_to_bool", IntComplex "int_complex",
        IntComplexToFloatComplex "int_complex_to_float_complex", AddressSpace "address_space" = 63,
        BoolToFloat "bool_to_float" = 1000,
    }
}

keyword_enum! {
    /// The operation of `cir.unary`.
    #[non_exhaustive]
    pub enum UnaryKind { Increment "inc", Decrement "dec", Plus "plus", Minus "minus", Not "not" }
}

keyword_enum! {
    /// The operation of `cir.binop`.
    #[non_exhaustive]
    pub enum BinaryKind {
        Mul "mul", Div "div", Rem "rem", Add "add", Sub "sub", And "and", Xor "xor", Or "or", Max "max",
    }
}

keyword_enum! {
    /// The relation that `cir.cmp` tests.
    pub enum Relation { Lt "lt", Le "le", Gt "gt", Ge "ge", Eq "eq", Ne "ne" }
}

keyword_enum! {
    /// Which values a `cir.case` is for: all others, one, any of a list, or those from one to another.
    pub enum CaseKind { Default "default", Equal "equal", AnyOf "anyof", Range "range" }
}

keyword_enum! {
    /// The operation of `cir.binop.overflow`.
    pub enum CheckedKind { Add "add", Sub "sub", Mul "mul" }
}

keyword_enum! {
    /// How much care a complex product or quotient takes over overflow and NaN.
    pub enum ComplexRange { Full "full", Improved "improved", Promoted "promoted", Basic "basic" }
}

keyword_enum! {
    /// The operation of `cir.atomic.fetch`.
    #[non_exhaustive]
    pub enum FetchKind { Add "add", Sub "sub", And "and", Xor "xor", Or "or", Nand "nand", Max "max", Min "min" }
}

keyword_enum! {
    /// The numbers that `cir.is_fp_class` asks about.
    pub enum FloatClass {
        SignalingNan "fcSNan" = 1, QuietNan "fcQNan" = 2, Nan "fcNan" = 3, NegativeInfinity "fcNegInf" = 4,
        NegativeNormal "fcNegNormal" = 8, NegativeSubnormal "fcNegSubnormal" = 16, NegativeZero "fcNegZero" = 32,
        NegativeFinite "fcNegFinite" = 56, Negative "fcNegative" = 60, PositiveZero "fcPosZero" = 64,
        Zero "fcZero" = 96, PositiveSubnormal "fcPosSubnormal" = 128, Subnormal "fcSubnormal" = 144,
        PositiveNormal "fcPosNormal" = 256, Normal "fcNormal" = 264, PositiveFinite "fcPosFinite" = 448,
        Finite "fcFinite" = 504, PositiveInfinity "fcPosInf" = 512, Infinity "fcInf" = 516,
        Positive "fcPositive" = 960, All "fcAllFlags" = 1023,
    }
}
