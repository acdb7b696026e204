//! How our costs grow with the size of the text.

use std::hint::black_box;
use std::time::Duration;

use anyhow::{Result, ensure};
use treewright::{Language, Node, Tree};

use super::comparison::{Comparison, MICROSECONDS, Unit};
use super::keystrokes::{KEYSTROKES, keystrokes, median};
use super::{Bench, best_of, time};
use crate::grammar::Grammar;
use crate::ours;
use crate::table::Table;

/// The languages whose files can be joined into one, with what goes before, between and after them.
const JOINERS: [(&str, [&str; 3]); 2] = [
    ("json", ["[", ",\n", "]"]),
    ("javascript", ["", "\n;\n", ""]),
];

/// The size of the part that a long text repeats.
const PART_BYTES: usize = 100_000;

/// A name, a grammar, and the text for a number of steps.
type Shape = (&'static str, &'static str, fn(usize) -> String);

const SHAPES: [Shape; 4] = [
    ("nested arrays", "json", |n| "[".repeat(n) + &"]".repeat(n)),
    ("else if", "c", |n| {
        format!("void f(){{{};}}", "if(a)b();else ".repeat(n))
    }),
    ("method chain", "javascript", |n| {
        format!("a{}", ".b()".repeat(n))
    }),
    ("only comments", "c", |n| "// c\n".repeat(n)),
];

pub(super) fn keystroke(bench: &Bench) -> Result<Table> {
    let mut table = Comparison::between(["10 MB", "100 KB"], [MICROSECONDS]);
    for grammar in bench.grammars.iter().filter(|grammar| can_be_long(grammar)) {
        let language = grammar.tables()?;
        let mut parser = ours::parser(&language);
        let typing = |parts| -> Result<_> {
            let text = long_text(grammar, &language, parts)?;
            Ok((keystrokes(&text, KEYSTROKES)?, text))
        };
        let mut sides = [typing(100)?, typing(1)?];
        let costs = best_of(|| {
            sides.each_mut().map(|(keystrokes, text)| {
                let mut tree = ours::reparse(&mut parser, text, None);
                median(keystrokes, |keystroke| {
                    ours::timing::keystroke(&mut parser, &mut tree, text, keystroke)
                })
            })
        });
        table.row(&grammar.name, [costs]);
    }
    Ok(table.finish())
}

pub(super) fn can_be_long(grammar: &Grammar) -> bool {
    JOINERS.iter().any(|(name, _)| *name == grammar.name)
}

/// A valid text that repeats the same 100 KB of samples, so that only its length varies.
pub(super) fn long_text(grammar: &Grammar, language: &Language, parts: usize) -> Result<Vec<u8>> {
    let joiner = JOINERS.iter().find(|(name, _)| *name == grammar.name);
    let [before, between, after] = joiner.map_or([""; 3], |joiner| joiner.1).map(str::as_bytes);
    let is_valid = |text: &[u8]| !ours::parse(language, text).root_node().has_error();
    let mut files = Vec::new();
    let mut size = 0;
    for sample in grammar.samples()? {
        let twice = [before, &sample.text, between, &sample.text, after].concat();
        if size + sample.text.len() <= PART_BYTES && is_valid(&twice) {
            size += sample.text.len();
            files.push(sample.text);
        }
    }
    ensure!(
        size > PART_BYTES * 9 / 10,
        "{} has too few samples",
        grammar.name
    );
    Ok([
        before,
        &vec![files.join(between); parts].join(between),
        after,
    ]
    .concat())
}

pub(super) fn navigation(bench: &Bench) -> Result<Table> {
    let unit = |name| Unit::new(name, |seconds| seconds * 1e9);
    let units = [unit("ns per parent"), unit("ns per next_sibling")];
    let mut table = Comparison::between(["200,000 steps", "20,000"], units);
    for (name, grammar, text) in SHAPES {
        let Some(grammar) = bench.grammars.iter().find(|other| other.name == grammar) else {
            continue;
        };
        let language = grammar.tables()?;
        let trees = [200_000, 20_000].map(|steps| ours::parse(&language, text(steps)));
        let cost = |step: for<'tree> fn(&Node<'tree>) -> Option<Node<'tree>>| {
            let times = best_of(|| trees.each_ref().map(|tree| time_steps(tree, step)));
            [0, 1].map(|i| times[i] / trees[i].root_node().descendant_count() as f64)
        };
        table.row(
            name,
            [cost(|node| node.parent()), cost(|node| node.next_sibling())],
        );
    }
    Ok(table.finish())
}

/// Takes one step from every node.
fn time_steps<'tree>(tree: &'tree Tree, step: fn(&Node<'tree>) -> Option<Node<'tree>>) -> Duration {
    let mut nodes = Vec::new();
    ours::each_node(tree.walk(), |cursor| nodes.push(cursor.node()));
    time(|| {
        for node in &nodes {
            black_box(step(node));
        }
    })
}
