//! Python objects that hold a Rust value and nothing else.

use std::ffi::{CStr, c_int, c_void};
use std::ptr::null_mut;

use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBool, PyType};

use super::{Pointer, enter};
use crate::arguments::wrong_type;

/// A value that has a class of its own. That cannot be derived from, and the collector does not see its objects.
pub trait Object: Sync + Send + Sized {
    /// With its module.
    const NAME: &CStr;

    fn known_class() -> &'static PyOnceLock<Py<PyType>>;

    /// It must call [`define_object`] for this type.
    fn define(py: Python<'_>) -> PyResult<Bound<'_, PyType>>;

    /// Drops it. See the note on `drop_ref` in the module above.
    fn release(self, py: Python<'_>);

    #[inline]
    fn class(py: Python<'_>) -> PyResult<&Bound<'_, PyType>> {
        let define = || Self::define(py).map(Bound::unbind);
        Ok(Self::known_class().get_or_try_init(py, define)?.bind(py))
    }
}

/// Lets PyO3 and `members!` take and give an [`Object`].
macro_rules! object {
    ($value:ty) => {
        impl<'py> pyo3::IntoPyObject<'py> for $value {
            type Target = pyo3::PyAny;
            type Output = pyo3::Bound<'py, pyo3::PyAny>;
            type Error = pyo3::PyErr;

            #[inline(always)]
            fn into_pyobject(self, py: pyo3::Python<'py>) -> pyo3::PyResult<Self::Output> {
                $crate::direct::into_object(py, self)
            }
        }

        impl<'a> pyo3::FromPyObject<'a, '_> for &'a $value {
            type Error = pyo3::PyErr;

            #[inline]
            fn extract(object: pyo3::Borrowed<'a, '_, pyo3::PyAny>) -> pyo3::PyResult<Self> {
                $crate::direct::extract(object)
            }
        }

        impl<'a> $crate::direct::Receiver<'a, '_> for &'a $value {
            #[inline(always)]
            unsafe fn of(object: pyo3::Borrowed<'a, '_, pyo3::PyAny>) -> Self {
                // SAFETY: passed on to the caller.
                unsafe { $crate::direct::value_of(object) }
            }
        }
    };
}
pub(crate) use object;

#[repr(C)]
struct Layout<T> {
    header: ffi::PyObject,
    value: T,
}

#[inline(always)]
pub fn into_object<T: Object>(py: Python<'_>, value: T) -> PyResult<Bound<'_, PyAny>> {
    let class = T::class(py)?.as_type_ptr();
    // SAFETY: the class has this layout, and nothing sees the object before its value is written.
    unsafe {
        let object = ffi::PyObject_New::<Layout<T>>(class);
        let bound = Bound::from_owned_ptr_or_err(py, object.cast())?;
        (&raw mut (*object).value).write(value);
        Ok(bound)
    }
}

/// # Safety
/// `object` must be of `T`'s class.
#[inline(always)]
pub unsafe fn value_of<'a, T: Object>(object: Borrowed<'a, '_, PyAny>) -> &'a T {
    // SAFETY: passed on to the caller.
    unsafe { &(*object.as_ptr().cast::<Layout<T>>()).value }
}

#[inline]
pub fn extract<'a, T: Object>(object: Borrowed<'a, '_, PyAny>) -> PyResult<&'a T> {
    if object.get_type_ptr() != T::class(object.py())?.as_type_ptr() {
        return Err(wrong_type(&T::NAME.to_string_lossy(), &object));
    }
    // SAFETY: it has just been checked.
    Ok(unsafe { value_of(object) })
}

pub fn slot(slot: c_int, pfunc: *const c_void) -> ffi::PyType_Slot {
    ffi::PyType_Slot {
        slot,
        pfunc: pfunc.cast_mut(),
    }
}

/// A field that Python reads as an attribute. It is a pointer to an object, at this offset in `T`.
pub fn field<T>(name: &'static CStr, offset: usize) -> ffi::PyMemberDef {
    ffi::PyMemberDef {
        name: name.as_ptr(),
        type_code: ffi::Py_T_OBJECT_EX,
        offset: (std::mem::offset_of!(Layout<T>, value) + offset) as isize,
        flags: ffi::Py_READONLY,
        doc: null_mut(),
    }
}

/// The class of an [`Object`]. Without a slot for `tp_new`, Python cannot make one.
///
/// # Safety
/// As for [`define`].
pub unsafe fn define_object<'py, T: Object>(
    py: Python<'py>,
    doc: &CStr,
    slots: &[ffi::PyType_Slot],
) -> PyResult<Bound<'py, PyType>> {
    unsafe extern "C" fn deallocate<T: Object>(object: Pointer) {
        // SAFETY: Python calls it once, attached. An object owns a reference to its class.
        unsafe {
            let (class, value) = (
                ffi::Py_TYPE(object),
                (&raw const (*object.cast::<Layout<T>>()).value).read(),
            );
            ffi::PyObject_Free(object.cast());
            value.release(Python::assume_attached());
            ffi::Py_DECREF(class.cast());
        }
    }
    let slots = [slots, &[slot(ffi::Py_tp_dealloc, deallocate::<T> as _)]].concat();
    // SAFETY: passed on to the caller.
    unsafe {
        define(
            T::NAME,
            doc,
            &py.get_type::<PyAny>(),
            size_of::<Layout<T>>(),
            slots,
        )
    }
}

/// A class whose objects have this size, or that of `base` if it is 0.
///
/// # Safety
/// Each slot must have a value of the type that Python expects there, and be right for such objects.
pub unsafe fn define<'py>(
    name: &'static CStr,
    doc: &CStr,
    base: &Bound<'py, PyType>,
    size: usize,
    mut slots: Vec<ffi::PyType_Slot>,
) -> PyResult<Bound<'py, PyType>> {
    let has_constructor = slots.iter().any(|it| it.slot == ffi::Py_tp_new);
    let flags = if has_constructor {
        0
    } else {
        ffi::Py_TPFLAGS_DISALLOW_INSTANTIATION
    };
    slots.extend([
        slot(ffi::Py_tp_doc, doc.as_ptr().cast()),
        slot(0, null_mut()),
    ]);
    let mut spec = ffi::PyType_Spec {
        name: name.as_ptr(),
        basicsize: size as c_int,
        itemsize: 0,
        flags: (ffi::Py_TPFLAGS_DEFAULT | flags) as _,
        slots: slots.as_mut_ptr(),
    };
    // SAFETY: the list ends with an empty slot. The call gives a new reference or an error.
    let class = unsafe {
        Bound::from_owned_ptr_or_err(
            base.py(),
            ffi::PyType_FromSpecWithBases(&raw mut spec, base.as_ptr()),
        )
    };
    Ok(class?.cast_into()?)
}

