//! The macro that brings in a parser from a build script.

/// Makes a module of the parser that `treewright_generator::build::parser` wrote.
///
/// | Form | Meaning |
/// |---|---|
/// | `include_parser!(json)` | the module `json`, for the grammar of that name |
/// | `include_parser!(pub syntax = "json")` | a public module with a name of its own |
/// | `include_parser!(outline, scanner = Indents)` | with a type that implements `outline::Scanner` |
///
/// The module's `LANGUAGE` converts into a [`Language`](crate::Language). If the build script asked
/// for them, it also has the modules `nodes` and `actions`, which build on [`typed`](crate::typed).
#[macro_export]
macro_rules! include_parser {
    ($(#[$meta:meta])* $vis:vis $module:ident $(, scanner = $scanner:ty)? $(,)?) => {
        $crate::include_parser!(
            $(#[$meta])* $vis $module = ::core::stringify!($module) $(, scanner = $scanner)?
        );
    };
    ($(#[$meta:meta])* $vis:vis $module:ident = $name:expr $(, scanner = $scanner:ty)? $(,)?) => {
        $(#[$meta])*
        $vis mod $module {
            #[allow(unused_imports)]
            use $crate as treewright;
            use $crate::tree_sitter_language;

            ::core::include!(::core::concat!(::core::env!("OUT_DIR"), "/", $name, "/parser.rs"));
        }
        $(impl $module::HasScanner for $module::Grammar {
            const SCANNER: $module::ScannerFunctions = $module::ScannerFunctions::of::<$scanner>();
        })?
    };
}
