//! Timeouts, which Tree-sitter had up to 0.25. They are progress callbacks that read the clock.

use std::time::{Duration, Instant};

/// In microseconds. 0 is none.
#[repr(transparent)]
#[derive(Clone, Copy, Default)]
pub struct Timeout(u64);

#[derive(Clone, Copy)]
pub struct Deadline(Instant);

impl Timeout {
    /// The deadline of work that starts now.
    pub fn start(self) -> Option<Deadline> {
        let length = (self.0 > 0).then(|| Duration::from_micros(self.0))?;
        Instant::now().checked_add(length).map(Deadline)
    }
}

impl Deadline {
    pub fn has_passed(self) -> bool {
        Instant::now() > self.0
    }
}
