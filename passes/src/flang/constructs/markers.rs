//! Finding the markers of a function, and what their selectors are. A marker must not run, since it may read the
//! descriptor of an absent or unallocated variable, so all code that only it needs is erased.

use accolade_dialects::acc::DataEntry;
use accolade_dialects::fir::{self, VariableFlags, build};
use accolade_dialects::{acc, arith, hlfir};
use accolade_ir_core::schema::Effect;
use accolade_ir_core::{
    AttrData, Builder, Context, Diagnostic, Loc, Location, Op, OpId, Place, Point, Result, Traits, Type, Unit, ValueId,
};
use foldhash::HashMap;

use super::{Function, Marker, Site, Table};
use crate::util::edit::{erase_with, has_uses};

pub(super) struct Markers<'a> {
    /// In the order of the table.
    pub(super) sites: Vec<Site<'a>>,
    pub(super) operands: HashMap<usize, Resolved>,
}

/// What flang made of an operand.
#[derive(Clone, Copy)]
pub(super) struct Resolved {
    pub(super) value: ValueId,
    /// Whether that is the address or descriptor of a variable, and not the value of an expression or a constant.
    pub(super) is_variable: bool,
    pub(super) loc: Loc,
}

pub(super) fn of(declare: hlfir::Declare<'_>) -> Option<Marker> {
    Marker::named(fir::mangle::source_name(declare.uniq_name()))
}

pub(super) fn take<'a>(cx: &Context, unit: &mut Unit, table: &'a Table) -> Result<Markers<'a>> {
    let found: Vec<_> = unit.walk().filter_map(|op| Some((of(op.cast()?)?, op.id()))).collect();
    let (mut anchors, mut operands) = (HashMap::default(), HashMap::default());
    for (marker, op) in found {
        let (selector, is_variable) = selector(unit, op);
        let (number, value, is_variable) = match marker {
            Marker::Operand(number) => (number, selector, is_variable),
            Marker::Mapped(number) => (number, take_mapped(unit, op)?, true),
            _ => {
                let anchor = build::undefined(&mut Builder::new(cx, unit, Point::After(op)), Type::I1);
                anchors.insert(marker, unit.defining_op(anchor).expect("it is a result").id());
                erase_marker(unit, op, None);
                continue;
            }
        };
        let operand = table.operands.get(number).ok_or_else(|| unit.op(op).error("is no marker of this source"))?;
        let asked = if operand.is_value { None } else { asked_about(unit, value) };
        let (value, is_variable) = asked.map_or((value, is_variable), |variable| (variable, true));
        operands.insert(number, Resolved { value, is_variable, loc: located(unit.op(op), &operand.place) });
        erase_marker(unit, op, Some(value));
    }
    let mut numbers: Vec<_> = anchors.keys().filter_map(directive_of).collect();
    numbers.sort_unstable();
    numbers.dedup();
    let mut sites = Vec::new();
    for (number, directive) in numbers.into_iter().filter_map(|number| Some((number, table.directives.get(number)?))) {
        let [begin, body, end] = [Marker::Begin, Marker::Body, Marker::End].map(|it| anchors.get(&it(number)).copied());
        let Some(begin) = begin else {
            if !directive.is_written {
                body.into_iter().for_each(|anchor| unit.erase(anchor));
                continue;
            }
            return Err(super::regions::entered(directive));
        };
        let loc = located(unit.op(begin), &directive.place);
        sites.push(Site { directive, loc, begin, body, end, op: None, indices: Vec::new(), has_jumps: false });
    }
    Ok(Markers { sites, operands })
}

fn directive_of(marker: &Marker) -> Option<usize> {
    match *marker {
        Marker::Begin(number) | Marker::Body(number) | Marker::End(number) => Some(number),
        Marker::Operand(_) | Marker::Mapped(_) => None,
    }
}

/// The line and column of `place` in the file of `op`, which flang spells in a way of its own.
pub(super) fn located(op: Op<'_>, place: &Place) -> Loc {
    let (cx, line, column) = (op.cx(), place.line, place.column);
    let name = cx.string_attr(&op.place().file);
    Loc::from_attr(cx.intern_attr(AttrData::Location(Location::File { name, line, column, end: None })))
}

