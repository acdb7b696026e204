//! `treewright query`

use std::io::{self, Write};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;
use std::{iter, slice};

use anyhow::{Context, Result};
use treewright::{Node, Parser, Point, QueryCapture, QueryCursor, StreamingIterator};
use treewright_highlight::printable;
use treewright_tools::formats::{Printer, match_json};
use treewright_tools::source::{BYTE_ORDER_MARK, Encoding, Source};

use super::Verdict;
use crate::console::{self, Stdout};
use crate::inputs::{Input, Origin};
use crate::queries::{Batch, BatchFlags, Matches, QueryFiles, Search, is_helper};

#[derive(clap::Args)]
pub struct Query {
    /// The file that holds the query; with -e, the first path to search
    #[arg(required_unless_present = "patterns")]
    query_file: Option<PathBuf>,
    /// Use this pattern instead of a query file; it can be given several times
    #[arg(short = 'e', long = "pattern", value_name = "PATTERN")]
    patterns: Vec<String>,
    /// Print a line of JSON for each match
    #[arg(long, conflicts_with_all = ["lines", "time"])]
    json: bool,
    /// Print FILE:LINE:COLUMN: TEXT for each capture
    #[arg(long, conflicts_with = "time")]
    lines: bool,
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
    pub fn run(mut self) -> Result<Verdict> {
        let files = if self.patterns.is_empty() {
            QueryFiles::read(self.query_file.as_slice())?
        } else {
            self.query_file
                .take()
                .into_iter()
                .for_each(|path| self.batch.inputs.prepend(path));
            QueryFiles::of_text("-e", &self.patterns.join("\n"))
        };
        let search = Search::new(files, self.json || self.lines || !self.patterns.is_empty());
        let batch = Batch::new(&self.batch)?;
        // A lone input may be a pipe, whose language is known only when its turn comes.
        let is_alone = batch.inputs.len() == 1;
        if !is_alone {
            search.judge(&batch.languages_in_advance()?)?;
        }
        let [searched, broken] = [0; 2].map(AtomicUsize::new);
        let passed = batch.run(&mut Stdout, |parser: &mut Parser, input, source, out| {
            let cursor = self.cursor(&source);
            let source = if self.lines {
                as_editors_show(source)
            } else {
                source
            };
            let language = input.language(&batch.languages, source.bytes())?;
            if is_alone {
                search.judge(slice::from_ref(&language))?;
            }
            let compiled = search.for_language(&language)?;
            if !compiled.can_match() && !is_alone {
                return Ok(Matches::Complete);
            }
            parser.set_language(&language)?;
            let tree = source
                .parse(parser, None, None)
                .context("the text is too long")?;
            searched.fetch_add(1, Relaxed);
            broken.fetch_add(tree.root_node().has_error().into(), Relaxed);
            self.search(
                &compiled.query,
                cursor,
                tree.root_node(),
                input,
                &source,
                out,
            )
        })?;
        let [searched, broken] = [searched, broken].map(AtomicUsize::into_inner);
        if broken > 0 {
            let files = if searched == 1 { "file" } else { "files" };
            console::notice(format_args!(
                "{broken} of {searched} {files} had syntax errors, so some matches may be missing."
            ));
        }
        Ok(Verdict::passed_if(passed))
    }

    fn search(
        &self,
        query: &treewright::Query,
        mut cursor: QueryCursor,
        root: Node,
        input: &Input,
        source: &Source,
        out: &mut impl Write,
    ) -> Result<Matches> {
        let (out, name) = (&mut Printer::new(out), printable(&input.name));
        match input.origin {
            _ if self.json || self.lines => {}
            Origin::File(_) => out.text(&name).end_line()?,
            Origin::Stdin => out.end_line()?,
            Origin::Test { .. } => {}
        }
        let mut print = |pattern, captures: &[QueryCapture]| match self {
            _ if self.batch.quiet || (self.json && captures.is_empty()) => Ok(()),
            Self { json: true, .. } => {
                match_json(out, query, pattern, captures, source, &input.name)
            }
            Self { lines: true, .. } => print_lines(out, query, captures, source, &name),
            _ => self.print_listing(out, query, pattern, captures, source),
        };
        let text = |node: Node| iter::once(source.utf8(node.byte_range()));
        let started = Instant::now();
        if self.captures {
            let mut stream = cursor.captures(query, root, text);
            while let Some((found, index)) = stream.next() {
                print(found.pattern_index, &found.captures()[*index..=*index])?;
            }
        } else {
            let mut stream = cursor.matches(query, root, text);
            while let Some(found) = stream.next() {
                print(found.pattern_index, found.captures())?;
            }
        }
        if self.batch.time {
            out.text(&format!("{:?}", started.elapsed())).end_line()?;
        }
        out.flush()?;
        Ok(Matches::over_limit_if(cursor.did_exceed_match_limit()))
    }

