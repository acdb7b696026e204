//! All the comparisons of one grammar. They run in a process of their own, with one thread.

use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::c_library::CLibrary;
use super::shrink::shrink;
use super::sides::{CHECKS, Check, Fault, Languages, Side, Sides};
use super::{Options, texts};
use crate::cache::Cache;
use crate::conformance::generated;
use crate::grammar::Grammar;
use crate::isolated;
use crate::known::Known;
use crate::query_files::QueryFiles;
use crate::sentences::Coverage;

/// The check of the generated JSON files, whose texts are the names of those files.
pub(super) const GENERATE: &str = "wide-generate";

/// The processor time for generating a grammar twice, compiling its queries, and the like.
const PATIENCE: Duration = Duration::from_secs(3600);

/// Shrinking is slow, so only this many unlisted differences of one check are shrunk and shown.
const SHOWN: usize = 20;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Report {
    pub coverage: Coverage,
    pub query_files: usize,
    pub texts: usize,
    pub valid: usize,
    /// The texts on which stock hangs or crashes.
    pub fatal: usize,
    /// The texts on which a stream of captures of stock's has strays.
    pub strays: usize,
    /// The texts that have only listed differences, and those that have another.
    pub known: usize,
    pub differing: usize,
    pub notes: Vec<String>,
    /// What makes the run fail.
    pub failures: Vec<String>,
}

/// What one check has found so far.
struct Tally {
    known: Known,
    /// Each shrunk text once.
    found: Vec<Vec<u8>>,
    unlisted: usize,
}

struct Examination<'a> {
    sides: Sides<'a>,
    report: Report,
    /// Where texts are saved.
    folder: &'a Path,
    saved: usize,
}

/// Compares everything about one grammar, and prints the report as JSON.
pub fn examine(grammar: &Grammar, options: &Options, library: &Path, cache: &Cache) -> Result<()> {
    isolated::end_after(PATIENCE);
    let folder = &options.out.join(&grammar.name);
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    let regenerated = grammar.generated_by_stock()?.join("parser.c");
    let regenerated = grammar.compile_quickly(&regenerated)?;
    let (texts, coverage) = texts::gather(grammar, regenerated, options, cache)?;
    let published = grammar.compile_quickly(&grammar.dir.join("src/parser.c"))?;
    let languages = Languages {
        regenerated,
        published,
        emitted: grammar.compile_quickly(&grammar.generated_by_us()?.join("parser.c"))?,
        tables: grammar.tables().context("we refuse the grammar")?,
        published_on_ours: published.into(),
    };
    // Through C, the same lexer is learnt only after some texts, so both ways are compared.
    ensure!(
        treewright::raw::learn_lexer(&languages.published_on_ours),
        "its lexer cannot be learnt"
    );
    let queries = [
        QueryFiles::compile(grammar, &languages.tables, &regenerated.into())?,
        QueryFiles::compile(grammar, &languages.published_on_ours, &published.into())?,
    ];
    let mut examination = Examination {
        sides: Sides::new(&languages, &queries, CLibrary::load(library)?),
        report: Report {
            coverage,
            query_files: queries[0].names.len(),
            ..Report::default()
        },
        folder,
        saved: 0,
    };

    let mut generation = Tally::new(grammar, GENERATE);
    examination.add_files(GENERATE, &mut generation, &generated::faults(grammar)?);
    examination.add_gone(GENERATE, &generation);
    let mut tallies = CHECKS.each_ref().map(|it| Tally::new(grammar, it.name));
    let of_queries = (CHECKS.iter().zip(&mut tallies)).filter(|(check, _)| check.is_of_queries);
    for ((check, tally), files) in of_queries.zip(&queries) {
        examination.add_files(check.name, tally, &files.faults);
    }
    for text in &texts {
        examination.add_text(text, &mut tallies)?;
    }
    for (check, tally) in CHECKS.iter().zip(&mut tallies) {
        // A listed text is tried whatever the seed, so that it shows when it no longer differs.
        for text in tally.known.texts() {
            if examination.sides.compare(check, text.as_bytes())?.is_some() {
                tally.found.push(text.into());
            }
        }
        examination.add_gone(check.name, tally);
    }
    println!("{}", serde_json::to_string(&examination.report)?);
    Ok(())
}

