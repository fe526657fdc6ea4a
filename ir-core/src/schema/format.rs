//! Compiles the format string of an op into the elements that the reader and the writer step through.

use super::{Field, OpSpec};
use crate::{Op, OpState, Reader, Result, Writer};

/// A hand-written piece of an op's syntax, which its format names as `%name`.
#[derive(Clone, Copy)]
pub struct Custom {
    name: &'static str,
    pub(crate) read: fn(&mut Reader<'_>, &mut OpState) -> Result<()>,
    pub(crate) write: for<'a> fn(&mut Writer<'a>, Op<'a>),
    pub(crate) is_present: fn(Op<'_>) -> bool,
    attrs: &'static [&'static str],
}

impl Custom {
    /// A piece that `read` reads and `write` writes, with any space that comes before it.
    pub const fn new(
        name: &'static str,
        read: fn(&mut Reader<'_>, &mut OpState) -> Result<()>,
        write: for<'a> fn(&mut Writer<'a>, Op<'a>),
    ) -> Self {
        Self { name, read, write, is_present: |_| true, attrs: &[] }
    }

    /// Says when an optional part that depends on this piece is written.
    pub const fn present_if(mut self, is_present: fn(Op<'_>) -> bool) -> Self {
        self.is_present = is_present;
        self
    }

    /// Names the declared attributes that the piece spells, which `%attrs` then leaves out.
    pub const fn spells(mut self, attrs: &'static [&'static str]) -> Self {
        self.attrs = attrs;
        self
    }
}

/// A list of values, or of their types.
#[derive(Clone, Copy)]
pub(crate) enum Values {
    Operands(usize),
    AllOperands,
    Results(usize),
    AllResults,
}

pub(crate) enum Element {
    Literal { text: Box<str>, tokens: Box<[Box<str>]> },
    Operands(usize),
    AllOperands,
    Types(Values),
    Signature,
    Attr { slot: usize, qualified: bool },
    AttrDict { keyword: bool },
    Region(usize),
    Successors(usize),
    Custom(&'static Custom),
    Optional { part: Part, otherwise: Box<[Element]> },
    Clauses(Box<[Part]>),
}

/// Elements that are there or not.
pub(crate) struct Part {
    pub(crate) elements: Box<[Element]>,
    /// The position of the element that decides whether the part is written.
    pub(crate) anchor: usize,
    /// The position of the element that decides whether it is read.
    pub(crate) opener: usize,
    /// Copies of what those two most often test, which rule the part out without a look at its elements.
    pub(crate) first_byte: Option<u8>,
    pub(crate) anchor_group: Option<usize>,
}

pub(crate) struct Format {
    pub(crate) elements: Box<[Element]>,
    /// The slots of the attributes that the format spells.
    pub(crate) spelled_attrs: u64,
}

impl Format {
    pub(crate) fn compile(spec: &'static OpSpec, text: &'static str) -> Self {
        let mut compiler = Compiler { spec, rest: text, spelled_attrs: 0 };
        let elements = compiler.sequence();
        if !compiler.rest.is_empty() {
            compiler.fail("unbalanced braces");
        }
        Self { elements, spelled_attrs: compiler.spelled_attrs }
    }
}

struct Compiler {
    spec: &'static OpSpec,
    rest: &'static str,
    spelled_attrs: u64,
}

fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

fn position(fields: &[Field], name: &str) -> Option<usize> {
    fields.iter().position(|field| field.name == name)
}

impl Compiler {
    fn fail(&self, problem: &str) -> ! {
        panic!("the format of `{}`: {problem}, before `{}`", self.spec.name, self.rest)
    }

    fn eat(&mut self, c: char) -> bool {
        self.rest.strip_prefix(c).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, c: char) {
        if !self.eat(c) {
            self.fail(&format!("expected `{c}`"));
        }
    }

    fn word(&mut self) -> &'static str {
        let (word, rest) = self.rest.split_at(self.rest.find(|c| !is_word(c)).unwrap_or(self.rest.len()));
        self.rest = rest;
        word
    }

    fn argument(&mut self) -> &'static str {
        self.expect('(');
        let word = self.word();
        self.expect(')');
        word
    }

