//! Tests on one node's text.
//!
//! Compiling a regex takes longer than compiling all the rest of a typical query, and nearly all
//! regexes in queries have one of two shapes: a list of whole words (`^(self|this)$`) or a row of
//! character classes (`^[A-Z][A-Z\d_]*$`). These are matched directly.

use std::ops::Range;
use std::sync::Arc;

use regex_automata::meta::{BuildError, Regex};
use regex_automata::util::syntax;
use regex_syntax::hir::literal::Extractor;
use regex_syntax::hir::{Hir, HirKind, Look};

use super::dialect::HostRegex;
use super::row::Row;

const MIB: usize = 1 << 20;
/// The memory for one compiled regex, which is what the `regex` crate allows.
const MAX_REGEX: usize = 10 * MIB;
const MAX_ALL_REGEXES: usize = 256 * MIB;

/// The memory that a query's regexes take so far.
#[derive(Default)]
pub(crate) struct RegexBudget {
    used: usize,
}

#[derive(Clone, Debug)]
pub(crate) enum TextTest {
    Words(Arc<Words>),
    Row(Arc<Row>),
    Regex(Arc<Regex>),
    Host(HostRegex),
}

impl TextTest {
    pub fn one_of(words: &[&str]) -> Self {
        Self::Words(Arc::new(Words::new(
            words.iter().map(|word| word.as_bytes()),
        )))
    }

    /// The error is a sentence.
    pub fn regex(source: &str, budget: &mut RegexBudget) -> Result<Self, String> {
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'|');
        if let Some(list) = source
            .strip_prefix("^(")
            .and_then(|rest| rest.strip_suffix(")$"))
            && list.bytes().all(is_plain)
        {
            return Ok(Self::one_of(&Vec::from_iter(list.split('|'))));
        }
        if let Some(row) = Row::new(source) {
            return Ok(Self::Row(Arc::new(row)));
        }
        let invalid = || format!("Invalid regex '{source}'");
        let hir = syntax::parse_with(source, &syntax_of_bytes()).map_err(|_| invalid())?;
        if let HirKind::Concat(parts) = hir.kind()
            && let Some(words) = Words::of_regex(parts)
        {
            return Ok(Self::Words(Arc::new(words)));
        }
        let regex = compile(source).map_err(|error| match error.size_limit() {
            Some(_) => format!(
                "a regex may compile to at most {} MiB; use smaller counts of repetition",
                MAX_REGEX / MIB
            ),
            None => invalid(),
        })?;
        budget.used += regex.memory_usage();
        if budget.used > MAX_ALL_REGEXES {
            return Err(format!(
                "a query's regexes may compile to at most {} MiB in all; use fewer or simpler ones",
                MAX_ALL_REGEXES / MIB
            ));
        }
        Ok(Self::Regex(Arc::new(regex)))
    }

    #[inline]
    pub fn matches(&self, text: &[u8]) -> bool {
        match self {
            Self::Words(words) => words.contains(text),
            Self::Row(row) => row.matches(text),
            Self::Regex(regex) => regex.is_match(text),
            Self::Host(regex) => regex.0(text),
        }
    }
}

fn syntax_of_bytes() -> syntax::Config {
    syntax::Config::new().utf8(false)
}

/// Like `regex::bytes::Regex::new`, whose result does not tell its size.
pub(super) fn compile(source: &str) -> Result<Regex, Box<BuildError>> {
    let config = Regex::config()
        .utf8_empty(false)
        .nfa_size_limit(Some(MAX_REGEX));
    let regex = Regex::builder()
        .configure(config)
        .syntax(syntax_of_bytes())
        .build(source);
    regex.map_err(Box::new)
}

fn is_look(hir: &Hir, look: Look) -> bool {
    matches!(hir.kind(), HirKind::Look(own) if *own == look)
}

#[derive(Debug)]
pub(crate) struct Words {
    /// All of them, end to end.
    text: Vec<u8>,
    /// Ranges of `text`, in the order of [`Words::key`].
    sorted: Vec<Range<usize>>,
    /// For each length, a bit for each first byte, both folded. It turns most texts away.
    sieve: [u64; 32],
}

impl Words {
    fn new<'a>(words: impl Iterator<Item = &'a [u8]>) -> Self {
        let (mut text, mut sieve) = (Vec::with_capacity(64), [0; 32]);
        let add = |word: &[u8]| {
            sieve[word.len() % 32] |= Self::bit(word);
            text.extend_from_slice(word);
            text.len() - word.len()..text.len()
        };
        let mut sorted: Vec<_> = words.map(add).collect();
        sorted.sort_unstable_by_key(|word| Self::key(&text[word.clone()]));
        Self {
            text,
            sorted,
            sieve,
        }
    }

    /// Most words differ before their bytes need comparing.
    #[inline]
    fn key(word: &[u8]) -> (usize, Option<&u8>, &[u8]) {
        (word.len(), word.first(), word)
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
                .binary_search_by(|word| Self::key(&self.text[word.clone()]).cmp(&Self::key(text)))
                .is_ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn regexes_share_a_budget() {
        let mut budget = RegexBudget {
            used: MAX_ALL_REGEXES - MIB,
        };
        let mut compile = || TextTest::regex("(a|bc){2000}", &mut budget);
        assert!(compile().is_ok());
        let refusal = (0..100).find_map(|_| compile().err()).unwrap();
        assert!(refusal.contains("256 MiB in all"), "{refusal}");
    }

    #[test]
    fn rows_are_read_as_the_regex_engine_reads_them() {
        let signs = br"[[[]]]^$-\\\.?*+&~adwWsSZ9_<{ #";
        let mut rng = fastrand::Rng::with_seed(1);
        let mut rows = 0;
        for _ in 0..6000 {
            let mut word = |most| {
                String::from_iter(
                    (0..rng.usize(..most)).map(|_| char::from(signs[rng.usize(..signs.len())])),
                )
            };
            let source = format!("{}[{}]{}", word(3), word(5), word(3));
            let Some(row) = Row::new(&source) else {
                continue;
            };
            let regex = compile(&source).expect(&source);
            rows += 1;
            for text in (0..40).map(|_| word(4)) {
                assert_eq!(
                    row.matches(text.as_bytes()),
                    regex.is_match(&text),
                    "{source} on {text}"
                );
            }
        }
        assert!(rows > 1000, "{rows}");
    }

    #[test]
    fn shortcuts_agree_with_the_regex_engine() {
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
                TextTest::regex(&source, &mut RegexBudget::default()).unwrap(),
                compile(&source).unwrap(),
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
