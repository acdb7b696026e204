//! A text and what happens to it, in a form that fits on a command line.

use std::fmt;
use std::str::FromStr;

use crate::source::{Edit, Source};

/// The text is parsed before the first step and reparsed after the last.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Script {
    /// The text at the start.
    pub source: Source,
    /// What happens to it.
    pub steps: Vec<Step>,
}

impl Script {
    /// How many of the steps are edits.
    pub fn edit_count(&self) -> usize {
        self.steps
            .iter()
            .filter(|step| **step != Step::Reparse)
            .count()
    }
}

/// Written `OFFSET DELETED_BYTES TEXT` or `parse`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    /// Changes the text and edits the tree.
    Edit(Edit),
    /// Parses again and checks the result.
    Reparse,
}

impl fmt::Display for Step {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Reparse => write!(out, "parse"),
            Self::Edit(Edit { deleted, inserted }) => {
                write!(
                    out,
                    "{} {} {}",
                    deleted.start,
                    deleted.len(),
                    Escaped(inserted.clone())
                )
            }
        }
    }
}

impl FromStr for Step {
    type Err = &'static str;

    fn from_str(written: &str) -> Result<Self, Self::Err> {
        if written == "parse" {
            return Ok(Self::Reparse);
        }
        let mut words = written.splitn(3, ' ');
        let mut number = || words.next()?.parse::<usize>().ok();
        let (start, length) = number()
            .zip(number())
            .ok_or("a step is \"OFFSET DELETED_BYTES TEXT\" or \"parse\"")?;
        let Escaped(inserted) = words.next().unwrap_or_default().parse()?;
        Ok(Self::Edit(Edit {
            deleted: start..start.saturating_add(length),
            inserted,
        }))
    }
}

/// Any bytes as printable ASCII, with `\n` for a line feed and `\xHH` for what else needs escaping.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Escaped(pub Vec<u8>);

impl fmt::Display for Escaped {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|&byte| match byte {
            b'\n' => write!(out, "\\n"),
            b' '..=b'~' if byte != b'\\' => write!(out, "{}", char::from(byte)),
            _ => write!(out, "\\x{byte:02x}"),
        })
    }
}

impl FromStr for Escaped {
    type Err = &'static str;

    fn from_str(written: &str) -> Result<Self, Self::Err> {
        let mut pieces = written.split('\\');
        let mut bytes = Vec::from(pieces.next().unwrap_or_default());
        for piece in pieces {
            let (byte, rest) = unescape(piece).ok_or("a backslash must begin \\n or \\xHH")?;
            bytes.push(byte);
            bytes.extend(rest.as_bytes());
        }
        Ok(Self(bytes))
    }
}

fn unescape(after_backslash: &str) -> Option<(u8, &str)> {
    if let Some(rest) = after_backslash.strip_prefix('n') {
        return Some((b'\n', rest));
    }
    let (digits, rest) = after_backslash.strip_prefix('x')?.split_at_checked(2)?;
    Some((u8::from_str_radix(digits, 16).ok()?, rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_survive_being_written() {
        let every_byte = Step::Edit(Edit {
            deleted: 3..5,
            inserted: (0..=255).collect(),
        });
        for step in [
            every_byte,
            Step::Edit(Edit {
                deleted: 0..1,
                inserted: Vec::new(),
            }),
            Step::Reparse,
        ] {
            assert_eq!(step.to_string().parse(), Ok(step));
        }
    }
}
