//! Random changes to a text.

use std::{fmt, ops};

use fastrand::Rng;
use treewright::InputEdit;

use crate::text;

/// Bits of text that open, close or split something in many languages, or are hard to decode.
const SNIPPETS: &[&str] = &[
    "x", "e", "0", "_", " ", "  ", "\t", "\n", "\n\n", "\r\n", "\n    ", "\\", "\"", "'", "`", "(",
    ")", "[", "]", "{", "}", "<", ">", "</", ",", ";", ":", ".", "=", "-", "*", "#", "$", "/",
    "//", "/*", "*/", "if ", "é", "日本", "🌳", "\u{feff}", "\0",
];

/// Some bytes, and what replaces them.
#[derive(Clone)]
pub struct Change {
    bytes: ops::Range<usize>,
    new: Vec<u8>,
}

impl Change {
    /// An insertion, deletion or replacement anywhere, even inside a character.
    pub fn random(random: &mut Rng, text: &[u8]) -> Self {
        let stretch = |random: &mut Rng| {
            let start = match random.u8(..20) {
                0 => 0,
                1 => text.len(),
                _ => random.usize(..=text.len()),
            };
            let longest = [1, 1, 4, 12, 120][random.usize(..5)];
            start..text.len().min(start + random.usize(1..=longest))
        };
        let mut bytes = stretch(random);
        let mut new = match random.u8(..3) {
            0 => text[stretch(random)].to_vec(),
            _ => SNIPPETS[random.usize(..SNIPPETS.len())].into(),
        };
        match random.u8(..4) {
            0 | 1 => bytes.end = bytes.start,
            2 => new.clear(),
            _ => {}
        }
        Self { bytes, new }
    }

    /// Makes the change. Gives the edit for a tree, and the change that undoes it.
    pub fn apply(&self, text: &mut Vec<u8>) -> (InputEdit, Self) {
        let undo = Self {
            bytes: self.bytes.start..self.bytes.start + self.new.len(),
            new: text[self.bytes.clone()].to_vec(),
        };
        (text::replace(text, self.bytes.clone(), &self.new), undo)
    }
}

impl fmt::Debug for Change {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:?} to \"{}\"", self.bytes, self.new.escape_ascii())
    }
}
