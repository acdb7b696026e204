//! `Diagnostic` and `Repair`.

use pyo3::prelude::*;
use pyo3::types::PyBytes;
use treewright_tools::source::Encoding;

use crate::range::Range;
use crate::source::str_or_bytes;
use crate::tree::Tree;

pub fn of(py: Python<'_>, tree: &Tree, limit: usize) -> PyResult<Vec<Diagnostic>> {
    if !tree
        .held
        .with(py, |held| held.get().root_node().has_error())
        && tree.source().is_some()
    {
        return Ok(Vec::new());
    }
    let language = tree.language.get();
    tree.with_text(py, |tree, text, encoding| {
        let mut parser = language.lend_parser()?;
        let found = language.parse(py, true, || {
            parser.diagnose_slice(text, encoding.for_runtime(), tree, limit)
        })?;
        language.keep_parser(parser);
        Ok(found
            .into_iter()
            .map(|it| Diagnostic(it, encoding))
            .collect())
    })
}

/// One syntax error.
#[pyclass(frozen, module = "treewright")]
pub struct Diagnostic(treewright::Diagnostic, Encoding);

#[pymethods]
impl Diagnostic {
    /// A sentence, such as "expected `,` or `]`, found `2`".
    #[getter]
    fn message(&self) -> String {
        self.0.to_string()
    }

    /// The first token that the parser could not take.
    #[getter]
    fn range(&self) -> Range {
        self.0.range.into()
    }

    /// The type of that token.
    #[getter]
    fn found(&self) -> &str {
        &self.0.found.kind
    }

    /// The types of the tokens that could have come there, from the likeliest.
    #[getter]
    fn expected(&self) -> Vec<&str> {
        self.0.expected.iter().map(|it| it.kind.as_str()).collect()
    }

    /// The type and range of the innermost named node that the error is in, unless that is the root.
    #[getter]
    fn construct(&self) -> Option<(&str, Range)> {
        (self.0.construct.as_ref()).map(|it| (it.kind.as_str(), it.range.into()))
    }

    /// Ways to repair it, from the best. There may be none.
    #[getter]
    fn repairs(&self) -> Vec<Repair> {
        self.0
            .repairs
            .iter()
            .map(|it| Repair(it.clone(), self.1))
            .collect()
    }

    fn __str__(&self) -> String {
        self.message()
    }

    fn __repr__(&self) -> String {
        format!("<Diagnostic at {}: {}>", self.0.range.start_point, self.0)
    }
}

/// Changes to a text, after which it parses past an error.
#[pyclass(frozen, module = "treewright")]
pub struct Repair(treewright::Repair, Encoding);

#[pymethods]
impl Repair {
    /// A phrase, such as "insert `,`".
    #[getter]
    fn message(&self) -> String {
        self.0.to_string()
    }

    /// Each range of the text with what replaces it, in order.
    #[getter]
    fn edits(&self) -> Vec<(Range, &str)> {
        self.0
            .edits
            .iter()
            .map(|it| (it.range.into(), it.text.as_str()))
            .collect()
    }

    /// The text that was diagnosed, with the edits made.
    #[pyo3(signature = (source, /))]
    fn apply<'py>(&self, source: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyBytes>> {
        let mended = (self.0).apply_encoded(&str_or_bytes(source)?, |text| self.1.encode(text));
        Ok(PyBytes::new(source.py(), &mended))
    }

    fn __str__(&self) -> String {
        self.message()
    }

    fn __repr__(&self) -> String {
        format!("<Repair {}>", self.0)
    }
}
