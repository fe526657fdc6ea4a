//! Following constructs and loops: where each begins and ends, and what may stand in what.

use accolade_dialects::acc::{Compute, DataClause, DeviceClause, DeviceType, GangArg, LoopMode};
use accolade_ir_core::{Diagnostic, Result, Severity};
use accolade_passes::constructs::{Atomic, Clause, EXTENSION, Kind, Marker};

use super::Marking;
use super::edits::Gap;
use crate::frontend::directive::{Clauses, Name, Written};
use crate::frontend::statement::{Class, Control};

const LEVELS: [&str; 3] = ["gang", "worker", "vector"];

/// A construct or loop that has begun.
pub(super) struct Open {
    /// The item where it begins.
    start: usize,
    /// Any `do` counts as a loop.
    name: Name,
    /// Its directive, which a loop on the host lacks.
    number: Option<usize>,
    /// The label of a loop's last statement.
    label: Option<u32>,
}

/// A directive that is about the next statements.
pub(super) enum Awaited {
    /// With its item and its clauses.
    Loop(usize, Clauses),
    /// With its number, and how many assignments are still to come.
    Atomic(usize, usize),
}

impl Marking<'_> {
    /// `operands` is the number of the directive's first operand.
    pub(super) fn executable_directive(&mut self, at: usize, mut written: Written, operands: usize) -> Result<()> {
        self.check_nothing_awaited(at)?;
        // The first executable directive also brings in the operands of the scope's `declare`.
        let operands = operands..self.table.operands.len();
        self.start_execution(at)?;
        self.just_closed.clear();
        let (gap, name) = (self.gap_before_hints(at), written.name);
        self.insert_operands(gap, operands, at);
        if name == Name::Loop || written.is_combined {
            self.awaited = Some(Awaited::Loop(at, std::mem::take(&mut written.loop_clauses)));
        }
        let kind = match name {
            Name::Parallel => Kind::Compute(Compute::PARALLEL),
            Name::Serial => Kind::Compute(Compute::SERIAL),
            Name::Kernels => Kind::Compute(Compute::KERNELS),
            Name::Data => Kind::Data,
            Name::HostData => Kind::HostData,
            Name::EnterData => Kind::EnterData,
            Name::ExitData => Kind::ExitData,
            Name::Update => Kind::Update,
            Name::Wait => Kind::Wait,
            Name::Init => Kind::Init,
            Name::Shutdown => Kind::Shutdown,
            Name::Set => Kind::Set,
            Name::Atomic => Kind::Atomic(written.atomic.unwrap_or(Atomic::Update)),
            Name::Loop | Name::Cache | Name::Declare | Name::Routine => return Ok(()),
        };
        if let Some(outer) = self.device_code().filter(|_| matches!(name, Name::Init | Name::Shutdown | Name::Set)) {
            let error =
                Diagnostic::error(self.place(at), format_args!("`{}` can run only on the host", name.keyword()));
            return Err(error.with_note(self.place(outer.start), "it is in this construct").with_help("move it out"));
        }
        if name.is_compute() && !written.clauses.iter().any(is_default) {
            let around = self.open.iter().rev().filter(|open| open.name == Name::Data).filter_map(|open| open.number);
            let inherited = around.flat_map(|number| &self.table.directives[number].clauses).find(|it| is_default(it));
            written.clauses.extend(inherited.filter(|(_, clause)| matches!(clause, Clause::DefaultNone)).cloned());
        }
        let number = self.add(kind, at, written.clauses);
        self.table.directives[number].is_combined = written.is_combined;
        self.insert(gap, Marker::Begin(number), at);
        match kind {
            Kind::Compute(_) | Kind::Data | Kind::HostData => {
                self.open.push(Open { start: at, name, number: Some(number), label: None });
            }
            Kind::Atomic(atomic) => {
                self.awaited = Some(Awaited::Atomic(number, 1 + usize::from(atomic == Atomic::Capture)))
            }
            _ => {}
        }
        Ok(())
    }

    /// The innermost compute construct, or else the innermost loop with a directive.
    fn device_code(&self) -> Option<&Open> {
        let orphan = || self.open.iter().rev().find(|open| open.name == Name::Loop && open.number.is_some());
        self.open.iter().rev().find(|open| open.name.is_compute()).or_else(orphan)
    }

    pub(super) fn end_directive(&mut self, at: usize, written: &Written) -> Result<()> {
        self.check_nothing_awaited(at)?;
        let (name, keyword) = (written.name, written.name.keyword());
        let closes_open = self.open.last().is_some_and(|open| open.name == name && name != Name::Loop);
        let confirmed = self.just_closed.iter().position(|&(closed, _)| closed == name);
        let number = match confirmed.filter(|_| written.is_combined || !closes_open) {
            Some(position) => self.just_closed.remove(position).1,
            None if closes_open => {
                let open = self.open.pop().expect("it is open");
                let number = open.number.expect("a construct has a directive");
                if let Some(&start) = self.open_ifs.last().filter(|&&start| start > open.start) {
                    let error =
                        Diagnostic::error(self.place(at), "this directive is in an `if` that its construct is not");
                    return Err(error
                        .with_note(self.place(start), "the `if` begins here")
                        .with_help("move it after `end if`"));
                }
                self.insert(self.items[at].gap(), Marker::End(number), at);
                self.set_lines(number, open.start..=at);
                self.just_closed.clear();
                number
            }
            None => {
                let error = Diagnostic::error(self.place(at), format_args!("this `end {keyword}` closes nothing"));
                let is_further_out = name != Name::Loop && self.open.iter().any(|open| open.name == name);
                return Err(match self.open.last().filter(|open| is_further_out || open.name != Name::Loop) {
                    Some(open) if open.name == Name::Loop => error
                        .with_note(self.place(open.start), "this loop has not ended")
                        .with_help("move it after `end do`"),
                    Some(open) => error
                        .with_note(self.place(open.start), "this construct has not ended")
                        .with_help(format_args!("did you mean `end {}`?", open.name.keyword())),
                    None => error.with_help(format_args!("remove it, or begin a `{keyword}` construct before it")),
                });
            }
        };
        self.table.directives[number].end = Some(self.place(at));
        Ok(())
    }

    pub(super) fn follow_constructs(&mut self, at: usize, class: &Class<'_>) -> Result<()> {
        match (self.awaited.take(), class) {
            (Some(Awaited::Loop(start, clauses)), Class::Do(label, control)) => {
                self.begin_loop(at, *label, control, Some((start, clauses)));
            }
            (Some(Awaited::Atomic(number, 1)), Class::Assignment(_)) => self.just_closed.push((Name::Atomic, number)),
            (Some(Awaited::Atomic(number, _)), Class::Assignment(_)) => self.awaited = Some(Awaited::Atomic(number, 1)),
            (None, Class::Do(label, control)) => self.begin_loop(at, *label, control, None),
            (awaited, _) => {
                self.awaited = awaited;
                self.check_nothing_awaited(at)?;
            }
        }
        if *class == Class::IfThen {
            self.open_ifs.push(at);
        } else if let Some(start) = self.open_ifs.pop_if(|_| *class == Class::EndIf)
            && let Some(open) = self.open.last().filter(|open| open.start > start && open.name != Name::Loop)
        {
            return Err(self.unclosed(open, at));
        }
        let label = self.items[at].statement.label;
        let is_labelled_end = |open: &Open| label.is_some() && open.label == label;
        if *class == Class::EndDo && !self.open.iter().any(is_labelled_end) {
            self.end_loop(at)?;
        }
        while self.open.iter().any(is_labelled_end) {
            self.end_loop(at)?;
        }
        Ok(())
    }

    fn check_nothing_awaited(&self, at: usize) -> Result<()> {
        let (place, message, help) = match &self.awaited {
            None => return Ok(()),
            Some(Awaited::Loop(start, _)) => {
                (self.place(*start), "a `do` loop must follow this directive", "move it to just before its loop")
            }
            Some(Awaited::Atomic(number, _)) => (
                self.table.directives[*number].place.clone(),
                "an assignment must follow `atomic`, and two must follow `atomic capture`",
                "move it to just before its assignments",
            ),
        };
        Err(Diagnostic::error(place, message).with_note(self.place(at), "this follows instead").with_help(help))
    }

    /// The item ends the statements of a procedure. A loop that is still open is for flang to report.
    pub(super) fn check_all_closed(&mut self, at: usize) -> Result<()> {
        self.check_nothing_awaited(at)?;
        let unclosed = std::mem::take(&mut self.open)
            .into_iter()
            .rev()
            .find(|open| open.name != Name::Loop && !self.is_combined(open));
        unclosed.map_or(Ok(()), |open| Err(self.unclosed(&open, at)))
    }

    fn unclosed(&self, open: &Open, at: usize) -> Diagnostic {
        let keyword = open.name.keyword();
        Diagnostic::error(self.place(open.start), format_args!("this `{keyword}` construct has no end"))
            .with_note(self.place(at), "it must end before this")
            .with_help(format_args!("add `!$acc end {keyword}`"))
    }

    fn is_combined(&self, open: &Open) -> bool {
        open.number.is_some_and(|number| self.table.directives[number].is_combined)
    }

    /// `directive` is the item and the clauses of the loop's directive, if it has one.
    fn begin_loop(&mut self, at: usize, label: Option<u32>, control: &Control, directive: Option<(usize, Clauses)>) {
        let is_written = directive.is_some();
        let item = &self.items[at];
        let gap = match item.statement.label.filter(|_| !is_written) {
            Some(_) => Gap { offset: item.offset(), follows_label: true, ..item.gap() },
            None => self.gap_before_hints(directive.as_ref().map_or(at, |&(start, _)| start)),
        };
        let directive = directive.or_else(|| self.imply_construct(at, control, gap));
        let (construct, is_written) = (self.device_code().map(|open| open.name), directive.is_some());
        if !is_written && (construct.is_none() || *control == Control::Open) {
            return self.open.push(Open { start: at, name: Name::Loop, number: None, label });
        }
        let operands = self.table.operands.len();
        let (start, mut clauses) = directive.unwrap_or((at, Vec::new()));
        let depth = match control {
            Control::Concurrent { depth, locality } => {
                if let Some(more) =
                    self.parser().locality(item.piece().part(locality.clone())).filter(|_| !locality.is_empty())
                {
                    let chars = item.statement.chars;
                    self.edits.erase(chars[locality.start - 1].offset + 1..chars[locality.end - 1].offset + 1);
                    let is_new = |(_, new): &(_, Clause)| !clauses.iter().any(|(_, old)| is_same_copy(old, new));
                    clauses.extend(more.into_iter().filter(is_new).collect::<Vec<_>>());
                    self.insert_operands(gap, operands..self.table.operands.len(), at);
                }
                *depth
            }
            other => usize::from(*other == Control::Counted),
        };
        self.check_levels(start, &clauses);
        if !clauses.iter().any(|clause| matches!(clause, (DeviceType::None, Clause::Mode(_)))) {
            let is_promised = is_written || matches!(control, Control::Concurrent { .. });
            let mode = match construct {
                Some(Name::Serial) if levels(&clauses) == [false; 3] => LoopMode::Seq,
                Some(Name::Parallel | Name::Loop) | None if is_promised => LoopMode::Independent,
                _ => LoopMode::Auto,
            };
            clauses.push((DeviceType::None, Clause::Mode(mode)));
        }
        let is_combined = is_written && self.open.last().is_some_and(|open| open.start == start);
        let number = self.add(Kind::Loop(depth), start, clauses);
        let directive = &mut self.table.directives[number];
        (directive.is_written, directive.is_combined) = (is_written, is_combined);
        if is_combined {
            self.copy_reductions(number);
        }
        self.insert(gap, Marker::Begin(number), start);
        if let Some(next) = self.items.get(at + 1) {
            self.insert(next.gap(), Marker::Body(number), at);
        }
        self.open.push(Open { start, name: Name::Loop, number: Some(number), label });
    }

    /// Under `-stdpar`, begins a `kernels loop independent` for a `do concurrent` of the host. Unlike `parallel`, that
    /// keeps what an iteration assigns to a scalar.
    fn imply_construct(&mut self, at: usize, control: &Control, gap: Gap) -> Option<(usize, Clauses)> {
        let is_on_host = self.device_code().is_none() && !self.is_in_routine();
        (self.offloads_concurrent && is_on_host && matches!(control, Control::Concurrent { .. })).then(|| {
            let number = self.add(Kind::Compute(Compute::KERNELS), at, Vec::new());
            self.table.directives[number].is_combined = true;
            self.insert(gap, Marker::Begin(number), at);
            self.open.push(Open { start: at, name: Name::Kernels, number: Some(number), label: None });
            (at, vec![(DeviceType::None, Clause::Mode(LoopMode::Independent))])
        })
    }

    /// A reduction on a combined construct implies `copy`, unless a clause names the variable (section 2.11).
    fn copy_reductions(&mut self, number: usize) {
        let [construct, of_loop] = &mut self.table.directives[number - 1..] else { return };
        let base = |variable: usize| &self.table.operands[variable].text;
        for (_, clause) in &of_loop.clauses {
            let Clause::Copies(accolade_dialects::acc::Purpose::Reduction(_), variable) = clause else { continue };
            let names_it = |(_, other): &(_, Clause)| match other {
                Clause::Data(DataClause::Reduction, ..) => false,
                Clause::Data(_, _, other) | Clause::Copies(_, other) => base(other.base) == base(variable.base),
                _ => false,
            };
            if !construct.clauses.iter().any(names_it) {
                let copy = Clause::Data(DataClause::Reduction, Default::default(), variable.clone());
                construct.clauses.push((DeviceType::None, copy));
            }
        }
    }

    /// Warns of a level that is not below all those around it. Only the outermost loop is shared out at any level.
    fn check_levels(&mut self, at: usize, clauses: &Clauses) {
        let Some(highest) = levels(clauses).iter().position(|&has| has) else { return };
        let around = self.open.iter().rev().take_while(|open| !open.name.is_compute()).filter_map(|open| open.number);
        let mut around = around.map(|number| &self.table.directives[number].clauses);
        let clashes = |outer: &Clauses| {
            let lowest = levels(outer).iter().rposition(|&has| has).filter(|&lowest| lowest >= highest);
            lowest.filter(|&lowest| lowest > 0 || !has_dimension(outer) && !has_dimension(clauses))
        };
        if let Some(outer) = around.find_map(clashes) {
            let message = format!("this `{}` loop is inside a `{}` loop", LEVELS[highest], LEVELS[outer]);
            let warning = Diagnostic::error(self.place(at), message).with_severity(Severity::Warning);
            self.diagnostics.push(warning.with_code(EXTENSION));
        }
    }

    /// The item is the last statement of the innermost loop. A stray `end do` is for flang to report.
    fn end_loop(&mut self, at: usize) -> Result<()> {
        if !self.open.iter().any(|open| open.name == Name::Loop) {
            return Ok(());
        }
        let open = self.open.pop().expect("a loop is open");
        if open.name != Name::Loop {
            return Err(self.unclosed(&open, at));
        }
        let Some(number) = open.number else { return Ok(()) };
        self.set_lines(number, open.start..=at);
        self.just_closed.push((Name::Loop, number));
        if self.table.directives[number].is_combined {
            let construct = self.open.pop().expect("a combined directive opens both");
            self.just_closed.push((construct.name, number - 1));
        }
        Ok(())
    }
}

fn is_default((_, clause): &(DeviceType, Clause)) -> bool {
    matches!(clause, Clause::DefaultNone | Clause::DefaultPresent)
}

fn is_same_copy(first: &Clause, second: &Clause) -> bool {
    matches!((first, second), (Clause::Copies(_, first), Clause::Copies(_, second)) if first.name == second.name)
}

/// Which of [`LEVELS`] a loop has on every device.
fn levels(clauses: &Clauses) -> [bool; 3] {
    let has = |test: fn(&DeviceClause) -> bool| {
        clauses.iter().any(|clause| matches!(clause, (DeviceType::None, Clause::ByDevice(it, _)) if test(it)))
    };
    [
        has(|it| matches!(it, DeviceClause::Gang(_))),
        has(|it| *it == DeviceClause::Worker),
        has(|it| *it == DeviceClause::Vector),
    ]
}

fn has_dimension(clauses: &Clauses) -> bool {
    clauses
        .iter()
        .any(|(_, it)| matches!(it, Clause::ByDevice(DeviceClause::Gang(args), _) if args.contains(&GangArg::Dim)))
}
