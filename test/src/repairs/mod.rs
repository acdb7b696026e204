//! Breaks the samples one token at a time, and measures what repair and diagnostics make of that.

mod slip;
mod wrecks;

use std::time::Duration;

use anyhow::Result;
use fastrand::Rng;
use treewright::{Parser, Tree};

pub use self::slip::{Kind, Slip, Text};
use crate::grammar::{Grammar, Sample};
use crate::table::Table;
use crate::{ours, stock};

/// The grammars that are measured unless others are named, and that the goals are set for.
pub const USUAL: [&str; 8] = [
    "json",
    "c",
    "go",
    "java",
    "javascript",
    "typescript",
    "python",
    "rust",
];

/// How to measure.
pub struct Options {
    /// How many slips of each kind are made for each grammar.
    pub count: usize,
    /// The same seed makes the same slips.
    pub seed: u64,
    /// Whether to print each wreck and each repair that fails.
    pub lists_failures: bool,
}

/// What came of one grammar's slips.
#[derive(Default)]
pub struct Figures {
    /// Stock's wrecks, and ours with repair on.
    pub wrecks: [usize; 2],
    /// For each kind of slip: how many texts the first repair mended, of how many broken ones.
    pub mended: [(usize, usize); 3],
    /// For each broken text: the time of stock's parse, of ours with repair on, and of diagnosing.
    times: Vec<[Duration; 3]>,
}

/// Prints a table, and says whether the goals were met.
pub fn run(grammars: &[Grammar], options: &Options) -> Result<bool> {
    let mut table = Table::new(&[
        "Grammar",
        "Stock's wrecks",
        "Ours",
        "Deletions mended",
        "Insertions",
        "Replacements",
        "Stock's median, µs",
        "Ours",
        "Diagnosing",
        "Our 99th percentile",
    ]);
    let mut all = Figures::default();
    for grammar in grammars {
        let mut repairer = ours::parser(&grammar.tables()?);
        repairer.set_repair(true);
        let mut stock = stock::parser(&grammar.published()?.into());
        let figures = measure(&mut repairer, &mut stock, &grammar.samples()?, options);
        table.row(&grammar.name, figures.cells());
        all.add(figures);
    }
    table.row("all", all.cells());

    let (mended, broken) = (all.mended.iter()).fold((0, 0), |a, b| (a.0 + b.0, a.1 + b.1));
    let goals = [
        (
            4 * all.wrecks[1] <= all.wrecks[0],
            "over a quarter of stock's wrecks",
        ),
        (100 * mended >= 95 * broken, "under 95% of texts mended"),
    ];
    let missed = goals.iter().filter(|(is_met, _)| !is_met);
    (table.notes).extend(missed.map(|(_, fault)| format!("**FAILED**: {fault}")));
    let passed = table.notes.is_empty();
    let share = share((mended, broken));
    (table.notes).push(format!(
        "The first repair mended {share} of {broken} texts."
    ));
    println!("## repairs\n\n{table}");
    Ok(passed)
}