    fn sequence(&mut self) -> Box<[Element]> {
        let mut elements = Vec::new();
        while !self.rest.is_empty() && !self.rest.starts_with(['}', '|']) {
            elements.push(if self.eat('$') {
                self.variable()
            } else if self.eat('%') {
                self.directive()
            } else if self.eat('{') {
                let part = self.part();
                let otherwise = if self.eat('|') { self.sequence() } else { Box::default() };
                self.expect('}');
                Element::Optional { part, otherwise }
            } else {
                self.literal()
            });
        }
        elements.into()
    }

    fn part(&mut self) -> Part {
        let elements = self.sequence();
        let anchor = elements.iter().position(|element| !matches!(element, Element::Literal { .. }));
        let opener = elements.iter().position(|e| !matches!(e, Element::Literal { tokens, .. } if tokens.is_empty()));
        let (Some(anchor), Some(opener)) = (anchor, opener) else { self.fail("an optional part has no directive") };
        let decides = |element: &Element| {
            use Element::{AllOperands, Attr, Literal, Operands, Region, Types};
            matches!(element, Literal { .. } | Operands(_) | AllOperands | Types(_) | Attr { .. } | Region(_))
        };
        if !decides(&elements[opener])
            || !(decides(&elements[anchor]) || matches!(elements[anchor], Element::Custom(_)))
        {
            self.fail("an optional part must start with text, operands, types, an attribute or a region");
        }
        let first_byte =
            if let Element::Literal { tokens, .. } = &elements[opener] { tokens[0].bytes().next() } else { None };
        let anchor_group = if let Element::Operands(group) = elements[anchor] { Some(group) } else { None };
        Part { elements, anchor, opener, first_byte, anchor_group }
    }

    fn literal(&mut self) -> Element {
        let mut text = String::new();
        while !self.rest.starts_with(['$', '%', '{', '}', '|']) {
            self.eat('\\');
            let Some(c) = self.rest.chars().next() else { break };
            text.push(c);
            self.eat(c);
        }
        let mut tokens = Vec::new();
        let mut rest = text.trim_start();
        while !rest.is_empty() {
            let word = rest.find(|c| !is_word(c)).unwrap_or(rest.len());
            let (token, after) = rest.split_at(if rest.starts_with("->") { 2 } else { word.max(1) });
            tokens.push(token.into());
            rest = after.trim_start();
        }
        Element::Literal { text: text.into(), tokens: tokens.into() }
    }

    fn variable(&mut self) -> Element {
        let name = self.word();
        (position(self.spec.operands, name).map(Element::Operands))
            .or_else(|| position(self.spec.regions, name).map(Element::Region))
            .or_else(|| position(self.spec.successors, name).map(Element::Successors))
            .unwrap_or_else(|| Element::Attr { slot: self.spell_attr(name), qualified: false })
    }

    fn spell_attr(&mut self, name: &str) -> usize {
        let Some(slot) = self.spec.attrs.iter().position(|field| field.name == name) else {
            self.fail(&format!("`{name}` is not declared"))
        };
        self.spelled_attrs |= 1 << slot;
        slot
    }

    fn directive(&mut self) -> Element {
        match self.word() {
            "operands" => Element::AllOperands,
            "signature" => Element::Signature,
            "attrs" => Element::AttrDict { keyword: false },
            "attributes" => Element::AttrDict { keyword: true },
            "type" => Element::Types(self.typed_values()),
            "qualified" => {
                let name = self.argument();
                Element::Attr { slot: self.spell_attr(name), qualified: true }
            }
            "clauses" => {
                self.expect('{');
                let mut clauses = vec![self.part()];
                while self.eat('|') {
                    clauses.push(self.part());
                }
                self.expect('}');
                Element::Clauses(clauses.into())
            }
            name => {
                let Some(custom) = self.spec.customs.iter().find(|custom| custom.name == name) else {
                    self.fail(&format!("no custom piece is named `{name}`"))
                };
                custom.attrs.iter().for_each(|attr| _ = self.spell_attr(attr));
                Element::Custom(custom)
            }
        }
    }

    fn typed_values(&mut self) -> Values {
        match self.argument() {
            "operands" => Values::AllOperands,
            "results" => Values::AllResults,
            name => (position(self.spec.operands, name).map(Values::Operands))
                .or_else(|| position(self.spec.results, name).map(Values::Results))
                .unwrap_or_else(|| self.fail(&format!("`{name}` is no operand or result"))),
        }
    }
}
