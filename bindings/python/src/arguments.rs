//! Arguments, read as py-tree-sitter reads them.

use pyo3::exceptions::PyTypeError;
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString};
use treewright::InputEdit;

use crate::point::Point;

/// The low 32 bits of an integer. So -1 and `sys.maxsize` both stand for "to the end".
#[derive(Clone, Copy)]
pub struct Unsigned(pub u32);

impl Unsigned {
    pub fn size(self) -> usize {
        self.0 as usize
    }

    /// As the id of a kind, a field or a state.
    pub fn id(self) -> u16 {
        self.0 as u16
    }
}

impl FromPyObject<'_, '_> for Unsigned {
    type Error = PyErr;

    #[inline]
    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        // SAFETY: it takes any object.
        let value = unsafe { ffi::PyLong_AsUnsignedLongMask(object.as_ptr()) };
        let error = (value == !0).then(|| PyErr::take(object.py())).flatten();
        error.map_or(Ok(Self(value as u32)), Err)
    }
}

/// A `str`, or `bytes` in UTF-8.
pub struct Text<'a>(pub &'a str);

impl<'a> FromPyObject<'a, '_> for Text<'a> {
    type Error = PyErr;

    #[inline]
    fn extract(object: Borrowed<'a, '_, PyAny>) -> PyResult<Self> {
        if object.is_instance_of::<PyString>() {
            Ok(Self(object.extract()?))
        } else if object.is_instance_of::<PyBytes>() {
            Ok(Self(str::from_utf8(object.extract()?).map_err(
                |error| pyo3::exceptions::PyValueError::new_err(error.to_string()),
            )?))
        } else {
            Err(wrong_type("a str", &object))
        }
    }
}

/// The names of the arguments that describe an edit.
pub const EDIT: [&str; 6] = [
    "start_byte",
    "old_end_byte",
    "new_end_byte",
    "start_point",
    "old_end_point",
    "new_end_point",
];

pub fn input_edit(arguments: [Bound<'_, PyAny>; 6]) -> PyResult<InputEdit> {
    let byte = |index: usize| arguments[index].extract().map(Unsigned::size);
    let point = |index: usize| arguments[index].extract().map(|Point(point)| point);
    Ok(InputEdit {
        start_byte: byte(0)?,
        old_end_byte: byte(1)?,
        new_end_byte: byte(2)?,
        start_position: point(3)?,
        old_end_position: point(4)?,
        new_end_position: point(5)?,
    })
}

pub fn type_name(object: &Bound<'_, PyAny>) -> String {
    (object.get_type().name()).map_or_else(|_| "that".into(), |name| name.to_string())
}

#[cold]
pub fn wrong_type(wanted: &str, object: &Bound<'_, PyAny>) -> PyErr {
    PyTypeError::new_err(format!("expected {wanted}, not {}", type_name(object)))
}
