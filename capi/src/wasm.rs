//! Wasm is not supported. These exist so that a program which links them starts, and is told so.

use std::ffi::{c_char, c_int, c_void};

use crate::allocator::hand_over_text;
use crate::language::LanguagePointer;
use crate::{Out, give, guard};

#[repr(C)]
struct TSWasmError {
    kind: c_int,
    message: *mut c_char,
}

fn refuse(error: Out<'_, TSWasmError>) {
    /// `TSWasmErrorKindInstantiate`.
    const KIND: c_int = 3;
    if error.is_some() {
        let text = "Treewright does not run Wasm parsers; build this one as a shared library";
        let message = guard(|| hand_over_text(text.into()));
        give(
            error,
            TSWasmError {
                kind: KIND,
                message,
            },
        );
    }
}

#[unsafe(no_mangle)]
extern "C" fn ts_wasm_store_new(_engine: *mut c_void, error: Out<'_, TSWasmError>) -> *mut c_void {
    refuse(error);
    std::ptr::null_mut()
}

#[unsafe(no_mangle)]
extern "C" fn ts_wasm_store_load_language(
    _store: *mut c_void,
    _name: *const c_char,
    _wasm: *const c_char,
    _length: u32,
    error: Out<'_, TSWasmError>,
) -> LanguagePointer {
    refuse(error);
    LanguagePointer::default()
}

#[unsafe(no_mangle)]
extern "C" fn ts_wasm_store_delete(_store: *mut c_void) {}

#[unsafe(no_mangle)]
extern "C" fn ts_wasm_store_language_count(_store: *const c_void) -> usize {
    0
}

#[unsafe(no_mangle)]
extern "C" fn ts_language_is_wasm(_: LanguagePointer) -> bool {
    false
}

#[unsafe(no_mangle)]
extern "C" fn ts_parser_set_wasm_store(_parser: *mut c_void, _store: *mut c_void) {}

#[unsafe(no_mangle)]
extern "C" fn ts_parser_take_wasm_store(_parser: *mut c_void) -> *mut c_void {
    std::ptr::null_mut()
}
