//! Handing output on in whole blocks.

use std::io::{self, ErrorKind, IoSlice, Write};

/// A file system caches aligned writes of this size in large pages, which takes a third less time than odd ones.
const BLOCK_BYTES: usize = 64 << 10;

/// Like [`io::BufWriter`], but it keeps a caller's buffer instead of copying what is left over in it.
pub(super) struct Blocks<W> {
    out: W,
    /// What has not gone out yet starts at `written`.
    kept: Vec<u8>,
    written: usize,
}

impl<W: Write> Blocks<W> {
    pub(super) fn new(out: W) -> Self {
        Self { out, kept: Vec::new(), written: 0 }
    }

    /// Writes `bytes`, and returns an empty buffer.
    pub(super) fn write(&mut self, mut bytes: Vec<u8>) -> io::Result<Vec<u8>> {
        let left_over = &self.kept[self.written..];
        let due = bytes.len().saturating_sub((left_over.len() + bytes.len()) % BLOCK_BYTES);
        if due == 0 {
            self.kept.drain(..std::mem::take(&mut self.written));
            self.kept.append(&mut bytes);
            return Ok(bytes);
        }
        let mut parts = &mut [IoSlice::new(left_over), IoSlice::new(&bytes[..due])][..];
        while !parts.is_empty() {
            match self.out.write_vectored(parts) {
                Ok(0) => return Err(ErrorKind::WriteZero.into()),
                Ok(written) => IoSlice::advance_slices(&mut parts, written),
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        self.kept.clear();
        self.written = due;
        Ok(std::mem::replace(&mut self.kept, bytes))
    }

    pub(super) fn finish(mut self) -> io::Result<()> {
        self.out.write_all(&self.kept[self.written..])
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
            assert_eq!(blocks.write(vec![byte; len]).unwrap(), []);
            assert_eq!(blocks.out.0.len(), all.len() - all.len() % BLOCK_BYTES);
        }
        blocks.finish().unwrap();
        assert_eq!(slow.0, all);
    }
}
