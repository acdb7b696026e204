//! Makes parsers take turns with an external scanner that keeps state in global variables.
//!
//! The variables belong to the scanner's code, from which any number of languages may have been made.
//! So the lock is found by the address of the code, and lasts as long as some language uses it.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, Weak};

use super::ExternalScanner;

static LOCKS: Mutex<BTreeMap<usize, Weak<Mutex<()>>>> = Mutex::new(BTreeMap::new());

#[derive(Default)]
pub(crate) struct ScannerLock {
    is_needed: AtomicBool,
    is_set: AtomicBool,
    lock: OnceLock<Arc<Mutex<()>>>,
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
        let lock = self.lock.get_or_init(|| lock_for(scanner.scan as usize));
        Some(lock.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

fn lock_for(address: usize) -> Arc<Mutex<()>> {
    let mut locks = LOCKS.lock().unwrap_or_else(PoisonError::into_inner);
    locks.retain(|_, lock| lock.strong_count() > 0);
    let lock = locks.get(&address).and_then(Weak::upgrade);
    let lock = lock.unwrap_or_default();
    locks.insert(address, Arc::downgrade(&lock));
    lock
}
