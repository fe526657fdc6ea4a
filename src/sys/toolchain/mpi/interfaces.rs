//! The Fortran source of a module that declares what one of gfortran's does, and has no code of its own.
//!
//! This covers what MPI's modules hold: integer and logical constants, plain types, variables that are shared by name,
//! and procedures that take addresses. The two compilers lay out descriptors differently, so a module that passes any
//! is not translated.

use std::collections::HashMap;

use super::module_file::Node;

/// Where `==` and `/=` stand in the list of operators. Each has a second place, for its spelling with dots.
const OPERATORS: [(&str, [usize; 2]); 2] = [("==", [12, 18]), ("/=", [13, 19])];
/// The bit of `!GCC$ ATTRIBUTES NO_ARG_CHECK` among a symbol's extra attributes.
const NO_ARG_CHECK: u32 = 32;

/// `None` if the module has something that cannot be declared to flang.
pub(super) fn source(name: &str, file: &[Node]) -> Option<String> {
    let [operators, _, generics, commons, _, _, symbols, _] = file else { return None };
    let symbols = symbols.items().chunks(6).map(Symbol::of).collect::<Option<Vec<_>>>()?;
    let module = Module(symbols.iter().map(|symbol| (symbol.id, symbol)).collect());
    let own = || symbols.iter().filter(|symbol| symbol.is_declared_by_module());

    let mut lines = vec![format!("module {name}"), "use, intrinsic :: iso_c_binding, only: c_ptr, c_funptr".to_owned()];
    lines.push("private :: c_ptr, c_funptr".to_owned());
    for flavor in ["DERIVED", "PARAMETER", "VARIABLE", "PROCEDURE"] {
        for symbol in own().filter(|symbol| symbol.flavor() == flavor) {
            lines.push(match flavor {
                "DERIVED" => module.derived_type(symbol)?,
                "PARAMETER" => module.constant(symbol)?,
                "VARIABLE" => module.variable(symbol)?,
                _ if module.is_callable(symbol) => module.procedure(symbol)?,
                _ => continue,
            });
        }
    }
    for common in commons.items() {
        let member = module.0.get(common.text_at(1)).filter(|member| member.next_in_common == "0")?;
        lines.push(format!("common /{}/ {}", common.text_at(0), member.name));
    }
    for generic in generics.items() {
        lines.extend(module.generic(generic.text_at(0), generic.items().get(2..)?));
    }
    for (operator, places) in OPERATORS {
        let lists = places.into_iter().filter_map(|place| operators.items().get(place));
        lines.extend(lists.filter_map(|list| module.generic(&format!("operator({operator})"), list.items())));
    }
    Some(lines.join("\n") + "\nend\n")
}

struct Symbol<'a> {
    id: &'a str,
    name: &'a str,
    module: &'a str,
    binding: &'a str,
    is_top_level: bool,
    /// Its flavour, intent, kind of procedure, source of its interface, saving, extra attributes, and then keywords.
    attributes: &'a Node,
    components: &'a [Node],
    ty: &'a Node,
    next_in_common: &'a str,
    dummies: &'a [Node],
    /// The value of a constant, or else the shape.
    detail: &'a Node,
}

impl<'a> Symbol<'a> {
    fn of(row: &'a [Node]) -> Option<Symbol<'a>> {
        let [id, name, module, binding, namespace, body] = row else { return None };
        let [attributes, components, rest @ ..] = body.items() else { return None };
        // A type with components also states their default access.
        let rest = rest.get(usize::from(!components.items().is_empty())..)?;
        let [ty, _, next_in_common, dummies, detail, ..] = rest else { return None };
        Some(Symbol {
            id: id.text(),
            name: name.text(),
            module: module.text(),
            binding: binding.text(),
            is_top_level: namespace.text() == "1",
            attributes,
            components: components.items(),
            ty,
            next_in_common: next_in_common.text(),
            dummies: dummies.items(),
            detail,
        })
    }

    fn flavor(&self) -> &str {
        self.attributes.text_at(0)
    }

    fn has(&self, keyword: &str) -> bool {
        self.attributes.items().iter().any(|attribute| attribute.text() == keyword)
    }

    /// Not so for dummies, for what is intrinsic, and for what the compiler makes up.
    fn is_declared_by_module(&self) -> bool {
        let is_name = |name: &str| name.starts_with(|first: char| first.is_ascii_alphabetic());
        self.is_top_level && is_name(self.name) && is_name(self.module) && !self.has("INTRINSIC")
    }
}

/// The symbols, by their numbers.
struct Module<'a>(HashMap<&'a str, &'a Symbol<'a>>);

