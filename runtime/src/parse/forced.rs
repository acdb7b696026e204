//! Ranges of the text that only the GLR engine may parse.
//!
//! The flat stack forgets hidden nodes. Very rarely, two derivations tie on everything but the shape of
//! such a node, or a derivation has a zero-width one twice. The parse then starts again, with a forced
//! range around that node, in which the GLR engine keeps every node.

use std::ops::Range;

#[derive(Default)]
pub(super) struct ForcedRanges(Vec<Range<u32>>);

impl ForcedRanges {
    /// With more, the whole text becomes one, so that starting again cannot take quadratic time.
    const MOST: usize = 4;

    /// The start of the first forced range that does not end before `position`.
    pub fn next_start(&self, position: u32) -> u32 {
        let ahead = self
            .0
            .iter()
            .filter(|forced_range| forced_range.end >= position);
        ahead
            .map(|forced_range| forced_range.start)
            .min()
            .unwrap_or(u32::MAX)
    }

    pub fn as_slice(&self) -> &[Range<u32>] {
        &self.0
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn add(&mut self, forced_range: Range<u32>) {
        self.0.push(if self.0.len() < Self::MOST {
            forced_range
        } else {
            0..u32::MAX
        });
    }
}
