//! `treewright parse`

use std::io::{self, Write};
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use treewright::{Parser, Tree};
use treewright_tools::formats::{self, CstStyle, Palette, Printer};
use treewright_tools::profile::Profile;
use treewright_tools::source::{Encoding, Source, Watcher};

use super::Verdict;
use crate::console::{self, GraphLogFlags, ParseLog};
use crate::diagnostics::{self, Cause, Quota};
use crate::edit_flag::EditFlag;
use crate::inputs::{Input, InputFlags, Origin};
use crate::languages::{LanguageFlags, Languages};
use crate::ordered::{self, Threads};
use crate::progress::Progress;
use crate::summary::{self, Summary};
use crate::unhandled::Unhandled;

/// How far a parse gets between two reports to the progress bar.
const PROGRESS_STEP_BYTES: usize = 256 * 1024;

#[derive(clap::Args)]
pub struct Parse {
    #[command(flatten)]
    inputs: InputFlags,
    /// Print every node, with the text of the leaves
    #[arg(short, long)]
    cst: bool,
    /// Print the trees as XML
    #[arg(short, long)]
    xml: bool,
    /// Print the trees as graphs for Graphviz
    #[arg(long, conflicts_with_all = ["cst", "xml", "json_summary", "json_tree"])]
    dot: bool,
    /// Print the trees as JSON, a line for each file
    #[arg(long, conflicts_with_all = ["cst", "xml", "json_summary"])]
    json_tree: bool,
    /// Parse a fragment: each input is one RULE, not a whole file
    #[arg(long, value_name = "RULE")]
    start: Option<String>,
    /// Build each broken file's tree from its likeliest repairs, not by Tree-sitter's recovery
    #[arg(long)]
    repair: bool,
    /// Explain up to N syntax errors of every file [default: 20 in all, of at most 10 files]
    #[arg(long, value_name = "N")]
    max_errors: Option<usize>,
    /// Leave out the nodes' ranges
    #[arg(long)]
    no_ranges: bool,
    /// Do not print the S-expressions
    #[arg(short, long)]
    quiet: bool,
    /// Print a summary line for every file, not only for those with errors
    #[arg(short, long)]
    time: bool,
    /// Print totals at the end, and group the failures by cause
    #[arg(short, long, conflicts_with = "json_summary")]
    stat: bool,
    /// Name the rules at which forks and recovery from errors cost most
    #[arg(long)]
    profile: bool,
    /// Print the results as JSON instead of the S-expressions
    #[arg(short, long, alias = "json")]
    json_summary: bool,
    /// Make each edit, "POSITION DELETED_BYTES TEXT", and reparse; POSITION is an offset, ROW,COLUMN or $
    #[arg(long, num_args = 1.., value_name = "EDIT")]
    edits: Vec<EditFlag>,
    /// Give up on a file after this long
    #[arg(long, value_name = "MICROSECONDS")]
    timeout: Option<u64>,
    /// The files' encoding [default: what a byte order mark says, or else utf8]
    #[arg(long, value_parser = crate::inputs::encoding_names())]
    encoding: Option<Encoding>,
    /// Log the parser's steps to standard error
    #[arg(short, long, value_name = "STYLE", num_args = 0..=1, default_missing_value = "normal", default_value = "quiet")]
    debug: ParseLog,
    #[command(flatten)]
    graph_log: GraphLogFlags,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    language: LanguageFlags,
}

