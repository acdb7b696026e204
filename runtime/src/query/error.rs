//! Why a query does not compile.

use std::fmt;

use crate::language::Language;

/// The first fault in a query's text.
///
/// ```
/// # use treewright::{Query, QueryErrorKind};
/// let language = tree_sitter_json::LANGUAGE.into();
/// let source = "(pair\n  value: (nubmer))";
/// let error = Query::new(&language, source).unwrap_err();
///
/// assert_eq!((error.row, error.column, &error.kind), (1, 10, &QueryErrorKind::NodeType));
/// assert_eq!(error.nearest_name(&language, source).as_deref(), Some("number"));
/// ```
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub struct QueryError {
    /// The line of the fault, from 0. For a predicate, the line on which its pattern starts.
    pub row: usize,
    /// Its byte column, from 0. For a predicate, 0.
    pub column: usize,
    /// Its byte offset. For a predicate, 0.
    pub offset: usize,
    /// The unknown name in quotes, the faulty line with a caret under it, or a sentence.
    pub message: String,
    /// What sort of fault it is.
    pub kind: QueryErrorKind,
}

/// The sorts of [`QueryError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum QueryErrorKind {
    /// The text is malformed, or past a limit.
    Syntax,
    /// The language has no such kind of node.
    NodeType,
    /// The language has no such field.
    Field,
    /// A predicate uses a capture that has not appeared yet.
    Capture,
    /// A predicate has the wrong arguments.
    Predicate,
    /// No tree of the language can match the pattern.
    Structure,
    /// The language was compiled for an ABI that this runtime does not read.
    Language,
}

impl QueryError {
    pub(super) fn new(kind: QueryErrorKind, source: &str, offset: usize, message: String) -> Self {
        let before = &source.as_bytes()[..offset];
        Self {
            row: memchr::memchr_iter(b'\n', before).count(),
            column: offset - memchr::memrchr(b'\n', before).map_or(0, |at| at + 1),
            offset,
            message,
            kind,
        }
    }

    /// An error whose message shows the place.
    pub(super) fn with_caret(kind: QueryErrorKind, source: &str, offset: usize) -> Self {
        let mut error = Self::new(kind, source, offset, "Unexpected EOF".into());
        if let Some(line) = source[offset - error.column..].lines().next() {
            error.message = format!("{line}\n{}^", " ".repeat(error.column));
        }
        error
    }

    pub(super) fn in_predicate(source: &str, pattern_start: usize, message: String) -> Self {
        Self {
            column: 0,
            offset: 0,
            ..Self::new(QueryErrorKind::Predicate, source, pattern_start, message)
        }
    }

    /// The message, unless it only shows the place. `source` is what the query was compiled from.
    #[must_use]
    pub fn explanation(&self, source: &str) -> Option<&str> {
        let place = source
            .get(..self.offset)
            .map(|_| Self::with_caret(self.kind, source, self.offset));
        (place.as_ref() != Some(self)).then_some(&self.message)
    }

    /// For an unknown kind, field or capture, the valid name that is most like it, if any is close.
    /// The arguments are those that the query was compiled from.
    #[must_use]
    pub fn nearest_name(&self, language: &Language, source: &str) -> Option<String> {
        let unknown = self.message.strip_prefix('"')?.strip_suffix('"')?;
        let before = source.get(..self.offset)?;
        let grammar = language.grammar();
        let vocabulary = &grammar.vocabulary;
        let names: Vec<&str> = match self.kind {
            QueryErrorKind::NodeType => (vocabulary.symbols.iter())
                .filter(|kind| {
                    (kind.visible || kind.supertype) && kind.named != before.ends_with('"')
                })
                .map(|kind| kind.name.as_str())
                .collect(),
            QueryErrorKind::Field => vocabulary.fields.iter().map(String::as_str).collect(),
            QueryErrorKind::Capture => (before.split('@').skip(1))
                .map(|rest| &rest[..super::syntax::name_length(rest)])
                .filter(|name| !name.is_empty() && *name != unknown)
                .collect(),
            _ => return None,
        };
        let tolerance = unknown.len().div_ceil(3);
        (names.into_iter())
            .filter(|name| name.len().abs_diff(unknown.len()) <= tolerance)
            .map(|name| (strsim::osa_distance(name, unknown), name))
            .filter(|&(distance, _)| distance <= tolerance)
            .min()
            .map(|(_, name)| name.to_owned())
    }
}

impl fmt::Display for QueryError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let heading = match self.kind {
            QueryErrorKind::Language => return f.write_str(&self.message),
            QueryErrorKind::Syntax => "Invalid syntax:\n",
            QueryErrorKind::Structure => "Impossible pattern:\n",
            QueryErrorKind::Predicate => "Invalid predicate: ",
            QueryErrorKind::NodeType => "Invalid node type ",
            QueryErrorKind::Field => "Invalid field name ",
            QueryErrorKind::Capture => "Invalid capture name ",
        };
        let (line, column) = (self.row + 1, self.column + 1);
        write!(
            f,
            "Query error at {line}:{column}. {heading}{}",
            self.message
        )
    }
}
