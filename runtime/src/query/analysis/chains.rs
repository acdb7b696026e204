//! Many lists in one vector, each growing at its front.

pub(super) struct Chains<T> {
    /// Counted from 1.
    first: Vec<u32>,
    links: Vec<(T, u32)>,
}

impl<T: Copy> Chains<T> {
    pub fn new(lists: usize, capacity: usize) -> Self {
        Self {
            first: vec![0; lists],
            links: Vec::with_capacity(capacity),
        }
    }

    #[inline]
    pub fn push(&mut self, list: impl Into<usize>, value: T) {
        let first = &mut self.first[list.into()];
        self.links.push((value, *first));
        *first = self.links.len() as u32;
    }

    #[inline]
    pub fn iter(&self, list: impl Into<usize>) -> impl Iterator<Item = T> {
        let mut next = self.first[list.into()];
        std::iter::from_fn(move || {
            let value;
            (value, next) = *self.links.get((next as usize).wrapping_sub(1))?;
            Some(value)
        })
    }
}
