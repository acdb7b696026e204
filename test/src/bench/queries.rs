//! Compiling and running each grammar's own `highlights.scm`.

use std::fs;

use anyhow::{Context, Result};

use super::comparison::{Comparison, MICROSECONDS, SPEED};
use super::runtime::add_row;
use super::{Bench, best_of};
use crate::grammar::Grammar;
use crate::table::Table;
use crate::{ours, stock};

/// Makes a language anew, so that it has kept nothing from an earlier query.
type MakeLanguage = fn(&Grammar) -> Result<treewright::Language>;

const STOCK_COMPILED: MakeLanguage = |grammar| Ok(grammar.published()?.into());

pub(super) fn compile(bench: &Bench) -> Result<Table> {
    compile_with(bench, Grammar::tables)
}

pub(super) fn compile_stock_compiled(bench: &Bench) -> Result<Table> {
    compile_with(bench, STOCK_COMPILED)
}

pub(super) fn run(bench: &Bench) -> Result<Table> {
    run_with(bench, Grammar::tables)
}

pub(super) fn run_stock_compiled(bench: &Bench) -> Result<Table> {
    run_with(bench, STOCK_COMPILED)
}

fn highlights(grammar: &Grammar) -> Result<String> {
    let path = grammar.dir.join("queries/highlights.scm");
    fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))
}

fn compile_with(bench: &Bench, language: MakeLanguage) -> Result<Table> {
    let mut table = Comparison::new([MICROSECONDS]);
    for (grammar, _) in bench.languages()? {
        let (source, published) = (highlights(grammar)?, grammar.published()?.into());
        let fresh: Vec<_> = (0..super::ROUNDS)
            .map(|_| language(grammar))
            .collect::<Result<_>>()?;
        let mut fresh = fresh.iter();
        let times = best_of(|| {
            let language = fresh.next().expect("one for each round");
            [
                stock::queries::time_compiling(&published, &source),
                ours::queries::time_compiling(language, &source),
            ]
        });
        table.row(&grammar.name, [times]);
    }
    Ok(table.finish())
}

fn run_with(bench: &Bench, language: MakeLanguage) -> Result<Table> {
    let mut table = Comparison::new([SPEED]);
    for (grammar, samples) in bench.languages()? {
        let (published, language) = (grammar.published()?.into(), language(grammar)?);
        let source = highlights(grammar)?;
        let theirs = tree_sitter::Query::new(&published, &source)?;
        let mine = treewright::Query::new(&language, &source)?;
        add_row(&mut table, grammar, &samples, |text| {
            let (their_tree, my_tree) =
                (stock::parse(&published, text), ours::parse(&language, text));
            let times = best_of(|| {
                [
                    stock::queries::time_running(&theirs, &their_tree, text, 0..0),
                    ours::queries::time_running(&mine, &my_tree, text, 0..0),
                ]
            });
            let is_same = stock::queries::captures(&theirs, &their_tree, text, 0..0)
                == ours::queries::captures(&mine, &my_tree, text, 0..0);
            (times, is_same)
        });
    }
    Ok(table.finish())
}
