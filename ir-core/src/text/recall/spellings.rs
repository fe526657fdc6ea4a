//! Remembers the type or attribute that each spelling stands for, so that each is parsed once.
//!
//! Nearly all of flang's output is the text of types, and nearly all of that repeats. A spelling ends with its closing
//! bracket, so none is a prefix of another, and a trie that looks only at the half-bytes where known spellings differ
//! finds the one candidate without first finding where the type ends. One comparison then confirms it. Each step down a
//! trie waits for memory, so there are many shallow ones, and the first bytes of the text choose among them.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use wide::u8x32;

use crate::text::padded::zero_padded;
use crate::{Reader, Result};

/// A child that is a spelling, not a branch. Zero is no child.
const LEAF: u32 = 1 << 31;
const TRIES: usize = 2048;

struct Spelling<T> {
    text: Box<[u8]>,
    item: T,
    depth: u32,
}

struct Branch {
    /// The half-byte that decides; it grows along every path.
    nibble: u32,
    /// Some spelling below here.
    sample: u32,
    children: [u32; 16],
}

pub(crate) struct Spellings<T> {
    /// Of each trie, once there is a spelling.
    roots: Vec<u32>,
    /// Numbered from one.
    branches: Vec<Branch>,
    leaves: Vec<Spelling<T>>,
}

impl<T> Default for Spellings<T> {
    fn default() -> Self {
        Self { roots: Vec::new(), branches: Vec::new(), leaves: Vec::new() }
    }
}

#[inline]
fn nibble(text: &[u8], index: u32) -> usize {
    usize::from(text.get(index as usize / 2).map_or(0, |byte| byte >> (index % 2 * 4)) & 15)
}

/// The trie for a spelling that `text` starts with. It follows from the bytes before the first closing bracket, which
/// the spelling must have, or from the first 32.
#[inline(always)]
fn trie(text: &[u8]) -> usize {
    static MASKS: [[u8; 32]; 2] = [[u8::MAX; 32], [0; 32]];
    let start = u8x32::from_array(text.first_chunk().copied().unwrap_or_else(|| zero_padded(text)));
    let [angle, square, curly] = b">]}".map(|closer| start.simd_eq(u8x32::splat(closer)));
    let len = (angle | square | curly).to_bitmask().trailing_zeros() as usize;
    let mask = MASKS.as_flattened()[32 - len..].first_chunk().copied().unwrap_or_default();
    let bytes = (start & u8x32::from_array(mask)).to_array();
    let half = |index: usize| u128::from_ne_bytes(bytes.as_chunks().0[index]);
    FixedState::default().hash_one((half(0), half(1))) as usize % TRIES
}

impl<T> Spellings<T> {
    /// The known spelling that `text` starts with.
    #[inline]
    fn find(&self, text: &[u8]) -> Option<&Spelling<T>> {
        let mut node = *self.roots.get(trie(text))?;
        while let Some(branch) = self.branches.get((node as usize).wrapping_sub(1)) {
            node = branch.children[nibble(text, branch.nibble)];
        }
        self.leaves.get((node ^ LEAF) as usize).filter(|leaf| text.starts_with(&leaf.text))
    }

    fn insert(&mut self, text: &[u8], item: T, depth: u32) {
        let (spelling, leaf) = (Spelling { text: text.into(), item, depth }, self.leaves.len() as u32 | LEAF);
        let trie = trie(text);
        self.roots.resize(TRIES, 0);
        let Some(nearest) = self.nearest(self.roots[trie], text) else {
            self.roots[trie] = leaf;
            return self.leaves.push(spelling);
        };
        let Some(byte) = nearest.iter().zip(text).position(|(a, b)| a != b) else { return };
        let split = 2 * byte as u32 + u32::from((nearest[byte] ^ text[byte]) & 15 == 0);
        let other = nibble(nearest, split);
        self.leaves.push(spelling);

        let (mut parent, mut node) = (None, self.roots[trie]);
        while let Some(branch) = self.branches.get_mut((node as usize).wrapping_sub(1)).filter(|b| b.nibble <= split) {
            let child = nibble(text, branch.nibble);
            if branch.nibble == split {
                branch.children[child] = leaf;
                return;
            }
            (parent, node) = (Some((node as usize - 1, child)), branch.children[child]);
        }
        let mut children = [0; 16];
        children[other] = node;
        children[nibble(text, split)] = leaf;
        self.branches.push(Branch { nibble: split, sample: leaf, children });
        let added = self.branches.len() as u32;
        *parent.map_or(&mut self.roots[trie], |(parent, child)| &mut self.branches[parent].children[child]) = added;
    }

    /// A spelling below `node` that shares the longest prefix with `text`.
    fn nearest(&self, mut node: u32, text: &[u8]) -> Option<&[u8]> {
        while let Some(branch) = self.branches.get((node as usize).wrapping_sub(1)) {
            node =
                Some(branch.children[nibble(text, branch.nibble)]).filter(|&child| child != 0).unwrap_or(branch.sample);
        }
        self.leaves.get((node ^ LEAF) as usize).map(|leaf| &*leaf.text)
    }
}

impl Reader<'_> {
    /// Reads with `read`, unless `known` has the text ahead. A new spelling joins them if it `is_kept`.
    #[inline]
    pub(crate) fn recall_or_read<T: Copy>(
        &mut self,
        known: impl Fn(&mut Self) -> &mut Spellings<T>,
        is_kept: impl FnOnce(&[u8]) -> bool,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let (input, start, expansion) = (self.text, self.position, self.expansion);
        if let Some(&Spelling { ref text, item, depth }) = known(self).find(&input[start..]) {
            let end = start + text.len();
            self.reach_depth(depth)?;
            self.advance_to(end);
            return Ok(item);
        }
        let (item, depth) = self.measuring_depth(read)?;
        let text = &input[start..self.token_end.clamp(start, self.position)];
        if is_kept(text) && self.expansion == expansion && self.cx.registry().recalls() {
            known(self).insert(text, item, depth);
        }
        Ok(item)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_exactly_what_was_inserted() {
        let text = |n: u32| format!("!t<{}{}>", "u".repeat(n as usize % 3 * 20), n.wrapping_mul(2_654_435_761) % 5000);
        let texts: Vec<_> = (0..2000).map(text).collect();
        let (known, unknown) = texts.split_at(1000);
        let mut spellings = Spellings::default();
        known.iter().for_each(|text| spellings.insert(text.as_bytes(), (), 0));
        for text in known.iter().chain(unknown) {
            let found = spellings.find(format!("{text}, more").as_bytes()).map(|spelling| &*spelling.text);
            assert_eq!(found, known.contains(text).then_some(text.as_bytes()));
        }
    }
}
