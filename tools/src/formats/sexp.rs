//! The default format: an S-expression of the named nodes, one to a line.

use std::io;

use treewright::Tree;

use super::Printer;
use crate::walk::{Step, Walk};

/// Prints the named nodes, each indented by its depth.
pub fn sexp(out: &mut Printer, tree: &Tree, with_ranges: bool) -> io::Result<()> {
    let mut is_first = true;
    for step in Walk::new(tree) {
        match step {
            Step::Enter(visit) if visit.node.is_named() => {
                if !std::mem::take(&mut is_first) {
                    out.end_line()?;
                }
                out.spaces(2 * visit.depth);
                if let Some(field) = visit.field {
                    out.text(field).text(": ");
                }
                out.text("(").text(visit.node.kind());
                if with_ranges {
                    let (start, end) = (visit.node.start_position(), visit.node.end_position());
                    out.text(" [")
                        .number(start.row)
                        .text(", ")
                        .number(start.column);
                    out.text("] - [")
                        .number(end.row)
                        .text(", ")
                        .number(end.column)
                        .text("]");
                }
            }
            Step::Leave(visit) if visit.node.is_named() => {
                out.text(")");
            }
            _ => {}
        }
    }
    out.end_line()
}