impl Parse {
    pub fn run(&self) -> Result<Verdict> {
        self.graph_log.refuse()?;
        let languages = Languages::starting_at(&self.language, self.start.as_deref())?;
        let inputs = self.inputs.resolve(&languages, languages.directory())?;
        let run = Run {
            flags: self,
            palette: console::stdout_has_color()
                .then(|| Palette::new(|key| languages.parse_theme_color(key))),
            languages,
            quota: Quota::new(self.max_errors, inputs.len(), self.json_summary, self.stat),
            progress: Progress::new("Parsing", || inputs.iter().map(Input::size).sum()),
            name_width: inputs
                .iter()
                .map(|input| input.name.chars().count())
                .max()
                .unwrap_or(0),
        };
        let threads = if self.debug == ParseLog::Quiet && inputs.len() > 1 {
            self.threads.count()
        } else {
            1
        };

        let out = &mut run.progress.stdout();
        if self.xml {
            out.write_all(formats::XML_HEADER.as_bytes())?;
        }
        let results = ordered::run(
            &inputs.iter().enumerate().collect::<Vec<_>>(),
            threads,
            out,
            || {
                let mut parser = self.debug.parser();
                parser.set_repair(self.repair);
                parser
            },
            |parser, &job, out| run.report(parser, job, out),
        );
        let summaries = results.and_then(|results| {
            let summaries: Vec<Summary> = results.into_iter().flatten().collect();
            let mut out = Printer::new(out);
            if self.profile {
                run.print_note(&mut out, &format!("\n{}", summary::profile(&summaries)))?;
            }
            if self.stat {
                run.print_note(&mut out, &format!("\n{}\n", summary::totals(&summaries)))?;
            }
            out.flush()?;
            Ok(summaries)
        });
        // The document is closed even after an error.
        if self.xml {
            out.write_all(formats::XML_FOOTER.as_bytes())?;
        }
        let summaries = summaries?;
        if self.json_summary {
            out.write_all((summary::json(&summaries, inputs.len())? + "\n").as_bytes())?;
        }
        // They come last, so that on a terminal no tree scrolls them away.
        out.flush()?;
        let explanations = summaries.iter().filter_map(|it| it.explanation.as_ref());
        for report in run.quota.reports(explanations) {
            run.progress
                .suspend(|| console::notice(format_args!("{report}\n")));
        }
        let causes = diagnostics::causes(summaries.iter().filter_map(|it| it.cause.as_ref()));
        if let Some(causes) = causes.filter(|_| self.stat) {
            run.progress.suspend(|| console::notice(causes));
        }
        let successes = summaries
            .iter()
            .filter(|summary| summary.is_successful())
            .count();
        Ok(Verdict::passed_if(successes == inputs.len()))
    }

    /// Whether standard output is in a format that has no place for other text.
    fn prints_only_data(&self) -> bool {
        self.json_summary || self.json_tree || self.dot
    }
}

/// What the threads share.
struct Run<'a> {
    flags: &'a Parse,
    languages: Languages,
    quota: Quota,
    palette: Option<Palette>,
    progress: Progress,
    name_width: usize,
}

