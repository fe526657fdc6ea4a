//! OpenACC's reference counters and transfers (OpenACC 3.3, sections 2.6.7 and 2.7.2), for each element of each array.

use std::ops::Range;

pub(crate) const LENGTH: usize = 4;

/// A value; `None` is whatever fresh device memory holds.
pub type Cell = Option<i32>;

#[derive(Clone, Copy, Default)]
struct Element {
    host: Cell,
    device: Cell,
    structured: u32,
    dynamic: u32,
}

impl Element {
    fn is_present(&self) -> bool {
        self.structured + self.dynamic > 0
    }

    fn counter(&mut self, structured: bool) -> &mut u32 {
        if structured { &mut self.structured } else { &mut self.dynamic }
    }
}

#[derive(Clone)]
pub(crate) struct Section {
    pub array: usize,
    pub range: Range<usize>,
}

/// When a data action copies.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Transfer {
    Never,
    /// When the data arrives on the device, or leaves it.
    AtEdge,
    Always,
}

#[derive(Default)]
pub(crate) struct Memory {
    arrays: Vec<[Element; LENGTH]>,
}

impl Memory {
    pub(crate) fn allocate(&mut self) -> usize {
        self.arrays.push([1, 2, 3, 4].map(|value| Element { host: Some(value), ..Element::default() }));
        self.arrays.len() - 1
    }

    fn elements(&mut self, section: &Section) -> impl Iterator<Item = &mut Element> {
        self.arrays[section.array][section.range.clone()].iter_mut()
    }

    pub(crate) fn is_present(&self, section: &Section) -> bool {
        self.arrays[section.array][section.range.clone()].iter().all(Element::is_present)
    }

    pub(crate) fn is_empty(&self) -> bool {
        !self.arrays.iter().flatten().any(Element::is_present)
    }

    pub(crate) fn enter(&mut self, section: &Section, structured: bool, transfer: Transfer, zero: bool) {
        for element in self.elements(section) {
            let arrives = !element.is_present();
            if transfer == Transfer::Always || (arrives && transfer == Transfer::AtEdge) {
                element.device = element.host;
            } else if arrives {
                element.device = zero.then_some(0);
            }
            *element.counter(structured) += 1;
        }
    }

    /// Returns whether there was a reference to give up.
    pub(crate) fn exit(&mut self, section: &Section, structured: bool, transfer: Transfer, finalize: bool) -> bool {
        self.elements(section).all(|element| {
            let counter = element.counter(structured);
            let Some(left) = counter.checked_sub(1) else { return false };
            *counter = if finalize { 0 } else { left };
            if transfer == Transfer::Always || (!element.is_present() && transfer == Transfer::AtEdge) {
                element.host = element.device;
            }
            true
        })
    }

    pub(crate) fn update(&mut self, section: &Section, to_host: bool) {
        for element in self.elements(section) {
            (element.host, element.device) =
                if to_host { (element.device, element.device) } else { (element.host, element.host) };
        }
    }

    /// Changes one element in a way that depends on the side, so that the order of changes shows.
    pub(crate) fn bump(&mut self, array: usize, index: usize, on_device: bool, factor: i32) {
        let element = &mut self.arrays[array][index];
        let cell = if on_device { &mut element.device } else { &mut element.host };
        *cell = cell.map(|value| value.wrapping_mul(factor).wrapping_add(1));
    }

    pub(crate) fn host_values(&self, array: usize) -> [Cell; LENGTH] {
        self.arrays[array].map(|element| element.host)
    }

    pub(crate) fn all_host_values(&self) -> impl Iterator<Item = [Cell; LENGTH]> {
        (0..self.arrays.len()).map(|array| self.host_values(array))
    }
}
