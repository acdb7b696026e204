//! `treewright query`

use std::io::{self, Write};
use std::iter;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::Instant;

use anyhow::{Context, Result, anyhow};
use treewright::{Language, Node, Parser, Point, QueryCapture, QueryCursor, StreamingIterator};
use treewright_highlight::printable;
use treewright_tools::source::Source;

use super::Verdict;
use crate::console::Stdout;
use crate::inputs::{Input, Origin};
use crate::queries::{Batch, BatchFlags, Matches, QueryFiles};

#[derive(clap::Args)]
pub struct Query {
    /// The file that holds the query
    query_file: PathBuf,
    /// List the captures in the order of the text, instead of the matches
    #[arg(short, long)]
    captures: bool,
    /// Keep to what overlaps these bytes
    #[arg(long, value_name = "START:END", value_parser = read_range)]
    byte_range: Option<Range<usize>>,
    /// Keep to what overlaps these rows, of which END is left out
    #[arg(long, value_name = "START:END", value_parser = read_range)]
    row_range: Option<Range<usize>>,
    /// Keep to the matches that lie wholly in these bytes
    #[arg(long, value_name = "START:END", value_parser = read_range)]
    containing_byte_range: Option<Range<usize>>,
    /// Keep to the matches that lie wholly in these rows
    #[arg(long, value_name = "START:END", value_parser = read_range)]
    containing_row_range: Option<Range<usize>>,
    /// Accepted as in Tree-sitter, where it does nothing. `treewright test` runs assertions.
    #[arg(long, hide = true)]
    test: bool,
    #[command(flatten)]
    batch: BatchFlags,
}

impl Query {
    pub fn run(&self) -> Result<Verdict> {
        let files = QueryFiles::read(&[&self.query_file])?;
        let batch = Batch::new(&self.batch)?;
        let compile = |input: &Input, bytes: &[u8]| -> Result<_> {
            let language = input.language(&batch.languages, bytes)?;
            Ok((files.compile(&language)?, language))
        };
        // The first input chooses the language. It may be a pipe, which has no size and can be read
        // only once, so a lone input chooses when its turn comes.
        let compiled = OnceLock::new();
        let is_folder =
            |input: &&Input| matches!(&input.origin, Origin::File(path) if path.is_dir());
        let first = batch.inputs.iter().find(|input| !is_folder(input));
        if let Some(first) = first.filter(|_| batch.inputs.len() > 1) {
            let bytes = (first.size() > 0).then(|| first.read().ok()).flatten();
            let _ = compiled.set(Ok(compile(first, &bytes.unwrap_or_default())?));
        }
        let passed = batch.run(&mut Stdout, |input, source, out| {
            let compiled = compiled.get_or_init(|| compile(input, source.bytes()));
            let (query, language) = compiled.as_ref().map_err(|error| anyhow!("{error:#}"))?;
            match input.origin {
                Origin::File(_) => writeln!(out, "{}", printable(&input.name))?,
                Origin::Stdin => writeln!(out)?,
                Origin::Test { .. } => {}
            }
            self.search(query, language, source, out)
        })?;
        Ok(Verdict::passed_if(passed))
    }

    fn search(
        &self,
        query: &treewright::Query,
        language: &Language,
        source: &Source,
        out: &mut impl Write,
    ) -> Result<Matches> {
        let mut parser = Parser::new();
        parser.set_language(language)?;
        let tree = source
            .parse(&mut parser, None, None)
            .context("the text is too long")?;
        let text = |node: Node| iter::once(source.utf8(node.byte_range()));
        let mut cursor = self.cursor();

        let started = Instant::now();
        if self.captures {
            let mut stream = cursor.captures(query, tree.root_node(), text);
            while let Some((found, index)) = stream.next() {
                if !self.batch.quiet {
                    write!(out, "    pattern: {:>2}, ", found.pattern_index)?;
                    print_capture(out, query, found.captures()[*index], Some(source))?;
                }
            }
        } else {
            let mut stream = cursor.matches(query, tree.root_node(), text);
            while let Some(found) = stream.next() {
                if !self.batch.quiet {
                    writeln!(out, "  pattern: {}", found.pattern_index)?;
                    for &capture in found.captures() {
                        let is_on_one_row =
                            capture.node.start_position().row == capture.node.end_position().row;
                        write!(out, "    ")?;
                        print_capture(out, query, capture, is_on_one_row.then_some(source))?;
                    }
                }
            }
        }
        if self.batch.time {
            writeln!(out, "{:?}", started.elapsed())?;
        }
        Ok(Matches::over_limit_if(cursor.did_exceed_match_limit()))
    }

    fn cursor(&self) -> QueryCursor {
        let points = |rows: &Range<usize>| Point::new(rows.start, 0)..Point::new(rows.end, 0);
        let mut cursor = QueryCursor::new();
        if let Some(bytes) = &self.byte_range {
            cursor.set_byte_range(bytes.clone());
        }
        if let Some(rows) = &self.row_range {
            cursor.set_point_range(points(rows));
        }
        if let Some(bytes) = &self.containing_byte_range {
            cursor.set_containing_byte_range(bytes.clone());
        }
        if let Some(rows) = &self.containing_row_range {
            cursor.set_containing_point_range(points(rows));
        }
        cursor
    }
}

/// With a `source`, prints the long form, which has the capture's number and text.
fn print_capture(
    out: &mut impl Write,
    query: &treewright::Query,
    QueryCapture { node, index }: QueryCapture,
    source: Option<&Source>,
) -> io::Result<()> {
    let name = query.capture_names()[index as usize];
    let (start, end) = (node.start_position(), node.end_position());
    let Some(source) = source else {
        return writeln!(out, "capture: {name}, start: {start}, end: {end}");
    };
    let text = source.text(node.byte_range()).replace("\r\n", "\n");
    let text = printable(&text);
    writeln!(
        out,
        "capture: {index} - {name}, start: {start}, end: {end}, text: `{text}`"
    )
}

fn read_range(text: &str) -> Result<Range<usize>, &'static str> {
    let number = |text: &str| text.parse::<u32>().ok().map(|number| number as usize);
    match text
        .split_once(':')
        .map(|(start, end)| (number(start), number(end)))
    {
        Some((Some(start), Some(end))) if start <= end || end == 0 => Ok(start..end),
        Some((Some(_), Some(_))) => Err("the start is after the end"),
        _ => Err("expected two numbers, as in 10:20"),
    }
}
