//! Whether the accesses of one array or record can meet in different iterations of a loop.

use accolade_dialects::fir::{self, StepKind};
use foldhash::HashSet;

use super::alias::Touch;
use super::subscripts::{Equality, Linear, Subscripts};

/// A variable that is written in more different ways than this is taken to carry a dependence, which bounds the number
/// of pairs to compare.
const MOST_WRITES: usize = 64;

/// A step of a place, in a form that can be compared.
#[derive(PartialEq, Eq, Hash)]
enum Part<'a> {
    Component(&'a str),
    Subscripts(Vec<Option<Linear>>),
    Allocation,
    Target,
    Unknown,
}

/// The memory that an access reaches, as a function of the iteration.
#[derive(PartialEq, Eq, Hash)]
struct Footprint<'a> {
    path: Vec<Part<'a>>,
    /// Whether it is a descriptor without its data.
    is_descriptor: bool,
    is_written: bool,
}

impl<'a> Footprint<'a> {
    fn of(touch: &Touch<'a>, subscripts: &Subscripts<'_>) -> Self {
        let mut path = Vec::from_iter(touch.reference.path.is_none().then_some(Part::Unknown));
        for step in touch.reference.path.iter().flatten() {
            match step.kind {
                StepKind::Designate(part) => {
                    path.extend(part.component().map(Part::Component));
                    path.extend((!part.indices().is_empty()).then(|| Part::Subscripts(subscripts.of(part))));
                    // The subscripts of a section count from its own start.
                    let is_section = part.is_triplet().contains(&1) || !part.substring().is_empty();
                    path.extend((is_section || part.imaginary().is_some()).then_some(Part::Unknown));
                }
                StepKind::Follow(load) if fir::is_allocatable(load.cx(), load.ty(load.address())) => {
                    path.push(Part::Allocation);
                }
                StepKind::Follow(_) => path.push(Part::Target),
                StepKind::Sequence => {
                    // It reaches past the element that the last subscripts name.
                    while path.pop_if(|part| matches!(part, Part::Subscripts(_) | Part::Unknown)).is_some() {}
                    path.push(Part::Unknown);
                }
                _ => path.push(Part::Unknown),
            }
        }
        let op = touch.op;
        let is_descriptor = op.is::<fir::Load>() && fir::is_box(op.cx(), op.ty(op.result()));
        Self { path, is_descriptor, is_written: touch.access.may_write() }
    }

    /// Whether the two overlap only when all `depth` induction variables are the same.
    fn meets_only_within_iteration(&self, other: &Self, depth: usize) -> bool {
        if other.is_descriptor && self.path.len() > other.path.len() {
            return true;
        }
        // Two pointers may have one target, so what tells the pointers apart proves nothing.
        let through_pointer =
            |path: &[Part<'_>]| path.iter().rposition(|part| *part == Part::Target).map_or(0, |last| last + 1);
        let start = through_pointer(&self.path).max(through_pointer(&other.path));
        let is_fixed = |part: &Part<'_>| !matches!(part, Part::Subscripts(_) | Part::Unknown);
        if self.path.get(..start) != other.path.get(..start) || !self.path[..start].iter().all(is_fixed) {
            return false;
        }
        let mut pinned = vec![false; depth];
        for pair in self.path[start..].iter().zip(&other.path[start..]) {
            match pair {
                (Part::Component(first), Part::Component(second)) if first != second => return true,
                (Part::Component(_), Part::Component(_)) | (Part::Allocation, Part::Allocation) => {}
                (Part::Subscripts(first), Part::Subscripts(second)) => {
                    for (first, second) in first.iter().zip(second) {
                        match first.as_ref().zip(second.as_ref()).map(|(first, second)| first.equality(second)) {
                            Some(Equality::Never) => return true,
                            Some(Equality::SameIndex(index)) => pinned[index] = true,
                            Some(Equality::Unknown) | None => {}
                        }
                    }
                }
                _ => break,
            }
        }
        !pinned.contains(&false)
    }
}

/// Whether no iteration of a nest of `depth` loops touches what another writes.
pub(super) fn are_independent(accesses: &[Touch<'_>], subscripts: &Subscripts<'_>, depth: usize) -> bool {
    let footprints: HashSet<_> = accesses.iter().map(|touch| Footprint::of(touch, subscripts)).collect();
    let writes: Vec<_> = footprints.iter().filter(|footprint| footprint.is_written).collect();
    writes.len() <= MOST_WRITES
        && writes.iter().all(|write| footprints.iter().all(|other| write.meets_only_within_iteration(other, depth)))
}
