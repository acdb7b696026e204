//! Writing data and names as Rust text.

use std::collections::HashSet;
use std::fmt::{self, Display, Write};

use crate::assemble::c_name::c_name;

const LINE_WIDTH: usize = 116;

/// A byte string literal, over as many lines as it needs.
pub(super) struct ByteString<'a>(pub &'a [u8]);

impl Display for ByteString<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const HEX: &[u8; 16] = b"0123456789abcdef";
        let mut line = String::new();
        f.write_str("b\"")?;
        for &byte in self.0 {
            if line.len() >= LINE_WIDTH {
                writeln!(f, "{line}\\")?;
                line.clear();
            }
            match byte {
                0 => line.push_str("\\0"),
                b'"' | b'\\' => line.extend(['\\', byte.into()]),
                // Not a space, which is dropped at the start of a line.
                b'!'..=b'~' => line.push(byte.into()),
                _ => {
                    let digit = |nibble: u8| char::from(HEX[usize::from(nibble)]);
                    line.extend(['\\', 'x', digit(byte >> 4), digit(byte & 15)]);
                }
            }
        }
        f.write_str(&line)?;
        f.write_char('"')
    }
}

/// Hands out distinct identifiers. One that is taken gets a number, from 2.
#[derive(Default)]
pub(crate) struct Identifiers {
    taken: HashSet<String>,
}

impl Identifiers {
    pub fn reserving(identifiers: &[&str]) -> Self {
        let taken = identifiers.iter().map(|&word| word.to_owned()).collect();
        Self { taken }
    }

    pub fn claim(&mut self, base: &str) -> String {
        let (mut identifier, mut number) = (base.to_owned(), 1);
        while !self.taken.insert(identifier.clone()) {
            number += 1;
            identifier = format!("{base}{number}");
        }
        identifier
    }
}

/// Any name as an identifier in upper camel case: `_raw_string` is `RawString`, and `}` is `Rbrace`.
pub(crate) fn camel_case(name: &str) -> String {
    let mut identifier: String = c_name("_", name).split('_').map(capitalised).collect();
    if !identifier.starts_with(|c: char| c.is_ascii_alphabetic()) || identifier == "Self" {
        identifier.insert(0, 'T');
    }
    identifier
}

/// `word` must be ASCII. The inner capitals of `camelCase` stay, but not those of `UPPER`.
fn capitalised(word: &str) -> String {
    let mut word = match word.contains(|c: char| c.is_ascii_lowercase()) {
        true => word.to_owned(),
        false => word.to_ascii_lowercase(),
    };
    if let Some(first) = word.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    word
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_gets_an_identifier_of_its_own() {
        let mut names = Identifiers::default();
        let cases = [
            ("_raw_string", "RawString"),
            ("rawString", "RawString2"),
            ("RAW_STRING", "RawString3"),
            ("}", "Rbrace"),
            ("${", "DollarLbrace"),
            ("self", "TSelf"),
            ("_", "T"),
            ("1st", "T1st"),
            ("é", "U00e9"),
        ];
        for (name, identifier) in cases {
            assert_eq!(names.claim(&camel_case(name)), identifier);
        }
    }
}
