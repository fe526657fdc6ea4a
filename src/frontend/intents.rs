//! The intents of the dummy arguments of procedures that a source only declares. flang's IR does not have them.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use accolade_dialects::fir::library::Routine;
use accolade_dialects::fir::mangle;
use accolade_dialects::func;
use accolade_ir_core::{Module, Op};
use accolade_passes::check::Intent;

use super::lexer::{self, Kind, Syntax};
use super::modules::reachable;
use super::statement::{self, Class, Header, Statement};

/// The intents of each procedure, by its name or by its binding label.
#[derive(Default)]
pub(super) struct Interfaces(HashMap<String, Vec<Option<Intent>>>);

/// A procedure whose specification is being read.
struct Open {
    name: String,
    dummies: Vec<(String, Option<Intent>)>,
}

impl Interfaces {
    /// Those that the interface blocks of `text` declare.
    pub(super) fn of(text: &[u8], syntax: Syntax) -> Self {
        let mut interfaces = Self::default();
        interfaces.add(text, syntax, 0);
        interfaces
    }

    /// `depth` is the number of interface blocks that `text` starts in.
    fn add(&mut self, text: &[u8], syntax: Syntax, mut depth: usize) {
        let mut open = Vec::new();
        for line in lexer::lines(text, syntax).iter().filter(|line| line.kind == Kind::Code) {
            for statement in line.statements().map(Statement::new) {
                match (statement.class(), statement.header()) {
                    (Class::Interface, _) => depth += 1,
                    (Class::EndInterface, _) => depth = depth.saturating_sub(1),
                    (Class::EndUnit, _) => self.0.extend(
                        open.pop().map(|it: Open| (it.name, it.dummies.into_iter().map(|dummy| dummy.1).collect())),
                    ),
                    (_, Some(Header::Procedure(name))) if open.len() < depth => open.push(Open::new(&statement, name)),
                    (Class::Specification, _) => open.last_mut().into_iter().for_each(|it| it.specify(&statement)),
                    _ => {}
                }
            }
        }
    }

    /// Adds the `wanted` procedures of a `.mod` file. That can be large, so no others are read.
    fn add_module(&mut self, text: &str, wanted: &HashSet<&str>) {
        for (at, keyword) in text.match_indices("subroutine ").chain(text.match_indices("function ")) {
            let rest = &text[at..];
            let header = rest.lines().next().unwrap_or_default();
            let names = [statement::name(&header[keyword.len()..]), header.split('"').nth(1)];
            if names.into_iter().flatten().any(|name| wanted.contains(name))
                && let Some(end) = rest.find("\nend\n")
            {
                self.add(&rest.as_bytes()[..end + "\nend\n".len()], Syntax::FREE, 1);
            }
        }
    }

    /// Marks the functions that `code` declares, with these interfaces and those of the modules `used`.
    pub(super) fn mark(mut self, code: &mut Module, used: Vec<String>, folders: &[PathBuf]) {
        let wanted: HashSet<_> = code.ops().filter_map(declared_name).collect();
        for text in reachable(if wanted.is_empty() { Vec::new() } else { used }, folders) {
            self.add_module(&text, &wanted);
        }
        let cx = code.cx().clone();
        for unit in code.units_mut() {
            let marks: Vec<_> =
                unit.top_ops().filter_map(|op| Some((op.id(), self.0.get(declared_name(op)?)?))).collect();
            for (function, intents) in marks.into_iter().filter(|(_, it)| it.iter().any(Option::is_some)) {
                unit.set_attr(function, Intent::ATTRIBUTE, cx.string_attr(&Intent::spell(intents)));
            }
        }
    }
}

fn declared_name(op: Op<'_>) -> Option<&str> {
    let symbol = op.cast::<func::Func>().filter(|function| !function.is_defined())?.symbol_name()?;
    Routine::of(symbol).is_none().then(|| mangle::source_name(symbol))
}

impl Open {
    fn new(header: &Statement<'_>, name: &str) -> Self {
        let after_name =
            ["subroutine", "function"].iter().find_map(|it| header.text.split_once(&format!("{it}{name}")));
        let (dummies, suffix) = after_name.and_then(|(_, rest)| statement::parenthesized(rest)).unwrap_or_default();
        let quoted: Vec<_> = header.chars.iter().filter(|char| char.is_quoted).map(|char| char.byte).collect();
        let label = String::from_utf8_lossy(&quoted).trim_matches(['"', '\'', ' ']).to_owned();
        Self {
            name: if suffix.contains("name=") { label } else { name.to_owned() },
            dummies: dummies.split_terminator(',').map(|dummy| (dummy.to_owned(), None)).collect(),
        }
    }

    fn specify(&mut self, specification: &Statement<'_>) {
        let spellings = [("intent(in)", Intent::In), ("intent(out)", Intent::Out), ("intent(inout)", Intent::InOut)];
        let Some((_, intent)) = spellings.into_iter().find(|(word, _)| specification.text.contains(word)) else {
            return;
        };
        for (entity, _) in specification.entities() {
            self.dummies.iter_mut().filter(|dummy| dummy.0 == entity).for_each(|dummy| dummy.1 = Some(intent));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_interface_bodies_count_and_a_label_names_one() {
        let text = "subroutine own(x)\nreal, intent(in) :: x\ninterface\n\
                    real(8) function f(a, n, b) bind(c, name='Big_F')\nreal, intent(in out) :: a(n, 2)\nintent(out) b\n\
                    end function\nend interface\nend";
        let found = Interfaces::of(text.as_bytes(), Syntax::FREE).0;
        assert_eq!(found, [("Big_F".to_owned(), vec![Some(Intent::InOut), None, Some(Intent::Out)])].into());
    }
}
