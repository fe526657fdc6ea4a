//! Attributes that are lists of named parameters, such as `#llvm.loop_unroll<disable = false, count = 4 : i64>`.

use std::fmt;
use std::hash::{Hash, Hasher};

use accolade_ir_core::schema::{AttrKind, ReadAttr};
use accolade_ir_core::{Attr, Context, DialectAttr, Reader, Result, Writer};

/// One parameter of a [`Template`].
#[derive(Clone, Copy)]
pub(crate) struct Parameter {
    name: &'static str,
    is_required: bool,
    /// A number or truth value that is the same as leaving the parameter out.
    default: Option<i64>,
    read: ReadAttr,
    write: fn(&mut Writer<'_>, Attr),
}

impl Parameter {
    /// A parameter that may be left out, in the short form of `K`.
    pub(crate) const fn new<K: AttrKind>(name: &'static str) -> Self {
        Self { name, is_required: false, default: None, read: K::read, write: K::write }
    }

    pub(crate) const fn required(self) -> Self {
        Self { is_required: true, ..self }
    }

    pub(crate) const fn with_default(self, default: i64) -> Self {
        Self { default: Some(default), ..self }
    }

    pub(crate) const fn read_by(self, read: ReadAttr) -> Self {
        Self { read, ..self }
    }

    pub(crate) const fn written_by(self, write: fn(&mut Writer<'_>, Attr)) -> Self {
        Self { write, ..self }
    }
}

/// The declaration of one such attribute. Its parameters are read in any order and written in this one.
pub(crate) struct Template {
    /// With its dialect.
    pub(crate) name: &'static str,
    /// Whether it is written through an alias that is named after it.
    pub(crate) has_alias: bool,
    pub(crate) parameters: &'static [Parameter],
}

impl Template {
    /// Reads `<...>`.
    pub(crate) fn read(&'static self, r: &mut Reader<'_>) -> Result<Attr> {
        let (start, mut values) = (r.position(), vec![None; self.parameters.len()]);
        r.each("<", ">", |r| {
            let (start, name) = (r.position(), r.keyword()?);
            let index = self.parameters.iter().position(|parameter| parameter.name == name);
            let Some(index) = index.filter(|&index| values[index].is_none()) else {
                return Err(
                    r.error_at(start, format_args!("`{name}` is repeated, or is no parameter of `{}`", self.name))
                );
            };
            r.expect("=")?;
            values[index] = Some(r.nested(self.parameters[index].read)?);
            Ok(())
        })?;
        for (parameter, value) in self.parameters.iter().zip(&mut values) {
            if parameter.is_required && value.is_none() {
                return Err(r.error_at(start, format_args!("`{}` needs the parameter `{}`", self.name, parameter.name)));
            }
            value.take_if(|value| parameter.default.is_some() && r.cx().as_int(*value) == parameter.default);
        }
        Ok(self.build(r.cx(), values))
    }

    /// Reads `<...>`, or the attribute in full.
    pub(crate) fn read_short(&'static self, r: &mut Reader<'_>) -> Result<Attr> {
        let start = r.position();
        let attr = if r.at("<") { self.read(r) } else { r.attr() }?;
        self.values(r.cx(), attr)
            .map(|_| attr)
            .ok_or_else(|| r.error_at(start, format_args!("expected a `#{}`", self.name)))
    }

    /// The attribute with a value, or none, for each parameter.
    pub(crate) fn build(&'static self, cx: &Context, values: impl Into<Box<[Option<Attr>]>>) -> Attr {
        cx.dialect_attr(Instance { template: self, values: values.into() })
    }

    /// The value of each parameter, if `attr` is of this template.
    pub(crate) fn values<'a>(&self, cx: &'a Context, attr: Attr) -> Option<&'a [Option<Attr>]> {
        cx.attr_as::<Instance>(attr).filter(|instance| instance.template == self).map(|instance| &*instance.values)
    }

    /// Writes `<...>`.
    pub(crate) fn write_values(&self, w: &mut Writer<'_>, values: &[Option<Attr>]) {
        let given = self.parameters.iter().zip(values).filter_map(|(parameter, &value)| Some((parameter, value?)));
        w.text("<").list(given, |w, (parameter, value)| {
            (parameter.write)(w.text(parameter.name).text(" = "), value);
            w
        });
        w.text(">");
    }
}

impl PartialEq for Template {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Template {}

impl Hash for Template {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

impl fmt::Debug for Template {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct Instance {
    template: &'static Template,
    values: Box<[Option<Attr>]>,
}

impl DialectAttr for Instance {
    fn write(&self, w: &mut Writer<'_>) {
        self.template.write_values(w.text("#").text(self.template.name), &self.values);
    }

    fn alias(&self, _: &Context) -> Option<String> {
        self.template.name.split_once('.').filter(|_| self.template.has_alias).map(|(_, mnemonic)| mnemonic.into())
    }
}

/// Declares a [`Template`] for each entry, and the list `TEMPLATES` of their readers by mnemonic.
macro_rules! templates {
    ($dialect:literal; $($name:ident = $mnemonic:literal, alias: $has_alias:literal, $parameters:expr;)*) => {
        $(pub(super) static $name: $crate::common::parameters::Template = $crate::common::parameters::Template {
            name: concat!($dialect, ".", $mnemonic),
            has_alias: $has_alias,
            parameters: &$parameters,
        };)*

        pub(super) const TEMPLATES: &[(&str, accolade_ir_core::schema::ReadAttr)] =
            &[$(($mnemonic, |r| $name.read(r))),*];
    };
}
pub(crate) use templates;
