//! Keeps the threads of a search out of an interpreter that is ending.
//!
//! Python frees the states of all threads as it ends, and a thread that attaches or detaches just then
//! crashes the process. So an `atexit` handler, which runs before that, shuts our threads out and waits
//! for those that are inside.

use std::cell::Cell;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::thread;
use std::time::{Duration, Instant};

use pyo3::prelude::*;

/// The wait has an end, since a regex may have none, and a forked child counts threads that it lacks.
const PATIENCE: Duration = Duration::from_secs(1);

static IS_ENDING: AtomicBool = AtomicBool::new(false);
static INSIDE: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static IS_OURS: Cell<bool> = const { Cell::new(false) };
}

/// Says that Python did not start this thread.
pub fn claim_thread() {
    IS_OURS.set(true);
}

/// Gives nothing if the interpreter is ending.
pub fn attach<T>(work: impl FnOnce(Python<'_>) -> T) -> Option<T> {
    if !IS_OURS.get() {
        return Python::try_attach(work);
    }
    INSIDE.fetch_add(1, SeqCst);
    let result = (!IS_ENDING.load(SeqCst)).then(|| Python::try_attach(work));
    INSIDE.fetch_sub(1, SeqCst);
    result?
}

pub fn register(py: Python<'_>) -> PyResult<()> {
    let handler = wrap_pyfunction!(shut_out_threads, py)?;
    py.import("atexit")?
        .call_method1("register", (handler,))
        .map(drop)
}

#[pyfunction]
fn shut_out_threads(py: Python<'_>) {
    IS_ENDING.store(true, SeqCst);
    let start = Instant::now();
    while INSIDE.load(SeqCst) > 0 && start.elapsed() < PATIENCE {
        py.detach(|| thread::sleep(Duration::from_millis(1)));
    }
}
