//! The texts that a grammar is tried on.

use std::collections::HashSet;
use std::fs;

use anyhow::Result;
use fastrand::Rng;
use tree_sitter_language::LanguageFn;

use super::Options;
use crate::cache::{Cache, digest};
use crate::grammar::Grammar;
use crate::sentences::{self, Coverage, Sentences};
use crate::text::mutate;

/// A package's file that is longer than this is cut, since the wide set is about variety.
const LONGEST: usize = 8000;

/// How many sentences make one long text, which spans many blocks of a tree.
const JOINED: usize = 40;

/// Sentences of the grammar, the texts of its package, and mutations of both. None comes twice.
pub(super) fn gather(
    grammar: &Grammar,
    regenerated: LanguageFn,
    options: &Options,
    cache: &Cache,
) -> Result<(Vec<Vec<u8>>, Coverage)> {
    let Sentences {
        coverage,
        proven,
        others,
    } = derived(grammar, regenerated, options, cache)?;
    let random = &mut Rng::with_seed(options.seed);
    let mut written = grammar.corpus()?;
    written.extend(random.choose_multiple(grammar.samples()?, options.count / 10));
    let cut = |text: &[u8]| text[..text.len().min(LONGEST)].to_vec();
    let mut whole: Vec<_> = written.iter().map(|sample| cut(&sample.text)).collect();
    for _ in 0..options.count / 100 {
        let mut part = || random.choice(&proven).map_or("", String::as_str);
        whole.push([(); JOINED].map(|()| part()).join("\n").into());
    }
    let short = Vec::from_iter(proven.into_iter().chain(others).map(String::into_bytes));

    let mut mutations = Vec::new();
    for _ in 0..options.count / 2 {
        let source = if random.u8(..10) == 0 { &whole } else { &short };
        let mut text = random.choice(source).cloned().unwrap_or_default();
        for _ in 0..random.usize(1..=3) {
            mutate(random, &mut text);
        }
        mutations.push(text);
    }
    let mut texts = [short, whole, mutations].concat();
    let mut seen = HashSet::new();
    texts.retain(|text| seen.insert(digest(text)));
    // Valid and broken texts take turns, so that what one parse leaves behind meets all kinds.
    random.shuffle(&mut texts);
    Ok((texts, coverage))
}

fn derived(
    grammar: &Grammar,
    regenerated: LanguageFn,
    options: &Options,
    cache: &Cache,
) -> Result<Sentences> {
    let (json, scanner) = (grammar.json_by_stock()?, grammar.scanner_code()?);
    let Options { seed, count, .. } = *options;
    let inputs = (&json, &scanner, sentences::CODE, seed, count);
    let name = format!("{}-sentences", grammar.name);
    let folder = cache.folder(&name, inputs, |out| {
        let json = serde_json::from_str(&json)?;
        let sentences = sentences::derive(&json, &scanner, &regenerated.into(), seed, count)?;
        let file = serde_json::to_vec_pretty(&sentences)?;
        Ok(fs::write(out.join("sentences.json"), file)?)
    })?;
    Ok(serde_json::from_slice(&fs::read(
        folder.join("sentences.json"),
    )?)?)
}
