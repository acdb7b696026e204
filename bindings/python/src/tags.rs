//! `Tagger` and `Tag`.

use pyo3::prelude::*;
use pyo3::types::PyString;
use treewright_highlight::Error;
use treewright_highlight::tags::{TagsConfiguration, TagsContext};
use treewright_loader::QueryKind;
use treewright_tools::source::Encoding;

use crate::highlight::{exception, explain, required, warn_if_incomplete};
use crate::language::Language;
use crate::range::Range;
use crate::source::{as_utf8, slice};

/// Finds definitions and references in texts of one language. Threads can share it.
#[pyclass(frozen, module = "treewright")]
pub struct Tagger {
    configuration: TagsConfiguration,
    language: Py<Language>,
}

#[pymethods]
impl Tagger {
    /// A language from `Language.from_grammar` has its own queries for those that are not given.
    #[new]
    #[pyo3(signature = (language, tags = None, locals = None))]
    fn new(
        language: Bound<'_, Language>,
        tags: Option<String>,
        locals: Option<String>,
    ) -> PyResult<Self> {
        let (py, own) = (language.py(), language.get());
        let tags = required(own.query_or_own(tags, QueryKind::Tags)?, "TAGS")?;
        let locals = own
            .query_or_own(locals, QueryKind::Locals)?
            .unwrap_or_default();
        let raw = own.get();
        let compiled = py.detach(|| TagsConfiguration::new(raw.clone(), &tags, &locals));
        let mut configuration = compiled
            .map_err(|error| explain(py, raw, &[("tags", &tags), ("locals", &locals)], error))?;
        configuration.query.read_editor_predicates();
        Ok(Self {
            configuration,
            language: language.unbind(),
        })
    }

    /// The tags of a text, in the order of their names.
    #[pyo3(signature = (source, /))]
    fn tags(&self, source: &Bound<'_, PyAny>) -> PyResult<Vec<Tag>> {
        let (py, text, language) = (source.py(), as_utf8(source)?, self.language.get());
        let mut context = TagsContext::new();
        context.parser = language.lend_parser()?;
        let found = language.parse(py, true, || -> Result<Vec<_>, Error> {
            context
                .generate_tags(&self.configuration, &text, None)?
                .0
                .collect()
        })?;
        warn_if_incomplete(py, context.did_exceed_match_limit())?;
        language.keep_parser(context.parser);
        let text_of = |range| Encoding::Utf8.decode(slice(&text, range));
        let tags = found.map_err(exception)?.into_iter().map(|tag| Tag {
            name: PyString::new(py, &text_of(tag.name_range.clone())).unbind(),
            kind: PyString::intern(py, self.configuration.syntax_type_name(tag.syntax_type_id))
                .unbind(),
            is_definition: tag.is_definition,
            byte_range: (tag.range.start, tag.range.end),
            line: text_of(tag.line_range).into_owned(),
            docs: tag.docs,
            name_range: treewright::Range {
                start_byte: tag.name_range.start,
                end_byte: tag.name_range.end,
                start_point: tag.span.start,
                end_point: tag.span.end,
            },
        });
        Ok(tags.collect())
    }
}

/// A definition or a reference.
#[pyclass(frozen, module = "treewright")]
pub struct Tag {
    #[pyo3(get)]
    name: Py<PyString>,
    /// Such as "function" or "call".
    #[pyo3(get)]
    kind: Py<PyString>,
    #[pyo3(get)]
    is_definition: bool,
    /// The bytes of the whole thing, with its name.
    #[pyo3(get)]
    byte_range: (usize, usize),
    /// The name's line, without white space around it, and cut after 180 bytes.
    #[pyo3(get)]
    line: String,
    #[pyo3(get)]
    docs: Option<String>,
    name_range: treewright::Range,
}

#[pymethods]
impl Tag {
    #[getter]
    fn name_range(&self) -> Range {
        self.name_range.into()
    }

    fn __repr__(&self) -> String {
        let role = if self.is_definition {
            "definition"
        } else {
            "reference"
        };
        format!(
            "<Tag {role}.{} {} at {}>",
            self.kind, self.name, self.name_range.start_point
        )
    }
}
