//! `QueryError`, with the messages that programs know from py-tree-sitter. Advice goes into a note.

use pyo3::create_exception;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use treewright::{Language, QueryErrorKind};

create_exception!(
    treewright,
    QueryError,
    PyValueError,
    "A query does not compile."
);

pub fn exception(
    py: Python<'_>,
    error: &treewright::QueryError,
    language: &Language,
    source: &str,
) -> PyErr {
    let place = format!("at row {}, column {}", error.row, error.column);
    let name = error
        .message
        .strip_prefix('"')
        .and_then(|it| it.strip_suffix('"'));
    let unknown = |what| format!("Invalid {what} {place}: {}", name.unwrap_or(&error.message));
    let exception = QueryError::new_err(match error.kind {
        QueryErrorKind::NodeType => unknown("node type"),
        QueryErrorKind::Field => unknown("field name"),
        QueryErrorKind::Capture => unknown("capture name"),
        QueryErrorKind::Structure => format!("Impossible pattern {place}"),
        QueryErrorKind::Syntax if error.offset == source.len() => "Unexpected EOF".into(),
        QueryErrorKind::Syntax => format!("Invalid syntax {place}"),
        QueryErrorKind::Predicate => return in_predicate(error.row, &error.message),
        QueryErrorKind::Language => error.message.clone(),
    });
    let note = match error.kind {
        QueryErrorKind::Syntax | QueryErrorKind::Structure => Some(error.message.clone()),
        _ => (error.nearest_name(language, source)).map(|name| format!("Did you mean '{name}'?")),
    };
    match note.map(|note| exception.add_note(py, note)) {
        Some(Err(other)) => other,
        _ => exception,
    }
}

pub fn in_predicate(row: usize, message: &str) -> PyErr {
    QueryError::new_err(format!(
        "Invalid predicate in pattern at row {row}: {message}"
    ))
}
