//! Texts that are derived from a grammar, for grammars whose packages have none.

mod derivation;
mod deriver;
mod guesses;
mod judge;
mod patterns;
mod rules;
mod search;
mod variation;

use std::time::Duration;

use anyhow::Result;
use fastrand::Rng;
use serde::{Deserialize, Serialize};

use self::derivation::Derivation;
use self::deriver::Deriver;
use self::guesses::Guesses;
use self::rules::Rules;
use self::search::Search;
use crate::isolated::Isolated;

/// The code that decides the sentences. It is part of their key in the cache.
pub(crate) const CODE: [&str; 9] = [
    include_str!("derivation.rs"),
    include_str!("deriver.rs"),
    include_str!("guesses.rs"),
    include_str!("judge.rs"),
    include_str!("mod.rs"),
    include_str!("patterns.rs"),
    include_str!("rules.rs"),
    include_str!("search.rs"),
    include_str!("variation.rs"),
];

#[derive(Serialize, Deserialize)]
pub(crate) struct Sentences {
    pub coverage: Coverage,
    /// Those that stock's parser reads as they were derived.
    pub proven: Vec<String>,
    /// One for each other production, and then the random ones, valid or not.
    pub others: Vec<String>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Coverage {
    /// With choices and options multiplied out, and each repetition as a rule.
    pub productions: usize,
    /// Those that some sentence was derived by.
    pub derived: usize,
    /// Those that a proven sentence was derived by.
    pub proven: usize,
}

/// Derives a sentence for each production, and `count` more at random. `language` is stock's parser
/// for the grammar, and `scanner` is the code of its scanner.
pub(crate) fn derive(
    grammar: &serde_json::Value,
    scanner: &str,
    language: &tree_sitter::Language,
    seed: u64,
    count: usize,
) -> Result<Sentences> {
    let rules = Rules::read(grammar)?;
    let deriver = Deriver::new(&rules, Guesses::new(scanner), Rng::with_seed(seed));
    let judge = Isolated::new(Duration::from_millis(50), judge::judge(language));
    let mut search = Search::run(deriver, judge)?;

    let text = |derivation: &Derivation| derivation.sentence().text;
    let mut others: Vec<_> = search.attempts.iter().flatten().map(text).collect();
    let proven = search.is_covered.iter().filter(|&&it| it).count();
    let coverage = Coverage {
        productions: rules.productions.len(),
        derived: proven + others.len(),
        proven,
    };
    let deriver = &mut search.deriver;
    others.extend((0..count / 2).flat_map(|_| [text(&deriver.blend()), text(&deriver.slip())]));
    Ok(Sentences {
        coverage,
        proven: deriver.proven.iter().map(text).collect(),
        others,
    })
}
