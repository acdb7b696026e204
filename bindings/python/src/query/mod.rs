//! `Query`.

mod cursor;
mod error;
mod predicates;
mod regex;
mod results;

use std::sync::Arc;

use pyo3::exceptions::{PyIndexError, PySystemError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};
use treewright::CaptureQuantifier;

pub use self::cursor::QueryCursor;
pub use self::error::{QueryError, exception};
use crate::arguments::{Text, Unsigned};
use crate::callbacks::detach_if;
use crate::cell::GilCell;
use crate::direct::members;
use crate::language::Language;

/// A source of this length takes long enough to let go of the GIL for.
const LONG_QUERY: usize = 256;

/// A compiled set of patterns for one language. A `QueryCursor` or `search` runs it.
#[pyclass(frozen, module = "treewright")]
pub struct Query {
    state: GilCell<State>,
    capture_names: Box<[Py<PyString>]>,
    source: Arc<str>,
    /// The language that it was compiled for.
    #[pyo3(get)]
    pub language: Py<Language>,
}

#[derive(Clone)]
struct State {
    /// A run shares it, so disabling something meanwhile makes a copy.
    query: Arc<treewright::Query>,
    disabled: Disabled,
}

/// The indexes of patterns, and the names of captures.
type Disabled = (Vec<usize>, Vec<String>);

impl Query {
    pub fn compiled(&self, py: Python<'_>) -> Arc<treewright::Query> {
        self.read(py, Arc::clone)
    }

    #[inline]
    fn read<T>(&self, py: Python<'_>, read: impl FnOnce(&Arc<treewright::Query>) -> T) -> T {
        self.state.with(py, |state| read(&state.query))
    }

    #[inline]
    fn of_pattern<T>(
        &self,
        py: Python<'_>,
        index: Unsigned,
        read: impl FnOnce(&treewright::Query, usize) -> T,
    ) -> PyResult<T> {
        self.read(py, |query| {
            Ok(read(
                query,
                check_index(index, query.pattern_count(), "count")?,
            ))
        })
    }
}

#[inline]
fn check_index(index: Unsigned, count: usize, what: &str) -> PyResult<usize> {
    match index.size() {
        index if index < count => Ok(index),
        index => Err(PyIndexError::new_err(format!(
            "Index {index} exceeds {what} {count}"
        ))),
    }
}

impl Query {
    pub fn add_members(py: Python<'_>) -> PyResult<()> {
        members!(&py.get_type::<Self>(), Query;
            get pattern_count, get capture_count, get string_count,
        )
    }

    fn pattern_count(&self, py: Python<'_>) -> usize {
        self.read(py, |query| query.pattern_count())
    }

    fn capture_count(&self, _: Python<'_>) -> usize {
        self.capture_names.len()
    }

    fn string_count(&self, py: Python<'_>) -> usize {
        self.read(py, |query| query.strings().len())
    }
}

#[pymethods]
impl Query {
    #[new]
    #[pyo3(signature = (language, source, /))]
    fn new(language: Bound<'_, Language>, source: Text<'_>) -> PyResult<Self> {
        let (py, source, raw) = (language.py(), source.0, language.get().get());
        let query = detach_if(py, source.len() >= LONG_QUERY, || {
            treewright::Query::with_raw_predicates(raw, source)
        });
        let mut query = query.map_err(|error| exception(py, &error, raw, source))?;
        predicates::read(py, &mut query, source)?;
        let names = query.capture_names().iter();
        Ok(Self {
            capture_names: names
                .map(|name| PyString::intern(py, name).unbind())
                .collect(),
            state: GilCell::new(State {
                query: Arc::new(query),
                disabled: Disabled::default(),
            }),
            source: source.into(),
            language: language.unbind(),
        })
    }

    #[pyo3(signature = (index, /))]
    fn start_byte_for_pattern(&self, py: Python<'_>, index: Unsigned) -> PyResult<usize> {
        self.of_pattern(py, index, treewright::Query::start_byte_for_pattern)
    }

    #[pyo3(signature = (index, /))]
    fn end_byte_for_pattern(&self, py: Python<'_>, index: Unsigned) -> PyResult<usize> {
        self.of_pattern(py, index, treewright::Query::end_byte_for_pattern)
    }

    /// Whether every match of a pattern starts at one node and lies inside it.
    #[pyo3(signature = (index, /))]
    fn is_pattern_rooted(&self, py: Python<'_>, index: Unsigned) -> PyResult<bool> {
        self.of_pattern(py, index, treewright::Query::is_pattern_rooted)
    }

    /// Whether a match of a pattern can depend on distant nodes.
    #[pyo3(signature = (index, /))]
    fn is_pattern_non_local(&self, py: Python<'_>, index: Unsigned) -> PyResult<bool> {
        self.of_pattern(py, index, treewright::Query::is_pattern_non_local)
    }

