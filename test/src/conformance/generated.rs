//! The JSON files that we generate, against stock's.

use std::fs;

use anyhow::Result;

use super::{Score, Tools};
use crate::grammar::Grammar;

const FILES: [&str; 2] = ["node-types.json", "grammar.json"];

pub(super) fn files(grammar: &Grammar, _: &Tools) -> Result<Vec<Score>> {
    let mut scores = FILES.map(Score::new);
    for (score, (name, fault)) in scores.iter_mut().zip(faults(grammar)?) {
        score.add(&name, fault);
    }
    Ok(scores.into())
}

/// The name of each file that stock generates, and how ours differs from it if it does.
pub(crate) fn faults(grammar: &Grammar) -> Result<Vec<(String, Option<String>)>> {
    let (ours, stock) = (grammar.generated_by_us()?, grammar.generated_by_stock()?);
    let compare = |name: &str| {
        let expected = fs::read_to_string(stock.join(name))?;
        let fault = match fs::read_to_string(ours.join(name)) {
            Ok(actual) => difference(&actual, &expected),
            Err(error) => Some(error.to_string()),
        };
        Ok((name.to_owned(), fault))
    };
    // There is no grammar.json where stock could not load grammar.js.
    let count = 1 + usize::from(stock.join(FILES[1]).exists());
    FILES.into_iter().take(count).map(compare).collect()
}

fn difference(actual: &str, expected: &str) -> Option<String> {
    let pairs = actual.lines().zip(expected.lines());
    let line = pairs.take_while(|(left, right)| left == right).count() + 1;
    (actual != expected).then(|| format!("differs from line {line}"))
}
