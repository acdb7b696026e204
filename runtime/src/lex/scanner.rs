//! An external scanner, and the states that it has saved during one parse.

use std::ffi::c_void;
use std::ops::Range;
use std::sync::Arc;

use super::reader::Reader;
use crate::language::{ExternalScanner, Grammar};

/// The size of the buffer that a scanner may fill.
const STATE_CAPACITY: usize = 1024;

/// A saved state. Different ids may stand for the same bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct ScanState(u32);

/// Saved states, end to end. The default id stands for no bytes.
#[derive(Default)]
pub(crate) struct ScanStates {
    bytes: Vec<u8>,
    /// By id, less one.
    spans: Vec<Range<usize>>,
}

impl ScanStates {
    #[inline(always)]
    pub fn get(&self, state: ScanState) -> &[u8] {
        match self.spans.get((state.0 as usize).wrapping_sub(1)) {
            Some(span) => &self.bytes[span.clone()],
            None => &[],
        }
    }

    #[inline]
    pub fn add(&mut self, bytes: &[u8]) -> ScanState {
        if bytes.is_empty() {
            return ScanState::default();
        }
        self.spans
            .push(self.bytes.len()..self.bytes.len() + bytes.len());
        self.bytes.extend_from_slice(bytes);
        ScanState(self.spans.len() as u32)
    }

    #[inline]
    pub fn are_equal(&self, a: ScanState, b: ScanState) -> bool {
        a == b || self.get(a) == self.get(b)
    }

    pub fn capacity(&self) -> usize {
        self.bytes.capacity()
    }

    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    pub fn clear(&mut self) {
        self.bytes.clear();
        self.spans.clear();
    }

    /// Forgets all states but `live`, whose ids change.
    pub fn retain<'a>(&mut self, live: impl Iterator<Item = &'a mut ScanState>) {
        let old = std::mem::take(self);
        let mut last = (ScanState::default(), ScanState::default());
        for state in live {
            if *state != last.0 {
                last = (*state, self.add(old.get(*state)));
            }
            *state = last.1;
        }
    }
}

/// A scanner with its live state, for the length of one parse.
///
/// Many scanners do not save all of that state, or do not clear it when they are given no bytes. Such
/// a scanner's tokens depend on every call before, so the parser never takes a live state back in the
/// text. It keeps the tokens that it has looked ahead at, and otherwise starts with a new state.
pub(crate) struct Scanner {
    functions: ExternalScanner,
    payload: *mut c_void,
    /// The state to return to if a trial fails, or null.
    before_trial: *mut c_void,
    /// Twice the promised size, since some published scanners overrun it by a few bytes.
    buffer: Box<[u8; 2 * STATE_CAPACITY]>,
    /// Keeps the functions callable.
    _grammar: Arc<Grammar>,
}

// SAFETY: a scanner's state belongs to one parser, and is not tied to the thread that made it.
unsafe impl Send for Scanner {}
// SAFETY: nothing reaches the state through a shared reference.
unsafe impl Sync for Scanner {}

impl Scanner {
    /// `None` if the grammar has no scanner.
    pub fn new(grammar: &Arc<Grammar>) -> Option<Self> {
        let mut scanner = Self {
            functions: grammar.scanner()?,
            payload: std::ptr::null_mut(),
            before_trial: std::ptr::null_mut(),
            buffer: Box::new([0; 2 * STATE_CAPACITY]),
            _grammar: grammar.clone(),
        };
        scanner.create();
        Some(scanner)
    }

    /// Replaces the live state by a new one.
    pub fn renew(&mut self) {
        self.destroy();
        self.create();
    }

    /// Sets the live state aside for the length of a trial, which gets a new one.
    pub fn begin_trial(&mut self) {
        if !self.payload.is_null() {
            self.before_trial = self.payload;
            self.create();
        }
    }

    /// Ends any trial, and goes on with its state or with the one from before.
    pub fn end_trial(&mut self, is_kept: bool) {
        let before = std::mem::take(&mut self.before_trial);
        if !before.is_null() {
            let unwanted = match is_kept {
                true => before,
                false => std::mem::replace(&mut self.payload, before),
            };
            self.free(unwanted);
        }
    }

    fn create(&mut self) {
        // SAFETY: the functions are callable while the grammar lives.
        self.payload = unsafe { (self.functions.create)() };
    }

    fn destroy(&mut self) {
        self.end_trial(false);
        let payload = std::mem::take(&mut self.payload);
        self.free(payload);
    }

    fn free(&self, payload: *mut c_void) {
        if !payload.is_null() {
            // SAFETY: each caller has just taken the payload, which came from `create`, out of its field.
            unsafe { (self.functions.destroy)(payload) };
        }
    }

    /// Runs the scanner from the state `saved`, and returns whether it found a token. `valid` has a
    /// flag for each of the scanner's tokens.
    #[inline(always)]
    pub fn scan(&mut self, reader: &mut Reader<'_>, saved: &[u8], valid: &[bool]) -> bool {
        type Scan = unsafe extern "C-unwind" fn(*mut c_void, *mut c_void, *const bool) -> bool;
        let bytes = if saved.is_empty() {
            std::ptr::null()
        } else {
            saved.as_ptr()
        };
        // SAFETY: these are the calls that the scanner's contract describes. The two ABIs differ
        // only in letting a panic in the caller's text callback unwind through `scan`.
        unsafe {
            (self.functions.deserialize)(self.payload, bytes.cast(), saved.len() as u32);
            let scan = std::mem::transmute::<*const (), Scan>(self.functions.scan as *const ());
            scan(self.payload, reader.as_raw().cast(), valid.as_ptr())
        }
    }

    /// Its state after the token that it has just found.
    #[inline]
    pub fn save(&mut self) -> &[u8] {
        // SAFETY: the buffer is as large as the scanner's contract says.
        let length =
            unsafe { (self.functions.serialize)(self.payload, self.buffer.as_mut_ptr().cast()) };
        &self.buffer[..(length as usize).min(self.buffer.len())]
    }
}

impl Drop for Scanner {
    fn drop(&mut self) {
        self.destroy();
    }
}
