//! Takes the directives out of a source that needs no preprocessing, and leaves markers in their places.
//!
//! This follows the source's [scopes], for `declare` and `routine`, and its [constructs] and loops.

mod constructs;
mod edits;
mod scopes;

use std::ffi::OsStr;
use std::ops::{Range, RangeInclusive};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use accolade_ir_core::{Diagnostic, Place, Result};
use accolade_passes::constructs::{Directive, Kind, Marker, Table};

use self::constructs::Open;
use self::edits::{Edits, Gap, Insertion};
pub(super) use self::scopes::DECLARED;
use self::scopes::{Routines, Scope};
use super::directive::{self, Clauses, Name, Parser, Piece, Written};
use super::lexer::{self, Line, Syntax};
use super::positions::Positions;
use super::statement::Statement;

/// A source for flang, and what its markers mean.
pub(super) struct Marked {
    pub(super) text: Vec<u8>,
    pub(super) table: Table,
    /// The [records](super::externals) of its `routine` directives.
    pub(super) routines: Vec<String>,
    /// If one of them is an error, the rest is of no use.
    pub(super) diagnostics: Vec<Diagnostic>,
}

/// `file` is the name of the first line's file. `offloads_concurrent` makes each `do concurrent` a compute construct.
pub(super) fn mark(text: &[u8], file: &[u8], syntax: Syntax, offloads_concurrent: bool) -> Marked {
    let lines = lexer::lines(text, syntax);
    let (positions, items) = (Positions::new(text, &lines, file), items(&lines));
    let mut marking = Marking {
        items: &items,
        positions: &positions,
        offloads_concurrent,
        table: Table::default(),
        edits: Edits::default(),
        diagnostics: Vec::new(),
        scopes: Vec::new(),
        routines: Routines::default(),
        open: Vec::new(),
        open_ifs: Vec::new(),
        awaited: None,
        just_closed: Vec::new(),
    };
    for at in 0..items.len() {
        if let Err(error) = marking.visit(at) {
            marking.diagnostics.push(error);
            // What follows a directive that is not understood would seem to be wrongly nested.
            marking.diagnostics.extend((at + 1..items.len()).filter_map(|at| syntax_error(&items[at], &positions)));
            break;
        }
    }
    let routines = marking.place_routines();
    let Marking { table, edits, diagnostics, .. } = marking;
    Marked { text: edits.apply(text, lexer::start_of(text), &positions, syntax), table, routines, diagnostics }
}

/// A statement or a directive.
struct Item<'a> {
    line: &'a Line,
    /// With its label.
    start: usize,
    statement: Statement<'a>,
}

fn items(lines: &[Line]) -> Vec<Item<'_>> {
    let mut items = Vec::new();
    for line in lines.iter().filter(|line| line.kind != lexer::Kind::Preprocessor) {
        for (index, chars) in line.statements().enumerate() {
            let statement = match line.kind {
                lexer::Kind::Code => Statement::new(chars),
                _ => Statement { label: None, chars, text: lexer::squeezed(chars) },
            };
            items.push(Item { line, start: if index == 0 { line.bytes.start } else { chars[0].offset }, statement });
        }
    }
    items
}

impl Item<'_> {
    /// Where its first word is.
    fn offset(&self) -> usize {
        self.statement.chars.first().map_or(self.start, |first| first.offset)
    }

    fn gap(&self) -> Gap {
        Gap { offset: self.start, form: self.line.form, follows_label: false }
    }

    fn piece(&self) -> Piece<'_> {
        Piece::new(&self.statement.text, self.statement.chars, self.start)
    }

    fn parse(&self, parser: &mut Parser<'_>) -> Result<Option<Written>> {
        if self.line.is_unfinished {
            let place = parser.positions.place(self.statement.chars.last().map_or(self.start, |last| last.offset));
            let error =
                Diagnostic::error(place, "this directive ends with `&`, but the next line does not go on with it");
            return Err(error.with_help("start that line with `!$acc`"));
        }
        parser.directive(self.piece())
    }
}

fn syntax_error(item: &Item<'_>, positions: &Positions<'_>) -> Option<Diagnostic> {
    let parser = &mut Parser { positions, operands: &mut Vec::new(), warnings: &mut Vec::new() };
    (item.line.kind == lexer::Kind::OpenAcc).then(|| item.parse(parser).err())?
}

