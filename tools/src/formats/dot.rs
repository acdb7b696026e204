//! A graph for Graphviz: every node, with fields on the edges and the text of the leaves.

use std::io;

use treewright::Tree;

use super::Printer;
use crate::source::Source;
use crate::walk::{Step, Visit, Walk};

/// How many characters of a leaf's text are shown.
const TEXT_CHARS: usize = 40;

const PREAMBLE: &str = r##"  ordering=out
  node [shape=box, style="rounded,filled", fontname="sans-serif", fillcolor="#e8f0fe"]
  edge [arrowhead=none, fontname="sans-serif", fontsize=10]"##;

/// Prints one `digraph`.
pub fn dot(out: &mut Printer, tree: &Tree, source: &Source, name: &str) -> io::Result<()> {
    out.text("digraph tree {\n  tooltip=\"");
    string_content(out, name);
    out.text("\"\n").text(PREAMBLE).end_line()?;
    let (mut count, mut ancestors) = (0, Vec::new());
    for step in Walk::new(tree) {
        let Step::Enter(visit) = step else {
            ancestors.pop();
            continue;
        };
        out.text("  n").number(count);
        attributes(out, &visit, source);
        out.end_line()?;
        if let Some(&parent) = ancestors.last() {
            out.text("  n").number(parent).text(" -> n").number(count);
            if let Some(field) = visit.field {
                out.text(" [label=\"");
                string_content(out, field);
                out.text("\"]");
            }
            out.end_line()?;
        }
        ancestors.push(count);
        count += 1;
    }
    out.text("}").end_line()
}

fn attributes(out: &mut Printer, visit: &Visit, source: &Source) {
    let node = visit.node;
    out.text(" [label=\"");
    if node.is_missing() {
        out.text("MISSING ");
    }
    string_content(out, node.kind());
    if visit.is_leaf && node.is_named() && !node.byte_range().is_empty() {
        let text = source.text(node.byte_range());
        let cut = text.char_indices().nth(TEXT_CHARS);
        out.text("\\n");
        string_content(out, &text[..cut.map_or(text.len(), |(offset, _)| offset)]);
        out.text(if cut.is_some() { "…" } else { "" });
    }
    let (start, end) = (node.start_position(), node.end_position());
    out.text("\", tooltip=\"[").number(start.row).text(", ");
    out.number(start.column).text("] - [").number(end.row);
    out.text(", ").number(end.column).text("]\"");
    if node.is_error() || node.is_missing() {
        out.text(", color=\"#c5221f\", fillcolor=\"#fce8e6\"");
    } else if node.is_extra() {
        out.text(", color=gray, fillcolor=\"#f1f3f4\"");
    } else if !node.is_named() {
        out.text(", style=solid, fontname=monospace, width=0.3, height=0.3");
    }
    out.text("]");
}

/// Text for the inside of a quoted string, which Graphviz then shows as it is.
fn string_content(out: &mut Printer, text: &str) {
    out.escaped(text, dot_escape);
}

/// What stands for a character inside a quoted string, if it cannot stand for itself.
pub fn dot_escape(character: char) -> Option<&'static str> {
    match character {
        '"' => Some(r#"\""#),
        '\\' => Some(r"\\"),
        // Graphviz reads HTML entities even in plain labels.
        '&' => Some("&amp;"),
        '\t' => Some(r"\\t"),
        '\n' => Some(r"\\n"),
        '\r' => Some(r"\\r"),
        // SVG cannot hold these.
        '\0'..='\x1f' | '\x7f' | '\u{fffe}' | '\u{ffff}' => Some("\u{fffd}"),
        _ => None,
    }
}
