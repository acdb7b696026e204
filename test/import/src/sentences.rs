//! Seeded sentences from a grammar's rules, some of them damaged.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use fastrand::Rng;
use regex_syntax::hir::{Class, Hir, HirKind};

#[derive(Default)]
pub struct Rules {
    pub start: String,
    pub productions: Vec<(String, Vec<String>)>,
    /// The patterns of the tokens that the tool knows the texts of.
    pub tokens: BTreeMap<String, String>,
}

struct Deriver<'a> {
    rules: &'a Rules,
    tokens: BTreeMap<&'a str, Hir>,
    /// For each symbol, the height of its lowest tree.
    heights: BTreeMap<&'a str, usize>,
    rng: Rng,
}

impl Rules {
    /// Each line of `spellings` is a token's name and a pattern for its texts, or `-` for a token
    /// to avoid. The name `skip` gives other things to put between tokens.
    pub fn sentences(&self, spellings: &str, count: usize) -> Result<Vec<String>> {
        let mut patterns = BTreeMap::from_iter(self.tokens.iter().map(|(k, v)| (&**k, &**v)));
        patterns.extend(spellings.lines().filter_map(|line| line.split_once(' ')));
        let skipped = regex_syntax::parse(patterns.remove("skip").unwrap_or("  "))?;
        let mut tokens = BTreeMap::new();
        for (name, pattern) in patterns.into_iter().filter(|&(_, pattern)| pattern != "-") {
            tokens.insert(name, regex_syntax::parse(pattern)?);
        }
        let mut deriver = Deriver {
            rules: self,
            heights: tokens.keys().map(|&name| (name, 0)).collect(),
            tokens,
            rng: Rng::with_seed(1),
        };
        deriver.measure();
        deriver
            .heights
            .get(&*self.start)
            .context("the start rule derives nothing")?;
        Ok((0..count).map(|_| deriver.sentence(&skipped)).collect())
    }
}

impl<'a> Deriver<'a> {
    fn height(&self, symbols: &[String]) -> Option<usize> {
        symbols.iter().try_fold(1, |height, symbol| {
            Some(height.max(self.heights.get(&**symbol)? + 1))
        })
    }

    fn measure(&mut self) {
        loop {
            let before = self.heights.clone();
            for (rule, symbols) in &self.rules.productions {
                if let Some(height) = self.height(symbols) {
                    let lowest = self.heights.entry(rule).or_insert(height);
                    *lowest = height.min(*lowest);
                }
            }
            if self.heights == before {
                return;
            }
        }
    }

    fn sentence(&mut self, skipped: &Hir) -> String {
        let mut words = Vec::new();
        let budget = self.rng.usize(1..80);
        self.derive(&self.rules.start, budget, &mut words);
        let damages = if self.rng.bool() {
            0
        } else {
            self.rng.usize(1..3)
        };
        for _ in 0..damages {
            self.damage(&mut words);
        }
        let is_cramped = self.rng.usize(..4) == 0;
        let mut text = String::new();
        for word in words {
            text += &word;
            match self.rng.usize(..20) {
                0 => sample(skipped, &mut self.rng, &mut text),
                1..12 if is_cramped => {}
                _ => text.push(' '),
            }
        }
        text
    }

    /// The budget is shared out among the children. Where there is none, the lowest tree is taken.
    fn derive(&mut self, symbol: &str, budget: usize, words: &mut Vec<String>) {
        if let Some(pattern) = self.tokens.get(symbol) {
            let mut word = String::new();
            sample(pattern, &mut self.rng, &mut word);
            return words.push(word);
        }
        let ways = self.rules.productions.iter().filter(|(rule, symbols)| {
            rule == symbol
                && self
                    .height(symbols)
                    .is_some_and(|h| budget > 0 || h == self.heights[symbol])
        });
        let ways = Vec::from_iter(ways);
        let symbols = &ways[self.rng.usize(..ways.len())].1;
        let mut shares = vec![0; symbols.len()];
        let rules = Vec::from_iter((0..symbols.len()).filter(|&i| self.heights[&*symbols[i]] > 0));
        for _ in usize::from(ways.len() > 1)..budget {
            if let Some(&index) = self.rng.choice(&rules) {
                shares[index] += 1;
            }
        }
        for (symbol, share) in symbols.iter().zip(shares) {
            self.derive(symbol, share, words);
        }
    }

    fn damage(&mut self, words: &mut Vec<String>) {
        let mut other = String::new();
        if let Some(pattern) = self.rng.choice(self.tokens.values()) {
            sample(pattern, &mut self.rng, &mut other);
        }
        let at = self.rng.usize(..=words.len());
        match self.rng.usize(..7) {
            _ if at == words.len() => words.push(other),
            0 => words.insert(at, other),
            1 => words[at] = other,
            2 => words[at] += &other,
            3 => _ = words.remove(at),
            4 => _ = words[at].pop(),
            5 => words[at].extend(
                self.rng
                    .choice(['@', '.', '_', '0', 'e', '\n', '\t', '=', '/']),
            ),
            _ => {
                let there = self.rng.usize(..words.len());
                words.swap(at, there);
            }
        }
    }
}

fn sample(pattern: &Hir, rng: &mut Rng, out: &mut String) {
    match pattern.kind() {
        HirKind::Literal(literal) => out.push_str(&String::from_utf8_lossy(&literal.0)),
        HirKind::Class(Class::Unicode(class)) => {
            let members = class.iter().flat_map(|range| range.start()..=range.end());
            let members = Vec::from_iter(members.filter(|&c| c != '\0').take(130));
            out.extend(rng.choice(members));
        }
        HirKind::Repetition(repetition) => {
            for _ in 0..rng.u32(repetition.min..=repetition.max.unwrap_or(repetition.min + 2)) {
                sample(&repetition.sub, rng, out);
            }
        }
        HirKind::Alternation(ways) => sample(&ways[rng.usize(..ways.len())], rng, out),
        other => other.subs().iter().for_each(|part| sample(part, rng, out)),
    }
}
