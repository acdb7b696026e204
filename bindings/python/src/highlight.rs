//! `Highlighter`.

use std::collections::HashMap;
use std::sync::LazyLock;

use pyo3::exceptions::{PyRuntimeWarning, PyValueError};
use pyo3::prelude::*;
use treewright_highlight::{Error, HighlightConfiguration, HtmlRenderer, Theme};
use treewright_loader::QueryKind;

use crate::language::{Language, take_turn};
use crate::query;
use crate::source::as_utf8;

static THEME: LazyLock<Theme> = LazyLock::new(Theme::default);

/// Turns texts of one language into HTML. Threads can share it.
#[pyclass(frozen, module = "treewright")]
pub struct Highlighter {
    configuration: HighlightConfiguration,
    language: Py<Language>,
}

#[pymethods]
impl Highlighter {
    /// A language from `Language.from_grammar` has its own queries for those that are not given.
    #[new]
    #[pyo3(signature = (language, highlights = None, injections = None, locals = None))]
    fn new(
        language: Bound<'_, Language>,
        highlights: Option<String>,
        injections: Option<String>,
        locals: Option<String>,
    ) -> PyResult<Self> {
        let (py, own) = (language.py(), language.get());
        let highlights = required(
            own.query_or_own(highlights, QueryKind::Highlights)?,
            "HIGHLIGHTS",
        )?;
        let injections = own
            .query_or_own(injections, QueryKind::Injections)?
            .unwrap_or_default();
        let locals = own
            .query_or_own(locals, QueryKind::Locals)?
            .unwrap_or_default();
        let raw = own.get();
        let name = raw.name().unwrap_or_default();
        let compiled = py.detach(|| {
            HighlightConfiguration::new(raw.clone(), name, &highlights, &injections, &locals)
        });
        let queries = [
            ("highlights", &highlights),
            ("injections", &injections),
            ("locals", &locals),
        ];
        let mut configuration =
            compiled.map_err(|error| explain(py, raw, &queries, error.into()))?;
        configuration.read_editor_predicates();
        configuration.configure(THEME.names());
        Ok(Self {
            configuration,
            language: language.unbind(),
        })
    }

    /// The text with a `span` for each highlight, to go inside `<pre class="highlight">`. `injected` has
    /// the highlighters of other languages in it, by the names that its injections use.
    #[pyo3(signature = (source, /, *, injected = None, inline_styles = false))]
    fn html(
        &self,
        source: &Bound<'_, PyAny>,
        injected: Option<HashMap<String, Py<Self>>>,
        inline_styles: bool,
    ) -> PyResult<String> {
        let (py, text, injected) = (source.py(), as_utf8(source)?, injected.unwrap_or_default());

        let own = &self.configuration;
        let find = |name: &str| match injected.get(name) {
            Some(other) => Some(&other.get().configuration),
            None => (name == own.language_name).then_some(own),
        };
        let mut highlighter = treewright_highlight::Highlighter::new();
        highlighter.parser = self.language.get().lend_parser()?;
        let mut renderer = HtmlRenderer::new();
        let rendered = take_turn(py, || {
            let events = highlighter.highlight(own, &text, None, None, find)?;
            renderer.render(events, &text, &|highlight, html| {
                html.extend(attributes(inline_styles)[highlight.0].as_bytes());
            })
        })?;
        rendered.map_err(exception)?;
        warn_if_incomplete(
            py,
            highlighter.did_exceed_match_limit() || highlighter.did_exceed_injection_limit(),
        )?;
        self.language.get().keep_parser(highlighter.parser);
        Ok(String::from_utf8(renderer.html)?)
    }

    /// The CSS for the classes that `html` gives.
    #[staticmethod]
    fn stylesheet() -> String {
        THEME.stylesheet()
    }
}

/// The attributes of each highlight's `span`.
fn attributes(is_inline: bool) -> &'static [String] {
    static ATTRIBUTES: LazyLock<[Vec<String>; 2]> = LazyLock::new(|| {
        [Theme::class_attribute, Theme::style_attribute].map(|attribute| {
            let highlights = (0..THEME.names().len()).map(treewright_highlight::Highlight);
            highlights
                .map(|highlight| attribute(&THEME, highlight))
                .collect()
        })
    });
    &ATTRIBUTES[usize::from(is_inline)]
}

pub fn required(query: Option<String>, constant: &str) -> PyResult<String> {
    query.ok_or_else(|| {
        PyValueError::new_err(format!(
            "a compiled grammar has no queries of its own, so give one, such as its package's {constant}_QUERY"
        ))
    })
}

/// The queries were compiled as one text, so this finds the faulty one, for an error with its own rows.
pub fn explain(
    py: Python<'_>,
    language: &treewright::Language,
    queries: &[(&str, &String)],
    error: Error,
) -> PyErr {
    let fault = queries.iter().find_map(|(name, source)| {
        let fault = query::exception(
            py,
            &treewright::Query::new(language, source).err()?,
            language,
            source,
        );
        Some(
            fault
                .add_note(py, format!("It is in the {name} query."))
                .err()
                .unwrap_or(fault),
        )
    });
    fault.unwrap_or_else(|| exception(error))
}

pub fn exception(error: Error) -> PyErr {
    match error {
        Error::Query(error) => query::QueryError::new_err(error.to_string()),
        other => PyValueError::new_err(other.to_string()),
    }
}

pub fn warn_if_incomplete(py: Python<'_>, is_incomplete: bool) -> PyResult<()> {
    let message =
        c"the result is incomplete: a query had too many matches at once, or too many injections";
    match is_incomplete {
        true => PyErr::warn(py, &py.get_type::<PyRuntimeWarning>(), message, 1),
        false => Ok(()),
    }
}
