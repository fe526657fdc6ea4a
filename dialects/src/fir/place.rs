//! Which part of which variable an address or a descriptor stands for.

use std::sync::{Mutex, PoisonError};

use accolade_ir_core::{Analysis, Op, RegionId, SparseMap, Unit, ValueId};

use smallvec::SmallVec;

use crate::acc::DataEntry;
use crate::fir::{self, Declaration};
use crate::{arith, hlfir};

/// Some memory, as the way that leads to it.
///
/// Ops that give the same elements under the same subscripts, such as `fir.box_addr`, are no steps. Each op is looked
/// at once until the unit is next edited, so finding a place takes time in proportion to its steps.
#[derive(Clone)]
pub struct Place<'a> {
    /// Where the way starts: an allocation, a global's address, an argument, a private copy, or a value that tells
    /// nothing, such as the result of a call. In unreachable code it may be on a circle of definitions.
    pub root: ValueId,
    /// The steps from there, in order.
    pub steps: SmallVec<[Step<'a>; 4]>,
    origin: Option<Op<'a>>,
}

/// One step of a [`Place`].
#[derive(Clone, Copy)]
pub struct Step<'a> {
    /// What the step arrives at.
    pub value: ValueId,
    /// How.
    pub kind: StepKind<'a>,
}

/// How a [`Step`] derives one value from another.
#[derive(Clone, Copy)]
pub enum StepKind<'a> {
    /// Gives the same memory a name, bounds and attributes.
    Declare(Declaration<'a>),
    /// Goes to the device's copy of the same variable.
    Clause(DataEntry<'a>),
    /// Takes a component, then elements, then a substring or a half of a complex number.
    Designate(hlfir::Designate<'a>),
    /// Takes a part as FIR does, with a `fir.coordinate_of` or a `fir.array_coor`.
    Coordinate(Op<'a>),
    /// Goes from a descriptor or an address that is in memory to its data.
    Follow(fir::Load<'a>),
    /// Takes a section of a descriptor's data, or the part of a record that its parent type has.
    Slice,
    /// Gives the same memory another type or other bounds.
    Reshape,
    /// Goes from an element to the rest of its array, as for an argument whose dummy is an array.
    Sequence,
    /// Gives the same memory if an optional argument is present, and else none.
    IfPresent,
    /// Gives the same memory if it is contiguous, and else a copy that is later written back.
    Pack,
}

impl<'a> Place<'a> {
    /// The place of `value`.
    pub fn of(unit: &'a Unit, value: ValueId) -> Self {
        Links::read(unit, value, |links, Link { root, mut last, .. }| {
            let mut steps = SmallVec::new();
            while let Some(value) = last {
                steps.extend(derive(unit, value).and_then(|(kind, _)| kind).map(|kind| Step { value, kind }));
                last = links[value].before_last;
            }
            steps.reverse();
            Self { root, steps, origin: unit.defining_op(root) }
        })
    }

    /// The op that makes the root, unless that is an argument.
    pub fn origin(&self) -> Option<Op<'a>> {
        self.origin
    }

    /// The global that the root is the address of.
    pub fn global(&self) -> Option<fir::AddressOf<'a>> {
        self.origin?.cast()
    }

    /// Whether the root is memory that its function makes for itself.
    pub fn is_allocated_here(&self) -> bool {
        self.origin.is_some_and(|op| op.is::<fir::Alloca>() || op.is::<fir::AllocMem>() || op.is::<hlfir::Associate>())
    }

    /// The declarations on the way, each with the steps that come after it. The last is the name that the source uses.
    pub fn declarations(&self) -> impl DoubleEndedIterator<Item = (Declaration<'a>, &[Step<'a>])> {
        self.steps.iter().enumerate().filter_map(|(position, step)| match step.kind {
            StepKind::Declare(declaration) => Some((declaration, &self.steps[position + 1..])),
            _ => None,
        })
    }

    /// Whether it may be an absent argument, or a part of one.
    pub fn may_be_absent(&self) -> bool {
        self.steps.iter().any(|step| match step.kind {
            StepKind::Declare(declaration) => declaration.has(fir::VariableFlags::OPTIONAL),
            kind => matches!(kind, StepKind::IfPresent),
        })
    }

    /// The components on the way, by name.
    pub fn components(&self) -> impl Iterator<Item = &'a str> {
        self.steps.iter().filter_map(|step| step.component())
    }
}

