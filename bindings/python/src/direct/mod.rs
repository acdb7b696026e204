//! Classes and members that go straight to Python's C API.
//!
//! A call through PyO3 updates a thread-local count, and its objects are tracked by the garbage collector. That
//! is more work than most calls on a node do. Built on PyO3 alone, a property took a quarter longer than
//! py-tree-sitter's, and a walk by `children` twice as long as it does now. So the objects that are made in
//! millions are `Object`s, and members that take only nanoseconds are listed in `members!`. All else uses PyO3.
//!
//! In such a member PyO3 does not know that the thread is attached. So a `Py` that is simply dropped is
//! released only at PyO3's next call, and `drop_ref` should be used.

mod object;

use std::ffi::{CStr, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::null_mut;

use pyo3::exceptions::PyTypeError;
use pyo3::ffi;
use pyo3::panic::PanicException;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple, PyType};

pub(crate) use self::object::object;
pub use self::object::{
    Keyed, Object, comparisons, define, define_object, extract, field, into_object, slot, value_of,
};

pub type Pointer = *mut ffi::PyObject;

/// The first parameter of a member.
pub trait Receiver<'a, 'py> {
    /// # Safety
    /// `object` must be of the member's class.
    unsafe fn of(object: Borrowed<'a, 'py, PyAny>) -> Self;
}

impl<'a, 'py, T: pyo3::PyClass> Receiver<'a, 'py> for Borrowed<'a, 'py, T> {
    #[inline(always)]
    unsafe fn of(object: Borrowed<'a, 'py, PyAny>) -> Self {
        // SAFETY: passed on to the caller.
        unsafe { object.cast_unchecked() }
    }
}

impl<'a, T> Receiver<'a, '_> for &'a T
where
    T: pyo3::PyClass<Frozen = pyo3::pyclass::boolean_struct::True> + Sync,
{
    #[inline(always)]
    unsafe fn of(object: Borrowed<'a, '_, PyAny>) -> Self {
        // SAFETY: passed on to the caller. The value lives as long as its object.
        unsafe { &*std::ptr::from_ref(object.cast_unchecked::<T>().get()) }
    }
}

/// Runs the body of a function that Python calls. An error or a panic becomes an exception, and gives `failure`.
///
/// # Safety
/// The thread must be attached.
#[inline(always)]
pub unsafe fn enter<T>(failure: T, body: impl for<'py> FnOnce(Python<'py>) -> PyResult<T>) -> T {
    // SAFETY: passed on to the caller.
    let py = unsafe { Python::assume_attached() };
    let result = catch_unwind(AssertUnwindSafe(|| {
        body(py).map_err(|error| error.restore(py)).ok()
    }));
    let report = |_| {
        PanicException::new_err("Treewright has met a fault of its own").restore(py);
        None
    };
    result.unwrap_or_else(report).unwrap_or(failure)
}

pub enum Member {
    Property(ffi::getter),
    Method(ffi::PyMethodDefPointer, std::ffi::c_int),
}

/// Adds members to a class. `name` is the Rust function, and `= "other"` gives it another name in Python.
/// Each function takes its receiver, the `Python` token and its arguments. `?` marks one that can fail.
///
/// - `get name` is a property.
/// - `call name(a, b)` is a method whose arguments go by position.
/// - `edit name` is a method that takes the six arguments of an edit, as an `InputEdit`.
macro_rules! members {
    ($class:expr, $owner:ty; $($form:ident $name:ident $(($($argument:ident),*))? $(= $alias:literal)? $(: $try:tt)?,)*) => {
        $crate::direct::add($class, vec![$((
            [$($alias,)? stringify!($name)][0],
            $crate::direct::members!(@$form <$owner>::$name, [$($try)?] $(, $($argument),*)?),
        )),*])
    };
    (@get $function:expr, $try:tt) => {{
        unsafe extern "C" fn get(this: $crate::direct::Pointer, _: *mut std::ffi::c_void) -> $crate::direct::Pointer {
            $crate::direct::members!(@body $function, $try, this, |py| [])
        }
        $crate::direct::Member::Property(get)
    }};
    (@call $function:expr, $try:tt,) => {{
        unsafe extern "C" fn call(this: $crate::direct::Pointer, _: $crate::direct::Pointer) -> $crate::direct::Pointer {
            $crate::direct::members!(@body $function, $try, this, |py| [])
        }
        $crate::direct::Member::Method(pyo3::ffi::PyMethodDefPointer { PyCFunction: call }, pyo3::ffi::METH_NOARGS)
    }};
    (@call $function:expr, $try:tt, $($argument:ident),+) => {{
        unsafe extern "C" fn call(this: $crate::direct::Pointer, all: *mut $crate::direct::Pointer, count: isize) -> $crate::direct::Pointer {
            $crate::direct::members!(@body $function, $try, this, |py| {
                let [$($argument),+] = $crate::direct::positional(py, all, count)?;
            } [$($argument.extract()?),+])
        }
        $crate::direct::Member::Method(pyo3::ffi::PyMethodDefPointer { PyCFunctionFast: call }, pyo3::ffi::METH_FASTCALL)
    }};
    (@edit $function:expr, $try:tt) => {{
        unsafe extern "C" fn edit(this: $crate::direct::Pointer, all: $crate::direct::Pointer, keywords: $crate::direct::Pointer) -> $crate::direct::Pointer {
            $crate::direct::members!(@body $function, $try, this, |py| [
                &$crate::arguments::input_edit($crate::direct::bind(py, $crate::arguments::EDIT, all, keywords)?)?
            ])
        }
        let flags = pyo3::ffi::METH_VARARGS | pyo3::ffi::METH_KEYWORDS;
        $crate::direct::Member::Method(pyo3::ffi::PyMethodDefPointer { PyCFunctionWithKeywords: edit }, flags)
    }};
    (@body $function:expr, [$($try:tt)?], $this:ident, |$py:ident| $({ $($prepare:tt)* })? [$($argument:expr),*]) => {
        // SAFETY: Python calls it attached, with an object of its class, and with arguments as its flags say.
        unsafe {
            $crate::direct::enter(std::ptr::null_mut(), |$py| {
                $($($prepare)*)?
                let this = $crate::direct::Receiver::of(pyo3::Borrowed::from_ptr($py, $this));
                let result = $function(this, $py $(, $argument)*)$($try)?;
                Ok(pyo3::IntoPyObjectExt::into_bound_py_any(result, $py)?.into_ptr())
            })
        }
    };
}
pub(crate) use members;

