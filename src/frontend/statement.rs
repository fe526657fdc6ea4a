//! Telling Fortran's statements apart, as far as finding its scopes and loops needs.
//!
//! All text here is [squeezed](super::lexer::squeezed). flang judges whether a statement is valid.

use std::ops::Range;

use super::lexer::{self, Char};

const TYPES: [&str; 10] =
    ["integer", "real", "doubleprecision", "doublecomplex", "complex", "character", "logical", "byte", "type", "class"];
const PREFIXES: [&str; 8] =
    ["recursive", "non_recursive", "pure", "impure", "elemental", "simple", "module", "attributes"];
const SPECIFICATIONS: [&str; 38] = [
    "use",
    "import",
    "implicit",
    "parameter",
    "format",
    "data",
    "procedure",
    "allocatable",
    "asynchronous",
    "bind",
    "codimension",
    "common",
    "contiguous",
    "dimension",
    "equivalence",
    "external",
    "intent",
    "intrinsic",
    "namelist",
    "optional",
    "pointer",
    "protected",
    "public",
    "private",
    "save",
    "target",
    "value",
    "volatile",
    "enum",
    "endenum",
    "generic",
    "structure",
    "endstructure",
    "union",
    "endunion",
    "map",
    "endmap",
    "record",
];
const UNITS: [&str; 7] = ["subroutine", "function", "module", "submodule", "program", "procedure", "blockdata"];

/// A statement without its label.
pub(super) struct Statement<'l> {
    pub(super) label: Option<u32>,
    pub(super) chars: &'l [Char],
    pub(super) text: String,
}

/// How a `do` construct repeats.
#[derive(Clone, PartialEq, Eq, Debug)]
pub(super) enum Control {
    Counted,
    /// With the number of its indices, and where its locality specifiers are.
    Concurrent {
        depth: usize,
        locality: Range<usize>,
    },
    /// `do while`, or no control at all.
    Open,
}

#[derive(Clone, PartialEq, Eq, Debug)]
pub(super) enum Class<'s> {
    /// With its variable's name, if it could also define a statement function.
    Assignment(Option<&'s str>),
    /// With the label of its last statement.
    Do(Option<u32>, Control),
    EndDo,
    Block,
    EndBlock,
    IfThen,
    EndIf,
    Contains,
    Entry,
    Return,
    Interface,
    EndInterface,
    TypeDefinition,
    EndType,
    EndUnit,
    Specification,
    Executable,
}

