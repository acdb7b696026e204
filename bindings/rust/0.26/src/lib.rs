//! Treewright's runtime with the API of `tree-sitter` 0.26, for `[patch.crates-io]`. See `docs/switching.md`.
//!
//! In 0.26, names last for ever, a match has its captures in a field, and a few numbers have other types.
//! So each type that leads to one of those wraps Treewright's. The methods are documented there.

#![allow(missing_docs)]

/// Defines methods that only call those of the wrapped value. After `=>`, a function may convert the result.
macro_rules! forward {
    ($(fn $name:ident(&self $(, $argument:ident: $type:ty)*) $(-> $result:ty)? $(=> $convert:expr)?;)*) => {$(
        #[inline]
        pub fn $name(&self $(, $argument: $type)*) $(-> $result)? {
            $(($convert))?(self.0.$name($($argument),*))
        }
    )*};
    ($(fn $name:ident(&mut self $(, $argument:ident: $type:ty)*) $(-> $result:ty)?;)*) => {$(
        #[inline]
        pub fn $name(&mut self $(, $argument: $type)*) $(-> $result)? {
            self.0.$name($($argument),*)
        }
    )*};
}

/// Lets a wrapper stand where a reference to the wrapped type is wanted.
macro_rules! dereference {
    ($wrapper:ty => $wrapped:ty) => {
        impl std::ops::Deref for $wrapper {
            type Target = $wrapped;

            fn deref(&self) -> &$wrapped {
                &self.0
            }
        }
    };
}

mod language;
mod node;
mod parser;
mod query;

#[cfg(feature = "wasm")]
compile_error!(
    "Treewright does not run Wasm grammars, so the `wasm` feature of `tree-sitter` must be off"
);

pub use treewright::{
    CaptureQuantifier, Decode, IncludedRangesError, InputEdit, LANGUAGE_VERSION, LanguageError,
    LanguageMetadata, LogType, Logger, LossyUtf8, MIN_COMPATIBLE_LANGUAGE_VERSION, PARSER_HEADER,
    ParseOptions, ParseState, Point, QueryCursorOptions, QueryCursorState, QueryError,
    QueryErrorKind, QueryPredicate, QueryPredicateArg, QueryProperty, Range, StreamingIterator,
    StreamingIteratorMut, format_sexp,
};

pub use self::language::{Language, LanguageRef, LookaheadIterator};
pub use self::node::{Node, TreeCursor};
pub use self::parser::{Parser, Tree};
pub use self::query::{
    Query, QueryCapture, QueryCaptures, QueryCursor, QueryMatch, QueryMatches, TextProvider,
};

/// The names from Tree-sitter's C header that its Rust API mentions.
#[allow(non_upper_case_globals)]
pub mod ffi {
    /// What a parser's `tree_sitter_<name>()` function points to.
    pub type TSLanguage = std::ffi::c_void;
    pub type TSStateId = u16;
    pub type TSSymbol = u16;
    pub type TSFieldId = u16;

    pub type TSInputEncoding = std::ffi::c_uint;
    pub const TSInputEncodingUTF8: TSInputEncoding = 0;
    pub const TSInputEncodingUTF16LE: TSInputEncoding = 1;
    pub const TSInputEncodingUTF16BE: TSInputEncoding = 2;
    pub const TSInputEncodingCustom: TSInputEncoding = 3;
}
