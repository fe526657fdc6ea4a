//! One data clause as a call of the runtime.

use accolade_dialects::acc::{self, DataClause, DataEntry, Modifiers};
use accolade_dialects::arith;
use accolade_dialects::fir::{self, build};
use accolade_ir_core::{Builder, Diagnostic, Op, Result, Type, ValueId};
use accolade_runtime::abi::{Clause, function};

use super::components::IF_ABSENT;
use super::footprint::{IN_PLACE, UNCHANGED};
use super::variable;
use crate::analysis::clause::{self, Action, Fill, has_modifier};
use crate::lower::runtime::{self, Runtime};

/// The clause for a variable that a compute region uses and no clause names: its device copy, if it has one.
const LOOK_UP: Clause = Clause::ADDRESS.with(Clause::IF_PRESENT | Clause::ANY_PART);

/// A clause, read from its entry op and exit ops so that the unit can be edited.
pub(super) struct ClauseCall {
    pub(super) variable: ValueId,
    pub(super) name: String,
    pub(super) code: Clause,
    pub(super) bounds: Vec<ValueId>,
    pub(super) is_component: bool,
}

/// The first and last subscript in one dimension of a subarray, counted from zero.
type Range = (ValueId, ValueId);

#[derive(PartialEq, Eq, Hash)]
pub(super) enum Array<'a> {
    Variable(ValueId),
    /// By its spelling, since flang finds its address anew for each clause.
    Component(&'a str),
}

impl ClauseCall {
    /// What a clause of `directive` asks of the runtime; nothing for `deviceptr` and a plain `link`.
    pub(super) fn of(clause: &clause::Clause<'_>, directive: Op<'_>) -> Option<ClauseCall> {
        let (entry, action) = (clause.entry, encode(clause, directive)?);
        let code = action
            | flag(
                has_modifier(entry, Modifiers::ALWAYS_IN) && action.has(Clause::TO_DEVICE),
                Clause::ALWAYS_TO_DEVICE,
            )
            | flag(has_modifier(entry, Modifiers::ALWAYS_OUT) && action.has(Clause::TO_HOST), Clause::ALWAYS_TO_HOST)
            | flag(clause.accepts_part(), Clause::ANY_PART)
            | flag(entry.attr(IF_ABSENT).is_some(), Clause::IF_ABSENT)
            | flag(entry.attr(IN_PLACE).is_some(), Clause::IN_PLACE)
            | flag(directive.is::<acc::EnterData>(), Clause::DYNAMIC)
            | flag(is_permanent(directive), Clause::PERMANENT);
        let name = entry.var_name().filter(|name| !name.is_empty()).unwrap_or("a variable").to_owned();
        // It has the bounds of one clause of a `data` construct, but the region may use the subarray of any.
        let is_ambiguous =
            entry.implicit() && entry.kind() == DataEntry::PRESENT && is_in_pieces(entry.var(), directive);
        let bounds = if is_ambiguous { Vec::new() } else { entry.bounds().to_vec() };
        Some(ClauseCall { variable: entry.var(), name, code, bounds, is_component: clause.depth > 0 })
    }

    pub(super) fn look_up(variable: ValueId) -> ClauseCall {
        ClauseCall { variable, name: String::new(), code: LOOK_UP, bounds: Vec::new(), is_component: false }
    }

    /// For an implicit clause that may make a copy, the call that announces it, so that aliases get one block.
    pub(super) fn expectation(&self) -> Option<ClauseCall> {
        let call = || ClauseCall {
            code: Clause::EXPECT | Clause::ANY_PART,
            bounds: self.bounds.clone(),
            ..Self::look_up(self.variable)
        };
        (self.code.action() == Clause::MAP && self.code.has(Clause::ANY_PART)).then(call)
    }

