//! `treewright tags`

use std::io::{self, Write};
use std::ops::Range;
use std::time::Instant;

use anyhow::Result;
use treewright::Point;
use treewright_highlight::printable;
use treewright_highlight::tags::{Tag, TagsContext};
use treewright_tools::source::{BYTE_ORDER_MARK, Encoding, Source};

use super::Verdict;
use crate::console::Stdout;
use crate::inputs::Origin;
use crate::queries::{Batch, BatchFlags, Configurations, HighlightNames, Matches};

const MAX_DOCS_BYTES: usize = 120;

#[derive(clap::Args)]
pub struct Tags {
    #[command(flatten)]
    batch: BatchFlags,
}

impl Tags {
    pub fn run(&self) -> Result<Verdict> {
        let batch = Batch::new(&self.batch)?;
        let configurations = Configurations::new(&batch.languages, HighlightNames::Theme(&[]), &[]);
        let has_several = batch.inputs.len() > 1;
        let indent = if has_several { "\t" } else { "" };

        let passed = batch.run(&mut Stdout, |input, source, out| {
            let text = source.utf8(0..source.bytes().len());
            let Some(grammar) = batch.grammar_of(input, &text)? else {
                return Ok(Matches::Complete);
            };
            let config = configurations.tags(grammar)?;
            if matches!(input.origin, Origin::Stdin) {
                writeln!(out)?;
            } else if has_several && !self.batch.quiet {
                writeln!(out, "{}", printable(&input.name))?;
            }

            let started = Instant::now();
            let mut context = TagsContext::new();
            let (tags, _) = context.generate_tags(config, &text, None)?;
            for tag in tags.filter(|_| !self.batch.quiet) {
                let tag = tag?;
                let kind = config.syntax_type_name(tag.syntax_type_id);
                write!(out, "{indent}")?;
                print_tag(out, &tag, kind, span_in(source, &tag, &text), &text)?;
            }
            if self.batch.time {
                writeln!(out, "{indent}time: {}ms", started.elapsed().as_millis())?;
            }
            Ok(Matches::over_limit_if(context.did_exceed_match_limit()))
        })?;
        Ok(Verdict::passed_if(passed))
    }
}

/// The place of a tag's name in the file's own bytes. It was found in `utf8`.
fn span_in(source: &Source, tag: &Tag, utf8: &[u8]) -> Range<Point> {
    let Range { mut start, mut end } = tag.span.clone();
    if source.encoding() != Encoding::Utf8 {
        start.column = 2 * tag.utf16_column_range.start;
        end.column = if start.row == end.row {
            2 * tag.utf16_column_range.end
        } else {
            let last_line = tag.name_range.end - end.column..tag.name_range.end;
            source.encoded_len(&String::from_utf8_lossy(&utf8[last_line]))
        };
    }
    start..end
}

fn print_tag(
    out: &mut impl Write,
    tag: &Tag,
    kind: &str,
    Range { start, end }: Range<Point>,
    utf8: &[u8],
) -> io::Result<()> {
    let [name, line] = [&tag.name_range, &tag.line_range]
        .map(|range| String::from_utf8_lossy(&utf8[range.clone()]));
    let line = line.trim_start_matches(BYTE_ORDER_MARK).trim_ascii_start();
    let (name, line) = (printable(&name), printable(line));
    let role = if tag.is_definition { "def" } else { "ref" };
    write!(
        out,
        "{name:<10}\t | {kind:<8}\t{role} {start} - {end} `{line}`"
    )?;
    if let Some(docs) = &tag.docs {
        let shown = &docs[..docs.floor_char_boundary(MAX_DOCS_BYTES)];
        let more = if shown.len() < docs.len() { "..." } else { "" };
        write!(out, "\t{shown:?}{more}")?;
    }
    writeln!(out)
}
