//! Pegasus, as its rules derive: the longest match, then the later token, and an Earley recogniser.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::Result;
use regex::Regex;

use crate::Original;
use crate::sentences::Rules;

pub struct Pegasus {
    rules: Rules,
    /// Skipped tokens have no name. No pattern here prefers a shorter match.
    lexer: Vec<(Regex, Option<String>)>,
}

impl Pegasus {
    pub fn new(file: &Path) -> Result<Self> {
        let text = fs::read_to_string(file)?;
        let (mut rules, mut lexer) = (Rules::default(), Vec::new());
        for token in Regex::new(r"(?m)^token (\w+) = /(.*)/( \[ skip \])?;")?.captures_iter(&text) {
            let name = token.get(3).is_none().then(|| token[1].to_owned());
            rules
                .tokens
                .extend(name.clone().map(|name| (name, token[2].to_owned())));
            lexer.push((Regex::new(&format!("^(?s:{})", &token[2]))?, name));
        }
        for rule in Regex::new(r"(?m)^rule (\w+) =([^;]*);")?.captures_iter(&text) {
            for alternative in rule[2].split('|') {
                let mut forms = vec![Vec::new()];
                for symbol in alternative.split_whitespace() {
                    let without = if symbol.ends_with('?') {
                        forms.clone()
                    } else {
                        Vec::new()
                    };
                    forms
                        .iter_mut()
                        .for_each(|form| form.push(symbol.replace('?', "")));
                    forms.extend(without);
                }
                rules
                    .productions
                    .extend(forms.into_iter().map(|form| (rule[1].to_owned(), form)));
            }
        }
        rules.start = rules.productions[0].0.clone();
        Ok(Self { rules, lexer })
    }

    fn tokens(&self, mut text: &str) -> Option<Vec<&String>> {
        let mut tokens = Vec::new();
        while !text.is_empty() {
            let matches = self
                .lexer
                .iter()
                .filter_map(|(regex, name)| Some((regex.find(text)?.end(), name)));
            let (length, name) = matches.max_by_key(|&(length, _)| length)?;
            tokens.extend(name);
            text = &text[length..];
        }
        Some(tokens)
    }

    fn derives(&self, tokens: &[&String]) -> bool {
        let productions = &self.rules.productions;
        let of_rule = |rule: &String| {
            Vec::from_iter((0..productions.len()).filter(|&p| productions[p].0 == *rule))
        };
        let next =
            |&(production, dot, _): &(usize, usize, usize)| productions[production].1.get(dot);
        let mut sets = Vec::<BTreeSet<_>>::new();
        let mut pending = Vec::from_iter(of_rule(&self.rules.start).into_iter().map(|p| (p, 0, 0)));
        for position in 0..=tokens.len() {
            sets.push(BTreeSet::new());
            let mut empty = BTreeSet::new();
            while let Some(item @ (production, dot, origin)) = pending.pop() {
                if !sets[position].insert(item) {
                    continue;
                }
                if let Some(symbol) = next(&item) {
                    pending.extend(of_rule(symbol).into_iter().map(|p| (p, 0, position)));
                    pending.extend(
                        empty
                            .contains(symbol)
                            .then_some((production, dot + 1, origin)),
                    );
                } else {
                    let rule = &productions[production].0;
                    empty.extend((origin == position).then_some(rule));
                    let waiting = sets[origin].iter().filter(|item| next(item) == Some(rule));
                    pending.extend(waiting.map(|&(p, dot, origin)| (p, dot + 1, origin)));
                }
            }
            let scanning = sets[position]
                .iter()
                .filter(|item| next(item).is_some() && next(item) == tokens.get(position).copied());
            pending.extend(scanning.map(|&(p, dot, origin)| (p, dot + 1, origin)));
        }
        let mut last = sets[tokens.len()].iter();
        last.any(|item| {
            next(item).is_none() && item.2 == 0 && productions[item.0].0 == self.rules.start
        })
    }
}

impl Original for Pegasus {
    fn rules(&self) -> &Rules {
        &self.rules
    }

    fn accepts(&self, sentences: &[String]) -> Result<Vec<bool>> {
        let is_derived =
            |sentence: &String| self.tokens(sentence).is_some_and(|t| self.derives(&t));
        Ok(sentences.iter().map(is_derived).collect())
    }
}
