//! The registers of a warp. Each is a row with a value for every lane, extended with zeroes to 64 bits.

use std::array;
use std::cell::Cell;

pub(crate) const LANES: usize = 32;

/// A set of a warp's lanes.
pub(crate) type Mask = u32;
pub(crate) type Row = [Cell<u64>; LANES];

pub(crate) fn row_of(value: u64) -> Row {
    array::from_fn(|_| Cell::new(value))
}

#[inline(always)]
pub(crate) fn lanes(mut mask: Mask) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then_some(mask.trailing_zeros() as usize % LANES);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

/// A row of the running function, or of the module's constants.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Operand {
    Register(u32),
    Constant(u32),
}

impl Operand {
    /// The local address of the function's own memory.
    pub(crate) const FRAME: Operand = Operand::Register(0);
    pub(crate) const CARRY: Operand = Operand::Register(1);
    /// For what one instruction needs between its steps.
    pub(crate) const SCRATCH: Operand = Operand::Register(2);
    /// For results that are not wanted.
    pub(crate) const SINK: Operand = Operand::Register(3);
    /// The number of these rows, which every function has before its own.
    pub(crate) const RESERVED: u32 = 4;
}

#[derive(Clone, Copy)]
pub(crate) struct Registers<'a> {
    pub(crate) frame: &'a [Row],
    pub(crate) constants: &'a [Row],
}

impl<'a> Registers<'a> {
    #[inline(always)]
    pub(crate) fn row(&self, operand: Operand) -> &'a Row {
        match operand {
            Operand::Register(index) => &self.frame[index as usize],
            Operand::Constant(index) => &self.constants[index as usize],
        }
    }

    /// The lanes of `mask` in which a predicate has that value.
    #[inline(always)]
    pub(crate) fn lanes_where(&self, (predicate, value): (Operand, bool), mask: Mask) -> Mask {
        let row = self.row(predicate);
        let bit = |lane: usize| (row[lane].get() as Mask & 1) << lane;
        let set = if mask.count_ones() > 8 { (0..LANES).map(bit).sum::<Mask>() } else { lanes(mask).map(bit).sum() };
        mask & if value { set } else { !set }
    }
}

/// An instruction that only computes, for the lanes of a mask.
pub(crate) type Computation = Box<dyn Fn(&Registers<'_>, Mask) + Send>;

pub(crate) fn computation<const N: usize>(
    result: Operand,
    sources: [Operand; N],
    function: impl Fn([u64; N]) -> u64 + Send + 'static,
) -> Computation {
    Box::new(move |registers, mask| {
        let (result, sources) = (registers.row(result), sources.map(|source| registers.row(source)));
        if mask == Mask::MAX {
            // The result may be a source, so storing as we go would keep the loop from being vectorised.
            let mut values = [0; LANES];
            for (lane, value) in values.iter_mut().enumerate() {
                *value = function(array::from_fn(|index| sources[index][lane].get()));
            }
            result.iter().zip(values).for_each(|(cell, value)| cell.set(value));
        } else {
            for lane in lanes(mask) {
                result[lane].set(function(array::from_fn(|index| sources[index][lane].get())));
            }
        }
    })
}
