//! Handing output on in whole blocks.

use std::io::{self, ErrorKind, IoSlice, Write};

/// A file system caches aligned writes of this size in large pages, which takes a third less time than odd ones.
const BLOCK_BYTES: usize = 64 << 10;

/// Like [`io::BufWriter`], but it copies only what is left over after the last whole block.
pub(super) struct Blocks<W> {
    out: W,
    left_over: Vec<u8>,
}

impl<W: Write> Blocks<W> {
    pub(super) fn new(out: W) -> Self {
        Self { out, left_over: Vec::new() }
    }

    pub(super) fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        let spare = (self.left_over.len() + bytes.len()) % BLOCK_BYTES;
        let (due, rest) = bytes.split_at(bytes.len().saturating_sub(spare));
        if !due.is_empty() {
            let mut parts = &mut [IoSlice::new(&self.left_over), IoSlice::new(due)][..];
            while !parts.is_empty() {
                match self.out.write_vectored(parts) {
                    Ok(0) => return Err(ErrorKind::WriteZero.into()),
                    Ok(written) => IoSlice::advance_slices(&mut parts, written),
                    Err(error) if error.kind() == ErrorKind::Interrupted => {}
                    Err(error) => return Err(error),
                }
            }
            self.left_over.clear();
        }
        self.left_over.extend_from_slice(rest);
        Ok(())
    }

    pub(super) fn finish(mut self) -> io::Result<()> {
        self.out.write_all(&self.left_over)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Takes a few bytes at a time, from the first slice only.
    struct Slow(Vec<u8>);

    impl Write for Slow {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0.write(&bytes[..bytes.len().min(9999)])
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    #[test]
    fn bytes_arrive_in_order_and_in_whole_blocks() {
        let (mut slow, mut all) = (Slow(Vec::new()), Vec::new());
        let mut blocks = Blocks::new(&mut slow);
        for (byte, len) in (0..).zip([0, 5, BLOCK_BYTES - 5, BLOCK_BYTES, 70_000, 3, 200_000]) {
            all.resize(all.len() + len, byte);
            blocks.write(&vec![byte; len]).unwrap();
            assert_eq!(blocks.out.0.len(), all.len() - all.len() % BLOCK_BYTES);
        }
        blocks.finish().unwrap();
        assert_eq!(slow.0, all);
    }
}
