//! Calls into Python from inside the runtime, which has no way to pass an exception on.
//!
//! The first exception is kept for its thread. No callback runs after it, and it is raised once the
//! runtime has returned.

use std::cell::RefCell;

use pyo3::exceptions::{PyRuntimeError, PyTypeError};
use pyo3::prelude::*;

use crate::arguments::type_name;

thread_local! {
    static FAILURE: RefCell<Option<PyErr>> = const { RefCell::new(None) };
}

/// Gives nothing if this callback fails, or an earlier one has.
pub fn call<T>(callback: impl FnOnce(Python<'_>) -> PyResult<T>) -> Option<T> {
    if has_failed() {
        return None;
    }
    let result = Python::try_attach(callback)
        .unwrap_or_else(|| Err(PyRuntimeError::new_err("the interpreter is shutting down")));
    result.map_err(|error| FAILURE.set(Some(error))).ok()
}

pub fn has_failed() -> bool {
    FAILURE.with_borrow(Option::is_some)
}

/// Raises the exception that was kept, if there is one.
pub fn finish() -> PyResult<()> {
    FAILURE.take().map_or(Ok(()), Err)
}

/// Refuses an argument that was given and cannot be called.
pub fn check(name: &str, argument: Option<&Bound<'_, PyAny>>) -> PyResult<()> {
    match argument.filter(|it| !it.is_callable()) {
        Some(other) => Err(PyTypeError::new_err(format!(
            "{name} must be a callable, not {}",
            type_name(other)
        ))),
        None => Ok(()),
    }
}

/// Lets other threads run during `work` if it `is_long`. Taking the GIL back can cost milliseconds.
#[inline]
pub fn detach_if<T: Send>(py: Python<'_>, is_long: bool, work: impl FnOnce() -> T + Send) -> T {
    if is_long { py.detach(work) } else { work() }
}
