//! Makes parsers take turns with an external scanner that keeps state in global variables.
//!
//! Those belong to the scanner's code, which any number of languages may have been made from. So
//! its lock is found by the address of that code, and lasts as long as a language has it.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, Weak};

use super::ExternalScanner;

static LOCKS: Mutex<BTreeMap<usize, Weak<Mutex<()>>>> = Mutex::new(BTreeMap::new());

#[derive(Default)]
pub(crate) struct Turns {
    are_taken: AtomicBool,
    lock: OnceLock<Arc<Mutex<()>>>,
}

impl Turns {
    pub fn set(&self, are_taken: bool) {
        self.are_taken.store(are_taken, Relaxed);
    }

    pub fn are_taken(&self) -> bool {
        self.are_taken.load(Relaxed)
    }

    /// Waits until this thread may run the scanner.
    pub fn take(&self, scanner: Option<ExternalScanner>) -> Option<MutexGuard<'_, ()>> {
        let scanner = scanner.filter(|_| self.are_taken())?;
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
