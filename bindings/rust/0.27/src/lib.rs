//! Treewright's runtime under the name `tree-sitter`, for `[patch.crates-io]`. See `docs/switching.md`.

#[cfg(feature = "wasm")]
compile_error!(
    "Treewright does not run Wasm grammars, so the `wasm` feature of `tree-sitter` must be off"
);

pub use treewright::*;

/// The names from Tree-sitter's C header that its Rust API mentions.
#[allow(non_upper_case_globals, missing_docs)]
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
