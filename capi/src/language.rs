//! Questions about a language, answered from the grammar's own tables.

use std::ffi::{c_char, c_void};

use treewright::Language;
use treewright::raw::LanguageView;

use crate::{Out, borrow, guard, lend};

/// A `const TSLanguage *`: null, or a language that is loaded for as long as it is used.
#[repr(transparent)]
#[derive(Clone, Copy, Default)]
pub struct LanguagePointer(*const c_void);

impl LanguagePointer {
    /// Reads the language in place.
    #[inline]
    pub fn ask<T: Default>(self, question: impl FnOnce(LanguageView) -> T) -> T {
        if self.0.is_null() {
            return T::default();
        }
        // SAFETY: this type's promise.
        guard(|| question(unsafe { LanguageView::new(self.0) }))
    }

    pub fn load(self) -> Option<Language> {
        // SAFETY: this type's promise.
        (!self.0.is_null()).then(|| unsafe { Language::from_raw(self.0) })
    }

    #[cfg(test)]
    pub fn json() -> Self {
        // SAFETY: the function takes nothing, and returns a static language.
        Self(unsafe { tree_sitter_json::LANGUAGE.into_raw()() }.cast())
    }
}

#[repr(C)]
#[derive(Default)]
enum TSSymbolType {
    Regular,
    Anonymous,
    Supertype,
    #[default]
    Auxiliary,
}

#[unsafe(no_mangle)]
extern "C" fn ts_language_copy(language: LanguagePointer) -> LanguagePointer {
    language
}

#[unsafe(no_mangle)]
extern "C" fn ts_language_delete(_: LanguagePointer) {}

#[unsafe(no_mangle)]
extern "C" fn ts_language_is_parseable(language: LanguagePointer) -> bool {
    language.ask(LanguageView::has_lexer)
}

#[unsafe(no_mangle)]
extern "C" fn ts_language_abi_version(language: LanguagePointer) -> u32 {
    language.ask(LanguageView::abi_version)
}

/// The name under which Emacs 30 imports it.
#[unsafe(no_mangle)]
extern "C" fn ts_language_version(language: LanguagePointer) -> u32 {
    language.ask(LanguageView::abi_version)
}

#[unsafe(no_mangle)]
extern "C" fn ts_language_name(language: LanguagePointer) -> *const c_char {
    language.ask(LanguageView::name)
}

#[unsafe(no_mangle)]
extern "C" fn ts_language_metadata(language: LanguagePointer) -> *const [u8; 3] {
    let version = language.ask(LanguageView::version);
    version.map_or(std::ptr::null(), std::ptr::from_ref)
}

#[unsafe(no_mangle)]
extern "C" fn ts_language_symbol_count(language: LanguagePointer) -> u32 {
    language.ask(LanguageView::symbol_count)
}

#[unsafe(no_mangle)]
extern "C" fn ts_language_state_count(language: LanguagePointer) -> u32 {
    language.ask(LanguageView::state_count)
}

#[unsafe(no_mangle)]
extern "C" fn ts_language_field_count(language: LanguagePointer) -> u32 {
    language.ask(LanguageView::field_count)
}

#[unsafe(no_mangle)]
extern "C" fn ts_language_symbol_name(language: LanguagePointer, symbol: u16) -> *const c_char {
    language.ask(|language| language.symbol_name(symbol))
}

#[unsafe(no_mangle)]
extern "C" fn ts_language_symbol_type(language: LanguagePointer, symbol: u16) -> TSSymbolType {
    language.ask(|language| match language.symbol_flags(symbol) {
        [true, true, _] => TSSymbolType::Regular,
        [true, false, _] => TSSymbolType::Anonymous,
        [false, _, true] => TSSymbolType::Supertype,
        [false, _, false] => TSSymbolType::Auxiliary,
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn ts_language_symbol_for_name(
    language: LanguagePointer,
    name: *const u8,
    length: u32,
    is_named: bool,
) -> u16 {
    // SAFETY: the caller passes a string with its length.
    let name = unsafe { borrow(name, length) };
    language.ask(|language| language.symbol_for_name(name, is_named))
}

#[unsafe(no_mangle)]
extern "C" fn ts_language_field_name_for_id(language: LanguagePointer, id: u16) -> *const c_char {
    language.ask(|language| language.field_name(id))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn ts_language_field_id_for_name(
    language: LanguagePointer,
    name: *const u8,
    length: u32,
) -> u16 {
    // SAFETY: the caller passes a string with its length.
    let name = unsafe { borrow(name, length) };
    language.ask(|language| language.field_for_name(name))
}

#[unsafe(no_mangle)]
extern "C" fn ts_language_supertypes(language: LanguagePointer, count: Out<'_, u32>) -> *const u16 {
    lend(language.ask(LanguageView::supertypes), count)
}

#[unsafe(no_mangle)]
extern "C" fn ts_language_subtypes(
    language: LanguagePointer,
    supertype: u16,
    count: Out<'_, u32>,
) -> *const u16 {
    lend(language.ask(|language| language.subtypes(supertype)), count)
}

#[unsafe(no_mangle)]
extern "C" fn ts_language_next_state(language: LanguagePointer, state: u16, symbol: u16) -> u16 {
    language.ask(|language| language.next_state(state, symbol))
}
