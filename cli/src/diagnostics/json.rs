//! Diagnostics as JSON. docs/errors.md describes the members.

use serde::Serialize;
use treewright::{Diagnostic, Point, Range, RepairEdit, RepairKind, Terminal};

#[derive(Serialize)]
pub struct JsonDiagnostic<'a> {
    message: String,
    #[serde(flatten)]
    place: Place,
    found: Token<'a>,
    expected: Vec<Token<'a>>,
    construct: Option<Construct<'a>>,
    repairs: Vec<Repair<'a>>,
}

#[derive(Serialize)]
struct Place {
    start: Position,
    end: Position,
    start_byte: usize,
    end_byte: usize,
}

#[derive(Serialize)]
pub struct Position {
    row: usize,
    column: usize,
}

#[derive(Serialize)]
struct Token<'a> {
    kind: &'a str,
    named: bool,
}

#[derive(Serialize)]
struct Construct<'a> {
    kind: &'a str,
    #[serde(flatten)]
    place: Place,
}

#[derive(Serialize)]
struct Repair<'a> {
    message: String,
    edits: Vec<Edit<'a>>,
}

#[derive(Serialize)]
struct Edit<'a> {
    action: &'static str,
    token: Token<'a>,
    #[serde(flatten)]
    place: Place,
    text: &'a str,
}

impl<'a> From<&'a Diagnostic> for JsonDiagnostic<'a> {
    fn from(diagnostic: &'a Diagnostic) -> Self {
        let repairs = diagnostic.repairs.iter().map(|repair| Repair {
            message: repair.to_string(),
            edits: repair.edits.iter().map(Edit::from).collect(),
        });
        Self {
            message: diagnostic.to_string(),
            place: diagnostic.range.into(),
            found: (&diagnostic.found).into(),
            expected: diagnostic.expected.iter().map(Token::from).collect(),
            construct: diagnostic.construct.as_ref().map(|construct| Construct {
                kind: &construct.kind,
                place: construct.range.into(),
            }),
            repairs: repairs.collect(),
        }
    }
}

impl<'a> From<&'a RepairEdit> for Edit<'a> {
    fn from(edit: &'a RepairEdit) -> Self {
        Self {
            action: match edit.kind {
                RepairKind::Insert => "insert",
                RepairKind::Delete => "delete",
            },
            token: (&edit.token).into(),
            place: edit.range.into(),
            text: &edit.text,
        }
    }
}

impl<'a> From<&'a Terminal> for Token<'a> {
    fn from(terminal: &'a Terminal) -> Self {
        Self {
            kind: &terminal.kind,
            named: terminal.is_named,
        }
    }
}

impl From<Range> for Place {
    fn from(range: Range) -> Self {
        Self {
            start: range.start_point.into(),
            end: range.end_point.into(),
            start_byte: range.start_byte,
            end_byte: range.end_byte,
        }
    }
}

impl From<Point> for Position {
    fn from(Point { row, column }: Point) -> Self {
        Self { row, column }
    }
}
