//! Arrow's PyCapsule interface, through which libraries share columns without knowing of each other.

use std::ffi::CStr;

use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema, from_ffi};
use arrow_array::ffi_stream::{ArrayStreamReader, FFI_ArrowArrayStream};
use arrow_array::{Array, ArrayRef, RecordBatch, RecordBatchIterator, StructArray, make_array};
use arrow_schema::{ArrowError, Schema, SchemaRef};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

const SCHEMA: &CStr = c"arrow_schema";
const ARRAY: &CStr = c"arrow_array";
const STREAM: &CStr = c"arrow_array_stream";

pub fn export_schema<'py>(py: Python<'py>, schema: &Schema) -> PyResult<Bound<'py, PyCapsule>> {
    PyCapsule::new_with_value(
        py,
        FFI_ArrowSchema::try_from(schema).map_err(exception)?,
        SCHEMA,
    )
}

pub fn export_array<'py>(py: Python<'py>, batch: &RecordBatch) -> PyResult<Bound<'py, PyCapsule>> {
    let columns = StructArray::from(batch.clone()).into_data();
    PyCapsule::new_with_value(py, FFI_ArrowArray::new(&columns), ARRAY)
}

pub fn export_stream(
    py: Python<'_>,
    schema: SchemaRef,
    batches: impl Iterator<Item = Result<RecordBatch, ArrowError>> + Send + 'static,
) -> PyResult<Bound<'_, PyCapsule>> {
    let reader = Box::new(RecordBatchIterator::new(batches, schema));
    PyCapsule::new_with_value(py, FFI_ArrowArrayStream::new(reader), STREAM)
}

pub type Chunks = Box<dyn Iterator<Item = Result<ArrayRef, ArrowError>> + Send>;

/// The chunks of a column, if it is an Arrow one.
pub fn import_column(column: &Bound<'_, PyAny>) -> PyResult<Option<Chunks>> {
    if let Some(export) = column.getattr_opt("__arrow_c_array__")? {
        let (schema, array): (Bound<'_, PyCapsule>, Bound<'_, PyCapsule>) =
            export.call0()?.extract()?;
        let (schema, array) = (
            schema.pointer_checked(Some(SCHEMA))?,
            array.pointer_checked(Some(ARRAY))?,
        );
        // SAFETY: capsules with these names hold these structures, and a consumer may move the array out.
        let data = unsafe {
            from_ffi(
                FFI_ArrowArray::from_raw(array.as_ptr().cast()),
                schema.cast().as_ref(),
            )
        };
        return Ok(Some(Box::new(std::iter::once(data.map(make_array)))));
    }
    let Some(export) = column.getattr_opt("__arrow_c_stream__")? else {
        return Ok(None);
    };
    let capsule = export.call0()?.cast_into::<PyCapsule>()?;
    // SAFETY: a capsule with this name holds a stream, and a consumer may move it out.
    let stream = unsafe {
        FFI_ArrowArrayStream::from_raw(capsule.pointer_checked(Some(STREAM))?.as_ptr().cast())
    };
    Ok(Some(Box::new(
        ArrayStreamReader::try_new(stream).map_err(exception)?,
    )))
}

pub fn exception(error: ArrowError) -> PyErr {
    PyValueError::new_err(error.to_string())
}
