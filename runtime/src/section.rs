//! The elements that a clause names: a rectangular, perhaps strided, part of an array.

use crate::memory::Span;

/// One dimension of a [`Section`].
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct Dimension {
    pub(crate) count: usize,
    /// Bytes from one element to the next. It may be negative.
    pub(crate) stride: isize,
}

#[derive(Clone, PartialEq, Eq, Debug)]
pub(crate) struct Section {
    /// The address of the whole variable, which a subarray need not contain. Zero if it is absent or unallocated.
    pub(crate) base: usize,
    /// The address of the first element.
    pub(crate) first: usize,
    pub(crate) element_len: usize,
    /// The fastest-varying dimension comes first.
    pub(crate) dimensions: Vec<Dimension>,
    /// Set for a whole assumed-size array, which then stands for its first element.
    pub(crate) size_unknown: bool,
}

impl Section {
    pub(crate) fn bytes(address: usize, len: usize) -> Section {
        Section { base: address, first: address, element_len: len, dimensions: Vec::new(), size_unknown: false }
    }

    /// The number of bytes in the elements, without the gaps between them.
    pub(crate) fn len(&self) -> usize {
        if self.base == 0 {
            return 0;
        }
        self.dimensions.iter().fold(self.element_len, |len, dimension| len.saturating_mul(dimension.count))
    }

    /// From the lowest byte to the highest, gaps included.
    pub(crate) fn span(&self) -> Span {
        if self.len() == 0 {
            return self.first..self.first;
        }
        let mut span = self.first..self.first.saturating_add(self.element_len);
        for Dimension { count, stride } in &self.dimensions {
            let reach = (count - 1).saturating_mul(stride.unsigned_abs());
            if *stride < 0 {
                span.start = span.start.saturating_sub(reach);
            } else {
                span.end = span.end.saturating_add(reach);
            }
        }
        span
    }

    pub(crate) fn has_gaps(&self) -> bool {
        self.len() < self.span().len()
    }

    /// Whether every element of `other` is one of these.
    pub(crate) fn covers(&self, other: &Section) -> bool {
        if (self.first, self.element_len, &self.dimensions) == (other.first, other.element_len, &other.dimensions) {
            return true;
        }
        let (runs, mut covered) = (self.sorted_runs(), true);
        other.for_each_run(|run| {
            covered &=
                runs[..runs.partition_point(|own| own.start <= run.start)].last().is_some_and(|own| run.end <= own.end);
        });
        covered
    }

    /// Whether some element of `other` overlaps one of these.
    pub(crate) fn meets(&self, other: &Section) -> bool {
        if !other.has_gaps() && other.span().contains(&self.first) {
            return true;
        }
        let (runs, mut meets) = (self.sorted_runs(), false);
        other.for_each_run(|run| {
            meets |=
                runs[..runs.partition_point(|own| own.start < run.end)].last().is_some_and(|own| run.start < own.end);
        });
        meets
    }

    fn sorted_runs(&self) -> Vec<Span> {
        let mut runs = Vec::new();
        self.for_each_run(|run| runs.push(run));
        runs.sort_unstable_by_key(|run| run.start);
        runs.dedup_by(|next, run| (run.end == next.start).then(|| run.end = next.end).is_some());
        runs
    }

    /// Visits the elements, as many at a time as lie side by side.
    pub(crate) fn for_each_run(&self, mut visit: impl FnMut(Span)) {
        if self.len() == 0 {
            return;
        }
        let mut run_len = self.element_len;
        let mut outer = &self.dimensions[..];
        while let [inner, rest @ ..] = outer
            && (inner.count == 1 || inner.stride == run_len as isize)
        {
            run_len *= inner.count;
            outer = rest;
        }
        visit_runs(self.first, run_len, outer, &mut visit);
    }
}

fn visit_runs(first: usize, run_len: usize, dimensions: &[Dimension], visit: &mut impl FnMut(Span)) {
    let Some((outermost, inner)) = dimensions.split_last() else { return visit(first..first + run_len) };
    for index in 0..outermost.count {
        visit_runs(first.wrapping_add_signed(index as isize * outermost.stride), run_len, inner, visit);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn section(dimensions: &[(usize, isize)]) -> Section {
        let dimensions = dimensions.iter().map(|&(count, stride)| Dimension { count, stride }).collect();
        Section { dimensions, ..Section::bytes(1000, 4) }
    }

    fn runs(section: &Section) -> Vec<(usize, usize)> {
        let mut runs = Vec::new();
        section.for_each_run(|run| runs.push((run.start, run.end)));
        runs
    }

    #[test]
    fn whole_columns_are_one_run() {
        assert_eq!(runs(&section(&[(5, 4), (3, 20)])), [(1000, 1060)]);
    }

    #[test]
    fn a_row_has_a_run_for_each_element() {
        let row = section(&[(1, 4), (3, 20)]);
        assert_eq!(runs(&row), [(1000, 1004), (1020, 1024), (1040, 1044)]);
        assert_eq!((row.len(), row.span()), (12, 1000..1044));
    }

    #[test]
    fn a_section_does_not_cover_its_gaps() {
        let odd = section(&[(5, 8)]);
        assert!(odd.has_gaps() && odd.covers(&section(&[(3, 16)])));
        assert!(!odd.covers(&Section { first: 1004, ..section(&[(4, 8)]) }));
    }

    #[test]
    fn a_reversed_section_ends_at_its_first_element() {
        assert_eq!(section(&[(3, -8)]).span(), 984..1004);
    }

    #[test]
    fn an_empty_section_has_no_runs() {
        assert_eq!(runs(&section(&[(5, 4), (0, 20)])), []);
    }
}
