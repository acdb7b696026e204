//! Results as Arrow tables, which need no Python object for each node.
//!
//! The thread that reads a search takes `inputs` and hands them out in jobs. Each `worker` turns its job into
//! `rows`. `run` puts those together in the order of the inputs, and `arrow` passes them on without a copy.

mod arrow;
mod batch;
mod inputs;
mod nodes;
mod progress;
mod rows;
mod run;
mod worker;

use std::sync::Arc;
use std::time::Duration;

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

pub use self::batch::Batch;
use self::inputs::Inputs;
pub use self::nodes::nodes;
use self::run::Run;
use self::worker::Task;
use crate::language::Language;
use crate::query::{Query, QueryError};

/// A tree takes several times the memory of its text, on each thread.
const DEFAULT_MAX_BYTES: u64 = 256 << 20;

/// Finds every capture of every match in files and folders, or in `texts`, on all cores.
/// Nothing is read until the result is.
#[pyfunction]
#[pyo3(signature = (
    query, paths = None, *, texts = None, file_types = None, threads = None,
    max_bytes = DEFAULT_MAX_BYTES, timeout = None, progress = true,
))]
#[expect(clippy::too_many_arguments, reason = "most are keywords")]
pub fn search(
    query: Bound<'_, Query>,
    paths: Option<Bound<'_, PyAny>>,
    texts: Option<Bound<'_, PyAny>>,
    file_types: Option<Bound<'_, PyAny>>,
    threads: Option<usize>,
    max_bytes: u64,
    timeout: Option<f64>,
    progress: bool,
) -> PyResult<Search> {
    let py = query.py();
    let language = query.get().language.bind(py);
    let inputs = match (paths, texts, file_types) {
        (Some(paths), None, Some(types)) => Inputs::of_paths(&paths, one_or_many(&types)?)?,
        (Some(paths), None, None) => Inputs::of_paths(&paths, Language::file_types(language)?)?,
        (None, Some(texts), None) => Inputs::of_texts(&texts)?,
        _ => {
            return Err(PyTypeError::new_err(
                "search takes either paths, perhaps with file_types, or texts",
            ));
        }
    };
    let compiled = with_editor_predicates(query.get().compiled(py))?;
    let bad_timeout = |_| PyValueError::new_err("timeout must be a number of seconds, from 0");
    let task = Task {
        schema: rows::schema(inputs.are_texts()),
        query: compiled,
        language: language.clone().unbind(),
        max_bytes: max_bytes.min(treewright::Parser::TOO_MANY_BYTES as u64 - 1),
        timeout: timeout
            .map(Duration::try_from_secs_f64)
            .transpose()
            .map_err(bad_timeout)?,
    };
    let threads = match threads {
        Some(0) => return Err(PyValueError::new_err("threads must be at least 1")),
        Some(threads) => threads,
        None => std::thread::available_parallelism().map_or(1, usize::from),
    };
    Ok(Search {
        task: Arc::new(task),
        inputs,
        threads,
        shows_progress: progress,
    })
}

fn one_or_many(strings: &Bound<'_, PyAny>) -> PyResult<Vec<String>> {
    match strings.extract() {
        Ok(only) => Ok(vec![only]),
        Err(_) => strings.try_iter()?.map(|it| it?.extract()).collect(),
    }
}

/// Passing over a predicate that cannot be evaluated would give rows that the query rules out.
fn with_editor_predicates(query: Arc<treewright::Query>) -> PyResult<Arc<treewright::Query>> {
    let mut query = Arc::unwrap_or_clone(query);
    let faults = query.read_editor_predicates();
    match faults.iter().find(|fault| fault.is_unevaluated()) {
        Some(fault) => Err(QueryError::new_err(fault.to_string())),
        None => Ok(query.into()),
    }
}

/// The rows of a search. Each reading of it, as Arrow or as an iterable of batches, runs the search.
#[pyclass(frozen, module = "treewright")]
pub struct Search {
    task: Arc<Task>,
    inputs: Inputs,
    threads: usize,
    shows_progress: bool,
}

impl Search {
    fn run(&self) -> Run {
        Run::new(
            self.task.clone(),
            self.inputs.clone(),
            self.threads,
            self.shows_progress,
        )
    }
}

#[pymethods]
impl Search {
    fn __iter__(&self) -> batch::Batches {
        batch::Batches::new(self.run())
    }

    fn __arrow_c_schema__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyCapsule>> {
        arrow::export_schema(py, &self.task.schema)
    }

    #[pyo3(signature = (requested_schema = None))]
    fn __arrow_c_stream__<'py>(
        &self,
        py: Python<'py>,
        requested_schema: Option<Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyCapsule>> {
        // The protocol lets a producer keep to its own schema.
        drop(requested_schema);
        arrow::export_stream(py, self.task.schema.clone(), self.run().into_arrow())
    }
}
