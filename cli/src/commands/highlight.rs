//! `treewright highlight`

use std::collections::HashSet;
use std::env;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Instant;

use anyhow::Result;
use clap::ColorChoice;
use treewright_highlight::{HighlightConfiguration, printable, write_ansi};
use treewright_system::files::read_text;
use treewright_tools::source::BYTE_ORDER_MARK;

use super::Verdict;
use crate::console::{self, Stdout};
use crate::queries::{Batch, BatchFlags, Configurations, HighlightNames, Matches};
use crate::render::{Layout, Page, Styling};

#[derive(clap::Args)]
pub struct Highlight {
    /// Print HTML
    #[arg(short = 'H', long)]
    html: bool,
    /// What goes around the HTML
    #[arg(long, requires = "html", default_value = "document")]
    layout: Layout,
    /// How the HTML gets its colours
    #[arg(long, requires = "html", default_value = "classes")]
    style: Styling,
    /// Classes are the default.
    #[arg(long, hide = true, requires = "html", conflicts_with = "style")]
    css_classes: bool,
    /// When to print in colour; `auto` means on a terminal
    #[arg(long, value_name = "WHEN", default_value = "auto")]
    color: ColorChoice,
    /// Warn of captures that do not have a standard name
    #[arg(long)]
    check: bool,
    /// Check against the names in this file, one to a line
    #[arg(long, value_name = "FILE", requires = "check")]
    captures_path: Option<PathBuf>,
    /// Use these queries instead of the grammar's; a file's name says if it holds injections or locals
    #[arg(long, num_args = 1.., value_name = "FILE")]
    query_paths: Vec<PathBuf>,
    #[command(flatten)]
    batch: BatchFlags,
}

impl Highlight {
    pub fn run(&self) -> Result<Verdict> {
        let batch = Batch::new(&self.batch)?;
        let Batch {
            languages, inputs, ..
        } = &batch;
        let mut theme = languages.theme()?;
        if !self.html && !env::var("COLORTERM").is_ok_and(|it| it == "truecolor" || it == "24bit") {
            theme.limit_to_256_colors();
        }
        let has_color = match self.color {
            ColorChoice::Auto => console::stdout_has_color(),
            choice => choice == ColorChoice::Always,
        };
        let configurations = Configurations::new(
            languages,
            HighlightNames::Theme(theme.names()),
            &self.query_paths,
        );
        let page = self
            .html
            .then(|| Page::new(&theme, self.layout, self.style));
        let allowed = self.captures_path.as_deref().map(read_text).transpose()?;
        let checked = Mutex::new(HashSet::new());

        let out: &mut (dyn Write + Send) = if self.batch.quiet {
            &mut io::sink()
        } else {
            &mut Stdout
        };
        if let Some(page) = &page {
            let title = if let [only] = &inputs[..] {
                &only.name
            } else {
                "Highlighted files"
            };
            out.write_all(page.head(title).as_bytes())?;
        }
        let passed = batch.run(out, |(): &mut (), input, source, out| {
            let text = source.utf8(0..source.bytes().len());
            let text = text
                .strip_prefix(BYTE_ORDER_MARK.as_bytes())
                .unwrap_or(&text);
            let Some(grammar) = batch.grammar_of(input, text)? else {
                return Ok(Matches::Complete);
            };
            let config = configurations.highlights(grammar)?;
            if self.check && checked.lock().is_ok_and(|mut it| it.insert(grammar.name())) {
                check_names(config, allowed.as_deref().unwrap_or_default());
            }

            let name = printable(&input.name);
            let heading = (inputs.len() > 1).then_some(&*name);
            let started = Instant::now();
            let ((), matches) = configurations.highlight(grammar, &name, text, |events| {
                if let Some(page) = &page {
                    return page.write_file(out, heading, events, text);
                }
                heading.map(|name| writeln!(out, "{name}")).transpose()?;
                write_ansi(out, events, text, has_color.then_some(&theme))?;
                if heading.is_some() && !text.is_empty() && !text.ends_with(b"\n") {
                    writeln!(out)?;
                }
                Ok(())
            })?;
            if self.batch.time {
                console::notice(format_args!(
                    "{name}\tTime: {}ms",
                    started.elapsed().as_millis()
                ));
            }
            Ok(matches)
        })?;
        if let Some(page) = &page {
            out.write_all(page.foot().as_bytes())?;
        }
        out.flush()?;
        Ok(Verdict::passed_if(passed))
    }
}

/// `allowed` has a name on each line, perhaps in quotes or before a `;` comment. With none, the
/// standard names are allowed.
fn check_names(config: &HighlightConfiguration, allowed: &str) {
    let names = allowed.lines().filter_map(|line| line.split(';').next());
    let names = names
        .map(|name| name.trim().trim_matches('"'))
        .filter(|name| !name.is_empty());
    let grammar = &config.language_name;
    match &config.nonconformant_capture_names(&names.collect())[..] {
        [] => console::notice(format_args!(
            "All highlight captures of {grammar} have standard names."
        )),
        names => console::warning(format_args!(
            "these highlight captures of {grammar} do not have standard names: {}",
            names.join(", ")
        )),
    }
}
