//! The array results of the function calls that are under way.
//!
//! A compiler may build the result of `x = f()` in `x` itself, as nvfortran does. If `x` is present and `f` computes
//! its result on the device, only the device's `x` then gets the value; with a temporary, only the host's does.
//! Programs rely on either, so here both get it.

use std::cell::RefCell;

thread_local! {
    /// The address of each result, innermost last, and whether a clause has named it.
    static RESULTS: RefCell<Vec<(usize, bool)>> = const { RefCell::new(Vec::new()) };
}

pub(crate) fn begin(address: usize) {
    RESULTS.with_borrow_mut(|results| results.push((address, false)));
}

/// A clause names the variable at `address`.
pub(crate) fn note(address: usize) {
    // A destructor of globals runs after those of the thread.
    _ = RESULTS.try_with(|results| {
        results.borrow_mut().iter_mut().filter(|(start, _)| *start == address).for_each(|(_, named)| *named = true);
    });
}

/// Whether a clause has named the innermost result.
pub(crate) fn end() -> bool {
    RESULTS.with_borrow_mut(Vec::pop).is_some_and(|(_, is_named)| is_named)
}
