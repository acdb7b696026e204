//! Between offsets and line numbers, in a text that is asked about many times.

use std::ops::Deref;

pub(crate) struct LinedText {
    text: String,
    starts: Vec<usize>,
}

impl LinedText {
    pub fn new(text: String) -> Self {
        let later = text.match_indices('\n').map(|(at, _)| at + 1);
        let starts = [0].into_iter().chain(later).collect();
        Self { text, starts }
    }

    /// The number of the line that holds an offset, from 1, and where that line starts.
    pub fn line_at(&self, offset: usize) -> (usize, usize) {
        let number = self.starts.partition_point(|&start| start <= offset);
        (number, self.starts[number - 1])
    }

    /// Where the line of a number starts, and its text without its end.
    pub fn line(&self, number: usize) -> Option<(usize, &str)> {
        let start = *self.starts.get(number.checked_sub(1)?)?;
        let end = self.starts.get(number).map_or(self.len(), |next| next - 1);
        let line = &self[start..end];
        Some((start, line.strip_suffix('\r').unwrap_or(line)))
    }
}

impl Deref for LinedText {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}
