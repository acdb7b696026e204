//! One entry's tree, diagnostics and captures, as text.

use std::fmt::Write;
use std::io::Cursor;

use anstyle::{AnsiColor, Style};
use anyhow::{Context, Result};
use treewright::{Language, Parser, Tree};
use treewright_highlight::printable;
use treewright_tools::formats::{self, CstStyle, Palette, Printer};
use treewright_tools::source::{Encoding, Source};

use super::{Settings, note};
use crate::diagnostics;
use crate::workbench::{Built, Captures};

/// The indentation of a very deep tree alone would fill gigabytes.
const MAX_TREE_BYTES: usize = 1 << 20;
const CAPTURE_CHARS: usize = 60;
const END_OF_INPUT: u16 = 0;
const CAPTURE: Style = AnsiColor::Yellow.on_default();

pub fn describe(built: &Built, entry: &str, settings: &Settings) -> Result<String> {
    let (mut parser, source, tree) = parse(&built.language, entry, settings.repair)?;
    let mut text = render(&tree, &source, settings, &built.palette);
    let errors = parser.diagnose(source.bytes(), &tree);
    for report in diagnostics::render("entry", &source, &errors) {
        writeln!(text, "{report}")?;
    }
    if entry.starts_with(':') && tree.root_node().has_error() {
        text += &note("If that was meant as a command, :help lists them.");
    }
    if let Some(query) = &settings.query {
        // A query that was sound may not suit a changed grammar, which is no reason to hide the tree.
        match Captures::find(query, &tree, source.bytes()) {
            Ok(captures) => list_captures(&mut text, &captures, &source)?,
            Err(error) => writeln!(text, "{error:#}")?,
        }
    }
    Ok(text)
}

fn render(tree: &Tree, source: &Source, settings: &Settings, palette: &Palette) -> String {
    let mut space = vec![0; MAX_TREE_BYTES];
    let mut sink = Cursor::new(&mut space[..]);
    let mut out = Printer::new(&mut sink);
    let with_ranges = settings.ranges;
    let printed = if settings.cst {
        let palette = Some(palette);
        formats::cst(
            &mut out,
            tree,
            source,
            CstStyle {
                with_ranges,
                palette,
            },
        )
    } else {
        formats::sexp(&mut out, tree, with_ranges)
    };
    let is_whole = printed.and_then(|()| out.flush()).is_ok();
    let length = sink.position() as usize;
    let text = String::from_utf8_lossy(&space[..length]);
    if is_whole {
        return text.into_owned();
    }
    let lines = text.rsplit_once('\n').map_or("", |(lines, _)| lines);
    format!("{lines}\n") + &note("The rest is left out; `treewright parse` prints all of it.")
}

/// An entry gets a line break at its end if the grammar needs one there.
fn parse(language: &Language, entry: &str, repair: bool) -> Result<(Parser, Source, Tree)> {
    let mut parser = Parser::new();
    parser.set_language(language)?;
    let line = Source::new(format!("{entry}\n").into(), Some(Encoding::Utf8));
    let source = line.into_fragment(|source| {
        let tree = source.parse(&mut parser, None, None);
        tree.is_some_and(|tree| !tree.root_node().has_error())
    });
    parser.set_repair(repair);
    let tree = source.parse(&mut parser, None, None);
    Ok((parser, source, tree.context("the text is too long")?))
}

/// Whether an entry has errors, and with a line break after it the first is that the text ends.
pub fn is_unfinished(language: &Language, entry: &str) -> Option<bool> {
    let (mut parser, _, tree) = parse(language, entry, false).ok()?;
    if !tree.root_node().has_error() {
        return Some(false);
    }
    let line = format!("{entry}\n");
    let tree = parser.parse(&line, None)?;
    let first = parser.diagnose_slice(line.as_bytes(), treewright::Encoding::Utf8, &tree, 1);
    Some(first.first()?.found.kind_id == END_OF_INPUT)
}

fn list_captures(text: &mut String, captures: &Captures, source: &Source) -> Result<()> {
    for capture in &captures.list {
        let (node, name) = (capture.node, &captures.names[capture.index as usize]);
        let (start, end) = (node.start_position(), node.end_position());
        // Enough bytes for one more character than is shown.
        let most = node.start_byte() + 4 * (CAPTURE_CHARS + 1);
        let content = source.text(node.start_byte()..node.end_byte().min(most));
        let line = content.lines().next().unwrap_or_default();
        let shown: String = line.chars().take(CAPTURE_CHARS).collect();
        writeln!(
            text,
            "{CAPTURE}@{name}{CAPTURE:#} [{}, {}] - [{}, {}] `{}`{}",
            start.row,
            start.column,
            end.row,
            end.column,
            printable(&shown),
            if shown.len() < content.len() {
                "…"
            } else {
                ""
            },
        )?;
    }
    if !captures.is_complete {
        *text += &note("A limit stopped the query.");
    } else if captures.list.is_empty() {
        *text += &note("The query captures nothing.");
    }
    Ok(())
}
