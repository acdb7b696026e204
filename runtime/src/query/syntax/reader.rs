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
    text.find(|c: char| !(c.is_alphanumeric() || matches!(c, '_' | '-' | '.')))
        .unwrap_or(text.len())
}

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

    pub fn skip_space(&mut self) {
        while let Some(byte) = self.peek() {
            self.offset += match byte {
                b' ' | b'\t'..=b'\r' => 1,
                b';' => self.rest().find('\n').unwrap_or(self.rest().len()),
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
        let mut length = 0;
        loop {
            length += match rest.as_bytes().get(length) {
                None | Some(b'\n') => return Err(self.unexpected()),
                Some(b'"') => break,
                Some(b'\\') => 2,
                Some(_) => 1,
            };
        }
        self.offset += length + 2;
        self.skip_space();
        Ok((&rest[..length], unescape(&rest[..length])))
    }

    pub fn unexpected(&self) -> QueryError {
        self.error_at(QueryErrorKind::Syntax, self.offset)
    }

    pub fn error_at(&self, kind: QueryErrorKind, offset: usize) -> QueryError {
        QueryError::with_caret(kind, self.source, offset)
    }

    pub fn unknown(&self, kind: QueryErrorKind, offset: usize, name: &str) -> QueryError {
        QueryError::new(kind, self.source, offset, format!("\"{name}\""))
    }
}

fn unescape(written: &str) -> Cow<'_, str> {
    if !written.contains('\\') {
        return written.into();
    }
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
