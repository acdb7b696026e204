//! Why a node has no typed form, or no value.

use std::fmt;

use crate::lex::Encoding;
use crate::parse::Parser;
use crate::position::Range;
use crate::repair::Diagnostic;
#[cfg(feature = "render")]
use crate::repair::Renderer;
use crate::tree::{Node, Tree, TreeCursor};

/// A place where a tree is not what its grammar promises. It shows as `LINE:COLUMN: FAULT`, counted
/// from 1. Where it stands for a whole text or node, it is the first of [`all`](Self::all).
// Boxed, so that a `Result` is no larger than the node in it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError(Box<(Range, Fault, Later)>);

/// The errors that come after one. They are no part of what that one is.
#[derive(Clone)]
enum Later {
    Listed(Vec<SyntaxError>),
    /// Those of this text and its tree. They are diagnosed only if someone asks.
    InText(String, Tree),
}

impl fmt::Debug for Later {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}

impl PartialEq for Later {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Later {}

/// What is wrong at a [`SyntaxError`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// An error of a text that a generated `parse` function was given.
    #[error("{0}")]
    Diagnosed(Box<Diagnostic>),
    /// An ERROR node: text that does not fit the grammar.
    #[error("syntax error")]
    Unexpected,
    /// A MISSING node, or a hidden one within a node, of this kind.
    #[error("missing `{0}`")]
    Missing(String),
    /// A child that `node-types.json` calls required is not there.
    #[error("`{parent}` lacks its {child}")]
    Absent {
        /// The parent's kind.
        parent: String,
        /// The field, or `child`.
        child: &'static str,
    },
    /// The node is of another kind than the type asks for.
    #[error("expected {expected}, found `{found}`")]
    WrongKind {
        /// What the type stands for.
        expected: &'static str,
        /// The node's kind.
        found: String,
    },
    /// The tree is of another language than the generated code.
    #[error("the tree is not of the language `{0}`")]
    WrongLanguage(&'static str),
    /// The text that was given is not the one that was parsed, or could not be parsed at all.
    #[error("the text has no tree, or is not this tree's")]
    WrongText,
}

impl SyntaxError {
    #[cold]
    pub(super) fn new(span: Range, fault: Fault) -> Self {
        Self(Box::new((span, fault, Later::Listed(Vec::new()))))
    }

    /// The first error in a node, with the others.
    pub(super) fn first_in(node: Node<'_>) -> Option<Self> {
        let mut errors = SyntaxErrors::new(node);
        let mut first = errors.next()?;
        first.0.2 = Later::Listed(errors.collect());
        Some(first)
    }

    /// The first error of a text, diagnosed, with the means to diagnose the others.
    pub(super) fn first_of_text(parser: &mut Parser, text: &str, tree: &Tree) -> Option<Self> {
        let Some(mut first) = Self::diagnose(parser, text, tree, 1).pop() else {
            return Self::first_in(tree.root_node());
        };
        first.0.2 = Later::InText(text.to_owned(), tree.clone());
        Some(first)
    }

    fn diagnose(parser: &mut Parser, text: &str, tree: &Tree, most: usize) -> Vec<Self> {
        let diagnostics = parser.diagnose_slice(text.as_bytes(), Encoding::Utf8, tree, most);
        let error = |it: Diagnostic| Self::new(it.range, Fault::Diagnosed(it.into()));
        diagnostics.into_iter().map(error).collect()
    }

    /// The error that a node is, as opposed to one that it holds. The node has an error.
    #[cold]
    pub(super) fn of(node: Node<'_>) -> Option<Self> {
        let is_one = node.is_error() || node.is_missing() || node.byte_range().is_empty();
        is_one.then(|| SyntaxErrors::new(node).next())?
    }

    #[cold]
    pub(super) fn wrong_kind(node: Node<'_>, expected: &'static str) -> Self {
        let found = node.kind().to_owned();
        Self::new(node.range(), Fault::WrongKind { expected, found })
    }

    #[cold]
    pub(super) fn absent(parent: Node<'_>, child: &'static str) -> Self {
        let (span, parent) = (parent.range(), parent.kind().to_owned());
        Self::new(span, Fault::Absent { parent, child })
    }

    /// Where it is.
    #[must_use]
    pub fn span(&self) -> Range {
        self.0.0
    }

    /// What is wrong.
    #[must_use]
    pub fn fault(&self) -> &Fault {
        &self.0.1
    }

