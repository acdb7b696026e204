//! Tests on one node's text.
//!
//! Compiling a regex takes longer than compiling all the rest of a typical query, and nearly all
//! regexes in queries have one of two shapes: a list of whole words (`^(self|this)$`) or a row of
//! character classes (`^[A-Z][A-Z\d_]*$`). These are only parsed, and then matched directly.

use std::sync::{Arc, OnceLock};

use regex::bytes::Regex;
use regex_syntax::ParserBuilder;
use regex_syntax::hir::literal::Extractor;
use regex_syntax::hir::{Class, Hir, HirKind, Look};

#[derive(Clone, Debug)]
pub(crate) enum TextTest {
    Words(Arc<Words>),
    Row(Arc<Row>),
    Regex(Arc<Regex>),
}

impl TextTest {
    pub fn one_of(words: &[&str]) -> Self {
        Self::Words(Arc::new(Words::new(
            words.iter().map(|word| word.as_bytes()),
        )))
    }

    /// `None` if it is not a valid regex.
    pub fn regex(source: &str) -> Option<Self> {
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'|');
        if let Some(list) = source
            .strip_prefix("^(")
            .and_then(|rest| rest.strip_suffix(")$"))
            && list.bytes().all(is_plain)
        {
            return Some(Self::one_of(&Vec::from_iter(list.split('|'))));
        }
        let hir = ParserBuilder::new()
            .utf8(false)
            .build()
            .parse(source)
            .ok()?;
        let parts = match hir.kind() {
            HirKind::Concat(parts) => parts.as_slice(),
            _ => std::slice::from_ref(&hir),
        };
        if let Some(row) = Row::new(source, parts) {
            return Some(Self::Row(Arc::new(row)));
        }
        if let Some(words) = Words::of_regex(parts) {
            return Some(Self::Words(Arc::new(words)));
        }
        Regex::new(source).ok().map(Arc::new).map(Self::Regex)
    }

    #[inline]
    pub fn matches(&self, text: &[u8]) -> bool {
        match self {
            Self::Words(words) => words.contains(text),
            Self::Row(row) => row.matches(text),
            Self::Regex(regex) => regex.is_match(text),
        }
    }
}

fn is_look(hir: &Hir, look: Look) -> bool {
    matches!(hir.kind(), HirKind::Look(own) if *own == look)
}

#[derive(Debug)]
pub(crate) struct Words {
    sorted: Vec<Box<[u8]>>,
    /// For each length, a bit for each first byte, both folded. It turns most texts away.
    sieve: [u64; 32],
}

impl Words {
    fn new<'a>(words: impl Iterator<Item = &'a [u8]>) -> Self {
        let mut sorted: Vec<Box<[u8]>> = words.map(Box::from).collect();
        sorted.sort_unstable();
        let mut sieve = [0; 32];
        for word in &sorted {
            sieve[word.len() % 32] |= Self::bit(word);
        }
        Self { sorted, sieve }
    }

    fn of_regex(parts: &[Hir]) -> Option<Self> {
        let [start, middle @ .., end] = parts else {
            return None;
        };
        let has_look = |part: &Hir| !part.properties().look_set().is_empty();
        if !is_look(start, Look::Start) || !is_look(end, Look::End) || middle.iter().any(has_look) {
            return None;
        }
        let words = match middle {
            [only] => Extractor::new().extract(only),
            _ => Extractor::new().extract(&Hir::concat(middle.to_vec())),
        };
        let literals = words.literals().filter(|_| words.is_exact())?;
        Some(Self::new(literals.iter().map(|word| word.as_bytes())))
    }

    #[inline]
    fn bit(text: &[u8]) -> u64 {
        1 << (text.first().unwrap_or(&0) % 64)
    }

    #[inline]
    fn contains(&self, text: &[u8]) -> bool {
        self.sieve[text.len() % 32] & Self::bit(text) != 0
            && self
                .sorted
                .binary_search_by(|word| (**word).cmp(text))
                .is_ok()
    }
}

/// A row of classes, each perhaps optional or repeated, as an automaton with a bit for each.
#[derive(Debug)]
pub(crate) struct Row {
    /// The classes that each ASCII character is in.
    classes: [u32; 128],
    optional: u32,
    repeated: u32,
    /// The bit after the last class.
    end: u32,
    is_anchored: [bool; 2],
    /// Texts that are not ASCII are left to the regex, which is compiled for the first of them.
    source: Box<str>,
    regex: OnceLock<Option<Regex>>,
}

