//! Texts that are derived from a grammar, for grammars whose packages have none. Stock's parser judges
//! them, so that ours does not decide what is tested.

mod judge;

use std::time::Duration;

use anyhow::Result;
pub(crate) use treewright_tools::sentences::{Coverage, Sentences};

use crate::isolated::Isolated;

/// The code that decides the sentences. It is part of their key in the cache.
pub(crate) const CODE: [&str; 10] = [
    include_str!("judge.rs"),
    include_str!("mod.rs"),
    include_str!("../../../tools/src/sentences/derivation.rs"),
    include_str!("../../../tools/src/sentences/deriver.rs"),
    include_str!("../../../tools/src/sentences/guesses.rs"),
    include_str!("../../../tools/src/sentences/mod.rs"),
    include_str!("../../../tools/src/sentences/patterns.rs"),
    include_str!("../../../tools/src/sentences/rules.rs"),
    include_str!("../../../tools/src/sentences/search.rs"),
    include_str!("../../../tools/src/sentences/variation.rs"),
];

/// Derives a sentence for each production, and `count` more at random. `language` is stock's parser
/// for the grammar, and `scanner` is the code of its scanner.
pub(crate) fn derive(
    grammar: &serde_json::Value,
    scanner: &str,
    language: &tree_sitter::Language,
    seed: u64,
    count: usize,
) -> Result<Sentences> {
    let mut stock = Isolated::new(Duration::from_millis(50), judge::judge(language));
    let mut trouble = None;
    let judge = |text: &str| {
        let outcome = stock.call(text.as_bytes());
        outcome.map_err(|error| trouble = Some(error)).ok()?.ok()
    };
    let json = grammar.to_string();
    let sentences = treewright_tools::sentences::derive(&json, scanner, judge, seed, count)?;
    trouble.map_or(Ok(sentences), Err)
}
