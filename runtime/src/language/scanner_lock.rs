//! Makes parsers take turns with an external scanner that keeps state in global variables.
//!
//! The variables belong to the scanner's code, from which any number of languages may have been made.
//! So the lock is found by the address of the code. It is also found by the process, since a forked one
//! would wait for ever for a thread that it does not have.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::ExternalScanner;

static LOCKS: Mutex<Vec<&Lock>> = Mutex::new(Vec::new());

/// A process, the address of a scanner, and their lock.
type Lock = ((u32, usize), Mutex<()>);

#[derive(Default)]
pub(crate) struct ScannerLock {
    is_needed: AtomicBool,
    is_set: AtomicBool,
}

impl ScannerLock {
    pub fn set(&self, is_needed: bool) {
        self.is_needed.store(is_needed, Relaxed);
        self.is_set.store(true, Release);
    }

    pub fn is_set(&self) -> bool {
        self.is_set.load(Acquire)
    }

    pub fn is_needed(&self) -> bool {
        self.is_needed.load(Relaxed)
    }

    /// Waits until this thread may run the scanner.
    pub fn take(&self, scanner: Option<ExternalScanner>) -> Option<MutexGuard<'_, ()>> {
        let scanner = scanner.filter(|_| self.is_needed())?;
        let key = (std::process::id(), scanner.scan as usize);
        let mut locks = LOCKS.lock().unwrap_or_else(PoisonError::into_inner);
        let known = locks.iter().copied().find(|lock| lock.0 == key);
        let (_, lock) =
            known.unwrap_or_else(|| *locks.push_mut(Box::leak(Box::new((key, Mutex::new(()))))));
        drop(locks);
        Some(lock.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
