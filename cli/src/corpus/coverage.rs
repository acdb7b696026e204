//! `test --coverage`

use std::io::{self, Write};

use anyhow::{Context, Result};
use treewright::{Parser, Tree};
use treewright_generator::coverage::{Coverage, Report, TreeNode};
use treewright_loader::Grammar;
use treewright_report::printable;
use treewright_tools::walk::{Step, Walk};

use super::source::{grammar_of, source_of};
use super::{File, Filter};
use crate::languages::{LanguageFlags, Languages};

/// A report for the first grammar, and for each other that a test names.
pub fn measure(
    files: &[File],
    filter: &Filter,
    languages: &Languages,
    flags: &LanguageFlags,
) -> Result<Vec<Report>> {
    let mut groups: Vec<(&Grammar, Option<&str>, Vec<&str>)> =
        vec![(grammar_of(languages, None)?, None, Vec::new())];
    let tests = files.iter().flat_map(File::tests);
    for test in tests.filter(|test| test.is_run() && filter.admits(test)) {
        for name in test.languages() {
            let grammar = grammar_of(languages, name)?;
            match groups
                .iter_mut()
                .find(|group| std::ptr::eq(group.0, grammar))
            {
                Some((.., texts)) => texts.push(test.input()),
                None => groups.push((grammar, name, vec![test.input()])),
            }
        }
    }
    let report = |(grammar, name, texts): (&Grammar, Option<&str>, Vec<&str>)| {
        let source = source_of(grammar, languages, flags)?;
        let (mut coverage, tables) = Coverage::new(&source)?;
        let language = languages.for_test(name)?.with_tables(tables);
        let mut parser = Parser::new();
        parser.set_language(&language.context("the parser was made from another grammar")?)?;
        for tree in texts.iter().filter_map(|text| parser.parse(text, None)) {
            coverage.add(&sound_nodes(&tree))?;
        }
        Ok(coverage.report()?)
    };
    groups.into_iter().map(report).collect()
}

/// The subtrees that have no error and are in no ERROR node, one after the other.
fn sound_nodes(tree: &Tree) -> Vec<TreeNode> {
    let (mut nodes, mut open_errors, mut open_broken) = (Vec::new(), 0, 0);
    for step in Walk::new(tree) {
        match step {
            Step::Enter(visit) if visit.node.is_error() => open_errors += 1,
            Step::Leave(visit) if visit.node.is_error() => open_errors -= 1,
            Step::Enter(visit) if visit.node.has_error() => open_broken += 1,
            Step::Leave(visit) if visit.node.has_error() => open_broken -= 1,
            Step::Enter(visit) if open_errors == 0 => nodes.push(TreeNode {
                symbol: visit.node.grammar_id(),
                depth: visit.depth - open_broken,
                is_extra: visit.node.is_extra(),
            }),
            _ => {}
        }
    }
    nodes
}

pub fn print(out: &mut dyn Write, report: &Report, with_gaps: bool) -> io::Result<()> {
    if with_gaps && !report.gaps.is_empty() {
        writeln!(out, "No test reaches:")?;
        for gap in &report.gaps {
            writeln!(out, "  {}", printable(&gap.to_string()))?;
        }
        writeln!(out)?;
    }
    let Report {
        grammar,
        rules,
        alternatives,
        ..
    } = report;
    writeln!(
        out,
        "Coverage of {grammar}: {rules} rules; {alternatives} alternatives\n"
    )
}
