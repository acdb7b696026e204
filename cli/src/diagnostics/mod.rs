//! Syntax errors for people to read.

mod causes;
mod json;
mod quota;

use treewright::{Diagnostic, Range, Renderer};
use treewright_tools::source::Source;

pub use self::causes::{Cause, causes};
pub use self::json::{JsonDiagnostic, Position};
pub use self::quota::{Explanation, Quota};

/// The reports of errors in the file `name`. They have colours, which `anstream` removes where they
/// are not wanted.
pub fn render<'a>(
    name: &'a str,
    source: &'a Source,
    diagnostics: &'a [Diagnostic],
) -> impl Iterator<Item = String> {
    let mut renderer = renderer(name, source).colored(true);
    diagnostics.iter().map(move |it| renderer.diagnostic(it))
}

pub fn renderer<'a>(name: &'a str, source: &'a Source) -> Renderer<'a> {
    Renderer::new(name, source.bytes()).encoding(source.encoding().for_runtime())
}

/// `NAME:LINE:COLUMN`, as a report has it.
pub fn place(name: &str, source: &Source, range: &Range) -> String {
    let column = renderer(name, source).column(range);
    format!("{name}:{}:{}", range.start_point.row + 1, column + 1)
}
