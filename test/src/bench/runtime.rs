//! Figures that take every sample through both runtimes.

use std::time::Duration;

use anyhow::Result;

use super::comparison::{Comparison, SPEED};
use super::{Bench, best_of};
use crate::grammar::{Grammar, Sample};
use crate::table::Table;
use crate::{ours, stock};

pub(super) fn emitted_on_stock(bench: &Bench) -> Result<Table> {
    let mut table = Comparison::between(["Stock's parser.c", "Ours"], [SPEED]);
    for (grammar, samples) in bench.languages()? {
        let mut parsers = [grammar.published()?, grammar.emitted()?]
            .map(|language| stock::parser(&language.into()));
        add_row(&mut table, grammar, &samples, |text| {
            let trees = parsers
                .each_mut()
                .map(|parser| stock::reparse(parser, text, None));
            let is_same = stock::outline(&trees[0]) == stock::outline(&trees[1]);
            drop(trees);
            let round = || -> [Duration; 2] {
                parsers
                    .each_mut()
                    .map(|parser| stock::timing::parse(parser, text))
            };
            (best_of(round), is_same)
        });
    }
    Ok(table.finish())
}

pub(super) fn walk(bench: &Bench) -> Result<Table> {
    let mut table = Comparison::new([SPEED]);
    for (grammar, samples) in bench.languages()? {
        let (published, tables) = (grammar.published()?.into(), grammar.tables()?);
        add_row(&mut table, grammar, &samples, |text| {
            let (theirs, mine) = (stock::parse(&published, text), ours::parse(&tables, text));
            let times = best_of(|| [stock::timing::walk(&theirs), ours::timing::walk(&mine)]);
            (times, stock::outline(&theirs) == ours::outline(&mine))
        });
    }
    Ok(table.finish())
}

/// Adds a language's total times. `measure` gives a text's times, and whether both sides agree.
pub(super) fn add_row(
    table: &mut Comparison<1>,
    grammar: &Grammar,
    samples: &[Sample],
    mut measure: impl FnMut(&[u8]) -> ([f64; 2], bool),
) {
    let mut totals = [0.0; 2];
    let mut differing = Vec::new();
    for sample in samples {
        let (times, is_same) = measure(&sample.text);
        totals = [totals[0] + times[0], totals[1] + times[1]];
        if !is_same {
            differing.push(sample.name.as_str());
        }
    }
    let bytes: usize = samples.iter().map(|sample| sample.text.len()).sum();
    table.row(
        &grammar.name,
        [totals.map(|seconds| seconds / bytes as f64)],
    );
    if !differing.is_empty() {
        table.note(format!(
            "{} differs on {}",
            grammar.name,
            differing.join(", ")
        ));
    }
}
