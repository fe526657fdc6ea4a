//! Handling a few items with no call and no loop: more are copied than are wanted, and the rest are ignored.

/// Appends the first `len` items of `padded`.
#[inline(always)]
pub(crate) fn push_first<T: Copy, const N: usize>(items: &mut Vec<T>, padded: &[T; N], len: usize) {
    debug_assert!(len <= N);
    items.extend_from_slice(padded);
    items.truncate(items.len() - N + len);
}

/// Appends the first `len` of `bytes`, in steps of `N` if enough bytes follow them.
#[inline(always)]
pub(crate) fn push_bytes<const N: usize>(out: &mut Vec<u8>, mut bytes: &[u8], mut len: usize) {
    while let Some((step, rest)) = bytes.split_first_chunk::<N>() {
        if len <= N {
            return push_first(out, step, len);
        }
        out.extend_from_slice(step);
        (bytes, len) = (rest, len - N);
    }
    out.extend_from_slice(&bytes[..len]);
}

/// The start of `text`, with zeros after its end.
#[cold]
pub(crate) fn zero_padded<const N: usize>(text: &[u8]) -> [u8; N] {
    std::array::from_fn(|index| text.get(index).copied().unwrap_or(0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_wanted_stays() {
        let bytes = b"0123456789";
        for len in 0..=bytes.len() {
            let mut out = b"ab".to_vec();
            push_bytes::<4>(&mut out, bytes, len);
            assert_eq!(out, [b"ab", &bytes[..len]].concat());
        }
    }
}
