//! Parsing the clauses of a directive.

use accolade_dialects::acc::{DeviceClause, DeviceType, GangArg, LoopMode, Modifiers, Purpose};
use accolade_ir_core::{Diagnostic, Result};
use accolade_passes::constructs::{Atomic, Clause};

use super::grammar::{ALIASES, DATA_CLAUSES, DEVICE_TYPES, DIRECTIVES, VENDORS};
use super::grammar::{advice, look_up, may_differ_by_device, modified};
use super::{Clauses, Name, Parser, Piece, Written, known_words};

const MODES: [(&str, LoopMode); 3] =
    [("seq", LoopMode::Seq), ("auto", LoopMode::Auto), ("independent", LoopMode::Independent)];
const ATOMICS: [(&str, Atomic); 4] =
    [("read", Atomic::Read), ("write", Atomic::Write), ("update", Atomic::Update), ("capture", Atomic::Capture)];
const GANG_ARGUMENTS: [(&str, GangArg); 3] =
    [("num", GangArg::Num), ("dim", GangArg::Dim), ("static", GangArg::Static)];

/// A clause that a directive may have once for each type of device, as it was written.
struct Single<'l> {
    group: &'static str,
    device_type: DeviceType,
    piece: Piece<'l>,
}

impl Parser<'_> {
    pub(super) fn clauses(&mut self, mut rest: Piece<'_>, written: &mut Written) -> Result<()> {
        let (words, of_loop) = (known_words(), Name::Loop.clauses());
        let allowed = [written.name.clauses(), if written.is_combined { of_loop.clone() } else { Vec::new() }].concat();
        let selects_device = matches!(written.name, Name::Init | Name::Shutdown | Name::Set);
        let (mut device_types, mut singles) = (vec![DeviceType::None], Vec::new());
        while !rest.text.is_empty() {
            if rest.eat(",") {
                continue;
            }
            let start = rest;
            let keyword =
                rest.keyword(words.iter().copied(), &words).map(|word| look_up(&ALIASES, word).unwrap_or(word));
            if let Some(keyword) = keyword.filter(|keyword| VENDORS.contains(keyword)) {
                self.optional_arguments(&mut rest)?;
                self.extension(start, format_args!("`{keyword}` is a vendor's own clause, and is ignored"));
                continue;
            }
            let keyword =
                keyword.filter(|it| allowed.contains(it)).ok_or_else(|| self.stranger(start, written, &allowed))?;
            if device_types != [DeviceType::None] && !may_differ_by_device(keyword) {
                let error = self.error(start, format_args!("`{keyword}` cannot follow `device_type`"));
                return Err(error.with_help("move it before the first `device_type`"));
            }
            if keyword == "device_type" {
                let listed = self.device_types(&mut rest, selects_device, written.name)?;
                if selects_device {
                    written.clauses.extend(listed.into_iter().map(|it| (DeviceType::None, Clause::Device(it))));
                } else {
                    device_types = listed;
                }
                continue;
            }
            let clauses = self.clause(keyword, &mut rest, written)?;
            let piece = start.part(0..start.text.len() - rest.text.len());
            for &device_type in &device_types {
                let is_list = matches!(clauses[..], [Clause::Data(..) | Clause::Copies(..), ..]) || keyword == "wait";
                if !is_list
                    && !self.is_new(Single { group: group(keyword, written.name), device_type, piece }, &mut singles)?
                {
                    continue;
                }
                if written.name == Name::Routine {
                    written.routine.push((device_type, piece.spelled()));
                }
                let is_for_loop = written.name == Name::Loop || written.is_combined && of_loop.contains(&keyword);
                let all = if is_for_loop { &mut written.loop_clauses } else { &mut written.clauses };
                if !clauses.iter().all(|clause| add(all, device_type, clause.clone())) {
                    let error = self.error(piece, "a `wait` clause with `devnum` must be the only one");
                    return Err(error.with_help("put `!$acc wait` directives for the others before this one"));
                }
            }
        }
        self.drop_levels_under_seq(&mut written.loop_clauses, &singles);
        Ok(())
    }

    /// The error for a word that is no clause of this directive.
    fn stranger(&self, start: Piece<'_>, written: &Written, allowed: &[&str]) -> Diagnostic {
        let (word, directive) = (start.word(), written.name.keyword());
        let clause = look_up(&ALIASES, word.text).unwrap_or(word.text);
        let owners = DIRECTIVES.iter().filter(|(_, name)| name.clauses().contains(&clause));
        let owners: Vec<_> = owners.map(|&(keyword, _)| keyword).collect();
        if owners.is_empty() {
            let choices = allowed.iter().copied().chain(written.name.is_compute().then_some("loop"));
            let error = self.error(word, format_args!("`{}` is not a clause of `{directive}`", word.shown()));
            return error.with_help(advice(word.text, choices));
        }
        let error = self.error(word, format_args!("`{directive}` cannot have a `{clause}` clause"));
        if written.name.is_compute() && owners.contains(&"loop") {
            return error.with_help(format_args!("did you mean `{directive} loop`?"));
        }
        error.with_help(format_args!("it belongs on `{}`", owners.join("`, `")))
    }

    /// Whether the clause is the first of its group. One that only repeats an earlier one is no error.
    fn is_new<'l>(&mut self, new: Single<'l>, singles: &mut Vec<Single<'l>>) -> Result<bool> {
        let Some(old) = singles.iter().find(|old| (old.group, old.device_type) == (new.group, new.device_type)) else {
            singles.push(new);
            return Ok(true);
        };
        if old.piece.text != new.piece.text {
            let error =
                self.error(new.piece, format_args!("`{}` contradicts `{}`", new.piece.shown(), old.piece.shown()));
            return Err(error.with_help("keep one of them"));
        }
        self.extension(new.piece, format_args!("`{}` is given twice", new.piece.shown()));
        Ok(false)
    }

    fn drop_levels_under_seq(&mut self, clauses: &mut Clauses, singles: &[Single<'_>]) {
        for seq in singles.iter().filter(|single| single.piece.text == "seq") {
            let is_level = |(device_type, clause): &(DeviceType, Clause)| {
                let is_level = matches!(clause, Clause::ByDevice(it, _) if *it != DeviceClause::Tile);
                is_level && *device_type == seq.device_type
            };
            if clauses.iter().any(is_level) {
                clauses.retain(|clause| !is_level(clause));
                self.extension(seq.piece, "this loop is `seq`, so its `gang`, `worker` or `vector` is ignored");
            }
        }
    }

    /// Clauses for an unknown type of device never apply, but none such can be chosen.
    fn device_types(&self, rest: &mut Piece<'_>, is_chosen: bool, directive: Name) -> Result<Vec<DeviceType>> {
        let (names, mut known) = (self.arguments(rest, "device_type")?.split(','), Vec::new());
        if let ([_, second, ..], Name::Set) = (&names[..], directive) {
            return Err(self.error(*second, "`set` chooses one type of device").with_help("keep one of them"));
        }
        for name in names {
            let device_type = look_up(&DEVICE_TYPES, name.text.trim_start_matches("acc_device_"));
            if device_type.is_none() && is_chosen {
                let error = self.error(name, format_args!("`{}` is not a type of device", name.shown()));
                return Err(error.with_help(advice(name.text, DEVICE_TYPES.map(|(name, _)| name))));
            }
            known.extend(device_type);
        }
        Ok(known)
    }

    /// Reads what follows `keyword`. A list of variables gives a clause for each.
    fn clause(&mut self, keyword: &str, rest: &mut Piece<'_>, written: &mut Written) -> Result<Vec<Clause>> {
        let is_update = written.name == Name::Update;
        let clause = match keyword {
            _ if let Some(mut clause) = look_up(&DATA_CLAUSES, keyword).filter(|_| keyword != "self" || is_update) => {
                let (mut list, mut modifiers) = (self.arguments(rest, keyword)?, Modifiers::NONE);
                for word in list.label().into_iter().flat_map(|label| label.split(',')) {
                    let error = self.error(word, format_args!("`{keyword}` has no modifier `{}`", word.shown()));
                    let known = ["readonly", "zero", "always"].into_iter().filter(|it| modified(clause, it).is_some());
                    let (new, more) =
                        modified(clause, word.text).ok_or_else(|| error.with_help(advice(word.text, known)))?;
                    (clause, modifiers) = (new, modifiers | more);
                }
                return Ok(self
                    .variables(list, is_update)?
                    .into_iter()
                    .map(|it| Clause::Data(clause, modifiers, it))
                    .collect());
            }
            "private" | "firstprivate" | "reduction" => {
                let mut list = self.arguments(rest, keyword)?;
                let purpose = match keyword {
                    "private" => Purpose::Private,
                    "firstprivate" => Purpose::Firstprivate,
                    _ => self.reduction(&mut list)?,
                };
                return Ok(self.variables(list, false)?.into_iter().map(|it| Clause::Copies(purpose, it)).collect());
            }
            "bind" => return self.arguments(rest, keyword).map(|_| Vec::new()),
            "gang" if written.name == Name::Routine => return self.optional_arguments(rest).map(|_| Vec::new()),
            "nohost" | "worker" | "vector" if written.name == Name::Routine => return Ok(Vec::new()),
            _ if let Some(atomic) = look_up(&ATOMICS, keyword) => {
                written.atomic = Some(atomic);
                return Ok(Vec::new());
            }
            _ if let Some(mode) = look_up(&MODES, keyword) => Clause::Mode(mode),
            "finalize" => Clause::Finalize,
            "if_present" => Clause::IfPresent,
            "async" | "wait" | "self" | "gang" | "worker" | "vector" => {
                let arguments = self.optional_arguments(rest)?;
                self.with_optional_arguments(keyword, arguments)?
            }
            _ => {
                let arguments = self.arguments(rest, keyword)?;
                self.with_arguments(keyword, arguments)?
            }
        };
        Ok(vec![clause])
    }

    fn with_optional_arguments(&mut self, keyword: &str, arguments: Option<Piece<'_>>) -> Result<Clause> {
        let mut value = |label: &str| {
            let labelled = |mut argument: Piece<'_>| {
                argument.eat(label);
                self.value(argument)
            };
            arguments.map(labelled).transpose()
        };
        Ok(match keyword {
            "async" => Clause::ByDevice(DeviceClause::Async, Vec::from_iter(value("")?)),
            "worker" => Clause::ByDevice(DeviceClause::Worker, Vec::from_iter(value("num:")?)),
            "vector" => Clause::ByDevice(DeviceClause::Vector, Vec::from_iter(value("length:")?)),
            "self" => Clause::OnHost(value("")?),
            "wait" => self.wait(arguments)?,
            _ => {
                let (mut meanings, mut values) = (Vec::new(), Vec::new());
                for mut argument in arguments.into_iter().flat_map(|all| all.split(',')) {
                    let meaning =
                        argument.label().map(|label| self.choice(label, &GANG_ARGUMENTS, "argument of `gang`"));
                    meanings.push(meaning.transpose()?.unwrap_or(GangArg::Num));
                    values.push(self.size(argument)?);
                }
                Clause::ByDevice(DeviceClause::Gang(meanings), values)
            }
        })
    }

    fn with_arguments(&mut self, keyword: &str, mut arguments: Piece<'_>) -> Result<Clause> {
        Ok(match keyword {
            "if" => Clause::If(self.value(arguments)?),
            "device_num" => Clause::DeviceNum(self.value(arguments)?),
            "default_async" => Clause::DefaultAsync(self.value(arguments)?),
            "num_workers" => Clause::ByDevice(DeviceClause::NumWorkers, vec![self.value(arguments)?]),
            "vector_length" => Clause::ByDevice(DeviceClause::VectorLength, vec![self.value(arguments)?]),
            "num_gangs" => {
                let sizes = arguments.split(',');
                if let Some(&extra) = sizes.get(3) {
                    return Err(self.error(extra, "gangs have at most three dimensions").with_help("remove it"));
                }
                Clause::ByDevice(
                    DeviceClause::NumGangs,
                    sizes.into_iter().map(|it| self.value(it)).collect::<Result<_>>()?,
                )
            }
            "tile" => {
                let sizes = arguments.split(',').into_iter().map(|size| self.size(size));
                Clause::ByDevice(DeviceClause::Tile, sizes.collect::<Result<_>>()?)
            }
            // A nest that is not tight runs as under `force` anyway.
            "collapse" => {
                arguments.eat("force:");
                Clause::Collapse(self.value(arguments)?)
            }
            _ => match self.choice(arguments, &[("none", true), ("present", false)], "argument of `default`")? {
                true => Clause::DefaultNone,
                false => Clause::DefaultPresent,
            },
        })
    }

    pub(super) fn wait(&mut self, arguments: Option<Piece<'_>>) -> Result<Clause> {
        let Some(mut queues) = arguments else { return Ok(Clause::ByDevice(DeviceClause::Wait(false), Vec::new())) };
        let (has_devnum, mut values) = (queues.eat("devnum:"), Vec::new());
        if has_devnum {
            let error = self.error(queues, "`devnum` needs queues").with_help("write `wait(devnum: N : queues: ...)`");
            values.push(self.value(queues.label().ok_or(error)?)?);
        }
        queues.eat("queues:");
        queues.split(',').into_iter().try_for_each(|queue| self.value(queue).map(|queue| values.push(queue)))?;
        Ok(Clause::ByDevice(DeviceClause::Wait(has_devnum), values))
    }

    pub(super) fn choice<T: Copy>(&self, word: Piece<'_>, table: &[(&str, T)], what: &str) -> Result<T> {
        look_up(table, word.text).ok_or_else(|| {
            let error = self.error(word, format_args!("`{}` is no {what}", word.shown()));
            error.with_help(advice(word.text, table.iter().map(|&(choice, _)| choice)))
        })
    }
}