    /// Tree-sitter's format.
    fn print_listing(
        &self,
        out: &mut Printer,
        query: &treewright::Query,
        pattern: usize,
        captures: &[QueryCapture],
        source: &Source,
    ) -> io::Result<()> {
        if !self.captures {
            out.text("  pattern: ").number(pattern).end_line()?;
        }
        for &QueryCapture { node, index } in captures {
            let (start, end) = (node.start_position(), node.end_position());
            let has_text = self.captures || start.row == end.row;
            out.text("    ");
            if self.captures {
                out.text("pattern: ")
                    .spaces((pattern < 10).into())
                    .number(pattern)
                    .text(", ");
            }
            out.text("capture: ");
            if has_text {
                out.number(index as usize).text(" - ");
            }
            out.text(query.capture_names()[index as usize]);
            for (label, Point { row, column }) in [(", start: (", start), (", end: (", end)] {
                out.text(label)
                    .number(row)
                    .text(", ")
                    .number(column)
                    .text(")");
            }
            if has_text {
                let text = source.text(node.byte_range()).replace("\r\n", "\n");
                out.text(", text: `").text(&printable(&text)).text("`");
            }
            out.end_line()?;
        }
        Ok(())
    }

    fn cursor(&self, source: &Source) -> QueryCursor {
        // A range is given in the file's own bytes. An end of 0 means none, so no other may become 0.
        let shown = |offset: usize| match self.lines {
            true => without_mark(&source.utf8(0..offset.min(source.bytes().len()))).len(),
            false => offset,
        };
        let shown =
            |bytes: &Range<usize>| shown(bytes.start)..shown(bytes.end).max(bytes.end.min(1));
        let points = |rows: &Range<usize>| Point::new(rows.start, 0)..Point::new(rows.end, 0);
        let mut cursor = QueryCursor::new();
        if let Some(bytes) = &self.byte_range {
            cursor.set_byte_range(shown(bytes));
        }
        if let Some(rows) = &self.row_range {
            cursor.set_point_range(points(rows));
        }
        if let Some(bytes) = &self.containing_byte_range {
            cursor.set_containing_byte_range(shown(bytes));
        }
        if let Some(rows) = &self.containing_row_range {
            cursor.set_containing_point_range(points(rows));
        }
        cursor
    }
}

/// The text as UTF-8 without a byte order mark, since that is what an editor's columns count.
fn as_editors_show(source: Source) -> Source {
    let text = source.utf8(0..source.bytes().len());
    let text = without_mark(&text);
    match source.encoding() == Encoding::Utf8 && text.len() == source.bytes().len() {
        true => source,
        false => Source::new(text.into(), Some(Encoding::Utf8)),
    }
}

fn without_mark(text: &[u8]) -> &[u8] {
    text.strip_prefix(BYTE_ORDER_MARK.as_bytes())
        .unwrap_or(text)
}

/// Prints the place and the first line of each capture that is no helper.
fn print_lines(
    out: &mut Printer,
    query: &treewright::Query,
    captures: &[QueryCapture],
    source: &Source,
    name: &str,
) -> io::Result<()> {
    for capture in captures
        .iter()
        .filter(|it| !is_helper(query.capture_names()[it.index as usize]))
    {
        let Point { row, column } = capture.node.start_position();
        let text = source.text(
            source
                .lines(capture.node.byte_range())
                .next()
                .unwrap_or_default(),
        );
        out.text(name)
            .text(":")
            .number(row + 1)
            .text(":")
            .number(column + 1)
            .text(": ");
        out.text(&printable(text.trim_end_matches(['\r', '\n'])))
            .end_line()?;
    }
    Ok(())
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
