//! `treewright tags`

use std::io::{self, Write};
use std::time::Instant;

use anyhow::Result;
use treewright_highlight::printable;
use treewright_highlight::tags::{Tag, TagsContext};

use super::Verdict;
use crate::inputs::{InputFlags, Origin};
use crate::languages::{LanguageFlags, Languages};
use crate::ordered::Threads;
use crate::queries::{Configurations, HighlightNames, Matches, decode, for_each_input, grammar_of};

const MAX_DOCS_BYTES: usize = 120;

#[derive(clap::Args)]
pub struct Tags {
    #[command(flatten)]
    inputs: InputFlags,
    /// Do not print the tags
    #[arg(short, long)]
    quiet: bool,
    /// Print how long each file took
    #[arg(short, long)]
    time: bool,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    language: LanguageFlags,
}

impl Tags {
    pub fn run(&self) -> Result<Verdict> {
        let languages = Languages::new(&self.language)?;
        let inputs = self.inputs.resolve(&languages, languages.directory())?;
        let configurations = Configurations::new(&languages, HighlightNames::Theme(&[]), &[]);
        let indent = if inputs.len() > 1 { "\t" } else { "" };

        let passed = for_each_input(
            &inputs,
            &self.threads,
            &mut io::stdout(),
            |input, bytes, out| {
                let text = decode(&bytes, None);
                let Some(grammar) = grammar_of(input, &text, &languages)? else {
                    return Ok(Matches::Complete);
                };
                let config = configurations.tags(grammar)?;
                if matches!(input.origin, Origin::Stdin) {
                    writeln!(out)?;
                } else if inputs.len() > 1 && !self.quiet {
                    writeln!(out, "{}", printable(&input.name))?;
                }

                let started = Instant::now();
                let mut context = TagsContext::new();
                let (tags, _) = context.generate_tags(config, text.as_bytes(), None)?;
                for tag in tags.filter(|_| !self.quiet) {
                    let tag = tag?;
                    write!(out, "{indent}")?;
                    print_tag(
                        out,
                        &tag,
                        config.syntax_type_name(tag.syntax_type_id),
                        &text,
                    )?;
                }
                if self.time {
                    writeln!(out, "{indent}time: {}ms", started.elapsed().as_millis())?;
                }
                Ok(Matches::over_limit_if(context.did_exceed_match_limit()))
            },
        )?;
        Ok(Verdict::passed_if(passed))
    }
}

fn print_tag(out: &mut impl Write, tag: &Tag, kind: &str, text: &str) -> io::Result<()> {
    let [name, line] = [&tag.name_range, &tag.line_range]
        .map(|range| printable(text.get(range.clone()).unwrap_or_default()));
    let role = if tag.is_definition { "def" } else { "ref" };
    let (start, end) = (tag.span.start, tag.span.end);
    write!(
        out,
        "{name:<10}\t | {kind:<8}\t{role} {start} - {end} `{line}`"
    )?;
    if let Some(docs) = &tag.docs {
        let shown = &docs[..docs.floor_char_boundary(MAX_DOCS_BYTES)];
        write!(
            out,
            "\t{shown:?}{}",
            if shown.len() < docs.len() { "..." } else { "" }
        )?;
    }
    writeln!(out)
}