impl Module<'_> {
    fn ty(&self, ty: &Node) -> Option<String> {
        match (ty.text_at(0), ty.text_at(1)) {
            (base @ ("INTEGER" | "LOGICAL" | "REAL" | "COMPLEX"), kind) => Some(format!("{base}({kind})")),
            ("CHARACTER", "1") => {
                let len = ty.items().get(6)?.items().first()?;
                Some(format!("character({})", self.value(len).unwrap_or_else(|| "*".to_owned())))
            }
            ("DERIVED", id) => Some(format!("type({})", self.0.get(id)?.name)),
            _ => None,
        }
    }

    fn value(&self, value: &Node) -> Option<String> {
        let (ty, contents) = (value.items().get(1)?, value.items().get(3)?);
        match (value.text_at(0), ty.text_at(0)) {
            ("CONSTANT", "INTEGER") => Some(format!("{}_{}", contents.text(), ty.text_at(1))),
            ("CONSTANT", "LOGICAL") => Some(if contents.text() == "0" { ".false." } else { ".true." }.to_owned()),
            ("STRUCTURE", _) => {
                let parts = contents.items().iter().map(|part| self.value(part.items().first()?));
                Some(format!("{}({})", self.0.get(ty.text_at(1))?.name, parts.collect::<Option<Vec<_>>>()?.join(", ")))
            }
            _ => None,
        }
    }

    /// The bounds of a variable or a component, in parentheses; nothing for a scalar.
    fn shape(&self, shape: &Node) -> Option<String> {
        let [_, _, form, bounds @ ..] = shape.items() else { return Some(String::new()) };
        let dimensions =
            bounds.chunks(2).map(|pair| Some([self.value(&pair[0])?, self.value(pair.get(1)?)?].join(":")));
        let dimensions = dimensions.collect::<Option<Vec<_>>>().filter(|_| form.text() == "EXPLICIT")?;
        Some(format!("({})", dimensions.join(", ")))
    }

    fn derived_type(&self, symbol: &Symbol<'_>) -> Option<String> {
        let mut text = format!("type, bind(c) :: {}\n", symbol.has("IS_BIND_C").then_some(symbol.name)?);
        for component in symbol.components {
            let [_, name, ty, shape, ..] = component.items() else { return None };
            text += &format!("{} :: {}{}\n", self.ty(ty)?, name.text(), self.shape(shape)?);
        }
        Some(text + "end type")
    }

    fn constant(&self, symbol: &Symbol<'_>) -> Option<String> {
        Some(format!("{}, parameter :: {} = {}", self.ty(symbol.ty)?, symbol.name, self.value(symbol.detail)?))
    }

    fn variable(&self, symbol: &Symbol<'_>) -> Option<String> {
        let binding = if symbol.has("IN_COMMON") { String::new() } else { format!(", {}", binding(symbol)) };
        Some(format!("{}{binding} :: {}{}", self.ty(symbol.ty)?, symbol.name, self.shape(symbol.detail)?))
    }

    /// Not so for a generic name, or if a dummy is of a kind that not every flang has.
    fn is_callable(&self, symbol: &Symbol<'_>) -> bool {
        let is_wide = |dummy: &Node| {
            let ty = self.0.get(dummy.text()).map(|dummy| (dummy.ty.text_at(0), dummy.ty.text_at(1)));
            matches!(ty, Some(("REAL" | "COMPLEX", "10" | "16")))
        };
        symbol.flavor() == "PROCEDURE"
            && (symbol.has("MODULE-PROC") || symbol.has("EXTERNAL"))
            && !symbol.dummies.iter().any(is_wide)
    }

    fn procedure(&self, symbol: &Symbol<'_>) -> Option<String> {
        let (name, source) = (symbol.name, symbol.attributes.text_at(3));
        let result = if symbol.has("FUNCTION") { Some(self.ty(symbol.ty)?) } else { None };
        if source == "UNKNOWN" {
            return Some(format!("procedure({}) :: {name}", result.unwrap_or_default()));
        }
        let dummies = symbol.dummies.iter().map(|id| self.0.get(id.text()).copied()).collect::<Option<Vec<_>>>()?;
        let names: Vec<_> = dummies.iter().map(|dummy| dummy.name).collect();
        let declarations = dummies.iter().map(|dummy| self.dummy(dummy)).collect::<Option<String>>()?;
        let is_bound = source == "DECL" || !symbol.binding.is_empty();
        Some(format!(
            "{}interface\n{}{} {name}({}) {}\nimport\n{declarations}end\nend interface",
            if symbol.has("ABSTRACT") { "abstract " } else { "" },
            if symbol.has("PURE") { "pure " } else { "" },
            result.map_or_else(|| "subroutine".to_owned(), |ty| format!("{ty} function")),
            names.join(", &\n"),
            if is_bound { binding(symbol) } else { String::new() },
        ))
    }

    fn dummy(&self, dummy: &Symbol<'_>) -> Option<String> {
        let (name, extra) = (dummy.name, dummy.attributes.text_at(5).parse::<u32>().ok()?);
        if dummy.flavor() == "PROCEDURE" {
            return Some(format!("external :: {name}\n"));
        }
        let is_buffer = extra & NO_ARG_CHECK != 0;
        let mut text = if is_buffer { "integer".to_owned() } else { self.ty(dummy.ty)? };
        for (keyword, attribute) in [("IN", "intent(in)"), ("OPTIONAL", "optional"), ("VALUE", "value")] {
            text.extend(dummy.has(keyword).then(|| format!(", {attribute}")));
        }
        // Only the address of an array is passed, so only its rank matters.
        let shape = match (dummy.detail.text_at(0).parse::<u8>().ok(), dummy.detail.text_at(2)) {
            _ if dummy.has("POINTER") || dummy.has("ALLOCATABLE") => return None,
            (_, "") => String::new(),
            (Some(rank @ 1..), "EXPLICIT" | "ASSUMED_SIZE") => format!("({}*)", "1, ".repeat(usize::from(rank) - 1)),
            _ => return None,
        };
        text += &format!(" :: {name}{shape}\n");
        text.extend(is_buffer.then(|| format!("!dir$ ignore_tkr(tkr) {name}\n")));
        Some(text)
    }

    /// `None` if it would add nothing to a procedure of the same name.
    fn generic(&self, name: &str, specifics: &[Node]) -> Option<String> {
        let specifics = specifics.iter().filter_map(|id| self.0.get(id.text())).filter(|it| self.is_callable(it));
        let names: Vec<_> = specifics.map(|specific| specific.name).collect();
        let adds = names.iter().any(|specific| *specific != name);
        adds.then(|| format!("interface {name}\nprocedure {}\nend interface", names.join("\nprocedure ")))
    }
}

