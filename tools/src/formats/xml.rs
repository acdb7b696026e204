//! XML: an element for each named node, around the text of the leaves.

use std::io;

use treewright::Tree;

use super::Printer;
use crate::source::Source;
use crate::walk::{Step, Visit, Walk};

/// What comes before the first `<source>` element.
pub const XML_HEADER: &str = "<?xml version=\"1.0\"?>\n<sources>\n";
/// What comes after the last.
pub const XML_FOOTER: &str = "</sources>\n";

/// Prints one `<source>` element.
pub fn xml(out: &mut Printer, tree: &Tree, source: &Source, name: &str) -> io::Result<()> {
    out.text("  <source name=\"")
        .escaped(name, escape_in_attribute)
        .text("\">");
    let mut last_left_was_named = false;
    for step in Walk::new(tree) {
        match step {
            Step::Enter(visit) => {
                let is_named = visit.node.is_named();
                if is_named || visit.is_leaf {
                    out.end_line()?;
                    out.spaces(indent(&visit));
                }
                if is_named {
                    start_tag(out, &visit);
                }
                if visit.is_leaf {
                    out.escaped(&source.text(visit.node.byte_range()), escape_in_text);
                }
            }
            Step::Leave(visit) => {
                let is_named = visit.node.is_named();
                if !visit.is_leaf {
                    out.end_line()?;
                    if is_named || !last_left_was_named {
                        out.spaces(indent(&visit));
                    }
                }
                if is_named {
                    element_name(out.text("</"), visit.node.kind()).text(">");
                }
                last_left_was_named = is_named;
            }
        }
    }
    out.text("\n  </source>").end_line()
}

/// Prints a line of text between the `<source>` elements, changing it no more than XML needs.
pub fn xml_note(out: &mut Printer, line: &str) -> io::Result<()> {
    let ends_section = line.contains("]]>");
    let escape = |character| escape_in_text(character).filter(|_| ends_section || character != '>');
    out.escaped(line, escape).end_line()
}

/// Nodes stand inside `<sources>` and `<source>`.
fn indent(visit: &Visit) -> usize {
    2 * (visit.depth + 2)
}

fn start_tag(out: &mut Printer, visit: &Visit) {
    element_name(out.text("<"), visit.node.kind());
    if let Some(field) = visit.field {
        out.text(" field=\"")
            .escaped(field, escape_in_attribute)
            .text("\"");
    }
    let (start, end) = (visit.node.start_position(), visit.node.end_position());
    out.text(" srow=\"")
        .number(start.row)
        .text("\" scol=\"")
        .number(start.column);
    out.text("\" erow=\"")
        .number(end.row)
        .text("\" ecol=\"")
        .number(end.column)
        .text("\">");
}

fn escape_in_text(character: char) -> Option<&'static str> {
    match character {
        '&' => Some("&amp;"),
        '<' => Some("&lt;"),
        '>' => Some("&gt;"),
        '\t' | '\n' | '\r' => None,
        // XML 1.0 cannot hold these, even as references.
        '\0'..='\x1f' | '\u{fffe}' | '\u{ffff}' => Some("\u{fffd}"),
        _ => None,
    }
}

fn escape_in_attribute(character: char) -> Option<&'static str> {
    if character == '"' {
        Some("&quot;")
    } else {
        escape_in_text(character)
    }
}

/// A named alias can be any string, but an element's name cannot.
fn element_name<'a, 'b>(out: &'a mut Printer<'b>, kind: &str) -> &'a mut Printer<'b> {
    if kind.is_empty() || kind.starts_with(|first| matches!(first, '0'..='9' | '-' | '.')) {
        out.text("_");
    }
    out.escaped(kind, |character| {
        // XML has no place for the letters and digits of Latin-1 that come before `À`, as `µ` does.
        let is_letter = character.is_alphanumeric() && !('\u{80}'..'À').contains(&character);
        (!is_letter && !matches!(character, '-' | '.')).then_some("_")
    })
}
