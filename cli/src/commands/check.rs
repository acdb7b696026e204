//! `treewright check`

use std::io::Write;

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use treewright_generator::check::{Kind, Report, check};
use treewright_report::Report as _;

use super::Verdict;
use crate::grammar_flags::GrammarFlags;
use crate::inspect::write_costs;
use crate::queries::query_findings;
use crate::render::counted;

#[derive(clap::Args)]
pub struct Check {
    #[command(flatten)]
    grammar: GrammarFlags,
    /// Also show minor findings, and those in a grammar that this one extends
    #[arg(short, long)]
    all: bool,
    /// Leave out these kinds of finding
    #[arg(long, value_name = "KIND", value_delimiter = ',')]
    #[arg(value_parser = PossibleValuesParser::new(Kind::ALL.iter().map(|kind| kind.name())))]
    allow: Vec<String>,
    /// Fail if any finding is shown, and not only for a conflict
    #[arg(long)]
    strict: bool,
    /// How many of the rules that cost most states to list
    #[arg(long, value_name = "N", default_value_t = 5)]
    top: usize,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

impl Check {
    pub fn run(&self) -> Result<Verdict> {
        let mut report = check(&self.grammar.load()?)?;
        let findings = &mut report.findings;
        if report.conflicts.0.is_empty() {
            let queries = self.grammar.directory().join("queries");
            findings.extend(query_findings(&queries, &report.tables)?);
        }
        findings.retain(|finding| !self.allow.iter().any(|kind| kind == finding.kind.name()));
        let hidden = findings
            .extract_if(.., |finding| finding.minor && !self.all)
            .count();
        report.costs.truncate(self.top);

        let mut out = anstream::stdout().lock();
        if self.json {
            writeln!(out, "{}", serde_json::to_string_pretty(&report)?)?;
        } else {
            write_report(&mut out, &report, hidden)?;
        }
        let is_clean = !self.strict || report.findings.is_empty();
        Ok(Verdict::passed_if(
            is_clean && report.conflicts.0.is_empty(),
        ))
    }
}

fn write_report(out: &mut impl Write, report: &Report, hidden: usize) -> Result<()> {
    let conflicts = Some(report.conflicts.colored()).filter(|text| !text.is_empty());
    let findings = report.findings.iter().map(|finding| finding.colored());
    for text in conflicts.into_iter().chain(findings) {
        writeln!(out, "{text}\n")?;
    }
    if !report.costs.is_empty() {
        writeln!(
            out,
            "The rules that cost most of the {}:\n",
            counted(report.states, "parse state")
        )?;
        write_costs(out, &report.costs)?;
        writeln!(out)?;
    }
    let conflicts = counted(report.conflicts.0.len(), "conflict");
    write!(
        out,
        "{conflicts}, {}",
        counted(report.findings.len(), "finding")
    )?;
    if hidden > 0 {
        write!(out, "; --all shows {}", counted(hidden, "minor one"))?;
    }
    Ok(writeln!(out)?)
}
