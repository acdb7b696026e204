//! Scanners that keep state in global variables, with which parsers must take turns.
//!
//! The runtime holds a lock for such a parse, during which a callback may need the GIL. So no thread may wait
//! for that lock while it has the GIL, or while it is inside such a callback.

use std::cell::Cell;
use std::path::PathBuf;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

thread_local! {
    static HAS_TURN: Cell<bool> = const { Cell::new(false) };
}

/// Runs work that may take a scanner's lock.
pub fn take_turn<T: Send>(py: Python<'_>, work: impl FnOnce() -> T + Send) -> PyResult<T> {
    struct Turn;
    impl Drop for Turn {
        fn drop(&mut self) {
            HAS_TURN.set(false);
        }
    }
    check_turn()?;
    HAS_TURN.set(true);
    let _turn = Turn;
    Ok(py.detach(work))
}

pub fn check_turn() -> PyResult<()> {
    match HAS_TURN.get() {
        true => Err(PyRuntimeError::new_err(
            "cannot parse inside this parse's callback, since its scanner may keep state in global variables",
        )),
        false => Ok(()),
    }
}

/// Whether the library of the compiled parser at `address` may have such a scanner.
pub fn may_have_globals(address: usize) -> bool {
    library_at(address).is_none_or(|library| treewright_loader::may_have_globals(&library))
}

/// The file of the loaded library that `address` lies in.
#[cfg(unix)]
pub fn library_at(address: usize) -> Option<PathBuf> {
    use std::ffi::{CStr, OsStr};
    use std::os::unix::ffi::OsStrExt;
    // SAFETY: `dladdr` takes any address, and gives a name that lasts while the library is loaded.
    unsafe {
        let mut info: libc::Dl_info = std::mem::zeroed();
        let is_found =
            libc::dladdr(address as *const _, &raw mut info) != 0 && !info.dli_fname.is_null();
        is_found.then(|| OsStr::from_bytes(CStr::from_ptr(info.dli_fname).to_bytes()).into())
    }
}

#[cfg(not(unix))]
pub fn library_at(_address: usize) -> Option<PathBuf> {
    None
}