/// The first statement of a program unit or procedure.
#[derive(PartialEq, Eq, Debug)]
pub(super) enum Header<'s> {
    Module(&'s str),
    Submodule { root: &'s str, parent: Option<&'s str>, name: &'s str },
    BlockData,
    Program,
    Procedure(&'s str),
}

impl<'l> Statement<'l> {
    pub(super) fn new(chars: &'l [Char]) -> Self {
        let (label, chars) = chars.split_at(chars.iter().take_while(|char| char.byte.is_ascii_digit()).count());
        Self { label: lexer::squeezed(label).parse().ok(), chars, text: lexer::squeezed(chars) }
    }

    pub(super) fn class(&self) -> Class<'_> {
        if let Some(function) = assignment(&self.text) {
            return Class::Assignment(function);
        }
        let is_colon = |rest: &&str| !rest.starts_with(':');
        let text =
            after_name(&self.text).and_then(|rest| rest.strip_prefix(':')).filter(is_colon).unwrap_or(&self.text);
        let starts = |keywords: &[&str]| keywords.iter().any(|keyword| text.starts_with(keyword));
        let defines_type = |rest: &str| rest.starts_with([',', ':']) || after_name(rest).is_some();
        match text {
            "block" => Class::Block,
            "contains" => Class::Contains,
            "return" => Class::Return,
            "end" => Class::EndUnit,
            _ if starts(&["enddo"]) => Class::EndDo,
            _ if starts(&["endif"]) => Class::EndIf,
            _ if text.strip_prefix("if").and_then(parenthesized).is_some_and(|(_, rest)| rest == "then") => {
                Class::IfThen
            }
            _ if starts(&["endblock"]) => Class::EndBlock,
            _ if starts(&["endinterface"]) => Class::EndInterface,
            _ if starts(&["endtype"]) => Class::EndType,
            _ if UNITS.iter().any(|unit| text.strip_prefix("end").is_some_and(|it| it.starts_with(unit))) => {
                Class::EndUnit
            }
            _ if starts(&["entry"]) => Class::Entry,
            _ if starts(&["interface", "abstractinterface"]) => Class::Interface,
            _ if starts(&["typeis(", "classis(", "classdefault"]) => Class::Executable,
            _ if text.strip_prefix("type").is_some_and(defines_type) => Class::TypeDefinition,
            _ if let Some(class) = self.do_statement(text) => class,
            _ if starts(&TYPES) || starts(&SPECIFICATIONS) => Class::Specification,
            _ => Class::Executable,
        }
    }

    /// `text` is the end of the statement.
    fn do_statement(&self, text: &str) -> Option<Class<'_>> {
        let rest = text.strip_prefix("do")?;
        let (label, rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
        let rest = rest.strip_prefix(',').unwrap_or(rest);
        let control = if after_name(rest).is_some_and(|rest| rest.starts_with('=')) {
            Control::Counted
        } else if let Some((header, locality)) = rest.strip_prefix("concurrent").and_then(parenthesized) {
            let indices = split(header, ',').into_iter().filter(|part| split(&header[part.clone()], ':').len() > 1);
            Control::Concurrent { depth: indices.count(), locality: self.text.len() - locality.len()..self.text.len() }
        } else {
            (rest.is_empty() || rest.starts_with("while(")).then_some(Control::Open)?
        };
        Some(Class::Do(label.parse().ok(), control))
    }

    /// What the statement starts, if it stands where a unit or procedure can start.
    pub(super) fn header(&self) -> Option<Header<'_>> {
        let text = &self.text[..];
        if assignment(text).is_some() {
            return None;
        }
        if let Some(name) = text.strip_prefix("module").filter(|name| is_name(name)) {
            return Some(Header::Module(name));
        }
        if let Some((parents, name)) = text.strip_prefix("submodule").and_then(parenthesized) {
            let (root, parent) = parents.split_once(':').map_or((parents, None), |(root, parent)| (root, Some(parent)));
            return Some(Header::Submodule { root, parent, name });
        }
        let units = [("blockdata", Header::BlockData), ("program", Header::Program)];
        let unit = units.into_iter().find(|(keyword, _)| text.starts_with(keyword));
        unit.map(|(_, header)| header).or_else(|| procedure_name(text).map(Header::Procedure))
    }

    /// The module that a `use` statement names, unless that says `intrinsic`.
    pub(super) fn used_module(&self) -> Option<&str> {
        let rest = self.text.strip_prefix("use").filter(|_| assignment(&self.text).is_none())?;
        let rest = rest.strip_prefix(",non_intrinsic").unwrap_or(rest);
        name(rest.strip_prefix("::").unwrap_or(rest))
    }

    /// The type and attributes of a specification, and its list of entities.
    fn halves(&self) -> (&str, &str) {
        self.text.split_once("::").unwrap_or_else(|| {
            let keywords = TYPES.iter().chain(&SPECIFICATIONS);
            let rest = keywords.filter_map(|keyword| self.text.strip_prefix(keyword)).next().unwrap_or_default();
            self.text.split_at(self.text.len() - after_kind(rest).len())
        })
    }

    /// The names that a specification lists, each with whether this makes it a character, and optional.
    pub(super) fn entities(&self) -> impl Iterator<Item = (&str, [bool; 2])> {
        let (head, list) = self.halves();
        let facts = [head.starts_with("character"), head.split(',').any(|word| word == "optional")];
        split(list, ',').into_iter().filter_map(move |part| Some((name(&list[part])?, facts)))
    }

    /// The names that a specification gives a shape, and whether each is of assumed rank or type. It may list more.
    pub(super) fn arrays(&self) -> Vec<(&str, bool)> {
        let (head, list) = self.halves();
        let is_assumed = head.starts_with("type(*)") || head.contains("dimension(..)");
        let entity = |part: Range<usize>| {
            let entity = list[part].rsplit('/').next()?;
            let rest = after_name(entity)?;
            (is_assumed || rest.starts_with('(') || head.contains(",dimension("))
                .then_some((name(entity)?, is_assumed || rest.starts_with("(..)")))
        };
        split(list, ',').into_iter().filter_map(entity).collect()
    }
}

/// The name in an `include` line.
pub(super) fn included_file(chars: &[Char]) -> Option<Vec<u8>> {
    let (keyword, quoted) = chars.split_at_checked("include".len())?;
    let [open, name @ .., _] = quoted else { return None };
    (open.is_quoted && lexer::squeezed(keyword) == "include").then(|| lexer::spelled(name))
}

/// The name that `text` starts with.
pub(super) fn name(text: &str) -> Option<&str> {
    let length = text.bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || b"_$".contains(&byte)).count();
    text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_').then(|| &text[..length])
}

fn after_name(text: &str) -> Option<&str> {
    name(text).map(|name| &text[name.len()..])
}

pub(super) fn is_name(text: &str) -> bool {
    after_name(text) == Some("")
}

/// What the brackets at the start of `text` hold, and what follows them.
pub(super) fn parenthesized(text: &str) -> Option<(&str, &str)> {
    let mut depth = 0;
    let is_last = |byte| {
        depth += nesting(byte);
        depth == 0
    };
    let end = text.starts_with(['(', '[']).then(|| text.bytes().position(is_last))??;
    Some((&text[1..end], &text[end + 1..]))
}

