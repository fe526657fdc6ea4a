//! The types. Inside one another they are spelled without `!llvm.`.

use accolade_ir_core::schema::{Constraint, ReadType};
use accolade_ir_core::{Context, DialectType, Reader, Result, Type, Writer};

pub(super) const TYPES: &[(&str, ReadType)] = &[
    ("ptr", Pointer::read),
    ("array", Array::read),
    ("struct", Struct::read),
    ("func", Function::read),
    ("void", |r| Ok(r.cx().dialect_type(Plain::Void))),
    ("token", |r| Ok(r.cx().dialect_type(Plain::Token))),
    ("label", |r| Ok(r.cx().dialect_type(Plain::Label))),
    ("metadata", |r| Ok(r.cx().dialect_type(Plain::Metadata))),
    ("ppc_fp128", |r| Ok(r.cx().dialect_type(Plain::DoubleDouble))),
];

pub(super) const POINTER: Constraint = Constraint::new("an `!llvm.ptr`", |cx, ty| cx.type_as::<Pointer>(ty).is_some());

/// `!llvm.ptr<1>`: an address, of no type in particular.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pointer {
    /// Zero for ordinary memory.
    pub address_space: u32,
}

/// `!llvm.array<4 x i32>`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Array {
    /// The number of elements.
    pub length: u64,
    /// Their type.
    pub element: Type,
}

/// `!llvm.struct<"name", packed (i32, f32)>`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Struct {
    /// A struct without a name is known by its members alone.
    pub name: Option<Box<[u8]>>,
    /// Whether there is no padding between the members.
    pub is_packed: bool,
    /// An opaque struct has none.
    pub members: Option<Box<[Type]>>,
}

/// `!llvm.func<i32 (ptr, ...)>`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Function {
    /// The types of the named arguments.
    pub inputs: Box<[Type]>,
    /// `None` is `void`.
    pub result: Option<Type>,
    /// Whether more arguments may follow.
    pub is_variadic: bool,
}

accolade_ir_core::keyword_enum! {
    /// The types that have no parameters.
    pub(super) enum Plain { Void "void", Token "token", Label "label", Metadata "metadata", DoubleDouble "ppc_fp128" }
}

/// Reads a type that is part of another.
fn read_part(r: &mut Reader<'_>) -> Result<Type> {
    match TYPES.iter().find(|(mnemonic, _)| r.eat(mnemonic)) {
        Some((_, read)) => r.nested(read),
        None => r.ty(),
    }
}

/// Reads a part that must be the type of a value.
fn read_value_part(r: &mut Reader<'_>) -> Result<Type> {
    let (start, ty) = (r.position(), read_part(r)?);
    if r.cx().type_as(ty) == Some(&Plain::Void) || r.cx().type_as::<Function>(ty).is_some() {
        return Err(r.error_at(start, "expected the type of a value"));
    }
    Ok(ty)
}

/// Makes each type a [`DialectType`] that is its prefix and its `spell`, and defines `write_part`, which has no prefix.
macro_rules! spelled_types {
    ($($name:ty),*) => {
        $(impl DialectType for $name {
            fn write(&self, _: Type, w: &mut Writer<'_>) {
                self.spell(w.text("!llvm."));
            }
        })*

        fn write_part<'w, 'a>(w: &'w mut Writer<'a>, ty: Type) -> &'w mut Writer<'a> {
            $(if let Some(part) = w.cx().type_as::<$name>(ty) {
                part.spell(w);
                return w;
            })*
            w.ty(ty)
        }
    };
}

spelled_types!(Pointer, Array, Struct, Function, Plain);

impl Pointer {
    fn read(r: &mut Reader<'_>) -> Result<Type> {
        let address_space = if r.at("<") { r.enclosed("<", ">", Reader::integer)? } else { 0 };
        Ok(r.cx().dialect_type(Self { address_space }))
    }

    fn spell(&self, w: &mut Writer<'_>) {
        w.text("ptr");
        if self.address_space != 0 {
            w.text("<").int(self.address_space).text(">");
        }
    }
}

impl Array {
    fn read(r: &mut Reader<'_>) -> Result<Type> {
        r.expect("<")?;
        let length = r.extent()? as u64;
        r.times()?;
        let element = read_value_part(r)?;
        r.expect(">")?;
        Ok(r.cx().dialect_type(Self { length, element }))
    }

    fn spell(&self, w: &mut Writer<'_>) {
        write_part(w.text("array<").int(self.length).text(" x "), self.element).text(">");
    }
}

impl Struct {
    fn read(r: &mut Reader<'_>) -> Result<Type> {
        r.expect("<")?;
        let name = if r.peek() == b'"' { Some(r.string()?.into()) } else { None };
        r.expect(if name.is_some() { "," } else { "" })?;
        let is_opaque = name.is_some() && r.eat("opaque");
        let is_packed = !is_opaque && r.eat("packed");
        let members = if is_opaque { None } else { Some(r.list("(", ")", read_value_part)?.into()) };
        r.expect(">")?;
        Ok(r.cx().dialect_type(Self { name, is_packed, members }))
    }

    fn spell(&self, w: &mut Writer<'_>) {
        self.name.iter().fold(w.text("struct<"), |w, name| w.string(name).text(", "));
        w.text(if self.is_packed { "packed " } else { "" });
        match &self.members {
            Some(members) => w.text("(").list(members.iter().copied(), write_part).text(")>"),
            None => w.text("opaque>"),
        };
    }
}

impl Function {
    /// The type of a function, where a `void` result is the same as none.
    pub(super) fn intern(cx: &Context, inputs: &[Type], result: Option<Type>, is_variadic: bool) -> Type {
        let result = result.filter(|&ty| cx.type_as(ty) != Some(&Plain::Void));
        cx.dialect_type(Self { inputs: inputs.into(), result, is_variadic })
    }

    fn read(r: &mut Reader<'_>) -> Result<Type> {
        r.expect("<")?;
        let result = read_part(r)?;
        let (mut inputs, mut is_variadic) = (Vec::new(), false);
        r.each("(", ")", |r| {
            if is_variadic {
                return Err(r.error("`...` must come last"));
            }
            is_variadic = r.at(".");
            if is_variadic {
                (0..3).try_for_each(|_| r.expect("."))
            } else {
                read_value_part(r).map(|ty| inputs.push(ty))
            }
        })?;
        r.expect(">")?;
        Ok(Self::intern(r.cx(), &inputs, Some(result), is_variadic))
    }

    fn spell(&self, w: &mut Writer<'_>) {
        w.text("func<");
        match self.result {
            Some(result) => write_part(w, result),
            None => w.text("void"),
        };
        w.text(" (").list(self.inputs.iter().copied(), write_part);
        if self.is_variadic {
            w.text(if self.inputs.is_empty() { "..." } else { ", ..." });
        }
        w.text(")>");
    }
}

impl Plain {
    fn spell(&self, w: &mut Writer<'_>) {
        w.text(self.keyword());
    }
}
