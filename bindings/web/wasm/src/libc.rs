//! The part of the C library that hosts offer to scanners. A grammar's import `name` is our export `c_name`.
//!
//! Each function has the contract that C gives it, which is the argument for all `unsafe` here.

#![expect(clippy::undocumented_unsafe_blocks, reason = "see above")]

use std::alloc::{self, Layout};
use std::ptr::{self, null_mut};
use std::slice;

/// An allocation starts with its size, which C does not pass to `free`.
const HEADER: usize = 8;

fn layout(size: usize) -> Option<Layout> {
    Layout::from_size_align(size.checked_add(HEADER)?, HEADER).ok()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn c_realloc(old: *mut u8, size: usize) -> *mut u8 {
    let Some(new) = layout(size) else {
        return null_mut();
    };
    unsafe {
        let start = match allocation_of(old) {
            Some((start, old)) => alloc::realloc(start, old, new.size()),
            None => alloc::alloc(new),
        };
        if start.is_null() {
            return start;
        }
        start.cast::<usize>().write(size);
        start.add(HEADER)
    }
}

unsafe fn allocation_of(pointer: *mut u8) -> Option<(*mut u8, Layout)> {
    let start = (!pointer.is_null()).then(|| pointer.wrapping_sub(HEADER))?;
    Some((start, layout(unsafe { start.cast::<usize>().read() })?))
}

#[unsafe(no_mangle)]
extern "C" fn c_malloc(size: usize) -> *mut u8 {
    unsafe { c_realloc(null_mut(), size) }
}

#[unsafe(no_mangle)]
extern "C" fn c_calloc(count: usize, size: usize) -> *mut u8 {
    let size = count.saturating_mul(size);
    let start = c_malloc(size);
    if start.is_null() {
        start
    } else {
        unsafe { c_memset(start, 0, size) }
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn c_free(pointer: *mut u8) {
    if let Some((start, layout)) = unsafe { allocation_of(pointer) } {
        unsafe { alloc::dealloc(start, layout) }
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn c_memset(to: *mut u8, byte: i32, count: usize) -> *mut u8 {
    unsafe { ptr::write_bytes(to, byte as u8, count) };
    to
}

/// It serves as `memcpy` too.
#[unsafe(no_mangle)]
unsafe extern "C" fn c_memmove(to: *mut u8, from: *const u8, count: usize) -> *mut u8 {
    unsafe { ptr::copy(from, to, count) };
    to
}

/// Reads one byte at a time, so that its user can stop before the end of the memory.
unsafe fn bytes(start: *const u8, most: usize) -> impl Iterator<Item = u8> {
    (0..most).map(move |index| unsafe { *start.add(index) })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn c_memchr(start: *const u8, byte: i32, count: usize) -> *const u8 {
    let index = unsafe { bytes(start, count) }.position(|it| it == byte as u8);
    index.map_or(ptr::null(), |index| start.wrapping_add(index))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn c_memcmp(left: *const u8, right: *const u8, count: usize) -> i32 {
    let mut pairs = unsafe { bytes(left, count).zip(bytes(right, count)) };
    pairs
        .find(|(a, b)| a != b)
        .map_or(0, |(a, b)| i32::from(a) - i32::from(b))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn c_strncmp(left: *const u8, right: *const u8, most: usize) -> i32 {
    let mut pairs = unsafe { bytes(left, most).zip(bytes(right, most)) };
    pairs
        .find(|&(a, b)| a != b || a == 0)
        .map_or(0, |(a, b)| i32::from(a) - i32::from(b))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn c_strcmp(left: *const u8, right: *const u8) -> i32 {
    unsafe { c_strncmp(left, right, usize::MAX) }
}

unsafe fn length(text: *const u8, most: usize) -> usize {
    unsafe { bytes(text, most) }
        .take_while(|&byte| byte != 0)
        .count()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn c_strlen(text: *const u8) -> usize {
    unsafe { length(text, usize::MAX) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn c_strncpy(to: *mut u8, from: *const u8, count: usize) -> *mut u8 {
    unsafe {
        let length = length(from, count);
        c_memset(to.add(length), 0, count - length);
        c_memmove(to, from, length)
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn c_strncat(to: *mut u8, from: *const u8, most: usize) -> *mut u8 {
    unsafe {
        let (end, length) = (to.add(c_strlen(to)), length(from, most));
        slice::from_raw_parts_mut(c_memmove(end, from, length), length + 1)[length] = 0;
    }
    to
}

/// What JavaScript is asked, since it has Unicode's tables already.
#[repr(u32)]
pub enum Question {
    IsAlpha,
    IsSpace,
    IsPunctuation,
    ToLower,
    ToUpper,
}

macro_rules! characters {
    ($($name:ident: |$byte:ident| $ascii:expr, |$code:ident| $other:expr;)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name($code: u32) -> u32 {
            match $code as u8 {
                $byte if $code < 0x80 => u32::from($ascii),
                _ => u32::from($other),
            }
        }
    )*};
}

use crate::host::character as ask;

characters! {
    c_iswalpha: |it| it.is_ascii_alphabetic(), |code| ask(Question::IsAlpha, code);
    c_iswalnum: |it| it.is_ascii_alphanumeric(), |code| ask(Question::IsAlpha, code);
    c_iswspace: |it| matches!(it, b' ' | b'\t'..=b'\r'), |code| ask(Question::IsSpace, code);
    c_iswpunct: |it| it.is_ascii_punctuation(), |code| ask(Question::IsPunctuation, code);
    c_towlower: |it| it.to_ascii_lowercase(), |code| ask(Question::ToLower, code);
    c_towupper: |it| it.to_ascii_uppercase(), |code| ask(Question::ToUpper, code);
    c_iswlower: |it| it.is_ascii_lowercase(), |code| ask(Question::ToUpper, code) != code;
    c_iswupper: |it| it.is_ascii_uppercase(), |code| ask(Question::ToLower, code) != code;
    c_iswblank: |it| matches!(it, b' ' | b'\t'), |code| false;
    c_iswdigit: |it| it.is_ascii_digit(), |code| false;
    c_iswxdigit: |it| it.is_ascii_hexdigit(), |code| false;
    c_isalpha: |it| it.is_ascii_alphabetic(), |code| false;
}
