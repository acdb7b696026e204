//! Seeded random edits: each reparse must equal a fresh parse, and its changed ranges must cover
//! what changed and be about as tight as stock's. A third of them are made with repair on.

mod episode;
mod findings;

use anyhow::Result;
use fastrand::Rng;
use rayon::prelude::*;
use tree_sitter_language::LanguageFn;

use self::episode::Episode;
pub use self::findings::Findings;
use crate::api;
use crate::grammar::{Grammar, Sample};
use crate::table::Table;

/// What came of editing.
#[derive(Default)]
pub struct Report {
    /// How many edits were made.
    pub edits: usize,
    /// What went wrong.
    pub findings: Findings,
    /// How our changed ranges compare with stock's.
    pub tightness: Tightness,
}

/// Counts reparses where stock's trees were the same as ours, before and after.
#[derive(Debug, Default)]
pub struct Tightness {
    reparses: usize,
    /// Those where we reported over twice as many bytes as stock, and over a line more.
    loose: usize,
    our_bytes: usize,
    stock_bytes: usize,
}

/// Checks reparsing with `edits` edits of each grammar, and the API on its corpus and on `files` of
/// its samples. Prints a table for each, and says whether all was well.
pub fn run(grammars: &[Grammar], edits: usize, files: usize, seed: u64) -> Result<bool> {
    let check = |grammar: &Grammar| -> Result<_> {
        let (mut corpus, mut samples) = (grammar.corpus()?, grammar.samples()?);
        let published = grammar.published()?;
        let report = reparse(
            &grammar.tables()?,
            published,
            &[&corpus, &samples],
            edits,
            seed,
        );
        Rng::with_seed(seed).shuffle(&mut samples);
        corpus.extend(samples.into_iter().take(files));
        let answers = api::compare(published, &corpus, seed);
        eprintln!("checked {}", grammar.name);
        Ok((report, answers))
    };
    let reports: Vec<_> = grammars.par_iter().map(check).collect::<Result<_>>()?;

    let mut reparses = Table::new(&[
        "Grammar",
        "Edits",
        "Faults",
        "Changed bytes, ours over stock's",
        "Loose",
    ]);
    let mut methods = Table::new(&["Grammar", "Nodes", "Differences", "Documented differences"]);
    let mut passed = true;
    for (Grammar { name, .. }, (report, answers)) in grammars.iter().zip(reports) {
        let Report {
            edits,
            findings,
            tightness,
        } = report;
        let ratio = tightness.our_bytes as f64 / tightness.stock_bytes.max(1) as f64;
        let loose = format!("{} of {}", tightness.loose, tightness.reparses);
        reparses.row(
            name,
            [
                edits.to_string(),
                findings.count().to_string(),
                format!("{ratio:.2}"),
                loose,
            ],
        );
        let excused = answers.excused.values().sum();
        methods.row(
            name,
            [answers.nodes, answers.findings.count(), excused].map(|n| n.to_string()),
        );

        let note = |line| format!("**FAILED** {name}: {line}");
        reparses.notes.extend(findings.lines().map(note));
        methods.notes.extend(answers.findings.lines().map(note));
        if !tightness.is_enough() {
            reparses
                .notes
                .push(note("changed ranges are too loose".into()));
        }
        passed &= findings.count() + answers.findings.count() == 0 && tightness.is_enough();
    }
    println!("## reparse\n\n{reparses}\n## api\n\n{methods}");
    Ok(passed)
}

/// Makes at least `edits` edits, by turns with our tables and the compiled grammar. Each group of
/// texts is drawn from equally often.
pub fn reparse(
    tables: &treewright::Language,
    compiled: LanguageFn,
    groups: &[&[Sample]],
    edits: usize,
    seed: u64,
) -> Report {
    let languages = [
        ("our tables", tables.clone()),
        ("stock-compiled", compiled.into()),
    ];
    let stock_language = compiled.into();
    let groups: Vec<_> = groups.iter().filter(|group| !group.is_empty()).collect();
    let mut random = Rng::with_seed(seed);
    let mut report = Report::default();
    for language in languages.iter().cycle() {
        let sample = random
            .choice(&groups)
            .and_then(|group| random.choice(**group));
        match sample {
            Some(sample) if report.edits < edits => {
                Episode::new(
                    random.fork(),
                    sample,
                    language,
                    &stock_language,
                    &mut report,
                )
                .run();
            }
            _ => break,
        }
    }
    report
}

impl Tightness {
    fn add(&mut self, [ours, stock]: [usize; 2]) {
        self.reparses += 1;
        self.loose += usize::from(ours > 2 * stock + 80);
        self.our_bytes += ours;
        self.stock_bytes += stock;
    }

    /// At most a quarter more bytes than stock in all, and at most one reparse in 50 loose.
    pub fn is_enough(&self) -> bool {
        self.our_bytes * 4 <= self.stock_bytes * 5 && self.loose * 50 <= self.reparses
    }
}
