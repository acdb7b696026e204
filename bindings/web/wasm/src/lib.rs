//! The functions that the npm package calls. `../src/runtime.ts` declares them.
//!
//! Objects go to JavaScript as pointers, and come back as references, which JavaScript keeps valid. Values that
//! do not fit in a number go through `exchange`. Offsets and columns count bytes of UTF-16.

mod cursor;
mod exchange;
#[cfg(feature = "extras")]
mod extras;
mod language;
mod libc;
mod memory;
mod node;
mod parser;
mod query;
mod tree;

/// What JavaScript does for us. None of it throws, since that would pass over Rust's destructors.
mod host {
    #[link(wasm_import_module = "host")]
    unsafe extern "C" {
        /// Writes up to `most` code units of the text at this place to `out`, and gives their number. If that is
        /// negative, they are ASCII and take one byte each.
        pub fn read(index: usize, row: usize, column: usize, out: *mut u16, most: usize) -> isize;
        /// Whether to cancel the parse or the query.
        pub safe fn progress(byte: usize, has_error: bool) -> bool;
        pub fn log(is_lex: bool, message: *const u8, length: usize);
        /// Answers a [`Question`](crate::libc::Question) about a character beyond ASCII.
        pub safe fn character(question: crate::libc::Question, code: u32) -> u32;
        /// The highlighter for an injected language, or null.
        #[cfg(feature = "extras")]
        pub fn injected(name: *const u8, length: usize) -> *const std::ffi::c_void;
    }

    pub fn flow(byte: usize, has_error: bool) -> std::ops::ControlFlow<()> {
        match progress(byte, has_error) {
            true => std::ops::ControlFlow::Break(()),
            false => std::ops::ControlFlow::Continue(()),
        }
    }
}
