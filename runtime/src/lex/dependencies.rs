//! What parsing a stretch of text depended on, beyond that text and the state below it.

/// The unusual dependencies of some stretch of the parse.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dependencies {
    /// The furthest offset that was looked at.
    pub lookahead_end: u32,
    /// The lowest frame of the stack that some version popped.
    pub slot: u32,
    /// The earliest offset that error recovery considered going back to.
    pub recovery_start: u32,
    /// Recovery found it too costly to go back to this offset, or to any before it.
    pub too_far: u32,
    /// Whether a scanner asked for a column.
    pub column: bool,
    /// Whether error recovery looked at the states on the stack.
    pub reads_stack: bool,
}

impl Default for Dependencies {
    fn default() -> Self {
        Self::NOTHING
    }
}

impl Dependencies {
    pub const NOTHING: Self = Self {
        lookahead_end: 0,
        slot: u32::MAX,
        recovery_start: u32::MAX,
        too_far: u32::MAX,
        column: false,
        reads_stack: false,
    };

    pub fn add(&mut self, other: Self) {
        self.lookahead_end = self.lookahead_end.max(other.lookahead_end);
        self.slot = self.slot.min(other.slot);
        self.recovery_start = self.recovery_start.min(other.recovery_start);
        self.too_far = self.too_far.min(other.too_far);
        self.column |= other.column;
        self.reads_stack |= other.reads_stack;
    }
}

/// Dependencies with the offsets at which they arose, in order. Each stays here until a block is made
/// of its text.
#[derive(Default)]
pub(crate) struct DependencyList(Vec<(u32, Dependencies)>);

impl DependencyList {
    pub fn add(&mut self, position: u32, needed: Dependencies) {
        self.0.push((position, needed));
    }

    pub fn bytes(&self) -> usize {
        self.0.capacity() * size_of::<(u32, Dependencies)>()
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// How far the last entry after the first `count` looked ahead, if there is such an entry.
    pub fn lookahead_end_since(&self, count: usize) -> Option<u32> {
        self.0.get(count..)?.last().map(|note| note.1.lookahead_end)
    }

    pub fn truncate(&mut self, count: usize) {
        self.0.truncate(count);
    }

    /// Merges all but the first `count` entries, and `needed`, into one entry at `position`.
    #[inline]
    pub fn fold(&mut self, count: usize, position: u32, mut needed: Dependencies) {
        self.0[count..]
            .iter()
            .for_each(|&(_, note)| needed.add(note));
        self.0.truncate(count);
        self.add(position, needed);
    }

    /// Whether many entries lie at or past `position`.
    pub fn are_many_from(&self, position: u32) -> bool {
        let recent = self.0.last_chunk::<32>();
        recent.is_some_and(|recent| recent.iter().all(|note| note.0 >= position))
    }

    /// Removes the entries from `start` up to `end`, and returns their sum. With `and_later`, the sum
    /// includes those after `end`, which stay.
    pub fn take(&mut self, start: u32, end: u32, and_later: bool) -> Dependencies {
        let from = |bound: u32| {
            self.0
                .iter()
                .rposition(|note| note.0 < bound)
                .map_or(0, |i| i + 1)
        };
        let (first, last) = (from(start), from(end));
        let mut needed = Dependencies::NOTHING;
        let counted = if and_later {
            &self.0[first..]
        } else {
            &self.0[first..last]
        };
        counted.iter().for_each(|&(_, note)| needed.add(note));
        self.0.drain(first..last);
        needed
    }
}
