//! JSON: an object for every node, nested as the nodes are.
//!
//! There is no indentation, so a file is one line, whose length does not depend on the tree's depth.

use std::io;

use treewright::{Node, Point, Tree};

use super::Printer;
use crate::source::Source;
use crate::walk::{Step, Visit, Walk};

/// Prints `{"file": NAME, "tree": NODE}`.
pub fn json(out: &mut Printer, tree: &Tree, source: &Source, name: &str) -> io::Result<()> {
    out.text("{\"file\":").json(name)?.text(",\"tree\":");
    let mut follows_sibling = false;
    for step in Walk::new(tree) {
        match step {
            Step::Enter(visit) => {
                out.text(if follows_sibling { ",{" } else { "{" });
                members(out, &visit, source)?;
                out.text(",\"children\":[").flush_if_full()?;
            }
            Step::Leave(_) => _ = out.text("]}"),
        }
        follows_sibling = matches!(step, Step::Leave(_));
    }
    out.text("}").end_line()
}

fn members(out: &mut Printer, visit: &Visit, source: &Source) -> io::Result<()> {
    let node = visit.node;
    out.text("\"kind\":").json(node.kind())?;
    out.text(",\"named\":").json(&node.is_named())?;
    if let Some(field) = visit.field {
        out.text(",\"field\":").json(field)?;
    }
    let flags = [
        (node.is_error(), ",\"error\":true"),
        (node.is_missing(), ",\"missing\":true"),
        (node.is_extra(), ",\"extra\":true"),
    ];
    for (_, member) in flags.into_iter().filter(|&(is_set, _)| is_set) {
        out.text(member);
    }
    place(out, node);
    if visit.is_leaf {
        let text = source.text(node.byte_range());
        out.text(",\"text\":").json(&text)?;
    }
    Ok(())
}

/// The members that say where a node is, each after a comma.
pub(super) fn place(out: &mut Printer, node: Node) {
    position(out.text(",\"start\":"), node.start_position());
    position(out.text(",\"end\":"), node.end_position());
    out.text(",\"start_byte\":").number(node.start_byte());
    out.text(",\"end_byte\":").number(node.end_byte());
}

fn position(out: &mut Printer, point: Point) {
    out.text("{\"row\":").number(point.row);
    out.text(",\"column\":").number(point.column).text("}");
}
