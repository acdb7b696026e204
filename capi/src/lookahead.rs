//! The symbols that are valid in a parse state.

use std::ffi::c_char;

use treewright::LookaheadIterator;

use crate::language::LanguagePointer;
use crate::{delete, guard};

struct TSLookaheadIterator {
    symbols: LookaheadIterator,
    language: LanguagePointer,
}

impl TSLookaheadIterator {
    fn new(language: LanguagePointer, state: u16) -> Option<Self> {
        let symbols = language.load()?.lookahead_iterator(state)?;
        Some(Self { symbols, language })
    }
}

#[unsafe(no_mangle)]
extern "C" fn ts_lookahead_iterator_new(
    language: LanguagePointer,
    state: u16,
) -> Option<Box<TSLookaheadIterator>> {
    guard(|| TSLookaheadIterator::new(language, state).map(Box::new))
}

#[unsafe(no_mangle)]
extern "C" fn ts_lookahead_iterator_delete(iterator: Option<Box<TSLookaheadIterator>>) {
    delete(iterator);
}

#[unsafe(no_mangle)]
extern "C" fn ts_lookahead_iterator_reset_state(
    iterator: &mut TSLookaheadIterator,
    state: u16,
) -> bool {
    guard(|| iterator.symbols.reset_state(state))
}

#[unsafe(no_mangle)]
extern "C" fn ts_lookahead_iterator_reset(
    iterator: &mut TSLookaheadIterator,
    language: LanguagePointer,
    state: u16,
) -> bool {
    guard(|| TSLookaheadIterator::new(language, state).map(|fresh| *iterator = fresh)).is_some()
}

#[unsafe(no_mangle)]
extern "C" fn ts_lookahead_iterator_language(iterator: &TSLookaheadIterator) -> LanguagePointer {
    iterator.language
}

#[unsafe(no_mangle)]
extern "C" fn ts_lookahead_iterator_next(iterator: &mut TSLookaheadIterator) -> bool {
    guard(|| iterator.symbols.next().is_some())
}

#[unsafe(no_mangle)]
extern "C" fn ts_lookahead_iterator_current_symbol(iterator: &TSLookaheadIterator) -> u16 {
    iterator.symbols.current_symbol().unwrap_or(0)
}

#[unsafe(no_mangle)]
extern "C" fn ts_lookahead_iterator_current_symbol_name(
    iterator: &TSLookaheadIterator,
) -> *const c_char {
    iterator.language.ask(|language| {
        let symbol = iterator.symbols.current_symbol();
        symbol.map_or(std::ptr::null(), |symbol| language.symbol_name(symbol))
    })
}
