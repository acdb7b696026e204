//! The allocator for buffers that the caller frees, and for scanners that ask to share it.

use std::alloc::{Layout, handle_alloc_error};
use std::ffi::{c_char, c_void};

type Malloc = unsafe extern "C" fn(usize) -> *mut c_void;
type Calloc = unsafe extern "C" fn(usize, usize) -> *mut c_void;
type Realloc = unsafe extern "C" fn(*mut c_void, usize) -> *mut c_void;
type Free = unsafe extern "C" fn(*mut c_void);

#[unsafe(no_mangle)]
static mut ts_current_malloc: Malloc = libc::malloc;
#[unsafe(no_mangle)]
static mut ts_current_calloc: Calloc = libc::calloc;
#[unsafe(no_mangle)]
static mut ts_current_realloc: Realloc = libc::realloc;
#[unsafe(no_mangle)]
static mut ts_current_free: Free = libc::free;

#[unsafe(no_mangle)]
extern "C" fn ts_set_allocator(
    malloc: Option<Malloc>,
    calloc: Option<Calloc>,
    realloc: Option<Realloc>,
    free: Option<Free>,
) {
    // SAFETY: the header forbids calling this while another thread uses the library.
    unsafe {
        ts_current_malloc = malloc.unwrap_or(libc::malloc);
        ts_current_calloc = calloc.unwrap_or(libc::calloc);
        ts_current_realloc = realloc.unwrap_or(libc::realloc);
        ts_current_free = free.unwrap_or(libc::free);
    }
}

/// A copy of `items` for the caller to free, or null if there are none.
pub fn hand_over<T: Copy>(items: &[T]) -> *mut T {
    if items.is_empty() {
        return std::ptr::null_mut();
    }
    let layout = Layout::for_value(items);
    // SAFETY: the function behaves as `malloc`, so the buffer fits the items and is aligned for them.
    unsafe {
        let buffer = ts_current_malloc(layout.size()).cast::<T>();
        if buffer.is_null() {
            handle_alloc_error(layout);
        }
        buffer.copy_from_nonoverlapping(items.as_ptr(), items.len());
        buffer
    }
}

/// A C string for the caller to free.
pub fn hand_over_text(mut text: String) -> *mut c_char {
    text.push('\0');
    hand_over(text.as_bytes()).cast()
}