/// One walk over the items of a source, which go by their positions.
struct Marking<'a> {
    items: &'a [Item<'a>],
    positions: &'a Positions<'a>,
    offloads_concurrent: bool,
    table: Table,
    edits: Edits,
    diagnostics: Vec<Diagnostic>,
    scopes: Vec<Scope<'a>>,
    routines: Routines<'a>,
    /// The constructs and loops that have not ended, outermost first.
    open: Vec<Open>,
    /// The items that begin the `if` constructs that have not ended.
    open_ifs: Vec<usize>,
    /// A directive that the next statements belong to.
    awaited: Option<constructs::Awaited>,
    /// The directives that the last item ended, which an `end` directive may confirm.
    just_closed: Vec<(Name, usize)>,
}

impl Marking<'_> {
    fn visit(&mut self, at: usize) -> Result<()> {
        let item = &self.items[at];
        match item.line.kind {
            lexer::Kind::OpenAcc => self.directive(at),
            lexer::Kind::Code => {
                let class = item.statement.class();
                self.just_closed.clear();
                self.follow_scopes(at, &class)?;
                self.follow_constructs(at, &class)
            }
            _ => self.foreign_directive(at),
        }
    }

    fn directive(&mut self, at: usize) -> Result<()> {
        let (item, operands) = (&self.items[at], self.table.operands.len());
        let written = item.parse(&mut self.parser())?;
        if written.as_ref().is_some_and(|written| written.name == Name::Declare) {
            // It is read again where its markers go.
            self.table.operands.truncate(operands);
            return self.declare(at);
        }
        self.edits.erase(item.line.bytes.clone());
        match written {
            Some(written) if written.name == Name::Routine => self.routine(at, written),
            Some(written) if written.is_end => return self.end_directive(at, &written),
            Some(written) => return self.executable_directive(at, written, operands),
            None => {}
        }
        Ok(())
    }

    fn parser(&mut self) -> Parser<'_> {
        Parser { positions: self.positions, operands: &mut self.table.operands, warnings: &mut self.diagnostics }
    }

    fn place(&self, at: usize) -> Place {
        self.positions.place(self.items[at].offset())
    }

    /// Enters a directive that stands at the item `at` in the table, and returns its number.
    fn add(&mut self, kind: Kind, at: usize, mut clauses: Clauses) -> usize {
        self.diagnostics.extend(directive::drop_repeats(&mut clauses, &self.table.operands));
        let (place, lines) = (self.place(at), Vec::new());
        self.table.directives.push(Directive {
            kind,
            place,
            end: None,
            is_written: true,
            is_combined: false,
            clauses,
            lines,
        });
        self.table.directives.len() - 1
    }

    /// Inserts a marker that counts as the line of the item `at`.
    fn insert(&mut self, gap: Gap, marker: Marker, at: usize) {
        self.edits.insert(gap, Insertion::Marker(marker, b"0".into()), self.items[at].offset());
    }

    /// Inserts the markers of the operands with these numbers.
    fn insert_operands(&mut self, gap: Gap, numbers: Range<usize>, at: usize) {
        for (number, operand) in numbers.clone().zip(&self.table.operands[numbers]) {
            let insertion = match operand.is_value {
                true if operand.literal().is_some() => continue,
                true => Insertion::Marker(Marker::Operand(number), [b"(", &operand.text[..], b")"].concat()),
                false if self.is_optional_string(&operand.text) => {
                    Insertion::Marker(Marker::Operand(number), [b"present(", &operand.text[..], b")"].concat())
                }
                false if self.is_selector(&operand.text) => {
                    Insertion::Marker(Marker::Operand(number), operand.text.clone())
                }
                false => Insertion::Marker(Marker::Mapped(number), operand.text.clone()),
            };
            self.edits.insert(gap, insertion, self.items[at].offset());
        }
    }

    /// Notes which items are the body of a directive.
    fn set_lines(&mut self, number: usize, items: RangeInclusive<usize>) {
        let origin = |item: &Item<'_>| self.positions.origin(item.start);
        let runs =
            self.items[items].chunk_by(|a, b| origin(a).file == origin(b).file && origin(a).line <= origin(b).line);
        let lines = runs.map(|run| {
            let (first, last) = (origin(&run[0]), self.positions.origin(run[run.len() - 1].line.bytes.end - 1));
            let name = Path::new(OsStr::from_bytes(first.file)).file_name().unwrap_or_default();
            (name.to_string_lossy().into_owned(), first.line..=last.line)
        });
        self.table.directives[number].lines = lines.collect();
    }
}
