//! Groups characters into classes that no token tells apart, so that `\p{L}` is a few numbers.

use std::ops::Range;

use treewright_tables::{ClassId, Dfa};

use super::overlay::Overlay;
use crate::error::GrammarError;
use crate::limits;
use crate::limits::Work;
use crate::prepare::regex::CharSets;

const PAST_UNICODE: u32 = char::MAX as u32 + 1;

/// Classes are numbered by their first character, after the two fixed ones of a [`Dfa`].
pub(super) struct Alphabet {
    pub class_count: usize,
    /// Interval `n` holds the code points from bound `n` up to bound `n + 1`.
    bounds: Vec<u32>,
    pub interval_classes: Vec<ClassId>,
}

impl Alphabet {
    /// NUL has a class to itself, because lexers treat it specially.
    pub const NUL: ClassId = Dfa::UNDECODABLE + 1;

    /// Also returns the classes that make up each of the sets.
    pub fn new(sets: &CharSets, work: &Work) -> Result<(Self, Vec<Vec<u32>>), GrammarError> {
        let ends = |&(first, last): &(char, char)| [u32::from(first), u32::from(last) + 1];
        let mut bounds: Vec<u32> = sets.iter().flatten().flat_map(ends).collect();
        bounds.extend([0, 1, PAST_UNICODE]);
        bounds.sort_unstable();
        bounds.dedup();
        let interval_count = bounds.len() - 1;
        let intervals_of = |range| {
            let [start, end] = ends(range).map(|c| bounds.partition_point(|&bound| bound < c));
            start as u32..end as u32
        };

        let mut overlay = Overlay::new(interval_count);
        for (index, set) in sets.iter().enumerate() {
            overlay.add(index as u32, set.iter().flat_map(intervals_of));
            work.spend(overlay.take_steps())?;
        }
        // The first gives NUL its own class, the second gives one to whatever is in no set.
        overlay.add(u32::MAX, [0]);
        overlay.add(u32::MAX, 0..interval_count as u32);
        let regions = overlay.take_regions();
        limits::CHARACTER_CLASSES.check(regions.len())?;

        let class_count = usize::from(Self::NUL) + regions.len();
        let mut interval_classes = vec![0; interval_count];
        let mut set_classes = vec![Vec::new(); sets.len()];
        for (class, region) in (Self::NUL..).zip(regions) {
            for interval in region.points {
                interval_classes[interval as usize] = class;
            }
            for set in region.layers.into_iter().filter(|&set| set != u32::MAX) {
                set_classes[set as usize].push(u32::from(class));
            }
        }
        Ok((
            Self {
                class_count,
                bounds,
                interval_classes,
            },
            set_classes,
        ))
    }

    pub fn class_of(&self, character: char) -> ClassId {
        let after = self
            .bounds
            .partition_point(|&bound| bound <= character.into());
        self.interval_classes[after - 1]
    }

    /// The code points in a run of intervals.
    pub fn code_points(&self, intervals: Range<usize>) -> Range<u32> {
        self.bounds[intervals.start]..self.bounds[intervals.end]
    }

    /// The code points and class of each interval.
    pub fn intervals(&self) -> impl Iterator<Item = (Range<u32>, ClassId)> {
        let ranges = self.bounds.windows(2).map(|pair| pair[0]..pair[1]);
        ranges.zip(self.interval_classes.iter().copied())
    }
}