impl<'a> Step<'a> {
    /// The name of the component that the step takes, if it takes one.
    pub fn component(self) -> Option<&'a str> {
        match self.kind {
            StepKind::Designate(part) => part.component(),
            StepKind::Coordinate(op) => {
                let (cx, coordinates) = (op.cx(), op.cast::<fir::CoordinateOf>()?);
                let record = fir::as_record(cx, fir::scalar_type(cx, op.ty(coordinates.base())))?;
                let position = usize::try_from(*coordinates.field_indices()?.first()?).ok()?;
                Some(&record.components().get(position)?.name)
            }
            _ => None,
        }
    }

    /// Whether the step only looks at the memory as another type.
    pub fn is_cast(self) -> bool {
        matches!(self.kind, StepKind::Reshape | StepKind::Sequence)
    }
}

/// What `value`, which may be a number, was before any `fir.convert`s.
pub fn unconverted(unit: &Unit, value: ValueId) -> ValueId {
    if is_converted(unit, value) { Links::read(unit, value, |_, link| link.unconverted) } else { value }
}

fn is_converted(unit: &Unit, value: ValueId) -> bool {
    unit.defining_op(value).is_some_and(Op::is::<fir::Convert>)
}

/// The step that leads to `value`, if it takes one, and the value that it starts from. `None` for a root.
fn derive(unit: &Unit, value: ValueId) -> Option<(Option<StepKind<'_>>, ValueId)> {
    let op = unit.defining_op(value)?;
    let (kind, source) = if let Some(declaration) = Declaration::of(op) {
        (StepKind::Declare(declaration), declaration.memory())
    } else if let Some(part) = op.cast::<hlfir::Designate>() {
        (StepKind::Designate(part), part.memref())
    } else if let Some(load) = op.cast::<fir::Load>() {
        (fir::is_variable(op.cx(), op.ty(value)).then_some(StepKind::Follow(load))?, load.address())
    } else if let Some(entry) = op.cast::<DataEntry>() {
        (Some(StepKind::Clause(entry)).filter(|_| !entry.is_private())?, entry.var())
    } else if let Some(coordinates) = op.cast::<fir::CoordinateOf>() {
        (StepKind::Coordinate(op), coordinates.base())
    } else if let Some(element) = op.cast::<fir::ArrayCoor>() {
        (StepKind::Coordinate(op), element.array())
    } else if let Some(embox) = op.cast::<fir::Embox>() {
        (embox.slice().map_or(StepKind::Reshape, |_| StepKind::Slice), embox.address())
    } else if let Some(rebox) = op.cast::<fir::Rebox>() {
        (rebox.slice().map_or(StepKind::Reshape, |_| StepKind::Slice), rebox.source())
    } else if let Some(rebox) = op.cast::<fir::ReboxAssumedRank>() {
        (StepKind::Reshape, rebox.source())
    } else if let Some(parent) = op.cast::<hlfir::ParentComponent>() {
        (StepKind::Slice, parent.memref())
    } else if let Some(string) = op.cast::<fir::EmboxChar>() {
        // The type does not say whether the callee takes one string or an array of them.
        (StepKind::Sequence, string.address())
    } else if let Some(copy) = op.cast::<hlfir::CopyIn>() {
        (StepKind::Pack, copy.var())
    } else if let Some(copy) = op.cast::<fir::PackArray>() {
        (StepKind::Pack, copy.array())
    } else if let Some(present) = unless_absent(op, value) {
        (StepKind::IfPresent, present)
    } else {
        let source = same_start(op).filter(|_| op.cast().map(hlfir::Associate::variable) != Some(value))?;
        let (cx, from, to) = (op.cx(), op.ty(source), op.ty(value));
        if fir::data_type(cx, from) == fir::data_type(cx, to) || op.is::<fir::UnboxChar>() {
            return Some((None, source));
        }
        let is_element = fir::rank(cx, from) == Some(0) && fir::rank(cx, to) != Some(0);
        (if is_element { StepKind::Sequence } else { StepKind::Reshape }, source)
    };
    Some((Some(kind), source))
}

