//! The threads that the generator works on.
//!
//! Each thread costs address space, for its stack and for the allocator's arena, and a process may be
//! limited in that. So there is one pool, of a few threads, and Rayon's global one is never started.

use std::sync::{Mutex, PoisonError};
use std::{env, process, thread};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::GrammarError;
use crate::limits;

const MOST_THREADS: usize = 8;
/// Several times what an unoptimised build uses for each level of an expression.
const STACK_BYTES_PER_LEVEL: usize = 32 * 1024;

/// Gives work that recurses on expressions a stack that fits the deepest allowed.
///
/// The stacks are a pool's. A plain thread would deadlock: the caller may be a worker of the pool that
/// the work's own parallel parts would wait for.
pub(crate) fn on_deep_stack<T: Send>(
    work: impl FnOnce() -> Result<T, GrammarError> + Send,
) -> Result<T, GrammarError> {
    // There, Rayon runs parallel parts one after the other, and the linker sets the stack's size.
    if cfg!(target_family = "wasm") {
        return work();
    }
    pool()?.install(work)
}

/// A forked process has none of its parent's threads, so it makes a pool of its own.
fn pool() -> Result<&'static ThreadPool, GrammarError> {
    static POOL: Mutex<Option<(u32, &ThreadPool)>> = Mutex::new(None);
    let mut known = POOL.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, pool)) = known.filter(|&(owner, _)| owner == process::id()) {
        return Ok(pool);
    }
    let pool = ThreadPoolBuilder::new()
        .num_threads(wanted_threads().min(MOST_THREADS))
        .stack_size(limits::NESTING.maximum * STACK_BYTES_PER_LEVEL)
        .build()
        .map_err(|error| GrammarError::Thread {
            cause: error.to_string(),
        })?;
    Ok(known.insert((process::id(), Box::leak(Box::new(pool)))).1)
}

/// Runs work that has parallel parts: in the caller's pool if it has one, and else in ours.
pub(crate) fn in_a_pool<T: Send>(
    work: impl FnOnce() -> Result<T, GrammarError> + Send,
) -> Result<T, GrammarError> {
    match rayon::current_thread_index() {
        Some(_) => work(),
        None => on_deep_stack(work),
    }
}

/// Rayon's own default, which it would tell only after starting that many.
fn wanted_threads() -> usize {
    let stated = env::var("RAYON_NUM_THREADS").ok();
    let count = stated.and_then(|text| text.parse().ok());
    let count = count.or_else(|| thread::available_parallelism().ok());
    count.map_or(1, usize::from)
}
