//! Texts that are derived from a grammar: one for each production, and random ones.

mod derivation;
mod deriver;
mod guesses;
mod judge;
mod patterns;
mod rules;
mod search;
mod variation;

use fastrand::Rng;
use serde::{Deserialize, Serialize};

use self::derivation::Derivation;
use self::deriver::Deriver;
use self::guesses::Guesses;
pub use self::judge::{Verdict, judge};
use self::rules::Rules;
use self::search::Search;

/// What was derived.
#[derive(Serialize, Deserialize)]
pub struct Sentences {
    /// How much of the grammar they come from.
    pub coverage: Coverage,
    /// Those that the parser reads as they were derived.
    pub proven: Vec<String>,
    /// One for each other production, and then the random ones, valid or not.
    pub others: Vec<String>,
}

/// Numbers of productions.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Coverage {
    /// With choices and options multiplied out, and each repetition as a rule.
    pub productions: usize,
    /// Those that some sentence was derived by.
    pub derived: usize,
    /// Those that a proven sentence was derived by.
    pub proven: usize,
}

/// Derives a sentence for each production of a `grammar.json`, and `count` more at random. `scanner` is
/// the code of its scanner, whose literals are guesses at the external tokens. `judge` says what a
/// parser for the grammar makes of a text, as [`judge()`] does, or nothing if that ends the parser.
pub fn derive(
    grammar_json: &str,
    scanner: &str,
    mut judge: impl FnMut(&str) -> Option<Verdict>,
    seed: u64,
    count: usize,
) -> serde_json::Result<Sentences> {
    let rules = Rules::read(grammar_json)?;
    let deriver = Deriver::new(&rules, Guesses::new(scanner), Rng::with_seed(seed));
    let mut search = Search::run(deriver, &mut judge);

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
