//! Following program units, procedures and blocks, to find the places for `declare` and `routine` directives.
//!
//! flang keeps `routine`, which is about procedures and not about their code: it resolves the names, and records the
//! directive in `.mod` files. For procedures with no interface there are [our own records](externals).

use std::collections::HashMap;

use accolade_dialects::acc::{DataClause, DeviceType};
use accolade_ir_core::{Diagnostic, Result, Severity};
use accolade_passes::constructs::{Clause, EXTENSION, Kind, Marker};

use super::Marking;
use super::edits::{Gap, Insertion};
use crate::frontend::directive::{Written, standard_text};
use crate::frontend::externals::{self, RECORDED};
use crate::frontend::lexer;
use crate::frontend::statement::{Class, Header};

/// The start of the names of the private constants, such as `"create x"`, in which a `.mod` file records `declare`.
pub(in crate::frontend) const DECLARED: &str = "accolade_declared_";
/// The private procedure that holds the markers of a module's `declare` directives.
const HOLDER: &str = "accolade_declare";
const OPENMP_SPECIFICATIONS: [&str; 7] =
    ["declare", "enddeclare", "threadprivate", "groupprivate", "requires", "allocate", "assumes"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Sort {
    Module,
    Submodule,
    BlockData,
    /// A procedure or a main program.
    Procedure,
    Block,
    Interface,
    InterfaceBody,
    Type,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Specification,
    Execution,
    Procedures,
}

pub(super) struct Scope<'a> {
    sort: Sort,
    part: Part,
    /// Its position in [`Routines::homes`].
    home: usize,
    /// The names that it gives a shape, and whether `associate` refuses each.
    arrays: HashMap<&'a str, bool>,
    /// The names that it declares, and whether each is a character, and optional.
    entities: HashMap<&'a str, [bool; 2]>,
    /// The items that are its `declare` directives.
    declares: Vec<usize>,
    /// The directive whose variables last until its end, if one marker can tell where that is.
    declared: Option<usize>,
}

/// The `routine` directives, which go to the end of a scope's declarations: there flang takes any of them.
#[derive(Default)]
pub(super) struct Routines<'a> {
    homes: Vec<Home<'a>>,
    directives: Vec<Routine>,
}

/// A scope, as a place for those.
#[derive(Clone, Copy)]
struct Home<'a> {
    sort: Sort,
    /// That of its procedure.
    name: Option<&'a str>,
    /// Whether it is a procedure inside another program unit, and no interface body.
    is_contained: bool,
    /// Where its declarations end.
    gap: Option<Gap>,
}

/// A `routine` directive for one procedure.
struct Routine {
    /// Its item.
    at: usize,
    /// Its scope, unless its name is to tell that.
    home: Option<usize>,
    name: Option<String>,
    clauses: Vec<(DeviceType, Vec<u8>)>,
}

