//! A byte buffer that is passed on in large pieces, where possible whole lines.

use std::io::{self, Write};

use serde::Serialize;

const PIECE_BYTES: usize = 128 * 1024;

/// Appending cannot fail; only the end of a line can, when the buffer is passed on.
pub struct Printer<'a> {
    buffer: Vec<u8>,
    sink: &'a mut dyn Write,
}

impl<'a> Printer<'a> {
    /// A printer that passes its bytes to `sink`.
    pub fn new(sink: &'a mut dyn Write) -> Self {
        Self {
            buffer: Vec::new(),
            sink,
        }
    }

    /// Appends text as it is.
    #[inline]
    pub fn text(&mut self, text: &str) -> &mut Self {
        self.buffer.extend_from_slice(text.as_bytes());
        self
    }

    /// Appends a number in decimal.
    #[inline]
    pub fn number(&mut self, number: usize) -> &mut Self {
        self.text(itoa::Buffer::new().format(number))
    }

    /// Appends spaces.
    #[inline]
    pub fn spaces(&mut self, count: usize) -> &mut Self {
        self.buffer.resize(self.buffer.len() + count, b' ');
        self
    }

    /// Appends `text`, replacing each character for which `escape` has a replacement.
    #[inline]
    pub fn escaped(
        &mut self,
        text: &str,
        escape: impl Fn(char) -> Option<&'static str>,
    ) -> &mut Self {
        let mut plain_from = 0;
        for (offset, character) in text.char_indices() {
            if let Some(replacement) = escape(character) {
                self.text(&text[plain_from..offset]).text(replacement);
                plain_from = offset + character.len_utf8();
            }
        }
        self.text(&text[plain_from..])
    }

    /// Appends a value as JSON.
    pub fn json(&mut self, value: &(impl Serialize + ?Sized)) -> io::Result<&mut Self> {
        serde_json::to_writer(&mut self.buffer, value)?;
        Ok(self)
    }

    /// Appends a line feed.
    #[inline]
    pub fn end_line(&mut self) -> io::Result<()> {
        self.buffer.push(b'\n');
        self.flush_if_full()
    }

    /// For a format whose lines can be of any length.
    #[inline]
    pub fn flush_if_full(&mut self) -> io::Result<()> {
        if self.buffer.len() >= PIECE_BYTES {
            self.flush()
        } else {
            Ok(())
        }
    }

    /// Passes on what is buffered. Dropping a printer does not.
    pub fn flush(&mut self) -> io::Result<()> {
        self.sink.write_all(&self.buffer)?;
        self.buffer.clear();
        Ok(())
    }
}