/// What `==` and `hash` go by.
pub trait Keyed {
    type Key: PartialEq + std::hash::Hash;

    fn key(&self, py: Python<'_>) -> Self::Key;
}

/// The slots for `==`, `!=` and `hash`.
pub fn comparisons<T: Object + Keyed>() -> [ffi::PyType_Slot; 2] {
    unsafe extern "C" fn compare<T: Object + Keyed>(
        this: Pointer,
        other: Pointer,
        operator: c_int,
    ) -> Pointer {
        // SAFETY: Python calls it attached, and `this` is of the class. So is `other` once that is checked.
        unsafe {
            enter(null_mut(), |py| {
                if ffi::Py_TYPE(this) != ffi::Py_TYPE(other)
                    || !matches!(operator, ffi::Py_EQ | ffi::Py_NE)
                {
                    return Ok(py.NotImplemented().into_ptr());
                }
                let [this, other] =
                    [this, other].map(|it| value_of::<T>(Borrowed::from_ptr(py, it)).key(py));
                Ok(PyBool::new(py, (this == other) == (operator == ffi::Py_EQ))
                    .to_owned()
                    .into_ptr())
            })
        }
    }
    unsafe extern "C" fn hash<T: Object + Keyed>(this: Pointer) -> isize {
        // SAFETY: Python calls it attached, with an object of the class.
        unsafe {
            enter(-1, |py| {
                let key = value_of::<T>(Borrowed::from_ptr(py, this)).key(py);
                Ok(
                    std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, key) as isize
                        & isize::MAX,
                )
            })
        }
    }
    [
        slot(ffi::Py_tp_richcompare, compare::<T> as _),
        slot(ffi::Py_tp_hash, hash::<T> as _),
    ]
}
