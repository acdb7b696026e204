//! A position in a file's text, with the steps that all the readers take.

use crate::report::{Fault, Spot};

#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    text: &'a str,
    spot: Spot,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str, file: usize) -> Self {
        let mut cursor = Self {
            text,
            spot: Spot { file, offset: 0 },
        };
        cursor.eat("\u{feff}");
        cursor
    }

    pub fn spot(&self) -> Spot {
        self.spot
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.spot.offset..]
    }

    pub fn since(&self, start: Spot) -> &'a str {
        &self.text[start.offset..self.spot.offset]
    }

    /// A cursor for only what this one has passed since `start`.
    pub fn back_to(&self, start: Spot) -> Self {
        Self {
            text: &self.text[..self.spot.offset],
            spot: start,
        }
    }

    pub fn is_at_end(&self) -> bool {
        self.rest().is_empty()
    }

    pub fn is_at(&self, prefix: &str) -> bool {
        self.rest().starts_with(prefix)
    }

    pub fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    pub fn advance(&mut self, bytes: usize) -> &'a str {
        let taken = &self.rest()[..bytes];
        self.spot.offset += bytes;
        taken
    }

    pub fn bump(&mut self) -> Option<char> {
        let next = self.peek()?;
        self.advance(next.len_utf8());
        Some(next)
    }

    pub fn eat(&mut self, prefix: &str) -> bool {
        let is_there = self.is_at(prefix);
        self.advance(if is_there { prefix.len() } else { 0 });
        is_there
    }

    /// As `eat`, for a whole word.
    pub fn eat_word(&mut self, word: &str) -> bool {
        let mut ahead = *self;
        ahead.word() == word && self.eat(word)
    }

    pub fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        self.advance(rest.find(|c| !wanted(c)).unwrap_or(rest.len()))
    }

    pub fn word(&mut self) -> &'a str {
        self.take_while(|c| c.is_alphanumeric() || c == '_')
    }

    /// The rest of the line without its ending, which is passed too.
    pub fn line(&mut self) -> &'a str {
        let line = self.take_while(|c| c != '\n');
        self.bump();
        line
    }

    pub fn skip_blanks(&mut self) {
        self.take_while(|c| c == ' ' || c == '\t');
    }

    /// Passes `opening`, which is next, and all up to the end of `closing`.
    pub fn skip_between(&mut self, opening: &str, closing: &str) -> Result<(), Fault> {
        let length = self.rest()[opening.len()..].find(closing);
        let length =
            length.ok_or_else(|| self.spot.fault(format!("`{opening}` is never closed")))?;
        self.advance(opening.len() + length + closing.len());
        Ok(())
    }

    pub fn expect(&mut self, text: &str) -> Result<(), Fault> {
        match self.eat(text) {
            true => Ok(()),
            false => Err(self.expected(&format!("`{text}`"))),
        }
    }

    pub fn expected(&self, what: &str) -> Fault {
        let mut ahead = *self;
        let found = match (ahead.word(), self.peek()) {
            (_, None) => "the end of the file".to_owned(),
            (_, Some('\n' | '\r')) => "the end of the line".to_owned(),
            ("", Some(c)) if c.is_control() => format!("`{}`", c.escape_default()),
            ("", Some(c)) => format!("`{c}`"),
            (word, _) => format!("`{word:.40}`"),
        };
        self.spot
            .fault(format!("expected {what}, but found {found}"))
    }

    /// The character that an escape of C, Lex or Rust stands for. Its backslash has been passed.
    pub fn escape(&mut self) -> Result<char, Fault> {
        let start = self.spot;
        let code = match self.bump().ok_or_else(|| self.expected("an escape"))? {
            'a' => Some(7),
            'b' => Some(8),
            't' => Some(9),
            'n' => Some(10),
            'v' => Some(11),
            'f' => Some(12),
            'r' => Some(13),
            '0'..='7' => {
                self.spot = start;
                self.digits(8, 3)
            }
            'x' => self.digits(16, 2).or(Some('x'.into())),
            other => Some(other.into()),
        };
        code.and_then(char::from_u32)
            .ok_or_else(|| start.fault("malformed escape"))
    }

    pub fn digits(&mut self, radix: u32, most: usize) -> Option<u32> {
        let digits = self.rest().chars().take(most);
        let length = digits.take_while(|c| c.is_digit(radix)).count();
        u32::from_str_radix(self.advance(length), radix).ok()
    }
}
