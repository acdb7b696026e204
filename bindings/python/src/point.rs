//! `Point`, a tuple of a row and a column. PyO3 cannot derive a class from `tuple`, so this uses the C API.

use std::mem::offset_of;
use std::ptr::null_mut;

use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyTuple, PyType};
use treewright::InputEdit;

use crate::arguments::{Unsigned, wrong_type};
use crate::direct::{self, Pointer, Receiver, bind, enter, members, slot};

/// It comes from any sequence of two integers, and goes to Python as a `Point`.
#[derive(Clone, Copy)]
pub struct Point(pub treewright::Point);

impl FromPyObject<'_, '_> for Point {
    type Error = PyErr;

    #[inline]
    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let [row, column]: [Unsigned; 2] = match object.cast::<PyTuple>() {
            Ok(pair) if pair.len() == 2 => {
                let [row, column] = [0, 1].map(|at| pair.get_borrowed_item(at)?.extract());
                [row?, column?]
            }
            _ => (object.extract()).map_err(|_| wrong_type("a row and a column", &object))?,
        };
        Ok(Self::new(row, column))
    }
}

impl<'py> IntoPyObject<'py> for Point {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    #[inline]
    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        let Ok(row) = (self.0.row as u32).into_pyobject(py);
        let Ok(column) = (self.0.column as u32).into_pyobject(py);
        let class = class(py)?.as_type_ptr();
        // SAFETY: the class has a tuple's layout, all of which is set here. Integers make no cycle, so the
        // collector need not track it.
        unsafe {
            let tuple = ffi::PyObject_GC_NewVar::<ffi::PyTupleObject>(class, 2);
            let point = Bound::from_owned_ptr_or_err(py, tuple.cast())?;
            #[cfg(Py_3_14)]
            (&raw mut (*tuple).ob_hash).write(-1);
            let items = (&raw mut (*tuple).ob_item).cast::<[*mut ffi::PyObject; 2]>();
            items.write([row.into_ptr(), column.into_ptr()]);
            Ok(point)
        }
    }
}

impl Point {
    fn new(row: Unsigned, column: Unsigned) -> Self {
        Self(treewright::Point::new(row.size(), column.size()))
    }

    fn __repr__(self, _: Python<'_>) -> String {
        format!("<Point row={}, column={}>", self.0.row, self.0.column)
    }

    fn __getnewargs__(self, _: Python<'_>) -> (usize, usize) {
        (self.0.row, self.0.column)
    }

    /// Where it is after an edit, and its byte offset there. A point alone does not tell that, so it is known only
    /// on the rows of the edit.
    fn edit(self, _: Python<'_>, edit: &InputEdit) -> (Self, Option<usize>) {
        let (mut point, start, end) = (self.0, edit.start_position, edit.old_end_position);
        let is_known = (start.row..=end.row).contains(&point.row);
        // The runtime decides by the offset, so on other rows any on the right side of the edit will do.
        let mut byte = match point {
            _ if point >= end && point.row == end.row => {
                edit.old_end_byte + point.column - end.column
            }
            _ if point >= end => edit.old_end_byte,
            _ if point > start => return (Self(edit.new_end_position), Some(edit.new_end_byte)),
            _ => {
                let byte = (edit.start_byte + point.column).saturating_sub(start.column);
                return (self, is_known.then_some(byte));
            }
        };
        edit.edit_point(&mut point, &mut byte);
        (Self(point), is_known.then_some(byte))
    }
}

impl Receiver<'_, '_> for Point {
    unsafe fn of(point: Borrowed<'_, '_, PyAny>) -> Self {
        point.extract().expect("a point is two integers")
    }
}

#[inline]
pub fn class(py: Python<'_>) -> PyResult<&Bound<'_, PyType>> {
    static CLASS: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    Ok(CLASS.get_or_try_init(py, || define(py))?.bind(py))
}

fn define(py: Python<'_>) -> PyResult<Py<PyType>> {
    let items = offset_of!(ffi::PyTupleObject, ob_item) - size_of::<ffi::PyObject>();
    let member = |name, index| direct::field::<usize>(name, items + index * size_of::<usize>());
    let members = [member(c"row", 0), member(c"column", 1), Default::default()];
    let doc = c"A row and a column, both from 0. Columns count bytes.";
    let slots = vec![
        slot(ffi::Py_tp_members, members.as_ptr().cast()),
        slot(ffi::Py_tp_new, construct as _),
        slot(ffi::Py_tp_dealloc, deallocate as _),
    ];
    // SAFETY: the slots are for a tuple of two items. Python copies the members, which end with an empty one.
    let class = unsafe {
        direct::define(
            c"treewright.Point",
            doc,
            &py.get_type::<PyTuple>(),
            0,
            slots,
        )
    }?;
    members!(&class, Point; edit edit, call __repr__(), call __getnewargs__(),)?;
    Ok(class.unbind())
}

unsafe extern "C" fn construct(_class: Pointer, all: Pointer, keywords: Pointer) -> Pointer {
    // SAFETY: Python calls it attached, with the arguments of a call.
    unsafe {
        enter(null_mut(), |py| {
            let [row, column] = bind(py, ["row", "column"], all, keywords)?;
            Ok(Point::new(row.extract()?, column.extract()?)
                .into_pyobject(py)?
                .into_ptr())
        })
    }
}

/// Python's own, for any subclass of `tuple`, allows for much that a point cannot have.
unsafe extern "C" fn deallocate(point: *mut ffi::PyObject) {
    // SAFETY: every point comes from `into_pyobject`, and owns two integers and a reference to its class.
    unsafe {
        let class = ffi::Py_TYPE(point);
        ffi::Py_DECREF(ffi::PyTuple_GET_ITEM(point, 0));
        ffi::Py_DECREF(ffi::PyTuple_GET_ITEM(point, 1));
        ffi::PyObject_GC_Del(point.cast());
        ffi::Py_DECREF(class.cast());
    }
}
