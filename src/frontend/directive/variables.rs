//! Parsing the variables and expressions in clauses.

use std::collections::HashMap;

use accolade_dialects::acc::{DeviceType, Purpose, ReductionOperator};
use accolade_ir_core::{Diagnostic, Result, Severity};
use accolade_passes::constructs::{Clause, EXTENSION, Operand, Variable};

use super::grammar::OPERATORS;
use super::{Clauses, Parser, Piece};
use crate::frontend::statement;

impl Parser<'_> {
    fn operand(&mut self, piece: Piece<'_>, text: Vec<u8>, is_value: bool) -> usize {
        self.operands.push(Operand { text, place: self.positions.place(piece.offset), is_value });
        self.operands.len() - 1
    }

    pub(super) fn value(&mut self, piece: Piece<'_>) -> Result<usize> {
        if piece.text.is_empty() {
            return Err(self.error(piece, "an expression is missing here").with_help("write one, or remove the rest"));
        }
        if let Some(first) = [',', ':', ';'].into_iter().find_map(|it| piece.split(it).split_last()?.1.first().copied())
        {
            let rest = piece.part(first.text.len()..piece.text.len());
            let error = self.error(rest, "only one expression can stand here");
            return Err(error.with_help(format_args!("remove `{}`", rest.shown())));
        }
        Ok(self.operand(piece, piece.spelled(), true))
    }

    /// A value, or a `*` that leaves it to the compiler.
    pub(super) fn size(&mut self, piece: Piece<'_>) -> Result<usize> {
        if piece.text == "*" { Ok(self.operand(piece, b"-1".into(), true)) } else { self.value(piece) }
    }

    /// Takes the operator from the front of `list`.
    pub(super) fn reduction(&mut self, list: &mut Piece<'_>) -> Result<Purpose> {
        let missing = self.error(*list, "a reduction needs an operator");
        let operator =
            list.label().ok_or_else(|| missing.with_help(format_args!("write `+:{}`, for one", list.shown())))?;
        if operator.text == "-" {
            self.extension(operator, "OpenACC has no reduction with `-`; it is taken for `+`, which means the same");
            return Ok(Purpose::Reduction(ReductionOperator::Add));
        }
        self.choice(operator, &OPERATORS, "reduction operator").map(Purpose::Reduction)
    }

    /// With `has_strides`, a subarray may have a stride, and is then one operand.
    pub(super) fn variables(&mut self, list: Piece<'_>, has_strides: bool) -> Result<Vec<Variable>> {
        list.split(',').into_iter().map(|item| self.variable(item, has_strides)).collect()
    }

    fn variable(&mut self, item: Piece<'_>, has_strides: bool) -> Result<Variable> {
        let text = item.text;
        let is_common = text.strip_prefix('/').and_then(|it| it.strip_suffix('/')).is_some_and(statement::is_name);
        if !is_common && statement::after_designator(text) != Some("") {
            let message = if text.is_empty() {
                "a variable is missing here".to_owned()
            } else {
                format!("`{}` is not a variable", item.shown())
            };
            return Err(self.error(item, message).with_help("name a variable, a subarray, a component or a `/block/`"));
        }
        let name = text.trim_matches('/').to_owned();
        let opens = |&at: &usize| statement::parenthesized(&text[at..]).is_some_and(|(_, rest)| rest.is_empty());
        let last = text.match_indices('(').map(|(at, _)| at).find(opens).unwrap_or(text.len());
        let ranges = item.part(last..text.len()).arguments().map_or_else(Vec::new, |all| all.split(','));
        let stride = ranges.iter().find_map(|range| range.split(':').get(2).copied().filter(|it| it.text != "1"));
        if let Some(stride) = stride {
            let error = self.error(stride, "a subarray in a clause cannot have a stride");
            let whole = has_strides.then(|| self.operand(item, item.spelled(), false));
            let base = whole.ok_or_else(|| error.with_help("name all the elements from its first to its last"))?;
            return Ok(Variable { name, base, subscripts: Vec::new() });
        }
        let (base, mut subscripts) = (self.operand(item, item.part(0..last).spelled(), false), Vec::new());
        for range in ranges {
            subscripts.push(match range.split(':')[..] {
                [first, last, ..] => {
                    let mut bound = |it: Piece<'_>| (!it.text.is_empty()).then(|| self.value(it)).transpose();
                    [bound(first)?, bound(last)?]
                }
                _ => [Some(self.value(range)?); 2],
            });
        }
        Ok(Variable { name, base, subscripts })
    }

    /// The locality of a `do concurrent`, as clauses. `None` leaves what is not understood to flang.
    pub(in crate::frontend) fn locality(&mut self, mut rest: Piece<'_>) -> Option<Clauses> {
        let mut clauses = Vec::new();
        while !rest.text.is_empty() {
            let keyword = rest.keyword(["local", "local_init", "reduce", "shared", "default"].into_iter(), &[])?;
            let mut list = rest.arguments()?;
            let purpose = match keyword {
                "local" => Some(Purpose::Private),
                "local_init" => None,
                "reduce" => Some(self.reduction(&mut list).ok()?),
                _ => continue,
            };
            let clause = |variable| match purpose {
                Some(purpose) => (DeviceType::None, Clause::Copies(purpose, variable)),
                None => (DeviceType::None, Clause::LocalInit(variable)),
            };
            clauses.extend(self.variables(list, false).ok()?.into_iter().map(clause));
        }
        Some(clauses)
    }
}

/// Drops each clause that gives a variable what another gives it already, and returns a warning for each.
pub(in crate::frontend) fn drop_repeats(clauses: &mut Clauses, operands: &[Operand]) -> Vec<Diagnostic> {
    // A copy that starts with a value also serves as one that does not.
    let strength = |purpose| match purpose {
        Purpose::Private => 0,
        Purpose::Firstprivate => 1,
        _ => 2,
    };
    let (mut kept, mut dropped) = (HashMap::new(), Vec::new());
    for (position, (_, clause)) in clauses.iter().enumerate() {
        let (data, strength, variable) = match clause {
            Clause::Data(data, _, variable) => (Some(*data), 0, variable),
            Clause::Copies(purpose, variable) => (None, strength(*purpose), variable),
            _ => continue,
        };
        let best = kept.entry((data, &variable.name)).or_insert((position, strength));
        if best.0 != position {
            let loser = if strength > best.1 { std::mem::replace(best, (position, strength)).0 } else { position };
            let warning =
                Diagnostic::error(operands[variable.base].place.clone(), format!("`{}` is named twice", variable.name));
            dropped.push((loser, warning.with_severity(Severity::Warning).with_code(EXTENSION)));
        }
    }
    dropped.sort_by_key(|&(position, _)| position);
    dropped.iter().rev().for_each(|&(position, _)| _ = clauses.remove(position));
    dropped.into_iter().map(|(_, warning)| warning).collect()
}
