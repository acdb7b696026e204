//! Makes parsers take turns with an external scanner that keeps state in global variables.
//!
//! The variables belong to the scanner's code, from which any number of languages may have been made.
//! So the lock is found by the address of the code. It is also found by the process, since a forked one
//! would wait for ever for a thread that it does not have.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::ExternalScanner;

static LOCKS: Mutex<BTreeMap<(u32, usize), &Mutex<()>>> = Mutex::new(BTreeMap::new());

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
        let lock = *(LOCKS.lock().unwrap_or_else(PoisonError::into_inner))
            .entry(key)
            .or_insert_with(|| Box::leak(Box::default()));
        Some(lock.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