impl Examination<'_> {
    fn add_files(&mut self, check: &str, tally: &mut Tally, files: &[(String, Option<String>)]) {
        for (name, fault) in files {
            if let Some(fault) = fault {
                tally.found.push(name.clone().into());
                if tally.known.cause(name.as_bytes()).is_none() {
                    self.report
                        .failures
                        .push(format!("{check}: {name}: {fault}"));
                }
            }
        }
    }

    fn add_gone(&mut self, check: &str, tally: &Tally) {
        let gone = tally
            .known
            .gone(&Vec::from_iter(tally.found.iter().map(Vec::as_slice)));
        (self.report.failures).extend(gone.iter().map(|line| format!("{check}: {line}")));
    }

    fn add_text(&mut self, text: &[u8], tallies: &mut [Tally]) -> Result<()> {
        self.report.texts += 1;
        let regenerated = self.sides.ask(Side::RegeneratedOnStock, text)?;
        let published = self.sides.ask(Side::PublishedOnStock, text)?;
        self.report.valid += usize::from(matches!(&*regenerated, Ok(it) if !it.has_error));
        self.report.strays += usize::from(matches!(&*regenerated, Ok(it) if it.has_strays()));
        if let Some(death) = [&*regenerated, &*published]
            .iter()
            .find_map(|it| it.as_ref().err())
        {
            self.report.fatal += 1;
            if self.report.fatal == 1 {
                let ours = self.sides.ask(Side::Tables, text)?;
                let ours = (*ours)
                    .as_ref()
                    .map_or_else(ToString::to_string, |_| "parses it".into());
                let path = self.save("fatal", text, &[])?;
                (self.report.notes).push(format!("stock {death} on {path}, and Treewright {ours}"));
            }
        }

        let mut faults = Vec::new();
        for (check, tally) in CHECKS.iter().zip(tallies) {
            faults.extend(
                self.sides
                    .compare(check, text)?
                    .map(|it| (check, tally, it)),
            );
        }
        let (differs, mut is_known) = (!faults.is_empty(), true);
        let mut shortest = text.to_vec();
        for (check, tally, fault) in faults {
            is_known &= self.add_fault(check, tally, fault, text, &mut shortest)?;
        }
        self.report.known += usize::from(differs && is_known);
        self.report.differing += usize::from(!is_known);
        Ok(())
    }

    /// Shrinks the text and says whether the result is listed. `shortest` is what another check
    /// has shrunk it to, which most often shows this fault as well.
    fn add_fault(
        &mut self,
        check: &Check,
        tally: &mut Tally,
        mut fault: Fault,
        text: &[u8],
        shortest: &mut Vec<u8>,
    ) -> Result<bool> {
        if tally.unlisted >= SHOWN {
            return Ok(false);
        }
        // A wrong tree for valid text must not turn into a listed difference in recovery.
        let must_be_valid = fault.is_valid && !check.is_of_queries;
        let mut is_faulty = |text: &[u8]| {
            let other = self.sides.compare(check, text)?;
            let other = other.filter(|it| it.is_valid || !must_be_valid);
            Ok(other.map(|other| fault = other).is_some())
        };
        if shortest == text || !is_faulty(shortest)? {
            *shortest = shrink(text, is_faulty)?;
        }
        let is_known = !must_be_valid && tally.known.cause(shortest).is_some();
        tally.unlisted += usize::from(!is_known);
        if !is_known && !tally.found.contains(shortest) {
            tally.found.push(shortest.clone());
            let [ours, stock] = &fault.trees;
            let others = [
                ("ours", ours.as_bytes()),
                ("stock", stock.as_bytes()),
                ("whole", text),
            ];
            let path = self.save(check.name, shortest, &others)?;
            let kind = if fault.is_valid { "valid" } else { "broken" };
            let shown = String::from_utf8_lossy(&shortest[..shortest.len().min(100)]);
            let line = format!(
                "{}: {kind} text {shown:?}: {} ({path})",
                check.name, fault.summary
            );
            self.report.failures.push(line);
        }
        Ok(is_known)
    }

    /// Writes a text, and other files beside it by their extensions. Gives its path.
    fn save(&mut self, name: &str, text: &[u8], others: &[(&str, &[u8])]) -> Result<String> {
        self.saved += 1;
        fs::create_dir_all(self.folder)?;
        let path = self.folder.join(format!("{}-{name}.txt", self.saved));
        fs::write(&path, text)?;
        for (extension, contents) in others {
            fs::write(path.with_extension(extension), contents)?;
        }
        Ok(path.display().to_string())
    }
}

impl Tally {
    fn new(grammar: &Grammar, check: &str) -> Self {
        Self {
            known: Known::of(&grammar.name, check),
            found: Vec::new(),
            unlisted: 0,
        }
    }
}