/// Names the symbol that gfortran gave a variable or a procedure of a module.
fn binding(Symbol { name, module, binding, .. }: &Symbol<'_>) -> String {
    let label = if binding.is_empty() { format!("__{module}_MOD_{name}") } else { (*binding).to_owned() };
    format!("bind(c, name='{label}')")
}

#[cfg(test)]
mod tests {
    use super::super::module_file::parse;
    use super::*;

    fn with_dummy_shape(shape: &str) -> Option<String> {
        let text = format!(
            "() () () () () ()
             (2 'send' 'm' '' 1 ((PROCEDURE X MODULE-PROC BODY X 0 0 EXTERNAL SUBROUTINE) () (UNKNOWN) 3 0 (4) ())
              4 'counts' '' '' 3 ((VARIABLE IN X X X 0 0 DUMMY) () (INTEGER 4) 0 0 () {shape}))
             ('send' 0 2)"
        );
        source("m", &parse(&text)?)
    }

    #[test]
    fn only_arrays_that_are_passed_by_address_are_declared() {
        assert!(with_dummy_shape("(2 0 ASSUMED_SIZE)").unwrap().contains("INTEGER(4), intent(in) :: counts(1, *)\n"));
        assert_eq!(with_dummy_shape("(1 0 ASSUMED_SHAPE)"), None);
        assert_eq!(with_dummy_shape("(-1 0 ASSUMED_RANK)"), None);
        assert_eq!(with_dummy_shape("(("), None);
    }
}
