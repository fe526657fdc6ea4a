//! Parsing one directive (OpenACC 3.3, section 2). Expressions and variables are left for flang to read.

mod clauses;
mod grammar;
mod piece;
mod variables;

use std::fmt::Display;

use accolade_dialects::acc::DeviceType;
use accolade_ir_core::{Diagnostic, Result, Severity};
use accolade_passes::constructs::{Atomic, Clause, EXTENSION, Operand};

pub(super) use self::clauses::standard_text;
pub(super) use self::grammar::Name;
use self::grammar::{ALIASES, DIRECTIVES, VENDORS, advice, look_up};
pub(super) use self::piece::Piece;
pub(super) use self::variables::drop_repeats;
use super::positions::Positions;
use super::statement;

pub(super) type Clauses = Vec<(DeviceType, Clause)>;

/// A directive as it is written.
pub(super) struct Written {
    pub(super) name: Name,
    pub(super) is_end: bool,
    /// Whether `loop` follows the name of a compute construct.
    pub(super) is_combined: bool,
    /// Of a combined directive, those of its construct.
    pub(super) clauses: Clauses,
    pub(super) loop_clauses: Clauses,
    pub(super) atomic: Option<Atomic>,
    /// The procedures that a `routine` directive names.
    pub(super) procedures: Vec<String>,
    /// The clauses of a `routine` directive, as they are spelled.
    pub(super) routine: Vec<(DeviceType, Vec<u8>)>,
}

pub(super) struct Parser<'a> {
    pub(super) positions: &'a Positions<'a>,
    pub(super) operands: &'a mut Vec<Operand>,
    pub(super) warnings: &'a mut Vec<Diagnostic>,
}

impl Parser<'_> {
    /// Returns nothing for a directive that can be ignored.
    pub(super) fn directive(&mut self, mut rest: Piece<'_>) -> Result<Option<Written>> {
        let (start, words) = (rest, known_words());
        if rest.text.is_empty() {
            return Ok(None);
        }
        if let Some(name) = rest.keyword(VENDORS.into_iter(), &[]) {
            self.extension(start, format_args!("`{name}` is a vendor's own directive, and is ignored"));
            return Ok(None);
        }
        let is_end = rest.keyword(["end"].into_iter(), &words).is_some();
        let names = DIRECTIVES.iter().filter(|(_, name)| !is_end || name.has_end()).map(|&(keyword, _)| keyword);
        let Some(name) = rest.keyword(names.clone(), &words).and_then(|keyword| look_up(&DIRECTIVES, keyword)) else {
            let word = rest.word();
            let message = match is_end {
                true if word.text.is_empty() => "`end` must name its construct".to_owned(),
                true => format!("`{}` is no construct that `end` can close", word.shown()),
                false => format!("`{}` is not an OpenACC directive", word.shown()),
            };
            let slip = if matches!(word.text, "enter" | "exit") { format!("{} data", word.text) } else { word.shown() };
            return Err(self.error(word, message).with_help(advice(&slip, names.chain((!is_end).then_some("end")))));
        };
        let is_combined = name.is_compute() && rest.keyword(["loop"].into_iter(), &words).is_some();
        let mut written = Written {
            name,
            is_end,
            is_combined,
            clauses: Vec::new(),
            loop_clauses: Vec::new(),
            atomic: None,
            procedures: Vec::new(),
            routine: Vec::new(),
        };
        if is_end && !rest.text.is_empty() {
            let error = self.error(rest, "an `end` directive takes no clauses");
            return Err(error.with_help(format_args!("move `{}` to the start of the construct", rest.shown())));
        }
        self.own_arguments(&mut rest, &mut written)?;
        self.clauses(rest, &mut written)?;
        if !is_end {
            self.check_complete(start, &written)?;
        }
        Ok(Some(written).filter(|_| name != Name::Cache))
    }

    /// Reads what some directives have between their name and their clauses.
    fn own_arguments(&mut self, rest: &mut Piece<'_>, written: &mut Written) -> Result<()> {
        match written.name {
            Name::Wait => {
                let arguments = self.optional_arguments(rest)?;
                written.clauses.push((DeviceType::None, self.wait(arguments)?));
            }
            Name::Routine => {
                let names = self.optional_arguments(rest)?.map_or_else(Vec::new, |list| list.split(','));
                if let Some(&odd) = names.iter().find(|name| statement::name(name.text) != Some(name.text)) {
                    return Err(self.error(odd, "expected the name of a procedure"));
                }
                if let Some(&second) = names.get(1) {
                    self.extension(second, "this `routine` directive names several procedures");
                }
                written.procedures = names.into_iter().map(|name| name.text.to_owned()).collect();
            }
            // It is only a hint, so its variables need no markers.
            Name::Cache => {
                let (mut list, count) = (self.arguments(rest, "cache")?, self.operands.len());
                list.eat("readonly:");
                self.variables(list, true)?;
                self.operands.truncate(count);
            }
            _ => {}
        }
        Ok(())
    }

    fn check_complete(&mut self, start: Piece<'_>, written: &Written) -> Result<()> {
        let has = |test: fn(&Clause) -> bool| written.clauses.iter().any(|(_, clause)| test(clause));
        let has_data = has(|clause| matches!(clause, Clause::Data(..)));
        let needed = match written.name {
            Name::EnterData if !has_data => "`copyin`, `create` or `attach`",
            Name::ExitData if !has_data => "`copyout`, `delete` or `detach`",
            Name::Update if !has_data => "`self`, `host` or `device`",
            Name::HostData if !has_data => "`use_device`",
            Name::Declare if !has_data => "data",
            Name::Set if !has(|clause| !matches!(clause, Clause::If(_))) => {
                "`default_async`, `device_num` or `device_type`"
            }
            Name::Data if !has_data && !has(|it| matches!(it, Clause::DefaultNone | Clause::DefaultPresent)) => {
                self.extension(start, "this `data` construct has no data clause");
                return Ok(());
            }
            _ => return Ok(()),
        };
        let error = self.error(start, format_args!("this `{}` directive has nothing to do", written.name.keyword()));
        Err(error.with_help(format_args!("give it a {needed} clause")))
    }

    fn optional_arguments<'l>(&self, rest: &mut Piece<'l>) -> Result<Option<Piece<'l>>> {
        let unclosed = |rest| self.error(rest, "this `(` is never closed").with_help("add a `)`");
        rest.text.starts_with('(').then(|| rest.arguments().ok_or_else(|| unclosed(*rest))).transpose()
    }

    fn arguments<'l>(&self, rest: &mut Piece<'l>, keyword: &str) -> Result<Piece<'l>> {
        let missing = self.error(*rest, format_args!("`{keyword}` needs an argument"));
        let arguments = self.optional_arguments(rest)?.filter(|arguments| !arguments.text.is_empty());
        arguments.ok_or_else(|| missing.with_help(format_args!("write `{keyword}(...)`")))
    }

    fn error(&self, piece: Piece<'_>, message: impl Display) -> Diagnostic {
        Diagnostic::error(self.positions.place(piece.offset), message)
    }

    /// Notes something that other compilers take, though the standard does not.
    fn extension(&mut self, piece: Piece<'_>, message: impl Display) {
        self.warnings.push(self.error(piece, message).with_severity(Severity::Warning).with_code(EXTENSION));
    }
}

/// The names of all directives and clauses, by their first words.
fn known_words() -> Vec<&'static str> {
    let names = DIRECTIVES.iter().flat_map(|(keyword, name)| keyword.split(' ').take(1).chain(name.clauses()));
    names.chain(ALIASES.map(|(alias, _)| alias)).chain(VENDORS).collect()
}
