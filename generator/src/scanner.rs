//! A grammar's external scanner, as its files show it.

use std::mem;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::backend::ScannerKind;
use crate::source::GrammarSource;

/// The scanner's source in a folder, which is usually `src`. Older grammars have one in C++.
pub fn find_in(dir: &Path) -> Option<PathBuf> {
    ["scanner.c", "scanner.cc", "scanner.cpp"]
        .into_iter()
        .map(|name| dir.join(name))
        .find(|path| path.is_file())
}

/// Whether a scanner's source is C++.
pub fn is_cpp(source: &Path) -> bool {
    source.extension().is_some_and(|extension| extension != "c")
}

/// A compiler for a scanner. Headers beside it come first, as for Tree-sitter, and then those in
/// `headers`.
pub fn compiler(source: &Path, headers: &Path) -> cc::Build {
    let mut build = cc::Build::new();
    build.cpp(is_cpp(source));
    build.std(if is_cpp(source) { "c++14" } else { "c11" });
    build.includes(source.parent()).include(headers);
    build.extra_warnings(false);
    build
}

/// The flags that make GCC or Clang quiet, but for a call to an undeclared function. C takes that
/// to return an `int`, which cuts a pointer short. `-w` would silence this error too.
pub fn warning_flags(source: &Path) -> impl Iterator<Item = &'static str> {
    let undeclared = (!is_cpp(source)).then_some("-Werror=implicit-function-declaration");
    ["-Wno-all"].into_iter().chain(undeclared)
}

/// The scanner's source for the grammar in `dir`: in `src` there, or else beside the grammar.
pub(crate) fn find_for(dir: &Path) -> Option<PathBuf> {
    find_in(&dir.join("src")).or_else(|| find_in(dir))
}

/// A scanner in Rust, for a grammar that has compiled.
pub(crate) fn in_rust(source: &GrammarSource) -> ScannerKind {
    #[derive(Default, Deserialize)]
    struct Grammar {
        externals: Vec<External>,
    }
    #[derive(Deserialize)]
    struct External {
        name: Option<String>,
        value: Option<serde_json::Value>,
    }
    let name = |external: External| {
        let literal = || Some(external.value?.as_str()?.to_owned());
        (external.name.or_else(literal)).unwrap_or_else(|| "token".to_owned())
    };
    let grammar: Grammar = serde_json::from_str(source.json()).unwrap_or_default();
    ScannerKind::Rust {
        token_names: grammar.externals.into_iter().map(name).collect(),
    }
}

/// The flags that make GCC or Clang print a source's headers for [`prerequisites`].
pub const LIST_HEADERS: [&str; 3] = ["-MM", "-MT", "scanner"];

/// The files in the Makefile rule that [`LIST_HEADERS`] asks for.
pub fn prerequisites(rule: &str) -> Vec<PathBuf> {
    let mut files = Vec::new();
    let mut name = String::new();
    let mut chars = rule
        .trim_start_matches("scanner:")
        .chars()
        .chain(['\n'])
        .peekable();
    while let Some(c) = chars.next() {
        match (c, chars.peek()) {
            ('\\', Some(' ' | '\t' | '#')) | ('$', Some('$')) => name.extend(chars.next()),
            ('\\', Some('\r' | '\n')) => {}
            (' ' | '\t' | '\r' | '\n', _) if name.is_empty() => {}
            (' ' | '\t' | '\r' | '\n', _) => files.push(mem::take(&mut name).into()),
            _ => name.push(c),
        }
    }
    files
}