/// The value that the results of `op` have the address of.
fn same_start(op: Op<'_>) -> Option<ValueId> {
    let source = op.cast().map(fir::Convert::value).or_else(|| op.cast().map(fir::VolatileCast::value));
    source
        .or_else(|| op.cast().map(fir::BoxAddr::descriptor))
        .or_else(|| op.cast().map(fir::UnboxChar::pair))
        .or_else(|| op.cast().map(hlfir::NoReassoc::input))
        .or_else(|| op.cast().map(hlfir::Associate::variable))
}

/// What `value` is, if `op` chooses between that and an absent argument.
fn unless_absent(op: Op<'_>, value: ValueId) -> Option<ValueId> {
    let [present, absent] = alternatives(op, value)?;
    let absent = op.unit().defining_op(absent)?;
    let absent =
        absent.cast::<fir::Convert>().map_or(Some(absent), |convert| op.unit().defining_op(convert.value()))?;
    absent.is::<fir::Absent>().then_some(present)
}

/// What `value` is if the condition of `op` holds, and if it does not, where `op` is a `fir.if` or an `arith.select`.
pub fn alternatives(op: Op<'_>, value: ValueId) -> Option<[ValueId; 2]> {
    if let Some(select) = op.cast::<arith::Select>() {
        return Some([select.if_true(), select.if_false()]);
    }
    let (unit, choice) = (op.unit(), op.cast::<fir::If>()?);
    let position = op.results().iter().position(|&result| result == value)?;
    let yielded = |branch: RegionId| unit.terminator(unit.entry_block(branch)?)?.operands().get(position).copied();
    Some([yielded(choice.then_region())?, yielded(choice.else_region())?])
}

/// The places of the values that have been asked about. They share the steps that they start with.
#[derive(Default)]
struct Links(Mutex<SparseMap<ValueId, Link>>);

#[derive(Clone, Copy)]
struct Link {
    root: ValueId,
    unconverted: ValueId,
    /// The values of the last step, and of the one before it.
    last: Option<ValueId>,
    before_last: Option<ValueId>,
}

impl Analysis for Links {
    fn compute(_: &Unit) -> Self {
        Self::default()
    }
}

impl Links {
    /// Calls `read` with the table, and with the link of `value`.
    fn read<T>(unit: &Unit, value: ValueId, read: impl FnOnce(&SparseMap<ValueId, Link>, Link) -> T) -> T {
        let analysis = unit.analysis::<Self>();
        let links = &mut *analysis.0.lock().unwrap_or_else(PoisonError::into_inner);
        // Each value counts as a root until its source is known, which is what ends a circle.
        let (mut pending, mut next) = (SmallVec::<[_; 8]>::new(), value);
        while !links.contains_key(next) {
            links.insert(next, Link { root: next, unconverted: next, last: None, before_last: None });
            let Some((kind, source)) = derive(unit, next) else { break };
            pending.push((next, kind, source));
            next = source;
        }
        // If there is a circle, `next` is where it closes, and stays a root.
        for (value, kind, source) in pending.into_iter().rev().filter(|&(value, ..)| value != next) {
            let mut link = links[source];
            if !is_converted(unit, value) {
                link.unconverted = value;
            }
            if let Some(kind) = kind {
                let is_implied = |earlier| {
                    matches!(
                        (derive(unit, earlier), kind),
                        (Some((Some(StepKind::Reshape), _)), StepKind::Reshape)
                            | (Some((Some(StepKind::Reshape | StepKind::Sequence), _)), StepKind::Sequence)
                    )
                };
                // However many casts follow each other, they make two steps at most.
                while let Some(earlier) = link.last.filter(|&earlier| is_implied(earlier)) {
                    link.last = links[earlier].before_last;
                }
                (link.before_last, link.last) = (link.last, Some(value));
            }
            links.insert(value, link);
        }
        read(links, links[value])
    }
}
