//! `Range`.

use pyo3::exceptions::PyValueError;
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyType;
use treewright::InputEdit;

use crate::arguments::Unsigned;
use crate::cell::GilValue;
use crate::direct::{
    Keyed, Object, Pointer, bind, comparisons, define_object, enter, members, object, slot,
};
use crate::point::Point;

/// A stretch of text, in bytes and in points. The end is exclusive.
pub struct Range(GilValue<treewright::Range>);

object!(Range);

impl Object for Range {
    const NAME: &std::ffi::CStr = c"treewright.Range";

    fn known_class() -> &'static PyOnceLock<Py<PyType>> {
        static CLASS: PyOnceLock<Py<PyType>> = PyOnceLock::new();
        &CLASS
    }

    fn define(py: Python<'_>) -> PyResult<Bound<'_, PyType>> {
        let [compare, hash] = comparisons::<Self>();
        let slots = [compare, hash, slot(ffi::Py_tp_new, construct as _)];
        // SAFETY: the slots are for this type.
        let class = unsafe {
            define_object::<Self>(
                py,
                c"A stretch of text, in bytes and in points. The end is exclusive.",
                &slots,
            )
        }?;
        members!(&class, Range;
            get start_point, get end_point, get start_byte, get end_byte,
            edit edit, call __repr__(), call __getnewargs__(),
        )?;
        Ok(class)
    }

    fn release(self, _: Python<'_>) {}
}

unsafe extern "C" fn construct(_class: Pointer, all: Pointer, keywords: Pointer) -> Pointer {
    // SAFETY: Python calls it attached, with the arguments of a call.
    unsafe {
        enter(std::ptr::null_mut(), |py| {
            let names = ["start_point", "end_point", "start_byte", "end_byte"];
            let [start_point, end_point, start, end] = bind(py, names, all, keywords)?;
            let range = Range::new(
                start_point.extract()?,
                end_point.extract()?,
                start.extract()?,
                end.extract()?,
            );
            Ok(range?.into_pyobject(py)?.into_ptr())
        })
    }
}

impl Keyed for Range {
    type Key = treewright::Range;

    fn key(&self, py: Python<'_>) -> Self::Key {
        self.get(py)
    }
}

impl From<treewright::Range> for Range {
    fn from(range: treewright::Range) -> Self {
        Self(GilValue::new(range))
    }
}

impl Range {
    #[inline]
    pub fn get(&self, py: Python<'_>) -> treewright::Range {
        self.0.get(py)
    }

    fn new(
        start_point: Point,
        end_point: Point,
        start_byte: Unsigned,
        end_byte: Unsigned,
    ) -> PyResult<Self> {
        let (start_point, end_point) = (start_point.0, end_point.0);
        let (start_byte, end_byte) = (start_byte.size(), end_byte.size());
        if start_point > end_point {
            let message = format!("invalid point range: {start_point} to {end_point}");
            return Err(PyValueError::new_err(message));
        }
        if start_byte > end_byte {
            let message = format!("invalid byte range: {start_byte} to {end_byte}");
            return Err(PyValueError::new_err(message));
        }
        Ok(Self::from(treewright::Range {
            start_byte,
            end_byte,
            start_point,
            end_point,
        }))
    }

    fn start_point(&self, py: Python<'_>) -> Point {
        Point(self.get(py).start_point)
    }

    fn end_point(&self, py: Python<'_>) -> Point {
        Point(self.get(py).end_point)
    }

    fn start_byte(&self, py: Python<'_>) -> usize {
        self.get(py).start_byte
    }

    fn end_byte(&self, py: Python<'_>) -> usize {
        self.get(py).end_byte
    }

    /// Moves it to where it is after an edit.
    fn edit(&self, py: Python<'_>, edit: &InputEdit) {
        let mut range = self.get(py);
        edit.edit_range(&mut range);
        self.0.set(py, range);
    }

    fn __repr__(&self, py: Python<'_>) -> String {
        let treewright::Range {
            start_byte,
            end_byte,
            start_point,
            end_point,
        } = self.get(py);
        format!(
            "<Range start_point={start_point}, end_point={end_point}, start_byte={start_byte}, end_byte={end_byte}>"
        )
    }

    fn __getnewargs__(&self, py: Python<'_>) -> (Point, Point, usize, usize) {
        let range = self.get(py);
        (
            Point(range.start_point),
            Point(range.end_point),
            range.start_byte,
            range.end_byte,
        )
    }
}
