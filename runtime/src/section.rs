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

    /// Visits the elements in as few bricks as their strides allow, and in no particular order.
    pub(crate) fn for_each_brick(&self, mut visit: impl FnMut(Brick)) {
        if self.len() == 0 {
            return;
        }
        let ascending = |it: &Dimension| Dimension { count: it.count, stride: it.stride.abs() };
        let mut dimensions: Vec<_> = self.dimensions.iter().filter(|it| it.count > 1).map(ascending).collect();
        dimensions.sort_unstable_by_key(|dimension| dimension.stride);
        dimensions.dedup_by(|outer, inner| {
            (outer.stride == inner.stride * inner.count as isize).then(|| inner.count *= outer.count).is_some()
        });
        let mut dimensions = dimensions.into_iter().peekable();
        let mut take = |fits: &dyn Fn(usize) -> bool| {
            dimensions.next_if(|it| fits(it.stride as usize)).map(|it| (it.count, it.stride as usize))
        };
        let width = take(&|stride| stride == self.element_len).map_or(self.element_len, |(count, len)| count * len);
        let (rows, pitch) = take(&|stride| stride >= width).unwrap_or((1, width));
        let planes = take(&|stride| stride.is_multiple_of(pitch) && stride / pitch >= rows);
        let (planes, height) = planes.map_or((1, rows), |(count, stride)| (count, stride / pitch));
        visit_runs(self.span().start, 0, &dimensions.collect::<Vec<_>>(), &mut |run| {
            visit(Brick { first: run.start, width, rows, planes, pitch, height });
        });
    }
}

/// What a device copies in one call: planes of rows of bytes, cut from a larger array of planes.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct Brick {
    /// The lowest address.
    pub(crate) first: usize,
    pub(crate) width: usize,
    pub(crate) rows: usize,
    pub(crate) planes: usize,
    /// The bytes in a row of the larger array, and the rows in one of its planes.
    pub(crate) pitch: usize,
    pub(crate) height: usize,
}

impl Brick {
    pub(crate) fn of(run: Span) -> Brick {
        Brick { first: run.start, width: run.len(), rows: 1, planes: 1, pitch: run.len(), height: 1 }
    }

    /// A brick of this shape with no gaps.
    pub(crate) fn packed_at(self, first: usize) -> Brick {
        Brick { first, pitch: self.width, height: self.rows, ..self }
    }

    pub(crate) fn is_one_run(&self) -> bool {
        self.rows == 1 && self.planes == 1
    }

    pub(crate) fn len(&self) -> usize {
        self.width * self.rows * self.planes
    }

    pub(crate) fn span(&self) -> Span {
        self.first..self.first + ((self.planes - 1) * self.height + self.rows - 1) * self.pitch + self.width
    }

    /// Visits the rows in the order of their addresses.
    pub(crate) fn for_each_run(&self, mut visit: impl FnMut(Span)) {
        for plane in 0..self.planes {
            let starts = (0..self.rows).map(|row| self.first + (plane * self.height + row) * self.pitch);
            starts.for_each(|start| visit(start..start + self.width));
        }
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
    fn bricks_hold_the_bytes_of_the_runs() {
        let shapes: [(&[(usize, isize)], usize); 6] = [
            (&[(5, 4), (3, 20)], 1),
            (&[(2, 4), (3, 20), (4, 100)], 1),
            (&[(3, -8), (2, 80)], 1),
            (&[(3, 8), (2, 28)], 2),
            (&[(2, 200), (3, 8), (2, 40)], 2),
            (&[(3, 8), (4, 24), (2, 192)], 1),
        ];
        for (dimensions, calls) in shapes {
            let (section, mut bricks, mut bytes) = (section(dimensions), 0, Vec::new());
            section.for_each_brick(|brick| {
                bricks += 1;
                brick.for_each_run(|run| bytes.extend(run));
            });
            bytes.sort_unstable();
            assert_eq!((bricks, bytes), (calls, section.sorted_runs().into_iter().flatten().collect()));
        }
    }

    #[test]
    fn an_empty_section_has_no_runs() {
        assert_eq!(runs(&section(&[(5, 4), (0, 20)])), []);
    }
}