/// The members must have been made for this class. Their definitions are leaked, since they last as long as it does.
pub fn add(class: &Bound<'_, PyType>, members: Vec<(&str, Member)>) -> PyResult<()> {
    for (name, member) in members {
        let c_name: &CStr = Box::leak(std::ffi::CString::new(name)?.into_boxed_c_str());
        // SAFETY: each takes a class and a definition that outlives it, and gives a new reference or an error.
        let descriptor = unsafe {
            let descriptor = match member {
                Member::Property(get) => {
                    let (name, closure) = (c_name.as_ptr(), null_mut::<c_void>());
                    let definition = ffi::PyGetSetDef {
                        name,
                        get: Some(get),
                        set: None,
                        doc: std::ptr::null(),
                        closure,
                    };
                    ffi::PyDescr_NewGetSet(class.as_type_ptr(), Box::leak(Box::new(definition)))
                }
                Member::Method(ml_meth, ml_flags) => {
                    let definition = ffi::PyMethodDef {
                        ml_name: c_name.as_ptr(),
                        ml_meth,
                        ml_flags,
                        ml_doc: std::ptr::null(),
                    };
                    ffi::PyDescr_NewMethod(class.as_type_ptr(), Box::leak(Box::new(definition)))
                }
            };
            Bound::from_owned_ptr_or_err(class.py(), descriptor)
        };
        class.setattr(name, descriptor?)?;
    }
    Ok(())
}

/// # Safety
/// `all` must point to `count` objects that outlive `'a`.
#[inline(always)]
pub unsafe fn positional<'a, 'py, const N: usize>(
    py: Python<'py>,
    all: *mut Pointer,
    count: isize,
) -> PyResult<[Borrowed<'a, 'py, PyAny>; N]> {
    if count != N as isize {
        return Err(PyTypeError::new_err(format!(
            "expected {N} arguments, got {count}"
        )));
    }
    // SAFETY: passed on to the caller.
    Ok(std::array::from_fn(|index| unsafe {
        Borrowed::from_ptr(py, *all.add(index))
    }))
}

/// The arguments with these names, each given by position or as a keyword.
///
/// # Safety
/// `all` must be a tuple, and `keywords` a dict or null.
#[inline]
pub unsafe fn bind<'py, const N: usize>(
    py: Python<'py>,
    names: [&str; N],
    all: Pointer,
    keywords: Pointer,
) -> PyResult<[Bound<'py, PyAny>; N]> {
    // SAFETY: passed on to the caller.
    let (all, keywords) = unsafe {
        let keywords =
            Borrowed::from_ptr_or_opt(py, keywords).map(|it| it.cast_unchecked::<PyDict>());
        (
            Borrowed::from_ptr(py, all).cast_unchecked::<PyTuple>(),
            keywords,
        )
    };
    let misuse = || PyTypeError::new_err(format!("expected the arguments {}", names.join(", ")));
    if all.len() + keywords.map_or(0, |keywords| keywords.len()) != N {
        return Err(misuse());
    }
    let mut found: [_; N] = std::array::from_fn(|index| all.as_slice().get(index).cloned());
    for (name, value) in keywords.iter().flat_map(|keywords| keywords.iter()) {
        let name: &str = name.extract()?;
        found[names
            .iter()
            .position(|&known| known == name)
            .ok_or_else(misuse)?] = Some(value);
    }
    if found.iter().any(Option::is_none) {
        return Err(misuse());
    }
    Ok(found.map(|value| value.unwrap_or_else(|| py.None().into_bound(py))))
}
