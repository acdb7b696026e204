//! The results of a query, a line for each.

use std::io;

use treewright::{Query, QueryCapture};

use super::Printer;
use super::json::place;
use crate::source::Source;

/// Prints `{"file": NAME, "pattern": INDEX, "captures": [CAPTURE, ...]}`.
pub fn match_json(
    out: &mut Printer,
    query: &Query,
    pattern: usize,
    captures: &[QueryCapture],
    source: &Source,
    name: &str,
) -> io::Result<()> {
    out.text("{\"file\":").json(name)?;
    out.text(",\"pattern\":")
        .number(pattern)
        .text(",\"captures\":[");
    for (index, &QueryCapture { node, index: id }) in captures.iter().enumerate() {
        out.text(if index > 0 { ",{" } else { "{" });
        out.text("\"name\":")
            .json(query.capture_names()[id as usize])?;
        out.text(",\"kind\":").json(node.kind())?;
        place(out, node);
        out.text(",\"text\":")
            .json(&source.text(node.byte_range()))?
            .text("}");
    }
    out.text("]}").end_line()
}