impl Run<'_> {
    fn report(
        &self,
        parser: &mut Parser,
        job: (usize, &Input),
        out: &mut dyn Write,
    ) -> Result<Option<Summary>> {
        let mut out = Printer::new(out);
        let summary = self.parse_and_print(parser, job, &mut out)?;
        if let Some(summary) = &summary {
            self.print_summary(&mut out, summary)?;
        }
        out.flush()?;
        Ok(summary)
    }

    /// Gives no summary for a file that cannot be read or has no grammar, which does not stop the others.
    fn parse_and_print(
        &self,
        parser: &mut Parser,
        (index, input): (usize, &Input),
        out: &mut Printer,
    ) -> Result<Option<Summary>> {
        let mut source = match input.read() {
            Ok(bytes) => Source::new(bytes, self.flags.encoding),
            Err(error) => {
                self.progress.suspend(|| console::error(&error));
                return Ok(None);
            }
        };
        match input.language(&self.languages, source.bytes()) {
            Err(error) if error.is::<Unhandled>() => {
                self.progress.suspend(|| console::error(&error));
                return Ok(None);
            }
            language => parser.set_language(&language?)?,
        }
        if self.flags.start.is_some() {
            source = source.into_fragment(|text| {
                let tree = self.parse(parser, text, None, Instant::now());
                tree.is_some_and(|tree| !tree.root_node().has_error())
            });
        }

        let started = Instant::now();
        let mut tree = self.parse(parser, &source, None, started);
        let parse_time = started.elapsed();
        for edit in &self.flags.edits {
            let Some(old_tree) = &mut tree else { break };
            old_tree.edit(
                &edit
                    .apply(&mut source)
                    .with_context(|| input.name.clone())?,
            );
            tree = self.parse(parser, &source, Some(old_tree), started);
        }
        let edit_time = (!self.flags.edits.is_empty()).then(|| started.elapsed() - parse_time);
        let mut summary = Summary::new(
            &input.name,
            tree.as_ref(),
            source.bytes().len(),
            parse_time,
            edit_time,
        );

        // Ends the line on which typed input stopped; a document cannot afford that.
        if matches!(input.origin, Origin::Stdin)
            && !self.flags.xml
            && !self.flags.prints_only_data()
        {
            out.end_line()?;
        }
        if let Some(tree) = &tree {
            self.print_tree(out, tree, &source, &input.name)?;
            summary.explanation = tree.root_node().has_error().then(|| {
                let diagnose = |most| source.diagnose(parser, tree, most);
                self.quota.explain((index, &input.name), &source, diagnose)
            });
            if self.flags.profile {
                summary.profile = Profile::of(parser, &input.name, &source);
            }
        }
        let first_error = summary
            .explanation
            .as_ref()
            .and_then(|it| it.diagnostics.first());
        summary.cause = match first_error {
            Some(error) => Some(Cause::of(
                error,
                diagnostics::place(&input.name, &source, &error.range),
            )),
            None => summary.timed_out().then(|| Cause {
                what: "timed out".to_owned(),
                place: input.name.clone(),
            }),
        };
        Ok(Some(summary))
    }

    fn parse(
        &self,
        parser: &mut Parser,
        source: &Source,
        old_tree: Option<&Tree>,
        started: Instant,
    ) -> Option<Tree> {
        let timeout = self
            .flags
            .timeout
            .filter(|&micros| micros > 0)
            .map(Duration::from_micros);
        let shows_progress =
            self.progress.is_enabled() && old_tree.is_none() && self.flags.debug == ParseLog::Quiet;
        let mut reported = 0;
        let mut watcher = |offset: usize| {
            if shows_progress && offset >= reported + PROGRESS_STEP_BYTES {
                self.progress
                    .advance(offset - std::mem::replace(&mut reported, offset));
            }
            let is_late = timeout.is_some_and(|timeout| started.elapsed() > timeout);
            if is_late {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        let is_watched =
            timeout.is_some() || (shows_progress && source.bytes().len() > PROGRESS_STEP_BYTES);
        let tree = source.parse(
            parser,
            old_tree,
            is_watched.then_some(&mut watcher as Watcher),
        );
        if shows_progress {
            self.progress
                .advance(source.bytes().len().saturating_sub(reported));
        }
        tree
    }

    fn print_tree(
        &self,
        out: &mut Printer,
        tree: &Tree,
        source: &Source,
        name: &str,
    ) -> io::Result<()> {
        let with_ranges = !self.flags.no_ranges;
        if self.flags.dot {
            formats::dot(out, tree, source, name)
        } else if self.flags.json_tree {
            formats::json(out, tree, source, name)
        } else if self.flags.xml {
            formats::xml(out, tree, source, name)
        } else if self.flags.cst {
            formats::cst(
                out,
                tree,
                source,
                CstStyle {
                    with_ranges,
                    palette: self.palette.as_ref(),
                },
            )
        } else if self.flags.quiet || self.flags.json_summary {
            Ok(())
        } else {
            formats::sexp(out, tree, with_ranges)
        }
    }

    fn print_summary(&self, out: &mut Printer, summary: &Summary) -> io::Result<()> {
        if summary.is_successful() && !self.flags.time {
            return Ok(());
        }
        let line = summary.line(self.name_width);
        if summary.timed_out() && !self.flags.time {
            self.progress.suspend(|| console::notice(&line));
            return Ok(());
        }
        self.print_note(out, &line)
    }

    /// Prints text that is no tree where it does no harm to the output's format.
    fn print_note(&self, out: &mut Printer, text: &str) -> io::Result<()> {
        if self.flags.prints_only_data() {
            self.progress.suspend(|| console::notice(text));
            Ok(())
        } else if self.flags.xml {
            formats::xml_note(out, text)
        } else {
            out.text(text).end_line()
        }
    }
}