    /// Whether a match that has come to this offset of the source is sure to be completed.
    #[pyo3(signature = (index, /))]
    fn is_pattern_guaranteed_at_step(&self, py: Python<'_>, index: Unsigned) -> bool {
        self.read(py, |query| {
            query.is_pattern_guaranteed_at_step(index.size())
        })
    }

    #[pyo3(signature = (index, /))]
    fn capture_name(&self, index: Unsigned) -> PyResult<&Py<PyString>> {
        Ok(&self.capture_names[check_index(index, self.capture_names.len(), "count")?])
    }

    #[pyo3(signature = (pattern_index, capture_index, /))]
    fn capture_quantifier(
        &self,
        py: Python<'_>,
        pattern_index: Unsigned,
        capture_index: Unsigned,
    ) -> PyResult<&'static str> {
        let pattern = check_index(pattern_index, self.pattern_count(py), "pattern count")?;
        let capture = check_index(capture_index, self.capture_names.len(), "capture count")?;
        match self.read(py, |query| query.capture_quantifiers(pattern)[capture]) {
            CaptureQuantifier::Zero => Err(PySystemError::new_err(
                "the pattern does not have this capture",
            )),
            CaptureQuantifier::One => Ok(""),
            CaptureQuantifier::ZeroOrOne => Ok("?"),
            CaptureQuantifier::ZeroOrMore => Ok("*"),
            CaptureQuantifier::OneOrMore => Ok("+"),
        }
    }

    #[pyo3(signature = (index, /))]
    fn string_value<'py>(
        &self,
        py: Python<'py>,
        index: Unsigned,
    ) -> PyResult<Bound<'py, PyString>> {
        self.read(py, |query| {
            let strings = query.strings();
            Ok(PyString::new(
                py,
                &strings[check_index(index, strings.len(), "count")?],
            ))
        })
    }

    /// The keys and values of a pattern's `#set!` directives.
    #[pyo3(signature = (index, /))]
    fn pattern_settings<'py>(
        &self,
        py: Python<'py>,
        index: Unsigned,
    ) -> PyResult<Bound<'py, PyDict>> {
        let dict = PyDict::new(py);
        for setting in self.of_pattern(py, index, |query, index| {
            query.property_settings(index).to_vec()
        })? {
            dict.set_item(&*setting.key, setting.value.as_deref())?;
        }
        Ok(dict)
    }

    /// The keys of a pattern's `#is?` and `#is-not?`, each with its value and whether it is the former.
    #[pyo3(signature = (index, /))]
    fn pattern_assertions<'py>(
        &self,
        py: Python<'py>,
        index: Unsigned,
    ) -> PyResult<Bound<'py, PyDict>> {
        let dict = PyDict::new(py);
        for (property, holds) in self.of_pattern(py, index, |query, index| {
            query.property_predicates(index).to_vec()
        })? {
            dict.set_item(&*property.key, (property.value.as_deref(), holds))?;
        }
        Ok(dict)
    }

    /// Leaves a capture out of all matches, for good.
    #[pyo3(signature = (name, /))]
    fn disable_capture<'py>(this: Bound<'py, Self>, name: Text<'_>) -> Bound<'py, Self> {
        this.get().state.with(this.py(), |state| {
            if !state.disabled.1.iter().any(|known| known == name.0) {
                Arc::make_mut(&mut state.query).disable_capture(name.0);
                state.disabled.1.push(name.0.into());
            }
        });
        this
    }

    /// Keeps a pattern from matching, for good.
    #[pyo3(signature = (index, /))]
    fn disable_pattern(this: Bound<'_, Self>, index: Unsigned) -> PyResult<Bound<'_, Self>> {
        let index = this.get().of_pattern(this.py(), index, |_, index| index)?;
        this.get().state.with(this.py(), |state| {
            if !state.disabled.0.contains(&index) {
                Arc::make_mut(&mut state.query).disable_pattern(index);
                state.disabled.0.push(index);
            }
        });
        Ok(this)
    }

    /// A copy in which patterns and captures can be disabled on their own.
    fn copy(&self, py: Python<'_>) -> Self {
        Self {
            state: GilCell::new(self.state.with(py, |state| state.clone())),
            capture_names: self
                .capture_names
                .iter()
                .map(|name| name.clone_ref(py))
                .collect(),
            source: self.source.clone(),
            language: self.language.clone_ref(py),
        }
    }

    fn __copy__(&self, py: Python<'_>) -> Self {
        self.copy(py)
    }

    fn __getnewargs__(&self) -> (&Py<Language>, &str) {
        (&self.language, &self.source)
    }

    fn __getstate__(&self, py: Python<'_>) -> Disabled {
        self.state.with(py, |state| state.disabled.clone())
    }

    fn __setstate__(this: Bound<'_, Self>, disabled: Disabled) -> PyResult<()> {
        for name in &disabled.1 {
            Self::disable_capture(this.clone(), Text(name));
        }
        let disable =
            |&index| Self::disable_pattern(this.clone(), Unsigned(index as u32)).map(drop);
        disabled.0.iter().try_for_each(disable)
    }
}
