//! `Batch`, and the iterator over a search's batches.

use std::sync::Mutex;

use arrow_array::cast::AsArray;
use arrow_array::types::{UInt32Type, UInt64Type};
use arrow_array::{Array, RecordBatch};
use arrow_schema::DataType;
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::types::{PyCapsule, PyDict, PyString};

use super::arrow;
use super::run::Run;

/// Rows in Arrow's format, which pyarrow, Polars and DuckDB read as they are.
#[pyclass(frozen, module = "treewright")]
pub struct Batch(pub(super) RecordBatch);

#[pymethods]
impl Batch {
    fn __len__(&self) -> usize {
        self.0.num_rows()
    }

    /// Each row as a dict, for a program without an Arrow library.
    fn to_pylist<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyDict>>> {
        let rows = Vec::from_iter((0..self.0.num_rows()).map(|_| PyDict::new(py)));
        let names = self
            .0
            .schema_ref()
            .fields()
            .iter()
            .map(|field| PyString::intern(py, field.name()));
        let columns = Vec::from_iter(names.zip(self.0.columns()));
        for (index, row) in rows.iter().enumerate() {
            for (name, column) in &columns {
                row.set_item(name, value(py, column, index)?)?;
            }
        }
        Ok(rows)
    }

    fn __arrow_c_schema__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyCapsule>> {
        arrow::export_schema(py, self.0.schema_ref())
    }

    #[pyo3(signature = (requested_schema = None))]
    fn __arrow_c_array__<'py>(
        &self,
        py: Python<'py>,
        requested_schema: Option<Bound<'py, PyAny>>,
    ) -> PyResult<(Bound<'py, PyCapsule>, Bound<'py, PyCapsule>)> {
        drop(requested_schema);
        Ok((
            self.__arrow_c_schema__(py)?,
            arrow::export_array(py, &self.0)?,
        ))
    }

    #[pyo3(signature = (requested_schema = None))]
    fn __arrow_c_stream__<'py>(
        &self,
        py: Python<'py>,
        requested_schema: Option<Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyCapsule>> {
        drop(requested_schema);
        arrow::export_stream(py, self.0.schema(), std::iter::once(Ok(self.0.clone())))
    }

    fn __repr__(&self) -> String {
        let names = Vec::from_iter(
            self.0
                .schema_ref()
                .fields()
                .iter()
                .map(|field| field.name().as_str()),
        );
        format!(
            "<Batch of {} rows: {}>",
            self.0.num_rows(),
            names.join(", ")
        )
    }
}

/// It knows the types that our tables have.
fn value(py: Python<'_>, column: &dyn Array, row: usize) -> PyResult<Py<PyAny>> {
    match column.data_type() {
        _ if column.is_null(row) => Ok(py.None()),
        DataType::Boolean => column.as_boolean().value(row).into_py_any(py),
        DataType::UInt32 => column
            .as_primitive::<UInt32Type>()
            .value(row)
            .into_py_any(py),
        DataType::UInt64 => column
            .as_primitive::<UInt64Type>()
            .value(row)
            .into_py_any(py),
        _ => column.as_string::<i64>().value(row).into_py_any(py),
    }
}

/// One run of a search.
#[pyclass(frozen, module = "treewright")]
pub struct Batches(Mutex<Run>);

impl Batches {
    pub fn new(run: Run) -> Self {
        Self(Mutex::new(run))
    }
}

#[pymethods]
impl Batches {
    fn __iter__(this: Py<Self>) -> Py<Self> {
        this
    }

    fn __next__(&self, py: Python<'_>) -> PyResult<Option<Batch>> {
        let in_use = |_| PyRuntimeError::new_err("the search is already being read");
        let run = &mut *self.0.try_lock().map_err(in_use)?;
        Ok(py.detach(|| run.next(None))?.map(Batch))
    }
}
