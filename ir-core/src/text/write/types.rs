//! The spelling of types.

use super::{Item, Writer};
use crate::text::read::is_name_byte;
use crate::{Signedness, Type, TypeData};

impl Writer<'_> {
    /// Writes a type.
    #[inline]
    pub fn ty(&mut self, ty: Type) -> &mut Self {
        self.item(Item::Type(ty))
    }

    /// Writes types with commas between them.
    #[inline]
    pub fn types(&mut self, types: impl IntoIterator<Item = Type>) -> &mut Self {
        self.list(types, Self::ty)
    }

    /// Writes what follows a `->`: one type bare, any other number in parentheses.
    #[inline]
    pub fn result_types(&mut self, types: impl IntoIterator<Item = Type>) -> &mut Self {
        let mut types = types.into_iter().peekable();
        match (types.next(), types.peek()) {
            (Some(only), None) if !matches!(self.cx.type_data(only), TypeData::Function { .. }) => self.ty(only),
            (first, _) => self.text("(").types(first.into_iter().chain(types)).text(")"),
        }
    }

    /// Writes `(inputs) -> results`.
    #[inline]
    pub fn function_type(
        &mut self,
        inputs: impl IntoIterator<Item = Type>,
        results: impl IntoIterator<Item = Type>,
    ) -> &mut Self {
        self.text("(").types(inputs).text(") -> ").result_types(results)
    }

    /// Writes extents that are each followed by an `x`, as in `4x?x`.
    pub fn dimensions(&mut self, extents: &[Option<i64>]) -> &mut Self {
        extents.iter().fold(self, |w, &extent| w.int_or_unknown(extent).text("x"))
    }

    /// Writes the `members` of the recursive type `this`, unless the writer is already among them.
    pub fn enter_recursive(&mut self, this: Type, members: impl FnOnce(&mut Self)) -> &mut Self {
        if !self.open_types.contains(&this) {
            self.open_types.push(this);
            members(self);
            self.open_types.pop();
        }
        self
    }

    fn shape(&mut self, shape: Option<&[Option<i64>]>) -> &mut Self {
        match shape {
            Some(extents) => self.dimensions(extents),
            None => self.text("*x"),
        }
    }

    pub(super) fn spell_type(&mut self, ty: Type) {
        match self.cx.type_data(ty) {
            TypeData::Int { width, signedness: Signedness::Signless } => self.text("i").int(*width),
            TypeData::Int { width, signedness: Signedness::Signed } => self.text("si").int(*width),
            TypeData::Int { width, signedness: Signedness::Unsigned } => self.text("ui").int(*width),
            TypeData::Index => self.text("index"),
            TypeData::Float(kind) => self.text(kind.keyword()),
            TypeData::None => self.text("none"),
            TypeData::Complex(part) => self.text("complex<").ty(*part).text(">"),
            TypeData::Tuple(members) => self.text("tuple<").types(members.iter().copied()).text(">"),
            TypeData::Function { inputs, results } => {
                self.function_type(inputs.iter().copied(), results.iter().copied())
            }
            TypeData::Vector { shape, element } => {
                self.text("vector<");
                for &(extent, scalable) in shape {
                    if scalable {
                        self.text("[").int(extent).text("]x")
                    } else {
                        self.int(extent).text("x")
                    };
                }
                self.ty(*element).text(">")
            }
            TypeData::Tensor { shape, element, encoding } => {
                self.text("tensor<").shape(shape.as_deref()).ty(*element);
                encoding.iter().fold(self, |w, &encoding| w.text(", ").attr(encoding)).text(">")
            }
            TypeData::MemRef { shape, element, layout, memory_space } => {
                self.text("memref<").shape(shape.as_deref()).ty(*element);
                layout.iter().chain(memory_space).fold(self, |w, &attr| w.text(", ").element_attr(attr)).text(">")
            }
            TypeData::Dialect(data) => {
                data.write(ty, self);
                self
            }
            TypeData::Opaque { dialect, body } => self.text("!").opaque(dialect, body),
        };
    }

    /// Writes `dialect.body` if that reads back the same, else `dialect<body>`.
    pub(super) fn opaque(&mut self, dialect: &str, body: &[u8]) -> &mut Self {
        let rest = &body[body.iter().take_while(|&&byte| is_name_byte(byte) && byte != b'$').count()..];
        if body.first().is_some_and(u8::is_ascii_alphabetic) && (rest.is_empty() || is_one_bracket(rest)) {
            self.text(dialect).text(".").bytes(body)
        } else {
            self.text(dialect).text("<").bytes(body).text(">")
        }
    }
}

/// Whether `text` is a `<`, and all up to its partner.
fn is_one_bracket(text: &[u8]) -> bool {
    let (mut depth, mut in_string, mut previous) = (0usize, false, 0);
    let end = text.iter().position(|&byte| {
        match byte {
            _ if in_string && previous == b'\\' => {}
            b'"' => in_string = !in_string,
            b'<' if !in_string => depth += 1,
            b'>' if !in_string && previous != b'-' => depth = depth.saturating_sub(1),
            _ => {}
        }
        previous = if previous == b'\\' { 0 } else { byte };
        depth == 0
    });
    text.starts_with(b"<") && end == Some(text.len() - 1)
}
