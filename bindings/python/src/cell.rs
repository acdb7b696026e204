//! Mutable state in an object that threads share.
//!
//! A lock costs as much as most calls on a node. With a GIL, only one thread is attached at a time, so a
//! plain flag will do.

use pyo3::Python;

#[derive(Default)]
pub struct GilCell<T>(
    #[cfg(not(Py_GIL_DISABLED))] std::cell::RefCell<T>,
    #[cfg(Py_GIL_DISABLED)] std::sync::Mutex<T>,
);

// SAFETY: the flag and the value are reached only through `with`, by the thread that has the GIL.
#[cfg(not(Py_GIL_DISABLED))]
unsafe impl<T: Send> Sync for GilCell<T> {}

impl<T> GilCell<T> {
    #[inline]
    pub fn new(value: T) -> Self {
        Self(value.into())
    }

    /// `work` must run no Python code, which could come back to this cell. Making a list or a tuple
    /// can, through the garbage collector, and so can dropping an object.
    #[inline(always)]
    pub fn with<R>(&self, _attached: Python<'_>, work: impl FnOnce(&mut T) -> R) -> R {
        #[cfg(not(Py_GIL_DISABLED))]
        let mut value = self.0.borrow_mut();
        #[cfg(Py_GIL_DISABLED)]
        let mut value = pyo3::sync::MutexExt::lock_py_attached(&self.0, _attached)
            .unwrap_or_else(std::sync::PoisonError::into_inner);
        work(&mut value)
    }

    #[inline]
    pub fn into_inner(self) -> T {
        let value = self.0.into_inner();
        #[cfg(Py_GIL_DISABLED)]
        let value = value.unwrap_or_else(std::sync::PoisonError::into_inner);
        value
    }

    #[inline]
    pub fn replace(&self, py: Python<'_>, value: T) -> T {
        self.with(py, |old| std::mem::replace(old, value))
    }
}

/// A [`GilCell`] for a value that is only copied in and out, and so needs no flag.
pub struct GilValue<T>(
    #[cfg(not(Py_GIL_DISABLED))] std::cell::Cell<T>,
    #[cfg(Py_GIL_DISABLED)] GilCell<T>,
);

// SAFETY: only the thread that has the GIL reaches the value.
#[cfg(not(Py_GIL_DISABLED))]
unsafe impl<T: Send> Sync for GilValue<T> {}

#[cfg(not(Py_GIL_DISABLED))]
impl<T: Copy> GilValue<T> {
    #[inline(always)]
    pub fn new(value: T) -> Self {
        Self(value.into())
    }

    #[inline(always)]
    pub fn get(&self, _attached: Python<'_>) -> T {
        self.0.get()
    }

    pub fn set(&self, _attached: Python<'_>, value: T) {
        self.0.set(value);
    }
}

#[cfg(Py_GIL_DISABLED)]
impl<T: Copy> GilValue<T> {
    pub fn new(value: T) -> Self {
        Self(GilCell::new(value))
    }

    pub fn get(&self, py: Python<'_>) -> T {
        self.0.with(py, |value| *value)
    }

    pub fn set(&self, py: Python<'_>, value: T) {
        self.0.replace(py, value);
    }
}
