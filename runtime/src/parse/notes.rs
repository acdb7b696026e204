//! What parsing a stretch of text depended on, beyond that text and the state below it.

/// The unusual dependencies of some stretch of the parse.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Needs {
    /// The furthest offset that was looked at.
    pub reach: u32,
    /// The lowest frame of the stack that some version popped.
    pub slot: u32,
    /// The earliest offset that error recovery considered going back to.
    pub contact: u32,
    /// Whether a scanner asked for a column.
    pub column: bool,
    /// Whether error recovery looked at the states on the stack.
    pub context: bool,
}

impl Default for Needs {
    fn default() -> Self {
        Self::NOTHING
    }
}

impl Needs {
    pub const NOTHING: Self = Self {
        reach: 0,
        slot: u32::MAX,
        contact: u32::MAX,
        column: false,
        context: false,
    };

    pub fn add(&mut self, other: Self) {
        self.reach = self.reach.max(other.reach);
        self.slot = self.slot.min(other.slot);
        self.contact = self.contact.min(other.contact);
        self.column |= other.column;
        self.context |= other.context;
    }
}

/// Needs with the offsets at which they arose, in order, until a block takes them over.
#[derive(Default)]
pub(crate) struct Notes(Vec<(u32, Needs)>);

impl Notes {
    pub fn add(&mut self, position: u32, needs: Needs) {
        self.0.push((position, needs));
    }

    pub fn bytes(&self) -> usize {
        self.0.capacity() * size_of::<(u32, Needs)>()
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// How far the last note after the first `count` looked, if there is one.
    pub fn reach_since(&self, count: usize) -> Option<u32> {
        self.0.get(count..)?.last().map(|note| note.1.reach)
    }

    pub fn truncate(&mut self, count: usize) {
        self.0.truncate(count);
    }

    /// Replaces all but the first `count` notes by one at `position`, which also has `needs`.
    pub fn fold(&mut self, count: usize, position: u32, mut needs: Needs) {
        self.0.drain(count..).for_each(|(_, note)| needs.add(note));
        self.add(position, needs);
    }

    /// Whether many notes lie at or past `position`.
    pub fn are_many_from(&self, position: u32) -> bool {
        let recent = self.0.last_chunk::<32>();
        recent.is_some_and(|recent| recent.iter().all(|note| note.0 >= position))
    }

    /// Removes the notes from `start` up to `end`, and returns their sum. With `and_later`, the sum
    /// includes those after `end`, which stay.
    pub fn take(&mut self, start: u32, end: u32, and_later: bool) -> Needs {
        let from = |bound: u32| {
            self.0
                .iter()
                .rposition(|note| note.0 < bound)
                .map_or(0, |i| i + 1)
        };
        let (first, last) = (from(start), from(end));
        let mut needs = Needs::NOTHING;
        let counted = if and_later {
            &self.0[first..]
        } else {
            &self.0[first..last]
        };
        counted.iter().for_each(|&(_, note)| needs.add(note));
        self.0.drain(first..last);
        needs
    }
}