/// Measures on those samples that have no error. `repairer` has repair on.
pub fn measure(
    repairer: &mut Parser,
    stock: &mut tree_sitter::Parser,
    samples: &[Sample],
    options: &Options,
) -> Figures {
    let read = |sample| Text::new(sample, repairer);
    let texts: Vec<_> = samples.iter().filter_map(read).collect();
    let mut random = Rng::with_seed(options.seed);
    let mut figures = Figures::default();
    if texts.is_empty() {
        return figures;
    }

    for _ in 0..options.count {
        let text = &texts[random.usize(..texts.len())];
        let Some(slip) = text.lose_anonymous_token(&mut random) else {
            continue;
        };
        let broken = slip.text();
        let (theirs, mine) = (
            stock::reparse(stock, &broken, None),
            ours::reparse(repairer, &broken, None),
        );
        let before = ours::outline(&text.tree);
        let lost = [stock::outline(&theirs), ours::outline(&mine)]
            .map(|after| wrecks::lost_nodes(&before, &after, slip.bytes()));
        for (wrecks, lost) in figures.wrecks.iter_mut().zip(lost) {
            *wrecks += usize::from(lost > wrecks::TOLERATED);
        }
        if options.lists_failures && lost[1] > wrecks::TOLERATED {
            let advice = advice(repairer, &broken, &mine);
            eprintln!(
                "wreck, {} lost (stock {}): {slip}{advice}",
                lost[1], lost[0]
            );
        }
    }

    for (kind, (mended, tried)) in Kind::ALL.into_iter().zip(&mut figures.mended) {
        // Many slips leave a valid text, and in some languages all do.
        for _ in 0..20 * options.count {
            let slip = texts[random.usize(..texts.len())].slip(kind, &mut random);
            let broken = slip.text();
            let tree = ours::reparse(repairer, &broken, None);
            if !tree.root_node().has_error() {
                continue;
            }
            let is_mended = first_repair_mends(repairer, &broken, &tree);
            if options.lists_failures && !is_mended {
                eprintln!("not mended: {slip}{}", advice(repairer, &broken, &tree));
            }
            figures.times.push([
                best_of_three(|| stock::timing::parse(stock, &broken)),
                best_of_three(|| ours::timing::parse(repairer, &broken)),
                crate::bench::time(|| drop(repairer.diagnose(&broken, &tree))),
            ]);
            (*mended, *tried) = (*mended + usize::from(is_mended), *tried + 1);
            if *tried == options.count {
                break;
            }
        }
    }
    figures
}

/// Whether the text parses once the first repair of its first error has been made.
fn first_repair_mends(parser: &mut Parser, text: &[u8], tree: &Tree) -> bool {
    let diagnostics = parser.diagnose(text, tree);
    let repair = diagnostics.first().and_then(|first| first.repairs.first());
    repair.is_some_and(|repair| {
        let tree = ours::reparse(parser, &repair.apply(text), None);
        !tree.root_node().has_error()
    })
}

fn advice(parser: &mut Parser, text: &[u8], tree: &Tree) -> String {
    let describe = |diagnostic: &treewright::Diagnostic| {
        let repair = diagnostic.repairs.first().map(|repair| {
            let at = repair.range().start_point;
            format!("{repair} at {}:{}", at.row + 1, at.column + 1)
        });
        let at = diagnostic.range.start_point;
        let repair = repair.as_deref().unwrap_or("no repair");
        format!(
            "\n    {}:{} {diagnostic}: {repair}",
            at.row + 1,
            at.column + 1
        )
    };
    let diagnostics = parser.diagnose(text, tree);
    diagnostics.iter().take(2).map(describe).collect()
}

fn best_of_three(run: impl FnMut() -> Duration) -> Duration {
    std::iter::repeat_with(run)
        .take(3)
        .min()
        .unwrap_or_default()
}

fn share((part, whole): (usize, usize)) -> String {
    format!("{:.1}%", 100.0 * part as f64 / whole.max(1) as f64)
}

impl Figures {
    fn add(&mut self, other: Self) {
        for (sum, wrecks) in self.wrecks.iter_mut().zip(other.wrecks) {
            *sum += wrecks;
        }
        for (sum, (mended, tried)) in self.mended.iter_mut().zip(other.mended) {
            *sum = (sum.0 + mended, sum.1 + tried);
        }
        self.times.extend(other.times);
    }

    fn cells(&self) -> Vec<String> {
        let percentile = |(column, percent): (usize, usize)| {
            let mut times: Vec<_> = self.times.iter().map(|times| times[column]).collect();
            times.sort_unstable();
            let time = times.get(times.len() * percent / 100);
            time.map_or(String::new(), |time| time.as_micros().to_string())
        };
        let wrecks = self.wrecks.iter().map(usize::to_string);
        let times = [(0, 50), (1, 50), (2, 50), (1, 99)].map(percentile);
        wrecks.chain(self.mended.map(share)).chain(times).collect()
    }
}
