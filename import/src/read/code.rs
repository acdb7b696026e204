//! Steps over action code and comments. Only brackets, quotes and comments are understood.

use super::Cursor;
use crate::report::Fault;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Code {
    C,
    /// Comments nest, and strings can be raw or span lines.
    Rust,
}

impl Code {
    /// Passes white space and comments.
    pub fn skip_space(self, cursor: &mut Cursor) -> Result<(), Fault> {
        loop {
            cursor.take_while(char::is_whitespace);
            if !self.skip_comment(cursor)? {
                return Ok(());
            }
        }
    }

    pub fn skip_comment(self, cursor: &mut Cursor) -> Result<bool, Fault> {
        let start = cursor.spot();
        if cursor.is_at("//") {
            cursor.take_while(|c| c != '\n');
            return Ok(true);
        }
        let mut depth = usize::from(cursor.eat("/*"));
        while depth > 0 {
            if cursor.eat("*/") {
                depth -= 1;
            } else if self == Self::Rust && cursor.eat("/*") {
                depth += 1;
            } else if cursor.bump().is_none() {
                return Err(start.fault("this comment is never closed"));
            }
        }
        Ok(cursor.spot() != start)
    }

    /// Passes a comment, a string, a character literal, a word, or else one character.
    pub fn skip_piece(self, cursor: &mut Cursor) -> Result<(), Fault> {
        if self.skip_comment(cursor)? {
            return Ok(());
        }
        let start = cursor.spot();
        let word = cursor.word();
        if self == Self::Rust && matches!(word, "r" | "br" | "cr") {
            raw_string(cursor)?;
        }
        if !word.is_empty() {
            return Ok(());
        }
        match cursor.bump() {
            Some('"') => loop {
                match cursor.bump() {
                    Some('"') => break,
                    Some('\\') => drop(cursor.bump()),
                    Some(c) if c != '\n' || self == Self::Rust => {}
                    _ => return Err(start.fault("this string is never closed")),
                }
            },
            // If it is not closed at once, it is a lifetime.
            Some('\'') => {
                let mut ahead = *cursor;
                if ahead.bump() == Some('\\') {
                    ahead.bump();
                    ahead.take_while(|c| c.is_ascii_hexdigit() || c == '{' || c == '}');
                }
                if ahead.eat("'") {
                    *cursor = ahead;
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Passes the bracket that is next, and all up to its partner.
    pub fn skip_block(self, cursor: &mut Cursor) -> Result<(), Fault> {
        let start = cursor.spot();
        let (opening, closing) = match cursor.bump() {
            Some('(') => ('(', ')'),
            Some('[') => ('[', ']'),
            Some('<') => ('<', '>'),
            _ => ('{', '}'),
        };
        let mut depth = 1_usize;
        while depth > 0 {
            match cursor.peek() {
                None => return Err(start.fault(format!("this `{opening}` is never closed"))),
                Some('-') if cursor.eat("->") => continue,
                Some(c) => depth = depth + usize::from(c == opening) - usize::from(c == closing),
            }
            self.skip_piece(cursor)?;
        }
        Ok(())
    }

    /// Passes code up to one of `stops` that is outside all brackets, or to the end.
    pub fn skip_until(self, cursor: &mut Cursor, stops: &str) -> Result<(), Fault> {
        while let Some(c) = cursor.peek().filter(|&c| !stops.contains(c)) {
            match c {
                '{' | '(' | '[' => self.skip_block(cursor)?,
                _ => self.skip_piece(cursor)?,
            }
        }
        Ok(())
    }
}

/// The text of a Rust raw string, if one is next and its `r` has been passed.
pub(super) fn raw_string<'a>(cursor: &mut Cursor<'a>) -> Result<Option<&'a str>, Fault> {
    let mut ahead = *cursor;
    let closing = format!("\"{}", ahead.take_while(|c| c == '#'));
    if !ahead.eat("\"") {
        return Ok(None);
    }
    let length = ahead.rest().find(&closing);
    let text =
        ahead.advance(length.ok_or_else(|| cursor.spot().fault("this string is never closed"))?);
    ahead.eat(&closing);
    *cursor = ahead;
    Ok(Some(text))
}
