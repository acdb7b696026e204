//! Showing bytes that may not be UTF-8.

/// Yields the valid stretches of some bytes, with U+FFFD in place of each invalid sequence.
///
/// ```
/// let pieces: Vec<_> = treewright::LossyUtf8::new(b"caf\xE9 au lait\xE2\x82").collect();
/// assert_eq!(pieces, ["caf", "\u{FFFD}", " au lait", "\u{FFFD}"]);
/// ```
pub struct LossyUtf8<'a>(&'a [u8]);

impl<'a> LossyUtf8<'a> {
    /// Starts on `bytes`.
    #[must_use]
    pub const fn new(bytes: &'a [u8]) -> Self {
        Self(bytes)
    }
}

impl<'a> Iterator for LossyUtf8<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let chunk = self.0.utf8_chunks().next()?;
        let (piece, length) = match chunk.valid() {
            "" => ("\u{FFFD}", chunk.invalid().len()),
            valid => (valid, valid.len()),
        };
        self.0 = &self.0[length..];
        Some(piece)
    }
}
