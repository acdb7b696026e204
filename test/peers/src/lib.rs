//! Other parsers, for the benchmark. Each function parses a text and drops the result.

use std::cell::RefCell;
use std::hint::black_box;

use oxc_allocator::Allocator;
use oxc_span::SourceType;
use tree_sitter_language::LanguageFn;

thread_local! {
    /// Both are kept from one text to the next, as a program that parses many files would.
    static PARSER: RefCell<tree_sitter::Parser> = RefCell::default();
    static ARENA: RefCell<Allocator> = RefCell::default();
}

/// Chooses the language of [`sg_parse`], and returns whether it is supported.
///
/// # Safety
/// `language` returns a Tree-sitter language that stays loaded.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sg_set_language(language: unsafe extern "C" fn() -> *const ()) -> bool {
    // SAFETY: passed on to the caller.
    let language = unsafe { LanguageFn::from_raw(language) };
    PARSER.with_borrow_mut(|parser| parser.set_language(&language.into()).is_ok())
}

/// Parses with `tree-sitter-sg`, and returns whether the text is free of errors.
///
/// # Safety
/// `text` points to `length` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sg_parse(text: *const u8, length: usize) -> bool {
    // SAFETY: passed on to the caller.
    let text = unsafe { std::slice::from_raw_parts(text, length) };
    let tree = PARSER.with_borrow_mut(|parser| parser.parse(text, None));
    tree.is_some_and(|tree| !tree.root_node().has_error())
}

/// Parses JavaScript with `oxc_parser`, and returns whether it got to the end.
///
/// # Safety
/// `text` points to `length` bytes of UTF-8.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oxc_parse(text: *const u8, length: usize) -> bool {
    // SAFETY: passed on to the caller.
    let text = unsafe { str::from_utf8_unchecked(std::slice::from_raw_parts(text, length)) };
    ARENA.with_borrow_mut(|arena| {
        let dialect = SourceType::unambiguous().with_jsx(true);
        let gave_up = black_box(oxc_parser::Parser::new(arena, text, dialect).parse()).panicked;
        arena.reset();
        !gave_up
    })
}
