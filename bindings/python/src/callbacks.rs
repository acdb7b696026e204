//! Calls into Python from inside the runtime, which has no way to pass an exception on.
//!
//! The first exception is kept for its thread. No callback runs after it, and it is raised once the
//! runtime has returned.

use std::cell::RefCell;
use std::hint::black_box;
use std::mem::transmute;

use pyo3::exceptions::{PyRuntimeError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::{PyIterator, PyTuple};
use pyo3::{IntoPyObjectExt, ffi};

use crate::arguments::type_name;
use crate::direct::Pointer;

thread_local! {
    static FAILURE: RefCell<Option<PyErr>> = const { RefCell::new(None) };
}

/// Gives nothing if this callback fails, or an earlier one has.
pub fn call<T>(callback: impl FnOnce(Python<'_>) -> PyResult<T>) -> Option<T> {
    if has_failed() {
        return None;
    }
    let result = crate::exit::attach(callback)
        .unwrap_or_else(|| Err(PyRuntimeError::new_err("the interpreter is shutting down")));
    result.map_err(|error| FAILURE.set(Some(error))).ok()
}

/// Calls the user's function.
pub fn invoke<'py>(
    function: &Bound<'py, PyAny>,
    arguments: impl IntoPyObject<'py, Target = PyTuple>,
) -> PyResult<Bound<'py, PyAny>> {
    let py = function.py();
    let arguments = arguments.into_bound_py_any(py)?;
    // SAFETY: it takes any object and a tuple, and gives a new reference or an error.
    unsafe {
        let call: unsafe extern "C-unwind" fn(Pointer, Pointer) -> Pointer =
            transmute(black_box(ffi::PyObject_CallObject as *const ()));
        Bound::from_owned_ptr_or_err(
            py,
            outlast_exit(|| call(function.as_ptr(), arguments.as_ptr())),
        )
    }
}

/// Takes an item from the user's iterator.
pub fn next_of<'py>(iterator: &Bound<'py, PyIterator>) -> PyResult<Option<Bound<'py, PyAny>>> {
    // SAFETY: it takes an iterator, and gives a new reference, or null at the end and for an error.
    let item = unsafe {
        let next: unsafe extern "C-unwind" fn(Pointer) -> Pointer =
            transmute(black_box(ffi::PyIter_Next as *const ()));
        Bound::from_owned_ptr_or_opt(iterator.py(), outlast_exit(|| next(iterator.as_ptr())))
    };
    let error = item.is_none().then(|| PyErr::take(iterator.py())).flatten();
    error.map_or(Ok(item), Err)
}

/// At exit, Python before 3.14 ends a daemon thread by unwinding its stack, which aborts the process if it reaches
/// Rust's frames. So such a thread is stopped here for good, as later versions do it.
fn outlast_exit(call: impl FnOnce() -> Pointer) -> Pointer {
    struct Stop;
    impl Drop for Stop {
        fn drop(&mut self) {
            loop {
                std::thread::park();
            }
        }
    }
    let stop = Stop;
    let result = call();
    std::mem::forget(stop);
    result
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