    /// What is equal for the clauses that name subarrays of one array.
    pub(super) fn array(&self) -> Array<'_> {
        let mut depth = 0;
        let subscripts = self.name.rfind(|letter| {
            depth += i32::from(letter == ')') - i32::from(letter == '(');
            depth == 0
        });
        let name = &self.name[..subscripts.filter(|_| self.name.ends_with(')')).unwrap_or(0)];
        if self.is_component && !name.is_empty() { Array::Component(name) } else { Array::Variable(self.variable) }
    }

    /// Calls the runtime, which gives the device address or null.
    pub(super) fn emit(&self, b: &mut Builder<'_>, runtime: &mut Runtime, directive: ValueId) -> Result<ValueId> {
        let ranges = self.ranges(b)?;
        self.emit_for(b, runtime, directive, &ranges)
    }

    /// A compute region has one address for an array. So if several clauses name subarrays of it, this first maps
    /// the smallest subarray that holds them all, moves no data, and gives that address.
    pub(super) fn emit_hull(
        b: &mut Builder<'_>,
        runtime: &mut Runtime,
        directive: ValueId,
        parts: &[&ClauseCall],
    ) -> Result<Option<ValueId>> {
        let [first, _, ..] = parts else { return Ok(None) };
        let is_subarray = |part: &&ClauseCall| {
            let is_held = matches!(part.code.action(), Clause::MAP | Clause::PRESENT)
                && !part.code.has(Clause::IF_PRESENT | Clause::ZERO);
            is_held && !part.bounds.is_empty() && part.bounds.len() == first.bounds.len()
        };
        if !parts.iter().all(is_subarray) {
            return Ok(None);
        }
        let mut hull = first.ranges(b)?;
        for part in &parts[1..] {
            let ranges = part.ranges(b)?;
            hull = join(b, &hull, &ranges);
        }
        let code =
            if parts.iter().all(|part| part.code.action() == Clause::MAP) { Clause::MAP } else { Clause::PRESENT };
        let name = parts.iter().map(|part| part.name.as_str()).collect::<Vec<_>>().join(", ");
        let whole = ClauseCall { name, code, ..Self::look_up(first.variable) };
        whole.emit_for(b, runtime, directive, &hull).map(Some)
    }

    fn emit_for(
        &self,
        b: &mut Builder<'_>,
        runtime: &mut Runtime,
        directive: ValueId,
        ranges: &[Range],
    ) -> Result<ValueId> {
        let (cx, mut code) = (b.cx(), self.code);
        let (data, pointer) = if fir::is_box_address(cx, b.ty(self.variable)) {
            (build::absent(b, runtime::descriptor_type(cx)), self.variable)
        } else {
            let data = match variable::describe(b, self.variable) {
                Some(descriptor) => descriptor,
                None if code.has(Clause::ANY_PART) && fir::pointee(cx, b.ty(self.variable)).is_some() => {
                    code = LOOK_UP;
                    variable::describe_start(b, self.variable)
                }
                None => {
                    let message = format!("cannot map `{}`: it is not Fortran data of a known size", self.name);
                    return Err(Diagnostic::error(cx.place(b.loc()), message));
                }
            };
            (data, build::zero_bits(b, runtime::address_type(cx)))
        };
        for &(lower, upper) in ranges {
            runtime.call(b, function::BOUNDS, &[directive, lower, upper]);
        }
        let (code, name) = (arith::int(b, code.bits(), Type::I32), runtime.text(b, &self.name));
        Ok(runtime.value(b, function::CLAUSE, &[directive, code, name, data, pointer]))
    }

    fn ranges(&self, b: &mut Builder<'_>) -> Result<Vec<Range>> {
        self.bounds.iter().map(|&bounds| self.range(b, bounds)).collect()
    }

    /// The strides of `acc.bounds` are not used: flang's can be wrong, and the descriptor has the right ones.
    fn range(&self, b: &mut Builder<'_>, bounds: ValueId) -> Result<Range> {
        let place = b.cx().place(b.loc());
        let unknown = || Diagnostic::error(place.clone(), format!("cannot find the bounds of `{}`", self.name));
        let op = b.defining::<acc::Bounds>(bounds).ok_or_else(unknown)?;
        let [lower, upper, extent] = [op.lower(), op.upper(), op.extent()];
        let [lower, upper, extent] = [lower, upper, extent].map(|part| Some(build::convert(b, part?, Type::I64)));
        let lower = lower.unwrap_or_else(|| arith::int(b, 0, Type::I64));
        if let Some(upper) = upper {
            return Ok((lower, upper));
        }
        let (end, one) = (arith::add(b, lower, extent.ok_or_else(unknown)?), arith::int(b, 1, Type::I64));
        Ok((lower, arith::sub(b, end, one)))
    }
}

/// A variable of the host as the mirror that is open has it.
pub(in crate::lower) fn mirrored(
    b: &mut Builder<'_>,
    runtime: &mut Runtime,
    directive: ValueId,
    variable: ValueId,
) -> Result<ValueId> {
    let address = ClauseCall { code: Clause::MIRROR, ..ClauseCall::look_up(variable) }.emit(b, runtime, directive)?;
    Ok(variable::relocate(b, runtime, variable, address))
}

