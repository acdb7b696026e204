//! The JSON files that we generate, against stock's.

use std::fs;

use anyhow::Result;

use super::{Score, Tools};
use crate::grammar::Grammar;

pub(super) fn files(grammar: &Grammar, _: &Tools) -> Result<Vec<Score>> {
    let (ours, stock) = (grammar.generated_by_us()?, grammar.generated_by_stock()?);
    let compare = |name| {
        let mut score = Score::new(name, 100);
        // There is no grammar.json where stock could not load grammar.js.
        if name == "node-types.json" || stock.join(name).exists() {
            let expected = fs::read_to_string(stock.join(name))?;
            let fault = match fs::read_to_string(ours.join(name)) {
                Ok(actual) => difference(&actual, &expected),
                Err(error) => Some(error.to_string()),
            };
            score.add(name, fault);
        }
        Ok(score)
    };
    ["node-types.json", "grammar.json"]
        .into_iter()
        .map(compare)
        .collect()
}

fn difference(actual: &str, expected: &str) -> Option<String> {
    let pairs = actual.lines().zip(expected.lines());
    let line = pairs.take_while(|(left, right)| left == right).count() + 1;
    (actual != expected).then(|| format!("differs from line {line}"))
}
