//! One data clause as a call of the runtime.

use accolade_dialects::acc::{self, DataClause, DataEntry, DataExit, DefaultClause, Modifiers};
use accolade_dialects::arith;
use accolade_dialects::fir::{self, build};
use accolade_ir_core::{Builder, Diagnostic, Op, Result, Type, ValueId};
use accolade_runtime::abi::{Clause, function};

use super::variable;
use crate::lower::runtime::{self, Runtime};

/// The clause for a variable that a compute region uses and no clause names: its device copy, if it has one.
const LOOK_UP: Clause = Clause::ADDRESS.with(Clause::IF_PRESENT | Clause::ANY_PART);

/// A clause, read from its entry op and exit ops so that the unit can be edited.
pub(super) struct ClauseCall {
    pub(super) variable: ValueId,
    pub(super) name: String,
    pub(super) code: Clause,
    pub(super) bounds: Vec<ValueId>,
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
    /// What `entry` asks of the runtime as an operand of `directive`; nothing for `deviceptr` and a plain `link`.
    pub(super) fn read(entry: DataEntry<'_>, directive: Op<'_>) -> Option<ClauseCall> {
        let flag = |on: bool, flag: u32| if on { flag } else { 0 };
        let modifiers = entry.exits().map(DataExit::modifiers).chain([entry.modifiers()]).collect::<Vec<_>>();
        let has = |modifier| modifiers.iter().any(|modifiers| modifiers.contains(modifier));
        let action = action(entry, directive)?;
        let is_zero =
            has(Modifiers::ZERO) || matches!(entry.clause(), DataClause::CreateZero | DataClause::CopyoutZero);
        let code = action
            | flag(is_zero, Clause::ZERO)
            | flag(has(Modifiers::ALWAYS_IN) && action.has(Clause::TO_DEVICE), Clause::ALWAYS_TO_DEVICE)
            | flag(has(Modifiers::ALWAYS_OUT) && action.has(Clause::TO_HOST), Clause::ALWAYS_TO_HOST)
            | flag(entry.implicit(), Clause::ANY_PART)
            | flag(directive.is::<acc::EnterData>(), Clause::DYNAMIC)
            | flag(is_permanent(directive), Clause::PERMANENT)
            | flag(directive.attr("finalize").is_some(), Clause::FINALIZE)
            | flag(directive.attr("ifPresent").is_some(), Clause::IF_PRESENT);
        let name = entry.var_name().filter(|name| !name.is_empty()).unwrap_or("a variable").to_owned();
        // It has the bounds of one clause of a `data` construct, but the region may use the subarray of any.
        let is_ambiguous =
            entry.implicit() && entry.kind() == DataEntry::PRESENT && is_in_pieces(entry.var(), directive);
        let bounds = if is_ambiguous { Vec::new() } else { entry.bounds().to_vec() };
        Some(ClauseCall { variable: entry.var(), name, code, bounds })
    }

    pub(super) fn look_up(variable: ValueId) -> ClauseCall {
        ClauseCall { variable, name: String::new(), code: LOOK_UP, bounds: Vec::new() }
    }

    /// Orders a directive's clauses. A component can attach only to a parent that is present, and to data that is;
    /// and an implicit clause may rely on an explicit one.
    pub(super) fn rank(&self) -> (bool, usize, bool) {
        (
            matches!(self.code.action(), Clause::ATTACH | Clause::ADDRESS),
            self.name.matches('%').count(),
            self.code.has(Clause::ANY_PART),
        )
    }

    /// What is equal for the clauses that name subarrays of one array.
    pub(super) fn array(&self) -> Array<'_> {
        let mut depth = 0;
        let subscripts = self.name.rfind(|letter| {
            depth += i32::from(letter == ')') - i32::from(letter == '(');
            depth == 0
        });
        let name = &self.name[..subscripts.filter(|_| self.name.ends_with(')')).unwrap_or(0)];
        if name.contains('%') { Array::Component(name) } else { Array::Variable(self.variable) }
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
        let whole = ClauseCall { variable: first.variable, name, code, bounds: Vec::new() };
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
        let op = b.defining_op(bounds).and_then(Op::cast::<acc::Bounds>).ok_or_else(unknown)?;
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

fn action(entry: DataEntry<'_>, directive: Op<'_>) -> Option<Clause> {
    let has_exit = |kind| entry.exits().any(|exit| exit.kind() == kind);
    let copy_back = if has_exit(DataExit::COPYOUT) { Clause::TO_HOST } else { 0 };
    let declares_descriptor = (directive.is::<acc::DeclareEnter>() || directive.is::<acc::Declare>())
        && fir::is_box_address(entry.cx(), entry.ty(entry.var()));
    let allocates = matches!(entry.clause(), DataClause::Create | DataClause::CreateZero | DataClause::DeviceResident);
    Some(match entry.kind() {
        kind if kind == DataEntry::DEVICEPTR => return None,
        _ if entry.clause() == DataClause::Link => declares_descriptor.then_some(Clause::DECLARE | Clause::LINK)?,
        _ if declares_descriptor && (allocates || is_permanent(directive)) => Clause::DECLARE,
        kind if kind == DataEntry::COPYIN => Clause::MAP | Clause::TO_DEVICE | copy_back,
        kind if kind == DataEntry::CREATE || kind == DataEntry::DEVICE_RESIDENT => Clause::MAP | copy_back,
        // Another clause names the variable and decides what moves. It mapped nothing if its `if` was false.
        kind if kind == DataEntry::PRESENT && entry.implicit() && !has_default_present(directive) => LOOK_UP,
        kind if kind == DataEntry::PRESENT => Clause::PRESENT | copy_back,
        kind if kind == DataEntry::NOCREATE => Clause::PRESENT | Clause::IF_PRESENT | Clause::ANY_PART,
        kind if kind == DataEntry::ATTACH => Clause::ATTACH,
        kind if kind == DataEntry::USE_DEVICE => Clause::ADDRESS | Clause::ANY_PART,
        kind if kind == DataEntry::UPDATE_DEVICE => Clause::UPDATE | Clause::TO_DEVICE,
        _ if has_exit(DataExit::UPDATE_HOST) => Clause::UPDATE | Clause::TO_HOST,
        _ if has_exit(DataExit::DETACH) => Clause::DETACH,
        _ if entry.exits().next().is_some() => Clause::UNMAP | copy_back,
        _ => LOOK_UP,
    })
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

fn has_default_present(construct: Op<'_>) -> bool {
    let own = acc::Compute::of(construct).and_then(acc::Compute::default_clause);
    let inherited = || construct.ancestors().find_map(|op| op.cast::<acc::Data>()?.default_clause());
    own.or_else(inherited) == Some(DefaultClause::Present)
}