impl Row {
    fn new(source: &str, mut parts: &[Hir]) -> Option<Self> {
        let is_anchored = [
            is_look(parts.first()?, Look::Start),
            is_look(parts.last()?, Look::End),
        ];
        parts = &parts[usize::from(is_anchored[0])..parts.len() - usize::from(is_anchored[1])];
        let mut row = Self {
            classes: [0; 128],
            optional: 0,
            repeated: 0,
            end: 1,
            is_anchored,
            source: source.into(),
            regex: OnceLock::new(),
        };
        for (index, part) in parts.iter().enumerate() {
            let needs_text = |next: &Hir| next.properties().minimum_len() > Some(0);
            match part.kind() {
                HirKind::Literal(literal) => {
                    for &byte in &literal.0 {
                        row.push(std::iter::once((byte.into(), byte.into())))?;
                    }
                }
                HirKind::Repetition(repeat)
                    if repeat.min <= 1 && repeat.max.is_none_or(|n| n == 1) =>
                {
                    row.optional |= if repeat.min == 0 { row.end } else { 0 };
                    row.repeated |= if repeat.max.is_none() { row.end } else { 0 };
                    row.push_class(&repeat.sub)?;
                }
                // Nothing follows the end of the text.
                HirKind::Look(Look::End) if parts.get(index + 1).is_some_and(needs_text) => {
                    row.push(std::iter::empty())?;
                }
                _ => row.push_class(part)?,
            }
        }
        Some(row)
    }

    fn push_class(&mut self, hir: &Hir) -> Option<()> {
        match hir.kind() {
            HirKind::Class(Class::Unicode(class)) => self.push(
                class
                    .iter()
                    .map(|range| (range.start().into(), range.end().into())),
            ),
            HirKind::Literal(literal) if literal.0.len() == 1 => {
                self.push(std::iter::once((literal.0[0].into(), literal.0[0].into())))
            }
            _ => None,
        }
    }

    /// Adds a class, given as rising ranges. `None` if the row is full.
    fn push(&mut self, ranges: impl Iterator<Item = (u32, u32)>) -> Option<()> {
        for (first, last) in ranges.take_while(|range| range.0 < 128) {
            for classes in &mut self.classes[first as usize..=last.min(127) as usize] {
                *classes |= self.end;
            }
        }
        self.end = self.end.checked_mul(2)?;
        Some(())
    }

    /// Adds what can be reached by skipping optional classes: a carry runs through each run of them.
    #[inline]
    fn with_skips(&self, next: u32) -> u32 {
        next | (((next & self.optional) + self.optional) ^ self.optional)
    }

    #[inline]
    fn matches(&self, text: &[u8]) -> bool {
        let restart = u32::from(!self.is_anchored[0]);
        let early_end = if self.is_anchored[1] { 0 } else { self.end };
        let mut next = self.with_skips(1);
        for &byte in text {
            if next == 0 || next & early_end != 0 {
                break;
            }
            let Some(classes) = self.classes.get(usize::from(byte)) else {
                return self.matches_unicode(text);
            };
            let taken = next & classes;
            next = self.with_skips(taken << 1 | taken & self.repeated | restart);
        }
        next & self.end != 0
    }

    #[cold]
    fn matches_unicode(&self, text: &[u8]) -> bool {
        let regex = self.regex.get_or_init(|| Regex::new(&self.source).ok());
        regex.as_ref().is_some_and(|regex| regex.is_match(text))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shortcuts_agree_with_the_regex_crate() {
        let parts = [
            "",
            "a",
            "a?",
            "[ab]*",
            r"\d+",
            "[^b]",
            "(a|bb|é)",
            "$",
            "b{2}",
            "(ab|b|)",
            "(?i)a",
        ];
        let letters = ["", "a", "b", "1", "é", "A"];
        let texts: Vec<String> = (0..216)
            .map(|n| [n % 6, n / 6 % 6, n / 36].map(|at| letters[at]).concat())
            .collect();
        for n in 0..4 * 11 * 11 * 2 {
            let (first, second, last) =
                (parts[n / 4 % 11], parts[n / 44 % 11], ["", "a*"][n / 484]);
            let source = [["", "^"][n % 2], first, second, last, ["", "$"][n / 2 % 2]].concat();
            let (test, regex) = (
                TextTest::regex(&source).unwrap(),
                Regex::new(&source).unwrap(),
            );
            for text in texts.iter().map(String::as_bytes) {
                assert_eq!(
                    test.matches(text),
                    regex.is_match(text),
                    "{source} on {text:?}"
                );
            }
        }
    }
}
