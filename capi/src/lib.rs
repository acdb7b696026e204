//! Tree-sitter's C API over the Treewright runtime. `include/tree_sitter/api.h` documents it.
//!
//! No function here can be called from Rust. Each trusts its C caller to keep the header's contract,
//! and its signature says what that comes to: a reference for a pointer that must be valid, a `Box`
//! for one that changes owner, an `Option` where null is allowed. A raw pointer is left only where
//! no type can say it.

mod allocator;
mod cursor;
mod diagnostics;
mod language;
mod lookahead;
mod node;
mod parser;
mod position;
mod query;
mod query_cursor;
mod query_text;
#[cfg(test)]
mod tests;
mod timeout;
mod tree;
mod wasm;

use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};

#[cfg(not(target_pointer_width = "64"))]
compile_error!("the C library needs 64-bit pointers; the other crates do not");

/// Where a function puts a second result.
type Out<'a, T> = Option<&'a mut MaybeUninit<T>>;

fn give<T>(out: Out<'_, T>, value: T) {
    if let Some(out) = out {
        out.write(value);
    }
}

/// Lends `items` to the caller, as a pointer and a count. The pointer is null if there are none.
fn lend<T>(items: &[T], count: Out<'_, u32>) -> *const T {
    give(count, items.len() as u32);
    match items {
        [] => std::ptr::null(),
        _ => items.as_ptr(),
    }
}

/// An array that the caller lends.
///
/// # Safety
/// Unless it is null, `first` must point to `count` items that outlive `'a`.
unsafe fn borrow<'a, T>(first: *const T, count: u32) -> &'a [T] {
    if first.is_null() {
        return &[];
    }
    // SAFETY: passed on to the caller.
    unsafe { std::slice::from_raw_parts(first, count as usize) }
}

/// Keeps a fault in the runtime from taking the host down: a panic gives null, false or 0.
#[inline(always)]
fn guard<T: Default>(work: impl FnOnce() -> T) -> T {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_default()
}

/// What the runtime writes to, for a file descriptor of the C library.
#[cfg(unix)]
fn file_of(descriptor: std::ffi::c_int) -> Option<std::os::fd::RawFd> {
    (descriptor >= 0).then_some(descriptor)
}

#[cfg(windows)]
fn file_of(descriptor: std::ffi::c_int) -> Option<std::os::windows::io::BorrowedHandle<'static>> {
    // SAFETY: the caller passes an open descriptor, and the handle is only used within that call.
    (descriptor >= 0).then(|| unsafe {
        std::os::windows::io::BorrowedHandle::borrow_raw(libc::get_osfhandle(descriptor) as _)
    })
}

/// Deletes an object that the caller gives back.
fn delete<T>(object: Option<Box<T>>) {
    guard(|| drop(object));
}
