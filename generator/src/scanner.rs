//! A grammar's external scanner, as its files show it.

use std::collections::BTreeSet;
use std::mem;
use std::path::{Path, PathBuf};
use std::process::Command;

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

/// The flags that make a compiler quiet, but for a call to an undeclared function. C takes that to
/// return an `int`, which cuts a pointer short. `-w` would silence this error too.
pub fn quiet_flags(tool: &cc::Tool, source: &Path) -> &'static [&'static str] {
    match (tool.is_like_msvc(), is_cpp(source)) {
        // MSVC would otherwise read the source in the system's code page.
        (true, _) => &["-W1", "-we4013", "-utf-8"],
        (false, true) => &["-Wno-all"],
        (false, false) => &["-Wno-all", "-Werror=implicit-function-declaration"],
    }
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

/// The command whose output [`headers_in`] reads.
pub fn list_headers(tool: &cc::Tool, source: &Path) -> Command {
    let mut command = tool.to_command();
    match tool.is_like_msvc() {
        // Its own list of headers is in the user's language, so the preprocessed text stands in.
        true => command.arg("-E"),
        false => command.args(["-MM", "-MT", "scanner"]),
    };
    command.arg(source);
    command
}

/// The source and the files that it includes. GCC and Clang leave out the system's.
pub fn headers_in(tool: &cc::Tool, output: &[u8]) -> Vec<PathBuf> {
    let output = String::from_utf8_lossy(output);
    match tool.is_like_msvc() {
        true => files_of_line_directives(&output),
        false => prerequisites(&output),
    }
}

fn files_of_line_directives(text: &str) -> Vec<PathBuf> {
    let name = |line: &str| {
        // MSVC writes `#line 1 "name"`, and Clang in its place leaves out the word.
        let directive = line
            .trim_start()
            .strip_prefix('#')?
            .trim_start_matches("line")
            .trim_start();
        directive
            .starts_with(|it: char| it.is_ascii_digit())
            .then_some(())?;
        let name = directive.split('"').nth(1)?;
        // Clang has names such as `<built-in>`.
        (!name.starts_with('<')).then(|| PathBuf::from(name.replace(r"\\", r"\")))
    };
    Vec::from_iter(BTreeSet::from_iter(text.lines().filter_map(name)))
}

/// The files in a Makefile rule.
fn prerequisites(rule: &str) -> Vec<PathBuf> {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn headers_are_found_in_what_msvc_preprocesses() {
        let text = r#"#line 1 "C:\\my grammar\\scanner.c"
            # 1 "<built-in>" 1
            # 1 "C:\\my grammar\\tag.h" 1
            #pragma comment(lib, "other")
            const char *text = "line 1";
            #line 2 "C:\\my grammar\\scanner.c""#;
        let files = [r"C:\my grammar\scanner.c", r"C:\my grammar\tag.h"];
        assert_eq!(files_of_line_directives(text), files.map(PathBuf::from));
    }
}
