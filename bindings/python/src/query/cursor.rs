//! `QueryCursor`.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};

use super::Query;
use super::results::{Captures, Matches, Results, Run};
use crate::arguments::Unsigned;
use crate::callbacks;
use crate::cell::GilCell;
use crate::direct::members;
use crate::node::Node;
use crate::point::Point;
use crate::source::Content;

/// A node of this many bytes takes long enough to let go of the GIL for.
const LONG_NODE: usize = 8192;

/// Runs a query, within the ranges and limits that have been set on it.
#[pyclass(frozen, module = "treewright")]
pub struct QueryCursor {
    /// A run works on a copy, so threads can share a cursor.
    settings: GilCell<treewright::QueryCursor>,
    exceeded_limit: GilCell<bool>,
    query: Py<Query>,
}

impl QueryCursor {
    fn run<'py, R: Results>(
        &self,
        py: Python<'py>,
        node: &Node,
        predicate: Option<Bound<'py, PyAny>>,
        progress: Option<Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, R::Output>> {
        callbacks::check("predicate", predicate.as_ref())?;
        callbacks::check("progress_callback", progress.as_ref())?;
        let (query, tree) = (self.query.get(), node.tree.get());
        let (held, compiled) = (tree.snapshot(py), query.compiled(py));
        let run = Run {
            query: &compiled,
            names: &query.capture_names,
            tree: &node.tree,
            held: &held,
            // SAFETY: the handle is of that tree.
            node: unsafe { held.node(node.handle(py)) },
            source: tree.source(),
            predicate: predicate.as_ref().map(Bound::as_unbound),
            progress: progress.as_ref().map(Bound::as_unbound),
        };
        let has_reader = run
            .source
            .is_some_and(|source| matches!(source.text, Content::Reader(_)));
        let calls_back = has_reader || predicate.is_some() || progress.is_some();
        let is_long = !calls_back && run.node.byte_range().len() >= LONG_NODE;
        let settings = self.settings.with(py, |settings| settings.clone());
        let (results, exceeded_limit) =
            callbacks::detach_if(py, is_long, || run.collect::<R>(settings));
        self.exceeded_limit.replace(py, exceeded_limit);
        callbacks::finish()?;
        results.into_python(py, &run)
    }

    fn set<'py>(
        this: Bound<'py, Self>,
        change: impl FnOnce(&mut treewright::QueryCursor) -> &mut treewright::QueryCursor,
    ) -> Bound<'py, Self> {
        this.get()
            .settings
            .with(this.py(), |settings| _ = change(settings));
        this
    }
}

/// An end of 0 is no end.
fn range<T: Default + PartialOrd>(start: T, end: T, unit: &str) -> PyResult<std::ops::Range<T>> {
    match start > end && end != T::default() {
        true => Err(PyValueError::new_err(format!("invalid {unit} range"))),
        false => Ok(start..end),
    }
}

impl QueryCursor {
    pub fn add_members(py: Python<'_>) -> PyResult<()> {
        members!(&py.get_type::<Self>(), QueryCursor;
            get did_exceed_match_limit,
        )
    }

    /// Whether the last run gave up any match.
    fn did_exceed_match_limit(&self, py: Python<'_>) -> bool {
        self.exceeded_limit.with(py, |exceeded| *exceeded)
    }
}

#[pymethods]
impl QueryCursor {
    #[new]
    #[pyo3(signature = (query, *, match_limit = Unsigned(u32::MAX)), text_signature = "(query, *, match_limit=0xFFFFFFFF)")]
    fn new(query: Py<Query>, match_limit: Unsigned) -> Self {
        let mut settings = treewright::QueryCursor::new();
        settings.set_match_limit(match_limit.0);
        Self {
            settings: GilCell::new(settings),
            exceeded_limit: GilCell::default(),
            query,
        }
    }

    /// How many matches may be incomplete at once.
    #[getter]
    fn match_limit(&self, py: Python<'_>) -> u32 {
        self.settings.with(py, |settings| settings.match_limit())
    }

    #[setter]
    fn set_match_limit(&self, py: Python<'_>, limit: Option<Unsigned>) {
        let limit = limit.map_or(u32::MAX, |limit| limit.0);
        self.settings
            .with(py, |settings| settings.set_match_limit(limit));
    }

    #[deleter]
    fn delete_match_limit(&self, py: Python<'_>) {
        self.set_match_limit(py, None);
    }

    /// Keeps to the matches whose root is at most this many levels below the node that is searched.
    #[pyo3(signature = (depth, /))]
    fn set_max_start_depth(this: Bound<'_, Self>, depth: Unsigned) -> Bound<'_, Self> {
        Self::set(this, |settings| settings.set_max_start_depth(Some(depth.0)))
    }

    /// Keeps to the matches that overlap this range.
    #[pyo3(signature = (start, end, /))]
    fn set_byte_range(
        this: Bound<'_, Self>,
        start: Unsigned,
        end: Unsigned,
    ) -> PyResult<Bound<'_, Self>> {
        let range = range(start.size(), end.size(), "byte")?;
        Ok(Self::set(this, |settings| settings.set_byte_range(range)))
    }

    /// Keeps to the matches that lie wholly inside this range.
    #[pyo3(signature = (start, end, /))]
    fn set_containing_byte_range(
        this: Bound<'_, Self>,
        start: Unsigned,
        end: Unsigned,
    ) -> PyResult<Bound<'_, Self>> {
        let range = range(start.size(), end.size(), "byte")?;
        Ok(Self::set(this, |settings| {
            settings.set_containing_byte_range(range)
        }))
    }

    #[pyo3(signature = (start, end, /))]
    fn set_point_range(
        this: Bound<'_, Self>,
        start: Point,
        end: Point,
    ) -> PyResult<Bound<'_, Self>> {
        let range = range(start.0, end.0, "point")?;
        Ok(Self::set(this, |settings| settings.set_point_range(range)))
    }

    #[pyo3(signature = (start, end, /))]
    fn set_containing_point_range(
        this: Bound<'_, Self>,
        start: Point,
        end: Point,
    ) -> PyResult<Bound<'_, Self>> {
        let range = range(start.0, end.0, "point")?;
        Ok(Self::set(this, |settings| {
            settings.set_containing_point_range(range)
        }))
    }

    /// The nodes of each capture, in the order of the text. `predicate` decides the predicates that are not built in.
    #[pyo3(signature = (node, /, predicate = None, progress_callback = None))]
    fn captures<'py>(
        &self,
        py: Python<'py>,
        node: &Node,
        predicate: Option<Bound<'py, PyAny>>,
        progress_callback: Option<Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyDict>> {
        self.run::<Captures>(py, node, predicate, progress_callback)
    }

    /// Each match, as its pattern's index and the nodes of each of its captures.
    #[pyo3(signature = (node, /, predicate = None, progress_callback = None))]
    fn matches<'py>(
        &self,
        py: Python<'py>,
        node: &Node,
        predicate: Option<Bound<'py, PyAny>>,
        progress_callback: Option<Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyList>> {
        self.run::<Matches>(py, node, predicate, progress_callback)
    }
}
