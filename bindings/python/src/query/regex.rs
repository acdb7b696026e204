//! Regexes in the dialect of Python's `re`.
//!
//! Calling `re` takes the GIL and a string object for each node. But nearly all regexes in queries use only
//! syntax that Rust's dialect shares, and nearly all texts are ones on which the two agree. Those pairs are
//! matched by the runtime, and every other pair by `re`.

use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use regex_syntax::ast::parse::ParserBuilder;
use regex_syntax::ast::{
    AssertionKind, Ast, ClassSet, ClassSetItem, GroupKind, Literal, LiteralKind,
};
use treewright::QueryRegex;

use crate::callbacks;

/// Python's parser recurses, and fails on groups that are nested some hundred deep.
const MOST_NESTING: u32 = 32;

pub fn compile(py: Python<'_>, source: &str) -> PyResult<QueryRegex> {
    let shared = is_shared(source).then(|| QueryRegex::new(source)).flatten();
    let python = PythonRegex {
        source: source.into(),
        search: PyOnceLock::new(),
    };
    if shared.is_none() {
        python.search(py)?;
    }
    Ok(QueryRegex::from_fn(move |text| match &shared {
        Some(regex) if is_read_alike(text) => regex.is_match(text),
        _ => callbacks::call(|py| python.is_match(py, text)).unwrap_or_default(),
    }))
}

struct PythonRegex {
    source: Box<str>,
    search: PyOnceLock<Py<PyAny>>,
}

impl PythonRegex {
    fn search(&self, py: Python<'_>) -> PyResult<&Py<PyAny>> {
        self.search.get_or_try_init(py, || {
            let pattern = py
                .import("re")?
                .call_method1(intern!(py, "compile"), (&*self.source,))?;
            Ok(pattern.getattr(intern!(py, "search"))?.unbind())
        })
    }

    fn is_match(&self, py: Python<'_>, text: &[u8]) -> PyResult<bool> {
        let found = self
            .search(py)?
            .call1(py, (String::from_utf8_lossy(text),))?;
        Ok(!found.is_none(py))
    }
}

/// The dialects class some other characters differently, and Python's `$` also matches before a last line feed.
#[inline]
fn is_read_alike(text: &[u8]) -> bool {
    let is_plain = |byte: &u8| matches!(byte, ..0x1C | 0x20..0x80);
    text.last() != Some(&b'\n') && text.iter().fold(true, |all, byte| all & is_plain(byte))
}

/// Whether a regex is valid in both dialects, and means the same in both for the texts that they read alike.
fn is_shared(source: &str) -> bool {
    let source = source.strip_prefix("(?i)").unwrap_or(source);
    // In a class, Python reads `--` as part of a range.
    let is_plain = source.is_ascii() && !source.contains("--");
    let parse = || {
        ParserBuilder::new()
            .nest_limit(MOST_NESTING)
            .build()
            .parse(source)
            .ok()
    };
    is_plain && parse().is_some_and(|ast| is_shared_part(&ast, source))
}

fn is_shared_part(ast: &Ast, source: &str) -> bool {
    let are_shared = |parts: &[Ast]| parts.iter().all(|part| is_shared_part(part, source));
    match ast {
        Ast::Empty(_) | Ast::Dot(_) | Ast::ClassPerl(_) => true,
        Ast::Flags(_) | Ast::ClassUnicode(_) => false,
        Ast::Literal(literal) => is_shared_literal(literal),
        Ast::Assertion(it) => matches!(
            it.kind,
            AssertionKind::StartLine | AssertionKind::EndLine | AssertionKind::WordBoundary
        ),
        Ast::ClassBracketed(class) => {
            matches!(&class.kind, ClassSet::Item(item) if is_shared_item(item))
        }
        Ast::Repetition(it) => {
            let operator = &source[it.op.span.start.offset..it.op.span.end.offset];
            // Python reads `a*+` as possessive, and `a{1, 2}` as plain text.
            !matches!(*it.ast, Ast::Repetition(_) | Ast::Assertion(_))
                && !operator.contains(char::is_whitespace)
                && operator.len() < "{1000000000}".len()
                && is_shared_part(&it.ast, source)
        }
        Ast::Group(group) => match &group.kind {
            GroupKind::NonCapturing(flags) if !flags.items.is_empty() => false,
            GroupKind::CaptureName { .. } => false,
            _ => is_shared_part(&group.ast, source),
        },
        Ast::Alternation(it) => are_shared(&it.asts),
        Ast::Concat(it) => are_shared(&it.asts),
    }
}

fn is_shared_item(item: &ClassSetItem) -> bool {
    // The dialects differ on a range that starts with a bare `]`.
    let is_shared =
        |it: &Literal| is_shared_literal(it) && (it.c, &it.kind) != (']', &LiteralKind::Verbatim);
    match item {
        ClassSetItem::Perl(_) => true,
        ClassSetItem::Literal(literal) => is_shared(literal),
        ClassSetItem::Range(range) => is_shared(&range.start) && is_shared(&range.end),
        ClassSetItem::Union(union) => union.items.iter().all(is_shared_item),
        _ => false,
    }
}

fn is_shared_literal(literal: &Literal) -> bool {
    use LiteralKind::{Meta, Special, Superfluous, Verbatim};
    matches!(literal.kind, Verbatim | Meta | Superfluous | Special(_))
}
