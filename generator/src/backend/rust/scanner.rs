//! The part of `parser.rs` that defines `SCANNER`, the external scanner's five C functions.

use super::text::{Identifiers, camel_case};

/// What a grammar's external scanner is written in. It is ignored if there are no `externals`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum ScannerKind {
    /// The usual `scanner.c`, which the program must link.
    #[default]
    C,
    /// A type that implements the module's `Scanner` trait.
    Rust {
        /// What the grammar calls each of its `externals`, to name the variants of `Token`. The
        /// tables do not say, since an alias can rename a token there.
        token_names: Vec<String>,
    },
}

/// The items of [`in_rust`] that users see.
pub(super) const RUST_EXPORTS: &str =
    "Grammar, HasScanner, Lexer, Scanner, ScannerFunctions, Token, ValidTokens";

const FUNCTIONS: [(&str, &str); 5] = [
    ("create", "() -> *mut c_void"),
    ("destroy", "(_: *mut c_void)"),
    (
        "scan",
        "(_: *mut c_void, _: *mut RawLexer, _: *const bool) -> bool",
    ),
    ("serialize", "(_: *mut c_void, _: *mut u8) -> u32"),
    ("deserialize", "(_: *mut c_void, _: *const u8, _: u32)"),
];

pub(super) fn absent() -> String {
    constant(|_| "None".to_owned())
}

pub(super) fn in_c(grammar: &str) -> String {
    let symbol = |function: &str| format!("tree_sitter_{grammar}_external_scanner_{function}");
    let declarations =
        FUNCTIONS.map(|(function, signature)| format!("    fn {}{signature};\n", symbol(function)));
    format!(
        "unsafe extern \"C\" {{\n{}}}\n\n{}",
        declarations.concat(),
        constant(|function| format!("Some({})", symbol(function)))
    )
}

pub(super) fn in_rust(token_count: usize, token_names: &[String]) -> String {
    let mut identifiers = Identifiers::default();
    let variant = |index: usize| {
        let name = token_names.get(index).map_or("token", String::as_str);
        let identifier = identifiers.claim(&camel_case(name));
        format!("    /// `externals[{index}]`\n    {identifier},\n")
    };
    let variants: String = (0..token_count).map(variant).collect();
    format!(
        "/// The grammar's `externals`, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Token {{
{variants}}}

const TOKEN_COUNT: usize = {token_count};

{}",
        include_str!("scanner.rs.in")
    )
}

fn constant(value: impl Fn(&str) -> String) -> String {
    let members = FUNCTIONS.map(|(function, _)| format!("    {function}: {},\n", value(function)));
    format!(
        "const SCANNER: RawScanner = RawScanner {{\n{}}};\n",
        members.concat()
    )
}
