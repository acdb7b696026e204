//! The tokens of the query language.

use std::borrow::Cow;

use crate::query::{QueryError, QueryErrorKind};

/// A place in a query's text. Each method that takes a token also takes the space after it.
pub(super) struct Reader<'a> {
    pub source: &'a str,
    pub offset: usize,
}

/// The length of the name that `text` starts with, or 0.
pub(crate) fn name_length(text: &str) -> usize {
    if text.starts_with('.') {
        return 0;
    }
    let is_in_name = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-' | '.');
    let ascii = (text.bytes())
        .take_while(|&byte| IS_IN_NAME[usize::from(byte)])
        .count();
    match text.as_bytes().get(ascii) {
        Some(0x80..) => text.find(|c| !is_in_name(c)).unwrap_or(text.len()),
        _ => ascii,
    }
}

/// The ASCII characters of names.
static IS_IN_NAME: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0u8);
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.');
        byte += 1;
    }
    table
};

impl<'a> Reader<'a> {
    pub fn new(source: &'a str) -> Self {
        let offset = source.len() - source.trim_start_matches('\u{feff}').len();
        let mut reader = Self { source, offset };
        reader.skip_space();
        reader
    }

    fn rest(&self) -> &'a str {
        &self.source[self.offset..]
    }

    pub fn peek(&self) -> Option<u8> {
        self.source.as_bytes().get(self.offset).copied()
    }

    #[inline]
    pub fn skip_space(&mut self) {
        while let Some(b' ' | b'\n') = self.peek() {
            self.offset += 1;
        }
        if let Some(..b' ' | b';' | 0x80..) = self.peek() {
            self.skip_any_space();
        }
    }

    fn skip_any_space(&mut self) {
        while let Some(byte) = self.peek() {
            self.offset += match byte {
                b' ' | b'\t'..=b'\r' => 1,
                b';' => memchr::memchr(b'\n', self.rest().as_bytes()).unwrap_or(self.rest().len()),
                0x80.. => match self.rest().chars().next() {
                    Some(space) if space.is_whitespace() => space.len_utf8(),
                    _ => return,
                },
                _ => return,
            };
        }
    }

    /// Takes `byte` if it comes next, but not the space after it.
    pub fn take_bare(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == Some(byte);
        self.offset += usize::from(is_next);
        is_next
    }

    pub fn take(&mut self, byte: u8) -> bool {
        let is_next = self.take_bare(byte);
        if is_next {
            self.skip_space();
        }
        is_next
    }

    /// Takes a name, but not the space after it.
    pub fn bare_name(&mut self) -> Result<&'a str, QueryError> {
        let name = &self.rest()[..name_length(self.rest())];
        self.offset += name.len();
        if name.is_empty() {
            Err(self.unexpected())
        } else {
            Ok(name)
        }
    }

    pub fn name(&mut self) -> Result<&'a str, QueryError> {
        let name = self.bare_name()?;
        self.skip_space();
        Ok(name)
    }

    /// Takes the string whose quote comes next. Returns it as written, and its value.
    pub fn string(&mut self) -> Result<(&'a str, Cow<'a, str>), QueryError> {
        let rest = &self.rest()[1..];
        let (mut length, mut has_escape) = (0, false);
        loop {
            length += match rest.as_bytes().get(length) {
                None | Some(b'\n') => return Err(self.unexpected()),
                Some(b'"') => break,
                Some(b'\\') => {
                    has_escape = true;
                    2
                }
                Some(_) => 1,
            };
        }
        self.offset += length + 2;
        self.skip_space();
        let written = &rest[..length];
        Ok(match has_escape {
            true => (written, unescape(written).into()),
            false => (written, written.into()),
        })
    }

    pub fn unexpected(&self) -> QueryError {
        self.error_at(QueryErrorKind::Syntax, self.offset)
    }

    pub fn error_at(&self, kind: QueryErrorKind, offset: usize) -> QueryError {
        QueryError::with_caret(kind, self.source, offset)
    }

    /// The error for a limit that has been passed here.
    pub fn refusal(&self, message: String) -> QueryError {
        QueryError::new(QueryErrorKind::Syntax, self.source, self.offset, message)
    }

    pub fn unknown(&self, kind: QueryErrorKind, offset: usize, name: &str) -> QueryError {
        QueryError::new(kind, self.source, offset, format!("\"{name}\""))
    }
}

fn unescape(written: &str) -> String {
    let mut chars = written.chars();
    let next = || {
        Some(match chars.next()? {
            '\\' => match chars.next()? {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                '0' => '\0',
                other => other,
            },
            plain => plain,
        })
    };
    std::iter::from_fn(next).collect()
}
