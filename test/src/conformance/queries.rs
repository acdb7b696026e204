//! Each of a grammar's queries on each of its samples without errors, against stock.

use std::fmt::Debug;
use std::fs;

use anyhow::Result;

use super::{Score, Tools};
use crate::grammar::Grammar;
use crate::{ours, stock};

pub(super) fn tables(grammar: &Grammar, _: &Tools) -> Result<Vec<Score>> {
    score(grammar, &grammar.tables()?)
}

pub(super) fn stock_compiled(grammar: &Grammar, _: &Tools) -> Result<Vec<Score>> {
    score(grammar, &grammar.published()?.into())
}

fn score(grammar: &Grammar, language: &treewright::Language) -> Result<Vec<Score>> {
    let published = grammar.published()?.into();
    let [mut compiled, mut matches, mut captures] =
        ["Query files", "Same matches", "Same captures"].map(|column| Score::new(column, 100));

    let mut queries = Vec::new();
    let folder = glob::Pattern::escape(&grammar.dir.join("queries").to_string_lossy());
    for path in glob::glob(&format!("{folder}/*.scm"))? {
        let path = path?;
        let name = path.file_name().unwrap_or_default().display().to_string();
        let source = fs::read_to_string(&path)?;
        // A file can be meant for a sister grammar, as TSX's are, and then both must refuse it.
        let fault = match (
            tree_sitter::Query::new(&published, &source),
            treewright::Query::new(language, &source),
        ) {
            (Ok(theirs), Ok(mine)) => {
                queries.push((name.clone(), theirs, mine));
                None
            }
            (Err(theirs), Err(mine)) if theirs.offset == mine.offset => None,
            (theirs, mine) => Some(format!("{:?} for {:?}", mine.err(), theirs.err())),
        };
        compiled.add(&name, fault);
    }

    let mut texts = grammar.samples()?;
    if texts.is_empty() {
        texts = grammar.corpus()?;
    }
    for sample in texts {
        let (text, expected) = (&sample.text, stock::parse(&published, &sample.text));
        if expected.root_node().has_error() {
            continue;
        }
        let tree = ours::parse(language, text);
        for (name, theirs, mine) in &queries {
            let case = format!("{name} on {}", sample.name);
            let wanted = stock::queries::matches(theirs, &expected, text, 0..0);
            matches.add(
                &case,
                difference(&ours::queries::matches(mine, &tree, text, 0..0), &wanted),
            );
            let wanted = stock::queries::captures(theirs, &expected, text, 0..0);
            captures.add(
                &case,
                difference(&ours::queries::captures(mine, &tree, text, 0..0), &wanted),
            );
        }
    }
    Ok(vec![compiled, matches, captures])
}

fn difference<T: PartialEq + Debug>(found: &[T], wanted: &[T]) -> Option<String> {
    let index = (0..found.len().max(wanted.len())).find(|&at| found.get(at) != wanted.get(at))?;
    Some(format!(
        "result {index} is {:?}, not {:?}",
        found.get(index),
        wanted.get(index)
    ))
}
