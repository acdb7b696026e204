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

/// Gives any names distinct identifiers in upper camel case: `_raw_string` is `RawString`, and `}`
/// is `Rbrace`. One that is taken gets a number, from 2.
#[derive(Default)]
pub(super) struct TypeNames {
    taken: HashSet<String>,
}

impl TypeNames {
    pub fn add(&mut self, name: &str) -> String {
        let mut base: String = c_name("_", name).split('_').map(capitalised).collect();
        if !base.starts_with(|c: char| c.is_ascii_alphabetic()) || base == "Self" {
            base.insert(0, 'T');
        }
        let (mut identifier, mut number) = (base.clone(), 1);
        while !self.taken.insert(identifier.clone()) {
            number += 1;
            identifier = format!("{base}{number}");
        }
        identifier
    }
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
        let mut names = TypeNames::default();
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
            assert_eq!(names.add(name), identifier);
        }
    }
}