impl<'a> Marking<'a> {
    fn scope(&mut self) -> &mut Scope<'a> {
        if self.scopes.is_empty() {
            self.push_scope(Sort::Procedure, None);
        }
        self.scopes.last_mut().expect("a main program needs no header")
    }

    fn push_scope(&mut self, sort: Sort, name: Option<&'a str>) {
        let (home, arrays, entities, declares) =
            (self.routines.homes.len(), HashMap::new(), HashMap::new(), Vec::new());
        let is_contained = sort == Sort::Procedure && !self.scopes.is_empty();
        self.routines.homes.push(Home { sort, name, is_contained, gap: None });
        self.scopes.push(Scope { sort, part: Part::Specification, home, arrays, entities, declares, declared: None });
    }

    /// Whether `associate` takes the variable: it is no common block, nor of assumed rank or type.
    pub(super) fn is_selector(&self, variable: &[u8]) -> bool {
        let name = String::from_utf8_lossy(variable);
        !name.starts_with('/') && self.scopes.iter().rev().find_map(|it| it.arrays.get(name.trim())) != Some(&true)
    }

    /// flang refuses such a selector, unless its length is a constant.
    pub(super) fn is_optional_string(&self, variable: &[u8]) -> bool {
        let name = String::from_utf8_lossy(variable);
        self.scopes.iter().rev().find_map(|it| it.entities.get(name.trim())) == Some(&[true, true])
    }

    pub(super) fn follow_scopes(&mut self, at: usize, class: &Class<'a>) -> Result<()> {
        let statement = &self.items[at].statement;
        let (sort, part) = self.scopes.last().map(|scope| (scope.sort, scope.part)).unzip();
        let starts_unit = sort.is_none() || sort == Some(Sort::Interface) || part == Some(Part::Procedures);
        if starts_unit && self.start_unit(at) {
            return Ok(());
        }
        match class {
            Class::EndType | Class::EndInterface if matches!(sort, Some(Sort::Type | Sort::Interface)) => {
                self.scopes.pop();
            }
            _ if matches!(sort, Some(Sort::Type | Sort::Interface)) => {}
            Class::Interface => {
                self.scope();
                self.push_scope(Sort::Interface, None);
            }
            Class::TypeDefinition if self.scope().part == Part::Specification => self.push_scope(Sort::Type, None),
            Class::Specification => {
                let scope = self.scope();
                scope.arrays.extend(statement.arrays());
                for (name, [is_character, is_optional]) in statement.entities() {
                    let known = scope.entities.entry(name).or_default();
                    *known = [known[0] || is_character, known[1] || is_optional];
                }
            }
            // If this is an assignment after all, it is to another scope's array, and may come before a `declare`.
            Class::Assignment(Some(name)) if !self.scope().arrays.contains_key(name) => self.end_declarations(at),
            Class::Entry => self.entry(at)?,
            Class::Contains => {
                self.end_execution(at)?;
                self.scope().part = Part::Procedures;
            }
            Class::EndBlock | Class::EndUnit => self.end_scope(at)?,
            Class::Block => {
                self.start_execution(at)?;
                self.push_scope(Sort::Block, None);
            }
            _ => self.start_execution(at)?,
        }
        Ok(())
    }

    /// Whether the item starts a scope.
    fn start_unit(&mut self, at: usize) -> bool {
        let (statement, outer) = (&self.items[at].statement, self.scopes.last().map(|scope| scope.sort));
        let (sort, name) = match (statement.header(), outer) {
            (_, Some(Sort::Interface)) if statement.text.starts_with("moduleprocedure") => return false,
            (Some(Header::Procedure(name)), Some(Sort::Interface)) => (Sort::InterfaceBody, Some(name)),
            (Some(Header::Procedure(name)), _) => (Sort::Procedure, Some(name)),
            (Some(Header::Module(name)), Some(_)) => (Sort::Procedure, name.strip_prefix("procedure")),
            (Some(Header::Module(_)), None) => (Sort::Module, None),
            (Some(Header::Submodule { .. }), None) => (Sort::Submodule, None),
            (Some(Header::BlockData), None) => (Sort::BlockData, None),
            (Some(Header::Program), None) => (Sort::Procedure, None),
            _ => return false,
        };
        self.push_scope(sort, name);
        true
    }

    pub(super) fn foreign_directive(&mut self, at: usize) -> Result<()> {
        let directive = self.items[at].statement.text.strip_prefix("$omp").filter(|_| !self.scopes.is_empty());
        let is_executable = directive.is_some_and(|text| !OPENMP_SPECIFICATIONS.iter().any(|it| text.starts_with(it)));
        if is_executable { self.start_execution(at) } else { Ok(()) }
    }

    /// The gap before an item and the `!dir$` lines that belong to it, if it is a loop or a directive.
    pub(super) fn gap_before_hints(&self, at: usize) -> Gap {
        let is_hint = |at: &usize| {
            let text = &self.items[*at].statement.text;
            text.starts_with("dir$")
                && !text.starts_with("dir$ignore_tkr")
                && self.items[*at].line.kind == lexer::Kind::Foreign
        };
        self.items[(0..at).rev().take_while(is_hint).last().unwrap_or(at)].gap()
    }

    fn end_declarations(&mut self, at: usize) {
        let (home, gap) = (self.scope().home, self.gap_before_hints(at));
        self.routines.homes[home].gap.get_or_insert(gap);
    }

    /// The item is executable. Fails if it stands where nothing is.
    pub(super) fn start_execution(&mut self, at: usize) -> Result<()> {
        let scope = self.scope();
        if !matches!(scope.sort, Sort::Procedure | Sort::Block) || scope.part == Part::Procedures {
            if self.items[at].line.kind == lexer::Kind::OpenAcc {
                let error =
                    Diagnostic::error(self.place(at), "this directive is executable, but stands in no procedure");
                return Err(error.with_help("move it to where a statement such as `call` could stand"));
            }
        } else if std::mem::replace(&mut scope.part, Part::Execution) == Part::Specification {
            self.end_declarations(at);
            self.scope().declared = self.insert_declare(self.gap_before_hints(at), Kind::Declare)?;
        }
        Ok(())
    }

    /// Each way into a procedure starts the lifetimes of its variables, and each way out then ends them.
    fn entry(&mut self, at: usize) -> Result<()> {
        if let Some(next) = self.items.get(at + 1).filter(|_| self.scope().part == Part::Execution) {
            self.insert_declare(next.gap(), Kind::Declare)?;
            self.scope().declared = None;
        }
        Ok(())
    }

    fn end_execution(&mut self, at: usize) -> Result<()> {
        self.end_declarations(at);
        if self.scope().part != Part::Procedures && self.scope().sort != Sort::Block {
            self.check_all_closed(at)?;
        }
        if self.scope().part == Part::Specification {
            self.start_execution(at)?;
        }
        if let Some(number) = self.scope().declared.take() {
            // Code after a `return` is dropped, and a function's result is read before the exit that one would get.
            let last = &self.items[at.saturating_sub(1)];
            let returns = last.statement.text == "return" && last.statement.label.is_none();
            let gap = if returns { last.gap() } else { self.items[at].gap() };
            self.insert(gap, Marker::End(number), at);
            self.table.directives[number].end = Some(self.place(at));
        }
        Ok(())
    }

    fn end_scope(&mut self, at: usize) -> Result<()> {
        self.end_execution(at)?;
        if matches!(self.scope().sort, Sort::Module | Sort::Submodule) && !self.scope().declares.is_empty() {
            self.declare_in_module(at)?;
        }
        self.scopes.pop();
        Ok(())
    }

    pub(super) fn declare(&mut self, at: usize) -> Result<()> {
        let (sort, part) = (self.scope().sort, self.scope().part);
        if part != Part::Specification || matches!(sort, Sort::Type | Sort::Interface) {
            let error = Diagnostic::error(self.place(at), "a `declare` directive must stand among the declarations");
            return Err(error.with_help("move it before the first executable statement, or use a `data` construct"));
        }
        // A `block data` unit can hold no procedure, and no code that flang could spoil.
        if sort != Sort::BlockData {
            self.edits.erase(self.items[at].line.bytes.clone());
            self.scope().declares.extend((sort != Sort::InterfaceBody).then_some(at));
        }
        Ok(())
    }

    /// Inserts the `declare` directives of the current scope as one, if it has any.
    fn insert_declare(&mut self, gap: Gap, kind: Kind) -> Result<Option<usize>> {
        let (items, mut clauses) = (self.scope().declares.clone(), Vec::new());
        for &at in &items {
            let operands = self.table.operands.len();
            clauses.extend(self.items[at].parse(&mut self.parser())?.into_iter().flat_map(|written| written.clauses));
            self.insert_operands(gap, operands..self.table.operands.len(), at);
        }
        let Some(&at) = items.first() else { return Ok(None) };
        let number = self.add(kind, at, clauses);
        self.insert(gap, Marker::Begin(number), at);
        Ok(Some(number))
    }

    /// `at` is the module's `end` statement.
    fn declare_in_module(&mut self, at: usize) -> Result<()> {
        let (gap, origin) = (self.items[at].gap(), self.items[at].offset());
        let contains = (self.scope().part != Part::Procedures).then(|| "contains".to_owned());
        for statement in contains.into_iter().chain([format!("subroutine {HOLDER}")]) {
            self.edits.insert(gap, Insertion::Statement(statement), origin);
        }
        let number = self.insert_declare(gap, Kind::ModuleDeclare)?.expect("the module has a directive");
        self.edits.insert(gap, Insertion::Statement("end subroutine".to_owned()), origin);

        let (home, is_module) = (self.scope().home, self.scope().sort == Sort::Module);
        let mut specifications = Vec::from_iter(is_module.then(|| format!("private::{HOLDER}")));
        for (index, (_, clause)) in self.table.directives[number].clauses.iter().enumerate() {
            let Clause::Data(clause, _, variable) = clause else { continue };
            let (operand, keyword) = (&self.table.operands[variable.base], clause.source_name());
            if matches!(clause, DataClause::Copy | DataClause::Copyout | DataClause::CopyoutZero | DataClause::Present)
            {
                let error =
                    Diagnostic::error(operand.place.clone(), format!("a module's `declare` cannot have `{keyword}`"));
                return Err(error.with_help("use `create`, `copyin`, `device_resident`, `link` or `deviceptr`"));
            }
            let (access, name) = (if is_module { ",private" } else { "" }, String::from_utf8_lossy(&operand.text));
            let name = name.replace(' ', "");
            specifications.push(format!("character(*),parameter{access}::{DECLARED}{index}='{keyword} {name}'"));
        }
        let gap = self.routines.homes[home].gap.unwrap_or(gap);
        specifications.into_iter().for_each(|text| self.edits.insert(gap, Insertion::Specification(text), origin));
        Ok(())
    }

    pub(super) fn routine(&mut self, at: usize, written: Written) {
        let innermost = self.scopes.last().map(|scope| (scope.sort, scope.part));
        let is_between = innermost.is_none_or(|(sort, part)| sort == Sort::Interface || part == Part::Procedures);
        let mut around =
            self.scopes.iter().rev().filter(|it| !matches!(it.sort, Sort::Interface | Sort::Block | Sort::Type));
        let home = match written.procedures[..] {
            [] if is_between => Some(self.routines.homes.len()),
            _ => around.next().map(|scope| scope.home),
        };
        if is_between {
            let warning = Diagnostic::error(self.place(at), "this `routine` directive stands outside its procedure");
            self.diagnostics.push(warning.with_severity(Severity::Warning).with_code(EXTENSION));
        }
        let names = written.procedures.iter().cloned().map(Some).chain(written.procedures.is_empty().then_some(None));
        self.routines.directives.extend(names.map(|name| Routine { at, home, name, clauses: written.routine.clone() }));
    }

    /// Whether the current procedure has a `routine` directive of its own.
    pub(super) fn is_in_routine(&self) -> bool {
        let own = self.scopes.iter().rev().find(|scope| scope.sort == Sort::Procedure).map(|scope| scope.home);
        let name = own.and_then(|own| self.routines.homes[own].name);
        let is_own = |named: Option<&str>, home| if named.is_some() { named == name } else { home == own };
        self.routines.directives.iter().any(|routine| is_own(routine.name.as_deref(), routine.home))
    }

    /// Returns the records of those that may name an external procedure, other than their own.
    pub(super) fn place_routines(&mut self) -> Vec<String> {
        let (Routines { homes, directives }, mut records) = (std::mem::take(&mut self.routines), Vec::new());
        let named = |name: Option<&str>| homes.iter().find(|home| home.name == name);
        for Routine { at, home, name, clauses } in directives {
            let home = home.map_or_else(|| named(name.as_deref()), |home| homes.get(home));
            let other = name.as_deref().filter(|&name| home.is_none_or(|home| home.name != Some(name)));
            let is_contained = |name: &&str| named(Some(name)).is_some_and(|home| home.is_contained);
            let record = other.filter(|name| !is_contained(name)).map(|name| externals::record(name, &clauses));
            if let Some(&Home { sort, gap: Some(gap), .. }) = home {
                let origin = self.items[at].offset();
                let head = other.map_or("routine".to_owned(), |name| format!("routine({name})"));
                self.edits.insert(
                    gap,
                    Insertion::Routine([head.into_bytes(), standard_text(&clauses)].concat()),
                    origin,
                );
                if let Some(record) = record.as_ref().filter(|_| matches!(sort, Sort::Module | Sort::Submodule)) {
                    let (access, number) = (if sort == Sort::Module { ",private" } else { "" }, records.len());
                    let constant = format!("character(*),parameter{access}::{RECORDED}{number}='{record}'");
                    self.edits.insert(gap, Insertion::Specification(constant), origin);
                }
            }
            records.extend(record);
        }
        records
    }
}