    /// What was expected, and how the text can be repaired, if a generated `parse` found the error.
    #[must_use]
    pub fn diagnostic(&self) -> Option<&Diagnostic> {
        match self.fault() {
            Fault::Diagnosed(diagnostic) => Some(diagnostic),
            _ => None,
        }
    }

    /// This error, and every later one of the text that was parsed or of the node that was evaluated.
    /// Those of a text are diagnosed by this call.
    #[must_use]
    pub fn all(&self) -> Vec<Self> {
        let first = Self::new(self.span(), self.fault().clone());
        match &self.0.2 {
            Later::Listed(later) => [first].into_iter().chain(later.clone()).collect(),
            Later::InText(text, tree) => Self::diagnose(&mut Parser::new(), text, tree, usize::MAX),
        }
    }

    /// The reports of [`all`](Self::all), with an empty line between two.
    #[cfg(feature = "render")]
    #[must_use]
    pub fn render(&self, mut renderer: Renderer<'_>) -> String {
        let report = |error: &Self| match error.diagnostic() {
            Some(diagnostic) => renderer.diagnostic(diagnostic),
            None => renderer.error(error.span(), error.fault()),
        };
        Vec::from_iter(self.all().iter().map(report)).join("\n\n")
    }
}

fn write_at(f: &mut fmt::Formatter<'_>, span: Range, what: impl fmt::Display) -> fmt::Result {
    let start = span.start_point;
    write!(f, "{}:{}: {what}", start.row + 1, start.column + 1)
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_at(f, self.span(), self.fault())
    }
}

impl std::error::Error for SyntaxError {}

/// The errors in a node. It visits only the nodes that hold one, and their children.
#[derive(Clone)]
pub struct SyntaxErrors<'tree> {
    /// On the next node to look at.
    cursor: Option<TreeCursor<'tree>>,
}

impl<'tree> SyntaxErrors<'tree> {
    /// The errors in any node, typed or not.
    #[must_use]
    pub fn new(node: Node<'tree>) -> Self {
        Self {
            cursor: node.has_error().then(|| node.walk()),
        }
    }
}

impl Iterator for SyntaxErrors<'_> {
    type Item = SyntaxError;

    fn next(&mut self) -> Option<SyntaxError> {
        let cursor = self.cursor.as_mut()?;
        let next_with_error = |cursor: &mut TreeCursor<'_>| {
            while cursor.goto_next_sibling() {
                if cursor.node().has_error() {
                    return true;
                }
            }
            false
        };
        while !cursor.node().is_error() && cursor.goto_first_child() {
            if !(cursor.node().has_error() || next_with_error(cursor)) {
                // What is missing is a hidden token.
                cursor.goto_parent();
                break;
            }
        }
        let node = cursor.node();
        let fault = match node.kind() {
            _ if node.is_error() => Fault::Unexpected,
            kind if node.is_missing() || node.byte_range().is_empty() => {
                Fault::Missing(kind.to_owned())
            }
            kind => Fault::Absent {
                parent: kind.to_owned(),
                child: "hidden token",
            },
        };
        while !next_with_error(cursor) {
            if !cursor.goto_parent() {
                self.cursor = None;
                break;
            }
        }
        Some(SyntaxError::new(node.range(), fault))
    }
}

/// Why evaluation gave no value. It shows as `LINE:COLUMN: ERROR`, counted from 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure<E> {
    /// The tree has syntax errors, which [`SyntaxError::all`] lists.
    Syntax(SyntaxError),
    /// An action failed. [`Site::fail`](super::Site::fail) makes this.
    Action {
        /// The action's error.
        error: E,
        /// The text that it blames.
        span: Range,
    },
}

impl<E> Failure<E> {
    /// The text at fault.
    pub fn span(&self) -> Range {
        match self {
            Self::Syntax(error) => error.span(),
            Self::Action { span, .. } => *span,
        }
    }

    /// The reports of every syntax error, or else of the action's error.
    #[cfg(feature = "render")]
    pub fn render(&self, mut renderer: Renderer<'_>) -> String
    where
        E: fmt::Display,
    {
        match self {
            Self::Syntax(error) => error.render(renderer),
            Self::Action { error, span } => renderer.error(*span, error),
        }
    }
}

impl<E> From<SyntaxError> for Failure<E> {
    fn from(error: SyntaxError) -> Self {
        Self::Syntax(error)
    }
}

impl<E: fmt::Display> fmt::Display for Failure<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Syntax(error) => error.fmt(f),
            Self::Action { error, span } => write_at(f, *span, error),
        }
    }
}

impl<E: fmt::Debug + fmt::Display> std::error::Error for Failure<E> {}
