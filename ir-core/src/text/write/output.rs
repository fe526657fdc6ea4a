//! Text whose long spellings are borrowed. Most of flang's bytes are those, so they reach the file without a copy.

use std::io::{self, IoSlice};

/// A shorter spelling is quicker to copy. No template is as long.
pub(super) const SHORTEST_BORROWED: usize = 600;
/// The most slices that Linux takes in one call.
const SLICES_PER_WRITE: usize = 1024;

/// What a writer made of some units.
pub(super) struct Output<'a> {
    pub(super) own: Vec<u8>,
    /// Each with the position in `own` at which it belongs.
    pub(super) borrowed: Vec<(usize, &'a [u8])>,
}

impl Output<'_> {
    pub(super) fn send(&self, out: &mut impl io::Write) -> io::Result<()> {
        let (mut slices, mut sent) = (Vec::new(), 0);
        for batch in self.borrowed.chunks(SLICES_PER_WRITE / 2) {
            slices.clear();
            for &(position, spelling) in batch {
                slices.extend([&self.own[sent..position], spelling].map(IoSlice::new));
                sent = position;
            }
            write_all(out, &mut slices)?;
        }
        out.write_all(&self.own[sent..])
    }
}

/// `Write::write_all_vectored`, which is not stable.
fn write_all(out: &mut impl io::Write, mut slices: &mut [IoSlice<'_>]) -> io::Result<()> {
    while !slices.is_empty() {
        match out.write_vectored(slices) {
            Ok(0) => return Err(io::ErrorKind::WriteZero.into()),
            Ok(written) => IoSlice::advance_slices(&mut slices, written),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(())
}
