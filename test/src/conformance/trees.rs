//! Each sample's tree, against what stock's runtime makes with the published `parser.c`.

use anyhow::Result;

use super::{Score, Tools};
use crate::grammar::Grammar;
use crate::outline::Outline;
use crate::{ours, stock};

pub(super) fn tables(grammar: &Grammar, _: &Tools) -> Result<Vec<Score>> {
    on_our_runtime(grammar, &grammar.tables()?)
}

pub(super) fn emitted(grammar: &Grammar, _: &Tools) -> Result<Vec<Score>> {
    on_our_runtime(grammar, &grammar.emitted()?.into())
}

pub(super) fn stock_compiled(grammar: &Grammar, _: &Tools) -> Result<Vec<Score>> {
    on_our_runtime(grammar, &grammar.published()?.into())
}

pub(super) fn emitted_on_stock(grammar: &Grammar, _: &Tools) -> Result<Vec<Score>> {
    let mut parser = stock::parser(&grammar.emitted()?.into());
    score(grammar, |text, expected| {
        stock::outline(&stock::reparse(&mut parser, text, None)).difference(expected)
    })
}

fn on_our_runtime(grammar: &Grammar, language: &treewright::Language) -> Result<Vec<Score>> {
    let mut parser = ours::parser(language);
    score(grammar, |text, expected| {
        ours::outline(&ours::reparse(&mut parser, text, None)).difference(expected)
    })
}

fn score(
    grammar: &Grammar,
    mut difference: impl FnMut(&[u8], &Outline<'_>) -> Option<String>,
) -> Result<Vec<Score>> {
    let mut parser = stock::parser(&grammar.published()?.into());
    let mut clean = Score::new("Samples without errors");
    let mut broken = Score::new("Samples with errors");
    for sample in grammar.samples()? {
        let tree = stock::reparse(&mut parser, &sample.text, None);
        let score = if tree.root_node().has_error() {
            &mut broken
        } else {
            &mut clean
        };
        score.add(
            &sample.name,
            difference(&sample.text, &stock::outline(&tree)),
        );
    }
    Ok(vec![clean, broken])
}