fn nesting(byte: u8) -> isize {
    isize::from(b"([".contains(&byte)) - isize::from(b")]".contains(&byte))
}

/// The parts of `text` between the `separator`s that are in no brackets.
pub(super) fn split(text: &str, separator: char) -> Vec<Range<usize>> {
    let (mut parts, mut start, mut depth) = (Vec::new(), 0, 0);
    for (at, byte) in text.bytes().enumerate() {
        depth += nesting(byte);
        if depth == 0 && char::from(byte) == separator {
            parts.push(start..at);
            start = at + 1;
        }
    }
    parts.push(start..text.len());
    parts
}

/// What follows the variable that `text` starts with, and its subscripts and components.
pub(super) fn after_designator(text: &str) -> Option<&str> {
    let mut rest = after_name(text)?;
    while let Some(after) = parenthesized(rest).map(|(_, after)| after).or_else(|| after_name(rest.strip_prefix('%')?))
    {
        rest = after;
    }
    Some(rest)
}

fn assignment(text: &str) -> Option<Option<&str>> {
    let value = after_designator(text)?.strip_prefix('=').filter(|value| split(value, ',').len() == 1)?;
    let takes_names = |(arguments, rest): (&str, &str)| {
        rest.len() == value.len() + 1 && !value.starts_with('>') && arguments.split_terminator(',').all(is_name)
    };
    Some(name(text).filter(|_| after_name(text).and_then(parenthesized).is_some_and(takes_names)))
}

/// What follows a type's `(8)`, `*8` or `*(*)`.
fn after_kind(text: &str) -> &str {
    let text = text.strip_prefix('*').map_or(text, |rest| rest.trim_start_matches(|it: char| it.is_ascii_digit()));
    parenthesized(text).map_or(text, |(_, rest)| rest)
}

fn procedure_name(mut text: &str) -> Option<&str> {
    loop {
        if let Some(rest) = text.strip_prefix("subroutine") {
            return name(rest);
        }
        if let Some(rest) = text.strip_prefix("function") {
            let (arguments, _) = parenthesized(after_kind_of_result(after_name(rest)?))?;
            return name(rest).filter(|_| arguments.split_terminator(',').all(is_name));
        }
        text = after_kind(PREFIXES.iter().chain(&TYPES).find_map(|prefix| text.strip_prefix(prefix))?);
    }
}

/// Old code gives the kind after the name: `real function f*8(x)`.
fn after_kind_of_result(text: &str) -> &str {
    text.trim_start_matches(|it: char| it == '*' || it.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::frontend::lexer::Syntax;

    fn check<T>(text: &str, test: impl FnOnce(&Statement<'_>) -> T) -> T {
        test(&Statement::new(&lexer::lines(text.as_bytes(), Syntax::FREE)[0].chars))
    }

    #[test]
    fn keywords_are_not_reserved() {
        for (text, class) in [
            ("do 10 i = 1.5", Class::Assignment(None)),
            ("do 10, i = 1, 5", Class::Do(Some(10), Control::Counted)),
            ("rows: do while (a(1, 2) > 0)", Class::Do(None, Control::Open)),
            ("do while = 1, 2", Class::Do(None, Control::Counted)),
            ("double precision :: x = 1, y = 2", Class::Specification),
            ("enddo(i, j) = 'a,b'", Class::Assignment(Some("enddo"))),
            ("if (x) end = 1", Class::Executable),
            ("type is (t)", Class::Executable),
            ("type, extends(t) :: u", Class::TypeDefinition),
            ("type(t) u", Class::Specification),
            ("90 end subroutine s", Class::EndUnit),
            ("end select", Class::Executable),
        ] {
            check(text, |statement| assert_eq!(statement.class(), class, "{text}"));
        }
    }

    #[test]
    fn a_concurrent_header_has_indices_a_mask_and_locality() {
        let control = Control::Concurrent { depth: 2, locality: 48..56 };
        let text = "do concurrent (integer :: i=1:n, j=1:n, any(a(1:2) > 0)) local(t)";
        check(text, |statement| assert_eq!(statement.class(), Class::Do(None, control)));
    }

    #[test]
    fn headers_have_prefixes() {
        for text in ["pure real(8) function f(x) result(y)", "character*(*) function f()", "module subroutine f(x)"] {
            check(text, |statement| assert_eq!(statement.header(), Some(Header::Procedure("f")), "{text}"));
        }
        check("real function1(10)", |statement| assert_eq!(statement.header(), None));
    }

    #[test]
    fn arrays_are_found_in_any_specification() {
        check("real*8 x, a(n, 2), b(..)", |statement| assert_eq!(statement.arrays(), [("a", false), ("b", true)]));
        check("real, dimension(..) :: a", |statement| assert_eq!(statement.arrays(), [("a", true)]));
        check("common /c/ a(2), x", |statement| assert_eq!(statement.arrays(), [("a", false)]));
    }
}
