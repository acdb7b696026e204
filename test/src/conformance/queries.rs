//! Each of a grammar's queries on each of its samples, whole and under ranges, against stock.

use anyhow::Result;

use super::{Score, Tools};
use crate::grammar::Grammar;
use crate::query_files::QueryFiles;
use crate::{ours, stock};

pub(super) fn tables(grammar: &Grammar, _: &Tools) -> Result<Vec<Score>> {
    score(grammar, &grammar.tables()?)
}

pub(super) fn stock_compiled(grammar: &Grammar, _: &Tools) -> Result<Vec<Score>> {
    score(grammar, &grammar.published()?.into())
}

fn score(grammar: &Grammar, language: &treewright::Language) -> Result<Vec<Score>> {
    let mut texts = grammar.samples()?;
    if texts.is_empty() {
        texts = grammar.corpus()?;
    }
    if texts.is_empty() {
        return Ok(Vec::new());
    }
    let published = grammar.published()?.into();
    let [mut compiled, mut matches, mut captures] =
        ["Query files", "Same matches", "Same captures"].map(Score::new);
    let files = QueryFiles::compile(grammar, language, &published)?;
    for (name, fault) in &files.faults {
        compiled.add(name, fault.clone());
    }

    for sample in texts {
        let text = &sample.text;
        let (tree, expected) = (ours::parse(language, text), stock::parse(&published, text));
        for (index, name) in files.names.iter().enumerate() {
            let case = format!("{name} on {}", sample.name);
            let found = ours::queries::survey(&files.ours[index], &tree, text);
            let wanted = stock::queries::survey(&files.stock[index], &expected, text);
            matches.add(
                &format!("matches of {case}"),
                found.difference_in_matches(&wanted),
            );
            captures.add(
                &format!("captures of {case}"),
                found.difference_in_captures(&wanted),
            );
        }
    }
    Ok(vec![compiled, matches, captures])
}