/// The name of the clauses that exclude each other.
fn group(keyword: &'static str, directive: Name) -> &'static str {
    match keyword {
        "gang" | "worker" | "vector" if directive == Name::Routine => "seq",
        "auto" | "independent" => "seq",
        "read" | "write" | "capture" => "update",
        _ => keyword,
    }
}

/// Several `wait` clauses become one. Returns false if they cannot.
fn add(clauses: &mut Clauses, device_type: DeviceType, clause: Clause) -> bool {
    if let Clause::ByDevice(DeviceClause::Wait(has_devnum), more) = &clause {
        for (_, earlier) in clauses.iter_mut().filter(|(written_for, _)| *written_for == device_type) {
            if let Clause::ByDevice(DeviceClause::Wait(had_devnum), queues) = earlier {
                if queues.is_empty() || more.is_empty() {
                    queues.clear();
                } else {
                    queues.extend(more);
                }
                return !*had_devnum && !has_devnum;
            }
        }
    }
    clauses.push((device_type, clause));
    true
}

/// The clauses of a `routine` directive as flang takes them.
pub(in crate::frontend) fn standard_text(clauses: &[(DeviceType, Vec<u8>)]) -> Vec<u8> {
    let mut text = Vec::new();
    for (device_type, clause) in clauses {
        if let Some((name, _)) = DEVICE_TYPES.iter().find(|(_, known)| known == device_type) {
            text.extend(format!(" device_type({name})").bytes());
        }
        text.push(b' ');
        text.extend(clause);
    }
    text
}
