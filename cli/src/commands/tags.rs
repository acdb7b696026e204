//! `treewright tags`

use std::borrow::Cow;
use std::collections::HashSet;
use std::io::{self, Write};
use std::ops::Range;
use std::sync::Mutex;
use std::time::Instant;

use anyhow::{Result, ensure};
use serde::Serialize;
use treewright::Point;
use treewright_highlight::printable;
use treewright_highlight::tags::{Tag, TagsContext};
use treewright_tools::source::{BYTE_ORDER_MARK, Encoding, Source};

use super::Verdict;
use crate::console::{self, Stdout};
use crate::inputs::Origin;
use crate::queries::{Batch, BatchFlags, Configurations, HighlightNames, Matches};
use crate::unhandled::Unhandled;

const MAX_DOCS_BYTES: usize = 120;

#[derive(clap::Args)]
pub struct Tags {
    /// Print a line of JSON for each tag
    #[arg(long, conflicts_with = "time")]
    json: bool,
    #[command(flatten)]
    batch: BatchFlags,
}

impl Tags {
    pub fn run(&self) -> Result<Verdict> {
        let batch = Batch::new(&self.batch)?;
        let configurations = Configurations::new(&batch.languages, HighlightNames::Theme(&[]), &[]);
        let has_several = batch.inputs.len() > 1;
        let indent = if has_several { "\t" } else { "" };
        let warned = Mutex::new(HashSet::new());

        let passed = batch.run(
            &mut Stdout,
            |context: &mut TagsContext, input, source, out| {
                let text = source.utf8(0..source.bytes().len());
                let Some(grammar) = batch.grammar_of(input, &text)? else {
                    return Ok(Matches::Complete);
                };
                let config = configurations.tags(grammar)?;
                if config.query.pattern_count() == 0 {
                    let lack = format!("the grammar {} has no queries/tags.scm", grammar.name());
                    ensure!(
                        !input.is_named,
                        Unhandled(format!("{} has no tags: {lack}", printable(&input.name)))
                    );
                    if warned.lock().is_ok_and(|mut it| it.insert(grammar.name())) {
                        console::warning(lack);
                    }
                    return Ok(Matches::Complete);
                }
                match input.origin {
                    _ if self.json => {}
                    Origin::Stdin => writeln!(out)?,
                    _ if has_several && !self.batch.quiet => {
                        writeln!(out, "{}", printable(&input.name))?
                    }
                    _ => {}
                }

                let started = Instant::now();
                let (tags, _) = context.generate_tags(config, &text, None)?;
                for tag in tags.filter(|_| !self.batch.quiet) {
                    let tag = tag?;
                    let kind = config.syntax_type_name(tag.syntax_type_id);
                    let span = span_in(&source, &tag, &text);
                    if self.json {
                        print_json(out, &input.name, &tag, kind, span, &text)?;
                    } else {
                        write!(out, "{indent}")?;
                        print_tag(out, &tag, kind, span, &text)?;
                    }
                }
                if self.batch.time {
                    writeln!(out, "{indent}time: {}ms", started.elapsed().as_millis())?;
                }
                Ok(Matches::over_limit_if(context.did_exceed_match_limit()))
            },
        )?;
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

fn name_and_line<'a>(tag: &Tag, utf8: &'a [u8]) -> [Cow<'a, str>; 2] {
    let line = &utf8[tag.line_range.clone()];
    let line = line
        .strip_prefix(BYTE_ORDER_MARK.as_bytes())
        .unwrap_or(line);
    [&utf8[tag.name_range.clone()], line.trim_ascii_start()].map(String::from_utf8_lossy)
}

fn print_json(
    out: &mut impl Write,
    file: &str,
    tag: &Tag,
    kind: &str,
    span: Range<Point>,
    utf8: &[u8],
) -> io::Result<()> {
    #[derive(Serialize)]
    struct Place {
        row: usize,
        column: usize,
    }
    #[derive(Serialize)]
    struct Line<'a> {
        file: &'a str,
        name: &'a str,
        kind: &'a str,
        definition: bool,
        start: Place,
        end: Place,
        line: &'a str,
        docs: Option<&'a str>,
    }
    let [name, line] = &name_and_line(tag, utf8);
    let [start, end] = [span.start, span.end].map(|Point { row, column }| Place { row, column });
    let (definition, docs) = (tag.is_definition, tag.docs.as_deref());
    serde_json::to_writer(
        &mut *out,
        &Line {
            file,
            name,
            kind,
            definition,
            start,
            end,
            line,
            docs,
        },
    )?;
    writeln!(out)
}

fn print_tag(
    out: &mut impl Write,
    tag: &Tag,
    kind: &str,
    Range { start, end }: Range<Point>,
    utf8: &[u8],
) -> io::Result<()> {
    let [name, line] = name_and_line(tag, utf8);
    let (name, line) = (printable(&name), printable(&line));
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
