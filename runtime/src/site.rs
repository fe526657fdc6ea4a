//! Places and names in the user's source, as lowered code passes them.

use std::cell::Cell;
use std::ffi::{CStr, c_char};
use std::fmt;

/// A constant string of the program. It is measured only when it is shown, so passing one costs nothing.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
#[repr(transparent)]
pub(crate) struct Text(*const c_char);

// SAFETY: the string is immutable and lives as long as the program.
unsafe impl Send for Text {}
// SAFETY: as for `Send`.
unsafe impl Sync for Text {}

impl Text {
    pub(crate) const UNKNOWN: Text = Text::new(c"<unknown>");

    pub(crate) const fn new(text: &'static CStr) -> Text {
        Text(text.as_ptr())
    }

    pub(crate) fn as_ptr(self) -> *const c_char {
        self.0
    }

    pub(crate) fn as_str(self) -> &'static str {
        // SAFETY: a `Text` is made from a `&'static CStr`, or by lowered code from a constant that ends in NUL.
        let bytes = unsafe { CStr::from_ptr(self.0) };
        bytes.to_str().unwrap_or("<not UTF-8>")
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// A place in the source, spelled `FILE:LINE:COLUMN`.
pub(crate) type Site = Text;

/// The file and line of a site.
pub(crate) fn file_and_line(site: Site) -> (&'static str, u32) {
    let mut parts = site.as_str().rsplitn(3, ':').skip(1);
    let line = parts.next().and_then(|line| line.parse().ok());
    (parts.next().unwrap_or(site.as_str()), line.unwrap_or(0))
}

/// A variable as some directive or statement names it.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct Mention {
    pub(crate) site: Site,
    pub(crate) name: Text,
}

thread_local! {
    /// The statement that is running, for routines that are not told where they were called from.
    pub(crate) static STATEMENT: Cell<Site> = const { Cell::new(Text::UNKNOWN) };
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_name_may_hold_colons() {
        assert_eq!(file_and_line(Text::new(c"a:b.f90:12:3")), ("a:b.f90", 12));
        assert_eq!(file_and_line(Text::UNKNOWN), ("<unknown>", 0));
    }
}