/// The smallest subarray that holds the elements of two others, either of which may have none.
fn join(b: &mut Builder<'_>, first: &[Range], second: &[Range]) -> Vec<Range> {
    let [first_is_empty, second_is_empty] = [first, second].map(|ranges| {
        ranges.iter().fold(arith::boolean(b, false), |is_empty, &(lower, upper)| {
            let is_reversed = arith::cmpi(b, arith::IntPredicate::Sgt, lower, upper);
            arith::or(b, is_empty, is_reversed)
        })
    });
    let choose = |b: &mut Builder<'_>, first, second, outermost| {
        let bound = arith::select(b, first_is_empty, second, outermost);
        arith::select(b, second_is_empty, first, bound)
    };
    let dimensions = first.iter().zip(second).map(|(first, second)| {
        let (lowest, highest) = (arith::min(b, first.0, second.0), arith::max(b, first.1, second.1));
        (choose(b, first.0, second.0, lowest), choose(b, first.1, second.1, highest))
    });
    dimensions.collect()
}

/// The runtime's action for a clause, with the flags that belong to that action.
fn encode(clause: &clause::Clause<'_>, directive: Op<'_>) -> Option<Clause> {
    let entry = clause.entry;
    let declares_descriptor = (directive.is::<acc::DeclareEnter>() || directive.is::<acc::Declare>())
        && fir::is_box_address(entry.cx(), entry.ty(entry.var()));
    let allocates = matches!(entry.clause(), DataClause::Create | DataClause::CreateZero | DataClause::DeviceResident);
    let is_zeroed = matches!(clause.action, Action::Enter { fill: Fill::Zero, .. });
    let code = match clause.action {
        _ if entry.kind() == DataEntry::DEVICEPTR => return None,
        _ if entry.clause() == DataClause::Link => declares_descriptor.then_some(Clause::DECLARE | Clause::LINK)?,
        _ if declares_descriptor && (allocates || is_permanent(directive)) => {
            return Some(Clause::DECLARE | flag(is_zeroed, Clause::ZERO));
        }
        _ if clause.is_covered() => LOOK_UP,
        Action::Enter { fill: Fill::Copy, .. } => Clause::MAP | Clause::TO_DEVICE,
        Action::Enter { fill: Fill::Zero, .. } => Clause::MAP | Clause::ZERO,
        Action::Enter { fill: Fill::Nothing, .. } => Clause::MAP,
        Action::Enter { fill: Fill::Fail, .. } => Clause::PRESENT,
        Action::Enter { fill: Fill::Skip, .. } => Clause::PRESENT | Clause::IF_PRESENT,
        Action::Exit { finalize, .. } => Clause::UNMAP | flag(finalize, Clause::FINALIZE),
        Action::Update { to_host, if_present } => {
            let direction = if to_host { Clause::TO_HOST } else { Clause::TO_DEVICE };
            Clause::UPDATE | direction | flag(if_present, Clause::IF_PRESENT)
        }
        Action::Attach { .. } => Clause::ATTACH,
        Action::Detach => {
            Clause::DETACH | flag(directive.cast().is_some_and(acc::ExitData::finalize), Clause::FINALIZE)
        }
        Action::UseDevice { if_present } => Clause::ADDRESS | flag(if_present, Clause::IF_PRESENT),
        Action::Close { .. } | Action::Nothing => LOOK_UP,
    };
    Some(code | flag(clause.copies_out && entry.attr(UNCHANGED).is_none(), Clause::TO_HOST))
}

fn flag(is_set: bool, flag: u32) -> u32 {
    if is_set { flag } else { 0 }
}

/// Whether a `data` construct around `directive` names the variable more than once.
fn is_in_pieces(variable: ValueId, directive: Op<'_>) -> bool {
    directive.ancestors().filter(|op| op.is::<acc::Data>()).any(|data| {
        let entries = acc::data_operands(data).iter().filter_map(|&clause| DataEntry::defining(data.unit(), clause));
        entries.filter(|entry| entry.var() == variable).count() > 1
    })
}

/// Whether the directive is a `declare` that nothing ends, as that of a global is.
fn is_permanent(directive: Op<'_>) -> bool {
    directive.is::<acc::DeclareEnter>() && !directive.unit().is_used(directive.result())
}