/// The store that gives a marker the value of an expression, in memory of its own. A variable's last store may stand
/// just before its marker too.
fn store_of(marker: hlfir::Declare<'_>) -> Option<fir::Store<'_>> {
    marker.unit().defining::<fir::Alloca>(marker.memref())?;
    marker.previous()?.cast::<fir::Store>().filter(|store| store.address() == marker.memref())
}

/// What a marker names, and whether that is a variable.
fn selector(unit: &Unit, marker: OpId) -> (ValueId, bool) {
    if let Some(store) = store_of(unit.view(marker)) {
        let inner = |&value: &ValueId| Some(unit.defining::<hlfir::NoReassoc>(value)?.input());
        return (std::iter::successors(Some(store.value()), inner).last().expect("it has a first"), false);
    }
    let mut value = unit.view::<hlfir::Declare>(marker).memref();
    while let Some(op) = unit.defining_op(value) {
        if let Some(declare) = op.cast::<hlfir::Declare>() {
            let is_constant = declare.flags().is_some_and(|flags| flags.contains(VariableFlags::PARAMETER));
            return (declare.variable(), !is_constant);
        }
        let address = op.cast().map(fir::Load::address).or(op.cast().map(fir::Embox::address));
        let descriptor = op.cast().map(fir::BoxAddr::descriptor).or(op.cast().map(fir::Rebox::source));
        let cast = op.cast().map(fir::Convert::value).or(op.cast().map(fir::VolatileCast::value));
        match address.or(descriptor).or(cast).or(op.cast().map(fir::UnboxChar::pair)) {
            Some(viewed) => value = viewed,
            None => return (value, op.is::<hlfir::Designate>() || op.is::<hlfir::ParentComponent>()),
        }
    }
    (value, false)
}

/// The variable of `present(variable)`.
fn asked_about(unit: &Unit, answer: ValueId) -> Option<ValueId> {
    let enquiry = unit.defining::<fir::IsPresent>(unit.defining::<fir::Convert>(answer)?.value())?;
    Some(unit.defining::<hlfir::Declare>(enquiry.argument())?.variable())
}

/// Erases the `enter data` directive that follows a marker, and returns its variable.
fn take_mapped(unit: &mut Unit, marker: OpId) -> Result<ValueId> {
    let mut later = std::iter::successors(unit.op(marker).next(), |op| op.next());
    let directive = later.find_map(Op::cast::<acc::EnterData>);
    let entry = directive.and_then(|it| DataEntry::defining(unit, *it.data_operands().first()?));
    let unknown = || Diagnostic::error(unit.op(marker).place(), "flang cannot find a variable of this directive");
    let (directive, entry) = directive.zip(entry).ok_or_else(unknown)?;
    let (variable, ops) = (entry.var(), [directive.id(), entry.id()]);
    ops.into_iter().for_each(|op| erase_with_sources(unit, op, Some(variable)));
    Ok(variable)
}

fn erase_marker(unit: &mut Unit, marker: OpId, kept: Option<ValueId>) {
    let store = store_of(unit.view(marker)).map(|store| store.id());
    store.into_iter().chain([marker]).for_each(|op| erase_with_sources(unit, op, kept));
}

/// Erases `op`, and then what only computed its operands, up to `kept`.
pub(super) fn erase_with_sources(unit: &mut Unit, op: OpId, kept: Option<ValueId>) {
    erase_with(unit, op, |source| is_dead(source, kept));
}

fn is_dead(op: Op<'_>, kept: Option<ValueId>) -> bool {
    let only_reads = || op.effects().is_some_and(|mut all| all.all(|(effect, _)| effect == Effect::Read));
    let is_harmless = op.has(Traits::PURE) || op.is::<fir::Alloca>() || op.regions().is_empty() && only_reads();
    is_harmless && !has_uses(op) && kept.is_none_or(|kept| !op.results().contains(&kept))
}

/// Erases the anchors of the sites, and the code of the operands that no clause uses.
pub(super) fn sweep(function: &mut Function<'_>, sites: &[Site<'_>]) {
    let anchors = sites.iter().flat_map(|site| [Some(site.begin), site.body, site.end]).flatten();
    let mut operands: Vec<_> = function.operands.iter().collect();
    operands.sort_by_key(|&(number, _)| number);
    let sources = operands.into_iter().filter_map(|(_, operand)| function.unit.defining_op(operand.value));
    for op in anchors.chain(sources.map(Op::id)).collect::<Vec<_>>() {
        if function.unit.contains(op) && is_dead(function.unit.op(op), None) {
            erase_with_sources(function.unit, op, None);
        }
    }
}

impl Function<'_> {
    /// The value of an operand that must be an integer, for use at `point`.
    pub(super) fn integer(&mut self, number: usize, point: Point) -> Result<ValueId> {
        let value = self.value(number, point);
        let is_integer = fir::is_integer(self.cx, self.unit.ty(value));
        is_integer.then_some(value).ok_or_else(|| self.refuse(number, "is not a scalar integer"))
    }

    /// The same for a logical or an integer, as an `i1`.
    pub(super) fn condition(&mut self, number: usize, point: Point) -> Result<ValueId> {
        let (cx, value) = (self.cx, self.value(number, point));
        let (ty, source) = (self.unit.ty(value), self.unit.defining(value).map(fir::Convert::value));
        if let Some(bit) = source.filter(|&bit| self.unit.ty(bit) == Type::I1) {
            return Ok(bit);
        }
        let b = &mut Builder::new(cx, self.unit, point);
        if matches!(fir::FirType::of(cx, ty), Some(fir::FirType::Logical { .. })) {
            Ok(build::convert(b, value, Type::I1))
        } else if fir::is_integer(cx, ty) {
            let zero = arith::int(b, 0, ty);
            Ok(arith::cmpi(b, arith::IntPredicate::Ne, value, zero))
        } else {
            Err(self.refuse(number, "is not a scalar logical"))
        }
    }

    /// An operand that must be a constant above zero.
    pub(super) fn count(&self, number: usize) -> Result<usize> {
        let computed = || arith::constant_int(self.unit, self.operands.get(&number)?.value);
        let count = self.pass.table.operands[number].literal().map(i64::from).or_else(computed);
        let count = count.and_then(|count| usize::try_from(count).ok()).filter(|&count| count > 0);
        count.ok_or_else(|| self.refuse(number, "is not a constant above zero"))
    }

    fn value(&mut self, number: usize, point: Point) -> ValueId {
        match self.pass.table.operands[number].literal() {
            Some(literal) => arith::int(&mut Builder::new(self.cx, self.unit, point), literal, Type::I32),
            None => self.operands[&number].value,
        }
    }

    /// An error about an operand, which `why` goes on from.
    pub(super) fn refuse(&self, number: usize, why: &str) -> Diagnostic {
        let operand = &self.pass.table.operands[number];
        Diagnostic::error(operand.place.clone(), format_args!("`{}` {why}", String::from_utf8_lossy(&operand.text)))
    }
}
