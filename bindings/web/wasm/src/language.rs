//! Languages, which are never freed, since a grammar's code cannot be unloaded.

use std::ffi::c_void;

use treewright::{Language, LanguageError, Parser, raw};

use crate::exchange::{self, Output};

/// # Safety
/// It must be what a grammar's function returned.
#[unsafe(no_mangle)]
unsafe extern "C" fn language_new(compiled: *const c_void) -> &'static Language {
    // SAFETY: passed on to the caller.
    Box::leak(Box::new(unsafe { Language::from_raw(compiled) }.resolved()))
}

/// The oldest ABI and the newest.
#[unsafe(no_mangle)]
extern "C" fn abi_versions() {
    exchange::set([
        treewright::MIN_COMPATIBLE_LANGUAGE_VERSION as u32,
        treewright::LANGUAGE_VERSION as u32,
    ]);
}

/// Why it cannot parse, or null.
#[unsafe(no_mangle)]
extern "C" fn language_fault(language: &Language) -> *const u32 {
    let fault = Parser::new().set_language(language).err();
    exchange::optional_text(fault.as_ref().map(LanguageError::to_string).as_deref())
}

/// All that it knows of itself, in the order in which `language.ts` reads it.
#[unsafe(no_mangle)]
extern "C" fn language_describe(language: &Language) -> *const u32 {
    let mut output = Output::new();
    let version = language
        .metadata()
        .map(|it| [it.major_version, it.minor_version, it.patch_version]);
    let id = |output: &mut Output, &id: &u16| _ = output.word(id.into());
    output
        .word(language.abi_version())
        .word(language.parse_state_count());
    output.list(language.name(), |output, name| _ = output.text(name));
    output.list(version.into_iter().flatten(), |output, part| {
        _ = output.word(part.into())
    });
    output.list(0..language.node_kind_count() as u16, |output, id| {
        output.text(language.node_kind_for_id(id).unwrap_or_default());
        output.word(raw::public_symbol(language, id).into());
        output
            .word(language.node_kind_is_visible(id).into())
            .word(language.node_kind_is_named(id).into());
    });
    output.list(1..=language.field_count() as u16, |output, id| {
        output.text(language.field_name_for_id(id).unwrap_or_default());
    });
    output.list(language.supertypes(), |output, supertype| {
        id(output, supertype);
        output.list(language.subtypes_for_supertype(*supertype), id);
    });
    output.finish()
}

#[unsafe(no_mangle)]
extern "C" fn language_id_for_kind(language: &Language, is_named: bool) -> u32 {
    language
        .id_for_node_kind(&exchange::Input::take().text(), is_named)
        .into()
}

#[unsafe(no_mangle)]
extern "C" fn language_next_state(language: &Language, state: u32, id: u32) -> u32 {
    language.next_state(state as u16, id as u16).into()
}

#[unsafe(no_mangle)]
extern "C" fn language_lookaheads(language: &Language, state: u32) -> *const u32 {
    let symbols = language
        .lookahead_iterator(state as u16)
        .into_iter()
        .flatten();
    Output::new()
        .list(symbols, |output, symbol| _ = output.word(symbol.into()))
        .finish()
}
