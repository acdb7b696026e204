//! Syntax trees as text, in the formats that scripts and corpus files rely on.
//!
//! The text is some thirty times the size of its source, so each format is one pass of a cursor
//! that appends bytes to a [`Printer`].

mod cst;
mod dot;
mod json;
mod matches;
mod printer;
mod sexp;
mod xml;

pub use cst::{CstStyle, Palette, cst, escape_control};
pub use dot::{dot, dot_escape};
pub use json::json;
pub use matches::match_json;
pub use printer::Printer;
pub use sexp::sexp;
pub use xml::{XML_FOOTER, XML_HEADER, xml, xml_note};
