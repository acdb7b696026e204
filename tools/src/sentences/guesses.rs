//! Guesses at the text of an external token, which only a scanner's code defines.

use std::collections::{BTreeSet, HashMap};

use fastrand::Rng;
use regex::Regex;

use super::derivation::Form;
use super::judge::Verdict;

/// What external tokens are in many languages, besides nothing and a new line.
const USUAL: &[&str] = &[
    "x", "ab", "X", "EOF", "1", "1.5", " ", "\t", "\n", "\n\n", "\"", "'", "\"\"\"", "\"x\"",
    "'x'", "`", ";", "/*x*/", "(*x*)", "{-x-}", "<!--x-->", "#x\n", "//x\n", "--x\n", "[[", "]]",
    "/>",
];

/// How many of the texts that the scanner took for one token are remembered.
const REMEMBERED: usize = 6;

pub(super) struct Guesses {
    /// The character and string literals in the scanner's code.
    characters: Vec<String>,
    strings: Vec<String>,
    /// By the token's name.
    scanned: HashMap<String, Vec<String>>,
}

impl Guesses {
    pub fn new(scanner: &str) -> Self {
        let literal = Regex::new(r#"'(\\.|[^\\'])'|"((?:\\.|[^\\"\n]){1,16})""#).expect("valid");
        let literals = |group: usize| {
            let found = literal
                .captures_iter(scanner)
                .filter_map(|it| it.get(group));
            Vec::from_iter(BTreeSet::from_iter(found.map(|it| unescape(it.as_str()))))
        };
        Self {
            characters: literals(1),
            strings: literals(2),
            scanned: HashMap::new(),
        }
    }

    /// A wrong guess at one token is often right for another.
    pub fn learn(&mut self, verdict: &Verdict) {
        for (name, text) in &verdict.scanned {
            let texts = self.scanned.entry(name.clone()).or_default();
            if !texts.contains(text) {
                texts.push(text.clone());
                texts.sort_by_key(String::len);
                texts.truncate(REMEMBERED);
            }
        }
    }

    /// A guess at the token with this name, which may have an alias.
    pub fn guess(&self, names: [&str; 2], gap: &'static str, random: &mut Rng) -> Form {
        let name = names[random.usize(..2)];
        let words: Vec<_> = name.split('_').filter(|word| !word.is_empty()).collect();
        let has_word = |ends: &[&str]| {
            let name = names[0].to_lowercase();
            ends.iter().any(|part| name.contains(part))
        };
        let scanned = self.scanned.get(name).filter(|_| random.bool());
        let text = match (scanned, random.u8(..16)) {
            (_, 0..7) if has_word(&["dedent", "outdent", "deindent"]) => return Form::Line(-1),
            (_, 0..7) if has_word(&["indent"]) => return Form::Line(1),
            (Some(texts), _) => random.choice(texts).cloned(),
            (_, 0 | 1) => None,
            (_, 2 | 3) => return Form::Line([0, 0, 1, -1][random.usize(..4)]),
            (_, 4) => Some(name.to_owned()),
            (_, 5 | 6) => random.choice(words).map(str::to_lowercase),
            (_, 7..10) => random.choice(USUAL).map(|&text| text.to_owned()),
            (_, 10 | 11) if !self.strings.is_empty() => random.choice(&self.strings).cloned(),
            (_, length) => {
                let first = random.choice(&self.characters).cloned().unwrap_or_default();
                let other = random.choice(&self.characters).cloned().unwrap_or_default();
                Some(match length {
                    13 => first.repeat(random.usize(2..5)),
                    14 => first + &other,
                    _ => first,
                })
            }
        };
        let text = text.unwrap_or_default().into();
        Form::Text { gap, text }
    }
}

fn unescape(literal: &str) -> String {
    let mut characters = literal.chars();
    let next = || match characters.next()? {
        '\\' => characters.next().map(|escaped| match escaped {
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            other => other,
        }),
        plain => Some(plain),
    };
    std::iter::from_fn(next).collect()
}
