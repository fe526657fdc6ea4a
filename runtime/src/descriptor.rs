//! Reading flang's array descriptors, which are laid out as `CFI_cdesc_t`.

use std::ops::RangeInclusive;

use crate::derived::DerivedType;
use crate::memory::{self, Span};
use crate::section::{Dimension, Section};

const ELEMENT_LEN: usize = 8;
const VERSION: usize = 16;
/// The version is a date. This is that of Fortran 2018's header, and one well after flang's.
const VERSIONS: RangeInclusive<u32> = 20_180_515..=20_991_231;
const RANK: usize = 20;
const ATTRIBUTE: usize = 22;
const EXTRA: usize = 23;
const DIMENSIONS: usize = 24;
/// A dimension is a lower bound, an extent and a stride in bytes.
const DIMENSION_LEN: usize = 24;
const ALLOCATABLE: u8 = 2;
/// In the `extra` byte: the address of the dynamic type follows the dimensions.
const HAS_ADDENDUM: u8 = 1;
const ASSUMED_SIZE: isize = -1;

/// The address of a descriptor. It is zero for an absent optional argument.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
#[repr(transparent)]
pub(crate) struct Descriptor(pub(crate) usize);

impl Descriptor {
    /// The bytes of the descriptor itself.
    pub(crate) fn span(self) -> Span {
        let addendum = if self.byte(EXTRA) & HAS_ADDENDUM == 0 { 0 } else { size_of::<usize>() };
        self.0..self.0 + DIMENSIONS + usize::from(self.byte(RANK)) * DIMENSION_LEN + addendum
    }

    /// The dynamic type of the data, if that is a derived one.
    pub(crate) fn derived_type(self) -> Option<DerivedType> {
        let has_addendum = self.0 != 0 && self.byte(EXTRA) & HAS_ADDENDUM != 0;
        has_addendum.then(|| memory::read_address(self.span().end - size_of::<usize>())).and_then(DerivedType::at)
    }

    /// The bytes that every descriptor has, whatever its rank.
    pub(crate) fn header(self) -> Span {
        self.0..self.0 + DIMENSIONS
    }

    /// Whether the header is that of a descriptor at all.
    pub(crate) fn has_version(self) -> bool {
        memory::bytes(self.0 + VERSION, 4).try_into().is_ok_and(|bytes| VERSIONS.contains(&u32::from_ne_bytes(bytes)))
    }

    pub(crate) fn is_allocatable(self) -> bool {
        self.byte(ATTRIBUTE) == ALLOCATABLE
    }

    /// Makes the descriptor describe an array of the same shape at another address.
    pub(crate) fn rebase(self, base: usize) {
        memory::write(self.0, &base.to_ne_bytes());
    }

    pub(crate) fn whole(self) -> Section {
        self.elements(&[], false)
    }

    /// The bytes of the elements within `bounds`, which count from zero. Dimensions past the last bound are whole.
    /// Neighbours count as one element, so contiguous data needs no list of dimensions.
    pub(crate) fn section(self, bounds: &[RangeInclusive<isize>]) -> Section {
        self.elements(bounds, true)
    }

    fn elements(self, bounds: &[RangeInclusive<isize>], joins_neighbours: bool) -> Section {
        let base = if self.0 == 0 { 0 } else { self.word(0) };
        if base == 0 {
            return Section::bytes(0, 0);
        }
        let mut section = Section::bytes(base, self.word(ELEMENT_LEN));
        for index in 0..usize::from(self.byte(RANK)) {
            let field = |number: usize| self.word(DIMENSIONS + index * DIMENSION_LEN + 8 * number) as isize;
            let (extent, stride) = (field(1), field(2));
            let (lower, upper) = bounds.get(index).map_or((0, extent - 1), |range| (*range.start(), *range.end()));
            section.first = section.first.wrapping_add_signed(lower.wrapping_mul(stride));
            if extent == ASSUMED_SIZE && upper == ASSUMED_SIZE - 1 {
                return Section {
                    element_len: self.word(ELEMENT_LEN),
                    dimensions: Vec::new(),
                    size_unknown: true,
                    ..section
                };
            }
            let count = upper.saturating_sub(lower).saturating_add(1).max(0) as usize;
            if joins_neighbours && section.dimensions.is_empty() && stride == section.element_len as isize {
                section.element_len = section.element_len.saturating_mul(count);
            } else {
                section.dimensions.push(Dimension { count, stride });
            }
        }
        section
    }

    fn word(self, offset: usize) -> usize {
        memory::read_address(self.0 + offset)
    }

    fn byte(self, offset: usize) -> u8 {
        memory::bytes(self.0 + offset, 1)[0]
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    /// The words of an allocatable's descriptor, for four-byte elements.
    pub(crate) fn words(base: usize, extents: &[isize]) -> Vec<usize> {
        let mut words = vec![base, 4, usize::from_ne_bytes([0, 0, 0, 0, extents.len() as u8, 0, ALLOCATABLE, 0])];
        let mut stride = 4;
        for &extent in extents {
            words.extend([1, extent as usize, stride as usize]);
            stride *= extent;
        }
        words
    }

    fn section(extents: &[isize], bounds: &[RangeInclusive<isize>]) -> Section {
        Descriptor(words(1000, extents).as_ptr().expose_provenance()).section(bounds)
    }

    #[test]
    fn bounds_step_by_the_descriptors_strides() {
        let row = section(&[5, 4], &[1..=1, 1..=2]);
        assert_eq!((row.base, row.len(), row.span()), (1000, 8, 1024..1048));
    }

    #[test]
    fn an_assumed_size_array_is_sized_by_bounds_alone() {
        assert!(section(&[5, ASSUMED_SIZE], &[]).size_unknown);
        assert_eq!(section(&[5, ASSUMED_SIZE], &[0..=4, 0..=1]).span(), 1000..1040);
    }

    #[test]
    fn an_absent_argument_is_empty() {
        assert_eq!(Descriptor(0).whole().len(), 0);
    }
}
